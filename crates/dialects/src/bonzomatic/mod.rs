//! Bonzomatic, the tool of live coding contests. The constants are those of its default settings.

use fragloom_base::{Location, Result};
use fragloom_glsl::ast::Unit;
use fragloom_glsl::{Options, Stage, generated_items, preprocess};
use fragloom_plan::{Filter, Format, Sampling, Wrap};

use crate::detect::{Clues, strongest};
use crate::effect::{InputSource, Pass, Past, SizeRule, Target};
use crate::link::{Draft, link};
use crate::rewrite::{Flattened, as_in_browsers, flatten, modernise};
use crate::{Conventions, Dialect, Effect, Fact, Meaning, Origin, Output, Program, Request, Rules, Uniform};

pub(crate) const RULES: Rules = Rules {
    name: "bonzomatic",
    title: "Bonzomatic",
    files: &[(".glsl", &[])],
    host_language: None,
    confidence,
    compile: effect,
    rewrite_checked: as_in_browsers,
    open_project: |_, _, _, _| None,
    conventions: Conventions {
        decodes_inputs: true,
        origin: Origin::TopLeft,
        sampling: Sampling::new(Filter::Linear, Wrap::Repeat),
        output: Output::Opaque,
        ..Conventions::PLAIN
    },
    starter: ("glsl", include_str!("starter.glsl")),
    words: &[
        ("fGlobalTime", "uniform float: seconds since the start"),
        ("fFrameTime", "uniform float: seconds since the last frame"),
        ("v2Resolution", "uniform vec2: the size in pixels"),
        ("texFFT", "uniform sampler1D: the sound's spectrum, from the bass up"),
        ("texFFTSmoothed", "uniform sampler1D: the spectrum, with a slow fall"),
        ("texFFTIntegrated", "uniform sampler1D: the spectrum, added up over time"),
        ("texPreviousFrame", "uniform sampler2D: the last frame's picture"),
        ("out_texcoord", "in vec2: from 0 at the bottom left to 1 at the top right"),
    ],
    spellings: &[],
    input_name: |index| format!("picture {index}"),
};

const BANDS: u32 = 1024;
/// The targets that follow the spectrum from frame to frame: each one's name, the target that it follows if that is not
/// the spectrum itself, and its new level.
const FOLLOWERS: [(&str, Option<usize>, &str); 3] = [
    ("texFFTSmoothed", None, "mix(now, before, .9)"),
    ("slightly smoothed", None, "mix(now, before, .6)"),
    ("texFFTIntegrated", Some(1), "mod(before + now, 1024.)"),
];
const PICTURE: usize = FOLLOWERS.len();
const SPECTRUM: Meaning = Meaning::Own(PICTURE);

fn confidence(clues: &Clues) -> u8 {
    let declares = |name| clues.outline.declares(&["uniform", name]);
    strongest([(65, clues.has_main && ["fGlobalTime", "v2Resolution", "texFFT"].into_iter().any(declares))])
}

fn effect(request: &Request, options: Options) -> Result<Effect> {
    request.refuse_vertex("a Bonzomatic shader")?;
    let text = &request.fragment;
    let mut unit = preprocess(std::slice::from_ref(text), &options)?.parse_past_mistakes()?;
    modernise(&mut unit, Stage::Fragment)?;
    flatten(&mut unit, Stage::Fragment, Dialect::Bonzomatic, Flattened::Rows);
    let (stages, inspect) = (vec![(Stage::Fragment, unit)], request.inspect);
    let program = link(Draft { dialect: Dialect::Bonzomatic, text, stages, meanings, spare_inputs: 0, inspect })?;

    let followers = (0..FOLLOWERS.len()).map(|target| follower(target, text));
    let passes = followers.chain([Ok(picture(program, request.inputs.len()))]).collect::<Result<_>>()?;
    let past = Target { past: Past::Stretched, ..Target::default() };
    let row = Target { size: SizeRule::Fixed([BANDS, 1]), format: Some(Format::R32F), ..past.clone() };
    let rows = FOLLOWERS.iter().map(|(name, ..)| Target { name: Some((*name).to_owned()), ..row.clone() });
    let effect = Effect::new(rows.chain([Target { format: Some(Format::Rgba8), ..past }]).collect(), passes);
    Ok(Effect { project: Some(text.source.folder().to_owned()), ..effect.with_plain_picture() })
}

fn picture(mut program: Program, children: usize) -> Pass {
    // Every shader declares all of a contest's pictures, so only those that it reads take inputs.
    let is_free = |uniform: &&mut Uniform| {
        uniform.is_read && uniform.count() == 0 && matches!(uniform.meaning, Meaning::Custom { .. })
    };
    let samplers = program.uniforms.iter_mut().filter(is_free);
    samplers.zip(0..children).for_each(|(sampler, slot)| sampler.meaning = Meaning::Input(slot));
    // The screen has no alpha for the next frame to read.
    let linked = std::sync::Arc::make_mut(&mut program.linked);
    linked.colour = format!("vec4(({}).rgb, 1.)", linked.colour);

    let pictures = (0..children).map(|slot| (Meaning::Input(slot), InputSource::Picture(slot)));
    let followers = (0..FOLLOWERS.len()).map(|target| (Meaning::Own(target), InputSource::Target(target)));
    let others = [(SPECTRUM, InputSource::Spectrum), (Meaning::Last, InputSource::Target(PICTURE))];
    let inputs = pictures.chain(followers).chain(others).map(|(meaning, source)| (meaning, source.into())).collect();
    Pass { target: PICTURE, inputs, ..Pass::new(program, 0) }
}

fn follower(target: usize, text: &Location) -> Result<Pass> {
    let (_, followed, level) = FOLLOWERS[target];
    let code = format!(
        "uniform sampler2D fl_now, fl_before;
        out vec4 level;
        void main() {{
            vec2 band = vec2(gl_FragCoord.x / {BANDS}., .5);
            float now = texture(fl_now, band).r, before = texture(fl_before, band).r;
            level = vec4({level}, 0., 0., 1.);
        }}"
    );
    let stages = vec![(Stage::Fragment, Unit { items: generated_items(&code), ..Unit::default() })];
    let meanings = |name: &str| vec![if name == "fl_now" { SPECTRUM } else { Meaning::Last }];
    let program = link(Draft { dialect: Dialect::Bonzomatic, text, stages, meanings, spare_inputs: 0, inspect: None })?;
    let now = followed.map_or(InputSource::Spectrum, InputSource::Target);
    let inputs = vec![(SPECTRUM, now.into()), (Meaning::Last, InputSource::Target(target).into())];
    Ok(Pass { target, inputs, takes_settings: false, ..Pass::new(program, 0) })
}

fn meanings(name: &str) -> Vec<Meaning> {
    vec![match name {
        "fGlobalTime" => Meaning::Fact(Fact::Time),
        "fFrameTime" => Meaning::Fact(Fact::TimeDelta),
        "v2Resolution" => Meaning::Fact(Fact::Size),
        "texPreviousFrame" => Meaning::Last,
        "texFFT" => SPECTRUM,
        _ => return FOLLOWERS.iter().position(|(own, ..)| *own == name).map(Meaning::Own).into_iter().collect(),
    }]
}
