//! glslViewer and glslCanvas: WebGL programs that are run again for each pass, with a macro such as `BUFFER_0` defined.

use fragloom_base::{Diagnostic, Location, Result};
use fragloom_glsl::{Options, Tokens, preprocess};
use fragloom_plan::Format;

use crate::detect::Clues;
use crate::effect::{InputSource, Pass, Past, SizeFormula, SizeRule, Target};
use crate::rewrite::numbered;
use crate::{Dialect, Effect, Meaning, Request, Rules, webgl};

pub(crate) const RULES: Rules = Rules {
    name: "glslviewer",
    title: "glslViewer",
    confidence,
    compile: effect,
    starter: ("frag", include_str!("starter.frag")),
    words: &[
        ("gl_FragColor", "vec4: the colour of this pixel"),
        ("texture2D", "texture2D(picture, place): a picture's colour"),
        ("u_time", "uniform float: seconds since the start"),
        ("u_resolution", "uniform vec2: the size in pixels"),
        ("u_mouse", "uniform vec2: the pointer in pixels"),
        ("u_tex0", "uniform sampler2D: the first input"),
        ("u_buffer0", "uniform sampler2D: what the pass `BUFFER_0` drew"),
        ("u_doubleBuffer0", "uniform sampler2D: what the pass `DOUBLE_BUFFER_0` drew"),
        (SCENE, "uniform sampler2D: the picture, for the pass `POSTPROCESSING`"),
    ],
    input_name: |index| format!("u_tex{index}"),
    ..webgl::RULES
};

/// In the order that they are drawn: the macro of each kind of buffer, and its sampler, before their numbers.
const KINDS: [(&str, &str); 2] = [("BUFFER_", "u_buffer"), ("DOUBLE_BUFFER_", "u_doubleBuffer")];
const NOT_RUN: [(&str, &str); 3] =
    [("PYRAMID_0", "u_pyramid0"), ("FLOOD_0", "u_flood0"), ("SCENE_BUFFER_0", "u_sceneBuffer0")];
/// The plain shader's picture, which post-processing reads.
const SCENE: &str = "u_scene";
const POST_PROCESSING: &str = "POSTPROCESSING";

/// One run of the text.
struct Run {
    defined: Option<String>,
    /// The sampler by which other runs read it.
    sampler: Option<String>,
}

fn confidence(clues: &Clues) -> u8 {
    let has_passes = clues.has_main && !runs(clues.tokens, clues.text).is_ok_and(|runs| runs.len() == 1);
    if has_passes { 72 } else { 0 }
}

/// The last draws the picture.
fn runs(tokens: &Tokens, text: &Location) -> Result<Vec<Run>> {
    let has = |defined: &str, sampler: &str| {
        tokens.has_word(defined) && !tokens.has_macro(defined) && tokens.has_word(sampler)
    };
    if let Some((defined, _)) = NOT_RUN.into_iter().find(|(defined, sampler)| has(defined, sampler)) {
        let start = text.range.start + text.text().find(defined).unwrap_or_default();
        let error = Diagnostic::error(format!("glslViewer's `{defined}` pass is not supported"));
        return Err(error
            .at(text.source.at(start..start))
            .hint("`BUFFER_0`, `DOUBLE_BUFFER_0` and `POSTPROCESSING` are"));
    }
    let mut runs = Vec::new();
    for (defined, sampler) in KINDS.into_iter().filter(|(defined, _)| tokens.has_word(&format!("{defined}0"))) {
        let all = (0..=u8::MAX).map(|number| (format!("{defined}{number}"), format!("{sampler}{number}")));
        let there = all.filter(|(defined, sampler)| has(defined, sampler));
        runs.extend(there.map(|(defined, sampler)| Run { defined: Some(defined), sampler: Some(sampler) }));
    }
    let is_processed = has(POST_PROCESSING, SCENE);
    runs.push(Run { defined: None, sampler: is_processed.then(|| SCENE.to_owned()) });
    runs.extend(is_processed.then(|| Run { defined: Some(POST_PROCESSING.to_owned()), sampler: None }));
    Ok(runs)
}

fn meanings(name: &str) -> Vec<Meaning> {
    meaning(name).into_iter().chain(webgl::meanings(name)).collect()
}

fn meaning(name: &str) -> Option<Meaning> {
    let of_kind =
        |(kind, (_, sampler)): (usize, (&str, &str))| Some(1 + kind + KINDS.len() * numbered(name, sampler, "")?);
    (name == SCENE).then_some(0).or_else(|| KINDS.into_iter().enumerate().find_map(of_kind)).map(Meaning::Own)
}

fn effect(request: &Request, options: Options) -> Result<Effect> {
    let (text, children) = (&request.fragment, request.inputs.len());
    let runs = runs(&preprocess(std::slice::from_ref(text), &Options { version: webgl::VERSION, ..options })?, text)?;
    let compile = |run: &Run| {
        let defined = run.defined.as_ref().map(|name| format!("{name} 1"));
        let defines = Vec::from_iter(defined.as_deref());
        webgl::compile(request, Options { defines: &defines, ..options }, Dialect::GlslViewer, meanings)
    };
    let programs = runs.iter().map(compile).collect::<Result<Vec<_>>>()?;
    let target = |run: &Run| {
        let Some(name) = run.sampler.clone().filter(|name| name != SCENE) else {
            return Ok(Target { name: run.sampler.clone(), ..Target::default() });
        };
        let mut declared = programs.iter().flat_map(|program| &program.uniforms).filter(|uniform| uniform.name == name);
        let size = declared.find_map(|uniform| size_in(&uniform.annotation.label)).transpose()?.unwrap_or_default();
        Ok(Target { name: Some(name), size, format: Some(Format::Rgba32F), past: Past::Stretched, ..Target::default() })
    };
    let targets = runs.iter().map(target).collect::<Result<_>>()?;
    let meanings = runs.iter().map(|run| run.sampler.as_deref().map_or(Some(Meaning::Last), meaning));
    let own: Vec<_> =
        (0..).zip(meanings).filter_map(|(at, meaning)| Some((meaning?, InputSource::Target(at).into()))).collect();
    let pass = |(target, program)| {
        let mut pass = Pass { target, ..Pass::new(program, children) };
        pass.inputs.extend(own.iter().cloned());
        pass
    };
    let effect = Effect::new(targets, programs.into_iter().enumerate().map(pass).collect());
    Ok(Effect { project: Some(text.source.folder().to_owned()), ..effect })
}

/// From the comment after a buffer's sampler: `512x256`, or a scale such as `0.5`.
fn size_in(comment: &str) -> Option<Result<SizeRule>> {
    let word = comment.split_whitespace().next()?;
    let sides = match word.split_once('x') {
        Some((width, height)) => [width.parse::<u32>().ok()?, height.parse().ok()?].map(|side| side.to_string()),
        None => {
            let scale = word.parse::<f64>().ok().filter(|scale| scale.is_finite())?;
            ["$WIDTH", "$HEIGHT"].map(|side| format!("{side} * {scale:?}"))
        }
    };
    let [width, height] = sides.map(|side| SizeFormula::parse(&side, &[]));
    Some(width.and_then(|width| Ok(SizeRule::Formulas([Some(width), Some(height?)]))))
}
