//! Lays a kernel out as instructions on virtual registers.

use fragloom_base::deeper;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::runs::Cutter;
use super::spread::{Spread, spreads};
use super::{Access, Action, Code, Instruction, Machine, Part, Place, Selected, Virtual};
use crate::ir::{Array, BlockId, Buffer, End, Op, Origin, Program, Step, Value};

/// The kernel's own loops, over tiles, rows and columns.
const KERNEL_LOOPS: u32 = 3;

pub fn select(kernel: &Program, machine: &Machine, copies: u32) -> Selected {
    let code =
        Code { instructions: Vec::new(), labels: kernel.blocks.len() as u32, copies, arrays: kernel.arrays.clone() };
    let (firsts, homes, loops) = (vec![None; kernel.nodes.len()], Vec::new(), Vec::new());
    let mut selector = Selector {
        kernel,
        machine,
        spreads: spreads(kernel),
        cutter: Cutter::new(kernel),
        firsts,
        homes,
        code,
        loops,
        outer_loops: 0,
    };
    selector.function(kernel.body(kernel.main));
    for function in kernel.called().into_iter().rev().skip(1) {
        selector.function(kernel.body(function));
    }
    Selected { code: selector.code, homes: selector.homes }
}

/// The words that are fetched from each offset of each buffer.
type Fetches = FxHashMap<(Buffer, Value), [Option<Value>; 4]>;

struct Selector<'a> {
    kernel: &'a Program,
    machine: &'a Machine,
    spreads: Vec<Spread>,
    cutter: Cutter,
    /// The first virtual register of each value. Any others follow it.
    firsts: Vec<Option<u32>>,
    homes: Vec<Option<Place>>,
    code: Code<Virtual>,
    loops: Vec<BlockId>,
    /// The most loops that are round any call so far.
    outer_loops: u32,
}

impl Selector<'_> {
    fn function(&mut self, body: BlockId) {
        let parameters = self.all_copies(&self.kernel[body].parameters);
        self.emit(Action::Function(body.0), parameters, [], Origin::default());
        let outer = self.outer_loops;
        if self.code.instructions.len() == 1 {
            self.steps(Program::FRAME, KERNEL_LOOPS);
        }
        self.block(body, outer);
    }

    fn block(&mut self, id: BlockId, loops: u32) {
        deeper(|| self.steps(id, loops));
        let (block, arguments) = (&self.kernel[id], self.arguments(id));
        match block.end {
            End::Jump(target, _) if self.loops.last() == Some(&target) => {
                // A kernel whose every pixel is stuck has lost some of its own loops, as they could never turn.
                let is_authors = self.kernel[target].origin != Origin::default();
                let depth = loops.saturating_sub(KERNEL_LOOPS).max(is_authors.into());
                self.emit(Action::Repeat { to: target.0, depth }, [], arguments, block.origin);
            }
            End::Jump(target, _) => self.emit(Action::Jump(target.0), [], arguments, block.origin),
            End::Loop(body) => {
                let parameters = self.all_copies(&self.kernel[body].parameters);
                self.emit(Action::Loop(body.0), parameters, arguments, self.kernel[body].origin);
                self.loops.push(body);
                deeper(|| self.block(body, loops + 1));
                self.loops.pop();
            }
            End::Return(_) => self.emit(Action::Return, [], arguments, block.origin),
        }
    }

    fn steps(&mut self, id: BlockId, loops: u32) {
        let (kernel, mut straight) = (self.kernel, Vec::new());
        // Fetches from one offset are one instruction, in the place of the first.
        let mut fetches = Fetches::default();
        let mut is_instruction = |step: &&Step| {
            let Step::Compute(value) = **step else { return true };
            let Op::Fetch { buffer, word } = kernel[value].op else {
                return !matches!(kernel[value].op, Op::NoLane | Op::Kept(_));
            };
            let words = fetches.entry((buffer, kernel[value].operands()[0])).or_default();
            words[usize::from(word)] = Some(value);
            words.iter().flatten().count() == 1
        };
        for step in Vec::from_iter(kernel[id].steps.iter().filter(&mut is_instruction)) {
            // This one needs two rows at once.
            if !matches!(*step, Step::Compute(value) if kernel[value].op != Op::DifferenceY) {
                self.straight(&std::mem::take(&mut straight), &fetches);
            }
            if let Step::Compute(value) = *step { straight.push(value) } else { self.step(step, loops) }
        }
        self.straight(&straight, &fetches);
    }

    fn straight(&mut self, values: &[Value], fetches: &Fetches) {
        let kernel = self.kernel;
        let words = |value: Value| match kernel[value].op {
            Op::Fetch { buffer, .. } => Some((buffer, fetches[&(buffer, kernel[value].operands()[0])])),
            _ => None,
        };
        let is_wide = |value: Value| self.spreads[value.index()].y;
        let made =
            |value| usize::from(is_wide(value)) * words(value).map_or(1, |(_, all)| all.iter().flatten().count());
        for run in self.cutter.runs(kernel, values, made, is_wide) {
            for (copy, &value) in (0..self.code.copies).flat_map(|copy| run.iter().map(move |value| (copy, value))) {
                match words(value) {
                    _ if copy >= self.copies_of(value) => {}
                    Some((buffer, words)) => self.fetch(buffer, value, words, copy),
                    None => self.compute(value, copy),
                }
            }
        }
    }

    fn compute(&mut self, value: Value, copy: u32) {
        let (node, output) = (self.kernel[value], self.copy(value, copy));
        let mut inputs: SmallVec<[_; 4]> = node.operands().iter().map(|operand| self.copy(*operand, copy)).collect();
        let action = match node.op {
            Op::DifferenceY if self.machine.rows == 1 => {
                inputs = [copy | 1, copy & !1].map(|row| self.copy(node.operands()[0], row))[..].into();
                Action::Op(Op::Sub)
            }
            Op::LaneY => {
                inputs.push(self.new_virtuals(1, Some(Place::Constant(copy * self.machine.rows))));
                Action::Op(Op::LaneY)
            }
            op => Action::Op(op),
        };
        self.emit(action, [output], inputs, node.origin);
    }

    fn fetch(&mut self, buffer: Buffer, value: Value, words: [Option<Value>; 4], copy: u32) {
        let wanted = words.map(|word| word.is_some());
        let range = match wanted {
            [true, false, false, false] => 0..1,
            [false, true, false, false] => 1..2,
            [false, false, true, false] => 2..3,
            [false, false, false, true] => 3..4,
            [_, _, false, false] => 0..2,
            [false, false, _, _] => 2..4,
            _ => 0..4,
        };
        let (first_word, node) = (range.start as u8, self.kernel[value]);
        let output = |word: &Option<Value>| match word {
            Some(word) => self.copy(*word, copy),
            None => self.new_virtuals(1, None),
        };
        let outputs: Vec<_> = words[range].iter().map(output).collect();
        let offset = node.operands()[0];
        let (access, input) = (self.access(offset), self.copy(offset, copy));
        self.emit(Action::Fetch { buffer, first_word, access }, outputs, [input], node.origin);
    }

    fn access(&self, value: Value) -> Access {
        let spread = |value: &Value| self.spreads[value.index()];
        let has_one_axis = |value: &Value| !(spread(value).x && spread(value).y);
        let node = &self.kernel[value];
        match spread(&value) {
            Spread { x: false, y } if !y || self.machine.rows == 1 => Access::Uniform,
            _ if has_one_axis(&value) || node.op == Op::IntAdd && node.operands().iter().all(has_one_axis) => {
                Access::Regular
            }
            _ => Access::Scattered,
        }
    }

    fn step(&mut self, step: &Step, loops: u32) {
        let (kernel, copies) = (self.kernel, self.code.copies);
        let (inputs, outputs) = (kernel.inputs(step), kernel.outputs(step));
        let origin = outputs.iter().chain(inputs.last()).next().map(|value| kernel[*value].origin).unwrap_or_default();
        let part = |own: &Self, array: Array, copy| Part { array, copy, access: own.access(inputs[0]) };
        let mut for_copies = |count: u32, action: &dyn Fn(&Self, u32) -> Action, origin| {
            for copy in 0..count {
                let [outputs, inputs] =
                    [outputs, &inputs].map(|all| Vec::from_iter(all.iter().map(|own| self.copy(*own, copy))));
                self.emit(action(self, copy), outputs, inputs, origin);
            }
        };
        match *step {
            Step::Load { array, .. } => for_copies(copies, &|own, copy| Action::Load(part(own, array, copy)), origin),
            Step::Store { array, value, .. } => {
                for_copies(copies, &|own, copy| Action::Store(part(own, array, copy)), kernel[value].origin);
            }
            Step::Put { .. } => for_copies(copies, &|_, _| Action::Put, Origin::default()),
            Step::Claim(_) => for_copies(1, &|_, _| Action::Claim, origin),
            Step::Seek(_) => for_copies(1, &|_, _| Action::Seek, origin),
            Step::Keep(entry, _) => for_copies(1, &|_, _| Action::Keep(entry), origin),
            Step::Call { function, .. } => {
                let [outputs, inputs] = [outputs, &inputs].map(|values| self.widened(values));
                self.outer_loops = self.outer_loops.max(loops);
                self.emit(Action::Call(kernel.body(function).0), outputs, inputs, origin);
            }
            Step::Scope(scope) => {
                self.block(scope, loops);
                let results = self.all_copies(outputs);
                self.emit(Action::Label(scope.0), results, [], kernel[scope].origin);
            }
            Step::When(condition, block) => self.when(condition, block, loops),
            Step::Compute(_) => unreachable!("operations are selected in runs"),
        }
    }

    fn when(&mut self, mut condition: Value, id: BlockId, loops: u32) {
        let mut if_any = true;
        while let (Op::NoLane, &[inner]) | (Op::Xor, &[inner, Value::TRUE]) =
            (self.kernel[condition].op, self.kernel[condition].operands())
        {
            let is_reduced = self.kernel[condition].op == Op::NoLane;
            (condition, if_any) = (inner, !if_any);
            if is_reduced {
                break;
            }
        }
        let (block, mut inputs) = (&self.kernel[id], self.all_copies(&[condition]));
        let conditions = inputs.len() as u8;
        if let (End::Jump(target, _), true) = (&block.end, block.steps.is_empty()) {
            inputs.extend(self.arguments(id));
            self.emit(Action::Branch { to: target.0, conditions, if_any }, [], inputs, block.origin);
        } else {
            self.emit(Action::Branch { to: id.0, conditions, if_any: !if_any }, [], inputs, block.origin);
            self.block(id, loops);
            self.emit(Action::Label(id.0), [], [], block.origin);
        }
    }

    /// What a block's end hands on, with as many copies of each as its parameter has.
    fn arguments(&mut self, id: BlockId) -> Vec<Virtual> {
        let (kernel, end) = (self.kernel, &self.kernel[id].end);
        let (End::Jump(target, _) | End::Loop(target)) = *end else { return self.widened(kernel.arguments(end)) };
        let mut arguments = Vec::new();
        for (parameter, argument) in kernel[target].parameters.iter().zip(kernel.arguments(end)) {
            arguments.extend((0..self.copies_of(*parameter)).map(|copy| self.copy(*argument, copy)));
        }
        arguments
    }

    fn all_copies(&mut self, values: &[Value]) -> Vec<Virtual> {
        let mut all = Vec::new();
        values.iter().for_each(|value| all.extend((0..self.copies_of(*value)).map(|copy| self.copy(*value, copy))));
        all
    }

    /// A register for each of the group's, even where one would do.
    fn widened(&mut self, values: &[Value]) -> Vec<Virtual> {
        let mut all = Vec::new();
        values.iter().for_each(|value| all.extend((0..self.code.copies).map(|copy| self.copy(*value, copy))));
        all
    }

    fn copies_of(&self, value: Value) -> u32 {
        if self.spreads[value.index()].y { self.code.copies } else { 1 }
    }

    fn copy(&mut self, value: Value, copy: u32) -> Virtual {
        let count = self.copies_of(value);
        let first = self.firsts[value.index()].unwrap_or_else(|| {
            let home = match self.kernel[value].op {
                Op::Constant(bits) => Some(Place::Constant(bits)),
                Op::Kept(entry) => Some(Place::Kept(entry)),
                _ => None,
            };
            self.new_virtuals(count, home).0
        });
        self.firsts[value.index()] = Some(first);
        Virtual(first + copy.min(count - 1))
    }

    fn new_virtuals(&mut self, count: u32, home: Option<Place>) -> Virtual {
        self.homes.extend((0..count).map(|_| home));
        Virtual(self.homes.len() as u32 - count)
    }

    fn emit(
        &mut self,
        action: Action,
        outputs: impl IntoIterator<Item = Virtual>,
        inputs: impl IntoIterator<Item = Virtual>,
        origin: Origin,
    ) {
        let (outputs, inputs) = (outputs.into_iter().collect(), inputs.into_iter().collect());
        self.code.instructions.push(Instruction { action, outputs, inputs, origin });
    }
}
