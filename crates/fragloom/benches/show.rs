//! Playing a show under Xvfb: the time from a message to its picture, and half an hour of the example set.
//!
//! `cargo bench -p fragloom --bench show [-- messages|soak]`. It exits with 1 if a target is missed.

mod parts;
// These are the tests' own tools, of which this uses a part.
#[allow(dead_code)]
#[path = "../tests/product/support.rs"]
mod support;
#[allow(dead_code)]
#[path = "../tests/product/live"]
mod live {
    pub mod running;
    pub mod show {
        pub mod jack;
        pub mod receiver;
    }
    pub mod window {
        pub mod stage;
    }
}

use std::net::UdpSocket;
use std::process::ExitCode;
use std::time::{Duration, Instant};
use std::{fs, thread};

use live::show::jack::{Device, Server};
use live::show::receiver::{Receiver, address};
use live::window::stage::Stage;
use support::Folder;

const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);
const SOAK: Duration = Duration::from_secs(30 * 60);
/// Memory is first measured after this, when every effect and as many old versions as are kept have been seen.
const WARM_UP: Duration = Duration::from_secs(5 * 60);
const SET: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/show");

fn send_osc(stage: &Stage, address: &str, value: f32) {
    let message = rosc::OscPacket::Message(rosc::OscMessage { addr: address.to_owned(), args: vec![value.into()] });
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.send_to(&rosc::encoder::encode(&message).unwrap(), stage.line_after("listening for OSC on ")).unwrap();
}

fn messages() -> bool {
    let shader = "uniform float midi_cc_7, fader;\n\
                  void mainImage(out vec4 c, vec2 p) { c = vec4(midi_cc_7, fader, fract(iTime + p.x / 99.), 1); }";
    let (server, folder) = (Server::start(), Folder::with(&[("a.glsl", shader)]));
    let stage =
        Stage::in_folder(folder, "a.glsl --size 1280x720 --midi --osc 0", &[("JACK_DEFAULT_SERVER", &server.name)]);
    let (device, mut random) = (Device::plug(&server, "desk"), fastrand::Rng::with_seed(1));
    stage.wait_for_log("is connected", 1);
    let midi = |is_up| device.play(&[0xb0, 7, 127 * u8::from(is_up)]);
    let osc = |is_up| send_osc(&stage, "/fader", f32::from(u8::from(is_up)));
    let ways: [(&str, &dyn Fn(bool)); 2] = [("MIDI, through JACK", &midi), ("OSC", &osc)];
    let time = |(channel, (name, send)): (usize, (&str, &dyn Fn(bool)))| {
        let round = |index: u32| {
            thread::sleep(FRAME.mul_f64(1.0 + random.f64()));
            let (began, is_up) = (Instant::now(), index.is_multiple_of(2));
            send(is_up);
            stage.wait(|| stage.pixel([640, 360])[channel], |shown| (*shown > 128) == is_up);
            began.elapsed()
        };
        let mut times = Vec::from_iter((0..300).map(round));
        times.sort();
        let [median, most, worst] = [150, 296, 299].map(|place| times[place].div_duration_f64(FRAME));
        println!("{name}, in frames at 60 a second: median {median:.2}, 99th percentile {most:.2}, worst {worst:.2}");
        most <= 2.0
    };
    ways.into_iter().enumerate().map(time).fold(true, |all, one| all & one)
}

/// Of the run and its children, in KiB.
fn memory(stage: &Stage) -> [u64; 2] {
    let of = |process: u32| {
        let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
        status.split_once("RssAnon:")?.1.split_whitespace().next()?.parse::<u64>().ok()
    };
    [of(stage.child.id()).unwrap(), stage.children().into_iter().filter_map(of).sum()]
}

fn soak() -> bool {
    let (server, folder, address) = (Server::start(), Folder::with(&[]), address("rtmp"));
    for entry in fs::read_dir(SET).unwrap().flatten() {
        fs::copy(entry.path(), folder.path(entry.file_name())).unwrap();
    }
    let line = format!("set.fl --size 480x270 --fps 30 --mute --midi --osc 0 --state show.json --send {address}");
    let stage = Stage::in_folder(folder, &line, &[("JACK_DEFAULT_SERVER", &server.name)]);
    let (began, deck) = (Instant::now(), fs::read_to_string(format!("{SET}/rings.frag")).unwrap());
    let (mut random, mut rounds, mut saves, mut frames, mut blank) = (fastrand::Rng::with_seed(2), 0, 0, 0, 0);
    let (mut early, mut late) = (Vec::new(), Vec::new());
    stage.wait(|| stage.pixel([240, 135]), |colour| *colour != [0; 3]);
    let colours = stage.colours_during([240, 135], || {
        while began.elapsed() < SOAK {
            let (device, receiver) = (Device::plug(&server, "desk"), Receiver::listen(&address, &[]));
            for step in 0..400 {
                device.play(&[0xb0, [7, 21, 22, 23][step % 4], random.u8(..128)]);
                match step % 100 {
                    0 => device.play(&[0x90, 36 + random.u8(..3), 127]),
                    10 => (36..39).for_each(|note| device.play(&[0x80, note, 0])),
                    20 => send_osc(&stage, "/fader", random.f32()),
                    30 | 80 => {
                        saves += 1;
                        let glow = if saves % 3 == 0 { "mistake".to_owned() } else { format!("4.{saves}") };
                        stage.save("rings.frag", deck.replace("vec3(4.0,", &format!("vec3({glow},")));
                    }
                    _ => thread::sleep(Duration::from_millis(20)),
                }
            }
            let seen = stage.wait(|| receiver.seen(), |seen| seen.frames > 0);
            (rounds, frames, blank) = (rounds + 1, frames + seen.frames, blank + seen.blank);
            match began.elapsed() {
                time if time > SOAK - WARM_UP => late.push(memory(&stage)),
                time if (WARM_UP..2 * WARM_UP).contains(&time) => early.push(memory(&stage)),
                _ => {}
            }
            drop((device, receiver));
            thread::sleep(Duration::from_secs(2));
        }
    });
    let median = |samples: &[[u64; 2]], at: usize| {
        let mut values = Vec::from_iter(samples.iter().map(|sample| sample[at]));
        values.sort_unstable();
        values[values.len() / 2]
    };
    let [before, after] = [early, late].map(|samples| [0, 1].map(|at| median(&samples, at)));
    let went_black = colours.contains(&[0; 3]);
    println!("{saves} saves, and {rounds} returns of the device and the receiver, which got {frames} frames");
    println!("blank frames received: {blank}; the window went black: {went_black}");
    println!("KiB of the run and of its children: {before:?} in minutes 5 to 10, and {after:?} in the last 5");
    blank == 0 && !went_black && before.iter().zip(after).all(|(before, after)| after <= before + before / 10)
}

fn main() -> ExitCode {
    parts::run(&[("messages", messages), ("soak", soak)])
}
