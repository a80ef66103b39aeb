//! Turns a checked fragment stage into a program for one pixel.
//!
//! Each GLSL function becomes one function of the program, or one for each set of samplers and arrays that it is given.
//! Numbers are values and variables, and whatever holds an array is in memory. What GLSL leaves undefined is done as on
//! GPUs, or where they differ, as on llvmpipe.

mod builtins;
mod constructors;
mod expressions;
mod functions;
mod globals;
mod host;
mod memory;
mod operators;
mod origins;
mod place;
mod statements;
mod survey;
mod switch;
mod uniforms;

use std::sync::Arc;

use fragloom_base::{Diagnostic, Files, Result, Source};
use fragloom_glsl::ast::{Item, Span};
use fragloom_glsl::{CheckOptions, Options, Stage, check, preprocess};
use fragloom_plan::{Geometry, ProgramText};
use rustc_hash::FxHashMap;

pub use host::{Host, Level, Lookup, Sampler};
pub use origins::Origins;
pub use uniforms::Uniforms;

use crate::ir::{Builder, Program, Value};
use functions::{Frame, Instances};
use memory::Allocations;
use place::Place;
use survey::{Key, Survey};

/// The most values in a program's first form.
const MAX_VALUES: usize = 4_000_000;

/// The fragment stage of a program, parsed and checked.
pub struct Shader {
    text: Arc<ProgramText>,
    items: Vec<Item>,
    survey: Survey,
}

pub struct Lowered {
    pub program: Program,
    pub origins: Origins,
    pub uniforms: Uniforms,
    /// What `main` gave to [`Host::output`].
    pub colour: [Value; 4],
}

impl Shader {
    /// An error says what only OpenGL can do.
    pub fn new(text: &Arc<ProgramText>) -> Result<Self> {
        let fragment = text.stages.iter().find(|stage| stage.stage == Stage::Fragment);
        let Some(fragment) = fragment.filter(|_| text.covers_target) else { return Err(other_stages(text)) };
        let in_authors_text = |error| origins::in_authors_text(fragment, error);
        let (source, files) = (Source::new("generated", fragment.text.as_str()), Files::default());
        let tokens = preprocess(&[source.whole()], &Options::new(&files));
        let mut items = tokens.and_then(|tokens| tokens.parse()).map_err(in_authors_text)?.items;
        let errors = check(&mut items, &CheckOptions::new(Stage::Fragment)).errors;
        errors.into_iter().next().map_or(Ok(()), Err).map_err(in_authors_text)?;
        let survey = Survey::of(&mut items).map_err(in_authors_text)?;
        Ok(Self { text: Arc::clone(text), items, survey })
    }

    /// An error says which limit the shader is past.
    pub fn lower(&self, host: &mut dyn Host) -> Result<Lowered> {
        let (b, uniforms, frame, shared, instances, allocations, error) = Default::default();
        let origins = Origins::new(&self.text);
        let mut lowering =
            Lowering { shader: self, host, b, origins, uniforms, frame, shared, instances, allocations, error };
        let (main, colour) = lowering.main();
        let Lowering { b, origins, uniforms, error, .. } = lowering;
        error.map_or_else(|| Ok(Lowered { program: b.finish(main), origins, uniforms, colour }), Err)
    }
}

fn needs_opengl(what: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("{what} needs OpenGL, as the native back end does not have it"))
}

fn other_stages(text: &ProgramText) -> Diagnostic {
    let first = text.stages.first();
    let what = match first.map(|stage| stage.stage) {
        _ if text.geometry == Geometry::Mesh => "a pass of triangles",
        Some(Stage::Compute) => "a compute stage",
        _ => "a shader's own vertex stage",
    };
    needs_opengl(what).at(first.and_then(|stage| stage.find("gl_Position")))
}

struct Lowering<'a> {
    shader: &'a Shader,
    host: &'a mut dyn Host,
    b: Builder,
    origins: Origins,
    uniforms: Uniforms,
    frame: Frame,
    /// The globals that every function reaches in the same way: uniforms, steady values, and what is in memory.
    shared: FxHashMap<Key, Place>,
    instances: Instances,
    allocations: Allocations,
    /// After an error, lowering only finds its way out.
    error: Option<Diagnostic>,
}

impl Lowering<'_> {
    /// Runs `lower` with what it makes put down to a place in the source.
    fn at<T>(&mut self, span: &Span, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.b.at(self.origins.add(span, &self.frame.name));
        let result = lower(self);
        self.b.at(outer);
        result
    }

    fn fail(&mut self, error: Diagnostic) {
        let origin = self.b.at(Default::default());
        self.b.at(origin);
        if self.error.is_none() {
            self.error = Some(error.at(self.origins.location(origin)));
        }
    }

    fn has_failed(&mut self) -> bool {
        if self.b.size() > MAX_VALUES && self.error.is_none() {
            self.fail(Diagnostic::error(format!("the shader has more operations than the limit of {MAX_VALUES}")));
        }
        self.error.is_some()
    }
}
