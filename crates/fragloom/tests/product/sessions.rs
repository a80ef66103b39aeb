//! One loop draws every frame, so a frame has the same bytes whoever asks for it.

use std::cell::Cell;
use std::ops::ControlFlow::Continue;
use std::rc::Rc;

use fragloom::{Document, Encoding, Engine, EngineOptions, Extent, Files, Look, Options, Pace, Session, Wanted};

use crate::support::Folder;

/// Every frame leaves its mark on all later ones, through feedback and through state.
const TRAILS: &str = "%pragma fps 30\n%pragma tempo 97\n!counter state=:phase rate=2\n!window size=48;32\n    \
    !adjust exposure=0.3 << !feedback mixer=0.9 glow=0.5 rotate=0.05 scale=1.2\n        \
    !blur radius=2 << !noise scale=0.1 components=3 z=beat+($:phase or 0)\n";
const FRAME: u64 = 40;

fn trails() -> Folder {
    Folder::with(&[("a.fl", TRAILS)])
}

fn rendered(folder: &Folder, frame: u64) -> Vec<u8> {
    folder.render(&format!("a.fl --frame {frame}")).into_raw()
}

fn open(name: &str, text: &str) -> Document {
    let options = Options { files: Files::default().with_file(name, text), ..Options::default() };
    Document::open(name.as_ref(), &options).unwrap()
}

fn stepped(document: Document) -> Session {
    let clock = document.clock(None);
    Session::new(Engine::new(&EngineOptions::default()).unwrap(), document, clock, Pace::Stepped)
}

fn pixels(session: &mut Session, wanted: Wanted) -> Vec<u8> {
    let output = session.step(&Wanted { picture: Some(Look::Encoded(Encoding::default())), ..wanted }).unwrap();
    session.engine.receive(output).unwrap().to_u8()
}

#[test]
fn a_still_a_sequence_a_stepped_run_and_the_library_give_the_same_bytes() {
    let folder = trails();
    let expected = rendered(&folder, FRAME);
    folder.write("late.fl", TRAILS.replace("mixer=0.9", "mixer=(0 if frame == 20 else 0.9)"));
    assert!(folder.render(&format!("late.fl --frame {FRAME}")).into_raw() != expected, "early frames must matter");

    folder.run("render a.fl --frames 37..42 -o %d.png");
    assert!(*folder.picture("40.png") == *expected);
    std::fs::remove_file(folder.path("40.png")).unwrap();
    folder.run("render a.fl --frames 37..42 -o %d.png --resume");
    assert!(*folder.picture("40.png") == *expected);

    for file in ["'run';frame;'.png'", "'run.mp4' crf=18"] {
        folder.write("run.fl", TRAILS.replace("!adjust", &format!("!record filename={file} << !adjust")));
        folder.run("run.fl --offscreen --lockstep --runtime 1.4");
    }
    assert!(*folder.picture("run40.png") == *expected);
    folder.run("render a.fl --duration 1.4 -o a.mp4");
    let [run, render] = ["run", "a"].map(|name| folder.ffmpeg(&format!("-i {name}.mp4 -f rawvideo -")));
    assert!(run == render && run.len() == 42 * 48 * 32 * 3 / 2);

    let mut session = stepped(open("a.fl", TRAILS));
    let wanted = Wanted::picture(Look::Encoded(Encoding::default()));
    session.transport.set_paused(true, std::time::Instant::now());
    assert_eq!(session.run_up(FRAME, &wanted, &mut |_| Continue(())), Ok(Continue(())));
    assert!(pixels(&mut session, wanted) == expected);

    session.engine.reset();
    let Session { engine, document, .. } = &mut session;
    let clock = document.clock(None);
    (0..FRAME).for_each(|frame| engine.skip(document, &clock.at(frame)).unwrap());
    assert!(engine.picture(document, &clock.at(FRAME), Encoding::default()).unwrap().to_u8() == expected);
}

#[test]
#[cfg(feature = "serve")]
fn the_playgrounds_downloads_are_what_render_writes() {
    use serde_json::{Value, json};
    let (folder, limit) = (trails(), std::time::Duration::from_secs(120));
    let mut painter = fragloom::live::Worker::start(folder.command("serve --painter"), &None::<String>).unwrap();
    let mut paint = |job: Value| {
        let job = (job, folder.path("").into_os_string());
        painter.ask::<Value, Value>(&job, limit, || false, |_| limit).unwrap().unwrap().1
    };
    let (sketch, expected) = (
        json!({ "entry": "a.fl", "files": {}, "inputs": [], "samplers": [], "alpha": false }),
        rendered(&folder, FRAME),
    );

    // A PNG is the picture on the page, which is stepped to the frame here and drawn twice at each.
    let turn = |sketch: Option<&Value>, step: bool| {
        json!({
            "type": "frame", "sketch": sketch, "isFresh": sketch.is_some(), "step": step, "outline": true,
            "tunings": [], "isPlaying": false, "restart": false, "events": [], "view": { "type": "picture" },
            "marks": false, "thumbnails": [], "isTimed": false, "isProfiled": false,
        })
    };
    paint(turn(Some(&sketch), false));
    let shown = (0..FRAME).map(|_| [true, false].map(|step| paint(turn(None, step)))).fold(None, |_, last| Some(last));
    assert!(shown.unwrap().iter().all(|shown| *shown == expected));

    // A seek, back or forth, draws every frame up to its time. That may take several turns.
    for frame in [FRAME - 9, FRAME + 5, 0] {
        let mut seek = turn(None, false);
        seek["seek"] = json!(frame as f64 / 30.0);
        let shown = std::iter::once(seek).chain(std::iter::repeat(turn(None, false))).map(&mut paint);
        assert!(shown.take(1000).find(|shown| !shown.is_empty()).unwrap() == rendered(&folder, frame));
    }

    assert!(paint(json!({ "type": "still", "sketch": sketch, "tunings": [], "frame": FRAME })) == expected);
    let video =
        json!({ "type": "download", "sketch": sketch, "tunings": [], "seconds": 1.4, "fps": 30, "format": "mp4" });
    folder.run("render a.fl --duration 1.4 -o a.mp4");
    assert!(paint(video) == folder.bytes("a.mp4"));
}

#[test]
fn a_stepped_run_sees_the_same_time_and_input_whatever_its_options() {
    let scene = "%pragma tempo 97\ndebug(delta == (0 if frame == 0 else 97/60/10);$:held)\n\
                 !window size=4;4 << !key name=:a state=:held\n";
    let folder = Folder::with(&[("a.fl", scene)]);
    for options in ["", "--state s.json", "--scale 1"] {
        assert_eq!(folder.run(&format!("a.fl --offscreen --lockstep --fps 10 --runtime 3 {options}")), "1\n");
    }
}

#[test]
fn a_paused_frame_is_drawn_again_with_the_feedback_and_state_that_it_had() {
    let (mut straight, mut paused) = (stepped(open("a.fl", TRAILS)), stepped(open("a.fl", TRAILS)));
    let show = || Wanted::show(Extent::Changes);
    // Frame 0 is black, as no time has passed for the feedback to mix anything in.
    [&mut straight, &mut paused].into_iter().for_each(|session| drop(session.step(&show()).unwrap()));
    paused.transport.set_paused(true, std::time::Instant::now());
    for _ in 0..4 {
        paused.transport.step();
        let expected = pixels(&mut straight, show());
        assert!(pixels(&mut paused, show()) == expected && pixels(&mut paused, show()) == expected);
        // Another version can be shown in the pause, and leaves no trace in a frame that has been recorded.
        let good = paused.load(open("a.fl", &TRAILS.replace("radius=2", "radius=5")));
        assert!(pixels(&mut paused, show()) != expected);
        paused.load(good);
    }
}

#[test]
fn uniforms_are_still_expected_after_a_reset() {
    let shader = "uniform float gain; void mainImage(out vec4 o, vec2 p) { o = vec4(gain); }";
    let (mut session, warnings) = (stepped(open("a.glsl", shader)), Rc::new(Cell::new(0)));
    let heard = Rc::clone(&warnings);
    session.engine.on_message(move |_| heard.set(heard.get() + 1));
    session.step(&Wanted::default()).unwrap();
    assert_eq!(warnings.get(), 1);
    session.engine.expect_uniforms();
    session.engine.reset();
    session.step(&Wanted::default()).unwrap();
    assert_eq!(warnings.get(), 1);
}
