//! Operations that no instruction does, written in those that instructions do.

use crate::ir::{Arithmetic, Op};

pub const SIGN: u32 = 1 << 31;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Maths {
    Neg,
    Abs,
    /// As on a GPU, it ignores an operand that is NaN. Two NaNs give infinity, which saves an instruction.
    Min,
    Max,
}

impl Maths {
    pub fn arity(self) -> usize {
        match self {
            Self::Neg | Self::Abs => 1,
            Self::Min | Self::Max => 2,
        }
    }

    /// As [`Op::cost`].
    pub fn cost(self) -> u32 {
        1
    }

    pub fn expand<A: Arithmetic>(self, a: &mut A, operands: &[A::Word]) -> A::Word {
        let x = operands[0];
        match self {
            Self::Neg => a.with_bits(Op::Xor, x, SIGN),
            Self::Abs => a.with_bits(Op::And, x, !SIGN),
            Self::Min | Self::Max => {
                let (pick, worst) =
                    if self == Self::Min { (Op::Lesser, f32::INFINITY) } else { (Op::Greater, -f32::INFINITY) };
                let number = a.with_float(pick, operands[1], worst);
                a.op(pick, &[x, number])
            }
        }
    }
}
