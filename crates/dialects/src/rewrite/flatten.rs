//! Lets a flat picture stand for a texture of one row, or for an array texture of one layer.

use fragloom_glsl::ast::{Call, Expr, Ident, Unit};
use fragloom_glsl::types::Type;
use fragloom_glsl::visit::{EachExpr, Visitor};
use fragloom_glsl::{NameKind, Stage, visit_names};

use crate::Dialect;
use crate::link::check_stage;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Flattened {
    Rows,
    Arrays,
}

/// Turns each such sampler into a `sampler2D`. A stage with mistakes is left alone, so that they are reported in the
/// author's own terms.
pub(crate) fn flatten(unit: &mut Unit, stage: Stage, dialect: Dialect, which: Flattened) {
    let (sampler, mut is_there) = (if which == Flattened::Rows { "sampler1D" } else { "sampler2DArray" }, false);
    visit_names(&mut unit.items, |ident, _| is_there |= ident.is(sampler));
    let Some(mut typed) = is_there.then(|| unit.clone()) else { return };
    if !check_stage(&mut typed, stage, true, dialect, None).1.errors.is_empty() {
        return;
    }
    EachExpr(|expr: &mut Expr| {
        if let Expr::Call(call) = expr
            && call.arguments.first().is_some_and(|first| matches!(first.ty(), Type::Opaque(name) if name == sampler))
            && let Some(flat) = flat_call(call, which)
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
    *unit = typed;
}

/// None for a function of the author's.
fn flat_call(call: &Call, which: Flattened) -> Option<Expr> {
    let part = |whole: Expr, name: &str| Expr::Field(Box::new(whole), Ident::new(name));
    let (vector, places): (_, &[usize]) = match &*call.name.name {
        "textureSize" => {
            let size = Expr::Call(Box::new(call.clone()));
            return Some(match which {
                Flattened::Rows => part(size, "x"),
                Flattened::Arrays => Expr::call("ivec3", vec![size, Expr::literal("1")]),
            });
        }
        "texture" | "textureLod" => ("vec2", &[1]),
        "textureGrad" => ("vec2", &[1, 2, 3]),
        "texelFetch" => ("ivec2", &[1]),
        _ => return None,
    };
    let mut flat = call.clone();
    for (_, argument) in flat.arguments.iter_mut().enumerate().filter(|(place, _)| places.contains(place)) {
        *argument = match which {
            Flattened::Rows => Expr::call(vector, vec![argument.clone(), Expr::literal("0")]),
            Flattened::Arrays => part(argument.clone(), "xy"),
        };
    }
    Some(Expr::Call(Box::new(flat)))
}
