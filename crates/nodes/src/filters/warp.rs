//! A corner pin with soft edges, for projectors.

use fragloom_base::Result;
use fragloom_graph::{CLAMPED, Expr, Image, Library, library};
use glam::{DMat3, DVec2, DVec3, DVec4};

use crate::build::common::{COMPOSITING, ID, PICTURE};
use crate::build::{Attribute, Context, NodeKind};
use crate::{Pin, Rig};

static GLSL: Library = library!("warp.glsl");

const CORNERS: Attribute = Attribute::numbers(
    "corners",
    &[0.0, 0.0, 1.0, 0.0, 1.0, 1.0, 0.0, 1.0],
    "Where each corner goes, clockwise from the top left, as x and y from 0 to 1, right and down",
);
const EDGES: Attribute = Attribute::numbers(
    "edges",
    &[0.0; 4],
    "The share of the picture that overlaps another projector's: left, top, right and bottom",
)
.usually(0.0, 0.5)
.allowing(0.0, 1.0);
const GAMMA: Attribute = Attribute::numbers("gamma", &[2.2], "The projector's gamma; raise it if an overlap is dark")
    .usually(1.5, 3.0)
    .allowing(0.1, 10.0);

pub static NODE: NodeKind = NodeKind::child(
    "warp",
    "Pins the picture's corners, in perspective, and fades its edges so that the light of two projectors adds up evenly.",
    &[&[CORNERS, EDGES, GAMMA], PICTURE, COMPOSITING],
    build,
);

fn build(cx: &mut Context<'_>) -> Result<Option<Image>> {
    let window = cx.frame.windows.iter().filter(|window| window.node.kind() == "window").count();
    let number = 1 + cx.frame.notes::<Rig>().pins.len();
    let name = cx.text(&ID).unwrap_or(number.to_string());
    let (written, moves) = (cx.numbers::<8>(&CORNERS), cx.dragged(&name));
    let corners = [0, 1, 2, 3].map(|at| DVec2::from_slice(&written[2 * at..]) + DVec2::from(moves[at]));
    cx.frame.notes::<Rig>().pins.push(Pin { name, window, corners: corners.map(Into::into) });

    let (size, edges) = (cx.size.as_dvec2(), cx.numbers::<4>(&EDGES));
    let to_source = from_square(corners.map(|corner| DVec2::new(corner.x, 1.0 - corner.y) * size)).inverse();
    // A picture that is squashed to nothing is not seen.
    let nowhere = DMat3::from_cols(DVec3::ZERO, DVec3::ZERO, DVec3::NEG_ONE);
    let to_source = if to_source.as_mat3().is_finite() { to_source } else { nowhere };
    let [left, top, right, bottom] = edges.map(|share| 1.0 / share.max(1e-9));
    let (steepness, power) = (DVec4::new(left, bottom, right, top), 2.2 / cx.number(&GAMMA));
    let sampling = cx.sampling(CLAMPED);
    Ok(Some(cx.filter(sampling, |_, input| {
        let place = || [Expr::Position, to_source.into()];
        let pinned = GLSL.call(
            "warp_cut",
            [input.sample(GLSL.call("warp_source", place()), sampling), Expr::Position, to_source.into()],
        );
        match edges == [0.0; 4] {
            true => pinned,
            false => {
                GLSL.call("warp_fade", [pinned, GLSL.call("warp_source", place()), steepness.into(), power.into()])
            }
        }
    })))
}

/// The projection that takes texture coordinates to these corners, after Heckbert's thesis of 1989.
fn from_square([top_left, top_right, bottom_right, bottom_left]: [DVec2; 4]) -> DMat3 {
    let (along, up) = (bottom_right - top_right, top_left - top_right);
    let skew = bottom_left - bottom_right + top_right - top_left;
    let [across, rising] = [skew.perp_dot(up), along.perp_dot(skew)].map(|area| area / along.perp_dot(up));
    let column = |corner: DVec2, tilt: f64| (corner * (1.0 + tilt) - bottom_left).extend(tilt);
    DMat3::from_cols(column(bottom_right, across), column(top_left, rising), bottom_left.extend(1.0))
}
