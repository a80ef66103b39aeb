//! Turns a pixel's program into a *kernel*: one that draws tiles, a group of pixels at a time, with a lane for each.
//!
//! Every branch that is left goes the same way for all the lanes of a group. Where pixels would part, both ways are run,
//! under masks.

mod columns;
mod divergence;
mod masks;
mod tiles;
mod width;

pub use divergence::Divergence;
pub use tiles::{MOST_COLUMNS, Tiling, kernel};
pub use width::copies;

/// The pixels in each row of a group.
pub const GROUP_WIDTH: u32 = 8;
