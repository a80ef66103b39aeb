//! A range of frames, in order.

use std::ops::Range;
use std::process::ChildStdout;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use fragloom_base::{Diagnostic, Result};

use super::{Clip, Coded, Planes, Source, Video, reading};
use crate::ffmpeg::{Call, Process};

/// Logs each frame's stamp, which raw video does not carry.
const LOG_STAMPS: &str = r"metadata=add:key=fragloom:value=1,metadata=print:key=fragloom:direct=1:file='pipe\:2'";
/// A stamp is logged before its frame is written, so this wait ends only if its line was garbled.
const STAMP_WAIT: Duration = Duration::from_secs(10);

/// What H.264's decoder says of a sound file, when it starts at a key frame that others reach back past.
const AFTER_A_SEEK: [&str; 4] = ["mmco:", "reference picture missing", "Missing reference", "co located POCs"];

pub(super) struct Decoder<'a> {
    pub first: usize,
    /// The frames still to come.
    pub frames: Range<usize>,
    decode: Box<dyn FnMut(usize) -> Result<Planes> + 'a>,
}

impl<'a> Decoder<'a> {
    pub fn start(clip: &'a Clip, video: &'a Video, frames: Range<usize>) -> Result<Self> {
        let decode: Box<dyn FnMut(usize) -> Result<Planes>> = match &video.source {
            Source::File(coded) => {
                let mut run = Run::start(clip, video, coded, &frames)?;
                Box::new(move |frame| run.frame(video, frame))
            }
            Source::Animation(animation) => {
                let mut pictures = animation.frames(&clip.name)?.skip(frames.start);
                let lost = || Err(Diagnostic::error(format!("{}: it ends early", reading(&clip.name))));
                Box::new(move |_| Ok(video.layout.planes_of(pictures.next().unwrap_or_else(lost)?.0)))
            }
            Source::Sequence(sequence) => Box::new(|frame| sequence.frame(video, frame)),
            Source::Stream(_) => unreachable!("a stream decodes ahead by itself"),
        };
        Ok(Self { first: frames.start, frames, decode })
    }

    pub fn next(&mut self) -> Result<(usize, Planes)> {
        let frame = self.frames.next().expect("only a frame of the range is asked for");
        Ok((frame, (self.decode)(frame)?))
    }
}

/// One run of ffmpeg.
struct Run {
    process: Process,
    pipe: ChildStdout,
    stamps: Receiver<i64>,
    /// The frame given last. It stands in for one that the file lists and ffmpeg does not yield.
    shown: Option<(i64, Planes)>,
    /// A frame that has been read and is not due yet. Each has its stamp.
    early: Option<(i64, Planes)>,
    ended: bool,
}

impl Run {
    /// Returns when the first frame has been decoded.
    fn start(clip: &Clip, video: &Video, coded: &Coded, frames: &Range<usize>) -> Result<Self> {
        // A frame is deinterlaced with the help of those on either side.
        let (timeline, margin) = (&video.timeline, usize::from(coded.framing.is_interlaced));
        let (first, end) = (frames.start.saturating_sub(margin), frames.end + margin);
        let key = timeline.key_at_or_before(first);
        // A seek can land too late, and a damaged frame needs the one before it: each try begins further back.
        let earlier_key = timeline.key_at_or_before(key.saturating_sub(1));
        let tries = [
            (timeline.indexed && key > 0).then_some((first, Some(timeline.file_time_of(first)))),
            (key == 0).then_some((first, None)),
            (key > 0).then_some((first, Some(timeline.file_time_of(key) - 1.0))),
            (earlier_key > 0).then_some((earlier_key, Some(timeline.file_time_of(earlier_key) - 1.0))),
        ];
        for (from, seek) in tries.into_iter().flatten() {
            let mut run = Self::spawn(clip, video, coded, from..end, seek)?;
            if run.catch_up(video, first)? {
                return Ok(run);
            }
        }
        Self::spawn(clip, video, coded, 0..end, None)
    }

    fn spawn(clip: &Clip, video: &Video, coded: &Coded, frames: Range<usize>, seek: Option<f64>) -> Result<Self> {
        let timeline = &video.timeline;
        let mut call = Call::ffmpeg(reading(&clip.name)).args(["-copyts"]);
        if let Some(time) = seek {
            call = call.args(["-noaccurate_seek", "-seek_timestamp", "1", "-ss", &format!("{time:.6}")]);
        }
        if timeline.counted {
            // A new set of filters, as for a change of size, would count from 0 again.
            call = call.args(["-reinit_filter", "0"]);
        }
        let count = if timeline.counted { "setpts=N," } else { "" };
        let start = timeline.stamp_of(frames.start).unwrap_or_default();
        let end = timeline.stamp_of(frames.end).map(|end| format!(":end_pts={end}")).unwrap_or_default();
        let (framing, convert) = (&coded.framing.filters, video.layout.filters(video.size));
        let filters = format!("{count}trim=start_pts={start}{end},{LOG_STAMPS},{framing}{convert}");

        let ((sender, stamps), flaws) = (mpsc::channel(), Arc::clone(&clip.flaws));
        let (seconds_at, mut latest) = (timeline.clock(), seek.is_none().then_some(0.0));
        let claim = move |line: &str| {
            if let Some(stamp) = logged_stamp(line) {
                latest = Some(seconds_at(stamp));
                return sender.send(stamp).is_ok();
            }
            let is_harmless = seek.is_some() && AFTER_A_SEEK.iter().any(|sign| line.contains(sign));
            // Only the decoder's and the demuxer's lines start with a name. Until the first frame, a seek makes many.
            if latest.is_some() && line.starts_with('[') && !is_harmless && !line.contains("out#") {
                flaws.note_damage(latest, line);
            }
            line == "fragloom=1"
        };
        let (process, pipe) = coded.prepare(call).input(&clip.location).args(coded.raw_output(&filters)).read(claim)?;
        Ok(Self { process, pipe, stamps, shown: None, early: None, ended: false })
    }

    fn frame(&mut self, video: &Video, frame: usize) -> Result<Planes> {
        self.catch_up(video, frame)?;
        let planes = self.shown.as_ref().map(|(_, planes)| planes).or(self.early.as_ref().map(|(_, planes)| planes));
        planes.cloned().ok_or_else(|| self.process.error("could decode no frame of it", &[]))
    }

    /// Reads up to a frame, and says whether there is one to show.
    fn catch_up(&mut self, video: &Video, frame: usize) -> Result<bool> {
        let due = video.timeline.stamp_of(frame).unwrap_or(i64::MAX);
        while self.shown.as_ref().is_none_or(|(stamp, _)| *stamp < due) {
            if self.early.is_none() && !self.ended {
                self.early = self.read(video)?;
            }
            let Some(next) = self.early.take_if(|(stamp, _)| *stamp <= due) else { break };
            self.shown = Some(next);
        }
        Ok(self.shown.is_some())
    }

    fn read(&mut self, video: &Video) -> Result<Option<(i64, Planes)>> {
        let Ok(planes) = video.layout.read(video.size, &mut self.pipe) else {
            self.ended = true;
            return self.process.finish().map(|_| None);
        };
        let stamp = self.stamps.recv_timeout(STAMP_WAIT).map_err(|_| self.process.error("lost a frame's time", &[]))?;
        Ok(Some((stamp, planes)))
    }
}

/// Reads `frame:3 pts:1536 pts_time:0.1`.
fn logged_stamp(line: &str) -> Option<i64> {
    let stamp = line.split_once("frame:")?.1.split_once(" pts:")?.1.split_whitespace().next()?;
    Some(stamp.parse().unwrap_or(i64::MIN))
}
