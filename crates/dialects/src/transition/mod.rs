//! GL Transitions: a function that goes from one picture to another, with its parameters' defaults in comments.

use std::sync::LazyLock;

use fragloom_base::{Diagnostic, Errors, Location, Result};
use fragloom_glsl::ast::{Expr, Item, Version};
use fragloom_glsl::{Options, Stage, generated_items, preprocess};

use crate::detect::{Clues, strongest};
use crate::effect::Discarded;
use crate::link::{Draft, link, require_function};
use crate::rewrite::{as_in_browsers, modernise, provide};
use crate::{Conventions, DefaultPlace, Dialect, Effect, Fact, Meaning, Request, Rules};

/// The parameter of a transition, in any dialect, that goes from 0 to 1.
pub const PROGRESS: &str = "progress";

static LIBRARY: LazyLock<Vec<Item>> = LazyLock::new(|| generated_items(include_str!("library.glsl")));

pub(crate) const RULES: Rules = Rules {
    name: "transition",
    title: "GL Transitions",
    files: &[(".glsl", &[])],
    host_language: None,
    confidence,
    compile: effect,
    rewrite_checked: as_in_browsers,
    open_project: |_, _, _, _| None,
    conventions: Conventions { standing_uniforms: &[PROGRESS], ..Conventions::PLAIN },
    starter: ("glsl", include_str!("starter.glsl")),
    words: &[
        (PROGRESS, "float: from 0 at the start of the transition to 1 at its end"),
        ("ratio", "float: the width divided by the height"),
        ("getFromColor", "getFromColor(uv): the colour of the picture that goes"),
        ("getToColor", "getToColor(uv): the colour of the picture that comes"),
    ],
    spellings: &[],
    input_name: |index| ["from", "to"].get(index).map_or_else(|| format!("sampler {index}"), |name| (*name).to_owned()),
};

fn confidence(clues: &Clues) -> u8 {
    let has_entry = |(name, parameters): &(&str, Vec<&str>)| *name == "transition" && parameters.contains(&"vec2");
    let (has_entry, reads) = (clues.outline.functions.iter().any(has_entry), clues.mentions(&["getFromColor"]));
    // One that was ported from Shadertoy may still have a function named `mainImage`.
    let signs = [(92, has_entry && reads && !clues.outline.defines("getFromColor")), (60, has_entry), (35, reads)];
    if clues.has_main { 0 } else { strongest(signs) }
}

fn effect(request: &Request, options: Options) -> Result<Effect> {
    let (text, options) = (&request.fragment, Options { version: Version { number: 100, es: true }, ..options });
    request.refuse_vertex("a transition")?;
    let mut unit = preprocess(std::slice::from_ref(text), &options)?.parse_past_mistakes()?;
    take_defaults(&mut unit.items, &options)?;
    modernise(&mut unit, Stage::Fragment)?;
    require_function(&unit.items, "transition", "vec4 transition(vec2 uv)", text)?;
    unit.items.extend(generated_items("out vec4 fl_result; void main() { fl_result = transition(fl_uv); }"));
    provide(&mut unit.items, &LIBRARY);
    // Both pictures have their places, whether or not they are read.
    unit.items.splice(0..0, generated_items("uniform sampler2D fl_from, fl_to;"));

    let (stages, spare_inputs, inspect) = (vec![(Stage::Fragment, unit)], request.inputs.len(), request.inspect);
    let mut program = link(Draft { dialect: Dialect::Transition, text, stages, meanings, spare_inputs, inspect })?;
    for uniform in &mut program.uniforms {
        let label = &mut uniform.annotation.label;
        if label.starts_with('=') {
            *label = label.split_once("//").map_or("", |(_, words)| words.trim()).to_owned();
        }
        if let Some(comment) = uniform.location.as_ref().and_then(default_after) {
            let (start, value) = (comment.range.end - comment.text().trim_start().len(), comment.text().trim());
            uniform.annotation.default = Some(DefaultPlace::at(comment.source.at(start..start + value.len())));
        }
        match (&uniform.meaning, uniform.name.as_str()) {
            (&Meaning::Input(slot @ ..2), _) => uniform.name = (RULES.input_name)(slot),
            (_, PROGRESS) => uniform.annotation.range = Some([0.0, 1.0]),
            _ => {}
        }
    }
    Ok(Effect::single(program, request.inputs.len(), Discarded::Transparent))
}

/// Makes an initialiser of each comment that gives a uniform its default.
fn take_defaults(items: &mut [Item], options: &Options) -> Result<()> {
    let mut errors = Errors::default();
    for list in items.iter_mut().filter_map(Item::variables_mut).filter(|list| list.has("uniform")) {
        let Some(ty) = list.ty.name().filter(|_| list.ty.arrays.is_empty()) else { continue };
        for declarator in list.declarators.iter_mut().filter(|one| one.initialiser.is_none() && one.arrays.is_empty()) {
            let Some(default) = declarator.name.span.location().and_then(|name| default_after(&name)) else { continue };
            match preprocess(std::slice::from_ref(&default), options).and_then(|tokens| tokens.parse_as_expression()) {
                Ok(value) => declarator.initialiser = Some(Expr::call(ty.name.clone(), vec![value])),
                Err(_) => errors.add(not_a_value(default)),
            }
        }
    }
    errors.into_result()
}

fn not_a_value(default: Location) -> Diagnostic {
    let error = Diagnostic::error("this default is not a value").at(default);
    error.hint("put any words after a `;`, as in `// = 0.5; // how soft the edge is`")
}

/// The value in `name /* = VALUE */`, or else in the `// = VALUE` that follows the declaration on its line.
fn default_after(name: &Location) -> Option<Location> {
    let rest = &name.source.text[name.range.end..];
    let inside = |comment: Option<&'_ str>| comment?.trim_start_matches([' ', '\t']).strip_prefix('=').map(str::len);
    let after_declaration = rest.split_once(';').map(|(_, after)| after.trim_start_matches([' ', '\t']));
    let own = inside(rest.trim_start().strip_prefix("/*"));
    let left =
        own.or_else(|| inside(after_declaration.and_then(|it| it.strip_prefix("//").or(it.strip_prefix("/*")))))?;
    let (start, line) = (name.source.text.len() - left, rest[rest.len() - left..].lines().next()?);
    let length = [";", "//", "*/"].iter().filter_map(|end| line.find(end)).min().unwrap_or(line.len());
    Some(name.source.at(start..start + length))
}

fn meanings(name: &str) -> Vec<Meaning> {
    vec![match name {
        "fl_from" => Meaning::Input(0),
        "fl_to" => Meaning::Input(1),
        "fl_size" => Meaning::Fact(Fact::Size),
        _ => return Vec::new(),
    }]
}
