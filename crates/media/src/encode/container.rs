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
    Y4m,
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
            ("y4m", Self::Y4m),
        ];
        known.into_iter().find(|(extension, _)| has_extension(path, extension)).map(|(_, container)| container)
    }

    pub fn holds_sound(self) -> bool {
        !matches!(self, Self::Gif | Self::WebP | Self::Y4m)
    }

    /// Whether a file that starts with these bytes is a video of this kind.
    pub fn begins(self, start: &[u8]) -> bool {
        let has = |at: usize, sign: &[u8]| start.get(at..).is_some_and(|rest| rest.starts_with(sign));
        match self {
            Self::Mp4 | Self::Mov => [b"ftyp", b"moov", b"mdat", b"wide"].iter().any(|atom| has(4, *atom)),
            Self::Matroska | Self::WebM => has(0, b"\x1a\x45\xdf\xa3"),
            // Most Ogg files are music. The first stream's header follows that of the first page.
            Self::Ogg => has(0, b"OggS") && [&b"\x80theora"[..], b"OVP80", b"fishead"].iter().any(|sign| has(28, sign)),
            Self::Gif => has(0, b"GIF8"),
            Self::WebP => has(0, b"RIFF") && has(8, b"WEBP"),
            Self::Y4m => has(0, b"YUV4MPEG2"),
        }
    }

    /// The muxer's arguments while frames arrive, for a file that plays even if it is never finished.
    pub(super) fn running_muxer(self) -> &'static [&'static str] {
        match self {
            // An ordinary MP4 is useless without the index that is written last. Each fragment has its own.
            Self::Mp4 => &["-f", "mp4", "-movflags", "+delay_moov+write_colr", "-frag_duration", "500000"],
            Self::Mov => &["-f", "mov", "-movflags", "+delay_moov+write_colr", "-frag_duration", "500000"],
            Self::Gif => Self::Matroska.muxer(),
            _ => self.muxer(),
        }
    }

    /// The muxer's arguments for the finished file.
    pub(super) fn muxer(self) -> &'static [&'static str] {
        match self {
            // With the index at the front, a browser plays the file while it loads.
            Self::Mp4 => &["-f", "mp4", "-movflags", "+faststart+write_colr"],
            Self::Mov => &["-f", "mov", "-movflags", "+faststart+write_colr"],
            Self::Matroska => &["-f", "matroska", "-cluster_time_limit", "500"],
            Self::WebM => &["-f", "webm", "-cluster_time_limit", "500"],
            Self::Ogg => &["-f", "ogg"],
            Self::Gif => &["-f", "gif", "-loop", "0"],
            Self::WebP => &["-f", "webp", "-loop", "0"],
            // More than 8 bits are an extension of the format.
            Self::Y4m => &["-f", "yuv4mpegpipe", "-strict", "-1"],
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
            (Self::Y4m, _) => "wrapped_avframe",
        }
    }

    /// Whether players expect this sound codec here, so that any soundtrack in it can be copied as it is.
    pub(super) fn plays(self, sound_codec: &str) -> bool {
        match self {
            Self::Mp4 | Self::Mov => sound_codec == "aac",
            Self::Matroska => matches!(sound_codec, "aac" | "opus" | "vorbis" | "flac"),
            Self::WebM | Self::Ogg => matches!(sound_codec, "opus" | "vorbis"),
            Self::Gif | Self::WebP | Self::Y4m => false,
        }
    }
}
