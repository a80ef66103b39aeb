//! The pointer, the keyboard and the window's own keys.

use std::fs;

use super::*;

#[test]
fn imouse_follows_a_press_a_drag_a_release_and_a_hover() {
    // Red counts the stages, and anything out of turn sets it to 99. Green is the toggle of the A key.
    let buffer = "vec4 stages[5] = vec4[](vec4(0), vec4(10, 20, 10, 20), vec4(10, 20, 10, -20),
                      vec4(30, 40, 10, -20), vec4(30, 40, -10, -20));
                  int at = int(c.x);
                  if (at < 4 && iMouse == stages[at + 1]) c.x += 1.;
                  else if (at > 4 || at == 1 || iMouse != stages[at]) c.x = 99.;
                  c.y = texelFetch(iChannel1, ivec2(65, 2), 0).x;";
    let stage = Stage::new(&project(buffer, "now.xy, 255"), ". --size 64x64");
    stage.shows(BLUE);
    stage.focus();
    let steps = [
        ("mousemove 10 44 mousedown 1", [2, 0]),
        ("mousemove 30 24", [3, 0]),
        ("mouseup 1", [4, 0]),
        ("mousemove 50 50 key a", [4, 1]),
    ];
    for (line, [red, green]) in steps {
        stage.xdotool(line);
        stage.shows([red, green, 255]);
    }
}

#[test]
fn at_high_density_the_picture_and_the_pointer_are_in_pixels() {
    let check = "iResolution.xy == vec2(800, 600) ? 255 : 0, iMouse.xy == vec2(400, 300) ? 255 : 0, 9";
    let folder = Folder::with(&[("a.glsl", &shader(check))]);
    let stage = Stage::in_folder(folder, "a.glsl --size 400x300 --scale 1", &[("WINIT_X11_SCALE_FACTOR", "2")]);
    stage.shows_at([799, 599], [255, 0, 9]);
    stage.xdotool("mousemove 400 300 click 1");
    stage.shows([255, 255, 9]);
}

#[test]
fn a_webgl_program_follows_the_pointer_without_a_press() {
    let program = "uniform vec2 u_mouse;\nvoid main() { gl_FragColor = vec4(u_mouse / 255., 1, 1); }";
    let stage = Stage::new(&[("a.frag", program.to_owned())], "a.frag --size 64x64 --scale 1");
    stage.shows(BLUE);
    stage.xdotool("mousemove 10 44");
    stage.shows([10, 20, 255]);
}

#[test]
fn a_shader_that_reads_the_keyboard_gets_the_plain_keys_and_sees_each_tap_once() {
    let buffer = "c.x += texelFetch(iChannel1, ivec2(32, 1), 0).x; c.y = texelFetch(iChannel1, ivec2(39, 0), 0).x;
                  c.z += texelFetch(iChannel1, ivec2(80, 1), 0).x;";
    let stage = Stage::new(&project(buffer, "now.xy, 255. - now.z"), ". --size 64x64");
    stage.shows(BLUE);
    stage.focus();
    stage.xdotool("key --delay 0 space space space keydown Right");
    stage.shows([3, 1, 255]);
    stage.xdotool("keyup Right key ctrl+p");
    stage.window("paused");
    stage.xdotool("key ctrl+p key space");
    stage.shows([4, 0, 255]);
}

#[test]
fn keys_and_the_pointer_reach_a_scene_as_state() {
    let scene = "let seen=$:k;$(:k;:released);len($(:k;:pushed;:beat));len($(:k;:released;:beat));:at;$:p;$(:p;1)\n\
                 !window size=64;64 title='Set' hidden=len(debug(seen))\n    \
                 !key name=:space state=:k\n    !pointer state=:p\n    !key name=:spcae state=:q\n";
    let stage = Stage::new(&[("a.fl", scene.to_owned())], "a.fl");
    stage.focus();
    let steps = [
        ("mousemove 16 48", "0;1;0;0;:at;0.25;0.75"),
        ("keydown space mousedown 3", "1;0;1;0;:at;0.25;0.75;1"),
        ("keyup space mouseup 3 mousemove 200 200", "0;1;1;1;:at;0"),
    ];
    for (line, seen) in steps {
        stage.xdotool(line);
        stage.wait_for_log(&format!("\n{seen}\n"), 1);
    }
    stage.window("^Set$");
    assert_eq!(stage.log().matches("did you mean `space`?").count(), 1);
}

#[test]
fn plain_keys_pause_restart_step_take_a_screenshot_and_ctrl_q_quits() {
    let mut stage = Stage::new(&[("a.glsl", shader("255, iFrame, 0"))], "a.glsl --size 64x48 --scale 1");
    stage.focus();
    stage.wait(|| stage.pixel([2, 2]), |[_, frame, _]| *frame > 5);
    stage.xdotool("key space F5");
    stage.shows(RED);
    stage.xdotool("key period period");
    stage.shows([255, 2, 0]);
    stage.xdotool("key F12");
    let picture = stage.folder.picture(&stage.line_after("wrote "));
    assert_eq!((picture.dimensions(), picture[(0, 0)].0), ((64, 48), [255, 2, 0, 255]));

    stage.save("a.glsl", shader("0, iFrame, 255"));
    stage.shows([0, 2, 255]);
    stage.xdotool("key ctrl+q");
    assert_eq!(stage.running.exit_status(), Some(0));
}

#[test]
fn each_page_has_its_own_state_unless_a_switch_resets_it() {
    let scene = "!window size=64;64\n    !key name=:k state=:k\n    !noise components=0 default=1;len($(:k;:pushed;:beat));0;1\n";
    for (flag, on_return) in [("", [255, 255, 0]), ("--resetonswitch", RED)] {
        let files = [("a.fl", scene.to_owned()), ("b.glsl", shader("0, 0, 255"))];
        let stage = Stage::new(&files, &format!("a.fl b.glsl --size 64x64 --state show.json {flag}"));
        stage.shows(RED);
        stage.focus();
        stage.xdotool("key k");
        stage.shows([255, 255, 0]);
        stage.xdotool("key Right");
        stage.shows(BLUE);
        stage.wait(
            || fs::read_to_string(stage.folder.path("show.json")).unwrap_or_default(),
            |text| text.contains("b.glsl"),
        );
        stage.xdotool("key Left");
        stage.shows(on_return);
    }
}
