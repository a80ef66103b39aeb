//! Work that a driver would repeat for every pixel, and an estimate of what is left.

mod copies;
mod cost;
mod effects;
mod follow;
mod hoist;
mod last_test;
mod loops;
mod parts;
mod sites;
mod steady;
mod trips;
mod values;

pub use copies::COPY_PREFIX;
pub use cost::{Prices, cost};
pub use hoist::hoist;
pub use last_test::test_loops_last;
pub(crate) use loops::counter;
