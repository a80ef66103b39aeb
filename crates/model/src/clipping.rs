//! Cutting a mesh down to a convex region.

use glam::DVec4;

use crate::{Mesh, Vertex};

impl Mesh {
    /// What lies on the positive side of every plane. The cuts are left open.
    pub fn clipped(&self, planes: &[DVec4]) -> Self {
        let mut kept = Self::default();
        for &face in &self.faces {
            let polygon = planes.iter().fold(self.corners(face).to_vec(), |polygon, plane| {
                clipped(&polygon, |vertex| plane.dot(vertex.position.extend(1.0)))
            });
            let first = kept.vertices.len() as u32;
            kept.faces.extend((2..polygon.len() as u32).map(|corner| [first, first + corner - 1, first + corner]));
            kept.vertices.extend(polygon);
        }
        kept
    }
}

/// The part of a polygon where `height` is not negative.
fn clipped(polygon: &[Vertex], height: impl Fn(&Vertex) -> f64) -> Vec<Vertex> {
    let mut part = Vec::new();
    for (from, to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let (start, end) = (height(from), height(to));
        if start >= 0.0 {
            part.push(*from);
        }
        if start * end < 0.0 {
            let along = start / (start - end);
            part.push(Vertex {
                position: from.position.lerp(to.position, along),
                normal: from.normal.lerp(to.normal, along),
                uv: from.uv.lerp(to.uv, along),
            });
        }
    }
    part
}
