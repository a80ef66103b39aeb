//! Moves what is the same for every pixel to the vertex stage, which hands it down in flat varyings.
//!
//! An expression is *steady* if it is made of literals, constants, uniforms, locals that are never written again, and
//! functions of those. The largest steady expressions that involve a uniform are moved; the driver folds the rest.

use fragloom_base::deeper;
use rustc_hash::{FxHashMap, FxHashSet};

use super::effects::Effects;
use super::loops::{self, Counter};
use super::shapes;
use crate::ast::{BaseType, Declarator, Expr, Function, Ident, Item, Name, Stmt, StmtKind, Type, Variables};
use crate::parse::generated_expression;
use crate::visit::{EachExpr, EachStatement, Visitor, walk_statement};
use crate::words::Shape;
use crate::{Constants, generated_items, generated_statements};

/// Longer loops are not unrolled, whatever their counters would let be moved.
const MOST_UNROLLED: usize = 16;

/// Rewrites a fragment stage to read at most `varyings` varyings in place of its steady expressions.
/// Gives the vertex stage's code, if there is any: it defines `void {prefix}prepare()`, which must be called.
///
/// The last item is the stage's entry point. `start` names the function that runs first; a global that only its own statements set can be steady.
pub fn hoist(items: &mut Vec<Item>, prefix: &str, start: &str, varyings: usize) -> Option<Vec<Item>> {
    let original = items.clone();
    let mut hoister = Hoister::new(items, prefix, varyings);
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
    let needed = hoister.effects.needed_by(mentioned).into_iter().map(|item| original[item].clone());
    let mut items: Vec<_> =
        needed.chain(declare("out")).chain(generated_items(&format!("void {prefix}prepare() {{}}"))).collect();
    if let Some(Item::Function(prepare)) = items.last_mut() {
        prepare.body = Some(statements);
    }
    Some(items)
}

/// What is known about a steady expression.
#[derive(Clone, Copy)]
struct Steady {
    /// Its type, or that of its elements.
    shape: Shape,
    is_array: bool,
    has_uniform: bool,
}

/// A steady variable, and its name in the vertex stage.
type Variable = (Steady, Name);

/// A function's parameter types and its result.
type Signature = (Vec<Option<Shape>>, Option<Shape>);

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
    effects: Effects,
    constants: Constants,
    globals: FxHashMap<Name, Variable>,
    /// The overloads of each function that the vertex stage can call.
    functions: FxHashMap<Name, Vec<Signature>>,
    /// The locals in scope, innermost last.
    locals: FxHashMap<Name, Vec<Option<Variable>>>,
    declared: Vec<Name>,
    /// The names that the current function writes.
    written: FxHashSet<Name>,
    moved: Moved,
}

fn shape_of(ty: &Type) -> Option<Shape> {
    Shape::of(&ty.name()?.name).filter(|_| ty.arrays.is_empty())
}

impl<'a> Hoister<'a> {
    fn new(items: &mut [Item], prefix: &'a str, varyings: usize) -> Self {
        let effects = Effects::of(items);
        let (mut constants, mut globals, mut functions): (Constants, FxHashMap<_, _>, FxHashMap<_, Vec<_>>) =
            Default::default();
        for variables in items.iter().filter_map(Item::variables) {
            constants.declare(variables);
            let Some(shape) = variables.ty.name().and_then(|ty| Shape::of(&ty.name)) else { continue };
            for Declarator { name, arrays, .. } in &variables.declarators {
                let dimensions = arrays.len() + variables.ty.arrays.len();
                if effects.is_portable(&name.name) && dimensions < 2 {
                    let steady = Steady { shape, is_array: dimensions == 1, has_uniform: variables.has("uniform") };
                    globals.insert(name.name.clone(), (steady, name.name.clone()));
                }
            }
        }
        for Function { name, parameters, returns, .. } in items.iter().filter_map(Item::function) {
            if effects.is_portable(&name.name) && !effects.has_outputs(&name.name) {
                let parameters = parameters.iter().map(|parameter| shape_of(&parameter.ty)).collect();
                functions.entry(name.name.clone()).or_default().push((parameters, shape_of(returns)));
            }
        }
        let (locals, declared, written, moved) = Default::default();
        Self {
            prefix,
            most_lanes: 4 * varyings,
            effects,
            constants,
            globals,
            functions,
            locals,
            declared,
            written,
            moved,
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
                self.effects.writes(body).into_iter().for_each(|name| *writes.entry(name).or_default() += 1);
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
            self.globals.extend(variable.map(|variable| (name, variable)));
        }
    }

    /// Gives the vertex stage a variable with this value, if it is steady.
    fn variable(&mut self, shape: Shape, value: &Expr) -> Option<Variable> {
        let has_uniform = self.steady(value)?.has_uniform;
        Some((Steady { shape, is_array: false, has_uniform }, self.compute(shape, self.for_vertex_stage(value))))
    }

    fn compute(&mut self, shape: Shape, value: Expr) -> Name {
        let name = Ident::new(format!("{}fl_value{}", self.prefix, self.moved.statements.len()));
        let declarator = Declarator { name: name.clone(), arrays: Vec::new(), initialiser: Some(value) };
        let ty = Type::named(Ident::new(shapes::name_of(shape)));
        self.moved.statements.push(Variables { qualifiers: Vec::new(), ty, declarators: vec![declarator] }.into());
        name.name
    }

    fn look_up(&self, name: &str) -> Option<&Variable> {
        self.locals.get(name).and_then(|scopes| scopes.last()).map_or_else(|| self.globals.get(name), Option::as_ref)
    }

    fn is_local(&self, name: &str) -> bool {
        self.locals.get(name).is_some_and(|scopes| !scopes.is_empty())
    }

    fn for_vertex_stage(&self, expr: &Expr) -> Expr {
        let mut expr = expr.clone();
        EachExpr(|part: &mut Expr| {
            if let Expr::Name(ident) = part
                && let Some((_, name)) = self.look_up(&ident.name)
            {
                ident.name = name.clone();
            }
        })
        .expr(&mut expr);
        expr
    }

    fn steady(&self, expr: &Expr) -> Option<Steady> {
        let parts = parts(expr).into_iter().map(|part| deeper(|| self.steady(part)));
        self.combine(expr, &parts.collect::<Option<Vec<_>>>()?)
    }

    /// Judges an expression whose operands are all steady.
    fn combine(&self, expr: &Expr, operands: &[Steady]) -> Option<Steady> {
        let mut has_uniform = operands.iter().any(|operand| operand.has_uniform);
        let shapes: Vec<_> = operands.iter().map(|operand| operand.shape).collect();
        let shape = match (expr, &shapes[..]) {
            (Expr::Name(name), _) => return self.look_up(&name.name).map(|(steady, _)| *steady),
            (Expr::Index(..), &[element, _]) if operands[0].is_array => element,
            _ if operands.iter().any(|operand| operand.is_array) => return None,
            (Expr::Literal(text), _) => shapes::of_literal(&text.name)?,
            (Expr::Prefix("+" | "-" | "!" | "~", _), &[operand]) => operand,
            (Expr::Binary(_, operator, _), &[left, right]) => shapes::of_binary(left, operator, right)?,
            (Expr::Conditional(_), &[_, yes, no]) => shapes::widest([yes, no])?,
            (Expr::Index(..), &[whole, _]) => shapes::of_part(whole),
            (Expr::Field(_, letters), &[vector]) => shapes::of_swizzle(vector, &letters.name)?,
            (Expr::Call(call), _) if call.arrays.is_empty() && !self.is_local(&call.name.name) => {
                let name = &*call.name.name;
                if self.effects.is_global(name) {
                    has_uniform |= self.effects.reads_uniform(name);
                    let fits =
                        |(parameters, _): &&Signature| parameters.iter().copied().eq(shapes.iter().copied().map(Some));
                    self.functions.get(name)?.iter().find(fits)?.1?
                } else {
                    Shape::of(name).or_else(|| shapes::of_built_in(name, &shapes))?
                }
            }
            _ => return None,
        };
        Some(Steady { shape, is_array: false, has_uniform })
    }

    /// Moves the steady parts of an expression, unless the whole is steady: then that is left to the caller.
    fn rewrite(&mut self, expr: &mut Expr) -> Option<Steady> {
        let operands: Vec<_> = parts_mut(expr).into_iter().map(|part| deeper(|| self.rewrite(part))).collect();
        let whole = operands.iter().copied().collect::<Option<Vec<_>>>().and_then(|all| self.combine(expr, &all));
        if whole.is_none() {
            parts_mut(expr).into_iter().zip(operands).for_each(|(part, steady)| self.lift(part, steady));
        }
        whole
    }

    fn lift(&mut self, expr: &mut Expr, steady: Option<Steady>) {
        let Some(Steady { shape, is_array: false, has_uniform: true }) = steady else { return };
        if shape.scalar != "float" {
            for part in parts_mut(expr) {
                deeper(|| self.lift(part, self.steady(part)));
            }
            return;
        }
        let value = self.for_vertex_stage(expr);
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

    fn declare(&mut self, name: &Name, variable: Option<Variable>) {
        self.locals.entry(name.clone()).or_default().push(variable);
        self.declared.push(name.clone());
    }

    fn scoped(&mut self, inside: impl FnOnce(&mut Self)) {
        let before = self.declared.len();
        deeper(|| inside(self));
        for name in self.declared.drain(before..) {
            self.locals.get_mut(&name).and_then(Vec::pop);
        }
    }

    /// A short, innermost loop as a block for each trip, if that lets more be moved.
    fn unrolled(&mut self, statement: &mut Stmt) -> Option<Vec<Stmt>> {
        let counter = loops::counter(statement, &self.constants, |name| self.is_local(name))?;
        let Counter { name, is_float, values } = counter;
        let StmtKind::For { body, .. } = &mut statement.kind else { return None };
        let mut is_plain = (2..=MOST_UNROLLED).contains(&values.len()) && !self.effects.writes(body).contains(&name);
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
        for item in self.effects.needed_by(entry) {
            let Item::Function(Function { parameters, body: Some(body), .. }) = &mut items[item] else { continue };
            self.written = self.effects.writes(body).into_iter().collect();
            self.scoped(|hoister| {
                parameters
                    .iter()
                    .flat_map(|parameter| &parameter.name)
                    .for_each(|name| hoister.declare(&name.name, None));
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
            definition.name.iter().for_each(|name| self.declare(&name.name, None));
        }
        for Declarator { name, arrays, initialiser } in &mut variables.declarators {
            let shape = shape.filter(|_| arrays.is_empty() && !self.written.contains(&name.name));
            let variable = shape.zip(initialiser.as_ref()).and_then(|(shape, value)| self.variable(shape, value));
            // A steady local keeps its initialiser, which the driver drops if nothing reads it any more.
            if let Some(value) = initialiser.as_mut().filter(|_| variable.is_none() && !is_constant) {
                self.expr(value);
            }
            self.declare(&name.name, variable);
        }
    }

    fn expr(&mut self, expr: &mut Expr) {
        let steady = self.rewrite(expr);
        self.lift(expr, steady);
    }
}

macro_rules! parts {
    ($expr:expr, $iter:ident) => {
        match $expr {
            Expr::Name(_) | Expr::Literal(_) | Expr::Length(_) => Vec::new(),
            Expr::Prefix(_, only) | Expr::Postfix(only, _) | Expr::Field(only, _) => vec![only],
            Expr::Binary(left, _, right) | Expr::Index(left, right) => vec![left, right],
            Expr::Conditional(parts) => parts.$iter().collect(),
            Expr::Sequence(parts) | Expr::List(parts) => parts.$iter().collect(),
            Expr::Call(call) => call.arguments.$iter().collect(),
        }
    };
}

pub(super) fn parts(expr: &Expr) -> Vec<&Expr> {
    parts!(expr, iter)
}

/// The variable that an assignment writes is left out, as a steady global is still set where it was.
fn parts_mut(expr: &mut Expr) -> Vec<&mut Expr> {
    let sets_variable = matches!(expr, Expr::Binary(place, "=", _) if matches!(**place, Expr::Name(_)));
    let mut parts: Vec<&mut Expr> = parts!(expr, iter_mut);
    parts.split_off(usize::from(sets_variable))
}
