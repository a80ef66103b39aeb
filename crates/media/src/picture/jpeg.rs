//! A JPEG's segments, and writing one.

use std::borrow::Cow;

use libjpeg_turbo_rs::{Encoder, PixelFormat, SavedMarker, Subsampling};

use super::read::Cause;
use super::{Credit, Picture, Pixels};
use crate::boxes::Bytes;

const START_OF_SCAN: u8 = 0xda;
const APPLICATION: u8 = 0xe0;
/// The number of each application's segment, and what it starts with.
const JFIF: (u8, &[u8]) = (0, b"JFIF\0");
const EXIF: (u8, &[u8]) = (1, b"Exif\0\0");
const XMP: (u8, &[u8]) = (1, b"http://ns.adobe.com/xap/1.0/\0");
const PHOTOSHOP: (u8, &[u8]) = (13, b"Photoshop 3.0\0");
const DOTS_AN_INCH: u8 = 1;
/// The most that libjpeg reads.
const MAX_SIDE: u32 = 65_500;
const IPTC_RESOURCE: usize = 0x0404;

/// The marker and the contents of each segment before the first scan, and all that follows them.
fn segments(bytes: &[u8]) -> (Vec<(u8, &[u8])>, &[u8]) {
    let (mut segments, mut rest) = (Vec::new(), &bytes[2..]);
    while let [0xff, marker @ ..=0xfe, high, low, ..] = *rest
        && marker != START_OF_SCAN
    {
        let end = 2 + usize::from(u16::from_be_bytes([high, low]));
        segments.extend(rest.get(4..end).map(|contents| (marker, contents)));
        rest = rest.get(end..).unwrap_or_default();
    }
    (segments, rest)
}

/// Whether an end marker follows the first scan. The decoder would paint a missing part grey.
pub fn is_whole(bytes: &[u8]) -> bool {
    // Segments are stepped over, as one of them may hold a whole thumbnail.
    segments(bytes).1.windows(2).rev().any(|pair| pair == [0xff, 0xd9])
}

pub fn add_credit(bytes: &[u8], credit: &mut Credit) {
    let (segments, _) = segments(bytes);
    let find = |(number, start): (u8, &[u8])| {
        segments.iter().filter(|it| it.0 == APPLICATION + number).find_map(|it| it.1.strip_prefix(start)).map(Bytes)
    };
    credit.dots_an_inch = credit.dots_an_inch.or_else(|| density(find(JFIF)?));
    credit.iptc = find(PHOTOSHOP).and_then(iptc);
}

fn density(jfif: Bytes) -> Option<[f64; 2]> {
    let mut rest = jfif.after(2)?;
    let scale = *[1.0, 2.54].get(rest.number(1)?.checked_sub(1)?)?;
    Some([rest.number(2)?, rest.number(2)?].map(|dots| dots as f64 * scale))
}

/// The other resources include a thumbnail.
fn iptc(mut resources: Bytes) -> Option<Vec<u8>> {
    loop {
        let start = resources.0;
        let (_, id, name) = (resources.take(4)?, resources.number(2)?, resources.number(1)?);
        // The name, with its length, and the data are each padded to an even size.
        let length = resources.take(name | 1).and_then(|_| resources.number(4))?;
        resources.take(length.next_multiple_of(2).min(resources.0.len()))?;
        if id == IPTC_RESOURCE {
            return Some(start[..start.len() - resources.0.len()].to_vec());
        }
    }
}

pub fn encode(
    picture @ Picture { width, height, pixels }: &Picture,
    quality: u8,
    credit: &Credit,
) -> Result<Vec<u8>, Cause> {
    if *width.max(height) > MAX_SIDE {
        return Err(format!("the limit for a JPEG is {MAX_SIDE} pixels a side").into());
    }
    let values: Cow<'_, [u8]> = if let Pixels::U8(values) = pixels { values.into() } else { picture.to_u8().into() };
    let encoder = Encoder::new(&values, *width as usize, *height as usize, PixelFormat::Rgba).quality(quality);
    // Shaders are full of thin coloured lines, which shared chroma would smear.
    let mut encoder = encoder.force_baseline(true).subsampling(Subsampling::S444);
    if let Some([x, y]) = credit.dots_an_inch.map(|dots| dots.map(|it| it.round() as u16)) {
        encoder = encoder.density(DOTS_AN_INCH, x, y);
    }
    let parts = [EXIF, XMP, PHOTOSHOP].into_iter().zip(credit.for_jpeg());
    let marker = |((number, start), part): ((u8, &[u8]), Option<Vec<u8>>)| {
        Some(SavedMarker { code: APPLICATION + number, data: [start, &part?].concat() })
    };
    Ok(parts.filter_map(marker).fold(encoder, Encoder::saved_marker).encode()?)
}
