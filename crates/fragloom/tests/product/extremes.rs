//! Extreme numbers in every attribute of the nodes under a `!canvas`, a `!canvas3d` and a `!physics`.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use fragloom::{Document, Encoding, Engine, EngineOptions, Files, Options, Picture};
use fragloom_nodes::{Attribute, Kind, NodeKind, canvas, canvas3d, physics};

const NOT_FINITE: [&str; 3] = ["nan", "inf", "-inf"];
const FINITE: [&str; 8] = ["0", "1e-30", "-1", "1e9", "-1e9", "1e30", "-1e30", "1e308"];
/// What an error about a finite number may say.
const CAUSES: [&str; 6] =
    ["limit", "must be 8, 16 or 32", "names vertex", "names a vertex", "no volume", "is not a finite number"];

const SHAPES: &str = "!ellipse point=4 radius=3;2\n!rect point=1 size=3\n!fill\n!stroke\n!text text='a' point=4";
const MODEL: &str = "!sphere segments=4 size=2";

/// Attributes and children with which a node has an effect.
fn canvas_usage(name: &str) -> (&'static str, &'static str) {
    match name {
        "canvas" | "group" | "transform" | "paint" | "font" | "path" => ("", SHAPES),
        "layer" => ("size=6", SHAPES),
        "move_to" | "line_to" => ("point=5;6", ""),
        "curve_to" => ("point=5;6 c1=1;5 c2=7;2", ""),
        "arc_to" | "arc" => ("point=5;6 radius=4;3 end=0.3", ""),
        "rect" => ("size=5 radius=1", ""),
        "ellipse" | "blur" | "shadow" | "dilate" | "erode" | "round_corners" => ("radius=2", ""),
        "line" => ("points=1;1;6;2;3;7 curve=0.2", ""),
        "text" => ("text='a' stroke=true fill=true", ""),
        "image" | "pattern" => ("image_id=:lamp", ""),
        "gradient" => ("radius=5 start=1", "!stop color=1\n!stop color=0.5"),
        "noise" => ("frequency=0.1 size=4", ""),
        "blend" => ("", "!source\n!offset offset=1"),
        "dash" => ("intervals=1;2", ""),
        "jitter" => ("length=1 deviation=1", ""),
        _ => ("", ""),
    }
}

fn canvas3d_usage(name: &str) -> (&'static str, &'static str) {
    match name {
        "canvas3d" | "group" | "transform" | "material" => ("", MODEL),
        "light" => ("color=9 position=0;0;4 focus=0", ""),
        "camera" => ("id=:eye", ""),
        "sphere" | "cylinder" | "cone" => ("segments=4", ""),
        "model" => ("vertices=0;0;0;3;0;0;0;3;0;0;0;1 uv=0;0;1;0;0;1;1;1", ""),
        "union" | "intersect" | "difference" => ("", "!box\n!box position=0.3"),
        "trim" | "slice" => ("normal=1;2;3", "!box"),
        "sdf" => ("resolution=0.5", "!box\n!cone"),
        "mix" => ("weights=1;2", "!box\n!cone"),
        _ => ("", ""),
    }
}

fn indented(lines: &str) -> String {
    lines.lines().map(|line| format!(" {line}\n")).collect()
}

/// `number` alone, and as the first of several that are otherwise ordinary.
fn values(attribute: &Attribute, usual: &str, number: &str) -> Vec<String> {
    let list = usual.split(' ').find_map(|given| given.strip_prefix(attribute.name)?.strip_prefix('='));
    match (attribute.kind, list.and_then(|list| list.split_once(';'))) {
        (Kind::Text | Kind::Choice(_) | Kind::Any, _) => Vec::new(),
        (Kind::List, Some((_, rest))) => vec![format!("{number};{rest}")],
        (Kind::List, None) => vec![format!("{number};1;1")],
        (Kind::Numbers(count @ 2..), _) => vec![number.into(), format!("{number}{}", ";1".repeat(count - 1))],
        _ => vec![number.into()],
    }
}

fn draw(engine: &mut Engine, nodes: &str) -> fragloom::Result<Picture> {
    let window = "!window size=8\n !noise id=:lamp size=2 octaves=1";
    let scene = match nodes.starts_with("!physics") {
        true => format!("{nodes}\n{window}"),
        false => format!("{window} hidden=true\n{}", indented(nodes)),
    };
    let options = Options { files: Files::default().with_file("a.fl", scene), ..Options::default() };
    let mut document = Document::open(Path::new("a.fl"), &options).unwrap();
    let (clock, is_stepped) = (document.clock(None), nodes.starts_with("!physics"));
    if is_stepped {
        engine.reset();
        engine.skip(&mut document, &clock.at(0))?;
    }
    engine.picture(&mut document, &clock.at(is_stepped.into()), Encoding::default())
}

/// `place` gives the whole canvas, from a node's name and its text.
fn try_every_attribute(
    kinds: impl Iterator<Item = &'static NodeKind>,
    usage: fn(&str) -> (&'static str, &'static str),
    place: fn(&str, String) -> String,
) {
    let mut engine = Engine::new(&EngineOptions::default()).unwrap();
    let mut faults = Vec::new();
    for kind in kinds {
        let (usual, children) = usage(kind.name);
        let canvas = |given: &str| place(kind.name, format!("!{} {usual} {given}\n{}", kind.name, indented(children)));
        let ordinary = draw(&mut engine, &canvas("")).unwrap().to_linear();
        assert!(ordinary.chunks(4).any(|pixel| pixel[0] > 0.0), "nothing is drawn by {}", canvas(""));
        for attribute in kind.attributes() {
            for number in NOT_FINITE.iter().chain(&FINITE) {
                for value in values(attribute, usual, number) {
                    let given = format!("{}={value}", attribute.name);
                    let outcome = catch_unwind(AssertUnwindSafe(|| draw(&mut engine, &canvas(&given)).map(drop)));
                    let is_clear = match (&outcome, FINITE.contains(number)) {
                        (Ok(Ok(())), is_finite) => is_finite,
                        (Ok(Err(error)), true) => CAUSES.iter().any(|cause| error.message.contains(cause)),
                        (Ok(Err(error)), false) => error.message.ends_with("must be a finite number"),
                        (Err(_), _) => false,
                    };
                    let outcome = outcome.map(|result| result.map_err(|error| error.message));
                    faults.extend((!is_clear).then(|| format!("!{} {given}: {outcome:?}", kind.name)));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_canvas_draws_any_number_or_names_a_limit() {
    try_every_attribute([&canvas::NODE].into_iter().chain(canvas::PARTS), canvas_usage, |name, node| {
        let head = "!canvas color=1 stroke_width=1 stroke_join=:round";
        let node = match name {
            "canvas" => return node.replacen("!canvas", head, 1),
            "stop" => format!("!gradient radius=9\n !stop\n{}", indented(&node)),
            _ => node,
        };
        // A filter that reaches far takes millions of pixels for each shape.
        let shapes = if matches!(name, "blur" | "shadow" | "offset" | "dilate" | "erode") { "!fill" } else { SHAPES };
        format!("{head}\n{}", indented(&format!("!rect point=0;1 size=7\n{node}{shapes}")))
    });
}

#[test]
fn a_canvas3d_draws_any_number_or_names_a_limit() {
    let kinds = [&canvas3d::NODE].into_iter().chain(canvas3d::PARTS.iter().copied());
    try_every_attribute(kinds, canvas3d_usage, |name, node| match name {
        "canvas3d" => node.replacen("!canvas3d", "!canvas3d emissive=1", 1),
        "mix" => format!("!canvas3d emissive=1\n !sdf size=4 resolution=0.5\n{}", indented(&indented(&node))),
        _ => format!("!canvas3d camera_id=:eye color=1\n !light color=1 direction=-1\n {MODEL}\n{}", indented(&node)),
    });
}

#[test]
fn a_system_steps_with_any_number_or_names_a_limit() {
    let usage = |name: &str| match name {
        "physics" => ("state=:s dimensions=3", ""),
        "particle" | "anchor" => ("id=:own radius=1 charge=1", ""),
        "distance" => ("from=0 to=1 min=1", ""),
        "barrier" => ("normal=1;1;1", ""),
        _ => ("", ""),
    };
    const CROWD: &str =
        "for i in ..10\n !particle id=i radius=1 charge=1 position=i;0;0 velocity=-1\n!collision\n!drag\n";
    try_every_attribute([&physics::NODE].into_iter().chain(&physics::PARTS), usage, |name, node| match name {
        "physics" => node + &indented(CROWD),
        _ => format!("!physics state=:s dimensions=3\n{}", indented(&(node + CROWD))),
    });
}
