//! Shadertoy's sound texture, which comes from the Web Audio analyser, and Bonzomatic's.

use std::collections::BTreeMap;
use std::f32::consts::TAU;

use super::SAMPLE_RATE;

const WINDOW: usize = 2048;
const BINS: usize = Analyser::WIDTH as usize;
const SMOOTHING: f32 = 0.8;
const QUIET_DECIBELS: f32 = -100.0;
const LOUD_DECIBELS: f32 = -30.0;
/// The site smooths once a frame, at 60 frames a second.
const STEP: i64 = SAMPLE_RATE as i64 / 60;
/// After this many steps the loudest sound has faded below the quiet end.
const MEMORY: i64 = 52;

/// Makes the texture for any instant from the sound alone, so that it is the same at every frame rate and in any order.
pub struct Analyser {
    blackman: Vec<f32>,
    /// The spectra of recent steps.
    history: BTreeMap<i64, Vec<f32>>,
}

impl Default for Analyser {
    fn default() -> Self {
        let weight = |turns: f32| 0.42 - 0.5 * (TAU * turns).cos() + 0.08 * (2.0 * TAU * turns).cos();
        Self { blackman: (0..WINDOW).map(|at| weight(at as f32 / WINDOW as f32)).collect(), history: BTreeMap::new() }
    }
}

impl Analyser {
    pub const WIDTH: u32 = 512;
    pub const BANDS: u32 = WINDOW as u32 / 2;

    /// Two rows of bytes, spectrum then wave, for the sound up to sample `now`.
    ///
    /// `read` fills a slice with mono samples, beginning at a sample number that may be negative.
    pub fn texture(&mut self, now: i64, mut read: impl FnMut(i64, &mut [f32])) -> Vec<u8> {
        let latest = (now - 1).div_euclid(STEP);
        let steps = latest - MEMORY..=latest;
        self.history.retain(|step, _| steps.contains(step));
        let mut samples = [0.0; WINDOW];
        let mut smoothed = [0.0; BINS];
        let mut blend = |spectrum: &[f32]| {
            for (old, new) in smoothed.iter_mut().zip(spectrum) {
                *old = SMOOTHING * *old + (1.0 - SMOOTHING) * new;
            }
        };
        for step in steps {
            blend(self.history.entry(step).or_insert_with(|| {
                read(step * STEP - WINDOW as i64, &mut samples);
                spectrum(samples, &self.blackman)
            }));
        }
        read(now - WINDOW as i64, &mut samples);
        blend(&spectrum(samples, &self.blackman));

        let level = |size: &f32| 255.0 * (20.0 * size.log10() - QUIET_DECIBELS) / (LOUD_DECIBELS - QUIET_DECIBELS);
        let wave = samples[WINDOW - BINS..].iter().map(|sample| 128.0 * (1.0 + sample));
        smoothed.iter().map(level).chain(wave).map(|value| value as u8).collect()
    }

    /// A row of floats with no window and no smoothing, in which a tone at full scale is 2. It takes the same arguments.
    pub fn spectrum(now: i64, read: impl FnOnce(i64, &mut [f32])) -> Vec<u8> {
        let mut samples = [0.0; WINDOW];
        read(now - WINDOW as i64, &mut samples);
        sizes(&mut samples).flat_map(|size| (4.0 * size).to_ne_bytes()).collect()
    }
}

fn spectrum(mut samples: [f32; WINDOW], window: &[f32]) -> Vec<f32> {
    samples.iter_mut().zip(window).for_each(|(sample, weight)| *sample *= weight);
    sizes(&mut samples).take(BINS).collect()
}

fn sizes(samples: &mut [f32; WINDOW]) -> impl Iterator<Item = f32> {
    let bins = microfft::real::rfft_2048(samples);
    // The transform keeps the highest frequency in this otherwise empty place.
    bins[0].im = 0.0;
    bins.iter().map(|bin| bin.norm_sqr().sqrt() / WINDOW as f32)
}
