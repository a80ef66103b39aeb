//! Textures in memory, and the code with which kernels read and write them.

mod axis;
mod cube;
mod descriptor;
mod filter;
mod layout;
mod margins;
mod mipmaps;
mod sampler;
mod texel;

use std::sync::Arc;

pub use descriptor::Descriptors;
use fragloom_base::{Diagnostic, Pixels, Result};
use fragloom_plan::{Filter, Format, Sampling, TextureKind, TextureShape, Wrap};
use glam::UVec2;
pub use layout::Layout;
pub use mipmaps::Mipmapper;
pub use sampler::{Reading, Sampler};
pub use texel::encoded;

use crate::ir::{Buffer, Numbers};

/// A clone shares its memory, until either of the two is written.
#[derive(Clone)]
pub struct Texture {
    /// It gains margins, mipmaps or wider texels when they are first needed, and then keeps them.
    layout: Layout,
    memory: Arc<Vec<u8>>,
    /// Whether its margins match its texels.
    has_fresh_margins: bool,
}

/// Memory that a texture has let go of. Passes that keep old pixels take turns with it, so that they neither
/// allocate nor copy.
#[derive(Default)]
pub struct Spare(Vec<u8>);

impl Spare {
    pub fn keep(&mut self, texture: Texture) {
        if let Some(memory) = Arc::into_inner(texture.memory) {
            self.0 = memory;
        }
    }
}

impl Texture {
    /// Every texel is zero.
    pub fn new(shape: TextureShape) -> Result<Self> {
        Self::laid_out(Layout::new(shape))
    }

    fn laid_out(layout: Layout) -> Result<Self> {
        Ok(Self { layout, memory: Arc::new(zeroed(&layout)?), has_fresh_margins: true })
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    pub fn memory(&self) -> &[u8] {
        &self.memory
    }

    /// Moves the top level to where another layout has it.
    pub fn arrange(&mut self, layout: Layout) -> Result<()> {
        if layout == self.layout {
            return Ok(());
        }
        let old = std::mem::replace(self, Self::laid_out(layout)?);
        let memory = self.memory_to_change()?;
        // Mipmaps outlive a change of margins, as a plan makes them only once.
        for (from, to) in old.layout.levels().zip(layout.levels()) {
            for (source, target) in from.rows().zip(to.rows()) {
                copy_row(&old.memory[source], from.texel_bytes, &mut memory[target], to.texel_bytes);
            }
        }
        Ok(())
    }

    /// Gives it margins, and fills them, if it needs them to be read in this way.
    pub fn make_ready(&mut self, Sampling { filter, wrap, .. }: Sampling) -> Result<()> {
        let shape = self.layout.shape;
        // A linear filter fetches two texels even from a row of one, and no weight would hide a NaN.
        let crosses_edges = filter != Filter::Nearest && (wrap.contains(&Wrap::Repeat) || shape.size.x == 1);
        if !crosses_edges && shape.kind != TextureKind::Cube {
            return Ok(());
        }
        self.arrange(Layout { has_margins: true, ..self.layout })?;
        if !self.has_fresh_margins {
            let layout = self.layout;
            margins::fill(&layout, self.memory_to_change()?);
            self.has_fresh_margins = true;
        }
        Ok(())
    }

    /// The memory, as it is now.
    pub fn memory_to_change(&mut self) -> Result<&mut [u8]> {
        if Arc::strong_count(&self.memory) > 1 {
            let mut copy = zeroed(&self.layout)?;
            copy.copy_from_slice(&self.memory);
            self.memory = Arc::new(copy);
        }
        self.has_fresh_margins = false;
        Ok(Arc::get_mut(&mut self.memory).expect("it is not shared"))
    }

    /// The memory, for a caller that needs nothing of what it holds.
    pub fn memory_to_replace(&mut self, spare: &mut Spare) -> Result<&mut [u8]> {
        if Arc::strong_count(&self.memory) > 1 {
            let fits = spare.0.len() == self.layout.bytes();
            self.memory = Arc::new(if fits { std::mem::take(&mut spare.0) } else { zeroed(&self.layout)? });
        }
        self.memory_to_change()
    }

    pub fn clear(&mut self) -> Result<()> {
        Self::laid_out(self.layout).map(|cleared| *self = cleared)
    }

    /// Fills the top level, bottom row first, then slice by slice.
    pub fn upload(&mut self, bytes: &[u8], spare: &mut Spare) -> Result<()> {
        let (shape, top) = (self.layout.shape, self.layout.top());
        assert_eq!(bytes.len() as u64, shape.bytes(), "an upload fills its texture");
        let (memory, own_bytes) = (self.memory_to_replace(spare)?, shape.format.bytes_per_texel());
        for (source, target) in bytes.chunks(own_bytes * shape.size.x.max(1) as usize).zip(top.rows()) {
            copy_row(source, own_bytes, &mut memory[target], top.texel_bytes);
        }
        Ok(())
    }

    /// The reverse of [`Self::upload`].
    pub fn download(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.layout.shape.bytes() as usize);
        self.lend(self.layout.top().rows(), &mut |row| bytes.extend_from_slice(row));
        bytes
    }

    /// Lends a flat texture's rows, top first.
    pub fn read_rows(&self, take: &mut dyn FnMut(&[u8])) {
        self.lend(self.layout.top().rows().rev(), take);
    }

    /// A flat texture, top row first. Bytes that nothing else shares are handed over as they lie, if they can be.
    pub fn into_pixels(mut self) -> Pixels {
        let (shape, top) = (self.layout.shape, self.layout.top());
        let is_tight = !self.layout.has_margins && (top.slice_bytes as u64) == shape.bytes();
        match (shape.format, Arc::get_mut(&mut self.memory)) {
            (Format::Rgba32F, _) => Pixels::F32(self.samples()),
            (Format::Rgba16, _) => Pixels::U16(self.samples()),
            (_, Some(memory)) if is_tight => {
                memory.truncate(top.slice_bytes);
                Pixels::U8(std::mem::take(memory))
            }
            _ => Pixels::U8(self.samples()),
        }
    }

    /// Of the top level's texels that a fetch from an offset takes, the first that holds a NaN, or else the first.
    pub fn texel_with_nan(&self, offset: usize) -> UVec2 {
        let has_nan = |&offset: &usize| {
            let words = [0, 1, 2, 3].map(|word| Buffer::fetch(&self.memory, offset as u32, word).unwrap_or(0));
            texel::decoded(&mut Numbers, self.layout.shape.format, &words).iter().any(|&it| f32::from_bits(it).is_nan())
        };
        let pair = [offset, offset + self.layout.texel_bytes];
        self.layout.top().texel_at(pair.into_iter().find(has_nan).unwrap_or(offset))
    }

    fn samples<T: bytemuck::Pod>(&self) -> Vec<T> {
        let mut samples = Vec::with_capacity(self.layout.shape.bytes() as usize / size_of::<T>());
        self.read_rows(&mut |row| match bytemuck::try_cast_slice(row) {
            Ok(row) => samples.extend_from_slice(row),
            Err(_) => samples.extend(row.chunks(size_of::<T>()).map(bytemuck::pod_read_unaligned::<T>)),
        });
        samples
    }

    fn lend(&self, rows: impl Iterator<Item = std::ops::Range<usize>>, take: &mut dyn FnMut(&[u8])) {
        let (held_bytes, own_bytes) = (self.layout.texel_bytes, self.layout.shape.format.bytes_per_texel());
        if held_bytes == own_bytes {
            return rows.for_each(|row| take(&self.memory[row]));
        }
        let mut narrowed = vec![0; self.layout.shape.size.x as usize * own_bytes];
        for row in rows {
            copy_row(&self.memory[row], held_bytes, &mut narrowed, own_bytes);
            take(&narrowed);
        }
    }
}

fn copy_row(from: &[u8], from_texel_bytes: usize, to: &mut [u8], to_texel_bytes: usize) {
    if from_texel_bytes == to_texel_bytes {
        return to.copy_from_slice(from);
    }
    let used = from_texel_bytes.min(to_texel_bytes);
    for (from, to) in from.chunks(from_texel_bytes).zip(to.chunks_mut(to_texel_bytes)) {
        to[..used].copy_from_slice(&from[..used]);
    }
}

/// The system gives no pages for it until they are written.
fn zeroed(layout: &Layout) -> Result<Vec<u8>> {
    let (bytes, size) = (layout.bytes(), layout.shape.size);
    let refusal = |cause: &str| {
        let message = format!("a {}x{} texture needs {} MiB, {cause}", size.x, size.y, bytes >> 20);
        Diagnostic::error(message).hint("use a smaller `size` or fewer `colorbits`")
    };
    // Kernels count bytes in one word.
    u32::try_from(bytes).map_err(|_| refusal("and this device's textures must be under 4096 MiB"))?;
    bytemuck::allocation::try_zeroed_vec(bytes).map_err(|()| refusal("and the machine is out of memory"))
}
