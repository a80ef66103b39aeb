//! Which texels a coordinate meets along one axis.
//!
//! Each axis is worked out alone, so that a coordinate that follows only x or only y is dealt with outside the loop
//! over pixels. Whatever the coordinate, even NaN, the texels are the texture's own.

use super::texel::clamped;
use crate::ir::{Arithmetic, Builder, Op, Relation, Value};

/// The largest float under 1.
const UNDER_ONE: f32 = 1.0 - f32::EPSILON / 2.0;
/// A GPU keeps eight bits of a place between texels. Shaders that store state in floats count on that to hide the
/// rounding of their coordinates, so a place within this many texels of a centre is taken as the centre.
const NEAR_CENTRE: f32 = 1.0 / 1024.0;

/// What lies beyond a level's edges.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Beyond {
    Border,
    Edge,
    Mirror,
    /// A linear filter needs margins for this and the next.
    Repeat,
    NextFace,
}

/// How a linear filter's second texel is found.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Second {
    /// It may lie outside the level if its weight is zero, as the format has no NaN.
    Anywhere,
    /// One fetch takes both, so it follows the first in memory.
    Adjacent,
    Separate,
}

#[derive(Clone, Copy)]
pub struct Axis {
    /// From 0 to 1 across the level.
    pub coordinate: Value,
    /// Whole texels to move by, as a float.
    pub shift: Value,
    /// A float.
    pub size: Value,
    pub pitch: Value,
    pub beyond: Beyond,
}

/// The two texels of a linear filter.
#[derive(Clone, Copy)]
pub struct Pair {
    /// The first one's byte offset along the axis, and the bytes from there to the second.
    pub offset: Value,
    pub step: Value,
    pub blend: Blend,
}

#[derive(Clone, Copy)]
pub enum Blend {
    /// The second texel's share.
    Share(Value),
    /// What they lack of 1 is the border's.
    Weights([Value; 2]),
}

impl Axis {
    /// The byte offset of the nearest texel, and whether that is not the border.
    pub fn nearest(&self, b: &mut Builder) -> (Value, Value) {
        let place = self.place(b, 0.0);
        let last = b.with_float(Op::Sub, self.size, 1.0);
        let index = match self.beyond {
            Beyond::Repeat => place,
            Beyond::Border | Beyond::Edge | Beyond::Mirror => clamped(b, place, 0.0, last),
            Beyond::NextFace => {
                let index = b.floor(place);
                clamped(b, index, -1.0, self.size)
            }
        };
        let is_inside = if self.beyond == Beyond::Border {
            let from_start = b.op(Op::Compare(Relation::LessOrEqual), &[Value::FALSE, place]);
            let before_end = b.less(place, self.size);
            b.and(from_start, before_end)
        } else {
            Value::TRUE
        };
        (self.offset(b, index), is_inside)
    }

    /// The first of a linear filter's texels, as a float, before any wrapping.
    pub fn first_index(&self, b: &mut Builder) -> Value {
        let place = Self { beyond: Beyond::Edge, ..*self }.place(b, -0.5);
        b.floor(place)
    }

    pub fn pair(&self, b: &mut Builder, second: Second, snaps: bool) -> Pair {
        let place = self.place(b, -0.5);
        let [last, last_centre] = [1.0, 0.5].map(|less| b.with_float(Op::Sub, self.size, less));
        let place = match self.beyond {
            Beyond::Repeat | Beyond::Border => place,
            Beyond::Edge | Beyond::Mirror => clamped(b, place, 0.0, last),
            Beyond::NextFace => clamped(b, place, -0.5, last_centre),
        };
        let (first, share) = split(b, place, snaps);
        let place = if snaps { b.add(first, share) } else { place };
        let from = |b: &mut Builder, texel| b.sub(place, texel);
        let before_last = b.with_float(Op::Sub, self.size, 2.0);
        let last_first = b.with_float(Op::Greater, before_last, 0.0);
        let (first, step, blend) = match (self.beyond, second) {
            (Beyond::Border, _) => {
                let inside = clamped(b, first, 0.0, last_first);
                let has_second = b.less(Value::FALSE, last);
                let away = from(b, inside);
                (inside, b.and(has_second, self.pitch), Blend::Weights(tents(b, away, has_second)))
            }
            (Beyond::Edge | Beyond::Mirror, Second::Adjacent) => {
                let inside = b.op(Op::Lesser, &[first, last_first]);
                (inside, self.pitch, Blend::Share(from(b, inside)))
            }
            (Beyond::Edge | Beyond::Mirror, Second::Separate) => {
                let has_second = b.less(Value::FALSE, share);
                (first, b.and(has_second, self.pitch), Blend::Share(share))
            }
            _ => (first, self.pitch, Blend::Share(share)),
        };
        Pair { offset: self.offset(b, first), step, blend }
    }

    /// In texels from the level's edge, plus `moved`.
    fn place(&self, b: &mut Builder, moved: f32) -> Value {
        let moved = b.float(moved);
        if !matches!(self.beyond, Beyond::Repeat | Beyond::Mirror) {
            let start = b.add(self.shift, moved);
            return b.mul_add(self.coordinate, self.size, start);
        }
        let shift = if self.shift == Value::FALSE { self.shift } else { b.div(self.shift, self.size) };
        let coordinate = b.add(self.coordinate, shift);
        let within = if self.beyond == Beyond::Mirror { folded(b, coordinate) } else { wrapped(b, coordinate) };
        b.mul_add(within, self.size, moved)
    }

    fn offset(&self, b: &mut Builder, index: Value) -> Value {
        let index = b.op(Op::FloatToInt, &[index]);
        b.int_mul(index, self.pitch)
    }
}

fn wrapped(b: &mut Builder, coordinate: Value) -> Value {
    let turns = b.floor(coordinate);
    let within = b.sub(coordinate, turns);
    b.with_float(Op::Lesser, within, UNDER_ONE)
}

/// The distance to the nearest even number.
fn folded(b: &mut Builder, coordinate: Value) -> Value {
    let [half, back] = [0.5, -2.0].map(|number| b.float(number));
    let pairs = b.mul_add(coordinate, half, half);
    let pairs = b.floor(pairs);
    let away = b.mul_add(pairs, back, coordinate);
    b.abs(away)
}

/// The whole part of a place, and the rest.
fn split(b: &mut Builder, place: Value, snaps: bool) -> (Value, Value) {
    let near = b.float(if snaps { NEAR_CENTRE } else { 0.0 });
    let raised = b.add(place, near);
    let whole = b.floor(raised);
    let rest = b.sub(place, whole);
    let counts = if snaps { b.less(near, rest) } else { Value::TRUE };
    (whole, b.and(counts, rest))
}

/// The weights of two texels at a place that is counted from the first. Each falls to 0 a texel away, and for NaN.
fn tents(b: &mut Builder, place: Value, has_second: Value) -> [Value; 2] {
    let ([one, two], distance) = ([1.0, 2.0].map(|number| b.float(number)), b.abs(place));
    let end = b.and(has_second, two);
    let falling = b.sub(end, place);
    [b.sub(one, distance), b.op(Op::Lesser, &[place, falling])].map(|weight| b.with_float(Op::Greater, weight, 0.0))
}
