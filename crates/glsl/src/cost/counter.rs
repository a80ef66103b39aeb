//! Loops whose length is known.

use crate::ast::{Expr, Name, Stmt, StmtKind};

/// A loop that runs more often than this counts as unknown.
const MOST_TRIPS: usize = 1024;

pub struct Counter {
    pub name: Name,
    pub turns: usize,
}

/// The counter of `for (int i = a; i < b; i += c)` and its like, supposing that the body does not write it.
pub fn counter(statement: &Stmt) -> Option<Counter> {
    let StmtKind::For { start, condition, step, .. } = &statement.kind else { return None };
    let variables = start.variables().filter(|variables| variables.ty.is("int") || variables.ty.is("float"))?;
    let [declarator] = &variables.declarators[..] else { return None };
    let is_counter = |expr: &Expr| matches!(expr, Expr::Name(name) if name.name == declarator.name.name);
    let stride = match step.as_ref()? {
        Expr::Prefix("++", counter) | Expr::Postfix(counter, "++") if is_counter(counter) => 1.0,
        Expr::Prefix("--", counter) | Expr::Postfix(counter, "--") if is_counter(counter) => -1.0,
        Expr::Binary(counter, "+=", by) if is_counter(counter) => by.number()?,
        Expr::Binary(counter, "-=", by) if is_counter(counter) => -by.number()?,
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
    let (first, end) = (declarator.initialiser.as_ref()?.number()?, end.number().filter(|_| is_counter(counter))?);
    // With whole numbers, the shader's 32-bit arithmetic cannot come out otherwise.
    if [first, stride, end].iter().any(|number| number.fract() != 0.0 || number.abs() > 1e6) {
        return None;
    }
    let values = std::iter::successors(Some(first), |value| Some(value + stride));
    let turns = values.take_while(|value| goes_on(value, &end)).take(MOST_TRIPS + 1).count();
    (turns <= MOST_TRIPS).then(|| Counter { name: declarator.name.name.clone(), turns })
}
