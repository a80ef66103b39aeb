use std::fs;

use fragloom_base::Files;
use fragloom_media::{Clip, Playback, VideoReader};

use crate::studio::{Studio, assert_near, pixel, show};

const ONCE: Playback = Playback { looping: false, back_and_forth: false, trim: [0.0; 2] };
const LOOP: Playback = Playback { looping: true, ..ONCE };

/// Frames that show their own number in base 16: its units, sixteens and two hundred and fifty-sixes.
fn counter(rate: &str, frames: u32) -> String {
    let luma = "16+14*mod(floor(N/pow(16,floor(X/16))),16)";
    format!("-f lavfi -i color=s=48x16:r={rate},format=yuv420p,geq=lum='{luma}':cb=128:cr=128,trim=end_frame={frames}")
}

fn number_at(reader: &mut VideoReader, playback: Playback, position: f64) -> u32 {
    let picture = show(reader, playback, position);
    let digit = |place: u32| (f64::from(pixel(&picture, place * 16 + 8, 8)[1]) * 219.0 / 255.0 / 14.0).round() as u32;
    digit(0) + 16 * digit(1) + 256 * digit(2)
}

#[test]
fn every_frame_is_exact_in_any_order_and_any_container() {
    let studio = Studio::new();
    let cases = [
        ("closed.mp4", "-crf 8 -g 25 -bf 3 -sc_threshold 0"),
        ("open.mkv", "-crf 8 -x264-params keyint=25:open-gop=1:scenecut=0:b-adapt=0"),
        ("broadcast.ts", "-c:v mpeg2video -q:v 1 -g 15 -bf 2 -sc_threshold 1000000000"),
        ("unstamped.avi", "-c:v libx264 -crf 8 -g 25"),
        ("web.webm", "-c:v libvpx-vp9 -lossless 1 -g 25 -deadline realtime"),
    ];
    for (name, encoding) in cases {
        studio.ffmpeg(&format!("{} {encoding} {name}", counter("30000/1001", 120)));
        let mut reader = studio.reader(name);
        let video = reader.video();
        assert_eq!((video.frame_count(), video.rate.to_string().as_str()), (120, "30000/1001"), "{name}");
        let rate = video.rate;
        for frame in [99, 49, 50, 119, 24].into_iter().chain(0..120).chain((0..120).rev()) {
            assert_eq!(number_at(&mut reader, ONCE, rate.time_of(frame.into())), frame, "{name}");
        }
    }
}

#[test]
fn a_clip_longer_than_what_is_held_plays_backwards_round_its_loop() {
    let studio = Studio::new();
    studio.ffmpeg(&format!("{} -crf 8 -g 700 -sc_threshold 0 long.mp4", counter("100", 1200)));
    let mut reader = studio.reader("long.mp4");
    for step in (-1300..100i32).rev().chain(1150..1250) {
        assert_eq!(number_at(&mut reader, LOOP, f64::from(step) / 100.0), step.rem_euclid(1200) as u32);
    }
}

#[test]
fn positions_are_clamped_looped_reflected_and_trimmed() {
    let studio = Studio::new();
    studio.ffmpeg(&format!("{} -crf 8 a.mp4", counter("10", 20)));
    let mut reader = studio.reader("a.mp4");
    let (bounce, trimmed) = (Playback { back_and_forth: true, ..LOOP }, Playback { trim: [0.5, 1.0], ..LOOP });
    let cases = [
        (ONCE, [-1.0, 0.3, 99.0, f64::NAN], [0, 3, 19, 0]),
        (LOOP, [2.0, 6.3, -0.05, f64::INFINITY], [0, 3, 19, 19]),
        (bounce, [1.95, 2.25, 4.1, -0.15], [19, 17, 1, 1]),
        (trimmed, [0.0, 0.45, 0.5, -0.1], [5, 9, 5, 9]),
        (Playback { trim: [5.0, 5.0], ..LOOP }, [0.0, 1.0, -1.0, 9.0], [19; 4]),
    ];
    for (playback, positions, frames) in cases {
        assert_eq!(positions.map(|position| number_at(&mut reader, playback, position)), frames, "{playback:?}");
    }
    let between = ONCE.cue(reader.video(), 0.325);
    assert!((between.towards_next - 0.25).abs() < 1e-9);
    assert_eq!(reader.following_frame(&between).unwrap(), reader.frame(&ONCE.cue(reader.video(), 0.4)).unwrap());
}

#[test]
fn uneven_timestamps_are_followed() {
    let studio = Studio::new();
    studio.ffmpeg(&format!("{},select='lt(n,2)+eq(n,5)' -fps_mode passthrough -crf 8 -bf 0 a.mp4", counter("10", 6)));
    let mut reader = studio.reader("a.mp4");
    assert_eq!([0.05, 0.1, 0.4, 0.5].map(|position| number_at(&mut reader, ONCE, position)), [0, 1, 1, 5]);
}

#[test]
fn frames_that_an_edit_list_hides_are_not_shown() {
    let studio = Studio::new();
    studio.ffmpeg(&format!("{} -crf 8 -g 20 -sc_threshold 0 whole.mp4", counter("10", 40)));
    studio.ffmpeg("-ss 0.7 -i whole.mp4 -c copy cut.mp4");
    let mut reader = studio.reader("cut.mp4");
    assert_eq!([2.0, 0.0, 0.1, 9.0].map(|position| number_at(&mut reader, ONCE, position)), [27, 7, 8, 39]);
}

#[test]
fn matrix_and_range_tags_are_followed() {
    let studio = Studio::new();
    let tags = [
        ("bt601", "smpte170m", "tv"),
        ("bt709", "bt709", "tv"),
        ("bt709", "bt709", "pc"),
        ("bt2020", "bt2020nc", "tv"),
    ];
    for (matrix, tag, range) in tags {
        for format in ["yuv420p", "yuv444p", "yuv422p10le"] {
            let convert =
                format!("scale=out_color_matrix={matrix}:out_range={range}:flags=accurate_rnd,format={format}");
            let source = "color=0xc83214:s=16x16:d=0.04,format=rgb24";
            studio.ffmpeg(&format!(
                "-y -f lavfi -i {source},{convert} -colorspace {tag} -color_range {range} -qp 0 a.mkv"
            ));
            let picture = show(&mut studio.reader("a.mkv"), ONCE, 0.0);
            assert_near(pixel(&picture, 15, 15), [200, 50, 20, 255], 3, &format!("{matrix} {range} {format}"));
            assert_eq!(studio.clip("a.mkv").video().unwrap().layout.bits == 10, format.ends_with("le"));
        }
    }
}

#[test]
fn red_is_red_under_both_common_tags() {
    let studio = Studio::new();
    for (tag, cb, luma) in [("smpte170m", 90, 81), ("bt709", 102, 63)] {
        studio
            .ffmpeg(&format!("-f lavfi -i color=s=16x16:d=0.04,geq={luma}:{cb}:240,setparams=colorspace={tag} -colorspace {tag} -qp 0 {tag}.mp4"));
        assert_near(pixel(&show(&mut studio.reader(&format!("{tag}.mp4")), ONCE, 0.0), 0, 0), [255, 0, 0, 255], 3, tag);
    }
}

#[test]
fn a_phone_clip_is_upright_and_wide_pixels_are_squared() {
    let studio = Studio::new();
    studio.ffmpeg("-f lavfi -i color=black:s=1920x1080:d=0.04,drawbox=w=960:c=white:t=fill -preset ultrafast flat.mp4");
    // The track header's matrix, turned a quarter clockwise.
    let mut file = fs::read(studio.path("flat.mp4")).unwrap();
    let matrix = file.windows(4).rposition(|name| name == b"tkhd").unwrap() + 44;
    file[matrix..matrix + 20].copy_from_slice(&[0, 65536, 0, -65536, 0i32].map(i32::to_be_bytes).concat());
    fs::write(studio.path("phone.mp4"), file).unwrap();
    let picture = show(&mut studio.reader("phone.mp4"), ONCE, 0.0);
    assert_eq!((picture.width, picture.height), (1080, 1920));
    assert_eq!([pixel(&picture, 1070, 950)[0], pixel(&picture, 10, 970)[0]], [255, 0]);

    studio.ffmpeg("-f lavfi -i color=s=48x32:d=0.04,setsar=4/3 wide.mp4");
    let picture = show(&mut studio.reader("wide.mp4"), ONCE, 0.0);
    assert_eq!((picture.width, picture.height), (64, 32));
}

#[test]
fn an_odd_size_is_not_sheared() {
    let studio = Studio::new();
    studio.ffmpeg("-f lavfi -i color=red:s=16x16:d=0.04,scale=7:5,setsar=1,format=yuv420p -c:v ffv1 a.mkv");
    assert_near(pixel(&show(&mut studio.reader("a.mkv"), ONCE, 0.0), 6, 4), [255, 0, 0, 255], 3, "corner");
}

#[test]
fn a_file_that_is_no_whole_video_is_refused() {
    let studio = Studio::new();
    let refusal = |name: &str| Clip::open(&Files::default(), &studio.path(name)).unwrap_err().message;
    for (name, flags) in [("a.mp4", ""), ("fast.mp4", "-movflags +faststart"), ("a.mkv", "")] {
        studio.ffmpeg(&format!("-f lavfi -i testsrc2=s=64x64:d=2 {flags} {name}"));
        let file = fs::read(studio.path(name)).unwrap();
        fs::write(studio.path(name), &file[..file.len() * 2 / 3]).unwrap();
        assert!(refusal(name).ends_with("the file is cut short, or is not a video"), "{name}");
    }
    studio.ffmpeg("-f lavfi -i testsrc2=s=64x64:d=0.2 other.mp4");
    fs::write(studio.path("list.mp4"), "ffconcat version 1.0\nfile other.mp4\n").unwrap();
    assert!(refusal("list.mp4").contains("not on whitelist"));
}
