//! Video and sound files as inputs.

mod decoder;
mod layout;
mod playback;
mod probe;
mod reader;
mod timeline;
mod tone_map;

use std::path::{Path, PathBuf};

pub use playback::{Moment, Playback};
pub use reader::VideoReader;

use crate::Rate;
use layout::Layout;
use timeline::Timeline;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MediaKind {
    Picture,
    Video,
    Sound,
}

impl MediaKind {
    /// What a file is likely to hold, by its extension. A GIF counts as a picture.
    pub fn of(path: &Path) -> Self {
        const VIDEO: &str =
            "3gp avi dv flv h264 hevc ivf m2ts m4v mkv mov mp4 mpeg mpg mts mxf nut ogv qt ts webm wmv y4m";
        const SOUND: &str = "aac ac3 aif aiff amr ape au caf flac m4a mka mp3 oga ogg opus w64 wav wma wv";
        let listed_in = |list: &str| list.split(' ').any(|known| has_extension(path, known));
        match (listed_in(VIDEO), listed_in(SOUND)) {
            (true, _) => Self::Video,
            (_, true) => Self::Sound,
            _ => Self::Picture,
        }
    }
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// What is known of a video or sound file before any of it is decoded.
#[derive(Debug)]
pub struct Clip {
    name: PathBuf,
    location: PathBuf,
    video: Option<Video>,
    sound_codec: Option<String>,
    duration: f64,
    /// Seconds from the start of the file to the first frame.
    lead_in: f64,
}

/// The moving picture of a clip.
#[derive(Debug)]
pub struct Video {
    /// As it is shown: upright, and with square pixels.
    pub width: u32,
    pub height: u32,
    pub rate: Rate,
    stream: usize,
    /// The decoder to ask for, where the usual one would lose alpha.
    decoder: Option<&'static str>,
    layout: Layout,
    timeline: Timeline,
}

impl Clip {
    /// The path as the user gave it.
    pub fn name(&self) -> &Path {
        &self.name
    }

    pub fn video(&self) -> Option<&Video> {
        self.video.as_ref()
    }

    pub fn has_sound(&self) -> bool {
        self.sound_codec.is_some()
    }

    /// In seconds: that of the picture, if there is one.
    pub fn duration(&self) -> f64 {
        self.duration
    }

    pub(crate) fn location(&self) -> &Path {
        &self.location
    }

    pub(crate) fn sound_codec(&self) -> Option<&str> {
        self.sound_codec.as_deref()
    }

    pub(crate) fn lead_in(&self) -> f64 {
        self.lead_in
    }
}

impl Video {
    pub fn frame_count(&self) -> usize {
        self.timeline.len()
    }

    pub fn has_alpha(&self) -> bool {
        self.layout.has_alpha
    }
}

pub(crate) fn reading(name: &Path) -> String {
    format!("cannot read {}", name.display())
}
