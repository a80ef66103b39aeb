//! One full-screen pass.

use std::time::{Duration, Instant};

use fragloom_base::Result;
use fragloom_plan::{Draw, Geometry, ProgramText, Rect, TextureBinding, UniformValue, waits};
use glow::HasContext;

use crate::gpu::{Gpu, refused};
use crate::program::{POSITION, prepared};

/// Desktops reset a GPU after two seconds in one draw. Parts aim well under that, as cost varies across a picture.
const PART_TIME: Duration = Duration::from_millis(200);
/// The pixels of the first part, before anything is known about a program's speed.
const FIRST_PART_PIXELS: f64 = 65536.0;

/// The corners of the target, for vertex shaders that take `position`.
pub struct Quad {
    array: glow::VertexArray,
    buffer: glow::Buffer,
}

impl Quad {
    pub fn new(gl: &glow::Context) -> Result<Self> {
        let corners: [f32; 8] = [-1.0, 1.0, -1.0, -1.0, 1.0, 1.0, 1.0, -1.0];
        unsafe {
            let (array, buffer) = (gl.create_vertex_array().map_err(refused)?, gl.create_buffer().map_err(refused)?);
            gl.bind_vertex_array(Some(array));
            gl.bind_buffer(glow::ARRAY_BUFFER, Some(buffer));
            gl.buffer_data_u8_slice(glow::ARRAY_BUFFER, bytemuck::cast_slice(&corners), glow::STATIC_DRAW);
            gl.enable_vertex_attrib_array(POSITION);
            gl.vertex_attrib_pointer_f32(POSITION, 2, glow::FLOAT, false, 0, 0);
            Ok(Self { array, buffer })
        }
    }

    pub fn delete(&self, gl: &glow::Context) {
        unsafe {
            gl.delete_vertex_array(self.array);
            gl.delete_buffer(self.buffer);
        }
    }
}

impl Gpu {
    /// Sets the state that every step relies on, and leaves as it found it.
    pub(crate) fn begin_drawing(&self) {
        let gl = &self.gl;
        unsafe {
            gl.enable(glow::FRAMEBUFFER_SRGB);
            gl.enable(glow::TEXTURE_CUBE_MAP_SEAMLESS);
            gl.enable(glow::SCISSOR_TEST);
            gl.disable(glow::DITHER);
            gl.disable(glow::BLEND);
            gl.clear_color(0.0, 0.0, 0.0, 0.0);
            gl.pixel_store_i32(glow::UNPACK_ALIGNMENT, 1);
            gl.pixel_store_i32(glow::PACK_ALIGNMENT, 1);
        }
        self.loop_cap.iter().for_each(|cap| cap.bind(gl));
    }

    pub(crate) fn use_program(
        &mut self,
        text: &ProgramText,
        uniforms: &[UniformValue],
        textures: &[TextureBinding],
    ) -> Result<()> {
        let gl = &*self.gl;
        let program = prepared(&mut self.programs, text);
        program.bind(gl);
        for value in uniforms {
            self.doubles.allow(value)?;
            program.set(gl, &self.doubles, value);
        }
        for (unit, binding) in (0..).zip(textures) {
            program.set_sampler(gl, &binding.name, unit);
            self.textures[&binding.texture].bind(gl, unit);
            self.samplers.bind(gl, unit, binding.sampling)?;
        }
        Ok(())
    }

    pub(crate) fn draw(&mut self, draw: &Draw) -> Result<()> {
        let target = self.textures.get_mut(&draw.target).expect("a plan creates its targets");
        target.bind_as_target(&self.gl, draw.face)?;
        self.draw_in_bound_target(draw)
    }

    pub(crate) fn draw_in_bound_target(&mut self, draw: &Draw) -> Result<()> {
        self.use_program(&draw.program, &draw.uniforms, &draw.textures)?;
        let (gl, program) = (&*self.gl, prepared(&mut self.programs, &draw.program));
        let known = program.pixels_at_once;
        unsafe { gl.bind_vertex_array(Some(self.quad.array)) };
        program.warm_up(gl, &draw.program, Some(glow::TRIANGLES));
        if draw.region.size.min_element() == 0 {
            return Ok(());
        }

        let draw_part = |part: Rect| unsafe {
            crate::state::scissor(gl, part);
            if draw.clear {
                gl.clear(glow::COLOR_BUFFER_BIT);
            }
            match draw.program.geometry {
                Geometry::Triangle => gl.draw_arrays(glow::TRIANGLES, 0, 3),
                Geometry::Strip | Geometry::Mesh => gl.draw_arrays(glow::TRIANGLE_STRIP, 0, 4),
            }
        };
        let pixels = f64::from(draw.region.size.x) * f64::from(draw.region.size.y);
        if !draw.heavy || pixels <= known.unwrap_or(FIRST_PART_PIXELS) {
            draw_part(draw.region);
        } else {
            unsafe { gl.finish() };
            let pixels_at_once = in_parts(draw.region, known, |part| {
                let began = Instant::now();
                draw_part(part);
                unsafe { gl.finish() };
                waits::note_progress();
                began.elapsed()
            });
            program.pixels_at_once = Some(pixels_at_once);
        }
        Ok(())
    }
}

/// Draws a region in bands of about [`PART_TIME`], and gives the pixels that can be drawn in that time.
fn in_parts(region: Rect, known: Option<f64>, mut timed_draw: impl FnMut(Rect) -> Duration) -> f64 {
    let width = f64::from(region.size.x);
    let (mut budget, mut rate) = (known.unwrap_or(FIRST_PART_PIXELS), 0.0);
    let mut done = 0;
    while done < region.size.y {
        // An even number of rows keeps the 2x2 blocks that derivatives come from in one band.
        let rows = ((budget / width) as u32 & !1).max(2).min(region.size.y - done);
        let band = Rect { origin: region.origin + glam::UVec2::Y * done, size: region.size.with_y(rows) };
        let pixels = width * f64::from(rows);
        rate = pixels * PART_TIME.as_secs_f64() / timed_draw(band).as_secs_f64();
        budget = rate.min(4.0 * pixels);
        done += rows;
    }
    rate
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::UVec2;

    #[test]
    fn a_slow_pass_is_covered_once_in_bands_well_under_two_seconds() {
        let region = Rect { origin: UVec2::ZERO, size: UVec2::splat(8192) };
        let mut next_row = 0;
        in_parts(region, None, |band| {
            assert_eq!((band.origin, band.size.x), (UVec2::new(0, next_row), 8192));
            next_row += band.size.y;
            // The top half is five times slower than the bottom.
            let seconds = f64::from(band.size.element_product()) * if band.origin.y < 4096 { 1e-6 } else { 5e-6 };
            assert!(seconds <= 1.0);
            Duration::from_secs_f64(seconds)
        });
        assert_eq!(next_row, 8192);
    }
}
