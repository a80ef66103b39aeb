//! MIDI clock: from ticks that jitter to a steady tempo and beat.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use fragloom_media::live::midi::Message;

use super::line::{Line, median};
use crate::session::Lead;

const TICKS_A_BEAT: f64 = 24.0;
const TICKS_A_SIXTEENTH: f64 = 6.0;
/// A line is fitted to at most this many ticks, and at least this many.
const MOST_TICKS: usize = 192;
const FEWEST_TICKS: usize = 12;
/// The tempo has changed if the latest ticks are off the line by this many seconds, or by their own jitter.
const LEAST_DRIFT: f64 = 0.001;
/// With no tick for this long, the clock has gone.
const SILENCE: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct MidiClock {
    /// Only one port is followed at a time.
    port: Option<Arc<str>>,
    ticks: VecDeque<Instant>,
    /// The place of the next tick in the music, in ticks.
    next: f64,
    /// Where the song will go on from.
    stopped_at: f64,
    /// Whether a start has just placed `next`, and whether one has since the clock came.
    is_cued: bool,
    knows_bars: bool,
    /// Beats by which the user has moved the picture ahead of the clock.
    pub shift: f64,
}

impl MidiClock {
    pub fn is_running(&self, now: Instant) -> bool {
        self.ticks.back().is_some_and(|last| now.saturating_duration_since(*last) < SILENCE)
    }

    /// `beat` is the run's own at that instant, which a clock that never says where it is carries on from.
    pub fn hear(&mut self, port: &Arc<str>, message: Message, at: Instant, beat: f64, quantum: f64) -> Option<Lead> {
        if self.is_running(at) && self.port.as_ref() != Some(port) {
            return None;
        }
        match message {
            Message::Start => (self.next, self.is_cued) = (0.0, true),
            Message::Continue => (self.next, self.is_cued) = (self.stopped_at, true),
            Message::Stop => self.stopped_at = self.next,
            Message::SongPosition(sixteenths) => self.stopped_at = f64::from(sixteenths) * TICKS_A_SIXTEENTH,
            Message::Clock => {
                if !self.is_running(at) {
                    (self.port, self.knows_bars) = (Some(Arc::clone(port)), false);
                    self.ticks.clear();
                    self.next = if self.is_cued { self.next } else { ((beat - self.shift) * TICKS_A_BEAT).round() };
                }
                self.knows_bars |= std::mem::take(&mut self.is_cued);
                return self.tick(at, if self.knows_bars { quantum } else { 1.0 });
            }
            Message::Channel(..) => {}
        }
        None
    }

    fn tick(&mut self, at: Instant, period: f64) -> Option<Lead> {
        self.ticks.drain(..(self.ticks.len() + 1).saturating_sub(MOST_TICKS));
        self.ticks.push_back(at);
        self.next += 1.0;
        if self.ticks.len() < FEWEST_TICKS {
            return None;
        }
        let first = self.ticks[0];
        let times = Vec::from_iter(self.ticks.iter().map(|tick| tick.saturating_duration_since(first).as_secs_f64()));
        let mut line = Line::through(&times);
        let jitter = median(times.windows(3).map(|three| (three[0] - 2.0 * three[1] + three[2]).abs()));
        let latest = times.iter().enumerate().skip(times.len() - FEWEST_TICKS);
        let drift = median(latest.map(|(index, time)| time - line.at(index)));
        let gone =
            if drift.abs() > LEAST_DRIFT.max(jitter) { times.len().saturating_sub(3 * FEWEST_TICKS / 2) } else { 0 };
        if gone > 0 {
            self.ticks.drain(..gone);
            line = Line::through(&times[gone..]);
        }
        let at = first + Duration::try_from_secs_f64(line.at(self.ticks.len() - 1)).ok()?;
        let (tempo, beat) = (60.0 / (line.step * TICKS_A_BEAT), (self.next - 1.0) / TICKS_A_BEAT + self.shift);
        super::TEMPOS.contains(&tempo).then_some(Lead { tempo, at, beat, period })
    }
}
