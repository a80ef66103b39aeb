//! Sizes, scales, and several windows.

use std::time::Duration;

use fragloom::live::{Player, Settings};
use fragloom::{Engine, EngineOptions, Options};

use super::*;

/// Texel 10, 10 is marked on the first frame, and counts frames. The picture is green while both hold.
fn marked() -> [(&'static str, String); 3] {
    let texel = "texelFetch(iChannel0, ivec2(10), 0).xy";
    let buffer = "if (iFrame == 0 && ivec2(p) == ivec2(10)) c.x = iResolution.x; c.y += 1.;";
    project(buffer, &format!("iResolution.x, {texel} == vec2(64, iFrame + 1) ? 255 : 0, iFrame % 256"))
}

#[test]
fn buffers_and_the_frame_count_survive_growing_and_hiding() {
    let stage = Stage::new(&marked(), ". --size 64x64");
    let holds = |place, width| stage.wait(|| stage.pixel(place), |[red, green, _]| [*red, *green] == [width, 255]);
    holds([2, 2], 64);
    let window = stage.focus();
    stage.xdotool(&format!("windowsize {window} 128 128"));
    holds([127, 127], 128);
    stage.xdotool(&format!("windowunmap --sync {window}"));
    stage.shows(BLACK);
    stage.xdotool(&format!("windowmap --sync {window}"));
    holds([127, 127], 128);
}

#[test]
fn a_size_of_nothing_leaves_the_buffers_alone() {
    let folder = Folder::with(&marked().each_ref().map(|(name, text)| (*name, text.as_str())));
    let settings = Settings {
        pages: vec![folder.path("shadertoy.toml")],
        options: Options::default(),
        fps: None,
        runtime: None,
        sandbox: None,
        frame_limit: Duration::MAX,
        scale: None,
        state: None,
        reset_on_switch: false,
        osc: None,
        equipment: Default::default(),
        camera: None,
        microphone: None,
        mute: true,
        stats: None,
        stop: || false,
        listener: Box::new(|_| {}),
    };
    let mut player = Player::new(Engine::new(&EngineOptions::default()).unwrap(), settings, true, || {}).unwrap();
    for size in [[64, 64], [0, 0], [64, 0], [64, 64]] {
        player.resize(size);
        player.update().unwrap();
    }
    assert_eq!(player.read(0).unwrap().unwrap().to_u8()[..3], [64, 255, 3]);
}

#[test]
fn a_scene_opens_and_closes_windows_and_keeps_its_proportions() {
    let window =
        |title, colour| format!("!window size=64;32 title='{title}'\n    !noise components=0 default={colour};1\n");
    let stage = Stage::new(&[("a.fl", window("One", "0.2158605;0;0") + &window("Two", "0;1;0"))], "a.fl --vsync");
    stage.xdotool(&format!("windowmove {} 200 0", stage.window("Two")));
    stage.shows([128, 0, 0]);
    stage.shows_at([202, 2], GREEN);

    stage.xdotool(&format!("windowsize {} 128 128", stage.window("One")));
    stage.shows_at([127, 95], [128, 0, 0]);
    assert_eq!([[2, 31], [2, 32], [2, 96]].map(|place| stage.pixel(place)), [BLACK, [128, 0, 0], BLACK]);

    stage.save("a.fl", window("Three", "0;0;1"));
    stage.shows_at([202, 2], BLACK);
    stage.shows_at([127, 95], BLUE);
    stage.window("Three");
}

#[test]
fn a_picture_from_a_chosen_device_is_copied_to_the_window_upright() {
    let stage = Stage::new(&[("a.glsl", shader("floor(p), 255"))], "a.glsl --size 64x64 --scale 1 --device 0");
    stage.shows([2, 61, 255]);
}

#[test]
#[cfg(target_arch = "x86_64")]
fn a_window_needs_no_driver_and_stretches_its_picture_smoothly() {
    let folder = Folder::with(&[("a.glsl", &shader("floor(p) * 8., 255"))]);
    let environment = [("__EGL_VENDOR_LIBRARY_FILENAMES", "none.json"), ("FRAGLOOM_DEVICE", "")];
    let stage = Stage::in_folder(folder, "a.glsl --size 64x64 --scale 0.5", &environment);
    stage.shows([6, 242, 255]);
    stage.wait_for_log("playing a.glsl on native", 1);
    stage.save("a.glsl", BROKEN);
    stage.shows_error();
}

/// Too heavy for any software renderer at 1,000 frames a second. Red is the width that it is drawn at.
fn heavy() -> String {
    let work = "float work(float x) { for (int i = 0; i < 3000; i++) x = sin(x + iTime); return x; }\n";
    work.to_owned() + &shader("iResolution.x, 255, work(p.x) > 2. ? 255 : 0")
}

#[test]
fn a_heavy_shader_is_drawn_smaller_says_so_and_is_sharp_when_paused() {
    let stage = Stage::new(&[("a.glsl", heavy())], "a.glsl --size 240x240 --fps 1000");
    stage.window("scale.[0-9]+%");
    stage.wait(|| stage.pixel([200, 200]), |[width, green, _]| *width < 240 && *green == 255);
    stage.shows_at([1, 1], [32, 32, 36]);
    stage.focus();
    stage.xdotool("key space");
    stage.shows_at([1, 1], [240, 255, 0]);
}

#[test]
fn a_fixed_scale_holds_and_buffers_are_never_scaled_unasked() {
    Stage::new(&[("a.glsl", heavy())], "a.glsl --size 240x240 --fps 1000 --scale 0.5").shows([120, 255, 0]);

    let buffer = "for (int i = 0; i < 1000; i++) c.y = sin(c.y + iTime);";
    let stage =
        Stage::new(&project(buffer, "iResolution.x, min(iFrame, 12), now.y > 2."), ". --size 240x240 --fps 1000");
    let colours = stage.colours_during([200, 200], || stage.shows([240, 12, 0]));
    assert!(colours.iter().all(|colour| *colour == BLACK || colour[0] == 240), "{colours:?}");
}

#[test]
fn without_a_display_the_message_says_what_to_do() {
    let folder = Folder::with(&[("a.glsl", &shader("0"))]);
    let output = folder.command("a.glsl").env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    insta::assert_snapshot!(String::from_utf8_lossy(&output.stderr));
}

#[test]
fn a_run_that_loses_its_display_says_so_and_finishes_its_recording() {
    // A title that changes has winit talk to the server on every frame.
    for title in ["'still'", "'frame ';frame"] {
        let picture = "!record filename='take.mp4' << !noise components=0 default=0;1;0;1";
        let scene = format!("!window size=64;64 title={title} hidden=len(debug(frame>9))\n    {picture}\n");
        let mut stage = Stage::new(&[("a.fl", scene)], "a.fl --fps 20");
        stage.wait_for_log("\n1\n", 1);
        stage.stop_the_server();
        assert_eq!(stage.running.exit_status(), Some(1), "{}", stage.log());
        assert!(stage.log().contains("error: the connection to the display was lost"), "{}", stage.log());
        assert!(!stage.folder.reds("take.mp4").is_empty());
    }
}
