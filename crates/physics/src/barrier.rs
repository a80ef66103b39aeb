//! Walls that particles bounce off.

use crate::motion::Motion;
use crate::{Spring, add_scaled, dot, scale};

pub struct Barrier {
    position: Vec<f64>,
    normal: Vec<f64>,
    restitution: f64,
    spring: Spring,
}

impl Barrier {
    /// Particles stay on the side that `normal` points to. There is no barrier if it points nowhere.
    pub fn new(position: Vec<f64>, mut normal: Vec<f64>, restitution: f64, spring: Spring) -> Option<Self> {
        let length = dot(&normal, &normal).sqrt();
        normal.iter_mut().for_each(|number| *number /= length);
        (length > 0.0).then_some(Self { position, normal, restitution, spring })
    }

    fn height_of(&self, point: &[f64]) -> f64 {
        point.iter().zip(&self.position).zip(&self.normal).map(|((point, own), normal)| (point - own) * normal).sum()
    }

    pub(crate) fn add_force(&self, motion: &mut Motion<'_>, clock: f64) {
        if self.spring.minimum == 0.0 && self.spring.maximum == 0.0 {
            return;
        }
        let height = self.height_of(motion.position);
        if let Some(pull) = self.spring.pull(height, clock).filter(|_| height >= 0.0) {
            add_scaled(motion.force, &self.normal, -pull);
        }
    }

    /// Takes a particle that has just crossed back to when it touched, turns it, and moves it on again.
    pub(crate) fn bounce(&self, motion: &mut Motion<'_>, duration: f64, speed_limit: f64) {
        let depth = motion.particle.radius - self.height_of(motion.position);
        if depth <= 0.0 {
            return;
        }
        let since_touch = -depth / dot(motion.velocity, &self.normal);
        // One that lay on the barrier touched a whole step ago, but for rounding.
        if !(0.0..=duration * (1.0 + 1e-6)).contains(&since_touch) {
            return add_scaled(motion.position, &self.normal, depth);
        }
        add_scaled(motion.position, motion.velocity, -since_touch);
        add_scaled(motion.velocity, motion.acceleration, -since_touch);
        scale(motion.velocity, self.restitution);
        let [approach, gain] = [&motion.velocity, &motion.acceleration].map(|vector| dot(vector, &self.normal));
        add_scaled(motion.velocity, &self.normal, -2.0 * approach);
        // A particle that is pressed to the barrier stops at the top of its bounce, so that it comes to rest.
        let rising = if gain < 0.0 { since_touch.min(approach / gain) } else { since_touch };
        motion.advance(rising, speed_limit);
    }
}
