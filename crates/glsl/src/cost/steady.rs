//! Guesses what is *steady*: the same for every pixel. It goes by names alone, which is enough for an estimate.

use fragloom_base::deeper;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{counter, operands};
use crate::ast::{Expr, Function, Item, Name, Stmt, Variables};
use crate::types::Shape;
use crate::visit::{Visitor, walk_expr, walk_function, walk_statement, walk_variables};
use crate::{Outputs, builtins};

/// A loop of up to this many turns is taken to be unrolled, which makes its counter a constant.
const UNROLLED_TURNS: usize = 16;

/// The uniforms, the counters of short loops, and the variables that are set in only one place, to a steady value.
#[derive(Default)]
pub struct Steady(FxHashSet<Name>);

impl Steady {
    pub fn of(items: &mut [Item]) -> Self {
        let (writes, values, given) = Default::default();
        let mut finder = Finder { outputs: Outputs::of(items), writes, values, given };
        finder.items(items);
        let mut steady = Self(finder.given);
        // Globals are set after the functions that read them, so there are two rounds.
        for (name, value) in finder.values.iter().chain(&finder.values) {
            if finder.writes[name] == 1 && steady.holds(value) {
                steady.0.insert(name.clone());
            }
        }
        steady
    }

    /// Whether an expression is steady if its operands are.
    pub fn keeps(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Name(name) => self.0.contains(&name.name),
            Expr::Call(call) => Shape::of(&call.name.name).is_some() || builtins::is_function(&call.name.name),
            _ => true,
        }
    }

    fn holds(&self, expr: &Expr) -> bool {
        self.keeps(expr) && operands(expr).into_iter().all(|operand| deeper(|| self.holds(operand)))
    }
}

struct Finder {
    outputs: Outputs,
    writes: FxHashMap<Name, usize>,
    /// What each declaration and plain assignment sets.
    values: Vec<(Name, Expr)>,
    /// The names that are steady in themselves.
    given: FxHashSet<Name>,
}

impl Finder {
    fn count(&mut self, names: impl IntoIterator<Item = Name>) {
        names.into_iter().for_each(|name| *self.writes.entry(name).or_default() += 1);
    }
}

impl Visitor for Finder {
    fn function(&mut self, function: &mut Function) {
        self.count(function.parameters.iter().flat_map(|parameter| &parameter.name).map(|name| name.name.clone()));
        walk_function(self, function);
    }

    fn variables(&mut self, variables: &mut Variables) {
        for declarator in &variables.declarators {
            let name = &declarator.name.name;
            if variables.has("uniform") {
                self.given.insert(name.clone());
            } else if let Some(value) = &declarator.initialiser {
                self.count([name.clone()]);
                self.values.push((name.clone(), value.clone()));
            }
        }
        walk_variables(self, variables);
    }

    fn statement(&mut self, statement: &mut Stmt) {
        self.given.extend(counter(statement).filter(|it| it.turns <= UNROLLED_TURNS).map(|it| it.name));
        deeper(|| walk_statement(self, statement));
    }

    fn expr(&mut self, expr: &mut Expr) {
        let mut written = Vec::new();
        self.outputs.add_written(expr, &mut written);
        self.count(written);
        if let Expr::Binary(place, "=", value) = expr
            && let Expr::Name(name) = &**place
        {
            self.values.push((name.name.clone(), Expr::clone(value)));
        }
        deeper(|| walk_expr(self, expr));
    }
}
