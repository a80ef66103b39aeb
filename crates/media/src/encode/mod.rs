//! Video files as outputs.

mod accompaniment;
mod container;
mod deep;
mod extra;
mod feed;
mod frames;
mod gif;
mod scene_options;
mod settings;
mod sound;
mod timecode;
mod tracks;
mod video_file;

pub use accompaniment::{Accompaniment, Excerpt};
pub use container::Container;
pub(crate) use feed::{Feed, unbuffered_output};
pub(crate) use frames::Packer;
pub use scene_options::{check_scene_option, scene_options};
pub(crate) use settings::Settings;
pub use sound::cross_fade;
pub(crate) use tracks::arguments_to_set_aside;
pub(crate) use video_file::{VideoFile, y4m_on_standard_output};

fn writing(name: &std::path::Path) -> String {
    format!("cannot write {}", name.display())
}
