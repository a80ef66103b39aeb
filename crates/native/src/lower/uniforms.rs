//! Where each uniform lies in the buffer that a program reads them from.

use std::sync::Arc;

use fragloom_glsl::types::{Length, Scalar, Symbol, Type};
use fragloom_plan::{TextureKind, UniformValue};
use rustc_hash::FxHashMap;

use super::{Host, Sampler};
use crate::ir::Buffer;

#[derive(Default)]
pub struct Uniforms {
    /// The buffer, where no value is given.
    initial: Vec<u32>,
    /// By the names that OpenGL has for them.
    slots: FxHashMap<String, Slot>,
    /// A sampler takes a word too, so that its position can stand for it.
    samplers: FxHashMap<usize, SamplerSlot>,
}

struct Slot {
    first: usize,
    words: usize,
    scalar: Scalar,
}

struct SamplerSlot {
    name: String,
    kind: TextureKind,
    hosts: Option<Sampler>,
}

impl Uniforms {
    pub const BUFFER: Buffer = Buffer(0);

    /// The content of [`Self::BUFFER`]. Values of uniforms that the program does not read are ignored.
    pub fn bytes(&self, values: &[UniformValue]) -> Vec<u8> {
        let mut words = self.initial.clone();
        for (value, slot) in values.iter().filter_map(|value| Some(value).zip(self.slots.get(&*value.name))) {
            let given = value.numbers.iter().map(|&number| bits(number, slot.scalar));
            words[slot.first..][..slot.words].iter_mut().zip(given).for_each(|(word, given)| *word = given);
        }
        words.into_iter().flat_map(u32::to_le_bytes).chain([0; Buffer::REACH]).collect()
    }

    /// Gives the position of its first word.
    pub(super) fn add(&mut self, symbol: &Arc<Symbol>) -> usize {
        let first = self.initial.len().next_multiple_of(4);
        self.initial.resize(first, 0);
        let numbers = symbol.value().map_or(&[][..], |value| &value.numbers);
        self.add_part(symbol.name.to_string(), &symbol.ty, &mut numbers.iter());
        first
    }

    fn add_part(&mut self, name: String, ty: &Type, numbers: &mut std::slice::Iter<f64>) {
        let first = self.initial.len();
        match (ty, ty.innermost().shape().filter(|_| ty.depth() < 2)) {
            (_, Some(shape)) => {
                let words = ty.numbers();
                self.initial.extend(numbers.take(words).map(|&number| bits(number, shape.scalar)));
                self.initial.resize(first + words, 0);
                self.slots.insert(name, Slot { first, words, scalar: shape.scalar });
            }
            (Type::Array(element, Length::Known(length)), _) => {
                (0..*length).for_each(|index| self.add_part(format!("{name}[{index}]"), element, numbers));
            }
            (Type::Struct(definition), _) => {
                for field in &definition.fields {
                    self.add_part(format!("{name}.{}", field.name), &field.ty, numbers);
                }
            }
            _ => {
                self.initial.push(0);
                let kind = texture_kind(ty).unwrap_or_default();
                self.samplers.insert(first, SamplerSlot { name, kind, hosts: None });
            }
        }
    }

    pub(super) fn sampler(&mut self, position: usize, host: &mut dyn Host) -> Sampler {
        let SamplerSlot { name, kind, hosts } = self.samplers.get_mut(&position).expect("a sampler's word is listed");
        *hosts.get_or_insert_with(|| host.sampler(name, *kind))
    }
}

pub(super) fn texture_kind(ty: &Type) -> Option<TextureKind> {
    TextureKind::ALL.into_iter().find(|kind| *ty == Type::Opaque(kind.sampler_type()))
}

/// A number as a word. One that does not fit an integer gives the nearest that does.
pub(super) fn bits(number: f64, scalar: Scalar) -> u32 {
    match scalar {
        Scalar::Bool => u32::from(number != 0.0).wrapping_neg(),
        Scalar::Int => (number as i32).cast_unsigned(),
        Scalar::Uint => number as u32,
        Scalar::Float | Scalar::Double => (number as f32).to_bits(),
    }
}
