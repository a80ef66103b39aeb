//! A clip from a pipe, which is read once, from start to end.

use std::collections::VecDeque;
use std::io::{Read, Write};
use std::path::Path;
use std::process::ChildStdin;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

use fragloom_base::{Diagnostic, Files, Result};
use tempfile::NamedTempFile;

use super::probe::report_on;
use super::report::Report;
use super::timeline::Timeline;
use super::{Clip, Coded, Extras, Flaws, Planes, Source, Video, reading};
use crate::Rate;
use crate::encode::arguments_to_set_aside;
use crate::ffmpeg::{Call, Process};

const NAME: &str = "standard input";
const CHUNK_BYTES: usize = 1 << 20;
/// What ffprobe reads is held until it can be decoded. A format whose header comes last would be held whole.
const MAX_HEAD_BYTES: usize = 256 << 20;
const FRAMES_AHEAD: usize = 4;
/// A stream that claims more has no steady rate.
const MAX_FPS: f64 = 240.0;
const USUAL_FPS: f64 = 60.0;

/// What must be told of frames that come with no header.
#[derive(Clone, Debug)]
pub struct RawFrames {
    pub size: [u32; 2],
    /// ffmpeg's name.
    pub pixel_format: String,
    pub rate: Option<Rate>,
}

/// What ffmpeg reads from. Taking it away ends the stream early.
type Inlet = Arc<Mutex<Option<ChildStdin>>>;

pub(super) struct Stream {
    pub coded: Coded,
    inlet: Inlet,
    state: Mutex<State>,
    /// The other tracks, as far as the stream has been read.
    set_aside: Option<NamedTempFile>,
}

struct State {
    coming: Receiver<Planes>,
    /// The last two frames, and how many there have been.
    latest: VecDeque<Planes>,
    count: usize,
    /// None once it has ended.
    process: Option<Process>,
}

impl Clip {
    /// Leaves it in `files` as the [`Self::PIPE`], once the stream's header has come.
    pub fn open_pipe(files: &Files, input: impl Read + Send + 'static, raw: Option<&RawFrames>) -> Result<()> {
        Self::from_stream(input, raw).map(|clip| files.leave_decoded(Path::new(Self::PIPE), Arc::new(clip)))
    }

    fn from_stream(mut input: impl Read + Send + 'static, raw: Option<&RawFrames>) -> Result<Self> {
        let name = Path::new(NAME);
        let refuse = |cause: &str| Diagnostic::error(format!("{}: {cause}", reading(name)));
        let (report, head) = probe(&mut input, raw)?;
        let entry = report.stream("video").ok_or_else(|| refuse("it holds no video"))?;
        let (coded, layout) = Coded::of(&report, entry, None).map_err(|cause| refuse(&cause))?;
        let rate = entry.number::<Rate>("r_frame_rate").filter(|rate| raw.is_some() || rate.fps() <= MAX_FPS);
        let (rate, size, extras) = (rate.unwrap_or_else(usual_rate), coded.framing.size, Extras::of(&report));

        let filters = format!("setpts=PTS-STARTPTS,{}fps={rate},{}", coded.framing.filters, layout.filters(size));
        let mut call = piped(coded.prepare(Call::ffmpeg(reading(name))), raw).args(coded.raw_output(&filters));
        let others = arguments_to_set_aside(&extras);
        let set_aside = (!others.is_empty()).then(NamedTempFile::new).transpose();
        let set_aside = set_aside.map_err(|cause| refuse(&format!("no temporary file for its sound: {cause}")))?;
        if let Some(file) = &set_aside {
            call = call.args(others).file(file.path());
        }
        let flaws = Arc::new(Flaws::default());
        let noted = Arc::clone(&flaws);
        let (process, inlet, mut pipe) = call.sheltered().converse(move |line| {
            noted.note_damage(None, line);
            false
        })?;

        let (inlet, (sender, coming)) = (Arc::new(Mutex::new(Some(inlet))), mpsc::sync_channel(FRAMES_AHEAD));
        let (pumped, own_layout) = (Arc::clone(&inlet), layout.clone());
        thread::spawn(move || pump(head, input, &pumped));
        thread::spawn(move || while own_layout.read(size, &mut pipe).is_ok_and(|frame| sender.send(frame).is_ok()) {});

        let state = Mutex::new(State { coming, latest: VecDeque::new(), count: 0, process: Some(process) });
        let (timeline, source) = (Timeline::endless(rate), Source::Stream(Stream { coded, inlet, state, set_aside }));
        let start = entry.number::<f64>("start_time").zip(report.format().number::<f64>("start_time"));
        let (lead_in, duration) = (start.map_or(0.0, |(picture, file)| picture - file), timeline.duration());
        let video = Video { size, rate, layout, timeline, source };
        Ok(Self { lead_in, extras, flaws, ..Self::new(name, Some(video), duration) })
    }

    /// Whether it comes from a pipe, so that its length is not known.
    pub fn is_stream(&self) -> bool {
        self.stream().is_some()
    }

    /// Whether a pipe ends before this time. It waits to see, and lets go of the frames before.
    pub fn ends_by(&self, time: f64) -> Result<bool> {
        let Some((stream, video)) = self.stream().zip(self.video()) else { return Ok(false) };
        let frame = crate::Playback::default().cue(video, time).frame;
        Ok(stream.read_to(frame)?.count <= frame)
    }

    /// A pipe's other tracks, as a file. This ends it.
    pub(crate) fn set_aside(&self) -> Result<Option<Self>> {
        let Some((stream, file)) = self.stream().and_then(|it| Some((it, it.set_aside.as_ref()?))) else {
            return Ok(None);
        };
        // The lock may be held by a write, which ends only as frames are taken.
        let inlet = Arc::clone(&stream.inlet);
        thread::spawn(move || locked(&inlet).take());
        drop(stream.read_to(usize::MAX)?);
        let report = report_on(file.path(), &self.name)?;
        let lead_in = self.lead_in - report.format().number("start_time").unwrap_or(0.0);
        let (location, extras) = (file.path().to_owned(), Extras::of(&report));
        Ok(Some(Self { location, lead_in, extras, ..Self::new(&self.name, None, self.duration) }))
    }

    fn stream(&self) -> Option<&Stream> {
        if let Source::Stream(stream) = &self.video.as_ref()?.source { Some(stream) } else { None }
    }
}

impl Stream {
    /// After the end, the last one is held.
    pub fn frame(&self, frame: usize) -> Result<Planes> {
        let state = self.read_to(frame)?;
        let back = state.count.saturating_sub(frame + 1);
        let cause = if state.count == 0 { "it has no frames" } else { "it can only be played forwards" };
        let gone = || Diagnostic::error(format!("{}: {cause}", reading(Path::new(NAME))));
        state.latest.get(back).cloned().ok_or_else(gone)
    }

    fn read_to(&self, frame: usize) -> Result<MutexGuard<'_, State>> {
        let mut state = locked(&self.state);
        while state.count <= frame {
            let Ok(next) = state.coming.recv() else {
                state.process.take().map(|mut process| process.finish()).transpose()?;
                break;
            };
            state.latest.truncate(1);
            state.latest.push_front(next);
            state.count += 1;
        }
        Ok(state)
    }
}

fn usual_rate() -> Rate {
    Rate::from_fps(USUAL_FPS).expect("it is within the limits")
}

fn piped(call: Call, raw: Option<&RawFrames>) -> Call {
    let Some(RawFrames { size: [width, height], pixel_format, rate }) = raw else { return call.piped_input() };
    let (size, rate) = (format!("{width}x{height}"), rate.unwrap_or_else(usual_rate).to_string());
    call.args([
        "-f",
        "rawvideo",
        "-pixel_format",
        pixel_format,
        "-video_size",
        &size,
        "-framerate",
        &rate,
        "-i",
        "pipe:0",
    ])
}

/// Also gives the bytes that it took.
fn probe(input: &mut impl Read, raw: Option<&RawFrames>) -> Result<(Report, Vec<u8>)> {
    let context = reading(Path::new(NAME));
    let (mut process, mut inlet, pipe) = piped(Report::call_for_headers(context.clone()), raw).converse(|_| false)?;
    let report = thread::spawn(|| Report::read(pipe));
    let (mut head, mut chunk) = (Vec::new(), vec![0; CHUNK_BYTES]);
    while head.len() < MAX_HEAD_BYTES {
        let count = input.read(&mut chunk).map_err(|cause| Diagnostic::error(format!("{context}: {cause}")))?;
        head.extend_from_slice(&chunk[..count]);
        if count == 0 || inlet.write_all(&chunk[..count]).is_err() {
            break;
        }
    }
    drop(inlet);
    if head.is_empty() {
        return Err(Diagnostic::error(format!("{context}: it is empty")));
    }
    let hint = "frames with no header need `--raw`, and an MP4 or a MOV in a pipe needs its index at the front";
    let (ended, report) = (process.finish(), report.join().unwrap_or_default());
    match ended {
        Ok(lines) if lines.iter().any(|line| line.contains("partial file")) => Err(process.error("cannot seek", &[])),
        ended => ended.map(|_| (report, head)),
    }
    .map_err(|error| error.hint(hint))
}

fn pump(mut chunk: Vec<u8>, mut input: impl Read, inlet: &Inlet) {
    let mut count = chunk.len();
    while count > 0 && locked(inlet).as_mut().is_some_and(|inlet| inlet.write_all(&chunk[..count]).is_ok()) {
        chunk.resize(CHUNK_BYTES, 0);
        chunk.shrink_to_fit();
        count = input.read(&mut chunk).unwrap_or(0);
    }
    locked(inlet).take();
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
