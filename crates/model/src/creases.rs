//! Normals that are smooth, except across sharp edges.

use glam::DVec3;
use rayon::prelude::*;

use crate::{Mesh, Vertex};

const PLACES_PER_TASK: usize = 2048;

impl Mesh {
    /// Smooth, except across edges whose faces differ by `angle` radians or more.
    pub fn snapped(&self, angle: f64) -> Self {
        let places = self.places();
        self.creased_at(angle, |vertex| places[vertex as usize])
    }

    /// As [`Self::snapped`], for a mesh whose faces meet only where they name the same vertex.
    pub fn creased(&self, angle: f64) -> Self {
        self.creased_at(angle, |vertex| vertex)
    }

    /// Corners count three to a face. Those at one place make a fan, which sharp edges cut into pieces.
    fn creased_at(&self, angle: f64, place_of: impl Fn(u32) -> u32 + Sync) -> Self {
        let (named, least_cosine) = (self.faces.as_flattened(), angle.cos());
        let (starts, corners) = sorted_by_place(named.iter().map(|&vertex| place_of(vertex)), self.vertices.len());
        let facets: Vec<_> =
            self.faces.par_iter().with_min_len(PLACES_PER_TASK).map(|&face| self.facet(face)).collect();

        let tasks = (0..self.vertices.len()).into_par_iter().step_by(PLACES_PER_TASK).map(|first| {
            let (mut vertices, mut renamed) = (Vec::<Vertex>::new(), Vec::new());
            let (mut spokes, mut pieces) = (Vec::new(), Vec::new());
            for ends in starts[first..].windows(2).take(PLACES_PER_TASK) {
                let fan = &corners[ends[0] as usize..ends[1] as usize];
                let facet = |member: usize| &facets[fan[member] as usize / 3];
                spokes.clear();
                pieces.clear();
                for (member, &corner) in fan.iter().enumerate() {
                    let (face, corner) = (&self.faces[corner as usize / 3], corner as usize);
                    for end in [face[(corner + 1) % 3], face[(corner + 2) % 3]] {
                        spokes.push(u64::from(place_of(end)) << 32 | member as u64);
                    }
                    pieces.push(Piece { leader: member, sum: DVec3::ZERO, made: None });
                }
                spokes.sort_unstable();
                for pair in spokes.windows(2).filter(|pair| pair[0] >> 32 == pair[1] >> 32) {
                    let (a, b) = (pair[0] as u32 as usize, pair[1] as u32 as usize);
                    if facet(a).normal.dot(facet(b).normal).min(1.0) > least_cosine {
                        let (a, b) = (leader(&mut pieces, a), leader(&mut pieces, b));
                        pieces[a].leader = b;
                    }
                }
                for (member, &corner) in fan.iter().enumerate() {
                    let leader = leader(&mut pieces, member);
                    pieces[leader].sum += facet(member).weighed_normal(corner as usize % 3);
                }
                for (member, &corner) in fan.iter().enumerate() {
                    let (leader, own) = (leader(&mut pieces, member), named[corner as usize]);
                    let piece = &mut pieces[leader];
                    let made = piece.made.filter(|&(from, _)| from == own).unwrap_or_else(|| {
                        vertices.push(Vertex { normal: piece.sum.normalize_or_zero(), ..self.vertices[own as usize] });
                        (own, vertices.len() as u32 - 1)
                    });
                    piece.made = Some(made);
                    renamed.push(made.1);
                }
            }
            (vertices, renamed)
        });

        let (tasks, mut corners): (Vec<_>, _) = (tasks.collect(), corners.iter());
        let count = tasks.iter().map(|(vertices, _)| vertices.len()).sum();
        let mut mesh = Self { vertices: Vec::with_capacity(count), faces: vec![[0; 3]; self.faces.len()] };
        for (vertices, renamed) in tasks {
            for (vertex, &corner) in renamed.into_iter().zip(&mut corners) {
                mesh.faces.as_flattened_mut()[corner as usize] = mesh.vertices.len() as u32 + vertex;
            }
            mesh.vertices.extend(vertices);
        }
        mesh
    }
}

/// A corner of a fan. The last two fields count only in the leader of each piece.
struct Piece {
    leader: usize,
    sum: DVec3,
    /// The latest vertex that it has copied, and the copy.
    made: Option<(u32, u32)>,
}

fn leader(pieces: &mut [Piece], mut member: usize) -> usize {
    while pieces[member].leader != member {
        pieces[member].leader = pieces[pieces[member].leader].leader;
        member = pieces[member].leader;
    }
    member
}

/// A counting sort. It gives where each place's corners start, with the end of the last, and the corners.
fn sorted_by_place(places: impl ExactSizeIterator<Item = u32> + Clone, count: usize) -> (Vec<u32>, Vec<u32>) {
    let (mut starts, mut corners) = (vec![0; count + 2], vec![0; places.len()]);
    places.clone().for_each(|place| starts[place as usize + 2] += 1);
    (1..starts.len()).for_each(|place| starts[place] += starts[place - 1]);
    for (place, corner) in places.zip(0..) {
        let next = &mut starts[place as usize + 1];
        corners[*next as usize] = corner;
        *next += 1;
    }
    starts.pop();
    (starts, corners)
}
