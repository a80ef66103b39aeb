//! What the nodes round a word of a scene take: children, attributes, choices and uniforms.

use std::sync::Arc;

use fragloom_base::{Location, Source};
use fragloom_dialects::Uniform;
use fragloom_lang::Mention;
use fragloom_nodes::{ALL, Attribute, Extra, NodeKind, Part, canvas, canvas3d, controller, osc, physics};

use crate::Options;
use crate::editor::entries::first_frame;
use crate::editor::{Completion, CompletionKind, Editor};

pub struct Nodes<'a> {
    editor: &'a Editor,
    source: &'a Source,
    /// The `!kind` of each, outermost first.
    places: Vec<Location>,
}

/// The kinds of node that can lie under these. With no window above them, as in a function, they could be anywhere.
fn kinds_under(parents: &[Location]) -> Vec<&'static NodeKind> {
    let (flat, solid) = (canvas::PARTS.iter(), canvas3d::PARTS.iter().copied());
    let mut innermost_first = parents.iter().rev().map(Location::text);
    match innermost_first.find(|name| {
        ["!canvas", "!canvas3d", "!controller", "!osc", "!physics", "!window", "!offscreen"].contains(name)
    }) {
        Some("!canvas") => flat.collect(),
        Some("!canvas3d") => solid.collect(),
        Some("!controller") => controller::PARTS.iter().collect(),
        Some("!osc") => osc::PARTS.iter().collect(),
        Some("!physics") => physics::PARTS.iter().collect(),
        Some(_) => ALL.to_vec(),
        None => ALL.iter().copied().chain(flat).chain(solid).chain(&physics::PARTS).collect(),
    }
}

impl<'a> Nodes<'a> {
    pub fn round(editor: &'a Editor, source: &'a Arc<Source>, mention: &Mention) -> Self {
        Self { editor, source, places: mention.nodes.iter().map(|range| source.at(range.clone())).collect() }
    }

    pub fn children(&self) -> Vec<Completion> {
        let of_kind = |kind: &NodeKind| Completion {
            meaning: kind.summary.into(),
            ..Completion::new(kind.name, CompletionKind::Node)
        };
        kinds_under(&self.places).into_iter().map(of_kind).collect()
    }

    /// The kind of the innermost node.
    fn kind(&self) -> Option<&'static NodeKind> {
        let (own, parents) = self.places.split_last()?;
        kinds_under(parents).into_iter().find(|kind| own.text().strip_prefix('!') == Some(kind.name))
    }

    pub fn attributes(&self) -> Vec<Completion> {
        let of_attribute = |Attribute { name, kind, meaning, .. }: &Attribute| Completion {
            detail: format!("{name}: {}", kind.describe().replace('`', "")),
            meaning: (*meaning).into(),
            ..Completion::new(*name, CompletionKind::Attribute)
        };
        self.kind().into_iter().flat_map(NodeKind::attributes).map(of_attribute).collect()
    }

    pub fn uniforms(&self) -> Vec<Completion> {
        let of_uniform = |uniform: Uniform| Completion {
            detail: format!("uniform {uniform}"),
            meaning: uniform.annotation.label,
            ..Completion::new(uniform.name, CompletionKind::Attribute)
        };
        self.parameters().unwrap_or_default().into_iter().map(of_uniform).collect()
    }

    pub fn declaration_of(&self, uniform: &str) -> Option<Location> {
        self.parameter(uniform)?.location
    }

    pub fn choices(&self, attribute: &str) -> Vec<Completion> {
        let declared = self.kind().and_then(|kind| kind.attributes().find(|own| own.name == attribute));
        let choices = match declared {
            Some(declared) => declared.kind.options().iter().map(|&option| option.to_owned()).collect(),
            None => self.parameter(attribute).map(|uniform| uniform.annotation.choice_names()).unwrap_or_default(),
        };
        choices.into_iter().map(|name| Completion::new(name, CompletionKind::Choice)).collect()
    }

    fn parameter(&self, name: &str) -> Option<Uniform> {
        self.parameters()?.into_iter().find(|uniform| uniform.name == name)
    }

    /// The uniforms that the innermost node can set, if frame 0 has that node and its shader compiles.
    fn parameters(&self) -> Option<Vec<Uniform>> {
        let place = self.places.last().filter(|_| self.kind().is_some_and(|it| !matches!(it.extra, Extra::Unknown)))?;
        let options = Options { files: self.editor.files.afresh(), ..Options::default() };
        let frame = first_frame(self.source.path.as_ref()?, &options)?;
        let is_its_own = |part: &&Part| part.buffer.is_none() && part.node.location().as_ref() == Some(place);
        let part = frame.parts.iter().find(is_its_own)?;
        Some(part.compiled.iter().flat_map(|compiled| compiled.effect.parameters()).cloned().collect())
    }
}
