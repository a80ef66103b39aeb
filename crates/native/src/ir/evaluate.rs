//! What each operation gives for one pixel. Machine code gives the same bits, but for which NaN a NaN is.

use half::f16;

use super::{Buffer, Numbers, Op, Relation};

fn flushed(number: f32) -> f32 {
    if number.is_subnormal() { 0f32.copysign(number) } else { number }
}

impl Op {
    /// None if it depends on more than its operands.
    pub fn evaluate(self, operands: &[u32]) -> Option<u32> {
        let [a, b, c] = [0, 1, 2].map(|index| operands.get(index).copied().unwrap_or(0));
        let [x, y, z] = [a, b, c].map(|bits| flushed(f32::from_bits(bits)));
        let [i, j] = [a, b].map(u32::cast_signed);
        let float = |number: f32| flushed(number).to_bits();
        let truth = |holds: bool| if holds { u32::MAX } else { 0 };
        let negated_if = |is_negated: bool, number: f32| if is_negated { -number } else { number };
        Some(match self {
            Self::Constant(bits) => bits,
            Self::Copy => a,
            Self::NoLane => !a,
            Self::Maths(maths) => maths.expand(&mut Numbers, operands),
            Self::Add => float(x + y),
            Self::Sub => float(x - y),
            Self::Mul => float(x * y),
            Self::Div => float(x / y),
            Self::Sqrt => float(x.sqrt()),
            Self::MulAdd { negates_product, negates_addend } => {
                float(negated_if(negates_product, x).mul_add(y, negated_if(negates_addend, z)))
            }
            Self::Min | Self::Max if y.is_nan() => a,
            Self::Lesser | Self::Min => float(if x < y { x } else { y }),
            Self::Greater | Self::Max => float(if x > y { x } else { y }),
            Self::Floor => float(x.floor()),
            Self::Ceil => float(x.ceil()),
            Self::Trunc => float(x.trunc()),
            Self::RoundEven => float(x.round_ties_even()),
            Self::Compare(Relation::Less) => truth(x < y),
            Self::Compare(Relation::LessOrEqual) => truth(x <= y),
            Self::Compare(Relation::Equal) => truth(x == y),
            Self::Compare(negation) => !Self::Compare(negation.negated()).evaluate(operands)?,
            Self::IntAdd => a.wrapping_add(b),
            Self::IntSub => a.wrapping_sub(b),
            Self::IntMul => a.wrapping_mul(b),
            Self::IntDiv => i.checked_div(j).unwrap_or(i32::MIN).cast_unsigned(),
            Self::IntMin => i.min(j).cast_unsigned(),
            Self::IntMax => i.max(j).cast_unsigned(),
            Self::UintMin => a.min(b),
            Self::UintMax => a.max(b),
            Self::IntLess => truth(i < j),
            Self::IntEqual => truth(a == b),
            Self::And => a & b,
            Self::AndNot => !a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::ShiftLeft => a.unbounded_shl(b),
            Self::ShiftRight => a.unbounded_shr(b),
            Self::ShiftRightSigned => i.unbounded_shr(b).cast_unsigned(),
            Self::Bytes(picks) => u32::from_le_bytes(picks.map(|pick| a.unbounded_shr(8 * u32::from(pick)) as u8)),
            Self::DotPairs => {
                (i32::from(i as i16) * i32::from(j as i16)).wrapping_add((i >> 16) * (j >> 16)).cast_unsigned()
            }
            Self::IntToFloat => float(i as f32),
            Self::FloatToInt => (if x.abs() < 2_147_483_648.0 { x as i32 } else { i32::MIN }).cast_unsigned(),
            Self::FromHalf { is_high } => float(f16::from_bits((a >> (16 * u32::from(is_high))) as u16).to_f32()),
            Self::ToHalves => u32::from(f16::from_f32(x).to_bits()) | u32::from(f16::from_f32(y).to_bits()) << 16,
            Self::Select => a & b | !a & c,
            Self::Given
            | Self::DifferenceX
            | Self::DifferenceY
            | Self::Fetch { .. }
            | Self::Kept(_)
            | Self::LaneX
            | Self::LaneY => {
                return None;
            }
        })
    }
}

impl Buffer {
    /// What [`Op::Fetch`] gives from these bytes. None if there are too few to be a buffer.
    pub fn fetch(bytes: &[u8], offset: u32, word: u8) -> Option<u32> {
        let start = bytes.len().checked_sub(Self::REACH)?.min(offset as usize) + 4 * usize::from(word);
        bytes[start..].first_chunk().copied().map(u32::from_le_bytes)
    }
}
