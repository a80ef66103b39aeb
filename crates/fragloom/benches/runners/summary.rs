//! The engine's speed beside one other runner, over all the projects that both can run.

use std::fmt;

/// A project is slow if the other runner misses 60 frames a second.
const SLOW_MS: f64 = 16.0;

/// Milliseconds a frame.
#[derive(Clone, Copy)]
pub struct Times {
    pub ours: f64,
    pub theirs: f64,
}

pub struct Summary {
    /// How many times as fast the engine is, in ascending order.
    all: Vec<f64>,
    slow: Vec<f64>,
}

impl Summary {
    pub fn of(times: &[Times]) -> Self {
        let gains =
            |least_ms| Vec::from_iter(times.iter().filter(|it| it.theirs > least_ms).map(|it| it.theirs / it.ours));
        let mut all = gains(0.0);
        all.sort_by(f64::total_cmp);
        Self { all, slow: gains(SLOW_MS) }
    }

    /// Of the native back end beside llvmpipe.
    pub fn missed_targets(&self) -> impl Iterator<Item = String> {
        let results =
            [("mean", mean(&self.all), 2.2), ("slow ones' mean", mean(&self.slow), 1.6), ("worst", self.at(0), 0.8)];
        let missed = results.into_iter().filter(|(_, result, target)| result < target);
        missed.map(|(name, _, target)| format!("the {name} misses its target of {target}x"))
    }

    fn at(&self, rank: usize) -> f64 {
        self.all.get(rank).copied().unwrap_or(f64::NAN)
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (count, median, worst) = (self.all.len(), self.at(self.all.len() / 2), self.at(0));
        write!(f, "{count} projects, geometric mean {:.2}x, median {median:.2}x, worst {worst:.2}x", mean(&self.all))?;
        write!(f, "; {} over {SLOW_MS} ms, geometric mean {:.2}x", self.slow.len(), mean(&self.slow))
    }
}

fn mean(gains: &[f64]) -> f64 {
    (gains.iter().map(|gain| gain.ln()).sum::<f64>() / gains.len() as f64).exp()
}
