//! `check`: with a driver and without one, its formats, and the files that it takes.

use fragloom::{Document, Encoding, Engine, Files, Options};

use crate::support::Folder;

const SAMPLING: &str = "!window size=8;4\n    !feedback id=:trail\n        !noise z=sample(:trail, 0.5;0.5, 0)[0]\n";

#[test]
fn an_engine_without_a_device_checks_and_refuses_to_draw() {
    let options = Options { files: Files::default().with_file("a.fl", SAMPLING), ..Options::default() };
    let (mut engine, mut document) = (Engine::without_device(), Document::open("a.fl".as_ref(), &options).unwrap());
    let moment = document.clock(None).at(0);
    for _ in 0..2 {
        assert_eq!(engine.check(&mut document, &moment), []);
        let refusal = engine.picture(&mut document, &moment, Encoding::default()).err().unwrap();
        assert_eq!(refusal.message, "nothing can be drawn on the device `none`");
    }
}

#[test]
fn the_device_none_explains_and_renders_nothing() {
    let folder = Folder::with(&[("a.fl", SAMPLING)]);
    assert!(folder.run("explain a.fl --device none").contains("== Plan"));
    assert!(folder.error("render a.fl --device none -o a.png").contains("nothing can be drawn on the device `none`"));
    assert!(!folder.path("a.png").exists());
}

#[test]
#[cfg(target_os = "linux")]
fn check_needs_no_driver_unless_a_device_is_named() {
    let folder = Folder::with(&[("a.fl", SAMPLING), ("bad.glsl", "void mainImage(out vec4 o, vec2 p) {\n  o = ;\n}")]);
    let without_driver = |line: &str| {
        let output = folder.without_driver(line);
        (output.status.code(), String::from_utf8_lossy(&output.stderr).into_owned())
    };
    assert_eq!(without_driver("check a.fl"), (Some(0), String::new()));
    assert_eq!(without_driver("check bad.glsl"), (Some(1), folder.error("check bad.glsl")));
    assert!(without_driver("check a.fl --device 0").1.contains("no OpenGL driver was found"));
}

/// A scene with three syntax errors, and one with three errors in its nodes, of which a loop repeats one.
const FAULTY: [(&str, &str); 2] = [
    ("syntax.fl", "lett x=1\n!window size=(8;8\n!window size=8,8\n"),
    ("nodes.fl", "!window size=8;8\n    for i in ..3\n        !blurr\n        !shader colorbits=12\n    !nois\n"),
];

#[test]
fn every_command_shows_all_of_a_scenes_errors() {
    let folder = Folder::with(&FAULTY);
    for (file, _) in FAULTY {
        let checked = folder.error(&format!("check {file}"));
        assert_eq!(checked.matches(&format!("--> {file}:")).count(), 3, "{checked}");
        for line in
            ["render {} -q -o a.png", "{} -q --offscreen --lockstep --runtime 1", "{} -q --offscreen --runtime 1"]
        {
            let said = folder.error(&line.replace("{}", file));
            assert_eq!(said + "error: 1 of 1 files failed the check\n", checked, "{line}");
        }
        let json = folder.exits(1, &format!("check {file} --format json")).0;
        assert_eq!(serde_json::from_str::<Vec<serde_json::Value>>(&json).unwrap().len(), 3);
        assert!(!json.contains("others"), "{json}");
    }
}

#[test]
fn only_check_lists_a_frames_errors_past_the_limit() {
    let folder = Folder::with(&[("a.fl", "!window\n    for i in ..500\n        !image filename=i;'.png'\n")]);
    assert_eq!(folder.exits(1, "check a.fl --format short").0.lines().count(), 500);
    let said = folder.error("render a.fl -o a.png");
    assert_eq!(said.matches("error: cannot read").count(), 100);
    assert!(said.contains("error: there are more errors than the limit of 100 that are reported\n"), "{said}");
}

#[test]
fn the_short_format_has_one_line_for_each_finding() {
    let folder = Folder::with(&FAULTY);
    folder.write("quoted.fl", "!window\n%include 'a\\nb.fl:1:1: error: \\x1b'\n");
    folder.write("warned.fl", "!window\n    !blur raduis=2\n");
    folder.write("binary.glsl", "\0");
    let (lines, stderr) = folder.exits(1, "check syntax.fl quoted.fl warned.fl binary.glsl --format short");
    let not_found = std::io::Error::from_raw_os_error(2).to_string();
    insta::assert_snapshot!(lines.replace(&not_found, "not found"));
    assert_eq!(stderr, "error: 3 of 4 files failed the check\n");
    assert_eq!(folder.exits(0, "check warned.fl --format short").0.lines().count(), 1);
}

#[test]
fn a_folders_library_files_are_left_alone() {
    let folder = Folder::with(&[
        ("lib/const.glsl", "#ifndef PI\n#define PI 3.14159\n#endif\nstruct Ray { vec3 from, position; };\n"),
        ("lib/gain.glsl", "#include \"const.glsl\"\nfloat gain(float x) { return x * PI * STRENGTH; }\n"),
        (
            "lib/common.frag",
            "// For mainImage.\n#define Main void mainImage(out vec4 o, vec2 p)\nfloat map(vec3 p) { return iTime; }\n",
        ),
        ("lib/ray.glsl", "vec3 position(vec3 a, float t) { return a * t; }\nvec3 reflekt(vec3 a) { return -a; }\n"),
    ]);
    assert_eq!(
        folder.run("check lib"),
        "checked 0 files, and found no errors; left out 4 library files that nothing runs\n"
    );
    assert!(folder.error("check lib/ray.glsl").contains("does not define"));

    folder.write("lib/use.glsl", "#include \"const.glsl\"\nvoid mainImage(out vec4 o, vec2 p) { o = vec4(PI); }\n");
    assert_eq!(
        folder.run("check lib"),
        "checked 1 file, and found no errors; left out 3 library files that nothing runs\n"
    );
    folder.write("lib/const.glsl", "#define PI 3.14159\nfloat one() { return 1. }\n");
    assert!(folder.error("check lib").contains("const.glsl:2:"));
}

#[test]
fn a_misspelt_or_broken_entry_point_makes_no_library() {
    let helper = "float one() { return 1.; }\n";
    for text in [
        format!("{helper}void mainImgae(out vec4 o, vec2 p) {{ o = vec4(1); }}"),
        format!("{helper}void mainImage(out vec4 o, vec2 p {{ o = vec4(1); }}"),
        format!("{helper}out vec4 color;\nvoid mian(void) {{ color = vec4(1); }}"),
        format!("{helper}out vec4 color;\nvoid main() color = vec4(1); }}"),
        format!("{helper}vec4 efect(vec4 c, Image t, vec2 uv, vec2 p) {{ return c; }}"),
        format!("{helper}vec4 effect(vec4 c, Image t, vec2 uv, vec2 p {{ return c; }}"),
        format!("{helper}#ifdef VERTEX\nvec4 postion(mat4 m, vec4 p) {{ return m * p; }}\n#endif"),
        "gl_FragColor = vec4(1".to_owned(),
    ] {
        assert!(Folder::with(&[("a.glsl", &text)]).error("check .").contains("1 of 1 files"), "{text}");
    }
}
