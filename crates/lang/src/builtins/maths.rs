//! Arithmetic, waves and easings.

use std::f64::consts::PI;

use crate::budget::Fallible;
use crate::eval::Machine;
use crate::number::floor;
use crate::value::{Vector, repeating};

#[inline]
pub(super) fn fract(x: f64) -> f64 {
    x - floor(x)
}

#[inline]
pub(super) fn clamp(x: f64, low: f64, high: f64) -> f64 {
    low.max(x).min(high)
}

#[inline]
pub(super) fn mix(weight: f64, from: f64, to: f64) -> f64 {
    (1.0 - weight) * from + weight * to
}

/// Follows `curve` up to the middle, and the same turned about from there.
pub(super) fn ease(x: f64, curve: impl Fn(f64) -> f64) -> f64 {
    let x = x.clamp(0.0, 1.0);
    if x < 0.5 { curve(x * 2.0) / 2.0 } else { 1.0 - curve((1.0 - x) * 2.0) / 2.0 }
}

pub(super) fn sharkfin(x: f64) -> f64 {
    let x = fract(x);
    if x < 0.5 { (PI * x).sin() } else { 1.0 - (PI * (x - 0.5)).sin() }
}

pub(super) fn impulse(arguments: &[Vector]) -> Option<Vector> {
    let (xs, peaks) = (arguments[0].as_numbers(), arguments.get(1).map_or(Some(&[0.25][..]), Vector::numbers)?);
    Some(Vector::from_fn(xs.len(), |index| {
        let (x, peak) = (fract(xs[index]), repeating(peaks, index));
        if x < peak { 1.0 - (1.0 - x / peak).powi(3) } else { (1.0 - (x - peak) / (1.0 - peak)).powi(3) }
    }))
}

/// Applies `function` to points, given as `x;y;x;y` or as `xs, ys`.
pub(super) fn pairs(arguments: &[Vector], function: impl Fn(f64, f64) -> f64) -> Option<Vector> {
    let xs = arguments[0].numbers()?;
    Some(match arguments.get(1) {
        Some(ys) => arguments[0].combine(ys, function),
        None => Vector::from_fn(xs.len() / 2, |index| function(xs[index * 2], xs[index * 2 + 1])),
    })
}

pub(super) fn round(arguments: &[Vector]) -> Option<Vector> {
    let scale = 10f64.powf(floor(arguments.get(1).map_or(Some(0.0), Vector::number)?));
    Some(arguments[0].map(|x| (x * scale).round() / scale))
}

#[inline]
pub(super) fn magnitude(numbers: impl Iterator<Item = f64>) -> f64 {
    numbers.map(|x| x * x).sum::<f64>().sqrt()
}

pub(super) fn hypot(machine: &mut Machine<'_>, arguments: &[Vector]) -> Fallible {
    if arguments.iter().any(|argument| argument.numbers().is_none()) {
        return Ok(Vector::NULL);
    }
    if let [only] = arguments {
        return Ok(magnitude(only.as_numbers().iter().copied()).into());
    }
    let length = arguments.iter().map(Vector::len).max().unwrap_or(0);
    machine.budget().visit(length.saturating_mul(arguments.len()))?;
    Ok(Vector::from_fn(length, |index| magnitude(arguments.iter().map(|column| repeating(column.as_numbers(), index)))))
}

pub(super) fn normalize(arguments: &[Vector]) -> Option<Vector> {
    let length = magnitude(arguments[0].numbers()?.iter().copied());
    (length != 0.0).then(|| arguments[0].map(|x| x / length))
}

pub(super) fn dot(arguments: &[Vector]) -> Option<Vector> {
    let products = arguments[0].combine(&arguments[1], |a, b| a * b);
    Some(products.numbers()?.iter().fold(0.0, |sum, product| sum + product).into())
}
