//! Feeding frames to an encoder on another thread.

use std::io::Write;
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::process::ChildStdin;
use std::sync::mpsc::{self, Receiver, SyncSender, TrySendError};
use std::thread::{self, JoinHandle};

use fragloom_base::{Diagnostic, Result};

use super::frames::Packer;
use super::settings::Settings;
use super::{Container, Soundtrack, VideoOptions, extra, gif, writing};
use crate::ffmpeg::{Call, Process};
use crate::pending::{PendingFile, unwritable};
use crate::{Picture, Rate};

/// Frames that can wait for the encoder.
const QUEUE: usize = 4;

/// A video file in the making. Unless it is finished, it leaves nothing behind.
pub struct VideoWriter {
    name: PathBuf,
    container: Container,
    size: (u32, u32),
    rate: Rate,
    /// How many frames the video has so far, counting those that were dropped.
    length: u64,
    warnings: Vec<Diagnostic>,
    queue: SyncSender<(u64, Picture)>,
    feeder: JoinHandle<bool>,
    process: Process,
    pending: PendingFile,
}

impl VideoWriter {
    pub fn create(path: &Path, width: u32, height: u32, rate: Rate, options: &VideoOptions) -> Result<Self> {
        let container = container_of(path)?;
        let settings = Settings::new(path, container, options)?;
        let packer = Packer::new(&settings, options.alpha, width, height);
        let size = format!("{}x{}", packer.width, packer.height);
        let mut warnings = Vec::new();
        let mut warn = |text: String| warnings.push(Diagnostic::warning(format!("{} {text}", path.display())));
        if (packer.width, packer.height) != (width, height) {
            warn(format!("is padded from {width}x{height} to {size}, as its pixel format needs an even size"));
        }
        if container == Container::Gif && rate.fps() > Container::GIF_FPS {
            warn(format!("is thinned to {} frames a second, the most that a GIF plays at", Container::GIF_FPS));
        }
        let extra = extra::arguments(writing(path), &options.encoder, &mut warnings)?;
        let pending = PendingFile::create(path)?;
        let (process, pipe) = Call::ffmpeg(writing(path))
            .args(["-f", "rawvideo", "-pix_fmt", packer.pixel_format(), "-s", &size, "-framerate", &rate.to_string()])
            .args(["-i", "pipe:0"])
            .args(settings.arguments(container, options))
            .args(extra)
            .args(if container == Container::Gif { &["-f", "nut"] } else { container.muxer() })
            .file(pending.scratch())
            .feed()?;
        let (queue, frames) = mpsc::sync_channel(QUEUE);
        let feeder = thread::spawn(move || feed(&frames, &packer, pipe).is_ok());
        let (name, size) = (path.to_owned(), (width, height));
        Ok(Self { name, container, size, rate, length: 0, warnings, queue, feeder, process, pending })
    }

    /// Whether a video with these options keeps more than 8 bits, and so is best given deeper pictures.
    pub fn is_deep(path: &Path, options: &VideoOptions) -> Result<bool> {
        Ok(Settings::new(path, container_of(path)?, options)?.is_deep())
    }

    /// Changes the name that the video is to have, within its folder.
    pub fn rename(&mut self, path: &Path) {
        self.pending.rename(path);
        self.name = path.to_owned();
    }

    /// What the user should be told about how the file differs from what was asked for.
    pub fn take_warnings(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.warnings)
    }

    /// Adds frame `number`, waiting for the encoder if need be. The frame before fills any gap.
    pub fn write(&mut self, number: u64, picture: Picture) -> Result<()> {
        self.add(number, picture, |queue, frame| queue.send(frame).map(|()| true).ok())
    }

    /// As `write`, but drops the frame if the encoder is behind.
    pub fn offer(&mut self, number: u64, picture: Picture) -> Result<()> {
        self.add(number, picture, |queue, frame| match queue.try_send(frame) {
            Ok(()) => Some(true),
            Err(TrySendError::Full(_)) => Some(false),
            Err(TrySendError::Disconnected(_)) => None,
        })
    }

    /// `send` says whether the frame was queued, and nothing if the encoder has gone.
    fn add(
        &mut self,
        number: u64,
        picture: Picture,
        send: impl FnOnce(&SyncSender<(u64, Picture)>, (u64, Picture)) -> Option<bool>,
    ) -> Result<()> {
        let ((width, height), now) = (self.size, (picture.width, picture.height));
        if now != self.size {
            return Err(unwritable(
                &self.name,
                format!("its size changed from {width}x{height} to {}x{}", now.0, now.1),
            ));
        }
        let Some(gap) = number.checked_sub(self.length) else { return Ok(()) };
        match send(&self.queue, (gap, picture)) {
            Some(true) => self.length = number + 1,
            Some(false) => {}
            None => return Err(stopped_early(&mut self.process)),
        }
        Ok(())
    }

    /// Ends the video after the frames so far, and gives it its name.
    pub fn finish(self, soundtrack: Option<&Soundtrack>) -> Result<()> {
        let Self { name, container, rate, length, queue, feeder, mut process, mut pending, .. } = self;
        if length == 0 {
            return Ok(());
        }
        drop(queue);
        if !feeder.join().unwrap_or_else(|panic| resume_unwind(panic)) {
            return Err(stopped_early(&mut process));
        }
        process.finish()?;
        if container == Container::Gif {
            pending = gif::convert(pending.scratch(), rate, &name)?;
        }
        if let Some(soundtrack) = soundtrack {
            pending = soundtrack.add_to(pending, rate.time_of(length), container, &name)?;
        }
        pending.finish()
    }
}

fn container_of(path: &Path) -> Result<Container> {
    Container::of(path).ok_or_else(|| unwritable(path, "its extension names no video format"))
}

/// Each frame comes with the number of frames that are missing before it.
fn feed(frames: &Receiver<(u64, Picture)>, packer: &Packer, mut pipe: ChildStdin) -> std::io::Result<()> {
    let mut bytes = Vec::new();
    for (gap, picture) in frames {
        if bytes.is_empty() && gap > 0 {
            packer.pack(&picture, &mut bytes);
        }
        (0..gap).try_for_each(|_| pipe.write_all(&bytes))?;
        packer.pack(&picture, &mut bytes);
        drop(picture);
        pipe.write_all(&bytes)?;
    }
    Ok(())
}

fn stopped_early(process: &mut Process) -> Diagnostic {
    process.finish().map_or_else(|failure| failure, |lines| process.error("stopped before the last frame", &lines))
}
