//! A user's shader, and one use of it with its values.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use fragloom_base::{Expansion, Location, key_of};
use fragloom_glsl::{Embedded, Linked, OwnPixel};
use fragloom_plan::{Format, ProgramText, Sampling, UniformValue};
use glam::{DVec2, UVec2, Vec2};

use crate::colour::affine;
use crate::expr::Expr;
use crate::image::{Image, Recipe};

/// So that a shader is never run twice for one pixel.
const UNKNOWN_COST: u32 = 2000;

/// All that the planner knows of a user's shader.
pub struct ShaderCode {
    linked: Arc<Linked>,
    /// For a comment in merged programs.
    pub(crate) dialect: &'static str,
    /// The output of the templates that the program was compiled from.
    pub expansions: Vec<Arc<Expansion>>,
    /// Equal for equal programs from the same place.
    pub id: u64,
    /// Whether it can be merged with other images.
    pub(crate) embeds: bool,
    pub(crate) cost: u32,
    pub(crate) derivatives: bool,
    pub(crate) discards: bool,
    pub(crate) follows_clock: bool,
    /// The samplers that an embedded call gives as a colour, so that what they read can be merged.
    pub(crate) colours: Vec<(Arc<str>, OwnPixel)>,
}

impl ShaderCode {
    /// `origin` tells apart equal programs whose errors would point at different places.
    pub fn new(
        linked: Arc<Linked>,
        expansions: Vec<Arc<Expansion>>,
        origin: impl Hash,
        dialect: &'static str,
        follows_clock: bool,
    ) -> Arc<Self> {
        let embedded = linked.embed("user_");
        let id = match &embedded {
            Some(embedded) => key_of((origin, &embedded.code.text, embedded.version, &embedded.extensions)),
            None => key_of((origin, linked.stages().into_iter().map(|(_, code)| code.text).collect::<Vec<_>>())),
        };
        Arc::new(Self {
            id,
            embeds: embedded.is_some(),
            cost: embedded.as_ref().and_then(|embedded| embedded.cost).unwrap_or(UNKNOWN_COST),
            derivatives: embedded.as_ref().is_some_and(|embedded| embedded.derivatives),
            discards: linked.discards,
            follows_clock,
            colours: embedded.map(|embedded| embedded.colours).unwrap_or_default(),
            linked,
            dialect,
            expansions,
        })
    }

    /// The shader as a program of its own.
    pub fn whole(&self) -> Arc<ProgramText> {
        ProgramText::of(&self.linked, &self.expansions)
    }

    /// A variant that writes the variable which is named at a chosen place, and not its colour. `key` stands for the
    /// choice.
    pub fn showing(&self, key: impl Hash, is_chosen: impl Fn(Location) -> bool) -> Option<Arc<Self>> {
        let original = |place| self.expansions.iter().fold(place, |place, expansion| expansion.original(&place));
        let linked = self.linked.showing(&|ident| ident.span.location().map(original).is_some_and(&is_chosen))?;
        Some(Self::new(linked.into(), self.expansions.clone(), (self.id, key), self.dialect, self.follows_clock))
    }

    pub(crate) fn embed(&self, prefix: &str) -> Embedded {
        self.linked.embed(prefix).expect("only shaders that embed are put in formulas")
    }
}

#[derive(Clone, Hash)]
pub struct BoundSampler {
    pub name: Arc<str>,
    pub image: Image,
    pub sampling: Sampling,
}

#[derive(Clone)]
pub struct ShaderCall {
    pub code: Arc<ShaderCode>,
    pub values: Vec<UniformValue>,
    pub samplers: Vec<BoundSampler>,
}

impl ShaderCall {
    /// For a call at `size` inside a formula, `shift` from each pixel's centre: the samplers that are given as a colour,
    /// and those that need a texture.
    pub(crate) fn inputs(&self, size: UVec2, shift: [f32; 2]) -> (Vec<(&str, Expr)>, Vec<&BoundSampler>) {
        let (mut colours, mut textures, shift) = (Vec::new(), Vec::new(), Vec2::from(shift).as_dvec2());
        for bound @ BoundSampler { name, image, sampling } in &self.samplers {
            let divisor = match self.code.colours.iter().find(|(own, _)| own == name) {
                Some((_, OwnPixel::Over(uniform))) => Some(self.pair(uniform)),
                Some((_, OwnPixel::Varying)) => None,
                None => {
                    textures.push(bound);
                    continue;
                }
            };
            let elsewhere = divisor.filter(|divisor| (*divisor, shift) != (size.as_dvec2(), DVec2::ZERO));
            let sample = |divisor| image.sample(affine(Expr::Position, 1.0 / divisor, shift / divisor), *sampling);
            colours.push((&**name, elsewhere.map_or_else(|| image.colour(size, *sampling), sample)));
        }
        (colours, textures)
    }

    /// The x and y of a uniform.
    fn pair(&self, uniform: &str) -> DVec2 {
        let value = self.values.iter().find(|value| &*value.name == uniform);
        value.and_then(|value| value.numbers.first_chunk()).map_or(DVec2::ZERO, |pair| DVec2::from(*pair))
    }

    /// What the shader writes, with no conversion.
    pub fn image(self, size: UVec2, format: Format) -> Image {
        match self.code.embeds {
            true => Image::formula("shader", size, format, Expr::Shader(self.into())),
            false => Image::program(size, format, self),
        }
    }
}

impl Hash for ShaderCall {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.code.id.hash(state);
        for value in &self.values {
            bytemuck::cast_slice::<f64, u64>(&value.numbers).hash(state);
        }
        self.samplers.hash(state);
    }
}

impl Image {
    /// What a variant of the user's shader that drew it writes, with the same values. None if no such shader drew it.
    pub fn redrawn(&self, vary: impl FnOnce(&ShaderCode) -> Option<Arc<ShaderCode>>) -> Option<Image> {
        let call = match self.recipe() {
            Recipe::Formula(Expr::Shader(call)) | Recipe::Program(call) => call,
            Recipe::Faces(calls) => calls.first()?,
            _ => return None,
        };
        Some(ShaderCall { code: vary(&call.code)?, ..call.clone() }.image(self.size(), Format::Rgba32F))
    }
}
