//! Makes a program. Equal operations become one value, which has no place until [`Builder::finish`] finds the best.

use rustc_hash::FxHashMap;

use super::control::Open;
use super::{Arithmetic, Array, Buffer, FunctionId, Node, Op, Origin, Program, Step, Value, live, schedule};

/// A word that can be set again and again. The builder turns it into values and the parameters of blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variable(pub(super) usize);

pub struct Builder {
    pub(super) program: Program,
    known: FxHashMap<(Op, [Value; 3]), Value>,
    /// For each value, how many blocks lie round the deepest thing that it depends on. It is 0 for a steady one.
    pub(super) depths: Vec<u32>,
    /// For each value, whether it is known never to be NaN.
    numbers: Vec<bool>,
    /// For each step of each block, how many values there were when it was complete.
    pub(super) times: Vec<Vec<u32>>,
    pub(super) variables: Vec<Value>,
    /// The blocks that are being written, outermost first.
    pub(super) open: Vec<Open>,
    pub(super) origin: Origin,
    /// Whether each [`Op::Maths`] is written in other operations as it is made.
    pub expands: bool,
}

impl Default for Builder {
    fn default() -> Self {
        let (program, known, depths, numbers, times, variables, open, origin) = Default::default();
        let mut builder = Self { program, known, depths, numbers, times, variables, open, origin, expands: false };
        builder.constant(0);
        builder.constant(u32::MAX);
        builder.push(Op::Constant(0), [Value::FALSE; 3], 0);
        builder.new_block();
        builder
    }
}

impl Arithmetic for Builder {
    type Word = Value;

    fn constant(&mut self, bits: u32) -> Value {
        self.intern(Op::Constant(bits), [Value::FALSE; 3])
    }

    fn op(&mut self, op: Op, given: &[Value]) -> Value {
        let mut operands = [Value::FALSE; 3];
        operands[..op.arity()].copy_from_slice(given);
        self.folded(op, operands)
    }
}

impl Builder {
    /// Says where what follows comes from, and gives the origin until now.
    pub fn at(&mut self, origin: Origin) -> Origin {
        std::mem::replace(&mut self.origin, origin)
    }

    pub fn node(&self, value: Value) -> &Node {
        &self.program[value]
    }

    pub fn as_constant(&self, value: Value) -> Option<u32> {
        self.program.constant(value)
    }

    /// Whether it is known to be the same for every pixel.
    pub fn is_steady(&self, value: Value) -> bool {
        self.depths[value.index()] == 0
    }

    pub(super) fn is_number(&self, value: Value) -> bool {
        self.numbers[value.index()]
    }

    /// How many values there are, for a limit on the size of a program.
    pub fn size(&self) -> usize {
        self.program.nodes.len()
    }

    pub fn fetch(&mut self, buffer: Buffer, offset: Value, word: u8) -> Value {
        self.op(Op::Fetch { buffer, word }, &[offset])
    }

    /// Adds words to [`Buffer::CONSTANTS`], and gives their byte offset.
    pub fn table(&mut self, words: &[u32]) -> u32 {
        let offset = size_of_val(&self.program.constants[..]) as u32;
        self.program.constants.extend(words.iter().chain(&[0; Buffer::REACH / 4]));
        offset
    }

    pub fn variable(&mut self, value: Value) -> Variable {
        self.variables.push(value);
        Variable(self.variables.len() - 1)
    }

    pub fn get(&self, variable: Variable) -> Value {
        self.variables[variable.0]
    }

    pub fn set(&mut self, variable: Variable, value: Value) {
        self.variables[variable.0] = value;
    }

    pub fn variable_count(&self) -> usize {
        self.variables.len()
    }

    /// Ends all but the first variables. Those made in a block end with it anyway. Each jump takes time for each.
    pub fn keep_variables(&mut self, count: usize) {
        self.variables.truncate(count);
    }

    pub fn array(&mut self, length: u32) -> Array {
        self.program.arrays.push(length.max(1));
        Array(self.program.arrays.len() as u32 - 1)
    }

    pub fn load(&mut self, array: Array, index: Value) -> Value {
        self.step_with_results(1, |results| Step::Load { result: results[0], array, index })[0]
    }

    pub fn store(&mut self, array: Array, index: Value, value: Value) {
        self.step(Step::Store { array, index, value, condition: Value::TRUE });
    }

    pub fn call(&mut self, function: FunctionId, arguments: Vec<Value>, results: usize) -> Vec<Value> {
        self.step_with_results(results, |results| Step::Call { function, arguments, results: results.to_vec() })
    }

    pub fn claim(&mut self) -> Value {
        self.step_with_results(1, |results| Step::Claim(results[0]))[0]
    }

    fn step_with_results(&mut self, count: usize, step: impl FnOnce(&[Value]) -> Step) -> Vec<Value> {
        if !self.is_reachable() {
            return vec![Value::UNUSED; count];
        }
        let results: Vec<_> = (0..count).map(|_| self.given(self.depth())).collect();
        self.step(step(&results));
        results
    }

    /// Removes what has no effect on the results of `main`, and gives each value its place.
    pub fn finish(mut self, main: FunctionId) -> Program {
        self.program.main = main;
        self.remove_copies();
        let is_live = live::prune(&mut self.program, &mut self.times);
        schedule::place(&mut self.program, &self.times, &is_live);
        self.program
    }

    fn remove_copies(&mut self) {
        let mut originals = Vec::with_capacity(self.size());
        for (own, node) in (0..).map(Value).zip(&mut self.program.nodes) {
            let arity = node.op.arity();
            node.operands[..arity].iter_mut().for_each(|operand| *operand = originals[operand.index()]);
            originals.push(if node.op == Op::Copy { node.operands[0] } else { own });
        }
        let replace = |value: &mut Value| *value = originals[value.index()];
        for block in &mut self.program.blocks {
            block.arrivals.iter_mut().flatten().for_each(replace);
            if let super::End::Return(results) = &mut block.end {
                results.iter_mut().for_each(replace);
            }
            for step in &mut block.steps {
                match step {
                    Step::Load { index: only, .. } | Step::When(only, _) | Step::Seek(only) | Step::Keep(_, only) => {
                        replace(only)
                    }
                    Step::Store { index, value, condition, .. } => {
                        [index, value, condition].into_iter().for_each(replace)
                    }
                    Step::Call { arguments, .. } => arguments.iter_mut().for_each(replace),
                    Step::Put { offset, words } => words.iter_mut().chain([offset]).for_each(replace),
                    Step::Compute(_) | Step::Scope(_) | Step::Claim(_) => {}
                }
            }
        }
    }

    pub(super) fn given(&mut self, depth: u32) -> Value {
        self.push(Op::Given, [Value::FALSE; 3], depth)
    }

    pub(super) fn intern(&mut self, op: Op, operands: [Value; 3]) -> Value {
        let next = Value(self.size() as u32);
        let value = *self.known.entry((op, operands)).or_insert(next);
        if value == next {
            let depths = operands[..op.arity()].iter().map(|operand| self.depths[operand.index()]);
            self.push(op, operands, depths.fold(u32::from(matches!(op, Op::LaneX | Op::LaneY)), u32::max));
        }
        value
    }

    fn push(&mut self, op: Op, operands: [Value; 3], depth: u32) -> Value {
        self.program.nodes.push(Node { op, operands, origin: self.origin });
        self.depths.push(depth);
        self.numbers.push(self.excludes_nan(op, operands));
        Value(self.size() as u32 - 1)
    }
}
