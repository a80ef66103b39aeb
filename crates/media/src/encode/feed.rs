//! Sending frames down a pipe on another thread, to ffmpeg or to standard output.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::ops::Range;
use std::panic::resume_unwind;
use std::sync::mpsc::{self, Receiver, SyncSender, TrySendError};
use std::thread::{self, JoinHandle};

use fragloom_base::{Diagnostic, Result};

use super::frames::Packer;
use crate::Picture;
use crate::ffmpeg::{Call, Process};

/// Frames that can wait for the pipe.
const QUEUE: usize = 4;

pub(super) const TO_STANDARD_OUTPUT: &str = "cannot write to standard output";

/// What goes before the first frame, and before each.
#[derive(Default)]
pub(crate) struct Headers {
    pub stream: String,
    pub frame: &'static str,
}

/// A picture, after the number of frames that are missing before it.
type Frame = (u64, Picture);

/// Even when it is dropped, every frame that was queued is sent, and ffmpeg is left to finish its file.
pub(crate) struct Feed {
    /// What an error starts with.
    context: String,
    size: [u32; 2],
    /// The numbers of the frames so far, with those that were dropped.
    frames: Range<u64>,
    feeder: Option<(SyncSender<Frame>, JoinHandle<io::Result<()>>)>,
    encoder: Option<Process>,
    /// How it ended, once it has.
    outcome: Result<()>,
}

impl Feed {
    pub fn encoder(context: String, call: Call, packer: Packer) -> Result<Self> {
        let (process, pipe) = call.sheltered().feed()?;
        Ok(Self::start(context, packer, Headers::default(), pipe, Some(process)))
    }

    pub fn standard_output(packer: Packer, headers: Headers) -> Result<Self> {
        let output =
            unbuffered_output().map_err(|cause| Diagnostic::error(format!("{TO_STANDARD_OUTPUT}: {cause}")))?;
        Ok(Self::start(TO_STANDARD_OUTPUT.to_owned(), packer, headers, output, None))
    }

    fn start(
        context: String,
        packer: Packer,
        headers: Headers,
        pipe: impl Write + Send + 'static,
        encoder: Option<Process>,
    ) -> Self {
        let (size, (queue, queued)) = (packer.size, mpsc::sync_channel(QUEUE));
        let feeder = Some((queue, thread::spawn(move || feed(queued, &packer, &headers, pipe))));
        Self { context, size, frames: 0..0, feeder, encoder, outcome: Ok(()) }
    }

    pub fn length(&self) -> u64 {
        self.frames.end - self.frames.start
    }

    pub fn write(&mut self, number: u64, picture: Picture, may_drop: bool) -> Result<()> {
        let ([width, height], now) = (self.size, [picture.width, picture.height]);
        if now != self.size {
            return Err(self.error(format!("its size changed from {width}x{height} to {}x{}", now[0], now[1])));
        }
        if self.frames.is_empty() {
            self.frames = number..number;
        }
        let Some((queue, _)) = &self.feeder else { return self.outcome.clone() };
        let Some(frame) = number.checked_sub(self.frames.end).map(|gap| (gap, picture)) else { return Ok(()) };
        match if may_drop { queue.try_send(frame) } else { queue.send(frame).map_err(TrySendError::from) } {
            Ok(()) => self.frames.end = number + 1,
            Err(TrySendError::Full(_)) => {}
            Err(TrySendError::Disconnected(_)) => self.end()?,
        }
        Ok(())
    }

    pub fn end(&mut self) -> Result<()> {
        if let Some((queue, feeder)) = self.feeder.take() {
            drop(queue);
            let fed = feeder.join().unwrap_or_else(|panic| resume_unwind(panic));
            self.outcome = match &mut self.encoder {
                Some(encoder) => encoder
                    .finish()
                    .and_then(|log| fed.map_err(|_| encoder.error("stopped before the last frame", &log))),
                None => fed.map_err(|cause| match cause.kind() {
                    ErrorKind::BrokenPipe => self.error("the program that was reading it has closed it"),
                    _ => self.error(cause),
                }),
            };
        }
        self.outcome.clone()
    }

    fn error(&self, cause: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::error(format!("{}: {cause}", self.context))
    }
}

impl Drop for Feed {
    fn drop(&mut self) {
        self.end().ok();
    }
}

fn feed(frames: Receiver<Frame>, packer: &Packer, headers: &Headers, mut pipe: impl Write) -> io::Result<()> {
    pipe.write_all(headers.stream.as_bytes())?;
    let mut send = |bytes: &[u8]| pipe.write_all(headers.frame.as_bytes()).and_then(|()| pipe.write_all(bytes));
    let mut bytes = Vec::new();
    for (gap, picture) in frames {
        (0..gap).try_for_each(|_| send(&bytes))?;
        packer.pack(picture, &mut bytes);
        send(&bytes)?;
    }
    Ok(())
}

/// [`io::Stdout`] would search each frame for the end of a line.
pub(crate) fn unbuffered_output() -> io::Result<File> {
    #[cfg(unix)]
    let handle = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned()?;
    #[cfg(windows)]
    let handle = std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned()?;
    crate::ffmpeg::widen(&handle);
    Ok(handle.into())
}
