//! Values from a controller, as Open Sound Control messages over UDP.

mod links;
mod packet;

use std::collections::{BTreeMap, BTreeSet};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Instant;

use fragloom_base::{Diagnostic, Result};
use fragloom_lang::Vector;

use super::signals::{Signal, Value};
use crate::Engine;
pub use links::{Links, receive};
use packet::Message;

/// The most addresses that a run takes values from.
const MAX_ADDRESSES: usize = 4096;
/// How the addresses begin that work the run itself.
pub const COMMANDS: &str = "/fragloom/";
const MAX_COMMANDS: usize = 256;

#[derive(Default)]
struct Inbox {
    /// The latest value at each address that has had one since they were last taken.
    new: BTreeMap<String, Vector>,
    /// How often each address has been triggered since the last frame.
    triggers: BTreeMap<String, f64>,
    /// Each counts, with its own time.
    commands: Vec<Signal>,
    addresses: BTreeSet<String>,
    /// The first thing that went wrong, until it is taken.
    warning: Option<Diagnostic>,
    has_warned: bool,
}

pub struct Osc {
    inbox: Arc<Mutex<Inbox>>,
    socket: Arc<UdpSocket>,
    pub address: SocketAddr,
}

impl Osc {
    pub fn listen(address: SocketAddr, wake: impl Fn() + Send + 'static) -> Result<Self> {
        let unusable = |cause| Diagnostic::error(format!("cannot listen for OSC on {address}: {cause}"));
        let socket = Arc::new(bind(address).map_err(unusable)?);
        let address = socket.local_addr().map_err(unusable)?;
        let osc = Self { inbox: Arc::default(), socket: Arc::clone(&socket), address };
        let inbox = Arc::downgrade(&osc.inbox);
        let receive = move || {
            let mut datagram = vec![0; usize::from(u16::MAX)];
            loop {
                let received = socket.recv(&mut datagram);
                let Some(inbox) = inbox.upgrade() else { return };
                if let Ok(length) = received {
                    let messages = packet::messages(&datagram[..length]);
                    lock(&inbox).take(messages);
                    wake();
                }
            }
        };
        thread::Builder::new().spawn(receive).map_err(unusable)?;
        Ok(osc)
    }

    /// What has come since the last call. The engine is told of the first message that was ignored.
    pub fn take(&self, engine: &mut Engine) -> Vec<Signal> {
        let mut inbox = lock(&self.inbox);
        inbox.warning.take().inspect(|warning| engine.warn(warning));
        let values = std::mem::take(&mut inbox.new).into_iter().map(|(address, value)| (address, Value::Set(value)));
        let triggers =
            std::mem::take(&mut inbox.triggers).into_iter().map(|(address, times)| (address, Value::Trigger(times)));
        let signals = values.chain(triggers).map(|(address, value)| Signal { address, value, at: Instant::now() });
        inbox.commands.drain(..).chain(signals).collect()
    }

    pub fn complain(&self, cause: &str) {
        lock(&self.inbox).complain(cause);
    }
}

impl Drop for Osc {
    /// Wakes the thread, which finds its inbox gone and gives up the port. Windows has no safe timeout for a socket.
    fn drop(&mut self) {
        self.inbox = Arc::default();
        let host = match self.address.ip() {
            IpAddr::V4(Ipv4Addr::UNSPECIFIED) => Ipv4Addr::LOCALHOST.into(),
            IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv6Addr::LOCALHOST.into(),
            host => host,
        };
        self.socket.send_to(&[], (host, self.address.port())).ok();
    }
}

impl Inbox {
    fn take(&mut self, messages: Vec<Result<Message, String>>) {
        for message in messages {
            message.and_then(|message| self.take_one(message)).unwrap_or_else(|cause| self.complain(&cause));
        }
    }

    fn complain(&mut self, cause: &str) {
        if !std::mem::replace(&mut self.has_warned, true) {
            self.warning = Some(Diagnostic::warning(format!("an OSC message was ignored: {cause}")));
        }
    }

    fn take_one(&mut self, Message { address, value }: Message) -> Result<(), String> {
        if address.starts_with(COMMANDS) {
            self.commands.truncate(MAX_COMMANDS - 1);
            self.commands.push(Signal {
                address,
                value: value.map_or(Value::Trigger(1.0), Value::Set),
                at: Instant::now(),
            });
            return Ok(());
        }
        if self.addresses.len() >= MAX_ADDRESSES && !self.addresses.contains(&address) {
            return Err(format!("there are more than the limit of {MAX_ADDRESSES} addresses"));
        }
        self.addresses.insert(address.clone());
        match value {
            Some(value) => drop(self.new.insert(address, value)),
            None => *self.triggers.entry(address).or_default() += 1.0,
        }
        Ok(())
    }
}

fn lock(inbox: &Mutex<Inbox>) -> MutexGuard<'_, Inbox> {
    inbox.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A multicast address is a group to join.
fn bind(address: SocketAddr) -> std::io::Result<UdpSocket> {
    let IpAddr::V4(group) = address.ip() else { return UdpSocket::bind(address) };
    if !group.is_multicast() {
        return UdpSocket::bind(address);
    }
    let socket = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, address.port()))?;
    socket.join_multicast_v4(&group, &Ipv4Addr::UNSPECIFIED).map(|()| socket)
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    #[test]
    fn the_thread_ends_with_its_receiver() {
        let (wake, wakes) = mpsc::channel();
        drop(Osc::listen((Ipv4Addr::LOCALHOST, 0).into(), move || wake.send(()).unwrap()).unwrap());
        assert_eq!(wakes.recv(), Err(mpsc::RecvError));
    }
}
