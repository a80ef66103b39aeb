//! What carries over between frames, shaders' uniforms, and stills of any size.

use crate::support::{Folder, Show, shader_node};

#[test]
fn a_later_frame_is_reached_with_its_feedback() {
    let scene =
        format!("!window size=4;4\n    {}\n", shader_node("color = texture(last, coord) + vec4(.125, 0., 0., 1.);"));
    let folder = Folder::with(&[("add.fl", &scene)]);
    // Half in linear light encodes as 187.5.
    assert!((187..=188).contains(&folder.render("add.fl --frame 3")[(0, 0)][0]));
}

#[test]
fn a_reference_that_appears_later_sees_the_previous_frame() {
    let counted = shader_node("color = vec4(time, 0., 0., 1.);");
    let scene = format!(
        "!window size=1;1\n    if frame == 3\n        !reference id=:later\n    {counted} id=:later hidden=true\n"
    );
    let mut show = Show::new(&scene, false);
    assert_eq!([(); 4].map(|()| show.linear()[0][0]), [0.0, 0.0, 0.0, 0.5]);
}

#[test]
fn sample_reads_the_previous_frame_from_the_bottom_left() {
    let scene = format!(
        "!window size=4;2\n    {} id=:ramp hidden=true\n    !noise components=0 default=sample(:ramp, 0.8;0.1, 9;9;9;1)\n",
        shader_node("color = vec4(coord, time, 1.);")
    );
    let mut show = Show::new(&scene, false);
    assert_eq!(
        [(); 3].map(|()| show.linear()[0]),
        [[9.0, 9.0, 9.0, 1.0], [0.875, 0.25, 0.0, 1.0], [0.875, 0.25, 0.25, 1.0]]
    );
}

#[test]
fn feedback_survives_a_sibling_that_comes_and_goes() {
    let adding = shader_node("color = texture(last, coord) + vec4(1., 0., 0., 0.); color.a = 1.;");
    let mut show = Show::new(&format!("!window size=1;1\n    if frame % 2\n        !noise\n    {adding}\n"), false);
    assert_eq!([(); 3].map(|()| show.linear()[0][0]), [1.0, 2.0, 3.0]);
}

#[test]
fn doubles_unsigned_numbers_and_every_matrix_are_set() {
    let scene = "!window size=1;1 colorbits=32
    !shader d=1+1e-12 dv=1;2 dm=..6 u=3;4 m=..6 b=0;1 fragment='''#version 400
        uniform double d; uniform dvec2 dv; uniform dmat2x3 dm; uniform uvec2 u; uniform mat3x2 m; uniform bvec2 b;
        out vec4 color;
        void main() { color = vec4(round((d - 1.) * 1e12), dv.y + dm[1][1], float(u.y) + m[2][0], b.y && !b.x); }'''
";
    assert_eq!(Show::new(scene, false).linear(), [[1.0, 6.0, 8.0, 1.0]]);
}

#[test]
fn a_picture_is_recorded_once() {
    let scene = format!(
        "!offscreen size=1;1\n    !record filename='once.png'\n        {}\n",
        shader_node("color = vec4(1. - time);")
    );
    let folder = Folder::with(&[("once.fl", &scene)]);
    folder.run("once.fl --offscreen --lockstep --fps 4 --runtime 1");
    assert_eq!(folder.picture("once.png")[(0, 0)].0, [255; 4]);
}

#[test]
fn a_still_beyond_the_texture_limit_has_the_same_pixels() {
    let shader = "void mainImage(out vec4 o, vec2 p) { o = vec4(mod(p.x, 251.) / 255., p.y / 4., floor(p.x / 251.) / 255., 1.); }";
    let folder = Folder::with(&[("wide.glsl", shader)]);
    let (tiled, whole) = (folder.render("wide.glsl --size 40000x3"), folder.render("wide.glsl --size 9000x3"));
    assert!(whole.enumerate_pixels().all(|(x, y, pixel)| tiled[(x, y)] == *pixel));
    assert_eq!(tiled[(39999, 0)][2], 159);
    let tall = folder.render("wide.glsl --size 2x40000");
    assert_eq!((tall[(0, 39999)][1], tall[(0, 0)][1]), (32, 255));
}

#[test]
fn a_graph_that_cannot_be_tiled_says_why() {
    let folder = Folder::with(&[("wide.fl", "!window size=40000;4\n    !blur radius=2\n        !noise\n")]);
    let error = folder.error("render wide.fl -o out.png");
    assert!(error.contains("40000x4") && error.contains("a blur"), "{error}");
}

#[test]
fn a_deep_tree_is_drawn() {
    let scene = "func nest(n)\n    !adjust brightness=1/1024\n        nest(n-1) if n > 1 else (!noise components=0 default=0;0;0;1)\n\
        !window size=1;1 colorbits=32\n    nest(512)\n";
    assert_eq!(Show::new(scene, false).linear(), [[0.5, 0.5, 0.5, 1.0]]);
}
