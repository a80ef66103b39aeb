//! The native device: the CPU draws every pass that it can, and OpenGL is opened only for the rest.

mod routes;
#[cfg(all(test, target_arch = "x86_64"))]
mod tests;
mod textures;

use std::sync::Arc;

use fragloom_base::{Diagnostic, Pixels, Result};
use fragloom_gl::Gpu;
use fragloom_native::{Native, Stopper};
use fragloom_plan::waits::{self, Stoppable};
use fragloom_plan::{Backend, Capabilities, Draw, KernelRun, Plan, ProgramText, Readback, Step, TextureId};
use rustc_hash::FxHashMap;

use routes::{Side, needs_triangles};
use textures::Texture;

pub struct Mixed {
    native: Native,
    stopper: Arc<dyn Stoppable>,
    /// None until something needs it. A failure is kept, so that the driver is looked for once.
    opengl: Option<Result<Gpu>>,
    /// The side that each program was compiled for.
    programs: FxHashMap<u64, Side>,
    /// Programs that the native side accepted and then could not compile, such as those that are too large, and why.
    too_hard: FxHashMap<u64, Diagnostic>,
    textures: FxHashMap<TextureId, Texture>,
    /// Steps that OpenGL has not been given yet. It gets many at once, as it is paced after each plan.
    for_opengl: Plan,
    /// The end of the latest plan, which has to wait for OpenGL. The caller can build its next frame meanwhile.
    postponed: Vec<Step>,
}

struct NativeDraws(Stopper);

impl Stoppable for NativeDraws {
    fn stop(&self) {
        self.0.stop();
    }

    fn progress(&self) -> u64 {
        self.0.progress()
    }
}

impl Mixed {
    pub fn new() -> Result<Self> {
        let native = Native::new()?;
        let (opengl, programs, too_hard, textures, for_opengl, postponed) = Default::default();
        let stopper = Arc::new(NativeDraws(native.stopper()));
        Ok(Self { native, stopper, opengl, programs, too_hard, textures, for_opengl, postponed })
    }

    /// Puts a question about a draw that is about to be carried out. None if it is for OpenGL.
    pub fn ask<T>(&mut self, draw: &Draw, question: impl FnOnce(&mut Native) -> Result<T>) -> Result<Option<T>> {
        self.catch_up()?;
        if self.side_of(&draw.program) == Side::OpenGl {
            return Ok(None);
        }
        self.gather(draw, Side::Native)?;
        waits::stoppable(Arc::clone(&self.stopper), || question(&mut self.native)).map(Some)
    }

    /// Opens OpenGL if need be. `reason` says what needs it, and is the error if there is no driver.
    fn opengl_for(&mut self, reason: impl FnOnce() -> Diagnostic) -> Result<&mut Gpu> {
        self.opengl
            .get_or_insert_with(|| fragloom_gl::open(None))
            .as_mut()
            .map_err(|missing| [&missing.message].into_iter().chain(&missing.hints).fold(reason(), Diagnostic::hint))
    }

    fn open_gpu(&mut self) -> Option<&mut Gpu> {
        self.opengl.as_mut()?.as_mut().ok()
    }

    /// OpenGL, once it has been given every step that is for it.
    fn flush(&mut self) -> Result<&mut Gpu> {
        let plan = std::mem::take(&mut self.for_opengl);
        let gpu = self.open_gpu().expect("a plan is prepared before it is carried out");
        if !plan.steps.is_empty() {
            gpu.execute(&plan)?;
        }
        Ok(gpu)
    }

    fn backend(&mut self, side: Side) -> Result<&mut dyn Backend> {
        Ok(match side {
            Side::Native => &mut self.native,
            Side::OpenGl => self.flush()?,
        })
    }

    fn give(&mut self, side: Side, step: Step) -> Result<()> {
        if side == Side::Native {
            return self.native.execute(&Plan { steps: vec![step] });
        }
        self.for_opengl.steps.push(step);
        Ok(())
    }

    /// Settles a program's side. For OpenGL, that takes compiling it.
    fn place(&mut self, program: &ProgramText) -> Result<()> {
        let refusal = self.refusal(program);
        self.programs.insert(program.id, if refusal.is_some() { Side::OpenGl } else { Side::Native });
        match refusal {
            Some(refusal) => self.opengl_for(|| refusal)?.compile(program),
            None => Ok(()),
        }
    }

    fn catch_up(&mut self) -> Result<()> {
        let steps = std::mem::take(&mut self.postponed);
        if steps.is_empty() { Ok(()) } else { self.carry_out(&steps) }
    }

    /// After an error it still makes and frees what the steps name, so that the planner's list stays true.
    fn carry_out(&mut self, steps: &[Step]) -> Result<()> {
        let mut left = steps.iter().zip(self.sides(steps));
        let drawn = waits::stoppable(Arc::clone(&self.stopper), || {
            left.try_for_each(|(step, side)| self.take_step(step, side))
        });
        let tidied =
            left.filter(|(step, _)| step.target().is_none()).try_for_each(|(step, side)| self.take_step(step, side));
        let sent = if self.for_opengl.steps.is_empty() { Ok(()) } else { self.flush().map(drop) };
        drawn.and(tidied).and(sent)
    }

    fn take_step(&mut self, step: &Step, side: Side) -> Result<()> {
        match step {
            Step::Create(id, shape) => drop(self.textures.insert(*id, Texture::new(*shape))),
            Step::Delete(id) => self.delete(*id)?,
            Step::Mipmaps(id) => self.bring(*id, side, true)?,
            Step::Provide(_) | Step::Free(_) => self.give(Side::OpenGl, step.clone())?,
            Step::Forget(id) => {
                self.too_hard.remove(id);
                self.give(Side::Native, step.clone())?;
                if self.programs.remove(id) == Some(Side::OpenGl) && self.open_gpu().is_some() {
                    self.give(Side::OpenGl, step.clone())?;
                }
            }
            Step::Upload { .. } | Step::Clear(_) | Step::Copy { .. } | Step::Draw(_) | Step::Mesh(_) => {
                waits::check_not_stopped()?;
                self.write(step, side)?;
            }
        }
        Ok(())
    }

    /// The side from which a texture can be read.
    fn holder(&mut self, texture: TextureId) -> Result<Side> {
        self.catch_up()?;
        // After an error in OpenGL, a postponed step may never have filled it.
        let side = self.textures[&texture].holder().unwrap_or(Side::Native);
        self.bring(texture, side, false).map(|()| side)
    }
}

impl Backend for Mixed {
    fn name(&self) -> String {
        Native::NAME.to_owned()
    }

    fn capabilities(&self) -> Capabilities {
        self.native.capabilities()
    }

    fn activate(&self) -> Result<()> {
        self.opengl.iter().flatten().try_for_each(Gpu::activate)
    }

    /// With no driver, no fault is found in a program that needs one.
    fn compile(&mut self, program: &ProgramText) -> Result<()> {
        self.catch_up()?;
        let compiled = self.place(program);
        if self.side_of(program) == Side::OpenGl && self.open_gpu().is_none() { Ok(()) } else { compiled }
    }

    fn has_compiled(&self, program: &ProgramText) -> bool {
        self.programs.contains_key(&program.id)
    }

    fn objects(&self) -> [usize; 2] {
        [self.textures.len(), self.programs.len()]
    }

    fn prepare(&mut self, plan: &Plan) -> Result<()> {
        self.catch_up()?;
        self.compile_natively(plan);
        plan.steps.iter().try_for_each(|step| match step {
            Step::Draw(draw) => self.place(&draw.program),
            Step::Mesh(mesh) => {
                self.opengl_for(|| needs_triangles(mesh))?;
                mesh.draws.iter().try_for_each(|(triangles, _)| {
                    self.programs.insert(triangles.program.id, Side::OpenGl);
                    self.flush()?.compile(&triangles.program)
                })
            }
            _ => Ok(()),
        })
    }

    fn execute(&mut self, plan: &Plan) -> Result<()> {
        self.catch_up()?;
        let (now, later) = plan.steps.split_at(self.start_of_postponable(&plan.steps));
        let outcome = self.carry_out(now);
        self.postponed = later.iter().filter(|step| outcome.is_ok() || step.target().is_none()).cloned().collect();
        outcome
    }

    fn run_kernel(&mut self, run: KernelRun<'_>) -> Result<()> {
        self.opengl_for(|| Diagnostic::error("a compute stage needs OpenGL"))?.run_kernel(run)
    }

    fn finish(&mut self) -> Result<()> {
        self.catch_up()?;
        self.open_gpu().map_or(Ok(()), Gpu::finish)
    }

    fn read(&mut self, texture: TextureId) -> Result<Pixels> {
        let side = self.holder(texture)?;
        self.backend(side)?.read(texture)
    }

    fn read_rows(&mut self, texture: TextureId, row_bytes: usize, take: &mut dyn FnMut(&[u8])) -> Result<()> {
        let side = self.holder(texture)?;
        self.backend(side)?.read_rows(texture, row_bytes, take)
    }

    /// The lowest bit of the slot says which side has it.
    fn start_reading(&mut self, texture: TextureId) -> Result<Readback> {
        let side = self.holder(texture)?;
        let readback = self.backend(side)?.start_reading(texture)?;
        Ok(Readback { slot: 2 * readback.slot + side as usize, ..readback })
    }

    fn finish_reading(&mut self, readback: Readback) -> Result<Pixels> {
        self.backend(Side::BOTH[readback.slot % 2])?.finish_reading(Readback { slot: readback.slot / 2, ..readback })
    }
}
