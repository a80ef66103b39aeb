//! Values from a controller, as Open Sound Control messages over UDP.

use std::collections::{BTreeMap, BTreeSet};
use std::net::{SocketAddr, UdpSocket};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use fragloom_base::{Diagnostic, Result};
use fragloom_lang::Vector;
use rosc::{OscMessage, OscPacket, OscType};

use crate::Engine;

/// The most addresses that a run takes values from.
const MAX_ADDRESSES: usize = 4096;
/// The longest message.
const MAX_MESSAGE_BYTES: usize = 1024;
/// Enough for the deepest nesting of bundles that a datagram can hold, as the decoder recurses.
const STACK_BYTES: usize = 64 << 20;
/// How soon the port is given up once the receiver is dropped.
const LINGER: Duration = Duration::from_millis(500);

#[derive(Default)]
struct Inbox {
    /// The latest value at each address that has had one since they were last taken.
    new: BTreeMap<String, Vector>,
    addresses: BTreeSet<String>,
    /// The first thing that went wrong, until it is taken.
    warning: Option<Diagnostic>,
    has_warned: bool,
}

pub struct Osc {
    inbox: Arc<Mutex<Inbox>>,
    pub address: SocketAddr,
}

impl Osc {
    pub fn listen(address: SocketAddr, wake: impl Fn() + Send + 'static) -> Result<Self> {
        let unusable = |cause| Diagnostic::error(format!("cannot listen for OSC on {address}: {cause}"));
        let socket = UdpSocket::bind(address).map_err(unusable)?;
        socket.set_read_timeout(Some(LINGER)).map_err(unusable)?;
        let osc = Self { inbox: Arc::default(), address: socket.local_addr().map_err(unusable)? };
        let inbox = Arc::downgrade(&osc.inbox);
        let receive = move || {
            let mut datagram = vec![0; usize::from(u16::MAX)];
            while inbox.strong_count() > 0 {
                if let (Ok(length), Some(inbox)) = (socket.recv(&mut datagram), inbox.upgrade()) {
                    inbox.lock().unwrap_or_else(PoisonError::into_inner).take_datagram(&datagram[..length]);
                    wake();
                }
            }
        };
        thread::Builder::new().stack_size(STACK_BYTES).spawn(receive).map_err(unusable)?;
        Ok(osc)
    }

    /// Gives the engine what has come since the last call: `/fader/1` sets `$(:fader;1)`, and the uniform `fader_1`.
    /// Says whether there was anything.
    pub fn apply(&self, engine: &mut Engine) -> bool {
        let inbox = &mut *self.inbox.lock().unwrap_or_else(PoisonError::into_inner);
        inbox.warning.take().inspect(|warning| engine.warn(warning));
        let new = std::mem::take(&mut inbox.new);
        for (address, value) in &new {
            let parts: Vec<_> = address.split('/').filter(|part| !part.is_empty()).collect();
            let element =
                |part: &str| part.parse::<u32>().map_or_else(|_| Vector::symbol(part), |n| f64::from(n).into());
            engine.set_state(parts.iter().fold(Vector::NULL, |key, part| key.concat(&element(part))), value.clone());
            engine.set_uniform(&parts.join("_"), value.clone());
        }
        !new.is_empty()
    }
}

impl Inbox {
    fn take_datagram(&mut self, bytes: &[u8]) {
        let Ok((_, packet)) = rosc::decoder::decode_udp(bytes) else {
            return self.complain("it is not OSC".to_owned());
        };
        let mut packets = vec![packet];
        while let Some(packet) = packets.pop() {
            match packet {
                OscPacket::Bundle(bundle) => packets.extend(bundle.content.into_iter().rev()),
                OscPacket::Message(message) => self.take_message(message).unwrap_or_else(|cause| self.complain(cause)),
            }
        }
    }

    fn take_message(&mut self, OscMessage { addr, args }: OscMessage) -> Result<(), String> {
        let length = |argument: &OscType| if let OscType::String(text) = argument { text.len() } else { 4 };
        if addr.len() + args.iter().map(length).sum::<usize>() > MAX_MESSAGE_BYTES {
            return Err(format!("it is longer than the limit of {MAX_MESSAGE_BYTES} bytes"));
        }
        if self.addresses.len() >= MAX_ADDRESSES && !self.addresses.contains(&addr) {
            return Err(format!("there are more than the limit of {MAX_ADDRESSES} addresses"));
        }
        let value = args.iter().try_fold(Vector::NULL, |value, argument| Some(value.concat(&element(argument)?)));
        let value = value.ok_or_else(|| format!("{addr:?} has a value that is neither a finite number nor text"))?;
        self.addresses.insert(addr.clone());
        self.new.insert(addr, value);
        Ok(())
    }

    fn complain(&mut self, cause: String) {
        if !std::mem::replace(&mut self.has_warned, true) {
            self.warning = Some(Diagnostic::warning(format!("an OSC message was ignored: {cause}")));
        }
    }
}

fn element(argument: &OscType) -> Option<Vector> {
    let number = |number: f64| number.is_finite().then(|| number.into());
    match argument {
        OscType::Int(value) => number(f64::from(*value)),
        OscType::Long(value) => number(*value as f64),
        OscType::Float(value) => number(f64::from(*value)),
        OscType::Double(value) => number(*value),
        OscType::Bool(value) => Some((*value).into()),
        OscType::String(text) => Some(text.as_str().into()),
        OscType::Color(c) => Some([c.red, c.green, c.blue, c.alpha].map(|part| f64::from(part) / 255.0).into()),
        OscType::Nil => Some(Vector::NULL),
        _ => None,
    }
}
