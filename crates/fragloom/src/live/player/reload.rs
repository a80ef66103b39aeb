//! From a save to a new document: watch, try, and take over.

use std::process::Command;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use fragloom_base::{Diagnostic, Files, Result, Seen};

use super::Player;
use crate::live::Watcher;
use crate::live::loader::{self, Job, Passed, Verdict};
use crate::live::sandbox::{Order, sources_of};
use crate::{Document, Moment, Options};

/// Once the sandbox has passed a document, this many frames may compile new programs without asking it again. It is
/// two because feedback uses other programs on its second frame than on its first.
const TRUSTED_FRAMES: u32 = 2;

enum News {
    Saved,
    Verdict(Box<Verdict>),
}

pub struct Reloader {
    watcher: Watcher,
    jobs: Sender<Job>,
    news: Receiver<News>,
    serial: u64,
    /// What the latest job is for, until its verdict comes.
    pending: Option<Purpose>,
    trusted_frames: u32,
    /// Programs of the running document that failed in the sandbox, and why.
    refused: Option<(Vec<u64>, Diagnostic)>,
    /// How many of the running document's files the watcher has been told of.
    watched: usize,
}

enum Purpose {
    Load,
    /// The running document has come to programs that the sandbox did not reach when it was loaded.
    Late(Vec<u64>),
}

impl Reloader {
    pub fn new(
        command: Box<dyn Fn() -> Command + Send>,
        device: String,
        wake: impl Fn() + Clone + Send + 'static,
    ) -> Self {
        let (sender, news) = mpsc::channel();
        let tell = move |news| {
            sender.send(news).ok();
            wake();
        };
        let tell_too = tell.clone();
        Self {
            watcher: Watcher::new(move |_| tell(News::Saved)),
            jobs: loader::start(command, device, move |verdict| tell_too(News::Verdict(Box::new(verdict)))),
            news,
            serial: 0,
            pending: None,
            trusted_frames: 0,
            refused: None,
            watched: 0,
        }
    }

    /// Whether the running document must wait for a verdict before it draws again.
    pub fn is_holding(&self) -> bool {
        matches!(self.pending, Some(Purpose::Late(_)))
    }

    /// Whether the frame that is about to be drawn must keep to programs that have been drawn before.
    pub fn is_cautious(&mut self) -> bool {
        let is_cautious = self.trusted_frames == 0;
        self.trusted_frames = self.trusted_frames.saturating_sub(1);
        is_cautious
    }

    fn send(&mut self, purpose: Purpose, order: Order, options: Option<Options>, known: Vec<Seen>) {
        (self.serial, self.pending) = (self.serial + 1, Some(purpose));
        self.jobs.send(Job { serial: self.serial, order, options, known }).ok();
    }
}

impl Player {
    /// Reads the wanted page from disk. In a live run, it takes over once it has passed in the sandbox.
    pub(super) fn load(&mut self) -> Result<()> {
        let (page, document) = (self.pages.wanted, &self.session.document);
        let path = self.settings.pages[page].clone();
        // A lone shader's first input is looked at for its size only once.
        let size = document.lone_size().filter(|_| self.pages.running == Some(page)).or(self.settings.options.size);
        let options = Options { files: Files::default(), size, ..self.settings.options.clone() };
        let (order, known) = (self.order(page), document.options.files.seen());
        match &mut self.reloader {
            Some(reloader) => {
                reloader.watcher.watch(vec![Seen::file(&path)]);
                reloader.send(Purpose::Load, order, Some(options), known);
            }
            None => self.take_over(Document::open(&path, &options)?, None),
        }
        Ok(())
    }

    /// Holds the picture while programs that the running document has only now come to are tried.
    pub(super) fn try_late(&mut self, programs: Vec<u64>) -> Result<()> {
        let page = self.pages.running.expect("a frame was being drawn");
        let order = Order { sources: sources_of(&self.session.document.options.files), ..self.order(page) };
        let reloader = self.reloader.as_mut().expect("only a live run is cautious");
        match &reloader.refused {
            Some((refused, error)) if *refused == programs => {
                let error = error.clone();
                return self.fail_frame(error);
            }
            // A newer version is on its way, which may make this needless.
            _ if reloader.pending.is_some() => {}
            _ => reloader.send(Purpose::Late(programs), order, None, Vec::new()),
        }
        Ok(())
    }

    pub(super) fn watch_late_reads(&mut self) {
        let Some(reloader) = &mut self.reloader else { return };
        let new = self.session.document.options.files.seen_after(reloader.watched);
        if !new.is_empty() {
            reloader.watched += new.len();
            reloader.watcher.watch(new);
        }
    }

    pub(super) fn take_news(&mut self) -> Result<()> {
        while let Some(news) = self.reloader.as_ref().and_then(|reloader| reloader.news.try_recv().ok()) {
            match news {
                News::Saved => self.load()?,
                News::Verdict(verdict) => self.take_verdict(*verdict)?,
            }
        }
        Ok(())
    }

    fn take_verdict(&mut self, Verdict { serial, seen, outcome }: Verdict) -> Result<()> {
        let reloader = self.reloader.as_mut().expect("only a live run has a sandbox");
        let is_latest = serial == reloader.serial;
        let Some(purpose) = reloader.pending.take_if(|_| is_latest) else { return Ok(()) };
        match (purpose, outcome) {
            (Purpose::Late(_), Ok(_)) => reloader.trusted_frames = TRUSTED_FRAMES,
            (Purpose::Late(programs), Err(error)) => {
                reloader.watcher.watch(seen);
                reloader.refused = Some((programs, error));
            }
            (Purpose::Load, Ok(Passed { document, cost })) => {
                reloader.watcher.watch_only(seen);
                (reloader.trusted_frames, reloader.refused, reloader.watched) = (TRUSTED_FRAMES, None, 0);
                self.take_over(document.expect("a job with options opens its document"), cost);
            }
            (Purpose::Load, Err(error)) if self.pages.running.is_none() && !self.shown.is_on_screen => {
                return Err(error);
            }
            (Purpose::Load, Err(error)) => {
                reloader.watcher.watch(seen);
                self.problem(&error);
                self.errors.load = Some(error);
            }
        }
        self.age.began.get_or_insert_with(Instant::now);
        self.refresh();
        Ok(())
    }

    fn take_over(&mut self, document: Document, cost: Option<Duration>) {
        let (page, had_error) = (self.pages.wanted, self.errors.load.take().is_some());
        let name = self.page_name(page);
        match self.pages.running {
            None if !had_error => {}
            running if running.unwrap_or(0) == page => self.note(&format!("reloaded {name}")),
            _ => self.note(&format!("page {} of {}: {name}", page + 1, self.settings.pages.len())),
        }
        if let Some(window) = document.lone_window() {
            self.shown.windows = vec![window.clone()];
        }
        let old = self.session.load(document);
        // A new `%pragma tempo` overrules one that was tapped or set.
        if self.pages.running == Some(page) && old.clock(None).tempo != self.session.document.clock(None).tempo {
            self.session.transport.lead = None;
        }
        drop(old);
        if self.pages.running != Some(page) {
            self.turn_page();
        }
        self.pacing.expect(cost, self.session.transport.period());
    }

    /// Asks the sandbox for a page as it would be drawn now.
    fn order(&self, page: usize) -> Order {
        let (path, is_running) = (&self.settings.pages[page], self.pages.running == Some(page));
        let Moment { frame, mouse, pointer, .. } = self.session.moment();
        let size = self.shown.window_size.or(self.lone_size().filter(|_| is_running));
        Order {
            path: path.clone().into(),
            sources: Vec::new(),
            size: size.filter(|_| !Document::is_scene(path)),
            scale: (!self.may_scale()).then_some(self.settings.scale.unwrap_or(1.0)),
            needs_window: self.shown.is_on_screen && (!self.windows().is_empty() || self.errors.load.is_some()),
            devices: self.devices.bound(),
            fps: self.settings.fps,
            limit: self.settings.frame_limit,
            frame: if is_running { frame } else { 0 },
            pointer: (mouse, pointer),
            page: self.snapshot(page),
        }
    }
}
