//! Video files as outputs.

mod container;
mod extra;
mod feed;
mod frames;
mod gif;
mod scene_options;
mod settings;
mod soundtrack;
mod video_file;

pub use container::Container;
pub(crate) use feed::Feed;
pub(crate) use frames::Packer;
pub use scene_options::{check_scene_option, scene_options};
pub(crate) use settings::Settings;
pub use soundtrack::{Soundtrack, cross_fade};
pub(crate) use video_file::VideoFile;

fn writing(name: &std::path::Path) -> String {
    format!("cannot write {}", name.display())
}
