//! A system of particles, whose places and clock are kept in state.

mod parts;
mod read;

use std::cell::RefCell;
use std::rc::Rc;

use fragloom_base::Result;
use fragloom_graph::Image;
use fragloom_lang::{Cursor, Vector};
use fragloom_physics::{MAX_DIMENSIONS, Steps, System};
use rustc_hash::FxHashSet;

use crate::build::{Attribute, Context, Extra, Kind, NodeKind, Place, State};
pub use parts::PARTS;
use read::{Keys, Reader};

const STATE: Attribute = Attribute::new("state", Kind::Any, "A scene reads a particle's position as `$(state;id)`");
const DIMENSIONS: Attribute = Attribute::new("dimensions", Kind::Integers(1), "How many numbers each vector has")
    .usually(1.0, 3.0)
    .allowing(1.0, MAX_DIMENSIONS as f64);
const TIME: Attribute = Attribute::new("time", Kind::Numbers(1), "Its clock; by default the frame's time");
const RESOLUTION: Attribute = Attribute::new("resolution", Kind::Numbers(1), "The longest step; by default `1/fps`");
const RUN: Attribute = Attribute::integers("run", &[0.0], "When this changes, the system starts again");
const SPEED_OF_LIGHT: Attribute =
    Attribute::numbers("speed_of_light", &[0.0], "No force takes a particle past this speed, unless it is 0");

/// A live run that has this much time to spare may take a second step to catch up.
const AT_EASE: f64 = 1.5;

pub static NODE: NodeKind = NodeKind {
    name: "physics",
    summary: "Moves the particles in it by the forces in it. The next frame reads their positions from state.",
    place: Place::Top,
    groups: &[&[STATE, DIMENSIONS, TIME, RESOLUTION, RUN, SPEED_OF_LIGHT]],
    extra: Extra::Unknown,
    build,
};

/// The keys of the particles that a system had on its last frame.
#[derive(Default)]
struct Roll(RefCell<Rc<Vec<Keys>>>);

fn build(cx: &mut Context<'_>) -> Result<Option<Image>> {
    let (Some(prefix), Some([dimensions])) = (cx.value(&STATE), cx.given(&DIMENSIONS)) else {
        let error = cx.fault(&DIMENSIONS, "a `!physics` needs `state` and `dimensions`");
        return Err(error.hint("with `state=:dots dimensions=2`, read the particle whose `id` is 7 as `$(:dots;7)`"));
    };
    let (state, moment) = (cx.settings.state, cx.settings.moment);
    let [time] = cx.given(&TIME).unwrap_or([moment.time]);
    let [resolution] = cx.given(&RESOLUTION).unwrap_or([moment.fps.recip()]);
    if resolution <= 0.0 {
        return Err(cx.fault(&RESOLUTION, format!("`resolution` is {resolution}, and must be above the limit of 0")));
    }
    let keys = ["last", "clock", "run", "iteration"].map(|name| prefix.concat(&Vector::symbol(name)));
    let number = |key: &Vector| state?.get(key)?.numbers()?.first().copied();
    let ([last, clock, last_run, iteration], run) = (keys.each_ref().map(number), cx.number(&RUN));
    let restarts = last_run.is_some_and(|last_run| last_run != run);
    let [start, clock, iteration] = [number(prefix), clock, iteration].map(|kept| kept.filter(|_| !restarts));

    let mut system = System::new(dimensions as usize);
    system.speed_limit = Some(cx.number(&SPEED_OF_LIGHT)).filter(|&speed| speed > 0.0).unwrap_or(f64::INFINITY);
    let reader = Reader::new(system, prefix, state.filter(|_| iteration.is_some()));
    let iteration = iteration.map_or(0.0, |iteration| iteration + 1.0);
    let (mut system, particles) = reader.read(cx, prefix.concat(&[run, iteration].into()))?;

    let (span, mut clock) = (last.map_or(0.0, |last| time - last), clock.unwrap_or(0.0));
    if span > 0.0 {
        let at_most = cx.settings.is_live.then_some(if moment.performance > AT_EASE { 2 } else { 1 });
        clock = system.advance(clock, Steps { span, resolution, at_most })?;
    }
    let roll = cx.memory().remember_lasting(prefix, || Ok(Roll::default()))?;
    let (prefix, particles) = (prefix.clone(), Rc::new(particles));
    cx.step_state(move |state| {
        forget(state, &roll.0.replace(Rc::clone(&particles)), if restarts { &[] } else { &particles });
        if span > 0.0 {
            write(state, &system, &particles);
        }
        state.insert(prefix.clone(), start.unwrap_or(time).into());
        state.extend(keys.iter().cloned().zip([time, clock, run, iteration].map(Vector::from)));
    });
    Ok(None)
}

/// Takes out of state the particles that have gone.
fn forget(state: &mut State, before: &[Keys], now: &[Keys]) {
    let same = before.iter().zip(now).take_while(|(before, now)| before[0] == now[0]).count();
    if same < before.len() {
        let staying: FxHashSet<_> = now[same..].iter().map(|keys| &keys[0]).collect();
        before[same..]
            .iter()
            .filter(|keys| !staying.contains(&keys[0]))
            .flatten()
            .for_each(|key| _ = state.swap_remove(key));
    }
}

fn write(state: &mut State, system: &System, particles: &[Keys]) {
    let cursor = Cursor::default();
    for (particle, keys) in particles.iter().enumerate() {
        for (key, numbers) in keys.iter().zip([system.position(particle), system.velocity(particle)]) {
            if numbers.iter().all(|number| number.is_finite()) {
                cursor.set(state, key, numbers.into());
            }
        }
    }
}
