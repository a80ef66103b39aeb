//! Runs a compute stage on data in the caller's memory.

use std::ffi::c_void;

use fragloom_base::{Diagnostic, Result};
use fragloom_plan::{Backend, Format, KernelRun, Resource, ResourceKind, Slice, TextureKind, TextureShape};
use glow::HasContext;

use crate::Gpu;
use crate::gpu::{Loader, check, refused};
use crate::program::{Program, prepared};
use crate::texture::Texture;

/// What the device holds for a [`Slice`].
enum Held {
    Buffer(glow::Buffer),
    Picture(Texture),
}

/// `glGetProgramResourceiv`, for which `glow`'s wrapper gives no results on Mesa. Null before OpenGL 4.3.
pub(crate) struct BlockSizes(*const c_void);

impl BlockSizes {
    pub fn load(loader: Loader<'_>) -> Self {
        Self(loader(c"glGetProgramResourceiv"))
    }

    /// The fewest bytes that a `buffer` block can be given.
    fn of(&self, program: &Program, block: u32) -> i32 {
        type Query = unsafe extern "system" fn(u32, u32, u32, i32, *const u32, i32, *mut i32, *mut i32);
        let (handle, mut size) = (program.handle.0.get(), 0);
        if let Some(query) = unsafe { std::mem::transmute::<*const c_void, Option<Query>>(self.0) } {
            let property = &glow::BUFFER_DATA_SIZE;
            unsafe { query(handle, glow::SHADER_STORAGE_BLOCK, block, 1, property, 1, std::ptr::null_mut(), &mut size) }
        }
        size
    }
}

impl Gpu {
    pub(crate) fn dispatch(&mut self, mut job: KernelRun) -> Result<()> {
        self.check_groups(job.groups)?;
        self.compile(&job.program)?;
        let (gl, program) = (&*self.gl, prepared(&mut self.programs, &job.program));
        self.loop_cap.iter().for_each(|cap| cap.bind(gl));
        program.bind(gl);
        job.uniforms.iter().for_each(|value| program.set(gl, &self.doubles, value));
        let mut held = Vec::new();
        let outcome = bind_all(gl, program, &self.block_sizes, &job, &mut held).and_then(|()| {
            unsafe {
                gl.dispatch_compute(job.groups[0], job.groups[1], job.groups[2]);
                gl.memory_barrier(glow::ALL_BARRIER_BITS);
            }
            held.iter().for_each(|(position, held)| held.read(gl, job.slices[*position].bytes));
            self.check()
        });
        held.into_iter().for_each(|(_, held)| held.delete(gl));
        outcome
    }

    fn check_groups(&self, groups: [u32; 3]) -> Result<()> {
        if (self.gl.version().major, self.gl.version().minor) < (4, 3) {
            return Err(Diagnostic::error(format!("compute shaders need OpenGL 4.3, and this is {}", self.version())));
        }
        let limits = [0, 1, 2]
            .map(|axis| unsafe { self.gl.get_parameter_indexed_i32(glow::MAX_COMPUTE_WORK_GROUP_COUNT, axis) } as u32);
        if groups.iter().zip(limits).any(|(count, limit)| *count > limit) {
            return Err(Diagnostic::error(format!(
                "{groups:?} work groups are past this device's limit of {limits:?}"
            )));
        }
        Ok(())
    }
}

/// Gives the kernel each resource that the driver has kept, and notes which of the job's slices it is.
fn bind_all(
    gl: &glow::Context,
    program: &mut Program,
    sizes: &BlockSizes,
    job: &KernelRun,
    held: &mut Vec<(usize, Held)>,
) -> Result<()> {
    for resource in job.resources {
        let block = unsafe { gl.get_shader_storage_block_index(program.handle, &resource.glsl_name) };
        let uniform = unsafe { gl.get_uniform_location(program.handle, &resource.glsl_name) };
        if block.is_none() && uniform.is_none() {
            continue;
        }
        let suits = |bound: &Slice| {
            bound.name == resource.name && bound.size.is_some() == (resource.kind == ResourceKind::Picture)
        };
        let position = job.slices.iter().rposition(suits).ok_or_else(|| misfit(resource, "has nothing bound to it"))?;
        let Slice { bytes, size, .. } = &job.slices[position];
        let unit = held.iter().filter(|(other, _)| job.slices[*other].size.is_some() == size.is_some()).count() as u32;
        let uploaded = match size {
            Some(size) => bind_picture(gl, resource, *size, bytes, unit)
                .inspect(|_| unsafe { gl.uniform_1_i32(uniform.as_ref(), unit as i32) }),
            None => bind_buffer(gl, (program, sizes), resource, block.unwrap_or(0), bytes, unit),
        };
        held.push((position, uploaded?));
    }
    // Uploading goes through unit 0, so the samplers are bound once all is there.
    let pictures =
        held.iter().filter_map(|(_, held)| if let Held::Picture(texture) = held { Some(texture) } else { None });
    pictures.zip(0..).for_each(|(texture, unit)| texture.bind(gl, unit));
    check(gl)
}

fn misfit(resource: &Resource, fault: &str) -> Diagnostic {
    Diagnostic::error(format!("`{}` {fault}", resource.name)).at(resource.location.clone())
}

fn bind_buffer(
    gl: &glow::Context,
    (program, sizes): (&Program, &BlockSizes),
    resource: &Resource,
    block: u32,
    bytes: &[u8],
    unit: u32,
) -> Result<Held> {
    let least = sizes.of(program, block);
    // Drivers report a block's size rounded up to that of a `vec4`.
    let padded = bytes.len().next_multiple_of(16);
    if padded < least as usize || i32::try_from(padded).is_err() {
        return Err(misfit(resource, &format!("takes from {least} bytes to 2 GiB, and was given {}", bytes.len())));
    }
    unsafe {
        let buffer = gl.create_buffer().map_err(refused)?;
        gl.shader_storage_block_binding(program.handle, block, unit);
        gl.bind_buffer_base(glow::SHADER_STORAGE_BUFFER, unit, Some(buffer));
        gl.buffer_data_size(glow::SHADER_STORAGE_BUFFER, least.max(bytes.len() as i32), glow::DYNAMIC_READ);
        gl.buffer_sub_data_u8_slice(glow::SHADER_STORAGE_BUFFER, 0, bytes);
        Ok(Held::Buffer(buffer))
    }
}

fn bind_picture(gl: &glow::Context, resource: &Resource, size: [u32; 2], bytes: &[u8], unit: u32) -> Result<Held> {
    let shape = TextureShape { kind: TextureKind::Flat, format: Format::Rgba32F, size: size.into(), depth: 1 };
    if bytes.is_empty() || u64::from(size[0]) * u64::from(size[1]) != bytes.len() as u64 / 16 {
        return Err(misfit(
            resource,
            &format!("is {}x{}, and was given {} texels", size[0], size[1], bytes.len() / 16),
        ));
    }
    let texture = Texture::new(gl, shape)?;
    texture.upload(gl, bytes);
    unsafe {
        gl.bind_sampler(unit, None);
        for axis in [glow::TEXTURE_WRAP_S, glow::TEXTURE_WRAP_T] {
            gl.tex_parameter_i32(glow::TEXTURE_2D, axis, glow::CLAMP_TO_EDGE as i32);
        }
        gl.bind_image_texture(unit, Some(texture.handle), 0, false, 0, glow::READ_WRITE, glow::RGBA32F);
    }
    Ok(Held::Picture(texture))
}

impl Held {
    fn read(&self, gl: &glow::Context, bytes: &mut [u8]) {
        match self {
            Self::Buffer(buffer) => unsafe {
                gl.bind_buffer(glow::SHADER_STORAGE_BUFFER, Some(*buffer));
                gl.get_buffer_sub_data(glow::SHADER_STORAGE_BUFFER, 0, bytes);
            },
            Self::Picture(texture) => {
                texture.bind(gl, 0);
                let texels = glow::PixelPackData::Slice(Some(bytes));
                unsafe { gl.get_tex_image(glow::TEXTURE_2D, 0, glow::RGBA, glow::FLOAT, texels) }
            }
        }
    }

    fn delete(self, gl: &glow::Context) {
        match self {
            Self::Buffer(buffer) => unsafe { gl.delete_buffer(buffer) },
            Self::Picture(texture) => texture.delete(gl),
        }
    }
}
