//! Live output, and the sound of recordings.

use std::io::{BufReader, Read};
use std::process::Stdio;

use super::receiver::{Receiver, address};
use super::*;
use crate::live::running::{save, signal};

/// It is white, and beeps, for the first quarter of each second.
const BEEPS: &str = "void mainImage(out vec4 c, vec2 p) { c = vec4(fract(iTime + 1e-3) < .25); }\n\
                     vec2 mainSound(int s, float t) { return vec2(.5 * sin(3000. * t) * float(fract(t) < .25)); }";

fn colour(colour: &str) -> String {
    format!("void mainImage(out vec4 c, vec2 p) {{ c = vec4({colour}, 1); }}")
}

/// The times at which a video's picture turns white, and those at which its sound begins.
fn flashes_and_beeps(folder: &Folder, name: &str) -> [Vec<f64>; 2] {
    folder.ffmpeg(&format!("-i {name} -vf fps=100 -s 1x1 -pix_fmt gray -f rawvideo seen -ac 1 -ar 10000 -f s8 heard"));
    let starts = |is_on: Vec<bool>| {
        Vec::from_iter((1..is_on.len()).filter(|&at| is_on[at] && !is_on[at - 1]).map(|at| at as f64 / 100.0))
    };
    let is_loud = |samples: &[u8]| samples.iter().any(|sample| (*sample as i8).unsigned_abs() > 20);
    [
        folder.bytes("seen").iter().map(|grey| *grey > 128).collect(),
        folder.bytes("heard").chunks(100).map(is_loud).collect(),
    ]
    .map(starts)
}

/// A busy machine can skip the frame on which a flash begins, so one that is on time is enough, and none may be early.
#[track_caller]
fn assert_in_sync(folder: &Folder, name: &str) {
    let [flashes, beeps] = flashes_and_beeps(folder, name);
    let lag = |flash: &f64| beeps.iter().map(|beep| flash - beep).min_by(|a, b| a.abs().total_cmp(&b.abs()));
    let least = flashes.iter().filter_map(lag).fold(f64::MAX, f64::min);
    assert!(least.abs() < 0.035, "{flashes:?} {beeps:?}");
}

#[test]
fn a_recording_has_the_sound_of_a_shader_and_of_a_clip_in_sync() {
    let scene =
        |sound: &str| format!("!window size=16;16\n    !record filename='a.mp4' << !shader filename='a.glsl'\n{sound}");
    let folder = Folder::with(&[("a.glsl", BEEPS), ("a.fl", &scene(""))]);
    folder.run("a.fl --offscreen --lockstep --fps 20 --runtime 3.5");
    assert_eq!(flashes_and_beeps(&folder, "a.mp4"), [[1.0, 2.0, 3.0]; 2]);

    folder.run("render a.glsl --duration 1 -o beep.wav");
    folder.write("a.glsl", BEEPS.lines().next().unwrap());
    folder.write("a.fl", scene("!listen state=:s filename='beep.wav' volume=(time > 1.5)"));
    folder.run("a.fl --offscreen --lockstep --fps 20 --runtime 3.5");
    assert_eq!(flashes_and_beeps(&folder, "a.mp4"), [vec![1.0, 2.0, 3.0], vec![2.0, 3.0]]);
    assert!(
        folder.path("").read_dir().unwrap().all(|entry| !entry.unwrap().file_name().to_string_lossy().contains("part"))
    );

    folder.run("a.fl --offscreen --lockstep --fps 20 --runtime 3 --no-sound");
    let streams = Command::new("ffprobe").arg("-show_streams").arg(folder.path("a.mp4")).output().unwrap().stdout;
    assert!(!String::from_utf8(streams).unwrap().contains("audio"));
}

#[test]
fn a_command_starts_and_stops_a_recording() {
    let folder = Folder::with(&[("a.glsl", BEEPS)]);
    let running = start(&folder, "a.glsl --size 16x16 --osc 0 --verbose");
    running.wait_for_log("fps", 1);
    send_osc(&running, "/fragloom/record", [1.into()]);
    send_osc(&running, "/fragloom/record", [0.into()]);
    let name = running.line_after("recording ");
    running.wait_for_log("fps", running.log().matches("fps").count() + 5);
    send_osc(&running, "/fragloom/record", []);
    assert_eq!(running.line_after("wrote "), name);
    assert_in_sync(&folder, &name);
}

#[test]
fn a_mistake_in_main_sound_costs_only_the_sound() {
    let folder =
        Folder::with(&[("a.glsl", &colour("1, 0, 0")), ("s.glsl", "vec2 mainSound(int s, float t) { return oops; }")]);
    folder.write("shadertoy.toml", "[image]\nfile = 'a.glsl'\n[sound]\nfile = 's.glsl'\n");
    let said = folder.exits(0, "shadertoy.toml --offscreen --size 8x8 --runtime 0.2 --frame-limit 100").1;
    assert_eq!(said.matches("warning: ").count(), 1, "{said}");
}

#[test]
fn standard_output_has_the_picture_and_its_sound_and_nothing_else() {
    let scene = "!window size=17;9 title=debug(5) << !shader filename='a.glsl'";
    let folder = Folder::with(&[("a.glsl", BEEPS), ("a.fl", scene)]);
    let output = folder.command("a.fl --offscreen --frame-limit 100 --runtime 4.5 --send -").output().unwrap();
    assert!(output.status.success() && String::from_utf8(output.stderr).unwrap().contains("\n5\n"));
    folder.write("a.mkv", output.stdout);
    assert_in_sync(&folder, "a.mkv");
}

#[test]
fn a_reader_that_stalls_and_then_leaves_does_not_hold_up_the_run() {
    let folder =
        Folder::with(&[("a.fl", "!window size=640;360 << !noise components=0 default=debug(floor(time));0;0;1")]);
    let mut command = folder.command("a.fl --offscreen --frame-limit 100 --send -");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let (mut errors, mut said) = (BufReader::new(child.stderr.take().unwrap()).bytes(), String::new());
    let mut wait_for = |text: &str| {
        while !said.contains(text) {
            said.push(errors.next().unwrap().unwrap().into());
        }
    };
    wait_for("\n3\n");
    drop(child.stdout.take());
    wait_for("warning: cannot send to standard output");
    signal(child.id(), "TERM");
    child.wait().unwrap();
}

#[test]
fn a_receiver_may_come_late_go_and_come_back_and_its_key_is_never_shown() {
    for protocol in ["rtmp", "srt", "udp"] {
        let (folder, address) = (Folder::with(&[("a.glsl", &colour("1, .5, 0"))]), address(protocol));
        let running = start(&folder, &format!("a.glsl --size 64x36 --fps 20 --send {address}"));
        if protocol == "rtmp" {
            running.wait_for_log("warning: cannot send to rtmp://127.0.0.1:", 1);
        }
        for expected in [[255.0, 128.0, 0.0], [0.0, 0.0, 255.0]] {
            let receiver = Receiver::listen(&address, &[]);
            running.wait(|| receiver.seen(), |seen| seen.mean.iter().zip(expected).all(|(a, b)| (a - b).abs() < 6.0));
            save(&folder, "a.glsl", colour("0, 0, 1"));
        }
        assert!(!running.log().contains("secret"), "{}", running.log());
    }
}

#[test]
fn a_receiver_that_hangs_is_given_up_and_tried_again() {
    let noise =
        "void mainImage(out vec4 c, vec2 p) { c = fract(sin(dot(p, p.yx) + iTime + vec4(0, 1, 2, 3)) * 9876.5); }";
    let (folder, address) = (Folder::with(&[("a.glsl", noise)]), address("rtmp"));
    let receiver = Receiver::listen(&address, &[]);
    let running = start(&folder, &format!("a.glsl --size 320x180 --send {address} --bitrate 100000"));
    running.wait(|| receiver.seen(), |seen| seen.frames > 0);
    let senders = running.children();
    signal(receiver.id(), "STOP");
    running.wait(|| running.children(), |children| senders.iter().any(|sender| !children.contains(sender)));
    drop(receiver);
    let receiver = Receiver::listen(&address, &[]);
    running.wait(|| receiver.seen(), |seen| seen.frames > 0);
}
