//! The endless vectors of `uniform()`, `beta()` and `normal()`.

use std::cell::Cell;

use super::Vector;
use crate::number::{floor, sin_turns};

#[derive(Clone, Copy, PartialEq, Hash)]
pub(crate) enum Distribution {
    Uniform,
    Beta,
    Normal,
}

#[derive(Clone, Copy, PartialEq, Hash)]
pub(crate) struct Stream {
    pub distribution: Distribution,
    pub seed: u64,
}

/// What a scene gets from `normal(seed)[index]`.
pub fn normal_numbers(seed: &Vector) -> impl Fn(u64) -> f64 + use<> {
    let stream = Stream { distribution: Distribution::Normal, seed: seed.seed_hash() };
    move |index| stream.number(index)
}

#[inline]
fn normal(index: u64, [radius, turns]: [f64; 2]) -> f64 {
    radius * sin_turns(turns + if index & 1 == 0 { 0.25 } else { 0.0 })
}

#[inline]
fn fraction(bits: u64) -> f64 {
    bits as f64 / 2f64.powi(64)
}

impl Stream {
    /// The number for an index as a scene gives it.
    #[inline]
    pub fn at(self, index: f64) -> f64 {
        self.number(floor(index) as i64 as u64)
    }

    #[inline]
    pub fn number(self, index: u64) -> f64 {
        match self.distribution {
            Distribution::Uniform => self.uniform(index),
            // The median of three uniform numbers has the Beta(2,2) distribution.
            Distribution::Beta => {
                let [a, b, c] = [0, 1, 2].map(|offset| self.bits(index << 2 | offset));
                fraction(a.min(b).max(a.max(b).min(c)))
            }
            Distribution::Normal => normal(index, self.polar(index)),
        }
    }

    /// As [`Self::at`], for many indices in turn.
    #[inline]
    pub fn reader(self) -> impl Fn(f64) -> f64 {
        let last = Cell::new(None);
        move |index| {
            if self.distribution != Distribution::Normal {
                return self.at(index);
            }
            let index = floor(index) as i64 as u64;
            let polar =
                last.get().filter(|&(pair, _)| pair == index | 1).map_or_else(|| self.polar(index), |(_, it)| it);
            last.set(Some((index | 1, polar)));
            normal(index, polar)
        }
    }

    /// The Box-Muller transform makes a pair of numbers from a pair. This is the radius and the angle that they share.
    #[inline]
    fn polar(self, index: u64) -> [f64; 2] {
        let (a, b) = (self.uniform(index & !1), self.uniform(index | 1));
        let (radial, turns) = if a == 0.0 { (b, a) } else { (a, b) };
        [(-2.0 * radial.ln()).sqrt(), turns]
    }

    #[inline]
    fn uniform(self, counter: u64) -> f64 {
        fraction(self.bits(counter))
    }

    /// Widynski's five-round Squares generator (arXiv:2004.06278).
    #[inline]
    fn bits(self, counter: u64) -> u64 {
        let y = counter.wrapping_mul(self.seed);
        let z = y.wrapping_add(self.seed);
        let round = |x: u64, addend| x.wrapping_mul(x).wrapping_add(addend).rotate_left(32);
        let fourth = [y, z, y, z].into_iter().fold(y, round);
        fourth.rotate_left(32) ^ round(fourth, y) & 0xffff_ffff
    }

    /// A Fisher-Yates shuffle from the front.
    pub fn shuffle<T>(self, items: &mut [T]) {
        for index in 0..items.len().saturating_sub(1) {
            let offset = (self.number(index as u64) * (items.len() - index) as f64) as usize;
            items.swap(index, index.saturating_add(offset).min(items.len() - 1));
        }
    }
}
