//! Triangle meshes: the primitives, model files, solid geometry, distance fields, and the ways of giving a mesh normals
//! and a texture map.

mod clipping;
mod creases;
mod field;
mod gltf_file;
mod mapping;
mod obj_file;
mod primitives;
mod read;
mod shading;
mod shape;
mod solid;

use fragloom_base::{Diagnostic, Result};
use glam::{DAffine3, DMat3, DVec2, DVec3};

pub use field::{Formula, Lattice};
pub use mapping::Mapping;
pub use primitives::{Primitive, exact_on_axes};
pub use read::{read_model, read_model_with};
pub use shape::{Blend, Form, Operation, Part, Shape, Workshop};

/// The most triangles in one mesh.
pub const MAX_TRIANGLES: usize = 10_000_000;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Vertex {
    pub position: DVec3,
    pub normal: DVec3,
    /// From the bottom left of a texture.
    pub uv: DVec2,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    pub vertices: Vec<Vertex>,
    /// Anticlockwise, as seen from outside.
    pub faces: Vec<[u32; 3]>,
}

impl Mesh {
    /// Checks that every index names a vertex, and that every position is finite.
    pub fn new(vertices: Vec<Vertex>, indices: &[u32]) -> Result<Self> {
        let (faces, left_over) = indices.as_chunks::<3>();
        if !left_over.is_empty() {
            return Err(Diagnostic::error(format!("{} corners do not make whole triangles", indices.len())));
        }
        if let Some(index) = indices.iter().find(|&&index| index as usize >= vertices.len()) {
            return Err(Diagnostic::error(format!("a face names vertex {index}, and there are {}", vertices.len())));
        }
        if vertices.iter().any(|vertex| !vertex.position.as_vec3().is_finite()) {
            return Err(Diagnostic::error("a vertex is not a finite number"));
        }
        let mut mesh = Self::default();
        mesh.append(Self { vertices, faces: faces.to_vec() })?;
        Ok(mesh)
    }

    /// The least and the greatest coordinates.
    pub fn bounds(&self) -> [DVec3; 2] {
        let first = self.vertices.first().map_or(DVec3::ZERO, |vertex| vertex.position);
        let positions = self.vertices.iter().map(|vertex| vertex.position);
        positions.fold([first; 2], |[low, high], position| [low.min(position), high.max(position)])
    }

    /// The mesh moved by `transform`. Its outside stays its outside in a mirror.
    pub fn transformed(mut self, transform: DAffine3) -> Self {
        let is_mirrored = transform.matrix3.determinant() < 0.0;
        let for_normals = cofactor(transform.matrix3) * if is_mirrored { -1.0 } else { 1.0 };
        for vertex in &mut self.vertices {
            vertex.position = transform.transform_point3(vertex.position);
            vertex.normal = (for_normals * vertex.normal).normalize_or_zero();
        }
        if is_mirrored {
            self.faces.iter_mut().for_each(|face| face.swap(1, 2));
        }
        self
    }

    fn append(&mut self, other: Self) -> Result<()> {
        if self.faces.len() + other.faces.len() > MAX_TRIANGLES
            || self.vertices.len() + other.vertices.len() > 3 * MAX_TRIANGLES
        {
            return Err(too_large());
        }
        let first = self.vertices.len() as u32;
        self.faces.extend(other.faces.iter().map(|face| face.map(|index| first + index)));
        self.vertices.extend(other.vertices);
        Ok(())
    }

    pub fn corners(&self, face: [u32; 3]) -> [Vertex; 3] {
        face.map(|index| self.vertices[index as usize])
    }

    /// Its length is twice the face's area.
    fn face_normal(&self, face: [u32; 3]) -> DVec3 {
        let [a, b, c] = self.corners(face).map(|corner| corner.position);
        (b - a).cross(c - a)
    }
}

/// What turns a surface's normals when `matrix` turns the surface. Unlike the inverse, it exists for a flattened one.
pub fn cofactor(DMat3 { x_axis, y_axis, z_axis }: DMat3) -> DMat3 {
    DMat3::from_cols(y_axis.cross(z_axis), z_axis.cross(x_axis), x_axis.cross(y_axis))
}

fn too_large() -> Diagnostic {
    Diagnostic::error(format!("the model is larger than the limit of {MAX_TRIANGLES} triangles"))
}
