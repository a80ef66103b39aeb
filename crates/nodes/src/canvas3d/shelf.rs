//! Solids and fields that are kept while they are not in use, as an animation that loops comes back to them.
//!
//! Only a model that has had to be made twice is kept, so an animation that never repeats holds no memory.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::model::Model;

const MAX_BYTES: usize = 256 << 20;
const MAX_KEYS: usize = 1 << 16;
/// A model that has not been drawn for this many frames makes way for another.
const PATIENCE: u64 = 3600;

#[derive(Default)]
pub struct Shelf {
    made_before: FxHashSet<u64>,
    /// Each with the frame that last drew it.
    models: FxHashMap<u64, (Rc<Model>, u64)>,
    bytes: usize,
}

impl Shelf {
    pub fn find(&mut self, key: u64, frame: u64) -> Option<Rc<Model>> {
        let (model, last_drawn) = self.models.get_mut(&key)?;
        *last_drawn = frame;
        Some(Rc::clone(model))
    }

    pub fn offer(&mut self, model: &Rc<Model>, frame: u64) {
        if self.made_before.len() == MAX_KEYS {
            self.made_before.clear();
        }
        if self.made_before.insert(model.key) {
            return;
        }
        if !self.has_room_for(model) {
            let stale = self.models.extract_if(|_, (_, last_drawn)| last_drawn.abs_diff(frame) > PATIENCE);
            self.bytes -= stale.map(|(_, (model, _))| model.bytes()).sum::<usize>();
        }
        if self.has_room_for(model) {
            self.bytes += model.bytes();
            self.models.insert(model.key, (Rc::clone(model), frame));
        }
    }

    fn has_room_for(&self, model: &Model) -> bool {
        self.bytes + model.bytes() <= MAX_BYTES && self.models.len() < MAX_KEYS
    }
}
