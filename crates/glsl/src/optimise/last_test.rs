//! Has short loops test their condition after a trip. llvmpipe looks for a loop's end only there, so a test at the top
//! costs it one more trip, with every pixel masked.

use super::cost::Costs;
use super::loops::{self, has_jump, mentions};
use crate::ast::{Expr, Item, Stmt, StmtKind};
use crate::types::Shape;
use crate::visit::{EachExpr, EachStatement, Visitor};

/// A test at the end makes each trip a few percent slower, which only a short loop wins back.
const LONGEST: f64 = 24.0;
/// A longer loop with a `break` or a `return` seldom gets as far as its condition fails.
const LONGEST_WITH_EXIT: f64 = 8.0;
/// Mesa unrolls a loop of known length up to about this cost, and does so best from the usual form.
const UNROLLED_COST: f64 = 1500.0;

pub fn test_loops_last(items: &mut [Item]) {
    let costs = Costs::of(items);
    EachStatement(|statement: &mut Stmt| {
        if pays(statement, &costs) {
            turn(statement);
        }
    })
    .items(items);
}

fn pays(statement: &mut Stmt, costs: &Costs) -> bool {
    let known = loops::counter(statement).map(|counter| counter.values.len() as f64);
    let StmtKind::For { condition, step: Some(step), body, .. } = &mut statement.kind else { return false };
    let StmtKind::Expr(Expr::Binary(counter, _, end)) = &condition.kind else { return false };
    let Expr::Name(counter) = &**counter else { return false };
    let counts_up = matches!(step, Expr::Prefix("++", _) | Expr::Postfix(_, "++"));

    let (mut exits, mut may_index) = (loops::jumps(body), false);
    EachStatement(|inner: &mut Stmt| exits |= matches!(inner.kind, StmtKind::Return(_))).body(body);
    EachExpr(|expr: &mut Expr| match expr {
        Expr::Index(_, index) => may_index |= mentions(index, &|name| counter.is(name)),
        Expr::Call(call) if Shape::of(&call.name.name).is_none() => {
            may_index |= call.arguments.iter().any(|argument| matches!(argument, Expr::Name(name) if name == counter));
        }
        _ => {}
    })
    .body(body);
    let is_short = match known.or_else(|| end.number().filter(|_| counts_up)) {
        Some(trips) => trips <= if exits { LONGEST_WITH_EXIT } else { LONGEST },
        // Mostly a number of octaves or the like, which a caller gives.
        None => counts_up && !exits,
    };
    let is_cheap = known.is_some_and(|trips| trips * f64::from(costs.of_statements(body)) <= UNROLLED_COST);
    // Mesa unrolls a loop over an array at any cost. And at a `continue`, it looks up the names of a `do` loop's
    // condition among the body's own.
    is_short && !is_cheap && !may_index && !has_jump(body, false)
}

fn turn(statement: &mut Stmt) {
    let StmtKind::For { start, condition, step, body } = &mut statement.kind else { return };
    let StmtKind::Expr(condition) = &condition.kind else { return };
    let again = Expr::Sequence(step.take().into_iter().chain([condition.clone()]).collect());
    let repeated = StmtKind::DoWhile { body: vec![StmtKind::Block(std::mem::take(body)).into()], condition: again };
    let repeated = Stmt { kind: repeated, span: statement.span.clone() };
    let guarded = StmtKind::If { branches: vec![(condition.clone(), vec![repeated])], otherwise: None };
    statement.kind = StmtKind::Block(vec![Stmt::clone(start), guarded.into()]);
}
