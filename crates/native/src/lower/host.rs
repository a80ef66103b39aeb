//! What the back end adds to a shader: the code that reads its textures and that stores its colour.

use fragloom_plan::TextureKind;

use crate::ir::{Builder, Value};

/// The host's own number for a sampler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sampler(pub u32);

/// Which level of a mipmap is read. All of these are floats.
#[derive(Clone, Copy, Debug)]
pub enum Level {
    /// It follows from how the place differs between neighbouring pixels.
    Implicit {
        bias: Value,
    },
    Explicit(Value),
    /// How the place changes along x, and along y.
    Gradients([[Value; 3]; 2]),
}

/// One read of a texture. Offsets are integers, and an axis that the texture lacks is [`Value::FALSE`].
#[derive(Clone, Copy, Debug)]
pub enum Lookup {
    /// The place has already been projected. In a cube it is a direction.
    Filtered { place: [Value; 3], offset: [Value; 3], level: Level },
    /// `texelFetch`, with any offset added. All are integers, and may be out of range.
    Texel { texel: [Value; 3], level: Value },
    /// One channel of the four texels of a bilinear sample of the top level, in the order of `textureGather`.
    Gather { place: [Value; 3], offset: [Value; 3], channel: usize },
}

/// Its methods may be called in any function of the program, so it may keep only steady values between calls.
pub trait Host {
    /// Called once for each sampler that is used, with the name that a `TextureBinding` would have. None may have it.
    fn sampler(&mut self, name: &str, kind: TextureKind) -> Sampler;
    fn sample(&mut self, b: &mut Builder, sampler: Sampler, lookup: Lookup) -> [Value; 4];
    /// `textureSize`, as integers.
    fn size(&mut self, b: &mut Builder, sampler: Sampler, level: Value) -> [Value; 3];
    /// `textureQueryLevels`, as an integer.
    fn levels(&mut self, b: &mut Builder, sampler: Sampler) -> Value;
    /// `textureQueryLod`
    fn query_level(&mut self, b: &mut Builder, sampler: Sampler, place: [Value; 3]) -> [Value; 2];
    /// The width and height of the whole target, as floats.
    fn target_size(&mut self, b: &mut Builder) -> [Value; 2];
    /// The words that `main` returns. `is_discarded` is [`Value::FALSE`] itself in a shader that cannot discard.
    fn output(&mut self, b: &mut Builder, colour: [Value; 4], is_discarded: Value, position: [Value; 2]) -> Vec<Value>;
}
