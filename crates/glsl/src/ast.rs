//! The syntax tree. It has no parentheses, and the body of every branch and loop is a list.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use fragloom_base::{Diagnostic, Location, Source};

use crate::types::Symbol;

pub type Name = Arc<str>;

/// Where a node was written; nowhere, for generated code. All spans are equal, so that trees compare by shape.
#[derive(Clone, Default)]
pub struct Span {
    pub(crate) source: Option<Arc<Source>>,
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl Span {
    pub fn location(&self) -> Option<Location> {
        Some(self.source.as_ref()?.at(self.start as usize..self.end as usize))
    }
}

impl PartialEq for Span {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Span {}

impl Hash for Span {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("_")
    }
}

/// It is compared by its name alone.
#[derive(Clone)]
pub struct Ident {
    pub name: Name,
    pub span: Span,
    /// What it stands for, once it has been checked. Built-in types, swizzles and numbers have none.
    pub symbol: Option<Arc<Symbol>>,
}

impl PartialEq for Ident {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Ident {}

impl Hash for Ident {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl fmt::Debug for Ident {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name.fmt(f)
    }
}

impl Ident {
    /// A name that the author did not write.
    pub fn new(name: impl Into<Name>) -> Self {
        Self { name: name.into(), span: Span::default(), symbol: None }
    }

    pub fn is(&self, name: &str) -> bool {
        &*self.name == name
    }
}

/// A whole shader.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Unit {
    pub header: Header,
    pub items: Vec<Item>,
    /// The syntax errors that the parser went on past. What had one stands in the tree as `Unparsed`.
    pub mistakes: Vec<Diagnostic>,
}

/// The directives that outlive preprocessing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Header {
    pub version: Option<Version>,
    pub extensions: Vec<Extension>,
    /// The words of each `#pragma`, with a space between each two.
    pub pragmas: Vec<String>,
    /// Each of [`Options::own_directives`](crate::Options), from after its `#`.
    pub own_lines: Vec<Location>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version {
    pub number: u32,
    pub es: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Extension {
    pub name: Ident,
    /// `require`, `enable`, `warn` or `disable`.
    pub behaviour: Name,
}

impl fmt::Display for Extension {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#extension {} : {}", self.name.name, self.behaviour)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    Declaration(Declaration),
    Function(Function),
    /// Trial's `#section NAME`.
    Section(Ident),
    /// Printed before the next item. The parser makes none.
    Comment(String),
    /// A whole line for the driver's preprocessor. The parser makes none.
    Directive(String),
    /// Text with a syntax error, and the names that it may have declared.
    Unparsed(Vec<Ident>),
}

impl Item {
    pub fn function(&self) -> Option<&Function> {
        if let Self::Function(function) = self { Some(function) } else { None }
    }

    pub fn variables(&self) -> Option<&Variables> {
        if let Self::Declaration(Declaration::Variables(variables)) = self { Some(variables) } else { None }
    }

    pub fn variables_mut(&mut self) -> Option<&mut Variables> {
        if let Self::Declaration(Declaration::Variables(variables)) = self { Some(variables) } else { None }
    }
}

impl From<Variables> for Item {
    fn from(variables: Variables) -> Self {
        Self::Declaration(Declaration::Variables(variables))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    pub qualifiers: Vec<Qualifier>,
    pub returns: Type,
    pub name: Ident,
    pub method: Option<MethodQualifier>,
    pub parameters: Vec<Parameter>,
    /// None in a prototype.
    pub body: Option<Vec<Stmt>>,
}

/// Trial's `@before`, `@after` and `@around`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MethodQualifier {
    Before,
    After,
    Around,
}

impl MethodQualifier {
    pub const ALL: [Self; 3] = [Self::Before, Self::After, Self::Around];

    pub fn name(self) -> &'static str {
        match self {
            Self::Before => "before",
            Self::After => "after",
            Self::Around => "around",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub qualifiers: Vec<Qualifier>,
    /// Holds the array sizes written after the name too.
    pub ty: Type,
    pub name: Option<Ident>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Declaration {
    Variables(Variables),
    Block(Block),
    /// `precision highp float;`
    Precision {
        precision: Ident,
        ty: Type,
    },
    /// `layout(triangles) in;` or `invariant gl_Position;`
    Qualifiers {
        qualifiers: Vec<Qualifier>,
        names: Vec<Ident>,
    },
}

/// Variables, fields, or (with no declarators) only a struct.
#[derive(Clone, Debug, PartialEq)]
pub struct Variables {
    pub qualifiers: Vec<Qualifier>,
    pub ty: Type,
    pub declarators: Vec<Declarator>,
}

impl Variables {
    pub fn has(&self, word: &str) -> bool {
        has_qualifier(&self.qualifiers, word)
    }

    /// The entries of its `layout` qualifiers.
    pub fn layout(&self) -> impl Iterator<Item = &(Ident, Option<Expr>)> {
        self.qualifiers.iter().flat_map(|own| if let Qualifier::Layout(entries) = own { &entries[..] } else { &[] })
    }
}

/// The sizes of an array, outermost first; None for `[]`.
pub type ArraySizes = Vec<Option<Expr>>;

#[derive(Clone, Debug, PartialEq)]
pub struct Declarator {
    pub name: Ident,
    /// These lie outside any sizes of the type.
    pub arrays: ArraySizes,
    pub initialiser: Option<Expr>,
}

/// An interface block.
#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    pub qualifiers: Vec<Qualifier>,
    pub name: Ident,
    pub fields: Vec<Variables>,
    pub instance: Option<Declarator>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Qualifier {
    Word(Ident),
    Layout(Vec<(Ident, Option<Expr>)>),
    Subroutine(Vec<Ident>),
}

impl Qualifier {
    pub fn is(&self, word: &str) -> bool {
        matches!(self, Self::Word(ident) if ident.is(word))
    }
}

pub fn has_qualifier(qualifiers: &[Qualifier], word: &str) -> bool {
    qualifiers.iter().any(|qualifier| qualifier.is(word))
}

#[derive(Clone, Debug, PartialEq)]
pub struct Type {
    pub base: BaseType,
    pub arrays: ArraySizes,
}

impl Type {
    pub fn named(name: Ident) -> Self {
        Self { base: BaseType::Named(name), arrays: Vec::new() }
    }

    /// The name of the type, or of its elements.
    pub fn name(&self) -> Option<&Ident> {
        match &self.base {
            BaseType::Named(name) => Some(name),
            BaseType::Struct(definition) => definition.name.as_ref(),
        }
    }

    /// Whether this is the type `name`, and not an array of it.
    pub fn is(&self, name: &str) -> bool {
        self.arrays.is_empty() && self.name().is_some_and(|own| own.is(name))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum BaseType {
    Named(Ident),
    Struct(Box<Struct>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Struct {
    pub name: Option<Ident>,
    pub fields: Vec<Variables>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Stmt {
    pub kind: StmtKind,
    /// The first token.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StmtKind {
    Empty,
    Declaration(Box<Declaration>),
    Expr(Expr),
    Block(Vec<Stmt>),
    /// `if`, each `else if`, and `else`.
    If {
        branches: Vec<(Expr, Vec<Stmt>)>,
        otherwise: Option<Vec<Stmt>>,
    },
    Switch {
        value: Expr,
        body: Vec<Stmt>,
    },
    /// None for `default`.
    Case(Option<Expr>),
    /// A condition is an expression, a declaration or empty.
    For {
        start: Box<Stmt>,
        condition: Box<Stmt>,
        step: Option<Expr>,
        body: Vec<Stmt>,
    },
    While {
        condition: Box<Stmt>,
        body: Vec<Stmt>,
    },
    DoWhile {
        body: Vec<Stmt>,
        condition: Expr,
    },
    Return(Option<Expr>),
    Break,
    Continue,
    Discard,
    /// As [`Item::Unparsed`].
    Unparsed(Vec<Ident>),
}

impl Stmt {
    pub fn variables(&self) -> Option<&Variables> {
        let StmtKind::Declaration(declaration) = &self.kind else { return None };
        if let Declaration::Variables(variables) = &**declaration { Some(variables) } else { None }
    }

    pub fn variables_mut(&mut self) -> Option<&mut Variables> {
        let StmtKind::Declaration(declaration) = &mut self.kind else { return None };
        if let Declaration::Variables(variables) = &mut **declaration { Some(variables) } else { None }
    }
}

impl From<StmtKind> for Stmt {
    fn from(kind: StmtKind) -> Self {
        Self { kind, span: Span::default() }
    }
}

impl From<Expr> for Stmt {
    fn from(expr: Expr) -> Self {
        StmtKind::Expr(expr).into()
    }
}

impl From<Variables> for Stmt {
    fn from(variables: Variables) -> Self {
        StmtKind::Declaration(Box::new(Declaration::Variables(variables))).into()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    Name(Ident),
    /// A number as it was written, `true` or `false`.
    Literal(Ident),
    /// `+`, `-`, `!`, `~`, `++` or `--` before its operand.
    Prefix(&'static str, Box<Expr>),
    Postfix(Box<Expr>, &'static str),
    /// Any operator between two operands but the comma; assignments too.
    Binary(Box<Expr>, &'static str, Box<Expr>),
    Conditional(Box<[Expr; 3]>),
    Sequence(Vec<Expr>),
    /// A function or a constructor; only an array's constructor has sizes.
    Call(Box<Call>),
    Index(Box<Expr>, Box<Expr>),
    /// A field or a swizzle.
    Field(Box<Expr>, Ident),
    /// `.length()`
    Length(Box<Expr>),
    /// An initialiser in braces.
    List(Vec<Expr>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub name: Ident,
    pub arrays: ArraySizes,
    pub arguments: Vec<Expr>,
}

impl Expr {
    pub fn name(name: impl Into<Name>) -> Self {
        Self::Name(Ident::new(name))
    }

    pub fn literal(text: impl Into<Name>) -> Self {
        Self::Literal(Ident::new(text))
    }

    pub fn call(name: impl Into<Name>, arguments: Vec<Expr>) -> Self {
        Self::Call(Box::new(Call { name: Ident::new(name), arrays: Vec::new(), arguments }))
    }

    pub fn binary(left: Expr, operator: &'static str, right: Expr) -> Self {
        Self::Binary(Box::new(left), operator, Box::new(right))
    }

    /// The variable that this is, or the function that it calls.
    pub fn mention(&self) -> Option<&Name> {
        match self {
            Self::Name(variable) => Some(&variable.name),
            Self::Call(call) => Some(&call.name.name),
            _ => None,
        }
    }

    /// The variable that this is, or is a part of.
    pub fn root(&self) -> Option<&Ident> {
        match self {
            Self::Name(name) => Some(name),
            Self::Index(whole, _) | Self::Field(whole, _) => whole.root(),
            _ => None,
        }
    }
}
