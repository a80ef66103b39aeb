//! What a word of a scene stands for, going by the syntax alone. It is for editors, so nothing is evaluated.

use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use fragloom_base::{Errors, Source, deeper};

use crate::Item;
use crate::syntax::{Decorate, Expr, Kind, Name, Span, Statement, parse};

/// A word, and what surrounds it.
#[derive(Debug)]
pub struct Mention {
    /// It takes in any `!` or `:` before the word.
    pub range: Range<usize>,
    pub role: Role,
    /// The `!kind` of each node that the word belongs to or lies under, outermost first.
    pub nodes: Vec<Range<usize>>,
    /// The scene's own names that can be used there. A later one hides an earlier.
    pub scope: Vec<Binding>,
}

#[derive(Debug, PartialEq)]
pub enum Role {
    /// A name that is used or bound.
    Name,
    Node,
    /// An attribute of the last of the mention's nodes.
    Attribute,
    /// A symbol, with the attribute of that node whose value it is part of.
    Symbol(Option<Arc<str>>),
}

#[derive(Clone, Debug)]
pub struct Binding {
    pub name: Arc<str>,
    pub range: Range<usize>,
    pub is_function: bool,
    /// The file that it is imported from, if that is written as a plain string.
    pub module: Option<String>,
}

impl Binding {
    fn new(name: &Name, is_function: bool, module: Option<&str>) -> Self {
        Self { name: Arc::clone(&name.text), range: name.span.clone(), is_function, module: module.map(str::to_owned) }
    }
}

/// The word that holds this byte, or ends just before it.
pub fn mention_at(source: &Arc<Source>, offset: usize) -> Option<Mention> {
    Search::new(offset).statements(&parse_leniently(source)).break_value()
}

/// The names that another file can import.
pub fn top_level_bindings(source: &Arc<Source>) -> Vec<Binding> {
    let mut search = Search::new(usize::MAX);
    search.statements(&parse_leniently(source)).continue_value().map_or_else(Vec::new, |()| search.scope)
}

/// The lines that have no syntax error.
fn parse_leniently(source: &Arc<Source>) -> Vec<Statement> {
    parse(source, &|_| false, &mut Errors::default()).body
}

type Found = ControlFlow<Mention>;

struct Search {
    offset: usize,
    nodes: Vec<Span>,
    scope: Vec<Binding>,
    attribute: Option<Arc<str>>,
}

impl Search {
    fn new(offset: usize) -> Self {
        Self { offset, nodes: Vec::new(), scope: Vec::new(), attribute: None }
    }

    fn word(&mut self, range: &Span, role: Role) -> Found {
        if !(range.start..=range.end).contains(&self.offset) {
            return Found::Continue(());
        }
        let (nodes, scope) = (std::mem::take(&mut self.nodes), std::mem::take(&mut self.scope));
        Found::Break(Mention { range: range.clone(), role, nodes, scope })
    }

    fn bind(&mut self, name: &Name, is_function: bool, module: Option<&str>) -> Found {
        self.scope.push(Binding::new(name, is_function, module));
        self.word(&name.span, Role::Name)
    }

    fn statements(&mut self, statements: &[Statement]) -> Found {
        statements.iter().try_for_each(|statement| match statement {
            Statement::Emit(value) => self.expr(value),
            Statement::Let { names, value, .. } => {
                self.expr(value)?;
                names.iter().try_for_each(|name| self.bind(name, matches!(value.kind, Kind::Function(_)), None))
            }
            // Its names are only guesses, so they are in scope below it, but no word of the line is found.
            Statement::Broken { names } => {
                let guess = |name: &Name| Binding::new(name, false, None);
                self.scope.extend(names.iter().map(guess));
                Found::Continue(())
            }
            Statement::Import { names, file } => {
                self.expr(file)?;
                let module = if let Kind::Literal(text) = &file.kind { text.as_str() } else { None };
                names.iter().try_for_each(|name| self.bind(name, false, module))
            }
        })
    }

    /// What an expression binds ends with it.
    fn expr(&mut self, expr: &Expr) -> Found {
        let (nodes, scope) = (self.nodes.len(), self.scope.len());
        deeper(|| self.parts(expr))?;
        self.nodes.truncate(nodes);
        self.scope.truncate(scope);
        Found::Continue(())
    }

    fn each<'a>(&mut self, parts: impl IntoIterator<Item = &'a Expr>) -> Found {
        parts.into_iter().try_for_each(|part| self.expr(part))
    }

    fn parts(&mut self, expr: &Expr) -> Found {
        match &expr.kind {
            Kind::Literal(value) => match value.items().next() {
                Some(Item::Symbol(_)) => self.word(&expr.span, Role::Symbol(self.attribute.clone())),
                _ => Found::Continue(()),
            },
            Kind::Name(name) => self.word(&name.span, Role::Name),
            Kind::Node(name) => self.word(&name.span, Role::Node),
            Kind::Binary(_, sides) | Kind::ShortCircuit(_, sides) => self.each(&**sides),
            Kind::Primitive(_, operands) => self.each(operands),
            Kind::Call(call) => self.each([&call.callee].into_iter().chain(call.arguments())),
            Kind::Decorate(decorate) => self.decorate(decorate),
            Kind::Block(statements) => self.statements(statements),
            Kind::If(branches, otherwise) => self.each(branches.iter().flatten().chain(otherwise.as_deref())),
            Kind::For(repeat) => {
                self.expr(&repeat.source)?;
                repeat.names.iter().try_for_each(|name| self.bind(name, false, None))?;
                self.expr(&repeat.body)
            }
            Kind::Function(function) => {
                self.each(function.parameters.iter().flat_map(|(_, default)| default))?;
                function.name.iter().try_for_each(|name| self.bind(name, true, None))?;
                function.parameters.iter().try_for_each(|(name, _)| self.bind(name, false, None))?;
                self.expr(&function.body)
            }
            Kind::Include(inner) | Kind::Lookup(inner) => self.expr(inner),
        }
    }

    fn decorate(&mut self, Decorate { base, attributes, children, .. }: &Decorate) -> Found {
        self.expr(base)?;
        let node = if let Kind::Node(name) = &base.kind { Some(name.span.clone()) } else { None };
        self.nodes.extend(node.clone());
        for (name, value) in attributes {
            if node.is_some() {
                self.word(&name.span, Role::Attribute)?;
            }
            self.attribute = node.is_some().then(|| Arc::clone(&name.text));
            self.expr(value)?;
        }
        self.attribute = None;
        self.each(children)
    }
}
