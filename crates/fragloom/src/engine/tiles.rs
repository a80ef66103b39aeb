//! Stills that are larger than the device's textures.

use fragloom_base::{Diagnostic, Result};
use fragloom_graph::plan::Rect;
use fragloom_graph::{Image, Request};
use fragloom_media::Picture;
use glam::UVec2;

use super::renderer::{Renderer, picture_of};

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
        // Only a formula can be drawn a part at a time.
        let image = &image.map("tile", image.format(), |colour| colour);
        picture_of!(image.shape(), self.gather(image))
    }

    fn gather<T: bytemuck::Pod>(&mut self, image: &Image) -> Result<Vec<T>> {
        let (size, side) = (image.size(), TILE.min(self.planner.capabilities().max_size));
        let row_length = 4 * size.x as usize;
        let mut samples = vec![T::zeroed(); row_length * size.y as usize];
        let starts = |length: u32| (0..length).step_by(side as usize);
        for origin in starts(size.y).flat_map(|y| starts(size.x).map(move |x| UVec2::new(x, y))) {
            let tile = Rect { origin, size: (size - origin).min(UVec2::splat(side)) };
            let drawn = self.draw(&[Request { tile: Some(tile), ..image.clone().into() }])?;
            let part: Vec<T> = self.gpu.read(drawn[0].texture)?;
            let rows = samples.chunks_mut(row_length).skip((size.y - origin.y - tile.size.y) as usize);
            for (row, part) in rows.zip(part.chunks(4 * tile.size.x as usize)) {
                row[4 * origin.x as usize..][..part.len()].copy_from_slice(part);
            }
        }
        Ok(samples)
    }
}
