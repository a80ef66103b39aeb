//! WebGL: the playground's bare snippets, and whole programs of WebGL 1 and 2.

use std::sync::LazyLock;

use fragloom_base::Result;
use fragloom_glsl::ast::{Item, Unit, Version};
use fragloom_glsl::{Options, Stage, Tokens, escaped, generated_items, preprocess};

use crate::detect::{Clues, strongest};
use crate::effect::Discarded;
use crate::link::{Draft, link};
use crate::rewrite::{as_in_browsers, declared_names, modernise, numbered, provide, supply_attributes};
use crate::{Conventions, Dialect, Effect, Fact, Meaning, Program, Request, Rules, shadertoy};

/// The uniform that holds the playground's colours: bottom left, bottom right, top left and top right.
const CORNERS: &str = "corners";

pub(crate) const VERSION: Version = Version { number: 100, es: true };
const MAX_TEXTURES: usize = 16;
const DEFINES: [&str; 3] = ["GL_OES_standard_derivatives 1", "GL_EXT_shader_texture_lod 1", "GL_EXT_frag_depth 1"];

/// What the usual players' vertex shaders give.
static VARYINGS: LazyLock<Vec<Item>> = LazyLock::new(|| generated_items(include_str!("library.glsl")));

static PLAYGROUND_TEXTURES: LazyLock<Vec<Item>> = LazyLock::new(|| {
    let declare = |number: String| {
        let sampler = escaped(&format!("texture{number}")).into_owned();
        format!("uniform sampler2D {sampler}; uniform float width{number}; uniform float height{number};")
    };
    let numbers = [String::new()].into_iter().chain((1..MAX_TEXTURES).map(|number| number.to_string()));
    generated_items(&numbers.map(declare).collect::<String>())
});

pub(crate) const RULES: Rules = Rules {
    name: "webgl",
    title: "WebGL",
    files: &[(".frag", &[]), (".fs", &[]), (".fsh", &[])],
    host_language: None,
    confidence,
    compile: effect,
    rewrite_checked: as_in_browsers,
    open_project: |_, _, _, _| None,
    conventions: Conventions { standing_uniforms: &[CORNERS], ..Conventions::PLAIN },
    starter: ("frag", include_str!("starter.frag")),
    words: &[
        ("gl_FragColor", "vec4: the colour of this pixel"),
        ("vTexcoord", "vec2: from 0 at the bottom left to 1 at the top right"),
        ("vColour", "vec4: the corner colours, blended"),
        ("texture2D", "texture2D(picture, place): a picture's colour"),
        ("texture1", "The second picture"),
        ("texture2", "The third picture"),
        ("width", "The first picture's width in pixels"),
        ("height", "The first picture's height in pixels"),
        ("width1", "The second picture's width in pixels"),
        ("height1", "The second picture's height in pixels"),
        ("u_time", "uniform float: seconds since the start"),
        ("u_resolution", "uniform vec2: the size in pixels"),
        ("u_mouse", "uniform vec2: the pointer in pixels"),
    ],
    spellings: &[],
    input_name: |index| if index == 0 { "texture".to_owned() } else { format!("texture{index}") },
};

fn confidence(clues: &Clues) -> u8 {
    let Clues { tokens, outline, has_main, .. } = clues;
    let usual = ["u_resolution", "u_time", "u_mouse", "u_tex0", "iResolution", "iTime", "v_texcoord", "varying"];
    let is_es = tokens.header.version.is_some_and(|version| version.es);
    strongest([
        (70, clues.mentions(&["gl_FragColor", "gl_FragData"])),
        (70, !has_main && clues.mentions(&["vTexcoord", "vColour"])),
        (40, *has_main && (is_es || usual.into_iter().any(|name| outline.declares(&[name])))),
    ])
}

fn effect(request: &Request, options: Options) -> Result<Effect> {
    let program = compile(request, options, Dialect::WebGl, meanings)?;
    // A Shadertoy shader that is wrapped for another player keeps its sound.
    Ok(shadertoy::with_sound(Effect::single(program, request.inputs.len(), Discarded::Transparent), request))
}

pub(crate) fn compile(
    request: &Request,
    options: Options,
    dialect: Dialect,
    meanings: fn(&str) -> Vec<Meaning>,
) -> Result<Program> {
    let defines = [options.defines, &DEFINES].concat();
    let options = Options { version: VERSION, defines: &defines, ..options };
    let fragment = parse(&preprocess(std::slice::from_ref(&request.fragment), &options)?)?;
    let vertex = request.parse_vertex(&options)?.map(|unit| (Stage::Vertex, unit));
    let mut stages: Vec<_> = vertex.into_iter().chain([(Stage::Fragment, fragment)]).collect();
    for (stage, unit) in &mut stages {
        modernise(unit, *stage)?;
        provide(&mut unit.items, &PLAYGROUND_TEXTURES);
        if *stage == Stage::Vertex {
            supply_attributes(&mut unit.items);
        } else if request.vertex.is_none() {
            supply_varyings(&mut unit.items);
        }
    }
    let (text, spare_inputs, inspect) = (&request.fragment, request.inputs.len(), request.inspect);
    link(Draft { dialect, text, stages, meanings, spare_inputs, inspect })
}

/// A text with no functions is a snippet: the inside of `main`.
fn parse(tokens: &Tokens) -> Result<Unit> {
    if tokens.outline().functions.is_empty() { tokens.parse_as_main() } else { tokens.parse_past_mistakes() }
}

/// Replaces each input that a known player gives, where it is declared with that player's type.
fn supply_varyings(items: &mut Vec<Item>) {
    for input in items.iter_mut().filter_map(Item::variables_mut).filter(|variables| variables.has("in")) {
        let same_type = VARYINGS.iter().filter(|known| known.variables().is_some_and(|known| known.ty == input.ty));
        let known: Vec<_> = same_type.flat_map(declared_names).collect();
        input.declarators.retain(|declarator| !known.contains(&&declarator.name.name));
    }
    items.retain(|item| {
        !item.variables().is_some_and(|variables| variables.has("in") && variables.declarators.is_empty())
    });
    provide(items, &VARYINGS);
}

pub(crate) fn meanings(name: &str) -> Vec<Meaning> {
    let facts: &[Fact] = match name {
        "u_resolution" | "resolution" | "uResolution" => &[Fact::Size, Fact::Resolution],
        "u_time" | "time" | "uTime" => &[Fact::Time],
        "u_mouse" | "uMouse" => &[Fact::Pointer, Fact::Mouse],
        "mouse" => &[Fact::PointerFraction],
        "u_delta" => &[Fact::TimeDelta],
        "u_frame" => &[Fact::Frame],
        "u_date" => &[Fact::Date],
        "surfaceSize" | "fl_surface_size" => &[Fact::Proportions],
        "width" => &[Fact::InputWidth(0)],
        "height" => &[Fact::InputHeight(0)],
        "texture" => return vec![Meaning::Input(0)],
        "backbuffer" => return vec![Meaning::Last],
        "u_pixelDensity" | "u_play" => return vec![Meaning::Custom { initial: Some(vec![1.0]) }],
        "u_resolutionChange" => return vec![Meaning::Custom { initial: Some(vec![0.0]) }],
        "u_view2d" => {
            return vec![Meaning::Custom { initial: Some(vec![1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0]) }];
        }
        CORNERS => return vec![Meaning::Custom { initial: Some(vec![1.0; 16]) }],
        _ => {
            let input = numbered(name, "texture", "").or(numbered(name, "u_tex", "")).map(Meaning::Input);
            let size = (numbered(name, "u_tex", "Resolution").map(Fact::InputSize))
                .or(numbered(name, "width", "").map(Fact::InputWidth))
                .or(numbered(name, "height", "").map(Fact::InputHeight));
            return input.into_iter().chain(size.map(Meaning::Fact)).chain(shadertoy::meanings(name)).collect();
        }
    };
    facts.iter().copied().map(Meaning::Fact).collect()
}
