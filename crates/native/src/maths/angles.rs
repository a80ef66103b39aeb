//! Trigonometry. Sines and cosines are within 1e-6, and angles within 2e-6.

use std::f32::consts::{FRAC_1_PI, FRAC_PI_2, PI};

use super::{ROUNDER, SIGN, polynomial};
use crate::ir::{Arithmetic, Op};

/// `sin(πf) / f` and `cos(πf)` in powers of f², for f from -0.5 to 0.5. Neither wave goes past 1.
const SINE: [f32; 4] = [3.141_580_6, -5.167_088_5, 2.541_387_3, -0.553_291_26];
const COSINE: [f32; 5] = [1.0, -4.934_795, 4.058_431, -1.331_931_7, 0.219_699_19];
/// `atan(x) / x` in powers of x², up to 1.
const ARCTANGENT: [f32; 6] = [0.999_975_7, -0.332_585_2, 0.193_293_74, -0.115_782_04, 0.051_923_543, -0.011_427_543];
/// `acos(x) / sqrt(1 - x)`, from 0 to 1.
const ARCCOSINE: [f32; 6] = [FRAC_PI_2, -0.214_559_45, 0.088_283_99, -0.046_229_016, 0.020_964_775, -0.005_051_994];

/// An angle as a whole number of half turns, and the rest.
struct HalfTurns<W> {
    /// The sign bit, if that number is odd.
    flip: W,
    /// From -0.5 to 0.5.
    rest: W,
    square: W,
}

impl<W: Copy> HalfTurns<W> {
    fn of(a: &mut impl Arithmetic<Word = W>, angle: W) -> Self {
        let (scale, rounder) = (a.float(FRAC_1_PI), a.float(ROUNDER));
        let rounded = a.mul_add(angle, scale, rounder);
        let whole = a.sub(rounded, rounder);
        // The product is not rounded, so a large angle keeps the low bits that a hash makes its noise from.
        let rest = a.op(Op::MulAdd { negates_product: false, negates_addend: true }, &[angle, scale, whole]);
        // Past 2^22 half turns the rounding above is coarse, and would leave the polynomials' range.
        let excess = a.op(Op::RoundEven, &[rest]);
        let rest = a.sub(rest, excess);
        Self { flip: a.with_bits(Op::ShiftLeft, rounded, 31), rest, square: a.mul(rest, rest) }
    }

    fn sine_of_rest(&self, a: &mut impl Arithmetic<Word = W>) -> W {
        let ratio = polynomial(a, self.square, &SINE);
        a.mul(ratio, self.rest)
    }
}

pub fn sin<A: Arithmetic>(a: &mut A, angle: A::Word) -> A::Word {
    let turns = HalfTurns::of(a, angle);
    let sine = turns.sine_of_rest(a);
    a.xor(sine, turns.flip)
}

pub fn cos<A: Arithmetic>(a: &mut A, angle: A::Word) -> A::Word {
    let turns = HalfTurns::of(a, angle);
    let cosine = polynomial(a, turns.square, &COSINE);
    a.xor(cosine, turns.flip)
}

pub fn tan<A: Arithmetic>(a: &mut A, angle: A::Word) -> A::Word {
    let turns = HalfTurns::of(a, angle);
    let (sine, cosine) = (turns.sine_of_rest(a), polynomial(a, turns.square, &COSINE));
    // Rounding must not make it infinite, or turn it round, at a right angle.
    let cosine = a.with_float(Op::Greater, cosine, 4e-8);
    a.div(sine, cosine)
}

pub fn acos<A: Arithmetic>(a: &mut A, x: A::Word) -> A::Word {
    let (size, one) = (a.abs(x), a.float(1.0));
    let gap = a.sub(one, size);
    let (root, ratio) = (a.sqrt(gap), polynomial(a, size, &ARCCOSINE));
    let angle = a.mul(root, ratio);
    let is_negative = a.with_bits(Op::ShiftRightSigned, x, 31);
    mirrored(a, angle, is_negative, PI)
}

pub fn atan2<A: Arithmetic>(a: &mut A, y: A::Word, x: A::Word) -> A::Word {
    let (height, width, tiny, zero) = (a.abs(y), a.abs(x), a.float(f32::MIN_POSITIVE), a.float(0.0));
    // With the operands in this order, a NaN in either gets through.
    let (shorter, longer) = (a.op(Op::Lesser, &[height, width]), a.op(Op::Greater, &[width, height]));
    let longer = a.op(Op::Greater, &[tiny, longer]);
    let slope = a.div(shorter, longer);
    let square = a.mul(slope, slope);
    let ratio = polynomial(a, square, &ARCTANGENT);
    let angle = a.mul(ratio, slope);
    let (is_steep, is_left) = (a.less(width, height), a.less(x, zero));
    let angle = mirrored(a, angle, is_steep, FRAC_PI_2);
    let angle = mirrored(a, angle, is_left, PI);
    // A zero may have either sign, so that of y is not simply copied.
    let is_below = a.less(y, zero);
    let sign = a.with_bits(Op::And, is_below, SIGN);
    a.xor(angle, sign)
}

/// `from - angle` where a condition holds.
fn mirrored<A: Arithmetic>(a: &mut A, angle: A::Word, condition: A::Word, from: f32) -> A::Word {
    let from = a.float(from);
    let other = a.sub(from, angle);
    a.select(condition, other, angle)
}
