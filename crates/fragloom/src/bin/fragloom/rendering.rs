//! What `render` and `job` share: the file, how it is drawn, and how it is written.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use fragloom::{
    Document, Engine, Export, Files, Hdr, MAX_SUPERSAMPLE, Options, Rate, Result, Shutter, Sound, Span, Take,
};
use jiff::tz::TimeZone;
use jiff::{Timestamp, Zoned, civil};

use crate::arguments::{self, DocumentArguments, EngineArguments};
use crate::watchdog::{self, Patience};

#[derive(Args)]
pub struct Rendering {
    /// A scene or a shader
    pub file: PathBuf,
    /// Frames a second, such as 30 or 30000/1001 [default: the scene's, else the first video's, else 60]
    #[arg(long)]
    fps: Option<Rate>,
    /// The frame to draw or to start at, from 0
    #[arg(long, value_name = "N", group = "start")]
    frame: Option<u64>,
    /// The time to draw or to start at, in seconds or as 1:30
    #[arg(long, value_name = "T", group = "start", value_parser = arguments::seconds)]
    time: Option<f64>,
    /// The frames from A up to, but without, B
    #[arg(long, value_name = "A..B", groups = ["start", "length"], value_parser = frames)]
    frames: Option<[u64; 2]>,
    /// The length [default: that of the first video or sound, else 10 seconds]
    #[arg(long, value_name = "T", group = "length", value_parser = duration)]
    duration: Option<f64>,
    /// The date and time of frame 0, such as 2030-01-31T18:00; in UTC unless it has an offset [default: now]
    #[arg(long, value_parser = date)]
    date: Option<Zoned>,
    /// Stop with an error if a frame takes longer than this many seconds to draw
    #[arg(long, value_name = "T", value_parser = arguments::time_limit)]
    frame_limit: Option<Duration>,
    /// Antialias by running each shader N by N times a pixel
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_SUPERSAMPLE)))]
    supersample: Option<u32>,
    /// Blur motion, with the shutter open for this many degrees of each frame's 360
    #[arg(long, value_name = "ANGLE")]
    shutter: Option<f64>,
    /// The moments that are drawn while the shutter is open
    #[arg(long, value_name = "N", requires = "shutter", default_value_t = Shutter::USUAL_SAMPLES)]
    shutter_samples: u32,
    /// Make a seamless loop, by fading the end into the start for this many seconds
    #[arg(long = "loop", value_name = "T", value_parser = duration)]
    loop_fade: Option<f64>,
    /// Hide the bands of 8 bits with fine noise
    #[arg(long)]
    dither: bool,
    /// Bits a channel, for PNG, TIFF and raw frames. 8 holds for video too [default: the input's, but 8 for raw frames]
    #[arg(long, value_name = "BITS", value_parser = ["8", "16"])]
    depth: Option<String>,
    /// Write HDR video with this curve, and keep the range of HDR footage
    #[arg(long, value_name = "CURVE", value_parser = ["pq", "hlg"])]
    hdr: Option<String>,
    /// Leave out the input's metadata, chapters, credit and other tracks
    #[arg(long)]
    strip: bool,
    /// JPEG quality, from 1 to 100 [default: 90]
    #[arg(long, value_name = "Q", value_parser = clap::value_parser!(u8).range(1..=100))]
    quality: Option<u8>,
    /// A video codec or encoder of ffmpeg's, such as hevc, prores or h264_nvenc
    #[arg(long, value_name = "NAME")]
    codec: Option<String>,
    /// A pixel format of ffmpeg's, such as yuv444p or yuv420p10le
    #[arg(long, value_name = "NAME")]
    pixfmt: Option<String>,
    /// Set an option of the video encoder, as in -E crf=23 -E preset=fast
    #[arg(short = 'E', long, value_name = "NAME=VALUE", value_parser = encoder_option)]
    encoder: Vec<(String, String)>,
    /// The soundtrack [default: a scene's mix; mainSound, else the first sound input, else a video input's sound]
    #[arg(long, value_name = "FILE")]
    sound: Option<PathBuf>,
    /// Leave the soundtrack out
    #[arg(long, conflicts_with = "sound")]
    no_sound: bool,
    /// Keep the frames of a sequence that this same render has made already
    #[arg(long)]
    resume: bool,
    /// Make the video from a finished sequence, such as frame%04d.png, in place of drawing
    #[arg(long, value_name = "NAME")]
    from_frames: Option<PathBuf>,
    #[command(flatten)]
    document: DocumentArguments,
    #[command(flatten)]
    pub engine: EngineArguments,
}

impl Rendering {
    pub fn open(&self, files: &Files) -> Result<(Document, Engine)> {
        Ok((Document::open(&self.file, &self.options(files))?, self.start_engine()?))
    }

    pub fn options(&self, files: &Files) -> Options {
        Options { files: files.clone(), ..self.document.options() }
    }

    pub fn start_engine(&self) -> Result<Engine> {
        watchdog::start(std::slice::from_ref(&self.file), Patience::Stepped { limit: self.frame_limit });
        let mut engine = self.engine.engine()?;
        engine.on_message(crate::report::message_aside);
        Ok(engine)
    }

    pub fn take(&self) -> Take {
        let first = self.frame.or(self.frames.map(|[first, _]| first));
        Take {
            rate: self.fps,
            date: self.date.clone(),
            start: first.map(Span::Frames).or(self.time.map(Span::Seconds)),
            length: self.frames.map(|[first, end]| Span::Frames(end - first)).or(self.duration.map(Span::Seconds)),
            supersample: self.supersample.unwrap_or(1),
            shutter: self.shutter.map(|angle| Shutter { angle, samples: self.shutter_samples }),
            dither: self.dither,
            alpha: self.document.alpha,
        }
    }

    pub fn export(&self, output: PathBuf) -> Export {
        Export {
            output,
            take: self.take(),
            deep: self.depth.as_deref() == Some("16"),
            shallow: self.depth.as_deref() == Some("8"),
            hdr: self.hdr.as_ref().map(|curve| if curve == "pq" { Hdr::Pq } else { Hdr::Hlg }),
            y4m: false,
            strip: self.strip,
            loop_fade: self.loop_fade,
            quality: self.quality,
            codec: self.codec.clone(),
            pixel_format: self.pixfmt.clone(),
            encoder: self.encoder.clone(),
            sound: if self.no_sound { Sound::Silent } else { self.sound.clone().map_or(Sound::Own, Sound::File) },
            resume: self.resume,
            from_frames: self.from_frames.clone(),
        }
    }
}

fn frames(text: &str) -> Result<[u64; 2], &'static str> {
    let number = |text: &str| text.trim().parse().ok();
    let range = text
        .split_once("..")
        .and_then(|(first, end)| Some([if first.is_empty() { 0 } else { number(first)? }, number(end)?]));
    range.filter(|[first, end]| first < end).ok_or("expected A..B with A below B; frame B is left out")
}

fn duration(text: &str) -> Result<f64, &'static str> {
    Some(arguments::seconds(text)?).filter(|seconds| *seconds > 0.0).ok_or("expected a length above 0")
}

/// The machine's own time zone is never used, so that every machine of a farm agrees.
fn date(text: &str) -> Result<Zoned, &'static str> {
    let with_offset = || {
        let offset = jiff::fmt::temporal::Pieces::parse(text).ok()?.to_numeric_offset()?;
        Some(text.parse::<Timestamp>().ok()?.to_zoned(TimeZone::fixed(offset)))
    };
    let in_utc = || text.parse::<civil::DateTime>().ok()?.to_zoned(TimeZone::UTC).ok();
    with_offset()
        .or_else(in_utc)
        .ok_or("expected a date such as 2030-01-31, 2030-01-31T18:00 or 2030-01-31T18:00+01:00")
}

fn encoder_option(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned())).ok_or("expected NAME=VALUE")
}
