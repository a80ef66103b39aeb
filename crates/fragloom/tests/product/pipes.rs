//! Clips from standard input, from numbered pictures and from pictures that move; and Y4M out.

use std::io::Write;
use std::process::{Output, Stdio};

use image::{Rgba, RgbaImage};

use crate::footage::{COPY, GREYS, TONE, assert_close};
use crate::support::Folder;

const REDS: [u8; 10] = [0, 20, 40, 60, 80, 100, 120, 140, 160, 180];

fn piped(folder: &Folder, input: Vec<u8>, arguments: &str) -> Output {
    let mut command = folder.command(&format!("render {arguments}"));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut pipe = child.stdin.take().unwrap();
    std::thread::spawn(move || pipe.write_all(&input));
    child.wait_with_output().unwrap()
}

#[test]
fn any_stream_is_filtered_to_its_end_with_its_sound() {
    let folder =
        Folder::with(&[("copy.glsl", COPY), ("a/shown.fl", "!window size=input_size << !media filename=input")]);
    let cases = [
        ("-f yuv4mpegpipe".to_owned(), 1),
        (format!("{TONE} -f matroska"), 2),
        (format!("{TONE} -c:v libx264 -f mpegts"), 2),
    ];
    for ((form, streams), effect) in cases.into_iter().zip(["copy.glsl", "a/shown.fl", "copy.glsl"]) {
        let output = piped(&folder, folder.ffmpeg(&format!("{GREYS} {form} -")), &format!("{effect} -i - -o out.mp4"));
        assert!(output.status.success(), "{form}: {output:?}");
        assert_close(&folder.reds("out.mp4"), &REDS, 4);
        assert_eq!(folder.streams("out.mp4", "codec_type").len(), streams, "{form}");
    }
}

#[test]
fn raw_frames_and_y4m_pass_through() {
    let folder = Folder::with(&[("copy.glsl", COPY)]);
    let frames = Vec::from_iter(0..=u8::MAX)[..3 * 4 * 2 * 5].to_vec();
    let output = piped(&folder, frames.clone(), "copy.glsl -i - --raw 4x2:rgb24 -o -").stdout;
    assert_eq!(Vec::from_iter(output.chunks(4).flat_map(|pixel| &pixel[..3]).copied()), frames);

    let stream = folder.ffmpeg(&format!("{GREYS} -f yuv4mpegpipe -"));
    folder.write("out.y4m", piped(&folder, stream, "copy.glsl -i - --time 0.5 --size 16x --format y4m -o -").stdout);
    assert_eq!(folder.streams("out.y4m", "width,height,r_frame_rate"), ["16,8,10/1"]);
    assert_close(&folder.reds("out.y4m"), &REDS[5..], 2);
}

#[test]
fn a_pipe_that_cannot_be_used_says_why() {
    let folder = Folder::with(&[("copy.glsl", COPY)]);
    let stream = folder.ffmpeg(&format!("{GREYS} -f yuv4mpegpipe -"));
    let cases = [
        (Vec::new(), "-o a.mp4", "it is empty"),
        (vec![7; 4096], "-o a.mp4", "need `--raw`"),
        (stream.clone(), "--time 5 -o a.mp4", "ends before frame 50"),
        (stream.clone(), "--loop 0.2 -o a.mp4", "a pipe has none"),
        (stream, "--resume -o %d.png", "cannot be resumed"),
    ];
    for (input, arguments, cause) in cases {
        let output = piped(&folder, input, &format!("copy.glsl -i - {arguments}"));
        assert!(
            output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains(cause),
            "{output:?}"
        );
    }
    assert_eq!(folder.visible_names(""), ["copy.glsl"]);
    assert!(folder.error("job copy.glsl -i - -o a.mp4").contains("only `render` reads"));
}

#[test]
fn a_sequence_is_a_clip_at_the_rate_of_the_run() {
    let folder = Folder::with(&[("copy.glsl", COPY)]);
    for (number, red) in [(1001, 0), (1002, 100), (1004, 200)] {
        RgbaImage::from_pixel(16, 16, Rgba([red, red, red, 255]))
            .save(folder.path(format!("shot.{number}.png")))
            .unwrap();
    }
    let said = folder.exits(0, "render copy.glsl -i shot.%04d.png --fps 24 -o out.mp4").1;
    assert!(said.contains("has gaps, from shot.1003.png on"), "{said}");
    assert_close(&folder.reds("out.mp4"), &[0, 100, 100, 200], 3);
    assert!(
        folder
            .error("render copy.glsl -i shot.%04d.png --frames 1001..1002 -o shot.%04d.png")
            .contains("also an input")
    );
}

#[test]
fn animated_png_and_webp_move_and_avif_is_read() {
    let folder = Folder::with(&[]);
    folder.ffmpeg(&format!(
        "{GREYS} -f apng in.png -c:v libwebp_anim -lossless 1 in.webp -ss 0.5 -frames:v 1 -crf 0 in.avif"
    ));
    for input in ["in.png --time 0.52", "in.webp --time 1.52", "in.avif"] {
        assert_close(&folder.colour_of(input), &[100, 100, 100, 255], 3);
    }
}

#[test]
fn an_avif_keeps_its_colour_at_each_depth() {
    let folder = Folder::with(&[]);
    for format in ["yuv420p", "yuv420p10le", "yuv444p12le"] {
        folder.ffmpeg(&format!(
            "-f lavfi -i color=c=0xc08040:s=64x36 -frames:v 1 -crf 0 -pix_fmt {format} {format}.avif"
        ));
        assert_close(&folder.colour_of(&format!("{format}.avif")), &[192, 128, 64, 255], 3);
    }
}
