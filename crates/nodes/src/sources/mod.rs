//! Nodes whose picture comes from a file, a device or another node.

pub mod image;
pub mod media;
mod planes;
pub mod reference;
pub mod video;
