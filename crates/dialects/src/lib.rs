//! Turns shaders that were written for other programs into [`Effect`]s for fragloom.

mod bonzomatic;
mod combine;
mod compile;
mod conventions;
mod default_place;
mod detect;
mod dialect;
pub mod effect;
mod facts;
mod flitter;
mod foreign;
mod glslviewer;
mod isf;
mod link;
mod love;
mod rewrite;
mod sampler;
pub mod shadertoy;
mod transition;
pub mod trial;
mod uniform;
mod vscode;
mod webgl;

pub use compile::{Inspector, Program, Request};
pub use conventions::{Colour, Conventions, Origin, Output};
pub use default_place::DefaultPlace;
pub use dialect::{Dialect, Rules};
pub use effect::Effect;
pub use facts::{Fact, Facts};
pub use love::{DRAW_COLOUR, shaders_in_lua};
pub use sampler::SamplerSetting;
pub use transition::PROGRESS;
pub use uniform::{Annotation, Choice, Meaning, Uniform};
