//! A lone shader file, as a scene of one node, or of a chain of them.

use std::path::Path;

use fragloom_base::{Diagnostic, Result, path_as_text};
use fragloom_dialects::DRAW_COLOUR;
use fragloom_lang::{Node, Vector};
use fragloom_media::Lut;
use fragloom_nodes::completed_size;
use fragloom_nodes::shader::{CLASS, DIALECT, FILENAME, OPAQUE, PASS_CLASS, SAMPLERS, SHADER};
use glam::UVec2;
use rustc_hash::FxHashSet;

use crate::inputs::Shape;
use crate::{Options, on_mesh};

/// The size that it is drawn at. `shape` is that of its inputs. A side that follows a clip's is even, for encoders.
pub fn size(options: &Options, shape: impl FnOnce() -> Result<Shape>) -> Result<[u32; 2]> {
    Ok(match options.size {
        Some(size) if !size.contains(&0) => size,
        Some(wanted) => {
            let Shape { size, moves, .. } = shape()?;
            completed_size(wanted.into(), UVec2::from(size).as_dvec2(), if moves { 2 } else { 1 }).into()
        }
        None => shape()?.size,
    })
}

/// The inputs of a [`crate::join::Join`] are left out, as they change from frame to frame.
pub fn window(path: &Path, options: &Options, size: [u32; 2]) -> Result<Node> {
    let node_of = |path: &Path| match Lut::is_cube_file(path) {
        true => Node::new("lut").with(FILENAME.name, text(path)),
        false => Node::new("shader").with(FILENAME.name, text(path)).with(OPAQUE.name, !options.alpha),
    };
    let is_only_tables = Lut::is_cube_file(path) && options.then.iter().all(|later| Lut::is_cube_file(later));
    if is_only_tables && !options.defines.is_empty() {
        return Err(Diagnostic::error(format!("{} is a look-up table, so `-D` has nothing to set", path.display())));
    }
    let mut shader = node_of(path)
        .with(DIALECT.name, options.dialect.map(|dialect| Vector::from(dialect.name())).unwrap_or_default())
        .with(CLASS.name, options.class.as_deref().map(Vector::from).unwrap_or_default())
        .with(PASS_CLASS.name, options.pass.as_deref().map(Vector::from).unwrap_or_default())
        .with(SHADER.name, options.shader.as_deref().map(Vector::from).unwrap_or_default());
    let samplers = options.samplers.iter().fold(Vector::default(), |all, one| all.concat(&one.as_str().into()));
    shader = shader.with(SAMPLERS.name, samplers);
    if options.join.is_none() {
        let inputs = options.inputs.iter().map(|input| Node::new("media").with("filename", text(input)));
        shader = shader.with_children(inputs.collect());
        shader = on_mesh::canvas(path, &shader, options)?.unwrap_or(shader);
    }
    let shader = options.then.iter().fold(shader, |earlier, later| node_of(later).with_child(earlier));
    Ok(Node::new("window").with("size", size.map(f64::from)).with("title", text(path)).with_child(shader))
}

/// What the options set in the shader. Of two values for a name the later holds, and a null one sets nothing.
pub fn defines(options: &Options) -> Vec<(String, Vector)> {
    let colour = options.draw_colour.map(|colour| (DRAW_COLOUR.to_owned(), colour.into()));
    let mut seen = FxHashSet::default();
    let latest =
        colour.iter().chain(&options.defines).rev().filter(|(name, value)| seen.insert(name) && !value.is_empty());
    Vec::from_iter(latest).into_iter().rev().cloned().collect()
}

fn text(path: &Path) -> Vector {
    path_as_text(path).into()
}
