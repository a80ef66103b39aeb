//! What a kernel learns about a texture only when it runs, so that a new size or border needs no new code.

use super::layout::{Layout, Level};
use super::texel;
use crate::ir::{Arithmetic, Buffer, Builder, Op, Value};

/// Enough for any side that a float holds exactly.
const MOST_LEVELS: usize = 25;

/// In groups of four words, each of which is one fetch: the border colour; the last level's number; and two for each
/// level.
const GROUPS: usize = 2 + 2 * MOST_LEVELS;
const GROUP_BYTES: u32 = Buffer::REACH as u32;

/// The content of [`Descriptor::BUFFER`].
#[derive(Default)]
pub struct Descriptors(Vec<[u32; 4]>);

impl Descriptors {
    pub fn add(&mut self, layout: &Layout, border: [f32; 4]) {
        let format = layout.shape.format;
        let border = if format.is_bounded() { border.map(|channel| channel.clamp(0.0, 1.0)) } else { border };
        self.push(layout.levels(), if texel::channels(format) == 1 { [border[0], 0.0, 0.0, 1.0] } else { border });
    }

    /// As a texture of its own.
    pub fn add_level(&mut self, level: Level) {
        self.push([level], [0.0; 4]);
    }

    fn push(&mut self, levels: impl IntoIterator<Item = Level>, border: [f32; 4]) {
        let start = self.0.len();
        self.0.extend([border.map(f32::to_bits), [0; 4]]);
        for (number, level) in (0..).zip(levels) {
            self.0[start + 1][0] = number;
            let [width, height, depth] = level.size.as_vec3().to_array().map(f32::to_bits);
            let [_, row, slice] = level.pitch().map(|pitch| pitch as u32);
            self.0.extend([[width, height, row, level.origin as u32], [depth, slice, 0, 0]]);
        }
        self.0.resize(start + GROUPS, [0; 4]);
    }

    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }
}

/// One texture's part of [`Descriptors`], by its place among them.
#[derive(Clone, Copy)]
pub struct Descriptor(pub usize);

/// A level as a kernel sees it.
#[derive(Clone, Copy)]
pub struct Extent {
    /// Floats.
    pub size: [Value; 3],
    /// The bytes from a texel to the next along each axis.
    pub pitch: [Value; 3],
    pub origin: Value,
}

impl Descriptor {
    pub const BUFFER: Buffer = Buffer(1);

    pub fn border(self, b: &mut Builder) -> [Value; 4] {
        self.group(b, 0, Value::FALSE)
    }

    /// An integer.
    pub fn last_level(self, b: &mut Builder) -> Value {
        self.group(b, 1, Value::FALSE)[0]
    }

    /// `level` is an integer, and no more than the last.
    pub fn extent(self, b: &mut Builder, level: Value, texel_bytes: usize) -> Extent {
        let skipped = b.with_bits(Op::IntMul, level, 2 * GROUP_BYTES);
        let [width, height, row, origin] = self.group(b, 2, skipped);
        let [depth, slice, ..] = self.group(b, 3, skipped);
        Extent { size: [width, height, depth], pitch: [b.int(texel_bytes as i32), row, slice], origin }
    }

    fn group(self, b: &mut Builder, group: usize, skipped: Value) -> [Value; 4] {
        let offset = b.with_bits(Op::IntAdd, skipped, (self.0 * GROUPS + group) as u32 * GROUP_BYTES);
        [0, 1, 2, 3].map(|word| b.fetch(Self::BUFFER, offset, word))
    }
}
