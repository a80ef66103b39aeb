//! The forces that act between every two particles of a group.

use std::hint::select_unpredictable;
use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use multiversion::multiversion;
use rayon::prelude::*;

use crate::neighbours::{LEAF, Tree, greater, lesser};
use crate::{Particle, Strength, System};

/// Fewer leaves than this are not worth another thread.
const LEAVES_PER_TASK: usize = 32;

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
        for (place, &index) in members.iter().enumerate() {
            let (leaf, lane, particle) = (place / LEAF, place % LEAF, &system.particles[index]);
            let (traits, group) = (&mut traits[leaf], system.group_of(index));
            (traits.radius[lane], traits.weight[lane]) = (particle.radius, law.weight(particle));
            (traits.first_group[lane], traits.last_group[lane]) = (*group.start() as f64, *group.end() as f64);
            traits.place[lane] = place as f64;
            coordinates[leaf * dimensions..]
                .iter_mut()
                .zip(system.position(index))
                .for_each(|(row, at)| row[lane] = *at);
        }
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
            let (mut near, mut pairs) = (Vec::new(), 0);
            for (leaf, forces) in (task * LEAVES_PER_TASK..).zip(forces.chunks_mut(LEAF * dimensions)) {
                self.find_near(leaf, &mut near);
                pairs += pairs_in(near.len());
                sum_leaf(self, strength, leaf, &near, forces);
            }
            looked_at.fetch_add(pairs, Relaxed);
        });
        Some((forces, looked_at.into_inner()))
    }

    /// `pull` is given the distance, the two radii and the product of the weights, and gives the force over the distance.
    #[inline(always)]
    fn sum_by(&self, leaf: usize, near: &[usize], forces: &mut [f64], pull: impl Fn(f64, [f64; 2], f64) -> f64) {
        // With a length that is known, the sums stay in registers.
        match self.dimensions {
            2 => self.sum_into(&mut [[0.0; LEAF]; 2], leaf, near, forces, pull),
            3 => self.sum_into(&mut [[0.0; LEAF]; 3], leaf, near, forces, pull),
            dimensions => self.sum_into(&mut vec![[0.0; LEAF]; dimensions], leaf, near, forces, pull),
        }
    }

    #[inline(always)]
    #[expect(clippy::needless_range_loop)]
    fn sum_into(
        &self,
        sums: &mut [Row],
        leaf: usize,
        near: &[usize],
        forces: &mut [f64],
        pull: impl Fn(f64, [f64; 2], f64) -> f64,
    ) {
        let dimensions = sums.len();
        let coordinates_of = |leaf: usize| &self.coordinates[leaf * dimensions..][..dimensions];
        let (own, here) = (&self.traits[leaf], coordinates_of(leaf));
        let range = self.force.range;
        let beyond_contact = if self.force.law.needs_contact() { 0.0 } else { f64::INFINITY };
        for (lane, force) in forces.chunks_exact_mut(dimensions).enumerate().take(LEAF) {
            sums.fill([0.0; LEAF]);
            for (other, there) in near.iter().map(|&leaf| (&self.traits[leaf], coordinates_of(leaf))) {
                // Plain loops over the lanes, as closures are not always inlined, and then not made vector instructions.
                let (mut squares, mut slack, mut is_in_reach) = ([0.0; LEAF], [0.0; LEAF], false);
                for axis in 0..dimensions {
                    for at in 0..LEAF {
                        squares[at] += (there[axis][at] - here[axis][lane]).powi(2);
                    }
                }
                for at in 0..LEAF {
                    let reach = lesser(own.radius[lane] + other.radius[at] + beyond_contact, range);
                    slack[at] = reach * reach - squares[at];
                    is_in_reach |= slack[at] > 0.0;
                }
                if !is_in_reach {
                    continue;
                }
                let mut pulls = [0.0; LEAF];
                for at in 0..LEAF {
                    let acts = (slack[at] > 0.0)
                        & (other.place[at] != own.place[lane])
                        & (other.first_group[at] <= own.last_group[lane])
                        & (own.first_group[lane] <= other.last_group[at]);
                    let (radii, weights) = ([own.radius[lane], other.radius[at]], own.weight[lane] * other.weight[at]);
                    pulls[at] = select_unpredictable(acts, pull(squares[at].sqrt(), radii, weights), 0.0);
                }
                for axis in 0..dimensions {
                    for at in 0..LEAF {
                        let force = (there[axis][at] - here[axis][lane]) * pulls[at];
                        sums[axis][at] += select_unpredictable(pulls[at] == 0.0, 0.0, force);
                    }
                }
            }
            force.iter_mut().zip(&*sums).for_each(|(force, sum)| *force = sum.iter().sum());
        }
    }
}

/// Writes the force on each particle of a leaf, from those of the leaves that are `near`.
#[multiversion(targets("x86_64+avx2"))]
fn sum_leaf(crowd: &Crowd, strength: f64, leaf: usize, near: &[usize], forces: &mut [f64]) {
    match crowd.force.law {
        Law::Collision { power: 1.0 } => {
            crowd.sum_by(leaf, near, forces, |distance, [a, b], _| strength * (distance - (a + b)) / distance);
        }
        Law::Collision { power } => crowd.sum_by(leaf, near, forces, |distance, [a, b], _| {
            if distance < a + b { -strength * (a + b - distance).powf(power) / distance } else { 0.0 }
        }),
        Law::Adhesion { overlap } => crowd.sum_by(leaf, near, forces, |distance, [a, b], _| {
            let at_rest = (a - b).abs() * overlap + (a + b) * (1.0 - overlap);
            strength * (a + b - distance) * (distance - at_rest) / distance
        }),
        law @ (Law::Gravity | Law::Electrostatic) => {
            let attraction = if matches!(law, Law::Gravity) { strength } else { -strength };
            crowd.sum_by(leaf, near, forces, |distance, [a, b], weights| {
                attraction * weights / (greater(distance, a + b).powi(2) * distance)
            });
        }
    }
}
