//! A planner and the back end that carries out its plans.

use std::any::Any;

use fragloom_base::{Diagnostic, Result};
use fragloom_gl::Gpu;
use fragloom_graph::{Drawn, Planner, Request};
use fragloom_media::{Picture, Pixels};
use fragloom_plan::{Backend, Plan, Step};
use glam::UVec2;

use super::EngineOptions;
use super::manner::{Manner, only};
use super::mixed::Mixed;

pub struct Renderer {
    pub planner: Planner,
    pub backend: Box<dyn Backend>,
    pub manner: Manner,
}

impl Renderer {
    pub fn new(backend: Box<dyn Backend>, options: &EngineOptions) -> Self {
        Self { planner: Planner::new(backend.capabilities(), !options.plain), backend, manner: Manner::default() }
    }

    /// The back end, ready for use: a thread can have several engines.
    pub fn current(&mut self) -> Result<&mut dyn Backend> {
        self.backend.activate().map(|()| &mut *self.backend)
    }

    /// For what only OpenGL can do: show a window, and share a host's textures.
    pub fn opengl(&mut self) -> Result<&mut Gpu> {
        let backend: &mut dyn Any = &mut *self.backend;
        backend.downcast_mut().ok_or_else(|| Diagnostic::error("this needs an OpenGL device"))
    }

    /// None on any other device.
    pub fn native(&mut self) -> Option<&mut Mixed> {
        let backend: &mut dyn Any = &mut *self.backend;
        backend.downcast_mut()
    }

    /// A shader that does not compile leaves every texture as it was, and one that is stopped spoils no earlier answer.
    pub fn draw(&mut self, requests: &[Request]) -> Result<Vec<Drawn>> {
        let (plan, drawn) = self.prepare(requests)?;
        let outcome = self.manner.execute(&mut *self.backend, &plan).map(|()| drawn);
        outcome.inspect_err(|_| self.planner.forget_contents())
    }

    /// Plans and compiles. The plan must then be carried out.
    pub fn prepare(&mut self, requests: &[Request]) -> Result<(Plan, Vec<Drawn>)> {
        self.current()?;
        let (plan, drawn) = self.planner.plan(requests)?;
        if let Err(error) = self.manner.prepare(&mut *self.backend, &plan) {
            self.planner.undo();
            // The planner has forgotten these for good.
            return self.backend.execute(&only(&plan, |step| matches!(step, Step::Forget(_)))).and(Err(error));
        }
        Ok((plan, drawn))
    }

    /// Reads an image that was finished with an [`fragloom_graph::Encoding`].
    pub fn read(&mut self, drawn: &Drawn) -> Result<Picture> {
        Ok(picture_of(drawn.shape.size, self.current()?.read(drawn.texture)?))
    }

    /// Draws an image of 32-bit floats that is no part of a frame, and gives its texels, top row first.
    pub fn floats(&mut self, request: Request) -> Result<Vec<[f32; 4]>> {
        let drawn = self.draw(&[request])?;
        let Pixels::F32(samples) = self.backend.read(drawn[0].texture)? else { unreachable!("the image has floats") };
        Ok(samples.as_chunks().0.to_vec())
    }

    pub fn finish(&mut self) -> Result<()> {
        self.current()?.finish()
    }
}

pub fn picture_of(size: UVec2, pixels: Pixels) -> Picture {
    Picture { width: size.x, height: size.y, pixels }
}
