//! Runs a function on a whole region at once, to find the least and the most that it can give there.
//!
//! `None` means that nothing is known: an operation has no rule here, or may give `nan`. That costs only time.

use std::sync::Arc;

use fragloom_base::deeper;
use smallvec::{SmallVec, smallvec};

use super::span::{Span, Spans, across, hull, magnitude, wave};
use crate::builtins::{Body, Builtin};
use crate::eval::{Call, Code, Machine, Op, Scoped, Step, argument_for};
use crate::value::{Closure, Element, Function, Operator, Vector};

/// Both sides of a test are followed, so a function may take far longer here than at any one point.
const MAX_STEPS: usize = 200_000;
const MAX_CALLS: usize = 64;
/// A little beyond what simplex noise reaches.
const NOISE: Span = [-1.1, 1.1];

#[derive(Clone)]
enum Loose {
    Exact(Vector),
    /// Finite numbers, of which there is at least one.
    Within(Spans),
}

use Loose::{Exact, Within};

impl Loose {
    fn of(spans: Spans) -> Option<Self> {
        if !spans.as_flattened().iter().all(|end| end.is_finite()) {
            return None;
        }
        let is_exact = spans.iter().all(|[low, high]| low == high);
        Some(if is_exact { Exact(end_of(&spans, 0)) } else { Within(spans) })
    }

    fn exact(&self) -> Option<&Vector> {
        if let Exact(value) = self { Some(value) } else { None }
    }

    fn spans(&self) -> Option<Spans> {
        match self {
            Exact(value) => value.numbers()?.iter().map(|&number| number.is_finite().then_some([number; 2])).collect(),
            Within(spans) => Some(spans.clone()),
        }
    }

    fn len(&self) -> usize {
        match self {
            Exact(value) => value.len(),
            Within(spans) => spans.len(),
        }
    }

    fn truth(&self) -> Option<bool> {
        match self {
            Exact(value) => Some(value.is_true()),
            Within(spans) => spans.iter().any(|&span| magnitude(span)[0] > 0.0).then_some(true),
        }
    }

    fn unpack(&self, index: usize) -> Option<Self> {
        match self {
            Exact(value) => Some(Exact(value.unpack(index))),
            Within(spans) => Self::of(smallvec![spans[index % spans.len()]]),
        }
    }

    fn either(&self, other: &Self) -> Option<Self> {
        let (own, other) = (self.spans()?, other.spans().filter(|other| other.len() == self.len())?);
        Self::of(own.into_iter().zip(other).map(|(a, b)| hull(a.into_iter().chain(b))).collect())
    }

    fn joined(mut parts: Vec<Self>) -> Option<Self> {
        if parts.len() == 1 {
            return parts.pop();
        }
        if parts.iter().all(|part| part.exact().is_some_and(|part| part.stream().is_none())) {
            return Some(Exact(parts.iter().filter_map(Self::exact).flat_map(Vector::elements).collect()));
        }
        let parts = parts.iter().filter(|part| part.len() > 0).map(Self::spans).collect::<Option<Vec<_>>>()?;
        Self::of(parts.into_iter().flatten().collect()).filter(|joined| joined.len() > 0)
    }
}

fn end_of(spans: &[Span], end: usize) -> Vector {
    Vector::from_fn(spans.len(), |index| spans[index][end])
}

pub(super) struct Bounder<'m, 'a> {
    machine: &'m mut Machine<'a>,
    steps: usize,
    calls: usize,
}

/// A call in progress.
struct Running<'c> {
    closure: &'c Arc<Closure>,
    slots: Vec<Loose>,
}

impl<'m, 'a> Bounder<'m, 'a> {
    pub fn new(machine: &'m mut Machine<'a>) -> Self {
        Self { machine, steps: 0, calls: 0 }
    }

    pub fn has_given_up(&self) -> bool {
        self.steps > MAX_STEPS
    }

    pub fn bound_call(&mut self, closure: &Arc<Closure>, region: [Span; 3]) -> Option<Span> {
        let result = self.enter(closure, &[Loose::of(region.into_iter().collect())?], &[])?.spans()?;
        (result.len() == 1).then(|| result[0])
    }

    fn enter(&mut self, closure: &Arc<Closure>, arguments: &[Loose], names: &[Arc<str>]) -> Option<Loose> {
        self.calls = Some(self.calls + 1).filter(|&calls| calls <= MAX_CALLS)?;
        let slot = |(index, (parameter, default)): (usize, (&Arc<str>, &Vector))| {
            let argument = argument_for(index, parameter, arguments.len(), names);
            argument.map_or_else(|| Exact(default.clone()), |argument| arguments[argument].clone())
        };
        let slots = closure.definition.parameters.iter().zip(&closure.defaults).enumerate().map(slot).collect();
        let result = deeper(|| self.value(&closure.definition.body, &mut Running { closure, slots }));
        self.calls -= 1;
        result
    }

    fn values(&mut self, codes: &[Code], running: &mut Running<'_>) -> Option<Vec<Loose>> {
        codes.iter().map(|code| self.value(code, running)).collect()
    }

    fn value(&mut self, code: &Code, running: &mut Running<'_>) -> Option<Loose> {
        let value = match &code.op {
            Op::Constant(value) => Exact(value.clone()),
            Op::Slot(slot) => running.slots[*slot].clone(),
            Op::Global(index) => Exact(self.machine.globals[*index].clone()),
            Op::Captured(index) => Exact(running.closure.captures[*index].clone()),
            Op::This => Exact(Element::Function(Function::Closure(Arc::clone(running.closure))).into()),
            Op::Binary(operator, sides) => {
                let (left, right) = (self.value(&sides[0], running)?, self.value(&sides[1], running)?);
                self.binary(*operator, left, right)?
            }
            Op::ShortCircuit(decisive, sides) => {
                let left = self.value(&sides[0], running)?;
                match left.truth() {
                    Some(truth) if truth == *decisive => left,
                    Some(_) => self.value(&sides[1], running)?,
                    None => left.either(&self.value(&sides[1], running)?)?,
                }
            }
            Op::Builtin(builtin, arguments) => {
                let arguments = self.values(arguments, running)?;
                self.builtin(builtin, &arguments)?
            }
            Op::Call(call) => self.call(call, running)?,
            Op::Compose(parts) => Loose::joined(self.values(parts, running)?)?,
            Op::Block(block) => {
                let (slots, mut parts) = (running.slots.len(), Vec::new());
                for step in &block.steps {
                    match step {
                        Step::Emit(code) => parts.push(self.value(code, running)?),
                        Step::Bind(names, code) => match (names, self.value(code, running)?) {
                            (1, value) => running.slots.push(value),
                            (_, value) => {
                                running
                                    .slots
                                    .extend((0..*names).map(|name| value.unpack(name)).collect::<Option<Vec<_>>>()?);
                            }
                        },
                    }
                }
                parts.push(self.value(&block.last, running)?);
                running.slots.truncate(slots);
                Loose::joined(parts)?
            }
            Op::If(branches, otherwise) => self.choose(branches, otherwise, running)?,
            Op::For(scoped) => self.repeat(scoped, running)?,
            Op::Deep(inner) => deeper(|| self.value(inner, running))?,
            _ => return None,
        };
        self.steps += 1 + if let Within(spans) = &value { spans.len() } else { 0 };
        (!self.has_given_up()).then_some(value)
    }

    fn choose(&mut self, branches: &[[Code; 2]], otherwise: &Code, running: &mut Running<'_>) -> Option<Loose> {
        let (mut possible, mut last) = (Vec::new(), otherwise);
        for [test, branch] in branches {
            match self.value(test, running)?.truth() {
                Some(false) => {}
                None => possible.push(self.value(branch, running)?),
                Some(true) => {
                    last = branch;
                    break;
                }
            }
        }
        possible.iter().try_fold(self.value(last, running)?, |value, other| value.either(other))
    }

    fn repeat(&mut self, scoped: &Scoped, running: &mut Running<'_>) -> Option<Loose> {
        let (source, slots, mut parts) = (self.value(&scoped.source, running)?, running.slots.len(), Vec::new());
        for first in (0..source.len()).step_by(scoped.names) {
            for index in first..first + scoped.names {
                running.slots.push(if index < source.len() { source.unpack(index)? } else { Exact(Vector::NULL) });
            }
            parts.push(self.value(&scoped.body, running)?);
            running.slots.truncate(slots);
        }
        Loose::joined(parts)
    }

    fn call(&mut self, call: &Call, running: &mut Running<'_>) -> Option<Loose> {
        let (callee, arguments) = (self.value(&call.callee, running)?, self.values(&call.arguments, running)?);
        match callee.exact()?.as_elements() {
            [Element::Function(Function::Closure(closure))] => self.enter(closure, &arguments, &call.names),
            [Element::Function(Function::Builtin(builtin))] => {
                let pick = |index: Option<usize>| index.map_or(Exact(Vector::NULL), |index| arguments[index].clone());
                let order = builtin.arrange(arguments.len(), &call.names).ok()?;
                self.builtin(builtin, &order.into_iter().map(pick).collect::<Vec<_>>())
            }
            _ => None,
        }
    }

    fn binary(&mut self, operator: Operator, left: Loose, right: Loose) -> Option<Loose> {
        match (left, right) {
            (Exact(mut left), Exact(mut right)) => {
                operator.apply(&mut left, &mut right, self.machine.budget()).ok().map(|()| Exact(left))
            }
            (Within(spans), Exact(indices)) if operator == Operator::Index => {
                let [lows, highs] = [0, 1].map(|end| {
                    let mut chosen = indices.clone();
                    end_of(&spans, end).select(&mut chosen);
                    chosen
                });
                between(&lows, &highs)
            }
            // Longer vectors are compared as wholes.
            (left, right) if operator.compares() && left.len().max(right.len()) > 1 => None,
            (left, right) => Loose::of(across(&left.spans()?, &right.spans()?, operator)?),
        }
    }

    fn run(&mut self, builtin: &Builtin, arguments: &[Vector]) -> Option<Vector> {
        let mut result = Vector::NULL;
        self.machine.run(builtin, arguments, &mut result).ok().map(|()| result)
    }

    /// For a function that never falls when a number of its arguments rises, once each has gone through `prepare`.
    fn rising(&mut self, builtin: &Builtin, arguments: &[Loose], prepare: fn(Span) -> Span) -> Option<Loose> {
        let mut at_end = |end: usize| {
            let value =
                |argument: &Loose| Some(end_of(&argument.spans()?.into_iter().map(prepare).collect::<Spans>(), end));
            self.run(builtin, &arguments.iter().map(value).collect::<Option<SmallVec<[_; 4]>>>()?)
        };
        between(&at_end(0)?, &at_end(1)?)
    }

    fn builtin(&mut self, builtin: &Builtin, arguments: &[Loose]) -> Option<Loose> {
        if let Some(exact) = arguments.iter().map(|argument| argument.exact().cloned()).collect::<Option<Vec<_>>>() {
            return self.run(builtin, &exact).map(Exact);
        }
        let are_single = |arguments: &[Loose]| arguments.iter().all(|argument| argument.len() == 1);
        let each = |bound: &dyn Fn(Span) -> Span| Loose::of(arguments[0].spans()?.into_iter().map(bound).collect());
        match (builtin.name, &builtin.body, arguments) {
            (
                "+" | "-" | "acos" | "asin" | "ceil" | "exp" | "floor" | "log" | "log10" | "log2" | "sqrt",
                Body::Each(function, _),
                _,
            )
            | ("cubic" | "linear" | "quad" | "snap", Body::Each(function, _), _) => {
                each(&|span| hull(span.map(function)))
            }
            (
                "bounce" | "cos" | "fract" | "sawtooth" | "sharkfin" | "sin" | "sine" | "square" | "triangle",
                Body::Each(function, _),
                _,
            ) => each(&|span| wave(*function, span)),
            ("abs" | "hypot" | "length", ..) => self.rising(builtin, arguments, magnitude),
            ("clamp" | "len" | "sort" | "zip", ..)
            | ("accumulate" | "mean" | "round" | "sum", _, [_] | [_, Exact(_)])
            | ("max" | "min", _, [_]) => self.rising(builtin, arguments, |span| span),
            ("max" | "min", ..) if are_single(arguments) => self.rising(builtin, arguments, |span| span),
            ("not", _, [only]) => Loose::of(smallvec![if only.truth().is_some() { [0.0; 2] } else { [0.0, 1.0] }]),
            ("dot", _, [a, b]) => {
                let products = across(&a.spans()?, &b.spans()?, Operator::Multiply)?;
                Loose::of(smallvec![[0, 1].map(|end| products.iter().map(|product| product[end]).sum())])
            }
            ("map", _, [weight, from, to]) => {
                let rest = self.binary(Operator::Subtract, Exact(1.0.into()), weight.clone())?;
                let from = self.binary(Operator::Multiply, rest, from.clone())?;
                let to = self.binary(Operator::Multiply, weight.clone(), to.clone())?;
                let lengths = [weight.len(), from.len(), to.len()].into_iter().filter(|&length| length > 1);
                (lengths.clone().min() == lengths.max()).then(|| self.binary(Operator::Add, from, to))?
            }
            ("angle", _, [only]) if only.len() == 2 => Loose::of(smallvec![[-0.5, 0.5]]),
            ("angle", _, [_, _]) if are_single(arguments) => Loose::of(smallvec![[-0.5, 0.5]]),
            ("noise", _, [Exact(_), point @ ..]) if are_single(point) => noise_at(point),
            ("octnoise", _, [Exact(_), Exact(octaves), Exact(roughness), point @ ..]) if are_single(point) => {
                (octaves.number()? >= 1.0 && (0.0..=1.0).contains(&roughness.number()?)).then(|| noise_at(point))?
            }
            ("qmul" | "cross", _, [Exact(first), Within(second)]) if second.len() == 3 => {
                self.linear(builtin, first, second)
            }
            _ => None,
        }
    }

    /// For a function that is linear in its second argument, and gives as many numbers.
    fn linear(&mut self, builtin: &Builtin, first: &Vector, second: &[Span]) -> Option<Loose> {
        let mut sum = Spans::from_elem([0.0; 2], second.len());
        for (axis, span) in second.iter().enumerate() {
            let unit = Vector::from_fn(second.len(), |index| f64::from(index == axis));
            let column = Exact(self.run(builtin, &[first.clone(), unit])?).spans()?;
            sum = across(&sum, &across(&column, &[*span], Operator::Multiply)?, Operator::Add)?;
        }
        Loose::of(sum)
    }
}

fn between(lows: &Vector, highs: &Vector) -> Option<Loose> {
    Loose::of(lows.numbers()?.iter().zip(highs.numbers()?).map(|(&low, &high)| [low, high]).collect())
}

fn noise_at(point: &[Loose]) -> Option<Loose> {
    point.iter().all(|coordinate| coordinate.spans().is_some()).then(|| Within(smallvec![NOISE]))
}
