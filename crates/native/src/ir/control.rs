//! The builder's control flow, and how variables become the parameters of blocks.
//!
//! Each `begin` has its `end`. Code that cannot be reached may be written like any other, and is dropped.

use std::mem::take;

use super::{Block, BlockId, Builder, End, FunctionId, Op, Program, Step, Value, Variable};

pub(super) struct Open {
    block: BlockId,
    depth: u32,
    /// Whether anything can reach its start.
    is_entered: bool,
    has_ended: bool,
    /// How many variables there were at its start.
    variables: usize,
    /// The variables to go back to: those of the caller, or those from before a condition.
    saved: Vec<Value>,
    /// Set for a block that runs on a condition.
    condition: Option<Value>,
}

impl Builder {
    pub fn is_reachable(&self) -> bool {
        self.open.last().is_some_and(|open| !open.has_ended)
    }

    /// Gives its parameters. It may start in the middle of another function, of which it can use only steady values.
    pub fn begin_function(&mut self, parameters: usize) -> Vec<Value> {
        let saved = take(&mut self.variables);
        let block = self.begin(true, 1, saved, None);
        self.program[block].parameters = (0..parameters).map(|_| self.given(1)).collect();
        self.program[block].parameters.clone()
    }

    pub fn end_function(&mut self, results: Vec<Value>) -> FunctionId {
        self.end_with(End::Return(results));
        let open = self.close();
        self.variables = open.saved;
        self.program.functions.push(open.block);
        FunctionId(self.program.functions.len() as u32 - 1)
    }

    pub fn begin_scope(&mut self) -> BlockId {
        self.begin(self.is_reachable(), self.depth() + 1, Vec::new(), None)
    }

    /// Goes on after the end of an open scope.
    pub fn jump(&mut self, scope: BlockId) {
        if self.is_reachable() {
            let count = self.open.iter().rfind(|open| open.block == scope).expect("a jump's scope is open").variables;
            self.program[scope].arrivals.push(self.variables[..count].to_vec());
            self.end_with(End::Jump(scope, self.program[scope].arrivals.len() - 1));
        }
    }

    pub fn end_scope(&mut self) {
        self.close_scope(false);
    }

    /// Ends a scope that runs once a frame. It may use only steady values, and no jump may pass its end.
    pub fn end_steady_scope(&mut self) {
        self.close_scope(true);
    }

    /// The block must end in a jump.
    pub fn begin_when(&mut self, condition: Value) {
        let is_entered = self.is_reachable() && self.as_constant(condition) != Some(0);
        self.begin(is_entered, self.depth() + 1, self.variables.clone(), Some(condition));
    }

    pub fn end_when(&mut self) {
        let Open { block, is_entered, has_ended, saved, condition, .. } = self.close();
        assert!(has_ended, "a conditional block ends in a jump");
        self.variables = saved;
        match condition.filter(|_| is_entered) {
            Some(Value::TRUE) => self.splice(block, true),
            Some(condition) => self.step(Step::When(condition, block)),
            None => {}
        }
    }

    pub fn jump_if(&mut self, condition: Value, scope: BlockId) {
        self.begin_when(condition);
        self.jump(scope);
        self.end_when();
    }

    pub fn begin_if(&mut self, condition: Value) {
        self.begin_scope();
        self.begin_when(condition);
    }

    pub fn begin_else(&mut self) {
        self.jump(self.open[self.open.len() - 2].block);
        self.end_when();
    }

    pub fn end_if(&mut self) {
        if self.open.last().is_some_and(|open| open.condition.is_some()) {
            self.begin_else();
        }
        self.end_scope();
    }

    /// The only way out is a jump to a scope round it. Variables that are known not to change may be named.
    pub fn begin_loop(&mut self, unchanged: &[Variable]) {
        let (start, depth) = (self.variables.clone(), self.depth() + 1);
        let block = self.begin(self.is_reachable(), depth, Vec::new(), None);
        if self.is_reachable() {
            for index in (0..start.len()).filter(|&index| !unchanged.contains(&Variable(index))) {
                self.variables[index] = self.given(depth);
            }
            self.program[block].parameters = self.variables.clone();
            self.program[block].arrivals.push(start);
        }
    }

    pub fn end_loop(&mut self) {
        let Open { block, is_entered, has_ended, .. } = self.close();
        let Some(start) = self.program[block].arrivals.pop().filter(|_| is_entered) else { return };
        let (mut parameters, mut firsts, mut nexts) = (Vec::new(), Vec::new(), Vec::new());
        for (index, parameter) in take(&mut self.program[block].parameters).into_iter().enumerate() {
            let (first, next) = (start[index], self.original(self.variables[index]));
            if parameter == first {
                continue;
            }
            if has_ended || next == parameter || next == self.original(first) {
                let node = &mut self.program.nodes[parameter.index()];
                (node.op, node.operands[0]) = (Op::Copy, first);
            } else {
                parameters.push(parameter);
                firsts.push(first);
                nexts.push(next);
            }
        }
        if has_ended {
            return self.splice(block, true);
        }
        let body = &mut self.program[block];
        (body.parameters, body.arrivals, body.end) = (parameters, vec![firsts, nexts], End::Jump(block, 1));
        self.end_with(End::Loop(block));
    }

    pub fn step(&mut self, step: Step) {
        if let Some(open) = self.open.last().filter(|open| !open.has_ended) {
            self.append(open.block, step);
        }
    }

    pub(super) fn depth(&self) -> u32 {
        self.open.last().map_or(0, |open| open.depth)
    }

    pub(super) fn new_block(&mut self) -> BlockId {
        let (steps, parameters, arrivals) = Default::default();
        self.program.blocks.push(Block {
            steps,
            end: End::Return(Vec::new()),
            parameters,
            arrivals,
            origin: self.origin,
        });
        self.times.push(Vec::new());
        BlockId(self.program.blocks.len() as u32 - 1)
    }

    fn begin(&mut self, is_entered: bool, depth: u32, saved: Vec<Value>, condition: Option<Value>) -> BlockId {
        let (block, variables) = (self.new_block(), self.variables.len());
        self.open.push(Open { block, depth, is_entered, has_ended: !is_entered, variables, saved, condition });
        block
    }

    fn close(&mut self) -> Open {
        let open = self.open.pop().expect("each end has a beginning");
        self.variables.truncate(open.variables);
        open
    }

    fn close_scope(&mut self, is_steady: bool) {
        self.jump(self.open.last().expect("each end has a beginning").block);
        let Open { block, depth, is_entered, .. } = self.close();
        let arrivals = take(&mut self.program[block].arrivals);
        let only_falls_out = arrivals.len() == 1 && matches!(self.program[block].end, End::Jump(to, _) if to == block);
        if !is_entered {
            return;
        }
        if arrivals.is_empty() {
            self.splice(block, true);
        } else if only_falls_out && !is_steady {
            self.variables.clone_from(&arrivals[0]);
            self.splice(block, false);
        } else {
            self.program[block].arrivals = vec![Vec::new(); arrivals.len()];
            let result_depth = if is_steady { 0 } else { depth - 1 };
            let mut results = rustc_hash::FxHashMap::default();
            let place = if is_steady { Program::FRAME } else { self.open[self.open.len() - 1].block };
            self.append(place, Step::Scope(block));
            for index in 0..self.variables.len() {
                let first = self.original(arrivals[0][index]);
                let column = || arrivals.iter().map(|arrival| self.original(arrival[index]));
                if self.depths[first.index()] < depth && column().all(|value| value == first) {
                    self.variables[index] = first;
                    continue;
                }
                let column: Vec<_> = column().collect();
                self.variables[index] = *results.entry(column).or_insert_with_key(|column| {
                    let result = self.given(result_depth);
                    let scope = &mut self.program[block];
                    scope.parameters.push(result);
                    scope.arrivals.iter_mut().zip(column).for_each(|(arrival, value)| arrival.push(*value));
                    result
                });
            }
        }
    }

    fn original(&self, mut value: Value) -> Value {
        while self.program[value].op == Op::Copy {
            value = self.program[value].operands[0];
        }
        value
    }

    fn append(&mut self, block: BlockId, step: Step) {
        self.program[block].steps.push(step);
        self.times[block.index()].push(self.program.nodes.len() as u32);
    }

    fn end_with(&mut self, end: End) {
        if let Some(open) = self.open.last_mut().filter(|open| !open.has_ended) {
            open.has_ended = true;
            self.program[open.block].end = end;
        }
    }

    /// Moves the steps of a block that need not be one into the block round it.
    fn splice(&mut self, block: BlockId, with_end: bool) {
        let outer = self.open[self.open.len() - 1].block;
        let (steps, times) = (take(&mut self.program[block].steps), take(&mut self.times[block.index()]));
        self.program[outer].steps.extend(steps);
        self.times[outer.index()].extend(times);
        if with_end {
            self.end_with(self.program[block].end.clone());
        }
    }
}
