//! What stands between a stage's entry point and the engine: `main`, the attributes and the varyings.

use fragloom_glsl::ast::{Expr, Item, Unit};
use fragloom_glsl::visit::{EachExpr, Visitor};
use fragloom_glsl::{Constants, Stage, generated_expression, generated_items, rename_globals, visit_names};

use crate::combine::location_of;
use crate::rewrite::provide;

/// In the order of their locations.
const ATTRIBUTES: [&str; 3] = ["VertexPosition", "VertexTexCoord", "VertexColor"];
const VARYINGS: [&str; 2] = ["VaryingTexCoord", "VaryingColor"];

const VERTEX_MAIN: &str = "void main() {
    VaryingTexCoord = VertexTexCoord;
    VaryingColor = VertexColor * ConstantColor;
    gl_Position = fl_position(ClipSpaceFromLocal, VertexPosition);
}";
const VARYINGS_OUT: &str = "out vec4 VaryingTexCoord; out vec4 VaryingColor;";
const VARYINGS_IN: &str = "in vec4 VaryingTexCoord; in vec4 VaryingColor;";
const VARYINGS_OF_QUAD: &str = "in vec2 fl_uv;
    vec4 VaryingTexCoord = vec4(fl_uv.x, 1. - fl_uv.y, 0., 1.);
    vec4 VaryingColor = ConstantColor;";

/// Version 12 lets a shader declare the standard inputs itself, with any length. Each becomes a copy of ours.
pub fn take_inputs(unit: &mut Unit, stage: Stage) {
    let (standard, mut copies) = (if stage == Stage::Vertex { &ATTRIBUTES[..] } else { &VARYINGS }, Vec::new());
    let is_own_varying = |name: &str| stage == Stage::Fragment && !VARYINGS.contains(&name);
    for (index, list) in unit.items.iter().enumerate().filter_map(|(index, item)| Some((index, item.variables()?))) {
        let ([only], true) = (&list.declarators[..], list.has("in")) else { continue };
        let located = location_of(list, &Constants::default()).and_then(|at| standard.get(usize::try_from(at).ok()?));
        let source = standard.iter().find(|name| only.name.is(name)).or(located);
        copies.extend(
            source.filter(|_| !is_own_varying(&only.name.name)).map(|source| (index, only.name.name.clone(), *source)),
        );
    }
    rename_globals(&mut unit.items, |name| {
        copies.iter().any(|(_, own, _)| **own == *name).then(|| format!("fl_{name}").into())
    });
    for (index, _, source) in copies {
        let Some(list) = unit.items[index].variables_mut() else { continue };
        list.qualifiers.clear();
        list.declarators[0].initialiser =
            list.ty.name().map(|ty| Expr::call(ty.name.clone(), vec![Expr::name(source)]));
    }
}

/// How many parameters the function of this name has, if there is one.
fn parameters_of(unit: &Unit, name: &str) -> Option<usize> {
    let named = unit.items.iter().filter_map(Item::function).filter(|function| function.name.is(name));
    named.map(|function| function.parameters.len()).min()
}

pub fn with_vertex_main(mut unit: Unit) -> Unit {
    let is_raw = parameters_of(&unit, "vertexmain").is_some();
    unit.items.extend(generated_items(if is_raw { "void main() { vertexmain(); }" } else { VERTEX_MAIN }));
    provide(&mut unit.items, &generated_items(VARYINGS_OUT));
    unit
}

pub fn with_pixel_main(mut unit: Unit, has_vertex_stage: bool) -> Unit {
    let arguments = "VaryingColor, MainTex, VaryingTexCoord.st, love_PixelCoord";
    let call = match ["pixelmain", "effect"].map(|name| parameters_of(&unit, name)) {
        [Some(_), _] => "pixelmain()".to_owned(),
        [_, Some(0)] => "effect()".to_owned(),
        [_, None] if parameters_of(&unit, "effects").is_some() => format!("effects({arguments})"),
        _ => format!("love_PixelColor = effect({arguments})"),
    };
    let varyings = if has_vertex_stage { VARYINGS_IN } else { VARYINGS_OF_QUAD };
    unit.items.extend(generated_items(&format!("void main() {{ {call}; }}")));
    let mut has_canvases = false;
    visit_names(&mut unit.items, |ident, _| has_canvases |= ident.is("love_Canvases"));
    if has_canvases {
        EachExpr(|expr: &mut Expr| {
            if matches!(expr, Expr::Name(ident) if ident.is("love_PixelColor")) {
                *expr = generated_expression("love_Canvases[0]");
            }
        })
        .items(&mut unit.items);
    }
    let outputs = "out vec4 love_PixelColor; out vec4 love_Canvases[gl_MaxDrawBuffers];";
    provide(&mut unit.items, &generated_items(&format!("{varyings} {outputs}")));
    unit
}
