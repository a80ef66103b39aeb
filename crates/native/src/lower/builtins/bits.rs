//! The functions that work on the bits of integers and floats.

use fragloom_glsl::types::Scalar;

use crate::ir::{Arithmetic, Builder, Op, Relation, Value};
use crate::lower::place::Words;
use crate::maths::Maths;

const EXPONENT: u32 = f32::INFINITY.to_bits();

/// One component of a function that no other module has. `scalar` is that of the first argument.
pub fn call(b: &mut Builder, name: &str, scalar: Scalar, arguments: &[Value]) -> Value {
    match (name, arguments) {
        ("bitCount", &[x]) => count_ones(b, x),
        ("findLSB", &[x]) => {
            let less = b.with_bits(Op::IntSub, x, 1);
            let below = b.op(Op::AndNot, &[x, less]);
            let (position, has_none) = (count_ones(b, below), b.with_bits(Op::IntEqual, x, 0));
            b.or(position, has_none)
        }
        ("findMSB", &[x]) => {
            let sign = if scalar == Scalar::Int { b.with_bits(Op::ShiftRightSigned, x, 31) } else { Value::FALSE };
            let smeared = [1, 2, 4, 8, 16].into_iter().fold(b.xor(x, sign), |bits, distance| {
                let lower = b.with_bits(Op::ShiftRight, bits, distance);
                b.or(bits, lower)
            });
            let length = count_ones(b, smeared);
            b.with_bits(Op::IntSub, length, 1)
        }
        ("bitfieldReverse", &[x]) => PAIRINGS.into_iter().fold(b.op(Op::Bytes([3, 2, 1, 0]), &[x]), |bits, pairing| {
            let [low, high] = paired(b, bits, pairing);
            let raised = b.with_bits(Op::ShiftLeft, low, pairing.0);
            b.or(raised, high)
        }),
        ("bitfieldExtract", &[x, offset, count]) => {
            let width = b.int(32);
            let spare = b.int_sub(width, count);
            let above = b.int_sub(spare, offset);
            let top = b.op(Op::ShiftLeft, &[x, above]);
            let field = b.op(if scalar == Scalar::Int { Op::ShiftRightSigned } else { Op::ShiftRight }, &[top, spare]);
            let is_empty = b.with_bits(Op::IntEqual, count, 0);
            b.op(Op::AndNot, &[is_empty, field])
        }
        ("bitfieldInsert", &[base, insert, offset, count]) => {
            let beyond = b.op(Op::ShiftLeft, &[Value::TRUE, count]);
            let ones = b.not(beyond);
            let [mask, insert] = [ones, insert].map(|bits| b.op(Op::ShiftLeft, &[bits, offset]));
            let (new, old) = (b.and(mask, insert), b.op(Op::AndNot, &[mask, base]));
            b.or(new, old)
        }
        // In two steps, as one power of two cannot span the whole range.
        ("ldexp", &[x, exponent]) => {
            let exponent = b.with_bits(Op::IntMax, exponent, (-252i32).cast_unsigned());
            let exponent = b.with_bits(Op::IntMin, exponent, 254);
            let half = b.with_bits(Op::ShiftRightSigned, exponent, 1);
            [half, b.int_sub(exponent, half)].into_iter().fold(x, |x, step| {
                let biased = b.with_bits(Op::IntAdd, step, 127);
                let power = b.with_bits(Op::ShiftLeft, biased, 23);
                b.mul(x, power)
            })
        }
        _ => unreachable!("the survey refuses `{name}`"),
    }
}

/// For fields of 1, 2 and 4 bits, the mask of every other one.
const PAIRINGS: [(u32, u32); 3] = [(1, 0x5555_5555), (2, 0x3333_3333), (4, 0x0f0f_0f0f)];

/// The even fields, and the odd ones moved to their places.
fn paired(b: &mut Builder, bits: Value, (width, mask): (u32, u32)) -> [Value; 2] {
    [bits, b.with_bits(Op::ShiftRight, bits, width)].map(|fields| b.with_bits(Op::And, fields, mask))
}

fn count_ones(b: &mut Builder, x: Value) -> Value {
    let in_bytes = PAIRINGS.into_iter().fold(x, |counts, pairing| {
        let [low, high] = paired(b, counts, pairing);
        b.int_add(low, high)
    });
    let summed = b.with_bits(Op::IntMul, in_bytes, 0x0101_0101);
    b.with_bits(Op::ShiftRight, summed, 24)
}

/// One component of a function with `out` parameters: its result and its output, or else its two outputs.
pub fn with_outputs(b: &mut Builder, name: &str, arguments: &[Value]) -> [Value; 2] {
    let one_if_less = |b: &mut Builder, x, y| {
        let is_less = b.op(Op::Maths(Maths::UintLess), &[x, y]);
        b.with_bits(Op::And, is_less, 1)
    };
    match (name, arguments) {
        ("modf", &[x]) => {
            let whole = b.op(Op::Trunc, &[x]);
            [b.sub(x, whole), whole]
        }
        ("frexp", &[x]) => {
            let (mantissa, exponent) = (b.with_bits(Op::And, x, !EXPONENT), b.with_bits(Op::And, x, EXPONENT));
            let biased = b.with_bits(Op::ShiftRight, exponent, 23);
            let is_not_zero = b.with_float(Op::Compare(Relation::NotEqual), x, 0.0);
            [b.with_float(Op::Or, mantissa, 0.5), b.with_bits(Op::IntSub, biased, 126)].map(|it| b.and(it, is_not_zero))
        }
        ("uaddCarry", &[x, y]) => {
            let sum = b.int_add(x, y);
            [sum, one_if_less(b, sum, x)]
        }
        ("usubBorrow", &[x, y]) => [b.int_sub(x, y), one_if_less(b, x, y)],
        ("umulExtended", &[x, y]) => [high_product(b, x, y, Op::ShiftRight), b.int_mul(x, y)],
        ("imulExtended", &[x, y]) => [high_product(b, x, y, Op::ShiftRightSigned), b.int_mul(x, y)],
        _ => unreachable!("the survey refuses `{name}`"),
    }
}

/// Long multiplication in digits of 16 bits. `shift` gives the high digit, with or without a sign.
fn high_product(b: &mut Builder, x: Value, y: Value, shift: Op) -> Value {
    let digits = |b: &mut Builder, word| [b.with_bits(Op::And, word, 0xffff), b.with_bits(shift, word, 16)];
    let plus_product = |b: &mut Builder, sum, x, y| {
        let product = b.int_mul(x, y);
        b.int_add(sum, product)
    };
    let ([x_low, x_high], [y_low, y_high]) = (digits(b, x), digits(b, y));
    let lowest = b.int_mul(x_low, y_low);
    let carry = b.with_bits(Op::ShiftRight, lowest, 16);
    let first = plus_product(b, carry, x_high, y_low);
    let [first_low, first_high] = digits(b, first);
    let second = plus_product(b, first_low, x_low, y_high);
    let [_, second_high] = digits(b, second);
    let carries = b.int_add(first_high, second_high);
    plus_product(b, carries, x_high, y_high)
}

/// None for a function that neither packs nor unpacks.
pub fn packing(b: &mut Builder, name: &str, x: &[Value]) -> Option<Words> {
    let (width, is_signed) = (if name.ends_with("4x8") { 8 } else { 16 }, name.contains("Snorm"));
    let (most, least) = ((1u32 << (width - u32::from(is_signed))) as f32 - 1.0, if is_signed { -1.0 } else { 0.0 });
    let positions = (0..32).step_by(width as usize);
    Some(match name {
        "packHalf2x16" => [b.op(Op::ToHalves, x)][..].into(),
        "unpackHalf2x16" => [false, true].into_iter().map(|is_high| b.op(Op::FromHalf { is_high }, x)).collect(),
        _ if name.starts_with("pack") => {
            let packed = x.iter().zip(positions).fold(Value::FALSE, |packed, (&x, position)| {
                let x = b.with_float(Op::Greater, x, least);
                let x = b.with_float(Op::Lesser, x, 1.0);
                let scaled = b.with_float(Op::Mul, x, most);
                let rounded = b.op(Op::RoundEven, &[scaled]);
                let whole = b.op(Op::FloatToInt, &[rounded]);
                let field = b.with_bits(Op::And, whole, (1 << width) - 1);
                let field = b.with_bits(Op::ShiftLeft, field, position);
                b.or(packed, field)
            });
            [packed][..].into()
        }
        _ if name.starts_with("unpack") => {
            let unpack = |position: u32| {
                let top = b.with_bits(Op::ShiftLeft, x[0], 32 - width - position);
                let field = b.with_bits(if is_signed { Op::ShiftRightSigned } else { Op::ShiftRight }, top, 32 - width);
                let scaled = b.op(Op::IntToFloat, &[field]);
                let number = b.with_float(Op::Div, scaled, most);
                if is_signed { b.with_float(Op::Greater, number, least) } else { number }
            };
            positions.map(unpack).collect()
        }
        _ => return None,
    })
}
