//! Compiled programs.

use std::sync::Arc;

use fragloom_base::Result;
use fragloom_glsl::Stage;
use fragloom_plan::{ProgramText, StageText, UniformValue, waits};
use glow::HasContext;
use rustc_hash::FxHashMap;

use crate::driver_log;
use crate::gpu::refused;
use crate::uniform::{self, Doubles};
use crate::version::Lowered;

/// The attribute location of `position`.
pub const POSITION: u32 = 0;

pub struct Program {
    pub handle: glow::Program,
    /// `None` for a uniform that the driver has optimised away.
    locations: FxHashMap<Arc<str>, Option<glow::UniformLocation>>,
    attributes: FxHashMap<&'static str, Option<u32>>,
    /// How much it can draw without a pause, once that has been measured.
    pub pixels_at_once: Option<f64>,
    is_warm: bool,
}

pub fn prepared<'a>(programs: &'a mut FxHashMap<u64, Result<Program>>, text: &ProgramText) -> &'a mut Program {
    let program = programs.get_mut(&text.id).and_then(|program| program.as_mut().ok());
    program.expect("a plan is prepared before it is carried out")
}

impl Program {
    pub fn new(gl: &glow::Context, text: &ProgramText) -> Result<Self> {
        let handle = unsafe { gl.create_program() }.map_err(refused)?;
        let (locations, attributes) = Default::default();
        let program = Self { handle, locations, attributes, pixels_at_once: None, is_warm: false };
        match program.link(gl, text) {
            Ok(()) => Ok(program),
            Err(error) => {
                program.delete(gl);
                Err(error)
            }
        }
    }

    fn link(&self, gl: &glow::Context, text: &ProgramText) -> Result<()> {
        text.stages.iter().try_for_each(|stage| self.attach(gl, stage))?;
        unsafe {
            gl.bind_attrib_location(self.handle, POSITION, "position");
            gl.link_program(self.handle);
            match gl.get_program_link_status(self.handle) {
                true => Ok(()),
                false => Err(driver_log::link_error(&gl.get_program_info_log(self.handle), text)),
            }
        }
    }

    fn attach(&self, gl: &glow::Context, stage: &StageText) -> Result<()> {
        let kind = match stage.stage {
            Stage::Vertex => glow::VERTEX_SHADER,
            Stage::TessControl => glow::TESS_CONTROL_SHADER,
            Stage::TessEvaluation => glow::TESS_EVALUATION_SHADER,
            Stage::Geometry => glow::GEOMETRY_SHADER,
            Stage::Fragment => glow::FRAGMENT_SHADER,
            Stage::Compute => glow::COMPUTE_SHADER,
        };
        let lowered = Lowered::of(gl, &stage.text);
        unsafe {
            let shader = gl.create_shader(kind).map_err(refused)?;
            gl.shader_source(shader, lowered.as_ref().map_or(&stage.text, |lowered| &lowered.text));
            gl.compile_shader(shader);
            gl.attach_shader(self.handle, shader);
            // It lives on for as long as the program does.
            gl.delete_shader(shader);
            match gl.get_shader_compile_status(shader) {
                true => Ok(()),
                false => {
                    let error = driver_log::compile_error(&gl.get_shader_info_log(shader), stage);
                    Err(lowered.iter().fold(error, |error, lowered| lowered.explain(error)))
                }
            }
        }
    }

    pub fn bind(&self, gl: &glow::Context) {
        unsafe { gl.use_program(Some(self.handle)) }
    }

    /// Many drivers finish compiling a program only in its first draw, which would then pass for a slow one. So the
    /// first is of one vertex, which makes no triangle and runs nothing. All must be bound as for a true draw, whose
    /// `mode` is `None` if it has no such thing as a vertex that runs nothing.
    pub fn warm_up(&mut self, gl: &glow::Context, text: &ProgramText, mode: Option<u32>) {
        if std::mem::replace(&mut self.is_warm, true) {
            return;
        }
        if text.has_users_code() {
            waits::note_users_code();
        }
        if let Some(mode) = mode {
            // The draw would wait for earlier passes, and that must not count as compiling.
            unsafe { gl.finish() };
            waits::not_waiting(|| unsafe { gl.draw_arrays(mode, 0, 1) });
        }
    }

    pub fn set(&mut self, gl: &glow::Context, doubles: &Doubles, value: &UniformValue) {
        if let Some(location) = self.location(gl, &value.name) {
            uniform::set(gl, doubles, &location, value);
        }
    }

    pub fn set_sampler(&mut self, gl: &glow::Context, name: &Arc<str>, unit: u32) {
        unsafe { gl.uniform_1_i32(self.location(gl, name).as_ref(), unit as i32) }
    }

    pub fn attribute(&mut self, gl: &glow::Context, name: &'static str) -> Option<u32> {
        *self.attributes.entry(name).or_insert_with(|| unsafe { gl.get_attrib_location(self.handle, name) })
    }

    /// Whether its geometry stage, which it must have, takes one vertex at a time.
    pub fn takes_points(&self, gl: &glow::Context) -> bool {
        unsafe { gl.get_program_parameter_i32(self.handle, glow::GEOMETRY_INPUT_TYPE) == glow::POINTS as i32 }
    }

    pub fn delete(self, gl: &glow::Context) {
        unsafe { gl.delete_program(self.handle) }
    }

    pub fn location(&mut self, gl: &glow::Context, name: &Arc<str>) -> Option<glow::UniformLocation> {
        *self.locations.entry(Arc::clone(name)).or_insert_with(|| unsafe { gl.get_uniform_location(self.handle, name) })
    }
}
