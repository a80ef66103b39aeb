//! The shader's own functions, and calls of them.
//!
//! A function is given its parameters and then the globals that it touches. It returns its result, its `out` parameters,
//! the globals that it writes, and whether it discarded the pixel. What is kept in memory is passed by reference.

use std::sync::Arc;

use fragloom_base::deeper;
use fragloom_glsl::ast::{Expr, Name};
use fragloom_glsl::types::{Direction, Formal, Shape, Symbol, SymbolKind, Type};
use rustc_hash::FxHashMap;

use super::Lowering;
use super::memory::Memory;
use super::place::{Home, Index, Operand, Place, is_kept_in_memory, words_in};
use super::survey::{Key, Usage};
use crate::ir::{BlockId, FunctionId, Value, Variable};

/// The function that is being lowered.
#[derive(Default)]
pub struct Frame {
    pub name: Name,
    pub bindings: FxHashMap<Key, Place>,
    /// The scope that `return` leaves.
    pub exit: BlockId,
    pub result: Option<Place>,
    pub discarded: Option<Variable>,
    /// The scopes that `break` and `continue` leave, innermost last.
    pub breaks: Vec<BlockId>,
    pub continues: Vec<BlockId>,
}

/// Where an argument in memory is, but for the values of its indices, which are passed.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Reference {
    memory: Option<Memory>,
    first: usize,
    indices: Vec<Index>,
}

#[derive(Clone)]
pub struct Instance {
    id: FunctionId,
    results: usize,
    /// Where it leaves a result that is kept in memory.
    result: Option<Place>,
}

/// By a function's number, and its arguments in memory.
pub type Instances = FxHashMap<(usize, Vec<Reference>), Instance>;

impl<'a> Lowering<'a> {
    pub(super) fn call_function(&mut self, function: &Symbol, arguments: &[Expr]) -> Place {
        let SymbolKind::Function { number, parameters } = &function.kind else { unreachable!("it is a function") };
        let usage = &self.shader.survey.functions[number];
        let (mut words, mut references, mut outputs) = (Vec::new(), Vec::<Place>::new(), Vec::new());
        let mut copies = Vec::new();
        for (argument, Formal { ty, direction, .. }) in arguments.iter().zip(parameters) {
            let place = self.evaluate(argument);
            if is_kept_in_memory(ty) {
                references.push(self.in_memory(place));
                continue;
            }
            if *direction != Direction::Out {
                words.extend(self.read(&place));
            }
            if *direction != Direction::In {
                outputs.push((place, ty));
            }
        }
        let in_memory = parameters.iter().filter(|parameter| is_kept_in_memory(&parameter.ty));
        let are_written = Vec::from_iter(in_memory.map(|parameter| parameter.direction != Direction::In));
        for position in 0..references.len() {
            if self.is_aliased(&references, &are_written, position, usage) {
                let copy = self.snapshot(references[position].clone(), true);
                let original = std::mem::replace(&mut references[position], copy.clone());
                copies.extend(are_written[position].then_some((original, copy)));
            }
        }
        words.extend(references.iter().flat_map(|place| &place.indices).map(|index| index.value));
        for global in self.passed(&usage.touches) {
            let place = self.binding(global);
            words.extend(self.read(&place));
        }
        if self.has_failed() {
            return self.initial(function.ty.clone(), None, true);
        }
        let instance = self.instance(*number, function, &references, words.len());
        let mut results = self.b.call(instance.id, words, instance.results).into_iter();
        let mut take = |count| results.by_ref().take(count).collect();
        let result = match instance.result {
            Some(left) => self.snapshot(left, true),
            None => Place::new(function.ty.clone(), Home::Values(take(words_in(&function.ty)))),
        };
        let outputs = Vec::from_iter(outputs.into_iter().map(|(place, ty)| (place, ty, take(words_in(ty)))));
        for global in self.passed(&usage.writes) {
            let place = self.binding(global);
            self.write(&place, &take(words_in(&global.ty)));
        }
        for (place, ty, words) in outputs {
            match ty.shape() {
                Some(shape) => self.write_output(&place, &Operand { shape, words }),
                None => self.write(&place, &words),
            }
        }
        copies.into_iter().for_each(|(original, copy)| self.copy(&original, copy));
        if let Some(is_discarded) = results.next() {
            self.b.begin_when(is_discarded);
            self.discard();
            self.b.end_when();
        }
        result
    }

    /// An `out` argument need not have its parameter's scalar.
    pub(super) fn write_output(&mut self, place: &Place, value: &Operand) {
        let words = self.converted(value, place.ty.shape().unwrap_or(value.shape).scalar);
        self.write(place, &words);
    }

    pub(super) fn discard(&mut self) {
        self.frame.discarded.into_iter().for_each(|discarded| self.b.set(discarded, Value::TRUE));
        self.b.jump(self.frame.exit);
    }

    /// Whether the callee could tell an argument that is passed by reference from the copy that GLSL asks for.
    fn is_aliased(&self, references: &[Place], are_written: &[bool], position: usize, callee: &Usage) -> bool {
        let own @ Some(Memory::Array(_)) = references[position].memory() else { return false };
        let globals = if are_written[position] { &callee.touches } else { &callee.writes };
        let is_global = |&global: &usize| {
            let place = self.shared.get(&Key::of(&self.shader.survey.globals[global].symbol));
            place.is_some_and(|place| place.memory() == own)
        };
        let clashes = |other: usize| {
            other != position && references[other].memory() == own && (are_written[other] || are_written[position])
        };
        globals.iter().any(is_global) || (0..references.len()).any(clashes)
    }

    /// Those of some globals that a call hands over.
    fn passed<'b>(&self, globals: impl IntoIterator<Item = &'b usize>) -> Vec<&'a Arc<Symbol>> {
        let symbols = globals.into_iter().map(|&global| &self.shader.survey.globals[global].symbol);
        symbols.filter(|symbol| !self.shared.contains_key(&Key::of(symbol))).collect()
    }

    fn instance(&mut self, number: usize, function: &Symbol, references: &[Place], parameters: usize) -> Instance {
        let reference = |place: &Place| Reference {
            memory: place.memory(),
            first: place.first,
            indices: place.indices.iter().map(|&index| Index { value: Value::FALSE, ..index }).collect(),
        };
        let key = (number, references.iter().map(reference).collect());
        if let Some(instance) = self.instances.get(&key) {
            return instance.clone();
        }
        let caller = std::mem::replace(&mut self.frame, Frame { name: function.name.clone(), ..Frame::default() });
        let usage = &self.shader.survey.functions[&number];
        let instance = self.at(&function.declared, |this| deeper(|| this.function(usage, references, parameters)));
        self.frame = caller;
        self.instances.insert(key, instance.clone());
        instance
    }

    fn function(&mut self, usage: &Usage, references: &[Place], parameters: usize) -> Instance {
        let survey = &self.shader.survey;
        let definition = self.shader.items[usage.item].function().expect("a usage is that of a function");
        let symbol = definition.name.symbol.as_ref().expect("a function has been checked");
        let mut given = self.b.begin_function(parameters).into_iter();
        let mut take = |ty: &Type| Place::new(ty.clone(), Home::Values(given.by_ref().take(words_in(ty)).collect()));

        let keys = definition.parameters.iter().map(|own| own.name.as_ref()?.symbol.as_ref().map(Key::of));
        let (in_memory, in_words): (Vec<_>, Vec<_>) =
            keys.zip(symbol.parameters()).partition(|(_, formal)| is_kept_in_memory(&formal.ty));
        let is_written = |key: Option<Key>| key.is_some_and(|key| survey.written.contains(&key));
        let mut outputs = Vec::new();
        for (key, Formal { ty, direction, .. }) in in_words {
            let value = if *direction == Direction::Out { Place::zeros(ty.clone()) } else { take(ty) };
            let place = self.snapshot(value, is_written(key));
            outputs.extend((*direction != Direction::In).then(|| place.clone()));
            self.frame.bindings.extend(key.map(|key| (key, place)));
        }
        for ((key, formal), mut place) in in_memory.into_iter().zip(references.iter().cloned()) {
            for index in &mut place.indices {
                index.value = self.read(&take(&Shape::INT.into()))[0];
            }
            if formal.direction == Direction::In && is_written(key) {
                place = self.snapshot(place, true);
            }
            self.frame.bindings.extend(key.map(|key| (key, place)));
        }
        for number in &usage.touches {
            for global in self.passed([number]) {
                let place = self.snapshot(take(&global.ty), usage.writes.contains(number));
                outputs.extend(usage.writes.contains(number).then(|| place.clone()));
                self.frame.bindings.insert(Key::of(global), place);
            }
        }

        let (ty, returns_in_memory) = (symbol.ty.clone(), is_kept_in_memory(&symbol.ty));
        let result = match returns_in_memory {
            true => self.allocate(ty),
            false => self.variables(ty, &vec![Value::UNUSED; words_in(&symbol.ty)]),
        };
        self.frame.result = Some(result.clone());
        self.frame.discarded = usage.discards.then(|| self.b.variable(Value::FALSE));
        self.frame.exit = self.b.begin_scope();
        self.block(definition.body.as_deref().unwrap_or_default());
        if returns_in_memory {
            self.clear(&result)
        } else {
            self.assign(&result, Place::zeros(result.ty.clone()))
        }
        self.b.end_scope();

        let returned = Some(&result).filter(|_| !returns_in_memory).into_iter().chain(&outputs);
        let mut results = Vec::from_iter(returned.flat_map(|place| self.read(place)));
        results.extend(self.frame.discarded.map(|discarded| self.b.get(discarded)));
        Instance {
            results: results.len(),
            id: self.b.end_function(results),
            result: returns_in_memory.then_some(result),
        }
    }
}
