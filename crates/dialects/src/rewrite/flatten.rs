//! Lets a flat picture stand for a texture of one row, for an array texture of one layer, or for one of integers.

use fragloom_glsl::ast::{Call, Expr, Ident, Unit};
use fragloom_glsl::types::Type;
use fragloom_glsl::visit::{EachExpr, Visitor};
use fragloom_glsl::{NameKind, Stage, generated_items, visit_names};

use super::provide;
use crate::Dialect;
use crate::link::check_stage;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Flattened {
    Rows,
    Arrays,
    /// Such as a map of tiles.
    Bytes,
}

/// A texture of integers is never filtered.
const NEAREST: &str = "vec4 fl_nearest(sampler2D picture, vec2 place) {
    vec2 size = vec2(textureSize(picture, 0));
    return textureLod(picture, (floor(place * size) + .5) / size, 0.);
}";

/// Turns each such sampler into a `sampler2D`. A stage with mistakes is left alone, so that they are reported in the
/// author's own terms.
pub(crate) fn flatten(unit: &mut Unit, stage: Stage, dialect: Dialect, which: Flattened) {
    let sampler = match which {
        Flattened::Rows => "sampler1D",
        Flattened::Arrays => "sampler2DArray",
        Flattened::Bytes => "usampler2D",
    };
    let mut is_there = false;
    visit_names(&mut unit.items, |ident, _| is_there |= ident.is(sampler));
    let Some(mut typed) = is_there.then(|| unit.clone()) else { return };
    if !check_stage(&mut typed, stage, true, dialect, None).1.errors.is_empty() {
        return;
    }
    EachExpr(|expr: &mut Expr| {
        if let Expr::Call(call) = expr
            && call.arguments.first().is_some_and(|first| matches!(first.ty(), Type::Opaque(name) if name == sampler))
            && let Some(flat) = match which {
                Flattened::Rows => flat_call(call, true),
                Flattened::Arrays => flat_call(call, false),
                Flattened::Bytes => call_for_bytes(call),
            }
        {
            *expr = flat;
        }
    })
    .items(&mut typed.items);
    visit_names(&mut typed.items, |ident, occurrence| {
        if occurrence.kind == NameKind::Type && ident.is(sampler) {
            ident.name = "sampler2D".into();
        }
    });
    provide(&mut typed.items, &generated_items(NEAREST));
    *unit = typed;
}

fn call_for_bytes(call: &Call) -> Option<Expr> {
    let texel = match &*call.name.name {
        "texture" | "textureLod" | "textureGrad" => Expr::call("fl_nearest", call.arguments[..2].to_vec()),
        "texelFetch" | "texelFetchOffset" | "textureGather" => Expr::Call(Box::new(call.clone())),
        _ => return None,
    };
    let [low, high] = ["0.5", "255.5"].map(|end| Expr::call("vec4", vec![Expr::literal(end)]));
    Some(Expr::call("uvec4", vec![Expr::call("mix", vec![low, high, texel])]))
}

/// None for a function of the author's.
fn flat_call(call: &Call, is_row: bool) -> Option<Expr> {
    let part = |whole: Expr, name: &str| Expr::Field(Box::new(whole), Ident::new(name));
    let (vector, places): (_, &[usize]) = match &*call.name.name {
        "textureSize" => {
            let size = Expr::Call(Box::new(call.clone()));
            return Some(if is_row { part(size, "x") } else { Expr::call("ivec3", vec![size, Expr::literal("1")]) });
        }
        "texture" | "textureLod" => ("vec2", &[1]),
        "textureGrad" => ("vec2", &[1, 2, 3]),
        "texelFetch" => ("ivec2", &[1]),
        _ => return None,
    };
    let mut flat = call.clone();
    for (_, argument) in flat.arguments.iter_mut().enumerate().filter(|(place, _)| places.contains(place)) {
        *argument = if is_row {
            Expr::call(vector, vec![argument.clone(), Expr::literal("0")])
        } else {
            part(argument.clone(), "xy")
        };
    }
    Some(Expr::Call(Box::new(flat)))
}
