//! Moves the controls of a scene's `!controller` nodes. Their values live in state, so they follow pages and OSC.

use std::collections::BTreeMap;
use std::sync::Arc;

use fragloom_lang::Vector;
use fragloom_media::live::midi::{FULL, Gesture, Midi};
use fragloom_nodes::State;
use fragloom_nodes::controller::{Action, Control, Controller, Driver, Position, Source};
use rustc_hash::FxHashMap;

const CLICKS_A_TURN: f64 = 24.0;
/// A glide ends within this share of the range from its goal.
const NEAR: f64 = 1e-3;
const TEMPO_A_CLICK: f64 = 0.5;

/// What a control with an `action` asks of the run.
#[derive(Debug, PartialEq)]
pub enum Request {
    Do(Action),
    Tempo(f64),
    TempoBy(f64),
}

#[derive(Default)]
pub struct Desk {
    glides: FxHashMap<Vector, Glide>,
    /// The controls that no frame has seen pushed, each with whether it has been let go already.
    unseen: Vec<(Control, bool)>,
    ports: BTreeMap<Arc<str>, Lights>,
}

/// A value on its way to where its control is.
struct Glide {
    position: Position,
    at: f64,
    goal: f64,
    /// If state holds anything else, something else has set it, and the glide is over.
    written: Option<Vector>,
}

/// What a port has been sent: the last byte for each first two, and the driver that has taken it over.
#[derive(Default)]
struct Lights {
    shown: BTreeMap<[u8; 2], u8>,
    driver: Option<Driver>,
}

enum Motion {
    /// From 0 to 1.
    To(f64),
    By(f64),
}

impl Desk {
    pub fn plug(&mut self, port: Arc<str>) {
        self.ports.insert(port, Lights::default());
    }

    /// Nothing stays held down by a device that has gone.
    pub fn unplug(&mut self, port: &str, controllers: &[Controller], state: &mut State, beat: f64) {
        self.ports.remove(port);
        for controller in of_port(controllers, port) {
            for control in
                controller.controls.iter().filter(|control| control.switch.is_some() && control.action.is_none())
            {
                self.operate(controllers, control, Motion::To(0.0), state, beat);
            }
        }
    }

    pub fn has_ports(&self) -> bool {
        !self.ports.is_empty()
    }

    pub fn hear(
        &mut self,
        controllers: &[Controller],
        (port, channel, gesture): (&str, u8, Gesture),
        state: &mut State,
        beat: f64,
    ) -> Vec<Request> {
        let mut requests = Vec::new();
        for Controller { driver, controls, .. } in of_port(controllers, port) {
            for control in controls.iter().filter(|control| control.channel.is_none_or(|own| own == channel)) {
                let Some(motion) = motion(*driver, control, gesture) else { continue };
                match (control.action, &control.position, motion) {
                    (None, _, motion) => self.operate(controllers, control, motion, state, beat),
                    (Some(Action::Tempo), Some(position), Motion::To(share)) => {
                        requests.push(Request::Tempo(along(position, share)));
                    }
                    (Some(Action::Tempo), _, Motion::By(clicks)) => {
                        requests.push(Request::TempoBy(clicks * TEMPO_A_CLICK))
                    }
                    (_, _, Motion::To(0.0)) => {}
                    _ if matches!(gesture, Gesture::Aftertouch { .. }) => {}
                    (Some(Action::Reset(source)), ..) => {
                        let same =
                            |other: &&Control| number_of(other.source).is_some_and(|it| Some(it) == number_of(source));
                        controls
                            .iter()
                            .filter(same)
                            .for_each(|other| self.aim(other, state, |position, _| position.initial));
                    }
                    (Some(action), ..) => requests.push(Request::Do(action)),
                }
            }
        }
        requests
    }

    fn operate(&mut self, controllers: &[Controller], control: &Control, motion: Motion, state: &mut State, beat: f64) {
        self.aim(control, state, |position @ Position { range: [low, high], .. }, goal| match motion {
            Motion::To(share) => along(position, share),
            Motion::By(clicks) => {
                let moved = goal + clicks * (high - low) / (CLICKS_A_TURN * position.turns).round().max(1.0);
                if position.wraps || position.style == "continuous" { moved } else { moved.clamp(*low, *high) }
            }
        });
        let (Some(key), Some(switch), Motion::To(share)) = (&control.state, &control.switch, motion) else { return };
        let threshold = switch.threshold.zip(control.position.as_ref());
        let is_pushed = share > 0.0 && threshold.is_none_or(|(least, position)| along(position, share) >= least);
        if control.position.is_some() {
            note_edge(state, key, ["touched", "untouched"], share > 0.0, beat);
        }
        // A push that begins and ends between two frames is held for one.
        match self.unseen.iter_mut().find(|(other, _)| other.state == control.state) {
            Some((_, is_let_go)) if !is_pushed => return *is_let_go = true,
            Some((_, is_let_go @ true)) => {
                *is_let_go = false;
                push(controllers, control, false, state, beat);
            }
            None if is_pushed => self.unseen.push((control.clone(), false)),
            _ => {}
        }
        push(controllers, control, is_pushed, state, beat);
    }

    /// `goal` gives the new one from the old.
    fn aim(&mut self, control: &Control, state: &State, goal: impl FnOnce(&Position, f64) -> f64) {
        let (Some(key), Some(position)) = (&control.state, &control.position) else { return };
        let (written, glide) = (state.get(key).cloned(), self.glides.remove(key));
        let held = number(state, key).unwrap_or(position.initial);
        let (at, old) = glide.filter(|glide| glide.written == written).map_or((held, held), |it| (it.at, it.goal));
        self.glides.insert(key.clone(), Glide { position: position.clone(), at, goal: goal(position, old), written });
    }

    /// Moves each value on by this many beats.
    pub fn glide(&mut self, state: &mut State, beats: f64) {
        self.glides.retain(
            |key, Glide { position: Position { range: [low, high], lag, wraps, .. }, at, goal, written }| {
                if state.get(key) != written.as_ref() {
                    return false;
                }
                let left = if *lag > 0.0 { (*at - *goal) * (-beats / *lag).exp() } else { 0.0 };
                let is_there = left.abs() <= NEAR * (*high - *low);
                *at = if is_there { *goal } else { *goal + left };
                let shown = if *wraps && high > low { *low + (*at - *low).rem_euclid(*high - *low) } else { *at };
                state.insert(key.clone(), written.insert(shown.into()).clone());
                !is_there
            },
        );
    }

    pub fn end_frame(&mut self, state: &mut State, beat: f64) {
        self.unseen
            .drain(..)
            .filter(|(_, is_let_go)| *is_let_go)
            .for_each(|(it, _)| push(&[], &it, false, state, beat));
    }

    /// Sends each port the lights that differ from what it shows. With no controllers, it gives every device back.
    pub fn light(&mut self, controllers: &[Controller], state: &State, midi: &Midi) {
        for (port, Lights { shown, driver }) in &mut self.ports {
            let mut wanted = BTreeMap::from_iter(shown.keys().map(|light| (*light, 0)));
            for controller in of_port(controllers, port) {
                for control in &controller.controls {
                    let (share, is_on) = look(control, &self.glides, state);
                    wanted.extend(controller.driver.light(control, share, is_on).map(|[a, b, value]| ([a, b], value)));
                }
            }
            let owner = of_port(controllers, port).map(|it| it.driver).find(|driver| driver.mode(true).is_some());
            let take_over = owner.filter(|_| owner != *driver).and_then(|owner| owner.mode(true));
            let give_back =
                std::mem::replace(driver, owner).filter(|_| owner.is_none()).and_then(|old| old.mode(false));
            let changed = wanted.iter().filter(|(light, value)| shown.get(*light) != Some(value));
            let changes = changed.map(|(&[status, number], &value)| [status, number, value]);
            take_over.into_iter().chain(changes).chain(give_back).for_each(|message| midi.send(port, message));
            *shown = wanted;
        }
    }
}

fn of_port<'a>(controllers: &'a [Controller], port: &'a str) -> impl Iterator<Item = &'a Controller> {
    controllers.iter().filter(move |controller| Midi::names(&controller.port, port))
}

fn motion(driver: Driver, control: &Control, gesture: Gesture) -> Option<Motion> {
    let to = |value: u8| Motion::To(f64::from(value) / f64::from(FULL));
    Some(match (control.source, gesture) {
        (Source::Note(own), Gesture::Note { note, velocity }) if own == note => to(velocity),
        (Source::Note(own), Gesture::Aftertouch { note, pressure: pressure @ 1.. }) if own == note => to(pressure),
        (Source::Position(own), Gesture::Control { number, value }) if own == number => to(value),
        (Source::Clicks(own), Gesture::Control { number, value }) if own == number => Motion::By(driver.clicks(value)),
        (Source::Bend, Gesture::Bend(bend)) => Motion::To((f64::from(bend) / driver.full_bend()).min(1.0)),
        _ => return None,
    })
}

/// An action names a control by its id alone, which does not say whether it is an encoder.
fn number_of(source: Source) -> Option<Source> {
    match source {
        Source::Nothing => None,
        Source::Clicks(number) => Some(Source::Position(number)),
        other => Some(other),
    }
}

/// How far along its range a control is, and whether it is on.
fn look(control: &Control, glides: &FxHashMap<Vector, Glide>, state: &State) -> (f64, bool) {
    let Some(key) = &control.state else { return (0.0, control.action.is_some()) };
    let value = glides.get(key).map(|glide| glide.goal).or(number(state, key)).unwrap_or(0.0);
    let [low, high] = control.position.as_ref().map_or([0.0, 1.0], |position| position.range);
    ((value - low) / (high - low).max(f64::MIN_POSITIVE), value != 0.0)
}

fn push(controllers: &[Controller], control: &Control, is_pushed: bool, state: &mut State, beat: f64) {
    let (Some(key), Some(switch)) = (&control.state, &control.switch) else { return };
    let is_new = note_edge(state, key, ["pushed", "released"], is_pushed, beat);
    if switch.toggle.is_none() && control.position.is_none() {
        state.insert(key.clone(), is_pushed.into());
    }
    if is_new && is_pushed && switch.toggle.is_some() {
        let was_on = is_toggled(control, state);
        let group = |other: &Control| other.switch.as_ref().filter(|it| it.toggle.is_some())?.group.clone();
        let rivals = controllers
            .iter()
            .flat_map(|it| &it.controls)
            .filter(|it| group(it).is_some() && group(it) == switch.group);
        for rival in rivals.filter(|_| !was_on) {
            is_toggled(rival, state).then(|| toggle(rival, false, state, beat));
        }
        toggle(control, !was_on, state, beat);
    }
}

/// A button's own key counts, so that OSC can turn it on too.
fn is_toggled(control: &Control, state: &State) -> bool {
    let key =
        control.state.as_ref().map(|key| if control.position.is_some() { part(key, "toggled") } else { key.clone() });
    key.and_then(|key| state.get(&key)).is_some_and(Vector::is_true)
}

fn toggle(control: &Control, is_on: bool, state: &mut State, beat: f64) {
    let Some(key) = &control.state else { return };
    state.extend([(part(key, "toggled"), is_on.into()), (part(&part(key, "toggled"), "beat"), beat.into())]);
    state.extend(control.position.is_none().then(|| (key.clone(), is_on.into())));
}

/// Sets a pair of opposite flags, and the beat of the one that has become true. Says whether that is a change.
fn note_edge(state: &mut State, key: &Vector, [on, off]: [&str; 2], is_on: bool, beat: f64) -> bool {
    let is_new = state.get(&part(key, on)).is_some_and(Vector::is_true) != is_on;
    if is_new {
        let edge = part(&part(key, if is_on { on } else { off }), "beat");
        state.extend([(part(key, on), is_on.into()), (part(key, off), (!is_on).into()), (edge, beat.into())]);
    }
    is_new
}

fn part(key: &Vector, name: &str) -> Vector {
    key.concat(&Vector::symbol(name))
}

fn number(state: &State, key: &Vector) -> Option<f64> {
    state.get(key)?.numbers()?.first().copied().filter(|number| number.is_finite())
}

fn along(Position { range: [low, high], .. }: &Position, share: f64) -> f64 {
    low + share * (high - low)
}
