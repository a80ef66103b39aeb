//! Compiles one pass.

use std::sync::LazyLock;

use fragloom_base::{Files, Location, Result, Source, nearest};
use fragloom_glsl::ast::{Expr, Item, Unit, Version};
use fragloom_glsl::visit::{EachExpr, Visitor};
use fragloom_glsl::{Options, Scope, Stage, Tokens, generated_items, preprocess, visit_names};
use fragloom_plan::TextureKind;

use super::project::CHANNELS;
use crate::link::{Draft, link, require_function};
use crate::rewrite::{modernise, numbered, provide};
use crate::{Dialect, Fact, Inspector, Meaning, Output, Program};

/// Samples a second, of a Sound pass.
pub const SAMPLE_RATE: u32 = 44_100;

static LIBRARY: LazyLock<Vec<Item>> = LazyLock::new(|| generated_items(include_str!("library.glsl")));

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PassKind {
    Image,
    Buffer,
    /// Drawn once for each face, with [`Facts::cube_face`](crate::Facts) set. Row 0 of the target is row 0 of the
    /// face as OpenGL stores it, so a face needs no flip.
    Cubemap,
    /// Drawn at any size. The pixel at (x, y) from the bottom left is sample number
    /// [`Facts::first_sample`](crate::Facts) + y * width + x, with left in red and right in green, unclamped.
    Sound,
}

#[derive(Clone)]
pub struct PassRequest<'a> {
    pub kind: PassKind,
    pub code: Location,
    pub common: Option<Location>,
    /// The kinds of `iChannel0` onwards. Those left out are flat.
    pub channels: &'a [TextureKind],
    pub files: &'a Files,
}

pub fn compile(request: &PassRequest) -> Result<Program> {
    compile_with(request, Options::new(request.files), None)
}

/// Whether a text, which may be of any dialect, defines `mainSound`.
pub(super) fn has_sound(code: &Location, files: &Files) -> bool {
    tokens_of(code, files).is_ok_and(|tokens| tokens.outline().defines("mainSound"))
}

/// Whether it also has no `mainImage`, not even a misspelt one.
pub(super) fn has_only_sound(code: &Location, files: &Files) -> bool {
    let has_picture = |tokens: Tokens| {
        let functions = tokens.outline().functions.into_iter().map(|(name, _)| name);
        tokens.has_macro("mainImage") || nearest("mainImage", functions).is_some()
    };
    has_sound(code, files) && !tokens_of(code, files).is_ok_and(has_picture)
}

fn tokens_of(code: &Location, files: &Files) -> Result<Tokens> {
    preprocess(std::slice::from_ref(code), &as_on_the_site(Options::new(files)))
}

pub(crate) fn as_on_the_site(options: Options) -> Options {
    Options { version: Version { number: 300, es: true }, defines: &["HW_PERFORMANCE 1"], ..options }
}

pub(super) fn compile_with(request: &PassRequest, options: Options, inspect: Option<Inspector>) -> Result<Program> {
    let tokens = tokens_of_pass(request, options)?;
    let mut unit = with_main(tokens.parse_past_mistakes()?, &tokens, request.kind, &request.code)?;
    provide_uniforms(&mut unit, request.channels, CHANNELS);
    let stages = vec![(Stage::Fragment, unit)];
    let mut program =
        link(Draft { dialect: Dialect::Shadertoy, text: &request.code, stages, meanings, spare_inputs: 0, inspect })?;
    program.sources.extend(request.common.clone());
    if request.kind != PassKind::Image {
        program.conventions.output = Output::Unclamped;
    }
    Ok(program)
}

/// Modernises the author's code, and calls its entry point.
pub(crate) fn with_main(mut unit: Unit, tokens: &Tokens, kind: PassKind, code: &Location) -> Result<Unit> {
    // A wrapper for another player has no use here.
    unit.items.retain(|item| !item.function().is_some_and(|function| function.name.is("main")));
    modernise(&mut unit, Stage::Fragment)?;
    let has_newer = ["st_assert", "iCh0", "iCh1", "iCh2", "iCh3"].iter().any(|word| tokens.has_word(word));
    let asserts = has_newer && rewrite_newer_built_ins(&mut unit.items);
    let main = main_function(&unit, kind, code, asserts)?;
    unit.items.extend(generated_items(&format!("void main() {{ {main} }}")));
    Ok(unit)
}

/// Of the `count` channels, those that have no kind are flat.
pub(crate) fn provide_uniforms(unit: &mut Unit, kinds: &[TextureKind], count: usize) {
    let kind = |channel: usize| kinds.get(channel).unwrap_or(&TextureKind::Flat).sampler_type();
    let channels: String = (0..count).map(|channel| format!("uniform {} iChannel{channel};", kind(channel))).collect();
    provide(&mut unit.items, &[&LIBRARY[..], &generated_items(&channels)].concat());
}

fn tokens_of_pass(request: &PassRequest, options: Options) -> Result<Tokens> {
    let mut parts: Vec<Location> = request.common.iter().chain([&request.code]).cloned().collect();
    // The lengths of the site's headers. Some shaders take `__LINE__` for a seed.
    let header_lines = match request.kind {
        PassKind::Image => 53,
        PassKind::Buffer => 27,
        PassKind::Cubemap => 30,
        PassKind::Sound => 20,
    };
    let options = Options { header_lines, ..as_on_the_site(options) };
    let tokens = preprocess(&parts, &options)?;
    if !tokens.has_macro("mainImage") || tokens.outline().defines("mainImage") {
        return Ok(tokens);
    }
    // The site once called the entry point after the author's code, so that a macro could stand for it.
    parts.push(Source::new("the call of mainImage", include_str!("macro_entry.glsl")).whole());
    preprocess(&parts, &options)
}

/// The body of `main`.
fn main_function(unit: &Unit, kind: PassKind, code: &Location, asserts: bool) -> Result<String> {
    let require = |name, signature| require_function(&unit.items, name, signature, code);
    match kind {
        PassKind::Image | PassKind::Buffer => {
            require("mainImage", "void mainImage(out vec4 fragColor, in vec2 fragCoord)")?;
            let failure = if asserts { "if (fl_failure.a > 0.) fl_result = fl_failure;" } else { "" };
            Ok(format!("mainImage(fl_result, gl_FragCoord.xy); {failure}"))
        }
        PassKind::Cubemap => {
            require(
                "mainCubemap",
                "void mainCubemap(out vec4 fragColor, in vec2 fragCoord, in vec3 rayOri, in vec3 rayDir)",
            )?;
            let ray = "fl_cube_ray(iCubeFace, 2. * gl_FragCoord.xy / iResolution.xy - 1.)";
            Ok(format!("mainCubemap(fl_result, gl_FragCoord.xy, vec3(0.), {ray});"))
        }
        PassKind::Sound => {
            require("mainSound", "vec2 mainSound(int samp, float time)")?;
            let mut functions =
                unit.items.iter().filter_map(Item::function).filter(|function| function.name.is("mainSound"));
            let sample = if functions.any(|function| function.parameters.len() == 2) { "fl_sample, " } else { "" };
            Ok(format!(
                "int fl_sample = iSampleOffset + int(gl_FragCoord.y) * int(iResolution.x) + int(gl_FragCoord.x);
                 fl_result = vec4(mainSound({sample}float(fl_sample) / {SAMPLE_RATE}.), 0., 1.);"
            ))
        }
    }
}

/// Turns the fields of `iCh0` to `iCh3` into the older uniforms. True where the shader calls `st_assert`.
fn rewrite_newer_built_ins(items: &mut [Item]) -> bool {
    let (mut asserts, mut has_structs) = (false, false);
    visit_names(items, |ident, occurrence| {
        asserts |= occurrence.scope == Scope::Free && ident.is("st_assert");
        has_structs |= occurrence.scope == Scope::Free && numbered(&ident.name, "iCh", "").is_some();
    });
    let older = |whole: &Expr, field: &str| {
        let channel = numbered(&whole.root()?.name, "iCh", "")?;
        let element = |array| Expr::Index(Box::new(Expr::name(array)), Box::new(Expr::literal(channel.to_string())));
        match field {
            "sampler" => Some(Expr::name(format!("iChannel{channel}"))),
            "size" => Some(element("iChannelResolution")),
            "time" => Some(element("iChannelTime")),
            "loaded" => Some(Expr::literal("1")),
            _ => None,
        }
    };
    if has_structs {
        EachExpr(|expr: &mut Expr| {
            if let Expr::Field(whole, field) = expr
                && let Some(replacement) = older(whole, &field.name)
            {
                *expr = replacement;
            }
        })
        .items(items);
    }
    asserts
}

pub(crate) fn meanings(name: &str) -> Vec<Meaning> {
    let facts: &[Fact] = match name {
        "iResolution" => &[Fact::Resolution, Fact::Size],
        "iTime" | "iGlobalTime" => &[Fact::Time],
        "iTimeDelta" => &[Fact::TimeDelta],
        "iFrame" => &[Fact::Frame],
        "iFrameRate" => &[Fact::Fps],
        "iMouse" => &[Fact::Mouse, Fact::Pointer],
        "iDate" => &[Fact::Date],
        "iChannelTime" => &[Fact::ChannelTimes],
        "iChannelResolution" => &[Fact::ChannelSizes],
        "iSampleOffset" => &[Fact::FirstSample],
        "iCubeFace" => &[Fact::CubeFace],
        "iSampleRate" => return vec![Meaning::Custom { initial: Some(vec![SAMPLE_RATE.into()]) }],
        _ => return numbered(name, "iChannel", "").map(Meaning::Input).into_iter().collect(),
    };
    facts.iter().copied().map(Meaning::Fact).collect()
}
