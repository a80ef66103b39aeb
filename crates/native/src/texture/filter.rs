//! Nearest and linear samples of one level.

use fragloom_plan::Format;

use super::axis::{Axis, Blend, Pair, Second};
use super::texel;
use crate::ir::{Arithmetic, Buffer, Builder, Op, Value};

pub type Colour = [Value; 4];

/// A texture's memory, as a kernel reads it.
#[derive(Clone, Copy)]
pub struct Texels {
    pub buffer: Buffer,
    pub format: Format,
    pub texel_bytes: usize,
}

impl Texels {
    pub fn words(&self, b: &mut Builder, offset: Value) -> [Value; 4] {
        [0, 1, 2, 3].map(|word| b.fetch(self.buffer, offset, word))
    }

    /// `origin` is the offset of the texel at which every axis starts.
    pub fn nearest(&self, b: &mut Builder, origin: Value, axes: &[Axis], border: Colour) -> Colour {
        let (offset, is_inside) = axes.iter().rfold((origin, Value::TRUE), |(offset, is_inside), axis| {
            let along = axis.nearest(b);
            (b.int_add(offset, along.0), b.and(is_inside, along.1))
        });
        let words = self.words(b, offset);
        let colour = texel::decoded(b, self.format, &words);
        [0, 1, 2, 3].map(|channel| b.select(is_inside, colour[channel], border[channel]))
    }

    pub fn linear(&self, b: &mut Builder, origin: Value, axes: &[Axis], border: Colour) -> Colour {
        let snaps = matches!(self.format, Format::R32F | Format::Rgba32F);
        let second = |index: usize| match index {
            _ if self.format.is_bounded() => Second::Anywhere,
            0 if self.fetches_pairs() => Second::Adjacent,
            _ => Second::Separate,
        };
        let pairs: Vec<_> = axes.iter().enumerate().map(|(index, axis)| axis.pair(b, second(index), snaps)).collect();
        let blended = match self.fetches_pairs() {
            true => self.blended(b, origin, &pairs),
            false => self.blended_unless_on_texel(b, origin, &pairs),
        };
        let colour = texel::normalised(b, self.format, blended);

        let inside = |pair: &Pair| if let Blend::Weights([near, far]) = pair.blend { Some((near, far)) } else { None };
        let shares: Vec<_> = pairs.iter().filter_map(inside).map(|(near, far)| b.add(near, far)).collect();
        let Some(inside) = shares.into_iter().reduce(|product, share| b.mul(product, share)) else { return colour };
        let one = b.float(1.0);
        let outside = b.sub(one, inside);
        // No weight is small enough to hide an infinity at the edge.
        let is_met = if self.format.is_bounded() { Value::TRUE } else { b.less(Value::FALSE, inside) };
        std::array::from_fn(|channel| {
            if channel >= texel::channels(self.format) {
                return colour[channel];
            }
            let own = b.and(is_met, colour[channel]);
            b.mul_add(border[channel], outside, own)
        })
    }

    fn fetches_pairs(&self) -> bool {
        2 * self.texel_bytes <= Buffer::REACH
    }

    /// Buffers of floats are mostly read at the centres of their texels, where one fetch is enough.
    fn blended_unless_on_texel(&self, b: &mut Builder, origin: Value, pairs: &[Pair]) -> Colour {
        let share = |pair: &Pair| if let Blend::Share(share) = pair.blend { Some(share) } else { None };
        let Some(shares) = pairs.iter().map(share).collect::<Option<Vec<_>>>() else {
            return self.blended(b, origin, pairs);
        };
        let offset = pairs.iter().rfold(origin, |offset, pair| b.int_add(offset, pair.offset));
        let (first, shares) = (self.words(b, offset), shares.into_iter().fold(Value::FALSE, |all, it| b.or(all, it)));
        let is_between = b.less(Value::FALSE, shares);
        changed_if(b, is_between, first, |b| self.blended(b, origin, pairs))
    }

    /// The last axis is added to the offset first, and x last.
    fn blended(&self, b: &mut Builder, origin: Value, pairs: &[Pair]) -> Colour {
        let Some((pair, rest)) = pairs.split_last() else {
            let words = self.words(b, origin);
            return texel::unpacked(b, self.format, &words, 0);
        };
        let first = b.int_add(origin, pair.offset);
        let [near, far] = if rest.is_empty() && self.fetches_pairs() {
            let words = self.words(b, first);
            [0, self.texel_bytes].map(|start| texel::unpacked(b, self.format, &words, start))
        } else {
            [first, b.int_add(first, pair.step)].map(|offset| self.blended(b, offset, rest))
        };
        match pair.blend {
            Blend::Share(share) => mixed(b, near, far, share),
            Blend::Weights([near_weight, far_weight]) => std::array::from_fn(|channel| {
                let part = b.mul(near[channel], near_weight);
                b.mul_add(far[channel], far_weight, part)
            }),
        }
    }
}

/// Equal colours give just that colour.
pub fn mixed(b: &mut Builder, near: Colour, far: Colour, share: Value) -> Colour {
    std::array::from_fn(|channel| {
        let change = b.sub(far[channel], near[channel]);
        b.op(Op::MUL_ADD, &[change, share, near[channel]])
    })
}

/// The work of `change` is skipped where no lane needs it.
pub fn changed_if(
    b: &mut Builder,
    condition: Value,
    colour: Colour,
    change: impl FnOnce(&mut Builder) -> Colour,
) -> Colour {
    match b.as_constant(condition) {
        Some(0) => return colour,
        Some(_) => return change(b),
        None if b.is_steady(condition) && colour.iter().all(|&channel| b.is_steady(channel)) => {
            // Without a branch, a read at a steady place is made once a frame.
            let changed = change(b);
            return [0, 1, 2, 3].map(|channel| b.select(condition, changed[channel], colour[channel]));
        }
        None => {}
    }
    let count = b.variable_count();
    let channels = colour.map(|channel| b.variable(channel));
    b.begin_if(condition);
    for (channel, changed) in channels.into_iter().zip(change(b)) {
        b.set(channel, changed);
    }
    b.end_if();
    let colour = channels.map(|channel| b.get(channel));
    b.keep_variables(count);
    colour
}
