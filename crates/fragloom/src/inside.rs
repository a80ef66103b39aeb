//! What an editor needs: a frame that can be looked into, and the names that can be written.

pub use fragloom_dialects::{Colour, Meaning, Program, Scalar, Uniform, UniformType};
pub use fragloom_glsl::words::built_in_functions as glsl_functions;
pub use fragloom_graph::nodes::{ALL as NODES, NodeKind};
pub use fragloom_graph::{Attribute, Kind, Part, Variable};
pub use fragloom_lang::builtin_names as scene_functions;

pub use crate::engine::preview::{Preview, Subject};
