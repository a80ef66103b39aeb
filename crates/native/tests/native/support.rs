//! Runs a fragment stage in the interpreter.

use std::sync::Arc;

use fragloom_base::{Diagnostic, Files, Source};
use fragloom_glsl::{Options, Stage, preprocess, print};
use fragloom_native::ir::{Arithmetic, Buffer, Builder, Op, Program, Value};
use fragloom_native::lower::{Host, Level, Lookup, Lowered, Sampler, Shader};
use fragloom_native::{InstructionSet, Job, Kernel, Options as KernelOptions, Stopper, interpret};
use fragloom_plan::{Geometry, ProgramText, Rect, StageText, TextureKind, UniformValue};
use glam::UVec2;

pub const STEPS: u64 = 10_000_000;

/// Its samples tell what was asked for. A discarded pixel is -1 throughout.
#[derive(Default)]
pub struct Echo {
    pub samplers: Vec<String>,
}

impl Host for Echo {
    fn sampler(&mut self, name: &str, _: TextureKind) -> Sampler {
        self.samplers.push(name.to_owned());
        Sampler(self.samplers.len() as u32 - 1)
    }

    /// The place with its offset, the level, and the length of the sampler's name. A texel is a word of buffer 1.
    fn sample(&mut self, b: &mut Builder, sampler: Sampler, lookup: Lookup) -> [Value; 4] {
        let (place, offset, level) = match lookup {
            Lookup::Filtered { place, offset, level } => match level {
                Level::Implicit { bias: level } | Level::Explicit(level) => (place, offset, level),
                Level::Gradients([_, along_y]) => (place, offset, along_y[1]),
            },
            Lookup::Gather { place, offset, channel } => (place, offset, b.float(channel as f32)),
            Lookup::Texel { texel, .. } => {
                let offset = b.with_bits(Op::ShiftLeft, texel[0], 2);
                return [b.fetch(Buffer(1), offset, 0); 4];
            }
        };
        let [x, y] = [0, 1].map(|axis| {
            let offset = b.op(Op::IntToFloat, &[offset[axis]]);
            b.add(place[axis], offset)
        });
        [x, y, level, b.float(self.samplers[sampler.0 as usize].len() as f32)]
    }

    fn size(&mut self, b: &mut Builder, _: Sampler, level: Value) -> [Value; 3] {
        [64, 32, 16].map(|size| b.int(size)).map(|size| b.op(Op::ShiftRight, &[size, level]))
    }

    fn levels(&mut self, b: &mut Builder, _: Sampler) -> Value {
        b.int(7)
    }

    fn query_level(&mut self, _: &mut Builder, _: Sampler, place: [Value; 3]) -> [Value; 2] {
        [place[1], place[0]]
    }

    fn target_size(&mut self, b: &mut Builder) -> [Value; 2] {
        [8.0, 4.0].map(|size| b.float(size))
    }

    fn output(&mut self, b: &mut Builder, colour: [Value; 4], is_discarded: Value, _: [Value; 2]) -> Vec<Value> {
        let mark = b.float(-1.0);
        colour.map(|channel| b.select(is_discarded, mark, channel)).into()
    }
}

/// A program whose fragment stage is `code`, which sets `o`.
pub fn program(code: &str) -> Arc<ProgramText> {
    let (source, files) = (Source::new("test.frag", code), Files::default());
    let unit = preprocess(&[source.whole()], &Options::new(&files)).and_then(|tokens| tokens.parse()).unwrap();
    let mut stage = StageText::new(Stage::Fragment, "#version 460 core\nout vec4 o;\n".to_owned());
    stage.push_printed(print(&unit.items), "", Vec::new());
    ProgramText::new(Geometry::Triangle, vec![stage])
}

pub fn lower(code: &str) -> Result<Lowered, Diagnostic> {
    Shader::new(&program(code))?.lower(&mut Echo::default())
}

/// The colours of the four pixels at the origin.
pub fn square(code: &str, uniforms: &[UniformValue]) -> [[f32; 4]; 4] {
    let lowered = lower(code).unwrap_or_else(|error| panic!("{}", error.report(false)));
    let buffers = [&lowered.uniforms.bytes(uniforms)[..], &[0; 16]];
    let pixels = interpret::square(&lowered.program, &buffers, UVec2::ZERO, STEPS).unwrap();
    let colours = pixels.map(|words| std::array::from_fn(|channel| f32::from_bits(words[channel])));
    for options in every_way() {
        let drawn = draw(&lowered.program, &buffers, UVec2::splat(2), options);
        let is_alike =
            |(word, own): (&u32, &f32)| *word == own.to_bits() || f32::from_bits(*word) == *own || own.is_nan();
        assert!(
            drawn.iter().zip(colours.as_flattened()).all(is_alike),
            "{options:?}: {drawn:x?} for {colours:?}\n{code}"
        );
    }
    colours
}

/// Each instruction set that this processor has, with each size of group.
pub fn every_way() -> impl Iterator<Item = KernelOptions> {
    let sets = InstructionSet::ALL.into_iter().filter(|set| *set == InstructionSet::Avx2 || set.is_supported());
    sets.flat_map(|instruction_set| {
        [(2, true), (4, false), (16, false)].map(|(rows, keeps_calls)| KernelOptions {
            instruction_set,
            rows: Some(rows),
            keeps_calls,
            is_profiled: false,
        })
    })
}

/// The words of each pixel, from machine code, bottom row first.
pub fn draw(program: &Program, buffers: &[&[u8]], size: UVec2, options: KernelOptions) -> Vec<u32> {
    let each = program.arguments(&program[program.body(program.main)].end).len();
    let row = each * size.x.next_multiple_of(8) as usize;
    let mut words = vec![0u32; row * size.y as usize + Job::SPARE / 4];
    let (target, region) = (bytemuck::cast_slice_mut(&mut words), Rect { origin: UVec2::ZERO, size });
    let job = Job { buffers, target, bottom_row: 0, stride: 4 * row as i32, region };
    Kernel::new(program, options).unwrap().run(job, &Stopper::default()).unwrap();
    words.chunks(row).take(size.y as usize).flat_map(|row| &row[..each * size.x as usize]).copied().collect()
}

/// A diagnostic's place and message.
pub fn told(diagnostic: &Diagnostic) -> String {
    format!("{}: {}", diagnostic.location().map(ToString::to_string).unwrap_or_default(), diagnostic.message)
}
