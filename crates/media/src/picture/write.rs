//! Encoding picture files.

use std::borrow::Cow;
use std::io::{Cursor, Write};
use std::path::Path;

use fragloom_base::Result;
use fragloom_base::output::{Naming, PendingFile, Place, unwritable};
use image::ExtendedColorType;
use image::ImageFormat::{self, Bmp, Gif, Hdr, Jpeg, OpenExr, Png, Tiff, WebP};
use image_webp::WebPEncoder;

use super::credit::{INCHES_A_METRE, XMP_KEYWORD};
use super::read::Cause;
use super::{Credit, Picture, Pixels, jpeg, premultiplied, tiff};

const DEFAULT_JPEG_QUALITY: u8 = 90;

/// One of the formats that pictures are written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PictureFormat(pub(super) ImageFormat);

impl PictureFormat {
    /// The format that a file's extension names, in either case.
    pub fn of(path: &Path) -> Option<Self> {
        let known = [Png, Jpeg, WebP, Gif, Bmp, Tiff, OpenExr, Hdr];
        ImageFormat::from_path(path).ok().filter(|format| known.contains(format)).map(Self)
    }

    /// Whether a file that starts with these bytes is a picture of this format.
    pub fn begins(self, start: &[u8]) -> bool {
        image::guess_format(start).ok() == Some(self.0)
    }

    pub fn has_quality(self) -> bool {
        self.0 == Jpeg
    }

    pub fn holds_alpha(self) -> bool {
        !matches!(self.0, Jpeg | Hdr)
    }

    pub fn holds_16_bits(self) -> bool {
        matches!(self.0, Png | Tiff)
    }

    /// Whether it holds linear light of any brightness.
    pub fn holds_floats(self) -> bool {
        matches!(self.0, OpenExr | Hdr)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PictureOptions {
    /// Whether alpha is written, where the format has it. Otherwise it is left out, and the colours stay as they are.
    pub alpha: bool,
    /// For JPEG, from 1 to 100.
    pub quality: Option<u8>,
}

/// Writes a picture in the format that the extension names, as deep as the pixels and the format allow.
pub fn write_picture(path: &Path, picture: &Picture, options: &PictureOptions) -> Result<()> {
    save_picture(Place::of(path)?, Naming::Replace, picture, options, &Credit::default()).map(drop)
}

impl Picture {
    /// The contents of a PNG file, with alpha.
    pub fn to_png(&self) -> Result<Vec<u8>> {
        let options = PictureOptions { alpha: true, quality: None };
        encode(self, PictureFormat(Png), &options, &Credit::default())
            .map_err(|cause| unwritable(Path::new("a PNG"), cause))
    }
}

/// As [`write_picture`]. Gives the name that the file took, and its contents.
pub(crate) fn save_picture(
    place: Place,
    naming: Naming,
    picture: &Picture,
    options: &PictureOptions,
    credit: &Credit,
) -> Result<(Place, Vec<u8>)> {
    let path = place.name();
    let format = PictureFormat::of(path).ok_or_else(|| {
        unwritable(path, "its extension names no picture format")
            .hint("pictures are .png, .jpg, .webp, .gif, .bmp, .tiff, .exr and .hdr")
    })?;
    let contents = encode(picture, format, options, credit).map_err(|cause| unwritable(path, cause))?;
    let mut file = PendingFile::holding(place, naming, &contents)?;
    file.protect()?;
    Ok((file.finish()?, contents))
}

fn encode(
    picture: &Picture,
    format: PictureFormat,
    options: &PictureOptions,
    credit: &Credit,
) -> Result<Vec<u8>, Cause> {
    if format.0 == Jpeg {
        return jpeg::encode(picture, options.quality.unwrap_or(DEFAULT_JPEG_QUALITY).clamp(1, 100), credit);
    }
    let (&Picture { width, height, .. }, alpha) = (picture, options.alpha && format.holds_alpha());
    let ((bytes, colour), mut file) = (samples(picture, format, alpha), Cursor::new(Vec::new()));
    match format.0 {
        Tiff => return tiff::encode(picture, &bytes, alpha, credit),
        Png => encode_png(&mut file, [width, height], bytes, colour, credit)?,
        WebP => {
            let mut encoder = WebPEncoder::new(&mut file);
            credit.exif().into_iter().for_each(|exif| encoder.set_exif_metadata(exif));
            credit.xmp.iter().for_each(|xmp| encoder.set_xmp_metadata(xmp.clone().into_bytes()));
            encoder.encode(
                &bytes,
                width,
                height,
                if alpha { image_webp::ColorType::Rgba8 } else { image_webp::ColorType::Rgb8 },
            )?;
        }
        other => image::write_buffer_with_format(&mut file, &bytes, width, height, colour, other)?,
    }
    Ok(file.into_inner())
}

fn encode_png(
    file: impl Write,
    [width, height]: [u32; 2],
    mut samples: Cow<'_, [u8]>,
    colour: ExtendedColorType,
    credit: &Credit,
) -> Result<(), png::EncodingError> {
    let mut info = png::Info::with_size(width, height);
    info.color_type = if colour.channel_count() == 4 { png::ColorType::Rgba } else { png::ColorType::Rgb };
    if colour.bits_per_pixel() > 32 {
        info.bit_depth = png::BitDepth::Sixteen;
        samples.to_mut().as_chunks_mut().0.iter_mut().for_each(|pair| *pair = u16::from_ne_bytes(*pair).to_be_bytes());
    }
    let dots = credit.dots_an_inch.map(|dots| dots.map(|it| (it * INCHES_A_METRE).round() as u32));
    info.pixel_dims = dots.map(|[xppu, yppu]| png::PixelDimensions { xppu, yppu, unit: png::Unit::Meter });
    info.exif_metadata = credit.exif().map(Cow::Owned);
    let mut encoder = png::Encoder::with_info(file, info)?;
    for (keyword, text) in credit.texts.iter().cloned() {
        if text.is_ascii() { encoder.add_text_chunk(keyword, text) } else { encoder.add_itxt_chunk(keyword, text) }?;
    }
    credit.xmp.clone().map(|xmp| encoder.add_itxt_chunk(XMP_KEYWORD.to_owned(), xmp)).transpose()?;
    encoder.set_compression(png::Compression::Fast);
    encoder.set_filter(png::Filter::Paeth);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&samples).and_then(|()| writer.finish())
}

/// The pixels in a layout that the format's encoder takes.
fn samples(picture: &Picture, format: PictureFormat, alpha: bool) -> (Cow<'_, [u8]>, ExtendedColorType) {
    use ExtendedColorType::{Rgb8, Rgb16, Rgb32F, Rgba8, Rgba16, Rgba32F};
    let (bytes, with_alpha, without) = match &picture.pixels {
        _ if format.holds_floats() => {
            let mut values = picture.to_linear();
            if alpha {
                // Floats under an alpha of 0 are a glow.
                let glows = matches!(picture.pixels, Pixels::F32(_));
                let pixels =
                    values.as_chunks_mut().0.iter_mut().filter(|pixel: &&mut [f32; 4]| !glows || pixel[3] != 0.0);
                pixels.for_each(|pixel| *pixel = premultiplied(*pixel));
            }
            (channels(&values, alpha).into_owned().into(), Rgba32F, Rgb32F)
        }
        Pixels::U8(values) => (channels(values, alpha), Rgba8, Rgb8),
        Pixels::U16(values) if format.holds_16_bits() => (channels(values, alpha), Rgba16, Rgb16),
        _ => (channels(&picture.to_u8(), alpha).into_owned().into(), Rgba8, Rgb8),
    };
    (bytes, if alpha { with_alpha } else { without })
}

fn channels<T: bytemuck::Pod>(values: &[T], alpha: bool) -> Cow<'_, [u8]> {
    if alpha {
        return bytemuck::cast_slice(values).into();
    }
    let mut bytes = vec![0; size_of_val(values) / 4 * 3];
    for (colour, pixel) in bytes.chunks_exact_mut(3 * size_of::<T>()).zip(values.chunks_exact(4)) {
        colour.copy_from_slice(bytemuck::cast_slice(&pixel[..3]));
    }
    bytes.into()
}
