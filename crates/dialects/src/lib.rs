//! Turns Flitter, Shadertoy, LÖVE, WebGL and Trial shaders into programs for fragloom.

mod facts;
mod program;
pub mod project;
pub mod template;

pub use facts::{Fact, Facts};
pub use program::{
    Colour, Conventions, Dialect, Filter, Meaning, Origin, Output, Sampling, Scalar, Stage, TextureKind, Uniform,
    UniformType, Wrap,
};
