//! Turns rows of RGBA bytes into a window's pixels, at another size if need be, with bilinear filtering.

use std::iter::{Peekable, Zip};
use std::vec;

use glam::UVec2;

/// The weight of a whole pixel.
const WHOLE: u32 = 256;

/// Where a pixel of the window lies along one axis of the picture: between two neighbours.
#[derive(Clone, Copy)]
struct Between {
    second: u32,
    weight_of_first: u32,
}

pub struct Stretcher<Rows: Iterator> {
    /// None if the picture keeps its width.
    columns: Option<Vec<Between>>,
    rows: Peekable<Zip<vec::IntoIter<Between>, Rows>>,
    is_stretched: bool,
    /// How many of the picture's rows have come.
    taken: u32,
    /// The last two of those, at the window's width.
    latest: [Vec<u32>; 2],
}

impl<'a, Rows: Iterator<Item = &'a mut [u32]>> Stretcher<Rows> {
    /// It fills `rows`, of which there are `to.y`, from a picture of size `from`.
    pub fn new(from: UVec2, to: UVec2, rows: Rows) -> Self {
        Self {
            columns: (from.x != to.x).then(|| places(from.x, to.x)),
            rows: places(from.y, to.y).into_iter().zip(rows).peekable(),
            is_stretched: from != to,
            taken: 0,
            latest: [(); 2].map(|()| vec![0; to.x as usize]),
        }
    }

    /// Takes the picture's next row.
    pub fn take(&mut self, row: &[[u8; 4]]) {
        if !self.is_stretched {
            return self.rows.next().into_iter().for_each(|(_, pixels)| convert(row, pixels));
        }
        let index = self.taken;
        self.taken += 1;
        if self.rows.peek().is_none_or(|(next, _)| next.second > index + 1) {
            return;
        }
        self.latest.swap(0, 1);
        match &self.columns {
            Some(columns) => stretch(row, columns, &mut self.latest[1]),
            None => convert(row, &mut self.latest[1]),
        }
        while let Some((place, pixels)) = self.rows.next_if(|(next, _)| next.second == index) {
            for ((pixel, first), second) in pixels.iter_mut().zip(&self.latest[0]).zip(&self.latest[1]) {
                *pixel = blend(*first, *second, place.weight_of_first);
            }
        }
    }
}

fn places(from: u32, to: u32) -> Vec<Between> {
    let place = |index: u32| {
        let at = ((f64::from(index) + 0.5) * f64::from(from) / f64::from(to) - 0.5).clamp(0.0, f64::from(from - 1));
        Between { second: at.ceil() as u32, weight_of_first: ((at.ceil() - at) * f64::from(WHOLE)).round() as u32 }
    };
    (0..to).map(place).collect()
}

fn stretch(row: &[[u8; 4]], columns: &[Between], pixels: &mut [u32]) {
    for (pixel, &Between { second, weight_of_first }) in pixels.iter_mut().zip(columns) {
        let [first, second] = [second.saturating_sub(1), second].map(|index| u32::from_le_bytes(row[index as usize]));
        *pixel = for_window(blend(first, second, weight_of_first));
    }
}

fn convert(row: &[[u8; 4]], pixels: &mut [u32]) {
    for (pixel, bytes) in pixels.iter_mut().zip(row) {
        *pixel = for_window(u32::from_le_bytes(*bytes));
    }
}

/// From red in the lowest byte to `0x00RRGGBB`.
fn for_window(rgba: u32) -> u32 {
    (rgba & 0xff) << 16 | rgba & 0xff00 | rgba >> 16 & 0xff
}

/// Mixes the low three bytes. The outer two are far enough apart to share a multiplication.
fn blend(first: u32, second: u32, weight_of_first: u32) -> u32 {
    let mix = |mask: u32| {
        let sum = (first & mask) * weight_of_first + (second & mask) * (WHOLE - weight_of_first);
        (sum + (0x808080 & mask)) >> 8 & mask
    };
    mix(0xff00ff) | mix(0xff00)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stretched(picture: &[[u8; 4]], from: [u32; 2], to: [u32; 2]) -> Vec<u32> {
        let mut pixels = vec![u32::MAX; (to[0] * to[1]) as usize];
        let mut stretcher = Stretcher::new(from.into(), to.into(), pixels.chunks_mut(to[0] as usize));
        picture.chunks(from[0] as usize).for_each(|row| stretcher.take(row));
        pixels
    }

    #[test]
    fn a_picture_is_copied_enlarged_and_shrunk_along_either_axis() {
        let ends = [[0, 255, 40, 255], [255, 255, 0, 7]];
        for along in [|length| [length, 1], |length| [1, length]] {
            assert_eq!(stretched(&ends, along(2), along(2)), [0x00ff28, 0xffff00]);
            assert_eq!(stretched(&ends, along(2), along(4)), [0x00ff28, 0x40ff1e, 0xbfff0a, 0xffff00]);
            let ramp = [0, 10, 20, 30, 40, 50, 60, 70].map(|blue| [0, 0, blue, 255]);
            assert_eq!(stretched(&ramp, along(8), along(2)), [15, 55]);
        }
        assert_eq!(stretched(&ends[..1], [1, 1], [3, 2]), [0x00ff28; 6]);
    }
}
