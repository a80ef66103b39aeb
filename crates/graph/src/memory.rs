//! What nodes keep from frame to frame on the CPU: decoded pictures, compiled shaders, open files.

use std::any::{Any, TypeId};
use std::hash::Hash;
use std::rc::Rc;

use fragloom_base::Result;
use rustc_hash::FxHashMap;

use crate::image::key_of;

/// An entry that no node asks for is dropped after this many frames.
const IDLE_FRAMES: u64 = 8;

#[derive(Default)]
pub struct Memory {
    entries: FxHashMap<(TypeId, u64), (Rc<dyn Any>, u64)>,
    frames: u64,
}

impl Memory {
    pub fn recall<T: Any>(&mut self, key: impl Hash) -> Option<Rc<T>> {
        let (value, last_used) = self.entries.get_mut(&(TypeId::of::<T>(), key_of(key)))?;
        *last_used = self.frames;
        Rc::clone(value).downcast().ok()
    }

    pub fn store<T: Any>(&mut self, key: impl Hash, value: T) -> Rc<T> {
        let value = Rc::new(value);
        self.entries.insert((TypeId::of::<T>(), key_of(key)), (value.clone(), self.frames));
        value
    }

    /// The value of this type and key, made now if there is none.
    pub fn remember<T: Any>(&mut self, key: impl Hash, make: impl FnOnce() -> Result<T>) -> Result<Rc<T>> {
        self.recall(&key).map_or_else(|| Ok(self.store(&key, make()?)), Ok)
    }

    pub fn end_frame(&mut self) {
        self.entries.retain(|_, (_, last_used)| self.frames - *last_used < IDLE_FRAMES);
        self.frames += 1;
    }
}
