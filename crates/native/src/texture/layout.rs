//! Where each texel lies in a texture's memory.
//!
//! The top row comes first, as encoders and windows want it. A row has room for whole registers of pixels.

use fragloom_plan::{Rect, TextureKind, TextureShape};
use glam::{IVec3, UVec2, UVec3};

use crate::Job;
use crate::ir::Buffer;

const PIXELS_IN_A_REGISTER: usize = 8;
const CACHE_LINE: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub shape: TextureShape,
    /// More than the format's own once a kernel has drawn one of less than a word. The rest of the word is unused.
    pub texel_bytes: usize,
    /// Whether there is a texel beyond each edge, so that a filter can cross the edge without a test.
    pub has_margins: bool,
    pub has_mipmaps: bool,
}

/// The top level or a mipmap.
#[derive(Clone, Copy, Debug)]
pub struct Level {
    /// Its depth is the slices of a volume or the faces of a cube.
    pub size: UVec3,
    /// Its bytes, with the margins and with what a fetch of the last texel reaches.
    pub start: usize,
    pub end: usize,
    /// The offset of the bottom left texel of the first slice.
    pub origin: usize,
    pub texel_bytes: usize,
    pub row_bytes: usize,
    pub slice_bytes: usize,
}

impl Layout {
    pub fn new(shape: TextureShape) -> Self {
        let (texel_bytes, has_margins) = (shape.format.bytes_per_texel(), shape.kind == TextureKind::Cube);
        Self { shape, texel_bytes, has_margins, has_mipmaps: false }
    }

    /// With texels that a kernel can store.
    pub fn drawable(self) -> Self {
        Self { texel_bytes: self.texel_bytes.max(size_of::<u32>()), ..self }
    }

    pub fn top(&self) -> Level {
        self.level(self.shape.size.extend(self.shape.depth), 0)
    }

    /// From the top down.
    pub fn levels(&self) -> impl Iterator<Item = Level> + use<> {
        let layout = *self;
        std::iter::successors(Some(self.top()), move |above| {
            let half = (above.size / 2).max(UVec3::ONE);
            let size = if layout.shape.kind == TextureKind::Volume { half } else { half.with_z(above.size.z) };
            (layout.has_mipmaps && size != above.size).then(|| layout.level(size, above.end))
        })
    }

    pub fn bytes(&self) -> usize {
        self.levels().map(|level| level.end).fold(0, usize::max) + Job::SPARE
    }

    fn level(&self, size: UVec3, start: usize) -> Level {
        let margin = usize::from(self.has_margins);
        let depth_margin = if self.shape.kind == TextureKind::Volume { margin } else { 0 };
        let [width, height, depth] = size.to_array().map(|side| side as usize);
        let texel_bytes = self.texel_bytes;
        let row_bytes = (width + 2 * margin).next_multiple_of(PIXELS_IN_A_REGISTER) * texel_bytes;
        let slice_bytes = (height + 2 * margin) * row_bytes;
        // A row's left margin is the last texel of the row before it in memory, so that every row starts aligned.
        let first = start + margin * CACHE_LINE;
        let origin = first + depth_margin * slice_bytes + (margin + height).saturating_sub(1) * row_bytes;
        let end = (first + (depth + 2 * depth_margin) * slice_bytes + Buffer::REACH).next_multiple_of(CACHE_LINE);
        Level { size, start, end, origin, texel_bytes, row_bytes, slice_bytes }
    }
}

impl Level {
    /// The bytes from a texel to the next along each axis.
    pub fn pitch(&self) -> [isize; 3] {
        [self.texel_bytes as isize, -(self.row_bytes as isize), self.slice_bytes as isize]
    }

    /// The texel may be in a margin.
    pub fn offset(&self, texel: IVec3) -> usize {
        let steps = texel.to_array().into_iter().zip(self.pitch());
        self.origin.wrapping_add_signed(steps.map(|(index, pitch)| index as isize * pitch).sum())
    }

    /// One of its slices or faces.
    pub fn slice(self, index: u32) -> Self {
        Self { size: self.size.with_z(1), origin: self.offset(IVec3::Z * index as i32), ..self }
    }

    /// The work of drawing in its first slice.
    pub fn job<'a>(&self, buffers: &'a [&'a [u8]], memory: &'a mut [u8], region: Rect) -> Job<'a> {
        Job { buffers, target: memory, bottom_row: self.origin as u32, stride: self.pitch()[1] as i32, region }
    }

    /// The texel whose bytes are at an offset, or the nearest one.
    pub fn texel_at(&self, offset: usize) -> UVec2 {
        let from_top = offset.saturating_sub(self.offset(IVec3::Y * (self.size.y as i32 - 1))) % self.slice_bytes;
        let [x, down] = [from_top % self.row_bytes / self.texel_bytes, from_top / self.row_bytes].map(|it| it as u32);
        UVec2::new(x.min(self.size.x - 1), (self.size.y - 1).saturating_sub(down))
    }

    /// The bytes of each row's texels: bottom row first, then slice by slice.
    pub fn rows(self) -> impl DoubleEndedIterator<Item = std::ops::Range<usize>> {
        let UVec3 { x: width, y: height, z: depth } = self.size;
        (0..height * depth).map(move |row| {
            let start = self.offset(UVec3::new(0, row % height, row / height).as_ivec3());
            start..start + width as usize * self.texel_bytes
        })
    }
}
