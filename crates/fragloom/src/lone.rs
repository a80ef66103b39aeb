//! A lone shader file, as a scene of one node.

use std::path::Path;

use fragloom_base::Result;
use fragloom_dialects::DRAW_COLOUR;
use fragloom_graph::nodes::shader::{CLASS, DEFINE, DIALECT, FILENAME, OPAQUE, PASS_CLASS, SAMPLERS, SHADER};
use fragloom_lang::{Node, Vector};
use fragloom_media::read_picture;

use crate::Options;

const DEFAULT_SIZE: [u32; 2] = [1280, 720];

pub fn window(path: &Path, options: &Options) -> Result<Node> {
    let mut shader = Node::new("shader")
        .with(FILENAME.name, text(path))
        .with(OPAQUE.name, !options.alpha)
        .with(DIALECT.name, options.dialect.map(|dialect| Vector::from(dialect.name())).unwrap_or_default())
        .with(CLASS.name, options.class.as_deref().map(Vector::from).unwrap_or_default())
        .with(PASS_CLASS.name, options.pass.as_deref().map(Vector::from).unwrap_or_default())
        .with(SHADER.name, options.shader.as_deref().map(Vector::from).unwrap_or_default());
    let samplers = options.samplers.iter().fold(Vector::default(), |all, one| all.concat(&one.as_str().into()));
    shader = shader.with(SAMPLERS.name, samplers);
    if let Some(colour) = options.draw_colour {
        shader = shader.with(&format!("{DEFINE}{DRAW_COLOUR}"), colour);
    }
    for (name, value) in &options.defines {
        shader = shader.with(&format!("{DEFINE}{name}"), value.clone());
    }
    for input in &options.inputs {
        shader = shader.with_child(Node::new("image").with("filename", text(input)));
    }
    let size = match (options.size, options.inputs.first()) {
        (Some(size), _) => size,
        (None, Some(input)) => read_picture(&options.files, input).map(|picture| [picture.width, picture.height])?,
        (None, None) => DEFAULT_SIZE,
    };
    Ok(Node::new("window").with("size", size.map(f64::from)).with("title", text(path)).with_child(shader))
}

fn text(path: &Path) -> Vector {
    path.to_string_lossy().into_owned().into()
}
