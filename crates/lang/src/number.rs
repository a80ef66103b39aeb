//! Numbers as scenes spell and round them.

use std::f64::consts::FRAC_PI_2;
use std::fmt;
use std::hint::select_unpredictable;

pub(crate) const MULTIPLIERS: [(&str, f64); 11] = [
    ("°", 1.0 / 360.0),
    ("deg", 1.0 / 360.0),
    ("p", 1e-12),
    ("n", 1e-9),
    ("u", 1e-6),
    ("µ", 1e-6),
    ("m", 1e-3),
    ("k", 1e3),
    ("M", 1e6),
    ("G", 1e9),
    ("T", 1e12),
];

/// A number that may have `_` between its digits and a multiplier after them.
pub(crate) fn parse_number(text: &str) -> Option<f64> {
    let scaled = MULTIPLIERS.iter().find_map(|&(suffix, factor)| Some((text.strip_suffix(suffix)?, factor)));
    let (digits, factor) = scaled.unwrap_or((text, 1.0));
    let plain = if digits.starts_with('_') { None } else { digits.replace('_', "").parse::<f64>().ok() };
    plain.map(|number| number * factor).or_else(|| text.parse().ok())
}

/// Seconds, from a number of them or from a time code such as `1:02:05.3`.
pub fn parse_time(text: &str) -> Option<f64> {
    let mut parts = text.trim().rsplit(':');
    let mut seconds = parts.next()?.parse::<f64>().ok().filter(|seconds| seconds.is_finite())?;
    for (unit, part) in [60.0, 3600.0].into_iter().zip(&mut parts) {
        seconds += unit * part.parse::<u64>().ok()? as f64;
    }
    parts.next().is_none().then_some(seconds)
}

/// Writes nine significant digits, as C's `%.9g` does.
pub(crate) fn write_number(out: &mut impl fmt::Write, number: f64) -> fmt::Result {
    if number.is_nan() {
        return out.write_str("nan");
    }
    let scientific = format!("{number:.8e}");
    let Some((mantissa, exponent)) = scientific.split_once('e') else { return out.write_str(&scientific) };
    let rounded = |text: &str| text.parse::<f64>().map_err(|_| fmt::Error);
    match exponent.parse::<i32>().map_err(|_| fmt::Error)? {
        -4..9 => write!(out, "{}", rounded(&scientific)?),
        exponent => write!(out, "{}e{exponent:+03}", rounded(mantissa)?),
    }
}

/// Every number at least this large is whole.
const WHOLE: f64 = (1u64 << 52) as f64;

/// [`f64::floor`], which is a call into the maths library on plain x86-64.
#[inline]
pub(crate) fn floor(x: f64) -> f64 {
    let nearest = nearest_whole(x.abs()).copysign(x);
    nearest - if nearest > x { 1.0 } else { 0.0 }
}

/// `whole as i64 as u8`, in steps that have vector instructions.
#[inline]
pub(crate) fn low_byte(whole: f64) -> u64 {
    let rest = whole - floor(whole / 256.0) * 256.0;
    if whole >= i64::MAX as f64 { 255 } else { (rest + WHOLE).to_bits() & 255 }
}

/// For a number that is not negative. The sum has no bits left for a fraction.
#[inline]
fn nearest_whole(x: f64) -> f64 {
    let shift = if x < WHOLE { WHOLE } else { 0.0 };
    x + shift - shift
}

/// Taylor's series for `sin(x) / x` and for `cos(x)`, in powers of `x²` from the first. Within an eighth of a turn,
/// what they leave out is below the last bit.
const SERIES: [[f64; 8]; 2] = {
    let (mut series, mut term, mut power) = ([[0.0; 8]; 2], 1.0, 2);
    while power < 18 {
        term /= if power % 2 == 0 { -(power as f64) } else { power as f64 };
        series[1 - power % 2][power / 2 - 1] = term;
        power += 1;
    }
    series
};

/// The sine of an angle in turns, exact at every quarter turn.
#[inline(always)]
pub(crate) fn sin_turns(turns: f64) -> f64 {
    // The last bits of a sum with this hold the other term, rounded.
    const ROUNDER: f64 = 1.5 * WHOLE;
    let quarters = (turns.abs() - nearest_whole(turns.abs())) * 4.0;
    let rounded = quarters + ROUNDER;
    let (quadrant, rest) = (rounded.to_bits(), (quarters - (rounded - ROUNDER)) * FRAC_PI_2);
    let (square, fourth) = (rest * rest, rest * rest * (rest * rest));
    let sum = |terms: &[f64; 8], first: f64| {
        // In pairs, so that few steps wait for each other.
        let pair = |index: usize| terms[index] + terms[index + 1] * square;
        let tail = pair(0) + pair(2) * fourth + (pair(4) + pair(6) * fourth) * (fourth * fourth);
        first + first * square * tail
    };
    // With both sums made, a loop over this has no branch, and can use vector instructions.
    let magnitude = select_unpredictable(quadrant & 1 == 0, sum(&SERIES[0], rest), sum(&SERIES[1], 1.0));
    f64::from_bits(magnitude.to_bits() ^ (quadrant >> 1 ^ u64::from(turns < 0.0)) << 63)
}

#[inline(always)]
pub(crate) fn cos_turns(turns: f64) -> f64 {
    sin_turns(turns + 0.25)
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use super::*;

    #[test]
    fn floor_is_the_standard_one() {
        let awkward = [0.0, 1e-300, 0.5, 1.0 - f64::EPSILON, 1.5, 2.5, WHOLE - 0.5, WHOLE + 1.0, 1e300, f64::INFINITY];
        for x in awkward.into_iter().flat_map(|x| [x, -x]) {
            assert_eq!(floor(x).to_bits(), x.floor().to_bits(), "{x}");
            assert_eq!(low_byte(floor(x)), u64::from(x.floor() as i64 as u8), "{x}");
        }
        assert!(floor(f64::NAN).is_nan());
    }

    #[test]
    fn sines_are_right_to_the_last_bits() {
        for turns in (-4096..4096).map(|step| f64::from(step) / 8192.0) {
            assert!((sin_turns(turns) - (turns * TAU).sin()).abs() < 2.0 * f64::EPSILON, "{turns}");
            assert!((cos_turns(turns + 7.0) - (turns * TAU).cos()).abs() < 2.0 * f64::EPSILON, "{turns}");
        }
        assert_eq!([0.25, 0.5, -1.25, 1e300].map(sin_turns), [1.0, 0.0, -1.0, 0.0]);
        assert!(sin_turns(f64::INFINITY).is_nan());
    }
}
