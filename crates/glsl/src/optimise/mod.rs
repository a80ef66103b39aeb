//! Work that a driver would repeat for every pixel, and an estimate of what is left.

mod cost;
mod effects;
mod hoist;
mod loops;
mod parts;
mod shapes;
mod steady;

pub use cost::cost;
pub use hoist::hoist;
