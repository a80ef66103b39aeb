//! Effects as nodes see them: what each shader's uniforms mean, beside the code that the planner needs.

use std::hash::Hash;
use std::sync::Arc;

use fragloom_base::Expansion;
use fragloom_dialects::effect::Pass;
use fragloom_dialects::{Effect, Fact, Meaning, Program};
use fragloom_graph::{Image, ShaderCall, ShaderCode};
use fragloom_plan::Format;
use glam::UVec2;

/// An effect, with a shader for each of its programs.
pub struct Compiled {
    pub effect: Effect,
    pub shaders: Vec<Arc<Shader>>,
}

impl Compiled {
    /// `expansions` are those of the templates that it came from. `origin` stands for all that went into it, beside the
    /// programs' own sources.
    pub(crate) fn new(effect: Effect, expansions: &[Arc<Expansion>], origin: impl Hash) -> Arc<Self> {
        let shaders = effect.passes.iter().map(|pass| Shader::new(&pass.program, expansions, &origin)).collect();
        Arc::new(Self { effect, shaders })
    }

    /// The shader that draws the picture.
    pub fn picture(&self) -> &Arc<Shader> {
        self.shader_of(self.effect.picture())
    }

    pub(crate) fn shader_of(&self, pass: &Pass) -> &Arc<Shader> {
        let shader = self.shaders.iter().find(|shader| Arc::ptr_eq(&shader.program, &pass.program));
        shader.expect("a pass runs one of the effect's programs")
    }
}

pub struct Shader {
    pub program: Arc<Program>,
    pub code: Arc<ShaderCode>,
}

impl Shader {
    pub(crate) fn new(program: &Arc<Program>, expansions: &[Arc<Expansion>], origin: impl Hash) -> Arc<Self> {
        let facts = [Fact::Time, Fact::Beat, Fact::Frame, Fact::Date];
        let follows_clock = !program.updates.is_empty() || facts.iter().any(|fact| program.uses(&Meaning::Fact(*fact)));
        let (origin, dialect) = ((origin, &program.sources), program.dialect.name());
        let code = ShaderCode::new(program.linked.clone(), expansions.to_vec(), origin, dialect, follows_clock);
        Arc::new(Self { program: Arc::clone(program), code })
    }
}

/// A shader with a value for each of its uniforms.
#[derive(Clone)]
pub struct BoundShader {
    pub shader: Arc<Shader>,
    pub call: ShaderCall,
    /// The places in the program's list of the uniforms that it reads, and that nothing gave a value.
    pub unset: Vec<usize>,
}

/// A Shadertoy Sound pass, with its inputs.
pub struct SoundShader(pub(crate) BoundShader);

impl SoundShader {
    /// The size that it must be bound with.
    pub(crate) const SIZE: UVec2 = UVec2::new(512, 128);
    /// How many samples a block holds.
    pub const BLOCK: u64 = Self::SIZE.x as u64 * Self::SIZE.y as u64;

    /// Equal for the same code.
    pub fn id(&self) -> u64 {
        self.0.call.code.id
    }

    /// A block of samples, in rows from the bottom left, with left in red and right in green.
    pub fn block(&self, first_sample: u64) -> Image {
        let (uniforms, mut call) = (&self.0.shader.program.uniforms, self.0.call.clone());
        let offset = uniforms.iter().find(|uniform| uniform.meaning == Meaning::Fact(Fact::FirstSample));
        for value in call.values.iter_mut().filter(|value| offset.is_some_and(|own| *own.glsl_name == *value.name)) {
            value.numbers = vec![first_sample as f64];
        }
        call.image(Self::SIZE, Format::Rgba32F)
    }
}
