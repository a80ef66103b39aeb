//! Tests of the compiler's stages, none of which needs a texture or a driver.

mod language;
mod maths;
mod nan;
mod refusals;
mod support;
