//! Settling an export's defaults from what its document holds.

use std::ops::Range;
use std::sync::Arc;

use fragloom_base::output::unwritable;
use fragloom_base::{Diagnostic, Result};
use fragloom_dialects::{Fact, Meaning, Uniform};
use fragloom_graph::{Depth, Encoding};
use fragloom_media::{Clip, Container, Destination, OutputFormat, Rate};
use fragloom_nodes::{ExportSettings, Frame, SoundShader};
use jiff::Zoned;

use super::cut::Cut;
use super::original::Original;
use super::{Export, MAX_SUPERSAMPLE, Shutter, Sound, date_of_sequence};
use crate::join::Join;
use crate::output::encoding;
use crate::{Clock, Document, Engine, Extent, Moment};

/// As much as Shadertoy renders.
const SOUND_SECONDS: f64 = 180.0;

pub struct Schedule {
    pub rate: Rate,
    /// With a pipe for an input, it may end sooner.
    pub frames: Range<u64>,
    pub clock: Clock,
    pub encoding: Encoding,
    /// Whether the frames go to one video file.
    pub is_video: bool,
    pub is_sequence: bool,
    pub(super) destination: Destination,
    pub(super) original: Original,
    pub(super) shutter: Option<Shutter>,
    /// The frames that a loop fades for. Each of its frames is the document's of a number so much higher.
    pub(super) overlap: u64,
    /// The pipe that it ends with.
    pub(super) pipe: Option<Arc<Clip>>,
    pub(super) sound: Option<SoundSource>,
    /// Whether the sounds of each frame are added to that.
    pub(super) mixes: bool,
    /// The length in seconds, if it was not given in frames.
    pub(super) seconds: Option<f64>,
    /// Whether the scene, or a shader of its first frame, reads the date.
    pub(super) reads_date: bool,
}

pub(super) enum SoundSource {
    Shader(SoundShader),
    Clip(Arc<Clip>),
    Join(Join),
}

impl Engine {
    /// What an export would do, with every default settled.
    pub fn schedule(&mut self, document: &mut Document, export: &Export) -> Result<Schedule> {
        let (Export { take, output, .. }, mut to) = (export, export.destination()?);
        take.shutter.map(Shutter::check).transpose()?;
        let given_sound = given_sound(document, export, &to)?;
        let start = take.date.clone().or_else(|| date_of_sequence(export.resume.then_some(output)?));
        let own_clock = Clock { start: start.unwrap_or_else(Zoned::now), ..document.clock(take.rate.map(Rate::fps)) };
        let listening = to.holds_sound() && export.sound == Sound::Own;
        let settings = ExportSettings {
            supersample: take.supersample,
            listening,
            hdr: export.hdr.is_some(),
            ..ExportSettings::default()
        };
        let mut frame = self.survey(document, &own_clock.at(0), settings)?;

        let original = Original::of(document, &frame);
        export.fit(&mut to, &original);
        let encoding = encoding(&to)?;
        self.export.deep = original.bits() >= 16 && encoding.depth != Depth::U8;
        if take.alpha && !encoding.alpha {
            self.warn(&Diagnostic::warning(format!("{} cannot hold alpha, so it is over black", output.display())));
        }

        let joined = Vec::from_iter(
            document.join().into_iter().flat_map(Join::clips).flatten().map(|(clip, _)| Arc::clone(clip)),
        );
        let joins_sounds = listening && joined.iter().any(|clip| clip.has_sound());
        frame.clips.splice(0..0, joined);
        let rate = take.rate.map_or_else(|| own_rate(document, &frame, own_clock.fps, &to), Ok)?;
        let (clock, join) =
            (Clock { fps: rate.fps(), ..own_clock }, document.join().map(|join| join.paced(rate.fps())));

        let videos = frame.clips.iter().filter(|clip| clip.video().is_some());
        let sounds = given_sound.iter().chain(frame.clips.iter().filter(|clip| clip.video().is_none()));
        let first_clip = videos.clone().chain(sounds.clone()).next();
        let own_length = join.as_ref().map(Join::length).or(first_clip.map(|clip| clip.duration_at(rate.fps())));
        let mixes = listening && !document.is_lone();
        let heard =
            sounds.chain(videos).find(|clip| clip.has_sound()).filter(|_| listening && !mixes || given_sound.is_some());
        let heard = join.filter(|_| joins_sounds).map(SoundSource::Join).or(heard.cloned().map(SoundSource::Clip));
        let sound = frame.sound.take().map(SoundSource::Shader).or(heard);

        let is_synthesis = matches!(to.format, OutputFormat::Sound) && matches!(sound, Some(SoundSource::Shader(_)));
        let pipe = first_clip.filter(|clip| clip.is_stream()).cloned();
        let own_length = if is_synthesis { Some(SOUND_SECONDS) } else { own_length };
        let Cut { frames, overlap, seconds, is_open } =
            Cut::of(export, &to, (rate, &clock), own_length, pipe.is_some())?;
        if export.resume && frame.opened.iter().any(|clip| clip.is_stream()) {
            return Err(unwritable(output, "nothing tells whether a pipe holds what it did, so it cannot be resumed"));
        }
        Ok(Schedule {
            rate,
            frames,
            clock,
            encoding,
            is_video: to.format.is_video(),
            is_sequence: matches!(to.format, OutputFormat::Sequence(..)),
            destination: to,
            original,
            shutter: take.shutter.filter(|shutter| shutter.angle > 0.0),
            overlap,
            pipe: pipe.filter(|_| is_open),
            sound,
            mixes,
            seconds,
            reads_date: document.scene().is_some_and(|scene| scene.reads_clock())
                || frame.shaders().flat_map(|shader| &shader.program.uniforms).any(is_date),
        })
    }

    /// Sets the engine up for an export, and builds frame 0 to see what it holds. Nothing is drawn or carried over.
    fn survey(&mut self, document: &mut Document, moment: &Moment, settings: ExportSettings) -> Result<Frame> {
        if settings.supersample > MAX_SUPERSAMPLE {
            return Err(Diagnostic::error(format!("the limit of supersampling is {MAX_SUPERSAMPLE}")));
        }
        document.refuse_unread_defines()?;
        self.export = settings;
        self.builder.restart();
        let frame = self.build(document, moment, Extent::Unseen);
        self.export.listening = false;
        if let Some(record) = frame.iter().find_map(|frame| frame.records.first()) {
            let warning =
                Diagnostic::warning(format!("{} is not written, as an export skips `!record`", record.path.display()));
            self.warn(&warning.at(record.node.location()).hint("`fragloom run --offscreen --lockstep` writes it"));
        }
        frame
    }
}

fn is_date(uniform: &Uniform) -> bool {
    uniform.used && uniform.meaning == Meaning::Fact(Fact::Date)
}

fn given_sound(document: &Document, export: &Export, to: &Destination) -> Result<Option<Arc<Clip>>> {
    let Sound::File(path) = &export.sound else { return Ok(None) };
    if !to.holds_sound() {
        return Err(unwritable(&export.output, "its format has no sound"));
    }
    let clip = Clip::open(&document.options.files, path)?;
    let silent = || Diagnostic::error(format!("{} has no sound", path.display()));
    clip.has_sound().then(|| Some(Arc::new(clip))).ok_or_else(silent)
}

/// The scene's, else that of the first video, else `usual`.
fn own_rate(document: &Document, frame: &Frame, usual: f64, to: &Destination) -> Result<Rate> {
    let (is_open, is_gif) = (document.fps().is_none(), matches!(to.format, OutputFormat::Video(Container::Gif)));
    let video = frame.clips.iter().filter(|clip| is_open && !clip.is_sequence()).find_map(|clip| clip.video());
    let fps = if is_gif && is_open { usual.min(Container::GIF_FPS) } else { usual };
    let unfit = || Diagnostic::error(format!("{fps:?} frames a second is outside the limits of 0.001 and 100000"));
    video.map(|video| video.rate).or(Rate::from_fps(fps)).ok_or_else(unfit)
}
