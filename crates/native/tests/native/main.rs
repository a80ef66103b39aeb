//! Tests of the compiler's stages, none of which needs a texture or a driver.

mod built_in_calls;
mod fuzz;
mod language;
mod maths;
mod nan;
mod random_glsl;
mod random_program;
mod refusals;
mod running;
mod stages;
mod support;
