//! Decoding picture files.

use std::error::Error;
use std::io::Cursor;
use std::path::Path;

use fragloom_base::{Diagnostic, Files, Result};
use image::{ColorType, DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits};

use super::{Credit, Picture, Pixels, Profile, heif, jpeg, openexr, tiff};

/// Why a file cannot be decoded.
pub(super) type Cause = Box<dyn Error>;

/// All that a file holds. Its picture is upright.
pub struct Photo {
    pub picture: Picture,
    pub credit: Credit,
    /// Whether colour under an alpha of 0 is light that is added, as it is in an EXR.
    pub(super) glows: bool,
    /// What the values mean, until they are converted.
    pub(crate) profile: Option<Profile>,
}

impl Photo {
    /// Its colours are converted to sRGB.
    pub fn read(files: &Files, path: &Path) -> Result<Self> {
        let mut photo = read(files, path)?;
        photo.profile.take().inspect(|profile| profile.convert_to_srgb(&mut photo.picture));
        Ok(photo)
    }

    /// Whether it has colour under an alpha of 0 that is light to be added.
    pub fn has_glow(&self) -> bool {
        let is_glow = |pixel: &[f32]| pixel[3] == 0.0 && pixel[..3] != [0.0; 3];
        self.glows && matches!(&self.picture.pixels, Pixels::F32(values) if values.chunks(4).any(is_glow))
    }

    /// What is decoded to find it is left for [`Self::read`].
    pub fn size_of(files: &Files, path: &Path) -> Result<[u32; 2]> {
        let photo = read(files, path)?;
        let size = [photo.picture.width, photo.picture.height];
        files.leave_decoded(path, photo);
        Ok(size)
    }

    pub(super) fn of(image: DynamicImage) -> Self {
        let (width, height) = (image.width(), image.height());
        let pixels = match image.color() {
            ColorType::L8 | ColorType::La8 | ColorType::Rgb8 | ColorType::Rgba8 => {
                Pixels::U8(image.into_rgba8().into_raw())
            }
            ColorType::Rgb32F | ColorType::Rgba32F => Pixels::F32(image.into_rgba32f().into_raw()),
            _ => Pixels::U16(image.into_rgba16().into_raw()),
        };
        Self { picture: Picture { width, height, pixels }, credit: Credit::default(), glows: false, profile: None }
    }
}

/// Reads a picture of any known format, turned upright and converted from its colour profile to sRGB.
pub fn read_picture(files: &Files, path: &Path) -> Result<Picture> {
    Ok(Photo::read(files, path)?.picture)
}

/// Reads a picture as data: upright, but with the values that the file holds, whatever its colour profile says.
pub fn read_picture_raw(files: &Files, path: &Path) -> Result<Picture> {
    Ok(read(files, path)?.picture)
}

pub(crate) fn read(files: &Files, path: &Path) -> Result<Photo> {
    files.take_decoded(path, || {
        let context = format!("cannot read the picture {}", path.display());
        decode(&files.bytes(path)?, &context).map_err(|cause| match cause.downcast::<Diagnostic>() {
            Ok(of_ffmpeg) => *of_ffmpeg,
            Err(cause) => Diagnostic::error(format!("{context}: {cause}")),
        })
    })
}

fn decode(bytes: &[u8], context: &str) -> Result<Photo, Cause> {
    if heif::begins(bytes) {
        return heif::decode(bytes, context);
    }
    let format = image::guess_format(bytes).ok().filter(ImageFormat::reading_enabled);
    match format.ok_or("it is not a PNG, JPEG, WebP, AVIF, HEIC, GIF, BMP, TIFF, EXR or HDR file")? {
        ImageFormat::OpenExr => openexr::decode(bytes),
        ImageFormat::Tiff => tiff::decode(bytes, context),
        ImageFormat::Jpeg if !jpeg::is_whole(bytes) => Err("the file is cut short".into()),
        ImageFormat::Jpeg => {
            let mut photo = decode_as(bytes, ImageFormat::Jpeg)?;
            jpeg::add_credit(bytes, &mut photo.credit);
            Ok(photo)
        }
        ImageFormat::Png => {
            let (mut photo, header) =
                (decode_as(bytes, ImageFormat::Png)?, png::Decoder::new(Cursor::new(bytes)).read_info()?);
            photo.credit.add_from_png(header.info());
            Ok(Photo { profile: Profile::of_png(header.info()), ..photo })
        }
        format => decode_as(bytes, format),
    }
}

pub(super) fn decode_as(bytes: &[u8], format: ImageFormat) -> Result<Photo, Cause> {
    let mut limits = Limits::default();
    limits.max_alloc = Some(Picture::MAX_PIXELS * 16);
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.limits(limits);
    let mut decoder = reader.into_decoder()?;
    let (width, height) = decoder.dimensions();
    Picture::check_size(width, height)?;
    let [profile, exif, xmp] =
        [decoder.icc_profile(), decoder.exif_metadata(), decoder.xmp_metadata()].map(|found| found.ok().flatten());
    let orientation = decoder.orientation();
    let mut image = DynamicImage::from_decoder(decoder)?;
    if let Ok(orientation) = orientation {
        image.apply_orientation(orientation);
    }
    Ok(Photo { profile: profile.map(Profile::Icc), credit: Credit::new(exif, xmp), ..Photo::of(image) })
}

pub(super) fn is_unsupported(cause: &Cause) -> bool {
    matches!(cause.downcast_ref(), Some(ImageError::Unsupported(_)))
}
