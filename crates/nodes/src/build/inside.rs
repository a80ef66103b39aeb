//! Seeing inside a frame: each node's picture, and a shader's variables.

use std::path::PathBuf;
use std::sync::Arc;

use fragloom_base::{Expansion, Location, tidy};
use fragloom_dialects::{Dialect, Uniform};
use fragloom_glsl::ast::Unit;
use fragloom_graph::{Image, ShaderCode};
use fragloom_lang::Node;
use fragloom_plan::TextureKind;

use super::{Builder, Compiled, Context, Frame};

/// A node's picture, or one of a project's buffers.
pub struct Part {
    pub node: Node,
    /// A buffer's name. The part for the node itself follows those for its buffers.
    pub buffer: Option<String>,
    pub image: Image,
    /// The effect that the node runs over its whole picture.
    pub compiled: Option<Arc<Compiled>>,
}

/// A part of a canvas, and the user's shader that draws it.
pub struct Shaded {
    /// It has the attributes that the shader is given, those from the groups round it too.
    pub node: Node,
    pub compiled: Arc<Compiled>,
    /// Says which uniforms the canvas sets.
    pub is_supplied: fn(&Uniform) -> bool,
}

/// A variable of a shader, by a place where it is named.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Variable {
    pub file: PathBuf,
    /// A byte of the name.
    pub offset: usize,
}

/// One stage of a user's shader, as the type checker left it. It may have errors.
pub struct Tree {
    pub unit: Unit,
    pub dialect: Dialect,
    /// Those of the templates that it came from.
    pub expansions: Vec<Arc<Expansion>>,
}

impl Context<'_> {
    pub(crate) fn add_part(&mut self, buffer: Option<String>, image: &Image) {
        if image.shape().kind == TextureKind::Flat {
            let compiled = self.compiled.clone().filter(|_| buffer.is_none());
            self.frame.parts.push(Part { node: self.node.clone(), buffer, image: image.clone(), compiled });
        }
    }

    pub(crate) fn add_shaded(&mut self, compiled: &Arc<Compiled>, is_supplied: fn(&Uniform) -> bool) {
        self.frame.shaded.push(Shaded { node: self.node.clone(), compiled: Arc::clone(compiled), is_supplied });
    }
}

impl Builder {
    /// A variable's value at each pixel, from a second run of the first shader that has it. The frame is not changed.
    pub fn variable(&mut self, frame: &Frame, variable: &Variable) -> Option<Image> {
        let is_chosen = |place: Location| {
            place.range.contains(&variable.offset)
                && place.source.path.as_deref().is_some_and(|path| tidy(path) == tidy(&variable.file))
        };
        let mut showing = |code: &ShaderCode| {
            let shown = self.memory.remember((code.id, variable), || Ok(code.showing(variable, is_chosen)));
            Option::clone(&*shown.ok()?)
        };
        let whole = frame.parts.iter().find_map(|part| part.image.as_written().redrawn(&mut showing));
        whole.or_else(|| {
            let mut codes = frame.shaded.iter().map(|shaded| &shaded.compiled.picture().code);
            let (own, variant) = codes.find_map(|code| Some((code.whole(), showing(code)?.whole())))?;
            frame.parts.iter().find_map(|part| part.image.triangles_redrawn(&own, &variant))
        })
    }
}
