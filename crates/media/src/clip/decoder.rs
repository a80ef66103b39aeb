//! One run of ffmpeg that gives a range of frames in order.

use std::io::Read;
use std::ops::Range;
use std::process::ChildStdout;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use fragloom_base::Result;

use super::{Clip, Video, reading};
use crate::ffmpeg::{Call, Process};

/// Logs each frame's stamp, which raw video does not carry.
const LOG_STAMPS: &str = r"metadata=add:key=fragloom:value=1,metadata=print:key=fragloom:direct=1:file='pipe\:2'";
/// A stamp is logged before its frame is written, so this wait ends only if its line was garbled.
const STAMP_WAIT: Duration = Duration::from_secs(10);

pub(super) type RawFrame = Arc<Vec<u8>>;

pub(super) struct Decoder {
    pub first: usize,
    /// The frames still to come.
    pub frames: Range<usize>,
    process: Process,
    pipe: ChildStdout,
    stamps: Receiver<i64>,
    /// The frame given last. It stands in for one that the file lists and ffmpeg does not yield.
    shown: Option<RawFrame>,
    /// A frame that has been read and is not due yet, with its stamp.
    early: Option<(i64, RawFrame)>,
    ended: bool,
}

impl Decoder {
    /// Returns when the first frame has been decoded.
    pub fn start(clip: &Clip, video: &Video, frames: Range<usize>) -> Result<Self> {
        let timeline = &video.timeline;
        let key = timeline.key_at_or_before(frames.start);
        // A seek can land too late, and a damaged frame needs the one before it: each try begins further back.
        let direct = (frames.start, Some(timeline.file_time_of(frames.start)));
        let earlier_key = timeline.key_at_or_before(key.saturating_sub(1));
        let tries = [
            (timeline.indexed && key > 0).then_some(direct),
            (key == 0).then_some((frames.start, None)),
            (key > 0).then_some((frames.start, Some(timeline.file_time_of(key) - 1.0))),
            (earlier_key > 0).then_some((earlier_key, Some(timeline.file_time_of(earlier_key) - 1.0))),
        ];
        for (from, seek) in tries.into_iter().flatten() {
            let mut decoder = Self::spawn(clip, video, frames.clone(), from, seek)?;
            if decoder.catch_up(video)? {
                return Ok(decoder);
            }
        }
        let mut decoder = Self::spawn(clip, video, frames, 0, None)?;
        decoder.catch_up(video)?;
        Ok(decoder)
    }

    fn spawn(clip: &Clip, video: &Video, frames: Range<usize>, from: usize, seek: Option<f64>) -> Result<Self> {
        let timeline = &video.timeline;
        let mut call = Call::ffmpeg(reading(&clip.name)).args(["-copyts"]);
        if let Some(time) = seek {
            call = call.args(["-noaccurate_seek", "-seek_timestamp", "1", "-ss", &format!("{time:.6}")]);
        }
        let count = if timeline.counted { "setpts=N," } else { "" };
        let start = timeline.stamp_of(from).unwrap_or_default();
        let end = timeline.stamp_of(frames.end).map(|end| format!(":end_pts={end}"));
        let convert = video.layout.filters(video.width, video.height);
        let filters = format!("{count}trim=start_pts={start}{},{LOG_STAMPS},{convert}", end.unwrap_or_default());
        let (sender, stamps) = mpsc::channel();
        let (process, pipe) = call
            .args(video.decoder.iter().flat_map(|decoder| ["-c:v", decoder]))
            .input(&clip.location)
            .args(["-map", &format!("0:{}", video.stream), "-vf", &filters, "-fps_mode", "passthrough"])
            .args(["-threads", "1", "-f", "rawvideo", "pipe:1"])
            .read(move |line| match logged_stamp(line) {
                Some(stamp) => sender.send(stamp).is_ok(),
                None => line == "fragloom=1",
            })?;
        Ok(Self { first: frames.start, frames, process, pipe, stamps, shown: None, early: None, ended: false })
    }

    pub fn next(&mut self, video: &Video) -> Result<(usize, RawFrame)> {
        self.catch_up(video)?;
        let raw = self.shown.as_ref().or(self.early.as_ref().map(|(_, raw)| raw)).cloned();
        let frame = self.frames.next().zip(raw);
        frame.ok_or_else(|| self.process.error("could decode no frame of it", &[]))
    }

    /// Reads up to the next frame of the range, and says whether there is one to show.
    fn catch_up(&mut self, video: &Video) -> Result<bool> {
        let due = video.timeline.stamp_of(self.frames.start).unwrap_or(i64::MAX);
        loop {
            if self.early.is_none() && !self.ended {
                self.early = self.read(video)?;
            }
            let Some((stamp, raw)) = self.early.take_if(|(stamp, _)| *stamp <= due) else { break };
            self.shown = Some(raw);
            if stamp == due {
                break;
            }
        }
        Ok(self.shown.is_some())
    }

    fn read(&mut self, video: &Video) -> Result<Option<(i64, RawFrame)>> {
        let size = video.layout.frame_bytes(video.width, video.height);
        let mut bytes = vec![0; size];
        if self.pipe.read_exact(&mut bytes).is_err() {
            self.ended = true;
            return self.process.finish().map(|_| None);
        }
        let stamp = self.stamps.recv_timeout(STAMP_WAIT).map_err(|_| self.process.error("lost a frame's time", &[]))?;
        Ok(Some((stamp, Arc::new(bytes))))
    }
}

/// Reads `frame:3 pts:1536 pts_time:0.1`.
fn logged_stamp(line: &str) -> Option<i64> {
    let stamp = line.split_once("frame:")?.1.split_once(" pts:")?.1.split_whitespace().next()?;
    Some(stamp.parse().unwrap_or(i64::MIN))
}
