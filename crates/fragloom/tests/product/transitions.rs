//! GL Transitions, two clips that are joined, and chains of shaders.

use image::{Rgba, RgbaImage};

use crate::footage::assert_close;
use crate::support::Folder;

const FADE: &str = "vec4 transition(vec2 uv) { return mix(getFromColor(uv), getToColor(uv), progress); }";

#[test]
fn defaults_come_from_every_form_of_comment() {
    let code = "uniform float a; // = 0.25 ; // The first: 0..1
        uniform float b/* = 1 */, c /*= -2. */;
        uniform bool d, e; //=1
        uniform ivec2 f; // = ivec2(3, 4)
        vec4 transition(vec2 uv) { return vec4(a + b + c, d && e, f.y, ratio); }";
    let folder = Folder::with(&[("a.glsl", code)]);
    assert_eq!(folder.exits(0, "render a.glsl --size 8x4 --probe 0,0"), ("-0.75 1 4 2\n".to_owned(), String::new()));
    assert!(folder.run("explain a.glsl").contains("else 0.25 (The first: 0..1)"));
    folder.write("a.glsl", code.replace("; // The", "is the"));
    assert!(folder.error("check a.glsl").contains("this default is not a value"));
}

#[test]
fn a_transition_may_keep_the_entry_point_of_the_shader_that_it_was_ported_from() {
    let code = "void mainImage(out vec4 colour, vec2 uv) { colour = getFromColor(uv) * 0. + progress; }
        vec4 transition(vec2 uv) { vec4 colour; mainImage(colour, uv); return 2. * colour; }";
    let folder = Folder::with(&[("a.glsl", code)]);
    assert_eq!(folder.run("render a.glsl -D progress=0.25 --probe 0,0"), "0.5 0.5 0.5 0.5\n");
}

#[test]
fn a_picture_of_another_shape_is_cropped_and_a_scene_drives_progress() {
    let scene = "!window size=2;2\n !shader filename='a.glsl' progress=time\n  !media filename='wide.png'\n  !media filename='dot.png'";
    let folder = Folder::with(&[("a.glsl", FADE), ("a.fl", scene)]);
    RgbaImage::from_fn(4, 2, |x, _| Rgba([60 * x as u8, 0, 0, 255])).save(folder.path("wide.png")).unwrap();
    RgbaImage::from_pixel(1, 1, Rgba([0, 200, 0, 255])).save(folder.path("dot.png")).unwrap();
    assert_close(&folder.render("a.fl --time 0.5").as_raw()[..8], &[30, 100, 0, 255, 60, 100, 0, 255], 1);
}

#[test]
fn joined_pictures_are_cropped_alike_before_the_transition_and_in_it() {
    let folder = Folder::with(&[("a.glsl", FADE)]);
    RgbaImage::from_fn(4, 2, |x, _| Rgba([60 * x as u8, 0, 0, 255])).save(folder.path("wide.png")).unwrap();
    for time in [0, 1, 2] {
        let picture = folder.render(&format!("a.glsl -i wide.png -i wide.png --join 2 --size 2x2 --time {time}"));
        assert_close(&picture.as_raw()[..8], &[60, 0, 0, 255, 120, 0, 0, 255], 1);
    }
}

#[test]
fn two_clips_are_joined_with_their_sounds() {
    let folder = Folder::with(&[("a.glsl", FADE)]);
    folder.ffmpeg(
        "-f lavfi -i color=0xc80000:s=32x32:r=4:d=2 -f lavfi -i aevalsrc=0.5:d=2 -c:v png -c:a pcm_s16le a.mov",
    );
    folder.ffmpeg("-f lavfi -i color=black:s=48x16:r=8:d=1.5 -c:v png b.mov");
    folder.run("render a.glsl -i a.mov -i b.mov --join 1 -o ab.mp4");
    assert_close(&folder.reds("ab.mp4"), &[200, 200, 200, 200, 200, 150, 100, 50, 0, 0], 4);
    let loudness = |name, times: [f64; 3]| {
        let samples = folder.samples(name);
        times.map(|time| (samples[(time / 2.5 * samples.len() as f64) as usize][0] / 0.354 * 10.0).round())
    };
    assert_eq!(loudness("ab.mp4", [0.5, 1.5, 2.25]), [10.0, 7.0, 0.0]);
    folder.run("render a.glsl -i b.mov -i a.mov --join 1 -o ba.mp4");
    assert_eq!(loudness("ba.mp4", [0.25, 1.0, 2.0]), [0.0, 7.0, 10.0]);
    assert!(folder.error("render a.glsl -i a.mov -i b.mov --join 1.75 -o o.mp4").contains("b.mov lasts 1.500 s"));
    assert!(folder.error("render a.glsl -i a.mov --join 1 -o o.mp4").contains("needs two inputs"));
}

#[test]
fn a_chain_passes_each_picture_on_and_a_define_reaches_whichever_shader_has_it() {
    let isf = r#"/*{"INPUTS": [{"NAME": "inputImage", "TYPE": "image"}, {"NAME": "gain", "TYPE": "float", "DEFAULT": 1}]}*/
        void main() { gl_FragColor = vec4(IMG_THIS_PIXEL(inputImage).rgb * gain, 1); }"#;
    let swap =
        "uniform float green; void mainImage(out vec4 o, vec2 p) { o = texture(iChannel0, p).bgra; o.g = green; }";
    let folder = Folder::with(&[("a.fs", isf), ("b.glsl", swap)]);
    RgbaImage::from_pixel(3, 2, Rgba([200, 0, 40, 255])).save(folder.path("in.png")).unwrap();
    let picture = folder.render("a.fs --then b.glsl --then a.fs -i in.png -D gain=0.5 -D green=0.4");
    assert_close(picture.as_raw(), &[10, 51, 50, 255].repeat(6), 1);
    let said = folder.error("render a.fs --then b.glsl -i in.png -D gian=1 -o o.png");
    assert!(said.contains("no uniform `gian`") && said.contains("did you mean `gain`"), "{said}");
}
