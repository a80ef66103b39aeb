//! Handing an export's frames to their writer, without costing a file that the document reads.

use std::ops::ControlFlow;
use std::sync::Arc;

use fragloom_base::output::{Naming, Place};
use fragloom_base::{Diagnostic, Files, Result};
use fragloom_media::{Accompaniment, Credit, Destination, OutputFormat, Picture, Rate, Writer};

use super::Exported;
use super::resume::Ledger;
use crate::output::refuse_input;

pub(super) struct Sink<'a> {
    destination: &'a Destination,
    rate: Rate,
    files: Files,
    pub credit: Arc<Credit>,
    /// A sequence has one.
    ledger: Option<Ledger<'a>>,
    /// It starts with the first frame, which gives the size.
    writer: Option<Writer>,
    size: Option<[u32; 2]>,
    frames: u64,
}

impl<'a> Sink<'a> {
    pub fn new(destination: &'a Destination, rate: Rate, files: Files, ledger: Option<Ledger<'a>>) -> Self {
        Self { destination, rate, files, credit: Arc::default(), ledger, writer: None, size: None, frames: 0 }
    }

    /// Whether this frame is written.
    pub fn has(&self, frame: u64) -> bool {
        self.ledger.as_ref().is_some_and(|ledger| ledger.has(frame))
    }

    pub fn add(&mut self, frame: u64, picture: Picture, warn: impl FnMut(&Diagnostic)) -> Result<()> {
        if let OutputFormat::Sequence(pattern, _) = &self.destination.format {
            refuse_input(&pattern.path(frame), &self.files)?;
        }
        self.ledger.iter_mut().try_for_each(Ledger::save_if_due)?;
        let writer = match &mut self.writer {
            Some(writer) => writer,
            none => {
                let (place, size) = (Place::of(&self.destination.name)?, [picture.width, picture.height]);
                let mut writer = Writer::create(self.destination, place, Naming::Replace, size, Some(self.rate))?;
                writer.warnings.iter().for_each(warn);
                writer.on_saved = self.ledger.as_ref().map(Ledger::reporter);
                writer.credit = Arc::clone(&self.credit);
                self.size = Some(size);
                none.insert(writer)
            }
        };
        self.frames += 1;
        writer.write(frame, picture)
    }

    /// Keeps the frames so far, whatever the `flow` of the drawing came to.
    pub fn finish(self, with: &Accompaniment, flow: Result<ControlFlow<()>>) -> Result<Exported> {
        let Self { destination, rate, files, ledger, writer, size, frames, .. } = self;
        let stopped = flow.as_ref().is_ok_and(ControlFlow::is_break);
        let outcome = flow.and_then(|_| match destination.format {
            // A scene can name a new input on any frame.
            OutputFormat::Picture(_) | OutputFormat::Video(_) => refuse_input(&destination.name, &files),
            _ => Ok(()),
        });
        let written = match writer {
            Some(writer) => writer.finish(outcome, if stopped { Naming::Stopped } else { Naming::Replace }, with),
            None => outcome.map(|()| None),
        };
        ledger.map(|ledger| ledger.finish(written.clone().map(drop))).transpose()?;
        let path = written?.map(|place| place.name().to_owned());
        Ok(Exported { path, size, frames, seconds: rate.time_of(frames), stopped })
    }
}
