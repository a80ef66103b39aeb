//! The nodes and buffers of a frame that have a picture to show.

use std::collections::HashMap;

use fragloom::inside::{Frame, Part};
use fragloom::{Node, Vector, deeper};
use serde::Serialize;

/// Later ones get no controls and no thumbnail.
pub const MAX_PARTS: usize = 64;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Outlined {
    key: String,
    kind: String,
    /// A buffer's name, or else its node's [`detail`].
    detail: Option<String>,
    size: [u32; 2],
    dialect: Option<&'static str>,
}

/// Names nodes by kind and number, parents first.
#[derive(Default)]
pub struct Keys(HashMap<String, usize>);

impl Keys {
    pub fn next(&mut self, node: &Node) -> String {
        let count = self.0.entry(node.kind().to_owned()).or_default();
        *count += 1;
        format!("{}#{count}", node.kind())
    }
}

/// The key and the index of each part that is listed.
pub fn keys(frame: &Frame) -> Vec<(String, usize)> {
    let mut nodes = Vec::new();
    walk(&frame.nodes, &mut Keys::default(), &mut nodes);
    // Parts come in the order of the nodes, but not every node has one.
    let mut rest = &nodes[..];
    let key = |(index, part): (usize, &Part)| {
        let place = rest.iter().position(|(_, node)| node.ptr_eq(&part.node))?;
        let key = &rest[place].0;
        rest = &rest[place + usize::from(part.buffer.is_none())..];
        Some((part.buffer.as_ref().map_or_else(|| key.clone(), |buffer| format!("{buffer} of {key}")), index))
    };
    frame.parts.iter().enumerate().take(MAX_PARTS).filter_map(key).collect()
}

fn walk<'a>(nodes: &'a [Node], keys: &mut Keys, found: &mut Vec<(String, &'a Node)>) {
    for node in nodes {
        let key = keys.next(node);
        deeper(|| walk(node.children(), keys, found));
        found.push((key, node));
    }
}

pub fn outline(frame: &Frame) -> Vec<Outlined> {
    let describe = |(key, index): (String, usize)| {
        let Part { node, buffer, image, compiled } = &frame.parts[index];
        Outlined {
            key,
            kind: node.kind().to_owned(),
            detail: buffer.clone().or_else(|| detail(node)),
            size: image.size().into(),
            dialect: compiled.as_ref().map(|compiled| compiled.picture().program.dialect.name()),
        }
    };
    keys(frame).into_iter().map(describe).collect()
}

/// What tells a node from others of its kind.
pub fn detail(node: &Node) -> Option<String> {
    let text = ["id", "class", "filename", "shader"].iter().find_map(|name| node.get(name).and_then(Vector::as_str));
    text.filter(|text| !text.contains('\n')).map(str::to_owned)
}
