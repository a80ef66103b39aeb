//! Stand-ins for what moves: video, sound and the running cat.

use std::f64::consts::TAU;

use super::field::{mix, smoothstep};
use super::{grid, picture};
use crate::Picture;

/// The stock clips that were filmed against green, which shaders key out.
const GREEN_SCREEN_CLIPS: [&str; 2] = ["e81e818a", "35c87bcb"];
const VIDEO_SIZE: [usize; 2] = [640, 360];
const SOUND_BINS: usize = 512;
const SPRITE_STEP: usize = 40;

/// Whether a point is in an ellipse, given as its centre and radii.
fn inside(point: [f32; 2], [x, y, wide, tall]: [f32; 4]) -> bool {
    ((point[0] - x) / wide).powi(2) + ((point[1] - y) / tall).powi(2) < 1.0
}

/// A still of a figure before a backdrop, for a clip or a webcam.
pub fn video(name: &str) -> Picture {
    let [width, height] = VIDEO_SIZE;
    let green = GREEN_SCREEN_CLIPS.iter().any(|clip| name.starts_with(clip));
    let pixel = |x: usize, y: usize| {
        let point = [(x as f32 - width as f32 / 2.0) / height as f32, y as f32 / height as f32];
        let light = 1.0 - point[0] * 1.2 - (point[1] - 0.4) * 0.3;
        let [red, green, blue] = if inside(point, [0.0, 0.38, 0.14, 0.19]) {
            [205.0, 150.0, 120.0].map(|hue| hue * light)
        } else if inside(point, [0.0, 1.0, 0.33, 0.45]) {
            [150.0, 50.0, 60.0].map(|hue| hue * light)
        } else if green {
            [13.0, 161.0, 37.0]
        } else {
            let stripe = 0.9 + 0.1 * smoothstep(-0.3, 0.3, (point[0] * 20.0).sin());
            [(120.0, 190.0), (150.0, 170.0), (190.0, 140.0)].map(|(top, bottom)| mix(top, bottom, point[1]) * stripe)
        };
        [red as u8, green as u8, blue as u8, 255]
    };
    picture(width, grid(width, height, pixel).into_flattened())
}

/// The spectrum, then the wave, of a made-up tune with two beats a second: 512 values each.
pub fn sound(time: f64) -> Vec<u8> {
    let beat = (-5.0 * (time * 2.0).rem_euclid(1.0)).exp();
    grid(SOUND_BINS, 2, |bin, row| {
        let along = bin as f64 / SOUND_BINS as f64;
        let level = if row == 0 {
            let notes = (along * 90.0 + time * 3.0).sin() * (along * 23.0 - time * 1.7).sin();
            (0.62 + 0.14 * notes) * (-1.3 * along).exp() + 0.3 * beat * (-9.0 * along).exp()
        } else {
            0.5 + (0.08 + 0.2 * beat) * (TAU * (along * 2.0 + time)).sin() + 0.06 * (TAU * (along * 11.0 - time)).sin()
        };
        (level * 255.0) as u8
    })
}

/// Six steps of a running cat on transparent white.
pub(super) fn cat_sprites(width: usize) -> Vec<u8> {
    let pixel = |x: usize, y: usize| {
        let step = x / SPRITE_STEP;
        let swing = (step as f32 * TAU as f32 / 6.0).sin();
        let point = [(x % SPRITE_STEP) as f32, y as f32 - swing.round()];
        let (fur, coat, eye) = ([153, 153, 153, 255], [255, 153, 230, 255], [0, 0, 0, 255]);
        let front_to_back = [
            ([27.0, 16.0, 1.2, 1.2], eye),
            ([33.0, 16.0, 1.2, 1.2], eye),
            ([30.0, 17.0, 7.5, 6.0], fur),
            ([25.5, 11.0, 2.0, 3.5], fur),
            ([34.5, 11.0, 2.0, 3.5], fur),
            ([19.0, 15.0, 11.5, 9.0], coat),
            ([6.0, 14.0 + swing * 2.0, 4.0, 1.8], fur),
            ([13.0 + swing * 2.0, 24.0, 2.0, 3.0], fur),
            ([25.0 - swing * 2.0, 24.0, 2.0, 3.0], fur),
        ];
        let part = front_to_back.into_iter().find(|(shape, _)| step < 6 && inside(point, *shape));
        part.map_or([255, 255, 255, 0], |(_, colour)| colour)
    };
    grid(width, 32, pixel).into_flattened()
}
