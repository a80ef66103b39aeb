//! Finds a value for each uniform of a shader: from an attribute, from the frame, or from an input.

use std::sync::Arc;

use fragloom_base::{Diagnostic, Result};
use fragloom_dialects::{Colour, Dialect, Fact, Facts, Meaning, Sampling, Scalar, TextureKind, Uniform, UniformType};
use fragloom_lang::Vector;
use glam::UVec2;
use rustc_hash::FxHashSet;

use super::{FILENAME, as_input};
use crate::attribute::plain_numbers;
use crate::context::Context;
use crate::image::Image;
use crate::nodes::image;
use crate::plan::UniformValue;
use crate::shader::{BoundSampler, Shader, ShaderCall};

/// Starts the name of an attribute that must set a uniform, as `-D` does: a name or a shape that does not fit is an
/// error. Scenes cannot write such a name, and it cannot clash with the node's own attributes.
pub const DEFINE: &str = "define:";

pub struct Pass<'a> {
    pub index: usize,
    pub count: usize,
    pub size: UVec2,
    pub inputs: &'a [Image],
    pub first: Option<&'a Image>,
    pub last: Option<&'a Image>,
}

pub fn bind(cx: &mut Context<'_>, shader: &Arc<Shader>, pass: &Pass<'_>) -> Result<ShaderCall> {
    let facts = Facts {
        size: pass.size.as_dvec2().to_array(),
        input_sizes: pass.inputs.iter().map(|input| input.size().extend(1).as_dvec3().to_array()).collect(),
        pass: pass.index as u32,
        passes: pass.count as u32,
        downsample: if pass.size == cx.size { 1 } else { cx.downsample() },
        ..cx.settings.facts.clone()
    };
    let sampling = cx.sampling(shader.program.conventions.sampling);
    bind_with(cx, shader, &facts, |meaning| {
        let image = match meaning {
            Meaning::Input(index) => pass.inputs.get(*index),
            Meaning::First => pass.first,
            Meaning::Last => pass.last,
            _ => None,
        };
        Some((image?.clone(), sampling))
    })
}

/// `texture` gives what a sampler reads unless the node sets it.
pub fn bind_with(
    cx: &mut Context<'_>,
    shader: &Arc<Shader>,
    facts: &Facts,
    texture: impl Fn(&Meaning) -> Option<(Image, Sampling)>,
) -> Result<ShaderCall> {
    let conventions = shader.program.conventions;
    let usual = cx.sampling(conventions.sampling);
    let mut call = ShaderCall { shader: Arc::clone(shader), values: Vec::new(), samplers: Vec::new() };
    let updated = shader.program.updates.run(&shader.program.uniforms, facts)?;
    for (position, uniform) in shader.program.uniforms.iter().enumerate().filter(|(_, uniform)| uniform.used) {
        let name = uniform.glsl_name.as_str().into();
        let UniformType::Sampler(kind) = uniform.ty else {
            if let Some(value) = setting(cx, uniform).filter(|_| shader.program.dialect == Dialect::Trial) {
                check_type(uniform, value).map_err(|error| {
                    error
                        .at(cx.node.get(&uniform.name).and(cx.location(&uniform.name)))
                        .label(uniform.location.clone(), "declared here")
                })?;
            }
            let numbers = match updated.get(position).filter(|_| setting(cx, uniform).is_none()) {
                Some(numbers) => numbers.to_vec(),
                None => numbers(cx, uniform, facts)?,
            };
            call.values.push(UniformValue { name, ty: uniform.ty, numbers });
            continue;
        };
        let found = match setting(cx, uniform) {
            Some(value) => picture(cx, uniform, &value.to_text())?.map(|image| (as_input(&image, conventions), usual)),
            None => texture(&uniform.meaning),
        };
        let found = found.filter(|(image, _)| image.shape().kind == kind);
        let (image, sampling) = found.unwrap_or_else(|| (unbound(shader, kind), usual));
        call.samplers.push(BoundSampler { name, image, sampling });
    }
    Ok(call)
}

/// `others` are the earlier passes of a project.
pub fn check_defines(cx: &mut Context<'_>, shader: &Shader, others: &[&Shader]) -> Result<()> {
    let mut seen = FxHashSet::default();
    let uniforms = others.iter().copied().chain([shader]).flat_map(|shader| &shader.program.uniforms);
    let uniforms: Vec<_> = uniforms.filter(|uniform| seen.insert(&uniform.name)).collect();
    for given in cx.node.attributes() {
        let Some(name) = given.name().strip_prefix(DEFINE) else { continue };
        let error = match uniforms.iter().find(|uniform| uniform.name == name) {
            Some(uniform) if uniform.count() == 0 || fit(uniform, given.value()).is_some() => continue,
            None if shader.program.constants.iter().any(|constant| constant == name) => continue,
            None if shader.program.dialect == Dialect::Trial => {
                let known = uniforms
                    .iter()
                    .map(|uniform| &*uniform.name)
                    .chain(shader.program.constants.iter().map(|name| &**name));
                let message = format!("the shader has no uniform or constant `{name}`, so it is ignored");
                cx.warn(name, || Diagnostic::warning(message).suggest(name, known));
                continue;
            }
            Some(uniform) => Diagnostic::error(wrong_shape(uniform, given.value())).at(uniform.location.clone()),
            None => Diagnostic::error(format!("the shader has no uniform `{name}`"))
                .suggest(name, uniforms.iter().map(|uniform| uniform.name.as_str())),
        };
        let names: Vec<_> = uniforms.iter().map(|uniform| format!("`{}`", uniform.name)).collect();
        return Err(error.hint(match names.is_empty() {
            true => "it has no uniforms".to_owned(),
            false => format!("its uniforms are {}", names.join(", ")),
        }));
    }
    Ok(())
}

/// The value that the node gives a uniform, if any.
fn setting<'a>(cx: &Context<'a>, uniform: &Uniform) -> Option<&'a Vector> {
    // These attributes mean something else than the uniforms of the same names.
    let is_per_pass =
        matches!(uniform.meaning, Meaning::Fact(Fact::Size | Fact::Pass | Fact::Passes | Fact::Downsample));
    let plain = cx.node.get(&uniform.name).filter(|_| !is_per_pass && uniform.name != FILENAME.name);
    // An attribute's name has no dots or brackets: `lights_1_colour` sets `lights[1].colour`.
    let field = || cx.node.get(&uniform.name.replace("].", "_").replace(['.', '['], "_"));
    cx.node.get(&format!("{DEFINE}{}", uniform.name)).or(plain).or_else(|| uniform.name.contains('.').then(field)?)
}

/// Trial converts nothing: no number is spread over a vector, or rounded to an integer.
fn check_type(uniform: &Uniform, value: &Vector) -> Result<()> {
    let is_whole = matches!(uniform.ty, UniformType::Numbers { scalar: Scalar::Int | Scalar::Uint, .. });
    match plain_numbers(value).filter(|numbers| numbers.len() == uniform.count()) {
        None => Err(Diagnostic::error(wrong_shape(uniform, value))),
        Some(numbers) if is_whole && numbers.iter().any(|number| number.fract() != 0.0) => {
            Err(Diagnostic::error(format!("`{}` is of type `{}`, and was given {value}", uniform.name, uniform.ty)))
        }
        Some(_) => Ok(()),
    }
}

fn numbers(cx: &mut Context<'_>, uniform: &Uniform, facts: &Facts) -> Result<Vec<f64>> {
    if let Some(value) = setting(cx, uniform) {
        let (name, location) = (&uniform.name, cx.location(&uniform.name));
        match fit(uniform, value) {
            Some(numbers) if numbers.iter().any(|number| number.is_nan()) => {
                return Err(Diagnostic::error(format!("`{name}` is {value}, and must be a number")).at(location));
            }
            Some(numbers) => return Ok(numbers),
            None => cx.warn(name, || {
                let message = format!("{}, so it is ignored", wrong_shape(uniform, value));
                Diagnostic::warning(message).at(location)
            }),
        }
    }
    let mut numbers = match &uniform.meaning {
        Meaning::Fact(fact) => facts.value(*fact),
        Meaning::Custom { initial: Some(initial) } => initial.clone(),
        _ => Vec::new(),
    };
    numbers.resize(uniform.count(), 0.0);
    Ok(numbers)
}

/// A value fits if it has a number for each of the uniform's, or one element of its array, or a single number.
fn fit(uniform: &Uniform, value: &Vector) -> Option<Vec<f64>> {
    let count = uniform.count();
    let numbers =
        plain_numbers(value).filter(|given| [1, count / uniform.length.unwrap_or(1), count].contains(&given.len()))?;
    let is_whole = matches!(uniform.ty, UniformType::Numbers { scalar: Scalar::Int | Scalar::Uint, .. });
    Some(numbers.iter().cycle().take(count).map(|&number| if is_whole { number.floor() } else { number }).collect())
}

fn wrong_shape(uniform: &Uniform, value: &Vector) -> String {
    let given = plain_numbers(value).map_or_else(|| value.to_string(), |numbers| numbers.len().to_string());
    let plural = if uniform.count() == 1 { "" } else { "s" };
    format!("`{}` takes {} number{plural}, and was given {given}", uniform.name, uniform.count())
}

/// What a sampler is set to: a picture's file, or failing an extension, a node's `id`.
fn picture(cx: &mut Context<'_>, uniform: &Uniform, name: &str) -> Result<Option<Image>> {
    let path = cx.path(name);
    if path.extension().is_none() {
        return Ok(cx.reference(name));
    }
    image::load(cx, &path, None, [false; 2]).map(Some).map_err(|error| error.at(cx.location(&uniform.name)))
}

fn unbound(shader: &Shader, kind: TextureKind) -> Image {
    let colour = match (shader.program.dialect, shader.program.conventions.colour) {
        (Dialect::Love, _) => [255; 4],
        (_, Colour::Encoded) => [0, 0, 0, 255],
        (_, Colour::Linear) => [0; 4],
    };
    Image::texel(kind, colour)
}
