//! A frame's work as plain data, the words that it is written in, and the [`Backend`] that carries it out.

mod backend;
mod kernel;
mod mesh;
mod print;
mod program;
mod texture;
mod uniform;
pub mod waits;

pub use backend::{Backend, Capabilities, Readback};
pub use fragloom_glsl::Stage;
pub use fragloom_glsl::types::Scalar;
pub use kernel::{KernelRun, Resource, ResourceKind, Slice};
pub use mesh::*;
pub use program::{Geometry, ProgramText, StageText};
use std::borrow::Cow;
use std::sync::Arc;
pub use texture::{Filter, Format, Rect, Sampling, TextureId, TextureKind, TextureShape, Wrap};
pub use uniform::{UniformType, UniformValue};

/// What plans and messages call a picture.
pub type ImageLabel = Cow<'static, str>;

#[derive(Clone, Debug)]
pub struct TextureBinding {
    pub name: Arc<str>,
    pub texture: TextureId,
    pub sampling: Sampling,
}

#[derive(Clone)]
pub struct Draw {
    /// The images that are merged in this pass, inputs first.
    pub labels: Vec<ImageLabel>,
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
        label: ImageLabel,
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

impl Step {
    /// The texture that it writes. The other steps only make and free things.
    pub fn target(&self) -> Option<TextureId> {
        match *self {
            Self::Upload { texture, .. } | Self::Clear(texture) | Self::Mipmaps(texture) => Some(texture),
            Self::Draw(Draw { target, .. }) | Self::Mesh(MeshStep { target, .. }) => Some(target),
            Self::Copy { to, .. } => Some(to),
            Self::Create(..) | Self::Provide(_) | Self::Free(_) | Self::Delete(_) | Self::Forget(_) => None,
        }
    }

    /// The textures that a pass samples.
    pub fn samplers(&self) -> impl Iterator<Item = &TextureBinding> {
        let (own, of_triangles) = match self {
            Self::Draw(draw) => (&draw.textures[..], &[][..]),
            Self::Mesh(mesh) => (&[][..], &mesh.draws[..]),
            _ => Default::default(),
        };
        own.iter().chain(of_triangles.iter().flat_map(|(_, bound)| bound))
    }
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
