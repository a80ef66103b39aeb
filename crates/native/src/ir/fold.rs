//! Simplifies each operation as it is made.
//!
//! A result keeps its bits, except that, as on a GPU, a zero may change its sign, a denormal may be left as it is, and a
//! product with a constant zero, or a value less itself, is zero even for a NaN. So nothing is fused or regrouped here: a
//! hash of the same number must be the same wherever it is computed. A small constant power becomes products, as it does
//! in drivers.

use super::{Arithmetic, Buffer, Builder, Op, Relation, Value};
use crate::maths::{Maths, SIGN};

const ONE: u32 = 1f32.to_bits();
const MINUS_ONE: u32 = ONE | SIGN;
const NEG: Op = Op::Maths(Maths::Neg);
const ABS: Op = Op::Maths(Maths::Abs);

impl Builder {
    pub(super) fn folded(&mut self, op: Op, mut operands: [Value; 3]) -> Value {
        if let Some(shorter) = self.as_constant(operands[1]).and_then(|bits| self.shortcut(op, operands[0], bits)) {
            return shorter;
        }
        if op == Op::Mul && operands[..2].contains(&Value::FALSE) {
            return Value::FALSE;
        }
        if let [Some(a), Some(b), Some(c)] = operands.map(|operand| self.as_constant(operand))
            && let Some(bits) = self.evaluated(op, [a, b, c])
        {
            return self.constant(bits);
        }
        let rank = |value: Value| (self.as_constant(value).is_some(), value);
        if (op.commutes() || matches!(op, Op::MulAdd { .. })) && rank(operands[0]) > rank(operands[1]) {
            operands.swap(0, 1);
        }
        let simpler = self.simpler_float(op, operands).or_else(|| self.simpler_bits(op, operands));
        simpler.unwrap_or_else(|| match op {
            Op::Maths(maths) if self.expands => maths.expand(self, &operands[..op.arity()]),
            _ => self.intern(op, operands),
        })
    }

    fn evaluated(&self, op: Op, operands: [u32; 3]) -> Option<u32> {
        match op {
            Op::Fetch { buffer: Buffer::CONSTANTS, word } => {
                Buffer::fetch(bytemuck::cast_slice(&self.program.constants), operands[0], word)
            }
            _ => op.evaluate(&operands[..op.arity()]),
        }
    }

    fn simpler_float(&mut self, op: Op, [x, y, z]: [Value; 3]) -> Option<Value> {
        let [a, b, c] = [x, y, z].map(|operand| self.as_constant(operand));
        let [minus_x, minus_y, minus_z] =
            [x, y, z].map(|operand| self.operand_of(NEG, operand).or(self.flipped(operand, SIGN)));
        Some(match (op, b) {
            (Op::Add | Op::Sub, Some(0 | SIGN)) | (Op::Mul, Some(ONE)) => x,
            (Op::Mul, Some(0 | SIGN)) => Value::FALSE,
            (Op::Sub, _) if x == y => Value::FALSE,
            (Op::Mul, Some(MINUS_ONE)) => self.neg(x),
            (Op::Sub, _) if a == Some(0) => self.neg(y),
            (Op::Add, _) if minus_y.is_some() => self.sub(x, minus_y?),
            (Op::Add, _) if minus_x.is_some() => self.sub(y, minus_x?),
            (Op::Sub, _) if minus_y.is_some() => self.add(x, minus_y?),
            (Op::Mul | Op::Div, _) if minus_x.is_some() && (minus_y.is_some() || self.is_steady(y)) => {
                let y = self.neg(y);
                self.op(op, &[minus_x?, y])
            }
            // Dialects raise a divisor of zero to the least denormal for llvmpipe's sake, and here that is zero still.
            (Op::Div, _) if self.node(y).op == Op::UintMax && self.as_constant(self.node(y).operands[1]) == Some(1) => {
                self.div(x, self.node(y).operands[0])
            }
            (Op::Div, Some(bits)) if bits << 9 == 0 && f32::from_bits(bits).recip().is_normal() => {
                self.with_float(Op::Mul, x, f32::from_bits(bits).recip())
            }
            (Op::MulAdd { negates_product, negates_addend }, _) => {
                let signs = |product: bool, addend: bool| Op::MulAdd {
                    negates_product: negates_product ^ product,
                    negates_addend: negates_addend ^ addend,
                };
                let exact = |(a, b): (u32, u32)| {
                    let [a, b] = [a, b].map(f32::from_bits);
                    f64::from(a) * f64::from(b) == f64::from(a * b)
                };
                if matches!(b, Some(0 | SIGN | ONE | MINUS_ONE))
                    || matches!(c, Some(0 | SIGN))
                    || a.zip(b).is_some_and(exact)
                {
                    let product = self.mul(x, y);
                    let product = if negates_product { self.neg(product) } else { product };
                    self.op(if negates_addend { Op::Sub } else { Op::Add }, &[product, z])
                } else if minus_x.or(minus_y).or(minus_z).is_some() {
                    let op = signs(minus_x.is_some() ^ minus_y.is_some(), minus_z.is_some());
                    self.op(op, &[minus_x.unwrap_or(x), minus_y.unwrap_or(y), minus_z.unwrap_or(z)])
                } else {
                    return None;
                }
            }
            (NEG, _) => minus_x?,
            (ABS, _) => self.abs(minus_x.or(self.operand_of(ABS, x))?),
            (Op::Min | Op::Max, _) if x == y => x,
            (Op::Min | Op::Max, _) if self.is_number(x) || self.is_number(y) => {
                let pick = if op == Op::Min { Op::Lesser } else { Op::Greater };
                self.op(pick, &if self.is_number(y) { [x, y] } else { [y, x] })
            }
            (Op::Floor | Op::Ceil | Op::Trunc | Op::RoundEven, _) => {
                matches!(self.node(x).op, Op::Floor | Op::Ceil | Op::Trunc | Op::RoundEven | Op::IntToFloat)
                    .then_some(x)?
            }
            (Op::Maths(Maths::UintToFloat), _) if self.lacks_top_bit(x) => self.op(Op::IntToFloat, &[x]),
            (Op::Compare(Relation::Equal), _) if x == y && self.is_number(x) => Value::TRUE,
            (Op::FloatToInt | Op::Maths(Maths::FloatToSigned), _) => self.op(op, &[self.operand_of(Op::Trunc, x)?]),
            (Op::DifferenceX | Op::DifferenceY, _) if self.is_steady(x) => Value::FALSE,
            _ => return None,
        })
    }

    fn simpler_bits(&mut self, op: Op, [x, y, z]: [Value; 3]) -> Option<Value> {
        use Op::*;
        let [a, b, c] = [x, y, z].map(|operand| self.as_constant(operand));
        let [not_x, not_y] = [x, y].map(|operand| self.flipped(operand, u32::MAX));
        let inner = *self.node(x);
        Some(match (op, b) {
            (IntAdd | Or | Xor | ShiftLeft | ShiftRight | ShiftRightSigned, Some(0)) => x,
            (And | UintMin, Some(u32::MAX)) | (IntMul | IntDiv, Some(1)) => x,
            (And | AndNot | IntMul, Some(0)) | (Or, Some(u32::MAX)) => y,
            (And | Or | IntMin | IntMax | UintMin | UintMax, _) if x == y => x,
            (IntSub | Xor | AndNot | IntLess, _) if x == y => Value::FALSE,
            (IntEqual, _) if x == y => Value::TRUE,
            (IntSub, Some(bits)) => self.with_bits(IntAdd, x, bits.wrapping_neg()),
            (IntMul, Some(bits)) if bits.is_power_of_two() => self.with_bits(ShiftLeft, x, bits.ilog2()),
            (IntAdd | IntMul | And | Or | Xor, Some(_))
                if inner.op == op && self.as_constant(inner.operands[1]).is_some() =>
            {
                let both = self.op(op, &[inner.operands[1], y]);
                self.op(op, &[inner.operands[0], both])
            }
            (Xor, Some(u32::MAX)) => match inner.op {
                Compare(relation) => self.op(Compare(relation.negated()), inner.operands()),
                _ => return None,
            },
            (And, None) if not_x.is_some() => self.op(AndNot, &[not_x?, y]),
            (And, None) if not_y.is_some() => self.op(AndNot, &[not_y?, x]),
            (AndNot, _) if a.is_some() || not_x.is_some() || b == Some(u32::MAX) => {
                let not_x = self.not(x);
                self.and(not_x, y)
            }
            (Select, _) if a == Some(u32::MAX) || y == z || z == Value::UNUSED => y,
            (Select, _) if a == Some(0) || y == Value::UNUSED => z,
            (Select, _) if not_x.is_some() => self.select(not_x?, z, y),
            (Select, _) if c == Some(0) => self.and(x, y),
            (Select, Some(0)) => self.op(AndNot, &[x, z]),
            (Select, Some(u32::MAX)) => self.or(x, z),
            (NoLane, _) if self.is_steady(x) => self.not(x),
            _ => return None,
        })
    }

    /// A shorter formula for a costly operation whose second operand is constant.
    fn shortcut(&mut self, op: Op, x: Value, bits: u32) -> Option<Value> {
        Some(match op {
            Op::Maths(Maths::Pow) => self.multiplied_out(x, f32::from_bits(bits))?,
            Op::Maths(Maths::UintDiv) if bits.is_power_of_two() => self.with_bits(Op::ShiftRight, x, bits.ilog2()),
            Op::Maths(Maths::UintRem) if bits.is_power_of_two() => self.with_bits(Op::And, x, bits - 1),
            Op::IntDiv if bits.is_power_of_two() && bits != SIGN => {
                let is_negative = self.with_bits(Op::ShiftRightSigned, x, 31);
                let towards_zero = self.with_bits(Op::And, is_negative, bits - 1);
                let raised = self.int_add(x, towards_zero);
                self.with_bits(Op::ShiftRightSigned, raised, bits.ilog2())
            }
            _ => return None,
        })
    }

    /// A power in whole numbers and halves. Up to 128, that takes under half of the general formula's operations.
    fn multiplied_out(&mut self, x: Value, power: f32) -> Option<Value> {
        (power.abs() <= 128.0 && (2.0 * power).fract() == 0.0).then_some(())?;
        let (whole, one) = (power.abs() as u32, self.float(1.0));
        let product = (0..u8::BITS).rev().fold(one, |product, bit| {
            let square = self.mul(product, product);
            if whole >> bit & 1 == 1 { self.mul(square, x) } else { square }
        });
        let root = if power.fract() == 0.0 { one } else { self.sqrt(x) };
        let product = self.mul(product, root);
        Some(if power < 0.0 { self.div(one, product) } else { product })
    }

    /// Whether an integer is known to be under 2^31.
    fn lacks_top_bit(&self, value: Value) -> bool {
        let node = self.node(value);
        match (node.op, self.as_constant(node.operands[1])) {
            (Op::And, Some(mask)) => mask < SIGN,
            (Op::ShiftRight, Some(count)) => count > 0,
            _ => false,
        }
    }

    fn operand_of(&self, op: Op, value: Value) -> Option<Value> {
        Some(self.node(value)).filter(|node| node.op == op).map(|node| node.operands[0])
    }

    /// What a value is made from by flipping these bits.
    fn flipped(&self, value: Value, bits: u32) -> Option<Value> {
        self.operand_of(Op::Xor, value).filter(|_| self.as_constant(self.node(value).operands[1]) == Some(bits))
    }

    /// Whether a new value can be seen never to be NaN, from what is known of its operands.
    pub(super) fn excludes_nan(&self, op: Op, operands: [Value; 3]) -> bool {
        let [x, y, z] = operands;
        let (is_number, constant) = (|value| self.is_number(value), || self.as_constant(y).map(f32::from_bits));
        match op {
            Op::Constant(bits) => !f32::from_bits(bits).is_nan(),
            Op::IntToFloat => true,
            Op::Lesser | Op::Greater => is_number(y),
            Op::Floor | Op::Ceil | Op::Trunc | Op::RoundEven | NEG | ABS => is_number(x),
            Op::Xor => self.as_constant(y) == Some(SIGN) && is_number(x),
            Op::And => self.as_constant(y) == Some(!SIGN) && is_number(x),
            // Only infinities that cancel, or one that meets a zero, make a new NaN.
            Op::Add | Op::Sub => constant().is_some_and(f32::is_finite) && is_number(x),
            Op::Mul => constant().is_some_and(f32::is_normal) && is_number(x),
            Op::Select => is_number(y) && is_number(z),
            _ => false,
        }
    }
}
