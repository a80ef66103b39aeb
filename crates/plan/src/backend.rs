//! What a device must do to carry out plans.

use std::any::Any;

use fragloom_base::{Pixels, Result};

use crate::{KernelRun, Plan, ProgramText, TextureId, TextureShape};

/// Holds the textures, buffers and programs that plans name. Dropping it frees them.
pub trait Backend: Any {
    /// The device's name.
    fn name(&self) -> String;
    fn capabilities(&self) -> Capabilities;
    /// A thread can have several back ends. This must come between a call of another one and any of those below.
    fn activate(&self) -> Result<()>;

    /// A program is compiled once, even if that fails, and is held until a plan forgets it.
    fn compile(&mut self, program: &ProgramText) -> Result<()>;
    fn has_compiled(&self, program: &ProgramText) -> bool;
    /// How many textures and programs it holds.
    fn objects(&self) -> [usize; 2];

    /// Compiles every program of a plan, and draws nothing.
    fn prepare(&mut self, plan: &Plan) -> Result<()> {
        plan.programs().try_for_each(|program| self.compile(program))
    }
    /// Starts the work of a plan that has been prepared. The device may still be at it on return.
    fn execute(&mut self, plan: &Plan) -> Result<()>;
    /// Runs a compute stage, and waits for its results.
    fn run_kernel(&mut self, run: KernelRun<'_>) -> Result<()>;
    /// Waits until the device has done all that it was given.
    fn finish(&mut self) -> Result<()>;

    /// Waits for a flat texture, and copies it, top row first: as `F32` for `Rgba32F`, `U16` for `Rgba16`, or as bytes.
    fn read(&mut self, texture: TextureId) -> Result<Pixels>;
    /// Lends the rows that [`Self::read`] gives, one at a time. A device that draws in memory makes no copy.
    fn read_rows(&mut self, texture: TextureId, row_bytes: usize, take: &mut dyn FnMut(&[u8])) -> Result<()> {
        self.read(texture).map(|pixels| pixels.bytes().chunks(row_bytes).for_each(take))
    }
    /// Has the device copy a flat texture while it goes on with later work, which may draw over the texture.
    fn start_reading(&mut self, texture: TextureId) -> Result<Readback>;
    fn finish_reading(&mut self, readback: Readback) -> Result<Pixels>;
}

/// What the planner knows about the device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capabilities {
    /// The longest side of a texture.
    pub max_size: u32,
}

impl Default for Capabilities {
    fn default() -> Self {
        Self { max_size: 16384 }
    }
}

/// A copy of a texture that is on its way from the device.
pub struct Readback {
    /// The back end's own number for it.
    pub slot: usize,
    pub shape: TextureShape,
}

impl Readback {
    /// A larger texture must be read at once.
    pub const MAX_BYTES: u64 = 256 << 20;
}
