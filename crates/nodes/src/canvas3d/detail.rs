//! Coarser meshes for crowds of spheres that are too small on screen for their facets to show.

use std::rc::Rc;

use fragloom_base::{Result, key_of};
use fragloom_model::Mesh;
use glam::{DAffine3, DVec3};

use super::model::Model;
use crate::build::Context;

const LEVELS: [u32; 10] = [8, 12, 16, 24, 32, 48, 64, 96, 128, 256];
/// How far, in pixels, a coarser sphere's outline may stray.
const TOLERANCE: f64 = 0.1;
/// Over the square of the segments, and as shares of the radius: how far a sphere's facets lie below it on average,
/// and how far they stray from that.
const MEAN_SAG: f64 = 4.0;
const STRAY: f64 = 5.0;
/// Spheres with fewer triangles than this between them are drawn as they are.
const CROWD: u64 = 1_000_000;
/// A coarser mesh, with a draw of its own, is used only if it saves this many triangles.
const WORTH_SAVING: u64 = 100_000;

/// The segments to draw each copy of a sphere with, given its radius in pixels.
pub fn choose(segments: u32, radii: &[f64]) -> Vec<u32> {
    if radii.len() as u64 * u64::from(segments * segments) / 2 < CROWD {
        return vec![segments; radii.len()];
    }
    let levels = &LEVELS[..LEVELS.partition_point(|&level| level < segments)];
    let is_too_coarse = |level: u32, radius: f64| radius * STRAY > TOLERANCE * f64::from(level * level);
    let needs: Vec<_> =
        radii.iter().map(|&radius| levels.partition_point(|&level| is_too_coarse(level, radius))).collect();
    let mut counts = vec![0; levels.len() + 1];
    needs.iter().for_each(|&need| counts[need] += 1);

    // From the finest down, a level is given up for the next one in use unless it saves enough.
    let mut given = vec![segments; levels.len() + 1];
    for (index, &level) in levels.iter().enumerate().rev() {
        let finer = given[index + 1];
        let saved = counts[..=index].iter().sum::<u64>() * u64::from(finer * finer - level * level) / 2;
        given[index] = if saved >= WORTH_SAVING && counts[index] > 0 { level } else { finer };
    }
    needs.into_iter().map(|need| given[need]).collect()
}

/// A sphere of `level` segments that is as large, on average, as one of `segments`.
pub fn coarser(cx: &mut Context<'_>, segments: u32, level: u32) -> Result<Rc<Model>> {
    let key = key_of(("coarser sphere", segments, level));
    let mean_radius = |segments: u32| 1.0 - MEAN_SAG / f64::from(segments * segments);
    let scale = DAffine3::from_scale(DVec3::splat(mean_radius(segments) / mean_radius(level)));
    cx.memory().remember_lasting(key, || Ok(Model::new(key, Mesh::sphere(level).transformed(scale).into())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_crowd_is_made_coarser_and_only_as_far_as_its_size_allows() {
        assert_eq!(choose(64, &[3.0; 400]), [64; 400]);
        let chosen = choose(64, &[&[f64::INFINITY, 200.0][..], &[10.0; 1000], &[1.0; 10]].concat());
        assert_eq!([chosen[0], chosen[1], chosen[2], chosen[1011]], [64, 64, 24, 24]);
        assert_eq!(choose(8, &[0.1; 10_000]), [8; 10_000]);
    }
}
