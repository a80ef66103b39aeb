//! Still pictures in memory and in files.

use std::path::Path;

use fragloom_base::Pixels;

mod credit;
mod heif;
mod jpeg;
mod openexr;
mod profile;
pub(crate) mod read;
mod resize;
mod tiff;
mod write;

pub use credit::Credit;
pub(crate) use profile::Profile;
pub use read::{Photo, read_picture, read_picture_raw};
pub(crate) use write::save_picture;
pub use write::{PictureFormat, PictureOptions, write_picture};

/// Whether a name ends as those of pictures that can be read do.
pub fn is_picture(path: &Path) -> bool {
    let only_read = ["avif", "heic", "heif", "hif", "jfif", "apng"];
    PictureFormat::of(path).is_some() || only_read.iter().any(|known| crate::clip::has_extension(path, known))
}

/// RGBA pixels with straight alpha, top row first.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    pub width: u32,
    pub height: u32,
    pub pixels: Pixels,
}

impl Picture {
    const MAX_PIXELS: u64 = 1 << 28;

    /// Says why a picture of this size is not to be loaded.
    pub fn check_size(width: u32, height: u32) -> Result<(), String> {
        match u64::from(width) * u64::from(height) {
            1..=Self::MAX_PIXELS => Ok(()),
            _ => Err(format!("it is {width}x{height}, and the limit is {} pixels (16384x16384)", Self::MAX_PIXELS)),
        }
    }

    pub fn is_opaque(&self) -> bool {
        fn opaque<T: Sample + PartialOrd>(values: &[T]) -> bool {
            // With no way out of it, the inner loop runs on whole registers.
            let is_opaque = |run: &[[T; 4]]| run.iter().fold(true, |all, pixel| all & (pixel[3] >= T::from_unit(1.0)));
            values.as_chunks().0.chunks(1024).all(is_opaque)
        }
        match &self.pixels {
            Pixels::U8(values) => opaque(values),
            Pixels::U16(values) => opaque(values),
            Pixels::F32(values) => opaque(values),
        }
    }

    /// The pixels as encoded sRGB of 8 bits.
    pub fn to_u8(&self) -> Vec<u8> {
        match &self.pixels {
            Pixels::U8(values) => values.clone(),
            _ => self.encoded(),
        }
    }

    /// The pixels as linear light.
    pub fn to_linear(&self) -> Vec<f32> {
        match &self.pixels {
            Pixels::U8(values) => convert(values, decode_srgb),
            Pixels::U16(values) => convert(values, decode_srgb),
            Pixels::F32(values) => values.clone(),
        }
    }

    /// Its rows as textures take them, mirrored along x and y as the two flags say.
    pub fn bottom_up_bytes(&self, [flip_x, flip_y]: [bool; 2]) -> Vec<u8> {
        let bytes = self.pixels.bytes();
        let row_bytes = bytes.len() / self.height as usize;
        let mut rows: Vec<&[u8]> = bytes.chunks(row_bytes).collect();
        if !flip_y {
            rows.reverse();
        }
        if !flip_x {
            return rows.concat();
        }
        rows.iter().flat_map(|row| row.rchunks(row_bytes / self.width as usize)).flatten().copied().collect()
    }

    /// For one that was read with its alpha multiplied in.
    fn make_straight(&mut self) {
        fn divide<T: Sample>(values: &mut [T]) {
            values
                .as_chunks_mut()
                .0
                .iter_mut()
                .for_each(|pixel| *pixel = straight(pixel.map(T::to_unit)).map(T::from_unit));
        }
        match &mut self.pixels {
            Pixels::U8(values) => divide(values),
            Pixels::U16(values) => divide(values),
            Pixels::F32(values) => divide(values),
        }
    }

    /// The pixels as encoded sRGB.
    pub(crate) fn encoded<T: Sample>(&self) -> Vec<T> {
        match &self.pixels {
            Pixels::U8(values) => convert(values, |value| value),
            Pixels::U16(values) => convert(values, |value| value),
            Pixels::F32(values) => convert(values, encode_srgb),
        }
    }
}

/// Changes the type of the values, and passes the colours through `curve`.
fn convert<From: Sample, To: Sample>(values: &[From], curve: impl Fn(f32) -> f32) -> Vec<To> {
    let convert_pixel = |pixel: &[From; 4]| {
        let [red, green, blue, alpha] = pixel.map(Sample::to_unit);
        [curve(red), curve(green), curve(blue), alpha].map(To::from_unit)
    };
    values.as_chunks().0.iter().map(convert_pixel).collect::<Vec<_>>().into_flattened()
}

/// From an encoded sRGB value to linear light.
pub fn decode_srgb(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

/// From linear light to an encoded sRGB value.
pub fn encode_srgb(value: f32) -> f32 {
    if value <= 0.003_130_8 { value * 12.92 } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 }
}

/// One channel of one pixel, where 1 is full.
pub(crate) trait Sample: Copy {
    fn to_unit(self) -> f32;
    fn from_unit(value: f32) -> Self;
}

impl Sample for u8 {
    fn to_unit(self) -> f32 {
        f32::from(self) / 255.0
    }
    fn from_unit(value: f32) -> Self {
        (value * 255.0 + 0.5) as Self
    }
}

impl Sample for u16 {
    fn to_unit(self) -> f32 {
        f32::from(self) / 65535.0
    }
    fn from_unit(value: f32) -> Self {
        (value * 65535.0 + 0.5) as Self
    }
}

impl Sample for f32 {
    fn to_unit(self) -> f32 {
        self
    }
    fn from_unit(value: f32) -> Self {
        value
    }
}

fn premultiplied([red, green, blue, alpha]: [f32; 4]) -> [f32; 4] {
    [red * alpha, green * alpha, blue * alpha, alpha]
}

/// Colour under an alpha of 0 stays as it is.
fn straight([red, green, blue, alpha]: [f32; 4]) -> [f32; 4] {
    let divisor = if alpha > 0.0 { alpha } else { 1.0 };
    [red / divisor, green / divisor, blue / divisor, alpha]
}
