//! Loops that never end, where the sandbox cannot catch them. Older drivers give up on one, but only after minutes.

use super::running::Running;
use crate::support::Folder;

const TOO_SLOW: &str = "error: a frame of a.glsl takes longer than the limit of";

/// It is red until `frame`, and never finishes from then on.
fn endless_from(frame: u32) -> Folder {
    let work = (0..40).fold("x".to_owned(), |inner, _| format!("sin({inner} + p.y)"));
    let body = format!("float x = p.x / 1e4; while (iFrame >= {frame} && x < 2.) x = {work}; c = vec4(1, x, 0, 1);");
    Folder::with(&[("a.glsl", &format!("void mainImage(out vec4 c, vec2 p) {{ {body} }}"))])
}

fn start(folder: &Folder, line: &str) -> Running {
    Running::start(folder, folder.command(&format!("{line} --size 256x256")))
}

#[test]
fn every_kind_of_run_ends_at_the_limit_that_it_is_given() {
    let folder = endless_from(0);
    for line in ["render a.glsl -o a.png", "a.glsl --offscreen --lockstep --runtime 1", "a.glsl --offscreen"] {
        let mut running = start(&folder, &format!("{line} --frame-limit 0.3"));
        assert_eq!(running.exit_status(), Some(1), "{line}");
        assert!(running.log().contains(TOO_SLOW), "{line}\n{}", running.log());
    }
    folder.run("check a.glsl");
}

#[test]
fn a_live_run_that_meets_one_later_ends_with_its_runtime() {
    let folder = endless_from(3);
    let mut running = start(&folder, "a.glsl --offscreen --frame-limit 2 --runtime 3");
    assert_eq!(running.exit_status(), Some(1));
    assert!(running.log().contains(TOO_SLOW), "{}", running.log());
}

#[test]
fn an_export_with_no_limit_is_warned_of_and_goes_on() {
    let folder = endless_from(1);
    let mut running = start(&folder, "render a.glsl --frames 0..3 -o %d.png");
    running.wait_for_log("warning: a frame of a.glsl has made no progress for 3 s", 1);
    assert!(running.child.try_wait().unwrap().is_none());
    #[cfg(unix)]
    {
        super::running::signal(running.child.id(), "TERM");
        assert_eq!(running.exit_status(), Some(1));
    }
}

#[test]
fn a_video_that_is_cut_off_by_one_on_opengl_keeps_its_frames() {
    let folder = endless_from(9);
    folder.write("copy.glsl", crate::footage::COPY);
    let mut running = start(&folder, "render a.glsl --frames 0..20 -o a.mp4 --frame-limit 2 --device 0");
    assert_eq!(running.exit_status(), Some(1));
    running.wait_for_log("a.mp4 was not finished", 1);
    // Windows cannot rename a file that the encoder still has open.
    #[cfg(unix)]
    running.wait(
        || folder.command("render copy.glsl -i a.partial-1.mp4 -o a.png").output().unwrap(),
        |read| read.status.success(),
    );
}
