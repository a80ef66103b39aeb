//! A k-d tree that finds which particles are near each other.
//!
//! Unlike a grid, it suits any number of dimensions, radii that differ widely, and particles that have flown far off.

/// The particles in each leaf, but the last.
pub(crate) const LEAF: usize = 8;
/// Fewer particles than this are not worth another thread.
const SHARED_FROM: usize = 2048;

pub(crate) struct Tree {
    dimensions: usize,
    leaves: usize,
    /// The least and the greatest coordinate on each axis, for each node. A node is followed by its first half.
    bounds: Vec<[f64; 2]>,
}

/// A particle's index, beside room for the coordinate that it is being sorted by.
pub(crate) type Member = (usize, f64);

impl Tree {
    /// Puts `members`, of which there are some, in the order of the leaves. `ball` gives a centre and a radius.
    pub fn new<'a>(
        members: &mut [Member],
        dimensions: usize,
        ball: &(impl Fn(usize) -> (&'a [f64], f64) + Sync),
    ) -> Self {
        let leaves = members.len().div_ceil(LEAF);
        let mut bounds = vec![[f64::INFINITY, f64::NEG_INFINITY]; (2 * leaves - 1) * dimensions];
        split(members, &mut bounds, dimensions, ball);
        Self { dimensions, leaves, bounds }
    }

    /// Replaces `found` with the leaves that come within `range` of one, which is among them.
    pub fn find_near(&self, leaf: usize, range: f64, found: &mut Vec<usize>) {
        let (mut node, mut leaves, mut place) = (0, self.leaves, leaf);
        while leaves > 1 {
            let half = leaves / 2;
            (node, leaves, place) =
                if place < half { (node + 1, half, place) } else { (node + 2 * half, leaves - half, place - half) };
        }
        found.clear();
        self.search(self.bounds_of(node), range * range, 0, 0..self.leaves, found);
    }

    fn bounds_of(&self, node: usize) -> &[[f64; 2]] {
        &self.bounds[node * self.dimensions..][..self.dimensions]
    }

    fn search(
        &self,
        own: &[[f64; 2]],
        squared_range: f64,
        mut node: usize,
        mut leaves: std::ops::Range<usize>,
        found: &mut Vec<usize>,
    ) {
        let squared_gap = |(a, b): (&[f64; 2], &[f64; 2])| greater(greater(a[0] - b[1], b[0] - a[1]), 0.0).powi(2);
        while own.iter().zip(self.bounds_of(node)).map(squared_gap).sum::<f64>() <= squared_range {
            let half = leaves.len() / 2;
            if half == 0 {
                return found.push(leaves.start);
            }
            self.search(own, squared_range, node + 1, leaves.start..leaves.start + half, found);
            (node, leaves.start) = (node + 2 * half, leaves.start + half);
        }
    }
}

/// [`f64::max`] in one instruction. It gives `b` if either is not a number.
#[inline(always)]
pub(crate) fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

fn split<'a>(
    members: &mut [Member],
    bounds: &mut [[f64; 2]],
    dimensions: usize,
    ball: &(impl Fn(usize) -> (&'a [f64], f64) + Sync),
) {
    let (own, below) = bounds.split_at_mut(dimensions);
    for (centre, radius) in members.iter().map(|member| ball(member.0)) {
        for ([low, high], at) in own.iter_mut().zip(centre) {
            (*low, *high) = (-greater(radius - at, -*low), greater(at + radius, *high));
        }
    }
    let half = members.len().div_ceil(LEAF) / 2;
    if half == 0 {
        return;
    }
    let width = |axis: &usize| own[*axis][1] - own[*axis][0];
    let widest = (0..dimensions).max_by(|a, b| width(a).total_cmp(&width(b))).unwrap_or_default();
    members.iter_mut().for_each(|member| member.1 = ball(member.0).0[widest]);
    members.select_nth_unstable_by(half * LEAF, |a, b| a.1.total_cmp(&b.1));

    let is_shared = members.len() >= SHARED_FROM;
    let (first, second) = members.split_at_mut(half * LEAF);
    let (first_bounds, second_bounds) = below.split_at_mut((2 * half - 1) * dimensions);
    let mut first = || split(first, first_bounds, dimensions, ball);
    let mut second = || split(second, second_bounds, dimensions, ball);
    if is_shared {
        rayon::join(first, second);
    } else {
        first();
        second();
    }
}
