//! The files that `!record` nodes write.

use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};

use fragloom_base::{Diagnostic, Files, Location, Result};
use fragloom_graph::{Depth, Encoding, Record, RecordKind};
use fragloom_media::{PictureFormat, PictureOptions, Rate, VideoOptions, VideoWriter, unwritable, write_picture};
use rustc_hash::{FxHashMap, FxHashSet};

use super::renderer::Renderer;
use super::stream::Arriving;
use crate::Moment;
use crate::output::{beside_any_earlier, refuse_input, unknown_format};

/// A video is ended when no `!record` has named it for this many seconds.
const IDLE_SECONDS: f64 = 10.0;
const MAX_OPEN_VIDEOS: usize = 16;

#[derive(Default)]
pub struct Records {
    /// Whether frames are dropped when an encoder is behind.
    pub live: bool,
    /// A file is written once in a run.
    written: FxHashSet<PathBuf>,
    videos: FxHashMap<PathBuf, Video>,
    /// Files that are being ended, which takes too long for a frame to wait.
    ending: Vec<JoinHandle<Result<()>>>,
    pub warnings: Vec<Diagnostic>,
}

struct Video {
    writer: VideoWriter,
    location: Option<Location>,
    rate: Rate,
    /// The run's time at its first frame and at its latest.
    start: f64,
    latest: f64,
    /// The latest frame and its number. It is handed on when the next has been started.
    arriving: Option<(u64, Arriving)>,
}

impl Records {
    /// The records that have something to write on this frame, each with the pixels that it needs.
    pub fn due<'a>(&self, records: &'a [Record], files: &Files) -> Result<Vec<(&'a Record, Encoding)>> {
        let mut named = FxHashSet::default();
        let is_due = |record: &&'a Record| !self.written.contains(&record.path) && named.insert(&record.path);
        let encoded = |record: &'a Record| match self.videos.contains_key(&record.path) {
            true => encoding(record),
            false => refuse_input(&record.path, files).and_then(|()| encoding(record)),
        };
        let with_encoding = |record| Ok((record, encoded(record).map_err(|error| error.at(record.node.location()))?));
        records.iter().filter(is_due).map(with_encoding).collect()
    }

    pub fn write(
        &mut self,
        record: &Record,
        arriving: Arriving,
        moment: &Moment,
        renderer: &mut Renderer,
    ) -> Result<()> {
        let outcome = match &record.kind {
            &RecordKind::Picture { quality } => {
                self.written.insert(record.path.clone());
                let (path, location, picture) =
                    (record.path.clone(), record.node.location(), renderer.receive(arriving)?);
                let options = PictureOptions { alpha: record.alpha, quality };
                let write = move || write_picture(&path, &picture, &options).map_err(|error| error.at(location));
                if !self.live || self.ending.len() >= MAX_OPEN_VIDEOS {
                    return write();
                }
                self.ending.push(thread::spawn(write));
                Ok(())
            }
            RecordKind::Video { options, limit } => self
                .open(record, options, moment)
                .and_then(|()| self.add_frame(&record.path, arriving, *limit, moment.time, renderer))
                .inspect_err(|_| {
                    // If the fault is the device's, the frames so far can still be kept.
                    if renderer.finish().is_ok() {
                        self.videos.remove(&record.path);
                    }
                    // A live run carries on, and must not start the encoder again on every frame.
                    self.written.insert(record.path.clone());
                }),
        };
        outcome.map_err(|error| error.at(record.node.location()))
    }

    fn open(&mut self, record: &Record, options: &VideoOptions, moment: &Moment) -> Result<()> {
        if self.videos.contains_key(&record.path) {
            return Ok(());
        }
        if self.videos.values().filter(|video| video.latest == moment.time).count() >= MAX_OPEN_VIDEOS {
            return Err(unwritable(&record.path, format!("the limit is {MAX_OPEN_VIDEOS} videos at a time")));
        }
        let rate =
            Rate::from_fps(moment.fps).ok_or_else(|| unwritable(&record.path, "no video has this frame rate"))?;
        let (size, location) = (record.image.size(), record.node.location());
        let mut writer = VideoWriter::create(&record.path, size.x, size.y, rate, options)?;
        self.warnings.extend(writer.take_warnings().into_iter().map(|warning| warning.at(location.clone())));
        let video = Video { writer, location, rate, start: moment.time, latest: moment.time, arriving: None };
        self.videos.insert(record.path.clone(), video);
        Ok(())
    }

    fn add_frame(
        &mut self,
        path: &Path,
        arriving: Arriving,
        limit: Option<f64>,
        time: f64,
        renderer: &mut Renderer,
    ) -> Result<()> {
        let video = self.videos.get_mut(path).expect("it has been opened");
        // When a live run starts again, its video goes on.
        if time < video.latest {
            video.start -= video.latest - time + video.rate.time_of(1);
        }
        video.latest = time;
        let frames_in = |seconds: f64| (seconds * video.rate.fps()).round() as u64;
        let (number, length) = (frames_in(time - video.start), limit.map_or(u64::MAX, frames_in));
        let previous = video.arriving.replace((number.min(length.saturating_sub(1)), arriving));
        if let Some((number, arriving)) = previous {
            let add = if self.live { VideoWriter::offer } else { VideoWriter::write };
            add(&mut video.writer, number, renderer.receive(arriving)?)?;
        }
        if number + 1 >= length { self.end(path, renderer) } else { Ok(()) }
    }

    /// Ends the videos that are no longer named, and reports what went wrong with any that have ended.
    pub fn tidy(&mut self, time: f64, renderer: &mut Renderer) -> Result<()> {
        let is_crowded = self.videos.len() > MAX_OPEN_VIDEOS;
        let is_idle = |video: &Video| (time - video.latest).abs() > if is_crowded { 0.0 } else { IDLE_SECONDS };
        let idle: Vec<_> =
            self.videos.iter().filter(|(_, video)| is_idle(video)).map(|(path, _)| path.clone()).collect();
        idle.iter().try_for_each(|path| self.end(path, renderer))?;
        self.ending.extract_if(.., |ending| ending.is_finished()).try_for_each(join)
    }

    /// Ends every video, even if one fails, and waits until they are on disk.
    pub fn finish(&mut self, renderer: &mut Renderer) -> Result<()> {
        let open: Vec<_> = self.videos.keys().cloned().collect();
        let ended: Vec<_> = open.iter().map(|path| self.end(path, renderer)).collect();
        ended.into_iter().chain(self.ending.drain(..).map(join)).fold(Ok(()), Result::and)
    }

    fn end(&mut self, path: &Path, renderer: &mut Renderer) -> Result<()> {
        self.written.insert(path.to_owned());
        let Some(Video { mut writer, location, arriving: Some((number, last)), .. }) = self.videos.remove(path) else {
            return Ok(());
        };
        // A device that is lost takes only the last frame with it.
        let last = renderer.receive(last).inspect_err(|_| writer.rename(&beside_any_earlier(path)));
        let fault = last.as_ref().err().cloned();
        let end = move || {
            let added = last.map_or(Ok(()), |last| writer.write(number, last));
            added.and_then(|()| writer.finish(None)).map_err(|error| error.at(location))
        };
        self.ending.push(thread::spawn(end));
        fault.map_or(Ok(()), Err)
    }
}

impl Drop for Records {
    // A video that was whole before something else failed is not lost.
    fn drop(&mut self) {
        self.ending.drain(..).for_each(|ending| drop(ending.join()));
    }
}

fn join(ending: JoinHandle<Result<()>>) -> Result<()> {
    ending.join().unwrap_or_else(|panic| resume_unwind(panic))
}

fn encoding(record: &Record) -> Result<Encoding> {
    if let RecordKind::Video { options, .. } = &record.kind {
        let depth = if VideoWriter::is_deep(&record.path, options)? { Depth::U16 } else { Depth::U8 };
        return Ok(Encoding { depth, alpha: record.alpha });
    }
    let format = PictureFormat::of(&record.path).ok_or_else(|| unknown_format(&record.path))?;
    let depth = if format.holds_floats() { Depth::F32 } else { Depth::U8 };
    Ok(Encoding { depth, alpha: record.alpha && format.holds_alpha() })
}
