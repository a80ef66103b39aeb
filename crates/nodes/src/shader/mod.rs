//! A user's shader in any dialect, over its children.

mod compile;
mod defines;
mod includes;
mod media;
mod passes;
mod samplers;
mod slots;
mod uniforms;
mod unmatched;

use std::sync::Arc;

use fragloom_base::{Diagnostic, Result};
use fragloom_dialects::effect::{Pass, SizeRule};
use fragloom_dialects::{Colour, Conventions, Dialect, Effect, Origin, Output};
use fragloom_graph::{
    BORDERED, CLAMPED, Expr, Image, clamped, clamped_alpha, decode, opaque, premultiply, scaled, supersampled,
};
use fragloom_lang::Vector;
use fragloom_plan::{Filter, Sampling, TextureShape};

use crate::build::common::{ALPHA, COMPOSITING, DOWNSAMPLE, PICTURE};
use crate::build::{Attribute, BoundShader, Compiled, Context, Extra, Kind, NodeKind, Place};
pub(crate) use compile::text_of;
use passes::EffectRun;
pub use slots::slot_setting;
pub use uniforms::ALIAS;
pub(crate) use unmatched::{excuse_awaited, warn_of_unread, warn_of_unset};

pub const FRAGMENT: Attribute = Attribute::new("fragment", Kind::Text, "The shader's text, usually from `read()`");
pub const VERTEX: Attribute = Attribute::new("vertex", Kind::Text, "A vertex shader's text");
pub const FILENAME: Attribute =
    Attribute::new("filename", Kind::Text, "A shader file or a Shadertoy project, in place of `fragment`");
pub const DIALECT: Attribute =
    Attribute::new("dialect", Kind::Choice(Dialect::CHOICES), "The program that the shader was written for");
pub const SHADER: Attribute = Attribute::new("shader", Kind::Text, "Which shader of a file, by name or number");
pub const CLASS: Attribute =
    Attribute::new("class", Kind::Text, "A Trial class: of a `.lisp` file, or for GLSL to extend");
pub const PASS_CLASS: Attribute =
    Attribute::new("pass_class", Kind::Text, "A Trial pass, which adds its fragments to the class");
pub const OPAQUE: Attribute = Attribute::new(
    "opaque",
    Kind::Flags(1),
    "Treat alpha as the dialect's own program does on screen; by default, only for Shadertoy",
);
pub const SAMPLERS: Attribute =
    Attribute::new("samplers", Kind::Any, "Changes to single samplers, such as `'0=nearest,clamp';'mask=repeat'`");
const PASSES: Attribute = Attribute::integers("passes", &[1.0], "How many times it runs; `last` is the pass before")
    .usually(1.0, 8.0)
    .at_most(4096.0);
const DOWNSAMPLE_PASSES: Attribute =
    Attribute::new("downsample_passes", Kind::List, "The passes that are drawn small, from 0");

/// Beside a `filename`, these set no uniforms.
const ABOUT_FILE: [&Attribute; 7] = [&FILENAME, &DIALECT, &SHADER, &CLASS, &PASS_CLASS, &OPAQUE, &SAMPLERS];

/// What every node that can run a program takes.
pub const PROGRAM: &[Attribute] = &[FRAGMENT, VERTEX, DIALECT, PASSES, DOWNSAMPLE_PASSES, DOWNSAMPLE];

pub static NODE: NodeKind = NodeKind {
    name: "shader",
    summary: "Runs a shader: its children are the inputs, and other attributes the uniforms. With none, it composites.",
    place: Place::Child,
    groups: &[&[FILENAME, SHADER, CLASS, PASS_CLASS, OPAQUE, SAMPLERS], PROGRAM, PICTURE, COMPOSITING],
    extra: Extra::Uniform(has_program),
    build: |cx| run_or_composite(cx).map(Some),
};

pub(crate) fn has_program(cx: &Context<'_>) -> bool {
    cx.has(&VERTEX) || has_fragment(cx)
}

fn has_fragment(cx: &Context<'_>) -> bool {
    cx.has(&FRAGMENT) || names_file(cx) || class(cx, &CLASS).is_some()
}

fn class(cx: &Context<'_>, attribute: &Attribute) -> Option<String> {
    cx.text(attribute).filter(|_| std::ptr::eq(cx.kind, &NODE))
}

/// On other nodes, `filename` is not the shader's.
fn names_file(cx: &Context<'_>) -> bool {
    std::ptr::eq(cx.kind, &NODE) && cx.has(&FILENAME)
}

pub(crate) fn run_or_composite(cx: &mut Context<'_>) -> Result<Image> {
    if !has_program(cx) {
        let sampling = cx.sampling(BORDERED);
        if pass_sizes(cx).last() != Some(&SizeRule::Node) {
            cx.size = cx.downsampled_size();
        }
        return Ok(cx.filter(sampling, |cx, input| input.colour(cx.size, sampling)));
    }
    let mut children = cx.children();
    if !has_fragment(cx) {
        children = cx.merge(&children, cx.sampling(BORDERED)).into_iter().collect();
    }
    let compiled = compile::effect(cx, children.len(), false)?;
    cx.frame.effects.push(compiled.clone());
    cx.compiled = Some(compiled.clone());
    // On other nodes, an attribute may be meant for something else than the shader.
    if matches!(cx.kind.extra, Extra::Uniform(_)) {
        warn_of_unread(cx, cx.node, cx.kind, &compiled);
    }
    defines::check(cx, &compiled.effect)?;

    let (sizes, id) = (pass_sizes(cx), compiled.picture().code.id);
    let repeats = compiled.effect.project.is_none() && sizes != [SizeRule::Node];
    let repeated =
        repeats.then(|| cx.memory().remember((id, &sizes), || Ok(compiled.effect.repeated(&sizes)))).transpose()?;
    let effect = repeated.as_deref().unwrap_or(&compiled.effect);
    let (written, picture) = (EffectRun::new(cx, effect, &children)?.draw(cx, &compiled)?, effect.picture());
    let target = &effect.targets[picture.target];
    // An effect that sizes its own passes fills its node, whatever the size of the last.
    let size = if effect.project.is_some() { cx.size } else { written.size() };
    let image = shown(cx, &written.resampled(size, cx.format, CLAMPED), picture.program.conventions, target.persists);
    Ok(faded(cx, image, effect))
}

/// The picture times `alpha`, unless that is left to the shaders.
fn faded(cx: &mut Context<'_>, image: Image, effect: &Effect) -> Image {
    let Some([alpha]) = cx.given(&ALPHA) else { return image };
    let takes_it = |Pass { program, .. }: &Pass| {
        let mut names = program.uniforms.iter().map(|uniform| &uniform.name).chain(&program.constants);
        program.conventions.applies_alpha || names.any(|name| name == ALPHA.name)
    };
    if effect.passes.iter().any(takes_it) || compile::template_reads(cx, ALPHA.name) {
        return image;
    }
    Image::formula("fade", image.size(), cx.format, scaled(Expr::Pixel(image), alpha))
}

/// The node's shader, for a 3D canvas to draw models with. With `is_class`, a Trial class keeps its own vertex inputs.
pub(crate) fn for_models(cx: &mut Context<'_>, children: usize, is_class: bool) -> Result<Arc<Compiled>> {
    let compiled = compile::effect(cx, children, is_class)?;
    defines::check(cx, &compiled.effect).map(|()| compiled)
}

/// An effect's one shader with its values, for a canvas to draw with.
pub(crate) fn bind(cx: &mut Context<'_>, compiled: &Arc<Compiled>, children: &[Image]) -> Result<BoundShader> {
    if cx.frame.effects.last().is_none_or(|last| !Arc::ptr_eq(last, compiled)) {
        cx.frame.effects.push(compiled.clone());
    }
    let (effect, shape) = (&compiled.effect, TextureShape::flat(cx.size, cx.format));
    Ok(EffectRun::new(cx, effect, children)?.bind(cx, compiled.picture(), effect.picture(), 0, shape)?.remove(0))
}

fn limited(cx: &Context<'_>, written: &Image, conventions: Conventions) -> Image {
    match conventions.output {
        Output::Unclamped => written.clone(),
        _ if cx.settings.export.hdr => written.map("clamp", cx.format, clamped_alpha).finite(),
        _ => written.map("clamp", cx.format, clamped),
    }
}

/// A node's picture, from what its shader's last pass wrote.
fn shown(cx: &mut Context<'_>, written: &Image, conventions: Conventions, feeds_back: bool) -> Image {
    let side = cx.settings.export.supersample;
    let show = |written: &Image| as_output(cx, &limited(cx, written, conventions), conventions);
    let smooth = (side > 1 && !feeds_back).then(|| supersampled(written, side, show)).flatten();
    let (is_left_out, image) = (side > 1 && smooth.is_none(), smooth.unwrap_or_else(|| show(written)));
    if is_left_out {
        let message = "a shader with its own vertex stage, or one that reads its last frame, is not supersampled";
        cx.warn(message, || Diagnostic::warning(message));
    }
    image.with_written(written.clone())
}

fn pass_sizes(cx: &Context<'_>) -> Vec<SizeRule> {
    let small = cx.value(&DOWNSAMPLE_PASSES).and_then(Vector::plain_numbers).unwrap_or_default();
    let is_small = |pass: u32| small.iter().any(|number| number.floor() == f64::from(pass));
    let passes = 0..(cx.number(&PASSES) as u32).max(1);
    passes.map(|pass| if is_small(pass) { SizeRule::Divided(cx.downsample()) } else { SizeRule::Node }).collect()
}

/// A picture as a dialect's shaders expect it.
pub(crate) fn as_input(image: &Image, conventions: Conventions) -> Image {
    let input = if conventions.colour == Colour::Encoded && !conventions.decodes_inputs {
        image.encoded()
    } else {
        image.clone()
    };
    if conventions.origin == Origin::TopLeft { input.flipped() } else { input }.playing_at(image.playhead())
}

/// How an input is sampled unless the user says otherwise. Shadertoy gives video and sound no mipmaps and no repeat.
fn usual_sampling(input: &Image, conventions: Conventions) -> Sampling {
    let is_plain = input.playhead().is_some() && conventions.sampling.filter == Filter::Mipmap;
    if is_plain { CLAMPED } else { conventions.sampling }
}

/// What a dialect's shader wrote, in the graph's colour.
pub(crate) fn as_output(cx: &Context<'_>, written: &Image, conventions: Conventions) -> Image {
    let is_opaque = cx.given(&OPAQUE).map_or(conventions.output == Output::Opaque, |[flag]| flag != 0.0);
    let shown = match (conventions.output, is_opaque) {
        (Output::Opaque | Output::AlphaDropped, true) => written.map("opaque", cx.format, opaque).opaque_if(true),
        (Output::OverBlack, true) => {
            written.map("over black", cx.format, |colour| opaque(premultiply(colour))).opaque_if(true)
        }
        _ => written.clone(),
    };
    // Straight alpha has no way to tell of a glow, so a lone shader is taken to pass on that of its input.
    let glows = !shown.is_opaque() && cx.is_lone() && cx.frame.stills.iter().any(|still| still.glows);
    match conventions.colour {
        Colour::Encoded if glows => shown.map("decode", cx.format, decode).glowing(),
        Colour::Encoded => shown.decoded(),
        _ => shown,
    }
}
