//! Sound as numbers for a scene: levels, onsets and a tempo.

use std::collections::VecDeque;
use std::f32::consts::TAU;

use super::{SAMPLE_RATE, tempo};

const WINDOW: usize = 1024;
const HOP: i64 = 256;
pub(super) const HOPS_A_SECOND: f32 = SAMPLE_RATE as f32 / HOP as f32;
/// Eight seconds of hops, from which the scale and the tempo come.
const MEMORY: usize = 1378;
/// The tempo is worked out again after this many hops.
const TEMPO_STEP: i64 = 86;
/// The first bin of each band, and the end of the last. A bin is 43 Hz, so they run from 22 Hz to 16 kHz.
const EDGES: [usize; Reading::BANDS + 1] = [1, 3, 5, 9, 17, 33, 65, 130, 372];
/// Seconds in which a level falls to a third, so that a short sound is seen at any frame rate.
const RELEASE: f32 = 0.08;
/// Sound below this, -50 dB, is not scaled up to 1; nor is a band below this share of the whole.
const SILENCE: f32 = 0.003;
const LEAST_SHARE: f32 = 0.1;
/// At an onset, this share of the sound is new, and that is at least this share of the loudest of late.
const NEW_SHARE: f32 = 0.25;
const LOUD_SHARE: f32 = 0.08;
/// Onsets are at least 70 ms apart.
const ONSET_GAP: usize = 12;

/// Each level is from 0 to 1, where 1 is its own peak in the last few seconds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Reading {
    pub level: f32,
    pub bass: f32,
    pub mid: f32,
    pub treble: f32,
    pub bands: [f32; Self::BANDS],
    /// In seconds.
    pub since_onset: Option<f32>,
    /// In beats a minute.
    pub tempo: Option<f32>,
}

impl Reading {
    pub const BANDS: usize = 8;
}

/// The amplitudes in one window of samples.
#[derive(Clone, Copy)]
struct Hop {
    bands: [f32; Reading::BANDS],
    /// Of it all, and of the bass, the middle and the treble.
    groups: [f32; 4],
}

/// A reading depends on the sound and the instant alone. What is kept only saves work.
pub struct Meter {
    hann: Vec<f32>,
    /// The number of the first hop that is kept.
    first: i64,
    hops: VecDeque<Hop>,
    /// How much of each hop was not there just before, and whether that stands out. The first few are not known.
    rises: VecDeque<(f32, bool)>,
    tempo: Option<(i64, Option<f32>)>,
}

impl Default for Meter {
    fn default() -> Self {
        let hann = (0..WINDOW).map(|at| 0.5 - 0.5 * (TAU * at as f32 / WINDOW as f32).cos()).collect();
        Self { hann, first: 0, hops: VecDeque::new(), rises: VecDeque::new(), tempo: None }
    }
}

impl Meter {
    /// How many samples after an instant it takes to hear that instant in full.
    pub const DELAY: i64 = WINDOW as i64 / 2;
    /// A rise is measured from the hops this far back, as the windows of nearer ones overlap too much.
    const EARLIER: std::ops::Range<usize> = 3..10;
    const KEPT: usize = MEMORY + TEMPO_STEP as usize + Self::EARLIER.end;

    /// Of the sound up to sample `now`. `read` fills a slice with mono samples from a number that may be negative.
    pub fn read(&mut self, now: i64, read: impl FnOnce(i64, &mut [f32])) -> Reading {
        let latest = now.div_euclid(HOP);
        self.catch_up(latest, read);
        let (mut peaks, mut levels) = ([0.0_f32; 12], [0.0_f32; 12]);
        let (mut held, release) = (1.0, (-1.0 / (RELEASE * HOPS_A_SECOND)).exp());
        for (age, hop) in self.hops.iter().rev().take(MEMORY).enumerate() {
            // A peak fades before it is forgotten, so that the scale never jumps.
            let fade = 1.0 - (age as f32 / MEMORY as f32).powi(4);
            for (index, amplitude) in hop.groups.iter().chain(&hop.bands).enumerate() {
                peaks[index] = peaks[index].max(amplitude * fade);
                levels[index] = levels[index].max(amplitude * held);
            }
            held = if held > 1e-6 { held * release } else { 0.0 };
        }
        let floor = SILENCE.max(LEAST_SHARE * peaks[0]);
        let [level, bass, mid, treble, bands @ ..] =
            std::array::from_fn::<_, 12, _>(|index| (levels[index] / peaks[index].max(floor)).min(1.0));
        let since_onset = self.onset_age(peaks[0]).map(|age| age as f32 / HOPS_A_SECOND);
        Reading { level, bass, mid, treble, bands, since_onset, tempo: self.tempo(latest) }
    }

    fn catch_up(&mut self, latest: i64, read: impl FnOnce(i64, &mut [f32])) {
        let first = latest + 1 - Self::KEPT as i64;
        let gone = usize::try_from(first - self.first).unwrap_or(usize::MAX).min(self.hops.len());
        self.hops.drain(..gone);
        self.rises.drain(..gone);
        self.first = first;
        let (next, missing) = (first + self.hops.len() as i64, Self::KEPT - self.hops.len());
        let mut samples = vec![0.0; WINDOW - HOP as usize + missing * HOP as usize];
        read(next * HOP - WINDOW as i64, &mut samples);
        for window in samples.windows(WINDOW).step_by(HOP as usize) {
            let hop = self.measure(window);
            let earlier = || self.hops.iter().rev().take(Self::EARLIER.end - 1).skip(Self::EARLIER.start - 1);
            let before = |band: usize| earlier().map(|hop| hop.bands[band]).fold(0.0, f32::max);
            let rise: f32 = hop.bands.iter().enumerate().map(|(band, now)| (now - before(band)).max(0.0)).sum();
            self.rises.push_back((rise, rise > NEW_SHARE * hop.bands.iter().sum::<f32>()));
            self.hops.push_back(hop);
        }
    }

    fn measure(&self, window: &[f32]) -> Hop {
        let mut samples: [f32; WINDOW] = std::array::from_fn(|at| window[at] * self.hann[at]);
        let bins = microfft::real::rfft_1024(&mut samples);
        // With this, a sine at full scale is near 1.
        let scale = (3.3 / WINDOW as f32).powi(2);
        let power =
            |band: usize| scale * bins[EDGES[band]..EDGES[band + 1]].iter().map(|it| it.norm_sqr()).sum::<f32>();
        let powers: [f32; Reading::BANDS] = std::array::from_fn(power);
        let groups = [0..8, 0..2, 2..6, 6..8].map(|bands| powers[bands].iter().sum::<f32>().sqrt());
        Hop { bands: powers.map(f32::sqrt), groups }
    }

    fn onset_age(&self, peak: f32) -> Option<usize> {
        let stands_out = |age: usize| {
            let (rise, is_new) = self.rises[Self::KEPT - 1 - age];
            is_new && rise > SILENCE.max(LOUD_SHARE * peak)
        };
        (0..MEMORY).find(|&age| stands_out(age) && !(age + 1..=age + ONSET_GAP).any(stands_out))
    }

    fn tempo(&mut self, latest: i64) -> Option<f32> {
        let step = latest.div_euclid(TEMPO_STEP);
        if self.tempo.is_none_or(|(known, _)| known != step) {
            let end = Self::KEPT - latest.rem_euclid(TEMPO_STEP) as usize;
            let rises = self.rises.range(end - MEMORY..end).map(|(rise, _)| (rise - SILENCE).max(0.0));
            self.tempo = Some((step, tempo::estimate(&Vec::from_iter(rises))));
        }
        self.tempo?.1
    }
}
