//! Has a stage tell when a driver has cut its loops short.
//!
//! Old versions of llvmpipe count down from a cap at the end of every turn of every loop. Once the count is spent, each
//! loop makes one turn and stops. So a *test*, a loop that should make a few turns, shows whether that has happened. Tests
//! stand only outside all loops, where they take next to nothing from the count or from the speed.

use fragloom_base::deeper;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ast::{Expr, Extension, Function, Ident, Item, Name, Span, Stmt, StmtKind, Unit};
use crate::cost::counter;
use crate::visit::{EachExpr, Visitor, walk_expr, walk_statement};
use crate::{Outputs, generated_items, generated_statements};

/// The `buffer` block whose one `uint` is given the number of the loop that was running when the cap was reached.
pub const CUT_LOOP_BLOCK: &str = "fl_CutLoop";

/// Loops that are sure to make fewer turns than this are not worth a test of their own.
const FEW_TURNS: f32 = 256.0;

/// The driver cannot unroll the test, as its length is a uniform. Two turns are too few, as it peels off the first.
const TEST: &str = "uniform int fl_four = 4;
    uint fl_first_cut = 0u;
    void fl_test(uint loop) {
        int turns = 0;
        do turns++; while (turns < fl_four);
        if (turns != 4 && fl_first_cut == 0u) fl_first_cut = loop;
    }";

/// Adds tests to a whole stage, unless its loops are sure to make fewer than `cap` turns in all, and says whether it did.
///
/// `number` gives a number other than 0 for each loop that can be named, by its first token.
pub fn report_cut_loops(unit: &mut Unit, cap: u32, number: impl FnMut(&Span) -> Option<u32>) -> bool {
    let mut tally = Tally { outputs: Outputs::of(&unit.items), number, functions: FxHashMap::default() };
    for item in &mut unit.items {
        if let Item::Function(function) = item {
            tally.add(function);
        }
    }
    let Some(&Turns { most, longest: Some((_, longest)) }) = tally.functions.get("main") else { return false };
    if most < cap as f32 {
        return false;
    }
    let report = format!("fl_test({longest}u); if (fl_first_cut != 0u) fl_cut_loop = fl_first_cut;");
    let (report, repeated) = (generated_statements(&report), called_in_loops(&mut unit.items));
    // The other functions get tests of their own, so a call of one counts for nothing from here on.
    tally.functions.retain(|name, _| repeated.contains(name));
    for item in &mut unit.items {
        if let Item::Function(Function { name, body: Some(body), .. }) = item
            && !repeated.contains(&name.name)
        {
            Tests { tally: &mut tally, report: &report }.body(body);
            body.extend(report.iter().filter(|_| name.is("main")).cloned());
        }
    }
    unit.items.splice(0..0, generated_items(&format!("buffer {CUT_LOOP_BLOCK} {{ uint fl_cut_loop; }}; {TEST}")));
    let name = Ident::new("GL_ARB_shader_storage_buffer_object");
    unit.header.extensions.push(Extension { name, behaviour: "require".into() });
    true
}

/// What the loops of some code may do together.
#[derive(Clone, Copy, Default)]
struct Turns {
    /// An upper bound, which is infinite unless they surely end.
    most: f32,
    /// The bound and the number of the outermost loop that may make the most.
    longest: Option<(f32, u32)>,
}

impl Turns {
    fn add(&mut self, other: Self) {
        self.most += other.most;
        if other.longest.map(|(most, _)| most) > self.longest.map(|(most, _)| most) {
            self.longest = other.longest;
        }
    }
}

struct Tally<F> {
    outputs: Outputs,
    number: F,
    /// Each function's turns, summed over its overloads.
    functions: FxHashMap<Name, Turns>,
}

impl<F: FnMut(&Span) -> Option<u32>> Tally<F> {
    fn add(&mut self, function: &mut Function) {
        let turns = match &mut function.body {
            Some(body) => self.count(|sum| sum.body(body)),
            None => Turns { most: f32::INFINITY, longest: None },
        };
        self.functions.entry(function.name.name.clone()).or_default().add(turns);
    }

    fn count(&mut self, visit: impl FnOnce(&mut Sum<F>)) -> Turns {
        let mut sum = Sum { tally: self, turns: Turns::default() };
        visit(&mut sum);
        sum.turns
    }

    /// A loop's own turns, with the one that llvmpipe makes to find that the condition has failed.
    fn own_turns(&self, statement: &mut Stmt) -> f32 {
        let (Some(counter), StmtKind::For { body, .. }) = (counter(statement), &mut statement.kind) else {
            return f32::INFINITY;
        };
        let mut written = Vec::new();
        EachExpr(|expr: &mut Expr| self.outputs.add_written(expr, &mut written)).body(body);
        if written.contains(&counter.name) { f32::INFINITY } else { counter.turns as f32 + 1.0 }
    }
}

/// Both sides of a branch count, as llvmpipe runs both.
struct Sum<'a, F> {
    tally: &'a mut Tally<F>,
    turns: Turns,
}

impl<F: FnMut(&Span) -> Option<u32>> Visitor for Sum<'_, F> {
    fn statement(&mut self, statement: &mut Stmt) {
        let mut turns = deeper(|| self.tally.count(|sum| walk_statement(sum, statement)));
        if is_loop(statement) {
            turns.most = (turns.most + 1.0) * self.tally.own_turns(statement);
            turns.longest = (self.tally.number)(&statement.span).map(|number| (turns.most, number)).or(turns.longest);
        } else if matches!(statement.kind, StmtKind::Switch { .. }) {
            // Mesa makes a loop of one turn of it.
            turns.most += 1.0;
        }
        self.turns.add(turns);
    }

    fn expr(&mut self, expr: &mut Expr) {
        if let Expr::Call(call) = expr {
            self.turns.add(self.tally.functions.get(&call.name.name).copied().unwrap_or_default());
        }
        deeper(|| walk_expr(self, expr));
    }
}

/// Puts a test after each statement that may make many turns, and the report before each `discard`.
struct Tests<'a, F> {
    tally: &'a mut Tally<F>,
    report: &'a [Stmt],
}

impl<F: FnMut(&Span) -> Option<u32>> Visitor for Tests<'_, F> {
    fn body(&mut self, body: &mut Vec<Stmt>) {
        for mut statement in std::mem::take(body) {
            let mut turns = Turns::default();
            match statement.kind {
                StmtKind::Discard => body.extend(self.report.iter().cloned()),
                StmtKind::Return(_) => {}
                StmtKind::Block(_) | StmtKind::If { .. } | StmtKind::Switch { .. } => {
                    deeper(|| walk_statement(self, &mut statement));
                }
                _ => turns = self.tally.count(|sum| sum.statement(&mut statement)),
            }
            body.push(statement);
            if let Some((_, number)) = turns.longest.filter(|_| turns.most >= FEW_TURNS) {
                body.extend(generated_statements(&format!("fl_test({number}u);")));
            }
        }
    }

    fn expr(&mut self, _: &mut Expr) {}
}

fn is_loop(statement: &Stmt) -> bool {
    matches!(statement.kind, StmtKind::For { .. } | StmtKind::While { .. } | StmtKind::DoWhile { .. })
}

/// The functions that a loop calls, directly or not.
fn called_in_loops(items: &mut [Item]) -> FxHashSet<Name> {
    let (mut callees, mut pending) = (FxHashMap::<Name, Vec<Name>>::default(), Vec::new());
    for item in items {
        if let Item::Function(Function { name, body: Some(body), .. }) = item {
            let all = callees.entry(name.name.clone()).or_default();
            Calls { all, in_loops: &mut pending, depth: 0 }.body(body);
        }
    }
    let mut found = FxHashSet::default();
    while let Some(name) = pending.pop() {
        pending.extend(callees.remove(&name).unwrap_or_default());
        found.insert(name);
    }
    found
}

struct Calls<'a> {
    all: &'a mut Vec<Name>,
    in_loops: &'a mut Vec<Name>,
    /// The loops round the place that is being visited.
    depth: usize,
}

impl Visitor for Calls<'_> {
    fn statement(&mut self, statement: &mut Stmt) {
        let own = usize::from(is_loop(statement));
        self.depth += own;
        deeper(|| walk_statement(self, statement));
        self.depth -= own;
    }

    fn expr(&mut self, expr: &mut Expr) {
        if let Expr::Call(call) = expr {
            self.all.push(call.name.name.clone());
            self.in_loops.extend((self.depth > 0).then(|| call.name.name.clone()));
        }
        deeper(|| walk_expr(self, expr));
    }
}
