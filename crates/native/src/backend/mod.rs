//! The textures and programs that plans name, and the loop that carries out a plan.

mod draw;
mod host;
mod inspect;
mod programs;

use fragloom_base::{Diagnostic, Pixels, Result};
use fragloom_plan::{Backend, Capabilities, KernelRun, Plan, ProgramText, Readback, Step, TextureId};
pub use inspect::{FirstNan, LineCost};
use programs::Programs;
use rustc_hash::FxHashMap;

use crate::texture::{Mipmapper, Spare, Texture};
use crate::{Kernel, Stopper};

/// Carries out full-screen passes on the CPU's own cores. `execute` returns when the work is done.
pub struct Native {
    programs: Programs,
    textures: FxHashMap<TextureId, Texture>,
    /// Each shares its texture's memory, until that is drawn again.
    readbacks: Vec<Option<Texture>>,
    spare: Spare,
    mipmapper: Mipmapper,
    stopper: Stopper,
}

impl Native {
    pub const NAME: &str = "native";

    pub fn is_available() -> bool {
        Kernel::is_supported()
    }

    pub fn new() -> Result<Self> {
        if !Self::is_available() {
            return Err(Diagnostic::error("the native device needs an x86-64 processor with AVX2, FMA and F16C"));
        }
        let (programs, textures, readbacks, spare, mipmapper, stopper) = Default::default();
        Ok(Self { programs, textures, readbacks, spare, mipmapper, stopper })
    }

    /// Parses and checks a program once. An error says what in it only OpenGL can do.
    pub fn accepts(&mut self, program: &ProgramText) -> Result<()> {
        self.programs.check(program)
    }

    /// A texture's top level, as [`Step::Upload`] takes it.
    pub fn download(&mut self, texture: TextureId) -> Vec<u8> {
        self.textures[&texture].download()
    }

    /// Ends, from any thread, the call of `execute` that is running.
    pub fn stopper(&self) -> Stopper {
        self.stopper.clone()
    }

    fn carry_out(&mut self, step: &Step) -> Result<()> {
        match step {
            Step::Create(id, shape) => drop(self.textures.insert(*id, Texture::new(*shape)?)),
            Step::Upload { texture, bytes, .. } => {
                let texture = self.textures.get_mut(texture).expect("a plan creates its textures");
                texture.upload(bytes, &mut self.spare)?;
            }
            Step::Draw(draw) => self.draw(draw)?,
            Step::Provide(_) | Step::Mesh(_) | Step::Free(_) => return Err(needs_opengl("a mesh")),
            Step::Clear(id) => self.texture(*id).clear()?,
            Step::Copy { from, to } => {
                let shared = self.textures[from].clone();
                self.textures.insert(*to, shared).into_iter().for_each(|old| self.spare.keep(old));
            }
            Step::Mipmaps(id) => {
                let texture = self.textures.get_mut(id).expect("a plan creates its textures");
                self.mipmapper.make(texture, &self.stopper)?;
            }
            Step::Delete(id) => {
                self.textures.remove(id);
                self.spare = Spare::default();
            }
            Step::Forget(id) => self.programs.forget(*id),
        }
        Ok(())
    }

    fn texture(&mut self, id: TextureId) -> &mut Texture {
        self.textures.get_mut(&id).expect("a plan creates its textures")
    }
}

impl Backend for Native {
    fn name(&self) -> String {
        Self::NAME.to_owned()
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities::default()
    }

    fn activate(&self) -> Result<()> {
        Ok(())
    }

    fn compile(&mut self, program: &ProgramText) -> Result<()> {
        self.accepts(program)
    }

    fn has_compiled(&self, program: &ProgramText) -> bool {
        self.programs.contains(program)
    }

    fn objects(&self) -> [usize; 2] {
        [self.textures.len(), self.programs.count()]
    }

    fn prepare(&mut self, plan: &Plan) -> Result<()> {
        plan.programs().try_for_each(|program| self.accepts(program))?;
        self.programs.compile(&self.variants(plan))
    }

    fn execute(&mut self, plan: &Plan) -> Result<()> {
        self.stopper.reset();
        plan.steps.iter().try_for_each(|step| self.carry_out(step))
    }

    fn run_kernel(&mut self, _: KernelRun<'_>) -> Result<()> {
        Err(needs_opengl("a compute shader"))
    }

    fn finish(&mut self) -> Result<()> {
        Ok(())
    }

    fn read(&mut self, texture: TextureId) -> Result<Pixels> {
        Ok(self.textures[&texture].clone().into_pixels())
    }

    fn read_rows(&mut self, texture: TextureId, _: usize, take: &mut dyn FnMut(&[u8])) -> Result<()> {
        self.textures[&texture].read_rows(take);
        Ok(())
    }

    fn start_reading(&mut self, texture: TextureId) -> Result<Readback> {
        let texture = self.textures[&texture].clone();
        let slot = self.readbacks.iter().position(Option::is_none).unwrap_or(self.readbacks.len());
        self.readbacks.resize(self.readbacks.len().max(slot + 1), None);
        Ok(Readback { slot, shape: self.readbacks[slot].insert(texture).layout().shape })
    }

    fn finish_reading(&mut self, readback: Readback) -> Result<Pixels> {
        Ok(self.readbacks[readback.slot].take().expect("a readback is finished once").into_pixels())
    }
}

fn needs_opengl(what: &str) -> Diagnostic {
    Diagnostic::error(format!("only OpenGL can run {what}"))
}

pub(crate) fn stopped() -> Diagnostic {
    Diagnostic::error("drawing was stopped")
}
