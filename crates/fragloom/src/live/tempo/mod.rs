//! A tempo from outside: tapped, nudged, set, or heard from MIDI clock. The [`Transport`] glides to it.

mod clock;
mod line;

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::{Duration, Instant};

use fragloom_media::live::midi::Message;

use crate::Transport;
use crate::session::Lead;
use clock::MidiClock;
use line::Line;

pub const TEMPOS: RangeInclusive<f64> = 20.0..=999.0;
/// After this long, a tap starts a new count.
const LONGEST_TAP: Duration = Duration::from_secs(2);
const MOST_TAPS: usize = 16;

#[derive(Default)]
pub struct Conductor {
    taps: Vec<Instant>,
    clock: MidiClock,
}

impl Conductor {
    pub fn hear(&mut self, transport: &mut Transport, port: &Arc<str>, message: Message, at: Instant) {
        let lead = self.clock.hear(port, message, at, lead_at(transport, at).beat, transport.moment().quantum);
        transport.lead = lead.or(transport.lead);
    }

    /// A beat falls on each tap. From the second, they give the tempo too, unless a clock does.
    pub fn tap(&mut self, transport: &mut Transport, at: Instant) {
        let lead = lead_at(transport, at);
        if self.clock.is_running(at) {
            return self.nudge(transport, lead.beat.round() - lead.beat, at);
        }
        let is_stale = self.taps.last().is_some_and(|last| at.saturating_duration_since(*last) > LONGEST_TAP);
        self.taps.drain(..if is_stale { self.taps.len() } else { (self.taps.len() + 1).saturating_sub(MOST_TAPS) });
        self.taps.push(at);
        let times =
            Vec::from_iter(self.taps.iter().map(|tap| tap.saturating_duration_since(self.taps[0]).as_secs_f64()));
        let line = (times.len() > 1).then(|| Line::through(&times)).filter(|line| TEMPOS.contains(&(60.0 / line.step)));
        let (tempo, beat) = line.map_or((lead.tempo, 0.0), |line| {
            (60.0 / line.step, (times[times.len() - 1] - line.at(times.len() - 1)) / line.step)
        });
        transport.lead = Some(Lead { tempo, at, beat, period: 1.0 });
    }

    /// Moves the beat ahead, or back.
    pub fn nudge(&mut self, transport: &mut Transport, beats: f64, at: Instant) {
        let lead = lead_at(transport, at);
        self.clock.shift += if self.clock.is_running(at) { beats } else { 0.0 };
        transport.lead = Some(Lead { beat: lead.beat + beats, ..lead });
    }

    pub fn set_tempo(&self, transport: &mut Transport, tempo: f64, at: Instant) {
        if !self.clock.is_running(at) {
            transport.lead =
                Some(Lead { tempo: tempo.clamp(*TEMPOS.start(), *TEMPOS.end()), ..lead_at(transport, at) });
        }
    }
}

/// The tempo and the beat that hold at this instant.
pub fn lead_at(transport: &Transport, at: Instant) -> Lead {
    let own =
        Lead { tempo: transport.moment().tempo, at, beat: transport.beat_at(at), period: transport.moment().quantum };
    transport.lead.map_or(own, |lead| Lead { at, beat: lead.beat_at(at), ..lead })
}

#[cfg(test)]
mod tests;
