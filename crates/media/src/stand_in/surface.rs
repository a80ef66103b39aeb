//! Patterns after the stock photographs of surfaces. They all tile.

use super::field::{Colours, Look, clouds, lumps, smoothstep};
use super::grid;
use super::noise::random;

/// A brightness, tinted from blue to orange by `warmth`.
fn tinted(tone: f32, warmth: f32) -> [f32; 3] {
    [tone + warmth, tone, tone - warmth]
}

/// Colours each pixel from its values in two fields.
fn paint<A: Copy, B: Copy>(first: &[A], second: &[B], colour: impl Fn(A, B) -> [f32; 3]) -> Colours {
    first.iter().zip(second).map(|(first, second)| colour(*first, *second)).collect()
}

pub(super) fn tiles(size: usize) -> Colours {
    let (grain, course) = (clouds(size, [12, 12], 6, 0.75, 1), size / 4);
    grid(size, size, |x, y| {
        let (row, along) = (y / course, (x + y / course * course * 5 / 8) % size);
        let length = course << (row % 2);
        let to_joint = |position: usize, period: usize| (position % period).min(period - position % period);
        let face = smoothstep(1.0, 6.0, to_joint(y, course).min(to_joint(along, length)) as f32);
        let [tone, warmth] = [1, 2].map(|seed| random(seed, (row * 8 + along / length) as u32));
        tinted(grain[y * size + x] * 0.5 + face * (0.8 + tone * 0.8), face * warmth * 0.4)
    })
}

pub(super) fn bark(size: usize) -> Colours {
    paint(&clouds(size, [8, 16], 7, 0.9, 2), &clouds(size, [3, 10], 6, 0.55, 3), |grain, crack| {
        tinted(grain - 2.0 * smoothstep(0.06, 0.0, crack.abs()), crack * 0.15)
    })
}

pub(super) fn rusty_metal(size: usize) -> Colours {
    paint(&clouds(size, [4, 2], 8, 0.7, 4), &clouds(size, [5, 2], 8, 0.7, 5), |metal, rust| {
        let rust = smoothstep(0.0, 0.9, rust);
        tinted(metal - rust * 0.9, rust * 0.8)
    })
}

pub(super) fn stars(size: usize) -> Colours {
    paint(&clouds(size, [4, 4], 8, 0.95, 6), &lumps(size, 1800, [0.002, 0.012], 6), |dust, star| {
        let light = star.dome.powi(3) * 4.5;
        tinted(dust * 0.5 + light, light * (star.shade - 0.6) * 0.4)
    })
}

pub(super) fn wood(size: usize) -> Colours {
    paint(&clouds(size, [2, 12], 4, 0.6, 7), &clouds(size, [6, 96], 4, 0.9, 8), |bands, fibre| {
        tinted(bands * 0.8 + fibre, bands * 0.15)
    })
}

pub(super) fn ridges(size: usize) -> Colours {
    paint(&clouds(size, [3, 14], 7, 0.7, 9), &clouds(size, [16, 16], 6, 0.85, 10), |ridge, lichen| {
        let (tone, lichen) = (ridge.abs().sqrt(), smoothstep(0.7, 1.3, lichen));
        [tone + lichen * 0.7, tone + lichen * 0.85, tone + lichen * 0.65]
    })
}

pub(super) fn glossy_cells(size: usize) -> Colours {
    paint(&lumps(size, 150, [0.045, 0.15], 11), &clouds(size, [16, 16], 5, 0.6, 11), |cell, grain| {
        let (tone, gloss) = (cell.dome * (1.0 + grain * 0.4), cell.dome.powi(12) * cell.height * 16.0);
        [1.0 - cell.shade * 0.8, 0.9, 0.3 + cell.shade * 0.6].map(|hue| tone * hue + gloss)
    })
}

pub(super) fn weave(size: usize) -> Colours {
    paint(&clouds(size, [3, 96], 3, 0.7, 12), &clouds(size, [96, 3], 3, 0.7, 13), |weft, warp| {
        tinted(weft.max(warp), (weft - warp) * 0.03)
    })
}

pub(super) fn speckle(size: usize) -> Colours {
    paint(&clouds(size, [24, 24], 5, 0.8, 14), &clouds(size, [16, 16], 3, 0.7, 15), |grain, warmth| {
        tinted(grain, warmth * 0.25)
    })
}

pub(super) fn stone(size: usize, variety: u32) -> Colours {
    let warmth = clouds(size, [5, 5], 4, 0.7, 18 + variety);
    paint(&clouds(size, [4, 4], 8, 0.92, 16 + variety), &warmth, |grain, warmth| tinted(grain, warmth * 0.4))
}

pub(super) fn patches(size: usize) -> Colours {
    paint(&clouds(size, [8, 6], 4, 0.55, 21), &clouds(size, [6, 5], 4, 0.55, 22), |tone, warmth| {
        tinted(tone, warmth * 0.5)
    })
}

pub(super) fn pebbles(size: usize) -> Vec<u8> {
    let heights = Vec::from_iter(lumps(size, 420, [0.03, 0.085], 23).iter().map(|pebble| [pebble.height; 3]));
    Look { mean: [94; 3], deviation: [40; 3] }.apply(&heights).into_iter().step_by(4).collect()
}
