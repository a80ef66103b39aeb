//! Comparing a picture with the one that it should be.

use fragloom_media::{Picture, Pixels};

/// How two pictures of one size differ, in steps of 8-bit sRGB.
#[derive(Clone, Debug)]
pub struct Difference {
    /// How many pixels differ by more than the tolerance.
    pub pixels: u64,
    pub largest: u8,
    /// Where the largest is, from the bottom left.
    pub at: [u32; 2],
    /// The expected picture in dim grey, with the pixels that differ from red to yellow.
    pub picture: Picture,
}

impl Difference {
    /// None if every pixel is within `tolerance`. A colour counts as much as it shows: under alpha 0, not at all.
    pub fn between(actual: &Picture, expected: &Picture, tolerance: u8) -> Option<Self> {
        let Picture { width, height, .. } = *expected;
        assert_eq!((actual.width, actual.height), (width, height), "only pictures of one size are compared");
        let (actual, mut shown) = (actual.to_u8(), expected.to_u8());
        let (mut pixels, mut largest, mut place) = (0, 0, 0);
        for (index, (actual, expected)) in
            actual.as_chunks::<4>().0.iter().zip(shown.as_chunks_mut::<4>().0).enumerate()
        {
            let colour = (0..3).map(|channel| actual[channel].abs_diff(expected[channel])).max().unwrap_or(0);
            let seen = (u16::from(colour) * u16::from(actual[3].max(expected[3])) / 255) as u8;
            let step = seen.max(actual[3].abs_diff(expected[3]));
            let grey = expected[0] / 16 + expected[1] / 8 + expected[2] / 16;
            *expected = if step > tolerance { [255, step, 0, 255] } else { [grey, grey, grey, 255] };
            pixels += u64::from(step > tolerance);
            if step > largest {
                (largest, place) = (step, index as u32);
            }
        }
        let at = [place % width, height - 1 - place / width];
        (pixels > 0).then_some(Self {
            pixels,
            largest,
            at,
            picture: Picture { width, height, pixels: Pixels::U8(shown) },
        })
    }
}
