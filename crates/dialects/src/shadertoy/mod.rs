//! Shadertoy's dialect.

mod pass;

pub use pass::{PassKind, PassRequest, SAMPLE_RATE, compile};
pub(crate) use pass::{compile_lone, meanings};
