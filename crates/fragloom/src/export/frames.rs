//! The frames of an export: a stepped session whose pictures are read back.

use std::ops::ControlFlow::{self, Break, Continue};

use fragloom_base::Result;
use fragloom_base::output::unwritable;
use fragloom_media::{Destination, OutputFormat, Pattern, read_picture};

use super::destination::refuse_inputs;
use super::resume::Ledger;
use super::sink::Sink;
use super::{Export, Exported, Exporter, Stage};
use crate::{Look, Output, Wanted};

impl Exporter<'_> {
    /// Runs up to a frame, and starts to draw it and read it back. None if it was stopped first.
    pub(super) fn draw(&mut self, frame: u64, look: Look) -> Result<Option<Output>> {
        let drawn = self.run_up_and_draw(frame, Wanted::picture(look));
        self.session.engine.unless_interrupted(drawn).map(Option::flatten)
    }

    fn run_up_and_draw(&mut self, frame: u64, wanted: Wanted) -> Result<Option<Output>> {
        if self.session.run_up(frame, &wanted, self.on_progress)?.is_break() || self.report_frame(frame).is_break() {
            return Ok(None);
        }
        let mut output = self.session.step(&wanted)?;
        self.session.engine.prefetch(&mut output).map(|()| Some(output))
    }

    pub(super) fn write_frames(&mut self, export: &Export, destination: &Destination) -> Result<Exported> {
        let stopped = Ok(Exported { stopped: true, ..Exported::default() });
        let Continue(score) = self.score(&export.output)? else { return stopped };
        let (schedule, files, mut ledger) = (self.schedule, self.session.document.options.files.clone(), None);
        if let OutputFormat::Sequence(pattern, _) = &destination.format {
            let ledger = ledger.insert(Ledger::new(pattern, export, self));
            if export.resume {
                let warning = ledger.resume(export.take.date.is_some() || schedule.reads_date)?;
                warning.inspect(|warning| self.session.engine.warn(warning));
            } else if !self.session.document.is_static() && ledger.replaces_strangers() {
                let Continue(()) = self.find_inputs() else { return stopped };
                refuse_inputs(destination, &schedule.frames, &files)?;
            }
        }
        let mut sink = Sink::new(destination, schedule.rate, files, ledger);
        let flow = match export.from_frames.as_deref().map(Pattern::of) {
            Some(Some(pattern)) => self.copy_frames(&pattern, &mut sink),
            Some(None) => Err(unwritable(&export.output, "the frames' name has no %d or %04d")),
            None => self.draw_frames(export.take.look(schedule.encoding), &mut sink),
        };
        sink.finish(score.as_ref().map(|score| &score.soundtrack), flow)
    }

    /// Goes through a scene without drawing. It can come to read a file that an earlier frame would have replaced.
    fn find_inputs(&mut self) -> ControlFlow<()> {
        for frame in 1..self.schedule.frames.end {
            self.report(Stage::RunUp, frame, self.schedule.frames.end)?;
            // An error is reported when its frame is drawn, after the frames before it.
            self.session.engine.build_with_errors(self.session.document, &self.schedule.clock.at(frame), true).ok();
        }
        Continue(())
    }

    fn draw_frames(&mut self, look: Look, sink: &mut Sink) -> Result<ControlFlow<()>> {
        let (mut frames, mut arriving) = (self.schedule.frames.clone(), None);
        loop {
            let frame = frames.find(|frame| !sink.has(*frame));
            let next = frame.map_or(Ok(None), |frame| self.draw(frame, look));
            // A frame is received only when the next has been started, so that the device is never idle. It is written
            // even if that one has failed.
            let delivered = arriving.map_or(Ok(()), |(frame, output)| {
                let picture = self.session.engine.receive(output)?;
                sink.add(frame, picture, |warning| self.session.engine.warn(warning))
            });
            arriving = frame.zip(next?);
            delivered?;
            if arriving.is_none() {
                return Ok(if frame.is_some() { Break(()) } else { Continue(()) });
            }
        }
    }

    fn copy_frames(&mut self, pattern: &Pattern, sink: &mut Sink) -> Result<ControlFlow<()>> {
        for frame in self.schedule.frames.clone() {
            let Continue(()) = self.report_frame(frame) else { return Ok(Break(())) };
            let picture = read_picture(&Default::default(), &pattern.path(frame))?;
            sink.add(frame, picture, |warning| self.session.engine.warn(warning))?;
        }
        Ok(Continue(()))
    }

    fn report_frame(&mut self, frame: u64) -> ControlFlow<()> {
        let frames = &self.schedule.frames;
        self.report(Stage::Frames, frame - frames.start, frames.end - frames.start)
    }
}
