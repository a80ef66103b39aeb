//! Simple places, seen from the middle, for the cubemaps and the street.

use std::f32::consts::TAU;

use super::field::{Colours, mix, smoothstep};
use super::grid;
use super::noise::random;

/// The colour in a direction of any length; y is up.
pub(super) type Place = fn([f32; 3]) -> [f32; 3];

const BLUR_TAPS: usize = 32;
/// In halves of a face.
const BLUR_RADIUS: f32 = 0.25;

/// Six faces, one after another, in OpenGL's order and layout.
pub(super) fn cube(place: Place, size: usize, blurred: bool) -> Colours {
    let spiral = |tap: usize| {
        let (radius, angle) = (BLUR_RADIUS * (tap as f32 / BLUR_TAPS as f32).sqrt(), tap as f32 * TAU * 0.381_966);
        [radius * angle.cos(), radius * angle.sin()]
    };
    let taps: Vec<_> = (0..if blurred { BLUR_TAPS } else { 1 }).map(spiral).collect();
    grid(size, size * 6, |x, y| {
        taps.iter().fold([0.0; 3], |sum, [right, down]| {
            let (s, t) = (centred(x, size) + right, centred(y % size, size) + down);
            let colour = place(match y / size {
                0 => [1.0, -t, -s],
                1 => [-1.0, -t, s],
                2 => [s, 1.0, t],
                3 => [s, -1.0, -t],
                4 => [s, -t, 1.0],
                _ => [-s, -t, -1.0],
            });
            [sum[0] + colour[0], sum[1] + colour[1], sum[2] + colour[2]]
        })
    })
}

/// From -1 to 1.
fn centred(pixel: usize, size: usize) -> f32 {
    (2 * pixel + 1) as f32 / size as f32 - 1.0
}

pub(super) fn street(size: usize) -> Colours {
    grid(size, size, |x, y| courtyard([centred(x, size) * 0.8 + 0.1, 0.2 - centred(y, size) * 0.8, 1.0]))
}

/// Where a ray leaves a hall whose floor is one below the eye.
enum Hit {
    Floor([f32; 2]),
    /// Along it, and above the floor.
    Wall([f32; 2]),
    Roof([f32; 2]),
}

fn in_hall([x, y, z]: [f32; 3], [half_width, height, half_length]: [f32; 3]) -> Hit {
    let (to_side, to_end) = (half_width / x.abs(), half_length / z.abs());
    let to_level = if y < 0.0 { 1.0 } else { height - 1.0 } / y.abs();
    let distance = to_side.min(to_end).min(to_level);
    if distance < to_level {
        Hit::Wall([if to_side < to_end { z } else { x } * distance, y * distance + 1.0])
    } else if y < 0.0 {
        Hit::Floor([x * distance, z * distance])
    } else {
        Hit::Roof([x * distance, z * distance])
    }
}

/// The square of a unit grid that holds a point, as a random number, and how far the point is from its middle.
fn panel(point: [f32; 2]) -> (f32, f32) {
    // Moved so that cutting off the fraction rounds down.
    let [u, v] = point.map(|coordinate| coordinate + 256.0);
    let (column, row) = (u as u32, v as u32);
    (random(column, row), (u - column as f32 - 0.5).abs().max((v - row as f32 - 0.5).abs()))
}

fn paving(point: [f32; 2]) -> f32 {
    let (shade, from_middle) = panel(point.map(|coordinate| coordinate * 1.5));
    0.9 + shade * 0.2 - 0.25 * smoothstep(0.44, 0.49, from_middle)
}

fn windows([along, up]: [f32; 2]) -> f32 {
    let (shade, from_middle) = panel([along, up * 0.6]);
    mix(0.2 + shade * 0.3, 0.8 + up * 0.04, smoothstep(0.24, 0.28, from_middle))
}

pub(super) fn courtyard(direction: [f32; 3]) -> [f32; 3] {
    match in_hall(direction, [3.5, 6.7, 16.0]) {
        Hit::Floor(point) => [0.33, 0.33, 0.34].map(|hue| hue * paving(point)),
        Hit::Wall(point) => [0.55, 0.52, 0.48].map(|hue| hue * windows(point)),
        Hit::Roof(_) => [0.95, 0.97, 1.0],
    }
}

pub(super) fn basilica(direction: [f32; 3]) -> [f32; 3] {
    match in_hall(direction, [4.5, 6.7, 8.0]) {
        Hit::Floor(point) => [0.5, 0.3, 0.25].map(|hue| hue * paving(point)),
        Hit::Wall(point) => [0.6, 0.36, 0.27].map(|hue| hue * windows(point)),
        Hit::Roof([x, z]) => {
            let lamp = smoothstep(0.24, 0.16, panel([x / 3.0 + 0.5, z / 5.0 + 0.5]).1);
            [0.55, 0.35, 0.25].map(|hue| mix(hue * paving([x, z]), 1.0, lamp))
        }
    }
}

pub(super) fn forest([x, y, z]: [f32; 3]) -> [f32; 3] {
    let level = (x * x + z * z).sqrt();
    let length = (level * level + y * y).sqrt();
    let height = y / length;
    let leaves = dapple([x, y, z].map(|part| part / length * 14.0));
    if height < -0.06 {
        return [0.36, 0.33, 0.2].map(|hue| hue * (0.5 + leaves));
    }
    let around = (z.atan2(x) / TAU + 0.5) * 48.0;
    let [offset, girth] = [1, 2].map(|seed| random(seed, around as u32));
    let trunk = (around - (around as u32) as f32 - 0.3 - 0.4 * offset).abs() < girth * 0.3 * (0.9 - height);
    let sky = if trunk { 0.0 } else { smoothstep(0.45, 0.6, leaves + (height - 0.2) * 0.45) };
    [(0.16, 0.9), (0.19, 0.95), (0.1, 1.0)].map(|(leaf, light)| mix(leaf * (0.5 + leaves), light, sky))
}

/// Value noise in space, from 0 to 1.
fn dapple(point: [f32; 3]) -> f32 {
    let point = point.map(|part| part + 64.0);
    let [x, y, z] = point.map(|part| part as u32);
    let [u, v, w] = point.map(|part| part - (part as u32) as f32);
    let line = |y, z: u32| mix(random(z, y * 256 + x), random(z, y * 256 + x + 1), u);
    let plane = |z| mix(line(y, z), line(y + 1, z), v);
    mix(plane(z), plane(z + 1), w)
}
