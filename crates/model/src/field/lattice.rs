//! The points at which a field is sampled: the corners and the centres of a box's cells.
//!
//! Their coordinates count half cells, from 1 at the box's least corner. So a point's three are all odd or all even.
//! They are sampled in bricks of four cells a side, and only in those bricks that may be within a cell of the surface.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI64, AtomicUsize};

use fragloom_base::{Diagnostic, Result};
use glam::{DVec3, IVec3};

use super::{BATCH, Distances, Field, Region};

/// A brick's side, in half cells.
pub(super) const BRICK: i32 = 8;
const MAX_CELLS: u64 = 1 << 30;
const MAX_SIDE: f64 = (1 << 16) as f64;
const MAX_SAMPLED_CELLS: usize = 1 << 25;
const CELLS_PER_BRICK: usize = BATCH / 2;
/// Fewer bricks than this are not worth another thread.
const SHARED_FROM: i64 = 16;

#[derive(Clone, Copy, Debug)]
pub struct Lattice {
    pub(crate) minimum: DVec3,
    pub(crate) spacing: DVec3,
    pub(crate) cells: IVec3,
}

pub(super) struct Brick {
    /// Counted in bricks.
    pub place: IVec3,
    /// Above zero inside.
    pub depths: Box<Distances>,
}

/// Where in its brick the point with this index is.
pub(super) const fn offset_of(index: usize) -> IVec3 {
    let (index, odd) = (index as i32, index as i32 / 64);
    IVec3::new(index % 4 * 2 + odd, index / 4 % 4 * 2 + odd, index / 16 % 4 * 2 + odd)
}

pub(super) fn index_of(offset: IVec3) -> usize {
    (offset.x % 2 * 64 + (offset / 2).dot(IVec3::new(1, 4, 16))) as usize
}

impl Lattice {
    /// As many cells as fit along each axis with a side of `resolution` or more.
    pub fn new(minimum: DVec3, maximum: DVec3, resolution: f64) -> Result<Self> {
        let cells = (((maximum - minimum) / resolution + 1.0).floor() - 1.0).max(DVec3::ZERO);
        if cells.max_element() > MAX_SIDE || cells.element_product() > MAX_CELLS as f64 {
            return Err(too_fine(format!("{MAX_CELLS} cells, or {MAX_SIDE} along a side")));
        }
        Ok(Self { minimum, spacing: (maximum - minimum) / cells.max(DVec3::ONE), cells: cells.as_ivec3() })
    }

    pub(super) fn position(&self, point: IVec3) -> DVec3 {
        self.minimum + self.spacing * ((point - 1).as_dvec3() * 0.5)
    }

    /// The nearest place in the box.
    pub(super) fn within(&self, position: DVec3) -> DVec3 {
        position.max(self.minimum).min(self.position(2 * self.cells + 1))
    }

    /// The other points count as outside, so a shape that leaves the box is closed by its wall.
    fn is_clear_of_walls(&self, point: IVec3) -> bool {
        point.min_element() > 1 && point.cmple(2 * self.cells).all()
    }

    /// The bricks that matter, in an order that does not depend on the threads.
    pub(super) fn sample(&self, field: &Field<'_>, is_plain: bool) -> Result<Vec<Brick>> {
        if self.cells.min_element() == 0 {
            return Ok(Vec::new());
        }
        let (all, most) = ((2 * self.cells + 2) / BRICK + 1, MAX_SAMPLED_CELLS / CELLS_PER_BRICK);
        if volume(all) > most as i64 {
            let count = AtomicUsize::new(0);
            let too_many = || too_fine(format!("{MAX_SAMPLED_CELLS} cells that may be near its surface"));
            let on_brick = &|_: &Field<'_>, _| (count.fetch_add(1, Relaxed) < most).then_some(()).ok_or_else(too_many);
            Search { lattice: self, is_plain, on_brick, failed: i64::MAX.into() }.visit(
                field,
                [IVec3::ZERO, all],
                0,
            )?;
        }
        let on_brick = &|field: &Field<'_>, place| self.sample_brick(field, place);
        Search { lattice: self, is_plain, on_brick, failed: i64::MAX.into() }.visit(field, [IVec3::ZERO, all], 0)
    }

    fn sample_brick(&self, field: &Field<'_>, place: IVec3) -> Result<Brick> {
        let point = |index: usize| place * BRICK + offset_of(index);
        let (mut points, mut depths) = ([[0.0; BATCH]; 3], Box::new([0.0; BATCH]));
        for index in 0..BATCH {
            let [x, y, z] = &mut points;
            [x[index], y[index], z[index]] = self.position(point(index)).to_array();
        }
        field.sample(&points, &mut depths)?;
        let is_clear = self.is_clear_of_walls(point(0)) && self.is_clear_of_walls(point(BATCH - 1));
        for (index, depth) in depths.iter_mut().enumerate() {
            *depth = if is_clear || self.is_clear_of_walls(point(index)) { -*depth } else { (-*depth).min(0.0) };
        }
        Ok(Brick { place, depths })
    }
}

/// A walk of the bricks that may be near the surface.
struct Search<'a, T> {
    lattice: &'a Lattice,
    is_plain: bool,
    on_brick: &'a (dyn Fn(&Field<'_>, IVec3) -> Result<T> + Sync),
    /// The number of the earliest brick that has failed. Only those before it can still change the outcome.
    failed: AtomicI64,
}

impl<T: Send> Search<'_, T> {
    /// Halves a box of bricks until it is one, or until the field is sure to have one sign for a cell all round it.
    /// `number` counts the bricks before it.
    fn visit(&self, field: &Field<'_>, [first, end]: [IVec3; 2], number: i64) -> Result<Vec<T>> {
        let lattice = self.lattice;
        let (low, high) = ((first * BRICK - 2).max(IVec3::ZERO), (end * BRICK + 1).min(2 * lattice.cells + 2));
        let (from, to) = (lattice.position(low), lattice.position(high));
        // A little more, for rounding.
        let region = Region { centre: from.midpoint(to), reach: (to - from) * 0.500001 };
        let ([least, most], field) =
            if self.is_plain { ([f64::NAN; 2], field.clone()) } else { field.narrowed(region) };
        let is_within = most < 0.0 && lattice.is_clear_of_walls(low) && lattice.is_clear_of_walls(high);
        if least >= 0.0 || is_within || self.failed.load(Relaxed) < number {
            return Ok(Vec::new());
        }
        let size = end - first;
        if size == IVec3::ONE {
            return Ok(vec![
                (self.on_brick)(&field, first).inspect_err(|_| _ = self.failed.fetch_min(number, Relaxed))?,
            ]);
        }
        let (axis, mut first_end, mut second) = (size.max_position(), end, first);
        first_end[axis] = first[axis] + size[axis] / 2;
        second[axis] = first_end[axis];
        let before = || self.visit(&field, [first, first_end], number);
        let after = || self.visit(&field, [second, end], number + volume(first_end - first));
        let (found, more) = if volume(size) < SHARED_FROM { (before(), after()) } else { rayon::join(before, after) };
        Ok(found?.into_iter().chain(more?).collect())
    }
}

fn volume(size: IVec3) -> i64 {
    size.as_i64vec3().element_product()
}

fn too_fine(limit: String) -> Diagnostic {
    Diagnostic::error(format!("this field has more than the limit of {limit}")).hint("give it a larger `resolution`")
}
