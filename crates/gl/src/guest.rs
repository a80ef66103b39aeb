//! Working inside another program's context, and leaving it as it was.

use std::num::NonZeroU32;

use fragloom_base::Result;
use fragloom_plan::TextureId;
use glam::UVec2;
use glow::{Context, HasContext};

use crate::gpu::{Gpu, check, refused};
use crate::loop_cap::report_binding;

/// Every switch that we set or rely on, with the position that OpenGL starts in.
const SWITCHES: [(u32, bool); 23] = [
    (glow::BLEND, false),
    (glow::CLIP_DISTANCE0, false),
    (glow::CLIP_DISTANCE1, false),
    (glow::CLIP_DISTANCE2, false),
    (glow::CLIP_DISTANCE3, false),
    (glow::CLIP_DISTANCE4, false),
    (glow::CLIP_DISTANCE5, false),
    (glow::COLOR_LOGIC_OP, false),
    (glow::CULL_FACE, false),
    (glow::DEPTH_CLAMP, false),
    (glow::DEPTH_TEST, false),
    (glow::DITHER, true),
    (glow::FRAMEBUFFER_SRGB, false),
    (glow::MULTISAMPLE, true),
    (glow::POLYGON_OFFSET_FILL, false),
    (glow::POLYGON_SMOOTH, false),
    (glow::PRIMITIVE_RESTART, false),
    (glow::RASTERIZER_DISCARD, false),
    (glow::SAMPLE_ALPHA_TO_COVERAGE, false),
    (glow::SAMPLE_COVERAGE, false),
    (glow::SCISSOR_TEST, false),
    (glow::STENCIL_TEST, false),
    (glow::TEXTURE_CUBE_MAP_SEAMLESS, false),
];

const PIXEL_STORES: [(u32, i32); 10] = [
    (glow::PACK_ALIGNMENT, 4),
    (glow::PACK_ROW_LENGTH, 0),
    (glow::PACK_SKIP_PIXELS, 0),
    (glow::PACK_SKIP_ROWS, 0),
    (glow::UNPACK_ALIGNMENT, 4),
    (glow::UNPACK_IMAGE_HEIGHT, 0),
    (glow::UNPACK_ROW_LENGTH, 0),
    (glow::UNPACK_SKIP_IMAGES, 0),
    (glow::UNPACK_SKIP_PIXELS, 0),
    (glow::UNPACK_SKIP_ROWS, 0),
];

/// Each target, and the name by which its binding is asked for.
const BUFFERS: [(u32, u32); 3] = [
    (glow::ARRAY_BUFFER, glow::ARRAY_BUFFER_BINDING),
    (glow::PIXEL_PACK_BUFFER, glow::PIXEL_PACK_BUFFER_BINDING),
    (glow::PIXEL_UNPACK_BUFFER, glow::PIXEL_UNPACK_BUFFER_BINDING),
];
const FRAMEBUFFERS: [(u32, u32); 2] = [
    (glow::DRAW_FRAMEBUFFER, glow::DRAW_FRAMEBUFFER_BINDING),
    (glow::READ_FRAMEBUFFER, glow::READ_FRAMEBUFFER_BINDING),
];
const TEXTURES: [(u32, u32); 3] = [
    (glow::TEXTURE_2D, glow::TEXTURE_BINDING_2D),
    (glow::TEXTURE_3D, glow::TEXTURE_BINDING_3D),
    (glow::TEXTURE_CUBE_MAP, glow::TEXTURE_BINDING_CUBE_MAP),
];
const MOST_UNITS: i32 = 32;

type Restore<'a> = Box<dyn FnOnce() + 'a>;

/// While it lives, the context has OpenGL's initial state. Then the host's state comes back.
pub struct Borrowed<'a>(Vec<Restore<'a>>);

impl<'a> Borrowed<'a> {
    pub fn new(gl: &'a Context) -> Self {
        let mut borrowed = Self(Vec::new());
        // An error that the host has left would be taken for ours. A lost context reports itself for ever.
        (0..8).take_while(|_| unsafe { gl.get_error() } != glow::NO_ERROR).for_each(drop);
        borrowed.take_bindings(gl);
        borrowed.take_settings(gl);
        borrowed
    }

    /// Sets a piece of state to `ours`, and notes how to set it back.
    fn swap<T: 'a>(&mut self, theirs: T, ours: T, set: impl Fn(T) + 'a) {
        set(ours);
        self.0.push(Box::new(move || set(theirs)));
    }

    fn take_bindings(&mut self, gl: &'a Context) {
        unsafe {
            let active = gl.get_parameter_i32(glow::ACTIVE_TEXTURE) as u32;
            self.swap(active, glow::TEXTURE0, move |unit| gl.active_texture(unit));
            for unit in 0..gl.get_parameter_i32(glow::MAX_COMBINED_TEXTURE_IMAGE_UNITS).min(MOST_UNITS) as u32 {
                gl.active_texture(glow::TEXTURE0 + unit);
                self.swap(gl.get_parameter_sampler(glow::SAMPLER_BINDING), None, move |sampler| {
                    gl.bind_sampler(unit, sampler)
                });
                for (target, binding) in TEXTURES {
                    self.swap(gl.get_parameter_texture(binding), None, move |texture| {
                        gl.active_texture(glow::TEXTURE0 + unit);
                        gl.bind_texture(target, texture);
                    });
                }
            }
            for (target, binding) in BUFFERS {
                self.swap(gl.get_parameter_buffer(binding), None, move |buffer| gl.bind_buffer(target, buffer));
            }
            if let Some(index) = report_binding(gl) {
                self.take_storage_binding(gl, index);
            }
            for (target, binding) in FRAMEBUFFERS {
                self.swap(gl.get_parameter_framebuffer(binding), None, move |bound| gl.bind_framebuffer(target, bound));
            }
            let renderbuffer = gl.get_parameter_renderbuffer(glow::RENDERBUFFER_BINDING);
            self.swap(renderbuffer, None, move |bound| gl.bind_renderbuffer(glow::RENDERBUFFER, bound));
            self.swap(gl.get_parameter_program(glow::CURRENT_PROGRAM), None, move |program| gl.use_program(program));
            self.swap(gl.get_parameter_vertex_array(glow::VERTEX_ARRAY_BINDING), None, move |array| {
                gl.bind_vertex_array(array)
            });
        }
    }

    fn take_storage_binding(&mut self, gl: &'a Context, index: u32) {
        const TARGET: u32 = glow::SHADER_STORAGE_BUFFER;
        let names =
            [glow::SHADER_STORAGE_BUFFER_BINDING, glow::SHADER_STORAGE_BUFFER_START, glow::SHADER_STORAGE_BUFFER_SIZE];
        unsafe {
            self.swap(gl.get_parameter_buffer(names[0]), None, move |buffer| gl.bind_buffer(TARGET, buffer));
            self.swap(
                names.map(|name| gl.get_parameter_indexed_i32(name, index)),
                [0; 3],
                move |[name, start, size]| match NonZeroU32::new(name as u32).map(glow::NativeBuffer) {
                    buffer if size == 0 => gl.bind_buffer_base(TARGET, index, buffer),
                    buffer => gl.bind_buffer_range(TARGET, index, buffer, start, size),
                },
            );
        }
    }

    fn take_settings(&mut self, gl: &'a Context) {
        let name = |name: u32| unsafe { gl.get_parameter_i32(name) } as u32;
        let integers = |name: u32| {
            let mut values = [0; 4];
            unsafe { gl.get_parameter_i32_slice(name, &mut values) };
            values
        };
        let floats = |name: u32| {
            let mut values = [0.0; 4];
            unsafe { gl.get_parameter_f32_slice(name, &mut values) };
            values
        };
        unsafe {
            for (switch, initial) in SWITCHES {
                self.swap(
                    gl.is_enabled(switch),
                    initial,
                    move |on| if on { gl.enable(switch) } else { gl.disable(switch) },
                );
            }
            for (store, initial) in PIXEL_STORES {
                self.swap(name(store) as i32, initial, move |value| gl.pixel_store_i32(store, value));
            }
            let factors =
                [glow::BLEND_SRC_RGB, glow::BLEND_DST_RGB, glow::BLEND_SRC_ALPHA, glow::BLEND_DST_ALPHA].map(name);
            self.swap(factors, [glow::ONE, glow::ZERO, glow::ONE, glow::ZERO], move |[a, b, c, d]| {
                gl.blend_func_separate(a, b, c, d)
            });
            let equations = [glow::BLEND_EQUATION_RGB, glow::BLEND_EQUATION_ALPHA].map(name);
            self.swap(equations, [glow::FUNC_ADD; 2], move |[colour, alpha]| gl.blend_equation_separate(colour, alpha));
            self.swap(integers(glow::VIEWPORT), [0; 4], move |[x, y, width, height]| gl.viewport(x, y, width, height));
            self.swap(integers(glow::SCISSOR_BOX), [0; 4], move |[x, y, width, height]| {
                gl.scissor(x, y, width, height)
            });
            self.swap(integers(glow::COLOR_WRITEMASK).map(|on| on != 0), [true; 4], move |[r, g, b, a]| {
                gl.color_mask(r, g, b, a)
            });
            self.swap(floats(glow::COLOR_CLEAR_VALUE), [0.0; 4], move |[r, g, b, a]| gl.clear_color(r, g, b, a));
            self.swap(floats(glow::DEPTH_CLEAR_VALUE)[0].into(), 1.0, move |depth| gl.clear_depth_f64(depth));
            self.swap(floats(glow::DEPTH_RANGE).map(f64::from), [0.0, 1.0, 0.0, 0.0], move |[near, far, ..]| {
                gl.depth_range_f64(near, far)
            });
            self.swap(name(glow::DEPTH_FUNC), glow::LESS, move |test| gl.depth_func(test));
            self.swap(name(glow::DEPTH_WRITEMASK) != 0, true, move |on| gl.depth_mask(on));
            self.swap(name(glow::CULL_FACE_MODE), glow::BACK, move |face| gl.cull_face(face));
            self.swap(name(glow::FRONT_FACE), glow::CCW, move |winding| gl.front_face(winding));
            self.swap(integers(glow::POLYGON_MODE)[0] as u32, glow::FILL, move |mode| {
                gl.polygon_mode(glow::FRONT_AND_BACK, mode)
            });
            if gl.version().major >= 4 {
                self.swap(name(glow::PATCH_VERTICES) as i32, 3, move |count| {
                    gl.patch_parameter_i32(glow::PATCH_VERTICES, count)
                });
            }
        }
    }
}

impl Drop for Borrowed<'_> {
    fn drop(&mut self) {
        self.0.drain(..).rev().for_each(|restore| restore());
    }
}

/// A `TEXTURE_2D` of the host's, with row 0 at the bottom.
#[derive(Clone, Copy, Debug)]
pub struct HostTexture {
    pub handle: glow::Texture,
    pub size: [u32; 2],
}

impl Gpu {
    /// Copies the host's texture into ours, with no conversion of colour.
    pub fn copy_in(&mut self, from: HostTexture, to: TextureId) -> Result<()> {
        blit(&self.gl, from, self.as_host(to))
    }

    /// Copies our texture over the whole of the host's, with no conversion of colour.
    pub fn copy_out(&mut self, from: TextureId, to: HostTexture) -> Result<()> {
        blit(&self.gl, self.as_host(from), to)
    }

    fn as_host(&self, id: TextureId) -> HostTexture {
        HostTexture { handle: self.textures[&id].handle, size: self.textures[&id].shape.size.into() }
    }
}

fn blit(gl: &Context, from: HostTexture, to: HostTexture) -> Result<()> {
    let (source, target) = (UVec2::from(from.size).as_ivec2(), UVec2::from(to.size).as_ivec2());
    unsafe {
        let framebuffers = [gl.create_framebuffer().map_err(refused)?, gl.create_framebuffer().map_err(refused)?];
        for (side, (framebuffer, texture)) in
            [glow::READ_FRAMEBUFFER, glow::DRAW_FRAMEBUFFER].into_iter().zip(framebuffers.into_iter().zip([from, to]))
        {
            gl.bind_framebuffer(side, Some(framebuffer));
            gl.framebuffer_texture_2d(side, glow::COLOR_ATTACHMENT0, glow::TEXTURE_2D, Some(texture.handle), 0);
        }
        gl.disable(glow::FRAMEBUFFER_SRGB);
        gl.disable(glow::SCISSOR_TEST);
        gl.blit_framebuffer(0, 0, source.x, source.y, 0, 0, target.x, target.y, glow::COLOR_BUFFER_BIT, glow::LINEAR);
        framebuffers.into_iter().for_each(|framebuffer| gl.delete_framebuffer(framebuffer));
    }
    check(gl).map_err(|error| error.hint("a host's texture must be a `TEXTURE_2D` of a format that can be drawn to"))
}
