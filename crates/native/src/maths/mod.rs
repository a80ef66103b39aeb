//! Operations that no instruction does, written in those that instructions do.
//!
//! Each has about a GPU's precision, in as few instructions as that allows. The polynomials are minimax fits, held to
//! the values that must be exact.

mod angles;
mod integers;
mod powers;

use crate::ir::{Arithmetic, Op};

pub const SIGN: u32 = 1 << 31;
/// Adding this rounds a float of up to 2^22 to a whole number, which is then in the low bits of the sum.
const ROUNDER: f32 = 12_582_912.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Maths {
    Neg,
    Abs,
    Sin,
    Cos,
    Tan,
    Acos,
    /// It takes y and then x, and gives 0 where both are 0.
    Atan2,
    Exp2,
    Log2,
    /// NaN for a negative base, and 0 for 0 to the power of 0.
    Pow,
    /// Division by zero gives all ones here, and in both remainders.
    UintDiv,
    UintRem,
    /// It has the sign of the dividend.
    IntRem,
    UintLess,
    UintToFloat,
    /// In these two, as on a GPU, what does not fit gives the nearest that does, and NaN gives 0.
    FloatToSigned,
    FloatToUint,
}

impl Maths {
    pub fn arity(self) -> usize {
        use Maths::*;
        if matches!(self, Atan2 | Pow | UintDiv | UintRem | IntRem | UintLess) { 2 } else { 1 }
    }

    /// As [`Op::cost`].
    pub fn cost(self) -> u32 {
        let mut total = Cost(0);
        self.expand(&mut total, &[(); 2]);
        total.0
    }

    pub fn expand<A: Arithmetic>(self, a: &mut A, operands: &[A::Word]) -> A::Word {
        let (x, y) = (operands[0], operands[self.arity() - 1]);
        match self {
            Self::Neg => a.with_bits(Op::Xor, x, SIGN),
            Self::Abs => a.with_bits(Op::And, x, !SIGN),
            Self::Sin => angles::sin(a, x),
            Self::Cos => angles::cos(a, x),
            Self::Tan => angles::tan(a, x),
            Self::Acos => angles::acos(a, x),
            Self::Atan2 => angles::atan2(a, x, y),
            Self::Exp2 => powers::exp2(a, x),
            Self::Log2 => powers::log2(a, x),
            Self::Pow => powers::pow(a, x, y),
            Self::UintDiv => integers::uint_div(a, x, y),
            Self::UintRem => integers::uint_rem(a, x, y),
            Self::IntRem => integers::int_rem(a, x, y),
            Self::UintLess => integers::uint_less(a, x, y),
            Self::UintToFloat => integers::uint_to_float(a, x),
            Self::FloatToSigned => integers::float_to_int(a, x),
            Self::FloatToUint => integers::float_to_uint(a, x),
        }
    }
}

/// Adds up the cost of a formula.
struct Cost(u32);

impl Arithmetic for Cost {
    type Word = ();

    fn constant(&mut self, _: u32) {}

    fn op(&mut self, op: Op, _: &[()]) {
        self.0 += op.cost();
    }
}

/// The coefficients start with the constant one.
fn polynomial<A: Arithmetic>(a: &mut A, x: A::Word, coefficients: &[f32]) -> A::Word {
    let highest = a.float(coefficients[coefficients.len() - 1]);
    coefficients.iter().rev().skip(1).fold(highest, |sum, &coefficient| {
        let coefficient = a.float(coefficient);
        a.mul_add(sum, x, coefficient)
    })
}
