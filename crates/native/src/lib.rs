//! The back end that carries out plans on the CPU, by compiling each pass's GLSL to SIMD machine code.

mod backend;
mod crew;
mod executable;
pub mod interpret;
pub mod ir;
mod kernel;
mod lanes;
pub mod lower;
mod machine;
pub mod maths;
pub mod optimise;
mod stopper;
mod texture;
mod x86;

pub use backend::{FirstNan, LineCost, Native};
pub use kernel::{Form, Job, Kernel, Options};
pub use stopper::Stopper;
pub use x86::InstructionSet;
