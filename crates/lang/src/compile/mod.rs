//! From syntax to code, in one pass that works out when each expression can change.
//!
//! What can be known at once is folded to a constant. What stays the same from frame to frame, but needs a file, the
//! host or a loop's variable, is computed on first use and kept in a cell; a loop over unchanging values has a row of
//! cells for each run of its body. Only the rest is computed on every frame, and what of that is the same for every
//! run of a loop, once for the loop.

mod block;
mod function;
mod module;
mod node;
mod recovery;
mod scope;

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use self::function::Inline;
use self::scope::{Binding, Scope};
use fragloom_base::{Diagnostic, Errors, Location, Moment, Result, Source, deeper};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::budget::Fallible;
use crate::builtins::Builtin;
use crate::eval::{Code, Deep, GLOBALS, Machine, Op, Runtime};
use crate::host::Absent;
use crate::syntax::{Expr, Kind, Span, Statement};
use crate::{Cursor, Vector};

/// The evaluator looks at its stack once in this many levels of code.
const LEVELS_PER_STACK_CHECK: usize = 16;
/// Optimisations that make code deeper stop at this depth.
const MAX_OPTIMISED_DEPTH: usize = 200;

/// When a value can first be known. A function has the phase of its calls.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Phase {
    Load,
    FirstUse,
    Frame,
}

/// What an expression depends on.
#[derive(Clone, Copy)]
struct Needs {
    phase: Phase,
    /// How many slots lie beneath the lowest that it reads and does not bind itself, plus one. Zero for a capture.
    lowest: usize,
    /// It reads no slot from this one on, unless it binds that itself.
    highest: usize,
    /// The steps that it takes, not counting loops and calls.
    cost: usize,
    /// How many levels of code it has above the next looks at the stack.
    height: usize,
}

impl Needs {
    const CLOSED: usize = usize::MAX;

    fn only(phase: Phase) -> Self {
        Self { phase, lowest: Self::CLOSED, highest: 0, cost: 1, height: 0 }
    }

    fn and(self, other: Self) -> Self {
        Self {
            phase: self.phase.max(other.phase),
            lowest: self.lowest.min(other.lowest),
            highest: self.highest.max(other.highest),
            cost: self.cost + other.cost,
            height: self.height.max(other.height),
        }
    }

    fn of<'p>(parts: impl IntoIterator<Item = &'p Part>) -> Self {
        parts.into_iter().fold(Self::only(Phase::Load), |needs, part| needs.and(part.needs))
    }

    /// The same, seen from outside the slots from `first_slot` on.
    fn outside(self, first_slot: usize) -> Self {
        if self.lowest > first_slot {
            return Self { lowest: Self::CLOSED, highest: 0, ..self };
        }
        Self { highest: self.highest.min(first_slot), ..self }
    }
}

/// A compiled expression.
struct Part {
    code: Code,
    needs: Needs,
    /// Set if this is a function whose body can take the place of its calls.
    inline: Option<usize>,
}

impl Part {
    fn new(op: Op, needs: Needs, at: Location) -> Self {
        Self { code: Code::new(op, at), needs, inline: None }
    }

    fn constant(value: Vector, at: Location) -> Self {
        Self::new(Op::Constant(value), Needs::only(Phase::Load), at)
    }

    fn value(&self) -> Option<&Vector> {
        if let Op::Constant(value) = &self.code.op { Some(value) } else { None }
    }

    fn is_at_hand(&self) -> bool {
        matches!(self.code.op, Op::Constant(_) | Op::Slot(_) | Op::Global(_) | Op::Captured(_) | Op::This)
    }
}

pub(crate) struct Program {
    pub code: Code,
    pub cells: usize,
    pub phase: Phase,
    pub samples: bool,
    /// The kinds of node that it can make.
    pub kinds: FxHashSet<Arc<str>>,
    pub reads_clock: bool,
    /// The caller's names that the code does not read.
    pub unread: Vec<Arc<str>>,
    /// The expressions of which a constant has ruled a part out, so that it was not compiled.
    pub shortened: Vec<Location>,
    /// The errors that every frame would come to, if it did not stop at the first.
    pub foreseen: Errors,
}

struct Compiler<'a> {
    runtime: &'a mut Runtime,
    host: &'a mut Absent,
    source: Arc<Source>,
    scope: Scope,
    depth: usize,
    /// How many tests that are not constant the current expression depends on to be reached.
    undecided: usize,
    inlines: Vec<Rc<Inline>>,
    /// How much code inlining and unrolling have added.
    growth: usize,
    /// The first slot of the innermost loop.
    loop_start: Option<usize>,
    /// How many values have been hoisted out of loops.
    hoisted: usize,
    modules: FxHashMap<PathBuf, Rc<Scope>>,
    /// The files that are being imported or included, outermost first.
    loading: Vec<PathBuf>,
    included: FxHashSet<PathBuf>,
    warned: FxHashSet<String>,
    samples: bool,
    kinds: FxHashSet<Arc<str>>,
    shortened: Vec<Location>,
    errors: Errors,
    foreseen: Errors,
}

/// Fails if it finds an error, or if parsing has found `errors` already.
pub(crate) fn compile(
    source: &Arc<Source>,
    body: &[Statement],
    names: &[(String, Vector)],
    runtime: &mut Runtime,
    host: &mut Absent,
    errors: Errors,
) -> Result<Program> {
    let mut scope = Scope::for_scene();
    for (name, value) in names {
        scope.give(name.as_str().into(), value.clone());
    }
    for (index, (name, _)) in GLOBALS.into_iter().enumerate() {
        scope.bind(name.into(), Some(Binding::global(index)));
    }
    let loading = source.path.iter().map(|path| module::identity(path, runtime)).collect();
    let mut compiler = Compiler {
        runtime,
        host,
        source: Arc::clone(source),
        scope,
        depth: 0,
        undecided: 0,
        inlines: Vec::new(),
        growth: 0,
        loop_start: None,
        hoisted: 0,
        modules: FxHashMap::default(),
        loading,
        included: FxHashSet::default(),
        warned: FxHashSet::default(),
        samples: false,
        kinds: FxHashSet::default(),
        shortened: Vec::new(),
        errors,
        foreseen: Errors::default(),
    };
    let body = compiler.nested(|compiler| compiler.block(body, source.at(0..0)));
    let body = compiler.conclude(body)?;
    let phase = body.needs.phase;
    let code = compiler.place(body, Needs::only(Phase::Frame));
    let Compiler { scope, samples, kinds, shortened, foreseen, .. } = compiler;
    let unread = scope.unread.into_keys().collect();
    Ok(Program {
        code,
        cells: scope.cells.unwrap_or(0),
        phase,
        samples,
        kinds,
        reads_clock: scope.reads_clock,
        unread,
        shortened,
        foreseen,
    })
}

impl Compiler<'_> {
    fn at(&self, span: &Span) -> Location {
        self.source.at(span.clone())
    }

    fn expr(&mut self, expr: &Expr) -> Result<Part> {
        self.nested(|compiler| compiler.dispatch(expr))
    }

    fn exprs<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> Result<Vec<Part>> {
        exprs.into_iter().map(|expr| self.expr(expr)).collect()
    }

    fn nested(&mut self, compile: impl FnOnce(&mut Self) -> Result<Part>) -> Result<Part> {
        self.depth += 1;
        let mut part = deeper(|| compile(self))?;
        self.depth -= 1;
        // Counted from the leaves, which run most often and so have no check among them.
        part.needs.height = if part.is_at_hand() { 1 } else { (part.needs.height + 1) % LEVELS_PER_STACK_CHECK };
        if part.needs.height > 0 {
            return Ok(part);
        }
        let at = part.code.at.clone();
        Ok(Part { code: Code::new(Op::Deep(Deep(Box::new(part.code))), at), ..part })
    }

    fn dispatch(&mut self, expr: &Expr) -> Result<Part> {
        let at = self.at(&expr.span);
        match &expr.kind {
            Kind::Literal(value) => Ok(Part::constant(value.clone(), at)),
            Kind::Name(name) => self.name(name),
            Kind::Node(kind) => Ok(self.bare_node(kind)),
            Kind::Binary(operator, sides) => {
                let sides = [self.expr(&sides[0])?, self.expr(&sides[1])?];
                Ok(self.pair(sides, |sides| Op::Binary(*operator, sides), at))
            }
            Kind::ShortCircuit(decisive, sides) => self.short_circuit(*decisive, sides, at),
            Kind::Primitive(builtin, arguments) => {
                let arguments = self.exprs(arguments)?;
                Ok(self.builtin(builtin, arguments, at))
            }
            Kind::Lookup(key) => {
                let key = self.expr(key)?;
                let needs = Needs::of([&key]).and(Needs::only(Phase::Frame));
                Ok(Part::new(Op::Lookup(Box::new(self.place(key, needs)), Cursor::default()), needs, at))
            }
            Kind::Call(call) => self.call(call, at),
            Kind::Decorate(decorate) => self.decorate(decorate, at),
            Kind::Block(statements) => self.block(statements, at),
            Kind::If(branches, otherwise) => self.conditional(branches, otherwise.as_deref(), at),
            Kind::For(each) => self.repeat(each, at),
            Kind::Function(function) => self.function(function, at),
            Kind::Include(file) => self.include(file),
        }
    }

    fn pair(&mut self, sides: [Part; 2], op: impl FnOnce(Box<[Code; 2]>) -> Op, at: Location) -> Part {
        let needs = Needs::of(&sides);
        let sides = sides.map(|side| self.place(side, needs));
        self.finish(op(Box::new(sides)), needs, at)
    }

    fn builtin(&mut self, builtin: &'static Builtin, arguments: Vec<Part>, at: Location) -> Part {
        let needs = Needs::of(&arguments).and(Needs::only(builtin.phase));
        let arguments = self.place_all(arguments, needs);
        self.finish(Op::Builtin(builtin, arguments), needs, at)
    }

    fn short_circuit(&mut self, decisive: bool, [left, right]: &[Expr; 2], at: Location) -> Result<Part> {
        let left = self.expr(left)?;
        match self.truth(&left)? {
            Some(truth) if truth == decisive => {
                self.shortened.push(at);
                Ok(left)
            }
            Some(_) => self.expr(right),
            None => {
                self.undecided += 1;
                let sides = [left, self.expr(right)?];
                self.undecided -= 1;
                Ok(self.pair(sides, |sides| Op::ShortCircuit(decisive, sides), at))
            }
        }
    }

    fn truth(&mut self, test: &Part) -> Result<Option<bool>> {
        let Some(value) = test.value() else { return Ok(None) };
        self.runtime.budget.visit(value.len()).map_err(|error| error.at(test.code.at.clone()))?;
        Ok(Some(value.is_true()))
    }

    /// A branch that a constant test rules out is not compiled at all, so it may use names that are unbound.
    fn conditional(&mut self, branches: &[[Expr; 2]], otherwise: Option<&Expr>, at: Location) -> Result<Part> {
        let (mut open, mut last) = (Vec::new(), otherwise);
        for [test, branch] in branches {
            let test = self.expr(test)?;
            match self.truth(&test)? {
                None => {
                    self.undecided += 1;
                    open.push([test, self.expr(branch)?]);
                }
                Some(false) => {}
                Some(true) => {
                    last = Some(branch);
                    break;
                }
            }
        }
        if open.len() < branches.len() {
            self.shortened.push(at.clone());
        }
        let last = match last {
            Some(last) => self.expr(last)?,
            None => Part::constant(Vector::NULL, at.clone()),
        };
        self.undecided -= open.len();
        if open.is_empty() {
            return Ok(last);
        }
        let needs = Needs::of(open.iter().flatten().chain([&last]));
        let open = open.into_iter().map(|pair| pair.map(|part| self.place(part, needs))).collect();
        let last = Box::new(self.place(last, needs));
        Ok(self.finish(Op::If(open, last), needs, at))
    }

    /// The code for `part` within an expression that has `needs`: if only the whole changes, the part is kept.
    fn place(&mut self, part: Part, needs: Needs) -> Code {
        if self.is_invariant(&part, needs) {
            let (index, at) = (self.hoisted, part.code.at.clone());
            self.hoisted += 1;
            return Code::new(Op::Hoisted(index, Box::new(part.code)), at);
        }
        let worth_keeping = needs.phase == Phase::Frame && part.needs.phase < Phase::Frame && !part.is_at_hand();
        match worth_keeping.then(|| self.scope.new_cell()).flatten() {
            Some(cell) => {
                let at = part.code.at.clone();
                Code::new(Op::Memo(cell, Box::new(part.code)), at)
            }
            None => part.code,
        }
    }

    /// Whether `part` changes with the frame, but not, as the whole does, with each run of the innermost loop. A
    /// function's loops are left alone, as it can start one again from within.
    fn is_invariant(&self, part: &Part, whole: Needs) -> bool {
        let start = self.loop_start.filter(|_| self.scope.cells.is_some() && part.needs.phase == Phase::Frame);
        matches!(part.code.op, Op::Binary(..) | Op::Builtin(..) | Op::Lookup(..))
            && start.is_some_and(|start| (part.needs.highest..whole.highest).contains(&start))
    }

    fn place_all(&mut self, parts: Vec<Part>, needs: Needs) -> Vec<Code> {
        parts.into_iter().map(|part| self.place(part, needs)).collect()
    }

    /// Makes a part, which is a constant if it can be.
    fn finish(&mut self, op: Op, needs: Needs, at: Location) -> Part {
        let part = Part::new(op, needs, at);
        if needs.phase > Phase::Load || needs.lowest != Needs::CLOSED {
            return part;
        }
        match self.run(&part.code) {
            Ok(value) => Part::constant(value, part.code.at),
            Err(error) => {
                self.foresee(&error);
                Part::new(Op::Fail(error), Needs::only(Phase::FirstUse), part.code.at)
            }
        }
    }

    fn run(&mut self, code: &Code) -> Fallible {
        Machine::new(self.runtime, self.host, &Moment::default()).constant(code, self.scope.slots())
    }

    /// Gives the warning for `subject`, unless there has been one. Making it is left until then, as hints are costly.
    fn warn_once(&mut self, subject: String, warning: impl FnOnce(&Self) -> Diagnostic) {
        const MAX_WARNINGS: usize = 100;
        if self.warned.len() < MAX_WARNINGS && self.warned.insert(subject) {
            let warning = warning(self);
            self.host.warnings.push(warning);
        }
    }
}
