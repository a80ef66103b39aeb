//! Makes each mipmap from linear samples of the level above, as OpenGL's drivers do.

use fragloom_base::Result;
use fragloom_plan::{Filter, Rect, Sampling, TextureKind, TextureShape, Wrap};
use glam::UVec2;
use rustc_hash::FxHashMap;

use super::descriptor::Descriptors;
use super::layout::Layout;
use super::sampler::{Reading, Sampler};
use super::{Texture, texel};
use crate::ir::{Arithmetic, Buffer, Builder, Program, Value};
use crate::lower::{Level, Lookup};
use crate::{Kernel, Options, Stopper};

/// The kernels that halve each format.
#[derive(Default)]
pub struct Mipmapper(FxHashMap<Reading, Result<Kernel>>);

impl Mipmapper {
    pub fn make(&mut self, texture: &mut Texture, stopper: &Stopper) -> Result<()> {
        let sampling = Sampling::new(Filter::Linear, Wrap::Clamp);
        texture.arrange(Layout { has_mipmaps: true, ..texture.layout.drawable() })?;
        texture.make_ready(sampling)?;
        let layout = texture.layout;
        // Each face of a cube is halved as a flat texture of its own.
        let is_volume = layout.shape.kind == TextureKind::Volume;
        let shape =
            TextureShape { kind: if is_volume { TextureKind::Volume } else { TextureKind::Flat }, ..layout.shape };
        let reading = Reading::new(&Layout { shape, ..layout }, sampling);
        let kernel = self.0.entry(reading).or_insert_with(|| Kernel::new(&halving(reading), Options::default()));
        let kernel = kernel.as_ref().map_err(Clone::clone)?;
        let memory = texture.memory_to_change()?;
        for (above, level) in layout.levels().zip(layout.levels().skip(1)) {
            let (source, target) = memory.split_at_mut(level.start);
            for slice in 0..level.size.z {
                let mut descriptors = Descriptors::default();
                descriptors.add_level(if is_volume { above } else { above.slice(slice) });
                let place = level.size.as_vec3().recip().extend(slice as f32 + 0.5).to_array();
                let buffers = [bytemuck::cast_slice(&place), descriptors.bytes(), source];
                let region = Rect { origin: UVec2::ZERO, size: level.size.truncate() };
                let mut job = level.slice(slice).job(&buffers, target, region);
                job.bottom_row -= level.start as u32;
                kernel.run(job, stopper).map_err(|_| crate::backend::stopped())?;
            }
        }
        Ok(())
    }
}

/// Its first buffer has the size of a texel of the target along each axis, and then the centre of the slice.
fn halving(reading: Reading) -> Program {
    let mut b = Builder::default();
    let position = b.begin_function(2);
    let given = [0, 1, 2, 3].map(|word| b.fetch(Buffer(0), Value::FALSE, word));
    let centre = [position[0], position[1], given[3]];
    let place = [0, 1, 2].map(|axis| b.mul(centre[axis], given[axis]));
    let lookup = Lookup::Filtered { place, offset: [Value::FALSE; 3], level: Level::Explicit(Value::FALSE) };
    let colour = Sampler::new(0, reading).sample(&mut b, lookup);
    let words = texel::encoded(&mut b, reading.format, colour);
    let main = b.end_function(words.to_vec());
    b.finish(main)
}
