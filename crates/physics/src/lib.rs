//! Particles that move under forces, in any number of dimensions.
//!
//! The laws are those of the manual of Jonathan Hogg's Flitter. Each particle sums its own forces in a fixed order, so
//! the result does not depend on the number of threads.

mod barrier;
mod forces;
mod motion;
mod neighbours;
mod pairs;
mod system;

pub use barrier::Barrier;
pub use forces::{Force, Spring, Strength, Tether};
pub use pairs::{Law, PairForce};
pub use system::{Group, MAX_DIMENSIONS, Particle, Steps, System};

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn add_scaled(sum: &mut [f64], part: &[f64], scale: f64) {
    sum.iter_mut().zip(part).for_each(|(sum, part)| *sum += part * scale);
}

fn scale(vector: &mut [f64], by: f64) {
    vector.iter_mut().for_each(|number| *number *= by);
}
