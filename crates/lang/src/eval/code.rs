//! A compiled scene: a tree of operations in which names have become places.

use std::ops::{Deref, Range};
use std::sync::{Arc, OnceLock};

use fragloom_base::{Diagnostic, Location, deeper};

use super::shortcut::Shortcut;
use crate::Cursor;
use crate::builtins::Builtin;
use crate::value::{Node, Operator, Site, Vector};

pub(crate) struct Code {
    pub op: Op,
    pub at: Location,
    pub shortcut: Shortcut,
}

impl Code {
    pub fn new(op: Op, at: Location) -> Self {
        Self { shortcut: Shortcut::of(&op), op, at }
    }
}

#[repr(u8)]
pub(crate) enum Op {
    Constant(Vector),
    /// A local name, counted from the first argument of the running function.
    Slot(usize),
    /// A value that is computed the first time, and then kept in this cell.
    Memo(usize, Box<Code>),
    /// A value that is the same for each run of a loop, and so is kept under this number until the loop starts again.
    Hoisted(usize, Box<Code>),
    Global(usize),
    Captured(usize),
    /// The running function.
    This,
    /// The value that state has for a key.
    Lookup(Box<Code>, Cursor),
    Binary(Operator, Box<[Code; 2]>),
    ShortCircuit(bool, Box<[Code; 2]>),
    /// A call of a built-in function whose arguments are known to fit.
    Builtin(&'static Builtin, Vec<Code>),
    Call(Box<Call>),
    Closure {
        definition: Arc<Definition>,
        defaults: Vec<Code>,
        captures: Vec<Code>,
    },
    /// A new node of this kind. Its tags are sorted, and no attribute is set twice.
    Node(Arc<Site>, Box<Decoration>),
    Decorate(Box<Code>, Box<Decoration>),
    Compose(Vec<Code>),
    Block(Box<Block>),
    If(Vec<[Code; 2]>, Box<Code>),
    For(Box<Scoped>),
    /// A `let stable` and the rest of its block, whose cells last as long as the value stays the same.
    Stable(Box<Scoped>),
    /// Makes sure that there is stack enough.
    Deep(Deep),
    /// Constant code that fails, which matters only if it is reached.
    Fail(Box<Diagnostic>),
}

impl Op {
    /// The code directly within it.
    pub fn parts(&self) -> Vec<&Code> {
        match self {
            Self::Constant(_) | Self::Slot(_) | Self::Global(_) | Self::Captured(_) | Self::This | Self::Fail(_) => {
                Vec::new()
            }
            Self::Memo(_, inner) | Self::Hoisted(_, inner) | Self::Lookup(inner, _) => vec![inner],
            Self::Deep(inner) => vec![inner],
            Self::Binary(_, sides) | Self::ShortCircuit(_, sides) => sides.iter().collect(),
            Self::Builtin(_, parts) | Self::Compose(parts) => parts.iter().collect(),
            Self::Call(call) => call.arguments.iter().chain([&call.callee]).collect(),
            Self::Closure { definition, defaults, captures } => {
                defaults.iter().chain(captures).chain([&*definition.body]).collect()
            }
            Self::Node(_, decoration) => decoration.parts().collect(),
            Self::Decorate(base, decoration) => decoration.parts().chain([&**base]).collect(),
            Self::Block(block) => {
                block.steps.iter().map(|(Step::Emit(code) | Step::Bind(_, code))| code).chain([&block.last]).collect()
            }
            Self::If(branches, otherwise) => branches.iter().flatten().chain([&**otherwise]).collect(),
            Self::For(scoped) | Self::Stable(scoped) => vec![&scoped.source, &scoped.body],
        }
    }
}

pub(crate) struct Call {
    pub callee: Code,
    pub arguments: Vec<Code>,
    /// The names of the last arguments.
    pub names: Vec<Arc<str>>,
}

pub(crate) struct Definition {
    /// No other definition has it, in any scene.
    pub serial: u64,
    pub name: Arc<str>,
    pub parameters: Vec<Arc<str>>,
    pub body: Deep,
    /// The steps that a call counts as.
    pub cost: usize,
}

pub(crate) struct Decoration {
    pub tags: Vec<Arc<str>>,
    pub attributes: Vec<(Arc<Site>, Code)>,
    pub children: Option<Code>,
    /// Holds the children if they are constant, for every node that is made here to share.
    pub lender: OnceLock<Node>,
}

impl Decoration {
    fn parts(&self) -> impl Iterator<Item = &Code> {
        self.attributes.iter().map(|(_, value)| value).chain(&self.children)
    }
}

pub(crate) struct Block {
    pub steps: Vec<Step>,
    pub last: Code,
    /// Whether any step adds to the result.
    pub emits: bool,
}

pub(crate) enum Step {
    Emit(Code),
    /// Fills this many new slots.
    Bind(usize, Code),
}

/// A body that runs with `names` new slots taken from `source`.
pub(crate) struct Scoped {
    pub names: usize,
    pub source: Code,
    pub body: Code,
    /// The steps that one run of the body counts as.
    pub cost: usize,
    /// Without a table, the body shares the cells of the code round it.
    pub table: Option<Table>,
    /// The numbers of the values that are hoisted out of the body.
    pub hoisted: Range<usize>,
}

/// A cell that holds a row of `width` cells for each run of a body.
#[derive(Clone, Copy)]
pub(crate) struct Table {
    pub cell: usize,
    pub width: usize,
}

/// What is kept from frame to frame.
#[derive(Default)]
pub(crate) enum Cell {
    #[default]
    Empty,
    Value(Vector),
    Table(Box<[Cell]>),
}

impl Cell {
    #[inline(always)]
    pub fn value(&self) -> Option<&Vector> {
        if let Self::Value(value) = self { Some(value) } else { None }
    }

    pub fn row(width: usize) -> Box<[Self]> {
        std::iter::repeat_with(Self::default).take(width).collect()
    }
}

/// Code that may be dropped with little stack left.
pub(crate) struct Deep(pub Box<Code>);

impl Deref for Deep {
    type Target = Code;

    fn deref(&self) -> &Code {
        &self.0
    }
}

impl Drop for Deep {
    fn drop(&mut self) {
        deeper(|| self.0.op = Op::This);
    }
}
