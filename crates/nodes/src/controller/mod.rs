//! Flitter's `!controller`. Its nodes only describe controls: a live run moves them.

mod driver;

use fragloom_base::{Diagnostic, Result};
use fragloom_graph::Image;
use fragloom_lang::{Item, Vector};

use crate::Rig;
use crate::build::{Attribute, Context, Extra, Kind, NodeKind, Place, part};
use crate::window::STATE;
pub use driver::{Driver, Source};

const DRIVER: Attribute =
    Attribute::new("driver", Kind::Text, "`:midi` for any device, which is the default, or `:xtouch_mini`");
const PORT: Attribute = Attribute::new("port", Kind::Text, "A part of the name of the ports to heed; by default all");
const CHANNEL: Attribute =
    Attribute::new("channel", Kind::Integers(1), "The MIDI channel to heed; by default all").allowing(1.0, 16.0);
const ID: Attribute = Attribute::new("id", Kind::Any, "Which control of the device it is");
const ACTION: Attribute = Attribute::new("action", Kind::Any, "What it does in place of setting state");
const COLOR: Attribute = Attribute::new("color", Kind::Numbers(3), "Unless it is 0, a button is lit");
const LOWER: Attribute = Attribute::numbers("lower", &[0.0], "The lowest value");
const UPPER: Attribute = Attribute::numbers("upper", &[1.0], "The highest value");
const ORIGIN: Attribute =
    Attribute::new("origin", Kind::Numbers(1), "Where it rests; by default 0 if that is in its range, or else `lower`");
const INITIAL: Attribute = Attribute::new("initial", Kind::Numbers(1), "The value that it starts from");
const LAG: Attribute = Attribute::new("lag", Kind::Numbers(1), "The beats over which a move is smoothed");
const RELATIVE: Attribute =
    Attribute::flag("relative", "It is an encoder, which sends 1 for a click up and 127 for one down");
const TURNS: Attribute =
    Attribute::numbers("turns", &[1.0], "The turns of an encoder, of 24 clicks each, that span the range");
const WRAP: Attribute = Attribute::flag("wrap", "An encoder goes on from `upper` to `lower`");
const STYLE: Attribute = Attribute::new(
    "style",
    Kind::Choice(&["volume", "pan", "continuous"]),
    "How its lights show it. A continuous encoder has no ends",
);
const TOGGLE: Attribute = Attribute::flag("toggle", "Each push turns it on or off");
const GROUP: Attribute = Attribute::new("group", Kind::Any, "Of the toggles with the same group, at most one is on");
const THRESHOLD: Attribute =
    Attribute::new("threshold", Kind::Numbers(1), "The value from which a pad counts as pushed; by default any");

const COMMON: &[Attribute] = &[ID, STATE, ACTION, CHANNEL, COLOR, INITIAL];
const POSITION: &[Attribute] = &[LOWER, UPPER, ORIGIN, LAG];
const SWITCH: &[Attribute] = &[TOGGLE, GROUP];

pub static NODE: NodeKind = NodeKind {
    name: "controller",
    summary: "Ties the knobs, sliders, buttons and pads of a MIDI device to state, in a run with `--midi`.",
    place: Place::Top,
    groups: &[&[DRIVER, PORT, CHANNEL]],
    extra: Extra::Unknown,
    build,
};

/// Their other attributes are for a display, which neither driver has.
const fn control(name: &'static str, summary: &'static str, groups: &'static [&'static [Attribute]]) -> NodeKind {
    NodeKind { extra: Extra::Taken, ..part(name, summary, groups) }
}

pub static PARTS: [NodeKind; 4] = [
    control("rotary", "A knob or an encoder.", &[COMMON, POSITION, &[RELATIVE, TURNS, WRAP, STYLE]]),
    control("slider", "A fader.", &[COMMON, POSITION]),
    control("button", "A button or a key.", &[COMMON, SWITCH]),
    control("pad", "A button that feels pressure.", &[COMMON, POSITION, SWITCH, &[THRESHOLD]]),
];

#[derive(Clone)]
pub struct Controller {
    pub driver: Driver,
    /// A part of the name of its ports.
    pub port: String,
    pub controls: Vec<Control>,
}

#[derive(Clone, Default)]
pub struct Control {
    pub source: Source,
    pub channel: Option<u8>,
    pub state: Option<Vector>,
    pub action: Option<Action>,
    /// A pad has both.
    pub position: Option<Position>,
    pub switch: Option<Switch>,
    /// Whether the scene has it lit, if it says.
    pub is_lit: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    NextPage,
    PreviousPage,
    Record,
    Tap,
    Tempo,
    /// Puts another control back to its initial value.
    Reset(Source),
}

#[derive(Clone)]
pub struct Position {
    pub range: [f64; 2],
    pub initial: f64,
    /// In beats.
    pub lag: f64,
    pub turns: f64,
    pub wraps: bool,
    pub style: &'static str,
}

#[derive(Clone, Default)]
pub struct Switch {
    /// Whether it starts on, if it is a toggle.
    pub toggle: Option<bool>,
    pub group: Option<Vector>,
    pub threshold: Option<f64>,
}

impl Control {
    /// What state holds before it has been touched, also in an export.
    fn initial_state(&self) -> Vec<(Vector, Vector)> {
        let (Some(key), toggle) = (&self.state, self.switch.as_ref().and_then(|switch| switch.toggle)) else {
            return Vec::new();
        };
        let own = self.position.as_ref().map_or(toggle.unwrap_or(false).into(), |position| position.initial.into());
        let toggled = toggle.map(|is_on| (key.concat(&Vector::symbol("toggled")), is_on.into()));
        [(key.clone(), own)].into_iter().chain(toggled).collect()
    }
}

fn build(cx: &mut Context<'_>) -> Result<Option<Image>> {
    let name = cx.text(&DRIVER).unwrap_or_default();
    let driver = Driver::named(&name).unwrap_or_else(|| {
        let message = format!("there is no driver `:{name}`, so its controls keep their initial values");
        cx.warn(&name, || Diagnostic::warning(message).hint("the drivers are `:midi` and `:xtouch_mini`"));
        Driver::Absent
    });
    let (channel, mut controls) = (channel(cx), Vec::new());
    for node in cx.node.children() {
        match PARTS.iter().find(|kind| kind.name == node.kind()) {
            Some(kind) => controls.push(cx.within(node, kind, |cx| read_control(cx, driver, channel))?),
            None => cx.warn(node.kind(), || {
                let warning = Diagnostic::warning(format!("a `!controller` has no `!{}`", node.kind()));
                warning.at(node.location()).suggest(node.kind(), PARTS.iter().map(|kind| kind.name))
            }),
        }
    }
    let free = |usual: &Control| controls.iter().all(|own| own.source != usual.source);
    let usual = Vec::from_iter(driver.usual_controls().into_iter().filter(free));
    controls.extend(usual);
    let initial = Vec::from_iter(controls.iter().flat_map(Control::initial_state));
    cx.prime_state(move |state| {
        for (key, value) in &initial {
            state.entry(key.clone()).or_insert_with(|| value.clone());
        }
        Ok(())
    });
    let port = cx.text(&PORT).unwrap_or(driver.usual_port().to_owned());
    cx.frame.notes::<Rig>().controllers.push(Controller { driver, port, controls });
    Ok(None)
}

fn channel(cx: &Context<'_>) -> Option<u8> {
    cx.given(&CHANNEL).map(|[channel]| channel as u8)
}

fn read_control(cx: &mut Context<'_>, driver: Driver, usual_channel: Option<u8>) -> Result<Control> {
    let (kind, id) = (cx.kind.name, cx.value(&ID).cloned().unwrap_or_default());
    let source = driver.source(kind, &Vec::from_iter(id.items()), cx.flag(&RELATIVE)).unwrap_or_else(|| {
        let message = format!("this driver has no `!{kind}` with the `id` {id}");
        cx.warn(id.to_string(), || Diagnostic::warning(message).hint(driver.ids()));
        Source::Nothing
    });
    let action = cx.value(&ACTION).map(|action| read_action(cx, driver, action)).transpose()?.flatten();
    let switch = ["button", "pad"].contains(&kind).then(|| Switch {
        toggle: cx.flag(&TOGGLE).then(|| cx.value(&INITIAL).is_some_and(Vector::is_true)),
        group: cx.value(&GROUP).cloned(),
        threshold: cx.given(&THRESHOLD).map(|[threshold]| threshold),
    });
    Ok(Control {
        source,
        channel: channel(cx).or(usual_channel),
        state: cx.value(&STATE).cloned().filter(|_| action.is_none()),
        position: (kind != "button").then(|| read_position(cx, driver.usual_lag(source), action)),
        is_lit: cx.given::<3>(&COLOR).map(|colour| colour != [0.0; 3]),
        action,
        switch,
    })
}

fn read_action(cx: &Context<'_>, driver: Driver, action: &Vector) -> Result<Option<Action>> {
    Ok(Some(match &Vec::from_iter(action.items())[..] {
        _ if driver == Driver::Absent => return Ok(None),
        [Item::Symbol("next")] => Action::NextPage,
        [Item::Symbol("previous")] => Action::PreviousPage,
        [Item::Symbol("record")] => Action::Record,
        [Item::Symbol("tempo")] => Action::Tempo,
        [Item::Symbol("tap_tempo"), ..] => Action::Tap,
        [Item::Symbol("reset"), Item::Symbol(kind), id @ ..] => {
            Action::Reset(driver.source(kind, id, false).unwrap_or_default())
        }
        _ => {
            let known =
                "the actions are `:next`, `:previous`, `:record`, `:tempo`, `:tap_tempo` and `:reset;:rotary;ID`";
            return Err(cx.fault(&ACTION, format!("there is no action {action}")).hint(known));
        }
    }))
}

fn read_position(cx: &Context<'_>, usual_lag: f64, action: Option<Action>) -> Position {
    let or = |attribute, default: f64| cx.given(attribute).map_or(default, |[number]| number);
    let [lower, upper] = if action == Some(Action::Tempo) { [60.0, 187.0] } else { [0.0, 1.0] };
    let lower = or(&LOWER, lower);
    let upper = or(&UPPER, upper).max(lower);
    let origin = or(&ORIGIN, if lower < 0.0 && 0.0 < upper { 0.0 } else { lower }).clamp(lower, upper);
    Position {
        range: [lower, upper],
        initial: if cx.kind.name == "pad" { lower } else { or(&INITIAL, origin).clamp(lower, upper) },
        lag: or(&LAG, usual_lag),
        turns: cx.number(&TURNS),
        wraps: cx.flag(&WRAP),
        style: if cx.has(&STYLE) || origin == lower { cx.choice(&STYLE) } else { "pan" },
    }
}
