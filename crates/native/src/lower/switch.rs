//! `switch`. Some hold a whole picture in thousands of cases, so it is neither deeply nested nor searched case by case.

use fragloom_glsl::ast::{Declarator, Expr, Stmt, StmtKind};
use fragloom_glsl::types::Storage;

use super::Lowering;
use super::statements::declarators;
use crate::ir::{Arithmetic, BlockId, Op, Value};
use crate::maths::Maths;

/// More runs than this are split in two, and a half is skipped unless the value is in the range of its labels.
const MOST_TESTED_IN_TURN: usize = 8;

/// Labels that stand together, and the statements up to the next.
struct Case<'a> {
    labels: Vec<Value>,
    is_default: bool,
    statements: &'a [Stmt],
}

/// Cases that fall through into each other. Nothing falls into the first.
type Run<'a, 'b> = &'b [Case<'a>];

impl Lowering<'_> {
    pub(super) fn switch(&mut self, value: &Expr, body: &[Stmt]) {
        let value = self.word(value);
        let exit = self.b.begin_scope();
        // A later case may use what an earlier one declares, without having run it.
        body.iter().flat_map(declarators).for_each(|declarator| self.declare(declarator, !is_constant(declarator)));
        let cases = body.chunk_by(|own, next| is_label(own) || !is_label(next));
        let cases = Vec::from_iter(cases.map(|statements| self.case(statements)));
        let runs = cases.chunk_by(|own, _| !ends_in_jump(own.statements));
        let (default, others): (Vec<_>, Vec<_>) = runs.partition(|run| run.iter().any(|case| case.is_default));
        self.frame.breaks.push(exit);
        self.search(value, &others, exit);
        default.into_iter().for_each(|run| self.run(value, run));
        self.frame.breaks.pop();
        self.b.end_scope();
    }

    fn case<'a>(&mut self, statements: &'a [Stmt]) -> Case<'a> {
        let mut case = Case { labels: Vec::new(), is_default: false, statements };
        while let [Stmt { kind: StmtKind::Case(label), .. }, rest @ ..] = case.statements {
            case.labels.extend(label.as_ref().map(|label| self.word(label)));
            case.is_default |= label.is_none();
            case.statements = rest;
        }
        case
    }

    /// Leaves by `exit` after the run that has the value, if any has.
    fn search(&mut self, value: Value, runs: &[Run], exit: BlockId) {
        if runs.len() > MOST_TESTED_IN_TURN {
            for half in runs.chunks(runs.len().div_ceil(2)) {
                let may_be_there = self.is_in_range(value, half);
                self.b.begin_if(may_be_there);
                self.search(value, half, exit);
                self.b.end_if();
            }
            return;
        }
        for run in runs {
            let is_chosen = self.is_any(value, run.iter().flat_map(|case| &case.labels));
            self.b.begin_when(is_chosen);
            self.run(value, run);
            self.b.jump(exit);
            self.b.end_when();
        }
    }

    /// Each case starts at the end of a scope, the first innermost. So it is reached by a jump, or from the one before.
    fn run(&mut self, value: Value, run: Run) {
        let mut starts = Vec::from_iter(run.iter().map(|_| self.b.begin_scope()));
        starts.reverse();
        let untested = run.iter().position(|case| case.is_default).unwrap_or(0);
        for (_, (case, &start)) in run.iter().zip(&starts).enumerate().filter(|(position, _)| *position != untested) {
            let is_chosen = self.is_any(value, &case.labels);
            self.b.jump_if(is_chosen, start);
        }
        self.b.jump(starts[untested]);
        for case in run {
            self.b.end_scope();
            for statement in case.statements {
                match statement.kind {
                    StmtKind::Declaration(_) => {
                        self.at(&statement.span, |this| this.initialise(declarators(statement)))
                    }
                    _ => self.statement(statement),
                }
            }
        }
    }

    fn is_any<'a>(&mut self, value: Value, labels: impl IntoIterator<Item = &'a Value>) -> Value {
        labels.into_iter().fold(Value::FALSE, |any, &label| {
            let is_this = self.b.op(Op::IntEqual, &[value, label]);
            self.b.or(any, is_this)
        })
    }

    fn is_in_range(&mut self, value: Value, runs: &[Run]) -> Value {
        let labels = || runs.iter().copied().flatten().flat_map(|case| &case.labels).copied();
        let [least, most] = [Op::IntMin, Op::IntMax]
            .map(|pick| labels().reduce(|own, other| self.b.op(pick, &[own, other])).unwrap_or(value));
        let (width, distance) = (self.b.int_sub(most, least), self.b.int_sub(value, least));
        let is_outside = self.b.op(Op::Maths(Maths::UintLess), &[width, distance]);
        self.b.not(is_outside)
    }

    fn initialise(&mut self, declared: &[Declarator]) {
        for Declarator { name, initialiser, .. } in declared.iter().filter(|one| !is_constant(one)) {
            if let Some((symbol, value)) = name.symbol.as_ref().zip(initialiser.as_ref()) {
                let (value, place) = (self.evaluate(value), self.binding(symbol));
                self.assign(&place, value);
            }
        }
    }
}

fn is_constant(declarator: &Declarator) -> bool {
    declarator.name.symbol.as_ref().and_then(|symbol| symbol.storage()) == Some(Storage::Constant)
}

fn is_label(statement: &Stmt) -> bool {
    matches!(statement.kind, StmtKind::Case(_))
}

fn ends_in_jump(mut statements: &[Stmt]) -> bool {
    while let Some(StmtKind::Block(inner)) = statements.last().map(|last| &last.kind) {
        statements = inner;
    }
    use StmtKind::{Break, Continue, Discard, Return};
    statements.last().is_some_and(|last| matches!(last.kind, Break | Continue | Discard | Return(_)))
}
