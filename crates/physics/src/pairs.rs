//! The forces that act between every two particles of a group.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};
use rayon::prelude::*;

use crate::neighbours::{LEAF, Tree};
use crate::{Particle, Strength, System};

/// Fewer leaves than these are not worth another thread: to sum their forces, and to fill them.
const LEAVES_PER_TASK: usize = 32;
const LEAVES_PER_GATHER: usize = 256;

#[derive(Clone, Copy)]
pub struct PairForce {
    pub law: Law,
    pub strength: Strength,
    /// It does nothing at this distance or more, which may be infinite.
    pub range: f64,
}

#[derive(Clone, Copy)]
pub enum Law {
    Collision { power: f64 },
    Adhesion { overlap: f64 },
    Gravity,
    Electrostatic,
}

impl Law {
    fn needs_contact(self) -> bool {
        matches!(self, Self::Collision { .. } | Self::Adhesion { .. })
    }

    /// A particle with none of this takes no part.
    fn weight(self, particle: &Particle) -> f64 {
        match self {
            Self::Collision { .. } | Self::Adhesion { .. } => particle.radius,
            Self::Gravity => particle.mass,
            Self::Electrostatic => particle.charge,
        }
    }

    /// How hard each of several particles pulls on one, over their distance. `weights` are the products of theirs and its.
    #[inline(always)]
    fn pull<S: Simd>(self, distance: f64x8<S>, radius: f64, radii: f64x8<S>, weights: f64x8<S>) -> f64x8<S> {
        let touching = radii + radius;
        let (mut depth, softened) = (touching - distance, distance.max(touching));
        match self {
            Self::Collision { power } => {
                if power != 1.0 {
                    depth.iter_mut().filter(|depth| **depth > 0.0).for_each(|depth| *depth = depth.powf(power));
                }
                -depth / distance
            }
            Self::Adhesion { overlap } => {
                let at_rest = (radii - radius).abs() * overlap + touching * (1.0 - overlap);
                depth * (distance - at_rest) / distance
            }
            Self::Gravity => weights / (softened * softened * distance),
            Self::Electrostatic => -weights / (softened * softened * distance),
        }
    }
}

/// One number for each particle of a leaf.
type Row = [f64; LEAF];

/// A leaf's rows before its coordinates. A place with no particle holds `nan`, so it fails every test.
#[derive(Clone, Copy)]
struct Traits {
    radius: Row,
    weight: Row,
    /// The numbers of the particle's group and of the last group in that. Two particles see each other if these overlap.
    first_group: Row,
    last_group: Row,
    place: Row,
}

/// The particles that take part in one force, in leaves.
pub(crate) struct Crowd {
    force: PairForce,
    dimensions: usize,
    members: Vec<usize>,
    traits: Vec<Traits>,
    coordinates: Vec<Row>,
    /// There is none if every particle reaches every other.
    tree: Option<Tree>,
}

impl Crowd {
    pub fn new(force: PairForce, system: &System, among: Range<usize>) -> Self {
        let (law, dimensions) = (force.law, system.dimensions());
        let takes_part = |index: &usize| law.weight(&system.particles[*index]) != 0.0;
        let mut members: Vec<_> = among.filter(takes_part).collect();
        let has_tree = members.len() > LEAF && (law.needs_contact() || force.range.is_finite());
        let tree = has_tree.then(|| {
            let mut balls = Vec::with_capacity(members.len() * (dimensions + 1));
            for &index in &members {
                balls.extend(system.position(index));
                balls.push(if law.needs_contact() { system.particles[index].radius } else { 0.0 });
            }
            let (tree, order) = Tree::new(&balls, dimensions);
            members = order.map(|ball| members[ball]).collect();
            tree
        });

        let (leaves, none) = (members.len().div_ceil(LEAF), [f64::NAN; LEAF]);
        let blank = Traits { radius: none, weight: none, first_group: none, last_group: none, place: none };
        let (mut traits, mut coordinates) = (vec![blank; leaves], vec![none; leaves * dimensions]);
        let all = traits.par_iter_mut().zip(coordinates.par_chunks_mut(dimensions)).zip(members.par_chunks(LEAF));
        all.with_min_len(LEAVES_PER_GATHER).enumerate().for_each(|(leaf, ((traits, coordinates), members))| {
            for (lane, &index) in members.iter().enumerate() {
                let (particle, group) = (&system.particles[index], system.group_of(index));
                (traits.radius[lane], traits.weight[lane]) = (particle.radius, law.weight(particle));
                (traits.first_group[lane], traits.last_group[lane]) = (*group.start() as f64, *group.end() as f64);
                traits.place[lane] = (leaf * LEAF + lane) as f64;
                coordinates.iter_mut().zip(system.position(index)).for_each(|(row, at)| row[lane] = *at);
            }
        });
        Self { force, dimensions, members, traits, coordinates, tree }
    }

    pub fn members(&self) -> impl Iterator<Item = usize> {
        self.members.iter().copied()
    }

    fn find_near(&self, leaf: usize, found: &mut Vec<usize>) {
        match &self.tree {
            Some(tree) => {
                tree.find_near(leaf, if self.force.law.needs_contact() { 0.0 } else { self.force.range }, found)
            }
            None if found.is_empty() => found.extend(0..self.traits.len()),
            None => {}
        }
    }

    /// The force on each member, and how many pairs were looked at, unless that would be more than `most_pairs`.
    pub fn forces(&self, clock: f64, most_pairs: u64) -> Option<(Vec<f64>, u64)> {
        let (leaves, dimensions) = (self.traits.len(), self.dimensions);
        let (looked_at, pairs_in) = (AtomicU64::new(0), |near: usize| (near * LEAF * LEAF) as u64);
        if pairs_in(leaves * leaves) > most_pairs {
            self.tree.as_ref()?;
            let foreseen = AtomicU64::new(0);
            (0..leaves).into_par_iter().with_min_len(LEAVES_PER_TASK).try_for_each_init(Vec::new, |near, leaf| {
                self.find_near(leaf, near);
                (foreseen.fetch_add(pairs_in(near.len()), Relaxed) + pairs_in(near.len()) <= most_pairs).then_some(())
            })?;
        }
        let (strength, mut forces) = (self.force.strength.at(clock), vec![0.0; self.members.len() * dimensions]);
        forces.par_chunks_mut(LEAVES_PER_TASK * LEAF * dimensions).enumerate().for_each(|(task, forces)| {
            let (level, mut near, mut pairs) = (Level::new(), Vec::new(), 0);
            for (leaf, forces) in (task * LEAVES_PER_TASK..).zip(forces.chunks_mut(LEAF * dimensions)) {
                self.find_near(leaf, &mut near);
                pairs += pairs_in(near.len());
                dispatch!(level, simd => self.sum_leaf(simd, strength, leaf, &near, forces));
            }
            looked_at.fetch_add(pairs, Relaxed);
        });
        Some((forces, looked_at.into_inner()))
    }

    /// Writes the force on each particle of a leaf, from those of the leaves that are `near`.
    #[inline(always)]
    fn sum_leaf<S: Simd>(&self, simd: S, strength: f64, leaf: usize, near: &[usize], forces: &mut [f64]) {
        let zero = f64x8::splat(simd, 0.0);
        // With a length that is known, the sums stay in registers.
        match self.dimensions {
            2 => self.sum_into(&mut [zero; 2], strength, leaf, near, forces),
            3 => self.sum_into(&mut [zero; 3], strength, leaf, near, forces),
            dimensions => self.sum_into(&mut vec![zero; dimensions], strength, leaf, near, forces),
        }
    }

    /// Every set of instructions adds the same numbers in the same order, and so gives the same bits.
    #[inline(always)]
    fn sum_into<S: Simd>(&self, sums: &mut [f64x8<S>], strength: f64, leaf: usize, near: &[usize], forces: &mut [f64]) {
        let (PairForce { law, range, .. }, dimensions, zero) = (self.force, sums.len(), sums[0]);
        let load = |row: &Row| f64x8::simd_from(zero.simd, *row);
        let coordinates_of = |leaf: usize| &self.coordinates[leaf * dimensions..][..dimensions];
        let (own, here) = (&self.traits[leaf], coordinates_of(leaf));
        let beyond_contact = if law.needs_contact() { 0.0 } else { f64::INFINITY };
        for (lane, force) in forces.chunks_exact_mut(dimensions).enumerate().take(LEAF) {
            sums.fill(zero);
            for &leaf in near {
                let (other, there, mut squares) = (&self.traits[leaf], coordinates_of(leaf), zero);
                for (there, here) in there.iter().zip(here) {
                    let offset = load(there) - here[lane];
                    squares += offset * offset;
                }
                let reach = (load(&other.radius) + (own.radius[lane] + beyond_contact)).min(range);
                let is_other = !load(&other.place).simd_eq(own.place[lane]);
                let acts = squares.simd_lt(reach * reach) & is_other;
                if !acts.any_true() {
                    continue;
                }
                let acts = acts
                    & load(&other.first_group).simd_le(own.last_group[lane])
                    & load(&other.last_group).simd_ge(own.first_group[lane]);
                let (distance, weights) = (squares.sqrt(), load(&other.weight) * own.weight[lane]);
                let pulls = law.pull(distance, own.radius[lane], load(&other.radius), weights);
                for (sum, (there, here)) in sums.iter_mut().zip(there.iter().zip(here)) {
                    *sum += acts.select((load(there) - here[lane]) * pulls, zero);
                }
            }
            for (force, sum) in force.iter_mut().zip(&*sums) {
                *force = strength * sum.iter().sum::<f64>();
            }
        }
    }
}
