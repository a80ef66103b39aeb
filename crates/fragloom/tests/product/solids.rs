//! Solid geometry and distance fields in a `!canvas3d`. Their meshes are tested in the crate that makes them.

use crate::meshes::{BLACK, GREEN, RED, WHITE, across, at, draw, folder, scene};
use crate::support::{Show, decibels};

/// The same tree gives the same outline as a solid and as a field.
#[track_caller]
fn assert_across(lines: &[&str], expected: [[u8; 3]; 3]) {
    for outer in ["!union", "!sdf max=2 resolution=0.1"] {
        let text = format!("{outer}\n   {}", lines.join("\n   "));
        assert_eq!(across(&draw("emissive=1", &[&text])), expected, "{outer}");
    }
}

#[test]
fn each_operation_keeps_its_own_part() {
    let (long, ball) = (" !box size=3;1;0.2", " !sphere size=0.6");
    assert_across(&["!difference", long, ball], [WHITE, BLACK, WHITE]);
    assert_across(&["!difference", ball, ball], [BLACK; 3]);
    assert_across(&["!intersect", long, ball], [BLACK, WHITE, BLACK]);
    assert_across(&["!transform translate=1;0;0", ball, " !cone position=-2;0;0 size=0.6"], [WHITE, BLACK, WHITE]);
    assert_across(&["!trim origin=0.5;0;0 normal=1;0;0", long], [WHITE, WHITE, BLACK]);
    let mirrored = ["!transform scale=-1;1;1", " !slice origin=0.5;0;0 normal=1;0;0", "  !box size=3;1;0.2"];
    assert_across(&mirrored, [BLACK, WHITE, WHITE]);
    let pyramid = " !model vertices=-2;-2;-1;2;-2;-1;0;2;-1;0;0;1 size=0.4;1;1";
    assert_across(&["!difference", long, pyramid], [WHITE, BLACK, WHITE]);
}

#[test]
fn a_hole_that_is_just_as_long_as_its_wall_is_thick_goes_through() {
    for drill in ["rotation=0.25;0;0", "start=0;-0.5;0 end=0;0.5;0"] {
        let lines = ["!difference rotation=0.25;0;0", " !box size=3;1;3", &format!(" !cylinder {drill} segments=16")];
        let picture = draw("emissive=1", &lines);
        assert_eq!([at(&picture, 0.3, 0.3), at(&picture, 1.3, 0.0)], [BLACK, WHITE]);
    }
}

#[test]
fn a_field_blends_mixes_and_calls_the_scenes_functions() {
    let pair = |blend: &str| {
        let (head, ball) =
            (format!("!sdf max=2 resolution=0.1 {blend}"), |x| format!(" !sphere size=0.7 position={x};0;0"));
        at(&draw("emissive=1", &[&head, &ball(-1), &ball(1)]), 0.0, 0.0)
    };
    assert_eq!(
        ["", "smooth=1", "smooth=1.6", "fillet=1.5", "chamfer=0.9"].map(pair),
        [BLACK, BLACK, WHITE, WHITE, WHITE]
    );
    let mixed = |weights: &str| {
        let lines = [
            "!sdf max=2 resolution=0.1",
            &format!(" !mix weights={weights}"),
            "  !sphere size=0.5",
            "  !sphere size=1.9",
        ];
        at(&draw("emissive=1", &lines), 1.0, 0.0)
    };
    assert_eq!(["1", "3;1"].map(mixed), [WHITE, BLACK]);
    let ring = "function=func(p) hypot(hypot(p[..2])-1, p[2])-0.3";
    assert_eq!(across(&draw("emissive=1", &[&format!("!sdf max=2 resolution=0.1 {ring}")])), [WHITE, BLACK, WHITE]);
    assert_across(&["!trim normal=1;0;0", &format!(" !sdf max=2 resolution=0.1 {ring}")], [WHITE, BLACK, BLACK]);
}

#[test]
fn a_field_follows_the_clock_and_skipping_space_changes_nothing() {
    let field = "!sdf max=2 resolution=0.1 color=1 function=func(p) hypot(p)-0.5-beat+0.2*noise(:n, p[0]*2, p[1]*2)";
    let scene = scene("", &["!light color=1 direction=-1", field]);
    let [mut fast, mut plain] = [false, true].map(|plain| Show::new(&scene, plain));
    let frames = [0, 1].map(|_| fast.linear());
    assert!(frames[0] != frames[1]);
    assert!(frames == [0, 1].map(|_| plain.linear()));
}

#[test]
fn a_solid_has_sharp_edges_and_no_texture_coordinates_until_it_is_given_them() {
    let lit = |lines: &[&str]| draw("color=1", &[&["!light color=1 direction=-1;-2;-3"], lines].concat());
    let whole = lit(&["!cylinder rotation=0.1;0.1;0"]);
    let joined = |more: &str| lit(&[&format!("!union rotation=0.1;0.1;0 {more}"), " !cylinder", " !box size=0.5"]);
    assert!(decibels(&whole, &joined("")) > 45.0);
    assert!(decibels(&whole, &joined("snap_edges=0.5")) < 35.0);

    let textured = |lines: &[&str]| {
        let halves = "!offscreen id=:halves size=2;1\n !canvas\n  !rect size=1 color=1;0;0 fill=true\n !canvas\n  \
            !rect point=1;0 size=1 color=0;1;0 fill=true\n";
        let picture = folder(&format!("{halves}{}", scene("emissive_id=:halves", lines))).render("a.fl");
        [-1.2, 1.2].map(|x| at(&picture, x, 0.0))
    };
    let slab = " !box size=3 uv_map=:repeat";
    assert_eq!(textured(&["!union", slab]), [RED, GREEN]);
    assert_eq!(textured(&["!union", slab, " !box"]), [RED, RED]);
    assert_eq!(textured(&["!union uv_remap=:plane", slab, " !box"]), [RED, GREEN]);
}

#[test]
fn a_class_draws_a_solid() {
    let lines = ["!difference shader='a.lisp' class=:painted", " !box size=3", " !box size=1;1;4"];
    assert_eq!(across(&draw("", &lines)), [GREEN, BLACK, GREEN]);
}

#[test]
fn mistakes_are_reported_at_their_line() {
    let errors = [
        "!union << !spere",
        "!sdf function=1",
        "!sdf function=func(p) chr(p[0]-9)",
        "!sdf resolution=1m << !box",
        "!sdf resolution=2m function=func(p) tan(p[0])",
        "!union << (!sphere segments=256 position=i) for i in ..200",
        "func cut(n)\n   (!trim normal=1;n;0 << cut(n-1)) if n else !box\n  cut(300)",
    ];
    let errors = errors.map(|line| folder(&scene("", &[line])).error("render a.fl -o a.png"));
    let doubtful = [
        "!teapot",
        "!mix << !box",
        "!trim << !box",
        "!union << !material << !box",
        "!intersect << (!box);(!box position=2)",
        "!sdf function=func(p) p",
        "!union << (!box);(!model filename='a.obj')",
    ];
    insta::assert_snapshot!(errors.concat() + &folder(&scene("", &doubtful)).exits(0, "check a.fl").1);
}
