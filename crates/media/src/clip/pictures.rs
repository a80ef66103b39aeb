//! Clips that need no ffmpeg: numbered pictures, and animated PNG and WebP.

use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use fragloom_base::{Diagnostic, Files, Result};
use glam::UVec2;
use image::codecs::gif::GifDecoder;
use image::codecs::png::PngDecoder;
use image::codecs::webp::WebPDecoder;
use image::{AnimationDecoder, Frames, ImageDecoder, ImageFormat, ImageResult, Limits};

use super::timeline::Timeline;
use super::{Clip, Layout, Planes, Source, Video, reading};
use crate::picture::{Profile, is_picture, read::read};
use crate::{Pattern, Picture, Pixels, Rate, read_picture};

/// A sequence has the rate of the run that plays it. Until then it has this.
const SEQUENCE_FPS: f64 = 60.0;
/// Browsers show a frame of up to the first many milliseconds for the second many.
const TOO_SHORT: [f64; 2] = [10.0, 100.0];
const TICKS_A_MILLISECOND: f64 = 1000.0;

pub(super) struct Sequence {
    files: Files,
    paths: Vec<PathBuf>,
}

pub(super) struct Animation {
    bytes: Arc<[u8]>,
    profile: Option<Profile>,
}

/// The pattern of a sequence, unless a file has that very name.
pub(super) fn pattern_of(files: &Files, path: &Path) -> Option<Pattern> {
    Pattern::of(path).filter(|_| is_picture(path) && !files.exists(path))
}

/// Whether a GIF, a PNG or a WebP has more than one frame.
pub(super) fn moves(files: &Files, path: &Path) -> Option<bool> {
    let format = ImageFormat::from_path(path).ok()?;
    let bytes = || files.bytes(path).ok().map(Cursor::new);
    match format {
        ImageFormat::Png => {
            Some(png::Decoder::new(bytes()?).read_info().ok()?.info().animation_control?.num_frames > 1)
        }
        ImageFormat::WebP => Some(WebPDecoder::new(bytes()?).ok()?.has_animation()),
        ImageFormat::Gif => {
            let mut gif = GifDecoder::new(bytes()?).ok()?;
            gif.set_limits(Limits::default()).ok()?;
            Some(gif.into_frames().nth(1)?.is_ok())
        }
        _ => None,
    }
}

impl Sequence {
    pub fn open(files: &Files, name: &Path, pattern: &Pattern) -> Result<Clip> {
        let numbers =
            Vec::from_iter(pattern.frames_on_disk().into_iter().filter(|it| files.exists(&pattern.path(*it))));
        let paths = Vec::from_iter(numbers.iter().map(|number| pattern.path(*number)));
        let none = || Diagnostic::error(format!("{}: no file has such a name, with any number", reading(name)));
        let first = read_picture(files, paths.first().ok_or_else(none)?)?;
        let rate = Rate::from_fps(SEQUENCE_FPS).expect("it is within the limits");
        let timeline = Timeline::of_pictures(numbers.iter().map(|number| *number as i64).collect(), 1, rate.time_of(1));
        // Any later picture may have alpha, if the format can.
        let has_alpha = crate::PictureFormat::of(name).is_none_or(crate::PictureFormat::holds_alpha);
        let source = Source::Sequence(Self { files: files.clone(), paths });
        let clip = clip_of(name, &first, has_alpha, (timeline, rate), source);
        if let Some(pair) = numbers.windows(2).find(|pair| pair[1] > pair[0] + 1) {
            let missing = pattern.path(pair[0] + 1);
            clip.flaws.note(&format!("has gaps, from {} on, in which the picture before is held", missing.display()));
        }
        Ok(clip)
    }

    pub fn frame(&self, video: &Video, frame: usize) -> Result<Planes> {
        let (path, UVec2 { x: width, y: height }) = (&self.paths[frame], video.size);
        let picture = read_picture(&self.files, path)?;
        if [picture.width, picture.height] != [width, height] {
            let (name, own) = (path.display(), format!("{}x{}", picture.width, picture.height));
            return Err(Diagnostic::error(format!("{name} is {own}, and its sequence starts at {width}x{height}")));
        }
        Ok(video.layout.planes_of(picture))
    }
}

impl Animation {
    pub fn open(files: &Files, name: &Path) -> Result<Clip> {
        // The first frame is read as a still, which checks the size and finds the colours.
        let (animation, mut end) = (Self { profile: read(files, name)?.profile, bytes: files.bytes(name)?.into() }, 0);
        let (mut stamps, mut last_length, mut is_opaque, mut last) = (Vec::new(), 0, true, None);
        for frame in animation.frames(name)? {
            let (picture, milliseconds) = frame?;
            let milliseconds = if milliseconds <= TOO_SHORT[0] { TOO_SHORT[1] } else { milliseconds };
            last_length = (milliseconds * TICKS_A_MILLISECOND).round() as i64;
            stamps.push(end);
            (end, is_opaque) = (end + last_length, is_opaque && picture.is_opaque());
            last = Some(picture);
        }
        let timeline = Timeline::of_pictures(stamps, last_length, 0.001 / TICKS_A_MILLISECOND).decoded_in_order();
        let empty = || Diagnostic::error(format!("{}: it has no frames", reading(name)));
        let (last, rate) = last.zip(timeline.rate_of_shortest_frame()).ok_or_else(empty)?;
        Ok(clip_of(name, &last, !is_opaque, (timeline, rate), Source::Animation(animation)))
    }

    /// Each with its length in milliseconds.
    pub fn frames<'a>(&'a self, name: &'a Path) -> Result<impl Iterator<Item = Result<(Picture, f64)>> + 'a> {
        let refuse = move |cause| Diagnostic::error(format!("{}: {cause}", reading(name)));
        let start = || -> ImageResult<Frames<'a>> {
            let bytes = Cursor::new(&self.bytes[..]);
            Ok(match image::guess_format(&self.bytes)? {
                ImageFormat::WebP => WebPDecoder::new(bytes)?.into_frames(),
                _ => PngDecoder::new(bytes)?.apng()?.into_frames(),
            })
        };
        Ok(start().map_err(refuse)?.map(move |frame| {
            let frame = frame.map_err(refuse)?;
            let ((above, below), buffer) = (frame.delay().numer_denom_ms(), frame.into_buffer());
            let (width, height) = buffer.dimensions();
            let mut picture = Picture { width, height, pixels: Pixels::U8(buffer.into_raw()) };
            self.profile.iter().for_each(|profile| profile.convert_to_srgb(&mut picture));
            Ok((picture, f64::from(above) / f64::from(below)))
        }))
    }
}

fn clip_of(name: &Path, like: &Picture, has_alpha: bool, (timeline, rate): (Timeline, Rate), source: Source) -> Clip {
    let (size, layout) = (UVec2::new(like.width, like.height), Layout::of_picture(like, has_alpha));
    let duration = timeline.duration();
    Clip::new(name, Some(Video { size, rate, layout, timeline, source }), duration)
}
