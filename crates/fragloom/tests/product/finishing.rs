//! Motion blur, loops, keyframes and a scene's mix.

use crate::footage::{COPY, GREYS, TONE, assert_close};
use crate::support::Folder;

/// A white bar of one pixel, which moves 8 pixels a second.
const BAR: &str = "void mainImage(out vec4 o, vec2 p) { o = vec4(floor(p.x) == floor(8. * iTime + .01)); }";
/// Its light is a tenth of the time.
const RAMP: &str =
    "#version 330\nout vec4 color; uniform float time; void main() { color = vec4(vec3(time / 10.), 1); }";

fn reds_of_raw(folder: &Folder, arguments: &str) -> Vec<u8> {
    let output = folder.command(&format!("render {arguments} -o -")).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    output.stdout.into_iter().step_by(4).collect()
}

fn encoded(light: f32) -> u8 {
    (255.0 * fragloom_media::encode_srgb(light)).round() as u8
}

#[test]
fn a_shutter_spreads_light_evenly_over_its_angle() {
    let folder = Folder::with(&[("bar.glsl", BAR), ("copy.glsl", COPY)]);
    let row = |options: &str| {
        reds_of_raw(&folder, &format!("bar.glsl --size 16x1 --fps 1 --frame 1 {options}"))[7..].to_vec()
    };
    assert_eq!(row("--shutter 0"), [0, 255, 0, 0, 0, 0, 0, 0, 0]);
    assert_close(&row("--shutter 180"), &[0, 137, 137, 137, 137, 0, 0, 0, 0], 1);
    assert_close(&row("--shutter 360 --shutter-samples 2"), &[0, 188, 0, 0, 0, 188, 0, 0, 0], 1);
    assert!(folder.error("render bar.glsl --shutter 400 -o a.png").contains("0 to 360 degrees"));

    folder.ffmpeg(&format!("{GREYS} clip.mp4"));
    let [sharp, blurred] =
        ["", "--shutter 360"].map(|it| reds_of_raw(&folder, &format!("copy.glsl -i clip.mp4 --size 1x1 {it}")));
    assert_close(&blurred, &sharp, 1);
}

#[test]
fn feedback_steps_once_a_frame_under_a_shutter_and_any_range_is_the_same() {
    let adder = crate::support::shader_node("color = vec4(texture(last, coord).rgb + 0.1, 1);");
    let folder = Folder::with(&[("a.fl", &format!("!window size=1 << {adder}"))]);
    let whole = reds_of_raw(&folder, "a.fl --frames 0..4 --shutter 180 --shutter-samples 3");
    assert_close(&whole, &[0.1, 0.2, 0.3, 0.4].map(encoded), 1);
    assert_eq!(reds_of_raw(&folder, "a.fl --frames 2..4 --shutter 180 --shutter-samples 3"), whole[2..]);
}

#[test]
fn a_loop_fades_its_end_into_the_frames_before_its_start() {
    let folder = Folder::with(&[("ramp.glsl", RAMP), ("copy.glsl", COPY)]);
    let times = [3.0, 4.0, 0.75 * 5.0, 0.5 * 6.0 + 0.5, 0.25 * 7.0 + 0.75 * 2.0];
    let reds = reds_of_raw(&folder, "ramp.glsl --size 1x1 --fps 1 --duration 5 --loop 3");
    assert_close(&reds, &times.map(|time| encoded(time / 10.0)), 1);

    folder.ffmpeg(&format!("{GREYS} -f lavfi -i aevalsrc=t/2:d=1 -c:a pcm_s16le clip.mkv"));
    folder.run("render copy.glsl -i clip.mkv --loop 0.2 -o loop.mkv");
    let (reds, sound) = (folder.reds("loop.mkv"), folder.samples("loop.mkv"));
    assert_close(&reds[..6], &[40, 60, 80, 100, 120, 140], 4);
    assert_eq!((reds.len(), sound.len()), (8, 35280));
    assert!((sound[0][0] - sound[35279][0]).abs() < 0.005, "{:?} to {:?}", sound[35279], sound[0]);
    assert!(folder.error("render copy.glsl -i clip.mkv --loop 0.6 -o a.mp4").contains("half of the input"));
}

#[test]
fn keyframes_ease_between_their_values() {
    let cases = [
        ("keyframes(-1;0;1;3;9, 0;2;4, 0;10;30)", "0;0;5;20;30"),
        ("keyframes(0.5, 0;1, 0;10;2;20)", "1;15"),
        ("keyframes(0.5;1.5;2.5, 0;1;2;3, 0;4;8;12, :quad_in;:hold)", "1;4;9"),
        ("keyframes(1, 0;1;1;2, 0;1;5;6, easing=:cubic)", "5"),
    ];
    for (call, values) in cases {
        let folder = Folder::with(&[("a.fl", &format!("!window size=2 title=debug({call})"))]);
        assert_eq!(folder.exits(0, "render a.fl -q -o a.png").1.trim(), values);
    }
    for (call, cause) in
        [("0, 1;0, 0;1", "in order"), ("0, 0;1, 1;2;3", "share out 3"), ("0, 0;1, 0;1, :soft", ":cubic_out")]
    {
        let folder = Folder::with(&[("a.fl", &format!("!window size=keyframes({call})"))]);
        assert!(folder.error("check a.fl").contains(cause), "{call}");
    }
}

#[test]
fn a_scenes_sounds_are_mixed_at_their_volumes_and_positions() {
    let scene = "!window size=16\n    !media filename='low.wav' volume=keyframes(time, 0;1, 1;0) hidden=true\n    \
                 if time>=0.2\n        !media filename='high.wav' position=time-0.5 hidden=true\n    \
                 !video filename='clip.mp4' position=time\n";
    let folder = Folder::with(&[("mix.fl", scene), ("one.fl", "!window size=16 << !media filename='clip.mp4'")]);
    folder.ffmpeg("-f lavfi -i aevalsrc='0.2|0.2':d=1 low.wav");
    folder.ffmpeg("-f lavfi -i aevalsrc='0.4|-0.4':d=0.3 high.wav");
    folder.ffmpeg(&format!("{GREYS} {TONE} clip.mp4"));
    folder.run("render mix.fl --fps 10 -o frames/%d.png");
    for output in ["mix.wav", "mix.mkv", "joined.mkv --from-frames frames/%d.png"] {
        folder.run(&format!("render mix.fl --fps 10 -o {output}"));
        let samples = folder.samples(output.split(' ').next().unwrap());
        let heard = [0.25, 0.65, 0.9].map(|time| samples[(time * 44100.0) as usize]);
        let wanted = [[0.15, 0.15], [0.47, -0.33], [0.02, 0.02]];
        assert!(
            heard.iter().flatten().zip(wanted.iter().flatten()).all(|(a, b)| (a - b).abs() < 0.025),
            "{output}: {heard:?}"
        );
    }
    folder.run("render one.fl -o one.mp4");
    assert_eq!(folder.samples("one.mp4")[..40_000], folder.samples("clip.mp4")[..40_000]);
}
