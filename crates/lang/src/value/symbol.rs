//! Symbols, which are huge negative numbers made from a hash of their names.

use std::sync::{LazyLock, PoisonError, RwLock};

use rustc_hash::FxHashMap;

use super::seed::hash_text;

const PREFIX: u64 = 0xffe << 52;

/// Names are never forgotten: a symbol can outlive its scene, as a state key.
static NAMES: LazyLock<RwLock<FxHashMap<u64, &'static str>>> = LazyLock::new(RwLock::default);

pub(super) fn number_of(name: &str) -> f64 {
    let bits = PREFIX | hash_text(name) >> 12;
    if name_of(f64::from_bits(bits)).is_none() {
        NAMES.write().unwrap_or_else(PoisonError::into_inner).insert(bits, name.to_owned().leak());
    }
    f64::from_bits(bits)
}

#[inline]
pub(super) fn name_of(number: f64) -> Option<&'static str> {
    let bits = number.to_bits();
    if bits >> 52 != PREFIX >> 52 {
        return None;
    }
    NAMES.read().unwrap_or_else(PoisonError::into_inner).get(&bits).copied()
}
