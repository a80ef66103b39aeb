//! From a save to a new document: watch, try, and take over.

use std::process::Command;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use fragloom_base::{Diagnostic, Files, Result, Seen};

use super::{Player, Stillness};
use crate::live::Watcher;
use crate::live::loader::{self, Job, Passed, Verdict};
use crate::live::state::Snapshot;
use crate::live::trial::{Order, sources_of};
use crate::{Document, Options};

/// This many frames after a trial are drawn on its word. Feedback needs two to reach the programs that it then keeps.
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
    /// Programs of the running document that failed a trial, and why.
    refused: Option<(Vec<u64>, Diagnostic)>,
    /// How many of the running document's files the watcher has been told of.
    watched: usize,
}

enum Purpose {
    Load,
    /// The running document has come to programs that its first trial did not reach.
    Late(Vec<u64>),
}

impl Reloader {
    pub fn new(
        trial: Box<dyn Fn() -> Command + Send>,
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
            jobs: loader::start(trial, device, move |verdict| tell_too(News::Verdict(Box::new(verdict)))),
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
    /// Reads the wanted page from disk. In a live run, it takes over once it has passed its trial.
    pub(super) fn load(&mut self) -> Result<()> {
        let path = self.settings.pages[self.wanted_page].clone();
        let running = self.document.as_ref().filter(|_| self.page == self.wanted_page);
        // A lone shader's first input is looked at for its size only once.
        let size = running.and_then(Document::lone_size).or(self.settings.options.size);
        let options = Options { files: Files::default(), size, ..self.settings.options.clone() };
        let known = self.document.as_ref().map(|document| document.files.seen()).unwrap_or_default();
        let order = self.order(self.wanted_page);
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
        let sources = self.document.as_ref().map(|document| sources_of(&document.files)).unwrap_or_default();
        let order = Order { sources, ..self.order(self.page) };
        let reloader = self.reloader.as_mut().expect("only a live run is cautious");
        match &reloader.refused {
            Some((refused, error)) if *refused == programs => {
                let error = error.clone();
                return self.fail_frame(error);
            }
            // A newer version is on its way, which may make this needless.
            _ if reloader.pending.is_some() => self.steps = 0,
            _ => reloader.send(Purpose::Late(programs), order, None, Vec::new()),
        }
        Ok(())
    }

    pub(super) fn watch_late_reads(&mut self) {
        let (Some(reloader), Some(document)) = (&mut self.reloader, &self.document) else { return };
        let new = document.files.seen_after(reloader.watched);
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
        let reloader = self.reloader.as_mut().expect("only a live run has trials");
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
            (Purpose::Load, Err(error)) if self.document.is_none() && !self.on_screen => return Err(error),
            (Purpose::Load, Err(error)) => {
                reloader.watcher.watch(seen);
                self.problem(&error);
                self.load_error = Some(error);
            }
        }
        self.began.get_or_insert_with(Instant::now);
        self.refresh();
        Ok(())
    }

    fn take_over(&mut self, document: Document, cost: Option<Duration>) {
        let (now, name) = (Instant::now(), self.page_name(self.wanted_page));
        let is_first = self.document.is_none();
        self.engine.reload();
        self.clock.retune(document.clock(document.fps().or(self.settings.fps)));
        if is_first || self.page != self.wanted_page {
            self.remember_page();
            if self.settings.reset_on_switch && !is_first {
                self.pages.remove(&self.page_name(self.page));
            }
            let page = self.pages.get(&name).cloned().unwrap_or_default();
            page.restore(&mut self.engine);
            self.engine.restart();
            self.clock.seek(page.time, page.beat, 0, now);
            (self.steps, self.past) = (1, None);
        }
        if let Some(window) = document.lone_window() {
            self.windows = vec![window.clone()];
        }
        match (is_first, self.page == self.wanted_page) {
            (true, _) if self.load_error.is_none() => {}
            (_, true) => self.note(&format!("reloaded {name}")),
            (_, false) => self.note(&format!("page {} of {}: {name}", self.wanted_page + 1, self.settings.pages.len())),
        }
        self.scaler.expect(cost.unwrap_or_default(), self.clock.period());
        self.has_buffers = cost.is_none();
        self.began.get_or_insert(now);
        (self.page, self.stillness, self.load_error) = (self.wanted_page, Stillness::new(now), None);
        self.document = Some(document);
    }

    /// A trial of a page as it would be drawn now.
    fn order(&self, page: usize) -> Order {
        let (path, moment) = (&self.settings.pages[page], self.clock.moment());
        let is_running = self.document.is_some() && page == self.page;
        let scale = self.settings.scale.unwrap_or(1.0);
        Order {
            path: path.clone().into(),
            sources: Vec::new(),
            size: self.window_size.or(self.lone_size().filter(|_| is_running)).filter(|_| !Document::is_scene(path)),
            scale: (!self.may_scale()).then_some(scale),
            needs_window: self.on_screen && (!self.windows.is_empty() || self.load_error.is_some()),
            devices: self.devices.bound(),
            fps: self.settings.fps,
            limit: self.settings.frame_limit,
            frame: if is_running { moment.frame } else { 0 },
            pointer: self.input.pointer(),
            page: match is_running {
                true => Snapshot::of(&self.engine, moment),
                false => self.pages.get(&self.page_name(page)).cloned().unwrap_or_default(),
            },
        }
    }
}
