//! Finds a function that calls itself, which drivers report with no line.
//!
//! Only calls whose overload is certain are followed, so a sound shader is never refused.

use fragloom_base::{Diagnostic, Result};
use fragloom_glsl::ast::{ArraySizes, BaseType, Call, Expr, Function, Ident, Item, Name, Type, Variables};
use fragloom_glsl::type_text;
use fragloom_glsl::visit::{EachExpr, Visitor};
use fragloom_glsl::words::Shape;
use rustc_hash::FxHashMap;

use crate::rewrite::authors_words;

/// The most calls that a message points at.
const SHOWN_CALLS: usize = 8;
/// How far into an argument its type is looked for.
const TYPED_DEPTH: usize = 8;

/// Refuses recursion that `main` can reach.
pub(super) fn refuse_recursion(items: &mut [Item]) -> Result<()> {
    let mut graph = CallGraph::default();
    for item in items {
        match item {
            Item::Function(function) => graph.add(function),
            _ => graph.globals.items(std::slice::from_mut(item)),
        }
    }
    let Some(cycle) = graph.cycle() else { return Ok(()) };
    let (last, others) = (cycle[cycle.len() - 1], &cycle[..cycle.len() - 1]);
    let name = authors_words(&last.name);
    let error = Diagnostic::error(format!("`{name}` calls itself, and GLSL has no recursion"))
        .label(last.span.location(), if others.is_empty() { String::new() } else { format!("back to `{name}`") });
    let error = others.iter().take(SHOWN_CALLS).fold(error, |error, call| {
        error.label(call.span.location(), format!("by way of `{}`", authors_words(&call.name)))
    });
    Err(error.hint("write it as a loop"))
}

#[derive(Default)]
struct CallGraph {
    /// The number of each function, by its name and its parameters' types.
    numbers: FxHashMap<(Name, Vec<String>), usize>,
    /// The functions declared so far, by name and count of parameters.
    overloads: FxHashMap<(Name, usize), Vec<usize>>,
    /// For each function, those that it calls, and where.
    calls: Vec<Vec<(usize, Ident)>>,
    globals: Types,
}

impl CallGraph {
    fn add(&mut self, function: &mut Function) {
        let name = &function.name.name;
        let parameters = function.parameters.iter().map(|parameter| type_text(&parameter.ty)).collect();
        let number = *self.numbers.entry((name.clone(), parameters)).or_insert(self.calls.len());
        if number == self.calls.len() {
            self.calls.push(Vec::new());
            self.overloads.entry((name.clone(), function.parameters.len())).or_default().push(number);
        }
        let mut locals = Types::default();
        for parameter in &function.parameters {
            parameter.name.iter().for_each(|name| locals.declare(name, &parameter.ty, &Vec::new()));
        }
        locals.function(function);
        let mut calls = Vec::new();
        EachExpr(|expr: &mut Expr| {
            if let Expr::Call(call) = expr {
                calls.extend(self.callee(call, &locals).map(|callee| (callee, call.name.clone())));
            }
        })
        .function(function);
        self.calls[number].extend(calls);
    }

    fn callee(&self, call: &Call, locals: &Types) -> Option<usize> {
        let name = Some(&call.name.name).filter(|name| !locals.0.contains_key(*name))?;
        if let [only] = self.overloads.get(&(name.clone(), call.arguments.len()))?[..] {
            return Some(only);
        }
        let types = call.arguments.iter().map(|argument| self.type_of(argument, locals, 0).map(str::to_owned));
        self.numbers.get(&(name.clone(), types.collect::<Option<_>>()?)).copied()
    }

    /// The type of a variable, a plain number, a constructor, or arithmetic on those.
    fn type_of<'a>(&'a self, expr: &'a Expr, locals: &'a Types, depth: usize) -> Option<&'a str> {
        let operand = |part| self.type_of(part, locals, depth + 1);
        match expr {
            _ if depth > TYPED_DEPTH => None,
            Expr::Name(Ident { name, .. }) => {
                let mut types = [locals, &self.globals].into_iter().filter_map(|scope| scope.0.get(name));
                let first = types.next()?;
                first.as_deref().filter(|_| types.all(|other| other == first))
            }
            Expr::Literal(number) if number.name.bytes().all(|byte| byte.is_ascii_digit()) => Some("int"),
            Expr::Literal(number) if number.name.parse::<f32>().is_ok() => Some("float"),
            Expr::Call(call) if call.arrays.is_empty() => Shape::of(&call.name.name).map(|_| &*call.name.name),
            Expr::Prefix(_, only) => operand(only),
            Expr::Binary(left, "+" | "-" | "*" | "/", right) => match (operand(left)?, operand(right)?) {
                (left, right) if left == right => Some(left),
                (vector @ ("vec2" | "vec3" | "vec4"), "float") | ("float", vector @ ("vec2" | "vec3" | "vec4")) => {
                    Some(vector)
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// The calls that lead from a function back to it.
    fn cycle(&self) -> Option<Vec<&Ident>> {
        let main = *self.numbers.get(&("main".into(), Vec::new()))?;
        // Each function that is running, and how many of its calls have been made.
        let mut stack = vec![(main, 0)];
        let (mut is_running, mut is_done) = (vec![false; self.calls.len()], vec![false; self.calls.len()]);
        while let Some((function, made)) = stack.pop() {
            let call = self.calls[function].get(made);
            (is_running[function], is_done[function]) = (call.is_some(), call.is_none());
            let Some(&(callee, _)) = call else { continue };
            stack.push((function, made + 1));
            if is_running[callee] {
                let cycle = stack.iter().skip_while(|(function, _)| *function != callee);
                return Some(cycle.map(|&(function, made)| &self.calls[function][made - 1].1).collect());
            }
            stack.extend((!is_done[callee]).then_some((callee, 0)));
        }
        None
    }
}

/// The type of each declared name, in any scope. None for an array, a struct's own name, or a name with two types.
#[derive(Default)]
struct Types(FxHashMap<Name, Option<Name>>);

impl Types {
    fn declare(&mut self, name: &Ident, ty: &Type, arrays: &ArraySizes) {
        let plain = ty.name().filter(|_| ty.arrays.is_empty() && arrays.is_empty()).map(|ty| ty.name.clone());
        let known = self.0.entry(name.name.clone()).or_insert_with(|| plain.clone());
        known.take_if(|known| Some(&*known) != plain.as_ref());
    }
}

impl Visitor for Types {
    fn variables(&mut self, variables: &mut Variables) {
        if let BaseType::Struct(definition) = &variables.ty.base {
            self.0.extend(definition.name.iter().map(|name| (name.name.clone(), None)));
        }
        variables.declarators.iter().for_each(|one| self.declare(&one.name, &variables.ty, &one.arrays));
    }

    fn expr(&mut self, _: &mut Expr) {}
}
