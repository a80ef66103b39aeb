//! MIDI ports, which may come and go.

#[cfg(target_os = "linux")]
mod jack;
mod message;
#[cfg(target_os = "linux")]
mod raw;
#[cfg(any(target_os = "macos", windows))]
mod system;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use message::Parser;
pub use message::{FULL, Gesture, Message};

const SCAN_INTERVAL: Duration = Duration::from_millis(500);
/// Messages that can wait, in each direction. A cable carries about 1,000 a second.
const QUEUE: usize = 16_384;

/// A port's name, and what has happened there.
pub type Report = (Arc<str>, Event);

#[derive(Debug)]
pub enum Event {
    Opened,
    Lost,
    /// At the start, no port has this in its name.
    Awaited,
    /// It cannot be opened, for this reason.
    Refused(String),
    Message(Message, Instant),
}

/// One way to reach ports.
trait Driver {
    /// The names of the ports that can be listened to now.
    fn ports(&mut self) -> Vec<String>;
    fn open(&mut self, name: &str, inlet: Inlet) -> Result<Box<dyn Port>, String>;
}

trait Port {
    /// It never waits, and does nothing if the device only sends.
    fn send(&mut self, message: [u8; 3]);
    fn is_open(&self) -> bool;
}

/// Where a port puts the bytes that it gets. It neither waits nor allocates, as JACK's thread must not.
struct Inlet {
    port: Arc<str>,
    parser: Parser,
    reports: SyncSender<Report>,
}

impl Inlet {
    fn take(&mut self, bytes: &[u8], at: Instant) {
        for message in bytes.iter().filter_map(|&byte| self.parser.take(byte)) {
            self.reports.try_send((Arc::clone(&self.port), Event::Message(message, at))).ok();
        }
    }
}

/// Keeps the wanted ports open until it is dropped.
pub struct Midi {
    reports: Receiver<Report>,
    keeper: Option<(SyncSender<Outgoing>, JoinHandle<()>)>,
}

type Outgoing = (Arc<str>, [u8; 3]);

impl Midi {
    /// Opens each port that one of `wanted` [`Self::names`]. `wake` is called from another thread when there is a report.
    pub fn open(wanted: Vec<String>, wake: impl Fn() + Send + 'static) -> Self {
        let ((gathered, to_pass_on), (passed_on, reports)) = (mpsc::sync_channel(QUEUE), mpsc::sync_channel(QUEUE));
        thread::spawn(move || {
            for report in to_pass_on {
                passed_on.try_send(report).ok();
                wake();
            }
        });
        let (outgoing, to_send) = mpsc::sync_channel(QUEUE);
        let keep = move || {
            let (drivers, (open, refused)) = (drivers(&wanted), Default::default());
            Keeper { open, refused, drivers, wanted, reports: gathered }.run(&to_send);
        };
        Self { reports, keeper: Some((outgoing, thread::spawn(keep))) }
    }

    /// The ports that there are now. None is opened.
    pub fn ports() -> Vec<String> {
        drivers(&[]).iter_mut().flat_map(|driver| driver.ports()).collect()
    }

    /// Whether `part` is in the port's name, in any case. An empty one names every port.
    pub fn names(part: &str, port: &str) -> bool {
        port.to_lowercase().contains(&part.to_lowercase())
    }

    pub fn reports(&self) -> impl Iterator<Item = Report> {
        self.reports.try_iter().take(QUEUE)
    }

    pub fn send(&self, port: &Arc<str>, message: [u8; 3]) {
        self.keeper.iter().for_each(|(outgoing, _)| drop(outgoing.try_send((Arc::clone(port), message))));
    }
}

impl Drop for Midi {
    fn drop(&mut self) {
        if let Some((outgoing, keeper)) = self.keeper.take() {
            drop(outgoing);
            keeper.join().ok();
        }
    }
}

/// JACK comes first: a raw port serves one program at a time, so opening it would take it from JACK's other users.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
fn drivers(wanted: &[String]) -> Vec<Box<dyn Driver>> {
    vec![
        #[cfg(target_os = "linux")]
        Box::new(jack::Jack::default()),
        #[cfg(target_os = "linux")]
        Box::new(raw::Raw::with_paths(wanted)),
        #[cfg(any(target_os = "macos", windows))]
        Box::new(system::System::default()),
    ]
}

struct Keeper {
    open: BTreeMap<Arc<str>, Box<dyn Port>>,
    /// The ports whose refusal has been reported.
    refused: BTreeSet<Arc<str>>,
    drivers: Vec<Box<dyn Driver>>,
    wanted: Vec<String>,
    reports: SyncSender<Report>,
}

impl Keeper {
    fn run(mut self, to_send: &Receiver<Outgoing>) {
        self.scan();
        let is_found = |part: &&String| self.open.keys().chain(&self.refused).any(|name| Midi::names(part, name));
        for part in BTreeSet::from_iter(self.wanted.iter().filter(|part| !is_found(part))) {
            self.reports.try_send((part.as_str().into(), Event::Awaited)).ok();
        }
        loop {
            let next_scan = Instant::now() + SCAN_INTERVAL;
            while let Some(left) = next_scan.checked_duration_since(Instant::now()) {
                match to_send.recv_timeout(left) {
                    Ok((name, message)) => self.open.get_mut(&name).into_iter().for_each(|port| port.send(message)),
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => return,
                }
            }
            self.scan();
        }
    }

    fn scan(&mut self) {
        let Self { open, refused, drivers, wanted, reports } = self;
        let report = |name: &Arc<str>, event| drop(reports.try_send((Arc::clone(name), event)));
        let mut present = Vec::<(usize, Arc<str>)>::new();
        for (index, driver) in drivers.iter_mut().enumerate() {
            let names = driver.ports().into_iter().filter(|name| wanted.iter().any(|part| Midi::names(part, name)));
            present.extend(names.map(|name| (index, name.into())));
        }
        let is_present = |name: &Arc<str>| present.iter().any(|(_, listed)| listed == name);
        refused.retain(is_present);
        open.retain(|name, port| {
            let stays = is_present(name) && port.is_open();
            (!stays).then(|| report(name, Event::Lost));
            stays
        });
        for (index, name) in present {
            if open.contains_key(&name) {
                continue;
            }
            let inlet = Inlet { port: Arc::clone(&name), parser: Parser::default(), reports: reports.clone() };
            match drivers[index].open(&name, inlet) {
                Ok(port) => {
                    report(&name, Event::Opened);
                    open.insert(name, port);
                }
                Err(cause) if refused.insert(Arc::clone(&name)) => report(&name, Event::Refused(cause)),
                Err(_) => {}
            }
        }
    }
}
