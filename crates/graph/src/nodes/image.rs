//! Pictures from files.

use std::hash::Hash;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use fragloom_base::Result;
use fragloom_media::{Picture, Pixels, read_picture};
use glam::UVec2;

use super::common::{HIDDEN, ID, SIZE};
use super::{Extra, NodeKind, Place};
use crate::attribute::{Attribute, Kind};
use crate::colour::{Depth, premultiply};
use crate::context::Context;
use crate::image::{Image, Loader};
use crate::plan::{Format, TextureShape};

const FILENAME: Attribute = Attribute::new("filename", Kind::Text, "The picture to load");
const OWN_SIZE: Attribute = Attribute { meaning: "The size to scale it to; by default, its own", ..SIZE };
const FLIP: Attribute =
    Attribute::new("flip", Kind::Choice(&["none", "horizontal", "vertical", "both"]), "The way to mirror it");

pub static NODE: NodeKind = NodeKind {
    name: "image",
    summary: "A picture from a file.",
    place: Place::Child,
    groups: &[&[FILENAME, OWN_SIZE, FLIP, ID, HIDDEN]],
    extra: Extra::Unknown,
    build,
};

fn build(cx: &mut Context<'_>) -> Result<Option<Image>> {
    let Some(name) = cx.text(&FILENAME) else { return Ok(None) };
    let size = cx.has(&OWN_SIZE).then_some(cx.size);
    if let Some(Err(cause)) = size.map(|size| Picture::check_size(size.x, size.y)) {
        return Err(cx.fault(&OWN_SIZE, format!("cannot scale to this size: {cause}")));
    }
    let flip = cx.choice(&FLIP);
    let image =
        load(cx, &cx.path(&name), size, [matches!(flip, "horizontal" | "both"), matches!(flip, "vertical" | "both")]);
    image.map(Some).map_err(|error| error.at(cx.location(FILENAME.name)))
}

pub fn load(cx: &mut Context<'_>, path: &Path, size: Option<UVec2>, flip: [bool; 2]) -> Result<Image> {
    let (files, memory) = (cx.settings.files, cx.memory());
    let file = (path, files.stamp(path));
    let original = memory.remember_lasting(file, || read_picture(files, path))?;
    let image = memory.remember_lasting((file, size, flip), || {
        let picture = size.map_or(original.clone(), |size| Rc::new(original.resized(size.x, size.y)));
        Ok(from_picture(picture, flip))
    })?;
    Ok(Image::clone(&image))
}

/// A picture in the graph's colour, mirrored along x and y as `flip` says.
pub fn from_picture(picture: Rc<Picture>, flip: [bool; 2]) -> Image {
    let depth = match picture.pixels {
        Pixels::U8(_) => Depth::U8,
        Pixels::U16(_) => Depth::U16,
        Pixels::F32(_) => Depth::F32,
    };
    let (size, is_opaque) = (UVec2::new(picture.width, picture.height), picture.is_opaque());
    let load = Rc::new(move || Ok(Arc::new(bottom_up_bytes(&picture, flip))));
    Contents { label: "image", size, depth, is_opaque, varies: false }.image(serial(), load)
}

/// A number that nothing else has been given.
pub fn serial() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// What is known of a picture before its pixels are.
pub struct Contents {
    pub label: &'static str,
    pub size: UVec2,
    pub depth: Depth,
    pub is_opaque: bool,
    pub varies: bool,
}

impl Contents {
    /// The picture in the graph's colour. `key` must differ whenever the pixels do.
    pub fn image(&self, key: impl Hash, load: Loader) -> Image {
        let data = |format| {
            let image = Image::data(self.label, TextureShape::flat(self.size, format), &key, Rc::clone(&load));
            image.opaque_if(self.is_opaque).varying_if(self.varies)
        };
        match self.depth {
            // The sampler decodes these for nothing, but cannot premultiply.
            Depth::U8 if self.is_opaque => data(Format::Srgb8).with_encoded(data(Format::Rgba8)),
            Depth::U8 => data(Format::Rgba8).decoded(),
            Depth::U16 => data(Format::Rgba16).decoded(),
            Depth::F32 if self.is_opaque => data(Format::Rgba32F),
            Depth::F32 => data(Format::Rgba32F).map("premultiply", Format::Rgba32F, premultiply),
        }
    }
}

pub fn bottom_up_bytes(picture: &Picture, [flip_x, flip_y]: [bool; 2]) -> Vec<u8> {
    let bytes = picture.pixels.bytes();
    let row_bytes = bytes.len() / picture.height as usize;
    let mut rows: Vec<&[u8]> = bytes.chunks(row_bytes).collect();
    if !flip_y {
        rows.reverse();
    }
    if !flip_x {
        return rows.concat();
    }
    rows.iter().flat_map(|row| row.rchunks(row_bytes / picture.width as usize)).flatten().copied().collect()
}
