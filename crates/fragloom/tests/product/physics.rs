//! `!physics`, as scenes see it through state. The laws themselves are tested in its own crate.

use fragloom::{Document, Engine, Files, Options, Pace, Session};

use crate::support::Folder;

const EVERY_FORCE: &str = "
!physics state=:s dimensions=3 resolution=1/40 speed_of_light=9
    !anchor id=:sun position=0;0;sin(time/9) mass=40 radius=1
    for i in ..12
        !particle id=i position=(uniform(:p;i)[..3]-0.5)*12 velocity=normal(:v;i)[..3] radius=0.4+i/12 mass=1+i/4 charge=i%3-1
    !distance from=0 to=:sun min=2 max=4 power=1.5 strength=0.5
    !gravity strength=0.3
    !electrostatic strength=2 max_distance=6
    !collision strength=8 power=2
    !drag strength=0.05 flow=1;0;0
    !random strength=0.3
    !barrier position=0;-7;0 normal=0.1;1;0 restitution=0.7 min=2.5 strength=3
    !group
        !adhesion strength=3 overlap=0.3
        !buoyancy density=0.8
        !constant force=0.2;0;0 acceleration=0;-6;0
        !random strength=0.6
        for i in 12..16
            !particle id=i position=i-14;-3;i/9 radius=0.8 force=0;0;time/9
        !distance from=12 to=15 fixed=2
debug($(:s;0);$(:s;7);$(:s;13)) if frame in (32;128)";

/// What Flitter gives for that, at commit 29d5601.
const IN_FLITTER: [[f64; 9]; 2] = [
    [1.11869272, -1.49108993, 2.79721126, 2.65817883, -1.31233083, -0.16938785, 0.399200048, -4.61492908, -0.364551695],
    [1.27877109, -2.18622707, -0.401688153, -3.70024937, 0.650800193, 2.03272441, 12.7052832, -7.25607356, -4.46071639],
];

fn folder(scene: &str) -> Folder {
    Folder::with(&[("a.fl", &format!("{scene}\n!window size=4\n"))])
}

fn printed(scene: &str, fps: u32, seconds: f64) -> Vec<String> {
    let printed = folder(scene).run(&format!("a.fl --quiet --offscreen --lockstep --fps {fps} --runtime {seconds}"));
    printed.lines().map(String::from).collect()
}

#[test]
fn particles_follow_flitters_trajectories() {
    let lines = printed(EVERY_FORCE, 16, 8.1);
    assert_eq!(lines.len(), IN_FLITTER.len());
    for (line, expected) in lines.iter().zip(IN_FLITTER) {
        let own: Vec<f64> = line.split(';').map(|number| number.parse().unwrap()).collect();
        assert!(
            own.len() == 9 && own.iter().zip(expected).all(|(own, expected)| (own - expected).abs() < 1e-6),
            "{line}"
        );
    }
}

#[test]
fn state_has_the_clock_and_a_new_run_starts_again() {
    let scene = "!physics state=:s dimensions=1 time=10+2*time run=frame/3\n !particle id=:a position=5 velocity=2\n\
        debug(($:s;$(:s;:last);$(:s;:clock);$(:s;:run);$(:s;:iteration);$(:s;:a);$(:s;:a;:velocity)))";
    let expected = ["null", "10;10;0;0;0", "10;11;1;0;1;7;2", "10;12;2;0;2;9;2", "13;13;1;1;0;7;2", "13;14;2;1;1;9;2"];
    assert_eq!(printed(scene, 2, 3.0), expected);
}

#[test]
fn a_particle_that_leaves_is_forgotten_and_an_anchor_follows_the_scene() {
    let scene = "!physics state=:s dimensions=2\n (!particle id='a';1;2;3 velocity=1;0) if frame != 3\n \
        !anchor id=:b position=frame\n !constant force=0;1\n\
        debug(($(:s;'a';1;2;3) or 'gone');$(:s;:b);$(:s;:b;:velocity)) if frame > 2";
    assert_eq!(printed(scene, 1, 6.0), ["2;3;2;2;0;0", "'gone';3;3;0;0", "1;1;4;4;0;0"]);
}

#[test]
fn a_particle_whose_force_is_not_a_number_coasts() {
    let scene =
        "!physics state=:s dimensions=1\n !particle id=0 velocity=3 force=1/(frame-1)\ndebug($(:s;0)) if frame > 1";
    assert_eq!(printed(scene, 1, 4.0), ["3", "7"]);
}

#[test]
fn a_later_frame_is_that_of_a_whole_run_on_any_number_of_threads() {
    let scene = "!physics state=:s dimensions=2\n for i in ..700\n  \
        !particle id=i radius=1 position=uniform(i)[..2]*40\n !collision strength=50\n !random\n\
        debug(sum($(:s;i)**2 for i in ..700)*1M%1) if frame == 5";
    let folder = folder(scene);
    let alone = folder.command("render a.fl --fps 8 --frame 5 -o a.png").env("RAYON_NUM_THREADS", "1").output();
    let alone = String::from_utf8(alone.unwrap().stderr).unwrap();
    assert_eq!(alone.lines().next(), Some(&*printed(scene, 8, 0.75)[0]));
}

#[test]
fn a_live_run_slows_down_rather_than_take_many_steps() {
    let clock_after_a_frame = |pace: Pace| {
        let scene = "!physics state=:s dimensions=1 time=frame resolution=1/8\n!window size=4 clock=$(:s;:clock)";
        let options = Options { files: Files::default().with_file("a.fl", scene), ..Options::default() };
        let document = Document::open("a.fl".as_ref(), &options).unwrap();
        let (clock, engine) = (document.clock(Some(1000.0)), Engine::new(&Default::default()).unwrap());
        let mut session = Session::new(engine, document, clock, pace);
        (0..2).for_each(|_| drop(session.step(&fragloom::Wanted::default()).unwrap()));
        session.advance(session.transport.wait());
        session.build().unwrap().nodes[1].get("clock").unwrap().to_string()
    };
    assert_eq!([Pace::Stepped, Pace::Live].map(clock_after_a_frame), ["1", "0.125"]);
}

#[test]
fn mistakes_are_reported_at_their_line() {
    let system = |lines: &str| folder(&format!("!physics state=:s dimensions=2 {lines}"));
    let errors = [
        "dimensions=null",
        "dimensions=0",
        "resolution=0",
        "resolution=1n",
        "\n !colision",
        "\n !particle id=0 mass=nan",
        "resolution=10u\n !gravity\n for i in ..3000\n  !particle id=i",
    ];
    let errors = errors.map(|lines| system(lines).error("render a.fl --frame 1 -o a.png"));
    let doubtful = "\n !particle\n !particle id=1 position=1;2;3\n !anchor id=1 velocity=1\n !distance from=1 to=2\n \
        !barrier\n !wormhole";
    insta::assert_snapshot!(errors.concat() + &system(doubtful).exits(0, "check a.fl").1);
}

#[test]
fn lasers_and_dmx_are_warnings_and_the_picture_is_drawn() {
    let scene = "!laser driver=:cube\n !group << !ellipse radius=1\n!dmx driver=:entec\n!window size=4\n !canvas color=1\n  \
        !rect size=4 fill=true";
    let folder = Folder::with(&[("a.fl", scene)]);
    let (_, said) = folder.exits(0, "render a.fl -o a.png");
    assert!(said.contains("warning: `!laser` is left out") && said.contains("warning: `!dmx` is left out"), "{said}");
    assert_eq!(folder.picture("a.png")[(1, 1)].0, [255; 4]);
}
