//! Turns Flitter, Shadertoy, LÖVE, WebGL and Trial shaders into programs for fragloom.

mod combine;
mod compile;
mod detect;
mod dialect;
mod facts;
mod flitter;
mod link;
mod love;
mod program;
pub mod project;
mod rewrite;
mod sampler;
pub mod shadertoy;
pub mod template;
pub mod trial;
mod webgl;

pub use compile::{Program, Request};
pub use detect::detect;
pub use facts::{Fact, Facts};
pub use link::Embedded;
pub use love::DRAW_COLOUR;
pub use program::{
    Colour, Conventions, Dialect, Filter, Meaning, Origin, Output, Sampling, Scalar, Stage, TextureKind, Uniform,
    UniformType, Wrap,
};
pub use rewrite::authors_words;
pub use sampler::SamplerSetting;
pub use webgl::CORNERS;
