//! Where a session is in time: playing, pausing, stepping and seeking.

use std::time::{Duration, Instant};

use jiff::{SignedDuration, Zoned};

use crate::{Clock, Moment};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    /// Every frame is drawn, as fast as it can be, at the moment that [`Clock::at`] gives. So a run is repeatable. A
    /// `!record` waits for its encoder, replaces an earlier file, and fails the frame at a fault.
    Stepped,
    /// Frames follow the wall clock, and a slow one makes time skip. A `!record` drops the frames that its encoder has
    /// no time for, replaces no file, and tells of a fault in a [`crate::Message`].
    Live,
}

/// Seconds in which the beat makes up most of its distance from a [`Lead`].
const GLIDE: f64 = 0.1;
/// While it does, it runs at most this much faster or slower.
const MOST_HASTE: f64 = 0.5;

/// A tempo from outside, and where its beats fall.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lead {
    pub tempo: f64,
    pub at: Instant,
    /// The beat at that instant, give or take any number of `period`s.
    pub beat: f64,
    pub period: f64,
}

impl Lead {
    pub fn beat_at(&self, then: Instant) -> f64 {
        let [after, before] =
            [(then, self.at), (self.at, then)].map(|(a, b)| a.saturating_duration_since(b).as_secs_f64());
        self.beat + (after - before) * self.tempo / 60.0
    }

    /// The beat `seconds` after `last`, which glides towards the lead's at `due`, if that is known.
    fn pull(&self, last: f64, seconds: f64, due: Option<Instant>) -> f64 {
        let step = seconds * self.tempo / 60.0;
        let behind = due.map_or(0.0, |due| self.beat_at(due) - last - step);
        let nearest = behind - self.period * (behind / self.period).round();
        last + step + (nearest * (1.0 - (-seconds / GLIDE).exp())).max(-MOST_HASTE * step).min(MOST_HASTE * step)
    }
}

/// Puts every frame on an even grid of ticks. A live one leaves out the ticks that a slow frame has missed.
///
/// Time is counted in whole ticks from the last change of rate or tempo, so nothing is summed and nothing drifts.
pub struct Transport {
    pace: Pace,
    pub(super) rate: Clock,
    /// The time and the beat of tick 0.
    origin: [f64; 2],
    /// When tick 0 was due.
    anchor: Instant,
    /// The tick and the number of the next frame, if it is on time.
    tick: u64,
    pub(super) frame: u64,
    performance: f64,
    paused: bool,
    /// How many frames are due though it is paused.
    steps: u32,
    pub(crate) lead: Option<Lead>,
    last: Moment,
}

impl Transport {
    /// Its first frame is due at `now`.
    pub(super) fn new(rate: Clock, pace: Pace, now: Instant) -> Self {
        let (last, origin) = (rate.at(0), [0.0; 2]);
        Self {
            pace,
            rate,
            origin,
            anchor: now,
            tick: 0,
            frame: 0,
            performance: 1.0,
            paused: false,
            steps: 1,
            lead: None,
            last,
        }
    }

    /// Changes the rate, tempo and quantum from the latest frame on, without a jump in time or beat.
    pub(super) fn retune(&mut self, rate: Clock) {
        if (rate.fps, rate.tempo) != (self.rate.fps, self.rate.tempo) && self.tick > 0 {
            self.anchor += self.since_anchor(self.tick - 1);
            (self.origin, self.tick) = ([self.last.time, self.last.beat], 1);
        }
        (self.last.fps, self.last.tempo, self.last.quantum) = (rate.fps, rate.tempo, rate.quantum);
        self.rate = rate;
    }

    /// Makes the next frame this one, due at `now` even if paused. Feedback carries on as it is.
    pub fn seek(&mut self, time: f64, beat: f64, frame: u64, now: Instant) {
        (self.origin, self.anchor, self.tick, self.frame, self.steps) = ([time, beat], now, 0, frame, 1);
        self.last = Moment { time, beat, frame, ..self.rate.at(0) };
    }

    /// As [`Self::seek`], to the moment that a stepped run from the start has on this frame.
    pub fn go_to(&mut self, frame: u64, now: Instant) {
        self.seek(0.0, 0.0, 0, now);
        self.skip_to(frame);
        self.last = self.rate.at(frame);
    }

    /// Makes this the date of the latest frame. A stepped run counts on from there.
    pub fn set_date(&mut self, date: &Zoned) {
        self.rate.start = date.saturating_sub(SignedDuration::try_from_secs_f64(self.last.time).unwrap_or_default());
    }

    /// Leaves out the frames before this later one.
    pub(super) fn skip_to(&mut self, frame: u64) {
        let skipped = frame - self.frame;
        self.anchor = self.anchor.checked_sub(self.since_anchor(skipped)).unwrap_or(self.anchor);
        (self.tick, self.frame) = (self.tick + skipped, frame);
    }

    /// Lets one more frame through a pause.
    pub fn step(&mut self) {
        self.steps += 1;
    }

    pub fn is_paused(&self) -> bool {
        self.paused
    }

    pub fn set_paused(&mut self, paused: bool, now: Instant) {
        if self.paused && !paused {
            self.origin = self.at(self.tick);
            (self.anchor, self.tick) = (now, 0);
        }
        self.paused = paused;
    }

    /// The time between frames.
    pub fn period(&self) -> Duration {
        self.since_anchor(1)
    }

    /// When the next frame should be drawn; never, while paused with no step to take.
    pub fn due(&self, now: Instant) -> Option<Instant> {
        match (self.paused, self.pace) {
            (true, _) => (self.steps > 0).then_some(now),
            (false, Pace::Stepped) => Some(now),
            (false, Pace::Live) => Some(self.anchor + self.since_anchor(self.tick)),
        }
    }

    /// Sleeps until the next frame is due, if one is to come, and gives the time then.
    pub fn wait(&self) -> Instant {
        let now = Instant::now();
        self.due(now).filter(|due| *due > now).inspect(|due| std::thread::sleep(*due - now));
        Instant::now()
    }

    /// The latest frame's moment, without its input.
    pub fn moment(&self) -> &Moment {
        &self.last
    }

    /// Moves on to the frame for `now`. While paused or stepped, that is one tick.
    pub(super) fn advance(&mut self, now: Instant) -> &Moment {
        // The first frame is the one that was asked for, however long it was in coming.
        if self.tick == 0 {
            self.anchor = now;
        }
        let may_skip = self.pace == Pace::Live && !self.paused;
        let missed = if may_skip { self.tick_at(now).saturating_sub(self.tick) } else { 0 };
        let [time, beat] = self.at(self.tick + missed);
        let mut moment = Moment { time, beat, ..self.rate.at(self.frame) };
        if let Some(lead) = self.lead {
            let due = may_skip.then(|| self.anchor + self.since_anchor(self.tick + missed));
            (moment.beat, moment.tempo) = (lead.pull(self.last.beat, time - self.last.time, due), lead.tempo);
            moment.beat_delta = moment.beat - self.last.beat;
            self.origin[1] += moment.beat - beat;
        }
        if self.pace == Pace::Live {
            self.performance = (self.performance + if missed > 0 { -0.01 } else { 0.001 }).clamp(0.5, 2.0);
            (moment.time_delta, moment.beat_delta) =
                ((missed + 1) as f64 / self.rate.fps, moment.beat - self.last.beat);
            (moment.performance, moment.slow_frame, moment.date) = (self.performance, missed > 0, Zoned::now());
        }
        (self.tick, self.frame, self.steps) = (self.tick + missed + 1, self.frame + 1, self.steps.saturating_sub(1));
        self.last = moment;
        &self.last
    }

    /// Gives the next frame the number of the latest, which was not drawn after all. Stepped frames go by their time.
    pub(super) fn repeat_frame(&mut self) {
        if self.pace == Pace::Live {
            self.frame = self.last.frame;
        }
    }

    /// The time between frames too, while it is playing.
    pub fn time_at(&self, now: Instant) -> f64 {
        self.origin[0] + now.saturating_duration_since(self.anchor).as_secs_f64()
    }

    /// The beat between frames too.
    pub(crate) fn beat_at(&self, now: Instant) -> f64 {
        let seconds = if self.paused || self.pace == Pace::Stepped { 0.0 } else { self.time_at(now) - self.last.time };
        self.last.beat + seconds * self.last.tempo / 60.0
    }

    /// Lets the ticks before `now` go by without frames, and without counting the next frame as slow.
    pub(crate) fn idle_until(&mut self, now: Instant) {
        if !self.paused && self.tick > 0 {
            self.tick = self.tick.max(self.tick_at(now));
        }
    }

    /// It leaves room to count on, whatever rate a scene asks for.
    fn tick_at(&self, now: Instant) -> u64 {
        ((now.saturating_duration_since(self.anchor).as_secs_f64() * self.rate.fps) as u64).min(u64::MAX / 2)
    }

    fn at(&self, tick: u64) -> [f64; 2] {
        let seconds = tick as f64 / self.rate.fps;
        [self.origin[0] + seconds, self.origin[1] + seconds * (self.rate.tempo / 60.0)]
    }

    fn since_anchor(&self, tick: u64) -> Duration {
        const CENTURY: f64 = 3e9;
        Duration::from_secs_f64((tick as f64 / self.rate.fps).min(CENTURY))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rate(fps: f64, tempo: f64) -> Clock {
        Clock { fps, tempo, ..crate::Document::from_nodes(Vec::new(), &Default::default()).clock(None) }
    }

    fn started(fps: f64) -> (Transport, impl Fn(f64) -> Instant) {
        let start = Instant::now();
        let mut clock = Transport::new(rate(fps, 120.0), Pace::Live, start);
        clock.advance(start);
        (clock, move |seconds| start + Duration::from_secs_f64(seconds))
    }

    #[test]
    fn jitter_does_not_show_and_a_slow_frame_skips_whole_ticks() {
        let (mut clock, at) = started(8.0);
        let moments = [0.13, 0.36, 0.76].map(|now| clock.advance(at(now)).clone());
        let seen = moments.each_ref().map(|moment| (moment.frame, moment.time, moment.time_delta, moment.slow_frame));
        assert_eq!(seen, [(1, 0.125, 0.125, false), (2, 0.25, 0.125, false), (3, 0.75, 0.5, true)]);
        assert!(moments[0].performance < moments[1].performance && moments[2].performance < 1.0);
        assert_eq!(clock.due(at(0.0)), Some(at(0.875)));
    }

    #[test]
    fn stepped_moments_are_the_clocks_own_however_late() {
        let (rate, now) = (Clock { held_pointer: Some([1.5, 2.5]), ..rate(30.0, 97.0) }, Instant::now());
        let mut clock = Transport::new(rate.clone(), Pace::Stepped, now);
        (0..50).for_each(|frame| assert_eq!(*clock.advance(now + Duration::from_secs(frame)), rate.at(frame)));
        clock.skip_to(1000);
        assert_eq!(*clock.advance(now), rate.at(1000));
    }

    #[test]
    fn after_a_day_time_is_exact() {
        let (mut clock, at) = started(60.0);
        clock.advance(at(86399.99));
        let moment = clock.advance(at(86400.001));
        assert_eq!((moment.time, moment.time_delta, moment.beat), (86400.0, 1.0 / 60.0, 172_800.0));
    }

    #[test]
    fn no_rate_overflows() {
        for fps in [1e-300, 1e300] {
            let (mut clock, at) = started(fps);
            assert_eq!([1.0, 2.0].map(|now| clock.advance(at(now)).frame), [1, 2]);
            assert!(clock.due(at(0.0)).is_some());
        }
    }

    #[test]
    fn a_pause_holds_time_and_a_step_is_one_frame() {
        let (mut clock, at) = started(8.0);
        clock.set_paused(true, at(0.1));
        assert_eq!((clock.due(at(0.0)), clock.advance(at(5.0)).time), (None, 0.125));
        clock.set_paused(false, at(9.0));
        assert_eq!([9.0, 9.13].map(|now| clock.advance(at(now)).time), [0.25, 0.375]);
    }

    #[test]
    fn a_new_tempo_does_not_move_the_beat() {
        let (mut clock, at) = started(8.0);
        assert_eq!(clock.advance(at(2.0)).beat, 4.0);
        clock.retune(rate(4.0, 60.0));
        assert_eq!(clock.due(at(0.0)), Some(at(2.25)));
        let moment = clock.advance(at(2.25));
        assert_eq!((moment.time, moment.beat, moment.beat_delta), (2.25, 4.25, 0.25));
    }
}
