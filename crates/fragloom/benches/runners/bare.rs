//! The least that any player must do: a draw for each pass, into the textures that the site has.
#![allow(unsafe_code)]

use std::ops::Range;
use std::sync::Arc;

use fragloom::glow::{self, HasContext, PixelUnpackData};
use fragloom_base::Moment;
use fragloom_dialects::{Facts, Meaning, Program};
use fragloom_gl::Gpu;
use fragloom_plan::{Backend, Filter, Scalar, TextureKind, UniformType, Wrap};

use crate::Outcome;
use crate::job::{FPS, Input, Job, sound_at};

const CUBE_SIDE: u32 = 1024;

pub struct BareLoop {
    gpu: Gpu,
    gl: Arc<glow::Context>,
    passes: Vec<Pass>,
    next_frame: u64,
}

struct Pass {
    program: glow::Program,
    uniforms: Vec<(glow::UniformLocation, Meaning, UniformType)>,
    /// The one that was drawn last comes first. Image has only one.
    targets: Vec<Target>,
    channels: Vec<Channel>,
    size: [f64; 2],
    inputs: Vec<([f64; 3], f64)>,
}

struct Target {
    texture: glow::Texture,
    /// One for each face.
    framebuffers: Vec<glow::Framebuffer>,
}

struct Channel {
    unit: u32,
    kind: u32,
    sampler: glow::Sampler,
    has_mipmaps: bool,
    plays: bool,
    /// A fixed texture, or the index of a pass.
    source: Result<glow::Texture, usize>,
}

impl BareLoop {
    pub fn new(job: &Job) -> Outcome<Self> {
        let gpu = fragloom_gl::open(None)?;
        let gl = gpu.functions();
        let mut passes = Vec::new();
        for pass in &job.passes {
            let [width, height] = job.size;
            let (kind, size, format, count) = match &*pass.name {
                "Image" => (TextureKind::Flat, [width, height, 1], glow::RGBA8, 1),
                "Cube A" => (TextureKind::Cube, [CUBE_SIDE, CUBE_SIDE, 6], glow::RGBA16F, 2),
                _ => (TextureKind::Flat, [width, height, 1], glow::RGBA32F, 2),
            };
            let targets = (0..count).map(|_| target(&gl, kind, size, format)).collect::<Outcome<_>>()?;
            let inputs = (0..).zip(&pass.inputs).filter_map(|(unit, input)| Some((unit, input.as_ref()?)));
            let channels = inputs.map(|(unit, input)| channel(&gl, job, unit, input)).collect::<Outcome<_>>()?;
            let size_of = |input: &Option<Input>| input.as_ref().map_or([0.0; 3], |input| input.size.map(f64::from));
            let (size, inputs) =
                ([size[0].into(), size[1].into()], pass.inputs.iter().map(|input| (size_of(input), 0.0)).collect());
            let program = link(&gl, &pass.program)?;
            let uniforms = pass.program.uniforms.iter().filter_map(|uniform| {
                let location = unsafe { gl.get_uniform_location(program, &uniform.glsl_name) }?;
                Some((location, uniform.meaning.clone(), uniform.ty))
            });
            passes.push(Pass { program, uniforms: uniforms.collect(), targets, channels, size, inputs });
        }
        unsafe {
            gl.enable(glow::TEXTURE_CUBE_MAP_SEAMLESS);
            gl.bind_vertex_array(Some(gl.create_vertex_array()?));
            gl.bind_buffer(glow::ARRAY_BUFFER, Some(gl.create_buffer()?));
            let triangle = [-1f32, -1.0, 3.0, -1.0, -1.0, 3.0];
            gl.buffer_data_u8_slice(glow::ARRAY_BUFFER, bytemuck::cast_slice(&triangle), glow::STATIC_DRAW);
            gl.enable_vertex_attrib_array(0);
            gl.vertex_attrib_pointer_f32(0, 2, glow::FLOAT, false, 0, 0);
        }
        Ok(Self { gpu, gl, passes, next_frame: 0 })
    }

    pub fn draw(&mut self, frames: u64) -> Outcome<()> {
        self.gpu.activate()?;
        for _ in 0..frames {
            (0..self.passes.len()).for_each(|index| self.draw_pass(index, self.next_frame));
            self.next_frame += 1;
            unsafe { self.gl.flush() };
        }
        unsafe { self.gl.finish() };
        match unsafe { self.gl.get_error() } {
            glow::NO_ERROR => Ok(()),
            code => Err(format!("OpenGL error {code:#x} in the bare loop").into()),
        }
    }

    fn draw_pass(&mut self, index: usize, frame: u64) {
        let (gl, pass, time) = (&self.gl, &self.passes[index], frame as f64 / FPS);
        let date = jiff::Zoned::default().saturating_add(jiff::SignedDuration::from_secs_f64(time));
        let moment = Moment { frame, time, date, time_delta: 1.0 / FPS, fps: FPS, ..Moment::default() };
        let mut facts = Facts { size: pass.size, inputs: pass.inputs.clone(), ..Facts::at(&moment) };
        unsafe {
            for Channel { unit, kind, sampler, has_mipmaps, plays, source } in &pass.channels {
                gl.active_texture(glow::TEXTURE0 + unit);
                gl.bind_texture(*kind, Some(source.unwrap_or_else(|index| self.passes[index].targets[0].texture)));
                gl.bind_sampler(*unit, Some(*sampler));
                if *plays {
                    let texels = PixelUnpackData::Slice(Some(&sound_at(time)));
                    gl.tex_sub_image_2d(*kind, 0, 0, 0, 512, 2, glow::RGBA, glow::UNSIGNED_BYTE, texels);
                }
                if *has_mipmaps && source.is_err() {
                    gl.generate_mipmap(*kind);
                }
            }
            gl.use_program(Some(pass.program));
            gl.viewport(0, 0, facts.size[0] as i32, facts.size[1] as i32);
            for (face, framebuffer) in (0..).zip(&pass.targets[pass.targets.len() - 1].framebuffers) {
                facts.cube_face = face;
                pass.uniforms.iter().for_each(|(location, meaning, ty)| set(gl, location, meaning, *ty, &facts));
                gl.bind_framebuffer(glow::FRAMEBUFFER, Some(*framebuffer));
                gl.draw_arrays(glow::TRIANGLES, 0, 3);
            }
            for Channel { unit, kind, .. } in &pass.channels {
                gl.active_texture(glow::TEXTURE0 + unit);
                gl.bind_texture(*kind, None);
            }
        }
        self.passes[index].targets.reverse();
    }
}

fn set(gl: &glow::Context, location: &glow::UniformLocation, meaning: &Meaning, ty: UniformType, facts: &Facts) {
    let numbers = match meaning {
        Meaning::Fact(fact) => facts.value(*fact),
        Meaning::Custom { initial: Some(initial) } => initial.clone(),
        Meaning::Input(unit) => vec![*unit as f64],
        _ => return,
    };
    let (at, floats) = (Some(location), Vec::from_iter(numbers.iter().map(|&number| number as f32)));
    unsafe {
        match ty {
            UniformType::Numbers { scalar: Scalar::Float, rows: 1, .. } => gl.uniform_1_f32_slice(at, &floats),
            UniformType::Numbers { scalar: Scalar::Float, rows: 2, .. } => gl.uniform_2_f32_slice(at, &floats),
            UniformType::Numbers { scalar: Scalar::Float, rows: 3, .. } => gl.uniform_3_f32_slice(at, &floats),
            UniformType::Numbers { scalar: Scalar::Float, .. } => gl.uniform_4_f32_slice(at, &floats),
            _ => gl.uniform_1_i32(at, numbers[0] as i32),
        }
    }
}

fn link(gl: &glow::Context, program: &Program) -> Outcome<glow::Program> {
    unsafe {
        let linked = gl.create_program()?;
        for (kind, (_, printed)) in
            [glow::VERTEX_SHADER, glow::FRAGMENT_SHADER].into_iter().zip(program.linked.stages())
        {
            let shader = gl.create_shader(kind)?;
            gl.shader_source(shader, &printed.text);
            gl.compile_shader(shader);
            gl.attach_shader(linked, shader);
        }
        gl.bind_attrib_location(linked, 0, "position");
        gl.link_program(linked);
        if gl.get_program_link_status(linked) { Ok(linked) } else { Err("the driver cannot compile it".into()) }
    }
}

fn binding_of(kind: TextureKind) -> u32 {
    match kind {
        TextureKind::Flat => glow::TEXTURE_2D,
        TextureKind::Cube => glow::TEXTURE_CUBE_MAP,
        TextureKind::Volume => glow::TEXTURE_3D,
    }
}

fn faces_of(kind: TextureKind) -> Range<u32> {
    let (first, count) =
        if kind == TextureKind::Cube { (glow::TEXTURE_CUBE_MAP_POSITIVE_X, 6) } else { (binding_of(kind), 1) };
    first..first + count
}

fn texture(
    gl: &glow::Context,
    kind: TextureKind,
    size: [u32; 3],
    format: u32,
    texels: &[u8],
) -> Outcome<glow::Texture> {
    let ([width, height, depth], format) = (size.map(|side| side as i32), format as i32);
    let (channels, byte) = (glow::RGBA, glow::UNSIGNED_BYTE);
    unsafe {
        let texture = gl.create_texture()?;
        gl.bind_texture(binding_of(kind), Some(texture));
        for (face, texels) in faces_of(kind).zip(texels.chunks(texels.len() / faces_of(kind).len())) {
            let texels = PixelUnpackData::Slice(Some(texels));
            match kind {
                TextureKind::Volume => {
                    gl.tex_image_3d(face, 0, format, width, height, depth, 0, channels, byte, texels)
                }
                _ => gl.tex_image_2d(face, 0, format, width, height, 0, channels, byte, texels),
            }
        }
        Ok(texture)
    }
}

fn zeros(size: [u32; 3]) -> Vec<u8> {
    vec![0; 4 * size.iter().product::<u32>() as usize]
}

fn target(gl: &glow::Context, kind: TextureKind, size: [u32; 3], format: u32) -> Outcome<Target> {
    let texture = texture(gl, kind, size, format, &zeros(size))?;
    let attach = |face| unsafe {
        let framebuffer = gl.create_framebuffer()?;
        gl.bind_framebuffer(glow::FRAMEBUFFER, Some(framebuffer));
        gl.framebuffer_texture_2d(glow::FRAMEBUFFER, glow::COLOR_ATTACHMENT0, face, Some(texture), 0);
        gl.bind_texture(binding_of(kind), None);
        Ok(framebuffer)
    };
    Ok(Target { texture, framebuffers: faces_of(kind).map(attach).collect::<Outcome<_>>()? })
}

fn channel(gl: &glow::Context, job: &Job, unit: u32, input: &Input) -> Outcome<Channel> {
    let (kind, has_mipmaps) = (binding_of(input.kind), input.sampling.filter == Filter::Mipmap);
    let source = match job.passes.iter().position(|pass| Some(&pass.name) == input.pass.as_ref()) {
        Some(index) => Err(index),
        None => {
            // A channel can name a buffer that the project lacks.
            let texels = if input.texels.is_empty() { &zeros(input.size) } else { &input.texels };
            let texture = texture(gl, input.kind, input.size, glow::RGBA8, texels)?;
            unsafe { gl.generate_mipmap(kind) };
            Ok(texture)
        }
    };
    let near = if input.sampling.filter == Filter::Nearest { glow::NEAREST } else { glow::LINEAR };
    let far = if has_mipmaps { glow::LINEAR_MIPMAP_LINEAR } else { near };
    let wrap = if input.sampling.wrap[0] == Wrap::Repeat { glow::REPEAT } else { glow::CLAMP_TO_EDGE };
    let wraps = [glow::TEXTURE_WRAP_S, glow::TEXTURE_WRAP_T, glow::TEXTURE_WRAP_R].map(|axis| (axis, wrap));
    unsafe {
        gl.bind_texture(kind, None);
        let sampler = gl.create_sampler()?;
        for (name, value) in
            [(glow::TEXTURE_MAG_FILTER, near), (glow::TEXTURE_MIN_FILTER, far)].into_iter().chain(wraps)
        {
            gl.sampler_parameter_i32(sampler, name, value as i32);
        }
        Ok(Channel { unit, kind, sampler, has_mipmaps, plays: input.plays, source })
    }
}
