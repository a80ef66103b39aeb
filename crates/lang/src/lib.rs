//! The scene language of fragloom, which is Flitter's: a [`Scene`] is compiled once, and gives a tree of [`Node`]s for
//! each frame.

mod budget;
mod builtins;
mod compile;
mod eval;
mod host;
mod mention;
mod number;
mod scene;
mod spatial;
mod state;
mod syntax;
#[cfg(test)]
mod tests;
mod value;

pub use builtins::{BuiltinHelp, builtin_help, builtin_names};
pub use host::{Host, Pragmas};
pub use mention::{Binding, Mention, Role, mention_at, top_level_bindings};
pub use number::parse_time;
pub use scene::Scene;
pub use spatial::SpatialFunction;
pub use state::{Cursor, State};
pub use value::{Attribute, Item, Node, Vector, normal_numbers};
