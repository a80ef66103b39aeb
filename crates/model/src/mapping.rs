//! Texture coordinates that are worked out from a mesh's shape.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3};

use crate::{Mesh, Vertex};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mapping {
    /// Longitude and latitude about the origin.
    Sphere,
    /// Across the bounds in x and y.
    Plane,
    /// As a plane, with the front on the right half and the back, reversed, on the left.
    Book,
}

impl Mesh {
    pub fn remapped(mut self, mapping: Mapping) -> Self {
        let [low, high] = self.bounds().map(DVec3::truncate);
        for Vertex { position, normal, uv } in &mut self.vertices {
            let flat = (position.truncate() - low) / (high - low).max(DVec2::splat(f64::MIN_POSITIVE));
            *uv = match mapping {
                Mapping::Plane => flat,
                Mapping::Book => flat.with_x(0.5 + if normal.z >= 0.0 { flat.x } else { -flat.x } / 2.0),
                Mapping::Sphere => DVec2::new(
                    (position.truncate().to_angle() / TAU).rem_euclid(1.0),
                    position.z.atan2(position.truncate().length()) / PI + 0.5,
                ),
            };
        }
        if mapping == Mapping::Sphere {
            self.unwrap_seam();
        }
        self
    }

    /// A face that crosses longitude 0 would otherwise run backwards over the whole texture.
    fn unwrap_seam(&mut self) {
        for face in &mut self.faces {
            if face.iter().any(|&index| self.vertices[index as usize].uv.x > 0.75) {
                for index in face {
                    let vertex = self.vertices[*index as usize];
                    if vertex.uv.x < 0.25 {
                        *index = self.vertices.len() as u32;
                        self.vertices.push(Vertex { uv: vertex.uv + DVec2::X, ..vertex });
                    }
                }
            }
        }
    }

    /// For each vertex, the direction in which u grows.
    pub fn tangents(&self) -> Vec<DVec3> {
        let mut sums = vec![DVec3::ZERO; self.vertices.len()];
        for &face in &self.faces {
            let [a, b, c] = self.corners(face);
            let (to_b, to_c) = (b.uv - a.uv, c.uv - a.uv);
            let along = (b.position - a.position) * to_c.y - (c.position - a.position) * to_b.y;
            face.iter().for_each(|&index| sums[index as usize] += along * to_b.perp_dot(to_c).signum());
        }
        let upright = |(sum, Vertex { normal, .. }): (DVec3, &Vertex)| {
            (sum - *normal * normal.dot(sum)).normalize_or(normal.any_orthogonal_vector().normalize_or_zero())
        };
        sums.into_iter().zip(&self.vertices).map(upright).collect()
    }
}
