//! Following a NaN back to the line that made it, through passes and through frames.

use std::rc::Rc;

use fragloom_base::{Diagnostic, Result, Severity};
use fragloom_graph::{Image, Request};
use fragloom_native::FirstNan;
use fragloom_nodes::Frame;
use fragloom_plan::{Format, Rect, Step, TextureKind};
use glam::UVec2;

use super::Work;
use crate::{
    Clock, Document, Engine, Look, OnProgress, Pace, Progress, Schedule, Session, Stage, Subject, Take, Wanted,
};

/// How far a NaN could be followed.
struct Trail {
    /// What made it, or else what first read it.
    end: Diagnostic,
    is_from_earlier_frame: bool,
}

type Replay<'a> = Session<&'a mut Engine, &'a mut Document>;

impl Engine {
    /// A warning at the line that first made a NaN in a pixel of [`Self::still`], which counts from the bottom left.
    /// It plays the document from frame 0, and needs the native device. None if there is no NaN, or if it was stopped.
    pub fn find_nan(
        &mut self,
        document: &mut Document,
        take: Take,
        pixel: [u32; 2],
        on_progress: OnProgress,
    ) -> Result<Option<Diagnostic>> {
        let Schedule { clock, frames, .. } = &self.schedule_of_still(document, take)?;
        let (frame, state) = (frames.start, self.state.clone());
        let mut session = self.replay(document, clock);
        if session.run_up(frame, &Wanted::picture(Look::AsWritten), on_progress)?.is_break() {
            return Ok(None);
        }
        let built = next_frame(&mut session)?;
        let picture = self.subject(&built, &Subject::Picture)?.0;
        let Some(Trail { end, is_from_earlier_frame }) = self.follow_nan(picture.as_written(), pixel.into())? else {
            return Ok(None);
        };
        self.state = state;
        let found = match is_from_earlier_frame {
            true => first_kept_nan(self.replay(document, clock), frame, on_progress)?,
            false => None,
        };
        let found = found.map(|(frame, first)| {
            let first = first.label(end.location().cloned(), "this reads a NaN from the previous frame");
            first.hint(format!("frame {frame} is the first that keeps a NaN for the next"))
        });
        Ok(Some(Diagnostic { severity: Severity::Warning, ..found.unwrap_or(end) }))
    }

    fn replay<'a>(&'a mut self, document: &'a mut Document, clock: &Clock) -> Replay<'a> {
        self.builder.restart();
        Session::new(self, document, clock.clone(), Pace::Stepped)
    }

    fn follow_nan(&mut self, image: &Image, pixel: UVec2) -> Result<Option<Trail>> {
        let pixel = pixel.min(image.size() - 1);
        // Derivatives come from blocks of 2x2 pixels.
        let origin = pixel / 2 * 2;
        let tile = Some(Rect { origin, size: (image.size() - origin).min(UVec2::splat(2)) });
        let request = Request { tile, ..image.map("probe", Format::Rgba32F, |value| value).into() };
        self.dissect("following a NaN", &[request], |work| work.follow_nan(pixel - origin))
    }

    /// The first pixel that has a NaN.
    fn nan_in(&mut self, image: &Image) -> Result<Option<UVec2>> {
        if image.format().is_bounded() || image.shape().kind != TextureKind::Flat {
            return Ok(None);
        }
        let (texels, size) = (self.renderer.floats(image.stored_as(Format::Rgba32F).into())?, image.size());
        let index = texels.iter().position(|texel| texel.iter().any(|value| value.is_nan()));
        Ok(index.map(|index| UVec2::new(index as u32 % size.x, size.y - 1 - index as u32 / size.x)))
    }
}

impl Work<'_> {
    /// From a pixel of the first answer.
    fn follow_nan(&mut self, pixel: UVec2) -> Result<Option<Trail>> {
        let (mut end, mut read, mut before) = (None, Some((self.answers[0], pixel)), self.steps.len());
        while let Some((texture, texel)) = read {
            let fills = |step: &Step| step.target() == Some(texture) && !matches!(step, Step::Mipmaps(_));
            let Some(index) = self.steps[..before].iter().rposition(fills) else {
                return Ok(end.map(|end| Trail { end, is_from_earlier_frame: true }));
            };
            let Step::Draw(draw) = self.steps[index].clone() else { break };
            // Later passes draw over this one's inputs, so the frame is drawn again as far as this.
            self.carry_out(0..index)?;
            let Some(Some(FirstNan { diagnostic, read: source })) =
                self.device.ask(&draw, |native| native.first_nan(&draw, texel))?
            else {
                // A pass that discards a pixel leaves what was copied under it.
                read = self.steps[..index].iter().rfind(|step| fills(step)).and_then(|step| match step {
                    Step::Copy { from, .. } => Some((*from, texel)),
                    _ => None,
                });
                before = index;
                continue;
            };
            // A read in an author's code tells more than one in fragloom's own.
            let tells_less = source.is_some() && diagnostic.location().is_none();
            (end, read, before) = (end.filter(|_| tells_less).or(Some(diagnostic)), source, index);
        }
        Ok(end.map(|end| Trail { end, is_from_earlier_frame: false }))
    }
}

fn next_frame(session: &mut Replay) -> Result<Rc<Frame>> {
    session.advance(session.transport.wait());
    session.build().map_err(|errors| Diagnostic::join(errors).expect("a failure has an error"))
}

/// The first of `frames` that keeps a NaN for the next, and what made that.
fn first_kept_nan(mut session: Replay, frames: u64, on_progress: OnProgress) -> Result<Option<(u64, Diagnostic)>> {
    for done in 0..frames {
        if on_progress(Progress { stage: Stage::RunUp, done, total: frames }).is_break() {
            break;
        }
        let frame = next_frame(&mut session)?;
        session.draw(&frame, &Wanted::picture(Look::AsWritten).unseen())?;
        for image in frame.kept() {
            if let Some(pixel) = session.engine.nan_in(image)? {
                return Ok(session.engine.follow_nan(image, pixel)?.map(|trail| (done, trail.end)));
            }
        }
    }
    Ok(None)
}
