//! Decoding picture files.

use std::error::Error;
use std::io::{Cursor, Read};
use std::path::Path;

use fragloom_base::{Diagnostic, Files, Result};
use image::{ColorType, DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits};
use moxcms::{CmsError, ColorProfile, DataColorSpace, Layout, TransformExecutor, TransformOptions};

use super::{Picture, Pixels, straight};
use crate::ffmpeg::Call;

/// A profile that moves no colour by more steps than this is sRGB.
const SRGB_TOLERANCE: u8 = 2;

type IccProfile = Vec<u8>;

/// Reads a picture of any known format, turned upright and converted from its colour profile to sRGB.
pub fn read_picture(files: &Files, path: &Path) -> Result<Picture> {
    let (mut picture, profile) = read(files, path)?;
    // As in a browser, a profile that cannot be used leaves the values as they are.
    if let Some(profile) = profile {
        convert_to_srgb(&mut picture, &profile).ok();
    }
    Ok(picture)
}

/// Reads a picture as data: upright, but with the values that the file holds, whatever its colour profile says.
pub fn read_picture_raw(files: &Files, path: &Path) -> Result<Picture> {
    Ok(read(files, path)?.0)
}

pub(crate) fn read(files: &Files, path: &Path) -> Result<(Picture, Option<IccProfile>)> {
    files.take_decoded(path, || read_afresh(files, path))
}

fn read_afresh(files: &Files, path: &Path) -> Result<(Picture, Option<IccProfile>)> {
    let (bytes, context) = (files.bytes(path)?, format!("cannot read the picture {}", path.display()));
    let is_tiff = image::guess_format(&bytes).is_ok_and(|format| format == ImageFormat::Tiff);
    let decoded = match decode(&bytes) {
        Err(cause) if is_tiff && matches!(cause.downcast_ref(), Some(ImageError::Unsupported(_))) => {
            decode(&tiff_as_png(&files.locate(path)?, context.clone())?)
        }
        decoded => decoded,
    };
    decoded.map_err(|cause| Diagnostic::error(format!("{context}: {cause}")))
}

/// For the kinds of TIFF that the decoder lacks, such as those with a palette, or with grey and alpha.
fn tiff_as_png(path: &Path, context: String) -> Result<Vec<u8>> {
    let (mut process, mut pipe) = Call::ffmpeg(context)
        .args(["-max_pixels", &Picture::MAX_PIXELS.to_string(), "-f", "tiff_pipe", "-i"])
        .file(path)
        .args(["-frames:v", "1", "-c:v", "png", "-compression_level", "0", "-f", "image2pipe", "pipe:1"])
        .read(|_| false)?;
    let mut png = Vec::new();
    // A failure shows in the program's status, or as a file that is cut short.
    pipe.read_to_end(&mut png).ok();
    process.finish().map(|_| png)
}

fn decode(bytes: &[u8]) -> Result<(Picture, Option<IccProfile>), Box<dyn Error>> {
    let format = image::guess_format(bytes).ok().filter(ImageFormat::reading_enabled);
    let format = format.ok_or("it is not a PNG, JPEG, WebP, GIF, BMP, TIFF, EXR or HDR file")?;
    if format == ImageFormat::Jpeg && !jpeg_is_whole(bytes) {
        return Err("the file is cut short".into());
    }
    let mut limits = Limits::default();
    limits.max_alloc = Some(Picture::MAX_PIXELS * 16);
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.limits(limits);
    let mut decoder = reader.into_decoder()?;
    let (width, height) = decoder.dimensions();
    Picture::check_size(width, height)?;
    let profile = decoder.icc_profile().ok().flatten();
    let orientation = decoder.orientation();
    let mut image = DynamicImage::from_decoder(decoder)?;
    if let Ok(orientation) = orientation {
        image.apply_orientation(orientation);
    }
    let (width, height) = (image.width(), image.height());
    let pixels = match image.color() {
        ColorType::L8 | ColorType::La8 | ColorType::Rgb8 | ColorType::Rgba8 => {
            Pixels::U8(image.into_rgba8().into_raw())
        }
        ColorType::Rgb32F | ColorType::Rgba32F => {
            let mut values = image.into_rgba32f().into_raw();
            if format == ImageFormat::OpenExr {
                values.as_chunks_mut().0.iter_mut().for_each(|pixel| *pixel = straight(*pixel));
            }
            Pixels::F32(values)
        }
        _ => Pixels::U16(image.into_rgba16().into_raw()),
    };
    Ok((Picture { width, height, pixels }, profile))
}

/// Whether an end marker follows the first scan. The decoder would paint a missing part grey.
fn jpeg_is_whole(bytes: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xda;
    // Segments are stepped over, as one of them may hold a whole thumbnail.
    let mut rest = &bytes[2..];
    while let [0xff, marker @ ..=0xfe, high, low, ..] = *rest
        && marker != START_OF_SCAN
    {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    rest.windows(2).rev().any(|pair| pair == [0xff, 0xd9])
}

fn convert_to_srgb(picture: &mut Picture, profile: &[u8]) -> Result<(), CmsError> {
    let (profile, srgb) = (ColorProfile::new_from_slice(profile)?, ColorProfile::new_srgb());
    let layout = match profile.color_space {
        DataColorSpace::Rgb => Layout::Rgba,
        DataColorSpace::Gray => Layout::GrayAlpha,
        _ => return Ok(()),
    };
    let options = TransformOptions::default();
    // Most profiles are one of the many spellings of sRGB, and converting those would only add rounding.
    let levels =
        (0..=u8::MAX).flat_map(|level| [[level, level, level, 255], [level, 0, 128, 255], [128, level, 0, 255]]);
    let chart: Vec<u8> = levels.step_by(if layout == Layout::Rgba { 1 } else { 3 }).flatten().collect();
    let (narrow, mut converted) = (profile.create_transform_8bit(layout, &srgb, Layout::Rgba, options)?, chart.clone());
    transform(&mut converted, chart.len(), layout, &*narrow)?;
    if chart.iter().zip(converted).all(|(before, after)| before.abs_diff(after) <= SRGB_TOLERANCE) {
        return Ok(());
    }
    let row = picture.width as usize * 4;
    match &mut picture.pixels {
        Pixels::U8(values) => transform(values, row, layout, &*narrow),
        Pixels::U16(values) => {
            transform(values, row, layout, &*profile.create_transform_16bit(layout, &srgb, Layout::Rgba, options)?)
        }
        Pixels::F32(_) => Ok(()),
    }
}

fn transform<T: Copy + Default>(
    values: &mut [T],
    row: usize,
    layout: Layout,
    transform: &dyn TransformExecutor<T>,
) -> Result<(), CmsError> {
    values.chunks_mut(row).try_for_each(|row| {
        let before = match layout {
            Layout::GrayAlpha => row.chunks(4).flat_map(|pixel| [pixel[0], pixel[3]]).collect(),
            _ => row.to_vec(),
        };
        transform.transform(&before, row)
    })
}
