//! A compute stage, and what must be bound to it.

use fragloom_base::{Diagnostic, Location, Result};
use fragloom_glsl::ast::{Declaration, Ident, Item, Variables, has_qualifier};

use super::Effective;
use crate::{Program, Stage, TextureKind, UniformType, authors_words};

pub struct Kernel {
    pub program: Program,
    pub resources: Vec<Resource>,
}

pub struct Resource {
    pub kind: ResourceKind,
    pub name: String,
    pub glsl_name: String,
    pub location: Option<Location>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResourceKind {
    /// A `buffer` block.
    Buffer,
    /// An `image2D` or a `sampler2D`.
    Picture,
}

impl Effective {
    /// The compute stage alone.
    pub fn kernel(&self) -> Result<Kernel> {
        let stages = self.modernised(|stage| stage == Stage::Compute)?;
        let (_, unit) = stages.first().ok_or_else(|| self.refusal("has no compute shader"))?;
        let resource = |kind, Ident { name, span }: &Ident| Resource {
            kind,
            name: authors_words(name),
            glsl_name: name.to_string(),
            location: span.location(),
        };
        let mut resources = Vec::new();
        for item in &unit.items {
            match item {
                Item::Declaration(Declaration::Block(block)) if has_qualifier(&block.qualifiers, "buffer") => {
                    resources.push(resource(ResourceKind::Buffer, &block.name));
                }
                Item::Declaration(Declaration::Variables(images)) if images.ty.is("image2D") => {
                    check_format(images)?;
                    resources
                        .extend(images.declarators.iter().map(|image| resource(ResourceKind::Picture, &image.name)));
                }
                _ => {}
            }
        }
        let program = self.link(stages, 0)?;
        let samplers = program.uniforms.iter().filter(|uniform| uniform.ty == UniformType::Sampler(TextureKind::Flat));
        resources.extend(samplers.map(|sampler| Resource {
            kind: ResourceKind::Picture,
            name: sampler.name.clone(),
            glsl_name: sampler.glsl_name.clone(),
            location: sampler.location.clone(),
        }));
        Ok(Kernel { program, resources })
    }
}

/// OpenGL leaves undefined what an image holds if it is bound in another format than it names.
fn check_format(images: &Variables) -> Result<()> {
    match images.layout().map(|(key, _)| key).find(|key| key.name.starts_with('r') && !key.is("rgba32f")) {
        Some(format) => Err(Diagnostic::error(format!("a picture is bound as `rgba32f`, not as `{}`", format.name))
            .at(format.span.location())),
        None => Ok(()),
    }
}
