//! `!warp`.

use crate::support::{Folder, Show, shader_node};

#[test]
fn corners_go_where_they_are_put_in_perspective() {
    let ramp = shader_node("color = vec4(coord, 1, 1);");
    let pixels =
        Show::new(&format!("!window size=200;200\n    !warp corners=0.25;0;0.75;0;1;1;0;1 << {ramp}"), false).linear();
    let at = |x: usize, y: usize| pixels[200 * y + x];
    // The diagonals cross a third of the way down.
    for ((x, y), expected) in
        [((52, 1), [0.02, 0.99]), ((147, 1), [0.97, 0.99]), ((1, 199), [0.01, 0.0]), ((100, 66), [0.5, 0.5])]
    {
        assert!(at(x, y).iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.02), "{:?} at {x}, {y}", at(x, y));
    }
    assert_eq!([at(40, 10)[3], at(160, 10)[3]], [0.0; 2]);
    assert!((0..200).any(|y| (0.2..0.8).contains(&at(25, y)[3])), "the side is not smooth");
}

#[test]
fn by_default_it_changes_nothing_and_squashed_it_shows_nothing() {
    let draw = |node: &str| {
        Show::new(&format!("!window size=9;7\n    {node} << {}", shader_node("color = vec4(coord, 1, 1);")), false)
            .linear()
    };
    assert!(draw("!warp").as_flattened().iter().zip(draw("!shader").as_flattened()).all(|(a, b)| (a - b).abs() < 1e-3));
    assert!(draw("!warp corners=0.5").iter().all(|pixel| pixel[3] == 0.0));
}

#[test]
fn the_light_of_two_faded_edges_adds_up_to_one() {
    let white = shader_node("color = vec4(1);");
    let draw = |edges| Show::new(&format!("!window size=40;2\n    !warp edges={edges} << {white}"), false).linear();
    let (left, right) = (draw("0;0;0.25;0"), draw("0.25;0;0;0"));
    assert!((0..10).all(|x| (left[30 + x][0] + right[x][0] - 1.0).abs() < 2e-3));
    assert!(left[29][0] == 1.0 && left[39][0] < 0.01);
}

#[test]
fn saved_corners_move_a_run_and_not_an_export() {
    let scene = format!(
        "!window size=8;8\n    !record filename='a.png' << !warp id=:wall << {}",
        shader_node("color = vec4(1);")
    );
    let setup = r#"{"fragloom_setup": 1, "corners": {"wall": [[0.5, 0], [0, 0], [0, 0], [0.5, 0]]}}"#;
    let folder = Folder::with(&[("a.fl", &scene), ("a.setup.json", setup)]);
    folder.run("a.fl --offscreen --runtime 0.1 --frame-limit 100");
    assert_eq!([3, 4].map(|x| folder.picture("a.png").get_pixel(x, 4)[0]), [0, 255]);
    assert_eq!(folder.render("a.fl").get_pixel(3, 4)[0], 255);
}
