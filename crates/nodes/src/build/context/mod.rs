//! What one node sees while it is built: its attributes, its children, and the frame.

mod attributes;
mod inputs;
mod scale;

pub use inputs::{COMPOSITES, blend};
pub use scale::{ROUNDING, completed_size};

use std::hash::Hash;
use std::path::PathBuf;
use std::sync::Arc;

use fragloom_base::{Diagnostic, Result, key_of, nearest};
use fragloom_graph::Image;
use fragloom_lang::{Node, Vector};
use fragloom_media::{Clip, Reading};
use fragloom_plan::Format;
use glam::UVec2;
use rustc_hash::FxHashMap;

use super::common::{COLORBITS, HIDDEN, ID, NEAREST};
use super::{Builder, Compiled, Extra, Feeds, Frame, Memory, NodeKind, Place, Settings, State, find};
use scale::Extent;

pub struct Context<'a> {
    pub node: &'a Node,
    pub kind: &'static NodeKind,
    /// The node's own size in real pixels, given or inherited.
    pub size: UVec2,
    /// How many real pixels one of the scene's is. Attributes that are declared in pixels are read with it applied.
    pub scale: f64,
    pub format: Format,
    /// The same on every frame for the node at this place in the tree.
    pub identity: u64,
    /// Whether its parent is a window.
    pub is_outermost: bool,
    pub settings: &'a Settings<'a>,
    pub frame: &'a mut Frame,
    /// The user's effect, once the node has compiled it.
    pub(crate) compiled: Option<Arc<Compiled>>,
    builder: &'a mut Builder,
    /// The format of the window that the node is in.
    tree_format: Format,
    extent: Extent,
}

/// What a node hands down to its children.
#[derive(Clone, Copy)]
struct Parent {
    place: Place,
    identity: u64,
    extent: Extent,
    /// Whether it samples them with `nearest`.
    shows_blocks: bool,
    is_window: bool,
    tree_format: Format,
}

impl<'a> Context<'a> {
    pub(crate) fn build_top_level(builder: &mut Builder, frame: &mut Frame, settings: &Settings<'_>, nodes: &[Node]) {
        let extent = Extent::at_top(nodes, settings.size);
        let parent = Parent {
            place: Place::Top,
            identity: 0,
            extent,
            shows_blocks: false,
            is_window: false,
            tree_format: if settings.export.deep { Format::Rgba32F } else { Format::Rgba16F },
        };
        build_all(builder, frame, settings, nodes, parent);
    }

    /// The images of the children that have one and are not hidden.
    pub fn children(&mut self) -> Vec<Image> {
        self.build_nodes(self.node.children())
    }

    /// Builds other nodes as if they were its children.
    pub fn build_nodes(&mut self, nodes: &[Node]) -> Vec<Image> {
        let Self { identity, extent, tree_format, .. } = *self;
        // A look-up table at the end of a lone chain leaves its shader the last to answer for `-D`.
        let is_window = self.kind.place == Place::Top || self.is_lone() && self.is_outermost && self.kind.name == "lut";
        let shows_blocks = self.flag(&NEAREST);
        let parent = Parent { place: Place::Child, identity, extent, shows_blocks, is_window, tree_format };
        fragloom_base::deeper(|| build_all(self.builder, self.frame, self.settings, nodes, parent))
    }

    /// What this node gave to [`Self::keep`] under the same name on the previous frame.
    pub fn previous(&self, name: impl Hash) -> Option<Image> {
        self.builder.previous.get(&key_of((self.identity, name))).cloned()
    }

    /// Has `image` drawn on this frame, whether or not it is seen, for the next frame to read.
    pub fn keep(&mut self, name: impl Hash, image: &Image) {
        self.frame.kept.push((key_of((self.identity, name)), image.clone()));
    }

    /// The node with this `id`: from this frame if it has been built, and otherwise from the previous one.
    pub fn reference(&mut self, id: &str) -> Option<Image> {
        self.frame.named.get(id).or(self.builder.inputs.get(id)).cloned().or_else(|| {
            self.frame.read_early.insert(id.to_owned(), self.node.clone());
            self.builder.named(id).cloned()
        })
    }

    /// Has `step` change state once this frame is drawn, for the next frame's scene to read.
    pub fn step_state(&mut self, step: impl Fn(&mut State) + 'static) {
        self.frame.state_steps.push(Box::new(step));
    }

    /// Has `step` change state before this frame's scene reads it.
    pub fn prime_state(&mut self, step: impl Fn(&mut State) -> Result<()> + 'static) {
        self.frame.primers.push(Box::new(step));
    }

    pub fn microphone_reading(&self) -> Result<Reading> {
        self.builder.feeds.named(Feeds::MICROPHONE).transpose().map(|_| self.builder.feeds.reading)
    }

    /// How far the user has moved each corner of the `!warp` of this name.
    pub fn dragged(&self, name: &str) -> [[f64; 2]; 4] {
        self.builder.dragged.get(name).copied().unwrap_or_default()
    }

    pub fn memory(&mut self) -> &mut Memory {
        &mut self.builder.memory
    }

    /// Whether the node stands for a shader file that the user named, with no scene.
    pub fn is_lone(&self) -> bool {
        self.settings.lone_defines.is_some()
    }

    /// What `-D` gives a lone shader. Unlike an attribute, each must set a uniform.
    pub fn defines(&self) -> &'a [(String, Vector)] {
        self.settings.lone_defines.unwrap_or_default()
    }

    pub fn define(&self, name: &str) -> Option<&'a Vector> {
        self.defines().iter().find(|(own, _)| own == name).map(|(_, value)| value)
    }

    /// The value that a controller has given the uniforms of this name.
    pub fn controlled(&self, uniform: &str) -> Option<&Vector> {
        self.builder.uniforms.get(uniform)
    }

    pub fn has_controller(&self) -> bool {
        self.builder.has_controller
    }

    pub fn is_checking(&self) -> bool {
        self.builder.is_checking
    }

    /// The camera, the microphone or a picture from the caller, if `name` stands for one.
    pub fn feed(&self, name: &str) -> Option<Result<Image>> {
        self.builder.feeds.named(name).or_else(|| self.given_picture(name).map(Ok))
    }

    pub fn given_picture(&self, name: &str) -> Option<Image> {
        self.builder.inputs.get(name).cloned()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        let path = fragloom_base::path_from_text(name);
        if name == Clip::PIPE { path } else { self.settings.folder.join(path) }
    }

    /// Gives a warning the first time that a node of this kind has this `topic`.
    pub fn warn(&mut self, topic: impl Hash, warning: impl FnOnce() -> Diagnostic) {
        if self.builder.warned.insert(key_of((self.kind.name, topic))) {
            self.frame.diagnostics.push(warning().at(self.node.location()));
        }
    }

    pub fn given_format(&self) -> Result<Option<Format>> {
        match self.given(&COLORBITS) {
            Some([8.0]) => Ok(Some(Format::Rgba8)),
            Some([16.0]) => Ok(Some(Format::Rgba16F)),
            Some([32.0]) => Ok(Some(Format::Rgba32F)),
            Some(_) => Err(self.fault(&COLORBITS, "`colorbits` must be 8, 16 or 32")),
            None => Ok(None),
        }
    }

    /// For reading a node that is a part of this one, with its attributes checked.
    pub fn part<'b>(&'b mut self, node: &'b Node, kind: &'static NodeKind, extra: Extra) -> Result<Context<'b>> {
        let mut part = self.as_node(node, kind);
        part.check_attributes(extra).map(|()| part)
    }

    /// Runs `read` on a [`Self::part`], however deep it lies. An error with no place is put at `node`.
    pub fn within<T>(
        &mut self,
        node: &Node,
        kind: &'static NodeKind,
        read: impl FnOnce(&mut Context<'_>) -> Result<T>,
    ) -> Result<T> {
        let result = fragloom_base::deeper(|| read(&mut self.part(node, kind, kind.extra)?));
        result.map_err(|error| error.at(node.location()))
    }

    /// For a node under a `parent` that has no such kind. Flitter leaves one out, and scenes rely on that to switch a
    /// part off. So it is only a warning, unless it looks like a slip of the finger.
    pub fn pass_over(&mut self, node: &Node, parent: &str, known: impl Iterator<Item = &'static str>) -> Result<()> {
        let name = node.kind();
        let message = format!("there is no node `!{name}` in a `!{parent}`");
        if let Some(meant) = nearest(name, known).filter(|meant| meant.len().abs_diff(name.len()) < 2) {
            return Err(Diagnostic::error(message).at(node.location()).suggest(name, [meant]));
        }
        self.warn(&message, || Diagnostic::warning(format!("{message}, so it is left out")).at(node.location()));
        Ok(())
    }

    /// The same place in the tree, with another node's attributes.
    pub fn as_node<'b>(&'b mut self, node: &'b Node, kind: &'static NodeKind) -> Context<'b> {
        Context { node, kind, frame: self.frame, builder: self.builder, compiled: None, ..*self }
    }

    fn build(&mut self) -> Result<Option<Image>> {
        self.check_attributes(self.kind.extra)?;
        self.format = self.given_format()?.unwrap_or(self.tree_format);
        if self.kind.place == Place::Top {
            self.tree_format = self.format;
        }
        let image = (self.kind.build)(self)?;
        image.iter().for_each(|image| self.add_part(None, image));
        // A reference's `id` is the one that it reads.
        if let (Some(id), Some(image), false) = (self.text(&ID), &image, self.kind.name == "reference") {
            self.note_scene_size(&id, image);
            self.frame.named.insert(id, image.clone());
        }
        Ok(image.filter(|_| !self.flag(&HIDDEN)).map(|image| self.in_its_room(image)))
    }
}

/// An error in one node is noted, and its siblings are still built, so that every error can be reported at once.
fn build_all(
    builder: &mut Builder,
    frame: &mut Frame,
    settings: &Settings<'_>,
    nodes: &[Node],
    Parent { place, identity, extent, shows_blocks, is_window, tree_format }: Parent,
) -> Vec<Image> {
    let mut alike = FxHashMap::<u64, u32>::default();
    let mut images = Vec::new();
    for node in nodes {
        if frame.is_overfull() {
            return Vec::new();
        }
        // As in Flitter, a node keeps its feedback while siblings of other kinds, tags or ids come and go.
        let likeness = key_of((identity, node.kind(), node.tags().collect::<Vec<_>>(), node.get(ID.name)));
        let count = alike.entry(likeness).and_modify(|count| *count += 1).or_default();
        let identity = key_of((likeness, *count));
        let built = frame.add_passes(1).and_then(|()| find(settings.kinds, node.kind(), place)).and_then(|kind| {
            let extent = extent.of_child(node, shows_blocks);
            let (size, scale, format) = (extent.size(), extent.scale(), tree_format);
            Context {
                node,
                kind,
                size,
                scale,
                format,
                identity,
                is_outermost: is_window,
                settings,
                frame,
                compiled: None,
                builder,
                tree_format,
                extent,
            }
            .build()
        });
        match built {
            Ok(image) => images.extend(image),
            Err(error) => frame.add_error(error, node),
        }
    }
    images
}
