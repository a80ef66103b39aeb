//! The functions that take each component by itself.

use std::f32::consts::{FRAC_PI_2, LN_2, LOG2_E};

use fragloom_glsl::types::Scalar::{self, Float, Int, Uint};

use crate::ir::{Arithmetic, Builder, Op, Relation, Value};
use crate::lower::operators::on_scalars;
use crate::maths::{Maths, SIGN};

/// `c - a * b`
pub const MUL_SUBTRACTED: Op = Op::MulAdd { negates_product: true, negates_addend: false };

/// `scalar` is that of the first argument. None for a function of another kind.
pub fn call(b: &mut Builder, name: &str, scalar: Scalar, arguments: &[Value]) -> Option<Value> {
    if let Some(op) = operation(name, scalar, arguments.len()) {
        return Some(b.op(op, arguments));
    }
    let (one, zero) = (b.float(1.0), Value::FALSE);
    Some(match (name, arguments) {
        ("radians", &[x]) => b.with_float(Op::Mul, x, 1f32.to_radians()),
        ("degrees", &[x]) => b.with_float(Op::Mul, x, 1f32.to_degrees()),
        ("atan", &[x]) => b.op(Op::Maths(Maths::Atan2), &[x, one]),
        ("asin", &[x]) => odd(b, x, |b, size| {
            let (right_angle, rest) = (b.float(FRAC_PI_2), b.op(Op::Maths(Maths::Acos), &[size]));
            b.sub(right_angle, rest)
        }),
        ("exp", &[x]) => exp(b, x, 1.0),
        ("log", &[x]) => log(b, x),
        ("sinh" | "cosh", &[x]) => {
            let (rising, falling) = (exp(b, x, 1.0), exp(b, x, -1.0));
            let twice = if name == "sinh" { b.sub(rising, falling) } else { b.add(rising, falling) };
            b.with_float(Op::Mul, twice, 0.5)
        }
        // In this form, an overflow gives 1.
        ("tanh", &[x]) => {
            let (power, two) = (exp(b, x, 2.0), b.float(2.0));
            let divisor = b.add(power, one);
            let shortfall = b.div(two, divisor);
            b.sub(one, shortfall)
        }
        ("asinh", &[x]) => odd(b, x, |b, size| area(b, size, 1.0)),
        ("acosh", &[x]) => area(b, x, -1.0),
        ("atanh", &[x]) => {
            let (above, below) = (b.add(one, x), b.sub(one, x));
            let ratio = b.div(above, below);
            let twice = log(b, ratio);
            b.with_float(Op::Mul, twice, 0.5)
        }
        ("inversesqrt", &[x]) => {
            let root = b.sqrt(x);
            b.div(one, root)
        }
        ("abs", &[x]) => {
            let negated = b.int_sub(zero, x);
            b.op(Op::IntMax, &[x, negated])
        }
        ("sign", &[x]) => {
            let [below, above] = ["<", ">"].map(|relation| on_scalars(b, scalar, x, relation, zero));
            let sign = b.int_sub(below, above);
            if scalar == Float { b.op(Op::IntToFloat, &[sign]) } else { sign }
        }
        ("fract", &[x]) => {
            let whole = b.floor(x);
            b.sub(x, whole)
        }
        // Fused, it would be just below zero for many a multiple of the period.
        ("mod", &[x, period]) => {
            let periods = b.div(x, period);
            let whole = b.floor(periods);
            let passed = b.mul(whole, period);
            b.sub(x, passed)
        }
        ("clamp", &[x, low, high]) => {
            let raised = call(b, "max", scalar, &[x, low])?;
            call(b, "min", scalar, &[raised, high])?
        }
        // This form is exact at both ends.
        ("mix", &[x, y, share]) => {
            let kept = b.op(MUL_SUBTRACTED, &[share, x, x]);
            b.mul_add(share, y, kept)
        }
        ("step", &[edge, x]) => {
            let has_passed = b.op(Op::Compare(Relation::LessOrEqual), &[edge, x]);
            b.and(has_passed, one)
        }
        ("smoothstep", &[from, to, x]) => smoothstep(b, from, to, x),
        ("isnan", &[x]) => b.op(Op::Compare(Relation::NotEqual), &[x, x]),
        ("isinf", &[x]) => {
            let size = b.abs(x);
            b.with_float(Op::Compare(Relation::Equal), size, f32::INFINITY)
        }
        ("floatBitsToInt" | "floatBitsToUint" | "intBitsToFloat" | "uintBitsToFloat", &[x]) => x,
        ("interpolateAtCentroid" | "interpolateAtSample", _) => arguments[0],
        ("noise1" | "noise2" | "noise3" | "noise4", _) => zero,
        ("not", &[x]) => b.not(x),
        ("lessThan", &[x, y]) => on_scalars(b, scalar, x, "<", y),
        ("lessThanEqual", &[x, y]) => on_scalars(b, scalar, x, "<=", y),
        ("greaterThan", &[x, y]) => on_scalars(b, scalar, x, ">", y),
        ("greaterThanEqual", &[x, y]) => on_scalars(b, scalar, x, ">=", y),
        ("equal", &[x, y]) => on_scalars(b, scalar, x, "==", y),
        ("notEqual", &[x, y]) => on_scalars(b, scalar, x, "!=", y),
        ("fwidth" | "fwidthFine" | "fwidthCoarse", &[x]) => {
            let [across, up] = [Op::DifferenceX, Op::DifferenceY].map(|op| b.op(op, &[x])).map(|slope| b.abs(slope));
            b.add(across, up)
        }
        _ => return None,
    })
}

/// The functions that are just one operation.
fn operation(name: &str, scalar: Scalar, arguments: usize) -> Option<Op> {
    Some(match (name, scalar) {
        ("sin", _) => Op::Maths(Maths::Sin),
        ("cos", _) => Op::Maths(Maths::Cos),
        ("tan", _) => Op::Maths(Maths::Tan),
        ("acos", _) => Op::Maths(Maths::Acos),
        ("atan", _) if arguments == 2 => Op::Maths(Maths::Atan2),
        ("exp2", _) => Op::Maths(Maths::Exp2),
        ("log2", _) => Op::Maths(Maths::Log2),
        ("pow", _) => Op::Maths(Maths::Pow),
        ("sqrt", _) => Op::Sqrt,
        ("floor", _) => Op::Floor,
        ("ceil", _) => Op::Ceil,
        ("trunc", _) => Op::Trunc,
        ("round" | "roundEven", _) => Op::RoundEven,
        ("fma", _) => Op::MUL_ADD,
        ("matrixCompMult", _) => Op::Mul,
        ("abs", Float) => Op::Maths(Maths::Abs),
        ("min", Float) => Op::Min,
        ("max", Float) => Op::Max,
        ("min", Int) => Op::IntMin,
        ("max", Int) => Op::IntMax,
        ("min", Uint) => Op::UintMin,
        ("max", Uint) => Op::UintMax,
        ("dFdx" | "dFdxFine" | "dFdxCoarse", _) => Op::DifferenceX,
        ("dFdy" | "dFdyFine" | "dFdyCoarse", _) => Op::DifferenceY,
        _ => return None,
    })
}

/// `e^(rate * x)`
fn exp(b: &mut Builder, x: Value, rate: f32) -> Value {
    let exponent = b.with_float(Op::Mul, x, rate * LOG2_E);
    b.op(Op::Maths(Maths::Exp2), &[exponent])
}

fn log(b: &mut Builder, x: Value) -> Value {
    let binary = b.op(Op::Maths(Maths::Log2), &[x]);
    b.with_float(Op::Mul, binary, LN_2)
}

/// `log(x + sqrt(x² + shift))`
fn area(b: &mut Builder, x: Value, shift: f32) -> Value {
    let shift = b.float(shift);
    let square = b.mul_add(x, x, shift);
    let root = b.sqrt(square);
    let sum = b.add(x, root);
    log(b, sum)
}

/// A function that changes its sign with its argument, from its positive half.
fn odd(b: &mut Builder, x: Value, half: impl FnOnce(&mut Builder, Value) -> Value) -> Value {
    let (size, sign) = (b.abs(x), b.with_bits(Op::And, x, SIGN));
    let result = half(b, size);
    b.xor(result, sign)
}

/// The edges are seldom a pixel's own, so their reciprocal is seldom worked out for each.
fn smoothstep(b: &mut Builder, from: Value, to: Value, x: Value) -> Value {
    let [one, two, three] = [1.0, 2.0, 3.0].map(|number| b.float(number));
    let (width, distance) = (b.sub(to, from), b.sub(x, from));
    let scale = b.div(one, width);
    let share = b.mul(distance, scale);
    let share = b.max(share, Value::FALSE);
    let share = b.min(share, one);
    let (square, slope) = (b.mul(share, share), b.op(MUL_SUBTRACTED, &[two, share, three]));
    b.mul(square, slope)
}
