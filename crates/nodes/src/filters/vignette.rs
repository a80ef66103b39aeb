//! A fade to transparent at the edges.

use fragloom_base::Result;
use fragloom_graph::{BORDERED, Expr, Image, Library, library};

use crate::build::common::{COMPOSITING, PICTURE};
use crate::build::{Attribute, Context, Kind, NodeKind};

pub static GLSL: Library = library!("vignette.glsl");

const INSET: Attribute =
    Attribute::numbers("inset", &[0.25], "The fade's depth, as a share of the width and height").usually(0.0, 0.5);
const FADE: Attribute = Attribute::new("fade", Kind::Choice(&["linear", "quad", "cubic"]), "The fade's curve");

pub static NODE: NodeKind =
    NodeKind::child("vignette", "Fades the edges to transparent.", &[&[INSET, FADE], PICTURE, COMPOSITING], build);

fn build(cx: &mut Context<'_>) -> Result<Option<Image>> {
    let sampling = cx.sampling(BORDERED);
    Ok(Some(cx.filter(sampling, |cx, input| {
        let depth = GLSL.call("vignette_depth", [Expr::Coord, (1.0 / cx.number(&INSET).max(1e-9)).into()]);
        let eased = match cx.choice(&FADE) {
            "quad" => GLSL.call("vignette_quad", [depth]),
            "cubic" => GLSL.call("vignette_cubic", [depth]),
            _ => depth,
        };
        GLSL.call("vignette", [input.colour(cx.size, sampling), eased])
    })))
}
