//! The signed distance to a closed mesh.
//!
//! The sign comes from the normal at the nearest point, where that of an edge or a corner is the mean of its faces',
//! weighed by their angles: Bærentzen and Aanæs's pseudonormal.

use std::ops::Range;
use std::sync::Arc;

use glam::DVec3;
use manifold_rust::impl_mesh::ManifoldImpl;

use super::FAR;
use crate::solid::{Solid, ours};

pub(crate) struct Nearest {
    mesh: Arc<ManifoldImpl>,
    /// The bounds of all the faces, then the same for their first half, and then for their second.
    bounds: Vec<[DVec3; 2]>,
}

/// The square of a distance, and a number with its sign.
type Found = (f64, f64);

impl Nearest {
    pub fn new(solid: &Solid) -> Self {
        let mut nearest = Self { mesh: solid.faces(), bounds: Vec::new() };
        if !nearest.mesh.is_empty() {
            nearest.enclose(0..nearest.mesh.num_tri());
        }
        nearest
    }

    pub fn distance(&self, point: DVec3) -> f64 {
        let mut found = (FAR * FAR, 1.0);
        if !self.mesh.is_empty() {
            self.search(point, 0, 0..self.mesh.num_tri(), &mut found);
        }
        found.0.sqrt().copysign(found.1)
    }

    fn corners(&self, face: usize) -> [DVec3; 3] {
        [0, 1, 2].map(|side| ours(self.mesh.vert_pos[self.mesh.halfedge[3 * face + side].start_vert as usize]))
    }

    fn enclose(&mut self, faces: Range<usize>) -> [DVec3; 2] {
        let ([a, b, c], node) = (self.corners(faces.start), self.bounds.len());
        self.bounds.push([a.min(b).min(c), a.max(b).max(c)]);
        if faces.len() > 1 {
            let [first, second] = halves(node, faces).map(|(_, faces)| self.enclose(faces));
            self.bounds[node] = [first[0].min(second[0]), first[1].max(second[1])];
        }
        self.bounds[node]
    }

    fn search(&self, point: DVec3, node: usize, faces: Range<usize>, found: &mut Found) {
        if faces.len() == 1 {
            return self.try_face(point, faces.start, found);
        }
        let squared_gap = |[low, high]: [DVec3; 2]| point.distance_squared(point.max(low).min(high));
        let mut halves = halves(node, faces).map(|(node, faces)| (squared_gap(self.bounds[node]), node, faces));
        if halves[1].0 < halves[0].0 {
            halves.swap(0, 1);
        }
        for (gap, node, faces) in halves {
            if gap < found.0 {
                self.search(point, node, faces, found);
            }
        }
    }

    fn try_face(&self, point: DVec3, face: usize, found: &mut Found) {
        let (mesh, corners) = (&*self.mesh, self.corners(face));
        let (normal, mut is_over_face) = (ours(mesh.face_normal[face]), true);
        let mut offer = |squared: f64, side: f64| {
            if squared < found.0 {
                *found = (squared, side);
            }
        };
        for (side, edge) in mesh.halfedge[3 * face..][..3].iter().enumerate() {
            let (along, offset) = (corners[(side + 1) % 3] - corners[side], point - corners[side]);
            if along.cross(offset).dot(normal) > 0.0 {
                continue;
            }
            is_over_face = false;
            let (share, normal) = match offset.dot(along) / along.length_squared() {
                ..=0.0 => (0.0, ours(mesh.vert_normal[edge.start_vert as usize])),
                1.0.. => (1.0, ours(mesh.vert_normal[edge.end_vert as usize])),
                share => (share, normal + ours(mesh.face_normal[edge.paired_halfedge as usize / 3])),
            };
            offer((offset - along * share).length_squared(), (offset - along * share).dot(normal));
        }
        if is_over_face {
            let height = (point - corners[0]).dot(normal);
            offer(height * height, height);
        }
    }
}

fn halves(node: usize, faces: Range<usize>) -> [(usize, Range<usize>); 2] {
    let half = faces.len() / 2;
    [(node + 1, faces.start..faces.start + half), (node + 2 * half, faces.start + half..faces.end)]
}
