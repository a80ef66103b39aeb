//! A child process that does work which may never end, or may crash.
//!
//! The parent sends it a setup and then jobs, one at a time. It answers each, and may send notes before the answer.
//! Messages travel on its standard input and output. Each is some JSON followed by some raw bytes, such as pixels, and
//! starts with the lengths of those two. An empty one tells the child that its time is up.

use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use fragloom_base::{Diagnostic, Location, Result};
use fragloom_plan::waits::DeviceWaits;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

/// The longest part of a message.
const MAX_BYTES: u64 = 1 << 30;
/// How often a wait asks whether it is still wanted.
const POLL_INTERVAL: Duration = Duration::from_millis(10);
/// The longest that a child may take to start and set itself up.
const START_LIMIT: Duration = Duration::from_secs(120);
/// How long a child whose time is up is given to say where it was.
const STOP_LIMIT: Duration = Duration::from_secs(2);

type Packet = [Vec<u8>; 2];

/// A job's answer with its raw bytes, or the error that the job met.
pub type Outcome<Answer> = Result<(Answer, Vec<u8>)>;

#[derive(Serialize, Deserialize)]
enum Reply<Note, Answer> {
    Note(Note),
    Done(Result<Answer>),
    /// It points at the loop that was running when the time was up.
    Stopped(Diagnostic),
}

/// Why a worker gave no answer. It has been ended, and a new one must be started.
#[derive(Debug)]
pub enum Lost {
    /// With the limit, and the loop that was running if it was on the native device.
    TimedOut(Duration, Option<Location>),
    Cancelled,
    Died(Option<ExitStatus>),
    /// It could not be started, or a message made no sense.
    Broken(String),
}

impl fmt::Display for Lost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TimedOut(limit, place) => {
                write!(f, "it took longer than the limit of {} s", limit.as_secs_f64())?;
                place.iter().try_for_each(|place| write!(f, ". It was in the loop at {place}"))
            }
            Self::Cancelled => write!(f, "it was cancelled"),
            Self::Died(Some(status)) => write!(f, "its process died ({status})"),
            Self::Died(None) => write!(f, "its process died"),
            Self::Broken(cause) => write!(f, "its process cannot be used: {cause}"),
        }
    }
}

impl From<io::Error> for Lost {
    fn from(cause: io::Error) -> Self {
        Self::Broken(cause.to_string())
    }
}

/// The parent's end. The child is killed when this is dropped.
pub struct Worker {
    child: Child,
    outbox: Sender<Vec<u8>>,
    inbox: Receiver<Packet>,
}

impl Worker {
    /// Starts a program that calls [`serve_jobs`], and waits until it has set itself up.
    pub fn start(mut command: Command, setup: &impl Serialize) -> Result<Self, Lost> {
        // Ctrl-C is for the parent, and the child follows it out.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let mut input = child.stdin.take().expect("it is piped");
        let output = child.stdout.take().expect("it is piped");
        fragloom_media::widen_pipe(&output);
        let inbox = listen(output, Some, || {});
        // A child that has stopped reading must not hold up the caller.
        let (outbox, queue) = mpsc::channel::<Vec<u8>>();
        thread::spawn(move || queue.iter().try_for_each(|json| write_packet(&mut input, [&json, &[]])));
        let mut worker = Self { child, outbox, inbox };
        let ready = worker.ask::<(), ()>(setup, START_LIMIT, || false, |()| START_LIMIT)?;
        ready.map(|_| worker).map_err(|error| Lost::Broken(error.message))
    }

    /// Has a job done. The child is killed if it is silent for longer than `limit`, or if `is_cancelled` says so.
    /// `on_note` is given each note that comes before the answer, and gives the limit from then on.
    pub fn ask<Note: DeserializeOwned, Answer: DeserializeOwned>(
        &mut self,
        job: &impl Serialize,
        limit: Duration,
        mut is_cancelled: impl FnMut() -> bool,
        mut on_note: impl FnMut(Note) -> Duration,
    ) -> Result<Outcome<Answer>, Lost> {
        // If the child is gone, the wait below says so.
        self.outbox.send(serde_json::to_vec(job).map_err(io::Error::from)?).ok();
        let (mut last_heard, mut limit) = (Instant::now(), limit);
        let lost = loop {
            match self.inbox.recv_timeout(POLL_INTERVAL) {
                Ok([json, bytes]) => match serde_json::from_slice(&json) {
                    Ok(Reply::Note(note)) => (limit, last_heard) = (on_note(note), Instant::now()),
                    Ok(Reply::Done(result)) => return Ok(result.map(|answer| (answer, bytes))),
                    Ok(Reply::Stopped(_)) => break Lost::Broken("it has stopped unasked".to_owned()),
                    Err(cause) => break Lost::Broken(cause.to_string()),
                },
                Err(RecvTimeoutError::Disconnected) => break Lost::Died(self.end()),
                Err(RecvTimeoutError::Timeout) if last_heard.elapsed() > limit => {
                    break Lost::TimedOut(limit, self.stop());
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
            // This is asked after a note too, as a quick export sends them with no pause.
            if is_cancelled() {
                break Lost::Cancelled;
            }
        };
        self.end();
        Err(lost)
    }

    /// Tells the child that its time is up, and gives the loop that it was in.
    fn stop(&self) -> Option<Location> {
        self.outbox.send(Vec::new()).ok()?;
        let end = Instant::now() + STOP_LIMIT;
        loop {
            let [json, _] = self.inbox.recv_timeout(end.checked_duration_since(Instant::now())?).ok()?;
            if let Reply::<IgnoredAny, IgnoredAny>::Stopped(error) = serde_json::from_slice(&json).ok()? {
                return error.location().cloned();
            }
        }
    }

    fn end(&mut self) -> Option<ExitStatus> {
        self.child.kill().and_then(|()| self.child.wait()).ok()
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.end();
    }
}

/// The whole life of a child. It exits when its parent does, even in the middle of an endless draw.
/// Nothing else in the process may use standard input or output.
pub fn serve_jobs<Setup: DeserializeOwned, State, Job: DeserializeOwned, Answer: Serialize>(
    set_up: impl FnOnce(Setup) -> Result<State>,
    mut work: impl FnMut(&mut State, Job) -> Outcome<Answer>,
) -> Result<()> {
    let waits = DeviceWaits::of_this_thread();
    let until_time_is_up = move |packet: Packet| {
        if !packet[0].is_empty() {
            return Some(packet);
        }
        if let Some(error) = waits.stop(Diagnostic::error("the time is up")) {
            send(&Reply::<(), ()>::Stopped(error), &[]);
        }
        None
    };
    let mut inbox = listen(io::stdin(), until_time_is_up, || std::process::exit(0)).into_iter();
    let senseless = |cause| Diagnostic::error(format!("the request makes no sense: {cause}"));
    let Some([setup, _]) = inbox.next() else { return Ok(()) };
    let state = serde_json::from_slice(&setup).map_err(senseless).and_then(set_up);
    answer(state.as_ref().map(|_| ((), Vec::new())).map_err(Diagnostic::clone));
    let mut state = state?;
    for [job, _] in inbox {
        answer(serde_json::from_slice(&job).map_err(senseless).and_then(|job| work(&mut state, job)));
    }
    Ok(())
}

/// Tells the parent how a job is going, from within [`serve_jobs`].
pub fn send_note(note: impl Serialize) {
    send(&Reply::<_, ()>::Note(note), &[]);
}

fn answer(outcome: Outcome<impl Serialize>) {
    match outcome {
        Ok((answer, bytes)) => send(&Reply::<(), _>::Done(Ok(answer)), &bytes),
        Err(error) => send(&Reply::<(), ()>::Done(Err(error)), &[]),
    }
}

fn send(reply: &impl Serialize, bytes: &[u8]) {
    let json = serde_json::to_vec(reply).expect("keys are text");
    // This fails only if the parent has gone, and then the thread that listens ends the process.
    write_packet(&mut io::stdout().lock(), [&json, bytes]).ok();
}

/// Passes packets on until the pipe ends or `screen` refuses one.
fn listen(
    mut pipe: impl Read + Send + 'static,
    screen: impl Fn(Packet) -> Option<Packet> + Send + 'static,
    at_end: fn(),
) -> Receiver<Packet> {
    let (sender, receiver) = mpsc::sync_channel(2);
    thread::spawn(move || {
        while read_packet(&mut pipe).ok().and_then(&screen).is_some_and(|packet| sender.send(packet).is_ok()) {}
        at_end();
    });
    receiver
}

fn write_packet(pipe: &mut impl Write, parts: [&[u8]; 2]) -> io::Result<()> {
    pipe.write_all(parts.map(|part| (part.len() as u64).to_le_bytes()).as_flattened())?;
    parts.iter().try_for_each(|part| pipe.write_all(part))?;
    pipe.flush()
}

fn read_packet(pipe: &mut impl Read) -> io::Result<Packet> {
    let mut lengths = [[0; 8]; 2];
    pipe.read_exact(lengths.as_flattened_mut())?;
    let lengths = lengths.map(u64::from_le_bytes);
    if lengths.iter().any(|&length| length > MAX_BYTES) {
        return Err(io::ErrorKind::InvalidData.into());
    }
    let mut parts = lengths.map(|length| vec![0; length as usize]);
    parts.iter_mut().try_for_each(|part| pipe.read_exact(part))?;
    Ok(parts)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    const LONG: Duration = Duration::from_secs(60);

    /// A child that runs a shell script. If that echoes, each job is its own reply.
    fn shell(script: &str, setup: Result<()>) -> Result<Worker, Lost> {
        let mut command = Command::new("sh");
        command.args(["-c", script]);
        Worker::start(command, &Reply::<(), _>::Done(setup))
    }

    #[test]
    fn a_message_larger_than_a_pipe_comes_back_whole() {
        let (mut worker, text) = (shell("exec cat", Ok(())).unwrap(), "7".repeat(1 << 20));
        let outcome = worker.ask::<(), String>(&Reply::<(), _>::Done(Ok(&text)), LONG, || false, |()| LONG);
        assert!(outcome.unwrap().unwrap().0 == text);
    }

    #[test]
    fn silence_a_change_of_mind_a_crash_and_a_failed_start_are_told_apart() {
        let after_note = |limit, cancel| {
            let (mut worker, note) = (shell("exec cat", Ok(())).unwrap(), Reply::<_, ()>::Note(limit));
            let is_heard = std::cell::Cell::new(false);
            let on_note = |limit: Duration| {
                is_heard.set(true);
                limit
            };
            worker.ask::<_, ()>(&note, LONG, || cancel && is_heard.get(), on_note).unwrap_err().to_string()
        };
        assert_eq!(after_note(Duration::from_millis(50), false), "it took longer than the limit of 0.05 s");
        assert_eq!(after_note(LONG, true), "it was cancelled");
        assert_eq!(after_note(Duration::ZERO, true), "it was cancelled", "it is asked at a note, before any wait");
        let at_start = |script, setup| shell(script, setup).err().unwrap().to_string();
        assert_eq!(at_start("exit 3", Ok(())), "its process died (exit status: 3)");
        assert_eq!(at_start("exec cat", Err(Diagnostic::error("no device"))), "its process cannot be used: no device");
    }
}
