//! Tells a shader's dialect from what it defines once it is preprocessed.

use std::cell::Cell;

use fragloom_base::{Location, Result};
use fragloom_glsl::ast::Version;
use fragloom_glsl::{Options, Outline, preprocess};
use rustc_hash::FxHashSet;

use crate::{Dialect, love, trial};

/// The dialect of a shader. A syntax error does not hide it, so the error is reported in the author's own terms.
pub(crate) fn detect(text: &Location, options: Options) -> Result<Dialect> {
    if trial::is_lisp(text) {
        return Ok(Dialect::Trial);
    }
    if love::is_lua(text) {
        return Ok(Dialect::Love);
    }
    let has_lisp_include = Cell::new(false);
    let resolver = |argument: &Location| {
        has_lisp_include.set(has_lisp_include.get() || !argument.text().starts_with(['<', '"']));
        options.resolver.map_or(Ok(Vec::new()), |resolve| resolve(argument))
    };
    // LÖVE's entry points may each be behind the macro of their stage.
    for stage in ["PIXEL 1", "VERTEX 1"] {
        let options = Options { defines: &[stage, "HW_PERFORMANCE 1"], resolver: Some(&resolver), ..options };
        let tokens = preprocess(std::slice::from_ref(text), &options);
        if has_lisp_include.get() && tokens.is_err() {
            return Ok(Dialect::Trial);
        }
        let tokens = tokens?;
        if let Some(dialect) = judge(&tokens.outline(), tokens.header.version, has_lisp_include.get()) {
            return Ok(dialect);
        }
        if tokens.has_macro("mainImage") {
            return Ok(Dialect::Shadertoy);
        }
    }
    Ok(Dialect::Flitter)
}

fn judge(outline: &Outline, version: Option<Version>, has_lisp_include: bool) -> Option<Dialect> {
    let mentions = |words: &[&str]| words.iter().any(|word| outline.words.contains(word));
    let writes_old_output = mentions(&["gl_FragColor", "gl_FragData"]);
    // Every dialect can be composed, so these signs decide only where nothing else does.
    let is_composed = has_lisp_include
        || outline.has_method_qualifiers
        || mentions(&["call_next_method", "maybe_call_next_method", "next_method_p"]);
    let is_love_effect = |(name, parameters): &(&str, Vec<&str>)| *name == "effect" && parameters.contains(&"Image");
    let has_other_entry = outline.defines("mainImage") || outline.functions.iter().any(is_love_effect);
    if outline.has_sections && (outline.defines("main") || !has_other_entry) {
        return Some(Dialect::Trial);
    }
    if !outline.defines("main") {
        return if outline.defines("mainImage") {
            Some(Dialect::Shadertoy)
        } else if outline.defines("effect") || outline.defines("position") {
            Some(Dialect::Love)
        } else if writes_old_output || mentions(&["vTexcoord", "vColour"]) {
            Some(Dialect::WebGl)
        } else if mentions(&["mainImage", "iResolution", "iTime", "fragCoord"]) {
            Some(Dialect::Shadertoy)
        } else if is_composed || outline.defines("post_process") {
            Some(Dialect::Trial)
        } else {
            mentions(&["Texel", "extern"]).then_some(Dialect::Love)
        };
    }
    let mut signatures = FxHashSet::default();
    let repeats_a_function = !outline.functions.iter().all(|signature| signatures.insert(signature));
    let has_web_uniform = ["u_resolution", "u_time", "u_mouse", "u_tex0", "iResolution", "iTime", "v_texcoord"]
        .into_iter()
        .any(|name| outline.declares(&[name]));
    Some(if writes_old_output {
        Dialect::WebGl
    } else if outline.declares(&["uniform", "previous_pass"]) {
        Dialect::Trial
    } else if outline.declares(&["in", "coord"]) {
        Dialect::Flitter
    } else if has_web_uniform || version.is_some_and(|version| version.es) || outline.declares(&["varying"]) {
        Dialect::WebGl
    } else if is_composed || repeats_a_function || outline.declares(&["in", "vec2", "uv"]) {
        Dialect::Trial
    } else {
        Dialect::Flitter
    })
}
