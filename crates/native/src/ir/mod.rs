//! The compiler's one form: structured SSA over untyped 32-bit words.
//!
//! A vector is several values. A condition is a word of all ones or all zeros. Control flow is scopes that can be left,
//! loops, and blocks that run on a condition. A value that is made in one of those is never used outside it, except as
//! the argument of a jump.

mod arithmetic;
mod builder;
mod control;
mod copy;
mod evaluate;
mod fold;
mod live;
mod op;
mod print;
mod schedule;

use std::ops::{Index, IndexMut};

pub use arithmetic::{Arithmetic, Numbers};
pub use builder::{Builder, Variable};
pub use copy::Copier;
pub use op::{Buffer, Op, Relation};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident),*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids! {
    /// One word for each pixel. A value's number is higher than those of its operands.
    Value,
    BlockId,
    FunctionId,
    /// Words of a pixel's own that can be reached by an index.
    Array,
    /// Which piece of source something came from. The lowering gives the numbers their meaning; 0 is no place.
    Origin
}

impl Value {
    /// Also 0 and 0.0.
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);
    /// Zero, in a place where any other word would do as well.
    pub const UNUSED: Self = Self(2);
}

#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub op: Op,
    operands: [Value; 3],
    pub origin: Origin,
}

impl Node {
    pub fn operands(&self) -> &[Value] {
        &self.operands[..self.op.arity()]
    }
}

#[derive(Clone, Debug)]
pub enum Step {
    /// Applies a value's [`Op`]. Constants need no step.
    Compute(Value),
    /// An index that is out of bounds, taken as unsigned, stands for the last element.
    Load {
        result: Value,
        array: Array,
        index: Value,
    },
    /// The index is treated as in `Load`.
    Store {
        array: Array,
        index: Value,
        value: Value,
        condition: Value,
    },
    Call {
        function: FunctionId,
        arguments: Vec<Value>,
        results: Vec<Value>,
    },
    /// Runs a block. A jump to that block leaves it, and sets its parameters for the steps after this one.
    Scope(BlockId),
    /// Runs a block if a condition holds. The block's end says what comes next, so it never comes back here.
    When(Value, BlockId),
    /// Takes the number of the next tile that no thread has drawn. Only a kernel has this step, and those below.
    Claim(Value),
    /// Chooses a column of groups in the tile, for `Keep`, [`Op::Kept`] and `Put`.
    Seek(Value),
    /// Stores a value that depends on x alone, as the column's entry of this number.
    Keep(u32, Value),
    /// Writes the words of each pixel to the target, given the byte offset at which its row of the tile starts.
    Put {
        offset: Value,
        words: Vec<Value>,
    },
}

#[derive(Clone, Debug)]
pub enum End {
    /// Leaves a scope, or starts a loop's next turn, with the arguments in that block's `arrivals` at this index.
    Jump(BlockId, usize),
    /// Starts a loop with its first arrival. Its own end is the one jump to it, and a jump to a scope is the way out.
    Loop(BlockId),
    /// Only a function's own block ends so.
    Return(Vec<Value>),
}

#[derive(Clone, Debug)]
pub struct Block {
    pub steps: Vec<Step>,
    pub end: End,
    /// A scope's results, or what a loop or a function is given.
    pub parameters: Vec<Value>,
    /// For each jump to this block, an argument for each parameter.
    pub arrivals: Vec<Vec<Value>>,
    pub origin: Origin,
}

impl Block {
    /// The blocks that lie directly in it.
    pub fn children(&self) -> impl Iterator<Item = BlockId> {
        let of_steps = self.steps.iter().filter_map(|step| match step {
            Step::Scope(block) | Step::When(_, block) => Some(*block),
            _ => None,
        });
        of_steps.chain(if let End::Loop(body) = self.end { Some(body) } else { None })
    }
}

/// What [`Builder::finish`] gives. Values, blocks and functions that nothing refers to may be left in its tables.
#[derive(Clone, Debug, Default)]
pub struct Program {
    pub nodes: Vec<Node>,
    pub blocks: Vec<Block>,
    /// The block of each function. None calls itself, even through others.
    pub functions: Vec<BlockId>,
    /// In a pixel's program, it takes the x and y of the pixel's centre as floats, and returns the words to store.
    pub main: FunctionId,
    /// The length of each array. A word must be stored before it is loaded.
    pub arrays: Vec<u32>,
    /// The content of [`Buffer::CONSTANTS`].
    pub constants: Vec<u32>,
}

impl Program {
    /// The block that makes the *steady* values, which are the same for every pixel. It runs once, before `main`, and
    /// every function can use what it makes.
    pub const FRAME: BlockId = BlockId(0);

    pub fn body(&self, function: FunctionId) -> BlockId {
        self.functions[function.index()]
    }

    pub fn constant(&self, value: Value) -> Option<u32> {
        if let Op::Constant(bits) = self[value].op { Some(bits) } else { None }
    }

    /// What the end of a block hands on.
    pub fn arguments<'a>(&'a self, end: &'a End) -> &'a [Value] {
        match end {
            End::Jump(target, arrival) => &self[*target].arrivals[*arrival],
            End::Loop(body) => &self[*body].arrivals[0],
            End::Return(results) => results,
        }
    }

    /// The values that a step reads, without those of the blocks in it.
    pub fn inputs(&self, step: &Step) -> smallvec::SmallVec<[Value; 4]> {
        match step {
            Step::Compute(value) => self[*value].operands().into(),
            Step::Load { index: only, .. } | Step::When(only, _) | Step::Seek(only) | Step::Keep(_, only) => {
                [*only][..].into()
            }
            Step::Store { index, value, condition, .. } => [*index, *value, *condition][..].into(),
            Step::Call { arguments, .. } => arguments[..].into(),
            Step::Put { offset, words } => [*offset].into_iter().chain(words.iter().copied()).collect(),
            Step::Scope(_) | Step::Claim(_) => [][..].into(),
        }
    }

    /// The values that a step makes for those after it.
    pub fn outputs<'a>(&'a self, step: &'a Step) -> &'a [Value] {
        match step {
            Step::Compute(only) | Step::Load { result: only, .. } | Step::Claim(only) => std::slice::from_ref(only),
            Step::Call { results, .. } => results,
            Step::Scope(block) => &self[*block].parameters,
            Step::Store { .. } | Step::When(..) | Step::Seek(_) | Step::Keep(..) | Step::Put { .. } => &[],
        }
    }

    /// A block and all that lie in it, each before those that it holds.
    pub fn within(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        let mut waiting = vec![block];
        std::iter::from_fn(move || waiting.pop().inspect(|&next| waiting.extend(self[next].children())))
    }

    /// `main` and what it leads to, each after all that it calls.
    pub fn called(&self) -> Vec<FunctionId> {
        let mut is_called = vec![false; self.functions.len()];
        is_called[self.main.index()] = true;
        let mut called = Vec::new();
        // A function has its number before anything can call it, so callers have the higher numbers.
        for function in (0..=self.main.0).rev().map(FunctionId) {
            if is_called[function.index()] {
                called.push(function);
                self.callees(self.body(function)).for_each(|callee| is_called[callee.index()] = true);
            }
        }
        called.reverse();
        called
    }

    /// The function of each call within a block.
    pub fn callees(&self, block: BlockId) -> impl Iterator<Item = FunctionId> {
        self.steps_within(block)
            .filter_map(|step| if let Step::Call { function, .. } = step { Some(*function) } else { None })
    }

    pub fn steps_within(&self, block: BlockId) -> impl Iterator<Item = &Step> {
        self.within(block).flat_map(|block| &self[block].steps)
    }

    /// How often each value is read.
    pub fn uses(&self) -> Vec<u32> {
        let mut uses = vec![0; self.nodes.len()];
        for block in self.all_blocks().into_iter().map(|block| &self[block]) {
            let inputs = block.steps.iter().flat_map(|step| self.inputs(step));
            inputs.chain(self.arguments(&block.end).iter().copied()).for_each(|input| uses[input.index()] += 1);
        }
        uses
    }

    /// Every block that can run, each before those that it holds.
    pub fn all_blocks(&self) -> Vec<BlockId> {
        let roots = [Self::FRAME].into_iter().chain(self.called().into_iter().map(|function| self.body(function)));
        roots.flat_map(|root| self.within(root)).collect()
    }
}

impl Index<Value> for Program {
    type Output = Node;

    fn index(&self, value: Value) -> &Node {
        &self.nodes[value.index()]
    }
}

impl Index<BlockId> for Program {
    type Output = Block;

    fn index(&self, block: BlockId) -> &Block {
        &self.blocks[block.index()]
    }
}

impl IndexMut<BlockId> for Program {
    fn index_mut(&mut self, block: BlockId) -> &mut Block {
        &mut self.blocks[block.index()]
    }
}
