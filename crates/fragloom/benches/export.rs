//! An export's speed against its parts and against Flitter, and its memory against its length. Linux only.
//!
//! Arguments pick among `overlap`, `flitter` and `memory`. `FLITTER` names Flitter's command, which needs a display.

use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

const FRAGLOOM: &str = env!("CARGO_BIN_EXE_fragloom");
const FPS: u32 = 32;
const FRAMES: u32 = 64;
const ROUNDS: usize = 2;
/// The encoder's settings, which are the same everywhere.
const ENCODER: &str = "crf=23 preset=:veryfast";
const ENCODER_ARGUMENTS: &str = "-c:v libx264 -crf 23 -preset veryfast";

const LIGHTS: &str = "void mainImage(out vec4 o, vec2 p) {
    vec2 at = p / iResolution.y * 6.;
    o = .5 + .5 * sin(at.xyxy + 2. * sin(at.yxyx + iTime) + vec4(0, 2, 4, 0));
}";

fn graded(source: &str) -> String {
    let grade =
        "!vignette inset=0.2 << !adjust tonemap=:aces saturation=1.1 << !bloom radius=40 << !adjust exposure=0.3";
    format!("!window size=1920;1080\n    !record filename=OUTPUT {ENCODER}\n        {grade}\n            {source}\n")
}

struct Bench<'a> {
    folder: &'a Path,
    all_met: bool,
}

impl Bench<'_> {
    fn command(&self, line: &str) -> Command {
        let mut command = Command::new("sh");
        command
            .args(["-c", &format!("exec {line}")])
            .env("FRAGLOOM", FRAGLOOM)
            .current_dir(self.folder)
            .stdin(Stdio::null());
        command
    }

    fn seconds(&self, line: &str) -> f64 {
        let began = Instant::now();
        assert!(self.command(line).status().unwrap().success(), "{line}");
        began.elapsed().as_secs_f64()
    }

    /// The best time of each command, taking turns.
    fn race<const N: usize>(&self, lines: [String; N]) -> [f64; N] {
        (0..ROUNDS)
            .fold([f64::MAX; N], |best, _| std::array::from_fn(|index| best[index].min(self.seconds(&lines[index]))))
    }

    fn judge(&mut self, what: &str, ratio: f64, bar: std::ops::RangeInclusive<f64>) {
        let is_met = bar.contains(&ratio);
        println!("{what}: {ratio:.2}x{}", if is_met { String::new() } else { format!(", outside {bar:?}") });
        self.all_met &= is_met;
    }

    fn overlap(&mut self) {
        let cores = std::thread::available_parallelism().unwrap().get();
        let export = format!("\"$FRAGLOOM\" render lights.fl -q -D OUTPUT= --fps {FPS} --frames 0..{FRAMES}");
        let draw = format!(
            "\"$FRAGLOOM\" lights.fl -q -D OUTPUT= --offscreen --lockstep --fps {FPS} --runtime {}",
            FRAMES / FPS
        );
        let raw = format!("-v error -y -f rawvideo -s 1920x1080 -framerate {FPS}");
        self.seconds(&format!("{export} -o - | ffmpeg {raw} -pix_fmt rgba -i - -pix_fmt yuv420p frames.yuv"));
        let encode = format!("ffmpeg {raw} -pix_fmt yuv420p -i frames.yuv {ENCODER_ARGUMENTS} alone.mp4");
        let export = format!("{export} -E crf=23 -E preset=veryfast -o out.mp4");
        let report =
            |[draw, encode, export]: [f64; 3]| format!("draw {draw:.2} s, encode {encode:.2} s, export {export:.2} s");

        let times @ [drawing, encoding, both] =
            self.race([&draw, &encode, &export].map(|line| format!("taskset -c 0,1 {line}")));
        self.judge(
            &format!("two shared cores, {}; of their sum", report(times)),
            both / (drawing + encoding),
            0.0..=1.1,
        );

        let [first, second] =
            [0..cores / 2, cores / 2..cores].map(|half| format!("taskset -c {}-{}", half.start, half.end - 1));
        let script = format!("#!/bin/sh\nPATH=${{PATH#*:}} exec {second} ffmpeg \"$@\"\n");
        std::fs::write(self.folder.join("pinned"), script).unwrap();
        self.seconds("install -D pinned bin/ffmpeg");
        let apart = [
            format!("{first} {draw}"),
            format!("{second} {encode}"),
            format!("env PATH=\"$PWD/bin:$PATH\" {first} {export}"),
        ];
        let times @ [drawing, encoding, both] = self.race(apart);
        self.judge(&format!("own cores, {}; of the slower", report(times)), both / drawing.max(encoding), 0.0..=1.15);
    }

    fn against_flitter(&mut self) {
        let Ok(flitter) = std::env::var("FLITTER") else {
            return println!("Flitter: not timed, as FLITTER is not set");
        };
        self.seconds(&format!(
            "ffmpeg -v error -f lavfi -i testsrc2=s=1920x1080:r={FPS}:d=2 -preset veryfast clip.mp4"
        ));
        let run = |program: &str, frames: u32| {
            let runtime = f64::from(frames) / f64::from(FPS);
            format!(
                "{program} clip.fl --quiet --offscreen --lockstep --fps {FPS} --runtime {runtime} --define OUTPUT=out.mp4"
            )
        };
        // The difference between a long run and a short one leaves out the time to start.
        let (long, short) = (FRAMES / 2, 2);
        let times = self.race([
            run(&flitter, long),
            run(&flitter, short),
            run("\"$FRAGLOOM\"", long),
            run("\"$FRAGLOOM\"", short),
        ]);
        let [theirs, ours] =
            [times[0] - times[1], times[2] - times[3]].map(|time| time * 1e3 / f64::from(long - short));
        self.judge(
            &format!("a graded clip, Flitter {theirs:.0} ms a frame, fragloom {ours:.0} ms"),
            theirs / ours,
            3.0..=f64::MAX,
        );
    }

    fn memory(&mut self) {
        let [short, long] = [1_000, 10_000].map(|frames| {
            let sources = "-f lavfi -i testsrc2=s=160x90:r=50 -f lavfi -i sine";
            self.seconds(&format!("ffmpeg -v error -y {sources} -t {} -preset ultrafast small.mp4", frames / 50));
            self.peak_megabytes("\"$FRAGLOOM\" render copy.glsl -q -i small.mp4 -E preset=ultrafast -o out.mp4")
        });
        self.judge(
            &format!("peak memory, 1,000 frames {short:.1} MB, 10,000 frames {long:.1} MB"),
            long / short,
            0.0..=1.1,
        );
    }

    fn peak_megabytes(&self, line: &str) -> f64 {
        let (mut child, mut peak) = (self.command(line).spawn().unwrap(), 0.0);
        while child.try_wait().unwrap().is_none() {
            let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
            let kilobytes =
                status.split_once("VmHWM:").and_then(|(_, rest)| rest.split_whitespace().next()?.parse().ok());
            peak = kilobytes.unwrap_or(peak);
            std::thread::sleep(Duration::from_millis(10));
        }
        assert!(child.wait().unwrap().success(), "{line}");
        peak * 1024.0 / 1e6
    }
}

fn main() -> ExitCode {
    let folder = tempfile::tempdir().unwrap();
    let files = [
        ("lights.glsl", LIGHTS.to_owned()),
        ("copy.glsl", "void mainImage(out vec4 o, vec2 p) { o = texture(iChannel0, p / iResolution.xy); }".to_owned()),
        ("lights.fl", graded("!shader filename='lights.glsl'")),
        ("clip.fl", graded("!video filename='clip.mp4' position=time")),
    ];
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());

    let picked: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let mut bench = Bench { folder: folder.path(), all_met: true };
    let parts =
        [("overlap", Bench::overlap as fn(&mut _)), ("flitter", Bench::against_flitter), ("memory", Bench::memory)];
    for (name, part) in parts {
        if picked.is_empty() || picked.iter().any(|word| word == name) {
            part(&mut bench);
        }
    }
    if bench.all_met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
