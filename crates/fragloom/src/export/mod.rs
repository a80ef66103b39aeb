//! Rendering a document to a picture, a sequence, a video or a sound.

mod batch;
mod blend;
mod cut;
mod destination;
mod frames;
mod golden;
mod mix;
mod original;
mod resume;
mod schedule;
mod sink;
mod sound;

use std::ops::ControlFlow;
use std::path::PathBuf;

use fragloom_base::Result;
use fragloom_base::output::recover_unfinished;
use fragloom_graph::{Depth, Encoding};
use fragloom_media::{Hdr, OutputFormat, Picture, Rate, Voice};
use jiff::Zoned;

use crate::{Document, Engine, Look, Pace, Session};
pub use batch::Batch;
pub use blend::Shutter;
use destination::refuse_inputs;
pub use golden::Difference;
pub use resume::date_of_sequence;
pub use schedule::Schedule;

/// The most samples along each side of a pixel.
pub const MAX_SUPERSAMPLE: u32 = 16;

/// Which frames are drawn, and how.
#[derive(Clone, Debug, Default)]
pub struct Take {
    /// By default the scene's, else that of the first video input, else 60.
    pub rate: Option<Rate>,
    /// The date and time of frame 0. By default, now.
    pub date: Option<Zoned>,
    /// The first frame. Without a `length` it is the only one, but a video of a clip goes on to that clip's end.
    pub start: Option<Span>,
    /// By default that of the first video or sound input, else 10 seconds; for a picture, one frame.
    pub length: Option<Span>,
    /// Runs each shader this many times across and down each pixel. 0 counts as 1.
    pub supersample: u32,
    /// Blurs what moves.
    pub shutter: Option<Shutter>,
    /// Hides the bands of 8 bits with fine noise, which is the same on every run.
    pub dither: bool,
    pub alpha: bool,
}

impl Take {
    /// How its frames become pixels with this encoding. Only 8 bits are dithered.
    pub fn look(&self, encoding: Encoding) -> Look {
        let dithers = self.dither && encoding.depth == Depth::U8;
        if dithers { Look::Dithered { alpha: encoding.alpha } } else { Look::Encoded(encoding) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Span {
    Frames(u64),
    Seconds(f64),
}

/// What is written.
///
/// ```no_run
/// use fragloom::{Document, Engine, EngineOptions, Export, Options};
///
/// let options = Options { inputs: vec!["clip.mp4".into()], ..Options::default() };
/// let mut document = Document::open("effect.glsl".as_ref(), &options)?;
/// let export = Export { output: "out.mp4".into(), ..Export::default() };
/// Engine::new(&EngineOptions::default())?.export(&mut document, &export, &mut |_| std::ops::ControlFlow::Continue(()))?;
/// # Ok::<(), fragloom::Diagnostic>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Export {
    /// Its extension picks the format. `%d` or `%04d` in a picture's name makes a sequence, and `-` is raw RGBA frames
    /// on standard output.
    pub output: PathBuf,
    pub take: Take,
    /// 16 bits a channel, for PNG, TIFF and raw frames.
    pub deep: bool,
    /// 8 bits a channel, even if the input has more.
    pub shallow: bool,
    /// A video is written with this curve, and it or an EXR keeps the high dynamic range of an input.
    pub hdr: Option<Hdr>,
    /// Standard output gets Y4M in place of raw RGBA.
    pub y4m: bool,
    /// Leaves out an input's metadata, chapters, credit and other tracks.
    pub strip: bool,
    /// Makes a seamless loop, by fading the end into the start for this many seconds.
    pub loop_fade: Option<f64>,
    /// For JPEG, from 1 to 100.
    pub quality: Option<u8>,
    /// ffmpeg's names for a video's codec and pixel format.
    pub codec: Option<String>,
    pub pixel_format: Option<String>,
    /// Options of the video encoder, such as `crf`.
    pub encoder: Vec<(String, String)>,
    pub sound: Sound,
    /// Leaves the frames of a sequence that this same export has made already, and fails if it finds any others.
    pub resume: bool,
    /// A sequence that an earlier export wrote, whose pictures are used in place of drawing.
    pub from_frames: Option<PathBuf>,
}

/// A video's soundtrack.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Sound {
    /// A scene's sounds, mixed. For a lone shader its `mainSound`, else the first sound input, else a video input's.
    #[default]
    Own,
    Silent,
    File(PathBuf),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Progress {
    pub stage: Stage,
    pub done: u64,
    /// 0 if it is not known, as with a pipe.
    pub total: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Running `mainSound`. It counts seconds, and the others count frames.
    Sound,
    /// Going through the frames before the first.
    RunUp,
    Frames,
}

/// Is told how far the work is, and can stop it. What has been made by then is kept.
pub type OnProgress<'a> = &'a mut dyn FnMut(Progress) -> ControlFlow<()>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Exported {
    /// None if it was stopped before there was anything to write.
    pub path: Option<PathBuf>,
    /// None for a sound.
    pub size: Option<[u32; 2]>,
    /// How many frames were written, or for a sound, how many its length is.
    pub frames: u64,
    pub seconds: f64,
    pub stopped: bool,
}

impl Engine {
    /// Renders a document from its frame 0. Its `!record` nodes write nothing.
    ///
    /// After an error, the frames so far are in a file that the error names, and an earlier video is as it was.
    pub fn export(&mut self, document: &mut Document, export: &Export, on_progress: OnProgress) -> Result<Exported> {
        let schedule = self.schedule(document, export)?;
        refuse_inputs(&schedule.destination, &schedule.frames, &document.options.files)?;
        original::warning(&export.output, &schedule.left_out(export)).inspect(|warning| self.warn(warning));
        let folder = export.output.parent().unwrap_or(&export.output);
        recover_unfinished(folder).iter().for_each(|recovered| self.warn(recovered));
        let mut exporter = Exporter::new(self, document, &schedule, on_progress);
        match schedule.destination.format {
            OutputFormat::Sound => exporter.write_sound(&export.output),
            _ => exporter.write_frames(export),
        }
    }

    /// The first frame of a take, as an export to one picture draws it. None if `on_progress` stopped it.
    pub fn still(
        &mut self,
        document: &mut Document,
        take: Take,
        look: Look,
        on_progress: OnProgress,
    ) -> Result<Option<Picture>> {
        let schedule = self.schedule_of_still(document, take)?;
        let output = Exporter::new(self, document, &schedule, on_progress).draw(schedule.frames.start, look, None)?;
        output.map(|output| self.receive(output)).transpose()
    }

    pub(crate) fn schedule_of_still(&mut self, document: &mut Document, take: Take) -> Result<Schedule> {
        let take = Take { length: None, ..take };
        self.schedule(document, &Export { output: "still.png".into(), take, shallow: true, ..Export::default() })
    }
}

/// An export that is under way.
struct Exporter<'a> {
    session: Session<&'a mut Engine, &'a mut Document>,
    schedule: &'a Schedule,
    on_progress: OnProgress<'a>,
    /// What is heard of each frame so far, if the schedule mixes.
    heard: Vec<Vec<Voice>>,
}

impl<'a> Exporter<'a> {
    fn new(
        engine: &'a mut Engine,
        document: &'a mut Document,
        schedule: &'a Schedule,
        on_progress: OnProgress<'a>,
    ) -> Self {
        let session = Session::new(engine, document, schedule.clock.clone(), Pace::Stepped);
        Self { session, schedule, on_progress, heard: Vec::new() }
    }

    fn report(&mut self, stage: Stage, done: u64, total: u64) -> ControlFlow<()> {
        (self.on_progress)(Progress { stage, done, total })
    }
}
