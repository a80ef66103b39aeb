//! A full-screen pass as a compute shader.

use fragloom_base::Result;
use fragloom_graph::plan::{Format, Rect, TextureShape, WORK_GROUP};
use glow::{Context, HasContext};

use crate::program::Program;
use crate::texture::{Texture, layout};

impl Texture {
    /// Makes it the image that compute passes store to.
    pub fn bind_as_image(&mut self, gl: &Context) -> Result<()> {
        if self.shape.format == Format::Srgb8 && self.stand_in.is_none() {
            let stand_in = Texture::new(gl, TextureShape { format: Format::Rgba8, ..self.shape })?;
            self.stand_in = Some(Box::new(stand_in));
        }
        let image = self.stand_in.as_deref().unwrap_or(self);
        unsafe {
            gl.bind_image_texture(0, Some(image.handle), 0, false, 0, glow::WRITE_ONLY, layout(image.shape.format).0)
        };
        Ok(())
    }
}

/// Runs the bound program over a part of the bound `target`.
pub fn dispatch(gl: &Context, program: &mut Program, target: &Texture, Rect { origin, size }: Rect) {
    let ([x, y], [width, height]) = (origin.as_ivec2().to_array(), size.as_ivec2().to_array());
    unsafe {
        gl.uniform_4_i32(program.location(gl, &"region".into()).as_ref(), x, y, width, height);
        gl.dispatch_compute(size.x.div_ceil(WORK_GROUP), size.y.div_ceil(WORK_GROUP), 1);
        gl.memory_barrier(glow::ALL_BARRIER_BITS);
        if let Some(stand_in) = &target.stand_in {
            let flat = glow::TEXTURE_2D;
            gl.copy_image_sub_data(
                stand_in.handle,
                flat,
                0,
                x,
                y,
                0,
                target.handle,
                flat,
                0,
                x,
                y,
                0,
                width,
                height,
                1,
            );
        }
    }
}
