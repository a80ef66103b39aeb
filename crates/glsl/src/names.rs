//! Finds what each name refers to, for renaming.

use rustc_hash::FxHashMap;

use crate::ast::{
    BaseType, Declaration, Expr, Function, Ident, Item, Name, Qualifier, Stmt, StmtKind, Type, Variables,
};
use crate::visit::{Visitor, walk_expr, walk_statement};

/// How a name is used. Calling a struct's constructor counts as a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameKind {
    Variable,
    Function,
    Type,
    /// The name of an interface block, which only the program outside sees.
    Block,
    /// A field or a swizzle. Its scope is always [`Scope::Local`].
    Field,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Global,
    Local,
    /// Not declared before this place: built in, or a mistake.
    Free,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occurrence {
    pub kind: NameKind,
    pub scope: Scope,
    pub declares: bool,
    /// The index of the item that it is in.
    pub item: usize,
}

/// Gives every name to `visit`, which may change it: scopes are judged by the names as they were.
pub fn visit_names(items: &mut [Item], visit: impl FnMut(&mut Ident, Occurrence)) {
    let mut names = Names::new(visit);
    for item in items.chunks_mut(1) {
        names.items(item);
        names.item += 1;
    }
}

/// Renames the global variables, functions and structs for which `new_name` has an answer.
pub fn rename_globals(items: &mut [Item], mut new_name: impl FnMut(&str) -> Option<Name>) {
    visit_names(items, |ident, occurrence| {
        if occurrence.scope == Scope::Global
            && let Some(name) = new_name(&ident.name)
        {
            ident.name = name;
        }
    });
}

struct Names<F> {
    visit: F,
    globals: FxHashMap<Name, NameKind>,
    /// What each local name has been declared as, the innermost last.
    locals: FxHashMap<Name, Vec<NameKind>>,
    /// The locals in scope, in order.
    declared: Vec<Name>,
    depth: usize,
    item: usize,
}

impl<F: FnMut(&mut Ident, Occurrence)> Names<F> {
    fn new(visit: F) -> Self {
        let (globals, locals, declared) = Default::default();
        Self { visit, globals, locals, declared, depth: 0, item: 0 }
    }

    fn declare(&mut self, ident: &mut Ident, kind: NameKind) {
        let name = Name::clone(&ident.name);
        let scope = if self.depth == 0 {
            self.globals.insert(name, kind);
            Scope::Global
        } else {
            self.locals.entry(Name::clone(&name)).or_default().push(kind);
            self.declared.push(name);
            Scope::Local
        };
        (self.visit)(ident, Occurrence { kind, scope, declares: true, item: self.item });
    }

    fn refer(&mut self, ident: &mut Ident, kind: NameKind) {
        // A variable does not hide a function or a type: lenient drivers let `texture(texture, uv)` through.
        let fits = |declared: &NameKind| kind == NameKind::Variable || *declared != NameKind::Variable;
        let scope = if self.locals.get(&ident.name).is_some_and(|kinds| kinds.iter().rev().any(fits)) {
            Scope::Local
        } else if self.globals.get(&ident.name).is_some_and(fits) {
            Scope::Global
        } else {
            Scope::Free
        };
        (self.visit)(ident, Occurrence { kind, scope, declares: false, item: self.item });
    }

    fn scoped(&mut self, inside: impl FnOnce(&mut Self)) {
        let before = self.declared.len();
        self.depth += 1;
        inside(self);
        self.depth -= 1;
        for name in self.declared.drain(before..) {
            self.locals.get_mut(&name).and_then(Vec::pop);
        }
    }

    fn fields(&mut self, fields: &mut [Variables]) {
        for field in fields {
            self.ty(&mut field.ty);
            for declarator in &mut field.declarators {
                self.array_sizes(&mut declarator.arrays);
                self.field(&mut declarator.name, true);
            }
        }
    }

    fn field(&mut self, name: &mut Ident, declares: bool) {
        (self.visit)(name, Occurrence { kind: NameKind::Field, scope: Scope::Local, declares, item: self.item });
    }
}

impl<F: FnMut(&mut Ident, Occurrence)> Visitor for Names<F> {
    fn unparsed(&mut self, names: &mut [Ident]) {
        names.iter_mut().for_each(|name| self.declare(name, NameKind::Function));
    }

    fn function(&mut self, function: &mut Function) {
        for qualifier in &mut function.qualifiers {
            if let Qualifier::Subroutine(types) = qualifier {
                types.iter_mut().for_each(|ty| self.refer(ty, NameKind::Type));
            }
        }
        self.ty(&mut function.returns);
        self.declare(&mut function.name, NameKind::Function);
        self.scoped(|names| {
            for parameter in &mut function.parameters {
                names.ty(&mut parameter.ty);
                parameter.name.iter_mut().for_each(|name| names.declare(name, NameKind::Variable));
            }
            function.body.iter_mut().for_each(|body| names.body(body));
        });
    }

    fn declaration(&mut self, declaration: &mut Declaration) {
        match declaration {
            Declaration::Variables(variables) => self.variables(variables),
            Declaration::Block(block) => {
                self.qualifiers(&mut block.qualifiers);
                self.declare(&mut block.name, NameKind::Block);
                let Some(instance) = &mut block.instance else {
                    return block.fields.iter_mut().for_each(|field| self.variables(field));
                };
                self.fields(&mut block.fields);
                self.array_sizes(&mut instance.arrays);
                self.declare(&mut instance.name, NameKind::Variable);
            }
            Declaration::Precision { .. } => {}
            Declaration::Qualifiers { qualifiers, names } => {
                self.qualifiers(qualifiers);
                names.iter_mut().for_each(|name| self.refer(name, NameKind::Variable));
            }
        }
    }

    fn variables(&mut self, variables: &mut Variables) {
        self.qualifiers(&mut variables.qualifiers);
        self.ty(&mut variables.ty);
        // A subroutine uniform is called like a function.
        let kind = if variables.has("subroutine") { NameKind::Function } else { NameKind::Variable };
        for declarator in &mut variables.declarators {
            self.array_sizes(&mut declarator.arrays);
            declarator.initialiser.iter_mut().for_each(|value| self.expr(value));
            self.declare(&mut declarator.name, kind);
        }
    }

    fn ty(&mut self, ty: &mut Type) {
        match &mut ty.base {
            BaseType::Named(name) => self.refer(name, NameKind::Type),
            BaseType::Struct(definition) => {
                self.fields(&mut definition.fields);
                definition.name.iter_mut().for_each(|name| self.declare(name, NameKind::Type));
            }
        }
        self.array_sizes(&mut ty.arrays);
    }

    fn body(&mut self, body: &mut Vec<Stmt>) {
        self.scoped(|names| body.iter_mut().for_each(|statement| names.statement(statement)));
    }

    fn statement(&mut self, statement: &mut Stmt) {
        match statement.kind {
            StmtKind::For { .. } | StmtKind::While { .. } => self.scoped(|names| walk_statement(names, statement)),
            _ => walk_statement(self, statement),
        }
    }

    fn expr(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Name(name) => self.refer(name, NameKind::Variable),
            Expr::Call(call) => self.refer(&mut call.name, NameKind::Function),
            Expr::Field(_, name) => self.field(name, false),
            _ => {}
        }
        walk_expr(self, expr);
    }
}
