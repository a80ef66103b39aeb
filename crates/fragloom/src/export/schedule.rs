//! Settling an export's defaults from what its document holds.

use std::ops::Range;
use std::sync::Arc;

use fragloom_base::output::unwritable;
use fragloom_base::{Diagnostic, Result};
use fragloom_dialects::{Fact, Meaning, Uniform};
use fragloom_graph::Encoding;
use fragloom_media::{Clip, Container, Destination, OutputFormat, Rate};
use fragloom_nodes::{ExportSettings, Frame, SoundShader};
use jiff::Zoned;

use super::{Export, MAX_SUPERSAMPLE, Sound, Span, date_of_sequence};
use crate::join::Join;
use crate::output::encoding;
use crate::{Clock, Document, Engine, Extent, Moment};

const DEFAULT_SECONDS: f64 = 10.0;
/// As much as Shadertoy renders.
const SOUND_SECONDS: f64 = 180.0;
/// `iFrame` is an `int`.
const MAX_FRAMES: u64 = i32::MAX as u64;

pub struct Schedule {
    pub rate: Rate,
    pub frames: Range<u64>,
    pub clock: Clock,
    pub encoding: Encoding,
    /// Whether the frames go to one video file.
    pub is_video: bool,
    pub is_sequence: bool,
    pub(super) voice: Option<Voice>,
    /// The length in seconds, if it was not given in frames.
    pub(super) seconds: Option<f64>,
    /// Whether the scene, or a shader of its first frame, reads the date.
    pub(super) reads_date: bool,
}

pub(super) enum Voice {
    Shader(SoundShader),
    Clip(Arc<Clip>),
    Join(Join),
}

impl Engine {
    pub(super) fn settle(&mut self, document: &mut Document, export: &Export, to: &Destination) -> Result<Schedule> {
        let (Export { take, output, .. }, encoding) = (export, encoding(to)?);
        let sound = match &export.sound {
            Sound::File(_) if !to.holds_sound() => return Err(unwritable(output, "its format has no sound")),
            Sound::File(path) => Some(Arc::new(Clip::open(&document.options.files, path)?)),
            _ => None,
        };
        if let Some(silent) = sound.as_ref().filter(|clip| !clip.has_sound()) {
            return Err(Diagnostic::error(format!("{} has no sound", silent.name().display())));
        }
        let start = take.date.clone().or_else(|| date_of_sequence(export.resume.then_some(output)?));
        let own_clock = Clock { start: start.unwrap_or_else(Zoned::now), ..document.clock(take.rate.map(Rate::fps)) };
        let listens = to.holds_sound() && export.sound == Sound::Own;
        let settings = ExportSettings { supersample: take.supersample, listening: listens };
        let (is_still, is_sound) =
            (matches!(to.format, OutputFormat::Picture(..)), matches!(to.format, OutputFormat::Sound));
        let mut frame = self.survey(document, &own_clock.at(0), settings)?;
        let join = document.join();
        let joined =
            Vec::from_iter(join.iter().flat_map(|join| join.clips()).flatten().map(|(clip, _)| Arc::clone(clip)));
        let joins_sounds = listens && joined.iter().any(|clip| clip.has_sound());
        frame.clips.splice(0..0, joined);

        let of_clip = frame.clips.iter().find_map(|clip| clip.video()).filter(|_| document.fps().is_none());
        let is_gif = matches!(to.format, OutputFormat::Video(Container::Gif));
        let fps =
            if is_gif && document.fps().is_none() { own_clock.fps.min(Container::GIF_FPS) } else { own_clock.fps };
        let unfit = || Diagnostic::error(format!("{fps:?} frames a second is outside the limits of 0.001 and 100000"));
        let rate = take.rate.or(of_clip.map(|video| video.rate)).or(Rate::from_fps(fps)).ok_or_else(unfit)?;
        let clock = Clock { fps: rate.fps(), ..own_clock };

        let videos = frame.clips.iter().filter(|clip| clip.video().is_some());
        let sounds = sound.iter().chain(frame.clips.iter().filter(|clip| clip.video().is_none()));
        let first_clip = videos.clone().chain(sounds.clone()).next();
        let own_length = join.map(Join::length).or(first_clip.map(|clip| clip.duration()));
        let heard = sounds.chain(videos).find(|clip| clip.has_sound()).filter(|_| listens || sound.is_some());
        let heard = join.filter(|_| joins_sounds).cloned().map(Voice::Join).or(heard.cloned().map(Voice::Clip));
        let voice = frame.sound.take().map(Voice::Shader).or(heard);
        let length = match take.length {
            Some(length) => length,
            None if is_sound => Span::Seconds(SOUND_SECONDS),
            None if is_still || take.start.is_some() => Span::Frames(1),
            None => Span::Seconds(own_length.unwrap_or(DEFAULT_SECONDS)),
        };
        let first = match take.start {
            Some(Span::Seconds(time)) => clock.frames_in(time),
            Some(Span::Frames(frame)) => frame,
            None => 0,
        };
        let (count, seconds) = match length {
            Span::Seconds(seconds) => (rate.frames_in(seconds), Some(seconds)),
            Span::Frames(count) => (count, None),
        };
        if count == 0 || first.saturating_add(count) > MAX_FRAMES {
            return Err(Diagnostic::error(format!("an export needs a frame, and the limit is frame {MAX_FRAMES}")));
        }
        if is_still && count > 1 {
            let error = unwritable(output, "a picture holds one frame");
            return Err(error.hint("for a sequence, put a number in its name, as in frame%04d.png"));
        }
        if take.alpha && !encoding.alpha {
            self.warn(&Diagnostic::warning(format!("{} cannot hold alpha, so it is over black", output.display())));
        }
        Ok(Schedule {
            rate,
            frames: first..first + count,
            clock,
            encoding,
            is_video: to.format.is_video(),
            is_sequence: matches!(to.format, OutputFormat::Sequence(..)),
            voice,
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
