//! Cameras, microphones, loudspeakers and controllers. ffmpeg's generated sources stand in for the devices.

use std::fs;
use std::net::UdpSocket;

use super::*;

const DEVICES: &str = "--size 64x64 --scale 1 --microphone=lavfi:sine=2153 \
                       --camera=lavfi:color=0x00ff00:s=32x32,format=rgb24,pad=32:64:0:0:blue";
/// The camera's picture, with red for a tone in the spectrum's bin 100 and none in bin 300.
const SEEN_AND_HEARD: &str = "vec3(texelFetch(iChannel1, ivec2(100, 0), 0).x > .9 \
                              && texelFetch(iChannel1, ivec2(300, 0), 0).x < .5, \
                              texture(iChannel0, p / iResolution.xy).gb) * 255.";

#[test]
fn a_camera_and_a_microphone_are_inputs_and_a_projects_channels() {
    let manifest = "[image]\nfile = 'a.glsl'\niChannel0 = { type = 'webcam' }\niChannel1 = { type = 'mic' }\n";
    for file in ["a.glsl -i camera -i microphone", "shadertoy.toml"] {
        let files = [("a.glsl", shader(SEEN_AND_HEARD)), ("shadertoy.toml", manifest.to_owned())];
        let stage = Stage::new(&files, &format!("{file} {DEVICES}"));
        stage.shows_at([32, 16], [255, 255, 0]);
        stage.shows_at([32, 48], [255, 0, 255]);
    }
}

#[test]
fn a_sound_plays_aloud_from_where_the_clock_is_and_stops_with_it() {
    let state = r#"{"fragloom_state": 1, "pages": {"a.glsl": {"time": 1300}}}"#;
    let folder = Folder::with(&[("a.glsl", &shader("255, 0, 0")), ("show.json", state)]);
    // Each sample is the second that it is in. The clock starts in the second turn of the loop.
    folder.ffmpeg("-f lavfi -i aevalsrc=floor(t)/32768:s=8000:d=1000 a.wav");
    let loudspeaker = [("SDL_AUDIODRIVER", "disk"), ("SDL_DISKAUDIOFILE", "heard.raw")];
    let stage = Stage::in_folder(folder, "a.glsl -i a.wav --size 64x64 --state show.json", &loudspeaker);
    let loudest = || {
        let heard = fs::read(stage.folder.path("heard.raw")).unwrap_or_default();
        heard.as_chunks().0.iter().map(|sample| i16::from_le_bytes(*sample)).max().unwrap_or(0)
    };
    // Mono is spread over two channels at the same power.
    let second = f64::from(stage.wait(loudest, |loudest| *loudest > 0)) * 2f64.sqrt();
    assert!((299.0..430.0).contains(&second), "{second}");

    stage.focus();
    stage.xdotool("key space");
    stage.wait(|| stage.children(), |children| children.len() == 1);
}

#[test]
fn osc_overrules_a_define_lasts_through_a_reload_and_cannot_break_the_shader() {
    let text = |blue| format!("uniform vec2 tint_1;\n{}", shader(&format!("tint_1, {blue}")));
    let stage = Stage::new(&[("a.glsl", text(1))], "a.glsl --size 64x64 --scale 1 --osc 0 -D tint_1=5;6");
    stage.shows([5, 6, 1]);
    let address = stage.line_after("listening for OSC on ");
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    let messages: [&[u8]; 2] = [b"/filename\0\0\0,s\0\0x\0\0\0", b"/tint/1\0,ii\0\0\0\0\x07\0\0\0\x08"];
    messages.iter().for_each(|message| assert!(socket.send_to(message, &address).is_ok()));
    stage.shows([7, 8, 1]);
    stage.save("a.glsl", text(2));
    stage.shows([7, 8, 2]);
}
