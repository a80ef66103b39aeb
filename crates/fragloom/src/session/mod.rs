//! The one frame loop. A stepped run, a live run, an export and the playground differ only in the pace of its clock,
//! and in what they want of each frame.

mod input;
mod key;
mod mouse;
mod transport;

use std::borrow::BorrowMut;
use std::ops::ControlFlow::{self, Break, Continue};
use std::rc::Rc;
use std::time::Instant;

use fragloom_base::{Diagnostic, Result};
use fragloom_graph::Drawn;
use fragloom_lang::Node;
use fragloom_nodes::Frame;

use crate::engine::windows_of;
use crate::{Clock, Document, Ending, Engine, Moment, OnProgress, Output, Progress, Stage, Wanted};
pub use input::Event;
use input::Input;
pub(crate) use input::keys;
pub use key::Key;
pub(crate) use transport::Lead;
pub use transport::{Pace, Transport};

/// A document being played: its clock, its input, and the engine that holds its feedback and state.
///
/// [`Self::step`] does a whole frame. A caller with work of its own in between calls its parts: [`Self::advance`],
/// [`Self::build`] and [`Self::draw`]. The engine and the document may be owned or borrowed.
pub struct Session<E = Engine, D = Document> {
    /// The frame that the clock is at, once it has been drawn. Until the next, it can be drawn again.
    drawn: Option<Uncommitted>,
    pub engine: E,
    /// To replace it, use [`Self::load`].
    pub document: D,
    /// To pause, step and seek.
    pub transport: Transport,
    /// The rate of a document that asks for none.
    usual_fps: f64,
    /// A stepped session has none until its first event, so that it sees only what its clock gives.
    input: Option<Input>,
    /// The windows that events are for, each with the size of its picture.
    windows: Vec<(Node, [u32; 2])>,
    /// The size of a lone shader's window, and the part of that size that it is drawn at.
    fit: Option<([u32; 2], f64)>,
}

struct Uncommitted {
    frame: Rc<Frame>,
    kept: Vec<Drawn>,
    /// Whether it went to recordings. If so, drawing it again changes neither them nor feedback.
    is_final: bool,
}

impl<E: BorrowMut<Engine>, D: BorrowMut<Document>> Session<E, D> {
    /// A session that is about to go to frame 0.
    pub fn new(mut engine: E, document: D, clock: Clock, pace: Pace) -> Self {
        engine.borrow_mut().records.live = pace == Pace::Live;
        let (usual_fps, input) = (clock.fps, (pace == Pace::Live).then(|| Input::new(clock.held_pointer)));
        let transport = Transport::new(clock, pace, Instant::now());
        Self { drawn: None, engine, document, usual_fps, transport, input, windows: Vec::new(), fit: None }
    }

    /// Waits for the next frame, and draws it. While paused, it draws the same frame again.
    pub fn step(&mut self, wanted: &Wanted) -> Result<Output> {
        self.advance(self.transport.wait());
        let moment = self.moment();
        let frame = self.engine.borrow_mut().build(self.document.borrow_mut(), &moment, wanted.extent)?;
        self.draw(&Rc::new(frame), wanted)
    }

    /// Goes through the frames before `frame` unseen, so that the next [`Self::step`] gives the bytes that it would if
    /// each had been drawn as `wanted`.
    pub fn run_up(&mut self, frame: u64, wanted: &Wanted, on_progress: OnProgress) -> Result<ControlFlow<()>> {
        let unseen = wanted.clone().unseen();
        while let done = self.transport.frame
            && done < frame
        {
            match &self.drawn {
                // Only a scene can come to feedback or state that an earlier frame did not have.
                Some(drawn) if drawn.kept.is_empty() && self.document.borrow().scene().is_none() => {
                    self.transport.skip_to(frame);
                }
                Some(_) if on_progress(Progress { stage: Stage::RunUp, done, total: frame }).is_break() => {
                    return Ok(Break(()));
                }
                _ => {
                    // A pause does not hold it up.
                    self.transport.step();
                    self.step(&unseen)?;
                }
            }
        }
        Ok(Continue(()))
    }

    /// If a frame is due at `now`, commits the one before and moves on to it. Says whether it did. Either way it takes
    /// in the events that have come.
    pub fn advance(&mut self, now: Instant) -> bool {
        let is_due = self.transport.due(now).is_some_and(|due| due <= now);
        if is_due {
            match self.drawn.take() {
                Some(Uncommitted { frame, kept, .. }) => self.engine.borrow_mut().commit(&frame, kept),
                None => self.transport.repeat_frame(),
            }
            self.transport.advance(now);
        }
        let takes_input = self.takes_input();
        if let Some(input) = self.input.as_mut().filter(|_| takes_input) {
            if let (Some(window), Some((size, _))) = (self.document.borrow().lone_window(), self.fit) {
                self.windows = vec![(window.clone(), size)];
            }
            input.begin_frame(self.engine.borrow_mut(), self.transport.moment().beat, &self.windows);
        }
        is_due
    }

    /// Evaluates the document at the present moment, or gives every error in its nodes. Nothing is drawn.
    pub fn build(&mut self) -> Result<Rc<Frame>, Vec<Diagnostic>> {
        let moment = self.moment();
        let frame = self.engine.borrow_mut().build_with_errors(self.document.borrow_mut(), &moment, false);
        let frame = frame.map_err(|error| Vec::from_iter(error.into_all()))?;
        if frame.diagnostics.is_empty() { Ok(Rc::new(frame)) } else { Err(frame.diagnostics) }
    }

    /// Draws a frame from [`Self::build`]. If a frame is drawn again, the next one reads its latest drawing, or the
    /// first that wanted records.
    pub fn draw(&mut self, frame: &Rc<Frame>, wanted: &Wanted) -> Result<Output> {
        let was_final = self.drawn.as_ref().is_some_and(|drawn| drawn.is_final);
        let wanted = &Wanted { records: wanted.records && !was_final, ..wanted.clone() };
        let (output, kept) =
            self.engine.borrow_mut().draw(frame, self.document.borrow(), self.transport.moment(), wanted)?;
        if !was_final {
            self.drawn = Some(Uncommitted { frame: Rc::clone(frame), kept, is_final: wanted.records });
        }
        self.input.iter_mut().for_each(Input::end_frame);
        if windows_of(frame).next().is_some() {
            self.windows = windows_of(frame).map(|window| (window.node.clone(), window.image.size().into())).collect();
        }
        Ok(output)
    }

    /// The frame that was drawn last.
    pub(crate) fn latest(&self) -> Option<&Frame> {
        self.drawn.as_ref().map(|drawn| &*drawn.frame)
    }

    /// Waits for the device, and ends the recordings of `!record` nodes.
    pub fn finish(&mut self, ending: Ending) -> Result<()> {
        self.engine.borrow_mut().end(ending)
    }

    /// The time and the input of the frame that the clock is at.
    pub fn moment(&self) -> Moment {
        let (mut moment, scale) = (self.transport.moment().clone(), self.fit.map_or(1.0, |(_, scale)| scale));
        match &self.input {
            Some(input) => input.fill_in(&mut moment, scale),
            None => moment.mouse.iter_mut().chain(&mut moment.pointer).for_each(|at| *at *= scale),
        }
        moment
    }

    /// Plays another document, or a new version of this one, at its own rate and tempo. Time, feedback and state carry
    /// on. It gives back the old one, which can be loaded again if the new one fails.
    pub fn load(&mut self, document: D) -> D {
        let old = std::mem::replace(&mut self.document, document);
        self.fit = None;
        self.engine.borrow_mut().reload();
        let fps = self.document.borrow().fps().unwrap_or(self.usual_fps);
        self.transport.retune(self.document.borrow().clock(Some(fps)));
        old
    }

    /// Goes back to frame 0, with empty feedback and buffers. State stays.
    pub fn restart(&mut self) {
        self.drawn = None;
        self.engine.borrow_mut().builder.restart();
        self.transport.seek(0.0, 0.0, 0, Instant::now());
    }

    /// Draws a lone shader at `scale` times the `size` of its window. A scene has a size of its own.
    pub fn resize(&mut self, size: [u32; 2], scale: f64) {
        if self.document.borrow().lone_size().is_some() {
            self.fit = Some((size, scale));
            self.document.borrow_mut().size = Some(scaled(size, scale).into());
        }
    }

    /// Queues an event of the window with this index, for the next [`Self::advance`].
    pub fn input(&mut self, window: usize, event: Event) {
        self.input.get_or_insert_with(|| Input::new(self.transport.rate.held_pointer)).push(window, event);
    }

    /// Forgets the pointer, the keys and the events that are waiting.
    pub fn reset_input(&mut self) {
        self.input = self.input.take().map(|_| Input::new(self.transport.rate.held_pointer));
        self.windows.clear();
    }

    /// Whether drawing this frame again would see something new.
    pub fn has_input_waiting(&self) -> bool {
        self.takes_input() && self.input.as_ref().is_some_and(Input::is_waiting)
    }

    /// A press must be seen by a drawing that buffers will remember.
    fn takes_input(&self) -> bool {
        self.drawn.as_ref().is_none_or(|drawn| !drawn.is_final || drawn.kept.is_empty())
    }
}

pub(crate) fn scaled(size: [u32; 2], scale: f64) -> [u32; 2] {
    size.map(|side| ((f64::from(side) * scale).round() as u32).max(1))
}
