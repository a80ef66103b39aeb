//! When a frame is drawn, and how large.

use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use fragloom_base::{Diagnostic, Errors, Location, Result};
use fragloom_nodes::Frame;

use super::{Notice, Player};
use crate::engine::Manner;
use crate::live::scale::Scaler;
use crate::{Extent, Surface, Wanted};

/// At a lower rate than this, a change is shown without waiting for the next frame.
const PROMPT: Duration = Duration::from_millis(50);
/// A picture that has not changed for this long counts as still.
const STILL: Duration = Duration::from_millis(500);
/// Looking for a change in a still picture takes one part in this many of the time, and happens at least this often.
const THRIFT: u32 = 400;
const LONGEST_REST: Duration = Duration::from_millis(250);

/// What decides when the next frame is drawn, and at what scale.
pub struct Pacing {
    /// Whether something has happened that the picture does not show yet.
    pub is_stale: bool,
    /// The scale of the latest frame.
    pub scale: f64,
    scaler: Scaler,
    /// Buffers would lose their pixels at a change of scale.
    has_buffers: bool,
    /// When the picture last changed.
    changed: Instant,
    /// Whether a scaled picture is back at full size, which costs nothing while it is still.
    is_sharp: bool,
    /// No frame is needed before this, unless something happens.
    rest_until: Option<Instant>,
}

impl Pacing {
    pub fn new() -> Self {
        let (is_stale, scaler, has_buffers, is_sharp, rest_until) = Default::default();
        Self { is_stale, scale: 1.0, scaler, has_buffers, changed: Instant::now(), is_sharp, rest_until }
    }

    /// Starts on a new document. If it may be drawn smaller, `cost` is the likely time of a frame at full size.
    pub fn expect(&mut self, cost: Option<Duration>, period: Duration) {
        self.scaler.expect(cost.unwrap_or_default(), period);
        (self.has_buffers, self.changed, self.rest_until) = (cost.is_none(), Instant::now(), None);
    }
}

impl Player {
    pub(super) fn frame_due(&self, now: Instant) -> Option<Instant> {
        let awaits_size = self.shown.is_on_screen && self.fills_window() && self.shown.window_size.is_none();
        let awaits_sandbox = self.reloader.as_ref().is_some_and(|reloader| reloader.is_holding());
        if self.pages.running.is_none() || awaits_size || awaits_sandbox {
            return None;
        }
        let (transport, is_stale) = (&self.session.transport, self.pacing.is_stale);
        if is_stale && (transport.is_paused() || transport.period() > PROMPT) {
            return Some(now);
        }
        let rest_until = self.pacing.rest_until.filter(|_| !is_stale && !transport.is_paused());
        transport.due(now).map(|due| rest_until.map_or(due, |rested| rested.max(due)))
    }

    /// Draws the next frame if it is due, and otherwise the same one again.
    pub(super) fn draw(&mut self, now: Instant) -> Result<()> {
        let scale = self.choose_scale(now);
        self.lone_size().inspect(|&size| self.session.resize(size, scale));
        if self.pacing.rest_until.take().is_some() {
            self.session.transport.idle_until(now);
        }
        let is_new = self.session.advance(now);
        if is_new {
            self.devices.feed(&mut self.session.engine.builder.feeds).iter().for_each(|problem| self.problem(problem));
            self.begin_controls_frame();
        }

        let is_reported = is_new && self.settings.stats.is_some() && self.stats.is_due(now);
        let passes = (is_reported && self.settings.stats == Some(true)).then(Vec::new);
        let is_cautious = self.reloader.as_mut().is_some_and(|reloader| reloader.is_cautious());
        self.session.engine.renderer.manner = Manner { is_cautious, passes, ..Manner::default() };
        let drawn = self.draw_windows();
        let Manner { passes, untried, .. } = std::mem::take(&mut self.session.engine.renderer.manner);
        self.pacing.is_stale = self.session.has_input_waiting();
        self.watch_late_reads();
        match self.session.engine.unless_interrupted(drawn) {
            Ok(Some((frame, surfaces))) => self.keep_frame(&frame, surfaces, scale, now)?,
            Ok(None) => return Ok(()),
            Err(error) if self.is_stepped() => return Err(error),
            Err(error) if untried.is_empty() => {
                self.recover_if_stopped(now.elapsed());
                return self.fail_frame(error);
            }
            Err(_) => return self.try_late(untried),
        }

        if is_new {
            self.age.frames += 1;
            self.stats.record(now.elapsed());
        }
        if is_reported {
            let text = self.stats.report(
                Instant::now(),
                self.session.engine.renderer.backend.objects(),
                passes.unwrap_or_default(),
            );
            (self.settings.listener)(Notice::Stats(&text));
            self.stats.latest = Some(text).filter(|_| self.settings.stats == Some(true));
        }
        Ok(())
    }

    fn draw_windows(&mut self) -> Result<(Rc<Frame>, Vec<Surface>)> {
        // Such a run is how speed is measured, so it draws every picture. Letting go of the last saves a texture.
        let is_batch = self.is_stepped() && !self.shown.is_on_screen;
        if is_batch {
            self.shown.surfaces.clear();
        }
        let mut frame = self
            .session
            .build()
            .map_err(|errors| Diagnostic::join(Errors::from_iter(errors)).expect("a failure has an error"))?;
        self.add_recording(Rc::get_mut(&mut frame).expect("it has just been built"));
        let output =
            self.session.draw(&frame, &Wanted::show(if is_batch { Extent::Afresh } else { Extent::Changes }))?;
        Ok((frame, output.surfaces))
    }

    /// A lone shader's full size.
    pub(super) fn lone_size(&self) -> Option<[u32; 2]> {
        self.session.document.lone_size().map(|own| self.shown.window_size.unwrap_or(own))
    }

    /// Whether a lone shader without buffers is scaled to hold the frame rate.
    pub(super) fn may_scale(&self) -> bool {
        self.shown.is_on_screen && !self.is_stepped() && self.settings.scale.is_none()
    }

    fn is_scaling(&self) -> bool {
        self.may_scale()
            && self.fills_window()
            && !self.pacing.has_buffers
            && !self.pacing.is_sharp
            && !self.is_recording()
    }

    fn choose_scale(&mut self, now: Instant) -> f64 {
        let is_still = now - self.pacing.changed >= STILL.max(3 * self.session.transport.period());
        self.pacing.is_sharp = is_still || self.is_paused() || self.screenshots.is_wanted;
        match self.settings.scale {
            Some(scale) if self.fills_window() => scale,
            _ if self.is_scaling() => self.pacing.scaler.scale(),
            _ => 1.0,
        }
    }

    fn keep_frame(&mut self, frame: &Frame, surfaces: Vec<Surface>, scale: f64, began: Instant) -> Result<()> {
        let has_changed = !surfaces.iter().map(Surface::content).eq(self.surfaces().iter().map(Surface::content));
        self.pace(frame, has_changed, scale, began)?;
        (self.errors.frame, self.shown.reads_keyboard) = (None, frame.reads_keyboard);
        // A scene that has no window for a moment leaves its last pictures up.
        if !surfaces.is_empty() {
            // A lone shader is drawn at a size that follows its window, so the window must not follow that size.
            if !self.fills_window() {
                self.shown.windows = surfaces.iter().map(|surface| surface.node.clone()).collect();
            }
            self.shown.surfaces = surfaces;
        }
        self.follow_controls(frame);
        self.send_frame()?;
        if !self.is_paused() {
            let now = Instant::now();
            let is_heard = |clip: &&_| frame.voices.iter().any(|it| Arc::ptr_eq(&it.clip, clip) && it.volume != 0.0);
            let clips = Vec::from_iter(frame.clips.iter().filter(is_heard).cloned());
            let time = self.session.transport.time_at(now);
            let heard = self.speakers.follow(&clips, frame.sound.as_ref(), &mut self.session.engine, time, now);
            heard.unwrap_or_else(|problem| self.problem(&problem));
        }
        self.take_screenshot();
        Ok(())
    }

    /// Learns from a frame how large the next should be, and whether it can wait.
    fn pace(&mut self, frame: &Frame, has_changed: bool, scale: f64, began: Instant) -> Result<()> {
        self.pacing.has_buffers = frame.kept().next().is_some();
        if has_changed && self.is_scaling() {
            self.session.engine.renderer.finish()?;
            self.pacing.scaler.record(began.elapsed(), self.session.transport.period());
        }
        let may_rest = !has_changed
            && self.settings.equipment.outputs.is_empty()
            && !self.is_stepped()
            && self.session.document.is_static();
        let (pacing, cost) = (&mut self.pacing, began.elapsed());
        let is_only_sharpened = std::mem::replace(&mut pacing.scale, scale) != scale && pacing.is_sharp;
        if has_changed && !is_only_sharpened || pacing.has_buffers || !frame.records.is_empty() {
            // The time that a slow frame takes is not time spent still.
            pacing.changed = began + cost;
        }
        if may_rest && began > pacing.changed + 2 * STILL {
            pacing.rest_until = Some(began + (cost * THRIFT).min(LONGEST_REST));
        }
        Ok(())
    }

    /// Nothing is answered while a frame runs to its limit, so the next attempt waits for as long, and is smaller.
    fn recover_if_stopped(&mut self, took: Duration) {
        if took >= self.settings.frame_limit {
            self.pacing.rest_until = Instant::now().checked_add(self.settings.frame_limit);
            self.pacing.changed = self.pacing.rest_until.unwrap_or(self.pacing.changed);
            self.pacing.scaler.expect(took.div_f64(self.pacing.scale.powi(2)), self.session.transport.period());
        }
    }

    pub(super) fn fail_frame(&mut self, error: Diagnostic) -> Result<()> {
        // A fault of the device itself is not one that a save can mend.
        self.session.engine.renderer.finish()?;
        // A message that has a moving value in it would otherwise be printed on every frame.
        let is_same = |old: &Diagnostic| identities(old).eq(identities(&error));
        if !self.errors.frame.as_ref().is_some_and(is_same) {
            self.problem(&error);
            self.errors.frame = Some(error);
        }
        Ok(())
    }
}

/// What tells each of the joined errors from any other: its place, or its message if it has none.
fn identities(error: &Diagnostic) -> impl Iterator<Item = Result<&Location, &String>> {
    std::iter::once(error).chain(&error.others).map(|error| error.location().ok_or(&error.message))
}
