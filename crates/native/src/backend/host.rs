//! Joins a shader to the textures that it reads and to the one that it draws.

use std::sync::Arc;

use fragloom_plan::{Draw, Filter, Sampling, TextureId, TextureKind, Wrap};

use crate::ir::{Arithmetic, Builder, Op, Value};
use crate::lower::{self, Host, Lookup};
use crate::texture::{self, Layout, Reading, Sampler};

/// All that a draw's code depends on, besides its program.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Variant {
    target: Reading,
    /// Whether a discarded pixel stays as it was. Otherwise it becomes transparent.
    keeps_old_pixels: bool,
    inputs: Vec<(Arc<str>, Reading)>,
}

impl Variant {
    pub fn of(draw: &Draw, layout: impl Fn(TextureId) -> Option<Layout>) -> Option<Self> {
        let inputs = draw.textures.iter().map(|binding| {
            Some((Arc::clone(&binding.name), Reading::new(&layout(binding.texture)?, binding.sampling)))
        });
        let target = Reading::new(&layout(draw.target)?.drawable(), Sampling::new(Filter::Nearest, Wrap::Clamp));
        Some(Self { target, keeps_old_pixels: !draw.clear, inputs: inputs.collect::<Option<_>>()? })
    }
}

/// The kernel's textures are the draw's inputs, and then the slice that it draws, as that was before.
pub struct Bindings<'a> {
    variant: &'a Variant,
    pub reads_target: bool,
}

impl<'a> Bindings<'a> {
    pub fn new(variant: &'a Variant) -> Self {
        Self { variant, reads_target: false }
    }

    fn input(&self, sampler: lower::Sampler) -> Option<Sampler> {
        let index = sampler.0 as usize;
        self.variant.inputs.get(index).map(|(_, reading)| Sampler::new(index, *reading))
    }

    fn target(&self) -> Sampler {
        Sampler::new(self.variant.inputs.len(), self.variant.target)
    }
}

/// As in OpenGL, a sampler that nothing is bound to reads the first texture, or else is opaque black.
impl Host for Bindings<'_> {
    fn sampler(&mut self, name: &str, kind: TextureKind) -> lower::Sampler {
        let inputs = &self.variant.inputs;
        let index = inputs.iter().rposition(|(bound, _)| **bound == *name).unwrap_or(0);
        let fits = inputs.get(index).is_some_and(|(_, reading)| reading.kind == kind);
        lower::Sampler(if fits { index as u32 } else { u32::MAX })
    }

    fn sample(&mut self, b: &mut Builder, sampler: lower::Sampler, lookup: Lookup) -> [Value; 4] {
        let black = [0.0, 0.0, 0.0, 1.0].map(|channel| b.float(channel));
        let unbound = if let Lookup::Gather { channel, .. } = lookup { [black[channel]; 4] } else { black };
        self.input(sampler).map_or(unbound, |input| input.sample(b, lookup))
    }

    fn size(&mut self, b: &mut Builder, sampler: lower::Sampler, level: Value) -> [Value; 3] {
        let one = b.int(1);
        self.input(sampler).map_or([one; 3], |input| input.size(b, level))
    }

    fn levels(&mut self, b: &mut Builder, sampler: lower::Sampler) -> Value {
        let last = self.input(sampler).map_or(Value::FALSE, |input| input.last_level(b));
        b.with_bits(Op::IntAdd, last, 1)
    }

    fn query_level(&mut self, b: &mut Builder, sampler: lower::Sampler, place: [Value; 3]) -> [Value; 2] {
        self.input(sampler).map_or([Value::FALSE; 2], |input| input.query_level(b, place))
    }

    fn target_size(&mut self, b: &mut Builder) -> [Value; 2] {
        let [width, height, _] = self.target().top_size(b);
        [width, height]
    }

    fn output(&mut self, b: &mut Builder, colour: [Value; 4], is_discarded: Value, position: [Value; 2]) -> Vec<Value> {
        self.reads_target = self.variant.keeps_old_pixels && is_discarded != Value::FALSE;
        let pixel = position.map(|centre| b.op(Op::FloatToInt, &[centre]));
        let old = if self.reads_target { self.target().words(b, &pixel) } else { [Value::FALSE; 4] };
        let new = texture::encoded(b, self.variant.target.format, colour);
        new.into_iter().zip(old).map(|(new, old)| b.select(is_discarded, old, new)).collect()
    }
}
