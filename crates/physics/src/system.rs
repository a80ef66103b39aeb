//! A system's parts, and the steps that move it on.

use std::ops::{Range, RangeInclusive};

use fragloom_base::{Diagnostic, Result};
use rayon::prelude::*;

use crate::motion::{FORCE, Motion, POSITION, VECTORS, VELOCITY};
use crate::pairs::Crowd;
use crate::{Barrier, Force, PairForce, Strength, Tether, add_scaled};

pub const MAX_DIMENSIONS: usize = 1000;
const MAX_PARTICLES: usize = 1_000_000;
const MAX_COORDINATES: usize = 4_000_000;
const MAX_STEPS: f64 = 100_000.0;
/// These two count each step, and each dimension.
const MAX_FORCES: f64 = 1e9;
const MAX_PAIRS: u64 = 10_000_000_000;
/// Fewer particles than this are not worth another thread.
const PARTICLES_PER_TASK: usize = 512;

#[derive(Clone, Copy, Debug)]
pub struct Particle {
    pub radius: f64,
    pub mass: f64,
    pub charge: f64,
    /// How long its own force takes to rise.
    pub ease: f64,
    pub is_anchor: bool,
}

/// What acts on the particles of a group, and of the groups in it.
#[derive(Default)]
pub struct Group {
    pub forces: Vec<(Force, Strength)>,
    pub pair_forces: Vec<PairForce>,
    pub barriers: Vec<Barrier>,
    outer: Option<usize>,
    /// The last group that is in it, or itself.
    last: usize,
    /// Its own particles, and then those of the groups in it.
    particles: Range<usize>,
    /// The particles of that range that are not anchors, counted among all such.
    movers: Range<usize>,
}

/// Where a particle stands.
struct Seat {
    group: usize,
    /// How many before it are not anchors.
    mover: usize,
}

/// How far to move a system on.
#[derive(Clone, Copy, Debug)]
pub struct Steps {
    pub span: f64,
    /// The longest step.
    pub resolution: f64,
    /// What is left of the span after this many steps is given up.
    pub at_most: Option<u32>,
}

pub struct System {
    /// No particle is accelerated past this.
    pub speed_limit: f64,
    pub tethers: Vec<Tether>,
    dimensions: usize,
    groups: Vec<Group>,
    pub(crate) particles: Vec<Particle>,
    seats: Vec<Seat>,
    vectors: Vec<f64>,
}

impl System {
    /// A system with one group, whose number is 0.
    pub fn new(dimensions: usize) -> Self {
        let (tethers, particles, seats, vectors) = Default::default();
        Self {
            speed_limit: f64::INFINITY,
            tethers,
            dimensions,
            groups: vec![Group::default()],
            particles,
            seats,
            vectors,
        }
    }

    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// Makes room for this many particles, as far as the limits allow.
    pub fn reserve(&mut self, particles: usize) {
        let particles = particles.min(MAX_PARTICLES).min(MAX_COORDINATES / self.dimensions);
        self.particles.reserve(particles);
        self.seats.reserve(particles);
        self.vectors.reserve(particles * VECTORS * self.dimensions);
    }

    /// Adds a group to the latest one or to one round that, and gives its number.
    pub fn add_group(&mut self, outer: usize) -> usize {
        let (last, particles, movers) = (self.groups.len(), self.particles.len(), self.latest_group().movers.end);
        let (particles, movers) = (particles..particles, movers..movers);
        self.groups.push(Group { outer: Some(outer), last, particles, movers, ..Group::default() });
        last
    }

    pub fn latest_group(&mut self) -> &mut Group {
        self.groups.last_mut().expect("a system is a group")
    }

    /// Adds a particle to the latest group, and gives its number. `vectors` are its position, its velocity and its own
    /// force. One number stands for a whole vector.
    pub fn add_particle(&mut self, particle: Particle, [position, velocity, thrust]: [&[f64]; 3]) -> Result<usize> {
        let index = self.particles.len();
        if index == MAX_PARTICLES {
            return Err(exceeds(format!("{MAX_PARTICLES} particles")));
        }
        if (index + 1) * self.dimensions > MAX_COORDINATES {
            return Err(exceeds(format!("{MAX_COORDINATES} coordinates, which is its particles times its dimensions")));
        }
        for vector in [position, velocity, &[0.0], &[0.0], thrust] {
            match vector {
                &[number] => self.vectors.resize(self.vectors.len() + self.dimensions, number),
                numbers => self.vectors.extend_from_slice(&numbers[..self.dimensions]),
            }
        }
        let seat = Seat { group: self.groups.len() - 1, mover: self.latest_group().movers.end };
        self.seats.push(seat);
        self.particles.push(particle);
        let group = self.latest_group();
        group.particles.end += 1;
        group.movers.end += usize::from(!particle.is_anchor);
        Ok(index)
    }

    pub fn position(&self, particle: usize) -> &[f64] {
        &self.vectors[self.start_of(particle, POSITION)..][..self.dimensions]
    }

    pub fn velocity(&self, particle: usize) -> &[f64] {
        &self.vectors[self.start_of(particle, VELOCITY)..][..self.dimensions]
    }

    fn start_of(&self, particle: usize, vector: usize) -> usize {
        (particle * VECTORS + vector) * self.dimensions
    }

    /// The numbers of a particle's group, and of those in it.
    pub(crate) fn group_of(&self, particle: usize) -> RangeInclusive<usize> {
        let group = self.seats[particle].group;
        group..=self.groups[group].last
    }

    /// Moves the system on from `clock`, and gives the clock afterwards.
    pub fn advance(&mut self, mut clock: f64, Steps { span, resolution, at_most }: Steps) -> Result<f64> {
        self.enclose_groups();
        // A span that is longer than its steps only by rounding takes no further one.
        let needed = (span / resolution - 1e-6).ceil().max(1.0);
        let count = at_most.map_or(needed, |most| needed.min(most.into()));
        let coarser = |limit: String| exceeds(limit).hint("use fewer particles, or a larger `resolution`");
        if count > MAX_STEPS {
            return Err(exceeds(format!("{MAX_STEPS} steps in a frame")).hint("use a larger `resolution`"));
        }
        if count * (self.single_forces() * self.dimensions) as f64 > MAX_FORCES {
            return Err(coarser(format!("{MAX_FORCES} forces in a frame, counted for each dimension")));
        }
        let (mut left, pairs_per_step) = (span, MAX_PAIRS / (count as u64 * self.dimensions as u64));
        for step in 0..count as u64 {
            let duration = if (step + 1) as f64 == needed { left } else { resolution };
            self.add_pair_forces(clock, pairs_per_step).ok_or_else(|| {
                coarser(format!("{MAX_PAIRS} pairs of particles to compare in a frame, counted for each dimension"))
                    .hint("particles that are far apart are not compared, unless a force has no `max_distance`")
            })?;
            self.add_tether_forces(clock);
            self.move_particles(clock, duration, step);
            (clock, left) = (clock + duration, left - duration);
        }
        Ok(clock)
    }

    /// Stretches each group's ranges over the groups in it.
    fn enclose_groups(&mut self) {
        for index in (1..self.groups.len()).rev() {
            let (before, inner) = self.groups.split_at_mut(index);
            let (inner, outer) = (&inner[0], &mut before[inner[0].outer.unwrap_or_default()]);
            outer.last = outer.last.max(inner.last);
            outer.particles.end = outer.particles.end.max(inner.particles.end);
            outer.movers.end = outer.movers.end.max(inner.movers.end);
        }
    }

    /// The work of a step that is not between pairs.
    fn single_forces(&self) -> usize {
        let of_group = |group: &Group| {
            (1 + group.particles.len()) * (1 + group.forces.len() + group.barriers.len() + group.pair_forces.len())
        };
        self.tethers.len() + self.groups.iter().map(of_group).sum::<usize>()
    }

    fn add_pair_forces(&mut self, clock: f64, mut most_pairs: u64) -> Option<()> {
        let dimensions = self.dimensions;
        for group in &self.groups {
            for &force in &group.pair_forces {
                let crowd = Crowd::new(force, self, group.particles.clone());
                let (forces, pairs) = crowd.forces(clock, most_pairs)?;
                most_pairs -= pairs;
                for (particle, force) in crowd.members().zip(forces.chunks_exact(dimensions)) {
                    add_scaled(&mut self.vectors[(particle * VECTORS + FORCE) * dimensions..], force, 1.0);
                }
            }
        }
        Some(())
    }

    fn add_tether_forces(&mut self, clock: f64) {
        for &Tether { ends, spring } in &self.tethers {
            let [[from, to], forces] = [POSITION, FORCE].map(|vector| ends.map(|end| self.start_of(end, vector)));
            let offset = |vectors: &[f64], axis: usize| vectors[to + axis] - vectors[from + axis];
            let distance = (0..self.dimensions).map(|axis| offset(&self.vectors, axis).powi(2)).sum::<f64>().sqrt();
            let Some(pull) = spring.pull(distance, clock) else { continue };
            for axis in 0..self.dimensions {
                let force = offset(&self.vectors, axis) * (pull / distance);
                self.vectors[forces[0] + axis] += force;
                self.vectors[forces[1] + axis] -= force;
            }
        }
    }

    fn move_particles(&mut self, clock: f64, duration: f64, step: u64) {
        let (groups, dimensions, speed_limit) = (&self.groups, self.dimensions, self.speed_limit);
        let all = self.vectors.par_chunks_exact_mut(VECTORS * dimensions).zip(&self.particles).zip(&self.seats);
        all.with_min_len(PARTICLES_PER_TASK).for_each(|((vectors, particle), seat)| {
            if particle.is_anchor {
                return;
            }
            let mut motion = Motion::new(particle, vectors, dimensions);
            let outwards = || std::iter::successors(Some(&groups[seat.group]), |group| Some(&groups[group.outer?]));
            add_scaled(motion.force, motion.thrust, Strength { full: 1.0, ease: particle.ease }.at(clock));
            for group in outwards() {
                let turn = step * group.movers.len() as u64 + (seat.mover - group.movers.start) as u64;
                for (force, strength) in &group.forces {
                    force.apply(strength.at(clock), &mut motion, duration, turn);
                }
                group.barriers.iter().for_each(|barrier| barrier.add_force(&mut motion, clock));
            }
            motion.advance(duration, speed_limit);
            for barrier in outwards().flat_map(|group| &group.barriers) {
                barrier.bounce(&mut motion, duration, speed_limit);
            }
            motion.force.fill(0.0);
        });
    }
}

fn exceeds(limit: String) -> Diagnostic {
    Diagnostic::error(format!("this system has more than the limit of {limit}"))
}
