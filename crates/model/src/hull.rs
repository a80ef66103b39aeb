//! The convex hull of some points, built a point at a time.

use fragloom_base::{Diagnostic, Result};
use glam::DVec3;
use rustc_hash::FxHashSet;

use crate::Mesh;

/// The work grows with the square of this.
const MAX_POINTS: usize = 20_000;

impl Mesh {
    /// Replaces the faces with those of the vertices' convex hull.
    pub fn with_hull(mut self) -> Result<Self> {
        if self.vertices.len() > MAX_POINTS {
            let message = format!("a convex hull is limited to {MAX_POINTS} vertices");
            return Err(Diagnostic::error(message).hint("give `faces`"));
        }
        let [low, high] = self.bounds();
        let tolerance = 1e-10 * low.distance(high);
        let points: Vec<DVec3> = self.vertices.iter().map(|vertex| vertex.position).collect();
        let flat = || Diagnostic::error("the vertices enclose no volume, so they have no hull").hint("give `faces`");
        let [a, b, c, d] = tetrahedron(&points, tolerance).ok_or_else(flat)?;
        let with_normal = |face| (face, self.face_normal(face).normalize_or_zero());
        let mut faces = [[a, b, c], [a, c, d], [a, d, b], [b, d, c]].map(with_normal).to_vec();
        for (index, point) in (0..).zip(&points) {
            let seen = faces.extract_if(.., |(face, normal)| normal.dot(point - points[face[0] as usize]) > tolerance);
            let edges: FxHashSet<_> = seen.flat_map(|([a, b, c], _)| [(a, b), (b, c), (c, a)]).collect();
            let horizon = edges.iter().filter(|&&(a, b)| !edges.contains(&(b, a)));
            faces.extend(horizon.map(|&(a, b)| with_normal([a, b, index])));
        }
        self.faces = faces.into_iter().map(|(face, _)| face).collect();
        Ok(self)
    }
}

/// Four points far apart, with the last behind the face of the first three.
fn tetrahedron(points: &[DVec3], tolerance: f64) -> Option<[u32; 4]> {
    let origin = *points.first()?;
    let farthest = |distance: &dyn Fn(DVec3) -> f64| {
        let offsets = (0..).zip(points.iter().map(|point| point - origin));
        offsets.max_by(|a, b| distance(a.1).total_cmp(&distance(b.1))).filter(|far| distance(far.1) > tolerance)
    };
    let (b, edge) = farthest(&DVec3::length)?;
    let (c, other) = farthest(&|offset| offset.cross(edge.normalize()).length())?;
    let normal = edge.cross(other).normalize();
    let (d, last) = farthest(&|offset| offset.dot(normal).abs())?;
    Some(if last.dot(normal) < 0.0 { [0, b, c, d] } else { [0, c, b, d] })
}
