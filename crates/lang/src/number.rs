//! Numbers as scenes spell and round them.

use std::f64::consts::FRAC_PI_2;
use std::fmt;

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
    if x.abs() < WHOLE {
        let truncated = (x as i64 as f64).copysign(x);
        if truncated > x { truncated - 1.0 } else { truncated }
    } else {
        x
    }
}

/// The sine of an angle in turns, exact at every quarter turn.
#[inline]
pub(crate) fn sin_turns(turns: f64) -> f64 {
    let quarters = turns.abs() * 4.0;
    let nearest = if quarters < WHOLE { quarters + WHOLE - WHOLE } else { quarters };
    let (quadrant, rest) = ((nearest as u64) & 3, (quarters - nearest) * FRAC_PI_2);
    let magnitude = if quadrant & 1 == 0 { rest.sin() } else { rest.cos() };
    if (quadrant >= 2) == (turns < 0.0) { magnitude } else { -magnitude }
}

#[inline]
pub(crate) fn cos_turns(turns: f64) -> f64 {
    sin_turns(turns + 0.25)
}
