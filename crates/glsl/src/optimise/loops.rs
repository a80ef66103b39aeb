//! The forms of loops.

use fragloom_base::deeper;

use crate::Constants;
use crate::ast::{Expr, Item, Name, Stmt, StmtKind};
use crate::visit::{EachExpr, EachStatement, Visitor};

/// A loop that runs more often than this counts as unknown.
const MOST_TRIPS: usize = 1024;
/// A test at the end makes each trip a few percent slower, which only a short loop wins back. One with a `break` or a
/// `return` seldom gets as far as its condition fails.
const LONGEST_TESTED_LAST: usize = 24;
const LONGEST_WITH_EXIT: usize = 8;

pub struct Counter {
    pub name: Name,
    pub is_float: bool,
    pub values: Vec<f64>,
}

/// The counter of `for (int i = a; i < b; i += c)` and its like, supposing that the body does not write it.
pub fn counter(statement: &Stmt, constants: &Constants, is_local: impl Fn(&str) -> bool) -> Option<Counter> {
    let StmtKind::For { start, condition, step, .. } = &statement.kind else { return None };
    let number = |expr: &Expr| constants.number(expr).filter(|_| !mentions(expr, &is_local));
    let variables = start.variables().filter(|variables| variables.ty.is("int") || variables.ty.is("float"))?;
    let [declarator] = &variables.declarators[..] else { return None };
    let is_counter = |expr: &Expr| matches!(expr, Expr::Name(name) if name.name == declarator.name.name);
    let stride = match step.as_ref()? {
        Expr::Prefix("++", counter) | Expr::Postfix(counter, "++") if is_counter(counter) => 1.0,
        Expr::Prefix("--", counter) | Expr::Postfix(counter, "--") if is_counter(counter) => -1.0,
        Expr::Binary(counter, "+=", by) if is_counter(counter) => number(by)?,
        Expr::Binary(counter, "-=", by) if is_counter(counter) => -number(by)?,
        _ => return None,
    };
    let StmtKind::Expr(Expr::Binary(counter, comparison, end)) = &condition.kind else { return None };
    let goes_on = match *comparison {
        "<" => f64::lt,
        "<=" => f64::le,
        ">" => f64::gt,
        ">=" => f64::ge,
        _ => return None,
    };
    let (first, end) = (number(declarator.initialiser.as_ref()?)?, number(end).filter(|_| is_counter(counter))?);
    // With whole numbers, the shader's 32-bit arithmetic cannot come out otherwise.
    if [first, stride, end].iter().any(|number| number.fract() != 0.0 || number.abs() > 1e6) {
        return None;
    }
    let values = std::iter::successors(Some(first), |value| Some(value + stride));
    let values: Vec<_> = values.take_while(|value| goes_on(value, &end)).take(MOST_TRIPS + 1).collect();
    let is_float = variables.ty.is("float");
    (values.len() <= MOST_TRIPS).then(|| Counter { name: declarator.name.name.clone(), is_float, values })
}

fn mentions(expr: &Expr, is_wanted: &impl Fn(&str) -> bool) -> bool {
    let mut found = false;
    EachExpr(|part: &mut Expr| found |= matches!(part, Expr::Name(name) if is_wanted(&name.name)))
        .expr(&mut expr.clone());
    found
}

/// Whether a `break` or a `continue` in these statements belongs to a loop or a switch round them.
pub fn jumps(statements: &[Stmt]) -> bool {
    has_jump(statements, true)
}

fn has_jump(statements: &[Stmt], breaks_count: bool) -> bool {
    let inside = |body: &Vec<Stmt>| deeper(|| has_jump(body, breaks_count));
    statements.iter().any(|statement| match &statement.kind {
        StmtKind::Break => breaks_count,
        StmtKind::Continue => true,
        StmtKind::Block(body) => inside(body),
        StmtKind::If { branches, otherwise } => branches.iter().map(|(_, body)| body).chain(otherwise).any(inside),
        StmtKind::Switch { body, .. } => deeper(|| has_jump(body, false)),
        _ => false,
    })
}

/// Has loops test their condition after a trip. llvmpipe looks for a loop's end only there, so a test at the top costs
/// it one more trip, with every pixel masked.
pub fn test_loops_last(items: &mut [Item]) {
    let mut constants = Constants::default();
    items.iter().filter_map(Item::variables).for_each(|variables| constants.declare(variables));
    EachStatement(|statement: &mut Stmt| {
        let trips = counter(statement, &constants, |_| false).map(|counter| counter.values.len());
        let (start, condition, step, body) = match &mut statement.kind {
            StmtKind::For { start, condition, step, body } => (Some(start), condition, step.clone(), body),
            StmtKind::While { condition, body } => (None, condition, None, body),
            _ => return,
        };
        let mut returns = false;
        EachStatement(|inner: &mut Stmt| returns |= matches!(inner.kind, StmtKind::Return(_))).body(body);
        let pays = match returns || jumps(body) {
            true => trips.is_some_and(|trips| trips <= LONGEST_WITH_EXIT),
            false => trips.is_none_or(|trips| trips <= LONGEST_TESTED_LAST),
        };
        // At a `continue`, Mesa looks up the names of a `do` loop's condition among the body's own.
        let (StmtKind::Expr(condition), true) = (&condition.kind, pays && !has_jump(body, false)) else { return };
        let again = Expr::Sequence(step.into_iter().chain([condition.clone()]).collect());
        let repeated = StmtKind::DoWhile { body: vec![StmtKind::Block(std::mem::take(body)).into()], condition: again };
        let guarded = StmtKind::If { branches: vec![(condition.clone(), vec![repeated.into()])], otherwise: None };
        let start = start.map(|start| Stmt::clone(start));
        statement.kind = StmtKind::Block(start.into_iter().chain([guarded.into()]).collect());
    })
    .items(items);
}
