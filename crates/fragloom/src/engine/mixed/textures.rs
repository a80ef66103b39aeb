//! Each side's replica of a texture. One is made when that side first uses it, and renewed only when it is read.

use std::sync::Arc;

use fragloom_base::Result;
use fragloom_plan::{Draw, Filter, Step, TextureBinding, TextureId, TextureShape, waits};

use super::Mixed;
use super::routes::Side;

pub struct Texture {
    shape: TextureShape,
    /// By side.
    replicas: [Replica; 2],
    /// Whether it has just been copied to, for a pass that leaves some of those pixels as they are.
    is_underlay: bool,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Replica {
    Absent,
    Stale,
    Current,
    WithMipmaps,
}

impl Texture {
    pub fn new(shape: TextureShape) -> Self {
        Self { shape, replicas: [Replica::Absent; 2], is_underlay: false }
    }

    /// A side that has its latest content. None until it has been written.
    pub fn holder(&self) -> Option<Side> {
        Side::BOTH.into_iter().find(|&side| self.replicas[side as usize] >= Replica::Current)
    }
}

impl Mixed {
    /// Carries out a step that writes a texture.
    pub(super) fn write(&mut self, step: &Step, side: Side) -> Result<()> {
        let target = step.target().expect("it writes a texture");
        match step {
            Step::Draw(draw) => {
                self.gather(draw, side)?;
                if draw.program.has_users_code() {
                    waits::note_users_code();
                }
                // A draw of no pixels serves only to have its program compiled.
                if draw.region.size.min_element() == 0 {
                    return self.give(side, step.clone());
                }
            }
            Step::Copy { from, .. } => self.bring(*from, side, false)?,
            _ => self.bring_samplers(step.samplers(), side)?,
        }
        self.make(target, side)?;
        let texture = self.texture(target);
        texture.replicas =
            texture.replicas.map(|replica| if replica == Replica::Absent { replica } else { Replica::Stale });
        texture.replicas[side as usize] = Replica::Current;
        texture.is_underlay = matches!(step, Step::Copy { .. });
        self.give(side, step.clone())
    }

    /// Gives a side all the textures of a draw.
    pub(super) fn gather(&mut self, draw: &Draw, side: Side) -> Result<()> {
        self.bring_samplers(&draw.textures, side)?;
        let keeps_pixels = self.texture(draw.target).is_underlay || draw.face > 0;
        if keeps_pixels { self.bring(draw.target, side, false) } else { self.make(draw.target, side) }
    }

    /// Gives a side a texture's latest content. Each side makes its own mipmaps, so that they have the same bits
    /// whichever side read the texture first.
    pub(super) fn bring(&mut self, id: TextureId, side: Side, with_mipmaps: bool) -> Result<()> {
        self.make(id, side)?;
        let Some(holder) = self.texture(id).holder() else { return Ok(()) };
        if *self.replica(id, side) == Replica::Stale {
            let bytes = match holder {
                Side::Native => self.native.download(id),
                Side::OpenGl => self.flush()?.download(id)?,
            };
            self.give(side, Step::Upload { label: "the other side".into(), texture: id, bytes: Arc::new(bytes) })?;
            *self.replica(id, side) = Replica::Current;
        }
        if with_mipmaps && *self.replica(id, side) == Replica::Current {
            self.give(side, Step::Mipmaps(id))?;
            *self.replica(id, side) = Replica::WithMipmaps;
        }
        Ok(())
    }

    pub(super) fn delete(&mut self, id: TextureId) -> Result<()> {
        let replicas = self.textures.remove(&id).into_iter().flat_map(|texture| texture.replicas);
        let mut made = Side::BOTH.into_iter().zip(replicas).filter(|(_, replica)| *replica != Replica::Absent);
        made.try_for_each(|(side, _)| self.give(side, Step::Delete(id)))
    }

    fn bring_samplers<'a>(&mut self, samplers: impl IntoIterator<Item = &'a TextureBinding>, side: Side) -> Result<()> {
        let bring = |bound: &TextureBinding| self.bring(bound.texture, side, bound.sampling.filter == Filter::Mipmap);
        samplers.into_iter().try_for_each(bring)
    }

    fn make(&mut self, id: TextureId, side: Side) -> Result<()> {
        if *self.replica(id, side) == Replica::Absent {
            let shape = self.texture(id).shape;
            self.give(side, Step::Create(id, shape))?;
            *self.replica(id, side) = Replica::Stale;
        }
        Ok(())
    }

    fn replica(&mut self, id: TextureId, side: Side) -> &mut Replica {
        &mut self.texture(id).replicas[side as usize]
    }

    fn texture(&mut self, id: TextureId) -> &mut Texture {
        self.textures.get_mut(&id).expect("a plan creates its textures")
    }
}
