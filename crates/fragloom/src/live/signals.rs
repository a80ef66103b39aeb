//! Values by address, from OSC and MIDI, as state and uniforms.

use std::collections::BTreeMap;
use std::time::Instant;

use fragloom_lang::Vector;
use fragloom_media::live::midi::{FULL, Gesture};

use crate::{Engine, Moment, Session};

const BEND_REST: f64 = 8192.0;

pub struct Signal {
    pub address: String,
    pub value: Value,
    pub at: Instant,
}

pub enum Value {
    Set(Vector),
    /// How many times.
    Trigger(f64),
}

impl Signal {
    /// Those with its channel in their address come first.
    pub fn of_midi(channel: u8, gesture: Gesture, at: Instant) -> Vec<Self> {
        let share = |value: u8| f64::from(value) / f64::from(FULL);
        let (name, value) = match gesture {
            Gesture::Note { note, velocity } => (format!("note/{note}"), share(velocity)),
            Gesture::Aftertouch { note, pressure } => (format!("pressure/{note}"), share(pressure)),
            Gesture::Control { number, value } => (format!("cc/{number}"), share(value)),
            Gesture::Program(number) => ("program".to_owned(), number.into()),
            Gesture::Pressure(pressure) => ("pressure".to_owned(), share(pressure)),
            Gesture::Bend(bend) => ("bend".to_owned(), ((f64::from(bend) - BEND_REST) / (BEND_REST - 1.0)).max(-1.0)),
        };
        let under = |start: String| {
            let hit = match gesture {
                Gesture::Note { note, velocity: 1.. } => Some((format!("{start}/hit/{note}"), Value::Trigger(1.0))),
                _ => None,
            };
            [(format!("{start}/{name}"), Value::Set(value.into()))].into_iter().chain(hit)
        };
        let all = [format!("/midi/{channel}"), "/midi".to_owned()].into_iter().flat_map(under);
        all.map(|(address, value)| Self { address, value, at }).collect()
    }

    pub fn number(&self) -> Option<f64> {
        let Value::Set(value) = &self.value else { return None };
        value.numbers().filter(|numbers| numbers.len() == 1).map(|numbers| numbers[0])
    }
}

#[derive(Default)]
pub struct Signals {
    /// How often each address has been triggered since the last frame.
    triggers: BTreeMap<String, f64>,
    /// The triggers that are on for the frame being drawn.
    fired: Vec<String>,
}

impl Signals {
    pub fn take(&mut self, engine: &mut Engine, Signal { address, value, .. }: Signal) {
        match value {
            Value::Set(value) => set(engine, &address, value),
            Value::Trigger(times) => *self.triggers.entry(address).or_default() += times,
        }
    }

    /// Turns on the triggers that have come, for a new frame, and notes their count, time and beat.
    pub fn fire_triggers(&mut self, Session { engine, transport, .. }: &mut Session) {
        let &Moment { time, beat, .. } = transport.moment();
        for (address, times) in std::mem::take(&mut self.triggers) {
            let count_key = state_key(&format!("{address}/count"));
            let count = engine.state.get(&count_key).and_then(|count| count.numbers()?.first()).unwrap_or(&0.0) + times;
            for (part, value) in [("", 1.0), ("count", count), ("time", time), ("beat", beat)] {
                set(engine, &format!("{address}/{part}"), value.into());
            }
            self.fired.push(address);
        }
    }

    /// Turns them off again, before the state can be saved.
    pub fn release_triggers(&mut self, engine: &mut Engine) {
        self.fired.drain(..).for_each(|address| set(engine, &address, 0.0.into()));
    }
}

/// `/fader/1` sets `$(:fader;1)`, and the uniform `fader_1`.
fn set(engine: &mut Engine, address: &str, value: Vector) {
    engine.set_state(state_key(address), value.clone());
    engine.set_uniform(&Vec::from_iter(parts(address)).join("_"), value);
}

fn state_key(address: &str) -> Vector {
    let element = |part: &str| part.parse::<u32>().map_or_else(|_| Vector::symbol(part), |n| f64::from(n).into());
    parts(address).fold(Vector::NULL, |key, part| key.concat(&element(part)))
}

fn parts(address: &str) -> impl Iterator<Item = &str> {
    address.split('/').filter(|part| !part.is_empty())
}
