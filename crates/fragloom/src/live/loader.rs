//! The thread that has changes tried in the sandbox, and gets what passes ready for the thread that draws.

use std::path::PathBuf;
use std::process::Command;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use fragloom_base::{Diagnostic, Files, Result, Seen};
use fragloom_media::decode_ahead;
use fragloom_plan::waits::STOPPED_HERE;

use super::sandbox::{Note, Order, with_sources};
use super::{Lost, Worker};
use crate::{Document, Options};

/// The longest that reading and compiling may take, unless a frame is allowed longer.
const COMPILE_LIMIT: Duration = Duration::from_secs(60);
/// A job that a newer save has overtaken is left to finish within this time, as a new process costs about as much.
const GRACE: Duration = Duration::from_millis(250);
/// Drivers hold on to some of the memory of every shader, so the process is replaced after this many jobs.
const JOBS_A_PROCESS: u32 = 200;

pub struct Job {
    /// Tells its verdict from those of jobs that it has overtaken.
    pub serial: u64,
    pub order: Order,
    /// How to open the document if it passes; `None` if it is running already.
    pub options: Option<Options>,
    /// What the running document has read, and so need not be decoded again.
    pub known: Vec<Seen>,
}

pub struct Verdict {
    pub serial: u64,
    pub seen: Vec<Seen>,
    pub outcome: Result<Passed>,
}

pub struct Passed {
    pub document: Option<Document>,
    /// If it may be drawn smaller, the likely time of a frame at full size.
    pub cost: Option<Duration>,
}

struct Loader {
    command: Box<dyn Fn() -> Command + Send>,
    device: String,
    jobs: Receiver<Job>,
    next: Option<Job>,
    is_closed: bool,
}

/// Starts the thread and its first child. Both end when the sender is dropped.
pub fn start(
    command: Box<dyn Fn() -> Command + Send>,
    device: String,
    report: impl Fn(Verdict) + Send + 'static,
) -> Sender<Job> {
    let (sender, jobs) = mpsc::channel();
    thread::spawn(move || Loader { command, device, jobs, next: None, is_closed: false }.run(&report));
    sender
}

impl Loader {
    fn run(mut self, report: &dyn Fn(Verdict)) {
        while !self.is_closed {
            let mut worker = Worker::start((self.command)(), &self.device);
            let mut is_usable = worker.is_ok();
            for _ in 0..JOBS_A_PROCESS {
                let Some(job) = self.next_job() else { return };
                let mut verdict = Verdict { serial: job.serial, seen: Vec::new(), outcome: Err(stopped(&job, "")) };
                match &mut worker {
                    Ok(worker) => is_usable = self.try_job(worker, &job, &mut verdict),
                    Err(lost) => verdict.outcome = Err(stopped(&job, lost)),
                }
                report(verdict);
                if !is_usable {
                    break;
                }
            }
        }
    }

    /// The newest job, once there is one.
    fn next_job(&mut self) -> Option<Job> {
        self.is_overtaken();
        self.next.take().or_else(|| self.jobs.recv().ok()).filter(|_| !self.is_closed)
    }

    fn is_overtaken(&mut self) -> bool {
        loop {
            match self.jobs.try_recv() {
                Ok(job) => self.next = Some(job),
                Err(cause) => {
                    self.is_closed = cause == mpsc::TryRecvError::Disconnected;
                    return self.is_closed || self.next.is_some();
                }
            }
        }
    }

    /// Fills in the verdict, and says whether the worker can be used again.
    fn try_job(&mut self, worker: &mut Worker, job: &Job, verdict: &mut Verdict) -> bool {
        let (began, mut is_drawing, mut files) = (Instant::now(), false, Files::default());
        let compile_limit = job.order.limit.max(COMPILE_LIMIT);
        let is_cancelled = || began.elapsed() > GRACE && self.is_overtaken();
        let conversation = worker.ask(&job.order, compile_limit, is_cancelled, |note| {
            match note {
                // The text that was tried is the text that runs, whatever has been saved since.
                Note::Read(seen, sources) => (verdict.seen, files) = (seen, with_sources(Files::default(), sources)),
                Note::Compiling => is_drawing = false,
                Note::Drawing => is_drawing = true,
            }
            if is_drawing { job.order.limit } else { compile_limit }
        });
        let passed = |(cost, _)| Ok(Passed { document: open(job, &files, &verdict.seen)?, cost });
        let is_alive = conversation.is_ok();
        verdict.outcome = conversation.map(|outcome| outcome.and_then(passed)).unwrap_or_else(|lost| {
            Err(match lost {
                Lost::TimedOut(_, place) if is_drawing => {
                    too_slow(&format!("a frame of {}", job.order.path.display()), job.order.limit)
                        .label(place, STOPPED_HERE)
                }
                Lost::Died(_) => stopped(job, lost).hint("most likely the driver has crashed on a shader"),
                _ => stopped(job, lost),
            })
        });
        is_alive
    }
}

fn open(job: &Job, files: &Files, seen: &[Seen]) -> Result<Option<Document>> {
    let Some(options) = &job.options else { return Ok(None) };
    let document =
        Document::open(&PathBuf::from(&job.order.path), &Options { files: files.clone(), ..options.clone() });
    for changed in seen.iter().filter(|seen| !seen.is_pattern && !job.known.contains(seen)) {
        decode_ahead(files, &changed.path);
    }
    document.map(Some)
}

fn stopped(job: &Job, cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("the sandbox for {} was stopped: {cause}", job.order.path.display()))
}

/// The error for a frame that overruns `--frame-limit`. `frame` says which.
pub fn too_slow(frame: &str, limit: Duration) -> Diagnostic {
    Diagnostic::error(format!("{frame} takes longer than the limit of {} s", limit.as_secs_f64()))
        .hint("look for a loop that never ends")
        .hint("if it is only heavy, use a smaller `--size`, or allow longer with `--frame-limit`")
}
