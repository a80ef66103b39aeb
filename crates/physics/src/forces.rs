//! The forces that act on one particle, or on two that are named.

use crate::add_scaled;
use crate::motion::Motion;

/// A factor that rises from nothing while the clock goes from 0 to `ease`.
#[derive(Clone, Copy, Debug)]
pub struct Strength {
    pub full: f64,
    pub ease: f64,
}

impl Strength {
    pub(crate) fn at(self, clock: f64) -> f64 {
        if clock < self.ease { self.full * clock / self.ease } else { self.full }
    }
}

/// Resists a distance that is out of bounds. A bound of 0 is none.
#[derive(Clone, Copy, Debug)]
pub struct Spring {
    pub minimum: f64,
    pub maximum: f64,
    pub power: f64,
    pub strength: Strength,
}

impl Spring {
    /// How hard it pulls its ends together, if it acts at all.
    pub(crate) fn pull(&self, distance: f64, clock: f64) -> Option<f64> {
        let force = |stretch: f64| if self.power == 1.0 { stretch } else { stretch.powf(self.power) };
        let pull = if distance < self.minimum {
            -force(self.minimum - distance)
        } else if self.maximum != 0.0 && distance > self.maximum {
            force(distance - self.maximum)
        } else {
            return None;
        };
        Some(pull * self.strength.at(clock))
    }
}

/// A spring between two particles.
pub struct Tether {
    pub ends: [usize; 2],
    pub spring: Spring,
}

/// Each vector has a number for each dimension.
pub enum Force {
    Constant {
        force: Vec<f64>,
        acceleration: Vec<f64>,
    },
    /// Gives the number at each place in an endless sequence. Every step, moving particle and axis takes the next.
    Random(Box<dyn Fn(u64) -> f64 + Send + Sync>),
    Field {
        direction: Vec<f64>,
    },
    Drag {
        flow: Vec<f64>,
    },
    Buoyancy {
        gravity: Vec<f64>,
        density: f64,
    },
}

impl Force {
    /// `turn` counts the times that this force has been applied before.
    pub(crate) fn apply(&self, strength: f64, motion: &mut Motion<'_>, duration: f64, turn: u64) {
        let Motion { particle, force: sum, velocity, .. } = motion;
        let dimensions = sum.len();
        match self {
            Self::Constant { force, acceleration } => {
                add_scaled(sum, force, strength);
                add_scaled(sum, acceleration, strength * particle.mass);
            }
            Self::Random(source) => {
                let places = turn * dimensions as u64..;
                sum.iter_mut().zip(places).for_each(|(sum, place)| *sum += strength * source(place));
            }
            Self::Field { direction } => add_scaled(sum, direction, strength * particle.charge),
            Self::Drag { flow } if particle.radius > 0.0 => {
                let speed = velocity.iter().zip(flow).map(|(own, flow)| (own - flow).powi(2)).sum::<f64>().sqrt();
                let drag = strength * speed * particle.radius.powi(dimensions as i32 - 1);
                // Any more would turn the particle back within the step.
                let drag = drag.min(particle.mass / duration);
                for (sum, (own, flow)) in sum.iter_mut().zip(velocity.iter().zip(flow)) {
                    *sum -= (own - flow) * drag;
                }
            }
            Self::Buoyancy { gravity, density } if particle.radius > 0.0 => {
                let displaced = density * particle.radius.powi(dimensions as i32);
                add_scaled(sum, gravity, strength * (particle.mass - displaced));
            }
            Self::Drag { .. } | Self::Buoyancy { .. } => {}
        }
    }
}
