//! Formulas are written once against this trait, and then serve both to make code and to compute numbers.

use super::{Op, Relation};
use crate::maths::Maths;

macro_rules! shorthands {
    ($($name:ident($($operand:ident),*) = $op:expr;)*) => {$(
        fn $name(&mut self, $($operand: Self::Word),*) -> Self::Word {
            self.op($op, &[$($operand),*])
        }
    )*};
}

pub trait Arithmetic {
    type Word: Copy;

    fn constant(&mut self, bits: u32) -> Self::Word;
    fn op(&mut self, op: Op, operands: &[Self::Word]) -> Self::Word;

    fn float(&mut self, number: f32) -> Self::Word {
        self.constant(number.to_bits())
    }

    fn int(&mut self, number: i32) -> Self::Word {
        self.constant(number.cast_unsigned())
    }

    /// An operation whose second operand is a constant float.
    fn with_float(&mut self, op: Op, first: Self::Word, second: f32) -> Self::Word {
        self.with_bits(op, first, second.to_bits())
    }

    fn with_bits(&mut self, op: Op, first: Self::Word, second: u32) -> Self::Word {
        let second = self.constant(second);
        self.op(op, &[first, second])
    }

    fn not(&mut self, bits: Self::Word) -> Self::Word {
        self.with_bits(Op::Xor, bits, u32::MAX)
    }

    shorthands! {
        add(a, b) = Op::Add;
        sub(a, b) = Op::Sub;
        mul(a, b) = Op::Mul;
        div(a, b) = Op::Div;
        mul_add(a, b, c) = Op::MUL_ADD;
        neg(a) = Op::Maths(Maths::Neg);
        abs(a) = Op::Maths(Maths::Abs);
        min(a, b) = Op::Min;
        max(a, b) = Op::Max;
        sqrt(a) = Op::Sqrt;
        floor(a) = Op::Floor;
        less(a, b) = Op::Compare(Relation::Less);
        int_add(a, b) = Op::IntAdd;
        int_sub(a, b) = Op::IntSub;
        int_mul(a, b) = Op::IntMul;
        and(a, b) = Op::And;
        or(a, b) = Op::Or;
        xor(a, b) = Op::Xor;
        select(condition, a, b) = Op::Select;
    }
}

/// Computes at once.
pub struct Numbers;

impl Arithmetic for Numbers {
    type Word = u32;

    fn constant(&mut self, bits: u32) -> u32 {
        bits
    }

    fn op(&mut self, op: Op, operands: &[u32]) -> u32 {
        op.evaluate(operands).expect("a formula depends on its operands alone")
    }
}
