//! The scene language of fragloom, which is Flitter's.

mod host;
mod number;
mod stack;
mod value;

pub use host::{Globals, Host, Pragmas};
pub use number::parse_time;
pub use value::{Attribute, Item, Node, Vector};
