//! Pictures, video and sound in and out of fragloom. Video and sound go through the `ffmpeg` program.

mod ahead;
mod boxes;
mod clip;
mod colour;
mod encode;
mod ffmpeg;
pub mod live;
mod lut;
mod output;
mod picture;
mod rate;
mod sound;
mod spool;
pub mod stand_in;
mod volume;

pub use ahead::decode_ahead;
pub use clip::{Clip, Cue, Layout, Planes, Playback, RawFrames, Video, VideoReader, Yuv, is_clip};
pub use colour::{Hdr, Primaries, REFERENCE_WHITE, Space, Transfer};
pub use encode::{Accompaniment, Container, Excerpt, check_scene_option, cross_fade, scene_options};
pub use ffmpeg::widen as widen_pipe;
pub use fragloom_base::Pixels;
pub use lut::{Lut, Table};
pub use output::{Destination, Finisher, OnSaved, OutputFormat, OutputOptions, Pattern, Writer};
pub use picture::{
    Credit, Photo, Picture, PictureFormat, PictureOptions, decode_srgb, encode_srgb, is_picture, read_picture,
    read_picture_raw, write_picture,
};
pub use rate::Rate;
pub use sound::{Analyser, Dub, Meter, Mixer, Passage, Reading, SAMPLE_RATE, SoundReader, Voice, WavWriter, sample_at};
pub use spool::Spool;
pub use volume::{Volume, read_volume};
