//! Making and calling functions.

use std::slice::from_ref;
use std::sync::{Arc, OnceLock};

use fragloom_base::Diagnostic;
use smallvec::SmallVec;

use super::sink::{Composer, Sink};
use super::{Call, Cell, Code, Definition, Machine};
use crate::budget::{Fallible, Locate, MAX_RECURSION, check_length, exceeded};
use crate::builtins::{Body, Builtin, expand};
use crate::value::{Closure, Element, Function, Lanes, Vector};

/// Which of `arguments` values goes to a function's parameter. The last ones have `names`.
pub(crate) fn argument_for(index: usize, parameter: &str, arguments: usize, names: &[Arc<str>]) -> Option<usize> {
    let positional = arguments - names.len();
    if index < positional {
        Some(index)
    } else {
        Some(positional + names.iter().rposition(|name| **name == *parameter)?)
    }
}

impl Machine<'_> {
    #[inline(always)]
    fn with_values<T>(
        &mut self,
        codes: &[Code],
        cells: &mut [Cell],
        work: impl FnOnce(&mut Self, &[Vector]) -> Fallible<T>,
    ) -> Fallible<T> {
        let (mut few, mut many) = ([Vector::NULL; 4], Vec::new());
        let values = few.get_mut(..codes.len()).unwrap_or_else(|| {
            many.resize(codes.len(), Vector::NULL);
            &mut many
        });
        for (code, value) in codes.iter().zip(&mut *values) {
            self.write(code, cells, value)?;
        }
        work(self, values)
    }

    #[inline(never)]
    pub(super) fn builtin(
        &mut self,
        builtin: &Builtin,
        arguments: &[Code],
        code: &Code,
        cells: &mut [Cell],
        out: &mut Vector,
    ) -> Fallible<()> {
        let mark = self.budget().mark();
        self.with_values(arguments, cells, |machine, values| machine.run(builtin, values, out).at(&code.at))?;
        self.budget().settle(mark, out);
        Ok(())
    }

    /// The commonest kind of call, whose argument can be made where its result goes.
    #[inline(never)]
    pub(super) fn builtin_of_one(
        &mut self,
        builtin: &Builtin,
        argument: &Code,
        code: &Code,
        cells: &mut [Cell],
        out: &mut Vector,
    ) -> Fallible<()> {
        let mark = self.budget().mark();
        self.write(argument, cells, out)?;
        // Little can come of one number, so there is nothing to count.
        match (&builtin.body, out.number()) {
            (Body::Each(function, _), Some(number)) => out.set_number(function(number)),
            (Body::Pairs(function), Some(number)) => {
                let pair = function(number);
                out.set_lanes(Lanes::from_fn(2, |index| pair[index]));
            }
            (Body::Each(_, apply), None) => {
                self.pay_for(from_ref(out)).at(&code.at)?;
                apply(out);
                self.budget().admit(out).at(&code.at)?;
            }
            _ => {
                let mut result = Vector::NULL;
                self.run(builtin, from_ref(out), &mut result).at(&code.at)?;
                out.take_from(&mut result);
            }
        }
        self.budget().settle(mark, out);
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn run(&mut self, builtin: &Builtin, arguments: &[Vector], out: &mut Vector) -> Fallible<()> {
        if !matches!(builtin.body, Body::Length) {
            self.pay_for(arguments)?;
        }
        match builtin.body {
            Body::Length => out.set_number(arguments[0].len() as f64),
            Body::Each(function, _) => *out = arguments[0].map(function),
            Body::Pairs(function) => *out = expand(self, &arguments[0], function)?,
            Body::Plain(function) => match &mut function(arguments) {
                Some(result) => out.take_from(result),
                None => out.set_lanes(Lanes::EMPTY),
            },
            Body::Full(function) => match &mut function(self, arguments) {
                Ok(result) => out.take_from(result),
                Err(error) => return Err(error.clone()),
            },
        }
        self.budget().admit(out)
    }

    #[inline(always)]
    pub(super) fn pay_for(&mut self, arguments: &[Vector]) -> Fallible<()> {
        if arguments.iter().all(|argument| argument.lanes().is_some()) {
            return Ok(());
        }
        let size = |argument: &Vector| match argument.as_elements() {
            [] => argument.len(),
            elements => elements.len() + elements.iter().map(Element::text_length).sum::<usize>() / 4,
        };
        self.budget().visit(arguments.iter().filter(|argument| argument.lanes().is_none()).map(size).sum())
    }

    #[inline(never)]
    pub(super) fn close(
        &mut self,
        definition: &Arc<Definition>,
        defaults: &[Code],
        captures: &[Code],
        code: &Code,
        cells: &mut [Cell],
    ) -> Fallible {
        let bytes = size_of::<Closure>() + (defaults.len() + captures.len()) * size_of::<Vector>();
        self.budget().allocate(bytes).at(&code.at)?;
        let mut all = |codes: &[Code]| codes.iter().map(|code| self.value(code, cells)).collect::<Fallible<_>>();
        let (defaults, captures) = (all(defaults)?, all(captures)?);
        let closure = Closure { definition: Arc::clone(definition), defaults, captures, fingerprint: OnceLock::new() };
        Ok(Element::Function(Function::Closure(Arc::new(closure))).into())
    }

    #[inline(never)]
    pub(super) fn call(&mut self, call: &Call, code: &Code, cells: &mut [Cell]) -> Fallible {
        let mark = self.budget().mark();
        let callee = self.value(&call.callee, cells)?;
        let result = self.with_values(&call.arguments, cells, |machine, arguments| match callee.as_elements() {
            [only] => machine.call_one(only.clone(), arguments, call).at(&code.at),
            _ => machine.call_each(&callee, arguments, call).at(&code.at),
        })?;
        self.budget().settle(mark, &result);
        Ok(result)
    }

    /// Calls a function with each point, on a new machine. It is entered once, as threads would contend for its counts.
    pub fn call_at_each(&mut self, closure: &Arc<Closure>, points: &[[f64; 3]], results: &mut [f64]) -> Fallible<()> {
        let (Definition { body, cost, .. }, mut value) = (&*closure.definition, Vector::NULL);
        self.slots.extend_from_slice(&closure.defaults);
        self.function = Some(Arc::clone(closure));
        self.budget().work(cost * points.len()).at(&body.at)?;
        self.deep(body, |machine| {
            for (point, result) in points.iter().zip(results) {
                let mark = machine.budget().mark();
                if let Some(first) = machine.slots.first_mut() {
                    first.set_lanes(Lanes::from_fn(point.len(), |axis| point[axis]));
                }
                machine.write(body, &mut [], &mut value)?;
                *result = value.number().unwrap_or(f64::NAN);
                machine.budget().settle(mark, &Vector::NULL);
            }
            Ok(())
        })
    }

    fn call_each(&mut self, callees: &Vector, arguments: &[Vector], call: &Call) -> Fallible {
        let mut results = Composer::default();
        for callee in callees.elements() {
            let result = self.call_one(callee, arguments, call)?;
            check_length(results.len() + result.len())?;
            self.budget().work(1 + arguments.len())?;
            self.budget().allocate(result.len() * size_of::<Element>())?;
            results.extend(&result);
        }
        let mut all = Vector::NULL;
        results.finish(&mut all, &mut self.runtime.spare);
        self.budget().admit(&all).map(|()| all)
    }

    #[inline]
    fn call_one(&mut self, callee: Element, arguments: &[Vector], call: &Call) -> Fallible {
        match callee {
            Element::Function(Function::Closure(closure)) => self.enter(closure, arguments, &call.names),
            Element::Function(Function::Builtin(builtin)) => {
                let order = builtin.arrange(arguments.len(), &call.names)?;
                let pick = |index: Option<usize>| index.map_or(Vector::NULL, |index| arguments[index].clone());
                let mut result = Vector::NULL;
                self.run(builtin, &order.into_iter().map(pick).collect::<SmallVec<[_; 4]>>(), &mut result)?;
                Ok(result)
            }
            other => Err(not_callable(&other, &call.callee)),
        }
    }

    #[inline]
    fn enter(&mut self, closure: Arc<Closure>, arguments: &[Vector], names: &[Arc<str>]) -> Fallible {
        let definition = Arc::clone(&closure.definition);
        if self.recursion == MAX_RECURSION {
            return Err(too_deep(&definition.name));
        }
        self.budget().work(definition.cost + names.len() * definition.parameters.len())?;
        let base = self.slots.len();
        let stack_bytes = definition.cost * size_of::<Vector>();
        self.budget().allocate(stack_bytes)?;
        for (index, (parameter, default)) in definition.parameters.iter().zip(&closure.defaults).enumerate() {
            let argument = argument_for(index, parameter, arguments.len(), names);
            self.slots.push(argument.map_or(default, |index| &arguments[index]).clone());
        }
        let caller = (std::mem::replace(&mut self.base, base), self.function.replace(closure));
        self.recursion += 1;
        let result = self.deep(&definition.body, |machine| machine.value(&definition.body, &mut []));
        self.recursion -= 1;
        (self.base, self.function) = caller;
        self.slots.truncate(base);
        self.budget().release(stack_bytes);
        result
    }
}

#[cold]
fn too_deep(name: &str) -> Box<Diagnostic> {
    let error = exceeded(&format!("the recursion of `{name}` is deeper"), MAX_RECURSION, "calls");
    error.hint("a function that calls itself needs an `if` that stops it").into()
}

#[cold]
fn not_callable(value: &Element, callee: &Code) -> Box<Diagnostic> {
    let what = match value {
        Element::Text(_) => "a string",
        Element::Node(_) => "a node",
        _ => "a number",
    };
    let error =
        Diagnostic::error(format!("{what} cannot be called")).label(callee.at.clone(), "this is not a function");
    error
        .hint("brackets after a value call it; a `*` or `;` may be missing, or a `let` may have hidden a function")
        .into()
}
