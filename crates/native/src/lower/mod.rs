//! Turns a checked fragment stage into a program for one pixel.

mod host;

pub use host::{Host, Level, Lookup, Sampler};
