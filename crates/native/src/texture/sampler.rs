//! The code for each way in which a shader can read a texture (OpenGL 4.6, section 8.14).

use fragloom_plan::{Filter, Format, Sampling, TextureKind, Wrap};

use super::axis::{Axis, Beyond};
use super::cube::Face;
use super::descriptor::{Descriptor, Extent};
use super::filter::{Colour, Texels, changed_if, mixed};
use super::layout::Layout;
use super::texel::{self, clamped};
use crate::ir::{Arithmetic, Buffer, Builder, Op, Value};
use crate::lower::{Level, Lookup};

/// Shaders give a bias like -100 to ask for the top level, and no real footprint outweighs this one.
const BIAS_FOR_TOP_LEVEL: f32 = -40.0;

/// All that code for reading a texture depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Reading {
    pub kind: TextureKind,
    pub format: Format,
    texel_bytes: usize,
    filter: Filter,
    wrap: [Wrap; 2],
}

impl Reading {
    pub fn new(layout: &Layout, Sampling { filter, wrap, .. }: Sampling) -> Self {
        Self { kind: layout.shape.kind, format: layout.shape.format, texel_bytes: layout.texel_bytes, filter, wrap }
    }
}

/// Writes the code that reads one of a kernel's textures.
#[derive(Clone, Copy)]
pub struct Sampler {
    reading: Reading,
    descriptor: Descriptor,
    texels: Texels,
}

/// A place in a texture, whatever the level.
struct Place {
    /// From 0 to 1.
    coordinates: [Value; 3],
    /// Integers, in texels.
    shift: [Value; 3],
    face: Value,
}

impl Sampler {
    /// The buffer of the first texture. Each has the next buffer, and the next descriptor.
    pub const FIRST_BUFFER: Buffer = Buffer(Descriptor::BUFFER.0 + 1);

    pub fn new(index: usize, reading: Reading) -> Self {
        let buffer = Buffer(Self::FIRST_BUFFER.0 + index as u16);
        let texels = Texels { buffer, format: reading.format, texel_bytes: reading.texel_bytes };
        Self { reading, descriptor: Descriptor(index), texels }
    }

    pub fn sample(&self, b: &mut Builder, lookup: Lookup) -> Colour {
        match lookup {
            Lookup::Filtered { place, offset, level } => self.filtered(b, place, offset, level),
            Lookup::Texel { texel, level } => self.texel(b, texel, level),
            Lookup::Gather { place, offset, channel } => self.gathered(b, place, offset, channel),
        }
    }

    /// Floats.
    pub fn top_size(&self, b: &mut Builder) -> [Value; 3] {
        self.extent(b, Value::FALSE).size
    }

    /// Integers, as `level` is.
    pub fn size(&self, b: &mut Builder, level: Value) -> [Value; 3] {
        self.top_size(b).map(|side| {
            let side = b.op(Op::FloatToInt, &[side]);
            let halved = b.op(Op::ShiftRight, &[side, level]);
            b.with_bits(Op::IntMax, halved, 1)
        })
    }

    /// An integer. Only a filter that uses mipmaps has any, whatever an earlier use of the texture has left.
    pub fn last_level(&self, b: &mut Builder) -> Value {
        if self.reading.filter == Filter::Mipmap { self.descriptor.last_level(b) } else { Value::FALSE }
    }

    /// The level that would be read, and the same before it is clamped.
    pub fn query_level(&self, b: &mut Builder, place: [Value; 3]) -> [Value; 2] {
        let wanted = self.wanted_level(b, place, Level::Implicit { bias: Value::FALSE });
        [self.nearest_held(b, wanted), wanted]
    }

    /// The words of a texel that is known to be in the top level.
    pub fn words(&self, b: &mut Builder, texel: &[Value]) -> [Value; 4] {
        let extent = self.extent(b, Value::FALSE);
        let offset = offset_of(b, &extent, texel);
        self.texels.words(b, offset)
    }

    fn filtered(&self, b: &mut Builder, given: [Value; 3], shift: [Value; 3], level: Level) -> Colour {
        let place = self.place(b, given, shift);
        let is_top = match level {
            Level::Implicit { bias } => b.as_constant(bias).is_some_and(|it| f32::from_bits(it) <= BIAS_FOR_TOP_LEVEL),
            Level::Explicit(level) => b.as_constant(level).is_some_and(|it| f32::from_bits(it) <= 0.0),
            Level::Gradients(_) => false,
        };
        if is_top || self.reading.filter != Filter::Mipmap {
            return self.at_level(b, &place, Value::FALSE);
        }
        let wanted = self.wanted_level(b, given, level);
        if b.as_constant(wanted).is_some_and(|level| f32::from_bits(level) <= 0.0) {
            return self.at_level(b, &place, Value::FALSE);
        }
        let level = self.nearest_held(b, wanted);
        let (upper, whole) = (b.op(Op::FloatToInt, &[level]), b.floor(level));
        let share = b.sub(level, whole);
        let (sharper, is_between) = (self.at_level(b, &place, upper), b.less(Value::FALSE, share));
        changed_if(b, is_between, sharper, |b| {
            let lower = b.with_bits(Op::IntAdd, upper, 1);
            let softer = self.at_level(b, &place, lower);
            mixed(b, sharper, softer, share)
        })
    }

    fn texel(&self, b: &mut Builder, texel: [Value; 3], level: Value) -> Colour {
        let mut is_inside = Value::TRUE;
        let mut at_most = |b: &mut Builder, index: Value, last: Value| {
            let held = if last == Value::FALSE { last } else { b.op(Op::UintMin, &[index, last]) };
            let held = if index == Value::FALSE { index } else { held };
            let is_held = b.op(Op::IntEqual, &[index, held]);
            is_inside = b.and(is_inside, is_held);
            held
        };
        let last_level = self.last_level(b);
        let level = at_most(b, level, last_level);
        let (extent, size) = (self.extent(b, level), self.size(b, level));
        let held = |axis: usize| {
            let last = b.with_bits(Op::IntSub, size[axis], 1);
            at_most(b, texel[axis], last)
        };
        let texel: Vec<_> = (0..self.dimensions()).map(held).collect();
        let offset = offset_of(b, &extent, &texel);
        let words = self.texels.words(b, offset).map(|word| b.and(is_inside, word));
        texel::decoded(b, self.reading.format, &words)
    }

    fn gathered(&self, b: &mut Builder, given: [Value; 3], shift: [Value; 3], channel: usize) -> Colour {
        let place = self.place(b, given, shift);
        let (origin, axes) = self.axes(b, &place, Value::FALSE, Beyond::NextFace);
        let border = self.descriptor.border(b);
        [[0.5, 1.5], [1.5, 1.5], [1.5, 0.5], [0.5, 0.5]].map(|centre| {
            let moved = |(axis, centre): (&Axis, f32)| {
                let first = axis.first_index(b);
                let place = b.with_float(Op::Add, first, centre);
                Axis { coordinate: b.div(place, axis.size), shift: Value::FALSE, ..*axis }
            };
            let axes: Vec<_> = axes.iter().zip(centre).map(moved).collect();
            self.texels.nearest(b, origin, &axes, border)[channel]
        })
    }

    fn place(&self, b: &mut Builder, given: [Value; 3], shift: [Value; 3]) -> Place {
        if self.reading.kind != TextureKind::Cube {
            return Place { coordinates: given, shift, face: Value::FALSE };
        }
        let face = Face::of(b, given);
        let [s, t] = face.coordinates(b, given);
        Place { coordinates: [s, t, Value::FALSE], shift, face: face.index(b) }
    }

    fn at_level(&self, b: &mut Builder, place: &Place, level: Value) -> Colour {
        let border = self.descriptor.border(b);
        if self.reading.filter == Filter::Nearest {
            let (origin, axes) = self.axes(b, place, level, Beyond::Edge);
            return self.texels.nearest(b, origin, &axes, border);
        }
        let (origin, axes) = self.axes(b, place, level, Beyond::NextFace);
        self.texels.linear(b, origin, &axes, border)
    }

    /// With the offset of the texel at which they start.
    fn axes(&self, b: &mut Builder, place: &Place, level: Value, beyond_face: Beyond) -> (Value, Vec<Axis>) {
        let extent = self.extent(b, level);
        let origin = offset_of(b, &extent, &[Value::FALSE, Value::FALSE, place.face]);
        let axis = |index: usize| Axis {
            coordinate: place.coordinates[index],
            shift: b.op(Op::IntToFloat, &[place.shift[index]]),
            size: extent.size[index],
            pitch: extent.pitch[index],
            beyond: match self.reading.wrap[index.min(1)] {
                _ if self.reading.kind == TextureKind::Cube => beyond_face,
                Wrap::Border => Beyond::Border,
                Wrap::Clamp => Beyond::Edge,
                Wrap::Repeat => Beyond::Repeat,
                Wrap::Mirror => Beyond::Mirror,
            },
        };
        (origin, (0..self.dimensions()).map(axis).collect())
    }

    /// A float, which may be beyond the levels that there are.
    fn wanted_level(&self, b: &mut Builder, place: [Value; 3], level: Level) -> Value {
        let (gradients, bias) = match level {
            Level::Explicit(level) => return level,
            Level::Gradients(gradients) => (gradients, Value::FALSE),
            Level::Implicit { bias } => {
                ([Op::DifferenceX, Op::DifferenceY].map(|op| place.map(|along| b.op(op, &[along]))), bias)
            }
        };
        let size = self.top_size(b);
        let [across, up] = gradients.map(|gradient| {
            let gradient = match self.reading.kind {
                TextureKind::Cube => Face::of(b, place).change(b, place, gradient).to_vec(),
                _ => gradient[..self.dimensions()].to_vec(),
            };
            gradient.into_iter().zip(size).fold(Value::FALSE, |sum, (change, side)| {
                let texels = b.mul(change, side);
                b.mul_add(texels, texels, sum)
            })
        });
        // A float's bits are its logarithm, joined by straight lines between the powers of two. That is within 0.05
        // of a level, and is what llvmpipe takes.
        let squared = b.op(Op::Greater, &[across, up]);
        let bits = b.op(Op::IntToFloat, &[squared]);
        let (scale, start) = (b.float(0.5 / 8_388_608.0), b.with_float(Op::Sub, bias, 0.5 * 127.0));
        b.mul_add(bits, scale, start)
    }

    fn nearest_held(&self, b: &mut Builder, level: Value) -> Value {
        let last = self.last_level(b);
        let last = b.op(Op::IntToFloat, &[last]);
        clamped(b, level, 0.0, last)
    }

    fn extent(&self, b: &mut Builder, level: Value) -> Extent {
        self.descriptor.extent(b, level, self.reading.texel_bytes)
    }

    fn dimensions(&self) -> usize {
        if self.reading.kind == TextureKind::Volume { 3 } else { 2 }
    }
}

fn offset_of(b: &mut Builder, extent: &Extent, texel: &[Value]) -> Value {
    texel.iter().zip(extent.pitch).rfold(extent.origin, |offset, (&index, pitch)| {
        let along = b.int_mul(index, pitch);
        b.int_add(offset, along)
    })
}
