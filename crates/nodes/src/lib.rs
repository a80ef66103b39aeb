//! Every kind of node. A [`Builder`] turns a frame's node tree into images, which only describe pictures.

mod build;
pub mod canvas;
pub mod canvas3d;
pub mod controller;
mod counter;
mod filters;
mod listen;
pub mod osc;
pub mod physics;
mod record;
mod rig;
pub mod shader;
mod sources;
mod unplayed;
pub mod window;

use std::path::Path;

use fragloom_base::{Files, Moment};
use fragloom_dialects::trial::Classes;

pub use build::{
    Attribute, Builder, Compiled, ExportSettings, Extra, Feeds, Frame, Kind, NodeKind, Part, Place, Record, Settings,
    Shaded, Shader, SoundShader, State, Still, Texels, Tree, Unit, Variable, Window, common, completed_size,
};
pub use rig::{Pin, Rig};

/// The kinds of node that set state for the frame that they are in. See [`Builder::prime`].
pub const PRIMERS: [&str; 2] = [listen::NODE.name, controller::NODE.name];

impl<'a> Settings<'a> {
    /// Optimised, in the working folder, with every kind of node and nothing overruled.
    pub fn new(files: &'a Files, classes: &'a Classes, moment: &'a Moment) -> Self {
        let (folder, (media, lone_defines, size, keep_named, export)) = (Path::new(""), Default::default());
        Self {
            kinds: ALL,
            files,
            classes,
            moment,
            state: None,
            is_live: false,
            folder,
            media,
            lone_defines,
            size,
            optimise: true,
            keep_named,
            keeps_trees: false,
            export,
        }
    }
}

/// A kind of node is one module, and one line here.
pub static ALL: &[&NodeKind] = &[
    &window::WINDOW,
    &window::OFFSCREEN,
    &window::KEY,
    &window::POINTER,
    &shader::NODE,
    &sources::image::NODE,
    &sources::video::NODE,
    &sources::media::NODE,
    &sources::reference::NODE,
    &record::NODE,
    &canvas::NODE,
    &canvas3d::NODE,
    &counter::NODE,
    &physics::NODE,
    &listen::NODE,
    &controller::NODE,
    &osc::NODE,
    &unplayed::DMX,
    &unplayed::LASER,
    &filters::adjust::NODE,
    &filters::bloom::NODE,
    &filters::blur::NODE,
    &filters::chromakey::NODE,
    &filters::edges::NODE,
    &filters::feedback::NODE,
    &filters::flare::NODE,
    &filters::kaleid::NODE,
    &filters::lut::NODE,
    &filters::noise::NODE,
    &filters::transform::NODE,
    &filters::vignette::NODE,
    &filters::warp::NODE,
];
