//! A frame that is too slow, or is interrupted, stops at once and names its loop.

use std::sync::mpsc;
use std::time::Duration;

use fragloom::{DeviceWaits, Diagnostic, Document, Encoding, Engine, Options, Vector};

use super::native;
use crate::live::running::{self, Running};
use crate::support::Folder;

/// Red is the frame's number. The loop on line 3 never ends while `condition` holds.
fn endless_if(condition: &str) -> String {
    format!(
        "uniform float stuck; void mainImage(out vec4 c, vec2 p) {{\n    float x = p.x / 1e4;\n    \
         while (({condition}) && x < 2.) x = sin(x + p.y);\n    c = vec4(float(iFrame) / 255., x / 1e4, 0, 1);\n}}"
    )
}

fn start(folder: &Folder, line: &str) -> Running {
    Running::start(folder, folder.command(&format!("{line} --device native --size 64x64")))
}

#[track_caller]
fn assert_names_the_loop(running: &Running, message: &str) {
    let log = running.log();
    assert!([message, "--> a.glsl:3:", "it was stopped in this loop"].iter().all(|part| log.contains(part)), "{log}");
}

#[test]
fn every_kind_of_run_names_the_loop_at_its_limit() {
    let folder = Folder::with(&[("a.glsl", &endless_if("iFrame >= 0"))]);
    for line in ["render a.glsl -o a.png", "a.glsl --offscreen --lockstep --runtime 1", "a.glsl --offscreen"] {
        let mut running = start(&folder, &format!("{line} --frame-limit 1"));
        assert_eq!(running.exit_status(), Some(1), "{line}");
        assert_names_the_loop(&running, "error: a frame of a.glsl takes longer than the limit of 1 s");
    }
}

#[test]
fn a_long_loop_runs_to_its_end() {
    let shader = "void mainImage(out vec4 c, vec2 p) { c = vec4(0); while (c.x < 3e5 + floor(p.x)) c.x++; }";
    let probed = Folder::with(&[("a.glsl", shader)]).run("render a.glsl --size 2x1 --probe 1,0 --device native");
    assert!(probed.starts_with("300001 "), "{probed}");
}

#[test]
fn a_video_is_finished_with_every_frame_before_the_one_that_is_stopped() {
    let folder = Folder::with(&[("a.glsl", &endless_if("iFrame == 9")), ("a.mp4", "earlier")]);
    let mut running = start(&folder, "render a.glsl --frames 0..20 -o a.mp4 --frame-limit 2");
    assert_eq!(running.exit_status(), Some(1));
    assert_names_the_loop(&running, "a.partial-1.mp4");
    assert_eq!((folder.reds("a.partial-1.mp4").len(), folder.bytes("a.mp4")), (9, b"earlier".to_vec()));
}

#[test]
#[cfg(unix)]
fn ctrl_c_stops_a_frame_and_ends_in_good_order() {
    let scene = "!window << !record filename='take.mp4' << !shader filename='a.glsl' stuck=debug(frame)";
    for (line, video) in [("render a.fl -o a.mp4", "a.mp4"), ("a.fl --offscreen --fps 5", "take.mp4")] {
        let folder = Folder::with(&[("a.glsl", &endless_if("stuck == 4.")), ("a.fl", scene)]);
        let mut running = start(&folder, &format!("{line} --frame-limit 100"));
        running.wait_for_log("3\n4\n", 1);
        running::signal(running.child.id(), "INT");
        assert_eq!(running.exit_status(), Some(130), "{}", running.log());
        assert_names_the_loop(&running, "warning: a frame of a.fl was interrupted");
        assert!(!folder.reds(video).is_empty());
    }
}

#[test]
fn a_live_run_outlasts_a_loop_that_becomes_endless_and_takes_a_fix() {
    let folder = Folder::with(&[("a.glsl", &endless_if("iFrame >= 3"))]);
    let mut running = start(&folder, "a.glsl --offscreen --frame-limit 2 --verbose");
    running.wait_for_log("it was stopped in this loop", 1);
    running::save(&folder, "a.glsl", endless_if("iFrame < 0"));
    running.wait_for_log("reloaded a.glsl", 1);
    let reports = running.log().matches(" fps, ").count();
    running.wait_for_log(" fps, ", reports + 2);
    assert!(running.child.try_wait().unwrap().is_none());
}

#[test]
fn another_thread_stops_a_frame_and_the_engine_trusts_nothing_of_it() {
    let scene = "!window size=64;64 << !blur radius=4 << !shader filename='a.glsl' stuck=$:stuck";
    let folder = Folder::with(&[("a.glsl", &endless_if("stuck > 0.")), ("a.fl", scene)]);
    let mut document = Document::open(&folder.path("a.fl"), &Options::default()).unwrap();
    let (mut engine, moment) = (Engine::new(&native()).unwrap(), document.clock(None).at(200));
    let mut draw = |stuck: f64| {
        engine.set_state(Vector::symbol("stuck"), stuck.into());
        engine.picture(&mut document, &moment, Encoding::default())
    };
    let good = draw(0.0).unwrap();
    for _ in 0..2 {
        let (mut waits, (_drawing, ended)) = (DeviceWaits::of_this_thread(), mpsc::channel::<()>());
        std::thread::spawn(move || {
            let interval = Duration::from_millis(50);
            while ended.recv_timeout(interval) == Err(mpsc::RecvTimeoutError::Timeout) {
                if waits.look(interval).stalled > 10 * interval {
                    waits.stop(Diagnostic::error("enough"));
                }
            }
        });
        let error = draw(1.0).unwrap_err();
        assert_eq!((&*error.message, error.location().unwrap().line_and_column().0), ("enough", 3));
    }
    assert!(draw(0.0).unwrap() == good);
}

#[test]
fn a_loop_with_no_way_out_is_not_left_out() {
    for (index, turn) in
        ["while (true) o += 1.;", "for (int i = 0; i < 9; ) o += 1.;", "for (;;) {}"].iter().enumerate()
    {
        let shader = format!("void mainImage(out vec4 o, vec2 p) {{ o = p.xyxy;{}{turn} }}", "\n".repeat(index));
        let folder = Folder::with(&[("a.glsl", &shader)]);
        let (_, said) = folder.exits(1, "render a.glsl --device native --size 8x8 --frame-limit 0.2 -o a.png");
        let (_, error) = said.split_once("error: a frame of a.glsl takes longer").unwrap();
        assert!(error.contains(&format!("a.glsl:{}:", index + 1)), "{said}");
    }
}
