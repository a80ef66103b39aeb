//! Which expressions are *steady*: made of literals, constants, uniforms, locals that are never written again, and
//! functions of those.

use fragloom_base::deeper;
use rustc_hash::FxHashMap;

use super::effects::Effects;
use super::parts::{Few, parts};
use super::shapes;
use crate::Constants;
use crate::ast::{Declarator, Expr, Function, Item, Name, Type};
use crate::visit::{EachExpr, Visitor};
use crate::words::Shape;

/// What is known about a steady expression.
#[derive(Clone, Copy)]
pub struct Steady {
    /// Its type, or that of its elements.
    pub shape: Shape,
    pub is_array: bool,
    pub has_uniform: bool,
}

/// A steady variable, and its name in the vertex stage.
pub type Variable = (Steady, Name);

/// A function's parameter types and its result.
type Signature = (Vec<Option<Shape>>, Option<Shape>);

/// What the names mean at one place in a shader.
pub struct Known {
    pub effects: Effects,
    pub constants: Constants,
    pub globals: FxHashMap<Name, Variable>,
    /// The overloads of each function that the vertex stage can call.
    functions: FxHashMap<Name, Vec<Signature>>,
    /// The locals in scope, innermost last.
    locals: FxHashMap<Name, Vec<Option<Variable>>>,
    declared: Vec<Name>,
}

pub fn shape_of(ty: &Type) -> Option<Shape> {
    Shape::of(&ty.name()?.name).filter(|_| ty.arrays.is_empty())
}

impl Known {
    pub fn of(items: &mut [Item]) -> Self {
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
        Self { effects, constants, globals, functions, locals: FxHashMap::default(), declared: Vec::new() }
    }

    pub fn declare(&mut self, name: &Name, variable: Option<Variable>) {
        self.locals.entry(name.clone()).or_default().push(variable);
        self.declared.push(name.clone());
    }

    /// Marks the start of a scope, for [`Self::leave`].
    pub fn scope(&self) -> usize {
        self.declared.len()
    }

    pub fn leave(&mut self, scope: usize) {
        for name in self.declared.drain(scope..) {
            self.locals.get_mut(&name).and_then(Vec::pop);
        }
    }

    fn look_up(&self, name: &str) -> Option<&Variable> {
        self.locals.get(name).and_then(|scopes| scopes.last()).map_or_else(|| self.globals.get(name), Option::as_ref)
    }

    pub fn is_local(&self, name: &str) -> bool {
        self.locals.get(name).is_some_and(|scopes| !scopes.is_empty())
    }

    pub fn for_vertex_stage(&self, expr: &Expr) -> Expr {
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

    pub fn steady(&self, expr: &Expr) -> Option<Steady> {
        let parts = parts(expr).into_iter().map(|part| deeper(|| self.steady(part)));
        self.combine(expr, &parts.collect::<Option<Few<_>>>()?)
    }

    /// Judges an expression whose operands are all steady.
    pub fn combine(&self, expr: &Expr, operands: &[Steady]) -> Option<Steady> {
        let mut has_uniform = operands.iter().any(|operand| operand.has_uniform);
        let shapes: Few<_> = operands.iter().map(|operand| operand.shape).collect();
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
}
