//! A user's shader in any dialect, over its children.

mod compile;
mod defines;
mod project;
mod samplers;
mod slots;
mod uniforms;

use fragloom_base::Result;
use fragloom_dialects::project::Project;
use fragloom_dialects::{Colour, Conventions, Meaning, Origin, Output};

use super::common::{COMPOSITING, DOWNSAMPLE, PICTURE};
use super::{Extra, NodeKind, Place};
use crate::attribute::{Attribute, Kind, plain_numbers};
use crate::colour::{clamped, opaque, premultiply};
use crate::context::Context;
use crate::image::{BORDERED, Image};
pub use slots::slot_setting;
pub use uniforms::DEFINE;
use uniforms::Pass;

pub const FRAGMENT: Attribute = Attribute::new("fragment", Kind::Text, "The shader's text, usually from `read()`");
pub const VERTEX: Attribute = Attribute::new("vertex", Kind::Text, "A vertex shader's text");
pub const FILENAME: Attribute =
    Attribute::new("filename", Kind::Text, "A shader file or a Shadertoy project, in place of `fragment`");
pub const DIALECT: Attribute = Attribute::new(
    "dialect",
    Kind::Choice(&["detect", "flitter", "shadertoy", "love", "webgl", "trial"]),
    "The program that the shader was written for",
);
pub const SHADER: Attribute = Attribute::new("shader", Kind::Text, "Which shader of a file, by name or number");
pub const CLASS: Attribute =
    Attribute::new("class", Kind::Text, "A Trial class: of a `.lisp` file, or for GLSL to extend");
pub const PASS_CLASS: Attribute =
    Attribute::new("pass_class", Kind::Text, "A Trial pass, which adds its fragments to the class");
pub const OPAQUE: Attribute = Attribute::flag("opaque", "Treat alpha as the dialect's own program does on screen");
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
    extra: Extra::Uniform,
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
        cx.size = pass_sizes(cx).last().copied().unwrap_or(cx.size);
        return Ok(cx.filter(sampling, |cx, input| input.colour(cx.size, sampling)));
    }
    let file = cx.text(&FILENAME).filter(|_| names_file(cx)).map(|name| cx.path(&name));
    if let Some(path) = file.filter(|path| Project::is_at(path)) {
        return project::run(cx, &path);
    }
    let mut children = cx.children();
    if !has_fragment(cx) {
        children = cx.merge(&children, cx.sampling(BORDERED)).into_iter().collect();
    }
    let shader = compile::shader(cx, children.len())?;
    cx.frame.shaders.push(shader.clone());
    defines::check(cx, &shader.program, &[])?;

    let conventions = shader.program.conventions;
    let inputs: Vec<_> = children.iter().map(|child| as_input(child, conventions)).collect();
    let feeds_back = shader.program.uniforms.iter().any(|uniform| uniform.used && uniform.meaning == Meaning::Last);
    let (mut first, mut last) = (None, cx.previous(()));
    let sizes = pass_sizes(cx);
    for (index, &size) in sizes.iter().enumerate() {
        let pass =
            Pass { index, count: sizes.len(), size, inputs: &inputs, first: first.as_ref(), last: last.as_ref() };
        let image = uniforms::bind(cx, &shader, &pass)?.image(size, cx.format);
        let image = match conventions.output {
            Output::Unclamped => image,
            _ => image.map("clamp", cx.format, clamped),
        };
        first.get_or_insert_with(|| image.clone());
        last = Some(image);
    }
    let written = last.expect("there is at least one pass").varying_if(feeds_back);
    if feeds_back {
        cx.keep((), &written);
    }
    Ok(as_output(cx, &written, conventions))
}

fn pass_sizes(cx: &Context<'_>) -> Vec<glam::UVec2> {
    let small = cx.value(&DOWNSAMPLE_PASSES).and_then(plain_numbers).unwrap_or_default();
    let is_small = |pass: u32| small.iter().any(|number| number.floor() == f64::from(pass));
    let passes = 0..(cx.number(&PASSES) as u32).max(1);
    passes.map(|pass| if is_small(pass) { cx.downsampled_size() } else { cx.size }).collect()
}

/// A picture as a dialect's shaders expect it.
pub(crate) fn as_input(image: &Image, conventions: Conventions) -> Image {
    let image = if conventions.colour == Colour::Encoded { image.encoded() } else { image.clone() };
    if conventions.origin == Origin::TopLeft { image.flipped() } else { image }
}

/// What a dialect's shader wrote, in the graph's colour.
pub(crate) fn as_output(cx: &Context<'_>, written: &Image, conventions: Conventions) -> Image {
    let shown = match (conventions.output, cx.flag(&OPAQUE)) {
        (Output::Opaque, _) | (Output::AlphaDropped, true) => written.map("opaque", cx.format, opaque).opaque_if(true),
        (Output::OverBlack, true) => {
            written.map("over black", cx.format, |colour| opaque(premultiply(colour))).opaque_if(true)
        }
        _ => written.clone(),
    };
    if conventions.colour == Colour::Encoded { shown.decoded() } else { shown }
}
