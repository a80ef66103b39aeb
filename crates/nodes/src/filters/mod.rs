//! Nodes that make or change a picture by a formula.

pub mod adjust;
pub mod bloom;
pub mod blur;
pub mod chromakey;
pub mod edges;
pub mod feedback;
pub mod flare;
pub mod gaussian;
pub mod grid;
pub mod kaleid;
pub mod lut;
pub mod noise;
pub mod transform;
pub mod vignette;
pub mod warp;
