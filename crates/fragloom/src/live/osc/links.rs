//! What a scene's `!osc` sends and receives, within what the command line allows.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs, UdpSocket};

use fragloom_base::{Diagnostic, Result};
use fragloom_lang::{Item, Vector};
use fragloom_nodes::osc::{Link, Method};
use rosc::{OscMessage, OscPacket, OscType};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Engine;
use crate::live::signals::{Signal, Value};

/// The most messages that a frame sends. The rest follow on later frames.
const MAX_MESSAGES: usize = 256;
/// A port that changes on every frame would otherwise be warned of on every frame.
const MAX_WARNINGS: usize = 16;

pub struct Links {
    targets: Vec<Target>,
    /// The hosts and ports that have been refused, each with whether it was for sending.
    refused: FxHashSet<(String, u16, bool)>,
}

struct Target {
    /// As the user wrote it. A name in a scene is never looked up.
    name: String,
    address: SocketAddr,
    socket: UdpSocket,
    /// The latest arguments at each address, and the time of their frame.
    sent: FxHashMap<String, (Vector, f64)>,
}

impl Links {
    pub fn open(names: &[String]) -> Result<Self> {
        let open = |name: &String| {
            let address =
                name.to_socket_addrs()?.min_by_key(SocketAddr::is_ipv6).ok_or(std::io::ErrorKind::NotFound)?;
            let any: IpAddr =
                if address.is_ipv4() { Ipv4Addr::UNSPECIFIED.into() } else { Ipv6Addr::UNSPECIFIED.into() };
            let socket = UdpSocket::bind((if address.ip().is_loopback() { address.ip() } else { any }, 0))?;
            socket.set_nonblocking(true).and_then(|()| socket.set_broadcast(address.is_ipv4()))?;
            Ok(Target { name: name.clone(), address, socket, sent: FxHashMap::default() })
        };
        let failed = |name, cause: std::io::Error| Diagnostic::error(format!("cannot send OSC to {name}: {cause}"));
        let targets = names.iter().map(|name| open(name).map_err(|cause| failed(name, cause)));
        Ok(Self { targets: targets.collect::<Result<_>>()?, refused: FxHashSet::default() })
    }

    /// Sends what has changed, and warns once of each link that is not allowed. `port` is the one that is listened to.
    pub fn follow(&mut self, links: &[Link], port: Option<u16>, time: f64, engine: &mut Engine) {
        for link @ Link { sends, host, .. } in links {
            match self.targets.iter_mut().find(|target| *sends && target.is_named_by(link)) {
                Some(target) => target.send(&link.methods, time),
                None if !sends && port == Some(link.port) => {}
                None if self.refused.len() < MAX_WARNINGS && self.refused.insert((host.clone(), link.port, *sends)) => {
                    let (what, option) = if *sends { ("sent to", "--osc-to") } else { ("received on", "--osc") };
                    let host = host.replace("localhost", "127.0.0.1").replace("<broadcast>", "255.255.255.255");
                    let warning = Diagnostic::warning(format!("nothing is {what} {host}:{}", link.port));
                    let hint = format!("to allow it, add `{option} {host}:{}`", link.port);
                    engine.warn(&warning.at(link.location.clone()).hint(hint));
                }
                None => {}
            }
        }
        for Target { sent, .. } in &mut self.targets {
            if sent.len() > super::MAX_ADDRESSES {
                let wanted =
                    FxHashSet::from_iter(links.iter().flat_map(|link| &link.methods).map(|method| &method.address));
                sent.retain(|address, _| wanted.contains(address));
            }
        }
    }
}

/// Sets the state of each `!method` that has the signal's address. Text becomes symbols, as in Flitter.
pub fn receive(links: &[Link], port: u16, signal: &Signal, time: f64, engine: &mut Engine) {
    let methods = links.iter().filter(|link| !link.sends && link.port == port).flat_map(|link| &link.methods);
    for Method { value: key, .. } in methods.filter(|method| method.address == signal.address) {
        let element = |item| match item {
            Item::Text(name) | Item::Symbol(name) => Vector::symbol(name),
            Item::Number(number) => number.into(),
            _ => Vector::NULL,
        };
        let items = if let Value::Set(value) = &signal.value { Some(value.items()) } else { None };
        engine.set_state(
            key.clone(),
            items.into_iter().flatten().fold(Vector::NULL, |all, item| all.concat(&element(item))),
        );
        engine.set_state(key.concat(&Vector::symbol("time")), time.into());
    }
}

impl Target {
    fn is_named_by(&self, Link { host, port, .. }: &Link) -> bool {
        let is_its_host = match host.as_str() {
            "localhost" => self.address.ip().is_loopback(),
            "<broadcast>" => self.address.ip() == Ipv4Addr::BROADCAST,
            host => host.parse() == Ok(self.address.ip()),
        };
        is_its_host && *port == self.address.port() || self.name == format!("{host}:{port}")
    }

    fn send(&mut self, methods: &[Method], time: f64) {
        let is_due = |Method { address, value, repeat }: &&Method| {
            let has_aged = |then: f64| *repeat > 0.0 && !(then..then + repeat).contains(&time);
            self.sent.get(address).is_none_or(|(old, then)| old != value || has_aged(*then))
        };
        for Method { address, value, .. } in Vec::from_iter(methods.iter().filter(is_due).take(MAX_MESSAGES)) {
            let message = OscMessage { addr: address.clone(), args: value.items().filter_map(argument).collect() };
            // UDP may lose a message anyway, and a receiver may not be there yet.
            rosc::encoder::encode(&OscPacket::Message(message))
                .ok()
                .and_then(|it| self.socket.send_to(&it, self.address).ok());
            self.sent.insert(address.clone(), (value.clone(), time));
        }
    }
}

fn argument(item: Item<'_>) -> Option<OscType> {
    match item {
        Item::Number(number) if f64::from(number as i32) == number => Some(OscType::Int(number as i32)),
        Item::Number(number) => Some(OscType::Float(number as f32)),
        Item::Text(text) | Item::Symbol(text) => Some(text.into()),
        Item::Node(_) | Item::Function(_) => None,
    }
}
