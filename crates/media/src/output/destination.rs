//! What an output's name means, and the pixels that it needs.

use std::path::{Path, PathBuf};

use fragloom_base::Result;
use fragloom_base::output::unwritable;

use super::Pattern;
use crate::clip::has_extension;
use crate::encode::Settings;
use crate::{Container, Hdr, PictureFormat, Video};

/// Where frames go, and in what form.
#[derive(Clone, Debug)]
pub struct Destination {
    pub name: PathBuf,
    pub format: OutputFormat,
    pub options: OutputOptions,
}

#[derive(Clone, Debug)]
pub enum OutputFormat {
    Picture(PictureFormat),
    Sequence(Pattern, PictureFormat),
    Video(Container),
    /// A WAV file, which holds no frames.
    Sound,
    /// Bare RGBA frames, or Y4M, on standard output.
    Raw,
}

/// How frames are encoded. What is left out follows from the format.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct OutputOptions {
    pub alpha: bool,
    /// 16 bits a channel, for pictures and raw frames. A video's depth is that of its pixel format.
    pub deep: bool,
    /// For JPEG, from 1 to 100.
    pub quality: Option<u8>,
    /// ffmpeg's name of a codec or of an encoder.
    pub codec: Option<String>,
    /// ffmpeg's name of a pixel format.
    pub pixel_format: Option<String>,
    /// Options of the encoder, such as `crf` and `preset`, without a leading dash.
    pub encoder: Vec<(String, String)>,
    /// The curve of a video that has a high dynamic range.
    pub hdr: Option<Hdr>,
    /// Whether standard output gets Y4M.
    pub is_y4m: bool,
}

impl OutputFormat {
    /// The format of any output. A GIF or a WebP is a video if it `is_animated`.
    pub fn of(name: &Path, is_animated: bool) -> Result<Self> {
        match PictureFormat::of(name).zip(Pattern::of(name)) {
            Some((format, pattern)) => Ok(Self::Sequence(pattern, format)),
            None if name == Path::new("-") => Ok(Self::Raw),
            None if has_extension(name, "wav") => Ok(Self::Sound),
            None => Self::of_file(name, is_animated),
        }
    }

    /// As [`Self::of`], for a name that can only be that of one picture or one video.
    pub fn of_file(name: &Path, is_animated: bool) -> Result<Self> {
        match (PictureFormat::of(name), Container::of(name)) {
            (picture, Some(container)) if is_animated || picture.is_none() => Ok(Self::Video(container)),
            (Some(format), _) => Ok(Self::Picture(format)),
            (None, _) => Err(unwritable(name, "its extension names no known format").hint(
                "pictures are .png, .jpg, .webp, .gif, .bmp, .tiff, .exr and .hdr; videos are .mp4, .mov, .webm, .mkv, .ogv and .y4m",
            )),
        }
    }

    pub fn is_video(&self) -> bool {
        matches!(self, Self::Video(_))
    }

    /// The format of a picture, or of each picture of a sequence.
    pub fn picture(&self) -> Option<PictureFormat> {
        match self {
            Self::Picture(format) | Self::Sequence(_, format) => Some(*format),
            _ => None,
        }
    }
}

impl Destination {
    pub fn holds_sound(&self) -> bool {
        match self.format {
            OutputFormat::Video(container) => container.holds_sound(),
            _ => matches!(self.format, OutputFormat::Sound),
        }
    }

    pub fn keeps_alpha(&self) -> bool {
        self.options.alpha && self.format.picture().is_none_or(PictureFormat::holds_alpha)
    }

    /// How many bits of each channel it should be given: 8, 16, or 32 for linear light. Fails if a video's options
    /// contradict each other.
    pub fn bits(&self) -> Result<u32> {
        let is_deep = match self.container() {
            Some(container) => Settings::new(&self.name, container, &self.options, [0; 2])?.is_deep(),
            None => self.options.deep,
        };
        let takes_floats = self.options.hdr.is_some() || self.format.picture().is_some_and(PictureFormat::holds_floats);
        Ok(if takes_floats {
            32
        } else if is_deep {
            16
        } else {
            8
        })
    }

    pub fn container(&self) -> Option<Container> {
        match self.format {
            OutputFormat::Video(container) => Some(container),
            _ => self.options.is_y4m.then_some(Container::Y4m),
        }
    }

    /// Has it keep more than 8 bits, if its format can and its options leave that open. Raw frames stay as they are, since
    /// their reader could not tell.
    pub fn deepen(&mut self, source: Option<&Video>) {
        let (container, options) = (self.container(), &mut self.options);
        options.deep |= self.format.picture().is_some_and(PictureFormat::holds_16_bits);
        let Some(container) = container.filter(|_| options.pixel_format.is_none() && !options.alpha) else { return };
        let usual = match container {
            Container::Mov if source.is_some_and(Video::is_mezzanine) => "prores",
            Container::Mp4 | Container::Mov | Container::Matroska => "hevc",
            _ => container.usual_codec(false),
        };
        let is_full = source.is_some_and(|video| video.layout.yuv.as_ref().is_none_or(|yuv| yuv.block.x == 1));
        let pixel_format = match options.codec.as_deref().unwrap_or(usual) {
            "prores" if is_full => "yuv444p10le",
            "prores" => "yuv422p10le",
            "hevc" | "h265" | "libx265" | "vp9" | "libvpx-vp9" | "av1" | "libaom-av1" | "libsvtav1" => "yuv420p10le",
            "h264" | "libx264" if options.hdr.is_some() => "yuv420p10le",
            _ if container == Container::Y4m => "yuv420p10le",
            _ => return,
        };
        options.codec.get_or_insert_with(|| usual.to_owned());
        options.pixel_format = Some(pixel_format.to_owned());
    }
}
