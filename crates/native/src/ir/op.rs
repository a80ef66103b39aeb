//! The operations. None has an effect or can fail, so each may run where its result is not needed.

use crate::maths::Maths;

/// Memory that a program can read, by its place in the list that it is run with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Buffer(pub u16);

impl Buffer {
    /// The program's own tables. It is not in the list.
    pub const CONSTANTS: Self = Self(u16::MAX);
    /// Where a kernel is told about its tiles. It is not in the list either.
    pub const TILING: Self = Self(u16::MAX - 1);
    /// A fetch may read this many bytes from its offset, so a buffer needs that many from its last item on.
    pub const REACH: usize = 16;
}

/// How two floats are compared. With a NaN the first three are false, and their negations true.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    Less,
    LessOrEqual,
    Equal,
    NotLess,
    NotLessOrEqual,
    NotEqual,
}

impl Relation {
    pub fn negated(self) -> Self {
        use Relation::*;
        [NotLess, NotLessOrEqual, NotEqual, Less, LessOrEqual, Equal][self as usize]
    }
}

/// Floats follow IEEE 754, rounding to even, except that denormal operands and results become zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Constant(u32),
    /// A step or a jump sets it.
    Given,
    /// Its operand. No finished program has one.
    Copy,
    /// It is written in the other operations before machine code is made.
    Maths(Maths),

    Add,
    Sub,
    Mul,
    Div,
    Sqrt,
    /// `a * b + c`, rounded once.
    MulAdd {
        negates_product: bool,
        negates_addend: bool,
    },
    /// `a < b ? a : b`
    Lesser,
    /// `a > b ? a : b`
    Greater,
    /// As on a GPU, these two ignore an operand that is NaN.
    Min,
    Max,
    Floor,
    Ceil,
    Trunc,
    RoundEven,
    Compare(Relation),

    IntAdd,
    IntSub,
    IntMul,
    /// Signed, towards zero. Overflow, and division by zero, give `i32::MIN`.
    IntDiv,
    IntMin,
    IntMax,
    UintMin,
    UintMax,
    IntLess,
    IntEqual,
    And,
    /// `!a & b`
    AndNot,
    Or,
    Xor,
    /// In each shift, a count of 32 or more moves every bit out.
    ShiftLeft,
    ShiftRight,
    ShiftRightSigned,
    /// For each byte of the result, from the lowest, the byte of the operand that it is; from 4 up, zero.
    Bytes([u8; 4]),
    /// The product of the signed low halves, plus that of the signed high halves.
    DotPairs,

    IntToFloat,
    /// Towards zero. NaN, and what does not fit, give `i32::MIN`.
    FloatToInt,
    /// The float that the low 16 bits, or the high ones, stand for.
    FromHalf {
        is_high: bool,
    },
    /// Two floats as halves, the first in the low bits.
    ToHalves,

    /// `a ? b : c`
    Select,
    /// In each square of two by two pixels, the float on the right less that on the left.
    DifferenceX,
    /// Likewise, the upper less the lower.
    DifferenceY,
    /// One of the four words from a byte offset, which is first lowered to leave [`Buffer::REACH`] bytes. Fetches with
    /// the same offset cost little more than one.
    Fetch {
        buffer: Buffer,
        word: u8,
    },

    /// Whether a condition fails in every lane, for a `When`. Only a kernel has this operation, and those below.
    NoLane,
    /// An entry of the column that is its operand, which must be the one that was last sought.
    Kept(u32),
    /// A lane's column in its group of pixels, as an integer.
    LaneX,
    LaneY,
}

impl Op {
    pub const MUL_ADD: Self = Self::MulAdd { negates_product: false, negates_addend: false };

    pub fn arity(self) -> usize {
        use Op::*;
        match self {
            Maths(maths) => maths.arity(),
            Constant(_) | Given | LaneX | LaneY => 0,
            Copy | Sqrt | Floor | Ceil | Trunc | RoundEven | Bytes(_) | IntToFloat | FloatToInt => 1,
            FromHalf { .. } | DifferenceX | DifferenceY | Fetch { .. } | NoLane | Kept(_) => 1,
            MulAdd { .. } | Select => 3,
            _ => 2,
        }
    }

    /// Roughly how long it takes, where an addition takes 1.
    pub fn cost(self) -> u32 {
        use Op::*;
        match self {
            Maths(maths) => maths.cost(),
            Constant(_) | Given | Copy | Kept(_) => 0,
            Min | Max => 2,
            DifferenceX | FromHalf { .. } => 3,
            Div | Sqrt | ToHalves | Fetch { word: 1.., .. } => 5,
            Fetch { .. } => 16,
            IntDiv => 24,
            _ => 1,
        }
    }

    pub fn commutes(self) -> bool {
        use Op::*;
        matches!(self, Add | Mul | Compare(Relation::Equal | Relation::NotEqual) | DotPairs)
            || matches!(self, IntAdd | IntMul | IntMin | IntMax | UintMin | UintMax | IntEqual | And | Or | Xor)
    }
}
