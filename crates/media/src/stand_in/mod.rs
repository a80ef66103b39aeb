//! Generated stand-ins for Shadertoy's stock media, which cannot be shipped.
//!
//! Each function takes the file's name on the site, and gives the same result on every run. A name that is not known
//! gets a general stand-in of its kind.

mod field;
mod font;
mod moving;
mod noise;
mod place;
mod surface;

pub use moving::{sound, video};

use crate::volume::to_rgba;
use crate::{Picture, Pixels, Volume};
use field::{Colours, Look};
use place::Place;

enum Recipe {
    /// Values that shaders compute with.
    Rgba(fn(usize) -> Vec<u8>),
    Red(fn(usize) -> Vec<u8>),
    /// A photograph, of which the colours and the kind of pattern matter.
    Photo(fn(usize) -> Colours, Look),
}

/// The start of the file's name, its name in old exports, its width, and how to make it.
type Stock<T> = (&'static str, &'static str, usize, T);

const fn look(mean: u32, deviation: [u8; 3]) -> Look {
    let [_, red, green, blue] = mean.to_be_bytes();
    Look { mean: [red, green, blue], deviation }
}

/// The first is also the general one.
const TEXTURES: [Stock<Recipe>; 22] = [
    ("8de3a392", "tex04", 512, Recipe::Photo(place::street, look(0x93887b, [66, 68, 66]))),
    ("10eb4fe0", "tex00", 512, Recipe::Photo(surface::tiles, look(0x998073, [26, 28, 26]))),
    ("cd4c518b", "tex01", 1024, Recipe::Photo(surface::bark, look(0x8e7a5a, [51, 51, 48]))),
    ("95b90082", "tex02", 512, Recipe::Photo(surface::rusty_metal, look(0x79767b, [17, 17, 20]))),
    ("e6e5631c", "tex03", 512, Recipe::Photo(surface::stars, look(0x554131, [37, 35, 30]))),
    ("1f7dca9c", "tex05", 1024, Recipe::Photo(surface::wood, look(0x935029, [23, 18, 15]))),
    ("fb918796", "tex06", 1024, Recipe::Photo(surface::ridges, look(0x505550, [51, 51, 52]))),
    ("52d2a8f5", "tex07", 1024, Recipe::Photo(surface::glossy_cells, look(0x3f4637, [52, 57, 52]))),
    ("bd646477", "tex08", 512, Recipe::Photo(surface::weave, look(0x7b664e, [54, 49, 42]))),
    ("92d7758c", "tex09", 1024, Recipe::Photo(surface::speckle, look(0x694533, [62, 51, 40]))),
    ("3871e838", "tex17", 1024, Recipe::Photo(|size| surface::stone(size, 1), look(0x947568, [31, 32, 32]))),
    ("79520a3d", "tex18", 1024, Recipe::Photo(|size| surface::stone(size, 2), look(0x74716e, [29, 29, 30]))),
    ("8979352a", "tex20", 1024, Recipe::Photo(surface::patches, look(0x82776a, [36, 35, 35]))),
    ("ad56fba9", "tex19", 512, Recipe::Red(surface::pebbles)),
    ("0a405623", "tex10", 64, Recipe::Red(|size| noise::uniform(size * size))),
    ("0c7bf5fe", "tex12", 256, Recipe::Red(|size| noise::uniform(size * size))),
    ("85a6d686", "tex15", 8, Recipe::Red(noise::bayer)),
    ("3083c722", "tex11", 64, Recipe::Rgba(noise::small)),
    ("f735bee5", "tex16", 256, Recipe::Rgba(noise::shifted)),
    ("cb49c003", "", 1024, Recipe::Rgba(noise::blue)),
    ("08b42b43", "tex21", 1024, Recipe::Rgba(font::atlas)),
    ("cbcbb5a6", "tex14", 256, Recipe::Rgba(moving::cat_sprites)),
];

const CUBEMAPS: [Stock<(Place, Look)>; 6] = [
    ("585f9546", "cube00_0", 512, (place::courtyard, look(0x7c7779, [53, 53, 53]))),
    ("793a1056", "cube01_0", 64, (place::courtyard, look(0x4b4648, [70, 71, 71]))),
    ("488bd403", "cube02_0", 256, (place::basilica, look(0x855447, [60, 47, 43]))),
    ("550a8cce", "cube03_0", 64, (place::basilica, look(0x96685b, [48, 48, 48]))),
    ("94284d43", "cube04_0", 256, (place::forest, look(0x716f69, [82, 87, 91]))),
    ("0681c014", "cube05_0", 64, (place::forest, look(0x9f9c97, [72, 73, 82]))),
];
/// The cubemaps of this size are the blurred ones.
const BLURRED_CUBE_SIZE: usize = 64;

const GREY_VOLUME: &str = "27012b4e";
const VOLUME_SIZE: u32 = 32;

fn find<'a, T>(table: &'a [Stock<T>], name: &str) -> Option<&'a Stock<T>> {
    let stem = name.split_once('.').map(|(stem, _)| stem).filter(|stem| !stem.is_empty());
    table.iter().find(|(hash, old_name, ..)| name.starts_with(hash) || stem == Some(old_name))
}

pub fn texture(name: &str) -> Picture {
    let (_, _, width, recipe) = find(&TEXTURES, name).unwrap_or(&TEXTURES[0]);
    let values = match recipe {
        Recipe::Rgba(make) => make(*width),
        Recipe::Red(make) => to_rgba(&make(*width), 1, [0, 0, 0, 255]),
        Recipe::Photo(make, look) => look.apply(&make(*width)),
    };
    picture(*width, values)
}

/// Whether the site loads only the red of this stock texture, so that it reads as (r, 0, 0, 1).
pub fn is_red_only(name: &str) -> bool {
    matches!(find(&TEXTURES, name), Some((.., Recipe::Red(_))))
}

/// The faces +X, -X, +Y, -Y, +Z and -Z.
pub fn cubemap(name: &str) -> Vec<Picture> {
    let (_, _, size, (place, look)) = find(&CUBEMAPS, name).unwrap_or(&CUBEMAPS[0]);
    let faces = look.apply(&place::cube(*place, *size, *size == BLURRED_CUBE_SIZE));
    faces.chunks(size * size * 4).map(|face| picture(*size, face.to_vec())).collect()
}

pub fn volume(name: &str) -> Volume {
    let channels = if name.starts_with(GREY_VOLUME) { 1 } else { 4 };
    let values = noise::uniform(VOLUME_SIZE.pow(3) as usize * channels);
    Volume { size: [VOLUME_SIZE; 3], texels: Pixels::U8(to_rgba(&values, channels, [0, 0, 0, 255])) }
}

fn picture(width: usize, values: Vec<u8>) -> Picture {
    Picture { width: width as u32, height: (values.len() / 4 / width) as u32, pixels: Pixels::U8(values) }
}

/// The value of each pixel, row after row.
fn grid<T>(width: usize, height: usize, mut pixel: impl FnMut(usize, usize) -> T) -> Vec<T> {
    let mut values = Vec::with_capacity(width * height);
    for y in 0..height {
        values.extend((0..width).map(|x| pixel(x, y)));
    }
    values
}

#[cfg(test)]
mod tests;
