//! What owning the code can tell an author: the code itself, where its time goes, and where a NaN came from.
//!
//! Each takes a draw whose textures exist and hold their content, and leaves them as they were.

use fragloom_base::{Diagnostic, Location, Result};
use fragloom_plan::{Draw, TextureId};
use glam::UVec2;

use super::Native;
use crate::lower::Lowered;
use crate::{Form, Kernel, Options, interpret};

/// The time that a pass spends on one line of one function.
#[derive(Clone, Debug)]
pub struct LineCost {
    /// None in fragloom's own code.
    pub location: Option<Location>,
    pub function: String,
    pub cycles: f64,
}

/// The first NaN that leads to a pixel's.
#[derive(Clone, Debug)]
pub struct FirstNan {
    pub diagnostic: Diagnostic,
    /// The texture and the texel that it was read from, unless the pass made it.
    pub read: Option<(TextureId, UVec2)>,
}

impl Native {
    /// A stage of the pass's compilation, as text.
    pub fn listing(&mut self, draw: &Draw, form: Form) -> Result<String> {
        Kernel::listing(&self.lower(draw)?.0.program, form)
    }

    /// The costliest comes first.
    pub fn profile(&mut self, draw: &Draw) -> Result<Vec<LineCost>> {
        self.programs.check(&draw.program)?;
        let pass = self.programs.build(
            draw.program.id,
            &self.variant(draw),
            Options { is_profiled: true, ..Options::default() },
        )?;
        let untouched = self.textures[&draw.target].clone();
        self.stopper.reset();
        let profile = self.run(draw, &pass);
        self.textures.insert(draw.target, untouched);

        let mut lines = std::collections::BTreeMap::new();
        for (origin, cycles) in profile? {
            let (location, function) = (pass.origins.location(origin), pass.origins.function(origin));
            let line = location.as_ref().map(|place| (place.source.name.clone(), place.line_and_column().0));
            lines.entry((line, function.clone())).or_insert(LineCost { location, function, cycles: 0.0 }).cycles +=
                cycles;
        }
        let mut lines: Vec<_> = lines.into_values().collect();
        lines.sort_by(|first, second| second.cycles.total_cmp(&first.cycles));
        Ok(lines)
    }

    pub fn first_nan(&mut self, draw: &Draw, pixel: UVec2) -> Result<Option<FirstNan>> {
        let (lowered, reads_target) = self.lower(draw)?;
        let inputs = self.inputs(draw, &lowered.uniforms, reads_target)?;
        Ok(interpret::first_nan(&lowered, &inputs.buffers(), pixel).map(|found| {
            let read = found.read.and_then(|(buffer, offset)| {
                let (index, texture) = inputs.texture_in(buffer)?;
                let id = draw.textures.get(index).map_or(draw.target, |binding| binding.texture);
                Some((id, texture.texel_with_nan(offset as usize)))
            });
            FirstNan { diagnostic: found.diagnostic, read }
        }))
    }

    fn lower(&mut self, draw: &Draw) -> Result<(Lowered, bool)> {
        self.programs.check(&draw.program)?;
        self.programs.lower(draw.program.id, &self.variant(draw))
    }
}
