//! Remainders, and unsigned integers, for which most instructions are signed.

use super::SIGN;
use crate::ir::{Arithmetic, Op, Relation};

pub fn uint_less<A: Arithmetic>(a: &mut A, x: A::Word, y: A::Word) -> A::Word {
    let [x, y] = [x, y].map(|word| a.with_bits(Op::Xor, word, SIGN));
    a.op(Op::IntLess, &[x, y])
}

/// A quotient that may be one too low, and what it leaves over. Half of the dividend fits a signed division.
fn rough_division<A: Arithmetic>(a: &mut A, x: A::Word, y: A::Word) -> (A::Word, A::Word) {
    let half = a.with_bits(Op::ShiftRight, x, 1);
    let quotient = a.op(Op::IntDiv, &[half, y]);
    let quotient = a.with_bits(Op::ShiftLeft, quotient, 1);
    let is_huge = a.with_bits(Op::ShiftRightSigned, y, 31);
    let quotient = a.op(Op::AndNot, &[is_huge, quotient]);
    let product = a.int_mul(quotient, y);
    (quotient, a.int_sub(x, product))
}

pub fn uint_div<A: Arithmetic>(a: &mut A, x: A::Word, y: A::Word) -> A::Word {
    let (quotient, left) = rough_division(a, x, y);
    let larger = a.op(Op::UintMax, &[left, y]);
    let is_low = a.op(Op::IntEqual, &[larger, left]);
    let quotient = a.int_sub(quotient, is_low);
    ones_if_zero(a, y, quotient)
}

pub fn uint_rem<A: Arithmetic>(a: &mut A, x: A::Word, y: A::Word) -> A::Word {
    let (_, left) = rough_division(a, x, y);
    let less = a.int_sub(left, y);
    let remainder = a.op(Op::UintMin, &[left, less]);
    ones_if_zero(a, y, remainder)
}

pub fn int_rem<A: Arithmetic>(a: &mut A, x: A::Word, y: A::Word) -> A::Word {
    let quotient = a.op(Op::IntDiv, &[x, y]);
    let product = a.int_mul(quotient, y);
    let remainder = a.int_sub(x, product);
    ones_if_zero(a, y, remainder)
}

fn ones_if_zero<A: Arithmetic>(a: &mut A, divisor: A::Word, result: A::Word) -> A::Word {
    let is_zero = a.with_bits(Op::IntEqual, divisor, 0);
    a.or(result, is_zero)
}

pub fn uint_to_float<A: Arithmetic>(a: &mut A, x: A::Word) -> A::Word {
    let halves = [a.with_bits(Op::ShiftRight, x, 16), a.with_bits(Op::And, x, 0xffff)];
    let ([high, low], scale) = (halves.map(|half| a.op(Op::IntToFloat, &[half])), a.float(65_536.0));
    a.mul_add(high, scale, low)
}

pub fn float_to_int<A: Arithmetic>(a: &mut A, x: A::Word) -> A::Word {
    let (whole, limit) = (a.op(Op::FloatToInt, &[x]), a.float(2_147_483_648.0));
    let is_too_large = a.op(Op::Compare(Relation::LessOrEqual), &[limit, x]);
    let (held, is_number) = (a.xor(whole, is_too_large), a.op(Op::Compare(Relation::Equal), &[x, x]));
    a.and(held, is_number)
}

pub fn float_to_uint<A: Arithmetic>(a: &mut A, x: A::Word) -> A::Word {
    let excess = a.with_float(Op::Sub, x, 2_147_483_648.0);
    // From 2^31 up, a conversion gives just the top bit.
    let [signed, excess] = [x, excess].map(|number| {
        let positive = a.with_float(Op::Greater, number, 0.0);
        a.op(Op::FloatToInt, &[positive])
    });
    let low_bits = a.with_bits(Op::UintMin, excess, !SIGN);
    a.or(signed, low_bits)
}
