//! Follows a NaN in a pixel's colour back to what made it.

use fragloom_base::Diagnostic;
use glam::UVec2;

use super::{Run, Tracer, Word, place_in_square};
use crate::ir::{Buffer, Op, Origin, Program, Value};
use crate::lower::{Lowered, Uniforms};
use crate::maths::Maths;

/// A few seconds' worth.
const MAX_STEPS: u64 = 50_000_000;

pub struct FirstNan {
    pub diagnostic: Diagnostic,
    /// The buffer and the byte offset, if it was already NaN when it was read from a texture.
    pub read: Option<(Buffer, u32)>,
}

/// None if the colour has no NaN, or the pixel takes too long to follow.
pub fn first_nan(lowered: &Lowered, buffers: &[&[u8]], pixel: UVec2) -> Option<FirstNan> {
    let Lowered { program, origins, colour, .. } = lowered;
    let mut run = Run::new(program, buffers, Causes(program), MAX_STEPS);
    run.main(pixel).ok()?;
    let original = |value: Value| if program[value].op == Op::Copy { program[value].operands()[0] } else { value };
    let channels = colour.map(|channel| run.values[original(channel).index()][place_in_square(pixel)]);
    let mut nans = channels.iter().filter(|channel| is_nan(channel.bits)).peekable();
    nans.peek()?;
    let cause = nans.find_map(|channel| channel.mark).unwrap_or(Cause::BITS);
    let place = cause.origins.into_iter().find_map(|origin| origins.location(origin));
    let read = match cause.op {
        Op::Fetch { buffer: Uniforms::BUFFER | Buffer::CONSTANTS, .. } => None,
        Op::Fetch { buffer, .. } => Some((buffer, cause.operands[0])),
        _ => None,
    };
    let diagnostic = Diagnostic::warning(format!("the NaN starts here: {}", cause.explanation())).at(place);
    Some(FirstNan { diagnostic, read })
}

/// The operation that made a NaN, or that read a word which may hold one.
#[derive(Clone, Copy)]
struct Cause {
    op: Op,
    operands: [u32; 3],
    /// Its own, and then those of the calls round it, as it may lie in a function of fragloom's.
    origins: [Origin; 4],
}

struct Causes<'a>(&'a Program);

fn is_nan(bits: u32) -> bool {
    f32::from_bits(bits).is_nan()
}

impl Tracer for Causes<'_> {
    type Mark = Option<Cause>;

    fn mark(&self, value: Value, operands: &[Word<Self::Mark>], result: u32, callers: &[Origin]) -> Self::Mark {
        use Op::*;
        let node = &self.0[value];
        let own = |op| {
            let mut origins = [node.origin; 4];
            origins[1..].iter_mut().zip(callers.iter().rev()).for_each(|(origin, caller)| *origin = *caller);
            Cause { op, operands: [0, 1, 2].map(|index| operands.get(index).map_or(0, |word| word.bits)), origins }
        };
        match node.op {
            Fetch { .. } => Some(own(node.op)),
            // A true condition has the bits of a NaN too.
            Constant(_) => (is_nan(result) && value != Value::TRUE).then(|| own(node.op)),
            Select => operands[if operands[0].bits != 0 { 1 } else { 2 }].mark,
            And | AndNot | Or | Xor | ShiftLeft | ShiftRight | Bytes(_) | FromHalf { .. } | ToHalves => {
                operands.iter().filter(|word| is_nan(word.bits)).chain(operands).find_map(|word| word.mark)
            }
            _ if !is_nan(result) || !gives_float(node.op) => None,
            op => Some(match operands.iter().find(|word| is_nan(word.bits)) {
                Some(nan) => nan.mark.unwrap_or_else(|| own(Cause::BITS.op)),
                None => own(op),
            }),
        }
    }
}

fn gives_float(op: Op) -> bool {
    use Maths::*;
    match op {
        Op::Maths(maths) => !matches!(maths, UintDiv | UintRem | IntRem | UintLess | FloatToSigned | FloatToUint),
        Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Sqrt | Op::MulAdd { .. } => true,
        Op::Lesser | Op::Greater | Op::Min | Op::Max => true,
        _ => matches!(op, Op::Floor | Op::Ceil | Op::Trunc | Op::RoundEven | Op::DifferenceX | Op::DifferenceY),
    }
}

impl Cause {
    /// For a NaN that no operation on floats made.
    const BITS: Self = Self { op: Op::Copy, operands: [0; 3], origins: [Origin(0); 4] };

    fn explanation(&self) -> String {
        let [x, y, z] = self.operands.map(|bits| match f32::from_bits(bits) {
            f32::INFINITY => "infinity".to_owned(),
            f32::NEG_INFINITY => "-infinity".to_owned(),
            0.0 => "0".to_owned(),
            number => format!("{number:?}").trim_end_matches(".0").to_owned(),
        });
        match self.op {
            Op::Fetch { buffer: Uniforms::BUFFER, .. } => "a uniform is NaN".to_owned(),
            Op::Constant(_) | Op::Fetch { buffer: Buffer::CONSTANTS, .. } => "a constant works out as NaN".to_owned(),
            Op::Fetch { .. } => "the texture that is read holds NaN".to_owned(),
            Op::Add => format!("{x} is added to {y}"),
            Op::Sub | Op::DifferenceX | Op::DifferenceY => format!("{y} is taken from {x}"),
            Op::Mul => format!("{x} is multiplied by {y}"),
            Op::MulAdd { .. } if (f32::from_bits(self.operands[0]) * f32::from_bits(self.operands[1])).is_nan() => {
                format!("{x} is multiplied by {y}")
            }
            Op::MulAdd { .. } => format!("an infinite product cancels {z}"),
            Op::Div => format!("{x} is divided by {y}"),
            Op::Sqrt => format!("the square root of {x} is taken"),
            Op::Maths(Maths::Log2) => format!("the logarithm of {x} is taken"),
            Op::Maths(Maths::Pow) => format!("{x}, which is negative, is raised to the power {y}"),
            Op::Maths(Maths::Acos) => format!("a sine or cosine of {x} has no angle"),
            Op::Maths(Maths::Atan2) => format!("the slope of {x} over {y} has no angle"),
            Op::Maths(Maths::Sin | Maths::Cos | Maths::Tan) => format!("an angle is {x}"),
            _ => "a constant, or the bits of an integer, stand for NaN".to_owned(),
        }
    }
}
