//! One full-screen pass.

use fragloom_base::{Diagnostic, Result};
use fragloom_plan::{Draw, Plan, Step, TextureId};
use rustc_hash::FxHashMap;

use super::Native;
use super::host::Variant;
use super::programs::Pass;
use crate::ir::{Buffer, Origin};
use crate::lower::Uniforms;
use crate::texture::{Descriptors, Layout, Sampler, Texture};

/// All that a kernel reads.
pub struct Inputs {
    uniforms: Vec<u8>,
    descriptors: Descriptors,
    textures: Vec<Texture>,
}

impl Inputs {
    pub fn buffers(&self) -> Vec<&[u8]> {
        [&self.uniforms[..], self.descriptors.bytes()]
            .into_iter()
            .chain(self.textures.iter().map(Texture::memory))
            .collect()
    }

    /// The texture in a buffer, with its place among the draw's.
    pub fn texture_in(&self, buffer: Buffer) -> Option<(usize, &Texture)> {
        let index = usize::from(buffer.0.checked_sub(Sampler::FIRST_BUFFER.0)?);
        self.textures.get(index).map(|texture| (index, texture))
    }
}

impl Native {
    /// The variant of each draw whose textures the plan makes or are here already.
    pub(super) fn variants<'a>(&self, plan: &'a Plan) -> Vec<(&'a Draw, Variant)> {
        let mut changed = FxHashMap::<TextureId, Option<Layout>>::default();
        let mut variants = Vec::new();
        for step in &plan.steps {
            let layout = |id| changed.get(&id).copied().unwrap_or_else(|| self.layout(id));
            let (id, layout) = match step {
                Step::Create(id, shape) => (*id, Some(Layout::new(*shape))),
                Step::Copy { from, to } => (*to, layout(*from)),
                Step::Mipmaps(id) => (*id, layout(*id).map(Layout::drawable)),
                Step::Draw(draw) => {
                    variants.extend(Variant::of(draw, layout).map(|variant| (draw, variant)));
                    (draw.target, layout(draw.target).map(Layout::drawable))
                }
                _ => continue,
            };
            changed.insert(id, layout);
        }
        variants
    }

    pub(super) fn variant(&self, draw: &Draw) -> Variant {
        Variant::of(draw, |id| self.layout(id)).expect("a plan creates its textures")
    }

    pub(super) fn draw(&mut self, draw: &Draw) -> Result<()> {
        let pass = self.programs.pass(draw, self.variant(draw))?;
        if draw.region.size.min_element() == 0 {
            return Ok(());
        }
        self.run(draw, &pass).map(drop)
    }

    /// Gives the profile, if the kernel makes one.
    pub(super) fn run(&mut self, draw: &Draw, pass: &Pass) -> Result<Vec<(Origin, f64)>> {
        let mut inputs = self.inputs(draw, &pass.uniforms, pass.reads_target)?;
        let target = self.textures.get_mut(&draw.target).expect("a plan creates its targets");
        let layout = *target.layout();
        // Nothing reads what lies outside the region, but the other faces of a cube must stay.
        let is_flat = layout.shape.depth == 1;
        let memory = if is_flat { target.memory_to_replace(&mut self.spare)? } else { target.memory_to_change()? };
        let outcome = {
            let buffers = inputs.buffers();
            pass.kernel.run(layout.top().slice(draw.face).job(&buffers, memory, draw.region), &self.stopper)
        };
        if let Some(old) = inputs.textures.pop().filter(|_| pass.reads_target) {
            self.spare.keep(old);
        }
        outcome.map_err(|origin| match pass.origins.location(origin) {
            Some(location) => Diagnostic::error("the shader was stopped in this loop").at(location),
            None => super::stopped(),
        })
    }

    /// Also lays the draw's textures out as it needs them.
    pub(super) fn inputs(&mut self, draw: &Draw, uniforms: &Uniforms, reads_target: bool) -> Result<Inputs> {
        for binding in &draw.textures {
            self.texture(binding.texture).make_ready(binding.sampling)?;
        }
        let target = self.texture(draw.target);
        target.arrange(target.layout().drawable())?;

        let (mut descriptors, mut textures) = (Descriptors::default(), Vec::new());
        for binding in &draw.textures {
            let texture = &self.textures[&binding.texture];
            descriptors.add(texture.layout(), binding.sampling.border);
            textures.push(texture.clone());
        }
        let target = &self.textures[&draw.target];
        descriptors.add_level(target.layout().top().slice(draw.face));
        textures.extend(reads_target.then(|| target.clone()));
        Ok(Inputs { uniforms: uniforms.bytes(&draw.uniforms), descriptors, textures })
    }

    fn layout(&self, id: TextureId) -> Option<Layout> {
        self.textures.get(&id).map(|texture| *texture.layout())
    }
}
