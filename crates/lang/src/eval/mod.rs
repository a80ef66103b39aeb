//! Running compiled code.

mod call;
mod code;
mod node;
mod sequence;
mod sink;

use std::path::PathBuf;
use std::sync::Arc;

use fragloom_base::Files;

pub(crate) use call::argument_for;
pub(crate) use code::{Block, Call, Cell, Code, Decoration, Deep, Definition, Op, Scoped, Step, Table};

use crate::budget::{Budget, Fallible, Locate};
use crate::builtins::Caches;
use crate::stack::{self, deeper};
use crate::value::{Closure, Element, Function, Node, Operator, Vector};
use crate::{Globals, Host};

/// What a new piece of stack costs in time.
const STEPS_TO_GROW: usize = 2000;

type Global = (&'static str, fn(&Globals) -> f64);

pub(crate) const GLOBALS: [Global; 10] = [
    ("beat", |globals| globals.beat),
    ("delta", |globals| globals.delta),
    ("time", |globals| globals.time),
    ("clock", |globals| globals.clock),
    ("fps", |globals| globals.fps),
    ("tempo", |globals| globals.tempo),
    ("quantum", |globals| globals.quantum),
    ("performance", |globals| globals.performance),
    ("frame", |globals| globals.frame as f64),
    ("slow_frame", |globals| globals.slow_frame.into()),
];

/// What lasts as long as a scene.
pub(crate) struct Runtime {
    pub budget: Budget,
    pub files: Files,
    /// Where the file functions start from.
    pub folder: PathBuf,
    pub caches: Caches,
}

pub(crate) struct Machine<'a> {
    pub runtime: &'a mut Runtime,
    pub host: &'a mut dyn Host,
    globals: [f64; GLOBALS.len()],
    slots: Vec<Vector>,
    /// Where the running function's slots start.
    base: usize,
    function: Option<Arc<Closure>>,
    recursion: usize,
}

impl<'a> Machine<'a> {
    pub fn new(runtime: &'a mut Runtime, host: &'a mut dyn Host, globals: &Globals) -> Self {
        let globals = GLOBALS.map(|(_, read)| read(globals));
        Self { runtime, host, globals, slots: Vec::new(), base: 0, function: None, recursion: 0 }
    }

    /// The value of code that has no cells, and uses no slot below `first_slot`.
    pub fn constant(mut self, code: &Code, first_slot: usize) -> Fallible {
        self.base = first_slot.wrapping_neg();
        self.deep(code, |machine| machine.value(code, &mut []))
    }

    pub fn nodes(mut self, code: &Code, cells: &mut [Cell]) -> Fallible<Vec<Node>> {
        let mut nodes = Vec::new();
        self.deep(code, |machine| machine.emit(code, cells, &mut nodes))?;
        Node::check_count(&nodes).at(&code.at)?;
        Ok(nodes)
    }

    #[inline(always)]
    pub fn budget(&mut self) -> &mut Budget {
        &mut self.runtime.budget
    }

    /// Most operands are at hand, so they are fetched without a call.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn value(&mut self, code: &Code, cells: &mut [Cell]) -> Fallible {
        match &code.op {
            Op::Constant(value) => Ok(value.clone()),
            Op::Slot(slot) => Ok(self.slots[self.base.wrapping_add(*slot)].clone()),
            Op::Memo(cell, inner) => match &cells[*cell] {
                Cell::Value(value) => Ok(value.clone()),
                _ => self.remember(inner, &mut cells[*cell]),
            },
            Op::Global(index) => Ok(self.globals[*index].into()),
            Op::Binary(operator, sides) => self.binary(*operator, sides, code, cells),
            Op::Builtin(builtin, arguments) => self.builtin(builtin, arguments, code, cells),
            _ => self.compute(code, cells),
        }
    }

    #[inline(never)]
    fn binary(&mut self, operator: Operator, sides: &[Code; 2], code: &Code, cells: &mut [Cell]) -> Fallible {
        let left = self.value(&sides[0], cells)?;
        let right = self.value(&sides[1], cells)?;
        operator.apply(&left, &right, self.budget()).at(&code.at)
    }

    #[inline(never)]
    fn compute(&mut self, code: &Code, cells: &mut [Cell]) -> Fallible {
        match &code.op {
            Op::Captured(index) => Ok(self.running().captures[*index].clone()),
            Op::This => Ok(Element::Function(Function::Closure(Arc::clone(self.running()))).into()),
            Op::ShortCircuit(decisive, sides) => {
                let left = self.value(&sides[0], cells)?;
                if self.truth(&left, code)? == *decisive { Ok(left) } else { self.value(&sides[1], cells) }
            }
            Op::Call(call) => self.call(call, code, cells),
            Op::Closure { definition, defaults, captures } => self.close(definition, defaults, captures, code, cells),
            Op::Node(kind, decoration) => self.node(kind, decoration, code, cells).map(Vector::from),
            Op::Decorate(base, decoration) => self.decorate(base, decoration, code, cells),
            Op::If(branches, otherwise) => {
                let branch = self.choose(branches, otherwise, cells)?;
                self.value(branch, cells)
            }
            Op::Block(block) if !block.emits => self.block_value(block, cells),
            Op::Stable(stable) => self.stable(stable, cells, |machine, cells| machine.value(&stable.body, cells)),
            Op::Compose(_) | Op::Block(_) | Op::For(_) => self.compose(code, cells),
            Op::Deep(inner) => self.deep(code, |machine| machine.value(inner, cells)),
            Op::Fail(error) => Err(error.clone()),
            Op::Constant(_) | Op::Slot(_) | Op::Memo(..) | Op::Global(_) | Op::Binary(..) | Op::Builtin(..) => {
                self.value(code, cells)
            }
        }
    }

    fn running(&self) -> &Arc<Closure> {
        self.function.as_ref().expect("only a function's body has captures")
    }

    #[inline(never)]
    fn remember(&mut self, code: &Code, cell: &mut Cell) -> Fallible {
        let mark = self.budget().mark();
        let value = self.value(code, &mut [])?;
        self.budget().settle(mark, &value);
        self.budget().keep(mark);
        *cell = Cell::Value(value.clone());
        Ok(value)
    }

    #[inline]
    fn truth(&mut self, value: &Vector, code: &Code) -> Fallible<bool> {
        if !value.is_inline() {
            self.budget().visit(value.len()).at(&code.at)?;
        }
        Ok(value.is_true())
    }

    #[inline]
    fn choose<'c>(&mut self, branches: &'c [[Code; 2]], otherwise: &'c Code, cells: &mut [Cell]) -> Fallible<&'c Code> {
        for [test, branch] in branches {
            let value = self.value(test, cells)?;
            if self.truth(&value, test)? {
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
