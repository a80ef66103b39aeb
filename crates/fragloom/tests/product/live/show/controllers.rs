//! MIDI as state, `!controller`, learning, `!osc`, and the tempo.

use std::fs;
use std::net::UdpSocket;
use std::time::{Duration, Instant};

use rosc::{OscPacket, OscType};

use super::jack::{Device, Server};
use super::*;

#[test]
fn each_kind_of_midi_message_reaches_state() {
    let values =
        "$(:midi;:cc;7);$(:midi;2;:cc;7);$(:midi;:note;60);$(:midi;:hit;60;:count);$(:midi;:bend);$(:midi;:program)";
    let folder = Folder::with(&[("a.fl", &printing(values))]);
    let (running, play) = start_with_pipe(&folder, "a.fl --midi=./port --midi=./other");
    running.wait_for_log("MIDI: waiting for a port with `./other` in its name", 1);
    play(&[0xb1, 7, 0, 0xb0, 7, 127, 0x90, 60, 127, 60, 0, 60, 127, 0xe0, 0, 0, 0xc5, 12]);
    prints(&running, "1;0;1;2;-1;12");
    play(&[0x80, 60, 64, 0xe0, 127, 127]);
    prints(&running, "1;0;0;2;1;12");
    // A device that goes leaves no note down.
    play(&[0x90, 60, 127]);
    prints(&running, "1;0;1;3;1;12");
    fs::remove_file(folder.path("port")).unwrap();
    prints(&running, "1;0;0;3;1;12");
}

#[test]
fn controls_start_at_their_initial_values_in_an_export_and_move_in_a_run() {
    let controller = "!controller channel=1
    !slider id=7 state=:level lower=-5 upper=10 label='Level'
    !rotary id=21 state=:turn relative=true upper=24 wrap=true initial=3 lag=0
    !button id=1 state=:one toggle=true group=:pair initial=true
    !button id=2 state=:two toggle=true group=:pair
    !button id=:cc;64 state=:pedal
    !pad id=36 state=:pad upper=127 threshold=100
    !button id=3 action=:reset;:rotary;21\n";
    let values = "$:level;$:turn;$:one;$:two;$:pedal;$:pad;($(:pad;:pushed) or 0)";
    let folder = Folder::with(&[("a.fl", &format!("{controller}{}", printing(values)))]);
    assert_eq!(folder.exits(0, "render a.fl -q -o a.png").1, ":is;0;3;1;0;0;0;0\n");
    let (running, play) = start_with_pipe(&folder, "a.fl --midi=./port --osc 0");
    prints(&running, "0;3;1;0;0;0;0");
    play(&[0xb0, 7, 127, 21, 124, 64, 127, 0xb1, 7, 0, 0x90, 2, 99, 2, 0, 36, 90]);
    prints(&running, "10;23;0;1;1;90;0");
    play(&[0xa0, 36, 110, 0x90, 3, 1, 0xb0, 64, 0]);
    prints(&running, "10;3;0;1;0;110;1");
    // An encoder goes on from what OSC has set, and a push that is shorter than a frame is still seen.
    send_osc(&running, "/turn", [10.into()]);
    prints(&running, "10;10;0;1;0;110;1");
    play(&[0xb0, 21, 2, 64, 127, 64, 0]);
    running.wait_for_log(":is;10;12;0;1;1;110;1\n:is;10;12;0;1;0;110;1\n", 1);
}

#[test]
fn the_x_touch_mini_is_taken_over_lit_and_given_back_and_may_be_unplugged() {
    let controller = "!controller driver=:xtouch_mini
    !rotary id=2 state=:knob upper=24 lag=0
    !slider id=:main state=:fader
    !button id=:play state=:playing toggle=true
    !button id=1 state=:held\n";
    let scene = format!("{controller}{}", printing("$:knob;$:fader;$:playing;$:held"));
    let (server, folder) = (Server::start(), Folder::with(&[("a.fl", &scene), ("b.fl", &printing("2"))]));
    let mut command = folder.command("a.fl b.fl --midi=x-touch --offscreen --frame-limit 100");
    command.env("JACK_DEFAULT_SERVER", &server.name);
    let (running, device) = (Running::start(&folder, command), Device::plug(&server, "X-TOUCH MINI"));
    let gets =
        |device: &Device, message: [u8; 3]| running.wait(|| device.received(), |all| all.contains(&message.into()));
    assert_eq!(gets(&device, [0xb0, 49, 33])[0], [0xbb, 127, 1]);
    let ports = folder.command("devices --midi").env("JACK_DEFAULT_SERVER", &server.name).output().unwrap().stdout;
    assert!(String::from_utf8(ports).unwrap().lines().any(|line| line == "X-TOUCH MINI:capture"));

    let messages = [[0xb0, 17, 14], [0xb0, 17, 66], [0xe8, 0, 127], [0x90, 94, 127], [0x90, 94, 0], [0x90, 89, 127]];
    messages.iter().for_each(|message| device.play(message));
    prints(&running, "12;1;1;1");
    drop(device);
    prints(&running, "12;1;1;0");

    let device = Device::plug(&server, "X-TOUCH MINI");
    assert!(gets(&device, [0xb0, 49, 38]).contains(&vec![0x90, 94, 127]));
    device.play(&[0x90, 33, 127]);
    prints(&running, "0;1;1;0");
    device.play(&[0x90, 84, 127]);
    prints(&running, "2");
    gets(&device, [0xbb, 127, 0]);
}

#[test]
fn a_learnt_knob_spans_its_parameters_range_and_is_saved() {
    let shader = "uniform float gain; // 2..4\nuniform vec2 tint;\n\
                  void mainImage(out vec4 c, vec2 p) { c = vec4(gain / 4., tint, 1); }";
    let folder = Folder::with(&[("a.glsl", shader)]);
    let holds = |running: &Running, uniform: &str, value: serde_json::Value| {
        let state = || serde_json::from_slice::<serde_json::Value>(&fs::read(folder.path("state.json")).ok()?).ok();
        running
            .wait(state, |state| state.as_ref().is_some_and(|it| it["pages"]["a.glsl"]["uniforms"][uniform] == value));
    };
    let line = "a.glsl --size 8x8 --midi=./port --state state.json";
    let (running, play) = start_with_pipe(&folder, &format!("{line} --learn gian,gain,tint.y"));
    running.wait_for_log("there is no parameter `gian` to learn", 1);
    play(&[0xb2, 74, 126, 74, 127, 0xe0, 127, 127]);
    holds(&running, "gain", serde_json::json!([4.0]));
    holds(&running, "tint", serde_json::json!([0.0, 1.0]));
    drop(running);

    let (running, play) = start_with_pipe(&folder, line);
    play(&[0xb2, 74, 0, 0xb0, 74, 64]);
    holds(&running, "gain", serde_json::json!([2.0]));
    drop(running);

    folder.write("a.setup.json", "{\"fragloom_setup\": 2}");
    assert!(folder.error("a.glsl --offscreen").contains("a.setup.json is a setup file of version 2"));
}

#[test]
fn a_scenes_osc_reaches_only_what_the_command_line_names() {
    let [allowed, other] = [(); 2].map(|()| UdpSocket::bind("127.0.0.1:0").unwrap());
    let [to, elsewhere] = [&allowed, &other].map(|socket| socket.local_addr().unwrap().port());
    let own = UdpSocket::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let scene = format!(
        "!osc
    !send port={to}
        !method address='/echo' arguments=$:heard;0.5
    !send port={elsewhere}
        !method address='/leak' arguments=1
    !receive port={own}
        !method address='/say/it' state=:heard\n{}",
        printing("$:heard")
    );
    let folder = Folder::with(&[("a.fl", &scene)]);
    let running = start(&folder, &format!("a.fl --osc {own} --osc-to 127.0.0.1:{to}"));
    running.wait_for_log(&format!("to allow it, add `--osc-to 127.0.0.1:{elsewhere}`"), 1);
    send_osc(&running, "/say/it", ["go".into(), 3.into()]);
    prints(&running, ":go;3");
    allowed.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
    let mut bytes = [0; 256];
    let echoes = [(); 2].map(|()| {
        let length = allowed.recv(&mut bytes).unwrap();
        let (_, OscPacket::Message(message)) = rosc::decoder::decode_udp(&bytes[..length]).unwrap() else { panic!() };
        message.args
    });
    assert_eq!(echoes, [vec![OscType::Float(0.5)], vec!["go".into(), 3.into(), OscType::Float(0.5)]]);
    other.set_nonblocking(true).unwrap();
    assert!(other.recv(&mut bytes).is_err());
}

#[test]
fn the_tempo_is_set_over_osc_and_follows_a_clock() {
    let folder = Folder::with(&[("a.fl", &printing("round(tempo/10)*10"))]);
    let (running, play) = start_with_pipe(&folder, "a.fl --osc 0 --midi-clock=./port");
    send_osc(&running, "/fragloom/tempo", [90.into()]);
    send_osc(&running, "/fragloom/tmepo", [90.into()]);
    prints(&running, "90");
    running.wait_for_log("\"/fragloom/tmepo\" is not a command", 1);
    let mut due = Instant::now();
    let tick = || {
        due += Duration::from_secs(60) / (50 * 24);
        std::thread::sleep(due.saturating_duration_since(Instant::now()));
        play(&[0xf8]);
    };
    running.wait(tick, |()| running.log().contains(":is;50\n"));
}

#[test]
fn mistakes_in_a_controller_are_named_and_another_driver_still_draws() {
    let scene = "!controller driver=:push2\n    !pad id=1;1 state=:a\n    !screen\n\
                 !controller\n    !rotary id=200 state=:b\n!window size=8;8\n";
    let folder = Folder::with(&[("a.fl", scene), ("b.fl", "!controller\n    !button id=1 action=:nxet\n!window\n")]);
    let said = folder.exits(0, "render a.fl -o a.png").1;
    for part in ["there is no driver `:push2`", "has no `!screen`", "no `!rotary` with the `id` 200", "a.fl:5"] {
        assert!(said.contains(part), "{said}");
    }
    assert!(folder.error("render b.fl -o a.png").contains("there is no action :nxet"));
}
