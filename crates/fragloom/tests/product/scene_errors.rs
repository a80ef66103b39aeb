//! Errors and warnings as users see them.

use crate::support::Folder;

fn messages(status: i32, files: &[(&str, &str)]) -> String {
    let folder = Folder::with(files);
    let stderr = folder.exits(status, "scene.fl --offscreen --lockstep --runtime 0.1 --quiet").1;
    assert!(!folder.path("out.png").exists());
    stderr
}

fn error(node: &str) -> String {
    messages(1, &[("scene.fl", &format!("!window size=8;8\n    !record filename='out.png'\n        {node}\n"))])
}

fn warning(node: &str) -> String {
    messages(0, &[("scene.fl", &format!("!window size=8;8\n    {node}\n"))])
}

#[test]
fn nodes_that_do_not_exist() {
    insta::assert_snapshot!([error("!blurr"), messages(1, &[("scene.fl", "!blur\n")])].concat());
}

#[test]
fn attributes_that_do_not_fit_are_warned_of_once() {
    let nodes =
        ["!blur raduis=3", "!blur radius=1;2;3", "!adjust tonemap=:acse", "!noise id=:glow\n    !reference id=:glwo"];
    insta::assert_snapshot!(nodes.map(warning).concat());
}

#[test]
fn values_that_cannot_be_drawn() {
    let nodes = [
        "!blur radius=0/0",
        "!shader size=1e9",
        "!shader passes=1e9",
        "!shader colorbits=12",
        "!blur passes=2",
        "!image filename='none.png'",
    ];
    // Each system has words of its own for a missing file.
    let not_found = std::io::Error::from_raw_os_error(2).to_string();
    let errors = nodes.map(error).concat().replace(&not_found, "No such file or directory (os error 2)");
    insta::assert_snapshot!(errors);
}

#[test]
fn an_error_points_through_a_template() {
    let shader = "${HEADER}\n% for name in ['a', 'b']:\nuniform float ${name};\n% endfor\nout vec4 color;\n\
        void main() {\n    color = vec4(a);\n    colour.r = b;\n}\n";
    let scene = "!window size=8;8\n    !record filename='out.png'\n        !adjust hue=0.1\n            !shader fragment=read('bad.frag')\n";
    let error = messages(1, &[("scene.fl", scene), ("bad.frag", shader)]);
    assert!(
        error.contains("bad.frag:8:5") && error.contains("did you mean `color`?") && !error.contains("user0"),
        "{error}"
    );
}

#[test]
fn the_drivers_error_points_through_a_template_and_a_merged_pass() {
    // Only the driver knows what an extension gives.
    let shader = "${HEADER}\n#extension GL_ARB_gpu_shader5 : enable\n% for name in ['a', 'b']:\nuniform float ${name};\n% endfor\n\
        out vec4 color;\nvoid main() {\n    color = vec4(a);\n    color.r = missingARB(b);\n}\n";
    let scene = "!window size=8;8\n    !record filename='out.png'\n        !adjust hue=0.1\n            !shader fragment=read('bad.frag')\n";
    let error = messages(1, &[("scene.fl", scene), ("bad.frag", shader)]);
    assert!(error.contains("bad.frag:9:") && error.contains("missingARB") && !error.contains("user0"), "{error}");
}

#[test]
fn an_error_points_into_a_scenes_string() {
    let scene = "!window size=8;8\n    !shader fragment='''#version 330\nuniform float time; out vec4 color;\nvoid main() { color = vec3(time); }'''\n";
    let error = messages(1, &[("scene.fl", scene)]);
    assert!(error.contains("scene.fl:4:") && error.contains("`color` is a `vec4`, but this is a `vec3`"), "{error}");
}

#[test]
fn a_uniform_of_the_wrong_shape_is_a_warning() {
    let node =
        "!shader tint=1;2 fragment='#version 330\\nuniform vec3 tint; out vec4 c; void main() { c = tint.xyzz; }'";
    assert!(warning(node).starts_with("warning: `tint` takes 3 numbers, and was given 2"));
}

#[test]
fn a_define_that_is_never_read_fails_an_export_and_is_a_warning_in_a_run() {
    let scene = "let HIDDEN=1 SCALE=SCALE or 1\n!window size=8\n    if FANCY\n        !blur radius=RADIUS\n    \
        !noise scale=SCALE*HIDDEN z=FANCY and DEPTH\n";
    let folder = Folder::with(&[("a.fl", scene)]);
    let line = |defines: &str| format!("render a.fl -q -o out.png -D FANCY=0 -D SCALE=1 {defines}");
    assert_eq!(folder.exits(0, &line("-D SCALE=2 -D RADIUS=3 -D DEPTH=4")).1, "");
    let errors = ["-D SCAEL=2", "-D HIDDEN=2"].map(|define| folder.error(&line(define)));
    insta::assert_snapshot!(errors.concat(), @r"
    error: a.fl never reads the defined name `SCAEL`
     |
     = help: did you mean `SCALE`?
    error: a.fl never reads the defined name `HIDDEN`
     |
     = help: a define sets no attribute, and a `let` hides it; write `let HIDDEN=HIDDEN or DEFAULT`
    ");
    let said = folder.exits(0, "a.fl -q --offscreen --lockstep --runtime 0.1 -D SCAEL=2").1;
    assert_eq!(said.matches("warning: a.fl never reads the defined name `SCAEL`").count(), 1, "{said}");
}
