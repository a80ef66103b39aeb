//! A rough count of the scalar operations that one call of a function takes.

mod counter;
mod steady;

use fragloom_base::deeper;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use crate::ast::{Expr, Function, Item, Name, Stmt, StmtKind};
use crate::builtins;
use crate::types::Shape;
pub(crate) use counter::counter;
use steady::Steady;

/// The components in the average call, which is what a built-in function's price is for.
const USUAL_WIDTH: f32 = 1.5;

/// What the tree does not tell.
#[derive(Clone, Copy)]
pub struct Prices {
    /// Of reading a texture.
    pub read: f32,
    /// The trips of each loop whose length is not constant.
    pub unknown_trips: f32,
    /// Whether an operation counts once for each component.
    pub by_component: bool,
}

/// Of a function in items that have been checked, or of a built-in one. `None` if it has no bound.
pub fn cost(items: &[Item], function: &str, prices: Prices) -> Option<u32> {
    Costs::of(items, prices, Steady::default()).bounded(function)
}

/// As [`cost`], for a user's shader. What is the same for every pixel is free, as back ends compute it once.
pub fn cost_of_users_code(items: &mut [Item], function: &str) -> Option<u32> {
    // An operation on a vector counts as one, which makes up for what is fused and shared in code that nobody tuned.
    let prices = Prices { read: 120.0, unknown_trips: f32::INFINITY, by_component: false };
    let steady = Steady::of(items);
    Costs::of(items, prices, steady).bounded(function)
}

struct Costs {
    functions: FxHashMap<Name, f32>,
    prices: Prices,
    steady: Steady,
}

impl Costs {
    fn of(items: &[Item], prices: Prices, steady: Steady) -> Self {
        let mut costs = Self { functions: FxHashMap::default(), prices, steady };
        for item in items {
            if let Item::Function(Function { name, body: Some(body), .. }) = item {
                let cost = Tally { costs: &costs, read: FxHashSet::default() }.body(body);
                let dearest = costs.functions.entry(name.name.clone()).or_default();
                *dearest = dearest.max(cost);
            }
        }
        costs
    }

    fn bounded(&self, function: &str) -> Option<u32> {
        Some(self.call(function)).filter(|cost| cost.is_finite()).map(|cost| cost as u32)
    }

    /// Without its operands.
    fn of_operation(&self, expr: &Expr) -> f32 {
        match expr {
            Expr::Name(_) | Expr::Literal(_) | Expr::Field(..) | Expr::Sequence(_) | Expr::List(_) => 0.0,
            Expr::Binary(_, "=", _) => 0.0,
            _ if self.prices.by_component => self.of_each_component(expr),
            Expr::Call(call) => self.call(&call.name.name),
            _ => 1.0,
        }
    }

    fn of_each_component(&self, expr: &Expr) -> f32 {
        let shapes = operands(expr).into_iter().chain([expr]).filter_map(|part| part.ty().shape());
        let width = shapes.map(Shape::components).max().unwrap_or(1) as f32;
        let is_maths = |name: &str| builtins::is_function(name) && !name.starts_with("tex");
        match expr {
            _ if expr.constant().is_some() => 0.0,
            Expr::Call(call) if is_maths(&call.name.name) => self.call(&call.name.name) * width / USUAL_WIDTH,
            Expr::Call(call) => self.call(&call.name.name),
            Expr::Index(..) => 1.0,
            _ => width,
        }
    }

    fn call(&self, name: &str) -> f32 {
        match name {
            _ if self.functions.contains_key(name) => self.functions[name],
            _ if Shape::of(name).is_some() => 0.0,
            _ if name.starts_with("tex") => self.prices.read,
            _ if !builtins::is_function(name) => f32::INFINITY,
            "pow" | "tan" | "asin" | "acos" | "atan" | "sinh" | "cosh" | "tanh" | "inverse" => 50.0,
            "sin" | "cos" | "exp" | "exp2" | "log" | "log2" => 30.0,
            "length" | "distance" | "normalize" | "sqrt" | "inversesqrt" | "smoothstep" | "reflect" | "refract" => 8.0,
            _ => 2.0,
        }
    }
}

struct Tally<'a> {
    costs: &'a Costs,
    /// The names that later statements read. Statements are counted last first, so that unread locals cost nothing.
    read: FxHashSet<Name>,
}

impl Tally<'_> {
    fn body(&mut self, body: &[Stmt]) -> f32 {
        body.iter().rev().map(|statement| deeper(|| self.statement(statement))).sum()
    }

    /// Both sides of a branch count, as pixels that run side by side often take different ones.
    fn statement(&mut self, statement: &Stmt) -> f32 {
        match &statement.kind {
            StmtKind::Expr(expr) | StmtKind::Return(Some(expr)) => self.expr(expr),
            StmtKind::Block(body) => self.body(body),
            StmtKind::Switch { value, body } => self.body(body) + self.expr(value),
            StmtKind::If { branches, otherwise } => {
                let last = otherwise.as_ref().map_or(0.0, |body| self.body(body));
                last + branches
                    .iter()
                    .rev()
                    .map(|(condition, body)| self.body(body) + self.expr(condition))
                    .sum::<f32>()
            }
            StmtKind::For { body, .. } => {
                let trips = counter(statement).map(|counter| counter.turns);
                (self.body(body) + 1.0) * trips.map_or(self.costs.prices.unknown_trips, |trips| trips.max(1) as f32)
            }
            StmtKind::While { body, .. } | StmtKind::DoWhile { body, .. } => {
                (self.body(body) + 1.0) * self.costs.prices.unknown_trips
            }
            _ => {
                let declarators =
                    statement.variables().into_iter().flat_map(|variables| variables.declarators.iter().rev());
                let values = declarators
                    .filter_map(|declarator| Some((&declarator.name.name, declarator.initialiser.as_ref()?)));
                values.map(|(name, value)| if self.read.contains(name) { self.expr(value) } else { 0.0 }).sum()
            }
        }
    }

    fn expr(&mut self, expr: &Expr) -> f32 {
        self.unless_steady(expr).unwrap_or(0.0)
    }

    fn unless_steady(&mut self, expr: &Expr) -> Option<f32> {
        if let Expr::Name(name) = expr {
            self.read.insert(name.name.clone());
        }
        let varying = operands(expr).into_iter().filter_map(|operand| deeper(|| self.unless_steady(operand)));
        let of_operands = varying.reduce(|sum, cost| sum + cost).or((!self.costs.steady.keeps(expr)).then_some(0.0))?;
        Some(of_operands + self.costs.of_operation(expr))
    }
}

fn operands(expr: &Expr) -> SmallVec<[&Expr; 4]> {
    match expr {
        Expr::Name(_) | Expr::Literal(_) | Expr::Length(_) => SmallVec::new(),
        Expr::Prefix(_, only) | Expr::Postfix(only, _) | Expr::Field(only, _) => smallvec![&**only],
        Expr::Binary(left, _, right) | Expr::Index(left, right) => smallvec![&**left, &**right],
        Expr::Conditional(parts) => parts.iter().collect(),
        Expr::Sequence(parts) | Expr::List(parts) => parts.iter().collect(),
        Expr::Call(call) => call.arguments.iter().collect(),
    }
}
