//! An image that is drawn as triangles.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use fragloom_plan::{DepthTest, Format, ProgramText, Triangles};
use rustc_hash::FxHashSet;

use crate::image::{Image, Recipe};
use crate::shader::BoundSampler;

/// Draws in order into one target, which starts as `clear`, with depth 1. See [`crate::Image::mesh`].
#[derive(Default)]
pub struct MeshPass {
    pub clear: [f32; 4],
    /// More than 1 for multisampling.
    pub samples: u32,
    pub draws: Vec<MeshDraw>,
}

#[derive(Hash)]
pub struct MeshDraw {
    pub triangles: Arc<Triangles>,
    /// At most 16, which is what OpenGL 3.3 promises.
    pub samplers: Vec<BoundSampler>,
}

impl MeshPass {
    pub fn push(&mut self, triangles: Triangles, samplers: Vec<BoundSampler>) {
        self.draws.push(MeshDraw { triangles: Arc::new(triangles), samplers });
    }

    pub(crate) fn needs_depth(&self) -> bool {
        self.draws.iter().any(|draw| draw.triangles.state.depth != DepthTest::Off)
    }
}

impl Image {
    /// What `variant` writes, unblended, on the triangles that `program` draws in the nearest mesh pass that has any.
    pub fn triangles_redrawn(&self, program: &ProgramText, variant: &Arc<ProgramText>) -> Option<Image> {
        let (mut open, mut seen) = (vec![self], FxHashSet::default());
        while let Some(image) = open.pop() {
            open.extend(image.usage().reads.iter().map(|(input, _)| input).filter(|input| seen.insert(input.key())));
            let Recipe::Mesh(pass) = image.recipe() else { continue };
            let mut redrawn = MeshPass::default();
            for draw in pass.draws.iter().filter(|draw| draw.triangles.program.id == program.id) {
                let mut triangles = Triangles { program: Arc::clone(variant), ..Triangles::clone(&draw.triangles) };
                triangles.state.blend = None;
                redrawn.push(triangles, draw.samplers.clone());
            }
            if !redrawn.draws.is_empty() {
                return Some(Image::mesh("variable", image.size(), Format::Rgba32F, redrawn));
            }
        }
        None
    }
}

impl Hash for MeshPass {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.clear.map(f32::to_bits), self.samples, &self.draws).hash(state);
    }
}
