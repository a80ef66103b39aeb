//! Frame rates as the exact fractions that video files hold.

use std::fmt;
use std::str::FromStr;

/// So many frames in so many seconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rate {
    frames: u32,
    seconds: u32,
}

impl Rate {
    const RANGE: std::ops::RangeInclusive<f64> = 0.001..=100_000.0;

    /// The simplest fraction for a number. 23.976, 29.97 and their kin stand for the broadcast rates.
    pub fn from_fps(fps: f64) -> Option<Self> {
        if !Self::RANGE.contains(&fps) {
            return None;
        }
        let broadcast = [24, 30, 48, 60, 120].map(|nominal| Self { frames: nominal * 1000, seconds: 1001 });
        let near = |seconds: u32| Self { frames: (fps * f64::from(seconds)).round() as u32, seconds };
        let rate = broadcast.into_iter().find(|rate| (rate.fps() / fps - 1.0).abs() < 2e-4);
        rate.or_else(|| (1..=10_000).map(near).find(|rate| (rate.fps() / fps - 1.0).abs() < 1e-9))
            .or(Some(near(10_000)))
    }

    pub fn fps(self) -> f64 {
        f64::from(self.frames) / f64::from(self.seconds)
    }

    /// So many frames in so many seconds.
    pub(crate) fn fraction(self) -> (u32, u32) {
        (self.frames, self.seconds)
    }

    /// When a frame starts, in seconds.
    pub fn time_of(self, frame: u64) -> f64 {
        frame as f64 * f64::from(self.seconds) / f64::from(self.frames)
    }

    /// How many frames start within a span of seconds. A span that was rounded up to a millisecond gains none.
    pub fn frames_in(self, seconds: f64) -> u64 {
        let slack = (0.001 * self.fps()).min(0.25);
        (seconds * self.fps() - slack).ceil() as u64
    }
}

impl FromStr for Rate {
    type Err = String;

    /// Reads `60`, `29.97` or `30000/1001`.
    fn from_str(text: &str) -> Result<Self, String> {
        let rate = match text.split_once('/') {
            Some((frames, seconds)) => (frames.trim().parse().ok().zip(seconds.trim().parse().ok()))
                .map(|(frames, seconds)| Self { frames, seconds })
                .filter(|rate| Self::RANGE.contains(&rate.fps())),
            None => text.trim().parse().ok().and_then(Self::from_fps),
        };
        rate.ok_or_else(|| "a frame rate is a number from 0.001 to 100000, such as 60 or 30000/1001".to_owned())
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.seconds {
            1 => write!(f, "{}", self.frames),
            seconds => write!(f, "{}/{seconds}", self.frames),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_become_exact_fractions() {
        let cases = [("60", "60"), ("29.97", "30000/1001"), ("23.98", "24000/1001"), ("12.5", "25/2"), ("7/3", "7/3")];
        for (text, exact) in cases {
            assert_eq!(text.parse::<Rate>().unwrap().to_string(), exact);
        }
        assert!(["0", "-1", "nan", "1/0", "0/0", "fast"].iter().all(|text| text.parse::<Rate>().is_err()));
    }

    #[test]
    fn a_span_counts_the_frames_that_start_in_it() {
        let frames = |rate: &str, seconds| rate.parse::<Rate>().unwrap().frames_in(seconds);
        assert_eq!(
            [frames("30000/1001", 10.0), frames("30", 0.1), frames("30", 0.167), frames("1", 0.5)],
            [300, 3, 5, 1]
        );
    }
}
