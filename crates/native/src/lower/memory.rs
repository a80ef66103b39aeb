//! Arrays, and what holds them: a pixel's own memory, tables of constants, and the uniforms.

use fragloom_base::Diagnostic;
use fragloom_glsl::types::Type;
use rustc_hash::FxHashMap;

use super::Lowering;
use super::place::{Home, Place, Words, words_in};
use crate::ir::{Arithmetic, Array, Buffer, Op, Value};

/// The most words of arrays that a pixel has, with the copies that calls need.
const MAX_ARRAY_WORDS: usize = 1 << 19;
/// More words than this are copied or cleared by a loop.
const LONGEST_UNROLLED: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Memory {
    Array(Array),
    /// It cannot be written.
    Buffer(Buffer),
}

#[derive(Default)]
pub struct Allocations {
    array_words: usize,
    /// The position of each table, by its content.
    tables: FxHashMap<Vec<u32>, usize>,
}

impl Lowering<'_> {
    /// Every word must be written before any is read.
    pub(super) fn allocate(&mut self, ty: Type) -> Place {
        let words = words_in(&ty);
        self.allocations.array_words += words;
        if self.allocations.array_words > MAX_ARRAY_WORDS {
            let error = format!("the shader's arrays hold more than the limit of {MAX_ARRAY_WORDS} numbers");
            self.fail(Diagnostic::error(error).hint("each pixel has its own copy; keep large data in a texture"));
        }
        Place::new(ty, Home::Memory(Memory::Array(self.b.array(words as u32))))
    }

    pub(super) fn clear(&mut self, place: &Place) {
        self.fill(place, |_, _, _| Value::FALSE);
    }

    pub(super) fn copy(&mut self, to: &Place, from: Place) {
        if from.memory().is_none() {
            let words = self.read(&from);
            let table = (words.len() > LONGEST_UNROLLED).then(|| self.table(&from.ty, &words)).flatten();
            return if let Some(table) = table { self.copy(to, table) } else { self.write(to, &words) };
        }
        let (memory, start) = (from.memory().expect("other homes are copied above"), self.indexed_part(&from));
        self.fill(to, |this, counter, distance| {
            let start = this.b.int_add(start, counter);
            this.load(memory, start, from.first + distance)
        });
    }

    /// The same content, in memory. That may be a table, or the place itself.
    pub(super) fn in_memory(&mut self, place: Place) -> Place {
        if place.memory().is_some() {
            return place;
        }
        let words = self.read(&place);
        self.table(&place.ty, &words).unwrap_or_else(|| {
            let own = self.allocate(place.ty);
            self.write(&own, &words);
            own
        })
    }

    /// None unless all of the words are constant.
    fn table(&mut self, ty: &Type, words: &Words) -> Option<Place> {
        let mut bits = words.iter().map(|&word| self.b.as_constant(word)).collect::<Option<Vec<_>>>()?;
        bits.resize(bits.len().next_multiple_of(4), 0);
        let tables = self.allocations.tables.entry(bits);
        let mut table = Place::new(ty.clone(), Home::Memory(Memory::Buffer(Buffer::CONSTANTS)));
        table.first = *tables.or_insert_with_key(|bits| self.b.table(bits) as usize / 4);
        Some(table)
    }

    /// Sets each word. `word` is given its distance from the first, as the sum of a value and a constant.
    fn fill(&mut self, place: &Place, mut word: impl FnMut(&mut Self, Value, usize) -> Value) {
        let (memory, start) = (place.memory().expect("only memory is filled"), self.indexed_part(place));
        let mut set = |this: &mut Self, counter: Value, distance: usize| {
            let (value, start) = (word(this, counter, distance), this.b.int_add(start, counter));
            this.store(memory, start, place.first + distance, value);
        };
        let count = words_in(&place.ty);
        if count <= LONGEST_UNROLLED {
            return (0..count).for_each(|distance| set(self, Value::FALSE, distance));
        }
        let (exit, counter, end) = (self.b.begin_scope(), self.b.variable(Value::FALSE), self.b.int(count as i32));
        self.b.begin_loop(&[]);
        let current = self.b.get(counter);
        let goes_on = self.b.op(Op::IntLess, &[current, end]);
        let is_done = self.b.not(goes_on);
        self.b.jump_if(is_done, exit);
        set(self, current, 0);
        let next = self.b.with_bits(Op::IntAdd, current, 1);
        self.b.set(counter, next);
        self.b.end_loop();
        self.b.end_scope();
    }

    /// How many words a place's indices add to its position.
    pub(super) fn indexed_part(&mut self, place: &Place) -> Value {
        place.indices.iter().fold(Value::FALSE, |sum, index| {
            let words = self.b.with_bits(Op::IntMul, index.value, index.stride as u32);
            self.b.int_add(sum, words)
        })
    }

    /// The word at `start + position`.
    pub(super) fn load(&mut self, memory: Memory, start: Value, position: usize) -> Value {
        match memory {
            Memory::Array(array) => {
                let index = self.b.with_bits(Op::IntAdd, start, position as u32);
                self.b.load(array, index)
            }
            Memory::Buffer(buffer) => {
                // The words of an element share an offset, as that is most of a fetch's cost.
                let word = if start == Value::FALSE { 0 } else { position % 4 };
                let bytes = self.b.with_bits(Op::ShiftLeft, start, 2);
                let offset = self.b.with_bits(Op::IntAdd, bytes, 4 * (position - word) as u32);
                self.b.fetch(buffer, offset, word as u8)
            }
        }
    }

    pub(super) fn store(&mut self, memory: Memory, start: Value, position: usize, value: Value) {
        let Memory::Array(array) = memory else { unreachable!("the survey has found all that is written") };
        let index = self.b.with_bits(Op::IntAdd, start, position as u32);
        self.b.store(array, index, value);
    }
}
