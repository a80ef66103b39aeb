//! The frames of an export: a stepped session whose pictures are read back.

use std::ops::ControlFlow::{self, Break, Continue};

use fragloom_base::output::unwritable;
use fragloom_base::{Diagnostic, Result};
use fragloom_media::{Accompaniment, Excerpt, OutputFormat, Pattern, Spool, read_picture};

use super::blend::FadingIn;
use super::destination::refuse_inputs;
use super::resume::Ledger;
use super::sink::Sink;
use super::{Export, Exported, Exporter, Schedule, Stage};
use crate::{Look, Output, Wanted};

impl Exporter<'_> {
    /// Runs up to a frame, and starts to draw it and read it back. None if it was stopped first.
    pub(super) fn draw(&mut self, frame: u64, look: Look, fading_in: Option<FadingIn>) -> Result<Option<Output>> {
        let drawn = self.run_up_and_draw(frame, look, fading_in);
        self.session.engine.unless_interrupted(drawn).map(Option::flatten)
    }

    fn run_up_and_draw(&mut self, frame: u64, look: Look, fading_in: Option<FadingIn>) -> Result<Option<Output>> {
        let is_blend = self.schedule.shutter.is_some() || fading_in.is_some();
        let wanted = if is_blend { Wanted::default() } else { Wanted::picture(look) };
        let Continue(()) = self.approach(frame, &wanted)? else { return Ok(None) };
        let mut output = if is_blend { self.step_blended(look, fading_in) } else { self.session.step(&wanted) }?;
        self.listen();
        self.session.engine.prefetch(&mut output).map(|()| Some(output))
    }

    /// Goes through a frame for its sound alone.
    pub(super) fn pass_unseen(&mut self, frame: u64) -> Result<ControlFlow<()>> {
        let wanted = Wanted::default().unseen();
        let Continue(()) = self.approach(frame, &wanted)? else { return Ok(Break(())) };
        self.session.step(&wanted).map(|_| self.listen()).map(Continue)
    }

    fn approach(&mut self, frame: u64, wanted: &Wanted) -> Result<ControlFlow<()>> {
        let flow = self.session.run_up(frame, wanted, self.on_progress)?;
        Ok(if flow.is_break() { flow } else { self.report_frame(frame) })
    }

    pub(super) fn write_frames(&mut self, export: &Export) -> Result<Exported> {
        let stopped = Ok(Exported { stopped: true, ..Exported::default() });
        let Continue(score) = self.score(&export.output)? else { return stopped };
        let (schedule, files, mut ledger) = (self.schedule, self.session.document.options.files.clone(), None);
        if let OutputFormat::Sequence(pattern, _) = &schedule.destination.format {
            let ledger = ledger.insert(Ledger::new(pattern, export, self));
            if export.resume {
                let warning = ledger.resume(export.take.date.is_some() || schedule.reads_date)?;
                warning.inspect(|warning| self.session.engine.warn(warning));
            } else if !self.session.document.is_static() && schedule.pipe.is_none() && ledger.replaces_strangers() {
                let Continue(()) = self.find_inputs() else { return stopped };
                refuse_inputs(&schedule.destination, &schedule.frames, &files)?;
            }
        }
        let mut sink = Sink::new(&schedule.destination, schedule.rate, files, ledger);
        sink.credit = schedule.credit(export);
        let flow = match export.from_frames.as_deref().map(Pattern::of) {
            Some(Some(pattern)) => self.copy_frames(&pattern, &mut sink),
            Some(None) => Err(unwritable(&export.output, "the frames' name has no %d or %04d")),
            None => self.draw_frames(export.take.look(schedule.encoding), &mut sink),
        };
        let (score, flow) = match self.with_mix(score, &export.output) {
            Ok(score) => (score, flow),
            Err(error) => (None, flow.and(Err(error))),
        };
        // A loop that was cut short has no end for its start to fade in over.
        let (overlap, is_whole) = (schedule.rate.time_of(schedule.overlap), matches!(flow, Ok(Continue(()))));
        let (overlap, skipped) = if is_whole { (overlap, 0.0) } else { (0.0, overlap) };
        let sound = score.as_ref().map(|score| Excerpt { start: score.sound.start + skipped, ..score.sound.clone() });
        sink.finish(&Accompaniment { sound, overlap, original: schedule.excerpt(export) }, flow)
    }

    /// Goes through a scene without drawing. It can come to read a file that an earlier frame would have replaced.
    fn find_inputs(&mut self) -> ControlFlow<()> {
        let end = self.schedule.frames.end + self.schedule.overlap;
        for frame in 1..end {
            self.report(Stage::RunUp, frame, end)?;
            // An error is reported when its frame is drawn, after the frames before it.
            self.session.engine.build_with_errors(self.session.document, &self.schedule.clock.at(frame), true).ok();
        }
        Continue(())
    }

    fn draw_frames(&mut self, look: Look, sink: &mut Sink) -> Result<ControlFlow<()>> {
        let Continue(mut start_of_loop) = self.draw_start_of_loop(look)? else { return Ok(Break(())) };
        let (mut frames, mut arriving) = (self.schedule.frames.clone(), None);
        loop {
            let frame = frames.find(|frame| !sink.has(*frame));
            let next = frame.map_or(Ok(Continue(None)), |frame| self.draw_next(frame, look, start_of_loop.as_mut()));
            // A frame is received only when the next has been started, so that the device is never idle. It is written
            // even if that one has failed.
            let delivered = arriving.map_or(Ok(()), |(frame, output)| {
                let picture = self.session.engine.receive(output)?;
                sink.add(frame, picture, |warning| self.session.engine.warn(warning))
            });
            let next = next?;
            delivered?;
            let Continue(Some(output)) = next else { return Ok(next.map_continue(drop)) };
            arriving = frame.map(|frame| (frame, output));
        }
    }

    /// The output's frame of this number. None if a pipe has ended.
    fn draw_next(
        &mut self,
        frame: u64,
        look: Look,
        start_of_loop: Option<&mut Spool>,
    ) -> Result<ControlFlow<(), Option<Output>>> {
        let Schedule { frames, overlap, pipe, clock, .. } = self.schedule;
        let has_ended = || pipe.as_ref().map_or(Ok(false), |pipe| pipe.ends_by(clock.at(frame).time));
        // To ask lets go of earlier frames, which the run-up to the first needs.
        if frame > frames.start && has_ended()? {
            return Ok(Continue(None));
        }
        let share = 1.0 - (frames.end - frame) as f64 / (overlap + 1) as f64;
        let fading_in = start_of_loop.filter(|_| share > 0.0).map(Spool::take).transpose()?.flatten();
        let output = self.draw(frame + overlap, look, fading_in.map(|picture| (picture, share)))?;
        if frame == frames.start && has_ended()? {
            return Err(Diagnostic::error(format!("standard input ends before frame {frame}")));
        }
        Ok(output.map_or(Break(()), |output| Continue(Some(output))))
    }

    /// The frames that a loop starts after, and fades into at its end.
    fn draw_start_of_loop(&mut self, look: Look) -> Result<ControlFlow<(), Option<Spool>>> {
        let Schedule { frames, overlap: overlap @ 1.., .. } = self.schedule else { return Ok(Continue(None)) };
        let mut spool = Spool::new()?;
        for frame in frames.start..frames.start + overlap {
            let Some(output) = self.draw(frame, look, None)? else { return Ok(Break(())) };
            spool.add(&self.session.engine.receive(output)?)?;
        }
        Ok(Continue(Some(spool)))
    }

    fn copy_frames(&mut self, pattern: &Pattern, sink: &mut Sink) -> Result<ControlFlow<()>> {
        for frame in self.schedule.frames.clone() {
            let flow = if self.schedule.mixes { self.pass_unseen(frame)? } else { self.report_frame(frame) };
            let Continue(()) = flow else { return Ok(Break(())) };
            let picture = read_picture(&Default::default(), &pattern.path(frame))?;
            sink.add(frame, picture, |warning| self.session.engine.warn(warning))?;
        }
        Ok(Continue(()))
    }

    fn report_frame(&mut self, frame: u64) -> ControlFlow<()> {
        let Schedule { frames, overlap, pipe, .. } = self.schedule;
        let total = if pipe.is_some() { 0 } else { frames.end - frames.start + overlap };
        self.report(Stage::Frames, frame - frames.start, total)
    }
}
