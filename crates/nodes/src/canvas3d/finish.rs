//! What is done to a model's mesh last: its normals, its side and its texture coordinates.

use std::f64::consts::TAU;
use std::sync::Arc;

use fragloom_model::{Mapping, Mesh};

use super::custom::{CLASS, SHADER};
use crate::build::{Attribute, Context, Kind};

const FLAT: Attribute = Attribute::flag("flat", "Shade each face as a plane");
const SNAP_EDGES: Attribute = Attribute::new(
    "snap_edges",
    Kind::Numbers(1),
    "Edges that bend by this many turns are sharp; by default 0.05 on a solid or a field",
)
.usually(0.0, 0.5);
const INVERT: Attribute = Attribute::flag("invert", "Turn it inside out");
const UV_REMAP: Attribute = Attribute::new(
    "uv_remap",
    Kind::Choice(&["none", "sphere", "plane", "book"]),
    "Work out new texture coordinates from its shape",
);
pub const SHADING: &[Attribute] = &[FLAT, SNAP_EDGES, INVERT, UV_REMAP, CLASS, SHADER];

/// In turns. No edge bends by more than the second.
const USUAL_SNAP: f64 = 0.05;
const NO_SNAP: f64 = 0.5;

#[derive(Default, Hash, PartialEq)]
pub struct Finish {
    /// Whether the mesh comes with no normals.
    is_constructed: bool,
    flat: bool,
    /// The bits of an angle in turns.
    snap: Option<u64>,
    invert: bool,
    mapping: Option<Mapping>,
}

impl Finish {
    pub fn read(cx: &Context<'_>, is_constructed: bool) -> Self {
        let [snap] = cx.given(&SNAP_EDGES).unwrap_or([if is_constructed { USUAL_SNAP } else { NO_SNAP }]);
        Self {
            is_constructed,
            flat: cx.flag(&FLAT),
            snap: (snap < NO_SNAP).then(|| snap.max(0.0).to_bits()),
            invert: cx.flag(&INVERT),
            mapping: match cx.choice(&UV_REMAP) {
                "sphere" => Some(Mapping::Sphere),
                "plane" => Some(Mapping::Plane),
                "book" => Some(Mapping::Book),
                _ => None,
            },
        }
    }

    pub fn apply(&self, mesh: Arc<Mesh>) -> Arc<Mesh> {
        if *self == Self::default() {
            return mesh;
        }
        let mesh = match (self.snap.map(|turns| f64::from_bits(turns) * TAU), self.is_constructed) {
            _ if self.flat => mesh.flat(),
            (Some(angle), true) => mesh.creased(angle),
            (Some(angle), false) => mesh.snapped(angle),
            (None, true) => Arc::unwrap_or_clone(mesh).with_mean_normals(),
            (None, false) => Arc::unwrap_or_clone(mesh),
        };
        let mesh = if self.invert { mesh.inverted() } else { mesh };
        Arc::new(self.mapping.into_iter().fold(mesh, Mesh::remapped))
    }
}
