//! Where the words of a variable or of an expression are, and how they are read and written.

use fragloom_glsl::types::{Length, Scalar, Shape, Type};
use smallvec::SmallVec;

use super::Lowering;
use super::memory::Memory;
use crate::ir::{Arithmetic, Op, Value, Variable};

/// A struct of more words than this is kept in memory.
const MOST_IN_VARIABLES: usize = 256;

/// In order, with a matrix's columns one after another.
pub type Words = SmallVec<[Value; 4]>;

#[derive(Clone)]
pub enum Home {
    /// It cannot be written.
    Values(Words),
    Variables(SmallVec<[Variable; 4]>),
    Memory(Memory),
}

/// An index that is not constant. It has been brought within its bounds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Index {
    pub value: Value,
    pub stride: usize,
    pub count: usize,
}

#[derive(Clone)]
pub struct Place {
    pub ty: Type,
    pub home: Home,
    /// The position of its first word in its home, where all of `indices` are zero.
    pub first: usize,
    pub indices: Vec<Index>,
    /// For each component, its distance from `first`.
    swizzle: Option<[usize; 4]>,
}

/// A scalar, a vector or a matrix that has been read.
#[derive(Clone)]
pub struct Operand {
    pub shape: Shape,
    pub words: Words,
}

impl Operand {
    pub fn scalar(scalar: Scalar, value: Value) -> Self {
        Self { shape: Shape::vector(scalar, 1), words: [value][..].into() }
    }

    /// A component. A scalar goes with every component of a vector.
    pub fn spread(&self, component: usize) -> Value {
        self.words[component % self.words.len()]
    }
}

impl From<Operand> for Place {
    fn from(Operand { shape, words }: Operand) -> Self {
        Self::new(shape.into(), Home::Values(words))
    }
}

pub fn words_in(ty: &Type) -> usize {
    ty.numbers().saturating_add(ty.opaques())
}

pub fn is_kept_in_memory(ty: &Type) -> bool {
    ty.shape().is_none() && (ty.has_array() || ty.has_opaque() || ty.numbers() > MOST_IN_VARIABLES)
}

/// What an index selects, and how many of those there are.
pub fn elements(ty: &Type) -> (Type, usize) {
    match ty {
        Type::Array(element, Length::Known(length)) => (Type::clone(element), *length),
        Type::Numbers(shape) => (shape.parts().0.into(), shape.parts().1.into()),
        _ => unreachable!("`{ty}` has been checked to have elements"),
    }
}

impl Place {
    pub fn new(ty: Type, home: Home) -> Self {
        Self { ty, home, first: 0, indices: Vec::new(), swizzle: None }
    }

    pub fn zeros(ty: Type) -> Self {
        let zeros = Words::from_elem(Value::FALSE, words_in(&ty));
        Self::new(ty, Home::Values(zeros))
    }

    pub fn memory(&self) -> Option<Memory> {
        if let Home::Memory(memory) = self.home { Some(memory) } else { None }
    }

    /// A struct's field, or a swizzle.
    pub fn field(mut self, name: &str) -> Self {
        if let Type::Struct(definition) = &self.ty {
            let before = definition.fields.iter().take_while(|field| *field.name != *name);
            self.first += before.map(|field| words_in(&field.ty)).sum::<usize>();
            self.ty = definition.field(name).expect("a field has been checked").ty.clone();
            return self;
        }
        let (shape, mut picks) = (self.ty.shape().expect("only numbers have swizzles"), [0; 4]);
        let letters = shape.swizzle(name).expect("a swizzle has been checked");
        picks.iter_mut().zip(letters).for_each(|(pick, letter)| *pick = self.distance(letter));
        Self { ty: Shape::vector(shape.scalar, name.len() as u8).into(), swizzle: Some(picks), ..self }
    }

    fn distance(&self, word: usize) -> usize {
        self.swizzle.map_or(word, |picks| picks[word])
    }

    /// Each position that its first word may have, with the conditions on its indices for that.
    pub fn alternatives(&self, a: &mut impl Arithmetic<Word = Value>) -> Vec<(Value, usize)> {
        self.indices.iter().fold(vec![(Value::TRUE, self.first)], |outer, index| {
            let pairs = outer.iter().flat_map(|outer| (0..index.count).map(move |element| (outer, element)));
            let refined = pairs.map(|(&(condition, first), element)| {
                let is_chosen = a.with_bits(Op::IntEqual, index.value, element as u32);
                (a.and(condition, is_chosen), first + element * index.stride)
            });
            refined.collect()
        })
    }
}

impl Lowering<'_> {
    /// An index that is out of bounds stands for the nearer end, as it does in browsers.
    pub(super) fn element(&mut self, mut whole: Place, index: &Operand) -> Place {
        let (ty, mut count) = elements(&whole.ty);
        let (stride, last) = (words_in(&ty), count as u32 - 1);
        let mut value = index.words[0];
        if index.shape.scalar == Scalar::Int {
            value = self.b.with_bits(Op::IntMax, value, 0);
        }
        value = self.b.with_bits(Op::UintMin, value, last);
        if let Some(picks) = whole.swizzle.take() {
            let picked = picks[..count].iter().enumerate().map(|(element, &pick)| {
                let is_chosen = self.b.with_bits(Op::IntEqual, value, element as u32);
                self.b.with_bits(Op::And, is_chosen, pick as u32)
            });
            value = Vec::from_iter(picked).into_iter().fold(Value::FALSE, |all, one| self.b.or(all, one));
            count = 1 + picks.into_iter().fold(0, usize::max);
        }
        if let Some(element) = self.b.as_constant(value) {
            whole.first += element as usize * stride;
        } else {
            if matches!(whole.ty, Type::Array(..)) {
                whole = self.in_memory(whole);
            }
            whole.indices.push(Index { value, stride, count });
        }
        Place { ty, ..whole }
    }

    pub(super) fn read(&mut self, place: &Place) -> Words {
        let distances = (0..words_in(&place.ty)).map(|word| place.distance(word));
        if let Home::Memory(memory) = place.home {
            let start = self.indexed_part(place);
            return distances.map(|distance| self.load(memory, start, place.first + distance)).collect();
        }
        let at = |this: &Self, position: usize| match &place.home {
            Home::Values(words) => words[position],
            Home::Variables(variables) => this.b.get(variables[position]),
            Home::Memory(_) => unreachable!("memory has been read above"),
        };
        let mut words: Words = distances.clone().map(|distance| at(self, place.first + distance)).collect();
        if !place.indices.is_empty() {
            for (condition, first) in place.alternatives(&mut self.b).into_iter().skip(1) {
                for (word, distance) in words.iter_mut().zip(distances.clone()) {
                    *word = self.b.select(condition, at(self, first + distance), *word);
                }
            }
        }
        words
    }

    pub(super) fn write(&mut self, place: &Place, words: &[Value]) {
        let parts = || words.iter().enumerate().map(|(word, &value)| (place.distance(word), value));
        match &place.home {
            Home::Variables(variables) if place.indices.is_empty() => {
                parts().for_each(|(distance, value)| self.b.set(variables[place.first + distance], value));
            }
            Home::Variables(variables) => {
                for (condition, first) in place.alternatives(&mut self.b) {
                    for (distance, value) in parts() {
                        let variable = variables[first + distance];
                        let value = self.b.select(condition, value, self.b.get(variable));
                        self.b.set(variable, value);
                    }
                }
            }
            Home::Memory(memory) => {
                let start = self.indexed_part(place);
                parts().for_each(|(distance, value)| self.store(*memory, start, place.first + distance, value));
            }
            Home::Values(_) => unreachable!("the survey has found all that is written"),
        }
    }

    pub(super) fn assign(&mut self, to: &Place, from: Place) {
        if to.memory().is_some() && is_kept_in_memory(&to.ty) {
            return self.copy(to, from);
        }
        let words = self.read(&from);
        self.write(to, &words);
    }

    pub(super) fn variables(&mut self, ty: Type, words: &[Value]) -> Place {
        Place::new(ty, Home::Variables(words.iter().map(|&word| self.b.variable(word)).collect()))
    }

    /// A place of its own, with the content that another has now.
    pub(super) fn snapshot(&mut self, value: Place, is_written: bool) -> Place {
        if !is_kept_in_memory(&value.ty) {
            let words = self.read(&value);
            return if is_written {
                self.variables(value.ty, &words)
            } else {
                Place::new(value.ty, Home::Values(words))
            };
        }
        if !is_written && !matches!(value.home, Home::Memory(Memory::Array(_))) {
            return self.in_memory(value);
        }
        let own = self.allocate(value.ty.clone());
        self.copy(&own, value);
        own
    }
}
