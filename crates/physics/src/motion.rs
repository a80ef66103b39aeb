//! One particle's vectors, and how they move on in time.

use crate::{Particle, add_scaled, dot, scale};

/// The order of a particle's vectors, which lie together.
pub(crate) const POSITION: usize = 0;
pub(crate) const VELOCITY: usize = 1;
pub(crate) const FORCE: usize = 2;
pub(crate) const VECTORS: usize = 5;

pub(crate) struct Motion<'a> {
    pub particle: &'a Particle,
    pub position: &'a mut [f64],
    pub velocity: &'a mut [f64],
    /// The sum so far, on this step.
    pub force: &'a mut [f64],
    /// Over the latest move.
    pub acceleration: &'a mut [f64],
    /// The force that the particle gives itself.
    pub thrust: &'a mut [f64],
}

impl<'a> Motion<'a> {
    pub fn new(particle: &'a Particle, vectors: &'a mut [f64], dimensions: usize) -> Self {
        let (position, rest) = vectors.split_at_mut(dimensions);
        let (velocity, rest) = rest.split_at_mut(dimensions);
        let (force, rest) = rest.split_at_mut(dimensions);
        let (acceleration, thrust) = rest.split_at_mut(dimensions);
        Self { particle, position, velocity, force, acceleration, thrust }
    }

    /// The semi-implicit Euler method. A force with no direction, as between two particles at one place, does nothing.
    pub fn advance(&mut self, duration: f64, speed_limit: f64) {
        if duration == 0.0 {
            return;
        }
        self.acceleration.copy_from_slice(self.velocity);
        if self.particle.mass > 0.0 && self.force.iter().all(|force| force.is_finite()) {
            add_scaled(self.velocity, self.force, duration / self.particle.mass);
            let squared_speed = dot(self.velocity, self.velocity);
            if squared_speed > speed_limit * speed_limit {
                scale(self.velocity, speed_limit / squared_speed.sqrt());
            }
        }
        for (before, after) in self.acceleration.iter_mut().zip(&*self.velocity) {
            *before = (after - *before) / duration;
        }
        add_scaled(self.position, self.velocity, duration);
    }
}
