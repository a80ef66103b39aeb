//! Videos and sounds as inputs.

mod aperture;
mod decoder;
mod extras;
mod framing;
mod layout;
mod pictures;
mod playback;
mod probe;
mod reader;
mod report;
mod stream;
mod timeline;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use fragloom_base::{Diagnostic, Files, Result};
use glam::UVec2;

pub(crate) use extras::{Extras, HOUSEKEEPING, Track, TrackKind};
pub(crate) use layout::planar;
pub use layout::{Layout, Planes, Yuv};
pub use playback::{Cue, Playback};
pub use reader::VideoReader;
pub use stream::RawFrames;

use crate::Rate;
use crate::ffmpeg::Call;
use framing::Framing;
use pictures::{Animation, Sequence};
use stream::Stream;
use timeline::Timeline;

const EXTENSIONS: &str = "3gp aac ac3 aif aiff amr ape au avi caf dv flac flv h264 hevc ivf m2ts m4a m4v mka mkv mov mp3 \
                          mp4 mpeg mpg mts mxf nut oga ogg ogv opus qt ts w64 wav webm wma wmv wv y4m";

/// Whether a name is that of a video or a sound rather than a picture. A sequence is, and so is a picture that moves.
pub fn is_clip(files: &Files, path: &Path) -> bool {
    path == Path::new(Clip::PIPE)
        || EXTENSIONS.split(' ').any(|known| has_extension(path, known))
        || pictures::pattern_of(files, path).is_some()
        || pictures::moves(files, path) == Some(true)
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// What is known of a video or a sound before it is played.
pub struct Clip {
    name: PathBuf,
    /// The file that ffmpeg reads, if there is one.
    pub(crate) location: PathBuf,
    video: Option<Video>,
    pub(crate) extras: Extras,
    duration: f64,
    /// Seconds from the start of the file to the first frame.
    pub(crate) lead_in: f64,
    flaws: Arc<Flaws>,
}

/// The moving picture of a clip.
pub struct Video {
    /// As it is shown: upright, and with square pixels.
    pub size: UVec2,
    pub rate: Rate,
    pub layout: Layout,
    timeline: Timeline,
    source: Source,
}

enum Source {
    File(Coded),
    Stream(Stream),
    Sequence(Sequence),
    Animation(Animation),
}

/// A stream of video that ffmpeg decodes.
struct Coded {
    index: usize,
    codec: String,
    /// The decoder to ask for, where the usual one would lose alpha.
    decoder: Option<&'static str>,
    framing: Framing,
}

/// The first thing that was found wrong with a clip which still plays.
#[derive(Default)]
struct Flaws {
    first: OnceLock<String>,
    is_told: AtomicBool,
}

impl Clip {
    /// The name of the clip that [`Self::open_pipe`] reads.
    pub const PIPE: &str = "-";

    /// As [`Self::open`], unless it was opened ahead or is the [`Self::PIPE`]. A sequence is given the rate `fps`.
    pub fn take(files: &Files, path: &Path, fps: Option<f64>) -> Result<Arc<Self>> {
        if path != Path::new(Self::PIPE) {
            let clip = files.take_decoded(path, || Self::open(files, path))?;
            return Ok(Arc::new(fps.into_iter().fold(clip, Self::paced)));
        }
        let absent = || {
            Err(Diagnostic::error("only `render` reads a clip from standard input")
                .hint("a file of that name is `./-`"))
        };
        files.take_decoded(path, absent).inspect(|pipe: &Arc<Self>| files.leave_decoded(path, Arc::clone(pipe)))
    }

    /// None for a sound. What is opened to find it is left for [`Self::take`].
    pub fn size_of(files: &Files, path: &Path) -> Result<Option<UVec2>> {
        let clip = Self::take(files, path, None)?;
        let size = clip.video().map(|video| video.size);
        Arc::into_inner(clip).into_iter().for_each(|clip| files.leave_decoded(path, clip));
        Ok(size)
    }

    pub fn open(files: &Files, path: &Path) -> Result<Self> {
        match pictures::pattern_of(files, path) {
            Some(pattern) => Sequence::open(files, path, &pattern),
            None if ["png", "apng", "webp"].iter().any(|it| has_extension(path, it)) => Animation::open(files, path),
            None => Self::probe(files, path),
        }
    }

    fn new(name: &Path, video: Option<Video>, duration: f64) -> Self {
        let (location, extras, lead_in, flaws) = Default::default();
        Self { name: name.to_owned(), location, video, extras, duration, lead_in, flaws }
    }

    fn paced(mut self, fps: f64) -> Self {
        if let (Some(video @ Video { source: Source::Sequence(_), .. }), Some(rate)) =
            (&mut self.video, Rate::from_fps(fps))
        {
            video.rate = rate;
            video.timeline.set_tick(rate.time_of(1));
            self.duration = video.timeline.duration();
        }
        self
    }

    pub fn is_sequence(&self) -> bool {
        self.video.as_ref().is_some_and(|video| matches!(video.source, Source::Sequence(_)))
    }

    /// The path as the user gave it.
    pub fn name(&self) -> &Path {
        &self.name
    }

    pub fn video(&self) -> Option<&Video> {
        self.video.as_ref()
    }

    pub fn has_sound(&self) -> bool {
        self.extras.main_sound().is_some()
    }

    /// How `-map` names its main sound, within its file.
    pub(crate) fn sound_index(&self) -> usize {
        self.extras.main_sound().map_or(0, |track| track.index)
    }

    /// In seconds: that of the picture, if there is one.
    pub fn duration(&self) -> f64 {
        self.duration
    }

    /// A sequence has no rate of its own, so its length follows that of the run.
    pub fn duration_at(&self, fps: f64) -> f64 {
        self.video()
            .filter(|_| self.is_sequence())
            .map_or(self.duration, |video| self.duration * video.rate.fps() / fps)
    }

    /// Says once that it is damaged, as soon as that is known.
    pub fn take_warning(&self) -> Option<Diagnostic> {
        let flaw = self.flaws.first.get().filter(|_| !self.flaws.is_told.swap(true, Ordering::Relaxed))?;
        Some(Diagnostic::warning(format!("{} {flaw}", self.name.display())))
    }
}

impl fmt::Debug for Clip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Clip").field(&self.name).finish()
    }
}

impl Video {
    pub fn frame_count(&self) -> usize {
        self.timeline.len()
    }

    fn coded(&self) -> Option<&Coded> {
        match &self.source {
            Source::File(coded) | Source::Stream(Stream { coded, .. }) => Some(coded),
            Source::Sequence(_) | Source::Animation(_) => None,
        }
    }

    pub(crate) fn is_interlaced(&self) -> bool {
        self.coded().is_some_and(|coded| coded.framing.is_interlaced)
    }

    /// Whether it is in a form that is meant for editing.
    pub(crate) fn is_mezzanine(&self) -> bool {
        self.coded().is_some_and(|coded| coded.codec == "prores")
            || self.layout.yuv.as_ref().is_none_or(|it| it.block.y == 1)
    }
}

impl Coded {
    /// What goes before the input.
    fn prepare(&self, call: Call) -> Call {
        call.args(["-noautorotate"]).args(self.decoder.iter().flat_map(|decoder| ["-c:v", decoder]))
    }

    fn raw_output(&self, filters: &str) -> Vec<String> {
        let map = format!("0:{}", self.index);
        let words =
            ["-map", &map, "-vf", filters, "-fps_mode", "passthrough", "-threads", "1", "-f", "rawvideo", "pipe:1"];
        words.map(str::to_owned).into()
    }
}

impl Flaws {
    fn note(&self, flaw: &str) {
        self.first.get_or_init(|| flaw.to_owned());
    }

    /// `line` is from ffmpeg's log, where it starts with the decoder's name and address.
    fn note_damage(&self, seconds: Option<f64>, line: &str) {
        let place = seconds.map(|seconds| format!(" near {seconds:.1} s")).unwrap_or_default();
        self.note(&format!(
            "is damaged{place}, so its picture may be wrong: {}",
            line.rsplit("] ").next().unwrap_or(line)
        ));
    }
}

pub(crate) fn reading(name: &Path) -> String {
    format!("cannot read {}", name.display())
}
