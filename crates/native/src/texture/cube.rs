//! Directions, and places on the faces of a cube (OpenGL 4.6, table 8.19).

use crate::ir::{Arithmetic, Op, Relation};
use crate::maths::SIGN;

/// The face that a direction meets.
pub struct Face<W> {
    is_x: W,
    is_z: W,
    /// The sign bit of the direction's largest component.
    sign: W,
}

impl<W: Copy> Face<W> {
    pub fn of<A: Arithmetic<Word = W>>(a: &mut A, direction: [W; 3]) -> Self {
        let [x, y, z] = direction.map(|component| a.abs(component));
        let across = a.op(Op::Greater, &[x, y]);
        let is_z = a.op(Op::Compare(Relation::LessOrEqual), &[across, z]);
        let is_x_over_y = a.less(y, x);
        let mut face = Self { is_x: a.op(Op::AndNot, &[is_z, is_x_over_y]), is_z, sign: a.constant(0) };
        let [.., outwards] = face.components(a, direction);
        face.sign = a.with_bits(Op::And, outwards, SIGN);
        face
    }

    /// As an integer, in the order +x, -x, +y, -y, +z, -z.
    pub fn index<A: Arithmetic<Word = W>>(&self, a: &mut A) -> W {
        let [x, y, z] = [0, 2, 4].map(|first| a.int(first));
        let pair = self.by_axis(a, [x, y, z]);
        let is_negative = a.with_bits(Op::ShiftRight, self.sign, 31);
        a.or(pair, is_negative)
    }

    /// A vector along the face's two axes, and out of the cube.
    pub fn components<A: Arithmetic<Word = W>>(&self, a: &mut A, [x, y, z]: [W; 3]) -> [W; 3] {
        let [minus_y, minus_z] = [y, z].map(|component| a.neg(component));
        let [signed_x, signed_z, signed_minus_z] = [x, z, minus_z].map(|component| a.xor(component, self.sign));
        let is_not_y = a.or(self.is_x, self.is_z);
        let outwards = self.by_axis(a, [x, y, z]);
        [
            self.by_axis(a, [signed_minus_z, x, signed_x]),
            a.select(is_not_y, minus_y, signed_z),
            a.xor(outwards, self.sign),
        ]
    }

    /// Where a direction meets the face, from 0 to 1.
    pub fn coordinates<A: Arithmetic<Word = W>>(&self, a: &mut A, direction: [W; 3]) -> [W; 2] {
        let ([s, t, _], scale) = (self.components(a, direction), self.scale(a, direction));
        let half = a.float(0.5);
        [s, t].map(|along| a.mul_add(along, scale, half))
    }

    /// How [`Self::coordinates`] change with a change of the direction.
    pub fn change<A: Arithmetic<Word = W>>(&self, a: &mut A, direction: [W; 3], change: [W; 3]) -> [W; 2] {
        let (place, change) = (self.components(a, direction), self.components(a, change));
        let scale = self.scale(a, direction);
        let growth = a.mul(change[2], scale);
        let shrinking = a.with_float(Op::Mul, growth, -2.0);
        [0, 1].map(|axis| {
            let along = a.mul_add(place[axis], shrinking, change[axis]);
            a.mul(along, scale)
        })
    }

    fn scale<A: Arithmetic<Word = W>>(&self, a: &mut A, direction: [W; 3]) -> W {
        let ([.., outwards], half) = (self.components(a, direction), a.float(0.5));
        a.div(half, outwards)
    }

    fn by_axis<A: Arithmetic<Word = W>>(&self, a: &mut A, [x, y, z]: [W; 3]) -> W {
        let x_or_y = a.select(self.is_x, x, y);
        a.select(self.is_z, z, x_or_y)
    }
}
