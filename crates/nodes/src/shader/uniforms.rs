//! Finds a value for each uniform of a shader: from an attribute, from the frame, or from an input.

use std::sync::Arc;

use fragloom_base::{Diagnostic, Result};
use fragloom_dialects::{DRAW_COLOUR, Fact, Facts, Meaning, Uniform};
use fragloom_graph::{BoundSampler, Image, ShaderCall};
use fragloom_lang::{Attribute, Node, Vector};
use fragloom_plan::{Sampling, Scalar, UniformType, UniformValue};
use rustc_hash::FxHashMap;

use super::{ABOUT_FILE, names_file, samplers};
use crate::build::{BoundShader, Context, Shader};

/// Before a uniform's name, it sets that and not the node's own attribute of the name.
pub const ALIAS: &str = "uniform_";

/// `textures` are what samplers read, by their meaning. The node's attributes overrule them only if `is_settable`.
pub fn bind(
    cx: &mut Context<'_>,
    shader: &Arc<Shader>,
    facts: &Facts,
    is_settable: bool,
    textures: &[(&Meaning, Image, Sampling)],
) -> Result<BoundShader> {
    let (mut values, mut bound, mut unset) = (Vec::new(), Vec::new(), Vec::new());
    let attributes = Given::of(cx);
    let updated = shader.program.updates.run(&shader.program.uniforms, facts)?;
    for (position, uniform) in shader.program.uniforms.iter().enumerate().filter(|(_, uniform)| uniform.used) {
        let given = attributes.setting(cx, uniform);
        let UniformType::Sampler(kind) = uniform.ty else {
            if let Some(value) = given.filter(|_| !shader.program.conventions.converts_values) {
                check_type(uniform, value).map_err(|error| {
                    error
                        .at(cx.node.get(&uniform.name).and(cx.location(&uniform.name)))
                        .label(uniform.location.clone(), "declared here")
                })?;
            }
            let is_controlled = || cx.has_controller() || cx.controlled(&uniform.name).is_some();
            let is_set = given.is_some() || updated.get(position).is_some() || is_controlled();
            if uniform.is_read
                && uniform.meaning == (Meaning::Custom { initial: None })
                && !is_set
                && !is_null_for_now(cx.node, uniform)
            {
                unset.push(position);
            }
            let numbers = match updated.get(position).filter(|_| given.is_none()) {
                Some(numbers) => numbers.to_vec(),
                None => numbers(cx, uniform, given, given == attributes.define(&uniform.name), facts)?,
            };
            values.push(UniformValue { name: uniform.glsl_name.as_str().into(), ty: uniform.ty, numbers });
            continue;
        };
        let usual = textures.iter().find(|(meaning, ..)| **meaning == uniform.meaning);
        let usual = usual.map(|(_, image, sampling)| (image.clone(), *sampling));
        let is_own_past = matches!(uniform.meaning, Meaning::Last | Meaning::First | Meaning::Own(_));
        let is_set = given.is_some() || usual.as_ref().is_some_and(|(image, _)| image.shape().kind == kind);
        if uniform.is_read && !is_own_past && !is_set && !is_null_for_now(cx.node, uniform) {
            unset.push(position);
        }
        bound.push(match usual {
            Some((image, sampling)) if !is_settable && image.shape().kind == kind => {
                BoundSampler { name: uniform.glsl_name.as_str().into(), image, sampling }
            }
            usual => samplers::bind(cx, &shader.program, uniform, kind, given, usual)?,
        });
    }
    let call = ShaderCall { code: Arc::clone(&shader.code), values, samplers: bound };
    Ok(BoundShader { shader: Arc::clone(shader), call, unset })
}

/// Of a parameter, as [`bind`] would give it.
pub fn first_number(cx: &mut Context<'_>, parameter: &Uniform) -> Result<f64> {
    let (attributes, facts) = (Given::of(cx), Facts::at(cx.settings.moment));
    let given = attributes.setting(cx, parameter);
    Ok(numbers(cx, parameter, given, given == attributes.define(&parameter.name), &facts)?[0])
}

/// Whether the scene sets a uniform to something that has no value on this frame, as state has none at first.
fn is_null_for_now(node: &Node, uniform: &Uniform) -> bool {
    let sets_it = |name: &str| name == spelt_as_attribute(&uniform.name);
    node.nulls().any(|name| sets_it(name) || name.strip_prefix(ALIAS).is_some_and(sets_it))
}

/// What a node's uniforms are given, by name, as a shader may have thousands.
struct Given<'a> {
    defines: FxHashMap<&'a str, &'a Vector>,
    attributes: FxHashMap<(&'static str, &'a str), &'a Vector>,
}

impl<'a> Given<'a> {
    fn of(cx: &Context<'a>) -> Self {
        let keys = |given: &'a Attribute| {
            let key = move |prefix| Some(((prefix, given.name().strip_prefix(prefix)?), given.value()));
            [ALIAS, ""].into_iter().filter_map(key)
        };
        let defines = cx.defines().iter().map(|(name, value)| (name.as_str(), value)).collect();
        Self { defines, attributes: cx.node.attributes().iter().flat_map(keys).collect() }
    }

    fn define(&self, name: &str) -> Option<&'a Vector> {
        self.defines.get(name).copied()
    }

    /// The attribute whose name is `prefix` and then `name`.
    fn get(&self, prefix: &'static str, name: &str) -> Option<&'a Vector> {
        let by_name: &FxHashMap<(&str, &str), _> = &self.attributes;
        by_name.get(&(prefix, name)).copied()
    }

    /// The value that the node gives a uniform, if any.
    fn setting(&self, cx: &Context<'_>, uniform: &Uniform) -> Option<&'a Vector> {
        let name = uniform.name.as_str();
        // These attributes mean something else than the uniforms of the same names.
        let is_per_pass =
            matches!(uniform.meaning, Meaning::Fact(Fact::Size | Fact::Pass | Fact::Passes | Fact::Downsample));
        let is_about_file = || ABOUT_FILE.iter().any(|attribute| attribute.name == name) && names_file(cx);
        let plain = || self.get("", name).filter(|_| !is_per_pass && !is_about_file());
        let other_name = || match name {
            DRAW_COLOUR => self.get("", "color"),
            _ if name.contains('.') => self.get("", &spelt_as_attribute(name)),
            _ => None,
        };
        self.define(name).or_else(|| self.get(ALIAS, name)).or_else(plain).or_else(other_name)
    }
}

/// An attribute's name has no dots or brackets: `lights_1_colour` sets `lights[1].colour`.
pub fn spelt_as_attribute(uniform: &str) -> String {
    uniform.replace("].", "_").replace(['.', '['], "_")
}

/// Trial converts nothing: no number is spread over a vector, or rounded to an integer.
fn check_type(uniform: &Uniform, value: &Vector) -> Result<()> {
    let is_whole = matches!(uniform.ty, UniformType::Numbers { scalar: Scalar::Int | Scalar::Uint, .. });
    match value.plain_numbers().filter(|numbers| numbers.len() == uniform.count()) {
        None if choice(uniform, value).is_some() => Ok(()),
        None => Err(Diagnostic::error(wrong_shape(uniform, value))),
        Some(numbers) if is_whole && numbers.iter().any(|number| number.fract() != 0.0) => {
            Err(Diagnostic::error(format!("`{}` is of type `{}`, and was given {value}", uniform.name, uniform.ty)))
        }
        Some(_) => Ok(()),
    }
}

fn numbers(
    cx: &mut Context<'_>,
    uniform: &Uniform,
    given: Option<&Vector>,
    is_start: bool,
    facts: &Facts,
) -> Result<Vec<f64>> {
    // A controller overrules `-D`, which is only a starting value, but not a scene.
    let is_free = || matches!(uniform.meaning, Meaning::Custom { .. }) && is_start;
    if let Some(numbers) = cx.controlled(&uniform.name).filter(|_| is_free()).and_then(|value| fit(uniform, value)) {
        return Ok(numbers);
    }
    if let Some(value) = given {
        let name = &uniform.name;
        match fit(uniform, value) {
            Some(numbers) if numbers.iter().any(|number| number.is_nan()) => {
                return Err(
                    Diagnostic::error(format!("`{name}` is {value}, and must be a number")).at(cx.location(name))
                );
            }
            Some(numbers) => return Ok(numbers),
            None => {
                let (message, location) = (wrong_shape(uniform, value), cx.location(name));
                cx.warn(name, || Diagnostic::warning(format!("{message}, so it is ignored")).at(location));
            }
        }
    }
    let mut numbers = match &uniform.meaning {
        Meaning::Fact(fact) => facts.value(*fact),
        _ => uniform.initial().unwrap_or_default().to_vec(),
    };
    numbers.resize(uniform.count(), 0.0);
    Ok(numbers)
}

/// A value fits if it has a number for each of the uniform's, or one element of its array, or a single number, or
/// if it names one of the choices.
pub fn fit(uniform: &Uniform, value: &Vector) -> Option<Vec<f64>> {
    let count = uniform.count();
    let numbers = match (value.plain_numbers(), value.as_str()) {
        (Some(&[red, green, blue]), _) if uniform.name == DRAW_COLOUR => &[red, green, blue, 1.0],
        (Some(given), _) if [1, count / uniform.length.unwrap_or(1).max(1), count].contains(&given.len()) => given,
        // `-D` has no words for these.
        (_, Some(truth @ ("true" | "false"))) => &[f64::from(truth == "true")],
        _ => &[choice(uniform, value)?],
    };
    let is_whole = matches!(uniform.ty, UniformType::Numbers { scalar: Scalar::Int | Scalar::Uint, .. });
    Some(numbers.iter().cycle().take(count).map(|&number| if is_whole { number.floor() } else { number }).collect())
}

fn choice(uniform: &Uniform, value: &Vector) -> Option<f64> {
    uniform.annotation.choice(value.as_str()?).map(|choice| choice.value)
}

pub fn wrong_shape(uniform: &Uniform, value: &Vector) -> String {
    if !uniform.annotation.choices.is_empty() {
        return format!(
            "`{}` takes a number or one of {}, and was given {value}",
            uniform.name,
            uniform.annotation.choice_names().join(", ")
        );
    }
    let given = value.plain_numbers().map_or_else(|| value.to_string(), |numbers| numbers.len().to_string());
    let plural = if uniform.count() == 1 { "" } else { "s" };
    format!("`{}` takes {} number{plural}, and was given {given}", uniform.name, uniform.count())
}
