//! Shadertoy's volume files: a header of 20 bytes, then texels with x running fastest.

use std::path::Path;

use fragloom_base::{Diagnostic, Files, Result};

use crate::Pixels;

/// The longest side. OpenGL promises 256, and every current driver has 2048.
const MAX_SIDE: u32 = 2048;
const MAX_TEXELS: u64 = 1 << 27;

/// RGBA texels, slice after slice. They are data, with no colour space.
#[derive(Clone, Debug, PartialEq)]
pub struct Volume {
    pub size: [u32; 3],
    pub texels: Pixels,
}

pub fn read_volume(files: &Files, path: &Path) -> Result<Volume> {
    decode(&files.bytes(path)?)
        .map_err(|cause| Diagnostic::error(format!("cannot read the volume {}: {cause}", path.display())))
}

fn decode(bytes: &[u8]) -> Result<Volume, String> {
    let (header, data) = bytes.split_first_chunk::<20>().ok_or("it is shorter than its header")?;
    let words = header.as_chunks::<4>().0;
    let size = [words[1], words[2], words[3]].map(u32::from_le_bytes);
    let [channels, _layout, format @ ..] = words[4];
    let (channels, format) = (usize::from(channels), u16::from_le_bytes(format));
    let sample_bytes = match (channels, format) {
        (1..=4, 0) => 1,
        (1..=4, 10) => 4,
        _ => return Err(format!("its header gives {channels} channels of format {format}, not 1 to 4 of 0 or 10")),
    };
    let [x, y, z] = size;
    let count = || size.map(u64::from).iter().product::<u64>();
    if size.iter().any(|side| !(1..=MAX_SIDE).contains(side)) || count() > MAX_TEXELS {
        return Err(format!("it is {x}x{y}x{z}, and the limits are 1 to {MAX_SIDE} a side and {MAX_TEXELS} texels"));
    }
    let needed = count() as usize * channels * sample_bytes;
    let data = data.get(..needed).ok_or_else(|| format!("it has {} of its {needed} bytes of texels", data.len()))?;
    let texels = if sample_bytes == 1 {
        Pixels::U8(to_rgba(data, channels, [0, 0, 0, 255]))
    } else {
        let values: Vec<_> = data.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
        Pixels::F32(to_rgba(&values, channels, [0.0, 0.0, 0.0, 1.0]))
    };
    Ok(Volume { size, texels })
}

/// Fills in the channels that are missing, as OpenGL does when it samples.
pub(crate) fn to_rgba<T: Copy>(values: &[T], channels: usize, missing: [T; 4]) -> Vec<T> {
    let texel = |given: &[T]| std::array::from_fn::<_, 4, _>(|index| *given.get(index).unwrap_or(&missing[index]));
    values.chunks_exact(channels).map(texel).collect::<Vec<_>>().into_flattened()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(size: [u32; 3], channels: u8, format: u8, data: &[u8]) -> Vec<u8> {
        [b"BIN\0", size.map(u32::to_le_bytes).as_flattened(), &[channels, 0, format, 0], data].concat()
    }

    #[test]
    fn bytes_and_floats_are_widened_to_rgba() {
        let bytes = Volume { size: [1, 1, 2], texels: Pixels::U8(vec![1, 2, 0, 255, 3, 4, 0, 255]) };
        assert_eq!(decode(&file([1, 1, 2], 2, 0, &[1, 2, 3, 4])), Ok(bytes));
        let floats = decode(&file([1; 3], 1, 10, &(-2.5f32).to_le_bytes())).unwrap();
        assert_eq!(floats.texels, Pixels::F32(vec![-2.5, 0.0, 0.0, 1.0]));
    }

    #[test]
    fn a_damaged_file_is_refused_with_the_cause() {
        assert_eq!(decode(b"BIN").unwrap_err(), "it is shorter than its header");
        assert_eq!(decode(&file([2; 3], 1, 0, &[0; 7])).unwrap_err(), "it has 7 of its 8 bytes of texels");
        assert!(decode(&file([2; 3], 0, 0, &[])).unwrap_err().contains("0 channels"));
        for size in [[u32::MAX; 3], [2048; 3], [4, 0, 4]] {
            assert!(decode(&file(size, 4, 0, &[])).unwrap_err().contains("the limits are"));
        }
    }
}
