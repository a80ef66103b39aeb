//! When each frame of a video is due, and where decoding can begin.

use super::report::Entry;
use crate::Rate;

/// In a format that can be joined end to end, a longer gap in seconds is a join. ffmpeg takes the same.
const LONGEST_GAP: f64 = 10.0;
/// `iFrame` is an `int`.
const ENDLESS_FRAMES: usize = i32::MAX as usize;

/// A video stream's packets, in the order of the file.
#[derive(Default)]
pub(super) struct Packets {
    stamps: Vec<i64>,
    key_stamps: Vec<i64>,
    some_lack_stamps: bool,
    /// Whether files of its format can be joined end to end.
    pub is_joinable: bool,
    /// The stamp and the length of the one that is shown last.
    last: Option<(i64, i64)>,
}

impl Packets {
    pub fn add(&mut self, packet: Entry) {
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

    /// Whether its clock starts again, as it does where two recordings were joined.
    fn has_join(&self, tick: f64) -> bool {
        let is_gap = |pair: &[i64]| pair[1].abs_diff(pair[0]) as f64 * tick > LONGEST_GAP;
        self.key_stamps.windows(2).any(|pair| pair[1] <= pair[0]) || self.stamps.windows(2).any(is_gap)
    }
}

#[derive(Debug)]
pub(super) struct Timeline {
    /// In ticks, rising.
    stamps: Vec<i64>,
    count: usize,
    /// The frames that decoding can begin at, rising from 0.
    keys: Vec<usize>,
    /// In seconds.
    tick: f64,
    /// The rate that the stamps were rounded from, if there is one.
    steady: Option<Rate>,
    duration: f64,
    /// The file has no stamps that run on, so frames are counted from its start.
    pub counted: bool,
    /// The container seeks straight to a key frame.
    pub indexed: bool,
}

impl Timeline {
    pub fn new(packets: Packets, tick: f64, nominal: Option<Rate>, indexed: bool) -> Self {
        let counted = packets.some_lack_stamps || packets.is_joinable && packets.has_join(tick);
        let Packets { mut stamps, key_stamps, last, .. } = packets;
        let period = nominal.map_or(0.04, |rate| rate.time_of(1));
        if counted {
            let (count, stamps) = (stamps.len(), (0..).take(stamps.len()).collect());
            let duration = count as f64 * period;
            return Self { stamps, count, keys: vec![0], tick: period, steady: nominal, duration, counted, indexed };
        }
        stamps.sort_unstable();
        stamps.dedup();
        let mut keys: Vec<usize> =
            key_stamps.iter().filter_map(|key| stamps.binary_search(key).ok()).chain([0]).collect();
        keys.sort_unstable();
        let count = stamps.len();
        let mut timeline = Self { stamps, count, keys, tick, steady: None, duration: 0.0, counted, indexed };

        let rounding = tick.max(0.002).min(period / 4.0);
        let on_time = |frame| (timeline.time_of(frame) - frame as f64 * period).abs() <= rounding;
        timeline.steady = nominal.filter(|_| (0..count).all(on_time));
        let last_length = last.map_or(0.0, |(_, length)| length as f64 * tick);
        let usual = last_length <= 0.0 || (last_length - period).abs() <= rounding;
        timeline.duration = timeline.time_of(count - 1) + if usual { period } else { last_length };
        timeline
    }

    /// Decoding can begin at any of them.
    pub fn of_pictures(stamps: Vec<i64>, last_length: i64, tick: f64) -> Self {
        let ticks = stamps.last().map_or(0, |last| last.saturating_sub(stamps[0]).saturating_add(last_length));
        let (count, duration) = (stamps.len(), ticks as f64 * tick);
        Self { stamps, count, keys: (0..count).collect(), tick, steady: None, duration, counted: false, indexed: true }
    }

    pub fn decoded_in_order(self) -> Self {
        Self { keys: vec![0], ..self }
    }

    /// That of a stream, whose end is not known.
    pub fn endless(rate: Rate) -> Self {
        let (count, duration) = (ENDLESS_FRAMES, rate.time_of(ENDLESS_FRAMES as u64));
        Self { count, steady: Some(rate), duration, ..Self::of_pictures(Vec::new(), 0, rate.time_of(1)) }
    }

    pub fn set_tick(&mut self, tick: f64) {
        (self.duration, self.tick) = ((self.duration / self.tick).round() * tick, tick);
    }

    pub fn len(&self) -> usize {
        self.count
    }

    pub fn average_fps(&self) -> f64 {
        self.count as f64 / self.duration
    }

    pub fn average_rate(&self) -> Option<Rate> {
        Rate::from_fps((self.average_fps() * 100.0).round() / 100.0)
    }

    /// At this rate no frame is passed over.
    pub fn rate_of_shortest_frame(&self) -> Option<Rate> {
        let shortest = self.stamps.windows(2).map(|pair| pair[1] - pair[0]).min();
        Rate::from_fps((100.0 / shortest.map_or(self.duration, |ticks| ticks as f64 * self.tick)).round() / 100.0)
    }

    /// From a stamp to seconds since the first frame.
    pub fn clock(&self) -> impl Fn(i64) -> f64 + use<> {
        let (first, tick) = (self.stamps[0], self.tick);
        move |stamp| stamp.saturating_sub(first).max(0) as f64 * tick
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
