//! Constructors, and the conversions between scalars that they make.

use fragloom_glsl::ast::Expr;
use fragloom_glsl::types::{Scalar, Shape, Type};

use super::Lowering;
use super::operators::on_scalars;
use super::place::{Home, Operand, Place, Words};
use crate::ir::{Arithmetic, Op, Value};
use crate::maths::Maths;

impl Lowering<'_> {
    pub(super) fn construct(&mut self, ty: Type, arguments: &[Expr]) -> Place {
        let (mut words, mut source) = (Words::new(), Shape::FLOAT);
        for argument in arguments {
            let part = self.evaluate(argument);
            let Some(shape) = ty.shape() else {
                words.extend(self.read(&part));
                continue;
            };
            let part = self.read_operand(&part);
            words.extend(self.converted(&part, shape.scalar));
            source = part.shape;
        }
        let Some(shape) = ty.shape() else { return Place::new(ty, Home::Values(words)) };
        let (rows, source_rows) = (usize::from(shape.rows), usize::from(source.rows));
        let one = self.b.float(1.0);
        let component = |at: usize| {
            let (column, row) = (at / rows, at % rows);
            let diagonal = |value| if column == row { value } else { Value::FALSE };
            match words[..] {
                [only] if shape.is_matrix() => diagonal(only),
                [only] => only,
                _ if shape.is_matrix() && source.is_matrix() => words
                    .get(column * source_rows + row)
                    .copied()
                    .filter(|_| row < source_rows)
                    .unwrap_or(diagonal(one)),
                _ => words[at],
            }
        };
        Operand { shape, words: (0..shape.components()).map(component).collect() }.into()
    }

    pub(super) fn converted(&mut self, operand: &Operand, to: Scalar) -> Words {
        use Scalar::{Bool, Float, Int, Uint};
        let (b, from) = (&mut self.b, operand.shape.scalar);
        let convert = |&word: &Value| match (from, to) {
            _ if from == to => word,
            (Bool, _) => b.with_bits(Op::And, word, super::uniforms::bits(1.0, to)),
            (_, Bool) => on_scalars(b, from, word, "!=", Value::FALSE),
            (Int, Float) => b.op(Op::IntToFloat, &[word]),
            (Uint, Float) => b.op(Op::Maths(Maths::UintToFloat), &[word]),
            (Float, Int) => b.op(Op::Maths(Maths::FloatToSigned), &[word]),
            (Float, Uint) => b.op(Op::Maths(Maths::FloatToUint), &[word]),
            _ => word,
        };
        operand.words.iter().map(convert).collect()
    }
}
