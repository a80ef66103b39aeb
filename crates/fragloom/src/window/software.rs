//! Windows with no OpenGL. A picture is copied once, from its texture to memory that the window system shares.

use std::num::NonZeroU32;
use std::rc::Rc;

use fragloom_base::{Diagnostic, Result};
use fragloom_graph::Drawn;
use fragloom_plan::{Backend, Rect};
use glam::UVec2;
use softbuffer::SoftBufferError;
use winit::event_loop::{ActiveEventLoop, OwnedDisplayHandle};
use winit::window::Window;

use super::stretch::Stretcher;

pub struct Screen(softbuffer::Context<OwnedDisplayHandle>);

pub struct Pane(softbuffer::Surface<OwnedDisplayHandle, Rc<Window>>);

impl Screen {
    pub fn open(event_loop: &ActiveEventLoop) -> Result<Self> {
        softbuffer::Context::new(event_loop.owned_display_handle()).map(Self).map_err(refused)
    }

    pub fn add_pane(&self, window: Rc<Window>) -> Result<Pane> {
        softbuffer::Surface::new(&self.0, window).map(Pane).map_err(refused)
    }
}

impl Pane {
    pub fn show(&mut self, backend: &mut dyn Backend, size: UVec2, layers: &[(Drawn, Rect)]) -> Result<()> {
        let (Some(width), Some(height)) = (NonZeroU32::new(size.x), NonZeroU32::new(size.y)) else { return Ok(()) };
        self.0.resize(width, height).map_err(refused)?;
        let mut buffer = self.0.buffer_mut().map_err(refused)?;
        if layers.first().is_none_or(|(_, place)| place.size != size) {
            buffer.fill(0);
        }
        for (Drawn { texture, shape, .. }, place) in layers {
            let top = size.y.saturating_sub(place.origin.y + place.size.y);
            let columns = place.origin.x as usize..(place.origin.x + place.size.x).min(size.x) as usize;
            let rows = buffer.chunks_mut(size.x as usize).skip(top as usize).map(|row| &mut row[columns.clone()]);
            let mut stretcher = Stretcher::new(shape.size, place.size, rows);
            backend.read_rows(*texture, 4 * shape.size.x as usize, &mut |row| stretcher.take(row.as_chunks().0))?;
        }
        buffer.present().map_err(refused)
    }
}

fn refused(cause: SoftBufferError) -> Diagnostic {
    Diagnostic::error(format!("cannot draw in the window: {cause}")).hint("`--device 0` draws in it with OpenGL")
}
