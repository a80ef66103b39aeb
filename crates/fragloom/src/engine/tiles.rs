//! Stills that are larger than the device's textures.

use fragloom_base::{Diagnostic, Result};
use fragloom_graph::{Image, Request};
use fragloom_media::{Picture, Pixels};
use fragloom_plan::{Format, Rect};
use glam::UVec2;

use super::renderer::Renderer;

const TILE: u32 = 4096;
/// The most memory that one picture may take.
const MAX_BYTES: u64 = 8 << 30;

impl Renderer {
    pub fn needs_tiles(&self, image: &Image) -> bool {
        image.size().max_element() > self.planner.capabilities().max_size
    }

    pub fn draw_in_tiles(&mut self, image: &Image) -> Result<Picture> {
        let UVec2 { x: width, y: height } = image.size();
        if image.shape().bytes() > MAX_BYTES {
            let limit = MAX_BYTES >> 30;
            return Err(Diagnostic::error(format!(
                "a {width}x{height} picture is larger than the limit of {limit} GiB"
            )));
        }
        let image = &image.as_formula();
        let pixels = match image.format() {
            Format::Rgba32F => Pixels::F32(self.gather(image)?),
            Format::Rgba16 => Pixels::U16(self.gather(image)?),
            _ => Pixels::U8(self.gather(image)?),
        };
        Ok(Picture { width, height, pixels })
    }

    fn gather<T: bytemuck::Pod>(&mut self, image: &Image) -> Result<Vec<T>> {
        let (size, side) = (image.size(), TILE.min(self.planner.capabilities().max_size));
        let row_length = 4 * size.x as usize;
        let mut samples = vec![T::zeroed(); row_length * size.y as usize];
        let starts = |length: u32| (0..length).step_by(side as usize);
        for origin in starts(size.y).flat_map(|y| starts(size.x).map(move |x| UVec2::new(x, y))) {
            let tile = Rect { origin, size: (size - origin).min(UVec2::splat(side)) };
            let drawn = self.draw(&[Request { tile: Some(tile), ..image.clone().into() }])?;
            let part = self.read(&drawn[0])?.pixels;
            let part: &[T] = bytemuck::cast_slice(part.bytes());
            let rows = samples.chunks_mut(row_length).skip((size.y - origin.y - tile.size.y) as usize);
            for (row, part) in rows.zip(part.chunks(4 * tile.size.x as usize)) {
                row[4 * origin.x as usize..][..part.len()].copy_from_slice(part);
            }
        }
        Ok(samples)
    }
}
