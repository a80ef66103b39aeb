//! A page's socket, and the painter that works for it.
//!
//! The page asks for one thing at a time, and so frames never queue. Asking again before the answer ends the painter.

use std::process::Command;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::Duration;

use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::response::Response;
use fragloom::live::{Lost, Outcome, Watcher, Worker};
use fragloom::{Diagnostic, Seen};
use serde::Serialize;
use serde_json::Value;
use tempfile::TempDir;

use super::Server;
use super::messages::{Job, MAX_MESSAGE_BYTES, Order, Report};
use super::painter::Note;
use crate::run::this_program;

/// The least time allowed once a video has begun, as ffmpeg may take long to close it.
const ENCODING_LIMIT: Duration = Duration::from_secs(120);
/// Orders are small, and this buffer is cleared for every read.
const READ_BUFFER_BYTES: usize = 16 << 10;

/// Carries out a page's orders. It has a thread of its own, because it waits for the painter.
struct Agent {
    server: &'static Server,
    orders: Receiver<String>,
    outbox: tokio::sync::mpsc::Sender<Message>,
    watcher: Watcher,
    painter: Option<Worker>,
    /// The order that cut the last job short.
    interruption: Option<String>,
}

pub fn accept(server: &'static Server, upgrade: WebSocketUpgrade) -> Response {
    let limited = upgrade.max_message_size(MAX_MESSAGE_BYTES).max_frame_size(MAX_MESSAGE_BYTES);
    limited.read_buffer_size(READ_BUFFER_BYTES).on_upgrade(move |socket| relay(server, socket))
}

/// Passes messages between the page and its agent, until the socket closes.
async fn relay(server: &'static Server, mut socket: WebSocket) {
    let (order_sender, orders) = mpsc::channel();
    // With room for one message, a page that stops reading holds its agent up.
    let (outbox, mut outgoing) = tokio::sync::mpsc::channel(1);
    let changes = outbox.clone();
    let watcher = Watcher::new(move |paths| {
        let has_files = paths.iter().any(|path| !path.starts_with(server.drafts.folder()));
        changes.blocking_send(pack(&Report::Changed { has_files }, &[])).ok();
    });
    std::thread::spawn(move || Agent { server, orders, outbox, watcher, painter: None, interruption: None }.run());
    let mut is_open = true;
    while is_open {
        is_open = tokio::select! {
            Some(message) = outgoing.recv() => socket.send(message).await.is_ok(),
            incoming = socket.recv() => match incoming {
                Some(Ok(Message::Text(order))) => order_sender.send(order.to_string()).is_ok(),
                Some(Err(cause)) => {
                    let limit = MAX_MESSAGE_BYTES >> 20;
                    let reason = format!("a message is larger than the limit of {limit} MiB, or is broken: {cause}");
                    socket.send(pack(&Report::Lost { reason, problem: None }, &[])).await.ok();
                    false
                }
                other => other.is_some(),
            },
        };
    }
}

/// Bytes such as pixels, then JSON, then the length of the JSON.
fn pack(report: &impl Serialize, bytes: &[u8]) -> Message {
    let json = serde_json::to_vec(report).expect("keys are text");
    Message::binary([bytes, &json, &(json.len() as u32).to_le_bytes()].concat())
}

fn report_of(lost: &Lost) -> Report {
    let problem = match lost {
        Lost::TimedOut(_, Some(place)) => Some(Diagnostic::error("this loop did not end in time").at(place.clone())),
        _ => None,
    };
    Report::Lost { reason: lost.to_string(), problem }
}

impl Agent {
    fn run(mut self) {
        while let Some(order) = self.interruption.take().or_else(|| self.orders.recv().ok()) {
            let reply = self.carry_out(&order).unwrap_or_else(|lost| pack(&report_of(&lost), &[]));
            if self.outbox.blocking_send(reply).is_err() {
                return;
            }
        }
    }

    fn carry_out(&mut self, order: &str) -> Result<Message, Lost> {
        let report = match serde_json::from_str(order) {
            Ok(Order::Job(job)) => match self.paint(&job)? {
                Ok((report, bytes)) => return Ok(pack(&report, &bytes)),
                Err(error) => Report::Failed { error },
            },
            Ok(Order::Watch { files, drafts }) => {
                let paths = files.iter().filter_map(|name| self.server.folder.resolve(name).ok());
                let paths = paths.chain(drafts.iter().map(|name| self.server.drafts.path(name)));
                self.watcher.watch(paths.map(|path| Seen::file(&path)).collect());
                Report::Watching
            }
            Err(cause) => Report::Failed { error: Diagnostic::error(format!("the request makes no sense: {cause}")) },
        };
        Ok(pack(&report, &[]))
    }

    /// The painter's [`Report`] is passed on unread.
    fn paint(&mut self, job: &Job) -> Result<Outcome<Value>, Lost> {
        let mut painter = self.painter.take().map_or_else(|| self.start_painter(), Ok)?;
        // The folder for a download is made here, so that it is removed even if the painter is killed.
        let scratch = matches!(job, Job::Download { .. }).then(|| TempDir::with_prefix("fragloom-")).transpose()?;
        let folder = scratch.as_ref().map(|scratch| scratch.path().as_os_str()).unwrap_or_default();
        let is_interrupted = || {
            let order = self.orders.try_recv();
            !matches!(order.map(|order| self.interruption = Some(order)), Err(TryRecvError::Empty))
        };
        let limit = self.server.time_limit;
        let outcome = painter.ask(&(job, folder), limit, is_interrupted, |note| match note {
            Note::Read(seen) => {
                let whole = |seen: Seen| Seen { path: self.server.folder.root().join(&seen.path), ..seen };
                self.watcher.watch(seen.into_iter().map(whole).collect());
                limit
            }
            Note::Warnings(warnings) => {
                self.outbox.blocking_send(pack(&Report::Warned { warnings }, &[])).ok();
                limit
            }
            Note::Progress { done, total } => {
                self.outbox.blocking_send(pack(&Report::Progress { done, total }, &[])).ok();
                limit.max(ENCODING_LIMIT)
            }
        })?;
        self.painter = Some(painter);
        Ok(outcome)
    }

    fn start_painter(&self) -> Result<Worker, Lost> {
        let mut command = Command::new(this_program().map_err(|error| Lost::Broken(error.message))?);
        command.current_dir(self.server.folder.root()).args(["serve", "--painter"]);
        self.server.libraries.hand_to(&mut command);
        Worker::start(command, &self.server.device)
    }
}
