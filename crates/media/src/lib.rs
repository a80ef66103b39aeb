//! Pictures, video and sound in and out of fragloom. Video and sound go through the `ffmpeg` program.

mod ahead;
mod clip;
mod encode;
mod ffmpeg;
pub mod live;
mod output;
mod picture;
mod rate;
mod sound;
pub mod stand_in;
mod volume;

pub use ahead::decode_ahead;
pub use clip::{Clip, Cue, Playback, Video, VideoReader, is_clip};
pub use encode::{Container, Soundtrack, check_scene_option, cross_fade, scene_options};
pub use ffmpeg::widen as widen_pipe;
pub use fragloom_base::Pixels;
pub use output::{Destination, Finisher, OnSaved, OutputFormat, OutputOptions, Pattern, Writer};
pub use picture::{
    Picture, PictureFormat, PictureOptions, decode_srgb, encode_srgb, read_picture, read_picture_raw, write_picture,
};
pub use rate::Rate;
pub use sound::{Analyser, SAMPLE_RATE, SoundReader, WavWriter};
pub use volume::{Volume, read_volume};
