//! Runaway and careless input, through the command and under caps on time and memory.

use std::process::Stdio;

use fragloom_nodes::{Kind, Place};

use crate::support::{Folder, shader_node};

/// Seconds of processor time, which a busy machine does not use up, and KiB of address space. Each thread takes some
/// of that, so their number is fixed.
#[cfg(target_os = "linux")]
const CAPS: &str = "ulimit -t 60; ulimit -v 4000000; export LP_NUM_THREADS=2 MALLOC_ARENA_MAX=2";
const RED: &str = "void mainImage(out vec4 o, vec2 p) { o = vec4(1, 0, 0, 1); }";
const SUM: &str = "#version 330\nin vec2 coord; out vec4 color; uniform float k; uniform sampler2D last, texture0;
    void main() { color = texture(last, coord) + texture(texture0, coord) + k; }";
const TOO_MANY: &str = "limit of 65536 nodes and passes";

fn folder() -> Folder {
    Folder::with(&[("red.glsl", RED), ("sum.frag", SUM), ("empty.fl", "!window size=4")])
}

/// What a capped command, which must exit with `status`, prints on standard error.
#[track_caller]
fn capped(folder: &Folder, status: i32, line: &str) -> String {
    #[cfg(target_os = "linux")]
    let output = folder.in_shell(CAPS, line);
    // Other systems cannot cap a process from a shell.
    #[cfg(not(target_os = "linux"))]
    let output = folder.command(line).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr).into_owned();
    assert_eq!(output.status.code(), Some(status), "fragloom {line}\n{said:.2000}");
    said
}

#[track_caller]
fn refuses(name: &str, contents: impl AsRef<[u8]>, cause: &str) {
    let folder = folder();
    folder.write(name, contents);
    let said = capped(&folder, 1, &format!("render {name} -o out.png"));
    assert!(said.lines().any(|line| line.starts_with("error: ") && line.contains(cause)), "{cause}: {said:.2000}");
    assert!(!folder.path("out.png").exists());
}

#[track_caller]
fn draws(scene: &str) -> image::RgbaImage {
    let folder = folder();
    folder.write("a.fl", scene);
    capped(&folder, 0, "render a.fl -o out.png");
    folder.picture("out.png")
}

/// A scene of `node`, `depth` times over, round some noise.
fn nested(node: &str, depth: u32) -> String {
    format!(
        "func nest(n)\n    if n\n        {node} << nest(n-1)\n    else\n        !noise\n!window size=4 << nest({depth})"
    )
}

#[test]
#[cfg(target_os = "linux")]
fn a_named_pipe_is_refused_and_redirected_input_is_read() {
    let folder = folder();
    assert!(folder.in_shell("mkfifo pipe pipe.mp4", "--version").status.success());
    for node in ["!shader fragment=read('pipe')", "!image filename='pipe'", "!video filename='pipe.mp4'"] {
        folder.write("a.fl", format!("!window size=4 << {node}"));
        assert!(capped(&folder, 1, "render a.fl -o out.png").contains("it is a pipe"), "{node}");
    }
    capped(&folder, 0, "render /dev/stdin --size 4x4 -o out.png <red.glsl");
}

#[test]
fn runaway_scenes_are_refused() {
    refuses("a.fl", "!window size=4 << !noise z=sum(..1e12)", "limit");
    refuses("a.fl", "!window size=4\n    for i in ..1e12\n        !noise z=i", "limit");
    refuses("a.fl", "func f(x)\n    f(x+1)\n!window size=f(1)", "limit");
    refuses("a.fl", format!("let x={}", "(".repeat(100_000)), "this bracket is never closed");
    refuses("a.fl", format!("let x={}1{}", "(".repeat(100_000), ")".repeat(100_000)), "limit");
    refuses("a.fl", "%include 'a.fl'", "a.fl");
    refuses("a.fl", " ".repeat(17 << 20), "limit of 16 MiB");
    refuses("a.fl", "%pragma fps 0\n!window", "`fps` must be a number above zero");
    refuses("a.fl", "%pragma fps 1e-300\n!window", "1e-300");
}

#[test]
fn runaway_shaders_are_refused() {
    let doubling: String = (1..=40).map(|n| format!("#define M{n} M{0} M{0}\n", n - 1)).collect();
    refuses("a.glsl", format!("#define M0 ;\n{doubling}void mainImage(out vec4 o, vec2 p) {{ M40 }}"), "limit");
    refuses("a.glsl", format!("float x = {}", "(".repeat(100_000)), "limit");
    refuses("a.glsl", "#include \"a.glsl\"\n", "include");
    refuses("a.glsl", format!("float f(float x) {{ return f(x); }}\n{}", RED.replace("1,", "f(p.x),")), "recurs");
    refuses("a.frag", "% for i in range(10**12):\n${i}\n% endfor\n", "limit");
    refuses("a.lisp", "(".repeat(100_000), "limit");
    refuses("a.json", "[".repeat(100_000), "cannot read the Shadertoy project");
}

#[test]
fn a_picture_whose_header_claims_too_much_is_refused() {
    let folder = folder();
    let header = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\x01\x86\xa0\0\x01\x86\xa0\x08\x06\0\0\0\xa8\x52\x0b\xc8";
    folder.write("a.png", [&header[..], b"\0\0\0\0IDAT\x35\xaf\x06\x1e"].concat());
    let said = capped(&folder, 1, "render red.glsl -i a.png -o out.png");
    assert!(said.contains("a.png") && said.contains("limit"), "{said}");
}

#[test]
fn huge_numbers_are_refused_by_their_limit() {
    refuses("a.fl", "!window size=1e9", "the limits are 1 and 65536");
    refuses("a.fl", "!window << !shader passes=1e9", "the limit is 4096");
    refuses("a.fl", "!window << !blur radius=1e9 << !noise", "the limit is 65536");
    refuses("a.fl", "!window << !noise octaves=1e9", "the limit is 64");
    refuses("a.fl", "!window size=65536 << !noise", "limit of 8 GiB");
    for start in ["--frame 99999999999999", "--time 1e30"] {
        let said = capped(&folder(), 1, &format!("render red.glsl {start} -o out.png"));
        assert!(said.contains("limit is frame 2147483647"), "{said}");
    }
}

#[test]
fn textures_are_refused_before_they_fill_the_memory() {
    refuses("a.fl", "!window size=16384 colorbits=32 << !feedback mixer=0.5 << !noise", "8 GiB of textures");
    let many = "!window size=4096\n    for i in ..1000\n        !feedback mixer=0.5 << !noise seed=i";
    refuses("a.fl", many, "8 GiB of textures");
    // Within the limit, but not within the cap.
    refuses("a.fl", "!window size=16000 << !feedback mixer=0.5 << !noise", "out of memory");
}

#[test]
fn trees_with_too_many_nodes_or_passes_are_refused() {
    for node in ["!shader", "!noise seed=i", "!shader fragment=read('sum.frag') k=i"] {
        refuses("a.fl", format!("!window size=4\n    for i in ..1000000\n        {node}"), TOO_MANY);
    }
    refuses("a.fl", nested("!shader fragment=read('sum.frag') passes=4096", 1000), TOO_MANY);
    refuses("a.fl", nested("!blur radius=1", 10_000), "limit");
}

#[test]
fn a_mistake_in_a_loop_is_told_once() {
    let folder = Folder::with(&[("a.fl", "!window\n    for i in ..1000\n        !blurr radius=i")]);
    assert_eq!(capped(&folder, 1, "check a.fl").matches("there is no node").count(), 1);
}

#[test]
fn what_is_just_within_the_limits_is_drawn() {
    assert_eq!(draws(&nested("!blur radius=1", 9_990)).dimensions(), (4, 4));
    assert_eq!(draws("!window size=64 << !blur radius=65536 << !noise octaves=64").dimensions(), (64, 64));
    let passes = "!window size=1 colorbits=32 << !shader fragment=read('sum.frag') passes=4096 k=1/4096";
    assert_eq!(draws(passes)[(0, 0)].0, [255; 4]);
}

#[test]
fn every_filter_draws_a_single_pixel() {
    let white = shader_node("color = vec4(1);");
    for filter in ["adjust", "bloom", "blur", "chromakey", "edges", "feedback", "flare", "kaleid", "noise", "vignette"]
    {
        let scene = format!("!window size=1 << !transform rotate=1 << !{filter} radius=3 << {white}");
        assert_eq!(draws(&scene).dimensions(), (1, 1));
    }
}

#[test]
fn nan_and_infinity_are_errors_in_each_attribute_that_takes_numbers() {
    let (mut scene, mut expected) = (String::new(), Vec::new());
    for kind in fragloom_nodes::ALL {
        let parent = if kind.place == Place::Top { "" } else { "!window << " };
        for attribute in kind.attributes().filter(|it| !matches!(it.kind, Kind::Text | Kind::Choice(_) | Kind::Any)) {
            for value in ["nan", "inf", "-inf"] {
                scene += &format!("{parent}!{} {}={value}\n", kind.name, attribute.name);
                expected.push(format!("error: `{}` is {value}, and must be a finite number", attribute.name));
            }
        }
    }
    let said = capped(&Folder::with(&[("a.fl", &scene)]), 1, "check a.fl");
    assert_eq!(Vec::from_iter(said.lines().filter(|line| line.starts_with("error: `"))), expected);
}

#[test]
fn a_uniform_may_be_infinite_but_not_nan() {
    let scene = |value| format!("!window size=1 << !shader fragment=read('sum.frag') k={value}");
    refuses("a.fl", scene("nan"), "`k` is nan, and must be a number");
    assert!(capped(&folder(), 1, "render sum.frag -D k=nan -o out.png").contains("`k` is nan"));
    let far = "uniform float far; void mainImage(out vec4 o, vec2 p) { o = vec4(far > 1e38); }";
    assert_eq!(Folder::with(&[("a.glsl", far)]).render("a.glsl --size 1x1 -D far=inf")[(0, 0)].0, [255; 4]);
}

#[test]
fn what_is_no_scene_or_shader_is_named() {
    refuses("a.fl", "", "the scene has no `!window`");
    for name in ["a.glsl", "a.lua", "a.lisp"] {
        refuses(name, "", name);
    }
    refuses("a.json", "", "cannot read the Shadertoy project");
    let wide: Vec<u8> = "!window".encode_utf16().flat_map(u16::to_le_bytes).collect();
    refuses("a.fl", wide, "a.fl is not a scene or a shader: it is not UTF-8 text");
    refuses("a.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "a.png is not a scene or a shader");
    let folder = Folder::with(&[("shaders/a.glsl", RED)]);
    assert!(folder.error("render shaders -o out.png").starts_with("error: shaders is a folder"));
}

#[test]
fn a_command_that_is_mistyped_or_left_out_is_suggested() {
    let folder = folder();
    let said = folder.exits(2, "rendr red.glsl -o out.png").1;
    assert!(said.starts_with("error: there is no command or file `rendr`") && said.contains("`render`"), "{said}");
    assert!(folder.exits(2, "red.glsl -o out.png").1.contains("start with `fragloom render red.glsl`"));
}

#[test]
fn a_missing_file_is_an_error_where_it_was_to_be_a_shader() {
    for scene in [
        "!window << !shader fragment=read('summ.frag')",
        "!window << !shader fragment=read('sum.frag') vertex=read('summ.frag') k=time",
        "let TEXT=read('summ.frag')\nfunc with(node, text)\n    node fragment=text\n!window << with(!shader, TEXT)",
        "!window fragment=read('summ.frag' if time >= 0)",
    ] {
        refuses("a.fl", scene, "cannot read summ.frag");
    }
    let folder = Folder::with(&[("a.fl", "!window << !shader fragment=read('summ.frag')")]);
    assert!(folder.error("a.fl --offscreen --lockstep --runtime 0.1").contains("error: cannot read summ.frag"));
    let fallback = "!window size=1 title=read('summ.frag') << !shader fragment=(read('summ.frag') or read('red.glsl'))";
    assert_eq!(draws(fallback)[(0, 0)].0, [255, 0, 0, 255]);
}

#[test]
fn options_for_a_lone_shader_are_refused_on_a_scene() {
    let options = ["--class a", "--pass a", "--mesh box", "--dialect love", "--sampler 0=nearest", "--shader a"];
    for option in options.into_iter().chain(["--color 1,0,0"]) {
        let said = folder().error(&format!("render empty.fl {option} -o out.png"));
        assert!(said.contains("empty.fl is a scene, and only a lone shader takes"), "{said}");
    }
    let folder = folder();
    folder.run("render red.glsl --size 2x2 -o in.png");
    assert!(
        folder.error("render empty.fl -i in.png -o out.png").contains("empty.fl is a scene that never reads `input`")
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_under_standard_output_is_an_error() {
    let folder = folder();
    for line in ["render red.glsl --size 8x8 -o -", "render red.glsl --probe 0,0", "explain red.glsl", "devices"] {
        let said = capped(&folder, 1, &format!("{line} >/dev/full"));
        assert!(said.contains("cannot write to standard output: No space left"), "{said}");
    }
    capped(&folder, 0, "render red.glsl --size 8x8 -o out.png 2>/dev/full");
}

#[test]
fn a_closed_pipe_fails_frames_but_not_a_report() {
    for (line, status) in [("render red.glsl --size 8x8 -o -", 1), ("explain red.glsl", 0), ("completions bash", 0)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let folder = folder();
        let exit = folder.command(line).stdout(writer).stderr(Stdio::null()).status().unwrap();
        assert_eq!(exit.code(), Some(status), "{line}");
    }
}
