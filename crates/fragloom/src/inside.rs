//! What an editor needs: a frame that can be looked into, and the names that can be written.

pub use fragloom_dialects::{Annotation, Colour, Effect, Meaning, Program, Uniform, shaders_in_lua};
pub use fragloom_glsl::builtins::names as glsl_functions;
pub use fragloom_lang::builtin_names as scene_functions;
pub use fragloom_nodes::shader::ALIAS;
pub use fragloom_nodes::{ALL as NODES, Attribute, Compiled, Frame, Kind, NodeKind, Part, Shaded, Variable};
pub use fragloom_plan::{Scalar, UniformType};
