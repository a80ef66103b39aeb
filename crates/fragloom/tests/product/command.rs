//! The commands, their exit statuses and the devices.

use crate::support::Folder;

const RED: &str = "!window size=8;4\n    !noise components=0 default=1;0;0;1\n";

#[test]
fn render_needs_no_display_and_names_its_renderer() {
    let folder = Folder::with(&[("red.fl", RED)]);
    let output = folder
        .command("render red.fl -o out.png")
        .env_remove("FRAGLOOM_DEVICE")
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY")
        .output()
        .unwrap();
    let devices = folder.run("devices");
    let (number, first) = devices.split_once(": ").unwrap();
    let name = first.split(", software").next().unwrap().split(", hardware").next().unwrap();
    let name = if number == "0" { name } else { number };
    assert_eq!(String::from_utf8_lossy(&output.stderr), format!("wrote out.png, 8x4, on {name}\n"));
    assert_eq!(folder.picture("out.png")[(7, 3)].0, [255, 0, 0, 255]);
}

#[test]
fn a_device_is_picked_by_number_and_a_bad_one_is_an_error() {
    let folder = Folder::with(&[("red.fl", RED)]);
    assert_eq!(folder.render("red.fl --device 0").dimensions(), (8, 4));
    let error = folder.error("render red.fl -o out.png --device 99");
    assert!(error.contains("there is no device `99`") && error.contains("the devices are 0: "), "{error}");
}

#[test]
#[cfg(target_os = "linux")]
fn without_a_driver_the_message_names_the_packages() {
    let output = Folder::with(&[("red.fl", RED)]).without_driver("render red.fl -o out.png --device 0");
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("`libegl-mesa0`"));
}

#[test]
fn wrong_usage_exits_with_2() {
    let folder = Folder::with(&[("red.fl", RED)]);
    assert!(folder.exits(2, "render red.fl").1.contains("--output"));
    assert!(folder.exits(2, "render red.fl -o out.png --size 0x4").1.contains("WIDTHxHEIGHT"));
    assert!(folder.exits(2, "new glsl").1.contains("': `glsl` is not a dialect; the dialects are flitter, "));
}

#[test]
fn check_reports_every_error_and_draws_nothing() {
    let scene =
        "!window\n    !record filename='out.png'\n        !blurr\n        !shader hidden=true filename='bad.frag'\n";
    let bad = "#version 330\nout vec4 color;\nvoid main() { color = missing; }\n";
    let folder = Folder::with(&[("bad.fl", scene), ("bad.frag", bad), ("red.fl", RED)]);
    let error = folder.error("check red.fl bad.fl");
    assert!(
        error.contains("bad.fl:3:9") && error.contains("bad.frag:3:23") && error.contains("1 of 2 files"),
        "{error}"
    );
    assert!(!folder.path("out.png").exists());
}

#[test]
fn flitters_flags_that_mean_nothing_here_are_accepted() {
    let flags = "--nosimplify --simplifystate 0:10 --modelcache 300 --opengles --profile --vmstats --trace";
    let folder = Folder::with(&[("a.fl", "let a = debug(frame)\n!window size=8;4 a=a\n")]);
    let line = "a.fl --offscreen --lockstep --fps 2 --runtime 1";
    assert_eq!(folder.run(&format!("{line} {flags}")), folder.run(line));
}

#[test]
fn check_takes_a_folder_and_leaves_parts_and_other_files_alone() {
    let folder = Folder::with(&[
        ("game/fx/good.glsl", "#include \"part.glsl\"\nvoid mainImage(out vec4 o, vec2 p) { o = red(); }\n"),
        ("game/fx/part.glsl", "vec4 red() { return vec4(1, 0, 0, 1); }\n"),
        ("game/main.lua", "function love.draw() end\n"),
        ("game/package.json", "{}"),
        ("game/.cache/old.glsl", "broken"),
    ]);
    assert_eq!(folder.run("check game --format json"), "[]\n");

    folder.write("game/fx/BAD.FRAG", "void mainImage(out vec4 o, vec2 p) {\n    o = vec4(iTim);\n}\n");
    folder.write("game/scene.fl", "!window\n    !blur raduis=2\n");
    let found: serde_json::Value = serde_json::from_str(&folder.exits(1, "check game --format json").0).unwrap();
    let summary = |at: usize| ["severity", "file", "line"].map(|key| found[at][key].to_string()).join(" ");
    assert_eq!([summary(0), summary(1)], [r#""error" "game/fx/BAD.FRAG" 2"#, r#""warning" "game/scene.fl" 2"#]);
    assert_eq!(found.as_array().unwrap().len(), 2);
}

#[test]
fn check_does_not_pass_an_empty_folder_or_files_that_include_each_other() {
    let folder = Folder::with(&[
        ("empty/notes.txt", ""),
        ("ring/a.glsl", "#include \"b.glsl\"\n"),
        ("ring/b.glsl", "#include \"a.glsl\"\n"),
    ]);
    assert!(folder.error("check empty").contains("no scene or shader"));
    assert!(!folder.error("check none.glsl").contains("this is in"));
    assert!(folder.error("check ring").contains("2 of 2 files"));
}

#[test]
fn each_starter_draws_something_in_its_dialect_and_overwrites_nothing() {
    for (dialect, file) in [
        ("flitter", "flitter.fl"),
        ("shadertoy", "shadertoy.glsl"),
        ("love", "love.glsl"),
        ("webgl", "webgl.frag"),
        ("trial", "trial.glsl"),
    ] {
        let folder = Folder::with(&[]);
        assert!(folder.run(&format!("new {dialect}")).contains(file));
        assert!(
            folder.run(&format!("explain {file}")).to_lowercase().contains(&format!("dialect: {dialect}")),
            "{dialect}"
        );
        let picture = folder.render(&format!("{file} --size 64x36"));
        assert!(picture.pixels().any(|pixel| *pixel != picture[(0, 0)]), "{dialect}");
        assert!(folder.error(&format!("new {dialect}")).contains("exists"));

        // macOS has no newer features, and no GLSL older than the core profile's.
        let mut oldest = folder.command(&format!("render {file} --size 64x36 --expect rendered.png"));
        oldest.envs([("MESA_GL_VERSION_OVERRIDE", "3.3"), ("MESA_GLSL_VERSION_OVERRIDE", "330")]);
        assert!(oldest.output().unwrap().status.success(), "{dialect}");
        assert!(!folder.run(&format!("explain {file}")).contains("#version 1"), "{dialect}");
    }
}

#[test]
fn completions_know_the_commands() {
    assert!(Folder::with(&[]).run("completions bash").contains("--dialect"));
}

#[test]
fn every_example_scene_draws_a_picture_without_a_warning() {
    let folder = Folder::with(&[]);
    let examples = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples");
    let paths = walkdir::WalkDir::new(examples).into_iter().map(|entry| entry.unwrap().into_path());
    for scene in paths.filter(|path| fragloom::Document::is_scene(path)) {
        let output = folder.command("render -q --frame 2 -o out.png").arg(&scene).output().unwrap();
        assert_eq!(
            (String::from_utf8_lossy(&output.stderr).as_ref(), output.status.code()),
            ("", Some(0)),
            "{scene:?}"
        );
        let picture = folder.picture("out.png");
        assert!(picture.pixels().any(|pixel| *pixel != picture[(0, 0)]), "{scene:?}");
    }
}
