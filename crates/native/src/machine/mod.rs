//! A kernel as a list of instructions on vector registers, for any instruction set.
//!
//! A group of pixels is several registers wide, so that the processor has independent work to overlap. A value that
//! does not depend on y needs only one of them.

mod allocate;
mod lifetimes;
mod moves;
mod runs;
mod select;
mod spread;

use std::fmt;

use smallvec::SmallVec;

use crate::ir::{Array, Buffer, Op, Origin};
pub use allocate::allocate;
pub use select::select;

/// What the stages before the last must know of an instruction set.
#[derive(Clone, Copy)]
pub struct Machine {
    /// How many the allocator may use.
    pub registers: usize,
    /// How many rows of a group are in one register.
    pub rows: u32,
    pub needs: fn(&Self, &Action) -> Needs,
}

/// Where an instruction can take its inputs from. Its outputs are in registers, which may be those of dead inputs.
#[derive(Clone, Copy)]
pub struct Needs {
    /// A bit for each input that may be in memory.
    pub may_be_in_memory: u8,
    /// How many of those may be there at once.
    pub in_memory: u8,
    /// Whether the instruction overwrites one of its inputs. If all are still needed, one more may be in memory.
    pub overwrites: bool,
    /// Registers to work in, which follow the outputs and are none of the inputs'.
    pub temporaries: u8,
}

/// The content of one register, before it has been given one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Virtual(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Register(u8),
    /// Room for a register in the thread's memory.
    Slot(u32),
    /// Where this argument, or this result, is left for another function.
    Passed(u32),
    /// This word in every lane.
    Constant(u32),
    /// An entry of the column that was last sought.
    Kept(u32),
}

pub type Label = u32;

/// How the offsets or the indices in a register are thought to relate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// All are the same.
    Uniform,
    /// They depend on x and y apart, so they may well be evenly spaced.
    Regular,
    Scattered,
}

/// One register's part of an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part {
    pub array: Array,
    /// Which register of the group.
    pub copy: u32,
    pub access: Access,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Op(Op),
    Move,
    /// Gives one, two or four words.
    Fetch {
        buffer: Buffer,
        first_word: u8,
        access: Access,
    },
    Load(Part),
    /// Takes an index, a value and a mask.
    Store(Part),
    Claim,
    Seek,
    Keep(u32),
    Put,
    /// Its outputs are the arguments of the jumps to it, which all come before it.
    Label(Label),
    Jump(Label),
    /// Jumps if whether any lane is set in its first `conditions` inputs is `if_any`. The other inputs are arguments.
    Branch {
        to: Label,
        conditions: u8,
        if_any: bool,
    },
    /// The start of a loop. Its outputs are its inputs at first, and then those of its `Repeat`.
    Loop(Label),
    /// `depth` counts the author's loops round it, so it is 0 for the kernel's own.
    Repeat {
        to: Label,
        depth: u32,
    },
    /// The start of a function, whose parameters are its outputs.
    Function(Label),
    Call(Label),
    Return,
}

#[derive(Clone, Debug)]
pub struct Instruction<T> {
    pub action: Action,
    pub outputs: SmallVec<[T; 2]>,
    pub inputs: SmallVec<[T; 4]>,
    pub origin: Origin,
}

impl<T> Instruction<T> {
    fn new(action: Action, origin: Origin) -> Self {
        Self { action, outputs: SmallVec::new(), inputs: SmallVec::new(), origin }
    }
}

/// The kernel's own function comes first.
pub struct Code<T> {
    pub instructions: Vec<Instruction<T>>,
    pub labels: u32,
    /// How many registers wide a group is.
    pub copies: u32,
    /// The length of each array.
    pub arrays: Vec<u32>,
}

/// What instruction selection gives.
pub struct Selected {
    pub code: Code<Virtual>,
    /// For each virtual register, the memory that always holds it, if there is any.
    pub homes: Vec<Option<Place>>,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Register(number) => write!(f, "r{number}"),
            Self::Slot(number) => write!(f, "[slot{number}]"),
            Self::Passed(number) => write!(f, "[passed{number}]"),
            Self::Constant(bits) => write!(f, "{bits:#x}"),
            Self::Kept(number) => write!(f, "[kept{number}]"),
        }
    }
}

impl fmt::Display for Code<Place> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |places: &[Place]| Vec::from_iter(places.iter().map(Place::to_string)).join(", ");
        self.instructions.iter().try_for_each(|Instruction { action, outputs, inputs, .. }| {
            let name = match action {
                Action::Label(label) | Action::Loop(label) | Action::Function(label) => return writeln!(f, "{label}:"),
                Action::Op(op) => op.to_string(),
                other => format!("{other:?}").to_lowercase(),
            };
            let text =
                format!("{}{}{name} {}", list(outputs), if outputs.is_empty() { "" } else { " = " }, list(inputs));
            writeln!(f, "  {}", text.trim_end())
        })
    }
}
