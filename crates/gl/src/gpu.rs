//! The objects of one context, and the loop that carries out a plan.

use std::ffi::{CStr, c_void};
use std::sync::Arc;

use fragloom_base::{Diagnostic, Pixels, Result};
use fragloom_plan::waits::waiting;
use fragloom_plan::{Backend, Capabilities, Format, KernelRun, Plan, ProgramText, Readback, Step, TextureId};
use glow::HasContext;
use rustc_hash::FxHashMap;

use crate::compute::BlockSizes;
use crate::direct::Direct;
use crate::draw::Quad;
use crate::loop_cap::LoopCap;
use crate::pace::Pacer;
use crate::platform::no_driver;
use crate::program::Program;
use crate::readback::PixelBuffers;
use crate::sampler::Samplers;
use crate::storage::Stores;
use crate::texture::Texture;
use crate::uniform::Doubles;

/// Finds an OpenGL function by name.
pub type Loader<'a> = &'a dyn Fn(&CStr) -> *const c_void;

/// The OpenGL context that a [`Gpu`] was loaded from.
pub trait Context {
    /// Takes this thread back from any other context.
    fn make_current(&self) -> Result<()>;
}

pub struct Gpu {
    pub(crate) gl: Arc<glow::Context>,
    pub(crate) doubles: Doubles,
    pub(crate) block_sizes: BlockSizes,
    /// Failures too, so that a broken shader is compiled once.
    pub(crate) programs: FxHashMap<u64, Result<Program>>,
    pub(crate) textures: FxHashMap<TextureId, Texture>,
    pub(crate) samplers: Samplers,
    pub(crate) stores: Stores,
    pub(crate) pixel_buffers: PixelBuffers,
    pub(crate) quad: Quad,
    pub(crate) direct: Direct,
    pacer: Pacer,
    pub(crate) loop_cap: Option<LoopCap>,
    /// None where the caller keeps it current. It is dropped after the objects that were made in it.
    context: Option<Box<dyn Context>>,
}

impl Gpu {
    /// # Safety
    ///
    /// `loader` must give the functions of a context that is current now, and whenever the `Gpu` is used or dropped.
    pub unsafe fn load(loader: Loader<'_>) -> Result<Self> {
        let gl = unsafe { glow::Context::from_loader_function_cstr(loader) };
        // Without a driver Windows gives OpenGL 1.1, whatever is asked for.
        if !is_recent_enough(&gl) {
            let glow::Version { major, minor, .. } = gl.version();
            return Err(no_driver(format!("fragloom needs OpenGL 3.3, and the system has only {major}.{minor}")));
        }
        Self::new(Arc::new(gl), loader)
    }

    /// One that can call only what `glow` has.
    ///
    /// # Safety
    ///
    /// The context must be current now, and whenever the `Gpu` is used or dropped.
    pub unsafe fn adopt(gl: Arc<glow::Context>) -> Result<Self> {
        if !is_recent_enough(&gl) {
            return Err(Diagnostic::error("fragloom needs a desktop context of OpenGL 3.3 or later"));
        }
        Self::new(gl, &|_| std::ptr::null())
    }

    fn new(gl: Arc<glow::Context>, loader: Loader<'_>) -> Result<Self> {
        Ok(Self {
            quad: Quad::new(&gl)?,
            doubles: Doubles::load(loader),
            block_sizes: BlockSizes::load(loader),
            loop_cap: LoopCap::new(&gl)?,
            gl,
            programs: FxHashMap::default(),
            textures: FxHashMap::default(),
            samplers: Samplers::default(),
            stores: Stores::default(),
            pixel_buffers: PixelBuffers::default(),
            direct: Direct::default(),
            pacer: Pacer::default(),
            context: None,
        })
    }

    pub fn functions(&self) -> Arc<glow::Context> {
        Arc::clone(&self.gl)
    }

    /// Hands over the context that it was loaded from, so that [`Backend::activate`] makes that current.
    pub fn owning(mut self, context: impl Context + 'static) -> Self {
        self.context = Some(Box::new(context));
        self
    }

    pub fn version(&self) -> String {
        unsafe { self.gl.get_parameter_string(glow::VERSION) }
    }

    /// Whether this is a part of its name, and not a number, which would be its place among the devices.
    pub fn is_called(&self, part: &str) -> bool {
        part.parse::<usize>().is_err() && self.name().to_lowercase().contains(&part.to_lowercase())
    }

    pub fn is_software(&self) -> bool {
        let names = ["llvmpipe", "softpipe", "SwiftShader", "Software Renderer", "Basic Render Driver"];
        names.iter().any(|name| self.name().contains(name))
    }

    /// Waits for a texture, and copies its top level as [`Step::Upload`] takes it.
    pub fn download(&mut self, texture: TextureId) -> Result<Vec<u8>> {
        self.settle(texture)?;
        let bytes = waiting(|| self.textures[&texture].download(&self.gl));
        self.check().map(|()| bytes)
    }

    fn carry_out(&mut self, plan: &Plan) -> Result<()> {
        self.begin_drawing();
        for step in &plan.steps {
            self.settle_before(step)?;
            match step {
                Step::Create(id, shape) => drop(self.textures.insert(*id, Texture::new(&self.gl, *shape)?)),
                Step::Upload { texture, bytes, .. } => self.textures[texture].upload(&self.gl, bytes),
                Step::Draw(draw) if self.draw_direct(draw, plan)? => {}
                Step::Draw(draw) => self.draw(draw)?,
                Step::Provide(storage) => self.stores.provide(&self.gl, storage)?,
                Step::Mesh(mesh) => self.draw_mesh(mesh)?,
                Step::Free(key) => self.stores.free(&self.gl, *key),
                Step::Clear(id) => self.textures.get_mut(id).expect("a plan creates its targets").clear(&self.gl)?,
                Step::Copy { from, to } => {
                    let [from, to] = self
                        .textures
                        .get_disjoint_mut([from, to])
                        .map(|texture| texture.expect("a plan creates its textures"));
                    from.copy_to(&self.gl, to)?;
                }
                Step::Mipmaps(id) => self.textures[id].make_mipmaps(&self.gl),
                Step::Delete(id) => self.textures.remove(id).into_iter().for_each(|texture| texture.delete(&self.gl)),
                Step::Forget(id) => self.programs.remove(id).into_iter().flatten().for_each(|old| old.delete(&self.gl)),
            }
        }
        self.pacer.pace(&self.gl, plan)?;
        self.check()
    }

    /// As [`check`], with what shaders have reported.
    pub(crate) fn check(&self) -> Result<()> {
        check(&self.gl)?;
        self.loop_cap.iter().try_for_each(|cap| cap.check(&self.gl))
    }
}

/// [`Pixels`] of a format, from an expression that can give samples of any type.
macro_rules! pixels {
    ($format:expr, $samples:expr) => {
        match $format {
            Format::Rgba32F => $samples.map(Pixels::F32),
            Format::Rgba16 => $samples.map(Pixels::U16),
            _ => $samples.map(Pixels::U8),
        }
    };
}

impl Backend for Gpu {
    fn name(&self) -> String {
        unsafe { self.gl.get_parameter_string(glow::RENDERER) }
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities { max_size: unsafe { self.gl.get_parameter_i32(glow::MAX_TEXTURE_SIZE) } as u32 }
    }

    fn activate(&self) -> Result<()> {
        self.context.iter().try_for_each(|context| context.make_current())
    }

    fn compile(&mut self, text: &ProgramText) -> Result<()> {
        let compile = || match self.loop_cap.as_mut().and_then(|cap| cap.reporting(&self.gl, text)) {
            Some(program) => Ok(program),
            None => Program::new(&self.gl, text).map_err(|error| unless_lost(&self.gl, error)),
        };
        let compiled = self.programs.entry(text.id).or_insert_with(compile);
        compiled.as_ref().map(drop).map_err(Clone::clone)
    }

    fn has_compiled(&self, text: &ProgramText) -> bool {
        self.programs.contains_key(&text.id)
    }

    fn objects(&self) -> [usize; 2] {
        [self.textures.len(), self.programs.len()]
    }

    fn execute(&mut self, plan: &Plan) -> Result<()> {
        waiting(|| self.carry_out(plan)).map_err(|error| unless_lost(&self.gl, error))
    }

    fn run_kernel(&mut self, run: KernelRun<'_>) -> Result<()> {
        self.dispatch(run)
    }

    fn finish(&mut self) -> Result<()> {
        self.pacer.wait_for_all_but(&self.gl, 0);
        waiting(|| unsafe { self.gl.finish() });
        self.check()
    }

    fn read(&mut self, texture: TextureId) -> Result<Pixels> {
        self.settle(texture)?;
        let (gl, texture) = (&self.gl, &self.textures[&texture]);
        pixels!(texture.shape.format, {
            let samples = waiting(|| texture.read(gl));
            self.check().map(|()| samples)
        })
    }

    fn start_reading(&mut self, texture: TextureId) -> Result<Readback> {
        self.settle(texture)?;
        // A wrong frame must be found before it sets off, as an export keeps the frames from before an error.
        if self.loop_cap.as_ref().is_some_and(|cap| cap.is_in_use) {
            self.finish()?;
        }
        self.pixel_buffers.start(&self.gl, &self.textures[&texture])
    }

    fn finish_reading(&mut self, readback: Readback) -> Result<Pixels> {
        pixels!(readback.shape.format, self.pixel_buffers.finish(&self.gl, readback))
    }
}

/// The context may outlive the `Gpu`, so every object is deleted.
impl Drop for Gpu {
    fn drop(&mut self) {
        if self.activate().is_err() {
            return;
        }
        // Deleting would wait for the device too, but unseen.
        self.finish().ok();
        let gl = &self.gl;
        self.programs.drain().flat_map(|(_, program)| program).for_each(|program| program.delete(gl));
        self.textures.drain().for_each(|(_, texture)| texture.delete(gl));
        self.samplers.delete(gl);
        self.stores.delete(gl);
        self.pixel_buffers.delete(gl);
        self.quad.delete(gl);
        self.loop_cap.iter().for_each(|cap| cap.delete(gl));
    }
}

fn is_recent_enough(gl: &glow::Context) -> bool {
    !gl.version().is_embedded && (gl.version().major, gl.version().minor) >= (3, 3)
}

/// Reports what has gone wrong since the last check, so that a fault never passes as a blank picture.
pub(crate) fn check(gl: &glow::Context) -> Result<()> {
    match unsafe { gl.get_error() } {
        glow::NO_ERROR => Ok(()),
        glow::OUT_OF_MEMORY => Err(Diagnostic::error("the device is out of memory").hint("use a smaller size")),
        glow::CONTEXT_LOST => Err(lost()),
        code => Err(refused(format!("OpenGL error {code:#06x}"))),
    }
}

/// A lost context makes no objects, so the first call to fail seldom says why.
pub(crate) fn unless_lost(gl: &glow::Context, error: Diagnostic) -> Diagnostic {
    if unsafe { gl.get_error() } == glow::CONTEXT_LOST { lost() } else { error }
}

fn lost() -> Diagnostic {
    Diagnostic::error("the GPU was reset, and the OpenGL context is lost")
        .hint("a shader that runs for too long can cause this")
}

pub(crate) fn refused(cause: String) -> Diagnostic {
    Diagnostic::error(format!("the driver refused to draw this: {cause}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_opengl_that_windows_has_without_a_driver_is_no_driver() {
        extern "system" fn get_string(name: u32) -> *const std::ffi::c_char {
            if name == glow::VERSION { c"1.1.0" } else { c"GL_WIN_swap_hint" }.as_ptr()
        }
        let load = |name: &CStr| if name == c"glGetString" { get_string as *const c_void } else { std::ptr::null() };
        let error = unsafe { Gpu::load(&load) }.map(drop).unwrap_err();
        assert_eq!(error, no_driver("fragloom needs OpenGL 3.3, and the system has only 1.1"));
    }
}
