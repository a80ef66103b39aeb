//! What a performer does in the window: drag corners, learn, record, and hear `mainSound`.

use std::fs;
use std::net::UdpSocket;

use super::*;

#[test]
fn a_corner_is_dragged_nudged_saved_and_put_back() {
    let scene = "!window size=200;200\n    !warp << !noise components=0 default=0;0;1;1";
    let stage = Stage::new(&[("a.fl", scene.to_owned())], "a.fl");
    stage.shows_at([3, 3], [0, 0, 255]);
    stage.focus();
    stage.xdotool("key ctrl+k");
    stage.shows_at([1, 1], [240; 3]);
    stage.xdotool("mousemove 10 10 mousedown 1 mousemove 110 60 mouseup 1");
    stage.shows_at([100, 43], [255, 200, 0]);
    stage.shows_at([30, 30], [0; 3]);
    stage.xdotool("key Right");
    let saved = || fs::read_to_string(stage.folder.path("a.setup.json")).unwrap_or_default();
    stage.wait(saved, |text| text.contains("0.505") && text.contains("0.25"));
    stage.xdotool("key BackSpace key ctrl+k");
    stage.shows_at([1, 1], [0, 0, 255]);
    stage.wait(saved, |text| !text.contains("0.25"));
}

#[test]
fn keys_choose_a_parameter_to_learn_and_make_a_recording() {
    let text = format!("uniform float red; // 0..200\nuniform int blue; // 0..100\n{}", shader("red, 9, blue"));
    let stage = Stage::new(&[("a.glsl", text)], "a.glsl --size 400x100 --scale 1 --osc 0");
    stage.shows_at([2, 2], [0, 9, 0]);
    stage.focus();
    stage.xdotool("key ctrl+l key ctrl+l key ctrl+e");
    stage.window("recording");
    stage.shows_at([1, 1], [32, 32, 36]);
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.send_to(b"/knob\0\0\0,f\0\0\x3f\0\0\0", stage.line_after("listening for OSC on ")).unwrap();
    stage.shows_at([1, 1], [0, 9, 50]);
    stage.xdotool("key ctrl+e");
    assert!(stage.folder.path(stage.line_after("wrote ")).exists());
}

#[test]
fn main_sound_plays_aloud_from_where_the_clock_is() {
    let text = format!("{}\nvec2 mainSound(int s, float t) {{ return vec2(floor(t) / 32767.); }}", shader("255, 0, 0"));
    let state = r#"{"fragloom_state": 1, "pages": {"a.glsl": {"time": 300}}}"#;
    let folder = Folder::with(&[("a.glsl", &text), ("show.json", state)]);
    let loudspeaker = [("SDL_AUDIODRIVER", "disk"), ("SDL_DISKAUDIOFILE", "heard.raw")];
    let stage = Stage::in_folder(folder, "a.glsl --size 64x64 --state show.json", &loudspeaker);
    let loudest = || {
        let heard = fs::read(stage.folder.path("heard.raw")).unwrap_or_default();
        heard.as_chunks().0.iter().map(|sample| i16::from_le_bytes(*sample)).max().unwrap_or(0)
    };
    let first = stage.wait(loudest, |loudest| *loudest > 0);
    assert!((300..430).contains(&first), "{first}");
    stage.wait(loudest, |loudest| *loudest > first + 2);
}

/// On OpenGL such a frame is drawn straight into the window, and its texture only when something needs that.
#[test]
fn a_cheap_frame_is_there_for_a_screenshot_and_under_an_error() {
    let stage = Stage::new(&[("a.glsl", shader("255, iFrame % 200, 7"))], "a.glsl --size 300x300 --scale 1");
    stage.wait(|| stage.pixel([2, 2]), |[_, frame, _]| *frame > 10);
    stage.focus();
    stage.xdotool("key space");
    stage.window("paused");
    stage.xdotool("key ctrl+s");
    let [red, frame, blue, _] = stage.folder.picture(&stage.line_after("wrote ")).get_pixel(2, 2).0;
    stage.shows_at([2, 2], [red, frame, blue]);
    stage.save("a.glsl", "mistake");
    stage.shows_at([1, 298], [96, 16, 24]);
    assert_eq!((red, blue, stage.pixel([2, 2])), (255, 7, [255, frame, 7]));
}
