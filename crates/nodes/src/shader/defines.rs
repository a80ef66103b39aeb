//! Checks what `-D`, `-i` and `--sampler` set against what the shader has.

use fragloom_base::{Diagnostic, Result};
use fragloom_dialects::effect::{InputSource, Pass};
use fragloom_dialects::{DRAW_COLOUR, Effect, Meaning, Uniform};
use fragloom_lang::Vector;
use fragloom_media::is_clip;
use rustc_hash::{FxHashMap, FxHashSet};

use super::compile::template_reads;
use super::uniforms::{fit, wrong_shape};
use super::{FILENAME, samplers};
use crate::build::Context;

pub fn check(cx: &mut Context<'_>, effect: &Effect) -> Result<()> {
    let (program, uniforms) = (&effect.picture().program, Vec::from_iter(effect.uniforms()));
    samplers::check(cx, &uniforms)?;
    check_inputs(cx, effect.picture(), &uniforms)?;
    if !cx.is_outermost || cx.defines().is_empty() {
        return Ok(());
    }
    // The last shader of a chain answers for them all.
    let chain = cx.frame.effects.clone();
    let effects = || chain.iter().map(|compiled| &compiled.effect).chain([effect]);
    let mut seen = FxHashSet::default();
    let uniforms = Vec::from_iter(effects().flat_map(Effect::uniforms).filter(|uniform| seen.insert(&uniform.name)));
    let names = || uniforms.iter().map(|uniform| uniform.name.as_str());
    let by_name: FxHashMap<_, _> = names().zip(&uniforms).collect();
    let programs = || effects().map(|effect| &effect.picture().program);
    for (name, value) in cx.defines() {
        let (name, conventions) = (name.as_str(), program.conventions);
        let is_for_template = template_reads(cx, name);
        let error = match by_name.get(name) {
            Some(uniform) if uniform.count() == 0 || fit(uniform, value).is_some() => continue,
            Some(uniform) => misfit(uniform, value),
            _ if programs().any(|program| program.conventions.standing_uniforms.contains(&name)) => continue,
            _ if name == DRAW_COLOUR => {
                let dialect = program.dialect;
                return Err(Diagnostic::error(format!("only LÖVE has a draw colour, and this shader is {dialect}")));
            }
            _ if programs().flat_map(|program| &program.constants).any(|own| own == name) || is_for_template => {
                continue;
            }
            _ if conventions.ignores_unknown_uniforms => {
                let known = names().chain(program.constants.iter().map(|name| &**name));
                let message = format!("the shader has no uniform or constant `{name}`, so it is ignored");
                cx.warn(name, || Diagnostic::warning(message).suggest(name, known));
                continue;
            }
            _ => Diagnostic::error(format!("the shader has no uniform `{name}`")).suggest(name, names()),
        };
        let listed: Vec<_> = uniforms.iter().map(|uniform| format!("`{uniform}`")).collect();
        return Err(error.hint(match listed.is_empty() {
            true => "it has no uniforms".to_owned(),
            false => format!("its uniforms are {}", listed.join(", ")),
        }));
    }
    Ok(())
}

/// An input past the last sampler goes nowhere. The first still gives the size, and a clip its length and its sound.
fn check_inputs(cx: &mut Context<'_>, Pass { program, inputs, .. }: &Pass, uniforms: &[&Uniform]) -> Result<()> {
    if !cx.is_lone() {
        return Ok(());
    }
    let (title, channels) = (program.dialect.rules().title, program.conventions.channels);
    let slot = |uniform: &Uniform| if let Meaning::Input(index) = uniform.meaning { Some(index) } else { None };
    let least = channels.unwrap_or(1);
    let room = uniforms.iter().copied().filter_map(slot).map(|index| index.saturating_add(1)).fold(least, usize::max);
    let sounds = inputs.iter().filter(|(_, input)| input.source == InputSource::Spectrum).count();
    for input in cx.node.children().iter().skip(room + sounds) {
        let name = input.get(FILENAME.name).map(Vector::to_text).unwrap_or_default();
        if channels.is_some() {
            let error = Diagnostic::error(format!("a {title} shader has {room} channels, so none is left for {name}"));
            return Err(error.hint("`--sound` adds a soundtrack without taking a channel"));
        }
        if !is_clip(cx.settings.files, &cx.path(&name)) {
            cx.warn(&name, || {
                Diagnostic::warning(format!("the shader has no sampler left for {name}, so it is ignored"))
            });
        }
    }
    Ok(())
}

fn misfit(uniform: &Uniform, value: &Vector) -> Diagnostic {
    let error = Diagnostic::error(wrong_shape(uniform, value)).at(uniform.location.clone());
    match value.as_str().filter(|text| text.contains([',', ' '])) {
        Some(_) => error.hint(format!("put `;` between numbers, as in -D '{}=1;0.5'", uniform.name)),
        None => error,
    }
}
