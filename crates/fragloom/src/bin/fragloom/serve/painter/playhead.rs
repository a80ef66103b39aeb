//! Moves a stepped session through time, so that each frame is the one that `render` gives.
//!
//! Frames are left out only if none depends on another. Otherwise playing slows down, and a seek draws them all.

use std::ops::ControlFlow::{Break, Continue};
use std::time::{Duration, Instant};

use fragloom::jiff::Zoned;
use fragloom::{Result, Session, Wanted};

/// Catching up stops this often, so that the page can ask for something else.
const SLICE: Duration = Duration::from_millis(80);

#[derive(Default)]
pub struct Playhead {
    /// While playing, an instant and the time at it.
    anchor: Option<(Instant, f64)>,
    /// The frame to catch up with.
    goal: Option<u64>,
    /// Whether the latest frame has feedback or state.
    carries_over: bool,
    /// Whether that comes from every frame since the first, as the code and the controls now draw them.
    is_exact: bool,
    /// Whether it holds what a key or a button did, which could not be drawn again.
    is_touched: bool,
}

impl Playhead {
    pub fn restart(&mut self, session: &mut Session) {
        rewind(session);
        *self = Self { is_exact: true, carries_over: self.carries_over, ..Self::default() };
    }

    pub fn touch(&mut self) {
        self.is_touched = true;
    }

    pub fn seek(&mut self, session: &mut Session, time: f64) {
        let frame = frame_at(session, time);
        self.goal = Some(frame);
        if !self.carries_over {
            self.jump(session, frame);
        }
    }

    /// Waits until the next frame is due.
    pub fn play(&mut self, session: &mut Session) {
        self.give_up(session);
        let (moment, now) = (session.transport.moment(), Instant::now());
        let (frame, next) = (moment.frame, moment.time + 1.0 / moment.fps);
        let (began, time) = *self.anchor.get_or_insert((now, moment.time));
        let time_now = || time + began.elapsed().as_secs_f64();
        if session.transport.due(now).is_some() {
            return;
        }
        std::thread::sleep(Duration::try_from_secs_f64(next - time_now()).unwrap_or_default());
        let due = (time_now() * session.transport.moment().fps) as u64;
        if due > frame + 1 && !self.carries_over {
            self.jump(session, due);
        } else {
            self.anchor = self.anchor.filter(|_| due <= frame + 1).or(Some((Instant::now(), next)));
            session.transport.step();
        }
        session.transport.set_date(&Zoned::now());
    }

    pub fn pause(&mut self, session: &mut Session, steps: bool) {
        self.anchor = None;
        match &mut self.goal {
            Some(goal) => *goal += u64::from(steps),
            None if steps => step(session),
            None => {}
        }
    }

    /// Says that the code or the controls are about to change. The next drawing has the feedback that there is.
    pub fn change(&mut self, session: &mut Session) {
        let goal = self.goal;
        self.give_up(session);
        let is_stale = self.anchor.is_none() && !self.is_touched;
        (self.goal, self.is_exact) = (goal.or(is_stale.then(|| session.transport.moment().frame)), false);
    }

    /// Says that another document has been loaded, which may have another rate or tempo.
    pub fn follow_clock(&mut self, session: &mut Session) {
        let (moment, own) = (session.transport.moment().clone(), session.document.clock(None));
        let frame = own.frames_in(moment.time);
        if frame != moment.frame || (own.at(frame).beat - moment.beat).abs() > 1e-6 {
            self.jump(session, frame);
            self.goal = self.goal.map(|_| frame);
            session.advance(Instant::now());
        }
    }

    /// Draws some of the frames before the goal. Gives the share that is done, unless the goal is next.
    pub fn catch_up(&mut self, session: &mut Session, wanted: &Wanted) -> Result<Option<f64>> {
        let Some(goal) = self.goal.filter(|_| self.carries_over) else { return Ok(None) };
        if !self.is_exact || self.is_touched || session.transport.moment().frame > goal {
            self.restart(session);
        }
        self.goal = Some(goal);
        let (began, mut done) = (Instant::now(), 0);
        let outcome = session.run_up(goal, wanted, &mut |progress| {
            done = progress.done;
            if began.elapsed() < SLICE { Continue(()) } else { Break(()) }
        });
        if outcome.inspect_err(|_| self.give_up(session))?.is_break() {
            return Ok(Some(done as f64 / goal as f64));
        }
        if session.transport.moment().frame < goal {
            step(session);
        }
        self.goal = None;
        Ok(None)
    }

    pub fn drew(&mut self, carries_over: bool) {
        self.carries_over = carries_over;
        self.goal = self.goal.filter(|_| carries_over);
    }

    pub fn is_behind(&self) -> bool {
        self.goal.is_some() && self.carries_over
    }

    /// That of the frame that is wanted.
    pub fn time(&self, session: &Session) -> f64 {
        let moment = session.transport.moment();
        self.goal.map_or(moment.time, |goal| goal as f64 / moment.fps)
    }

    fn give_up(&mut self, session: &mut Session) {
        if let Some(goal) = self.goal.take().filter(|goal| *goal != session.transport.moment().frame) {
            self.jump(session, goal);
        }
    }

    fn jump(&mut self, session: &mut Session, frame: u64) {
        session.transport.go_to(frame, Instant::now());
        self.is_exact = false;
    }
}

fn rewind(session: &mut Session) {
    session.restart();
    session.engine.reset();
    // It moves only when it is told to.
    session.transport.set_paused(true, Instant::now());
}

fn step(session: &mut Session) {
    if session.transport.due(Instant::now()).is_none() {
        session.transport.step();
    }
}

fn frame_at(session: &Session, time: f64) -> u64 {
    (time.clamp(0.0, 1e9) * session.transport.moment().fps).round() as u64
}
