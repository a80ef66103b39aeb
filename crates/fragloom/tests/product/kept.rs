//! An output has all that its input had, or one line says what it has not.

use image::{ImageDecoder, ImageEncoder, ImageReader, Rgb, Rgba};

use crate::footage::{COPY, GREYS, TONE, assert_close};
use crate::support::Folder;

/// EXIF whose one tag is a copyright of "Ann".
const EXIF: &[u8] = b"II*\0\x08\0\0\0\x01\0\x98\x82\x02\0\x04\0\0\0Ann\0\0\0\0\0";

fn film() -> Folder {
    let chapters = ";FFMETADATA1\ntitle=Harbour\n[CHAPTER]\nTIMEBASE=1/10\nSTART=5\nEND=10\ntitle=Dusk\n";
    let folder = Folder::with(&[
        ("copy.glsl", COPY),
        ("a.srt", "1\n00:00:00,600 --> 00:00:00,900\nHello\n"),
        ("a.txt", chapters),
    ]);
    let tracks = "-map 0 -map 1 -map 2 -map 3 -map_metadata 4 -disposition:a:0 0 -disposition:a:1 default";
    let tags = "-metadata:s:a:1 language=fra -timecode 01:00:00:00";
    folder.ffmpeg(&format!("{GREYS} {TONE} {TONE} -i a.srt -i a.txt {tracks} {tags} -c:a pcm_s24le in.mkv"));
    folder
}

#[test]
fn tracks_chapters_tags_and_timecode_are_kept() {
    let folder = film();
    for (name, sound, text) in
        [("out.mkv", "pcm_s24le", "ass"), ("out.mov", "pcm_s24le", "mov_text"), ("out.mp4", "aac", "mov_text")]
    {
        assert_eq!(folder.exits(0, &format!("render copy.glsl -q -i in.mkv -o {name}")).1, "");
        assert_eq!(folder.streams(name, "codec_name")[..4], ["h264", sound, sound, text], "{name}");
        let all =
            folder.described(name, "format_tags:stream_tags:stream_disposition=default:chapter_tags").to_lowercase();
        for kept in ["title=harbour", "title=dusk", "language=fra", "timecode=01:00:00:0"] {
            assert!(all.contains(kept), "{name} lacks {kept}: {all}");
        }
    }
}

#[test]
fn an_excerpt_runs_to_the_end_and_moves_its_subtitles_and_timecode() {
    let folder = film();
    folder.run("render copy.glsl -i in.mkv --time 0.5 -o out.mkv");
    assert_close(&folder.reds("out.mkv"), &[100, 120, 140, 160, 180], 4);
    assert!(String::from_utf8(folder.ffmpeg("-i out.mkv -f srt -")).unwrap().contains("00:00:00,100 --> 00:00:00,400"));
    assert!(folder.described("out.mkv", "format_tags:stream_tags").contains("01:00:00:05"));
    assert!(folder.error("render copy.glsl -i in.mkv --time 2 -o out.mkv").contains("its input ends at 1.000 s"));
}

#[test]
fn one_line_says_what_is_lost_unless_that_was_asked_for() {
    let folder = film();
    let said = folder.exits(0, "render copy.glsl -q -i in.mkv -o out.gif").1;
    let lost = "2 sound tracks, subtitle track, chapters, metadata or timecode";
    assert_eq!(said.trim(), format!("warning: out.gif does not keep the input's {lost}"));
    assert_eq!(folder.exits(0, "render copy.glsl -q -i in.mkv --strip -o out.mkv").1, "");
    assert_eq!(folder.streams("out.mkv", "codec_type"), ["video", "audio"]);
    assert!(!folder.described("out.mkv", "format_tags:chapter").contains("arbour"));
}

#[test]
fn depth_is_kept_unless_8_bits_are_asked_for() {
    let folder = Folder::with(&[("copy.glsl", COPY)]);
    folder.ffmpeg("-f lavfi -i color=s=64x16:r=10:d=0.1,format=yuv422p10le,geq=400+X:512:512 -c:v prores_ks in.mov");
    let cases = [("a.mov", "prores,yuv422p10le"), ("a.mp4", "hevc,yuv420p10le"), ("a.mp4 --depth 8", "h264,yuv420p")];
    for (output, form) in cases {
        assert_eq!(folder.exits(0, &format!("render copy.glsl -q -i in.mov -o {output}")).1, "");
        assert_eq!(folder.streams(&output[..5], "codec_name,pix_fmt"), [form]);
    }
    let lumas =
        |name| Vec::from_iter(folder.ffmpeg(&format!("-i {name} -f rawvideo -"))[..128].iter().step_by(2).copied());
    assert_close(&lumas("a.mov"), &lumas("in.mov"), 1);
    assert!(
        folder.exits(0, "render copy.glsl -i in.mov -o a.jpg").1.contains("does not keep the input's depth of 10 bits")
    );

    let ramp = image::ImageBuffer::from_fn(64, 2, |x, _| Rgb([60_001 + x as u16, 3, 30_000]));
    ramp.save(folder.path("in.png")).unwrap();
    folder.write("same.fl", "!window size=input_size << !transform scale=1 nearest=true << !media filename=input");
    for effect in ["copy.glsl", "same.fl --plain"] {
        folder.run(&format!("render {effect} -i in.png -o out.png"));
        assert_eq!(image::open(folder.path("out.png")).unwrap().into_rgb16(), ramp, "{effect}");
    }
}

#[test]
fn a_photographs_credit_is_kept_and_a_second_inputs_is_not() {
    let folder = Folder::with(&[("copy.glsl", COPY)]);
    let mut encoder = image::codecs::jpeg::JpegEncoder::new(std::fs::File::create(folder.path("in.jpg")).unwrap());
    encoder.set_exif_metadata(EXIF.to_vec()).unwrap();
    encoder.write_image(&[200; 3 * 64], 8, 8, image::ExtendedColorType::Rgb8).unwrap();
    folder.run("render copy.glsl -i in.jpg --strip -o bare.png");
    let has_credit = |arguments: &str, name: &str| {
        folder.run(&format!("render copy.glsl {arguments} -o {name}"));
        let exif = ImageReader::open(folder.path(name)).unwrap().into_decoder().unwrap().exif_metadata().unwrap();
        exif.unwrap_or_else(|| folder.bytes(name)).windows(4).any(|text| text == b"Ann\0")
    };
    assert_eq!(["a.jpg", "a.png", "a.webp", "a.tiff"].map(|name| has_credit("-i in.jpg", name)), [true; 4]);
    assert_eq!(
        ["-i in.jpg --strip", "-i bare.png -i in.jpg"].map(|arguments| has_credit(arguments, "b.jpg")),
        [false; 2]
    );
    assert!(folder.exits(0, "render copy.glsl -i in.jpg -o a.bmp").1.contains("a.bmp does not keep the input's EXIF"));
}

#[test]
fn a_glow_is_kept() {
    let folder = Folder::with(&[("copy.glsl", COPY), ("shown.fl", "!window size=input_size << !media filename=input")]);
    let pixels = [Rgba([0.5f32, 0.25, 0.0, 0.0]), Rgba([0.25, 0.25, 0.5, 0.5])];
    let glow = image::ImageBuffer::from_fn(2, 1, |x, _| pixels[x as usize]);
    glow.save(folder.path("in.exr")).unwrap();
    for effect in ["copy.glsl", "shown.fl"] {
        folder.run(&format!("render {effect} -i in.exr --alpha -o out.exr"));
        let result = image::open(folder.path("out.exr")).unwrap().into_rgba32f();
        assert!(result.iter().zip(glow.iter()).all(|(a, b)| (a - b).abs() < 1e-3), "{effect}: {result:?}");
        assert_close(&folder.render(&format!("{effect} -i in.exr"))[(0, 0)].0, &[188, 137, 0, 255], 1);
    }
}

#[test]
fn joined_damaged_and_interlaced_clips_are_whole_or_told_of() {
    let folder = Folder::with(&[("copy.glsl", COPY)]);
    folder.ffmpeg(&format!("{GREYS} -c:v libx264 half.ts"));
    folder.write("both.ts", folder.bytes("half.ts").repeat(2));
    folder.run("render copy.glsl -i both.ts -o out.mp4");
    assert_close(&folder.reds("out.mp4"), &folder.reds("half.ts").repeat(2), 4);

    folder.ffmpeg("-f lavfi -i testsrc2=s=160x90:d=2 -c:v libx264 in.mp4");
    let mut bytes = folder.bytes("in.mp4");
    (bytes.len() / 4..bytes.len() / 2).step_by(97).for_each(|place| bytes[place] ^= 0x55);
    folder.write("in.mp4", bytes);
    assert!(folder.exits(0, "render copy.glsl -i in.mp4 -o out.mp4").1.contains("warning: in.mp4 is damaged"));

    let stripes =
        "color=s=64x32:r=50:d=0.4,geq=lum='if(lt(mod(X+4*N,32),16),235,16)':cb=128:cr=128,interlace=lowpass=0";
    folder.ffmpeg(&format!("-f lavfi -i {stripes} -flags +ilme+ildct -crf 5 -pix_fmt yuv420p combed.mp4"));
    let picture = folder.render("copy.glsl -i combed.mp4 --frame 4");
    assert!((0..64).map(|x| u32::from(picture[(x, 10)][0].abs_diff(picture[(x, 11)][0]))).sum::<u32>() < 64 * 15);
    assert!(folder.exits(0, "render copy.glsl -i combed.mp4 -o out.mp4").1.contains("interlacing"));
}
