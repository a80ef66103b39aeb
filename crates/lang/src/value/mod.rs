//! The values that scenes work with and produce.

mod node;
mod repr;
mod seed;
mod symbol;
mod vector;

use std::sync::Arc;

use fragloom_base::Location;

pub use node::{Attribute, Node};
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

    fn item(&self) -> Item<'_> {
        match self {
            Self::Number(number) => Item::from_number(*number),
            Self::Text(text) => Item::Text(text.as_str()),
            Self::Node(node) => Item::Node(node),
        }
    }
}

impl PartialEq for Element {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => same_number(*a, *b),
            (Self::Text(a), Self::Text(b)) => Arc::ptr_eq(a, b) || a.as_str() == b.as_str(),
            (Self::Node(a), Self::Node(b)) => a == b,
            _ => false,
        }
    }
}

/// Equality under which `nan` is itself, so that any vector can be a key.
fn same_number(a: f64, b: f64) -> bool {
    a == b || (a.is_nan() && b.is_nan())
}
