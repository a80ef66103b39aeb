//! A session that is played from files, and goes on whatever is saved: behind a live window, or behind none.

mod actions;
mod controls;
mod corners;
mod frame;
mod output;
mod pages;
mod reload;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use fragloom_base::{Diagnostic, Result};
use fragloom_lang::Node;

use super::devices::Devices;
use super::speaker::Speakers;
use super::stats::Stats;
use super::{Equipment, Event, Key};
use crate::{Document, Ending, Engine, Feeds, Options, Pace, Picture, Session, Surface};
pub use actions::Action;
use actions::Screenshots;
use controls::Controls;
use corners::Dragging;
use frame::Pacing;
use output::Outputs;
use pages::Pages;
use reload::Reloader;

/// With nothing to draw, it still wakes this often, to see whether it has been told to stop.
const DOZE: Duration = Duration::from_millis(200);

/// How a run is played.
pub struct Settings {
    /// Scenes or shaders. There must be at least one, and the first is played first.
    pub pages: Vec<PathBuf>,
    pub options: Options,
    /// Frames a second, unless a scene has a rate of its own.
    pub fps: Option<f64>,
    /// Seconds after which the run ends.
    pub runtime: Option<f64>,
    /// Gives a command that calls [`super::serve_sandbox`] with the same options. With none the run is stepped: frames
    /// come as fast as they can, nothing is watched, and an error ends it.
    pub sandbox: Option<Box<dyn Fn() -> Command + Send>>,
    /// A change whose frames take longer than this is refused.
    pub frame_limit: Duration,
    /// A lone shader's size as a part of its window's. By default it follows the frame rate.
    pub scale: Option<f64>,
    /// The file that keeps each page's time and state between runs.
    pub state: Option<PathBuf>,
    /// A page that is left is forgotten.
    pub reset_on_switch: bool,
    pub osc: Option<SocketAddr>,
    pub equipment: Equipment,
    /// ffmpeg's names for the devices to bind. An empty name is the usual one.
    pub camera: Option<String>,
    pub microphone: Option<String>,
    /// Do not play sound inputs aloud.
    pub mute: bool,
    /// Give a [`Notice::Stats`] each second, with the passes timed if this is true.
    pub stats: Option<bool>,
    /// The run ends when this says so.
    pub stop: fn() -> bool,
    pub listener: Box<dyn FnMut(Notice<'_>)>,
}

/// What a run has to say, beside the engine's messages.
#[derive(Debug)]
pub enum Notice<'a> {
    /// The run goes on.
    Problem(&'a Diagnostic),
    Note(&'a str),
    /// Names a recording that was kept of a run that failed or was stopped.
    Salvaged(&'a str),
    Stats(&'a str),
}

/// Adds to a [`Session`] what `fragloom run` has: pages, reloading, controllers, and scaling to hold the frame rate.
pub struct Player {
    pub(crate) session: Session,
    settings: Settings,
    pages: Pages,
    /// A stepped run has none.
    reloader: Option<Reloader>,
    controls: Controls,
    dragging: Option<Dragging>,
    outputs: Outputs,
    devices: Devices,
    speakers: Speakers,
    shown: Shown,
    pacing: Pacing,
    errors: Errors,
    age: Age,
    stats: Stats,
    screenshots: Screenshots,
}

/// The windows, as of the latest frame that worked.
#[derive(Default)]
struct Shown {
    is_on_screen: bool,
    /// The size of the first window, which a lone shader takes.
    window_size: Option<[u32; 2]>,
    windows: Vec<Node>,
    surfaces: Vec<Surface>,
    reads_keyboard: bool,
}

#[derive(Default)]
struct Errors {
    /// Why the files on disk are not what is running.
    load: Option<Diagnostic>,
    /// Why the running document gave no frame.
    frame: Option<Diagnostic>,
}

/// When the first page was loaded or refused, and the frames since.
#[derive(Default)]
struct Age {
    began: Option<Instant>,
    frames: u64,
}

impl Player {
    /// `wake` is called from other threads when [`Self::update`] has something to do before it is due.
    pub fn new(
        mut engine: Engine,
        mut settings: Settings,
        is_on_screen: bool,
        wake: impl Fn() + Clone + Send + 'static,
    ) -> Result<Self> {
        let (pages, device) = (Pages::open(&settings)?, engine.device());
        let controls = Controls::open(&settings, &mut engine, wake.clone())?;
        let reloader = settings.sandbox.take().map(|command| Reloader::new(command, device.clone(), wake));
        let devices = Devices::open(settings.camera.as_deref(), settings.microphone.as_deref());
        engine.builder.feeds = Feeds::bound(devices.bound());
        engine.play_main_sound();
        let (soundtrack, Equipment { outputs, no_sound, .. }) = (&mut engine.soundtrack, &settings.equipment);
        (soundtrack.microphone, soundtrack.is_wanted, soundtrack.is_left_out) =
            (devices.sound(), !outputs.is_empty(), *no_sound);
        let empty = Document::from_nodes(Vec::new(), &settings.options);
        let (clock, pace) = (empty.clock(settings.fps), if reloader.is_some() { Pace::Live } else { Pace::Stepped });
        let mut player = Self {
            session: Session::new(engine, empty, clock, pace),
            speakers: Speakers::new(settings.mute),
            shown: Shown { is_on_screen, ..Shown::default() },
            pacing: Pacing::new(),
            errors: Errors::default(),
            age: Age::default(),
            stats: Stats::new(Instant::now()),
            screenshots: Screenshots::default(),
            settings,
            pages,
            reloader,
            controls,
            dragging: None,
            outputs: Outputs::default(),
            devices,
        };
        player.load()?;
        player.note(&format!("playing {} on {device}", player.page_name(0)));
        if let Some(address) = player.controls.osc.as_ref().map(|osc| osc.address) {
            player.note(&format!("listening for OSC on {address}"));
        }
        Ok(player)
    }

    /// Plays to the end, with no windows. A first page that does not load is an error, as there is nothing to keep.
    pub fn play_offscreen(engine: Engine, settings: Settings) -> Result<()> {
        let this = thread::current();
        let mut player = Self::new(engine, settings, false, move || this.unpark())?;
        while !player.is_over() {
            if let Err(error) = player.update() {
                return player.end_with(Err(error));
            }
            player.due().checked_duration_since(Instant::now()).into_iter().for_each(thread::park_timeout);
        }
        player.finish()
    }

    /// Takes in what has happened, and draws a frame if one is due. An error is one that the run cannot survive.
    pub fn update(&mut self) -> Result<()> {
        self.take_news()?;
        self.take_controls()?;
        let now = Instant::now();
        if self.frame_due(now).is_some_and(|due| due <= now) && !self.is_over() {
            let drawn = self.draw(now);
            self.end_controls_frame();
            drawn?;
        }
        self.report_screenshots(false);
        self.report_outlets();
        self.report_recordings(Ending::Complete);
        self.save_state_if_due(now);
        Ok(())
    }

    /// When to call [`Self::update`] next.
    pub fn due(&self) -> Instant {
        let now = Instant::now();
        [self.frame_due(now), self.end()].into_iter().flatten().fold(now + DOZE, Instant::min)
    }

    pub fn is_over(&self) -> bool {
        self.has_run_out() || (self.settings.stop)()
    }

    fn has_run_out(&self) -> bool {
        match self.settings.runtime.filter(|_| self.is_stepped()) {
            Some(runtime) => self.age.frames >= (runtime * self.session.transport.moment().fps).round() as u64,
            None => self.end().is_some_and(|end| Instant::now() >= end),
        }
    }

    /// When a live run ends: half a frame early, so that it has as many frames as its length and rate imply.
    fn end(&self) -> Option<Instant> {
        let runtime = Duration::try_from_secs_f64(self.settings.runtime.filter(|_| !self.is_stepped())?).ok()?;
        self.age.began?.checked_add(runtime.saturating_sub(self.session.transport.period() / 2))
    }

    /// Finishes recordings and saves the state. A timed run that ends with an error showing has failed.
    pub fn finish(self) -> Result<()> {
        self.end_with(Ok(()))
    }

    /// As [`Self::finish`], for a run that may have ended in an error, which is then the result.
    pub fn end_with(mut self, outcome: Result<()>) -> Result<()> {
        let is_unfixed = self.error().is_some() && self.has_run_out();
        let is_cut_short = outcome.is_err() || self.settings.runtime.is_some() && !self.has_run_out();
        let ending = if is_cut_short { Ending::CutShort } else { Ending::Complete };
        self.report_screenshots(true);
        let recorded = self.session.finish(ending);
        self.report_recordings(ending);
        let saved = self.close_state_file();
        let unfixed = is_unfixed.then(|| Diagnostic::error("the run ended with an error not fixed"));
        let mut errors = [outcome.err(), recorded.err(), saved.err(), unfixed].into_iter().flatten();
        let Some(first) = errors.next() else { return Ok(()) };
        errors.filter(|error| *error != first).for_each(|error| self.problem(&error));
        Err(first)
    }

    fn report_recordings(&mut self, ending: Ending) {
        for video in self.session.engine.take_recorded() {
            let text = &format!("wrote {}", video.display());
            (self.settings.listener)(if ending == Ending::CutShort {
                Notice::Salvaged(text)
            } else {
                Notice::Note(text)
            });
        }
    }

    /// The `!window` nodes. A lone shader's is known before its first frame, which waits for [`Self::resize`].
    pub fn windows(&self) -> &[Node] {
        &self.shown.windows
    }

    /// The last good picture of each window.
    pub fn surfaces(&self) -> &[Surface] {
        &self.shown.surfaces
    }

    /// The pixels of one of [`Self::surfaces`].
    pub fn read(&mut self, window: usize) -> Option<Result<Picture>> {
        self.shown.surfaces.get(window).map(|surface| self.session.engine.read(surface))
    }

    pub fn error(&self) -> Option<&Diagnostic> {
        self.errors.load.as_ref().or(self.errors.frame.as_ref())
    }

    /// The latest [`Notice::Stats`], if the passes are timed.
    pub fn stats(&self) -> Option<&str> {
        self.stats.latest.as_deref()
    }

    pub fn is_paused(&self) -> bool {
        self.session.transport.is_paused()
    }

    /// The scale of the picture, if it has been lowered to hold the frame rate.
    pub fn lowered_scale(&self) -> Option<f64> {
        Some(self.pacing.scale).filter(|&scale| scale < 1.0 && self.settings.scale.is_none())
    }

    /// Whether the picture takes the size of its window. A scene's has a size of its own.
    pub fn fills_window(&self) -> bool {
        self.session.document.lone_size().is_some()
    }

    /// Whether what is running can see this key, in this window.
    pub fn reads_key(&self, window: usize, key: Key) -> bool {
        let mut named = self.windows().get(window).into_iter().flat_map(crate::session::keys);
        self.shown.reads_keyboard
            || self.drags_with(key.name)
            || named.any(|(name, _)| name.eq_ignore_ascii_case(key.name))
    }

    pub fn input(&mut self, window: usize, event: Event) {
        if !self.drag(window, event) {
            self.session.input(window, event);
        }
        self.refresh();
    }

    /// Gives the size of the first window in pixels. A minimised window has none, and the picture keeps its own.
    pub fn resize(&mut self, size: [u32; 2]) {
        if !size.contains(&0) && self.shown.window_size.replace(size) != Some(size) {
            self.refresh();
        }
    }

    fn refresh(&mut self) {
        self.pacing.is_stale = true;
    }

    fn is_stepped(&self) -> bool {
        self.reloader.is_none()
    }

    fn note(&mut self, text: &str) {
        (self.settings.listener)(Notice::Note(text));
    }

    pub(crate) fn problem(&mut self, problem: &Diagnostic) {
        (self.settings.listener)(Notice::Problem(problem));
    }
}
