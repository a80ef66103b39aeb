//! `--size` gives the same picture at another size.

use fragloom_nodes::Unit;
use image::RgbaImage;
use image::imageops::{FilterType, crop_imm, resize};

use crate::support::{Folder, decibels, shader_node};

const PICTURE: &str = "vec2 cell = fract(coord * vec2(3., 2.)) - .5; \
    color = vec4(vec3(coord, 1.5) * smoothstep(.35, .25, length(cell)), 1.); color.g += smoothstep(.6, .7, coord.y);";

/// A node of each kind that has a picture. What is measured in pixels is set so that it shows.
const NODES: [&str; 23] = [
    "!adjust hue=0.3 size=80;48",
    "!bloom radius=15 exposure=1",
    "!blur radius=13;5",
    "!chromakey range=0.3 saturation=0.3 hard=2",
    "!edges radius=12",
    "!feedback mixer=0.9 translate=40;20 scale=1.2",
    "!flare threshold=0.6 attenuation=1",
    "!kaleid radius=0.6",
    "!lut filename='in.cube' size=80;48",
    "!noise scale=0.03 origin=40;9 z=30 tscale=12;5;0",
    "!noise scale=0.02 shape=:sphere tscale=0",
    "!transform translate=30;-12 keystone=0.4 rotate=0.05",
    "!transform size=80;48 translate=16;8",
    "!vignette",
    "!warp corners=0.1;0;0.9;0.2;1;1;0;0.8 edges=0.3;0;0;0",
    "!shader nearest=true << !blur size=10;6 radius=2",
    "!record << !transform translate=30;0",
    "!reference id=:aside",
    "!image filename='in.png' size=120;72",
    "!media filename='in.png'",
    "!video filename='in.mp4' aspect=:fit size=60;60",
    "!shader fragment='#version 330\\nout vec4 c; void main() { c = vec4(gl_FragCoord.x / ${size[0]}); }' size=80;48",
    "!shader fragment='void mainImage(out vec4 o, vec2 p) { o = vec4(p / iResolution.xy, 0, 1); }' size=40;40",
];

fn scene(node: &str) -> String {
    let picture = shader_node(PICTURE);
    format!(
        "!offscreen size=160;96 id=:aside\n    !transform translate=0;20 << {picture}\n\
         !window size=160;96\n    {node} << {picture}\n"
    )
}

/// Without the rim, where a picture that is enlarged fades over half of one of its own pixels.
fn shrunk(picture: &RgbaImage) -> RgbaImage {
    crop_imm(&resize(picture, 40, 24, FilterType::Triangle), 1, 1, 38, 22).to_image()
}

#[test]
fn every_node_gives_the_same_picture_at_another_size() {
    let folder = Folder::with(&[("in.fl", &scene("!shader")), ("in.cube", "LUT_1D_SIZE 2\n0 0 0\n1 0.5 0.2")]);
    folder.run("render in.fl -o in.png");
    folder.run("render in.fl --frames 0..2 -o in.mp4");
    for node in NODES {
        folder.write("a.fl", scene(node));
        let usual = folder.render("a.fl --fps 4 --frame 3");
        for (width, height) in [(320, 192), (120, 72)] {
            let other = folder.render(&format!("a.fl --fps 4 --frame 3 --size {width}x{height}"));
            assert_eq!(other.dimensions(), (width, height));
            let score = decibels(&shrunk(&usual), &shrunk(&other));
            assert!(score > 35.0, "{score:.1} dB at {width}x{height}: {node}");
        }
    }
}

#[test]
fn no_node_or_attribute_is_left_out() {
    let elsewhere = [
        "window",
        "offscreen",
        "key",
        "pointer",
        "counter",
        "listen",
        "controller",
        "osc",
        "physics",
        "dmx",
        "laser",
        "canvas",
        "canvas3d",
    ];
    for kind in fragloom_nodes::ALL.iter().filter(|kind| !elsewhere.contains(&kind.name)) {
        assert!(NODES.iter().any(|node| node.starts_with(&format!("!{} ", kind.name)) || node[1..] == *kind.name));
        for attribute in kind.attributes().filter(|attribute| attribute.meaning.to_lowercase().contains("pixels")) {
            assert_ne!(attribute.unit, Unit::Other, "`{}` of `!{}`", attribute.name, kind.name);
        }
    }
}

#[test]
fn other_proportions_give_more_room_and_distort_nothing() {
    let disc = shader_node("color = vec4(distance(gl_FragCoord.xy, size / 2.) < size.y / 4.);");
    let folder =
        Folder::with(&[("a.fl", &format!("!window size=40;40\n    !transform translate=10;0 size=80;80 << {disc}\n"))]);
    let picture = folder.render("a.fl --size 200x80");
    let lit = || picture.enumerate_pixels().filter(|(.., pixel)| pixel[0] > 128);
    let span = |along: fn(u32, u32) -> u32| {
        [lit().map(|(x, y, _)| along(x, y)).min(), lit().map(|(x, y, _)| along(x, y)).max()]
    };
    assert_eq!([span(|x, _| x), span(|_, y| y)], [[Some(90), Some(129)], [Some(20), Some(59)]]);
}

#[test]
fn a_recording_follows_only_if_its_size_is_the_windows() {
    let scene = "!offscreen size=30;20\n    !record filename='aside.png'\n\
        !window size=40;40\n    !record filename='own.png' size=50;10\n    !record filename='window.png'\n";
    let folder = Folder::with(&[("a.fl", scene)]);
    folder.run("run a.fl --offscreen --lockstep --runtime 0.02 --size 20x20");
    let sizes = ["aside.png", "own.png", "window.png"].map(|name| folder.picture(name).dimensions());
    assert_eq!(sizes, [(30, 20), (50, 10), (20, 20)]);
}

#[test]
fn a_scene_with_no_window_takes_the_size_too() {
    let folder = Folder::with(&[("a.fl", "!offscreen size=30;20\n")]);
    assert_eq!(folder.render("a.fl --size 60x40").dimensions(), (60, 40));
}
