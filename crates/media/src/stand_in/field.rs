//! Square fields of numbers that tile, and their fitting to a photograph's colours.

use super::grid;
use super::noise::random;

/// Red, green and blue on any scale: a [`Look`] sets their level and contrast.
pub(super) type Colours = Vec<[f32; 3]>;

/// The mean and the standard deviation of each channel.
pub(super) struct Look {
    pub mean: [u8; 3],
    pub deviation: [u8; 3],
}

/// About how many pixels are measured for a fit.
const FIT_SAMPLES: usize = 8192;
/// Clamping moves the mean, so a fit is corrected several times.
const FIT_ROUNDS: usize = 16;

impl Look {
    /// Opaque pixels with this look.
    pub fn apply(&self, colours: &[[f32; 3]]) -> Vec<u8> {
        let fits = [0, 1, 2].map(|channel| {
            let samples = (0..FIT_SAMPLES).map(|index| colours[spread(index, colours.len())][channel]);
            fit(&Vec::from_iter(samples), self.mean[channel].into(), self.deviation[channel].into())
        });
        let level = |value: f32, (gain, offset): (f32, f32)| (value * gain + offset + 0.5) as u8;
        let pixel =
            |&[red, green, blue]: &[f32; 3]| [level(red, fits[0]), level(green, fits[1]), level(blue, fits[2]), 255];
        Vec::from_iter(colours.iter().map(pixel)).into_flattened()
    }
}

/// The golden-ratio sequence: even, and in step with no pattern.
fn spread(index: usize, count: usize) -> usize {
    ((u64::from((index as u32).wrapping_mul(0x9e37_79b9)) * count as u64) >> 32) as usize
}

/// The gain and the offset that give the samples this mean and deviation.
fn fit(samples: &[f32], mean: f32, deviation: f32) -> (f32, f32) {
    let (mut gain, mut offset) = (1.0, 0.0);
    let mut levels = samples.to_vec();
    for _ in 0..FIT_ROUNDS {
        let found_mean = levels.iter().sum::<f32>() / levels.len() as f32;
        let variance = levels.iter().map(|level| (level - found_mean).powi(2)).sum::<f32>() / levels.len() as f32;
        let correction = deviation / variance.sqrt();
        (gain, offset) = (gain * correction, (offset - found_mean) * correction + mean);
        levels = samples.iter().map(|sample| (sample * gain + offset).clamp(0.0, 255.0)).collect();
    }
    (gain, offset)
}

/// Value noise round zero. It has `cells` across and down in its first octave, and each later one is `gain` times as
/// strong as the one before.
pub(super) fn clouds(size: usize, cells: [usize; 2], octaves: u32, gain: f32, seed: u32) -> Vec<f32> {
    let mut field = vec![0.0; size * size];
    for octave in 0..octaves {
        let [across, down] = cells.map(|count| (count << octave).min(size));
        let (seed, strength) = (seed * 16 + octave, gain.powi(octave as i32));
        let lattice = grid(across, down, |x, y| (random(seed, (y * across + x) as u32) * 2.0 - 1.0) * strength);
        let columns = blends(size, across);
        let lines = grid(size, down, |x, y| {
            let (left, right, weight) = columns[x];
            mix(lattice[y * across + left], lattice[y * across + right], weight)
        });
        for (row, (upper, lower, weight)) in field.chunks_mut(size).zip(blends(size, down)) {
            let (upper, lower) = (&lines[upper * size..][..size], &lines[lower * size..][..size]);
            (0..size).for_each(|x| row[x] += mix(upper[x], lower[x], weight));
        }
    }
    field
}

/// For each pixel along a side: the lattice points before and after it, and the weight of the second.
fn blends(size: usize, cells: usize) -> Vec<(usize, usize, f32)> {
    let blend = |pixel: usize| {
        let before = pixel * cells / size;
        (before, (before + 1) % cells, smoothstep(0.0, size as f32, (pixel * cells % size) as f32))
    };
    (0..size).map(blend).collect()
}

/// A pixel of a heap of rounded lumps.
#[derive(Clone, Copy, Default)]
pub(super) struct Lump {
    /// 0 on the ground.
    pub height: f32,
    /// 0 at the lump's rim and 1 at its middle.
    pub dome: f32,
    /// A number from 0 to 1 for the whole lump.
    pub shade: f32,
}

/// Scatters lumps whose radii, as parts of the side, lie in `radii`. Small ones are commoner.
pub(super) fn lumps(size: usize, count: u32, radii: [f32; 2], seed: u32) -> Vec<Lump> {
    let mut field = vec![Lump::default(); size * size];
    for lump in 0..count {
        let [x, y, bulk, stretch, shade] = [0, 1, 2, 3, 4].map(|part| random(seed, lump * 5 + part));
        let radius = mix(radii[0], radii[1], bulk.powi(4));
        let [wide, tall] =
            [1.25 - stretch / 2.0, 0.75 + stretch / 2.0].map(|part| (part * radius * size as f32).ceil());
        let (left, top) = ((x * size as f32) as usize, (y * size as f32) as usize);
        for down in 0..2 * tall as usize {
            let row = &mut field[(top + down) % size * size..][..size];
            for across in 0..2 * wide as usize {
                let dome = 1.0 - (across as f32 / wide - 1.0).powi(2) - (down as f32 / tall - 1.0).powi(2);
                let (pixel, height) = (&mut row[(left + across) & (size - 1)], dome.max(0.0).sqrt() * radius);
                if height > pixel.height {
                    *pixel = Lump { height, dome, shade };
                }
            }
        }
    }
    field
}

pub(super) fn mix(from: f32, to: f32, weight: f32) -> f32 {
    from + (to - from) * weight
}

pub(super) fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let part = ((value - from) / (to - from)).clamp(0.0, 1.0);
    part * part * (3.0 - 2.0 * part)
}
