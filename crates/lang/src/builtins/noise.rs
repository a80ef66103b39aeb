//! `noise()` and `octnoise()`: octaves of noise over a grid of points.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::simplex::{BATCH, Permutation, Sampler, add_batch};
use crate::budget::{Budget, Fallible};
use crate::eval::{Machine, Runtime};
use crate::value::{Distribution, Stream, Vector};

const MAX_CACHED: usize = 1 << 14;
const STEPS_PER_SAMPLE: usize = 4;

#[derive(Default)]
pub(super) struct Cache {
    permutations: Permutations,
    samplers: (Sampler<2, 4>, Sampler<3, 8>, Sampler<4, 14>),
}

#[derive(Default)]
struct Permutations(FxHashMap<u64, Box<Permutation>>);

impl Permutations {
    #[inline(always)]
    fn get(&mut self, seed: u64, budget: &mut Budget) -> Fallible<&Permutation> {
        if self.0.len() > MAX_CACHED {
            self.0.clear();
        }
        Ok(match self.0.entry(seed) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => {
                budget.work(size_of::<Permutation>())?;
                unknown.insert(shuffled(seed))
            }
        })
    }
}

#[cold]
fn shuffled(seed: u64) -> Box<Permutation> {
    let mut permutation = std::array::from_fn(|index| index as u8);
    Stream { distribution: Distribution::Uniform, seed }.shuffle(&mut permutation);
    Box::new(permutation)
}

struct Octave<'a> {
    seed: u64,
    permutation: &'a Permutation,
    frequency: f64,
    weight: f64,
}

impl Octave<'_> {
    /// Adds to the sum for each point in the grid of `axes`, of which the last varies fastest.
    #[inline(never)]
    fn add<const N: usize, const POINTS: usize>(
        &self,
        sampler: &mut Sampler<N, POINTS>,
        axes: &[Vector],
        sums: &mut [f64],
    ) {
        let axes: [&[f64]; N] = std::array::from_fn(|axis| axes.get(axis).map_or(&[0.0][..], Vector::as_numbers));
        if let [sum] = sums {
            *sum +=
                sampler.sample(self.seed, self.permutation, axes.map(|axis| axis[0] * self.frequency)) * self.weight;
            return;
        }
        let (mut indices, mut points) = ([0; N], [[0.0; BATCH]; N]);
        for sums in sums.chunks_mut(BATCH) {
            for point in 0..sums.len() {
                for (axis, coordinates) in points.iter_mut().enumerate() {
                    coordinates[point] = axes[axis][indices[axis]] * self.frequency;
                }
                for axis in (0..N).rev() {
                    indices[axis] += 1;
                    if indices[axis] < axes[axis].len() {
                        break;
                    }
                    indices[axis] = 0;
                }
            }
            add_batch(sampler, self.seed, self.permutation, &mut points, self.weight, sums);
        }
    }
}

fn octaves(machine: &mut Machine<'_>, seed: &Vector, count: usize, roughness: f64, axes: &[Vector]) -> Fallible {
    let length = axes.iter().map(|axis| axis.as_numbers().len()).reduce(usize::saturating_mul).unwrap_or(0);
    if length == 0 || count == 0 {
        return Ok(Vector::NULL);
    }
    let Runtime { budget, caches, .. } = machine.runtime;
    budget.check_room(length)?;
    budget.work(count.saturating_mul(length * STEPS_PER_SAMPLE))?;
    let (Cache { permutations, samplers }, first_seed) = (&mut caches.noise, seed.seed_hash());
    let mut add_all = |sums: &mut [f64]| {
        let (mut frequency, mut weight, mut total_weight) = (1.0, 1.0, 0.0);
        for seed in (0..count).map(|octave| first_seed ^ octave as u64) {
            let octave = Octave { seed, permutation: permutations.get(seed, budget)?, frequency, weight };
            match axes.len() {
                4 => octave.add(&mut samplers.2, axes, sums),
                3 => octave.add(&mut samplers.1, axes, sums),
                _ => octave.add(&mut samplers.0, axes, sums),
            }
            (frequency, total_weight, weight) = (frequency * 2.0, total_weight + weight, weight * roughness);
        }
        if count > 1 {
            sums.iter_mut().for_each(|sum| *sum /= total_weight);
        }
        Ok(())
    };
    let mut outcome = Ok(());
    let sums = Vector::filled(length, |sums| outcome = add_all(sums));
    outcome.map(|()| sums)
}

pub(super) fn noise(machine: &mut Machine<'_>, arguments: &[Vector]) -> Fallible {
    octaves(machine, &arguments[0], 1, 1.0, &arguments[1..])
}

/// [`noise`] of a seed and one point.
pub(super) fn at_point(Runtime { budget, caches, .. }: &mut Runtime, arguments: &[f64]) -> Option<f64> {
    budget.work(STEPS_PER_SAMPLE).ok()?;
    let (Cache { permutations, samplers }, seed) = (&mut caches.noise, Vector::from(arguments[0]).seed_hash());
    let permutation = permutations.get(seed, budget).ok()?;
    match arguments[1..] {
        [x, y, z, w] => Some(samplers.2.sample(seed, permutation, [x, y, z, w])),
        [x, y, z] => Some(samplers.1.sample(seed, permutation, [x, y, z])),
        [x, ref y @ ..] => Some(samplers.0.sample(seed, permutation, [x, y.first().copied().unwrap_or(0.0)])),
        [] => None,
    }
}

pub(super) fn octnoise(machine: &mut Machine<'_>, arguments: &[Vector]) -> Fallible {
    match (arguments[1].number(), arguments[2].number()) {
        (Some(count), Some(roughness)) => octaves(machine, &arguments[0], count as usize, roughness, &arguments[3..]),
        _ => Ok(Vector::NULL),
    }
}
