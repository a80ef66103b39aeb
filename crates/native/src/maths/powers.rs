//! Powers and logarithms. `exp2` is within 3 parts in 1e7, and `log2` within 5e-7 or its last bit.

use std::f32::consts::FRAC_1_SQRT_2;

use super::{ROUNDER, polynomial};
use crate::ir::{Arithmetic, Op, Relation};

/// `2^f`, from -0.5 to 0.5.
#[expect(clippy::approx_constant, reason = "the fit's second coefficient is not quite ln 2")]
const POWER: [f32; 6] = [1.0, 0.693_147, 0.240_222_42, 0.055_507_336, 0.009_671_513, 0.001_326_473_8];
/// `log2(1 + f) / f`, where `1 + f` is from √½ to √2.
const LOGARITHM: [f32; 7] =
    [1.442_699_7, -0.721_375_9, 0.480_465_02, -0.358_961_97, 0.297_262_82, -0.272_697_1, 0.170_632_65];

const EXPONENT_BIAS: f32 = 127.0;
const MANTISSA_BITS: u32 = 23;

pub fn exp2<A: Arithmetic>(a: &mut A, x: A::Word) -> A::Word {
    let least = a.float(-EXPONENT_BIAS);
    let x = a.op(Op::Greater, &[least, x]);
    exp2_above_least(a, x)
}

/// The ends of the range are the exponents of zero and of infinity.
fn exp2_above_least<A: Arithmetic>(a: &mut A, x: A::Word) -> A::Word {
    let (most, rounder) = (a.float(EXPONENT_BIAS + 1.0), a.float(ROUNDER + EXPONENT_BIAS));
    let x = a.op(Op::Lesser, &[most, x]);
    let rounded = a.add(x, rounder);
    let whole = a.sub(rounded, rounder);
    let rest = a.sub(x, whole);
    let (mantissa, scale) = (polynomial(a, rest, &POWER), a.with_bits(Op::ShiftLeft, rounded, MANTISSA_BITS));
    a.mul(mantissa, scale)
}

pub fn log2<A: Arithmetic>(a: &mut A, x: A::Word) -> A::Word {
    let logarithm = log2_of_size(a, x);
    nan_if_negative(a, x, logarithm)
}

pub fn pow<A: Arithmetic>(a: &mut A, x: A::Word, y: A::Word) -> A::Word {
    let logarithm = log2_of_size(a, x);
    let exponent = a.mul(logarithm, y);
    let exponent = a.with_float(Op::Greater, exponent, -EXPONENT_BIAS);
    let power = exp2_above_least(a, exponent);
    nan_if_negative(a, x, power)
}

fn log2_of_size<A: Arithmetic>(a: &mut A, x: A::Word) -> A::Word {
    // The exponents of zero and of infinity overflow when they are scaled by this, and no others do. Its reciprocal
    // undoes it exactly, once the product is rounded.
    const OVERFLOW: f64 = 65.0 / 64.0 * (1u128 << 121) as f64;
    let size = a.abs(x);
    let shifted = a.with_float(Op::IntSub, size, FRAC_1_SQRT_2);
    let exponent_bits = a.with_bits(Op::And, shifted, u32::MAX << MANTISSA_BITS);
    let mantissa = a.int_sub(size, exponent_bits);
    let rest = a.with_float(Op::Sub, mantissa, 1.0);
    let ratio = polynomial(a, rest, &LOGARITHM);
    let exponent = a.op(Op::IntToFloat, &[exponent_bits]);
    let exponent = a.with_float(Op::Mul, exponent, (OVERFLOW / f64::from(1 << MANTISSA_BITS)) as f32);
    let exponent = a.with_float(Op::Mul, exponent, OVERFLOW.recip() as f32);
    a.mul_add(ratio, rest, exponent)
}

fn nan_if_negative<A: Arithmetic>(a: &mut A, x: A::Word, result: A::Word) -> A::Word {
    let zero = a.float(0.0);
    let is_outside = a.op(Op::Compare(Relation::NotLessOrEqual), &[zero, x]);
    a.or(result, is_outside)
}
