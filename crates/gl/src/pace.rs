//! Keeps the CPU from running far ahead of the device.

use std::collections::VecDeque;

use fragloom_base::Result;
use fragloom_plan::waits::waiting;
use fragloom_plan::{Plan, Step};
use glow::HasContext;

use crate::gpu::refused;

const BATCHES_IN_FLIGHT: usize = 2;
/// Plans with only light passes share a fence up to this many pixels, as waking for each would slow a small picture.
const BATCH_PIXELS: u64 = 2_000_000;
/// What any pass counts for at least.
const LEAST_PIXELS: u64 = BATCH_PIXELS / 32;

#[derive(Default)]
pub struct Pacer {
    fences: VecDeque<glow::Fence>,
    /// Since the last fence.
    pixels: u64,
}

impl Pacer {
    /// Sends off a plan's work, and waits if too much is under way.
    pub fn pace(&mut self, gl: &glow::Context, plan: &Plan) -> Result<()> {
        let pixels = |step: &Step| match step {
            Step::Draw(draw) if !draw.heavy => draw.region.size.as_u64vec2().element_product().max(LEAST_PIXELS),
            _ => BATCH_PIXELS,
        };
        self.pixels += plan.steps.iter().map(pixels).sum::<u64>();
        unsafe {
            if self.pixels >= BATCH_PIXELS {
                self.fences.push_back(gl.fence_sync(glow::SYNC_GPU_COMMANDS_COMPLETE, 0).map_err(refused)?);
                self.pixels = 0;
            }
            gl.flush();
        }
        self.wait_for_all_but(gl, BATCHES_IN_FLIGHT);
        Ok(())
    }

    /// Waits for one batch at a time, so that several frames never pass for one slow one.
    pub fn wait_for_all_but(&mut self, gl: &glow::Context, batches: usize) {
        for fence in self.fences.drain(..self.fences.len().saturating_sub(batches)) {
            waiting(|| while unsafe { gl.client_wait_sync(fence, 0, i32::MAX) } == glow::TIMEOUT_EXPIRED {});
            unsafe { gl.delete_sync(fence) };
        }
    }
}
