//! Making a solid of a mesh that may not be closed.

use std::collections::BTreeMap;

use fragloom_base::{Diagnostic, Result};
use glam::DVec3;
use manifold_rust::linalg::Vec2;
use manifold_rust::manifold::Manifold;
use manifold_rust::polygon::triangulate_idx;
use manifold_rust::types::{MeshGL, PolyVert};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Solid, ours, theirs};
use crate::Mesh;

const MAX_HULL_POINTS: usize = 1_000_000;
/// As shares of a hole's width and of the cube of a solid's: the most that a flat one may bend, and that one may hold.
const FLAT_HOLE: f64 = 1e-4;
const FLAT_SOLID: f64 = 1e-12;

impl Solid {
    /// Tries ever stronger means, as Flitter's manual has them, and warns if the shape has changed.
    pub fn enclosed_by(mesh: &Mesh) -> (Self, Option<Diagnostic>) {
        let closed = closed(mesh).or_else(|| closed(&mesh.clone().welded()));
        let closed = closed.or_else(|| self::closed(&mesh.clone().welded().repaired().capped()));
        if closed.is_some() || mesh.faces.is_empty() {
            return (closed.map(Self::from).unwrap_or_default(), None);
        }
        let (solid, outcome) = match hull(mesh) {
            Ok(hull) => (hull.into(), "its convex hull stands for it"),
            Err(_) => (Self::default(), "it is left out"),
        };
        (solid, Some(Diagnostic::warning(format!("this mesh does not enclose a volume, so {outcome}"))))
    }
}

/// Vertices go in with 32 bits, as Flitter's do. That sets the size below which slivers are dropped.
fn closed(mesh: &Mesh) -> Option<Manifold> {
    let vert_properties = mesh.vertices.iter().flat_map(|vertex| vertex.position.as_vec3().to_array()).collect();
    let mesh = MeshGL { num_prop: 3, vert_properties, tri_verts: mesh.faces.concat(), ..MeshGL::default() };
    Some(Manifold::from_mesh_gl(&mesh)).filter(has_volume)
}

fn has_volume(solid: &Manifold) -> bool {
    let signed_volume = |faces: &manifold_rust::impl_mesh::ManifoldImpl| {
        let corner =
            |edge: &manifold_rust::types::Halfedge| ours(faces.vert_pos[edge.start_vert as usize] - faces.bbox.min);
        let cones = faces.halfedge.as_chunks::<3>().0.iter().map(|face| face.each_ref().map(corner));
        cones.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum::<f64>()
    };
    signed_volume(solid.as_impl()) > FLAT_SOLID * ours(solid.bounding_box().size()).length().powi(3)
}

fn hull(mesh: &Mesh) -> Result<Manifold> {
    if mesh.vertices.len() > MAX_HULL_POINTS {
        return Err(Diagnostic::error(format!("a convex hull is limited to {MAX_HULL_POINTS} vertices")));
    }
    let points: Vec<_> = mesh.vertices.iter().map(|vertex| theirs(vertex.position)).collect();
    let flat = || Diagnostic::error("the vertices enclose no volume, so they have no hull");
    Some(Manifold::hull(&points)).filter(has_volume).ok_or_else(flat)
}

impl Mesh {
    /// Replaces the faces with those of the vertices' convex hull.
    pub fn with_hull(mut self) -> Result<Self> {
        let hull = hull(&self).map_err(|error| error.hint("give `faces`"))?.into_impl();
        let bits = |position: DVec3| position.to_array().map(f64::to_bits);
        let indices: FxHashMap<_, u32> = self.vertices.iter().map(|vertex| bits(vertex.position)).zip(0..).collect();
        let corners = hull.halfedge.iter().map(|edge| indices[&bits(ours(hull.vert_pos[edge.start_vert as usize]))]);
        self.faces = corners.collect::<Vec<_>>().as_chunks().0.to_vec();
        Ok(self)
    }

    /// The faces that meet at a place name the same vertex.
    fn welded(mut self) -> Self {
        let places = self.places();
        self.faces.as_flattened_mut().iter_mut().for_each(|corner| *corner = places[*corner as usize]);
        self
    }

    /// With a cap on each hole that is flat, or has at most four sides.
    fn capped(mut self) -> Self {
        let edges: FxHashSet<_> = self.faces.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]).collect();
        let mut open: BTreeMap<_, _> =
            edges.iter().map(|&(a, b)| (b, a)).filter(|edge| !edges.contains(edge)).collect();
        while let Some((first, second)) = open.pop_first() {
            let onwards = std::iter::successors(Some(second), |corner| open.remove(corner));
            let rim: Vec<_> = onwards.collect();
            if rim.len() > 2 && rim.last() == Some(&first) {
                self.cap(&rim);
            }
        }
        self
    }

    fn cap(&mut self, rim: &[u32]) {
        let origin = self.vertices[rim[0] as usize].position;
        let points: Vec<_> = rim.iter().map(|&corner| self.vertices[corner as usize].position - origin).collect();
        let Some(normal) = points.windows(2).map(|pair| pair[0].cross(pair[1])).sum::<DVec3>().try_normalize() else {
            return;
        };
        let width = points.iter().map(|point| point.length()).fold(0.0, f64::max);
        if rim.len() > 4 && points.iter().any(|point| point.dot(normal).abs() > FLAT_HOLE * width) {
            return;
        }
        let across = normal.any_orthonormal_vector();
        let flattened = |(point, &corner): (&DVec3, &u32)| PolyVert {
            pos: Vec2::new(point.dot(across), point.dot(normal.cross(across))),
            idx: corner as i32,
        };
        let faces = triangulate_idx(&vec![points.iter().zip(rim).map(flattened).collect()], -1.0, true);
        self.faces.extend(faces.iter().map(|face| [face.x, face.y, face.z].map(|corner| corner as u32)));
    }
}
