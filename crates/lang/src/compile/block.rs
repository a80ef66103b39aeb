//! Sequences, `let` and loops.

use std::sync::Arc;

use fragloom_base::{Diagnostic, Location, Result};

use super::scope::{Binding, Mark, Place};
use super::{Compiler, MAX_OPTIMISED_DEPTH, Needs, Part, Phase};
use crate::Vector;
use crate::eval::{Block, Op, Scoped, Step};
use crate::syntax::{Loop, Name, Statement};

/// How much code unrolling may add.
pub(super) const MAX_UNROLLED: usize = 10_000_000;

/// A block in the making: each step, with how many slots it fills, or `None` if it adds to the result.
pub(super) struct Steps {
    mark: Mark,
    steps: Vec<(Option<usize>, Part)>,
}

impl Compiler<'_> {
    pub(super) fn begin(&self) -> Steps {
        Steps { mark: self.scope.mark(), steps: Vec::new() }
    }

    pub(super) fn block(&mut self, statements: &[Statement], at: Location) -> Result<Part> {
        let (mut block, mut failure) = (self.begin(), None);
        for (index, statement) in statements.iter().enumerate() {
            match self.attempt(statement.names(), |compiler| compiler.statement(&mut block, statement)) {
                Ok(None) => {}
                Ok(Some(value)) => {
                    block.emit(self.stable(statement.names(), value, &statements[index + 1..], at.clone())?);
                    break;
                }
                Err(error) if self.must_stop() => return Err(error),
                Err(error) => failure = Some(error),
            }
        }
        failure.map_or_else(|| Ok(self.end(block, at)), Err)
    }

    /// Adds a statement to a block, or gives the value of a `let stable` that the rest of the block can be kept under.
    fn statement(&mut self, block: &mut Steps, statement: &Statement) -> Result<Option<Part>> {
        match statement {
            Statement::Emit(expr) => block.emit(self.expr(expr)?),
            Statement::Import { names, file } => self.import(names, file)?,
            Statement::Broken { .. } => self.errors.require_none()?,
            Statement::Let { names, value, stable } => {
                let value = self.expr(value)?;
                let can_keep = self.scope.cells.is_some() && self.depth < MAX_OPTIMISED_DEPTH;
                if *stable && can_keep && value.needs.phase == Phase::Frame {
                    return Ok(Some(value));
                }
                self.bind(block, names, value);
            }
        }
        Ok(None)
    }

    pub(super) fn bind(&mut self, block: &mut Steps, names: &[Name], value: Part) {
        if let [name] = names {
            let binding = self.hold(block, value);
            self.scope.bind(Arc::clone(&name.text), Some(binding));
        } else if let Some(whole) = value.value() {
            for (index, name) in names.iter().enumerate() {
                let binding = Binding::constant(whole.unpack(index), value.needs.phase);
                self.scope.bind(Arc::clone(&name.text), Some(binding));
            }
        } else {
            self.scope.bind_slots(names, value.needs.phase);
            block.steps.push((Some(names.len()), value));
        }
    }

    /// Keeps a value for the rest of the block, in a new slot unless it is at hand already.
    pub(super) fn hold(&mut self, block: &mut Steps, value: Part) -> Binding {
        let (phase, inline) = (value.needs.phase, value.inline);
        let place = match value.code.op {
            Op::Constant(value) => Place::Constant(value),
            Op::Global(index) => Place::Global(index),
            Op::Slot(slot) => self.scope.local(Some(slot), phase).place,
            _ => {
                block.steps.push((Some(1), value));
                self.scope.new_slot(phase).place
            }
        };
        Binding { place, phase, inline }
    }

    pub(super) fn end(&mut self, Steps { mark, mut steps }: Steps, at: Location) -> Part {
        self.scope.restore(mark);
        let last = steps.pop_if(|(names, _)| names.is_none()).map(|(_, last)| last);
        let last = last.unwrap_or_else(|| Part::constant(Vector::NULL, at.clone()));
        if steps.is_empty() {
            return last;
        }
        let mut needs = Needs::of(steps.iter().map(|(_, part)| part).chain([&last])).outside(mark.slots);
        needs.cost += steps.iter().filter_map(|(names, _)| *names).sum::<usize>();
        let emitting = steps.iter().filter(|(names, _)| names.is_none()).count();
        let op = if emitting == steps.len() {
            let parts = self.gather_unchanging(steps.into_iter().map(|(_, part)| part).chain([last]), needs);
            Op::Compose(self.place_all(parts, needs))
        } else {
            let step = |(names, part)| match names {
                Some(names) => Step::Bind(names, self.place(part, needs)),
                None => Step::Emit(self.place(part, needs)),
            };
            let steps = steps.into_iter().map(step).collect();
            Op::Block(Box::new(Block { steps, last: self.place(last, needs), emits: emitting > 0 }))
        };
        self.finish(op, needs, at)
    }

    /// In a composition that changes, joins each run of parts that do not, so that one cell keeps them all.
    fn gather_unchanging(&mut self, parts: impl Iterator<Item = Part>, whole: Needs) -> Vec<Part> {
        let can_keep = whole.phase == Phase::Frame && self.scope.cells.is_some();
        let is_kept = |part: &Part| can_keep && part.needs.phase < Phase::Frame;
        let (mut parts, mut gathered) = (parts.peekable(), Vec::new());
        while let Some(first) = parts.next() {
            if !is_kept(&first) || !parts.peek().is_some_and(is_kept) {
                gathered.push(first);
                continue;
            }
            let at = first.code.at.clone();
            let run: Vec<_> = std::iter::once(first).chain(std::iter::from_fn(|| parts.next_if(is_kept))).collect();
            let needs = Needs::of(&run);
            gathered.push(self.finish(Op::Compose(run.into_iter().map(|part| part.code).collect()), needs, at));
        }
        gathered
    }

    /// Compiles the rest of a block as though the value never changed. When it does, all that was kept is dropped.
    fn stable(&mut self, names: &[Name], value: Part, rest: &[Statement], at: Location) -> Result<Part> {
        let (mark, outer) = (self.scope.mark(), self.scope.enter_row(1));
        self.scope.bind_slots(names, Phase::FirstUse);
        let body = self.nested(|compiler| compiler.block(rest, at.clone()))?;
        let needs = Needs::of([&value, &body]).outside(mark.slots);
        let body = self.place(body, needs);
        self.scope.restore(mark);
        let scoped = Scoped {
            names: names.len(),
            source: value.code,
            body,
            cost: 0,
            hoisted: 0..0,
            table: self.scope.leave_row(outer),
        };
        Ok(Part::new(Op::Stable(Box::new(scoped)), needs, at))
    }

    pub(super) fn repeat(&mut self, each: &Loop, at: Location) -> Result<Part> {
        let source = self.expr(&each.source)?;
        if let Some(values) = source.value().filter(|values| each.loads_code || values.is_empty()) {
            return self.unroll(each, values, source.needs.phase, at);
        }
        let mark = self.scope.mark();
        let outer = (source.needs.phase < Phase::Frame).then(|| self.scope.enter_row(0));
        self.scope.bind_slots(&each.names, source.needs.phase);
        let may_be_empty = usize::from(source.value().is_none());
        self.undecided += may_be_empty;
        let (outer_start, first_hoisted) = (self.loop_start.replace(mark.slots), self.hoisted);
        let body = self.expr(&each.body)?;
        self.loop_start = outer_start;
        let hoisted = first_hoisted..self.hoisted;
        self.undecided -= may_be_empty;
        self.scope.restore(mark);
        let table = outer.and_then(|outer| self.scope.leave_row(outer));
        let cost = body.needs.cost + each.names.len();
        let needs = source.needs.and(Needs { cost: 1, ..body.needs }).outside(mark.slots);
        let (source, body) = (self.place(source, needs), self.place(body, needs));
        Ok(self.finish(
            Op::For(Box::new(Scoped { names: each.names.len(), source, body, cost, table, hoisted })),
            needs,
            at,
        ))
    }

    /// Compiles the body once for each run, so that the loop's names can choose a file to load.
    fn unroll(&mut self, each: &Loop, values: &Vector, phase: Phase, at: Location) -> Result<Part> {
        if values.is_empty() {
            self.shortened.push(at.clone());
        }
        let mut block = self.begin();
        for first in (0..values.len()).step_by(each.names.len()) {
            self.growth += each.body.span.len() + each.names.len();
            if self.growth > MAX_UNROLLED {
                let message = format!("this loop repeats more code than the limit of {MAX_UNROLLED} bytes");
                return Err(Diagnostic::error(message).at(at).hint("move its `import` or `%include` out of it"));
            }
            for (name, index) in each.names.iter().zip(first..) {
                let value = if index < values.len() { values.unpack(index) } else { Vector::NULL };
                self.scope.bind(Arc::clone(&name.text), Some(Binding::constant(value, phase)));
            }
            block.emit(self.expr(&each.body)?);
        }
        Ok(self.end(block, at))
    }
}

impl Steps {
    pub(super) fn emit(&mut self, part: Part) {
        if !part.value().is_some_and(|value| *value == Vector::NULL) {
            self.steps.push((None, part));
        }
    }
}
