//! Kurt Spencer's OpenSimplex noise in two to four dimensions, which is what Flitter computes.
//!
//! A point is skewed into a unit hypercube. Planes on which the coordinates add up to a whole number cut that cube into
//! slices. The noise is a sum over the corners of the point's slice, and over a few more lattice points beyond the two
//! nearest corners. The upper slices mirror the lower ones. A corner is a mask with a bit for each axis.

use std::hint::select_unpredictable;

use multiversion::multiversion;

use crate::number::{floor, low_byte};

pub(super) type Permutation = [u8; 256];

/// How many points are worked on at a time.
pub(super) const BATCH: usize = 32;
/// How many regions have their gradients kept. The next point, and the next frame, are mostly in the same ones.
const KEPT: usize = 1 << 13;

/// Into the lattice, out of it, and what the sum is divided by, for two, three and four dimensions.
const SKEWS: [[f64; 3]; 3] = [
    [-0.211324865405187, 0.366025403784439, 47.0],
    [-1.0 / 6.0, 1.0 / 3.0, 103.0],
    [-0.138196601125011, 0.309016994374947, 30.0],
];

/// The gradient for each hash, with a signed byte for each axis. Each is long on one axis and short on the rest, with
/// every choice of signs.
const fn gradients<const N: usize>() -> [u32; 256] {
    let (long, short, reversed): (i8, i8, _) = [(5, 2, 0), (11, 4, 1), (3, 1, 0)][N - 2];
    let mut table = [0; 256];
    let mut entry = 0;
    while entry < 256 * N {
        let (hash, axis) = (entry / N, entry % N);
        let index = [hash % 8, hash % 24, hash / 4][N - 2];
        let size = if axis == index % N { long } else { short };
        let slope = if ((index / N) ^ reversed) >> axis & 1 == 0 { size } else { -size };
        table[hash] |= (slope as u8 as u32) << (8 * axis);
        entry += 1;
    }
    table
}

/// A choice of corner with no branch, so that several points can take it at once.
#[inline(always)]
fn either(condition: bool, a: (usize, f64), b: (usize, f64)) -> (usize, f64) {
    (select_unpredictable(condition, a.0, b.0), select_unpredictable(condition, a.1, b.1))
}

/// The two best corners so far, with their scores. Ties go to the earlier.
struct Nearest([(usize, f64); 2]);

impl Nearest {
    #[inline(always)]
    fn among(corners: &[(usize, f64)]) -> Self {
        let (mut first, mut second) = (corners[0], corners[1]);
        for &corner in &corners[2..] {
            let first_leads = first.1 >= second.1;
            let [over_first, over_second] = [!first_leads & (corner.1 > first.1), first_leads & (corner.1 > second.1)];
            (first, second) = (either(over_first, corner, first), either(over_second, corner, second));
        }
        Self([first, second])
    }
}

/// A part of the cube, throughout which the same lattice points count.
#[derive(Clone, Copy)]
struct Region {
    /// Whether corners are counted back from the far one.
    mirrored: bool,
    /// The two nearest corners in a middle slice. In a tip, the corner that it leans towards, and zero.
    corners: [usize; 2],
}

impl Region {
    #[inline(always)]
    fn of<const N: usize>(inside: [f64; N]) -> Self {
        let height: f64 = inside.iter().sum();
        let far_tip = height > 1.0 && height >= (N - 1) as f64;
        let mirrored = far_tip || (N == 4 && height > 2.0);
        // In the mirror, nearer is lower.
        let (sign, all) = (if mirrored { -1.0 } else { 1.0 }, (1 << N) - 1);
        let single = |axis: usize, lift: f64| (1 << axis, sign * (lift + inside[axis]));
        if N == 2 || height <= 1.0 || far_tip {
            let Nearest([a, b]) = Nearest::among(&std::array::from_fn::<_, N, _>(|axis| single(axis, 0.0)));
            let origin_score = if mirrored { height - N as f64 } else { 1.0 - height };
            let (nearer, lesser) = if b.1 > a.1 { (b.0, a.1) } else { (a.0, b.1) };
            return Self { mirrored, corners: [if origin_score > lesser { nearer } else { a.0 | b.0 }, 0] };
        }
        let Nearest([a, b]) = if N == 3 {
            let side = |i: usize, j: usize| {
                let (pair, lean) = (1 << i | 1 << j, inside[i] + inside[j] - 1.0);
                (if lean > 0.0 { pair } else { all ^ pair }, lean.abs())
            };
            Nearest::among(&[side(0, 2), side(0, 1), side(1, 2)])
        } else {
            let pair = |i: usize, j: usize| (1 << i | 1 << j, sign * (inside[i] + inside[j]));
            let better = |a: (usize, f64), b: (usize, f64)| either(a.1 > b.1, a, b);
            let lift = if mirrored { 3.0 } else { 2.0 } - height;
            Nearest::among(&[
                better(pair(0, 1), pair(2, 3)),
                better(pair(0, 2), pair(1, 3)),
                better(pair(0, 3), pair(1, 2)),
                single(0, lift),
                single(1, lift),
                single(2, lift),
                single(3, lift),
            ])
        };
        Self { mirrored, corners: [a.0, b.0] }
    }

    fn number<const N: usize>(self) -> usize {
        (usize::from(self.mirrored) << N | self.corners[0]) << N | self.corners[1]
    }

    fn numbered<const N: usize>(number: usize) -> Self {
        Self { mirrored: number >> (2 * N) == 1, corners: [number >> N, number].map(|bits| bits % (1 << N)) }
    }
}

/// The lattice points that count in a region, of which there are at most `POINTS`.
#[derive(Clone)]
struct Stencil<const N: usize, const POINTS: usize> {
    mirrored: bool,
    count: usize,
    /// From the origin to each, in the lattice.
    steps: [[i8; N]; POINTS],
    /// The same in space, an axis at a time.
    places: [[f64; POINTS]; N],
}

impl<const N: usize, const POINTS: usize> Stencil<N, POINTS> {
    const GRADIENTS: &'static [u32; 256] = &gradients::<N>();
    /// The place of a point that the region lacks: too far away to count.
    const NOWHERE: f64 = 100.0;

    #[cold]
    fn of(Region { mirrored, corners }: Region) -> Box<Self> {
        let places = [[Self::NOWHERE; POINTS]; N];
        let mut stencil = Box::new(Self { mirrored, count: 0, steps: [[0; N]; POINTS], places });
        (0..N).for_each(|axis| stencil.add(1 << axis, 0, 0));
        match corners {
            [corner, 0] => stencil.add_tip(corner),
            [a, b] => stencil.add_middle(a, b),
        }
        stencil
    }

    #[inline(always)]
    fn find_gradients(&self, permutation: &Permutation, cube: [u8; 8], gradients: &mut [u32; POINTS]) {
        for (gradient, step) in gradients.iter_mut().zip(&self.steps) {
            let hash = (0..N).fold(0u8, |hash, axis| {
                permutation[usize::from(hash.wrapping_add(cube[axis].wrapping_add_signed(step[axis])))]
            });
            *gradient = Self::GRADIENTS[usize::from(hash)];
        }
    }

    /// What each lattice point adds to the noise at `offset` from the origin.
    #[inline(always)]
    fn weigh(&self, offset: [f64; N], gradients: &[u32; POINTS], terms: &mut [f64; POINTS]) {
        let (mut falloffs, mut slopes) = ([2.0; POINTS], [0.0; POINTS]);
        for (axis, offset) in offset.into_iter().enumerate() {
            for index in 0..POINTS {
                let apart = offset - self.places[axis][index];
                falloffs[index] -= apart * apart;
                slopes[index] += apart * f64::from((gradients[index] << (24 - 8 * axis)) as i32 >> 24);
            }
        }
        *terms = std::array::from_fn(|index| {
            let falloff = if falloffs[index] > 0.0 { falloffs[index] } else { 0.0 };
            (falloff * falloff) * (falloff * falloff) * slopes[index]
        });
    }

    /// Adds the lattice point at `plus + also - minus`.
    fn add(&mut self, plus: usize, also: usize, minus: usize) {
        let step: [i8; N] = std::array::from_fn(|axis| {
            let bit = |mask: usize| (mask >> axis & 1) as i8;
            let step = bit(plus) + bit(also) - bit(minus);
            if self.mirrored { 1 - step } else { step }
        });
        let unskew = f64::from(step.iter().sum::<i8>()) * SKEWS[N - 2][1];
        for (places, step) in self.places.iter_mut().zip(step) {
            places[self.count] = f64::from(step) + unskew;
        }
        self.steps[self.count] = step;
        self.count += 1;
    }

    /// Adds the points one step back from `corner` along each axis that it is not on.
    fn add_rim(&mut self, corner: usize) {
        (0..N).map(|axis| 1 << axis).filter(|axis| corner & axis == 0).for_each(|axis| self.add(corner, 0, axis));
    }

    /// The slice that touches the origin, on the side of a corner on one axis or two.
    fn add_tip(&mut self, corner: usize) {
        self.add(0, 0, 0);
        if !corner.is_power_of_two() {
            self.add(corner, 0, 0);
        }
        self.add_rim(corner);
    }

    /// The slice between the corners on one axis and those on two.
    fn add_middle(&mut self, a: usize, b: usize) {
        (0..(1usize << N) - 1).filter(|corner| corner.count_ones() == 2).for_each(|corner| self.add(corner, 0, 0));
        let (single, double) = if a.is_power_of_two() { (a, b) } else { (b, a) };
        if double.is_power_of_two() {
            self.add(0, 0, 0);
            self.add_rim(a | b);
        } else if single.is_power_of_two() {
            self.add(single, single, 0);
            self.add_rim(double);
        } else {
            self.add(a | b, 0, 0);
            self.add(a & b, a & b, 0);
            self.add_rim(a | b);
        }
    }
}

/// Where a point is from the origin of its cube, and a key: a byte for each axis of that origin, as the lattice repeats
/// with the permutation, and above them the number of the region.
#[inline(always)]
fn locate<const N: usize>(point: [f64; N]) -> ([f64; N], u64) {
    let [skew, unskew, _] = SKEWS[N - 2];
    let shift = point.iter().sum::<f64>() * skew;
    let origin: [f64; N] = std::array::from_fn(|axis| floor(point[axis] + shift));
    let region = Region::of::<N>(std::array::from_fn(|axis| point[axis] + shift - origin[axis]));
    let key = (0..N).rev().fold(region.number::<N>() as u64, |key, axis| key << 8 | low_byte(origin[axis]));
    let back = origin.iter().sum::<f64>() * unskew;
    (std::array::from_fn(|axis| point[axis] - (origin[axis] + back)), key)
}

/// The gradients of a region, for a seed and a key from [`locate`].
#[derive(Clone)]
struct Gradients<const POINTS: usize> {
    owner: [u64; 2],
    packed: [u32; POINTS],
}

/// Noise in `N` dimensions.
#[derive(Default)]
pub(super) struct Sampler<const N: usize, const POINTS: usize> {
    /// By the number of their region, each made on first use.
    stencils: Vec<Option<Box<Stencil<N, POINTS>>>>,
    /// By a hash of their owner.
    kept: Vec<Gradients<POINTS>>,
}

impl<const N: usize, const POINTS: usize> Sampler<N, POINTS> {
    /// `permutation` is that of `seed`.
    #[inline(always)]
    pub fn sample(&mut self, seed: u64, permutation: &Permutation, point: [f64; N]) -> f64 {
        let (offset, key) = locate(point);
        let mut terms = [0.0; POINTS];
        self.find_terms(seed, permutation, offset, key, &mut terms);
        Self::total(&terms)
    }

    #[inline(always)]
    fn find_terms(
        &mut self,
        seed: u64,
        permutation: &Permutation,
        offset: [f64; N],
        key: u64,
        terms: &mut [f64; POINTS],
    ) {
        if self.kept.is_empty() {
            self.stencils = vec![None; 2 << (2 * N)];
            self.kept = vec![Gradients { owner: [u64::MAX; 2], packed: [0; POINTS] }; KEPT];
        }
        let region = (key >> (8 * N)) as usize;
        let stencil = self.stencils[region].get_or_insert_with(|| Stencil::of(Region::numbered::<N>(region)));
        let hash = (seed.rotate_left(48) ^ key).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - KEPT.ilog2());
        let gradients = &mut self.kept[hash as usize];
        if gradients.owner[0] != seed || gradients.owner[1] != key {
            gradients.owner = [seed, key];
            stencil.find_gradients(permutation, key.to_le_bytes(), &mut gradients.packed);
        }
        stencil.weigh(offset, &gradients.packed, terms);
    }

    #[inline(always)]
    fn total(terms: &[f64; POINTS]) -> f64 {
        let [even, odd] =
            terms.as_chunks::<2>().0.iter().fold([0.0; 2], |sum, pair| [sum[0] + pair[0], sum[1] + pair[1]]);
        // No lattice point is near a point that is not finite.
        if (even + odd).is_nan() { 0.0 } else { (even + odd) * SKEWS[N - 2][2].recip() }
    }
}

/// Adds `weight` times the noise at each of `points`, which come an axis at a time and are written over, to `sums`.
///
/// Each stage is a loop of its own, so that it can use vector instructions. Wider ones give the same bits.
#[multiversion(targets("x86_64+avx2"))]
pub(super) fn add_batch<const N: usize, const POINTS: usize>(
    sampler: &mut Sampler<N, POINTS>,
    seed: u64,
    permutation: &Permutation,
    points: &mut [[f64; BATCH]; N],
    weight: f64,
    sums: &mut [f64],
) {
    let (count, mut keys, mut terms) = (sums.len().min(BATCH), [0; BATCH], [[0.0; POINTS]; BATCH]);
    for index in 0..count {
        let (offset, key) = locate::<N>(std::array::from_fn(|axis| points[axis][index]));
        (0..N).for_each(|axis| points[axis][index] = offset[axis]);
        keys[index] = key;
    }
    for index in 0..count {
        let offset = std::array::from_fn(|axis| points[axis][index]);
        sampler.find_terms(seed, permutation, offset, keys[index], &mut terms[index]);
    }
    for (sum, terms) in sums.iter_mut().zip(&terms) {
        *sum += Sampler::<N, POINTS>::total(terms) * weight;
    }
}
