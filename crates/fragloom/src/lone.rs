//! A lone shader file, as a scene of one node, or of a chain of them.

use std::path::Path;

use fragloom_base::{Files, Result, path_as_text};
use fragloom_dialects::DRAW_COLOUR;
use fragloom_lang::{Node, Vector};
use fragloom_media::{Clip, is_clip, read_picture};
use fragloom_nodes::Feeds;
use fragloom_nodes::shader::{CLASS, DIALECT, FILENAME, OPAQUE, PASS_CLASS, SAMPLERS, SHADER};
use rustc_hash::FxHashSet;

use crate::{Options, on_mesh};

const DEFAULT_SIZE: [u32; 2] = [1280, 720];

/// The inputs of a [`crate::join::Join`] are left out, as they change from frame to frame.
pub fn window(path: &Path, options: &Options) -> Result<Node> {
    let node_of = |path: &Path| Node::new("shader").with(FILENAME.name, text(path)).with(OPAQUE.name, !options.alpha);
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
    let mut sizes = options.inputs.iter().filter_map(|input| size_of(&options.files, input).transpose());
    let size = options.size.map(Ok).or_else(|| sizes.next()).unwrap_or(Ok(DEFAULT_SIZE))?;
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

/// None for a sound or a device.
fn size_of(files: &Files, input: &Path) -> Result<Option<[u32; 2]>> {
    if [Feeds::CAMERA, Feeds::MICROPHONE].iter().any(|name| input.as_os_str() == *name) {
        return Ok(None);
    }
    if is_clip(files, input) {
        let clip = Clip::open(files, input)?;
        let size = clip.video().map(|video| [video.width, video.height]);
        files.leave_decoded(input, clip);
        return Ok(size);
    }
    read_picture(files, input).map(|picture| Some([picture.width, picture.height]))
}

fn text(path: &Path) -> Vector {
    path_as_text(path).into()
}
