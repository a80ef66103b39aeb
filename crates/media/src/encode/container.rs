//! The kinds of video file, and what each can hold.

use std::path::Path;

use crate::clip::has_extension;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    Mp4,
    Mov,
    Matroska,
    WebM,
    Ogg,
    Gif,
    WebP,
}

impl Container {
    /// A GIF counts hundredths of a second, and browsers show a frame of one hundredth for ten.
    pub const GIF_FPS: f64 = 50.0;

    /// The container that a file's extension names, in either case.
    pub fn of(path: &Path) -> Option<Self> {
        let known = [
            ("mp4", Self::Mp4),
            ("m4v", Self::Mp4),
            ("mov", Self::Mov),
            ("mkv", Self::Matroska),
            ("webm", Self::WebM),
            ("ogg", Self::Ogg),
            ("ogv", Self::Ogg),
            ("gif", Self::Gif),
            ("webp", Self::WebP),
        ];
        known.into_iter().find(|(extension, _)| has_extension(path, extension)).map(|(_, container)| container)
    }

    pub fn holds_sound(self) -> bool {
        self.sound_encoder().is_some()
    }

    /// The arguments that choose the muxer.
    pub(super) fn muxer(self) -> &'static [&'static str] {
        match self {
            // With the index at the front, a browser plays the file while it loads.
            Self::Mp4 => &["-f", "mp4", "-movflags", "+faststart+write_colr"],
            Self::Mov => &["-f", "mov", "-movflags", "+faststart+write_colr"],
            Self::Matroska => &["-f", "matroska"],
            Self::WebM => &["-f", "webm"],
            Self::Ogg => &["-f", "ogg"],
            Self::Gif => &["-f", "gif", "-loop", "0"],
            Self::WebP => &["-f", "webp", "-loop", "0"],
        }
    }

    pub fn usual_codec(self, alpha: bool) -> &'static str {
        match (self, alpha) {
            (Self::Mov, true) => "prores",
            (Self::WebM, _) | (Self::Matroska, true) => "vp9",
            (Self::Mp4 | Self::Mov | Self::Matroska, _) => "h264",
            (Self::Ogg, _) => "theora",
            (Self::Gif, _) => "gif",
            (Self::WebP, _) => "webp",
        }
    }

    pub(super) fn sound_encoder(self) -> Option<&'static [&'static str]> {
        match self {
            Self::Mp4 | Self::Mov | Self::Matroska => Some(&["-c:a", "aac", "-b:a", "256k"]),
            // Opus refuses some surround layouts.
            Self::WebM => Some(&["-c:a", "libopus", "-b:a", "160k", "-ac", "2"]),
            Self::Ogg => Some(&["-c:a", "libvorbis", "-q:a", "6"]),
            Self::Gif | Self::WebP => None,
        }
    }

    /// Whether players expect this sound codec here, so that it can be copied as it is.
    pub(super) fn plays(self, sound_codec: &str) -> bool {
        match self {
            Self::Mp4 | Self::Mov => sound_codec == "aac",
            Self::Matroska => matches!(sound_codec, "aac" | "opus" | "vorbis" | "flac"),
            Self::WebM | Self::Ogg => matches!(sound_codec, "opus" | "vorbis"),
            Self::Gif | Self::WebP => false,
        }
    }
}
