//! A child process that does work which may never end, or may crash.
//!
//! Messages go both ways on its standard input and output. Each is some JSON followed by some raw bytes, such as
//! pixels, and starts with the lengths of those two.

use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use serde::Serialize;
use serde::de::DeserializeOwned;

/// The longest part of a message.
const MAX_BYTES: u64 = 1 << 30;
/// How often a wait asks whether it is still wanted.
const POLL_INTERVAL: Duration = Duration::from_millis(10);

type Packet = [Vec<u8>; 2];

/// Why a worker gave no answer. It has been ended, and a new one must be started.
#[derive(Debug)]
pub enum Lost {
    TimedOut(Duration),
    Cancelled,
    Died(Option<ExitStatus>),
    /// It could not be started, or a message made no sense.
    Broken(String),
}

impl fmt::Display for Lost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TimedOut(limit) => write!(f, "it took longer than the limit of {} s", limit.as_secs_f64()),
            Self::Cancelled => write!(f, "it was cancelled"),
            Self::Died(Some(status)) => write!(f, "its process died ({status})"),
            Self::Died(None) => write!(f, "its process died"),
            Self::Broken(cause) => write!(f, "its process cannot be used: {cause}"),
        }
    }
}

/// The parent's end. The child is killed when this is dropped.
pub struct Worker {
    child: Child,
    outbox: Sender<Packet>,
    inbox: Receiver<Packet>,
}

impl Worker {
    /// Starts a program that calls [`Parent::connect`]. It gets ready while the caller goes on.
    pub fn start(mut command: Command) -> Result<Self, Lost> {
        // Ctrl-C is for the parent, and the child follows it out.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child = spawned.map_err(broken)?;
        let mut input = child.stdin.take().expect("it is piped");
        let output = child.stdout.take().expect("it is piped");
        fragloom_media::widen_pipe(&output);
        let inbox = listen(output, || {});
        // A child that has stopped reading must not hold up the caller.
        let (outbox, queue) = mpsc::channel::<Packet>();
        thread::spawn(move || queue.iter().try_for_each(|[json, bytes]| write_packet(&mut input, [&json, &bytes])));
        Ok(Self { child, outbox, inbox })
    }

    /// Never waits. If the child is gone, the next [`Self::receive`] says so.
    pub fn send(&mut self, message: &impl Serialize, bytes: Vec<u8>) -> Result<(), Lost> {
        self.outbox.send([serde_json::to_vec(message).map_err(broken)?, bytes]).ok();
        Ok(())
    }

    /// The next message. If there is none within `limit`, or `cancelled` says so first, the child is killed.
    pub fn receive<T: DeserializeOwned>(
        &mut self,
        limit: Duration,
        mut cancelled: impl FnMut() -> bool,
    ) -> Result<(T, Vec<u8>), Lost> {
        let began = Instant::now();
        let lost = loop {
            match self.inbox.recv_timeout(POLL_INTERVAL) {
                Ok([json, bytes]) => match serde_json::from_slice(&json) {
                    Ok(message) => return Ok((message, bytes)),
                    Err(cause) => break broken(cause),
                },
                Err(RecvTimeoutError::Disconnected) => break Lost::Died(self.end()),
                Err(RecvTimeoutError::Timeout) if began.elapsed() > limit => break Lost::TimedOut(limit),
                Err(RecvTimeoutError::Timeout) if cancelled() => break Lost::Cancelled,
                Err(RecvTimeoutError::Timeout) => {}
            }
        };
        self.end();
        Err(lost)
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

/// The child's end. Nothing else in the child may use standard input or output.
pub struct Parent {
    inbox: Receiver<Packet>,
}

impl Parent {
    /// From now on the process exits when its parent does, even in the middle of an endless draw.
    pub fn connect() -> Self {
        Self { inbox: listen(io::stdin(), || std::process::exit(0)) }
    }

    pub fn receive<T: DeserializeOwned>(&self) -> io::Result<(T, Vec<u8>)> {
        let [json, bytes] = self.inbox.recv().map_err(io::Error::other)?;
        Ok((serde_json::from_slice(&json)?, bytes))
    }

    pub fn send(&self, message: &impl Serialize, bytes: &[u8]) -> io::Result<()> {
        write_packet(&mut io::stdout().lock(), [&serde_json::to_vec(message)?, bytes])
    }
}

fn broken(cause: impl fmt::Display) -> Lost {
    Lost::Broken(cause.to_string())
}

fn listen(mut pipe: impl Read + Send + 'static, at_end: fn()) -> Receiver<Packet> {
    let (sender, receiver) = mpsc::sync_channel(2);
    thread::spawn(move || {
        while read_packet(&mut pipe).is_ok_and(|packet| sender.send(packet).is_ok()) {}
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

    fn shell(script: &str) -> Worker {
        let mut command = Command::new("sh");
        command.args(["-c", script]);
        Worker::start(command).unwrap()
    }

    #[test]
    fn a_message_larger_than_a_pipe_comes_back_whole() {
        let mut echo = shell("exec cat");
        echo.send(&("frame", 3), vec![7; 1 << 20]).unwrap();
        let (message, bytes) = echo.receive::<(String, u32)>(LONG, || false).unwrap();
        assert!(message == ("frame".to_owned(), 3) && bytes == vec![7; 1 << 20]);
    }

    #[test]
    fn silence_a_crash_and_a_change_of_mind_are_told_apart() {
        let lost = |script, limit, cancel| shell(script).receive::<()>(limit, || cancel).unwrap_err().to_string();
        assert_eq!(lost("exec cat", Duration::from_millis(50), false), "it took longer than the limit of 0.05 s");
        assert_eq!(lost("exec cat", LONG, true), "it was cancelled");
        assert_eq!(lost("exit 3", LONG, false), "its process died (exit status: 3)");
    }
}
