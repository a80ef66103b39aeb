//! Faces so much wider than the view that the device's 32-bit floats would misplace or lose them.
//!
//! They are cut down to the view here, with 64 bits.

use std::rc::Rc;

use fragloom_base::{Result, key_of};
use fragloom_model::{Mesh, Vertex};
use glam::{DAffine3, DMat3, DVec3};

use super::lens::{Bounds, Lens, nearest};
use super::model::Model;
use crate::build::Context;

/// The longest edge that is left to the device, in widths of the view at the face's distance.
pub const LONGEST_EDGE: f64 = 1e4;

pub fn has_vast_face(lens: &Lens, model: &Model, transform: DAffine3, bounds: Bounds) -> bool {
    let is_vast = |length: f64, distance: f64| length > LONGEST_EDGE * lens.width_at(distance);
    let is_vast_face = |&face: &[u32; 3]| {
        let [a, b, c] = model.mesh.corners(face).map(|corner| lens.seen(transform.transform_point3(corner.position)));
        let (length, normal) = (longest_edge([a, b, c]), (b - a).cross(c - a).normalize_or_zero());
        is_vast(length, normal.dot(a).abs().max(a.length() - length))
    };
    // Two cheap tests spare ordinary models the look at each face.
    let stretch = || DVec3::from_array([0, 1, 2].map(|axis| transform.matrix3.col(axis).length())).length();
    is_vast(2.0 * bounds.1.iter().map(|axis| axis.abs().element_sum()).sum::<f64>(), nearest(bounds))
        && is_vast(model.longest_edge() * stretch(), nearest(bounds))
        && model.mesh.faces.iter().any(is_vast_face)
}

pub fn longest_edge([a, b, c]: [DVec3; 3]) -> f64 {
    a.distance(b).max(b.distance(c)).max(c.distance(a))
}

/// The part of a model that is in view, in the world's coordinates.
pub fn part_in_view(
    cx: &mut Context<'_>,
    lens: &Lens,
    model: &Model,
    transform: DAffine3,
    for_normals: DMat3,
) -> Result<Rc<Model>> {
    let planes = lens.surroundings();
    let place = (transform.to_cols_array().map(f64::to_bits), planes.map(|plane| plane.to_array().map(f64::to_bits)));
    let key = key_of((model.key, place));
    cx.memory().remember(key, || {
        let placed = |&Vertex { position, normal, uv }| Vertex {
            position: transform.transform_point3(position),
            normal: for_normals * normal,
            uv,
        };
        let whole =
            Mesh { vertices: model.mesh.vertices.iter().map(placed).collect(), faces: model.mesh.faces.clone() };
        Ok(Model::new(key, whole.clipped(&planes).into()))
    })
}
