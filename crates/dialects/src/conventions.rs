//! How colours, coordinates and samplers behave round a shader.

use fragloom_plan::{Filter, Sampling, Wrap};

/// What a dialect's home program does round a shader.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Conventions {
    /// How the shader expects its inputs, and gives its output.
    pub colour: Colour,
    /// Whether its inputs are in linear light even so.
    pub decodes_inputs: bool,
    /// Where texture coordinate (0, 0) lies in an input.
    pub origin: Origin,
    pub sampling: Sampling,
    pub output: Output,
    /// What a sampler reads when no picture is bound to it.
    pub unbound_colour: [u8; 4],
    /// How many inputs a shader has, where that is fixed.
    pub channels: Option<usize>,
    /// Uniforms that may be set whether or not the shader reads them.
    pub standing_uniforms: &'static [&'static str],
    /// Whether it is up to the shader to apply its node's `alpha`.
    pub applies_alpha: bool,
    /// Whether a single number is spread over a vector, and a fraction rounded to an integer.
    pub converts_values: bool,
    /// Whether a `-D` for a uniform that the shader lacks is only a warning.
    pub ignores_unknown_uniforms: bool,
}

impl Conventions {
    /// Those of a plain OpenGL program.
    pub(crate) const PLAIN: Self = Self {
        colour: Colour::Encoded,
        decodes_inputs: false,
        origin: Origin::BottomLeft,
        sampling: Sampling::new(Filter::Linear, Wrap::Clamp),
        output: Output::AlphaDropped,
        unbound_colour: [0, 0, 0, 255],
        channels: None,
        standing_uniforms: &[],
        applies_alpha: false,
        converts_values: true,
        ignores_unknown_uniforms: false,
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Colour {
    /// Linear light with premultiplied alpha.
    Linear,
    /// Encoded sRGB with straight alpha.
    Encoded,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    BottomLeft,
    TopLeft,
}

/// What becomes of the colour that a shader writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Output {
    Unclamped,
    /// Clamped. Alpha is set to 1, in a scene too, unless it is asked for.
    Opaque,
    /// Clamped. A lone file drops the alpha unless asked to keep it.
    AlphaDropped,
    /// Clamped. A lone file is blended over black, in encoded values, unless asked to keep the alpha.
    OverBlack,
}
