//! Time, for a run that steps from frame to frame.

use fragloom_dialects::Facts;
use fragloom_dialects::shadertoy::Keyboard;
use fragloom_lang::Globals;
use jiff::{SignedDuration, Zoned};

/// Everything outside a document that a frame can depend on.
#[derive(Clone, Debug, PartialEq)]
pub struct Moment {
    pub frame: u64,
    /// Seconds since the start.
    pub time: f64,
    pub time_delta: f64,
    pub fps: f64,
    pub beat: f64,
    pub beat_delta: f64,
    pub tempo: f64,
    pub quantum: f64,
    /// From 0.5 when frames are late to 2 when there is time to spare.
    pub performance: f64,
    pub slow_frame: bool,
    pub date: Zoned,
    /// Shadertoy's `iMouse`, in pixels from the bottom left.
    pub mouse: [f64; 4],
    /// Where the pointer is, pressed or not, in the same pixels.
    pub pointer: [f64; 2],
    /// What a Shadertoy project's keyboard channel reads.
    pub keyboard: Keyboard,
}

/// Gives each frame its time from its number alone, so that a run is repeatable.
#[derive(Clone, Debug)]
pub struct Clock {
    pub fps: f64,
    /// Beats a minute.
    pub tempo: f64,
    pub quantum: f64,
    /// The date and time of frame 0.
    pub start: Zoned,
    /// Where the pointer is pressed at frame 0 and then held, in pixels from the bottom left.
    pub held_pointer: Option<[f64; 2]>,
}

impl Clock {
    pub fn at(&self, frame: u64) -> Moment {
        let (time, beats_a_second) = (frame as f64 / self.fps, self.tempo / 60.0);
        Moment {
            frame,
            time,
            time_delta: 1.0 / self.fps,
            fps: self.fps,
            beat: time * beats_a_second,
            beat_delta: if frame == 0 { 0.0 } else { beats_a_second / self.fps },
            tempo: self.tempo,
            quantum: self.quantum,
            performance: 2.0,
            slow_frame: false,
            date: self.start.saturating_add(SignedDuration::try_from_secs_f64(time).unwrap_or(SignedDuration::MAX)),
            mouse: self.held_pointer.map_or([0.0; 4], |[x, y]| [x, y, x, if frame == 0 { y } else { -y }]),
            pointer: self.held_pointer.unwrap_or_default(),
            keyboard: Keyboard::default(),
        }
    }

    /// The number of frames in this many seconds, which is also the frame nearest that time.
    pub fn frames_in(&self, seconds: f64) -> u64 {
        (seconds * self.fps).round() as u64
    }
}

impl Moment {
    pub(crate) fn globals(&self) -> Globals {
        let &Self { frame, time, fps, beat, tempo, quantum, performance, slow_frame, .. } = self;
        let clock = self.date.timestamp().as_duration().as_secs_f64();
        Globals { beat, delta: self.beat_delta, time, clock, fps, tempo, quantum, performance, frame, slow_frame }
    }

    pub(crate) fn facts(&self) -> Facts {
        let &Self {
            frame, time, time_delta, fps, beat, beat_delta, tempo, quantum, performance, mouse, pointer, ..
        } = self;
        let since_midnight = self.date.time().duration_since(jiff::civil::Time::midnight()).as_secs_f64();
        let date = [self.date.year().into(), (self.date.month() - 1).into(), self.date.day().into(), since_midnight];
        Facts {
            time,
            time_delta,
            frame,
            fps,
            beat,
            beat_delta,
            tempo,
            quantum,
            performance,
            date,
            mouse,
            pointer,
            keyboard: self.keyboard.clone(),
            ..Facts::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_day_of_frames_does_not_drift() {
        let moment =
            Clock { fps: 60.0, tempo: 120.0, quantum: 4.0, start: Zoned::default(), held_pointer: None }.at(5_184_000);
        assert_eq!((moment.time, moment.time_delta), (86400.0, 1.0 / 60.0));
        assert_eq!(moment.facts().date, [1970.0, 0.0, 2.0, 0.0]);
    }
}
