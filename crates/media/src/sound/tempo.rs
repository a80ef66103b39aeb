//! The tempo at which a sound's rises repeat.

use super::meter::HOPS_A_SECOND;

/// Of tempos that fit as well, such as one and its double, the nearest to this is taken.
const LIKELIEST: f32 = 125.0;
/// In octaves.
const SPREAD: f32 = 0.9;
/// Tempos are tried in tenths, from 60 to 200.
const TENTHS: std::ops::RangeInclusive<u16> = 600..=2000;
const BEATS: u8 = 4;
/// Below this correlation with itself a few beats later, a sound has no beat.
const LEAST_LIKENESS: f32 = 0.15;

/// `rises` has a number for each hop, and is longer than four of the slowest beats.
pub fn estimate(rises: &[f32]) -> Option<f32> {
    let mean = rises.iter().sum::<f32>() / rises.len() as f32;
    let centred = Vec::from_iter(rises.iter().map(|rise| rise - mean));
    let hops_in_beat = |tempo: f32| 60.0 * HOPS_A_SECOND / tempo;
    let longest = (f32::from(BEATS) * hops_in_beat(f32::from(*TENTHS.start()) / 10.0)) as usize + 1;
    let correlation = |lag: usize| centred.iter().zip(&centred[lag..]).map(|(one, other)| one * other).sum::<f32>();
    let correlations = Vec::from_iter((0..=longest).map(correlation));
    let at = |lag: f32| correlations[lag as usize] * (1.0 - lag.fract()) + correlations[lag as usize + 1] * lag.fract();
    let likeness = |tempo: f32| {
        (1..=BEATS).map(|beats| at(f32::from(beats) * hops_in_beat(tempo))).sum::<f32>() / f32::from(BEATS)
    };
    let score = |tempo: f32| likeness(tempo) * (-0.5 * ((tempo / LIKELIEST).log2() / SPREAD).powi(2)).exp();
    let scored = TENTHS.map(|tenths| f32::from(tenths) / 10.0).map(|tempo| (tempo, score(tempo)));
    let (best, _) = scored.max_by(|one, other| one.1.total_cmp(&other.1))?;
    (likeness(best) > LEAST_LIKENESS * correlations[0]).then_some(best)
}
