//! Effects in the Interactive Shader Format.

use image::{Rgba, RgbaImage};

use crate::support::Folder;

/// A folder with the effect `a.fs`, and with `red.png` and `blue.png`, which are 4x2.
fn effect(header: &str, code: &str) -> Folder {
    let folder = Folder::with(&[("a.fs", &format!("/*{{\"ISFVSN\": \"2\", {header}}}*/\n{code}"))]);
    for (name, colour) in [("red.png", [255, 0, 0, 255]), ("blue.png", [0, 0, 255, 255])] {
        RgbaImage::from_pixel(4, 2, Rgba(colour)).save(folder.path(name)).unwrap();
    }
    folder
}

fn showing(header: &str, colour: &str) -> Folder {
    effect(header, &format!("void main() {{ gl_FragColor = {colour}; }}"))
}

#[track_caller]
fn assert_probe(folder: &Folder, options: &str, wanted: [f32; 4]) {
    let (printed, said) = folder.exits(0, &format!("render a.fs --size 8x4 --probe 1,1 {options}"));
    let got = printed.split_whitespace().map(|number| number.parse::<f32>().unwrap());
    assert!(got.zip(wanted).all(|(got, wanted)| (got - wanted).abs() < 0.005) && said.is_empty(), "{printed}{said}");
}

#[test]
fn each_type_of_input_has_its_default_and_can_be_set() {
    let inputs = r#""INPUTS": [
        {"NAME": "distance", "TYPE": "float", "DEFAULT": 0.25, "MIN": 0, "MAX": 2, "LABEL": "How far"},
        {"NAME": "position", "TYPE": "point2D", "DEFAULT": [0.5, 0.125]},
        {"NAME": "mode", "TYPE": "long", "VALUES": [2, 7], "LABELS": ["Soft light", "Hard"]},
        {"NAME": "on", "TYPE": "bool", "DEFAULT": 1.0}, {"NAME": "hit", "TYPE": "event"},
        {"NAME": "ink", "TYPE": "color", "DEFAULT": [0, 0, 0.5]}, {"NAME": "idle", "TYPE": "float"},]"#;
    let folder = showing(inputs, "vec4(distance, position.y, float(mode) / 10., on && !hit ? ink.b * ink.a : 0.)");
    assert_probe(&folder, "", [0.25, 0.125, 0.2, 0.5]);
    assert_probe(&folder, "-D distance=1 -D position=0;0.5 -D mode=hard -D hit=true -D idle=3", [1.0, 0.5, 0.7, 0.0]);
    assert_probe(&folder, "-D mode=soft_light", [0.25, 0.125, 0.2, 0.5]);
    let explained = folder.run("explain a.fs");
    assert!(
        explained.contains("else 0.25 (How far, 0..2)") && explained.contains("(Soft light = 2, Hard = 7)"),
        "{explained}"
    );
}

#[test]
fn the_standard_uniforms_count_as_isf_does() {
    let folder = showing(r#""INPUTS": []"#, "vec4(TIME, TIMEDELTA, FRAMEINDEX, DATE.y)");
    assert_probe(&folder, "--date 2030-01-31T18:00 --fps 4", [0.0, 0.0, 0.0, 1.0]);
    assert_probe(&folder, "--date 2030-12-01T18:00 --fps 4 --frame 2", [0.5, 0.25, 2.0, 12.0]);
}

#[test]
fn the_filtered_image_comes_first_and_each_has_its_own_size() {
    let inputs = r#""INPUTS": [{"NAME": "mask", "TYPE": "image"}, {"NAME": "inputImage", "TYPE": "image"}]"#;
    let colour = "vec4(IMG_THIS_PIXEL(inputImage).r, IMG_PIXEL(mask, vec2(3, 1)).b, IMG_SIZE(mask).x, _mask_imgSize.y)";
    assert_probe(&showing(inputs, colour), "-i red.png -i blue.png", [1.0, 1.0, 4.0, 2.0]);
}

#[test]
fn a_read_may_have_a_bias() {
    let colour = "IMG_NORM_PIXEL(inputImage, vec2(.5), -9.) * IMG_PIXEL(inputImage, vec2(1), -9.)";
    let folder = showing(r#""INPUTS": [{"NAME": "inputImage", "TYPE": "image"}]"#, colour);
    assert_probe(&folder, "-i red.png", [1.0, 0.0, 0.0, 1.0]);
}

#[test]
fn only_a_persistent_target_keeps_its_pixels_and_only_a_float_one_passes_1() {
    let code = "void main() { gl_FragColor = IMG_THIS_PIXEL(sum) + (PASSINDEX == 0 ? .4 : 0.); }";
    for (settings, wanted) in
        [("", 0.4), (r#", "PERSISTENT": true"#, 1.0), (r#", "persistent": 1, "FLOAT": true"#, 1.6)]
    {
        let folder = effect(&format!(r#""PASSES": [{{"TARGET": "sum"{settings}}}, {{}}]"#), code);
        assert_probe(&folder, "--frame 3", [wanted; 4]);
    }
    let first_version = r#""PERSISTENT_BUFFERS": {"sum": {"FLOAT": true}}, "PASSES": [{"TARGET": "sum"}]"#;
    assert_probe(&effect(first_version, code), "--frame 3", [1.6; 4]);
}

#[test]
fn a_target_that_is_drawn_twice_holds_the_latest_picture() {
    let passes = r#""PASSES": [{"TARGET": "a", "FLOAT": true}, {"TARGET": "b", "FLOAT": true}, {"TARGET": "a"}, {}]"#;
    let folder = showing(passes, "IMG_THIS_PIXEL(a) * 2. + IMG_THIS_PIXEL(b) + 1.");
    assert_probe(&folder, "--frame 1", [16.0; 4]);
}

#[test]
fn a_size_follows_the_node_and_the_parameters_and_the_last_pass_fills_the_picture() {
    let header = r#""INPUTS": [{"NAME": "share", "TYPE": "float", "DEFAULT": 0.5}],
        "PASSES": [{"TARGET": "small", "WIDTH": "max(1, floor($WIDTH * $share))", "HEIGHT": "$HEIGHT * (1 / 2)"}]"#;
    let folder = showing(header, "vec4(RENDERSIZE / 255., 1., 1.)");
    for (options, wanted) in [("", [20, 5, 255, 255]), ("-D share=0.26", [10, 5, 255, 255])] {
        let picture = folder.render(&format!("a.fs --size 40x10 {options}"));
        assert!(picture.dimensions() == (40, 10) && picture.pixels().all(|pixel| pixel.0 == wanted), "{options}");
    }
    assert!(folder.error("render a.fs -D share=1e9 -o o.png").contains("past the limit of 65536"));
}

#[test]
fn a_vertex_shader_beside_it_is_used() {
    let inputs = r#""INPUTS": [{"NAME": "position", "TYPE": "float", "DEFAULT": 0.25}]"#;
    let folder = effect(
        inputs,
        "varying vec2 moved; void main() { gl_FragColor = vec4(moved, isf_FragNormCoord.x, position); }",
    );
    folder
        .write("a.vs", "varying vec2 moved; void main() { vv_vertShaderInit(); moved = vv_FragNormCoord + position; }");
    assert_probe(&folder, "", [0.4375, 0.625, 0.1875, 0.25]);
}

#[test]
fn a_picture_is_imported_from_beside_the_effect() {
    let folder = effect("", "");
    let code = r#"/*{"INPUTS": [], "IMPORTED": {"paper": {"PATH": "../blue.png"}}}*/
        void main() { gl_FragColor = IMG_NORM_PIXEL(paper, vec2(.5)); }"#;
    folder.write("effects/b.fs", code);
    assert_eq!(folder.render("effects/b.fs --size 2x2")[(0, 0)].0, [0, 0, 255, 255]);
    folder.write("effects/b.fs", code.replace("blue", "green"));
    let said = folder.error("check effects/b.fs");
    assert!(said.contains("green.png") && said.contains("b.fs:1:31"), "{said}");
}

#[test]
fn one_sound_gives_the_spectrum_and_the_wave_at_the_widths_that_are_asked_for() {
    let inputs =
        r#""INPUTS": [{"NAME": "bands", "TYPE": "audioFFT", "MAX": 4}, {"NAME": "wave", "TYPE": "audio", "MAX": 1}]"#;
    let bands = "IMG_PIXEL(bands, vec2(.5)).r < .01, IMG_PIXEL(bands, vec2(2.5, .5)).r > .01";
    let folder = showing(
        inputs,
        &format!("vec4({bands}, abs(IMG_THIS_PIXEL(wave).r - .5), IMG_SIZE(bands).x + float(PASSINDEX))"),
    );
    folder.ffmpeg("-f lavfi -i aevalsrc=0.5*sin(2*PI*7000*t):d=3 tone.wav");
    assert_probe(&folder, "-i tone.wav --time 2", [1.0, 1.0, 0.25, 4.0]);
    assert_probe(&folder, "-D bands=tone.wav -D wave=tone.wav --time 2", [1.0, 1.0, 0.25, 4.0]);
    let (silent, said) = folder.exits(0, "render a.fs --probe 0,0");
    assert!(silent.trim() == "1 0 0 4" && said.contains("`bands`, `wave`, which nothing sets"), "{silent}{said}");
}

#[test]
fn a_mistake_in_the_header_is_told_at_its_line() {
    let mistakes = [
        (r#""INPUTS": [{"NAME": "a" "TYPE"}]"#, "the ISF header is not valid JSON"),
        (r#""INPUTS": [{"NAME": "a", "TYPE": "colour"}]"#, "did you mean `color`"),
        (r#""INPUTS": [{"NAME": "a b; }", "TYPE": "float"}]"#, "cannot be the name of a variable"),
        (r#""INPUTS": [{"TYPE": "float"}]"#, "this needs a \"NAME\""),
        (r#""INPUTS": [{"NAME": "a", "TYPE": "point2D", "DEFAULT": [1, 2, 3]}]"#, "has 3 numbers, and needs 2"),
        (r#""INPUTS": [{"NAME": "a", "TYPE": "image"}], "PASSES": [{"TARGET": "a"}]"#, "two things named `a`"),
        (r#""PASSES": [{"TARGET": "a", "WIDTH": "$WIDHT / 2"}]"#, "did you mean `WIDTH`"),
        (r#""PASSES": [{"TARGET": "a", "WIDTH": "sin(3)"}]"#, "this size cannot be worked out"),
    ];
    for (header, wanted) in mistakes {
        let said = showing(&format!("\n{header}"), "vec4(1)").error("check a.fs");
        assert!(said.contains(wanted) && said.contains("a.fs:2:"), "{said}");
    }
}

#[test]
fn another_players_json_does_not_make_a_shader_isf() {
    let code = "/*{ \"pixelRatio\": 1 }*/ uniform float time; void main() { gl_FragColor = vec4(time); }";
    assert_probe(&Folder::with(&[("a.fs", code)]), "--time 0.5", [0.5; 4]);
}
