//! Shadertoy's dialect: lone shaders, and whole projects.

mod pass;
pub mod project;

use std::sync::Arc;

use fragloom_base::{Result, Source};
use fragloom_glsl::Options;
use fragloom_plan::{Filter, Sampling, Wrap};

pub use pass::{PassKind, PassRequest, SAMPLE_RATE, compile};
pub(crate) use pass::{as_on_the_site, meanings, provide_uniforms, with_main};

use crate::detect::{Clues, strongest};
use crate::effect::{Discarded, Pass};
use crate::rewrite::as_in_browsers;
use crate::{Conventions, Effect, Output, Request, Rules};
use project::{CHANNELS, Project};

/// The picture of a file that only makes a sound.
const BLACK: &str = "void mainImage(out vec4 colour, vec2 pixel) { colour = vec4(0); }";

pub(crate) const RULES: Rules = Rules {
    name: "shadertoy",
    title: "Shadertoy",
    files: &[(".glsl", &[]), (".json", &["\"renderpass\""]), ("/shadertoy.toml", &[])],
    host_language: None,
    confidence,
    compile: effect,
    rewrite_checked: as_in_browsers,
    open_project: |files, path, choice, children| {
        Project::is_at(path).then(|| Project::load(files, path, choice)?.into_effect(files, children))
    },
    conventions: Conventions {
        sampling: Sampling::new(Filter::Mipmap, Wrap::Repeat),
        output: Output::Opaque,
        channels: Some(CHANNELS),
        ..Conventions::PLAIN
    },
    starter: ("glsl", include_str!("starter.glsl")),
    words: &[
        ("iResolution", "vec3: the size in pixels"),
        ("iTime", "float: seconds since the start"),
        ("iTimeDelta", "float: seconds since the last frame"),
        ("iFrame", "int: the frame's number"),
        ("iFrameRate", "float: frames a second"),
        ("iMouse", "vec4: where the pointer was dragged to, then where it was pressed"),
        ("iDate", "vec4: year, month, day and seconds"),
        ("iChannelResolution", "vec3[4]: each channel's size"),
        ("iChannelTime", "float[4]: each channel's place in its video or sound"),
        ("iChannel0", "A channel's picture"),
        ("iChannel1", "A channel's picture"),
        ("iChannel2", "A channel's picture"),
        ("iChannel3", "A channel's picture"),
    ],
    spellings: &[],
    input_name: |index| format!("iChannel{index}"),
};

fn confidence(clues: &Clues) -> u8 {
    let signs = [
        (90, clues.outline.defines("mainImage")),
        (30, clues.mentions(&["mainImage", "iResolution", "iTime", "fragCoord"])),
        (30, clues.outline.defines("mainSound")),
        (5, clues.tokens.has_macro("mainImage")),
    ];
    if clues.has_main { 0 } else { strongest(signs) }
}

fn effect(request: &Request, options: Options) -> Result<Effect> {
    request.refuse_vertex("a Shadertoy shader")?;
    let (channels, files) = (request.inputs, request.files);
    let image = |code| {
        pass::compile_with(
            &PassRequest { kind: PassKind::Image, code, common: None, channels, files },
            options,
            request.inspect,
        )
    };
    let image = match image(request.fragment.clone()) {
        Err(_) if pass::has_only_sound(&request.fragment, files) => image(Source::new("black", BLACK).whole())?,
        compiled => compiled?,
    };
    // The site never clears its canvas.
    Ok(with_sound(Effect::single(image, channels.len(), Discarded::Target(0)), request))
}

/// Gives an effect the `mainSound` of its own text, if there is one.
pub(crate) fn with_sound(effect: Effect, request: &Request) -> Effect {
    let (code, children, files) = (request.fragment.clone(), request.inputs.len(), request.files.clone());
    let sound = move || {
        let request =
            PassRequest { kind: PassKind::Sound, code: code.clone(), common: None, channels: &[], files: &files };
        pass::has_sound(&code, &files).then(|| Ok(Pass::new(compile(&request)?, children))).transpose()
    };
    Effect { sound: Arc::new(sound), ..effect }
}
