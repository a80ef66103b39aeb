//! Where an export's frames go. Each kind is written on other threads, while the next frames are drawn.

use std::io::{self, ErrorKind, Write};
use std::panic::resume_unwind;
use std::sync::mpsc::{self, SyncSender};
use std::thread::{self, JoinHandle};

use fragloom_base::{Diagnostic, Files, Result};
use fragloom_media::{Picture, PictureOptions, PictureWriter, Soundtrack, VideoWriter};

use super::destination::Destination;
use super::{Export, Exported, Schedule};
use crate::output::{beside_any_earlier, refuse_input};

pub(super) struct Sink<'a> {
    destination: &'a Destination,
    export: &'a Export,
    schedule: &'a Schedule,
    files: Files,
    pictures: PictureWriter,
    /// These two start with the first frame, which gives the size.
    video: Option<VideoWriter>,
    raw: Option<RawOutput>,
    size: Option<[u32; 2]>,
    frames: u64,
}

impl<'a> Sink<'a> {
    pub fn new(destination: &'a Destination, export: &'a Export, schedule: &'a Schedule, files: Files) -> Self {
        let (pictures, video, raw, size, frames) = Default::default();
        Self { destination, export, schedule, files, pictures, video, raw, size, frames }
    }

    /// Whether an earlier run finished this frame. A file gets its name only when it is whole.
    pub fn has(&self, frame: u64) -> bool {
        let Destination::Sequence(pattern, _) = self.destination else { return false };
        self.export.resume && pattern.path(frame).metadata().is_ok_and(|file| file.is_file() && file.len() > 0)
    }

    pub fn add(&mut self, frame: u64, picture: Picture, mut warn: impl FnMut(&Diagnostic)) -> Result<()> {
        let size = [picture.width, picture.height];
        let is_new_size = *self.size.get_or_insert(size) != size;
        self.frames += 1;
        let path = match self.destination {
            Destination::Picture(path, _) | Destination::Sound(path) => path.clone(),
            Destination::Sequence(pattern, _) => pattern.path(frame),
            Destination::Raw if is_new_size => {
                return Err(unwritable_output(format!("the size changed at frame {frame}")));
            }
            Destination::Raw => return self.raw.get_or_insert_with(RawOutput::start).write(picture),
            Destination::Video(path, _, options) => {
                let video = match &mut self.video {
                    Some(video) => video,
                    none => none.insert(VideoWriter::create(path, size[0], size[1], self.schedule.rate, options)?),
                };
                video.take_warnings().iter().for_each(&mut warn);
                return video.write(self.frames - 1, picture);
            }
        };
        refuse_input(&path, &self.files)?;
        let options = PictureOptions { alpha: self.schedule.encoding.alpha, quality: self.export.quality };
        self.pictures.write(path, picture, options)
    }

    pub fn finish(mut self, soundtrack: Option<&Soundtrack>, stopped: bool) -> Result<Exported> {
        let mut path = self.export.output.clone();
        self.pictures.flush()?;
        self.raw.map_or(Ok(()), RawOutput::finish)?;
        if let Some(mut video) = self.video {
            // A scene can name a new input on any frame.
            refuse_input(&path, &self.files)?;
            if stopped {
                path = beside_any_earlier(&path);
                video.rename(&path);
            }
            video.finish(soundtrack)?;
        }
        let (path, seconds) = ((self.frames > 0).then_some(path), self.schedule.rate.time_of(self.frames));
        Ok(Exported { path, size: self.size, frames: self.frames, seconds, stopped })
    }
}

struct RawOutput {
    queue: SyncSender<Picture>,
    writer: Option<JoinHandle<io::Result<()>>>,
}

impl RawOutput {
    fn start() -> Self {
        let (queue, pictures) = mpsc::sync_channel::<Picture>(2);
        let write =
            |picture: Picture| io::stdout().write_all(picture.pixels.bytes()).and_then(|()| io::stdout().flush());
        Self { queue, writer: Some(thread::spawn(move || pictures.into_iter().try_for_each(write))) }
    }

    fn write(&mut self, picture: Picture) -> Result<()> {
        self.queue.send(picture).or_else(|_| Self::outcome(self.writer.take()))
    }

    fn finish(self) -> Result<()> {
        drop(self.queue);
        Self::outcome(self.writer)
    }

    fn outcome(writer: Option<JoinHandle<io::Result<()>>>) -> Result<()> {
        let outcome = writer.map_or(Ok(()), |writer| writer.join().unwrap_or_else(|panic| resume_unwind(panic)));
        outcome.map_err(|cause| match cause.kind() {
            ErrorKind::BrokenPipe => unwritable_output("the program that was reading it has closed it"),
            _ => unwritable_output(cause),
        })
    }
}

fn unwritable_output(cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("cannot write to standard output: {cause}"))
}
