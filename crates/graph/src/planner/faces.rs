//! The steps for a texture that users' programs draw face by face, over an earlier picture or over zeros.

use super::merge::Merged;
use super::{Planner, codegen};
use crate::image::Faces;
use crate::plan::{Draw, Step, TextureId};

impl Planner {
    pub(super) fn draw_faces(
        &mut self,
        merged: &Merged,
        index: usize,
        faces: &Faces,
        target: TextureId,
        steps: &mut Vec<Step>,
    ) {
        let item = &merged.items[index];
        match &faces.under {
            Some(under) => {
                let from = self.textures.read(merged.item_of(under).content, false, steps);
                steps.push(Step::Copy { from, to: target });
            }
            None if faces.calls.is_empty() => steps.push(Step::Clear(target)),
            None => {}
        }
        for (face, call) in (0..).zip(&faces.calls) {
            let pass = codegen::whole(merged, item.image.label(), call, &mut self.programs);
            let draw = self.bind(merged, index, pass, target, steps);
            steps.push(Step::Draw(Draw { face, clear: false, ..draw }));
        }
    }
}
