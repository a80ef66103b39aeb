//! What must be known before a shader is lowered: what each function does to globals, and what only OpenGL can do.

use std::collections::BTreeSet;
use std::sync::Arc;

use fragloom_base::{Diagnostic, Result, deeper};
use fragloom_glsl::ast::{Expr, Ident, Item, Qualifier, Stmt, StmtKind};
use fragloom_glsl::types::{Direction, Length, Purity, Scalar, Shape, Storage, Symbol, SymbolKind, Type, literal};
use fragloom_glsl::visit::{Visitor, walk_expr, walk_statement};
use fragloom_glsl::words::is_assignment;
use rustc_hash::{FxHashMap, FxHashSet};

use super::place::words_in;
use super::{builtins, globals, needs_opengl, uniforms};

/// The most words in any one value.
const MAX_WORDS: usize = 1 << 20;

/// Tells one declaration of a variable from all others.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key(usize);

impl Key {
    pub fn of(symbol: &Arc<Symbol>) -> Self {
        Self(Arc::as_ptr(symbol).addr())
    }
}

pub struct Global {
    pub symbol: Arc<Symbol>,
    /// The numbers of its item and of its declarator there. None if it is built in.
    pub declared: Option<(usize, usize)>,
    pub is_used: bool,
    /// What its initialiser does.
    usage: Usage,
}

/// What a function does, with all that it calls. Globals are given by their numbers, and without the constant ones.
#[derive(Clone, Default)]
pub struct Usage {
    /// The number of the function's item.
    pub item: usize,
    /// The globals that it reads or writes.
    pub touches: BTreeSet<usize>,
    pub writes: BTreeSet<usize>,
    pub discards: bool,
    /// The rest are of its own code alone.
    mentions: Vec<usize>,
    callees: Vec<usize>,
    refusal: Option<Diagnostic>,
    is_reached: bool,
}

#[derive(Default)]
pub struct Survey {
    pub globals: Vec<Global>,
    /// By the number of each.
    pub functions: FxHashMap<usize, Usage>,
    pub main: Option<Arc<Symbol>>,
    /// The variables and parameters that anything but their initialiser may set.
    pub written: FxHashSet<Key>,
    /// Whether anything is `precise`.
    pub is_precise: bool,
}

impl Survey {
    pub fn of(items: &mut [Item]) -> Result<Self> {
        let mut walk = Walk::default();
        items.iter_mut().enumerate().for_each(|(number, item)| walk.item(number, item));
        let mut survey = walk.survey;
        let Some(SymbolKind::Function { number, .. }) = survey.main.as_ref().map(|main| &main.kind) else {
            return Err(Diagnostic::error("the fragment stage has no `main`"));
        };
        survey.reach_function(*number)?;
        Ok(survey)
    }

    fn reach_function(&mut self, number: usize) -> Result<()> {
        let Some(usage) = self.functions.get_mut(&number).filter(|usage| !usage.is_reached) else { return Ok(()) };
        usage.is_reached = true;
        let own = usage.clone();
        let whole = deeper(|| self.with_callees(own))?;
        self.functions.insert(number, whole);
        Ok(())
    }

    fn with_callees(&mut self, mut usage: Usage) -> Result<Usage> {
        usage.refusal.take().map_or(Ok(()), Err)?;
        for callee in std::mem::take(&mut usage.callees) {
            self.reach_function(callee)?;
            let Some(callee) = self.functions.get(&callee) else { continue };
            usage.touches.extend(&callee.touches);
            usage.writes.extend(&callee.writes);
            usage.discards |= callee.discards;
        }
        for global in std::mem::take(&mut usage.mentions) {
            if !std::mem::replace(&mut self.globals[global].is_used, true) {
                let initialiser = std::mem::take(&mut self.globals[global].usage);
                deeper(|| self.with_callees(initialiser))?;
            }
        }
        Ok(usage)
    }
}

#[derive(Default)]
struct Walk {
    survey: Survey,
    /// That of the function or the initialiser that is being walked.
    usage: Usage,
    global_numbers: FxHashMap<Key, usize>,
    /// The structs that have been found to hold nothing that needs OpenGL.
    sound_structs: FxHashSet<usize>,
}

impl Walk {
    fn item(&mut self, item: usize, whole: &mut Item) {
        if let Item::Function(function) = whole {
            let Some(symbol) = function.name.symbol.clone().filter(|_| function.body.is_some()) else { return };
            let SymbolKind::Function { number, .. } = symbol.kind else { return };
            self.function(function);
            self.usage.callees.sort_unstable();
            self.usage.callees.dedup();
            self.survey.functions.insert(number, Usage { item, ..std::mem::take(&mut self.usage) });
            self.survey.main = function.name.is("main").then_some(symbol).or(self.survey.main.take());
        } else if let Some(variables) = whole.variables_mut() {
            self.qualifiers(&mut variables.qualifiers);
            for (position, declarator) in variables.declarators.iter_mut().enumerate() {
                declarator.initialiser.iter_mut().for_each(|value| self.expr(value));
                let usage = std::mem::take(&mut self.usage);
                declarator.name.symbol.iter().for_each(|it| self.add_global(it, Some((item, position)), usage.clone()));
            }
        }
    }

    fn add_global(&mut self, symbol: &Arc<Symbol>, declared: Option<(usize, usize)>, usage: Usage) {
        self.global_numbers.insert(Key::of(symbol), self.survey.globals.len());
        self.survey.globals.push(Global { symbol: symbol.clone(), declared, is_used: false, usage });
    }

    fn refuse(&mut self, name: &Ident, what: impl std::fmt::Display) {
        self.usage.refusal.get_or_insert_with(|| needs_opengl(what).at(name.span.location()));
    }

    fn variable(&mut self, name: &Ident) {
        let Some(symbol) = &name.symbol else { return self.refuse(name, format_args!("`{}`", name.name)) };
        let key = Key::of(symbol);
        let is_built_in = symbol.name.starts_with("gl_");
        if is_built_in && !self.global_numbers.contains_key(&key) {
            self.add_global(symbol, None, Usage::default());
        }
        let global = self.global_numbers.get(&key).copied();
        let is_provided = match symbol.storage() {
            _ if is_built_in => globals::BUILT_IN.contains(&&*symbol.name),
            Some(Storage::Input) => global.is_some() && symbol.ty == Shape::vector(Scalar::Float, 2).into(),
            Some(Storage::Uniform | Storage::Output) => global.is_some(),
            storage => storage != Some(Storage::Shared),
        };
        if !is_provided {
            self.refuse(name, format_args!("`{}`", name.name));
        }
        self.check_type(name, &symbol.ty);
        self.usage.mentions.extend(global);
        let is_constant = matches!(symbol.storage(), Some(Storage::Constant | Storage::Uniform));
        self.usage.touches.extend(global.filter(|_| !is_constant));
    }

    fn call(&mut self, name: &Ident, arguments: &[Expr]) {
        self.check_type(name, &name.ty());
        let Some(symbol) = &name.symbol else { return };
        for (argument, parameter) in arguments.iter().zip(symbol.parameters()) {
            self.check_type(name, &parameter.ty);
            if parameter.direction != Direction::In {
                self.write(argument);
            }
        }
        match symbol.kind {
            _ if symbol.ty.has_opaque() => self.refuse(name, "a result that holds a sampler"),
            SymbolKind::Function { number, .. } => self.usage.callees.push(number),
            SymbolKind::BuiltInFunction { purity: Purity::Other, .. } if !builtins::has_impure(&symbol.name) => {
                self.refuse(name, format_args!("`{}`", name.name));
            }
            _ => {}
        }
    }

    fn write(&mut self, place: &Expr) {
        let Some((name, symbol)) = place.root().and_then(|root| Some(root).zip(root.symbol.as_ref())) else { return };
        if symbol.ty.has_opaque() {
            self.refuse(name, "changing what holds a sampler");
        }
        self.survey.written.insert(Key::of(symbol));
        self.usage.writes.extend(self.global_numbers.get(&Key::of(symbol)));
    }

    fn check_type(&mut self, name: &Ident, ty: &Type) {
        match ty {
            Type::Numbers(Shape { scalar: Scalar::Double, .. }) => self.refuse(name, format_args!("`{ty}`")),
            Type::Numbers(_) | Type::Void => {}
            Type::Unknown => self.refuse(name, format_args!("`{}`", name.name)),
            Type::Opaque(_) if uniforms::texture_kind(ty).is_some() => {}
            Type::Opaque(_) => self.refuse(name, format_args!("`{ty}`")),
            _ if words_in(ty) > MAX_WORDS => self.refuse(name, format_args!("a value of over {MAX_WORDS} numbers")),
            Type::Array(element, Length::Known(_)) => self.check_type(name, element),
            Type::Array(..) => self.refuse(name, "an array whose length cannot be worked out"),
            Type::Struct(definition) => {
                let address = Arc::as_ptr(definition).addr();
                if !self.sound_structs.contains(&address) && self.usage.refusal.is_none() {
                    definition.fields.iter().for_each(|field| self.check_type(name, &field.ty));
                    self.sound_structs.extend(self.usage.refusal.is_none().then_some(address));
                }
            }
        }
    }
}

impl Visitor for Walk {
    fn qualifiers(&mut self, qualifiers: &mut Vec<Qualifier>) {
        self.survey.is_precise |= qualifiers.iter().any(|qualifier| qualifier.is("precise"));
    }

    fn array_sizes(&mut self, _: &mut Vec<Option<Expr>>) {}

    fn statement(&mut self, statement: &mut Stmt) {
        self.usage.discards |= matches!(statement.kind, StmtKind::Discard);
        for declarator in statement.variables().iter().flat_map(|variables| &variables.declarators) {
            self.check_type(&declarator.name, &declarator.name.ty());
        }
        deeper(|| walk_statement(self, statement));
    }

    fn expr(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Name(name) => return self.variable(name),
            Expr::Literal(text) => {
                let scalar = literal(&text.name).map(|(_, scalar)| Shape::vector(scalar, 1).into());
                return self.check_type(text, &scalar.unwrap_or_default());
            }
            _ => deeper(|| walk_expr(self, expr)),
        }
        match &*expr {
            Expr::Call(call) => self.call(&call.name, &call.arguments),
            Expr::Prefix("++" | "--", place) | Expr::Postfix(place, _) => self.write(place),
            Expr::Binary(place, operator, _) if is_assignment(operator) => self.write(place),
            Expr::Conditional(parts) if parts[1].ty().has_opaque() => {
                self.refuse(parts[1].root().unwrap_or(&Ident::new("")), "choosing a sampler with `?`");
            }
            Expr::List(_) => self.refuse(&Ident::new(""), "a struct with no name, set with braces,"),
            _ => {}
        }
    }
}
