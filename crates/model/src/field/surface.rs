//! The mesh of a field's surface, by marching tetrahedra on a body-centred cubic lattice.
//!
//! A point that is very near the surface is moved on to it, which spares the mesh its thinnest triangles. The rule for
//! that and its constants are those of Emmett Lalish's Manifold, which Flitter uses, so that shapes have the same facets.

use std::sync::LazyLock;

use fragloom_base::Result;
use glam::{DVec3, IVec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::lattice::{BRICK, Brick, index_of, offset_of};
use super::{BATCH, Distances, Field, Lattice};
use crate::{MAX_TRIANGLES, Mesh, Vertex, too_large};

/// The edges that a point owns. The other seven that meet at it run the opposite ways.
const EDGES: [IVec3; 7] = [
    IVec3::new(1, 1, 1),
    IVec3::new(2, 0, 0),
    IVec3::new(0, 2, 0),
    IVec3::new(0, 0, 2),
    IVec3::new(-1, 1, 1),
    IVec3::new(1, -1, 1),
    IVec3::new(1, 1, -1),
];
/// The other edges, in order round the first. Each two of these make a tetrahedron with it.
const RING: [usize; 7] = [1, 6, 2, 4, 3, 5, 1];
/// Stands for a point itself, among the ends of its edges.
const SELF: usize = EDGES.len();
/// A point moves along an edge whose far end is over this many times as far from the surface.
const FAR_END: f64 = 3.0;
/// It stays if more of the lines through it cross the surface on both sides, as in a thin sheet.
const MOST_CROSSED_TWICE: u32 = 3;
const BRICKS_PER_TASK: usize = 16;

/// A point, as one of the 27 bricks round another point, and an index there.
type Address = (u8, u8);

struct Tables {
    /// For each point of a brick, the far ends of its own edges and of their opposites.
    ends: [[[Address; 7]; 2]; BATCH],
    /// For each tetrahedron of the ring, and each set of its corners that is inside, the edges that have vertices.
    /// They go anticlockwise as seen from outside. Each is its owner, its other end, and its number in `EDGES`.
    polygons: [[Vec<[usize; 3]>; 16]; 6],
}

static TABLES: LazyLock<Tables> = LazyLock::new(|| {
    let address = |point: IVec3| {
        let (brick, offset) = (point.div_euclid(IVec3::splat(BRICK)), point.rem_euclid(IVec3::splat(BRICK)));
        ((brick + 1).dot(IVec3::new(1, 3, 9)) as u8, index_of(offset) as u8)
    };
    Tables {
        ends: std::array::from_fn(|index| [1, -1].map(|way| EDGES.map(|edge| address(offset_of(index) + edge * way)))),
        polygons: std::array::from_fn(|place| std::array::from_fn(|inside| polygon(corners(place), inside))),
    }
});

fn corners(tetrahedron: usize) -> [usize; 4] {
    [0, SELF, RING[tetrahedron], RING[tetrahedron + 1]]
}

fn polygon(corners: [usize; 4], inside: usize) -> Vec<[usize; 3]> {
    let place = |end: usize| EDGES.get(end).copied().unwrap_or_default();
    let side =
        |is_inside: bool| (0..4).filter(move |bit| (inside >> bit & 1 == 1) == is_inside).map(|bit| corners[bit]);
    let mut crossed: Vec<_> = side(true).flat_map(|a| side(false).map(move |b| [a, b])).collect();
    if crossed.len() == 4 {
        crossed.swap(2, 3);
    }
    if let [a, b, c, ..] = crossed.iter().map(|&[a, b]| place(a) + place(b)).collect::<Vec<_>>()[..]
        && (b - a).cross(c - a).dot(place(crossed[0][1]) - place(crossed[0][0])) < 0
    {
        crossed.reverse();
    }
    // Four sides are split from the first vertex.
    let with_self = |other: usize| crossed.iter().position(|ends| ends.contains(&SELF) && ends.contains(&other));
    let first = with_self(corners[2]).or(with_self(corners[0])).unwrap_or(0);
    crossed.rotate_left(first);
    let owned = |[a, b]: [usize; 2]| Some([a, b, EDGES.iter().position(|&edge| edge == place(b) - place(a))?]);
    crossed.into_iter().filter_map(|[a, b]| owned([a, b]).or(owned([b, a]))).collect()
}

#[derive(Clone, Copy, Default)]
struct Point {
    /// A bit for each of its own edges that crosses the surface.
    crossings: u8,
    /// If so, it has one vertex for all of its edges. If not, it has one for each crossing.
    is_moved: bool,
    first_vertex: u16,
}

/// A brick's vertices.
struct Patch {
    /// The bricks round it, itself included, where they have been sampled.
    near: [Option<usize>; 27],
    points: [Point; BATCH],
    vertices: Vec<DVec3>,
}

pub(crate) fn surface(field: &Field<'_>, lattice: &Lattice, is_plain: bool) -> Result<Mesh> {
    let bricks = lattice.sample(field, is_plain)?;
    let numbers: FxHashMap<_, _> = bricks.iter().map(|brick| brick.place).zip(0..).collect();
    let patch = |brick: &Brick| {
        let place = |near: i32| brick.place + IVec3::new(near % 3, near / 3 % 3, near / 9) - 1;
        Patch::new(lattice, &bricks, brick, std::array::from_fn(|near| numbers.get(&place(near as i32)).copied()))
    };
    // In rounds, so that a mesh that is far too large is not made in full.
    let (mut patches, mut firsts, mut count) = (Vec::new(), Vec::new(), 0);
    for round in bricks.chunks(1 << 14) {
        patches.par_extend(round.par_iter().with_min_len(BRICKS_PER_TASK).map(patch));
        for patch in &patches[firsts.len()..] {
            firsts.push(count as u32);
            count += patch.vertices.len();
        }
        if count > MAX_TRIANGLES {
            return Err(too_large());
        }
    }
    let faces =
        patches.par_iter().zip(&bricks).with_min_len(BRICKS_PER_TASK).fold(Vec::new, |mut faces, (patch, brick)| {
            patch.add_faces(&brick.depths, &patches, &firsts, &mut faces);
            faces
        });
    let faces = faces.collect::<Vec<_>>().concat();
    if faces.len() > MAX_TRIANGLES {
        return Err(too_large());
    }
    let mut vertices = Vec::with_capacity(count);
    vertices.extend(
        patches.iter().flat_map(|patch| &patch.vertices).map(|&position| Vertex { position, ..Vertex::default() }),
    );
    Ok(Mesh { vertices, faces })
}

impl Patch {
    fn new(lattice: &Lattice, bricks: &[Brick], brick: &Brick, near: [Option<usize>; 27]) -> Self {
        // No edge into a brick that was left out crosses the surface, and no comparison with `nan` holds.
        let depths = near.map(|near| near.map_or(&[f64::NAN; BATCH], |near| &*bricks[near].depths));
        let (mut points, mut vertices) = ([Point::default(); BATCH], Vec::new());
        for (index, (ends, &own)) in TABLES.ends.iter().zip(&*brick.depths).enumerate() {
            let depth = |(near, index): Address| depths[usize::from(near)][usize::from(index) % BATCH];
            let crossings = |ends: &[Address; 7]| {
                let crosses = |end| if own > 0.0 { depth(end) <= 0.0 } else { depth(end) > 0.0 };
                ends.iter().rev().fold(0, |bits, &end| bits << 1 | u8::from(crosses(end)))
            };
            let (forward, backward) = (crossings(&ends[0]), crossings(&ends[1]));
            if forward | backward == 0 {
                continue;
            }
            let here = brick.place * BRICK + offset_of(index);
            let crossing = |(step, far): (IVec3, f64)| {
                lattice.within(lattice.position(here).lerp(lattice.position(here + step), own / (own - far)))
            };
            let along = |edge: usize| match forward >> edge & 1 {
                1 => (EDGES[edge], depth(ends[0][edge])),
                _ => (-EDGES[edge], depth(ends[1][edge])),
            };
            let crossed = |bits: u8| (0..EDGES.len()).filter(move |edge| bits >> edge & 1 == 1).map(along);
            let steepest = crossed(forward | backward).reduce(|a, b| if b.1.abs() > a.1.abs() { b } else { a });
            let may_move = (forward & backward).count_ones() <= MOST_CROSSED_TWICE;
            let moved = steepest.filter(|(_, far)| may_move && far.abs() > FAR_END * own.abs());
            points[index] =
                Point { crossings: forward, is_moved: moved.is_some(), first_vertex: vertices.len() as u16 };
            match moved {
                Some(edge) => vertices.push(crossing(edge)),
                None => vertices.extend(crossed(forward).map(crossing)),
            }
        }
        Self { near, points, vertices }
    }

    /// `firsts` has the number of each patch's first vertex.
    fn add_faces(&self, depths: &Distances, patches: &[Self], firsts: &[u32], faces: &mut Vec<[u32; 3]>) {
        let Tables { ends, polygons } = &*TABLES;
        for (index, own) in self.points.iter().enumerate().filter(|(_, point)| point.crossings != 0) {
            let points: [_; 8] = std::array::from_fn(|end| {
                let (near, index) = ends[index][0].get(end).copied().unwrap_or((13, index as u8));
                let patch = self.near[usize::from(near)]?;
                let point = patches[patch].points[usize::from(index)];
                Some((point, firsts[patch] + u32::from(point.first_vertex)))
            });
            let vertex = |&[owner, other, edge]: &[usize; 3]| match (points[owner]?, points[other]?) {
                ((Point { is_moved: true, .. }, first), _) | (_, (Point { is_moved: true, .. }, first)) => Some(first),
                ((point, first), _) => Some(first + (point.crossings & ((1 << edge) - 1)).count_ones()),
            };
            let inside = if depths[index] > 0.0 { !own.crossings } else { own.crossings };
            for (tetrahedron, polygons) in polygons.iter().enumerate() {
                let case = corners(tetrahedron).iter().rev().fold(0, |bits, corner| bits << 1 | inside >> corner & 1);
                let mut vertices = polygons[usize::from(case)].iter().map_while(vertex);
                let (Some(a), Some(mut b)) = (vertices.next(), vertices.next()) else { continue };
                for c in vertices {
                    if a != b && b != c && c != a {
                        faces.push([a, b, c]);
                    }
                    b = c;
                }
            }
        }
    }
}
