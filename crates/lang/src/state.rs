//! What a scene reads as `$key`.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::Vector;

pub type State = IndexMap<Vector, Vector, FxBuildHasher>;

/// Finds one key after another. A loop mostly asks for them in the order in which they were set, so the next is
/// usually as far from the last as that was from the one before, and then it needs no hash.
#[derive(Default)]
pub struct Cursor {
    last: AtomicUsize,
    stride: AtomicUsize,
    /// How far it went when it last guessed wrong.
    jump: AtomicUsize,
}

impl Cursor {
    #[inline]
    pub fn get<'s>(&self, state: &'s State, key: &Vector) -> Option<&'s Vector> {
        let guess = self.last.load(Relaxed).wrapping_add(self.stride.load(Relaxed));
        match state.get_index(guess) {
            Some((own, value)) if own.is_same_and_short(key) => {
                self.last.store(guess, Relaxed);
                self.jump.store(0, Relaxed);
                Some(value)
            }
            _ => self.search(state, key),
        }
    }

    pub fn set(&self, state: &mut State, key: &Vector, value: Vector) {
        match self.get(state, key) {
            Some(_) => state[self.last.load(Relaxed)] = value,
            None => drop(state.insert(key.clone(), value)),
        }
    }

    fn search<'s>(&self, state: &'s State, key: &Vector) -> Option<&'s Vector> {
        let last = self.last.load(Relaxed);
        if let Some((_, value)) = state.get_index(last).filter(|(own, _)| own.is_same_and_short(key)) {
            return Some(value);
        }
        let (found, _, value) = state.get_full(key)?;
        let jump = found.wrapping_sub(last);
        // One jump alone is most likely a loop that is starting again.
        if self.jump.load(Relaxed) == jump {
            self.stride.store(jump, Relaxed);
        }
        self.jump.store(jump, Relaxed);
        self.last.store(found, Relaxed);
        Some(value)
    }
}
