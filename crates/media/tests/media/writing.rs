use std::fs;

use fragloom_base::output::{Naming, Place};
use fragloom_media::{
    Accompaniment, Destination, Excerpt, OutputFormat, OutputOptions, Picture, Pixels, Playback, Rate, Writer,
};

use crate::studio::{Studio, assert_near, pixel, show};

const RED: [u8; 4] = [255, 0, 0, 255];

fn plain(width: u32, height: u32, colour: [u8; 4]) -> Picture {
    Picture { width, height, pixels: Pixels::U8(colour.repeat((width * height) as usize)) }
}

fn start(studio: &Studio, name: &str, rate: &str, picture: &Picture, frames: u64, options: &OutputOptions) -> Writer {
    let rate: Rate = rate.parse().unwrap();
    let (name, size) = (studio.path(name), [picture.width, picture.height]);
    let (place, format) = (Place::of(&name).unwrap(), OutputFormat::of(&name, true).unwrap());
    let destination = Destination { name, format, options: options.clone() };
    let mut writer = Writer::create(&destination, place, Naming::Replace, size, Some(rate)).unwrap();
    (0..frames).for_each(|number| writer.write(number, picture.clone()).unwrap());
    writer
}

fn with_encoder(options: &[(&str, &str)]) -> OutputOptions {
    let encoder = options.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
    OutputOptions { encoder, ..OutputOptions::default() }
}

#[test]
fn red_is_converted_and_tagged_as_bt709() {
    let studio = Studio::new();
    for (name, format) in [("a.mp4", "yuv420p"), ("a.webm", "yuv420p"), ("full.mp4", "yuv444p")] {
        let options = OutputOptions { pixel_format: Some(format.to_owned()), ..OutputOptions::default() };
        start(&studio, name, "25", &plain(32, 32, RED), 1, &options)
            .finish(Ok(()), Naming::Replace, &Accompaniment::default())
            .unwrap();
        let planes = studio.ffmpeg(&format!("-i {name} -f rawvideo -"));
        assert_near([planes[0], planes[1024], planes[planes.len() - 1]], [63, 102, 240], 1, name);
        let tags = studio.probe(name, "v", "color_range,color_space,color_transfer,color_primaries");
        assert_eq!(tags, "tv,bt709,bt709,bt709");
    }
}

#[test]
fn every_format_comes_back_with_its_colours_and_alpha() {
    let studio = Studio::new();
    let cases = [
        ("a.MP4", None, false, "h264"),
        ("a.mov", None, false, "h264"),
        ("a.mkv", None, false, "h264"),
        ("a.ogv", None, false, "theora"),
        ("a.gif", None, false, "gif"),
        ("hevc.mp4", Some("hevc"), false, "hevc"),
        ("prores.mov", Some("prores"), false, "prores"),
        ("mjpeg.mov", Some("mjpeg"), false, "mjpeg"),
        ("png.mov", Some("png"), true, "png"),
        ("clear.mov", None, true, "prores"),
        ("clear.webm", None, true, "vp9"),
    ];
    for (name, codec, alpha, written) in cases {
        let options = OutputOptions { alpha, codec: codec.map(str::to_owned), ..OutputOptions::default() };
        start(&studio, name, "25", &plain(32, 32, [200, 50, 20, 128]), 1, &options)
            .finish(Ok(()), Naming::Replace, &Accompaniment::default())
            .unwrap();
        assert_eq!(studio.probe(name, "v", "codec_name,nb_read_frames"), format!("{written},1"));
        let picture = show(&mut studio.reader(name), Playback::default(), 0.0);
        assert_near(pixel(&picture, 9, 9), [200, 50, 20, if alpha { 128 } else { 255 }], 4, name);
    }
    assert_eq!(studio.names().len(), cases.len());
}

#[test]
fn an_odd_size_is_padded_with_its_edge_and_a_notice() {
    let studio = Studio::new();
    let writer = start(&studio, "odd.mp4", "25", &plain(853, 481, RED), 1, &OutputOptions::default());
    assert!(writer.warnings[0].message.contains("is padded from 853x481 to 854x482"));
    writer.finish(Ok(()), Naming::Replace, &Accompaniment::default()).unwrap();
    assert_near(pixel(&show(&mut studio.reader("odd.mp4"), Playback::default(), 0.0), 853, 481), RED, 3, "corner");

    let writer = start(&studio, "hd.mp4", "25", &plain(1920, 1080, RED), 1, &OutputOptions::default());
    assert!(writer.warnings.is_empty());
    writer.finish(Ok(()), Naming::Replace, &Accompaniment::default()).unwrap();
    assert_eq!(studio.probe("hd.mp4", "v", "width,height"), "1920,1080");
}

#[test]
fn a_gif_has_one_palette_for_all_frames_and_a_rate_that_plays() {
    let studio = Studio::new();
    let mut writer = start(&studio, "a.gif", "100", &plain(16, 16, [201, 77, 13, 255]), 10, &OutputOptions::default());
    (10..20).for_each(|number| writer.write(number, plain(16, 16, [9, 130, 222, 255])).unwrap());
    assert_eq!(writer.warnings.len(), 1);
    writer.finish(Ok(()), Naming::Replace, &Accompaniment::default()).unwrap();
    assert_eq!(studio.probe("a.gif", "v", "duration,nb_read_frames"), "0.200000,10");
    let mut reader = studio.reader("a.gif");
    let colours = [0.0, 0.15].map(|time| pixel(&show(&mut reader, Playback::default(), time), 3, 3));
    assert_eq!(colours, [[201, 77, 13, 255], [9, 130, 222, 255]]);
}

#[test]
fn a_dropped_frame_leaves_the_length_right() {
    let studio = Studio::new();
    let mut writer = start(&studio, "a.mp4", "25", &plain(16, 16, RED), 1, &OutputOptions::default());
    writer.may_drop = true;
    (1..50).for_each(|number| writer.write(number, plain(16, 16, RED)).unwrap());
    writer.may_drop = false;
    writer.write(59, plain(16, 16, RED)).unwrap();
    writer.finish(Ok(()), Naming::Replace, &Accompaniment::default()).unwrap();
    assert_eq!(studio.probe("a.mp4", "v", "nb_read_frames"), "60");
}

#[test]
fn a_video_starts_at_the_first_frame_that_it_is_given() {
    let studio = Studio::new();
    let mut writer = start(&studio, "a.mp4", "25", &plain(16, 16, RED), 0, &OutputOptions::default());
    [100, 99, 103].into_iter().for_each(|number| writer.write(number, plain(16, 16, RED)).unwrap());
    writer.finish(Ok(()), Naming::Replace, &Accompaniment::default()).unwrap();
    assert_eq!(studio.probe("a.mp4", "v", "nb_read_frames"), "4");
}

#[test]
fn only_encoder_options_reach_ffmpeg() {
    let studio = Studio::new();
    let stray = studio.path("stray.mp4").display().to_string();
    let options =
        with_encoder(&[("profile", "baseline"), ("crf", "30"), ("y", &stray), ("stats", &stray), ("prest", "1")]);
    let writer = start(&studio, "a.mp4", "25", &plain(16, 16, RED), 1, &options);
    let warnings = &writer.warnings;
    assert_eq!((warnings.len(), warnings[2].hints[0].as_str()), (3, "did you mean `preset`?"));
    writer.finish(Ok(()), Naming::Replace, &Accompaniment::default()).unwrap();
    assert_eq!(studio.probe("a.mp4", "v", "profile"), "Constrained Baseline");
    assert_eq!(studio.names(), ["a.mp4"]);
}

#[test]
fn a_failure_leaves_an_earlier_file_as_it_was() {
    let studio = Studio::new();
    fs::write(studio.path("a.mp4"), "earlier").unwrap();
    let picture = plain(16, 16, RED);
    let error = start(&studio, "a.mp4", "25", &picture, 1, &with_encoder(&[("preset", "warp")]))
        .finish(Ok(()), Naming::Replace, &Accompaniment::default())
        .unwrap_err();
    assert!(error.message.contains("ffmpeg failed") && error.message.contains("warp"), "{error}");
    assert_eq!(studio.names(), ["a.mp4"]);
    drop(start(&studio, "a.mp4", "25", &picture, 3, &OutputOptions::default()));
    assert_eq!(studio.names(), ["a.mp4", "a.partial-1.mp4"]);
    assert_eq!(studio.probe("a.partial-1.mp4", "v", "nb_read_frames"), "3");
    assert_eq!(fs::read(studio.path("a.mp4")).unwrap(), b"earlier");
}

#[test]
fn a_soundtrack_is_cut_or_looped_in_step_with_the_picture() {
    let studio = Studio::new();
    // One second, loud in its second half.
    let tone = "-f lavfi -i aevalsrc='gte(t,0.5)*sin(2000*t)/2':d=1";
    studio.ffmpeg(&format!("{tone} tone.wav"));
    studio.ffmpeg(&format!("-f lavfi -i color=s=16x16:d=1 {tone} tone.mp4"));
    let cases = [
        ("tone.wav", "looped.mp4", 0.0, "..##..##.."),
        ("tone.wav", "late.webm", 1.25, ".##"),
        ("tone.mp4", "copied.mov", 0.0, "..#"),
        ("tone.mp4", "both.mkv", 0.5, "##..##"),
    ];
    for (sound, name, from, loudness) in cases {
        let writer = start(&studio, name, "4", &plain(16, 16, RED), loudness.len() as u64, &OutputOptions::default());
        let sound = Some(Excerpt { clip: studio.clip(sound), start: from });
        writer.finish(Ok(()), Naming::Replace, &Accompaniment { sound, ..Accompaniment::default() }).unwrap();
        let samples = studio.ffmpeg(&format!("-i {name} -ar 8000 -ac 1 -f s8 -"));
        let is_loud = |quarter: &[u8]| quarter[400..1600].iter().any(|sample| sample.cast_signed() > 20);
        let heard: String =
            samples.chunks(2000).filter(|it| it.len() > 1600).map(|it| if is_loud(it) { '#' } else { '.' }).collect();
        assert_eq!(heard, loudness, "{name}");
        assert_eq!(studio.probe(name, "v", "nb_read_frames"), loudness.len().to_string());
    }
    assert_eq!(studio.names().len(), 6);
}
