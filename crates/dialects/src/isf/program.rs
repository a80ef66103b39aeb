//! The shader that every pass runs, with the declarations that its header stands for.

use std::sync::LazyLock;

use fragloom_base::{Location, Result};
use fragloom_glsl::ast::{Item, Unit, Version};
use fragloom_glsl::{Options, Stage, escaped, generated_items, preprocess, rename_globals};

use super::header::{Header, InputKind, Name};
use crate::link::{Draft, link};
use crate::rewrite::{modernise, provide};
use crate::{Dialect, Fact, Meaning, Program, Request};

/// These are macros, so that the planner sees a read at the shader's own pixel for what it is.
const DEFINES: [&str; 5] = [
    "IMG_NORM_PIXEL texture2D",
    "IMG_THIS_PIXEL(image) texture2D(image, isf_FragNormCoord)",
    "IMG_THIS_NORM_PIXEL(image) texture2D(image, isf_FragNormCoord)",
    "vv_FragNormCoord isf_FragNormCoord",
    "vv_vertShaderInit isf_vertShaderInit",
];
/// The name of the engine's vertex attribute, and of many an input.
const POSITION: &str = "position";
/// An escaped form of it, which messages and settings know by the author's name.
const AUTHORS_POSITION: &str = "position_fl";

static LIBRARY: LazyLock<Vec<Item>> = LazyLock::new(|| generated_items(include_str!("library.glsl")));
static VERTEX: LazyLock<Vec<Item>> = LazyLock::new(|| generated_items(include_str!("vertex.glsl")));

/// The header's names are still to be given their meanings.
pub fn compile(header: &Header, request: &Request, options: Options) -> Result<Program> {
    let options = Options { version: Version { number: 120, es: false }, defines: &DEFINES, ..options };
    let vertex = request.vertex.clone().map(Ok).or_else(|| vertex_beside(request)).transpose()?;
    let mut stages = Vec::new();
    for (stage, text) in vertex.iter().map(|text| (Stage::Vertex, text)).chain([(Stage::Fragment, &request.fragment)]) {
        let mut unit = preprocess(std::slice::from_ref(text), &options)?.parse_past_mistakes()?;
        modernise(&mut unit, stage)?;
        declare(&mut unit, header, stage);
        stages.push((stage, unit));
    }
    let (text, inspect) = (&request.fragment, request.inspect);
    let mut program = link(Draft { dialect: Dialect::Isf, text, stages, meanings, spare_inputs: 0, inspect })?;
    program.sources.extend(vertex);
    Ok(program)
}

fn vertex_beside(request: &Request) -> Option<Result<Location>> {
    let source = &request.fragment.source;
    let path = source.whole_file().and(source.path.as_ref())?.with_extension("vs");
    let is_other = source.path.as_ref() != Some(&path);
    (is_other && request.files.exists(&path)).then(|| Ok(request.files.source(&path)?.whole()))
}

fn declare(unit: &mut Unit, header: &Header, stage: Stage) {
    let inputs = header.inputs.iter().map(|input| match input.kind {
        InputKind::Numbers { ty, .. } => (ty, &input.name),
        _ => ("sampler2D", &input.name),
    });
    let own = header.targets().into_iter().chain(header.imported.iter().map(|(name, _)| name));
    let all: Vec<(&str, &Name)> = inputs.chain(own.map(|name| ("sampler2D", name))).collect();
    let samplers = all.iter().filter(|(ty, _)| *ty == "sampler2D");
    let earlier = header.inputs.iter().filter(|input| matches!(input.kind, InputKind::Sound { .. })).count();
    let pass = format!("uniform int fl_pass; int PASSINDEX = fl_pass - {earlier};");
    provide(&mut unit.items, &generated_items(&(pass + &String::from_iter(samplers.map(|(_, name)| measures(name))))));

    let uniforms = all.iter().map(|(ty, name)| format!("uniform {ty} {};", escaped(&name.text)));
    unit.items.splice(0..0, generated_items(&String::from_iter(uniforms)));
    rename_globals(&mut unit.items, |name| (name == POSITION).then(|| AUTHORS_POSITION.into()));
    provide(&mut unit.items, &LIBRARY);
    if stage == Stage::Vertex {
        unit.items.splice(0..0, VERTEX.iter().cloned());
    } else {
        provide(&mut unit.items, &generated_items("in vec2 isf_FragNormCoord;"));
    }
}

/// What hosts declare beside each image.
fn measures(Name { text: image, .. }: &Name) -> String {
    let [rectangle, size, flip] =
        ["imgRect", "imgSize", "flip"].map(|end| escaped(&format!("_{image}_{end}")).into_owned());
    format!("vec4 {rectangle} = vec4(0., 0., 1., 1.); vec2 {size} = IMG_SIZE({}); bool {flip} = false;", escaped(image))
}

fn meanings(name: &str) -> Vec<Meaning> {
    let fact = match name {
        "RENDERSIZE" => Fact::Size,
        "TIME" => Fact::Time,
        "FRAMEINDEX" => Fact::Frame,
        "fl_pass" => Fact::Pass,
        "fl_time_delta" => Fact::TimeDelta,
        "fl_date" => Fact::Date,
        _ => return Vec::new(),
    };
    vec![Meaning::Fact(fact)]
}

/// The pass that turns the engine's texture of a sound into the image that an `audio` or `audioFFT` input is.
pub fn of_sound(name: &Name, is_spectrum: bool) -> Result<Program> {
    let code = format!("const bool is_spectrum = {is_spectrum}; {}", include_str!("sound.glsl"));
    let stages = vec![(Stage::Fragment, Unit { items: generated_items(&code), ..Unit::default() })];
    link(Draft { dialect: Dialect::Isf, text: &name.place, stages, meanings, spare_inputs: 0, inspect: None })
}
