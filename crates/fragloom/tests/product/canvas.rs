//! `!canvas`: what the recorded pictures do not pin.

use image::RgbaImage;

use crate::support::Folder;

const CLEAR: [u8; 4] = [0; 4];
const WHITE: [u8; 4] = [255; 4];

/// A scene of 64 by 64 pixels with these lines in its window.
fn scene(lines: &str) -> Folder {
    let lines: String = lines.lines().map(|line| format!("    {line}\n")).collect();
    Folder::with(&[("scene.fl", &format!("!window size=64\n{lines}"))])
}

fn draw(lines: &str) -> RgbaImage {
    scene(lines).render("scene.fl --alpha")
}

fn error(lines: &str) -> String {
    scene(lines).error("render scene.fl -o out.png")
}

fn ink(picture: &RgbaImage) -> f64 {
    picture.pixels().map(|pixel| f64::from(pixel[3]) / 255.0).sum()
}

#[track_caller]
fn assert_near(picture: &RgbaImage, at: (u32, u32), expected: [u8; 4]) {
    let actual = picture[at].0;
    assert!(actual.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 2), "{actual:?} at {at:?}, not {expected:?}");
}

#[test]
fn a_shape_that_overlaps_itself_is_blended_once() {
    for shape in [
        "!line points=8;8;56;56;56;8;8;56 stroke=true",
        "!line points=8;8;56;8;56;56;8;56;8;8;56;8;32;60 fill=true",
        "!rect point=16 size=32 fill=true stroke=true",
        "!ellipse point=32 radius=20 fill=true stroke=true",
    ] {
        let picture = draw(&format!("!canvas color=1;1;1;0.5 stroke_width=10\n  {shape}"));
        assert_near(&picture, (32, 32), [255, 255, 255, 128]);
        assert!(picture.pixels().all(|pixel| pixel[3] <= 128), "{shape}");
    }
}

#[test]
fn shapes_cover_their_area_whether_or_not_a_clip_takes_them_off_the_fast_path() {
    use std::f64::consts::PI;
    for (shape, area) in [
        ("!ellipse point=30.3 radius=0.6 fill=true", PI * 0.36),
        ("!ellipse point=30.3 radius=26 fill=true", PI * 676.0),
        ("!ellipse point=30.3 radius=26;3 fill=true", PI * 78.0),
        ("!ellipse point=30.3 radius=10 stroke=true stroke_width=0.25", PI * 5.0),
        ("!rect point=10.25 size=0.5;30 fill=true", 15.0),
        ("!line points=10;10;40;50 stroke=true", 50.0),
        ("!line points=10;10;40;50 stroke=true stroke_width=6 stroke_cap=:round", 300.0 + PI * 9.0),
        ("!line points=10;10;40;50 stroke=true stroke_width=6 stroke_cap=:square", 336.0),
        ("!line points=30;30;30;30 stroke=true stroke_width=10 stroke_cap=:round", PI * 25.0),
        ("!dash intervals=0;20\n  !line points=10;30;55;30 stroke=true stroke_width=10 stroke_cap=:round", PI * 75.0),
    ] {
        for clip in ["", "  !ellipse radius=200\n  !clip\n"] {
            let covered = ink(&draw(&format!("!canvas color=1\n{clip}  {shape}")));
            assert!((covered - area).abs() < 0.1 + 0.015 * area, "{clip}{shape} covers {covered}, not {area}");
        }
    }
}

#[test]
fn a_soft_edge_keeps_its_colour_in_a_file_with_alpha() {
    let picture = draw("!canvas color=1\n  !blur radius=4\n  !rect point=16 size=32 fill=true");
    assert!((138..=142).contains(&picture[(16, 32)][3]));
    assert!(picture.pixels().filter(|pixel| pixel[3] > 8).all(|pixel| pixel[0] >= 254));
    assert_near(&picture, (1, 32), CLEAR);
}

#[test]
fn only_a_linear_canvas_of_16_bits_keeps_bright_colours() {
    let dimmed = |canvas: &str| {
        let shape = "!rect size=64 fill=true color=2";
        draw(&format!("!adjust exposure=-3\n  !canvas composite=:add {canvas}\n    {shape}\n    {shape}"))
    };
    assert_near(&dimmed("linear=true colorbits=16"), (9, 9), [188, 188, 188, 255]);
    assert_near(&dimmed("linear=true"), (9, 9), [99, 99, 99, 255]);
    assert_near(&dimmed("colorbits=16"), (9, 9), [99, 99, 99, 255]);
}

#[test]
fn a_mode_that_reads_the_canvas_sees_each_earlier_shape() {
    let picture = draw("!canvas color=1 composite=:difference\n  for i in ..3\n    !rect point=i*10 size=40 fill=true");
    assert_eq!([5, 15, 25, 45, 55].map(|at| picture[(at, at)][0]), [255, 0, 255, 0, 255]);
}

#[test]
fn a_clip_ends_with_its_group_and_a_layers_with_the_layer() {
    let picture = draw(
        "!canvas color=1\n  !group\n    !rect size=8\n    !clip\n  !layer size=16 alpha=0.5\n    !rect size=64 fill=true\n  \
         !rect point=32 size=8 fill=true",
    );
    assert_near(&picture, (12, 12), [255, 255, 255, 128]);
    assert_near(&picture, (20, 20), CLEAR);
    assert_near(&picture, (36, 36), WHITE);
}

#[test]
fn arcs_to_a_point_go_the_way_that_is_asked() {
    let half_disc = |way: &str| {
        draw(&format!("!canvas color=1\n  !move_to point=12;32\n  !arc_to point=52;32 radius=20 {way}\n  !fill"))
    };
    assert_eq!([22, 42].map(|y| half_disc("")[(32, y)].0), [WHITE, CLEAR]);
    assert_eq!([22, 42].map(|y| half_disc("ccw=true")[(32, y)].0), [CLEAR, WHITE]);
}

#[test]
fn a_path_matrix_moves_the_path_and_keeps_the_strokes_width() {
    let picture = draw(
        "!canvas color=1\n  !path_matrix scale=4 translate=0;10\n  !line points=0;5;10;5 stroke=true stroke_width=2",
    );
    assert_near(&picture, (38, 30), WHITE);
    assert!((ink(&picture) - 80.0).abs() < 0.1);
}

#[test]
fn a_paint_under_a_filter_is_everywhere() {
    let picture = draw(
        "!canvas\n  !blend mode=:dest_out\n    !paint color=0;1;0\n    !source\n  !rect point=24 size=16 fill=true",
    );
    assert_near(&picture, (2, 60), [0, 255, 0, 255]);
    assert_near(&picture, (32, 32), CLEAR);
}

#[test]
fn dither_breaks_up_bands_and_keeps_the_mean() {
    let grey =
        |dither: bool| draw(&format!("!canvas dither={dither}\n  !color color=100.25/255\n  !rect size=64 fill=true"));
    let total = |picture: RgbaImage| picture.pixels().map(|pixel| u32::from(pixel[0])).sum::<u32>();
    assert_eq!([false, true].map(grey).map(total), [100 * 4096, 100 * 4096 + 1024]);
}

#[test]
fn a_canvas_follows_the_node_that_it_shows_though_its_own_nodes_are_still() {
    let folder = scene(
        "!canvas id=:lamp hidden=true\n  !rect size=64 fill=true color=frame/5\n!canvas\n  !image image_id=:lamp",
    );
    assert_eq!(folder.render("scene.fl --frame 2")[(5, 5)][0], 102);
}

#[test]
fn ten_thousand_shapes_are_one_draw() {
    let folder = scene(
        "!canvas\n  for i in ..5000\n    !ellipse point=i%64 radius=3 color=i/5000 fill=true\n    !rect point=i%64 size=3 fill=true",
    );
    let plan = folder.run("explain scene.fl");
    assert!(plan.contains("canvas, 20000 triangles in 1 call\n"), "{plan}");
}

#[test]
fn huge_shapes_are_drawn_where_they_show() {
    let picture = draw(
        "!canvas color=1\n  !ellipse point=32+1e9;0 radius=1e9 fill=true\n  !line points=-1e12;8;1e12;8 stroke=true stroke_width=4",
    );
    assert_eq!([(30, 40), (34, 40), (4, 8)].map(|at| picture[at].0), [CLEAR, WHITE, WHITE]);
}

#[test]
fn shapes_that_have_no_size_draw_nothing_and_do_no_harm() {
    let shapes = "!line points=5 stroke=true\n!line points=5;5 close=true curve=1 fill=true\n!ellipse radius=0 fill=true\n\
        !rect size=0 radius=3 fill=true\n!text text=' '\n!text text='a' font_size=0\n!layer size=0\n!close\n!fill\n!stroke\n\
        !arc radius=0 sweep=1\n!arc_to point=0 radius=0\n!fill\n!group scale=0\n  !text text='a'\n  !rect size=9 fill=true";
    let shapes: String = shapes.lines().map(|line| format!("    {line}\n")).collect();
    let changes = [
        "!paint",
        "!dash intervals=0;1",
        "!round_corners radius=2",
        "!jitter length=1 deviation=1",
        "!blur radius=1e9",
    ];
    let groups: String = changes.iter().map(|change| format!("  !group\n    {change}\n{shapes}")).collect();
    assert_eq!(ink(&draw(&format!("!canvas color=1\n{groups}"))), 0.0);
}

#[test]
fn limits_are_named() {
    for (lines, message) in [
        ("!dash intervals=1e-9;1e-9\n  !rect size=9 stroke=true", "more than the limit of 1000000 pieces"),
        ("!jitter length=1e-9 deviation=1\n  !rect size=9 fill=true", "more than the limit of 1000000 pieces"),
        (
            &format!("!group shader={TINT}\n    !line points=64*uniform(:p)[..2000] fill=true"),
            "limit of 65535 corners and crossings",
        ),
        ("!ellipse radius=1e300 stroke=true", "beyond the limit of 1e15 from the origin"),
        ("!line points=..4000004 stroke=true", "this stroke has more than the limit of 2000000 pieces"),
        ("!group scale=1e200 << !group scale=1e200 << !rect size=0 stroke=true", "beyond the limit of 1e15"),
        ("for i in ..100001\n    !layer size=1", "limit of 100000 layers and filtered shapes"),
        ("!text text=('a' for i in ..100001)", "longer than the limit of 100000 characters"),
        ("!gradient radius=9\n    for i in ..400\n      !stop", "more than the limit of 300 stops"),
    ] {
        let printed = error(&format!("!canvas\n  {lines}"));
        assert!(printed.contains(message) && printed.contains("--> scene.fl:"), "{printed}");
    }
}

#[test]
fn deep_trees_are_drawn_or_refused() {
    let nest = |node: &str| {
        let text = format!(
            "func nest(n)\n  {node}\n    if n\n      nest(n-1)\n    else\n      !rect size=8 fill=true color=1\n"
        );
        Folder::with(&[("scene.fl", &format!("{text}!window size=16\n  !canvas\n    nest(3000)\n"))])
    };
    assert_eq!(nest("!group").render("scene.fl")[(4, 4)].0, WHITE);
    for node in ["!blur radius=1", "!round_corners radius=1"] {
        assert!(nest(node).error("check scene.fl").contains("nested beyond the limit of 64"));
    }
    let paints = format!("!canvas\n  {}!color", "!blend << ".repeat(65));
    assert!(error(&paints).contains("paints, filters or path effects are nested beyond the limit of 64"));
}

#[test]
fn mistakes_point_at_their_node() {
    assert_eq!(
        error("!canvas\n  !elipse radius=4").trim_end(),
        "error: there is no node `!elipse` in a `!canvas`\n --> scene.fl:3:7\n  |\n3 |       !elipse radius=4\n  |       ^^^^^^^\n  \
         |\n  = help: did you mean `ellipse`?"
    );
    assert!(error("!canvas\n  !bloom").contains("draw it with `!image image_id=`"));
    assert!(
        error("!canvas\n  !blur radius=3\n    !rect size=3")
            .contains("`!rect` cannot go under `!blur`, which takes one filter")
    );
    let (_, warnings) =
        scene("!canvas\n  !rect size=4 colour=1\n  !fill color=1;2\n  !text text='a' font_family='Nonesuch'")
            .exits(0, "render scene.fl -o out.png");
    for warning in ["did you mean `color`?", "`color` takes 1, 3 or 4 numbers", "the font `Nonesuch` is not installed"]
    {
        assert!(warnings.contains(warning), "{warnings}");
    }
}

const TINT: &str = "'extern number scale; vec4 effect(vec4 c, Image t, vec2 uv, vec2 at) { return Texel(t, uv) * c * vec4(scale, at / 64.0, 1.0); }'";

#[test]
fn a_love_shader_gives_the_same_colours_wherever_its_group_is() {
    let group = |indent: &str| {
        format!("{indent}!group shader={TINT} scale=0.5 color=1\n{indent}  !rect point=16 size=16 fill=true")
    };
    for lines in [
        format!("!canvas\n{}", group("  ")),
        format!("!canvas linear=true colorbits=16\n{}", group("  ")),
        format!("!canvas\n  !ellipse point=24 radius=20\n  !clip\n{}", group("  ")),
        format!("!canvas\n  !layer origin=10 size=30\n{}", group("    ")),
        format!("!canvas\n  !offset offset=0\n{}", group("  ")),
        format!("!canvas composite=:lighten\n{}", group("  ")),
    ] {
        let picture = draw(&format!("{lines}\n  !rect point=34;20 size=4 fill=true color=1"));
        assert_near(&picture, (20, 28), [128, 82, 114, 255]);
        assert_near(&picture, (14, 28), CLEAR);
        assert_near(&picture, (35, 21), WHITE);
    }
}

#[test]
fn under_a_love_shader_text_is_smooth_and_shapes_are_so_on_request() {
    let is_smooth = |attributes: &str, shape: &str| {
        let picture = draw(&format!("!canvas\n  !group shader={TINT} color=1 {attributes}\n    {shape}"));
        assert!(ink(&picture) > 50.0);
        picture.pixels().any(|pixel| pixel[3] % 255 != 0)
    };
    let line = "!line points=5;5;60;20;9;50 stroke=true stroke_width=5";
    assert!(!is_smooth("", line) && is_smooth("antialias=true", line) && is_smooth("", "!text text='Ag' point=32"));
}

#[test]
fn what_is_kept_from_earlier_frames_follows_each_change() {
    let nodes = |moving: &str| {
        let line = "!line points=5;5;60;20;9;50 stroke=true stroke_width=3";
        format!(
            "!canvas color=1\n  !group shader={TINT}\n    !transform translate={moving}\n      {line}\n  \
             !jitter length=4 deviation=2 << !dash intervals=9;3 offset={moving}\n  {line}"
        )
    };
    assert!(scene(&nodes("frame")).render("scene.fl --alpha --frame 3") == draw(&nodes("3")));
}

#[test]
fn a_love_shaders_mistake_points_into_its_file() {
    let folder = scene("!canvas\n  !group shader='bad.glsl'\n    !rect size=9 fill=true");
    folder.write("bad.glsl", "vec4 effect(vec4 c, Image t, vec2 uv, vec2 at) {\n    return c * missing;\n}\n");
    assert!(folder.error("check scene.fl").contains("--> bad.glsl:2:"));
    let printed =
        error(&format!("!canvas\n  !group shader={TINT}\n    !noise frequency=1\n    !rect size=9 fill=true"));
    assert!(printed.contains("a gradient, noise or pattern cannot be drawn through a `shader`"));
}

#[test]
fn the_examples_draw_without_a_warning() {
    let folder = Folder::with(&[]);
    for name in ["shader-pattern", "love-sprites"] {
        let path = format!("{}/../../examples/canvas/{name}.fl", env!("CARGO_MANIFEST_DIR"));
        let output = folder.command("render -o out.png").arg(path).output().unwrap();
        assert!(output.status.success() && !String::from_utf8_lossy(&output.stderr).contains("warning"));
        assert!(folder.picture("out.png").pixels().filter(|pixel| pixel[2] > 70).count() > 10_000);
    }
}
