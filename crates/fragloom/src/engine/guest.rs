//! An engine inside another program's OpenGL context.

use std::sync::Arc;

use fragloom_base::{Diagnostic, Result};
use fragloom_gl::{Borrowed, Gpu, HostTexture, glow};
use fragloom_graph::{Depth, Encoding, Image};
use glam::UVec2;

use super::readback::Arriving;
use super::{Engine, EngineOptions, Look, Wanted};
use crate::{Document, Moment};

/// An [`Engine`] that works in the caller's own context, and leaves its state as it was after each call.
pub struct Guest {
    engine: Engine,
    gl: Arc<glow::Context>,
}

impl Guest {
    /// # Safety
    ///
    /// `gl` must be a desktop context of OpenGL 3.3 or later, and be current whenever the guest is used or dropped.
    #[allow(unsafe_code)]
    pub unsafe fn new(gl: Arc<glow::Context>) -> Result<Self> {
        let borrowed = Borrowed::new(&gl);
        let gpu = unsafe { Gpu::adopt(Arc::clone(&gl)) }?;
        let engine = Engine::on(Box::new(gpu), &EngineOptions::default());
        drop(borrowed);
        Ok(Self { engine, gl })
    }

    /// Anything else that an engine does, such as [`Engine::set_state`] or [`Engine::picture`].
    pub fn with<T>(&mut self, work: impl FnOnce(&mut Engine) -> T) -> T {
        let _borrowed = Borrowed::new(&self.gl);
        work(&mut self.engine)
    }

    /// As [`Engine::set_input`], from what a texture of the host's holds now. With [`Depth::F32`] that is linear light
    /// with premultiplied alpha, and otherwise encoded sRGB with straight alpha.
    pub fn set_input(&mut self, id: &str, texture: HostTexture, depth: Depth) -> Result<()> {
        self.with(|engine| {
            let blank = Image::blank(UVec2::from(texture.size), depth.format());
            let drawn = engine.renderer.draw(&[blank.into()])?.remove(0);
            engine.renderer.opengl()?.copy_in(texture, drawn.texture)?;
            let image = if depth == Depth::F32 { drawn.image } else { drawn.image.decoded() };
            engine.builder.inputs.insert(id.to_owned(), image);
            Ok(())
        })
    }

    /// Draws a frame's picture over the whole of `target`.
    pub fn draw(
        &mut self,
        document: &mut Document,
        moment: &Moment,
        target: HostTexture,
        encoding: Encoding,
    ) -> Result<()> {
        self.with(|engine| match engine.step(document, moment, &Wanted::picture(Look::Encoded(encoding)))?.picture {
            Some(Arriving::InTexture(drawn)) => engine.renderer.opengl()?.copy_out(drawn.texture, target),
            _ => Err(Diagnostic::error("the picture is larger than this device's textures")),
        })
    }
}
