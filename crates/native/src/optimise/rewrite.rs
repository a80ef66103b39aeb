//! Writes a program through a new builder, with the changes that were chosen for it.

use fragloom_base::deeper;
use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::Signature;
use super::{branches, loops};
use crate::ir::{Arithmetic, Array, BlockId, Builder, Copier, End, FunctionId, Program, Step, Value, Variable};

#[derive(Default)]
pub struct Choices {
    pub inlined: FxHashSet<FunctionId>,
    /// The blocks of loops, each with its turns.
    pub unrolled: FxHashMap<BlockId, u32>,
    /// Arrays that become variables.
    pub promoted: Vec<Array>,
    pub expands: bool,
}

pub fn rewrite(program: &Program, choices: &Choices) -> Program {
    let (scopes, arrays, versions) = Default::default();
    let mut rewriter = Rewriter {
        from: program,
        choices,
        to: Copier::new(program),
        scopes,
        arrays,
        versions,
        uses: program.uses(),
        is_always_reached: true,
    };
    rewriter.to.expands = choices.expands;
    let main = program.body(program.main);
    let parameters = rewriter.to.begin_function(program[main].parameters.len());
    rewriter.to.define(&program[main].parameters, parameters);
    for &array in &choices.promoted {
        let words = (0..program.arrays[array.index()]).map(|_| rewriter.to.variable(Value::UNUSED)).collect();
        rewriter.arrays.insert(array, words);
    }
    rewriter.steps(Program::FRAME);
    let results = rewriter.block(main);
    let main = rewriter.to.end_function(results);
    Builder::from(rewriter.to).finish(main)
}

struct Rewriter<'a> {
    from: &'a Program,
    choices: &'a Choices,
    to: Copier<'a>,
    /// For each open scope, its new block and the variables of its results.
    scopes: FxHashMap<BlockId, (BlockId, Vec<Variable>)>,
    arrays: FxHashMap<Array, Vec<Variable>>,
    versions: FxHashMap<FunctionId, Vec<(Signature, FunctionId)>>,
    uses: Vec<u32>,
    /// Whether every pixel comes to the step that is being written.
    is_always_reached: bool,
}

impl Rewriter<'_> {
    /// Gives the arguments of an end that returns or repeats, and carries out any other.
    fn block(&mut self, id: BlockId) -> Vec<Value> {
        deeper(|| self.steps(id));
        if !self.to.is_reachable() {
            return Vec::new();
        }
        let arguments = self.to.values(self.from.arguments(&self.from[id].end));
        match self.from[id].end {
            End::Loop(body) => deeper(|| self.repeat(body, arguments)),
            End::Jump(target, _) if self.scopes.contains_key(&target) => {
                let (scope, results) = &self.scopes[&target];
                self.to.set_all(results, arguments);
                self.to.jump(*scope);
            }
            _ => return arguments,
        }
        Vec::new()
    }

    fn steps(&mut self, id: BlockId) {
        for step in &self.from[id].steps {
            if !self.to.is_reachable() {
                return;
            }
            self.step(step);
        }
    }

    fn step(&mut self, step: &Step) {
        match *step {
            Step::Compute(value) => self.to.compute(value),
            Step::Load { result, array, index } => {
                let index = self.to.value(index);
                self.to.at(self.from[result].origin);
                let word = match self.promoted(array, index) {
                    Some(variable) => self.to.get(variable),
                    None => self.to.load(array, index),
                };
                self.to.define(&[result], [word]);
            }
            Step::Store { array, index, value, condition } => {
                let [index, value, condition] = [index, value, condition].map(|own| self.to.value(own));
                match self.promoted(array, index) {
                    Some(variable) => {
                        let old = self.to.get(variable);
                        let new = self.to.select(condition, value, old);
                        self.to.set(variable, new);
                    }
                    None => self.to.step(Step::Store { array, index, value, condition }),
                }
            }
            Step::Call { function, ref arguments, ref results } => {
                let arguments = self.to.values(arguments);
                self.call(function, arguments, results);
            }
            Step::Scope(scope) => self.scope(scope),
            Step::When(condition, block) => {
                let condition = self.to.value(condition);
                self.is_always_reached &= self.to.as_constant(condition).is_some();
                self.to.at(self.from[block].origin);
                self.to.begin_when(condition);
                self.block(block);
                self.to.end_when();
            }
            Step::Claim(_) | Step::Seek(_) | Step::Keep(..) | Step::Put { .. } => {
                unreachable!("this is a pixel's program")
            }
        }
    }

    fn promoted(&self, array: Array, index: Value) -> Option<Variable> {
        let words = self.arrays.get(&array)?;
        Some(words[(self.to.as_constant(index)? as usize).min(words.len() - 1)])
    }

    fn scope(&mut self, id: BlockId) {
        let (from, was_always_reached) = (self.from, self.is_always_reached);
        let is_steady = |value| self.to.is_known_steady(value);
        if branches::is_flat(from, id, &is_steady) {
            let results = self.selects(id);
            return self.to.define(&from[id].parameters, results);
        }
        let is_steady_scope = branches::is_steady(from, id, &is_steady, was_always_reached);
        let count = self.to.variable_count();
        let results: Vec<_> = from[id].parameters.iter().map(|_| self.to.variable(Value::UNUSED)).collect();
        self.to.at(from[id].origin);
        self.scopes.insert(id, (self.to.begin_scope(), results.clone()));
        self.block(id);
        self.scopes.remove(&id);
        if is_steady_scope {
            self.to.end_steady_scope()
        } else {
            self.to.end_scope()
        }
        self.to.define_from(&from[id].parameters, &results);
        self.to.keep_variables(count);
        self.is_always_reached = was_always_reached && !branches::is_escaped(from, id);
    }

    /// The results that a block of a flat scope leads to.
    fn selects(&mut self, id: BlockId) -> Vec<Value> {
        let (from, mut taken) = (self.from, Vec::new());
        for step in &from[id].steps {
            match *step {
                Step::When(condition, block) => taken.push((self.to.value(condition), block, self.selects(block))),
                Step::Scope(scope) => {
                    let results = self.selects(scope);
                    self.to.define(&from[scope].parameters, results);
                }
                _ => self.step(step),
            }
        }
        let mut results = self.to.values(from.arguments(&from[id].end));
        for (condition, block, values) in taken.into_iter().rev() {
            self.to.at(from[block].origin);
            results
                .iter_mut()
                .zip(values)
                .for_each(|(result, value)| *result = self.to.select(condition, value, *result));
        }
        results
    }

    fn repeat(&mut self, body: BlockId, mut arguments: Vec<Value>) {
        let parameters = &self.from[body].parameters;
        for _ in 0..self.choices.unrolled.get(&body).map_or(0, |turns| turns + 1) {
            self.to.define(parameters, arguments);
            arguments = self.block(body);
        }
        if self.to.is_reachable() {
            let variables: Vec<_> = arguments.into_iter().map(|argument| self.to.variable(argument)).collect();
            self.to.at(self.from[body].origin);
            self.to
                .begin_loop(&Vec::from_iter(loops::fixed(self.from, body).into_iter().map(|index| variables[index])));
            self.to.define_from(parameters, &variables);
            let next = self.block(body);
            self.to.set_all(&variables, next);
            self.to.end_loop();
        }
    }

    /// A call is made to a version of its function that lacks the steady arguments, and the results that nothing uses.
    fn call(&mut self, function: FunctionId, arguments: Vec<Value>, results: &[Value]) {
        let body = self.from.body(function);
        if self.choices.inlined.contains(&function) {
            self.to.define(&self.from[body].parameters, arguments);
            let values = self.block(body);
            return self.to.define(results, values);
        }
        let is_used = |value: &Value| self.uses[value.index()] > 0;
        let fixed = |(parameter, argument): (&Value, &Value)| match is_used(parameter) {
            true => Some(*argument).filter(|argument| self.to.is_steady(*argument)),
            false => Some(Value::UNUSED),
        };
        let fixed = self.from[body].parameters.iter().zip(&arguments).map(fixed).collect();
        let wanted = Signature { fixed, returned: results.iter().map(is_used).collect() };
        let earlier = self.versions.entry(function).or_default();
        let signature = wanted.among(earlier.iter().map(|(signature, _)| signature));
        let known = earlier.iter().find(|(own, _)| *own == signature).map(|(_, version)| *version);
        let version = known.unwrap_or_else(|| self.version(function, &signature));

        let passed = arguments.into_iter().zip(&signature.fixed).filter(|(_, fixed)| fixed.is_none());
        let returned = signature.returned_of(results);
        let values = self.to.call(version, passed.map(|(argument, _)| argument).collect(), returned.len());
        self.to.define(&returned, values);
    }

    fn version(&mut self, function: FunctionId, signature: &Signature) -> FunctionId {
        let (body, fixed) = (self.from.body(function), &signature.fixed);
        let mut passed = self.to.begin_function(fixed.iter().filter(|own| own.is_none()).count()).into_iter();
        self.to.define(&self.from[body].parameters, fixed.iter().filter_map(|own| own.or_else(|| passed.next())));
        let was_always_reached = std::mem::replace(&mut self.is_always_reached, false);
        let results = self.block(body);
        self.is_always_reached = was_always_reached;
        let version = self.to.end_function(signature.returned_of(&results));
        self.versions.entry(function).or_default().push((signature.clone(), version));
        version
    }
}
