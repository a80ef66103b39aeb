//! The values that scenes work with and produce.

mod elementwise;
mod function;
mod lanes;
mod node;
mod operator;
mod repr;
mod seed;
mod stream;
mod symbol;
mod vector;

use std::sync::Arc;

use fragloom_base::Location;

pub(crate) use elementwise::repeating;
pub(crate) use function::{Closure, Function};
pub(crate) use lanes::{LANES, Lanes};
pub(crate) use node::Site;
pub use node::{Attribute, Node};
pub(crate) use operator::Operator;
pub use stream::normal_numbers;
pub(crate) use stream::{Distribution, Stream};
pub use vector::Vector;

/// One element of a [`Vector`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Item<'a> {
    Number(f64),
    /// The name of a symbol, without its colon.
    Symbol(&'a str),
    Text(&'a str),
    Node(&'a Node),
    /// The name of a function.
    Function(&'a str),
}

/// An element as it is stored. Symbols are numbers.
#[derive(Clone)]
pub(crate) enum Element {
    Number(f64),
    Text(Arc<Text>),
    Node(Node),
    Function(Function),
}

pub(crate) enum Text {
    Computed(String),
    /// Characters that lie verbatim in a source.
    Placed(Location),
}

impl Text {
    pub(crate) fn as_str(&self) -> &str {
        match self {
            Self::Computed(text) => text,
            Self::Placed(location) => location.text(),
        }
    }
}

impl Item<'_> {
    fn from_number(number: f64) -> Self {
        symbol::name_of(number).map_or(Self::Number(number), Self::Symbol)
    }
}

impl Element {
    pub(crate) fn text(text: impl Into<String>) -> Self {
        Self::Text(Arc::new(Text::Computed(text.into())))
    }

    pub(crate) fn number(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    pub(crate) fn node(&self) -> Option<&Node> {
        if let Self::Node(node) = self { Some(node) } else { None }
    }

    pub(crate) fn node_mut(&mut self) -> Option<&mut Node> {
        if let Self::Node(node) = self { Some(node) } else { None }
    }

    /// How many bytes of text this brings to a string, leaving out numbers.
    pub(crate) fn text_length(&self) -> usize {
        match self.item() {
            Item::Number(_) => 0,
            Item::Symbol(text) | Item::Text(text) | Item::Function(text) => text.len(),
            Item::Node(node) => node.kind().len(),
        }
    }

    /// How many numbers could be compared in the time that comparing this can take.
    pub(crate) fn weight(&self) -> usize {
        match self {
            Self::Text(text) => 1 + text.as_str().len() / 16,
            Self::Node(node) => node.weight(),
            _ => 1,
        }
    }

    fn item(&self) -> Item<'_> {
        match self {
            Self::Number(number) => Item::from_number(*number),
            Self::Text(text) => Item::Text(text.as_str()),
            Self::Node(node) => Item::Node(node),
            Self::Function(function) => Item::Function(function.name()),
        }
    }
}

impl PartialEq for Element {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => same_number(*a, *b),
            (Self::Text(a), Self::Text(b)) => Arc::ptr_eq(a, b) || a.as_str() == b.as_str(),
            (Self::Node(a), Self::Node(b)) => a == b,
            (Self::Function(a), Self::Function(b)) => a == b,
            _ => false,
        }
    }
}

/// Equality under which `nan` is itself, so that any vector can be a key.
fn same_number(a: f64, b: f64) -> bool {
    a == b || (a.is_nan() && b.is_nan())
}
