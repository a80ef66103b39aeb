//! The way in: from an author's text to an effect.

use std::path::Path;
use std::sync::Arc;

use fragloom_base::{Diagnostic, Files, Location, Result};
use fragloom_glsl::ast::Unit;
use fragloom_glsl::{Linked, Options, Stage, preprocess};
use fragloom_plan::TextureKind;

use crate::trial::{Classes, Composition, Merger, Updates};
use crate::{Conventions, Dialect, Effect, Meaning, Uniform, detect, foreign, love};

/// Is given the tree of each stage once it has been checked, whether or not it has errors.
pub type Inspector<'a> = &'a dyn Fn(&mut Unit);

#[derive(Clone)]
pub struct Request<'a> {
    /// The shader. In dialects that keep several stages in one text, it holds them all.
    pub fragment: Location,
    pub vertex: Option<Location>,
    /// None to detect it.
    pub dialect: Option<Dialect>,
    /// The kind of each input that will be bound.
    pub inputs: &'a [TextureKind],
    /// Picks one of the shaders in a `.lua` file, by name or by number from 1.
    pub shader: Option<&'a str>,
    pub composition: Composition<'a>,
    /// A LÖVE shader is drawn on triangles with `VertexPosition`, `VertexTexCoord` and `VertexColor`.
    /// A Trial class is drawn on a mesh, in linear light.
    pub on_shapes: bool,
    pub files: &'a Files,
    pub inspect: Option<Inspector<'a>>,
}

impl<'a> Request<'a> {
    pub fn new(fragment: Location, files: &'a Files) -> Self {
        let (vertex, dialect, inputs, shader, composition, on_shapes) = Default::default();
        Self { fragment, vertex, dialect, inputs, shader, composition, on_shapes, files, inspect: None }
    }

    /// The dialect that was asked for, or else the one that the shader is written in.
    pub fn dialect(&self) -> Result<Dialect> {
        let has_class = self.composition.class.or(self.composition.pass).is_some();
        match self.dialect {
            Some(dialect) if has_class && dialect != Dialect::Trial => {
                Err(Diagnostic::error(format!("only Trial shaders have classes, and this one is taken for {dialect}")))
            }
            Some(dialect) => Ok(dialect),
            None if has_class => Ok(Dialect::Trial),
            None => self.with_options(|options| detect::detect(&self.fragment, options)),
        }
    }

    /// Every dialect can include from pools, assets and classes.
    fn with_options<T>(&self, run: impl FnOnce(Options) -> Result<T>) -> Result<T> {
        let none = Classes::default();
        let merger = Merger::new(self.composition.classes.unwrap_or(&none), self.files, &[])?;
        run(Options {
            resolver: Some(&|argument| merger.include(argument, Some(Stage::Fragment))),
            ..Options::new(self.files)
        })
    }

    /// `what` is a kind of shader that has only a fragment stage.
    pub(crate) fn refuse_vertex(&self, what: &str) -> Result<()> {
        let Some(Location { source, range }) = &self.vertex else { return Ok(()) };
        Err(Diagnostic::error(format!("{what} cannot have a vertex shader")).at(source.at(range.start..range.start)))
    }

    /// Parses the separate vertex shader, if there is one.
    pub(crate) fn parse_vertex(&self, options: &Options) -> Result<Option<Unit>> {
        self.vertex
            .as_ref()
            .map(|text| preprocess(std::slice::from_ref(text), options)?.parse_past_mistakes())
            .transpose()
    }
}

/// A shader in any dialect, ready to be printed as desktop GLSL.
#[derive(Clone, Debug)]
pub struct Program {
    pub dialect: Dialect,
    /// The texts that it was compiled from.
    pub sources: Vec<Location>,
    pub conventions: Conventions,
    pub uniforms: Vec<Uniform>,
    pub warnings: Vec<Diagnostic>,
    /// To be run before each draw.
    pub updates: Updates,
    /// The names by which its constant slots can be set.
    pub constants: Vec<String>,
    pub linked: Arc<Linked>,
}

impl Program {
    /// Whether code that can run names a uniform with this meaning.
    pub fn uses(&self, meaning: &Meaning) -> bool {
        self.uniforms.iter().any(|uniform| uniform.used && uniform.meaning == *meaning)
    }
}

impl Effect {
    /// An error carries every other mistake that was found with it.
    pub fn compile(request: &Request) -> Result<Self> {
        if let Some(wanted) = request.shader.filter(|_| !love::is_lua(&request.fragment)) {
            let name = &request.fragment.source.name;
            return Err(Diagnostic::error(format!("cannot pick the shader `{wanted}`, as {name} is not a .lua file")));
        }
        let compile = |dialect: Dialect| request.with_options(|options| (dialect.rules().compile)(request, options));
        request.dialect().and_then(compile).map_err(|error| foreign::refusal(&request.fragment).unwrap_or(error))
    }

    /// None unless `path` names a project of some dialect. Of several in one file, `choice` picks by name or number.
    pub fn open_project(files: &Files, path: &Path, choice: Option<&str>, children: usize) -> Option<Result<Self>> {
        Dialect::ALL.into_iter().find_map(|dialect| (dialect.rules().open_project)(files, path, choice, children))
    }
}
