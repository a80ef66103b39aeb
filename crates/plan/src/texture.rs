//! Textures: their formats and shapes, and how they are sampled.

use std::hash::{Hash, Hasher};

use glam::UVec2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TextureId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    R8,
    R16,
    R16F,
    R32F,
    Rgba8,
    /// Eight bits of encoded sRGB, which shaders read and write as linear light.
    Srgb8,
    Rgba16,
    Rgba16F,
    Rgba32F,
}

impl Format {
    pub fn bytes_per_texel(self) -> usize {
        match self {
            Self::R8 => 1,
            Self::R16 | Self::R16F => 2,
            Self::R32F | Self::Rgba8 | Self::Srgb8 => 4,
            Self::Rgba16 | Self::Rgba16F => 8,
            Self::Rgba32F => 16,
        }
    }

    /// Whether it holds only values from 0 to 1.
    pub fn is_bounded(self) -> bool {
        matches!(self, Self::R8 | Self::R16 | Self::Rgba8 | Self::Srgb8 | Self::Rgba16)
    }

    /// The format for steps on the way to this one, which must not clamp or band.
    pub fn working(self) -> Self {
        match self {
            Self::R16 | Self::Rgba16 => Self::Rgba32F,
            _ if self.is_bounded() => Self::Rgba16F,
            _ => self,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum TextureKind {
    #[default]
    Flat,
    Cube,
    Volume,
}

impl TextureKind {
    pub const ALL: [Self; 3] = [Self::Flat, Self::Cube, Self::Volume];

    pub fn sampler_type(self) -> &'static str {
        match self {
            Self::Flat => "sampler2D",
            Self::Cube => "samplerCube",
            Self::Volume => "sampler3D",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextureShape {
    pub kind: TextureKind,
    pub size: UVec2,
    /// Slices of a volume, 6 for a cube, otherwise 1.
    pub depth: u32,
    pub format: Format,
}

impl TextureShape {
    pub const fn flat(size: UVec2, format: Format) -> Self {
        Self { kind: TextureKind::Flat, size, depth: 1, format }
    }

    pub fn bytes(&self) -> u64 {
        self.size.as_u64vec2().element_product() * u64::from(self.depth) * self.format.bytes_per_texel() as u64
    }
}

/// Pixels, counted from the bottom left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rect {
    pub origin: UVec2,
    pub size: UVec2,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sampling {
    pub filter: Filter,
    /// Along x and y; a volume's z follows y.
    pub wrap: [Wrap; 2],
    /// The colour outside the picture under [`Wrap::Border`].
    pub border: [f32; 4],
}

impl Sampling {
    /// The same along both axes, with a transparent border.
    pub const fn new(filter: Filter, wrap: Wrap) -> Self {
        Self { filter, wrap: [wrap; 2], border: [0.0; 4] }
    }
}

impl Hash for Sampling {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.filter, self.wrap, self.border.map(f32::to_bits)).hash(state);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Filter {
    Nearest,
    Linear,
    Mipmap,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wrap {
    Border,
    Clamp,
    Repeat,
    /// It repeats, and every other copy is reversed.
    Mirror,
}
