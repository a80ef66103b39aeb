//! Drawing a frame's only pass straight into the window, which saves a cheap shader the copy that costs as much again.
//!
//! Its texture is then owed its pixels. The pass is kept, and is drawn again there if anything comes to need them.

use fragloom_base::Result;
use fragloom_plan::{Draw, Format, Plan, Rect, Step, TextureId};
use glam::UVec2;
use glow::HasContext;

use crate::gpu::Gpu;

/// A driver may compile a program again for a window's format, in mid-frame. That is quick for one of this many bytes.
const LONGEST_PROGRAM: usize = 6000;
/// After a pass has had to be drawn twice, the window is shown this many times before that is risked again.
const REST: u32 = 600;

#[derive(Default)]
pub struct Direct {
    /// The size of the current window, if one picture filled it when it was last shown.
    window: Option<UVec2>,
    /// The texture whose pixels are in the window's back buffer.
    in_window: Option<TextureId>,
    owed: Vec<Draw>,
    rest: u32,
}

impl Gpu {
    /// Says that a window has been shown, and gives its size if the next frame may be drawn straight into it.
    #[cfg(feature = "window")]
    pub(crate) fn offer_window(&mut self, size: Option<UVec2>) {
        self.direct.rest = self.direct.rest.saturating_sub(1);
        (self.direct.window, self.direct.in_window) = (size.filter(|_| self.direct.rest == 0), None);
    }

    #[cfg(feature = "window")]
    pub(crate) fn is_in_window(&self, texture: TextureId, size: UVec2) -> bool {
        self.direct.in_window == Some(texture) && self.direct.window == Some(size)
    }

    /// Draws a pass of this plan in the window, if it can be. Says whether it did.
    pub(crate) fn draw_direct(&mut self, draw: &Draw, plan: &Plan) -> Result<bool> {
        let shape = self.textures[&draw.target].shape;
        let fits = Some(shape.size) == self.direct.window
            && shape.format == Format::Rgba8
            && draw.region == (Rect { origin: UVec2::ZERO, size: shape.size })
            && draw.program.stages.iter().map(|stage| stage.text.len()).sum::<usize>() <= LONGEST_PROGRAM
            && plan.steps.iter().filter(|step| step.target().is_some()).count() == 1;
        if fits {
            unsafe {
                self.gl.bind_framebuffer(glow::FRAMEBUFFER, None);
                self.gl.viewport(0, 0, shape.size.x as i32, shape.size.y as i32);
                self.gl.disable(glow::FRAMEBUFFER_SRGB);
            }
            let drawn = self.draw_in_bound_target(draw);
            unsafe { self.gl.enable(glow::FRAMEBUFFER_SRGB) };
            drawn?;
            self.direct.in_window = Some(draw.target);
            self.direct.owed.push(draw.clone());
        }
        Ok(fits)
    }

    /// Draws what is owed and is about to be read, or to become impossible to draw.
    pub(crate) fn settle_before(&mut self, step: &Step) -> Result<()> {
        if self.direct.owed.is_empty() {
            return Ok(());
        }
        let changed = if let Step::Delete(texture) = step { Some(*texture) } else { step.target() };
        let is_replaced = |owed: &Draw| match step {
            Step::Draw(draw) => draw.target == owed.target && draw.region == owed.region,
            Step::Delete(_) | Step::Clear(_) | Step::Upload { .. } => changed == Some(owed.target),
            _ => false,
        };
        self.direct.owed.retain(|owed| !is_replaced(owed));
        self.direct.in_window.take_if(|texture| Some(*texture) == changed);
        self.settle_those(|owed| {
            changed == Some(owed.target)
                || owed.textures.iter().any(|input| Some(input.texture) == changed)
                || step.samplers().any(|read| read.texture == owed.target)
                || matches!(step, Step::Copy { from, .. } if *from == owed.target)
                || matches!(step, Step::Forget(program) if *program == owed.program.id)
        })
    }

    /// Gives a texture its pixels, if it is owed them.
    pub(crate) fn settle(&mut self, texture: TextureId) -> Result<()> {
        self.settle_those(|owed| owed.target == texture)
    }

    fn settle_those(&mut self, is_due: impl Fn(&Draw) -> bool) -> Result<()> {
        for draw in Vec::from_iter(self.direct.owed.extract_if(.., |owed| is_due(owed))) {
            (self.direct.window, self.direct.rest) = (None, REST);
            self.begin_drawing();
            self.draw(&draw)?;
        }
        Ok(())
    }
}
