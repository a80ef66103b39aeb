//! The set in `examples/show`, played through real ports to a real receiver.

use super::jack::{Device, Server};
use super::receiver::{Receiver, Seen, address};
use super::*;

#[test]
fn the_example_set_is_played_through_midi_and_osc_and_is_seen_and_heard() {
    let (server, folder, address) = (Server::start(), Folder::with(&[]), address("udp"));
    let set = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/show/set.fl");
    let mut command = folder.command("--offscreen --frame-limit 100 --size 128x72 --fps 20 --midi=desk --osc 0 --send");
    command.args([&address, set]).env("JACK_DEFAULT_SERVER", &server.name);
    let sound = folder.path("heard.raw");
    let receiver = Receiver::listen(&address, &["-flush_packets", "1", "-f", "s8", sound.to_str().unwrap()]);
    let (running, device) = (Running::start(&folder, command), Device::plug(&server, "desk"));
    let shows = |passes: fn(&Seen) -> bool| running.wait(|| receiver.seen(), passes);
    let (is_warm, is_cool) =
        (|seen: &Seen| seen.mean[0] > 2.0 * seen.mean[2], |seen: &Seen| seen.mean[2] > 2.0 * seen.mean[0]);

    // The picture swells with each kick.
    let (mut dimmest, mut brightest) = (f64::MAX, 0.0_f64);
    let swing = || {
        let seen = shows(is_warm);
        (dimmest, brightest) = (dimmest.min(seen.mean[1]), brightest.max(seen.mean[1]));
        brightest / dimmest
    };
    running.wait(swing, |swing| *swing > 1.3);
    device.play(&[0xb0, 7, 127]);
    shows(is_cool);
    send_osc(&running, "/fader", [0.into()]);
    shows(is_warm);
    drop(device);
    running.wait_for_log("desk:capture has gone", 1);
    let device = Device::plug(&server, "desk");
    device.play(&[0x90, 36, 127]);
    device.play(&[0xb0, 23, 42]);
    let seen = shows(|seen| seen.mean[1] > 1.5 * seen.mean[0]);
    assert!(seen.blank == 0 && seen.corner.iter().all(|value| *value < 20), "{seen:?}");
    running.wait(|| folder.bytes("heard.raw").iter().map(|sample| *sample as i8).max(), |loudest| *loudest > Some(30));
    assert!(!running.log().contains("warning"), "{}", running.log());
}
