//! Writes a pixel's control flow for a group of lanes.
//!
//! The *mask* says which lanes are running. The others go on computing, as that does no harm, and only a store or a jump
//! to a scope where lanes part has to heed the mask. Such a jump blends its arguments into the scope's results.

use fragloom_base::deeper;
use rustc_hash::FxHashMap;

use super::Divergence;
use crate::ir::{Arithmetic, BlockId, Copier, End, FunctionId, Op, Program, Step, Value, Variable};
use crate::optimise::cost;

/// Code that costs more than this is jumped over when no lane needs it.
const SKIPPED_COST: u32 = 12;

struct Scope {
    block: BlockId,
    results: Vec<Variable>,
    /// What each result holds from the start, so that a jump with that argument need not blend.
    defaults: Vec<Value>,
    /// The lanes that have come, where those may be fewer than the lanes that entered.
    arrived: Option<Variable>,
    /// Whether each jump so far is known to have had a lane.
    has_lane: bool,
}

/// What belongs to the function that is being written.
struct Running {
    mask: Variable,
    /// Whether the mask is known to have a lane. A loop must never turn without one, as it might not end.
    has_lane: bool,
    /// The scopes at whose ends other lanes wait, innermost last.
    waiting: Vec<BlockId>,
}

pub struct Masker<'a> {
    from: &'a Program,
    pub to: Copier<'a>,
    divergence: &'a Divergence,
    /// For each block, its cost with all that is in it.
    costs: Vec<u32>,
    scopes: FxHashMap<BlockId, Scope>,
    functions: FxHashMap<FunctionId, FunctionId>,
}

impl<'a> Masker<'a> {
    pub fn new(from: &'a Program, divergence: &'a Divergence) -> Self {
        let (scopes, functions) = Default::default();
        let mut masker =
            Self { from, to: Copier::new(from), divergence, costs: vec![0; from.blocks.len()], scopes, functions };
        for block in from.all_blocks().into_iter().rev() {
            masker.costs[block.index()] = masker.cost_from(block, 0, u32::MAX);
        }
        masker
    }

    /// Writes the steady values, and then every function but `main`, which takes its mask as a last argument.
    pub fn frame_and_functions(&mut self) {
        let from = self.from;
        let mut running = self.start(Value::TRUE);
        for step in &from[Program::FRAME].steps {
            match *step {
                Step::Scope(scope) => self.scope(&mut running, scope, true),
                _ => self.step(&mut running, step),
            }
        }
        for function in from.called().into_iter().filter(|function| *function != from.main) {
            let body = from.body(function);
            let mut parameters = self.to.begin_function(from[body].parameters.len() + 1);
            let mask = parameters.pop().expect("there is a mask");
            self.to.define(&from[body].parameters, parameters);
            let results = self.body(body, mask);
            self.functions.insert(function, self.to.end_function(results));
        }
    }

    /// Writes a function's block where the builder is, and gives what it returns.
    pub fn body(&mut self, body: BlockId, mask: Value) -> Vec<Value> {
        let mut running = self.start(mask);
        self.block(&mut running, body, mask)
    }

    fn start(&mut self, mask: Value) -> Running {
        Running { mask: self.to.variable(mask), has_lane: true, waiting: Vec::new() }
    }

    /// Gives the arguments of an end that returns or repeats. `outer` is the mask from just before the block.
    fn block(&mut self, running: &mut Running, id: BlockId, outer: Value) -> Vec<Value> {
        let block = &self.from[id];
        for (index, step) in block.steps.iter().enumerate() {
            self.step(running, step);
            if !running.has_lane && matches!(step, Step::When(..) | Step::Scope(_)) {
                self.skip_if_costly(running, id, index + 1);
            }
        }
        let arguments = self.to.values(self.from.arguments(&block.end));
        match block.end {
            End::Loop(body) => deeper(|| self.repeat(running, body, arguments)),
            End::Jump(target, _) if self.scopes.contains_key(&target) => {
                let has_branches = block.children().next().is_some();
                let wide = if has_branches { self.to.get(running.mask) } else { outer };
                self.jump(running, target, arguments, wide);
            }
            _ => return arguments,
        }
        Vec::new()
    }

    fn step(&mut self, running: &mut Running, step: &Step) {
        match *step {
            // One that depends on x alone has been read from its table.
            Step::Compute(value) if self.to.copy_of(value).is_some() => {}
            Step::Compute(value) => self.to.compute(value),
            Step::Load { result, array, index } => {
                let index = self.to.value(index);
                self.to.at(self.from[result].origin);
                let word = self.to.load(array, index);
                self.to.define(&[result], [word]);
            }
            Step::Store { array, index, value, condition } => {
                let [index, value, condition] = [index, value, condition].map(|own| self.to.value(own));
                let mask = self.to.get(running.mask);
                let condition = self.to.and(condition, mask);
                self.to.step(Step::Store { array, index, value, condition });
            }
            Step::Call { function, ref arguments, ref results } => {
                self.skip_if_idle(running);
                let mut arguments = self.to.values(arguments);
                arguments.push(self.to.get(running.mask));
                let values = self.to.call(self.functions[&function], arguments, results.len());
                self.to.define(results, values);
            }
            Step::Scope(scope) => deeper(|| self.scope(running, scope, false)),
            Step::When(condition, block) => deeper(|| self.when(running, condition, block)),
            Step::Claim(_) | Step::Seek(_) | Step::Keep(..) | Step::Put { .. } => {
                unreachable!("this is a pixel's program")
            }
        }
    }

    fn when(&mut self, running: &mut Running, old_condition: Value, block: BlockId) {
        let (condition, mask, had_lane) = (self.to.value(old_condition), self.to.get(running.mask), running.has_lane);
        self.to.at(self.from[block].origin);
        if !self.divergence.varies(old_condition) {
            self.to.begin_when(condition);
            self.block(running, block, mask);
            self.to.end_when();
            running.has_lane = had_lane;
            return;
        }
        let taking = self.to.and(mask, condition);
        running.waiting.push(self.to.begin_scope());
        self.to.set(running.mask, taking);
        running.has_lane = false;
        self.skip_if_costly(running, block, 0);
        self.block(running, block, mask);
        running.waiting.pop();
        self.to.end_scope();
        self.to.at(self.from[block].origin);
        let staying = self.to.op(Op::AndNot, &[condition, mask]);
        self.to.set(running.mask, staying);
        running.has_lane = false;
    }

    fn scope(&mut self, running: &mut Running, id: BlockId, is_steady: bool) {
        let (old, is_parted) = (&self.from[id], self.divergence.is_parted(id));
        let (mask, had_lane, count) = (self.to.get(running.mask), running.has_lane, self.to.variable_count());
        let mut default = |index: usize| old.arrivals.iter().rev().find_map(|arrival| self.to.copy_of(arrival[index]));
        let defaults: Vec<_> = (0..old.parameters.len())
            .map(|index| default(index).filter(|_| is_parted).unwrap_or(Value::UNUSED))
            .collect();
        let results = defaults.iter().map(|default| self.to.variable(*default)).collect();
        let arrived = (is_parted && self.divergence.is_escaped(id)).then(|| self.to.variable(Value::FALSE));
        let block = self.to.begin_scope();
        self.scopes.insert(id, Scope { block, results, defaults, arrived, has_lane: true });
        running.waiting.extend(is_parted.then_some(block));
        self.block(running, id, mask);
        running.waiting.pop_if(|_| is_parted);
        if is_steady {
            self.to.end_steady_scope()
        } else {
            self.to.end_scope()
        }

        let scope = self.scopes.remove(&id).expect("it is open");
        self.to.define_from(&old.parameters, &scope.results);
        running.has_lane = scope.has_lane && !is_parted;
        if let Some(arrived) = arrived {
            let arrived = self.to.get(arrived);
            self.to.set(running.mask, arrived);
        } else if !self.divergence.is_escaped(id) {
            self.to.set(running.mask, mask);
            running.has_lane = had_lane;
        }
        self.to.keep_variables(count);
    }

    /// `wide` has the lanes that jump, and perhaps some that have yet to.
    fn jump(&mut self, running: &Running, target: BlockId, arguments: Vec<Value>, wide: Value) {
        let (scope, mask) = (self.scopes.get_mut(&target).expect("it is open"), self.to.get(running.mask));
        if !self.divergence.is_parted(target) {
            scope.has_lane &= running.has_lane;
            self.to.set_all(&scope.results, arguments);
            return self.to.jump(scope.block);
        }
        for ((&result, &default), argument) in scope.results.iter().zip(&scope.defaults).zip(arguments) {
            // With no default, each lane's own jump replaces what an earlier one gave it. The wide mask is ready sooner.
            let (lanes, earlier) = (if default == Value::UNUSED { wide } else { mask }, self.to.get(result));
            let blended = if argument == default { earlier } else { self.to.select(lanes, argument, earlier) };
            self.to.set(result, blended);
        }
        if let Some(arrived) = scope.arrived {
            let earlier = self.to.get(arrived);
            let all = self.to.or(earlier, mask);
            self.to.set(arrived, all);
        }
        self.to.jump(*running.waiting.last().expect("lanes wait at the end of a scope where they part"));
    }

    fn repeat(&mut self, running: &mut Running, body: BlockId, arguments: Vec<Value>) {
        self.skip_if_idle(running);
        let loses_lanes = |block: BlockId| {
            let is_open_and_parted = |target| self.scopes.contains_key(&target) && self.divergence.is_parted(target);
            matches!(self.from[block].end, End::Jump(target, _) if is_open_and_parted(target))
        };
        let unchanged = if self.from.within(body).any(loses_lanes) { Vec::new() } else { vec![running.mask] };
        let variables: Vec<_> = arguments.into_iter().map(|argument| self.to.variable(argument)).collect();
        self.to.at(self.from[body].origin);
        self.to.begin_loop(&unchanged);
        self.to.define_from(&self.from[body].parameters, &variables);
        let next = self.block(running, body, self.to.get(running.mask));
        self.skip_if_idle(running);
        self.to.set_all(&variables, next);
        self.to.end_loop();
    }

    fn skip_if_costly(&mut self, running: &mut Running, block: BlockId, first_step: usize) {
        if self.cost_from(block, first_step, SKIPPED_COST) > SKIPPED_COST {
            self.skip_if_idle(running);
        }
    }

    /// If no lane is running, goes on to where the next ones wait.
    fn skip_if_idle(&mut self, running: &mut Running) {
        if let Some(&waiting) = running.waiting.last().filter(|_| !running.has_lane) {
            let mask = self.to.get(running.mask);
            let is_idle = self.to.op(Op::NoLane, &[mask]);
            self.to.jump_if(is_idle, waiting);
        }
        running.has_lane = true;
    }

    /// The cost of the rest of a block. Counting stops once it is over `enough`.
    fn cost_from(&self, id: BlockId, first_step: usize, enough: u32) -> u32 {
        let mut total = if matches!(self.from[id].end, End::Loop(_)) { u32::MAX } else { 0 };
        for step in &self.from[id].steps[first_step..] {
            if total > enough {
                break;
            }
            total = total.saturating_add(match *step {
                Step::Scope(inner) | Step::When(_, inner) => {
                    self.costs[inner.index()].saturating_add(cost(self.from, step))
                }
                Step::Call { .. } => u32::MAX,
                _ => cost(self.from, step),
            });
        }
        total
    }
}
