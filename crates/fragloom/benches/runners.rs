//! Lone Shadertoy shaders in the engine, beside a bare OpenGL loop on the same device.
//!
//! `cargo bench --bench runners -- [WxH] [FILE...]` takes GLSL files; by default, those in `bench/shaders`.
//! The bare loop runs the author's text as it is, and also with a browser's semantics, which the engine must keep.
#![allow(unsafe_code)]

use std::error::Error;
use std::path::{Path, PathBuf};
use std::time::Instant;

use fragloom::glow::{self, HasContext};
use fragloom::{Dialect, Document, Engine, EngineOptions, Files, Options};
use fragloom_dialects::{Fact, Facts, Meaning, Program, Request, UniformType};
use fragloom_gl::{Context, Headless};

const ROUNDS: usize = 5;
const ROUND_SECONDS: f64 = 0.06;
const FPS: f64 = 60.0;

const VERTEX: &str = "#version 300 es
    in vec2 position; void main() { gl_Position = vec4(position, 0., 1.); }";
const HEADER: &str = "#version 300 es
    precision highp float; precision highp int;
    uniform vec3 iResolution; uniform float iTime, iTimeDelta, iFrameRate; uniform int iFrame; uniform vec4 iMouse, iDate;
    out vec4 result; void mainImage(out vec4, vec2);
    void main() { vec4 colour; mainImage(colour, gl_FragCoord.xy); result = vec4(colour.rgb, 1.); }\n";

type Outcome<T> = Result<T, Box<dyn Error>>;

fn main() -> Outcome<()> {
    let (mut size, mut files) = ([1280, 720], Vec::new());
    for argument in std::env::args().skip(1).filter(|argument| !argument.starts_with("--")) {
        match argument.split_once('x').and_then(|(width, height)| Some([width.parse().ok()?, height.parse().ok()?])) {
            Some(given) => size = given,
            None => files.push(PathBuf::from(argument)),
        }
    }
    if files.is_empty() {
        files = Files::default().glob(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../bench/shaders"), "*.glsl")?;
    }
    println!(
        "{:24}{:>10}{:>14}{:>10}{:>10}{:>14}",
        "shader", "bare ms", "semantics ms", "ours ms", "vs bare", "vs semantics"
    );
    let mut ratios = Vec::new();
    for file in &files {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        match measure(file, size) {
            Ok([bare, same, ours]) => {
                println!("{name:24}{bare:10.2}{same:14.2}{ours:10.2}{:9.2}x{:13.2}x", bare / ours, same / ours);
                ratios.push([bare / ours, same / ours]);
            }
            Err(error) => println!("{name:24}left out: {}", error.to_string().lines().next().unwrap_or_default()),
        }
    }
    for (column, name) in ["bare", "semantics"].into_iter().enumerate() {
        let mean = (ratios.iter().map(|row| row[column].ln()).sum::<f64>() / ratios.len() as f64).exp();
        let worst = ratios.iter().map(|row| row[column]).fold(f64::INFINITY, f64::min);
        println!("vs {name}: geometric mean {mean:.2}x, worst {worst:.2}x, of {}", ratios.len());
    }
    Ok(())
}

/// Milliseconds a frame. The three take turns on the same frames, and each one's fastest round counts.
fn measure(file: &Path, size: [u32; 2]) -> Outcome<[f64; 3]> {
    let options = Options { size: Some(size), dialect: Some(Dialect::Shadertoy), ..Options::default() };
    let source = options.files.source(file)?;
    let program =
        Program::compile(&Request { dialect: options.dialect, ..Request::new(source.whole(), &options.files) })?;
    let stages: Vec<_> = program.stages().into_iter().map(|(_, printed)| printed.text).collect();

    let (context, gpu) = Headless::open(None)?;
    let gl = gpu.functions();
    let bare = [link(&gl, VERTEX, &format!("{HEADER}{}", source.text))?, link(&gl, &stages[0], &stages[1])?];
    unsafe { bind_target_and_quad(&gl, size) }?;

    let (mut engine, mut document) = (Engine::new(&EngineOptions::default())?, Document::open(file, &options)?);
    let clock = fragloom::Clock { start: Default::default(), ..document.clock(Some(FPS)) };
    let mut time = |runner: usize, frames: u64| -> Outcome<f64> {
        let began = Instant::now();
        if let Some(&linked) = bare.get(runner) {
            context.make_current()?;
            (0..frames).for_each(|frame| draw(&gl, linked, &program, size, frame));
            unsafe { gl.finish() };
        } else {
            (0..frames).try_for_each(|frame| engine.play(&mut document, &clock.at(frame)).map(drop))?;
            engine.finish()?;
        }
        Ok(began.elapsed().as_secs_f64() / frames as f64)
    };
    (0..3).try_for_each(|runner| time(runner, 1).map(drop))?;
    let frames = (ROUND_SECONDS / time(0, 1)?).ceil() as u64;
    let mut best = [f64::INFINITY; 3];
    for runner in (0..3).cycle().take(3 * ROUNDS) {
        best[runner] = best[runner].min(1e3 * time(runner, frames)?);
    }
    Ok(best)
}

fn link(gl: &glow::Context, vertex: &str, fragment: &str) -> Outcome<glow::Program> {
    unsafe {
        let program = gl.create_program()?;
        for (kind, text) in [(glow::VERTEX_SHADER, vertex), (glow::FRAGMENT_SHADER, fragment)] {
            let shader = gl.create_shader(kind)?;
            gl.shader_source(shader, text);
            gl.compile_shader(shader);
            gl.attach_shader(program, shader);
        }
        gl.bind_attrib_location(program, 0, "position");
        gl.link_program(program);
        if gl.get_program_link_status(program) { Ok(program) } else { Err("the bare loop cannot compile it".into()) }
    }
}

unsafe fn bind_target_and_quad(gl: &glow::Context, size: [u32; 2]) -> Outcome<()> {
    let [width, height] = size.map(|side| side as i32);
    unsafe {
        let target = gl.create_renderbuffer()?;
        gl.bind_renderbuffer(glow::RENDERBUFFER, Some(target));
        gl.renderbuffer_storage(glow::RENDERBUFFER, glow::RGBA8, width, height);
        gl.bind_framebuffer(glow::FRAMEBUFFER, Some(gl.create_framebuffer()?));
        gl.framebuffer_renderbuffer(glow::FRAMEBUFFER, glow::COLOR_ATTACHMENT0, glow::RENDERBUFFER, Some(target));
        gl.viewport(0, 0, width, height);
        gl.bind_vertex_array(Some(gl.create_vertex_array()?));
        gl.bind_buffer(glow::ARRAY_BUFFER, Some(gl.create_buffer()?));
        gl.buffer_data_u8_slice(
            glow::ARRAY_BUFFER,
            bytemuck::cast_slice(&[-1f32, -1.0, 3.0, -1.0, -1.0, 3.0]),
            glow::STATIC_DRAW,
        );
        gl.enable_vertex_attrib_array(0);
        gl.vertex_attrib_pointer_f32(0, 2, glow::FLOAT, false, 0, 0);
    }
    Ok(())
}

fn draw(gl: &glow::Context, linked: glow::Program, program: &Program, size: [u32; 2], frame: u64) {
    let time = frame as f64 / FPS;
    let facts = Facts {
        size: size.map(f64::from),
        time,
        time_delta: 1.0 / FPS,
        frame,
        fps: FPS,
        date: [1970.0, 0.0, 1.0, time],
        ..Facts::default()
    };
    unsafe {
        gl.use_program(Some(linked));
        for uniform in program.uniforms.iter().filter(|uniform| uniform.used && uniform.length.is_none()) {
            let (Meaning::Fact(fact), UniformType::Numbers { rows, .. }) = (&uniform.meaning, uniform.ty) else {
                continue;
            };
            let at = gl
                .get_uniform_location(linked, &uniform.name)
                .or_else(|| gl.get_uniform_location(linked, &uniform.glsl_name));
            let numbers: Vec<_> = facts.value(*fact).into_iter().map(|number| number as f32).collect();
            match (fact, rows) {
                (Fact::Frame, _) => gl.uniform_1_i32(at.as_ref(), frame as i32),
                (_, 3) => gl.uniform_3_f32_slice(at.as_ref(), &numbers[..3]),
                (_, 4) => gl.uniform_4_f32_slice(at.as_ref(), &numbers),
                _ => gl.uniform_1_f32(at.as_ref(), numbers[0]),
            }
        }
        gl.draw_arrays(glow::TRIANGLES, 0, 3);
        gl.flush();
    }
}
