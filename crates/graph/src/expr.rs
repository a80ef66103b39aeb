//! The colour of one pixel, as calls of built-in GLSL functions and users' shaders.

use std::borrow::Cow;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use fragloom_plan::{Filter, Sampling};
use glam::{DMat3, DVec2, DVec3, DVec4, UVec2};
use smallvec::SmallVec;

use crate::image::Image;
use crate::library::Library;
use crate::shader::{BoundSampler, ShaderCall};

/// A part of a picture, in coordinates from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reach {
    pub min: DVec2,
    pub max: DVec2,
}

#[derive(Clone)]
pub enum Expr {
    /// The pixel's centre as a `vec2` from 0 to 1.
    Coord,
    /// The pixel's centre as a `vec2` in pixels.
    Position,
    /// A `float`, a vector or a `mat3` that can change on every frame without a recompile.
    Value(SmallVec<[f32; 4]>),
    /// GLSL text that the program is specialised on.
    Literal(Cow<'static, str>),
    Call {
        library: &'static Library,
        function: &'static str,
        /// Roughly its scalar operations.
        cost: u32,
        arguments: Vec<Expr>,
    },
    /// The same pixel of an image of the same size.
    Pixel(Image),
    /// An image's colour at a coordinate. Where `reach` is known, only that part of the image is drawn.
    Sample {
        image: Image,
        at: Box<Expr>,
        sampling: Sampling,
        reach: Option<Reach>,
    },
    Sampler(Image, Sampling),
    Shader(Rc<ShaderCall>),
    /// A user's shader, run this far from the pixel's centre.
    Shifted(Rc<ShaderCall>, [f32; 2]),
}

impl Expr {
    pub fn literal(value: impl ToString) -> Self {
        Self::Literal(value.to_string().into())
    }

    /// How far from the pixel's centre it is run.
    pub(crate) fn shift(&self) -> [f32; 2] {
        if let Self::Shifted(_, shift) = self { *shift } else { [0.0; 2] }
    }

    fn numbers(numbers: &[f64]) -> Self {
        Self::Value(numbers.iter().map(|&number| number as f32).collect())
    }
}

impl From<f64> for Expr {
    fn from(value: f64) -> Self {
        Self::numbers(&[value])
    }
}

impl From<DVec2> for Expr {
    fn from(value: DVec2) -> Self {
        Self::numbers(&value.to_array())
    }
}

impl From<DVec3> for Expr {
    fn from(value: DVec3) -> Self {
        Self::numbers(&value.to_array())
    }
}

impl From<DVec4> for Expr {
    fn from(value: DVec4) -> Self {
        Self::numbers(&value.to_array())
    }
}

impl From<DMat3> for Expr {
    fn from(value: DMat3) -> Self {
        Self::numbers(&value.to_cols_array())
    }
}

impl Hash for Expr {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self).hash(state);
        match self {
            Self::Coord | Self::Position => {}
            Self::Value(numbers) => bytemuck::cast_slice::<f32, u32>(numbers).hash(state),
            Self::Literal(text) => text.hash(state),
            Self::Call { function, arguments, .. } => (function, arguments).hash(state),
            Self::Pixel(image) => image.hash(state),
            Self::Sample { image, at, sampling, .. } => (image, at, sampling).hash(state),
            Self::Sampler(image, sampling) => (image, sampling).hash(state),
            Self::Shader(call) => call.hash(state),
            Self::Shifted(call, shift) => (call, shift.map(f32::to_bits)).hash(state),
        }
    }
}

/// How an image is read.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Access {
    Pixel,
    /// At a coordinate, `density` times for each of its own pixels.
    Sample {
        filter: Filter,
        density: f32,
        reach: Option<Reach>,
    },
    Texture,
}

/// What the planner needs to know about one image's own recipe.
#[derive(Clone, Default)]
pub(crate) struct Usage {
    pub reads: Vec<(Image, Access)>,
    /// Scalar operations for each pixel.
    pub cost: u32,
    /// Scalar operations in the program's text, which is what the compiler's time follows.
    pub code: u32,
    pub has_values: bool,
    /// It compares neighbouring pixels, so it must be evaluated on its own pixel grid.
    pub derivatives: bool,
    pub discards: bool,
    /// It, or something under it, follows the clock.
    pub varies: bool,
    /// It, or something under it, is a texture from an earlier frame.
    pub recalls: bool,
}

/// Loops make a function costly without making it long.
const LONGEST_FUNCTION: u32 = 300;

impl Usage {
    pub fn of(expr: &Expr, size: UVec2) -> Self {
        let mut usage = Self::default();
        usage.add(expr, size);
        usage
    }

    pub fn of_samplers<'a>(samplers: impl Iterator<Item = &'a BoundSampler>) -> Self {
        let mut usage = Self::default();
        samplers.for_each(|bound| usage.add_sampler(&bound.image, &bound.sampling));
        usage
    }

    pub fn of_calls(calls: &[ShaderCall]) -> Self {
        let mut usage = Self::default();
        calls.iter().for_each(|call| usage.add_call(call, &call.samplers));
        usage
    }

    fn add(&mut self, expr: &Expr, size: UVec2) {
        match expr {
            Expr::Coord | Expr::Position | Expr::Literal(_) => {}
            Expr::Value(_) => self.has_values = true,
            Expr::Call { cost, arguments, .. } => {
                self.add_cost(*cost);
                arguments.iter().for_each(|argument| self.add(argument, size));
            }
            Expr::Pixel(image) => self.add_read(image, Access::Pixel),
            Expr::Sample { image, at, sampling, reach } => {
                let density = size.as_vec2().element_product() / image.size().as_vec2().element_product();
                self.add(at, size);
                self.derivatives |= sampling.filter == Filter::Mipmap;
                self.add_read(image, Access::Sample { filter: sampling.filter, density, reach: *reach });
            }
            Expr::Sampler(image, sampling) => self.add_sampler(image, sampling),
            Expr::Shader(call) | Expr::Shifted(call, _) => {
                let (colours, textures) = call.inputs(size, expr.shift());
                colours.iter().for_each(|(_, colour)| self.add(colour, size));
                self.add_call(call, textures);
            }
        }
    }

    fn add_call<'a>(&mut self, call: &ShaderCall, textures: impl IntoIterator<Item = &'a BoundSampler>) {
        self.add_cost(call.code.cost);
        self.has_values |= !call.values.is_empty();
        self.derivatives |= call.code.derivatives;
        self.discards |= call.code.discards;
        self.varies |= call.code.follows_clock;
        textures.into_iter().for_each(|bound| self.add_sampler(&bound.image, &bound.sampling));
    }

    fn add_cost(&mut self, cost: u32) {
        self.cost = self.cost.saturating_add(cost);
        self.code += cost.min(LONGEST_FUNCTION);
    }

    fn add_sampler(&mut self, image: &Image, sampling: &Sampling) {
        self.derivatives |= sampling.filter == Filter::Mipmap;
        self.add_read(image, Access::Texture);
    }

    pub fn add_read(&mut self, image: &Image, access: Access) {
        self.varies |= image.usage().varies;
        self.recalls |= image.usage().recalls;
        self.reads.push((image.clone(), access));
    }
}
