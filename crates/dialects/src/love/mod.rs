//! LÖVE's dialect: that of version 11, with the names of older ones and the entry points of 12.

mod lua;
mod stages;

use std::sync::LazyLock;

use fragloom_base::{Location, Result};
use fragloom_glsl::ast::{Expr, Item, Unit, Version};
use fragloom_glsl::visit::{EachExpr, Visitor};
use fragloom_glsl::{
    NameKind, Options, Scope, Stage, Tokens, escaped, generated_items, preprocess, rename_globals, visit_names,
};

use crate::detect::{Clues, strongest};
use crate::effect::Discarded;
use crate::link::{Draft, link, require_function};
use crate::rewrite::{Flattened, declared_names, define_maths, flatten, modernise, provide};
use crate::{Conventions, Dialect, Effect, Fact, Meaning, Origin, Output, Request, Rules};
use lua::Picked;
pub(crate) use lua::is_lua;
pub use lua::shaders_in_lua;
use stages::{with_pixel_main, with_vertex_main};

/// The `vec4` uniform that holds the draw colour.
pub const DRAW_COLOUR: &str = "ConstantColor";
const DRAWN_IMAGE: &str = "MainTex";

const DEFINES: [&str; 30] = [
    "number float",
    "extern uniform",
    "Image sampler2D",
    "ArrayImage sampler2DArray",
    "CubeImage samplerCube",
    "VolumeImage sampler3D",
    "DepthImage sampler2DShadow",
    "DepthArrayImage sampler2DArrayShadow",
    "DepthCubeImage samplerCubeShadow",
    "LOVE_HIGHP_OR_MEDIUMP highp",
    "TransformMatrix ViewSpaceFromLocal",
    "ProjectionMatrix ClipSpaceFromView",
    "TransformProjectionMatrix ClipSpaceFromLocal",
    "NormalMatrix ViewNormalFromLocal",
    "love_Position gl_Position",
    "love_VertexID gl_VertexID",
    "love_InstanceID gl_InstanceID",
    "love_PointSize gl_PointSize",
    "love_MaxCanvases gl_MaxDrawBuffers",
    "love_MaxRenderTargets gl_MaxDrawBuffers",
    "love_RenderTargets love_Canvases",
    "CurrentDPIScale 1.",
    "gammaToLinear gammaToLinearFast",
    "linearToGamma linearToGammaFast",
    // A game is not gamma-correct unless it asks to be.
    "gammaCorrectColor",
    "gammaCorrectColorFast",
    "gammaCorrectColorPrecise",
    "unGammaCorrectColor",
    "unGammaCorrectColorFast",
    "unGammaCorrectColorPrecise",
];

static LIBRARY: LazyLock<Vec<Item>> = LazyLock::new(|| generated_items(include_str!("library.glsl")));
static QUAD: LazyLock<Vec<Item>> = LazyLock::new(|| generated_items(include_str!("quad.glsl")));
static SHAPES: LazyLock<Vec<Item>> = LazyLock::new(|| {
    let own = generated_items(include_str!("shapes.glsl"));
    let is_own = |item| declared_names(item).any(|name| own.iter().flat_map(declared_names).any(|own| own == name));
    own.iter().chain(LIBRARY.iter().chain(&*QUAD).filter(|&item| !is_own(item))).cloned().collect()
});

pub(crate) const RULES: Rules = Rules {
    name: "love",
    title: "LÖVE",
    files: &[(".glsl", &[]), (".lua", &["effect", "Image", "vec4"]), (".lua", &["void pixelmain"])],
    host_language: Some("lua"),
    confidence,
    compile: effect,
    rewrite_checked: define_maths,
    open_project: |_, _, _, _| None,
    conventions: Conventions {
        origin: Origin::TopLeft,
        output: Output::OverBlack,
        unbound_colour: [255; 4],
        standing_uniforms: &[DRAW_COLOUR],
        ..Conventions::PLAIN
    },
    starter: ("glsl", include_str!("starter.glsl")),
    words: &[
        ("number", "A `float`"),
        ("extern", "Declares a parameter, as `uniform` does"),
        ("Texel", "Texel(image, place): an image's colour"),
        ("love_ScreenSize", "vec4: the screen's width and height come first"),
        ("love_PixelCoord", "vec2: this pixel, from the top left"),
        ("MainTex", "The image that is being drawn"),
    ],
    spellings: &[
        ("Image", "sampler2D"),
        ("ArrayImage", "sampler2DArray"),
        ("CubeImage", "samplerCube"),
        ("VolumeImage", "sampler3D"),
    ],
    input_name: |index| if index == 0 { "image".to_owned() } else { format!("extern {index}") },
};

fn confidence(clues: &Clues) -> u8 {
    let Clues { outline, has_main, .. } = clues;
    let takes_image =
        |(name, parameters): &(&str, Vec<&str>)| name.starts_with("effect") && parameters.contains(&"Image");
    strongest([
        (88, !has_main && outline.functions.iter().any(takes_image)),
        (
            80,
            !has_main
                && ["effect", "position", "pixelmain", "vertexmain"].into_iter().any(|name| outline.defines(name)),
        ),
        (10, !has_main && clues.mentions(&["Texel", "extern"])),
    ])
}

/// The texts of one shader. Each is a list of pieces, and may hold either entry point or both.
type Texts = Vec<Vec<Location>>;

fn effect(request: &Request, options: Options) -> Result<Effect> {
    let whole = || Picked { texts: vec![vec![request.fragment.clone()]], ..Picked::default() };
    let Picked { mut texts, sent, warning } = if is_lua(&request.fragment) { lua::pick(request)? } else { whole() };
    texts.extend(request.vertex.iter().map(|vertex| vec![vertex.clone()]));
    let vertex = find_stage(&texts, Stage::Vertex, options)?;
    let mut pixel = find_stage(&texts, Stage::Fragment, options)?;
    let reads_image = pixel.as_mut().is_some_and(reads_drawn_image);
    let pixel = match pixel {
        Some(pixel) => pixel,
        None if vertex.is_some() => {
            let effect = "vec4 effect(vec4 colour, sampler2D image, vec2 uv, vec2 pixel) { return texture(image, uv) * colour; }";
            Unit { items: generated_items(effect), ..Unit::default() }
        }
        None => {
            let unit = stage_tokens(&texts[0], Stage::Fragment, options)?.parse()?;
            let signature = "vec4 effect(vec4 color, Image tex, vec2 texture_coords, vec2 screen_coords)";
            require_function(&unit.items, "effect", signature, &request.fragment).map(|()| unit)?
        }
    };
    let vertex = if request.on_shapes { Some(on_shapes(vertex)) } else { vertex };
    let pixel = with_pixel_main(pixel, vertex.is_some());
    let vertex = vertex.map(|unit| (Stage::Vertex, with_vertex_main(unit)));
    let mut stages: Vec<_> = vertex.into_iter().chain([(Stage::Fragment, pixel)]).collect();
    for (stage, unit) in &mut stages {
        let libraries = if request.on_shapes { &[&SHAPES][..] } else { &[&QUAD, &LIBRARY] };
        libraries.iter().for_each(|library| provide(&mut unit.items, library));
        flatten(unit, *stage, Dialect::Love, Flattened::Arrays);
    }
    let mut program = link(Draft {
        dialect: Dialect::Love,
        text: &request.fragment,
        stages,
        meanings,
        spare_inputs: request.inputs.len(),
        inspect: request.inspect,
    })?;
    program.warnings.extend(warning);
    for uniform in &mut program.uniforms {
        sent.iter().for_each(|sent| sent.give_to(uniform));
    }
    for drawn in program.uniforms.iter_mut().filter(|uniform| uniform.name == DRAWN_IMAGE) {
        drawn.is_read &= reads_image;
    }
    Ok(Effect::single(program, request.inputs.len(), Discarded::Transparent))
}

/// Every `effect` is given the image, and many do not look at it.
fn reads_drawn_image(pixel: &mut Unit) -> bool {
    let parameter = |item: &Item| {
        let effect = item.function().filter(|function| function.name.name.starts_with("effect"))?;
        Some(effect.parameters.get(1)?.name.as_ref()?.name.clone())
    };
    let (parameters, mut reads) = (Vec::from_iter(pixel.items.iter().map(parameter)), false);
    visit_names(&mut pixel.items, |ident, occurrence| {
        let is_image = ident.is(DRAWN_IMAGE)
            || ident.is("VideoTexel")
            || parameters[occurrence.item].as_ref() == Some(&ident.name);
        reads |= is_image && !occurrence.declares;
    });
    reads
}

fn stage_tokens(text: &[Location], stage: Stage, options: Options) -> Result<Tokens> {
    let defines = [&DEFINES[..], &[if stage == Stage::Vertex { "VERTEX 1" } else { "PIXEL 1" }]].concat();
    let read = |number, defines: &[&str]| {
        preprocess(text, &Options { version: Version { number, es: false }, defines, ..options })
    };
    // Wherever the driver has GLSL 3.30, LÖVE compiles its first language as that too.
    let tokens = read(330, &[&defines[..], &["LOVE_GLSL1_ON_GLSL3 1"]].concat())?;
    match tokens.header.pragmas.iter().find_map(|pragma| pragma.strip_prefix("language ")) {
        Some("glsl3") => read(330, &defines),
        Some("glsl4") => read(430, &defines),
        _ => Ok(tokens),
    }
}

/// The last text that defines the stage's entry point, in plain GLSL.
fn find_stage(texts: &Texts, stage: Stage, options: Options) -> Result<Option<Unit>> {
    for text in texts.iter().rev() {
        let tokens = stage_tokens(text, stage, options)?;
        let is_entry = |(name, parameters): &(&str, Vec<&str>)| match stage {
            Stage::Vertex => *name == "vertexmain" || *name == "position" && parameters.contains(&"mat4"),
            _ => ["effect", "pixelmain"].contains(name) || *name == "effects" && parameters.contains(&"sampler2D"),
        };
        if tokens.outline().functions.iter().any(is_entry) {
            let mut unit = tokens.parse_past_mistakes()?;
            modernise(&mut unit, stage)?;
            visit_names(&mut unit.items, |ident, occurrence| {
                ident.name = match (occurrence.scope, occurrence.kind, &*ident.name) {
                    (Scope::Free, NameKind::Function, "Texel") => "texture".into(),
                    (Scope::Free, _, name) if name == escaped("_tex0_") => DRAWN_IMAGE.into(),
                    (Scope::Free, _, "gl_Color") if stage == Stage::Fragment => "VaryingColor".into(),
                    _ => return,
                };
            });
            EachExpr(as_on_a_canvas).items(&mut unit.items);
            stages::take_inputs(&mut unit, stage);
            // The engine's vertex attribute has this name.
            rename_globals(&mut unit.items, |name| {
                (name == "position" && stage == Stage::Vertex).then(|| "fl_position".into())
            });
            return Ok(Some(unit));
        }
    }
    Ok(None)
}

/// On LÖVE's canvases y runs down for the driver too, while here row 0 is the bottom. Old shaders use `gl_TexCoord`.
fn as_on_a_canvas(expr: &mut Expr) {
    match expr {
        Expr::Name(name) if name.is("gl_FragCoord") => name.name = "fl_canvas_coord".into(),
        Expr::Index(array, _) if array.mention().is_some_and(|name| &**name == "gl_TexCoord") => {
            *expr = Expr::name("VaryingTexCoord");
        }
        Expr::Call(call) if call.name.is("dFdy") => {
            *expr = Expr::Prefix("-", Box::new(std::mem::replace(expr, Expr::List(Vec::new()))))
        }
        _ => {}
    }
}

/// A vertex stage whose attributes come from a mesh.
fn on_shapes(vertex: Option<Unit>) -> Unit {
    let position = "vec4 fl_position(mat4 transform, vec4 vertex) { return transform * vertex; }";
    let mut unit = vertex.unwrap_or_else(|| Unit { items: generated_items(position), ..Unit::default() });
    unit.items.splice(0..0, generated_items("in vec4 VertexPosition; in vec4 VertexTexCoord; in vec4 VertexColor;"));
    unit
}

fn meanings(name: &str) -> Vec<Meaning> {
    vec![match name {
        DRAWN_IMAGE => Meaning::Input(0),
        "love_ScreenSize" | "fl_to_clip" | "fl_to_scene" => Meaning::Fact(Fact::ScreenSize),
        "time" => Meaning::Fact(Fact::Time),
        DRAW_COLOUR => Meaning::Custom { initial: Some(vec![1.0; 4]) },
        _ => return Vec::new(),
    }]
}
