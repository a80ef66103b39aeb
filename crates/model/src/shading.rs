//! Normals, and the side that faces out.

use std::f64::consts::PI;

use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Mesh, Vertex};

impl Mesh {
    /// Gives each vertex the mean normal of the faces that name it, weighed by their areas.
    pub fn with_mean_normals(mut self) -> Self {
        let mut sums = vec![DVec3::ZERO; self.vertices.len()];
        for &face in &self.faces {
            face.iter().for_each(|&index| sums[index as usize] += self.face_normal(face));
        }
        self.vertices.iter_mut().zip(sums).for_each(|(vertex, sum)| vertex.normal = sum.normalize_or_zero());
        self
    }

    /// Gives all of the vertices at one place the same normal.
    pub fn smoothed(mut self) -> Self {
        let places = self.places();
        let mut sums = vec![DVec3::ZERO; self.vertices.len()];
        for &face in &self.faces {
            let facet = self.facet(face);
            for (corner, index) in face.into_iter().enumerate() {
                sums[places[index as usize] as usize] += facet.weighed_normal(corner);
            }
        }
        for (vertex, place) in self.vertices.iter_mut().zip(places) {
            vertex.normal = sums[place as usize].normalize_or_zero();
        }
        self
    }

    /// Every face has its own vertices, and its own normal.
    pub fn flat(&self) -> Self {
        let corners = |&face| {
            let normal = self.face_normal(face).normalize_or_zero();
            self.corners(face).map(|vertex| Vertex { normal, ..vertex })
        };
        Self {
            vertices: self.faces.iter().flat_map(corners).collect(),
            faces: (0..self.faces.len() as u32).map(|face| [0, 1, 2].map(|corner| 3 * face + corner)).collect(),
        }
    }

    /// Inside out.
    pub fn inverted(mut self) -> Self {
        self.vertices.iter_mut().for_each(|vertex| vertex.normal = -vertex.normal);
        self.faces.iter_mut().for_each(|face| face.swap(1, 2));
        self
    }

    /// Without empty or repeated faces, and with each connected part facing outwards, smooth.
    pub fn repaired(mut self) -> Self {
        let (places, mut seen) = (self.places(), FxHashSet::default());
        let mut faces = std::mem::take(&mut self.faces);
        faces.retain(|&face| {
            let mut corners = face.map(|index| places[index as usize]);
            corners.sort_unstable();
            self.face_normal(face) != DVec3::ZERO && seen.insert(corners)
        });
        self.faces = faces;

        let place = |corner: usize| places[self.faces[corner / 3][corner % 3] as usize];
        let mut beside = vec![Vec::new(); self.faces.len()];
        for (a, b) in self.neighbours() {
            beside[a / 3].push((b / 3, place(a) == place(b)));
            beside[b / 3].push((a / 3, place(a) == place(b)));
        }
        let mut flips = vec![None; self.faces.len()];
        for first in 0..self.faces.len() {
            if flips[first].is_some() {
                continue;
            }
            flips[first] = Some(false);
            let (mut part, mut done, mut volume) = (vec![(first, false)], 0, 0.0);
            let origin = self.corners(self.faces[first])[0].position;
            while let Some(&(index, flip)) = part.get(done) {
                let face = self.faces[index];
                let cone = self.face_normal(face).dot(self.corners(face)[0].position - origin);
                volume += if flip { -cone } else { cone };
                for &(other, disagrees) in &beside[index] {
                    if flips[other].is_none() {
                        flips[other] = Some(flip != disagrees);
                        part.push((other, flip != disagrees));
                    }
                }
                done += 1;
            }
            for (index, _) in part.into_iter().filter(|&(_, flip)| flip != (volume < 0.0)) {
                self.faces[index].swap(1, 2);
            }
        }
        self.smoothed()
    }

    /// For each vertex, the first one at the same place.
    pub(crate) fn places(&self) -> Vec<u32> {
        let [low, high] = self.bounds();
        let cells = 1e8 / low.distance(high).max(f64::MIN_POSITIVE);
        let mut firsts = FxHashMap::default();
        let cell = |vertex: &Vertex| (vertex.position * cells).round().as_i64vec3();
        (0..).zip(&self.vertices).map(|(index, vertex)| *firsts.entry(cell(vertex)).or_insert(index)).collect()
    }

    /// The pairs of corners from which two faces start along the same edge. Corners count three to a face.
    fn neighbours(&self) -> impl Iterator<Item = (usize, usize)> {
        let (places, mut firsts) = (self.places(), FxHashMap::default());
        (0..3 * self.faces.len()).filter_map(move |corner| {
            let [a, b] = [corner, next(corner)].map(|at| places[self.faces[at / 3][at % 3] as usize]);
            firsts.insert((a.min(b), a.max(b)), corner).map(|other| (other, corner))
        })
    }

    pub(crate) fn facet(&self, face: [u32; 3]) -> Facet {
        let at = |corner: usize| self.vertices[face[corner] as usize].position;
        let (first, second, third) = (at(1) - at(0), at(2) - at(1), at(0) - at(2));
        let normal = first.cross(second);
        let (a, b) = (normal.length().atan2(-first.dot(third)), normal.length().atan2(-second.dot(first)));
        Facet { normal: normal.normalize_or_zero(), angles: [a, b, PI - a - b] }
    }
}

/// What a face adds to the normals of its corners.
pub(crate) struct Facet {
    pub normal: DVec3,
    angles: [f64; 3],
}

impl Facet {
    pub fn weighed_normal(&self, corner: usize) -> DVec3 {
        self.normal * self.angles[corner]
    }
}

/// The following corner of the same face.
fn next(corner: usize) -> usize {
    corner / 3 * 3 + (corner + 1) % 3
}
