//! Turns Flitter, Shadertoy, LÖVE, WebGL and Trial shaders into programs for fragloom.

mod combine;
mod compile;
mod conventions;
mod detect;
mod dialect;
mod facts;
mod flitter;
mod link;
mod love;
pub mod project;
mod rewrite;
mod sampler;
pub mod shadertoy;
pub mod template;
pub mod trial;
mod uniform;
mod webgl;

pub use compile::{Program, Request};
pub use conventions::{Colour, Conventions, Filter, Origin, Output, Sampling, Wrap};
pub use dialect::{Dialect, Stage};
pub use facts::{Fact, Facts};
pub use link::Embedded;
pub use love::DRAW_COLOUR;
pub use rewrite::authors_words;
pub use sampler::SamplerSetting;
pub use uniform::{Meaning, Scalar, TextureKind, Uniform, UniformType};
pub use webgl::CORNERS;
