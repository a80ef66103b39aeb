//! When each frame of a video is due, and where decoding can begin.

use super::probe::Entry;
use crate::Rate;

/// A video stream's packets, in the order of the file.
#[derive(Default)]
pub(super) struct Packets {
    stamps: Vec<i64>,
    key_stamps: Vec<i64>,
    some_lack_stamps: bool,
    /// The stamp and the length of the one that is shown last.
    last: Option<(i64, i64)>,
}

impl Packets {
    pub fn add(&mut self, packet: &Entry) {
        let (stamp, flags) = (packet.number::<i64>("pts"), packet.text("flags"));
        self.some_lack_stamps |= stamp.is_none();
        self.key_stamps.extend(stamp.filter(|_| flags.contains('K')));
        // An edit list can keep packets only for the frames that are built on them.
        if !flags.contains('D') {
            self.stamps.push(stamp.unwrap_or_default());
            self.last = self.last.max(stamp.map(|stamp| (stamp, packet.number("duration").unwrap_or(0))));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.stamps.is_empty()
    }
}

#[derive(Debug)]
pub(super) struct Timeline {
    /// In ticks, rising.
    stamps: Vec<i64>,
    /// The frames that decoding can begin at, rising from 0.
    keys: Vec<usize>,
    /// In seconds.
    tick: f64,
    /// The rate that the stamps were rounded from, if there is one.
    steady: Option<Rate>,
    duration: f64,
    /// The file has no stamps, so frames are counted from its start.
    pub counted: bool,
    /// The container seeks straight to a key frame.
    pub indexed: bool,
}

impl Timeline {
    pub fn new(packets: Packets, tick: f64, nominal: Option<Rate>, indexed: bool) -> Self {
        let Packets { mut stamps, key_stamps, some_lack_stamps: counted, last } = packets;
        let period = nominal.map_or(0.04, |rate| rate.time_of(1));
        if counted {
            let (count, stamps) = (stamps.len(), (0..).take(stamps.len()).collect());
            let duration = count as f64 * period;
            return Self { stamps, keys: vec![0], tick: period, steady: nominal, duration, counted, indexed };
        }
        stamps.sort_unstable();
        stamps.dedup();
        let mut keys: Vec<usize> =
            key_stamps.iter().filter_map(|key| stamps.binary_search(key).ok()).chain([0]).collect();
        keys.sort_unstable();
        let mut timeline = Self { stamps, keys, tick, steady: None, duration: 0.0, counted, indexed };

        let count = timeline.len();
        let rounding = tick.max(0.002).min(period / 4.0);
        let on_time = |frame| (timeline.time_of(frame) - frame as f64 * period).abs() <= rounding;
        timeline.steady = nominal.filter(|_| (0..count).all(on_time));
        let last_length = last.map_or(0.0, |(_, length)| length as f64 * tick);
        let usual = last_length <= 0.0 || (last_length - period).abs() <= rounding;
        timeline.duration = timeline.time_of(count - 1) + if usual { period } else { last_length };
        timeline
    }

    pub fn len(&self) -> usize {
        self.stamps.len()
    }

    pub fn duration(&self) -> f64 {
        self.duration
    }

    /// The first frame's time on the file's own clock.
    pub fn start(&self) -> Option<f64> {
        (!self.counted).then(|| self.file_time_of(0))
    }

    pub fn file_time_of(&self, frame: usize) -> f64 {
        self.stamps[frame] as f64 * self.tick
    }

    /// Seconds from the first frame.
    pub fn time_of(&self, frame: usize) -> f64 {
        match self.steady {
            Some(rate) => rate.time_of(frame as u64),
            None => self.stamps[frame].abs_diff(self.stamps[0]) as f64 * self.tick,
        }
    }

    /// The last frame that is due by `time`, or else the first.
    pub fn frame_at(&self, time: f64) -> usize {
        let due = match self.steady {
            Some(rate) => (time * rate.fps() + 1.0) as usize,
            None => self.stamps.partition_point(|stamp| stamp.abs_diff(self.stamps[0]) as f64 * self.tick <= time),
        };
        due.clamp(1, self.len()) - 1
    }

    pub fn stamp_of(&self, frame: usize) -> Option<i64> {
        self.stamps.get(frame).copied()
    }

    pub fn key_at_or_before(&self, frame: usize) -> usize {
        self.keys[self.keys.partition_point(|key| *key <= frame) - 1]
    }

    pub fn key_at_or_after(&self, frame: usize) -> Option<usize> {
        self.keys.get(self.keys.partition_point(|key| *key < frame)).copied()
    }
}
