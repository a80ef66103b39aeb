//! Kurt Spencer's OpenSimplex noise in two to four dimensions, which is what Flitter computes.
//!
//! A point is skewed into a unit hypercube. Planes on which the coordinates add up to a whole number cut that cube into
//! slices. The noise is a sum over the corners of the point's slice, and over a few more lattice points beyond the two
//! nearest corners. The upper slices mirror the lower ones. A corner is a mask with a bit for each axis.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::budget::Fallible;
use crate::eval::Machine;
use crate::number::floor;
use crate::value::{Distribution, Stream, Vector};

type Permutation = [u8; 256];

const MAX_CACHED: usize = 1 << 14;
const STEPS_PER_SAMPLE: usize = 4;

#[derive(Default)]
pub(super) struct Cache(FxHashMap<u64, Box<Permutation>>);

/// Into the lattice, out of it, and what the sum is divided by, for two, three and four dimensions.
const SKEWS: [[f64; 3]; 3] = [
    [-0.211324865405187, 0.366025403784439, 47.0],
    [-1.0 / 6.0, 1.0 / 3.0, 103.0],
    [-0.138196601125011, 0.309016994374947, 30.0],
];

/// Each gradient is long on one axis and short on the rest, with every choice of signs.
const fn gradients<const N: usize>() -> [[f64; N]; 64] {
    let (long, short, reversed) = [(5.0, 2.0, 0), (11.0, 4.0, 1), (3.0, 1.0, 0)][N - 2];
    let mut table = [[0.0; N]; 64];
    let mut entry = 0;
    while entry < 64 * N {
        let (index, axis) = (entry / N, entry % N);
        let size = if axis == index % N { long } else { short };
        table[index][axis] = if ((index / N) ^ reversed) >> axis & 1 == 0 { size } else { -size };
        entry += 1;
    }
    table
}

/// The two best corners so far, with their scores. Ties go to the earlier.
struct Nearest([(usize, f64); 2]);

impl Nearest {
    fn among(mut corners: impl Iterator<Item = (usize, f64)>) -> Self {
        let mut best = [(); 2].map(|()| corners.next().unwrap_or_default());
        for corner in corners {
            let worse = usize::from(best[0].1 >= best[1].1);
            if corner.1 > best[worse].1 {
                best[worse] = corner;
            }
        }
        Self(best)
    }
}

struct Cell<'a, const N: usize> {
    permutation: &'a Permutation,
    origin: [i64; N],
    /// From the origin to the point.
    offset: [f64; N],
    /// Whether corners are counted back from the far one.
    mirrored: bool,
    sum: f64,
}

impl<const N: usize> Cell<'_, N> {
    const ALL: usize = (1 << N) - 1;
    const GRADIENTS: &'static [[f64; N]; 64] = &gradients();

    /// Adds the share of the lattice point at `plus + also - minus`.
    #[inline]
    fn add(&mut self, plus: usize, also: usize, minus: usize) {
        let step: [i64; N] = std::array::from_fn(|axis| {
            let bit = |mask: usize| (mask >> axis & 1) as i64;
            let step = bit(plus) + bit(also) - bit(minus);
            if self.mirrored { 1 - step } else { step }
        });
        let unskew = step.iter().sum::<i64>() as f64 * SKEWS[N - 2][1];
        let apart: [f64; N] = std::array::from_fn(|axis| self.offset[axis] - step[axis] as f64 - unskew);
        let falloff = apart.iter().fold(2.0, |left, distance| left - distance * distance);
        if falloff > 0.0 {
            let hash = (0..N).fold(0u8, |hash, axis| {
                self.permutation[usize::from(hash.wrapping_add(self.origin[axis].wrapping_add(step[axis]) as u8))]
            });
            let gradient = Self::GRADIENTS[usize::from([hash % 8, hash % 24, hash / 4][N - 2])];
            self.sum += falloff.powi(4) * (0..N).map(|axis| gradient[axis] * apart[axis]).sum::<f64>();
        }
    }

    /// Adds the points one step back from `corner` along each axis that it is not on.
    #[inline]
    fn add_rim(&mut self, corner: usize) {
        (0..N).map(|axis| 1 << axis).filter(|axis| corner & axis == 0).for_each(|axis| self.add(corner, 0, axis));
    }

    /// The slice that touches the origin.
    fn add_tip(&mut self, Nearest([a, b]): Nearest, origin_score: f64) {
        self.add(0, 0, 0);
        if origin_score > a.1.min(b.1) {
            self.add_rim(if b.1 > a.1 { b.0 } else { a.0 });
        } else {
            self.add(a.0 | b.0, 0, 0);
            self.add_rim(a.0 | b.0);
        }
    }

    /// The slice between the corners on one axis and those on two.
    fn add_middle(&mut self, Nearest([(a, _), (b, _)]): Nearest) {
        (0..Self::ALL).filter(|corner| corner.count_ones() == 2).for_each(|corner| self.add(corner, 0, 0));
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

fn sample<const N: usize>(permutation: &Permutation, point: [f64; N]) -> f64 {
    let [skew, unskew, scale] = SKEWS[N - 2];
    let skewed = point.map(|x| x + point.iter().sum::<f64>() * skew);
    let origin = skewed.map(floor);
    let inside: [f64; N] = std::array::from_fn(|axis| skewed[axis] - origin[axis]);
    let offset = std::array::from_fn(|axis| point[axis] - (origin[axis] + origin.iter().sum::<f64>() * unskew));
    let height: f64 = inside.iter().sum();
    let far_tip = height > 1.0 && height >= (N - 1) as f64;
    let mirrored = far_tip || (N == 4 && height > 2.0);
    let mut cell = Cell { permutation, origin: origin.map(|x| x as i64), offset, mirrored, sum: 0.0 };

    // In the mirror, nearer is lower.
    let (sign, all) = (if mirrored { -1.0 } else { 1.0 }, Cell::<N>::ALL);
    let singles = |lift: f64| (0..N).map(move |axis| (1 << axis, sign * (lift + inside[axis])));
    (0..N).for_each(|axis| cell.add(1 << axis, 0, 0));
    if height <= 1.0 || far_tip {
        cell.add_tip(Nearest::among(singles(0.0)), if mirrored { height - N as f64 } else { 1.0 - height });
    } else if N == 3 {
        let sides = [(0, 2), (0, 1), (1, 2)].map(|(i, j)| (1 << i | 1 << j, inside[i] + inside[j] - 1.0));
        let nearer = |(pair, lean): (usize, f64)| (if lean > 0.0 { pair } else { all ^ pair }, lean.abs());
        cell.add_middle(Nearest::among(sides.into_iter().map(nearer)));
    } else {
        let pair = |i: usize, j: usize| (1 << i | 1 << j, sign * (inside[i] + inside[j]));
        let splits = [(pair(0, 1), pair(2, 3)), (pair(0, 2), pair(1, 3)), (pair(0, 3), pair(1, 2))];
        let doubles = splits.into_iter().map(|(a, b)| if a.1 > b.1 { a } else { b });
        cell.add_middle(Nearest::among(doubles.chain(singles(if mirrored { 3.0 } else { 2.0 } - height))));
    }
    cell.sum / scale
}

/// The noise at the point with this index in the grid of `axes`, of which the last varies fastest.
fn sample_grid(permutation: &Permutation, axes: &[Vector], mut index: usize, frequency: f64) -> f64 {
    let mut point = [0.0; 4];
    for (coordinate, axis) in point.iter_mut().zip(axes).rev() {
        let numbers = axis.as_numbers();
        (*coordinate, index) = match numbers {
            [only] => (only * frequency, index),
            _ => (numbers[index % numbers.len()] * frequency, index / numbers.len()),
        };
    }
    let [x, y, z, _] = point;
    match axes.len() {
        4 => sample(permutation, point),
        3 => sample(permutation, [x, y, z]),
        _ => sample(permutation, [x, y]),
    }
}

fn permutation<'m>(machine: &'m mut Machine<'_>, seed: u64) -> Fallible<&'m Permutation> {
    let (budget, Cache(cached)) = (&mut machine.runtime.budget, &mut machine.runtime.caches.permutations);
    if cached.len() > MAX_CACHED {
        cached.clear();
    }
    Ok(match cached.entry(seed) {
        Entry::Occupied(known) => known.into_mut(),
        Entry::Vacant(unknown) => {
            budget.work(size_of::<Permutation>())?;
            let mut permutation = std::array::from_fn(|index| index as u8);
            Stream { distribution: Distribution::Uniform, seed }.shuffle(&mut permutation);
            unknown.insert(Box::new(permutation))
        }
    })
}

fn octaves(machine: &mut Machine<'_>, seed: &Vector, count: usize, roughness: f64, axes: &[Vector]) -> Fallible {
    let length = axes.iter().map(|axis| axis.as_numbers().len()).reduce(usize::saturating_mul).unwrap_or(0);
    if length == 0 || count == 0 {
        return Ok(Vector::NULL);
    }
    machine.budget().check_room(length)?;
    machine.budget().work(count.saturating_mul(length * STEPS_PER_SAMPLE))?;
    let seed = seed.seed_hash();
    let mut sums: SmallVec<[f64; 4]> = smallvec![0.0; length];
    let (mut frequency, mut weight, mut total_weight) = (1.0, 1.0, 0.0);
    for octave in 0..count {
        let permutation = permutation(machine, seed ^ octave as u64)?;
        for (index, sum) in sums.iter_mut().enumerate() {
            *sum += sample_grid(permutation, axes, index, frequency) * weight;
        }
        (frequency, total_weight, weight) = (frequency * 2.0, total_weight + weight, weight * roughness);
    }
    Ok(Vector::from_fn(length, |index| sums[index] / total_weight))
}

pub(super) fn noise(machine: &mut Machine<'_>, arguments: &[Vector]) -> Fallible {
    octaves(machine, &arguments[0], 1, 1.0, &arguments[1..])
}

pub(super) fn octnoise(machine: &mut Machine<'_>, arguments: &[Vector]) -> Fallible {
    match (arguments[1].number(), arguments[2].number()) {
        (Some(count), Some(roughness)) => octaves(machine, &arguments[0], count as usize, roughness, &arguments[3..]),
        _ => Ok(Vector::NULL),
    }
}
