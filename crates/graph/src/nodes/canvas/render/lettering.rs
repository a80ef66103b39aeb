//! The weight of text on an sRGB canvas.
//!
//! Blending encoded values makes light letters too thin and dark ones too thick. So, as in Skia, their coverage is
//! changed to give what a blend in linear light would, over a background of the opposite lightness.

use std::sync::LazyLock;

use glam::DVec3;

use crate::nodes::canvas::paint::srgb_decode;

const LEVELS: usize = 8;
/// How much dark letters are strengthened.
const CONTRAST: f64 = 0.5;

static TABLES: LazyLock<[[u8; 256]; LEVELS]> = LazyLock::new(|| std::array::from_fn(table));

/// What each share of a pixel becomes in letters of this colour.
pub fn weights(colour: DVec3) -> &'static [u8; 256] {
    let lightness = colour.clamp(DVec3::ZERO, DVec3::ONE).dot(DVec3::new(0.2126, 0.7152, 0.0722));
    &TABLES[((lightness * LEVELS as f64) as usize).min(LEVELS - 1)]
}

fn table(level: usize) -> [u8; 256] {
    let ink = level as f64 / (LEVELS - 1) as f64;
    let encode = |light: f64| if light <= 0.0031308 { 12.92 * light } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 };
    let (paper, [ink_light, paper_light]) = (1.0 - ink, [ink, 1.0 - ink].map(srgb_decode));
    std::array::from_fn(|share| {
        let share = share as f64 / 255.0;
        let share = share + share * (1.0 - share) * CONTRAST * paper_light;
        (255.0 * (encode(paper_light + share * (ink_light - paper_light)) - paper) / (ink - paper)).round() as u8
    })
}
