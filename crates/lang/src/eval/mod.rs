//! Running compiled code.

mod call;
mod code;
mod node;
mod sequence;
mod shortcut;
mod sink;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use fragloom_base::stack::{self, deeper};
use fragloom_base::{Files, Moment};

use crate::budget::{Budget, Fallible, Locate};
use crate::builtins::Caches;
use crate::value::{Closure, Element, Function, Node, Operator, Vector};
use crate::{Cursor, Host};
pub(crate) use call::argument_for;
pub(crate) use code::{Block, Call, Cell, Code, Decoration, Deep, Definition, Op, Scoped, Step, Table};
pub(crate) use sink::Spare;

/// What a new piece of stack costs in time.
const STEPS_TO_GROW: usize = 2000;

type Global = (&'static str, fn(&Moment) -> f64);

pub(crate) const GLOBALS: [Global; 10] = [
    ("beat", |moment| moment.beat),
    ("delta", |moment| moment.beat_delta),
    ("time", |moment| moment.time),
    ("clock", |moment| moment.date.timestamp().as_duration().as_secs_f64()),
    ("fps", |moment| moment.fps),
    ("tempo", |moment| moment.tempo),
    ("quantum", |moment| moment.quantum),
    ("performance", |moment| moment.performance),
    ("frame", |moment| moment.frame as f64),
    ("slow_frame", |moment| moment.slow_frame.into()),
];

/// What lasts as long as a scene.
pub(crate) struct Runtime {
    pub budget: Budget,
    pub files: Files,
    /// Where the file functions start from.
    pub folder: PathBuf,
    pub caches: Caches,
    pub spare: Spare,
}

impl Runtime {
    pub fn new(budget: Budget, files: &Files, folder: &Path) -> Self {
        Self {
            budget,
            files: files.clone(),
            folder: folder.to_owned(),
            caches: Caches::default(),
            spare: Spare::default(),
        }
    }
}

pub(crate) struct Machine<'a> {
    pub runtime: &'a mut Runtime,
    pub host: &'a mut dyn Host,
    pub globals: [Vector; GLOBALS.len()],
    slots: Vec<Vector>,
    hoisted: Vec<Option<Vector>>,
    /// Where the running function's slots start.
    base: usize,
    function: Option<Arc<Closure>>,
    recursion: usize,
}

impl<'a> Machine<'a> {
    pub fn new(runtime: &'a mut Runtime, host: &'a mut dyn Host, moment: &Moment) -> Self {
        let globals = std::array::from_fn(|index| GLOBALS[index].1(moment).into());
        Self {
            runtime,
            host,
            globals,
            slots: Vec::with_capacity(16),
            hoisted: Vec::new(),
            base: 0,
            function: None,
            recursion: 0,
        }
    }

    /// The value of code that has no cells, and uses no slot below `first_slot`.
    pub fn constant(mut self, code: &Code, first_slot: usize) -> Fallible {
        self.base = first_slot.wrapping_neg();
        self.deep(code, |machine| machine.value(code, &mut []))
    }

    /// Writes a frame over `nodes`, reusing whatever of them nothing else holds.
    pub fn nodes(mut self, code: &Code, cells: &mut [Cell], nodes: &mut Vec<Node>) -> Fallible<()> {
        self.runtime.spare.start_frame();
        self.deep(code, |machine| machine.children(Some(code), cells, nodes))?;
        Node::check_count(nodes).at(&code.at)
    }

    #[inline(always)]
    pub fn budget(&mut self) -> &mut Budget {
        &mut self.runtime.budget
    }

    /// The value of `code`, if it is lying somewhere already, as most operands are.
    #[inline(always)]
    fn at_hand<'v>(&'v self, code: &'v Code, cells: &'v [Cell]) -> Option<&'v Vector> {
        match &code.op {
            Op::Constant(value) => Some(value),
            Op::Slot(slot) => Some(&self.slots[self.base.wrapping_add(*slot)]),
            Op::Memo(cell, _) => cells[*cell].value(),
            Op::Hoisted(index, _) => self.hoisted[*index].as_ref(),
            Op::Global(index) => Some(&self.globals[*index]),
            Op::Captured(index) => Some(&self.running().captures[*index]),
            Op::Lookup(key, cursor) => self.state_at_hand(key, cursor, cells),
            _ => None,
        }
    }

    #[inline(never)]
    fn state_at_hand<'v>(&'v self, key: &'v Code, cursor: &Cursor, cells: &'v [Cell]) -> Option<&'v Vector> {
        Some(self.state(self.at_hand(key, cells).filter(|key| key.lanes().is_some())?, cursor))
    }

    #[inline(always)]
    fn state(&self, key: &Vector, cursor: &Cursor) -> &Vector {
        cursor.get(self.host.state(), key).unwrap_or(const { &Vector::NULL })
    }

    #[inline(never)]
    fn look_up(&mut self, key: &Code, cursor: &Cursor, cells: &mut [Cell], out: &mut Vector) -> Fallible<()> {
        let (mark, mut computed) = (self.budget().mark(), Vector::NULL);
        self.write(key, cells, &mut computed)?;
        self.pay_for(std::slice::from_ref(&computed)).at(&key.at)?;
        out.clone_from(self.state(&computed, cursor));
        self.budget().settle(mark, &Vector::NULL);
        Ok(())
    }

    /// Puts the value of `code` in `out`. The commonest operations work this way, as moving a value out of a
    /// `Result` takes longer than they do.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write(&mut self, code: &Code, cells: &mut [Cell], out: &mut Vector) -> Fallible<()> {
        if let Some(value) = self.at_hand(code, cells) {
            out.clone_from(value);
            return Ok(());
        }
        self.work_out(code, cells, out)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn work_out(&mut self, code: &Code, cells: &mut [Cell], out: &mut Vector) -> Fallible<()> {
        if !code.shortcut.is_open() {
            return self.operate(code, cells, out);
        }
        let Some(number) = self.shortcut(code, cells) else { return self.go_the_long_way(code, cells, out) };
        out.set_number(number);
        Ok(())
    }

    /// As [`Self::write`], for code that has just given no number by the shortcut.
    #[inline(always)]
    fn write_in_full(&mut self, code: &Code, cells: &mut [Cell], out: &mut Vector) -> Fallible<()> {
        if code.shortcut.is_open() { self.go_the_long_way(code, cells, out) } else { self.write(code, cells, out) }
    }

    #[cold]
    fn go_the_long_way(&mut self, code: &Code, cells: &mut [Cell], out: &mut Vector) -> Fallible<()> {
        self.operate(code, cells, out)?;
        if out.number().is_none() && !out.is_empty() {
            code.shortcut.close();
        }
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn operate(&mut self, code: &Code, cells: &mut [Cell], out: &mut Vector) -> Fallible<()> {
        match &code.op {
            Op::Binary(Operator::Index, sides) => self.index(sides, code, cells, out),
            Op::Binary(operator, sides) => self.binary(*operator, sides, code, cells, out),
            Op::Builtin(builtin, arguments) => match &arguments[..] {
                [only] => self.builtin_of_one(builtin, only, code, cells, out),
                _ => self.builtin(builtin, arguments, code, cells, out),
            },
            Op::Lookup(key, cursor) => self.look_up(key, cursor, cells, out),
            Op::Compose(parts) => self.join(parts, code, cells, out),
            _ => self.compute(code, cells, out),
        }
    }

    fn value(&mut self, code: &Code, cells: &mut [Cell]) -> Fallible {
        let mut value = Vector::NULL;
        self.write(code, cells, &mut value).map(|()| value)
    }

    #[inline(never)]
    fn binary(
        &mut self,
        operator: Operator,
        [left, right]: &[Code; 2],
        code: &Code,
        cells: &mut [Cell],
        out: &mut Vector,
    ) -> Fallible<()> {
        let mark = self.budget().mark();
        self.write(left, cells, out)?;
        let mut operand = Vector::NULL;
        if let Some(right) = self.at_hand(right, cells) {
            if operator.apply_to_short(out, right) {
                return Ok(());
            }
            operand.clone_from(right);
        } else {
            self.work_out(right, cells, &mut operand)?;
            if operator.apply_to_short(out, &operand) {
                return Ok(());
            }
        }
        operator.apply(out, &mut operand, self.budget()).at(&code.at)?;
        self.budget().settle(mark, out);
        Ok(())
    }

    /// Reads a vector where it lies, if it can.
    #[inline(never)]
    fn index(
        &mut self,
        [whole, indices]: &[Code; 2],
        code: &Code,
        cells: &mut [Cell],
        out: &mut Vector,
    ) -> Fallible<()> {
        let (mark, mut computed) = (self.budget().mark(), Vector::NULL);
        if let Some((whole, indices)) =
            self.at_hand(indices, cells).and_then(|at| Some((self.at_hand(whole, cells)?, at)))
        {
            out.clone_from(indices);
            whole.select(out);
        } else {
            if self.at_hand(whole, cells).is_none() {
                self.work_out(whole, cells, &mut computed)?;
            }
            self.write(indices, cells, out)?;
            self.at_hand(whole, cells).unwrap_or(&computed).select(out);
        }
        self.budget().admit(out).at(&code.at)?;
        self.budget().settle(mark, out);
        Ok(())
    }

    #[inline(never)]
    fn compute(&mut self, code: &Code, cells: &mut [Cell], out: &mut Vector) -> Fallible<()> {
        match &code.op {
            Op::Memo(cell, inner) => *out = self.remember(inner, &mut cells[*cell])?,
            Op::Hoisted(index, inner) => {
                self.write(inner, cells, out)?;
                // The budget does not count these, so none may hold memory.
                self.hoisted[*index] = (out.lanes().is_some() || out.stream().is_some()).then(|| out.clone());
            }
            Op::This => *out = Element::Function(Function::Closure(Arc::clone(self.running()))).into(),
            Op::ShortCircuit(decisive, sides) => {
                self.write(&sides[0], cells, out)?;
                if self.truth(out, code)? != *decisive {
                    self.write(&sides[1], cells, out)?;
                }
            }
            Op::Call(call) => *out = self.call(call, code, cells)?,
            Op::Closure { definition, defaults, captures } => {
                *out = self.close(definition, defaults, captures, code, cells)?;
            }
            Op::Node(kind, decoration) => *out = self.node(kind, decoration, code, cells)?.into(),
            Op::Decorate(base, decoration) => self.decorate(base, decoration, code, cells, out)?,
            Op::If(branches, otherwise) => {
                let branch = self.choose(branches, otherwise, cells)?;
                self.write(branch, cells, out)?;
            }
            Op::Block(block) if !block.emits => self.block_value(block, cells, out)?,
            Op::Stable(stable) => {
                self.stable(stable, cells, |machine, cells| machine.write(&stable.body, cells, out))?
            }
            Op::Compose(_) | Op::Block(_) | Op::For(_) => self.compose(code, cells, out)?,
            Op::Deep(inner) => self.deep(code, |machine| machine.write(inner, cells, out))?,
            Op::Fail(error) => return Err(error.clone()),
            Op::Constant(_)
            | Op::Slot(_)
            | Op::Global(_)
            | Op::Captured(_)
            | Op::Lookup(..)
            | Op::Binary(..)
            | Op::Builtin(..) => {
                *out = self.value(code, cells)?;
            }
        }
        Ok(())
    }

    fn running(&self) -> &Arc<Closure> {
        self.function.as_ref().expect("only a function's body has captures")
    }

    #[inline(never)]
    fn remember(&mut self, code: &Code, cell: &mut Cell) -> Fallible {
        let mark = self.budget().mark();
        let value = self.value(code, &mut [])?;
        self.budget().settle(mark, &value);
        let made = self.budget().mark().saturating_sub(mark);
        if self.budget().can_keep(made) {
            self.budget().keep(mark);
            *cell = Cell::Value(value.clone());
        }
        Ok(value)
    }

    #[inline(always)]
    fn truth(&mut self, value: &Vector, code: &Code) -> Fallible<bool> {
        if let Some(number) = value.number() {
            return Ok(number != 0.0);
        }
        self.budget().visit(value.len()).at(&code.at)?;
        Ok(value.is_true())
    }

    #[inline(never)]
    fn test(&mut self, code: &Code, cells: &mut [Cell]) -> Fallible<bool> {
        let mut value = Vector::NULL;
        self.write_in_full(code, cells, &mut value)?;
        self.truth(&value, code)
    }

    #[inline]
    fn choose<'c>(&mut self, branches: &'c [[Code; 2]], otherwise: &'c Code, cells: &mut [Cell]) -> Fallible<&'c Code> {
        for [test, branch] in branches {
            let number = self.operand(test, cells);
            if number != 0.0 && (!number.is_nan() || self.test(test, cells)?) {
                return Ok(branch);
            }
        }
        Ok(otherwise)
    }

    /// Runs `work` with stack enough, counting any new stack as memory.
    #[inline]
    fn deep<T>(&mut self, code: &Code, work: impl FnOnce(&mut Self) -> Fallible<T>) -> Fallible<T> {
        if !stack::is_nearly_full() {
            return work(self);
        }
        self.budget().work(STEPS_TO_GROW).and(self.budget().allocate(stack::SEGMENT)).at(&code.at)?;
        let result = deeper(|| work(self));
        self.budget().release(stack::SEGMENT);
        result
    }
}
