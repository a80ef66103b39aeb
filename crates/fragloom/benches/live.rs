//! The live window under Xvfb: the time from a save to its picture, frames while the sandbox works, idling, and a long soak.
//!
//! `cargo bench -p fragloom --bench live [-- saves|sandbox|idle|soak]`. It exits with 1 if a target is missed.

mod parts;
// These are the tests' own tools, of which this uses a part.
#[allow(dead_code)]
#[path = "../tests/product/support.rs"]
mod support;
#[allow(dead_code)]
#[path = "../tests/product/live"]
mod live {
    pub mod running;
    pub mod window {
        pub mod soak;
        pub mod stage;
    }
}

use std::fmt::Write;
use std::process::ExitCode;
use std::time::{Duration, Instant, SystemTime};
use std::{fs, thread};

use fragloom::{Document, Encoding, Engine, EngineOptions, Files, Options};
use live::window::soak::{Soak, WARM_UP};
use live::window::stage::Stage;

const PROBE: [u64; 2] = [300, 100];

/// A shader of about `3 * functions` lines that no cache has seen. Red is `mark`, and green counts frames.
fn shader(functions: usize, mark: u8) -> String {
    let unique = f64::from(SystemTime::UNIX_EPOCH.elapsed().unwrap().subsec_micros()) / 1e6;
    let (mut text, mut calls) = (String::new(), String::new());
    for index in 0..functions {
        let body = format!("return abs(p.yx * {unique:.6} + vec2({index}., iTime)) - fract(p * 1.{index});");
        writeln!(text, "vec2 fold{index}(vec2 p) {{\n    {body} }}").unwrap();
        writeln!(calls, "    p = fold{index}(p);").unwrap();
    }
    let colour = format!("vec4({mark}. / 255., float(iFrame % 256) / 255., fract(p.x), 1)");
    format!("{text}void mainImage(out vec4 c, vec2 p) {{\n{calls}    c = {colour};\n}}\n")
}

/// How long the driver takes to compile a shader and draw a few pixels with it.
fn driver_time(engine: &mut Engine, text: String) -> Duration {
    let options =
        Options { files: Files::default().with_file("a.glsl", text), size: Some([8, 8]), ..Options::default() };
    let mut document = Document::open("a.glsl".as_ref(), &options).unwrap();
    let moment = document.clock(None).at(0);
    engine.reset();
    engine.explain(&mut document, &moment).unwrap();
    let began = Instant::now();
    engine.picture(&mut document, &moment, Encoding::default()).unwrap();
    began.elapsed()
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}

fn start(line: &str) -> Stage {
    let stage = Stage::new(&[("a.glsl", shader(1, 255))], line);
    stage.wait(|| stage.pixel(PROBE), |[mark, ..]| *mark == 255);
    stage
}

fn saves() -> bool {
    let (stage, mut engine) = (start("a.glsl"), Engine::new(&EngineOptions::default()).unwrap());
    let round = |mark| {
        let compile = driver_time(&mut engine, shader(33, mark));
        let began = Instant::now();
        stage.save("a.glsl", shader(33, mark));
        stage.wait(|| stage.pixel(PROBE), |[shown, ..]| *shown == mark);
        (began.elapsed(), compile)
    };
    let (whole, compile) = (1..=31).map(round).unzip();
    let [whole, compile] = [whole, compile].map(median);
    println!("save to picture, 102 lines at 1280x720: median {whole:.0?}; the driver's own compile, {compile:.0?}");
    whole < compile + Duration::from_millis(100)
}

/// Says how frames came until `is_over`, and gives the longest wait for one as a part of the whole time.
fn frames_until(name: &str, stage: &Stage, is_over: impl Fn() -> bool) -> f64 {
    let (began, mut gaps) = (Instant::now(), Vec::new());
    let mut last = (stage.pixel(PROBE), began);
    while !is_over() {
        thread::sleep(Duration::from_millis(1));
        let now = (stage.pixel(PROBE), Instant::now());
        if now.0[1] != last.0[1] {
            gaps.push(now.1 - std::mem::replace(&mut last, now).1);
        }
    }
    let (whole, longest) = (began.elapsed(), gaps.iter().copied().fold(last.1.elapsed(), Duration::max));
    println!("{name}: {} frames in {whole:.1?}, at most {longest:.0?} apart", gaps.len());
    longest.div_duration_f64(whole)
}

fn sandbox() -> bool {
    let stage = start("a.glsl --size 640x360 --frame-limit 3");
    stage.save("a.glsl", "void mainImage(out vec4 c, vec2 p) { c = p.xyxy; while (c.x < 1e9) c = sin(c + iTime); }");
    let endless = frames_until("an endless shader is tried", &stage, || stage.log().contains("longer than the limit"));
    stage.save("a.glsl", shader(1000, 1));
    let slow = frames_until("a slow shader compiles", &stage, || stage.pixel(PROBE)[0] == 1);
    endless.max(slow) < 0.25
}

/// The part of a core that a run and its children use.
fn load(stage: &Stage) -> f64 {
    let used = || {
        let processes = stage.children().into_iter().chain([stage.child.id()]);
        let threads = processes.flat_map(|process| fs::read_dir(format!("/proc/{process}/task")).unwrap().flatten());
        let times = threads.flat_map(|thread| fs::read_to_string(thread.path().join("schedstat")));
        Duration::from_nanos(times.map(|line| line.split(' ').next().unwrap().parse::<u64>().unwrap()).sum())
    };
    thread::sleep(Duration::from_secs(2));
    let (before, began) = (used(), Instant::now());
    thread::sleep(Duration::from_secs(5));
    (used() - before).div_duration_f64(began.elapsed())
}

fn idle() -> bool {
    let stage = start("a.glsl");
    stage.focus();
    stage.xdotool("key space");
    let paused = load(&stage);
    stage.xdotool("key space");
    stage.save("a.glsl", "void mainImage(out vec4 c, vec2 p) { c = sin(p.xyxy); }");
    let shader = load(&stage);
    let scene = "!window size=1280;720\n    !bloom radius=20\n        !noise scale=0.01 z=floor(beat/1000)\n";
    let scene = load(&Stage::new(&[("a.fl", scene.to_owned())], "a.fl"));
    let [paused, shader, scene] = [paused, shader, scene].map(|load| load * 100.0);
    println!("of a core: paused {paused:.2}%, a still shader {shader:.2}%, a scene that waits for a beat {scene:.2}%");
    paused.max(shader).max(scene) < 2.0
}

fn soak() -> bool {
    let mut soak = Soak::start();
    let [before, middle, after] = [WARM_UP, 600, 1000].map(|saves| soak.run_to(saves));
    println!("no blank frame; after {WARM_UP} saves {before:?}; after 600 {middle:?}; after 1000 {after:?}");
    after.is_no_more_than(&before)
}

fn main() -> ExitCode {
    parts::run(&[("saves", saves), ("sandbox", sandbox), ("idle", idle), ("soak", soak)])
}
