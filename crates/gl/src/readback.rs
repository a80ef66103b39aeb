//! Reading textures back without waiting for them, through pixel buffers.

use fragloom_base::Result;
use fragloom_plan::Readback;
use fragloom_plan::waits::waiting;
use glow::{HasContext, PixelPackData};

use crate::gpu::{check, refused, unless_lost};
use crate::texture::Texture;

/// Every pixel buffer, with its size and whether it is in use.
#[derive(Default)]
pub(crate) struct PixelBuffers(Vec<(glow::Buffer, u64, bool)>);

impl PixelBuffers {
    /// Binds one that is free. They are as many as there are readbacks at one time.
    fn claim(&mut self, gl: &glow::Context, bytes: u64) -> Result<usize> {
        if self.0.iter().all(|(.., busy)| *busy) {
            self.0.push((unsafe { gl.create_buffer() }.map_err(refused)?, 0, false));
        }
        let free = self.0.iter_mut().enumerate().filter(|(_, (.., busy))| !busy);
        let (slot, (buffer, size, busy)) = free.max_by_key(|(_, (_, size, _))| *size == bytes).expect("one is free");
        unsafe { gl.bind_buffer(glow::PIXEL_PACK_BUFFER, Some(*buffer)) };
        if *size != bytes {
            unsafe { gl.buffer_data_size(glow::PIXEL_PACK_BUFFER, bytes as i32, glow::STREAM_READ) };
        }
        (*size, *busy) = (bytes, true);
        Ok(slot)
    }

    pub fn delete(&mut self, gl: &glow::Context) {
        self.0.drain(..).for_each(|(buffer, ..)| unsafe { gl.delete_buffer(buffer) });
    }

    pub fn start(&mut self, gl: &glow::Context, texture: &Texture) -> Result<Readback> {
        assert!(texture.shape.bytes() <= Readback::MAX_BYTES, "larger textures are read at once");
        let slot = self.claim(gl, texture.shape.bytes()).map_err(|error| unless_lost(gl, error))?;
        waiting(|| texture.read_into(gl, PixelPackData::BufferOffset(0)));
        unsafe {
            gl.bind_buffer(glow::PIXEL_PACK_BUFFER, None);
            gl.flush();
        }
        check(gl).map(|()| Readback { slot, shape: texture.shape })
    }

    /// Waits for the copy, and gives its samples, top row first.
    pub fn finish<T: bytemuck::Pod>(
        &mut self,
        gl: &glow::Context,
        Readback { slot, shape }: Readback,
    ) -> Result<Vec<T>> {
        let (buffer, bytes) = (self.0[slot].0, shape.bytes() as usize);
        self.0[slot].2 = false;
        let mut samples = Vec::with_capacity(bytes / size_of::<T>());
        unsafe {
            gl.bind_buffer(glow::PIXEL_PACK_BUFFER, Some(buffer));
            let mapped = waiting(|| gl.map_buffer_range(glow::PIXEL_PACK_BUFFER, 0, bytes as i32, glow::MAP_READ_BIT));
            if !mapped.is_null() {
                let rows = std::slice::from_raw_parts(mapped, bytes).rchunks(bytes / shape.size.y as usize);
                rows.for_each(|row| samples.extend_from_slice(bytemuck::cast_slice(row)));
                gl.unmap_buffer(glow::PIXEL_PACK_BUFFER);
            }
            gl.bind_buffer(glow::PIXEL_PACK_BUFFER, None);
        }
        check(gl)?;
        if samples.is_empty() { Err(refused("a pixel buffer cannot be mapped".to_owned())) } else { Ok(samples) }
    }
}
