//! Checks what `-D` and `--sampler` set against what the shader has.

use fragloom_base::{Diagnostic, Result};
use fragloom_dialects::{CORNERS, DRAW_COLOUR, Dialect, Program, Uniform};
use fragloom_lang::Vector;
use rustc_hash::FxHashSet;

use super::compile::template_reads;
use super::samplers;
use super::uniforms::{DEFINE, fit, wrong_shape};
use crate::context::Context;

/// `others` are the earlier passes of a project.
pub fn check(cx: &mut Context<'_>, program: &Program, others: &[&Program]) -> Result<()> {
    let mut seen = FxHashSet::default();
    let uniforms = others.iter().copied().chain([program]).flat_map(|program| &program.uniforms);
    let uniforms: Vec<_> = uniforms.filter(|uniform| seen.insert(&uniform.name)).collect();
    let names = || uniforms.iter().map(|uniform| uniform.name.as_str());
    samplers::check(cx, &uniforms)?;
    for given in cx.node.attributes() {
        let Some(name) = given.name().strip_prefix(DEFINE) else { continue };
        let is_for_template = template_reads(cx, name);
        let error = match (uniforms.iter().find(|uniform| uniform.name == name), name, program.dialect) {
            (Some(uniform), ..) if uniform.count() == 0 || fit(uniform, given.value()).is_some() => continue,
            (Some(uniform), ..) => misfit(uniform, given.value()),
            // The dialect has these, whether or not the shader reads them.
            (None, DRAW_COLOUR, Dialect::Love) | (None, CORNERS, Dialect::WebGl) => continue,
            (None, DRAW_COLOUR, dialect) => {
                return Err(Diagnostic::error(format!("only LÖVE has a draw colour, and this shader is {dialect}")));
            }
            _ if program.constants.iter().any(|constant| constant == name) || is_for_template => continue,
            (None, _, Dialect::Trial) => {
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

fn misfit(uniform: &Uniform, value: &Vector) -> Diagnostic {
    let error = Diagnostic::error(wrong_shape(uniform, value)).at(uniform.location.clone());
    match value.as_str().filter(|text| text.contains([',', ' '])) {
        Some(_) => error.hint(format!("put `;` between numbers, as in -D '{}=1;0.5'", uniform.name)),
        None => error,
    }
}
