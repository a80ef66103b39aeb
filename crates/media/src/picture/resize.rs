//! Bilinear resizing, whose triangle widens when shrinking so that every pixel counts.

use super::{Picture, Pixels, Sample, premultiplied, straight};

impl Picture {
    /// Colours are weighted by alpha, so that those of transparent pixels leave no fringe.
    pub fn resized(&self, width: u32, height: u32) -> Picture {
        if (width, height) == (self.width, self.height) {
            return self.clone();
        }
        let (columns, rows) = (taps(self.width, width), taps(self.height, height));
        let pixels = match &self.pixels {
            Pixels::U8(values) => Pixels::U8(resize(values, self.width as usize, &columns, &rows)),
            Pixels::U16(values) => Pixels::U16(resize(values, self.width as usize, &columns, &rows)),
            Pixels::F32(values) => Pixels::F32(resize(values, self.width as usize, &columns, &rows)),
        };
        Picture { width, height, pixels }
    }
}

/// The run of old pixels that makes one new pixel, along one axis.
struct Taps {
    first: usize,
    weights: Vec<f32>,
}

fn taps(old: u32, new: u32) -> Vec<Taps> {
    let step = f64::from(old) / f64::from(new);
    let reach = step.max(1.0);
    let taps_of = |index: u32| {
        let centre = (f64::from(index) + 0.5) * step;
        let run = (centre - reach + 0.5) as usize..((centre + reach + 0.5) as usize).min(old as usize);
        let weight = |at: usize| (1.0 - (at as f64 + 0.5 - centre).abs() / reach).max(0.0);
        let total: f64 = run.clone().map(weight).sum();
        Taps { first: run.start, weights: run.map(|at| (weight(at) / total) as f32).collect() }
    };
    (0..new).map(taps_of).collect()
}

fn resize<T: Sample>(values: &[T], old_width: usize, columns: &[Taps], rows: &[Taps]) -> Vec<T> {
    let pixels = values.as_chunks::<4>().0;
    let mut resized = Vec::with_capacity(columns.len() * rows.len() * 4);
    let mut line = vec![[0.0; 4]; old_width];
    for row in rows {
        line.fill([0.0; 4]);
        for (old_line, weight) in pixels[row.first * old_width..].chunks(old_width).zip(&row.weights) {
            for (sum, pixel) in line.iter_mut().zip(old_line) {
                add(sum, premultiplied(pixel.map(T::to_unit)), *weight);
            }
        }
        for column in columns {
            let mut sum = [0.0; 4];
            for (pixel, weight) in line[column.first..].iter().zip(&column.weights) {
                add(&mut sum, *pixel, *weight);
            }
            resized.extend(straight(sum).map(T::from_unit));
        }
    }
    resized
}

fn add(sum: &mut [f32; 4], pixel: [f32; 4], weight: f32) {
    for (sum, value) in sum.iter_mut().zip(pixel) {
        *sum += value * weight;
    }
}
