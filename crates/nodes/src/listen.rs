//! Sound as numbers in state.

use fragloom_base::Result;
use fragloom_graph::Image;
use fragloom_lang::Vector;
use fragloom_media::Reading;

use crate::build::{Attribute, Context, Extra, Feeds, Kind, NodeKind, Place, State};
use crate::sources::media::{self, POSITION, VOLUME};
use crate::window::STATE;

const FILENAME: Attribute = Attribute::new("filename", Kind::Text, "A sound or a video; or `microphone`, if bound");
const DECAY: Attribute =
    Attribute::numbers("decay", &[0.15], "Seconds in which `:onset` falls to a third").allowing(0.001, 100.0);

pub static NODE: NodeKind = NodeKind {
    name: "listen",
    summary: "Puts a sound's levels, onsets and tempo into state, for the same frame.",
    place: Place::Top,
    groups: &[&[STATE, FILENAME, POSITION, VOLUME, DECAY]],
    extra: Extra::Unknown,
    build,
};

fn build(cx: &mut Context<'_>) -> Result<Option<Image>> {
    let Some(key) = cx.value(&STATE).cloned() else {
        return Err(cx.fault(&STATE, "a `!listen` needs `state`").hint("with `state=:song`, read `$(:song;:bass)`"));
    };
    let (decay, at_name) = (cx.number(&DECAY), cx.location(FILENAME.name));
    let read: Box<dyn Fn() -> Result<Reading>> = match cx.text(&FILENAME) {
        None => Box::new(|| Ok(Reading::default())),
        Some(name) if name == Feeds::MICROPHONE => {
            let reading = cx.microphone_reading().map_err(|error| error.at(at_name))?;
            Box::new(move || Ok(reading))
        }
        Some(name) => listen_to_file(cx, &name).map_err(|error| error.at(at_name))?,
    };
    cx.prime_state(move |state| read().map(|reading| write(state, &key, &reading, decay)));
    Ok(None)
}

fn listen_to_file(cx: &mut Context<'_>, name: &str) -> Result<Box<dyn Fn() -> Result<Reading>>> {
    let (clip, position) = (media::open(cx, &cx.path(name))?, cx.given(&POSITION).map(|[seconds]| seconds));
    let (reader, _) = media::reader(cx, &clip)?;
    media::hear(cx, &clip, position, cx.number(&VOLUME));
    let is_silent = position.is_some_and(|seconds| !(0.0..clip.duration()).contains(&seconds));
    let time = position.unwrap_or(cx.settings.moment.time);
    Ok(Box::new(move || if is_silent { Ok(Reading::default()) } else { reader.borrow_mut().reading(time) }))
}

fn write(state: &mut State, key: &Vector, reading: &Reading, decay: f64) {
    let &Reading { level, bass, mid, treble, bands, since_onset, tempo } = reading;
    let number = |number: f32| Vector::from(f64::from(number));
    let parts = [
        ("level", number(level)),
        ("bass", number(bass)),
        ("mid", number(mid)),
        ("treble", number(treble)),
        ("bands", bands.map(f64::from).into()),
        ("onset", since_onset.map_or(0.0, |age| (-f64::from(age) / decay).exp()).into()),
        ("age", since_onset.map(number).unwrap_or_default()),
        ("tempo", tempo.map(|tempo| ((f64::from(tempo) * 10.0).round() / 10.0).into()).unwrap_or_default()),
    ];
    state.insert(key.clone(), number(level));
    state.extend(parts.map(|(name, value)| (key.concat(&Vector::symbol(name)), value)));
}
