//! Textures, through whole plans. What OpenGL specifies is asked of its driver too, which shows that the tests ask
//! for the right thing.

mod formula;
mod sampling;
mod steps;

use std::sync::Arc;

use fragloom_base::Pixels;
use fragloom_native::Native;
use fragloom_plan::*;
use glam::{UVec2, Vec4};

const FORMATS: [Format; 9] = {
    use Format::*;
    [R8, R16, R16F, R32F, Rgba8, Srgb8, Rgba16, Rgba16F, Rgba32F]
};
const NEAREST: Sampling = Sampling::new(Filter::Nearest, Wrap::Clamp);

fn on_each_device(test: impl Fn(&mut dyn Backend)) {
    test(&mut Native::new().unwrap());
    test(&mut fragloom_gl::open(None).unwrap());
}

fn run(device: &mut dyn Backend, steps: impl Into<Vec<Step>>) {
    let plan = Plan { steps: steps.into() };
    device.prepare(&plan).and_then(|()| device.execute(&plan)).unwrap();
}

fn upload(texture: TextureId, bytes: Vec<u8>) -> Step {
    Step::Upload { label: "test".into(), texture, bytes: Arc::new(bytes) }
}

/// A draw over all of a target, whose fragment stage has `code` and sets `pixel`.
fn draw(code: &str, target: TextureId, size: UVec2, inputs: &[(&str, TextureId, Sampling)]) -> Draw {
    let corner = "vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 0.0, 1.0)";
    let stages = vec![
        StageText::new(Stage::Vertex, format!("#version 400 core\nvoid main() {{ gl_Position = {corner}; }}\n")),
        StageText::new(Stage::Fragment, format!("#version 400 core\nout vec4 pixel;\n{code}\n")),
    ];
    let bind = |&(name, texture, sampling): &(&str, _, _)| TextureBinding { name: name.into(), texture, sampling };
    Draw {
        labels: Vec::new(),
        program: ProgramText::new(Geometry::Triangle, stages),
        target,
        face: 0,
        region: Rect { origin: UVec2::ZERO, size },
        clear: false,
        heavy: false,
        uniforms: Vec::new(),
        textures: inputs.iter().map(bind).collect(),
    }
}

/// The pixels of a draw into new floats, bottom row first.
fn colours(device: &mut dyn Backend, draw: Draw) -> Vec<Vec4> {
    let (target, size) = (draw.target, draw.region.size);
    run(device, [Step::Create(target, TextureShape::flat(size, Format::Rgba32F)), Step::Draw(draw)]);
    let Ok(Pixels::F32(floats)) = device.read(target) else { panic!("floats are read as floats") };
    run(device, [Step::Delete(target)]);
    floats.rchunks(4 * size.x as usize).flat_map(|row| row.chunks(4)).map(Vec4::from_slice).collect()
}
