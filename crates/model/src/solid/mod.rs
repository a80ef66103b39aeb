//! Closed meshes, and the operations on them, which are those of the Manifold library.

mod closing;

use std::sync::Arc;

use fragloom_base::{Diagnostic, Result};
use glam::{DAffine3, DVec3};
use manifold_rust::csg_tree::{CsgLeafNode, CsgNode};
use manifold_rust::impl_mesh::ManifoldImpl;
use manifold_rust::linalg::{Mat3x4, Vec3};
use manifold_rust::manifold::Manifold;
use manifold_rust::types::OpType;

use crate::{Mesh, Operation, Vertex};

/// The most triangles that go into one operation.
const MAX_JOINED: usize = 5_000_000;

/// Clones share the mesh, and a transform is put off until the mesh is needed.
#[derive(Clone)]
pub(crate) struct Solid(CsgLeafNode);

impl Default for Solid {
    fn default() -> Self {
        Self(CsgLeafNode::empty())
    }
}

impl From<Manifold> for Solid {
    fn from(manifold: Manifold) -> Self {
        Self(CsgLeafNode::new(manifold.into_impl()))
    }
}

impl Solid {
    pub fn transformed(&self, transform: DAffine3) -> Self {
        if !transform.matrix3.determinant().is_normal() {
            return Self::default();
        }
        let [x, y, z, origin] = transform.to_cols_array_2d().map(|column| theirs(column.into()));
        Self(self.0.apply_transform(Mat3x4::from_cols(x, y, z, origin)))
    }

    pub fn join(operation: Operation, parts: Vec<Self>) -> Result<Self> {
        if parts.iter().map(|part| part.0.p_impl.num_tri()).sum::<usize>() > MAX_JOINED {
            let message = format!("the parts of this solid have more than the limit of {MAX_JOINED} triangles");
            return Err(Diagnostic::error(message).hint("use fewer parts, or fewer `segments`"));
        }
        let operation = match operation {
            Operation::Union => OpType::Add,
            Operation::Intersection => OpType::Intersect,
            Operation::Difference => OpType::Subtract,
        };
        let parts = parts.into_iter().map(|part| CsgNode::Leaf(part.0)).collect();
        Ok(Self(CsgLeafNode::new(CsgNode::op_n(operation, parts).evaluate())))
    }

    /// Without what lies on the side of a plane that its normal points to.
    ///
    /// It is cut with a box whose top is sheared on to the plane. The other faces then keep their bounds clear of the
    /// solid, so that, unlike those of a box that is turned, they are compared with nothing.
    pub fn trimmed(&self, origin: DVec3, normal: DVec3) -> Result<Self> {
        if self.0.p_impl.is_empty() {
            return Ok(self.clone());
        }
        let (bounds, up) = (self.0.get_bounding_box(), normal.abs().max_position());
        let (centre, side) = (ours(bounds.center()), 1.25 * ours(bounds.size()).max_element());
        let height = normal.dot(centre - origin);
        if height.abs() > side {
            return Ok(if height < 0.0 { self.clone() } else { Self::default() });
        }
        let on_plane = |mut point: DVec3, origin: DVec3| {
            point[up] = origin[up];
            point[up] -= normal.dot(point - origin) / normal[up];
            point
        };
        let [across, along] = [1, 2].map(|turn| on_plane(DVec3::AXES[(up + turn) % 3] * side, DVec3::ZERO));
        let down = DVec3::AXES[up] * (-5.0 * side * normal[up].signum());
        let place = DAffine3::from_cols(across, along, down, on_plane(centre, origin));
        let kept = Self::from(Manifold::cube(Vec3::splat(1.0), false).translate(Vec3::new(-0.5, -0.5, 0.0)));
        Self::join(Operation::Intersection, vec![self.clone(), kept.transformed(place)])
    }

    /// Its faces are in an order that keeps those that are near each other together.
    pub fn faces(&self) -> Arc<ManifoldImpl> {
        if self.0.transform == Mat3x4::identity() { Arc::clone(&self.0.p_impl) } else { self.0.get_impl().into() }
    }

    pub fn mesh(&self) -> Result<Mesh> {
        let faces = self.faces();
        let vertices = faces.vert_pos.iter().map(|&at| Vertex { position: ours(at), ..Vertex::default() });
        Mesh::new(vertices.collect(), &faces.halfedge.iter().map(|edge| edge.start_vert as u32).collect::<Vec<_>>())
    }
}

fn theirs(vector: DVec3) -> Vec3 {
    Vec3::new(vector.x, vector.y, vector.z)
}

pub(crate) fn ours(vector: Vec3) -> DVec3 {
    DVec3::new(vector.x, vector.y, vector.z)
}
