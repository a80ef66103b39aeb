//! What a `!canvas3d` keeps of its models from frame to frame, and when the document is loaded again.

use fragloom_base::Files;
use fragloom_graph::Planner;
use fragloom_lang::Node;
use fragloom_nodes::{Builder, Settings};
use fragloom_plan::{Buffer, Step};

const GLTF: &str = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [2, 1, 0]}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": "a.bin", "byteLength": 36}]}"#;

/// The vertices of a triangle whose corners are in a file of their own.
fn reload(builder: &mut Builder, width: f32) -> Buffer {
    let corners = [0.0, 0.0, 0.0, width, 0.0, 0.0, 0.0, 1.0, 0.0].map(f32::to_le_bytes).concat();
    let files = Files::default().with_file("a.gltf", GLTF).with_file("a.bin", corners);
    builder.forget_files();
    vertices(builder, &files, Node::new("model").with("filename", "a.gltf"))
}

fn vertices(builder: &mut Builder, files: &Files, model: Node) -> Buffer {
    let canvas = Node::new("canvas3d").with_child(model);
    let (classes, moment) = Default::default();
    let frame = builder.build(&[Node::new("window").with_child(canvas)], &Settings::new(files, &classes, &moment));
    assert_eq!(frame.diagnostics, []);
    let (plan, _) = Planner::new(Default::default(), true).plan(&[frame.windows[0].image.clone().into()]).unwrap();
    let vertices =
        |step| if let Step::Mesh(mesh) = step { Some(mesh.draws[0].0.vertices.buffer.clone()) } else { None };
    plan.steps.into_iter().find_map(vertices).unwrap()
}

#[test]
fn a_model_is_parsed_again_only_if_one_of_its_files_has_changed() {
    let mut builder = Builder::default();
    let [first, same, wider] = [1.0, 1.0, 2.0].map(|width| reload(&mut builder, width));
    assert!(std::ptr::eq(first.words(), same.words()));
    assert_ne!(first.words(), wider.words());
}

#[test]
fn a_solid_that_comes_round_again_is_kept_from_then_on() {
    let mut builder = Builder::default();
    let mut cycle = || {
        let frame = |frame: u8| {
            let solid = Node::new("trim").with("normal", [1.0, frame.into(), 0.0]).with_child(Node::new("box"));
            vertices(&mut builder, &Files::default(), solid)
        };
        (0..20).map(frame).collect::<Vec<_>>().swap_remove(0)
    };
    let [first, second, third] = [cycle(), cycle(), cycle()];
    assert!(!std::ptr::eq(first.words(), second.words()) && std::ptr::eq(second.words(), third.words()));
}
