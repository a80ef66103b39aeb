//! A frame's work as plain data, for a back end to carry out.

mod mesh;
mod print;
mod program;

use std::sync::Arc;

use fragloom_dialects::{Sampling, Scalar, TextureKind, UniformType};
use glam::UVec2;

pub use mesh::*;
pub use program::{Geometry, ProgramText, StageText, WORK_GROUP};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TextureId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    R8,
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
            Self::R16F => 2,
            Self::R32F | Self::Rgba8 | Self::Srgb8 => 4,
            Self::Rgba16 | Self::Rgba16F => 8,
            Self::Rgba32F => 16,
        }
    }

    /// Whether it holds only values from 0 to 1.
    pub fn is_bounded(self) -> bool {
        matches!(self, Self::R8 | Self::Rgba8 | Self::Srgb8 | Self::Rgba16)
    }

    /// The format for steps on the way to this one, which must not clamp or band.
    pub fn working(self) -> Self {
        if self.is_bounded() { Self::Rgba16F } else { self }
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
    pub fn flat(size: UVec2, format: Format) -> Self {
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

#[derive(Clone, Debug)]
pub struct UniformValue {
    pub name: Arc<str>,
    pub ty: UniformType,
    pub numbers: Vec<f64>,
}

impl UniformValue {
    /// A `float`, vector or matrix with this many columns and rows, or an array of them.
    pub fn floats(name: &str, [columns, rows]: [u8; 2], numbers: impl Into<Vec<f64>>) -> Self {
        let ty = UniformType::Numbers { scalar: Scalar::Float, columns, rows };
        Self { name: name.into(), ty, numbers: numbers.into() }
    }
}

#[derive(Clone, Debug)]
pub struct TextureBinding {
    pub name: Arc<str>,
    pub texture: TextureId,
    pub sampling: Sampling,
}

#[derive(Clone)]
pub struct Draw {
    /// The images that are merged in this pass, inputs first.
    pub labels: Vec<&'static str>,
    pub program: Arc<ProgramText>,
    pub target: TextureId,
    /// Which face, if the target is a cube.
    pub face: u32,
    /// The part of the target that anything reads.
    pub region: Rect,
    /// Whether pixels may be left undrawn, and so must be made transparent first.
    pub clear: bool,
    /// Whether it may run so long that the driver should be given it a part at a time.
    pub heavy: bool,
    pub uniforms: Vec<UniformValue>,
    pub textures: Vec<TextureBinding>,
}

#[derive(Clone)]
pub enum Step {
    Create(TextureId, TextureShape),
    /// Fills a texture, bottom row first, then slice by slice or face by face.
    Upload {
        label: &'static str,
        texture: TextureId,
        bytes: Arc<Vec<u8>>,
    },
    Draw(Draw),
    Provide(Storage),
    Mesh(MeshStep),
    /// Frees the storage with this [`Storage::key`].
    Free(u64),
    /// Sets every texel to zero.
    Clear(TextureId),
    /// The two have the same shape.
    Copy {
        from: TextureId,
        to: TextureId,
    },
    Mipmaps(TextureId),
    Delete(TextureId),
    /// Frees the program with this [`ProgramText::id`].
    Forget(u64),
}

#[derive(Clone, Default)]
pub struct Plan {
    pub steps: Vec<Step>,
}

impl Plan {
    /// The program of every draw of either kind.
    pub fn programs(&self) -> impl Iterator<Item = &Arc<ProgramText>> {
        let meshes = self.steps.iter().filter_map(|step| if let Step::Mesh(mesh) = step { Some(mesh) } else { None });
        let of_meshes = meshes.flat_map(|mesh| &mesh.draws).map(|(triangles, _)| &triangles.program);
        self.draws().map(|draw| &draw.program).chain(of_meshes)
    }

    pub fn draws(&self) -> impl Iterator<Item = &Draw> {
        self.steps.iter().filter_map(|step| if let Step::Draw(draw) = step { Some(draw) } else { None })
    }
}
