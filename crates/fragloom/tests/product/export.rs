//! `render`: its formats, its defaults and its options.

use crate::footage::{COPY, COUNTER, GREYS, TONE, assert_close};
use crate::support::Folder;

fn image_shader(colour: &str) -> String {
    format!("void mainImage(out vec4 o, vec2 p) {{ o = {colour}; }}")
}

#[test]
fn a_clip_is_filtered_with_its_size_rate_length_and_sound() {
    let folder = Folder::with(&[("a.glsl", &image_shader("1. - texture(iChannel0, p / iResolution.xy)"))]);
    folder.ffmpeg(&format!("{GREYS} {TONE} -qp 0 clip.mp4"));
    folder.run("render a.glsl -i clip.mp4 -o out.mp4");
    let streams = folder.streams("out.mp4", "codec_name,width,height,pix_fmt,avg_frame_rate,duration");
    assert_eq!(streams, ["h264,32,16,yuv420p,10/1,1.000000", "aac,0/0,1.000000"]);
    assert_close(&folder.reds("out.mp4"), &Vec::from_iter((0..10).map(|frame| 255 - 20 * frame)), 3);
    assert_eq!(folder.samples("out.mp4"), folder.samples("clip.mp4"));
}

#[test]
fn a_rate_just_off_a_broadcast_one_is_kept_and_repeats_no_frame() {
    let folder = Folder::with(&[("a.glsl", COPY)]);
    folder.ffmpeg(
        "-f lavfi -i color=s=16x16:r=2997/100,format=gbrp,geq=r=4*N:g=4*N:b=4*N -frames:v 60 -c:v png clip.mov",
    );
    folder.run("render a.glsl -i clip.mov --codec png -o out.mov");
    assert_eq!(folder.streams("out.mov", "avg_frame_rate"), ["2997/100"]);
    assert_eq!(folder.reds("out.mov"), folder.reds("clip.mov"));
}

#[test]
fn a_video_input_loops_and_tells_its_time_and_size() {
    let colour = "vec4(texture(iChannel0, vec2(1.5)).r, iChannelTime[0], iChannelResolution[0].xy)";
    let folder = Folder::with(&[("a.glsl", &image_shader(colour)), ("copy.glsl", COPY)]);
    folder.ffmpeg(&format!("{GREYS} -qp 0 clip.MP4"));
    assert!(folder.run("render a.glsl -i clip.MP4 --fps 4 --time 1.25 --probe 0,0").ends_with(" 0.25 32 16\n"));
    folder.ffmpeg(&format!("{GREYS} -vf format=gray,split[a][b];[a]palettegen[p];[b][p]paletteuse clip.gif"));
    for input in ["-i clip.MP4", "-D iChannel0=clip.MP4", "-i clip.gif"] {
        assert_close(
            &folder.render(&format!("copy.glsl {input} --size 4x4 --time 1.3"))[(1, 1)].0,
            &[60, 60, 60, 255],
            2,
        );
    }
}

#[test]
fn a_project_plays_its_video_channel_muted_and_the_right_way_up() {
    let manifest = "[image]\nfile = 'a.glsl'\niChannel0 = { type = 'video', file = 'clip.mp4' }\n";
    let folder = Folder::with(&[("a.glsl", COPY), ("shadertoy.toml", manifest)]);
    folder.ffmpeg(&format!("{GREYS},drawbox=h=8:c=white:t=fill {TONE} -qp 0 clip.mp4"));
    let picture = folder.render("shadertoy.toml --size 32x16 --time 0.5");
    assert_close(&[picture[(0, 0)][0], picture[(0, 15)][0]], &[255, 100], 2);
    folder.run("render shadertoy.toml --size 32x16 --frames 0..2 -o out.mp4");
    assert_eq!(folder.streams("out.mp4", "codec_type"), ["video"]);
}

#[test]
fn ten_seconds_at_the_broadcast_rate_are_300_frames() {
    let folder = Folder::with(&[("a.glsl", COUNTER)]);
    folder.run("render a.glsl --size 16x16 --fps 30000/1001 --duration 10 -o out.mp4");
    assert_eq!(folder.streams("out.mp4", "r_frame_rate,avg_frame_rate,nb_read_frames"), ["30000/1001,30000/1001,300"]);
}

#[test]
fn pure_red_is_bt709_and_an_odd_size_is_padded_with_a_notice() {
    let folder = Folder::with(&[("a.glsl", &image_shader("vec4(1, 0, 0, 1)"))]);
    let (_, said) = folder.exits(0, "render a.glsl --size 853x481 --frame 0 -o out.mp4 -q");
    assert_eq!(said, "warning: out.mp4 is padded from 853x481 to 854x482, as its pixel format needs an even size\n");
    let (planes, luma) = (folder.ffmpeg("-i out.mp4 -f rawvideo -"), 854 * 482);
    assert_close(&[planes[luma - 1], planes[luma], planes[luma * 5 / 4]], &[63, 102, 240], 1);
    assert_eq!(folder.streams("out.mp4", "color_range,color_space"), ["tv,bt709"]);
    assert_eq!(folder.exits(0, "render a.glsl --size 1920x1080 --frame 0 -o out.mp4 -q").1, "");
    assert_eq!(folder.streams("out.mp4", "width,height"), ["1920,1080"]);
}

#[test]
fn each_moving_format_keeps_alpha_when_asked() {
    let shader = "void main() { gl_FragColor = gl_FragCoord.x < 8. ? vec4(0) : vec4(1, .4, 0, 1); }";
    let folder = Folder::with(&[("a.frag", shader)]);
    for (name, decoder, codec) in [("a.mov", "", "prores"), ("a.webm", "-c:v libvpx-vp9", "vp9"), ("a.gif", "", "gif")]
    {
        folder.run(&format!("render a.frag --size 16x16 --frames 0..3 --alpha -o {name}"));
        assert_eq!(folder.streams(name, "codec_name,nb_read_frames"), [format!("{codec},3")]);
        let pixels = folder.ffmpeg(&format!("{decoder} -i {name} -sws_flags accurate_rnd -pix_fmt rgba -f rawvideo -"));
        assert_close(&[&pixels[3..4], &pixels[56..60]].concat(), &[0, 255, 102, 0, 255], 4);
    }
    assert!(folder.error("render a.frag --alpha -o a.mp4").contains("h264 video has no alpha here"));
}

#[test]
fn a_webp_moves_only_when_it_is_given_a_length() {
    let folder = Folder::with(&[("a.glsl", &image_shader("vec4(iTime * 20.)"))]);
    folder.run("render a.glsl --size 16x16 -o still.webp");
    folder.run("render a.glsl --size 16x16 --frames 0..3 -o moving.webp");
    let frames = |name| folder.bytes(name).windows(4).filter(|chunk| chunk == b"ANMF").count();
    assert_eq!([frames("still.webp"), frames("moving.webp")], [0, 3]);
}

#[test]
fn pictures_are_as_deep_as_asked() {
    let bright = "#version 330\nout vec4 color;\nvoid main() { color = vec4(4, .25, 0, 1); }";
    let folder = Folder::with(&[("a.glsl", &image_shader("vec4(.3, 0, 1, 1)")), ("bright.frag", bright)]);
    folder.run("render a.glsl --size 2x2 --depth 16 -o a.png");
    assert!(image::open(folder.path("a.png")).unwrap().as_rgb16().unwrap()[(0, 0)][0].abs_diff(19661) <= 1);
    folder.run("render bright.frag --size 2x2 -o a.exr");
    assert_eq!(image::open(folder.path("a.exr")).unwrap().to_rgb32f()[(1, 1)].0, [4.0, 0.25, 0.0]);
    folder.run("render a.glsl --size 2x2 --quality 95 -o a.JPG");
    assert_close(&folder.picture("a.JPG")[(0, 0)].0, &[77, 0, 255, 255], 3);
}

#[test]
fn raw_frames_are_all_that_standard_output_holds() {
    let scene = "!window size=1;2\n    !shader filename='a.glsl' unused=debug(frame)\n";
    let folder = Folder::with(&[("a.glsl", &image_shader("vec4(iFrame, p.y - .5, 0, 255) / 255.")), ("a.fl", scene)]);
    let output = folder.command("render a.fl --frames 5..7 -o -").output().unwrap();
    assert_eq!(output.stdout, [5, 1, 0, 255, 5, 0, 0, 255, 6, 1, 0, 255, 6, 0, 0, 255]);
}

#[test]
fn supersampling_smooths_edges_in_linear_light_and_keeps_pixel_units() {
    let manifest = "[image]\nfile = 'a.glsl'\n";
    let folder = Folder::with(&[("a.glsl", &image_shader("vec4(step(1.5, p.x) * 9.)")), ("shadertoy.toml", manifest)]);
    for file in ["a.glsl", "shadertoy.toml"] {
        let picture = folder.render(&format!("{file} --size 3x1 --supersample 4"));
        assert_close(&[0, 1, 2].map(|x| picture[(x, 0)][0]), &[0, 188, 255], 1);
    }
}

#[test]
fn dither_keeps_the_mean_and_exact_values_and_is_repeatable() {
    let folder = Folder::with(&[("a.glsl", &image_shader("vec4(100.25, 100, 0, 255) / 255."))]);
    let picture = folder.render("a.glsl --size 64x64 --dither");
    let mean = picture.pixels().map(|pixel| f64::from(pixel[0])).sum::<f64>() / 4096.0;
    assert!((mean - 100.25).abs() < 0.02, "{mean}");
    assert!(picture.pixels().all(|pixel| pixel.0[1..] == [100, 0, 255]));
    assert_eq!(picture, folder.render("a.glsl --size 64x64 --dither"));
}

#[test]
fn a_pinned_date_runs_on_with_the_frames_in_any_time_zone() {
    let folder = Folder::with(&[("a.glsl", &image_shader("iDate"))]);
    for date in ["2030-01-31T23:59:59", "2030-01-31T23:59:59+09:00"] {
        let mut command = folder.command(&format!("render a.glsl --size 1x1 --date {date} --time 2.5 --probe 0,0"));
        assert_eq!(command.env("TZ", "EST5").output().unwrap().stdout, b"2030 1 1 1.5\n");
    }
}

#[test]
fn a_probe_prints_what_the_shader_wrote() {
    let folder = Folder::with(&[("a.glsl", &image_shader("vec4(p, -4096.0625, intBitsToFloat(0x7fc00000))"))]);
    assert_eq!(
        folder.run("render a.glsl --size 4x4 --probe 3,0 --probe 0.5,2.5"),
        "3.5 0.5 -4096.0625 NaN\n0.5 2.5 -4096.0625 NaN\n"
    );
    assert_eq!(
        folder.error("render a.glsl --size 4x4 --probe 4,0"),
        "error: there is no pixel 4,0 in a picture of 4x4\n"
    );
}

#[test]
fn a_difference_from_the_expected_picture_fails_and_is_shown() {
    let folder = Folder::with(&[("a.glsl", &image_shader("vec4(p == vec2(2.5, .5) ? iTime : 0.)"))]);
    folder.run("render a.glsl --size 4x4 -o golden.png");
    folder.run("render a.glsl --size 4x4 --expect golden.png");
    insta::assert_snapshot!(folder.error("render a.glsl --size 4x4 --time 0.2 --expect golden.png"), @r"
    error: the picture differs from golden.png in 1 of its pixels, most of all at 2,0, by 51 of 255
     |
     = help: golden.diff.png shows where
    ");
    let shown = folder.picture("golden.diff.png");
    assert_eq!([shown[(2, 3)].0, shown[(0, 0)].0], [[255, 51, 0, 255], [0, 0, 0, 255]]);
    folder.run("render a.glsl --size 4x4 --time 0.2 --expect golden.png --tolerance 51");
    assert!(folder.error("render a.glsl --size 8x4 --expect golden.png").contains("add `--size 4x4`"));
    assert!(folder.error("render a.glsl --size 4x4 --expect golden.png -o golden.png").contains("also an input"));
}

#[test]
fn a_blurred_white_disc_has_a_white_edge_in_a_png_with_alpha() {
    let disc = "#version 330\nout vec4 color;\nvoid main() { color = vec4(step(length(gl_FragCoord.xy - 16.), 6.)); }";
    let scene = "!window size=32\n    !blur radius=6\n        !shader filename='disc.frag'\n";
    let picture = Folder::with(&[("disc.frag", disc), ("a.fl", scene)]).render("a.fl --alpha");
    let edge: Vec<_> = picture.pixels().filter(|pixel| (1..255).contains(&pixel[3])).collect();
    assert!(edge.len() > 100 && edge.iter().all(|pixel| pixel.0[..3].iter().all(|value| *value >= 254)));
}

#[test]
fn one_bad_pixel_does_not_spread_through_a_blur_or_a_bloom() {
    for (filter, bad) in [("blur", "NAN"), ("blur", "1. / time"), ("bloom", "NAN"), ("bloom", "1. / time")] {
        let shader = format!(
            "#version 330\n#define NAN intBitsToFloat(0x7fc00000)\nuniform float time;\nout vec4 color;\n\
             void main() {{ color = vec4(vec3(gl_FragCoord.xy == vec2(16.5) ? {bad} : .5), 1); }}"
        );
        let scene = format!("!window size=32\n    !{filter} radius=6\n        !shader filename='a.frag'\n");
        let folder = Folder::with(&[("a.frag", &shader), ("a.fl", &scene)]);
        folder.run("render a.fl -o a.exr");
        let picture = image::open(folder.path("a.exr")).unwrap().to_rgb32f();
        assert!(picture.iter().all(|value| value.is_finite()) && picture[(18, 15)][0] > 0.4, "{filter} of {bad}");
    }
}
