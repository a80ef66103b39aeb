//! The back end that carries out plans on the CPU, by compiling each pass's GLSL to SIMD machine code.

pub mod interpret;
pub mod ir;
pub mod lower;
pub mod maths;
