//! Playing a show: MIDI, tempo, sound as numbers, and the picture that leaves the window.

mod controllers;
mod jack;
mod listening;
mod receiver;
mod sending;
mod set;
mod warp;

use std::fs::File;
use std::io::Write;
use std::net::UdpSocket;
use std::process::Command;

use rosc::{OscMessage, OscPacket, OscType};

use super::running::Running;
use crate::support::Folder;

fn start(folder: &Folder, line: &str) -> Running {
    Running::start(folder, folder.command(&format!("{line} --offscreen --frame-limit 100")))
}

/// Starts a run whose MIDI device is a named pipe, and gives the way to play on it.
fn start_with_pipe(folder: &Folder, line: &str) -> (Running, impl Fn(&[u8]) + use<>) {
    if !folder.path("port").exists() {
        assert!(Command::new("mkfifo").arg(folder.path("port")).status().unwrap().success());
    }
    let running = start(folder, line);
    running.wait_for_log("MIDI: ./port is connected", 1);
    let pipe = File::options().write(true).open(folder.path("port")).unwrap();
    (running, move |bytes: &[u8]| (&pipe).write_all(bytes).unwrap())
}

fn send_osc(running: &Running, address: &str, args: impl Into<Vec<OscType>>) {
    let message = OscPacket::Message(OscMessage { addr: address.to_owned(), args: args.into() });
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.send_to(&rosc::encoder::encode(&message).unwrap(), running.line_after("listening for OSC on ")).unwrap();
}

/// Waits until the last line that a scene has printed is this. It marks them with `:is`.
#[track_caller]
fn prints(running: &Running, line: &str) {
    let last = || running.log().lines().rev().find_map(|line| Some(line.strip_prefix(":is;")?.to_owned()));
    running.wait(last, |last| last.as_deref() == Some(line));
}

fn printing(value: &str) -> String {
    format!("!window size=8;8 hidden=len(debug(:is;{value}))\n")
}
