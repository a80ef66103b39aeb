//! GLSL's built-in functions.

mod bits;
mod components;
mod geometry;
mod textures;

use fragloom_glsl::ast::Expr;
use fragloom_glsl::types::{Direction, Scalar, Symbol};
use smallvec::SmallVec;

use super::Lowering;
use super::place::{Home, Operand, Place, Words, words_in};
use crate::ir::{Arithmetic, Value};

/// Whether a built-in function that is neither maths nor a derivative is one that can be lowered.
pub fn has_impure(name: &str) -> bool {
    name.starts_with("tex") || name.starts_with("noise")
}

impl Lowering<'_> {
    pub(super) fn call_built_in(&mut self, function: &Symbol, arguments: &[Expr]) -> Place {
        if function.parameters().first().is_some_and(|first| first.ty.has_opaque()) {
            return self.call_on_texture(function, arguments);
        }
        let (mut inputs, mut outputs) = (SmallVec::<[Operand; 3]>::new(), Vec::new());
        for (argument, parameter) in arguments.iter().zip(function.parameters()) {
            match parameter.ty.shape().filter(|_| parameter.direction == Direction::Out) {
                Some(shape) => outputs.push((self.evaluate(argument), shape)),
                None => inputs.push(self.operand(argument)),
            }
        }
        let (b, name) = (&mut self.b, &*function.name);
        let count = words_in(&function.ty);
        let of_component = |at: usize| -> Words { inputs.iter().map(|input| input.spread(at)).collect() };
        let scalar = inputs[0].shape.scalar;
        if !outputs.is_empty() {
            let pairs =
                Vec::from_iter((0..inputs[0].words.len()).map(|at| bits::with_outputs(b, name, &of_component(at))));
            let half = |index: usize| Words::from_iter(pairs.iter().map(|pair| pair[index]));
            for ((place, shape), index) in outputs.iter().zip(2 - outputs.len()..) {
                self.write_output(place, &Operand { shape: *shape, words: half(index) });
            }
            return Place::new(function.ty.clone(), Home::Values(half(0).into_iter().take(count).collect()));
        }
        let selects = name == "mix" && inputs[2].shape.scalar == Scalar::Bool;
        let words = geometry::call(b, name, &inputs).or_else(|| bits::packing(b, name, &inputs[0].words));
        let words = words.unwrap_or_else(|| {
            let mut component = |x: &[Value]| match selects {
                true => b.select(x[2], x[1], x[0]),
                false => components::call(b, name, scalar, x).unwrap_or_else(|| bits::call(b, name, scalar, x)),
            };
            (0..count).map(|at| component(&of_component(at))).collect()
        });
        Place::new(function.ty.clone(), Home::Values(words))
    }
}
