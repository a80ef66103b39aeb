//! Moves what is the same for every pixel to the vertex stage, which hands it down in flat varyings.
//!
//! The largest steady expressions that involve a uniform are moved; the driver folds the rest.

use fragloom_base::deeper;
use rustc_hash::{FxHashMap, FxHashSet};

use super::loops::{self, Counter};
use super::parts::{Few, parts_mut};
use super::shapes;
use super::steady::{Known, Steady, Variable, shape_of};
use crate::ast::{BaseType, Declarator, Expr, Function, Ident, Item, Name, Stmt, StmtKind, Type, Variables};
use crate::parse::generated_expression;
use crate::visit::{EachExpr, EachStatement, Visitor, walk_statement};
use crate::words::Shape;
use crate::{generated_items, generated_statements};

/// Longer loops are not unrolled, whatever their counters would let be moved.
const MOST_UNROLLED: usize = 16;

/// Rewrites a fragment stage to read at most `varyings` varyings in place of its steady expressions.
/// Gives the vertex stage's code, if there is any: it defines `void {prefix}prepare()`, which must be called.
///
/// The last item is the stage's entry point. `start` names the function that runs first; a global that only its own
/// statements set can be steady.
pub fn hoist(items: &mut Vec<Item>, prefix: &str, start: &str, varyings: usize) -> Option<Vec<Item>> {
    let mut hoister = Hoister::new(items, prefix, varyings);
    // The vertex stage needs functions as they are before they read varyings.
    let is_portable =
        |item: &&Item| item.function().is_none_or(|function| hoister.known.effects.is_portable(&function.name.name));
    let mut original: Vec<_> = items.iter().map(|item| Some(item).filter(is_portable).cloned()).collect();
    hoister.settle_globals(items, start);
    hoister.items(items);
    let Moved { mut statements, lanes, .. } = hoister.moved;
    if lanes == 0 {
        return None;
    }
    let varyings = lanes.div_ceil(4);
    let declare = |direction: &str| {
        generated_items(
            &(0..varyings).map(|index| format!("flat {direction} vec4 {prefix}fl_steady{index};")).collect::<String>(),
        )
    };
    items.splice(0..0, declare("in"));

    let mut mentioned = Vec::new();
    EachExpr(|expr: &mut Expr| match expr {
        Expr::Name(name) => mentioned.push(name.name.clone()),
        Expr::Call(call) => mentioned.push(call.name.name.clone()),
        _ => {}
    })
    .body(&mut statements);
    let needed = hoister.known.effects.needed_by(mentioned).into_iter().filter_map(|item| original[item].take());
    let mut items: Vec<_> =
        needed.chain(declare("out")).chain(generated_items(&format!("void {prefix}prepare() {{}}"))).collect();
    if let Some(Item::Function(prepare)) = items.last_mut() {
        prepare.body = Some(statements);
    }
    Some(items)
}

/// The vertex stage so far.
#[derive(Default)]
struct Moved {
    statements: Vec<Stmt>,
    /// Each moved expression as the vertex stage has it, and how the fragment stage reads it.
    reads: Vec<(Expr, Expr)>,
    lanes: usize,
    overflowed: bool,
}

struct Hoister<'a> {
    prefix: &'a str,
    most_lanes: usize,
    known: Known,
    /// The names that the current function writes.
    written: FxHashSet<Name>,
    moved: Moved,
}

impl<'a> Hoister<'a> {
    fn new(items: &mut [Item], prefix: &'a str, varyings: usize) -> Self {
        Self {
            prefix,
            most_lanes: 4 * varyings,
            known: Known::of(items),
            written: FxHashSet::default(),
            moved: Moved::default(),
        }
    }

    /// Finds the globals that are given a steady value at the very start, and never another.
    fn settle_globals(&mut self, items: &mut [Item], start: &str) {
        let (mut writes, mut shapes, mut opening) =
            (FxHashMap::<Name, usize>::default(), FxHashMap::default(), Vec::new());
        for item in items {
            if let Some(variables) = item.variables() {
                let plain = variables.declarators.iter().filter(|declarator| declarator.arrays.is_empty());
                shapes.extend(plain.map(|declarator| (declarator.name.name.clone(), shape_of(&variables.ty))));
            } else if let Item::Function(Function { name, body: Some(body), .. }) = item {
                self.known.effects.writes(body).into_iter().for_each(|name| *writes.entry(name).or_default() += 1);
                if name.is(start) {
                    opening = body.clone();
                }
            }
        }
        for statement in opening {
            let StmtKind::Expr(Expr::Binary(place, "=", value)) = statement.kind else { break };
            let Expr::Name(Ident { name, .. }) = *place else { break };
            let shape = shapes.get(&name).copied().flatten().filter(|_| writes[&name] == 1);
            let variable = shape.and_then(|shape| self.variable(shape, &value));
            self.known.globals.extend(variable.map(|variable| (name, variable)));
        }
    }

    /// Gives the vertex stage a variable with this value, if it is steady.
    fn variable(&mut self, shape: Shape, value: &Expr) -> Option<Variable> {
        let has_uniform = self.known.steady(value)?.has_uniform;
        Some((Steady { shape, is_array: false, has_uniform }, self.compute(shape, self.known.for_vertex_stage(value))))
    }

    fn compute(&mut self, shape: Shape, value: Expr) -> Name {
        let name = Ident::new(format!("{}fl_value{}", self.prefix, self.moved.statements.len()));
        let declarator = Declarator { name: name.clone(), arrays: Vec::new(), initialiser: Some(value) };
        let ty = Type::named(Ident::new(shapes::name_of(shape)));
        self.moved.statements.push(Variables { qualifiers: Vec::new(), ty, declarators: vec![declarator] }.into());
        name.name
    }

    /// Moves the steady parts of an expression, unless the whole is steady: then that is left to the caller.
    fn rewrite(&mut self, expr: &mut Expr) -> Option<Steady> {
        let operands: Few<_> = parts_mut(expr).into_iter().map(|part| deeper(|| self.rewrite(part))).collect();
        let whole = operands.iter().copied().collect::<Option<Few<_>>>().and_then(|all| self.known.combine(expr, &all));
        if whole.is_none() {
            parts_mut(expr).into_iter().zip(operands).for_each(|(part, steady)| self.lift(part, steady));
        }
        whole
    }

    fn lift(&mut self, expr: &mut Expr, steady: Option<Steady>) {
        let Some(Steady { shape, is_array: false, has_uniform: true }) = steady else { return };
        if shape.scalar != "float" {
            for part in parts_mut(expr) {
                deeper(|| self.lift(part, self.known.steady(part)));
            }
            return;
        }
        let value = self.known.for_vertex_stage(expr);
        if let Some((_, read)) = self.moved.reads.iter().find(|(moved, _)| *moved == value) {
            *expr = read.clone();
            return;
        }
        let lanes = self.moved.lanes..self.moved.lanes + shape.components();
        if lanes.end > self.most_lanes {
            self.moved.overflowed = true;
            return;
        }
        self.moved.lanes = lanes.end;
        let lanes: Vec<_> =
            lanes.map(|lane| format!("{}fl_steady{}.{}", self.prefix, lane / 4, &"xyzw"[lane % 4..][..1])).collect();
        let name = self.compute(shape, value.clone());
        let rows = usize::from(shape.rows);
        let stores = lanes.iter().enumerate().map(|(at, lane)| match (shape.columns, rows) {
            (1, 1) => format!("{lane} = {name};"),
            (1, _) => format!("{lane} = {name}[{at}];"),
            _ => format!("{lane} = {name}[{}][{}];", at / rows, at % rows),
        });
        self.moved.statements.extend(generated_statements(&stores.collect::<String>()));
        *expr = generated_expression(&format!("{}({})", shapes::name_of(shape), lanes.join(", ")));
        self.moved.reads.push((value, expr.clone()));
    }

    fn scoped(&mut self, inside: impl FnOnce(&mut Self)) {
        let before = self.known.scope();
        deeper(|| inside(self));
        self.known.leave(before);
    }

    /// A short, innermost loop as a block for each trip, if that lets more be moved.
    fn unrolled(&mut self, statement: &mut Stmt) -> Option<Vec<Stmt>> {
        let counter = loops::counter(statement, &self.known.constants, |name| self.known.is_local(name))?;
        let Counter { name, is_float, values } = counter;
        let StmtKind::For { body, .. } = &mut statement.kind else { return None };
        let mut is_plain =
            (2..=MOST_UNROLLED).contains(&values.len()) && !self.known.effects.writes(body).contains(&name);
        EachStatement(|inner: &mut Stmt| {
            use StmtKind::{Break, Continue, DoWhile, For, While};
            is_plain &= !matches!(inner.kind, Break | Continue | For { .. } | While { .. } | DoWhile { .. });
        })
        .body(body);
        if !is_plain || self.moved.overflowed {
            return None;
        }
        let (statements, reads, lanes) = (self.moved.statements.len(), self.moved.reads.len(), self.moved.lanes);
        let was_written = self.written.remove(&name);
        let (mut trips, mut lanes_after_first) = (Vec::new(), None);
        for value in values {
            let (ty, point) = if is_float { ("float", ".0") } else { ("int", "") };
            let mut trip = generated_statements(&format!("const {ty} {name} = {value}{point};"));
            trip.push(StmtKind::Block(body.clone()).into());
            self.body(&mut trip);
            trips.push(StmtKind::Block(trip).into());
            // If the second trip moves nothing new, no later one will.
            if self.moved.overflowed || lanes_after_first == Some(self.moved.lanes) {
                break;
            }
            lanes_after_first.get_or_insert(self.moved.lanes);
        }
        self.written.extend(was_written.then_some(name));
        if self.moved.overflowed || lanes_after_first == Some(self.moved.lanes) {
            self.moved.statements.truncate(statements);
            self.moved.reads.truncate(reads);
            (self.moved.lanes, self.moved.overflowed) = (lanes, false);
            return None;
        }
        Some(trips)
    }
}

impl Visitor for Hoister<'_> {
    fn items(&mut self, items: &mut [Item]) {
        let entry = items.last().and_then(Item::function).map(|function| function.name.name.clone());
        for item in self.known.effects.needed_by(entry) {
            let Item::Function(Function { parameters, body: Some(body), .. }) = &mut items[item] else { continue };
            self.written = self.known.effects.writes(body).into_iter().collect();
            self.scoped(|hoister| {
                parameters
                    .iter()
                    .flat_map(|parameter| &parameter.name)
                    .for_each(|name| hoister.known.declare(&name.name, None));
                hoister.body(body);
            });
        }
    }

    fn body(&mut self, body: &mut Vec<Stmt>) {
        self.scoped(|hoister| body.iter_mut().for_each(|statement| hoister.statement(statement)));
    }

    fn statement(&mut self, statement: &mut Stmt) {
        match self.unrolled(statement) {
            Some(trips) => statement.kind = StmtKind::Block(trips),
            None if matches!(statement.kind, StmtKind::For { .. } | StmtKind::While { .. }) => {
                self.scoped(|hoister| walk_statement(hoister, statement));
            }
            None => walk_statement(self, statement),
        }
    }

    fn variables(&mut self, variables: &mut Variables) {
        let (shape, is_constant) = (shape_of(&variables.ty), variables.has("const"));
        if let BaseType::Struct(definition) = &variables.ty.base {
            definition.name.iter().for_each(|name| self.known.declare(&name.name, None));
        }
        for Declarator { name, arrays, initialiser } in &mut variables.declarators {
            let shape = shape.filter(|_| arrays.is_empty() && !self.written.contains(&name.name));
            let variable = shape.zip(initialiser.as_ref()).and_then(|(shape, value)| self.variable(shape, value));
            // A steady local keeps its initialiser, which the driver drops if nothing reads it any more.
            if let Some(value) = initialiser.as_mut().filter(|_| variable.is_none() && !is_constant) {
                self.expr(value);
            }
            self.known.declare(&name.name, variable);
        }
    }

    fn expr(&mut self, expr: &mut Expr) {
        let steady = self.rewrite(expr);
        self.lift(expr, steady);
    }
}
