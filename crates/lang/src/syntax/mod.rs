//! From the text of a scene to its syntax tree.

mod expression;
mod keyword;
mod layout;
mod lexer;
mod parser;
mod recovery;
mod statement;
mod string;
mod unclosed;

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

pub(crate) use statement::parse;

use crate::builtins::Builtin;
use crate::value::{Operator, Vector};

pub(crate) type Span = Range<usize>;

pub(crate) struct File {
    pub pragmas: Vec<(Name, Expr)>,
    pub body: Vec<Statement>,
}

#[derive(Clone)]
pub(crate) struct Name {
    pub text: Arc<str>,
    pub span: Span,
}

pub(crate) struct Expr {
    pub kind: Kind,
    pub span: Span,
}

pub(crate) enum Kind {
    Literal(Vector),
    Name(Name),
    /// `!kind`.
    Node(Name),
    Binary(Operator, Box<[Expr; 2]>),
    /// `or` if true, else `and`: the truth of the left side that makes the right one needless.
    ShortCircuit(bool, Box<[Expr; 2]>),
    /// Syntax that does what a built-in function would: `-x`, `not x`, `$x` and ranges.
    Primitive(&'static Builtin, Vec<Expr>),
    /// `$key`.
    Lookup(Box<Expr>),
    Call(Box<Call>),
    Decorate(Box<Decorate>),
    /// An indented sequence, a `;` composition or a `where`.
    Block(Vec<Statement>),
    If(Vec<[Expr; 2]>, Option<Box<Expr>>),
    For(Box<Loop>),
    Function(Rc<Function>),
    Include(Box<Expr>),
}

pub(crate) enum Statement {
    Emit(Expr),
    Let {
        names: Vec<Name>,
        value: Expr,
        stable: bool,
    },
    Import {
        names: Vec<Name>,
        file: Expr,
    },
    /// A line with a syntax error, and the names that it seems to bind.
    Broken {
        names: Vec<Name>,
    },
}

pub(crate) struct Call {
    pub callee: Expr,
    pub positional: Vec<Expr>,
    pub named: Vec<(Name, Expr)>,
}

/// Tags, attributes and children for each node of `base`.
pub(crate) struct Decorate {
    pub base: Expr,
    pub tags: Vec<Arc<str>>,
    pub attributes: Vec<(Name, Expr)>,
    /// Of each attribute's value, with any brackets round it.
    pub value_spans: Vec<Span>,
    pub children: Option<Expr>,
}

pub(crate) struct Loop {
    pub names: Vec<Name>,
    pub source: Expr,
    pub body: Expr,
    /// Whether the body has an `import` or an `%include`.
    pub loads_code: bool,
}

pub(crate) struct Function {
    pub name: Option<Name>,
    pub parameters: Vec<(Name, Option<Expr>)>,
    pub body: Expr,
    /// Every name in the body, or `None` if it loads code, which could use any.
    pub mentions: Option<Vec<Arc<str>>>,
}

impl Statement {
    /// The names that it binds.
    pub fn names(&self) -> &[Name] {
        match self {
            Self::Emit(_) => &[],
            Self::Let { names, .. } | Self::Import { names, .. } | Self::Broken { names } => names,
        }
    }
}

impl Call {
    pub fn arguments(&self) -> impl Iterator<Item = &Expr> {
        self.positional.iter().chain(self.named.iter().map(|(_, value)| value))
    }
}
