//! What only the native device can tell of a frame: its code at each stage, its profile, and where a NaN came from.

mod nan;
mod profile;

use fragloom_base::{Diagnostic, Result};
use fragloom_graph::{Encoding, Request};
use fragloom_native::{Form, Native};
use fragloom_nodes::Frame;
use fragloom_plan::{Backend, Draw, Plan, Step, TextureId};

use super::manner::only;
use super::mixed::Mixed;
use super::{Engine, Extent, NATIVE, Subject};
use crate::{Document, Moment};
pub use profile::{Cost, Profile};

/// The whole work of a frame, with its textures made. Any first part of it can be carried out, as often as need be.
struct Work<'a> {
    device: &'a mut Mixed,
    steps: Vec<Step>,
    /// The texture of each request.
    answers: Vec<TextureId>,
}

impl Work<'_> {
    fn carry_out(&mut self, steps: std::ops::Range<usize>) -> Result<()> {
        self.device.execute(&Plan { steps: self.steps[steps].to_vec() })
    }

    /// Puts a question about each pass that runs natively, just before its turn.
    fn ask_each<T>(&mut self, question: impl Fn(&mut Native, &Draw) -> Result<T>) -> Result<Vec<(Draw, T)>> {
        let (mut answers, mut done) = (Vec::new(), 0);
        for index in 0..self.steps.len() {
            let Step::Draw(draw) = self.steps[index].clone() else { continue };
            self.carry_out(std::mem::replace(&mut done, index)..index)?;
            answers.extend(self.device.ask(&draw, |native| question(native, &draw))?.map(|answer| (draw, answer)));
        }
        Ok(answers)
    }
}

impl Engine {
    /// The code of each native pass of a frame, at one stage of the compiler. No shader is run.
    pub fn listing(&mut self, document: &mut Document, moment: &Moment, form: Form) -> Result<String> {
        let frame = self.build(document, moment, Extent::Changes)?;
        let requests = self.whole_frame(&frame)?;
        let listings = self.dissect("a listing", &requests, |work| {
            let passes = std::mem::take(&mut work.steps).into_iter();
            let draws = passes.filter_map(|step| if let Step::Draw(draw) = step { Some(draw) } else { None });
            let list = |draw: Draw| {
                let code = work.device.ask(&draw, |native| native.listing(&draw, form))?;
                Ok(format!("== {draw}\n{}", code.as_deref().map_or("It runs on OpenGL.", str::trim_end)))
            };
            draws.map(list).collect::<Result<Vec<_>>>()
        })?;
        Ok(listings.join("\n\n"))
    }

    /// The picture, and what the next frame reads.
    pub(super) fn whole_frame(&mut self, frame: &Frame) -> Result<Vec<Request>> {
        let picture = self.subject(frame, &Subject::Picture)?.0.finished(Encoding::default());
        Ok([picture].into_iter().chain(frame.kept().cloned()).map(Request::from).collect())
    }

    /// Plans the requests from nothing, and lends their work to `look`. `purpose` is for the error on another device.
    fn dissect<T>(
        &mut self,
        purpose: &str,
        requests: &[Request],
        look: impl FnOnce(&mut Work) -> Result<T>,
    ) -> Result<T> {
        if self.renderer.native().is_none() {
            let error = Diagnostic::error(format!("{purpose} needs the device `{NATIVE}`"));
            return Err(error.hint(format!("add `--device {NATIVE}`")));
        }
        self.renderer.planner.forget_contents();
        let afresh = requests.iter().map(|request| Request { afresh: true, ..request.clone() });
        let (plan, drawn) = self.renderer.prepare(&Vec::from_iter(afresh))?;
        let answers = drawn.into_iter().map(|drawn| drawn.texture).collect();
        self.renderer.planner.forget_contents();

        let device = self.renderer.native().expect("it was looked at above");
        let makes = |step: &Step| matches!(step, Step::Create(..) | Step::Provide(_));
        let steps = only(&plan, |step| step.target().is_some()).steps;
        let seen = device.execute(&only(&plan, makes)).and_then(|()| look(&mut Work { device, steps, answers }));
        device.execute(&only(&plan, |step| step.target().is_none() && !makes(step))).and(seen)
    }
}
