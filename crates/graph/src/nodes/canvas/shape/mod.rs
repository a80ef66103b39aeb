//! Geometry: from path commands and text to the share of each pixel that a shape covers.

pub mod area;
pub mod coverage;
pub mod effect;
pub mod font;
pub mod outline;
pub mod path;
pub mod raster;
