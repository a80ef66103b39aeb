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

impl Tree {
    /// Each ball, of which there are some, is its coordinates and then its radius. It gives their order in the leaves.
    pub fn new(balls: &[f64], dimensions: usize) -> (Self, impl Iterator<Item = usize> + use<>) {
        let mut members: Vec<_> = (0..(balls.len() / (dimensions + 1)) as u64).collect();
        let leaves = members.len().div_ceil(LEAF);
        let mut bounds = vec![[f64::INFINITY, f64::NEG_INFINITY]; (2 * leaves - 1) * dimensions];
        split(&mut members, &mut bounds, balls, dimensions);
        (Self { dimensions, leaves, bounds }, members.into_iter().map(|member| member as u32 as usize))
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
fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// As [`greater`], for [`f64::min`].
#[inline(always)]
fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

/// Sorts `members` into leaves, and fills in the bounds of their nodes. A member is the number of a ball, under the bits
/// that it is being sorted by.
fn split(members: &mut [u64], bounds: &mut [[f64; 2]], balls: &[f64], dimensions: usize) {
    let ball = |member: u64| &balls[member as u32 as usize * (dimensions + 1)..][..=dimensions];
    let (own, below) = bounds.split_at_mut(dimensions);
    let enclose = |own: &mut [[f64; 2]], ball: &[f64], radius: f64| {
        for ([low, high], at) in own.iter_mut().zip(ball) {
            (*low, *high) = (lesser(at - radius, *low), greater(at + radius, *high));
        }
    };
    let half = members.len().div_ceil(LEAF) / 2;
    if half == 0 {
        return members.iter().for_each(|&member| enclose(own, ball(member), ball(member)[dimensions]));
    }
    // A few members show well enough which way they are spread.
    members.iter().step_by(members.len().div_ceil(2 * LEAF)).for_each(|&member| enclose(own, ball(member), 0.0));
    let width = |axis: &usize| own[*axis][1] - own[*axis][0];
    let widest = (0..dimensions).max_by(|a, b| width(a).total_cmp(&width(b))).unwrap_or_default();
    let start = ball(members[members.len() / 2])[widest];
    for member in members.iter_mut() {
        let bits = ((ball(*member)[widest] - start) as f32).to_bits();
        let in_order = bits ^ ((bits as i32 >> 31) as u32 | 1 << 31);
        *member = u64::from(in_order) << 32 | u64::from(*member as u32);
    }
    members.select_nth_unstable(half * LEAF);

    let is_shared = members.len() >= SHARED_FROM;
    let (first, second) = members.split_at_mut(half * LEAF);
    let (first_bounds, second_bounds) = below.split_at_mut((2 * half - 1) * dimensions);
    if is_shared {
        rayon::join(
            || split(first, first_bounds, balls, dimensions),
            || split(second, second_bounds, balls, dimensions),
        );
    } else {
        split(first, first_bounds, balls, dimensions);
        split(second, second_bounds, balls, dimensions);
    }
    for (own, (a, b)) in own.iter_mut().zip(first_bounds.iter().zip(second_bounds)) {
        *own = [lesser(a[0], b[0]), greater(a[1], b[1])];
    }
}
