//! Which textures exist, what each holds, and which are free to be drawn over.

use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use fragloom_base::{Diagnostic, Result};
use fragloom_plan::{Step, Storage, TextureId, TextureShape};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

const MAX_BYTES: u64 = 8 << 30;
/// A texture outlives this many plans that do not use it, so that one used on alternate frames is not made anew.
const IDLE_PLANS: u32 = 2;

#[derive(Clone)]
struct Slot {
    shape: TextureShape,
    content: u64,
    has_mipmaps: bool,
    /// Whether the current plan still needs what it holds.
    busy: bool,
    idle_plans: u32,
    pin: Weak<()>,
}

#[derive(Clone, Default)]
pub struct Textures {
    slots: BTreeMap<TextureId, Slot>,
    /// Two textures can hold one content, when a request is drawn afresh while its last answer is still pinned.
    by_content: FxHashMap<u64, SmallVec<[TextureId; 2]>>,
    /// Textures that were free when they were listed; some may have been reserved since.
    free: FxHashMap<TextureShape, Vec<TextureId>>,
    /// The bytes of each buffer and surface, and for how many more plans it stays if none uses it.
    storage: BTreeMap<u64, (u64, u32)>,
    next_id: u32,
    bytes: u64,
}

impl Textures {
    /// Starts a plan, in which only pinned textures are spoken for.
    pub fn begin(&mut self) {
        self.free.clear();
        for (&id, slot) in self.slots.iter_mut().rev() {
            slot.busy = slot.pin.strong_count() > 0;
            slot.idle_plans = if slot.busy { 0 } else { slot.idle_plans + 1 };
            self.free.entry(slot.shape).or_default().push(id);
        }
    }

    /// Keeps the texture that holds `content` through this plan, if there is one.
    pub fn reserve(&mut self, content: u64) -> bool {
        let found = self.by_content.contains_key(&content);
        if found {
            let (_, slot) = self.holder(content);
            (slot.busy, slot.idle_plans) = (true, 0);
        }
        found
    }

    /// A texture to put `content` in.
    pub fn claim(&mut self, shape: TextureShape, content: u64, steps: &mut Vec<Step>) -> Result<TextureId> {
        let free = self.free.entry(shape).or_default();
        let reused = std::iter::from_fn(|| free.pop()).find(|id| !self.slots[id].busy);
        let id = reused.map_or_else(|| self.create(shape, steps), Ok)?;
        self.remove(id);
        self.bytes += shape.bytes();
        self.slots.insert(id, Slot { shape, content, has_mipmaps: false, busy: true, idle_plans: 0, pin: Weak::new() });
        self.by_content.entry(content).or_default().insert(0, id);
        Ok(id)
    }

    /// Has `storage` on the device through this plan.
    pub fn provide(&mut self, storage: Storage, steps: &mut Vec<Step>) -> Result<()> {
        let (key, bytes) = (storage.key(), storage.bytes());
        let stays = if matches!(&storage, Storage::Buffer(buffer) if buffer.streamed) { 0 } else { IDLE_PLANS + 1 };
        if self.storage.insert(key, (bytes, stays)).is_none() {
            self.check_room(bytes)?;
            self.bytes += bytes;
            steps.push(Step::Provide(storage));
        }
        Ok(())
    }

    /// The texture that holds `content`, made ready to be sampled.
    pub fn read(&mut self, content: u64, with_mipmaps: bool, steps: &mut Vec<Step>) -> TextureId {
        let (id, slot) = self.holder(content);
        if with_mipmaps && !std::mem::replace(&mut slot.has_mipmaps, true) {
            steps.push(Step::Mipmaps(id));
        }
        id
    }

    /// Lets the rest of the plan draw over `content`.
    pub fn release(&mut self, content: u64) {
        let (id, slot) = self.holder(content);
        slot.busy = slot.pin.strong_count() > 0;
        let shape = slot.shape;
        self.free.entry(shape).or_default().push(id);
    }

    /// Keeps `content` for as long as the token lives.
    pub fn pin(&mut self, content: u64) -> (TextureId, TextureShape, Rc<()>) {
        let (id, slot) = self.holder(content);
        let token = slot.pin.upgrade().unwrap_or_default();
        slot.pin = Rc::downgrade(&token);
        (id, slot.shape, token)
    }

    pub fn forget_unpinned(&mut self) {
        self.by_content.retain(|_, holders| {
            holders.retain(|holder| self.slots[holder].pin.strong_count() > 0);
            !holders.is_empty()
        });
    }

    pub fn delete_idle(&mut self, steps: &mut Vec<Step>) {
        let idle = self.slots.iter().filter(|(_, slot)| slot.idle_plans > IDLE_PLANS).map(|(&id, _)| id);
        for id in idle.collect::<Vec<_>>() {
            self.remove(id);
            steps.push(Step::Delete(id));
        }
        self.storage.retain(|&key, (bytes, stays)| {
            let is_kept = stays.checked_sub(1).map(|fewer| *stays = fewer).is_some();
            if !is_kept {
                self.bytes -= *bytes;
                steps.push(Step::Free(key));
            }
            is_kept
        });
    }

    fn holder(&mut self, content: u64) -> (TextureId, &mut Slot) {
        let id = self.by_content[&content][0];
        (id, self.slots.get_mut(&id).expect("content is listed only for textures that exist"))
    }

    fn check_room(&self, bytes: u64) -> Result<()> {
        if self.bytes + bytes > MAX_BYTES {
            let message = format!("this frame needs more than the limit of {} GiB of textures", MAX_BYTES >> 30);
            return Err(Diagnostic::error(message).hint("use a smaller `size` or fewer `colorbits`"));
        }
        Ok(())
    }

    fn create(&mut self, shape: TextureShape, steps: &mut Vec<Step>) -> Result<TextureId> {
        self.check_room(shape.bytes())?;
        let id = TextureId(self.next_id);
        self.next_id += 1;
        steps.push(Step::Create(id, shape));
        Ok(id)
    }

    fn remove(&mut self, id: TextureId) {
        let Some(slot) = self.slots.remove(&id) else { return };
        self.bytes -= slot.shape.bytes();
        let holders = self.by_content.entry(slot.content).or_default();
        holders.retain(|holder| *holder != id);
        if holders.is_empty() {
            self.by_content.remove(&slot.content);
        }
    }
}
