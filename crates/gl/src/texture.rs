//! Textures, and the framebuffers that draw into them.

use fragloom_base::{Diagnostic, Result};
use fragloom_plan::{Format, TextureKind, TextureShape};
use glow::{HasContext, PixelPackData, PixelUnpackData};

use crate::gpu::{check, refused};

pub struct Texture {
    pub handle: glow::Texture,
    pub shape: TextureShape,
    framebuffer: Option<glow::Framebuffer>,
}

/// A format's name inside the driver, and the channels and type of its texels in memory.
pub fn layout(format: Format) -> (u32, u32, u32) {
    match format {
        Format::R8 => (glow::R8, glow::RED, glow::UNSIGNED_BYTE),
        Format::R16 => (glow::R16, glow::RED, glow::UNSIGNED_SHORT),
        Format::R16F => (glow::R16F, glow::RED, glow::HALF_FLOAT),
        Format::R32F => (glow::R32F, glow::RED, glow::FLOAT),
        Format::Rgba8 => (glow::RGBA8, glow::RGBA, glow::UNSIGNED_BYTE),
        Format::Srgb8 => (glow::SRGB8_ALPHA8, glow::RGBA, glow::UNSIGNED_BYTE),
        Format::Rgba16 => (glow::RGBA16, glow::RGBA, glow::UNSIGNED_SHORT),
        Format::Rgba16F => (glow::RGBA16F, glow::RGBA, glow::HALF_FLOAT),
        Format::Rgba32F => (glow::RGBA32F, glow::RGBA, glow::FLOAT),
    }
}

impl Texture {
    pub fn new(gl: &glow::Context, shape: TextureShape) -> Result<Self> {
        let texture = Self { handle: unsafe { gl.create_texture() }.map_err(refused)?, shape, framebuffer: None };
        let (internal, channels, kind) = layout(shape.format);
        let [width, height, depth] = texture.extent();
        texture.bind(gl, 0);
        unsafe {
            // Drivers take the default filter as a sign that mipmaps will follow, and make room for them.
            gl.tex_parameter_i32(texture.target(), glow::TEXTURE_MIN_FILTER, glow::LINEAR as i32);
            for target in texture.image_targets() {
                let (internal, none) = (internal as i32, PixelUnpackData::Slice(None));
                match shape.kind {
                    TextureKind::Volume => {
                        gl.tex_image_3d(target, 0, internal, width, height, depth, 0, channels, kind, none)
                    }
                    _ => gl.tex_image_2d(target, 0, internal, width, height, 0, channels, kind, none),
                }
            }
        }
        check(gl).map(|()| texture)
    }

    pub fn upload(&self, gl: &glow::Context, bytes: &[u8]) {
        assert_eq!(bytes.len() as u64, self.shape.bytes(), "an upload fills its texture");
        let (_, channels, kind) = layout(self.shape.format);
        let [width, height, depth] = self.extent();
        self.bind(gl, 0);
        for (target, part) in self.image_targets().zip(bytes.chunks(bytes.len() / self.image_targets().len())) {
            let part = PixelUnpackData::Slice(Some(part));
            unsafe {
                match self.shape.kind {
                    TextureKind::Volume => {
                        gl.tex_sub_image_3d(target, 0, 0, 0, 0, width, height, depth, channels, kind, part)
                    }
                    _ => gl.tex_sub_image_2d(target, 0, 0, 0, width, height, channels, kind, part),
                }
            }
        }
    }

    /// The reverse of [`Self::upload`].
    pub fn download(&self, gl: &glow::Context) -> Vec<u8> {
        let (_, channels, kind) = layout(self.shape.format);
        let mut bytes = vec![0; self.shape.bytes() as usize];
        let part_bytes = bytes.len() / self.image_targets().len();
        self.bind(gl, 0);
        for (target, part) in self.image_targets().zip(bytes.chunks_mut(part_bytes)) {
            unsafe { gl.get_tex_image(target, 0, channels, kind, PixelPackData::Slice(Some(part))) };
        }
        bytes
    }

    /// A flat texture's texels as they are stored, top row first.
    pub fn read<T: bytemuck::Pod>(&self, gl: &glow::Context) -> Vec<T> {
        let mut samples = vec![T::zeroed(); (self.shape.bytes() as usize).div_ceil(size_of::<T>())];
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut samples);
        self.read_into(gl, PixelPackData::Slice(Some(bytes)));
        let mut rows = bytes.chunks_exact_mut(self.shape.size.x as usize * self.shape.format.bytes_per_texel());
        while let (Some(low), Some(high)) = (rows.next(), rows.next_back()) {
            low.swap_with_slice(high);
        }
        samples
    }

    /// Copies a flat texture, bottom row first, to a place that has room for it.
    pub fn read_into(&self, gl: &glow::Context, place: PixelPackData) {
        let (_, channels, kind) = layout(self.shape.format);
        self.bind(gl, 0);
        unsafe { gl.get_tex_image(glow::TEXTURE_2D, 0, channels, kind, place) };
    }

    pub fn make_mipmaps(&self, gl: &glow::Context) {
        self.bind(gl, 0);
        unsafe { gl.generate_mipmap(self.target()) }
    }

    pub fn bind(&self, gl: &glow::Context, unit: u32) {
        unsafe {
            gl.active_texture(glow::TEXTURE0 + unit);
            gl.bind_texture(self.target(), Some(self.handle));
        }
    }

    pub fn clear(&mut self, gl: &glow::Context) -> Result<()> {
        let [width, height, _] = self.extent();
        for face in 0..self.shape.depth {
            self.bind_as_target(gl, face)?;
            unsafe {
                gl.scissor(0, 0, width, height);
                gl.clear(glow::COLOR_BUFFER_BIT);
            }
        }
        Ok(())
    }

    pub fn copy_to(&mut self, gl: &glow::Context, other: &Self) -> Result<()> {
        let [width, height, _] = self.extent();
        other.bind(gl, 0);
        for (face, target) in (0..).zip(other.image_targets()) {
            self.bind_as_target(gl, face)?;
            unsafe { gl.copy_tex_sub_image_2d(target, 0, 0, 0, 0, 0, width, height) };
        }
        Ok(())
    }

    /// Makes the whole of it, or of one face of a cube, the place that is drawn to.
    pub fn bind_as_target(&mut self, gl: &glow::Context, face: u32) -> Result<()> {
        let [width, height, _] = self.extent();
        unsafe {
            gl.viewport(0, 0, width, height);
            let is_attached = self.framebuffer.is_some() && self.shape.kind == TextureKind::Flat;
            self.framebuffer = Some(self.framebuffer.map_or_else(|| gl.create_framebuffer(), Ok).map_err(refused)?);
            gl.bind_framebuffer(glow::FRAMEBUFFER, self.framebuffer);
            if is_attached {
                return Ok(());
            }
            gl.framebuffer_texture_2d(
                glow::FRAMEBUFFER,
                glow::COLOR_ATTACHMENT0,
                self.image_targets().start + face,
                Some(self.handle),
                0,
            );
            if gl.check_framebuffer_status(glow::FRAMEBUFFER) == glow::FRAMEBUFFER_COMPLETE {
                return Ok(());
            }
        }
        check(gl)?;
        let format = self.shape.format;
        Err(Diagnostic::error(format!("this device cannot draw to a {width}x{height} texture of format {format:?}")))
    }

    pub fn delete(self, gl: &glow::Context) {
        unsafe {
            self.framebuffer.into_iter().for_each(|framebuffer| gl.delete_framebuffer(framebuffer));
            gl.delete_texture(self.handle);
        }
    }

    fn extent(&self) -> [i32; 3] {
        self.shape.size.extend(self.shape.depth).as_ivec3().to_array()
    }

    fn target(&self) -> u32 {
        match self.shape.kind {
            TextureKind::Flat => glow::TEXTURE_2D,
            TextureKind::Cube => glow::TEXTURE_CUBE_MAP,
            TextureKind::Volume => glow::TEXTURE_3D,
        }
    }

    /// A cube's six faces, or the one target of any other texture.
    fn image_targets(&self) -> std::ops::Range<u32> {
        match self.shape.kind {
            TextureKind::Cube => glow::TEXTURE_CUBE_MAP_POSITIVE_X..glow::TEXTURE_CUBE_MAP_POSITIVE_X + 6,
            _ => self.target()..self.target() + 1,
        }
    }
}
