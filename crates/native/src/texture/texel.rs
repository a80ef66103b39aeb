//! From the words of a texel to its colour, and back.

use fragloom_plan::Format;
use smallvec::{SmallVec, smallvec};

use crate::ir::{Arithmetic, Op};

/// A float from 0 to 2²³ that is added to this is rounded, and left in the low bits.
const ROUNDER: f32 = 8_388_608.0;

/// Where the straight part of the sRGB curve ends, in linear light, and its slope (IEC 61966-2-1).
const SRGB_KNEE: f32 = 0.003_130_8;
const SRGB_SLOPE: f32 = 12.92;
/// Minimax fits to the rest of the curve, highest power first. This one takes the square root of linear light to
/// within 0.04 of the byte.
const SRGB_FROM_ROOT: [f32; 7] = [-241.670_01, 871.817_6, -1_275.883_8, 994.155_3, -484.384_6, 401.696_9, -10.769_295];
/// This one takes an encoded value to within 0.011% of linear light, and 1 to 1.
const LINEAR_FROM_SRGB: [f32; 7] =
    [-0.112_692_75, 0.391_098_6, -0.607_672_4, 0.801_011_4, 0.492_45, 0.034_944_303, 0.000_860_88];

pub type Colour<A> = [<A as Arithmetic>::Word; 4];
pub type Words<A> = SmallVec<[<A as Arithmetic>::Word; 4]>;

pub fn channels(format: Format) -> usize {
    if matches!(format, Format::R8 | Format::R16 | Format::R16F | Format::R32F) { 1 } else { 4 }
}

/// The channels of the texel that starts at a byte of some words. They can be filtered, and then go to [`normalised`].
pub fn unpacked<A: Arithmetic>(a: &mut A, format: Format, words: &[A::Word], start: usize) -> Colour<A> {
    let channel_bytes = format.bytes_per_texel() / channels(format);
    std::array::from_fn(|channel| {
        if channel >= channels(format) {
            return a.float(0.0);
        }
        let at = start + channel * channel_bytes;
        let (word, byte) = (words[at / 4], (at % 4) as u8);
        let integer = match (format, byte) {
            (Format::R32F | Format::Rgba32F, _) => return word,
            (Format::R16F | Format::Rgba16F, _) => return a.op(Op::FromHalf { is_high: byte > 0 }, &[word]),
            (Format::R16 | Format::Rgba16, _) => a.op(Op::Bytes([byte, byte + 1, 4, 4]), &[word]),
            (_, 0) => a.with_bits(Op::And, word, 0xff),
            _ => a.op(Op::Bytes([byte, 4, 4, 4]), &[word]),
        };
        let number = a.op(Op::IntToFloat, &[integer]);
        if format == Format::Srgb8 && channel < 3 { linear_from_srgb(a, number) } else { number }
    })
}

/// Scaling whole numbers to 1 waits until they have been filtered, so that it is done once.
pub fn normalised<A: Arithmetic>(a: &mut A, format: Format, unpacked: Colour<A>) -> Colour<A> {
    std::array::from_fn(|channel| match (format, channel) {
        (Format::R8 | Format::R16 | Format::R16F | Format::R32F, 3) => a.float(1.0),
        (Format::R8 | Format::Rgba8, _) | (Format::Srgb8, 3) => a.with_float(Op::Mul, unpacked[channel], 1.0 / 255.0),
        (Format::R16 | Format::Rgba16, _) => a.with_float(Op::Mul, unpacked[channel], 1.0 / 65535.0),
        _ => unpacked[channel],
    })
}

pub fn decoded<A: Arithmetic>(a: &mut A, format: Format, words: &[A::Word]) -> Colour<A> {
    let unpacked = unpacked(a, format, words, 0);
    normalised(a, format, unpacked)
}

/// A format of less than a word gets the low bits of one.
pub fn encoded<A: Arithmetic>(a: &mut A, format: Format, colour: Colour<A>) -> Words<A> {
    let [red, green, blue, alpha] = colour;
    match format {
        Format::R32F => smallvec![red],
        Format::Rgba32F => colour.into(),
        Format::R16F => smallvec![a.with_float(Op::ToHalves, red, 0.0)],
        Format::Rgba16F => smallvec![a.op(Op::ToHalves, &[red, green]), a.op(Op::ToHalves, &[blue, alpha])],
        Format::R8 => smallvec![rounded(a, red, 255.0)],
        Format::R16 => smallvec![rounded(a, red, 65535.0)],
        Format::Rgba8 | Format::Srgb8 => {
            let bytes = [0, 1, 2, 3].map(|channel| match format == Format::Srgb8 && channel < 3 {
                true => rounded_srgb(a, colour[channel]),
                false => rounded(a, colour[channel], 255.0),
            });
            smallvec![packed(a, &bytes)]
        }
        Format::Rgba16 => {
            let halves = colour.map(|channel| rounded(a, channel, 65535.0));
            halves.chunks(2).map(|pair| packed(a, pair)).collect()
        }
    }
}

/// NaN becomes `low`.
pub fn clamped<A: Arithmetic>(a: &mut A, value: A::Word, low: f32, high: A::Word) -> A::Word {
    let raised = a.with_float(Op::Greater, value, low);
    a.op(Op::Lesser, &[raised, high])
}

/// A whole number from 0 to `top`, plus [`ROUNDER`].
fn rounded<A: Arithmetic>(a: &mut A, value: A::Word, top: f32) -> A::Word {
    let [one, top, rounder] = [1.0, top, ROUNDER].map(|number| a.float(number));
    let share = clamped(a, value, 0.0, one);
    a.mul_add(share, top, rounder)
}

fn rounded_srgb<A: Arithmetic>(a: &mut A, linear: A::Word) -> A::Word {
    let [one, slope, rounder] = [1.0, 255.0 * SRGB_SLOPE, ROUNDER].map(|number| a.float(number));
    let above_knee = clamped(a, linear, SRGB_KNEE, one);
    let root = a.sqrt(above_knee);
    let curve = polynomial(a, &SRGB_FROM_ROOT, root);
    let curve = a.add(curve, rounder);
    // The line lies above the curve from the knee on.
    let line = a.mul_add(linear, slope, rounder);
    clamped(a, line, ROUNDER, curve)
}

fn linear_from_srgb<A: Arithmetic>(a: &mut A, byte: A::Word) -> A::Word {
    let encoded = a.with_float(Op::Mul, byte, 1.0 / 255.0);
    let curve = polynomial(a, &LINEAR_FROM_SRGB, encoded);
    let line = a.with_float(Op::Mul, encoded, 1.0 / SRGB_SLOPE);
    let knee = a.float(SRGB_KNEE);
    let is_straight = a.less(line, knee);
    a.select(is_straight, line, curve)
}

fn polynomial<A: Arithmetic>(a: &mut A, coefficients: &[f32], x: A::Word) -> A::Word {
    let highest = a.float(coefficients[0]);
    coefficients[1..].iter().fold(highest, |sum, &coefficient| {
        let coefficient = a.float(coefficient);
        a.mul_add(sum, x, coefficient)
    })
}

/// One word from results of [`rounded`], the first in the low bits.
fn packed<A: Arithmetic>(a: &mut A, parts: &[A::Word]) -> A::Word {
    // Shifts push the bits of `ROUNDER` out of all but the first. The last goes in first, as alpha is often constant.
    let start = a.float(ROUNDER);
    parts.iter().enumerate().rfold(start, |word, (index, &part)| {
        let placed = a.with_bits(Op::ShiftLeft, part, (32 * index / parts.len()) as u32);
        a.xor(word, placed)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::Numbers;

    fn stored(format: Format, colour: [f32; 4]) -> Vec<u32> {
        encoded(&mut Numbers, format, colour.map(f32::to_bits)).to_vec()
    }

    #[test]
    fn srgb_follows_its_curve_and_every_byte_comes_back() {
        for byte in 0..=255 {
            let value = f64::from(byte) / 255.0;
            let exact = if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) };
            let word = u32::from_le_bytes([byte; 4]);
            let colour = decoded(&mut Numbers, Format::Srgb8, &[word]).map(f32::from_bits);
            assert!((f64::from(colour[0]) - exact).abs() <= 1.1e-4 * exact, "{byte}: {colour:?}");
            assert_eq!(stored(Format::Srgb8, colour), [word]);
        }
        assert_eq!(decoded(&mut Numbers, Format::Srgb8, &[u32::MAX]).map(f32::from_bits), [1.0; 4]);
        for step in 0..=20_000 {
            let linear = (f64::from(step) / 20_000.0).powi(2);
            let exact = if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 };
            let byte = stored(Format::Srgb8, [linear as f32; 4])[0] as u8;
            assert!((f64::from(byte) - 255.0 * exact).abs() < 0.54, "{linear}: {byte}");
        }
    }

    #[test]
    fn whole_numbers_are_clamped_and_rounded_and_nan_is_zero() {
        let colour = [f32::NAN, f32::INFINITY, -1.0, 0.5];
        assert_eq!(stored(Format::Rgba8, colour), [0x8000_ff00]);
        assert_eq!(stored(Format::Srgb8, colour), [0x8000_ff00]);
        assert_eq!(stored(Format::Rgba16, colour), [0xffff_0000, 0x8000_0000]);
        assert_eq!(stored(Format::Srgb8, [0.5; 4]), [0x80bc_bcbc]);
    }
}
