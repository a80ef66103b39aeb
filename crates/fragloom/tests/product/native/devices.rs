//! Choosing it, doing without a driver, and sharing a frame with OpenGL.

use fragloom::Encoding;

use super::native;
use crate::support::{Folder, Show, shader_node};

const NOISY: &str = "void mainImage(out vec4 o, vec2 p) {
    o = fract(sin(dot(p, vec2(12.9898, 78.233)) + vec4(0, 1, 2, 3)) * 43758.5);
    for (float x = o.w; x < 2.; x += .3) o.x += fwidth(o.y) * inversesqrt(x + 1.) / 9.;
}";
const CANVAS: &str =
    "!window size=16;16\n    !blur radius=2\n        !canvas << !ellipse point=8;8 radius=6 color=1;0;0 fill=true\n";

#[test]
fn it_is_listed_and_can_be_named_by_an_option_or_the_environment() {
    let folder = Folder::with(&[("a.glsl", NOISY)]);
    assert!(folder.run("devices").lines().any(|line| line == "native: this CPU, software, with no driver"));
    let device_of = |variable: &str, options: &str| {
        let mut command = folder.command(&format!("render a.glsl --size 4x4 -o a.png {options}"));
        let said = String::from_utf8(command.env("FRAGLOOM_DEVICE", variable).output().unwrap().stderr).unwrap();
        said.strip_prefix("wrote a.png, 4x4, on ").expect(&said).trim_end().to_owned()
    };
    assert_eq!([device_of("native", ""), device_of("0", "--device native")], ["native"; 2]);
    assert!(folder.run("devices").contains(&format!("0: {},", device_of("0", ""))));
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_driver_it_is_the_default_and_what_needs_one_says_so() {
    let vertex = "#version 330\nin vec2 position;\nvoid main() { gl_Position = vec4(position / 2., 0, 1); }";
    let scene = format!("!window size=8;8 << {} vertex=read('a.vert')", shader_node("color = vec4(1);"));
    let folder = Folder::with(&[("a.glsl", NOISY), ("canvas.fl", CANVAS), ("vertex.fl", &scene), ("a.vert", vertex)]);
    let said = |status, line: &str| {
        let output = folder.without_driver(line);
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(status), "{line}\n{said}");
        said
    };
    assert_eq!(said(0, "render a.glsl --size 8x8 -o a.png"), "wrote a.png, 8x8, on native\n");
    let listed = said(0, "devices");
    assert!(listed.starts_with("native: ") && listed.contains("warning: no OpenGL driver"), "{listed}");
    assert_eq!(said(0, "check canvas.fl vertex.fl"), "");

    for (file, cause) in
        [("canvas.fl", "error: `canvas` draws triangles, which needs OpenGL"), ("vertex.fl", "a.vert:")]
    {
        let error = said(1, &format!("render {file} -o b.png"));
        assert!([cause, "no OpenGL driver was found", "`libegl-mesa0`"].iter().all(|it| error.contains(it)), "{error}");
    }
    let explained = said(0, "explain canvas.fl");
    let routes: Vec<_> = explained.lines().skip_while(|line| *line != "== Where each pass runs").skip(1).collect();
    assert!(routes[0].starts_with("OpenGL: draw t") && routes[2].starts_with("native: draw t"), "{explained}");
    assert_eq!(routes[1], "    `canvas` draws triangles, which needs OpenGL");
}

#[test]
fn a_pass_that_is_refused_only_as_it_is_compiled_is_left_to_opengl_too() {
    let shader = "#version 330\nin vec2 coord; out vec4 color; uniform sampler2D texture0, last;\n\
                  void main() { color = texture(coord.x > .5 ? texture0 : last, coord); }";
    let scene = "!window size=8;8 << !blur radius=2 << !shader filename='a.frag' << !noise";
    let explained = Folder::with(&[("a.frag", shader), ("a.fl", scene)]).run("explain a.fl --device native");
    let refused = explained.lines().zip(explained.lines().skip(1)).filter(|(pass, _)| pass.starts_with("OpenGL: "));
    let [(pass, reason)] = Vec::from_iter(refused)[..] else { panic!("{explained}") };
    assert!(pass.contains(": shader") && reason.starts_with("    a.frag:3:"), "{explained}");
}

#[test]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn opengl_is_loaded_only_for_a_frame_that_needs_it() {
    let folder = Folder::with(&[("a.glsl", NOISY), ("canvas.fl", CANVAS)]);
    let loads_egl = |file| {
        let mut command = folder.command(&format!("render {file} --size 16x16 -o a.png --device native"));
        let output = command.env("LD_DEBUG", "files").output().unwrap();
        assert!(output.status.success());
        String::from_utf8_lossy(&output.stderr).contains("libEGL")
    };
    assert_eq!(["a.glsl", "canvas.fl"].map(loads_egl), [false, true]);
}

#[test]
#[cfg(target_os = "linux")]
fn one_core_gives_the_same_bytes_as_all() {
    let scene = "!window size=200;120\n    !feedback mixer=0.7 rotate=0.1\n        !bloom radius=20\n            \
                 !shader filename='a.glsl'\n";
    let folder = Folder::with(&[("a.glsl", NOISY), ("a.fl", scene)]);
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let cores = status.lines().find_map(|line| line.strip_prefix("Cpus_allowed_list:")).unwrap().trim();
    let [one, all] = [cores.split([',', '-']).next().unwrap(), cores].map(|cores| {
        let line = "render a.fl --frames 0..3 --depth 16 --device native -o -";
        folder.tool("taskset", &format!("-c {cores} {} {line}", env!("CARGO_BIN_EXE_fragloom")))
    });
    assert!(one.len() == 3 * 200 * 120 * 8 && one == all);
}

#[test]
fn a_frame_that_both_draw_has_the_same_bytes_however_it_was_reached() {
    let waves = shader_node("color = vec4(sin(coord * 9.) * .4 + .5, .3, 1);");
    let scene = format!(
        "!window size=32;32\n    !blur radius=3\n        {waves} id=:waves\n        !canvas\n            \
         !pattern image_id=:waves scale=0.3\n            !ellipse point=16;16 radius=5+min(frame;2) fill=true\n"
    );
    let (mut played, mut direct) = (Show::with(&scene, &native()), Show::with(&scene.replace("frame", "3"), &native()));
    let frames = [(); 4].map(|()| played.next(Encoding::default()));
    assert!(frames[0] != frames[1] && frames[2] == frames[3] && frames[3] == direct.next(Encoding::default()));
}
