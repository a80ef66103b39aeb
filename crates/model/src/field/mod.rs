//! Signed distance fields, which are below zero inside a shape, and the meshes of their surfaces.

mod lattice;
mod nearest;
mod surface;

use std::f64::consts::SQRT_2;

use fragloom_base::{Result, deeper};
use glam::{DAffine3, DMat3, DVec3, DVec4};

use crate::{Blend, Form, Operation, Part, Primitive, Workshop, cofactor};
pub use lattice::Lattice;
pub(crate) use nearest::Nearest;
pub(crate) use surface::surface;

/// How many points are sampled together.
const BATCH: usize = 128;
/// Stands for a distance that is unknown or endless. Its square is still finite.
const FAR: f64 = 1e100;

type Distances = [f64; BATCH];
/// All of x, then of y, then of z.
type Points = [[f64; BATCH]; 3];

/// A distance that a user's code gives. A point for which it gives `nan` is outside.
pub trait Formula: std::fmt::Debug + Send + Sync {
    fn sample(&self, points: &[[f64; 3]], distances: &mut [f64]) -> Result<()>;

    /// The least and the most that it can give within these ranges of x, y and z, if that is known.
    fn bounds(&self, region: [[f64; 2]; 3]) -> Option<[f64; 2]>;
}

/// A box, by its middle and half of its size.
#[derive(Clone, Copy)]
struct Region {
    centre: DVec3,
    reach: DVec3,
}

/// As in Flitter, transforms apply to the leaves, so the size of a blend is in the coordinates of the whole field.
#[derive(Clone)]
pub(crate) enum Field<'a> {
    Leaf(Leaf<'a>),
    /// The height above a plane.
    Plane(DVec4),
    /// Each part times its sign, united in order, times the sign of the whole. So it serves for every operation.
    United(f64, Blend, Vec<(f64, Self)>),
    /// Each part times its weight, added up.
    Sum(Vec<(f64, Self)>),
}

#[derive(Clone)]
pub(crate) struct Leaf<'a> {
    source: Source<'a>,
    to_own: DAffine3,
    /// From its own distances to the field's.
    scale: f64,
}

#[derive(Clone, Copy)]
enum Source<'a> {
    Primitive(Primitive),
    Mesh(&'a Nearest),
    Formula(&'a dyn Formula),
}

impl<'a> Field<'a> {
    const NOTHING: Self = Self::Plane(DVec4::new(0.0, 0.0, 0.0, FAR));

    pub fn of(part: &'a Part, outer: DAffine3, workshop: &Workshop) -> Result<Self> {
        let transform = outer * part.transform;
        let DMat3 { x_axis, y_axis, z_axis } = transform.matrix3;
        let determinant = transform.matrix3.determinant();
        if !determinant.is_normal() {
            return Ok(Self::NOTHING);
        }
        let scale = x_axis.length().min(y_axis.length()).min(z_axis.length());
        let leaf = |source| Self::Leaf(Leaf { source, to_own: transform.inverse(), scale });
        let inner = |factor: f64, part| Ok((factor, deeper(|| Self::of(part, transform, workshop))?));
        Ok(match &part.shape.form {
            Form::Primitive(primitive) => leaf(Source::Primitive(*primitive)),
            Form::Mesh(..) => leaf(Source::Mesh(part.shape.nearest(workshop)?)),
            Form::Function(_, formula) => leaf(Source::Formula(&**formula)),
            Form::Surface(part, _) => inner(1.0, part)?.1,
            Form::Mixed(parts) => {
                Self::Sum(parts.iter().map(|(part, weight)| inner(*weight, part)).collect::<Result<_>>()?)
            }
            Form::Joined(operation, blend, parts) => {
                let (first, others) = match operation {
                    Operation::Union => (1.0, 1.0),
                    Operation::Intersection => (-1.0, -1.0),
                    Operation::Difference => (-1.0, 1.0),
                };
                let signs = std::iter::once(first).chain(std::iter::repeat(others));
                Self::United(
                    first,
                    *blend,
                    signs.zip(parts).map(|(sign, part)| inner(sign, part)).collect::<Result<_>>()?,
                )
            }
            Form::Trimmed { part, origin, normal, blend } => {
                let normal = (cofactor(transform.matrix3) * *normal).normalize_or_zero() * determinant.signum();
                let plane = Self::Plane(normal.extend(-normal.dot(transform.transform_point3(*origin))));
                Self::United(-1.0, *blend, vec![inner(-1.0, part)?, (-1.0, plane)])
            }
        })
    }

    fn sample(&self, points: &Points, distances: &mut Distances) -> Result<()> {
        let mut each = |parts: &[(f64, Self)], add: &dyn Fn(&mut Distances, f64, &Distances)| -> Result<()> {
            let mut own = [0.0; BATCH];
            for (index, (factor, part)) in parts.iter().enumerate() {
                deeper(|| part.sample(points, &mut own))?;
                if index == 0 { *distances = own.map(|own| factor * own) } else { add(distances, *factor, &own) }
            }
            Ok(())
        };
        match self {
            Self::Leaf(leaf) => leaf.sample(points, distances)?,
            Self::Plane(plane) => fill(distances, |at| plane.dot(point(points, at).extend(1.0))),
            Self::Sum(parts) => each(parts, &|sums, weight, own| combine(sums, own, |sum, own| sum + weight * own))?,
            Self::United(whole, blend, parts) => {
                each(parts, &|united, sign, own| combine(united, own, |united, own| blend.unite(united, sign * own)))?;
                distances.iter_mut().for_each(|distance| *distance *= whole);
            }
        }
        Ok(())
    }

    /// The least and the most that it can be in a region, and the field without the parts that make no difference there.
    fn narrowed(&self, region: Region) -> ([f64; 2], Self) {
        let times = |factor: f64, [low, high]: [f64; 2]| {
            if factor < 0.0 { [high, low] } else { [low, high] }.map(|end| factor * end)
        };
        let narrowed = |(factor, part): &(f64, Self)| {
            let (bounds, part) = deeper(|| part.narrowed(region));
            (times(*factor, bounds), (*factor, part))
        };
        match self {
            Self::Leaf(leaf) => (leaf.bounds(region), self.clone()),
            Self::Plane(plane) => {
                (round(plane.dot(region.centre.extend(1.0)), plane.truncate().abs().dot(region.reach)), self.clone())
            }
            Self::Sum(parts) => {
                let (bounds, parts): (Vec<[f64; 2]>, _) = parts.iter().map(narrowed).unzip();
                ([0, 1].map(|end| bounds.iter().map(|bounds| bounds[end]).sum()), Self::Sum(parts))
            }
            Self::United(whole, blend, parts) => {
                let (mut united, mut kept) = ([FAR; 2], Vec::new());
                for (own, part) in parts.iter().map(narrowed) {
                    if kept.is_empty() || united[0] >= blend.reach(own[1]) {
                        kept.clear();
                        united = own;
                    } else if own[0] >= blend.reach(united[1]) {
                        continue;
                    } else {
                        united = [0, 1].map(|end| blend.unite(united[end], own[end]));
                    }
                    kept.push(part);
                }
                (times(*whole, united), Self::United(*whole, *blend, kept))
            }
        }
    }
}

impl Leaf<'_> {
    fn sample(&self, points: &Points, distances: &mut Distances) -> Result<()> {
        let own = |at: usize| self.to_own.transform_point3(point(points, at));
        match self.source {
            Source::Primitive(primitive) => fill(distances, |at| self.scale * primitive.distance(own(at))),
            Source::Mesh(mesh) => fill(distances, |at| self.scale * mesh.distance(own(at))),
            Source::Formula(formula) => {
                formula.sample(&std::array::from_fn::<_, BATCH, _>(|at| own(at).to_array()), distances)?;
                distances.iter_mut().for_each(|distance| *distance = finite(self.scale * *distance));
            }
        }
        Ok(())
    }

    fn bounds(&self, Region { centre, reach }: Region) -> [f64; 2] {
        let (centre, axes) = (self.to_own.transform_point3(centre), self.to_own.matrix3 * DMat3::from_diagonal(reach));
        let corners = [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)].map(|(y, z)| axes * DVec3::new(1.0, y, z));
        let radius = corners.into_iter().map(DVec3::length_squared).fold(0.0, f64::max).sqrt();
        let own = match self.source {
            // Flitter's cone is steeper than a true distance.
            Source::Primitive(cone @ Primitive::Cone(_)) => round(cone.distance(centre), SQRT_2 * radius),
            Source::Primitive(primitive) => round(primitive.distance(centre), radius),
            Source::Mesh(mesh) => round(mesh.distance(centre), radius),
            Source::Formula(formula) => {
                let reach = axes.abs() * DVec3::ONE;
                formula.bounds([0, 1, 2].map(|axis| round(centre[axis], reach[axis]))).unwrap_or([-f64::MAX, f64::MAX])
            }
        };
        own.map(|end| finite(self.scale * end))
    }
}

fn finite(distance: f64) -> f64 {
    if distance.is_nan() { FAR } else { distance.clamp(-FAR, FAR) }
}

fn round(middle: f64, radius: f64) -> [f64; 2] {
    [middle - radius, middle + radius]
}

#[inline(always)]
fn point([x, y, z]: &Points, at: usize) -> DVec3 {
    DVec3::new(x[at], y[at], z[at])
}

#[inline(always)]
fn fill(distances: &mut Distances, distance: impl Fn(usize) -> f64) {
    for (at, place) in distances.iter_mut().enumerate() {
        *place = distance(at);
    }
}

#[inline(always)]
fn combine(distances: &mut Distances, others: &Distances, combine: impl Fn(f64, f64) -> f64) {
    for (distance, other) in distances.iter_mut().zip(others) {
        *distance = combine(*distance, *other);
    }
}
