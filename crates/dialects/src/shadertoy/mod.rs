//! Shadertoy's dialect.

mod keyboard;
mod pass;

pub use keyboard::Keyboard;
pub use pass::{PassKind, PassRequest, SAMPLE_RATE, compile, has_sound};
pub(crate) use pass::{compile_lone, meanings};
