//! Sampler objects, one for each filter and wrap.

use std::collections::hash_map::Entry;

use fragloom_base::Result;
use fragloom_plan::{Filter, Sampling, Wrap};
use glow::HasContext;
use rustc_hash::FxHashMap;

use crate::gpu::refused;

/// Each unit has samplers of its own, so that a border colour can be animated without making new ones.
#[derive(Default)]
pub struct Samplers(FxHashMap<(u32, Filter, [Wrap; 2]), glow::Sampler>);

impl Samplers {
    pub fn bind(&mut self, gl: &glow::Context, unit: u32, Sampling { filter, wrap, border }: Sampling) -> Result<()> {
        let sampler = match self.0.entry((unit, filter, wrap)) {
            Entry::Occupied(entry) => *entry.get(),
            Entry::Vacant(entry) => *entry.insert(create(gl, filter, wrap)?),
        };
        unsafe {
            if wrap.contains(&Wrap::Border) {
                gl.sampler_parameter_f32_slice(sampler, glow::TEXTURE_BORDER_COLOR, &border);
            }
            gl.bind_sampler(unit, Some(sampler));
        }
        Ok(())
    }

    pub fn delete(&mut self, gl: &glow::Context) {
        self.0.drain().for_each(|(_, sampler)| unsafe { gl.delete_sampler(sampler) });
    }
}

fn create(gl: &glow::Context, filter: Filter, wrap: [Wrap; 2]) -> Result<glow::Sampler> {
    let (shrinking, enlarging) = match filter {
        Filter::Nearest => (glow::NEAREST, glow::NEAREST),
        Filter::Linear => (glow::LINEAR, glow::LINEAR),
        Filter::Mipmap => (glow::LINEAR_MIPMAP_LINEAR, glow::LINEAR),
    };
    let [across, up] = wrap.map(|wrap| match wrap {
        Wrap::Border => glow::CLAMP_TO_BORDER,
        Wrap::Clamp => glow::CLAMP_TO_EDGE,
        Wrap::Repeat => glow::REPEAT,
        Wrap::Mirror => glow::MIRRORED_REPEAT,
    });
    let sampler = unsafe { gl.create_sampler() }.map_err(refused)?;
    for (name, value) in [
        (glow::TEXTURE_MIN_FILTER, shrinking),
        (glow::TEXTURE_MAG_FILTER, enlarging),
        (glow::TEXTURE_WRAP_S, across),
        (glow::TEXTURE_WRAP_T, up),
        (glow::TEXTURE_WRAP_R, up),
    ] {
        unsafe { gl.sampler_parameter_i32(sampler, name, value as i32) };
    }
    Ok(sampler)
}
