//! The kinds of TIFF and the tags that the usual decoder lacks, and writing one with its credit.

use std::io::{Cursor, Write};

use ::tiff::ColorType;
use ::tiff::decoder::{Decoder, DecodingResult, Limits};
use ::tiff::tags::Tag::{ExtraSamples, IccProfile, Orientation, Unknown};
use exif::{Context, Tag, Value};
use image::{DynamicImage, ImageFormat, Rgba32FImage, metadata};

use super::credit::{field, written};
use super::read::{Cause, decode_as, is_unsupported};
use super::{Credit, Photo, Picture, Profile};
use crate::ffmpeg::Call;

const XMP: u16 = 700;
/// The values of `ExtraSamples` for alpha that is multiplied in, and for straight alpha.
const ASSOCIATED: u16 = 1;
const UNASSOCIATED: u16 = 2;
const ROWS_A_STRIP: usize = 64;

pub fn decode(bytes: &[u8], context: &str) -> Result<Photo, Cause> {
    let mut tags = Decoder::new(Cursor::new(bytes))?;
    let mut photo = match decode_as(bytes, ImageFormat::Tiff) {
        Err(cause) if is_unsupported(&cause) => match grey_floats(bytes)? {
            Some(photo) => photo,
            None => decode_as(&as_png(bytes, context)?, ImageFormat::Png)?,
        },
        decoded => decoded?,
    };
    if tags.get_tag_u16_vec(ExtraSamples).is_ok_and(|samples| samples == [ASSOCIATED]) {
        photo.picture.make_straight();
        photo.glows = true;
    }
    let (profile, xmp) = (tags.get_tag_u8_vec(IccProfile).ok(), tags.get_tag_u8_vec(Unknown(XMP)).ok());
    Ok(Photo { profile: profile.map(Profile::Icc), credit: Credit::new(Some(bytes.to_vec()), xmp), ..photo })
}

/// None for any other kind.
fn grey_floats(bytes: &[u8]) -> Result<Option<Photo>, Cause> {
    let mut decoder = Decoder::new(Cursor::new(bytes))?;
    let (width, height) = decoder.dimensions()?;
    Picture::check_size(width, height)?;
    if !matches!(decoder.colortype(), Ok(ColorType::Gray(16..=64))) {
        return Ok(None);
    }
    let turn = decoder.get_tag_u32(Orientation).ok().and_then(|turn| metadata::Orientation::from_exif(turn as u8));
    let greys: Vec<f32> = match decoder.with_limits(Limits::unlimited()).read_image() {
        Ok(DecodingResult::F16(greys)) => greys.into_iter().map(f32::from).collect(),
        Ok(DecodingResult::F32(greys)) => greys,
        Ok(DecodingResult::F64(greys)) => greys.into_iter().map(|grey| grey as f32).collect(),
        _ => return Ok(None),
    };
    let values = greys.into_iter().flat_map(|grey| [grey, grey, grey, 1.0]).collect();
    let mut image = DynamicImage::from(Rgba32FImage::from_raw(width, height, values).ok_or("it is cut short")?);
    turn.into_iter().for_each(|turn| image.apply_orientation(turn));
    Ok(Some(Photo::of(image)))
}

/// For those with a palette, or with grey and alpha.
fn as_png(bytes: &[u8], context: &str) -> Result<Vec<u8>, Cause> {
    let mut file = tempfile::NamedTempFile::new()?;
    file.write_all(bytes)?;
    let call = Call::ffmpeg(context.to_owned()).args(["-f", "tiff_pipe", "-i"]).file(file.path());
    Ok(call.args("-frames:v 1 -c:v png -compression_level 0 -f image2pipe pipe:1".split(' ')).output()?)
}

/// `samples` are RGB or RGBA, of any whole number of bytes.
pub fn encode(picture: &Picture, samples: &[u8], alpha: bool, credit: &Credit) -> Result<Vec<u8>, Cause> {
    let (row, channels) = (samples.len() / picture.height as usize, 3 + usize::from(alpha));
    let (short, long) = (|number| Value::Short(vec![number]), |number| Value::Long(vec![number]));
    let layout = [
        (Tag::ImageWidth, long(picture.width)),
        (Tag::ImageLength, long(picture.height)),
        (Tag::BitsPerSample, Value::Short(vec![(8 * row / picture.width as usize / channels) as u16; channels])),
        (Tag::Compression, short(1)),
        (Tag::PhotometricInterpretation, short(2)),
        (Tag::SamplesPerPixel, short(channels as u16)),
        (Tag::RowsPerStrip, long(ROWS_A_STRIP as u32)),
    ];
    let alpha = alpha.then(|| (Tag(Context::Tiff, ExtraSamples.to_u16()), short(UNASSOCIATED)));
    let xmp = credit.xmp.clone().map(|xmp| (Tag(Context::Tiff, XMP), Value::Byte(xmp.into_bytes())));
    let own = layout.into_iter().chain(alpha).chain(xmp).map(|(tag, value)| field(tag, value));
    Ok(written(&Vec::from_iter(own.chain(credit.fields())), &Vec::from_iter(samples.chunks(ROWS_A_STRIP * row)))?)
}
