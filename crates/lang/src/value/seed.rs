//! The hashes behind symbols and random seeds. Flitter's layouts depend on their every bit.

use super::{Element, Vector};
use crate::number::floor;

const START: u64 = 0xe220_a839_7b1d_cdaf;

/// FNV-1a over code points.
pub(super) fn hash_text(text: &str) -> u64 {
    text.chars().fold(0xcbf2_9ce4_8422_2325, |hash, c| (hash ^ u64::from(c)).wrapping_mul(0x100_0000_01b3))
}

/// One step of SplitMix64, with `word` folded in.
#[inline]
fn mix(hash: u64, word: u64) -> u64 {
    let hash = (hash ^ word).wrapping_add(0x9e37_79b9_7f4a_7c15);
    let hash = (hash ^ hash >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let hash = (hash ^ hash >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    hash ^ hash >> 31
}

impl Vector {
    /// The seed that `uniform()` and its like take from this vector. Numbers are rounded down first.
    #[inline(always)]
    pub fn seed_hash(&self) -> u64 {
        self.hash_with(floor)
    }

    #[inline(always)]
    pub(super) fn hash_with(&self, canonical: impl Fn(f64) -> f64) -> u64 {
        let hash = self.as_numbers().iter().fold(START, |hash, &number| mix(hash, canonical(number).to_bits()));
        let others = self.as_elements().iter().map(|element| match element {
            Element::Number(number) => canonical(*number).to_bits(),
            Element::Text(text) => hash_text(text.as_str()),
            Element::Node(node) => hash_text(node.kind()),
            Element::Function(function) => hash_text(function.name()),
        });
        others.fold(hash, mix)
    }
}
