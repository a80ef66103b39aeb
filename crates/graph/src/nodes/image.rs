//! Pictures from files.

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
use crate::colour::premultiply;
use crate::context::Context;
use crate::image::Image;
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
    let flip = cx.choice(&FLIP);
    let image =
        load(cx, &cx.path(&name), size, [matches!(flip, "horizontal" | "both"), matches!(flip, "vertical" | "both")]);
    image.map(Some).map_err(|error| error.at(cx.location(FILENAME.name)))
}

pub fn load(cx: &mut Context<'_>, path: &Path, size: Option<UVec2>, flip: [bool; 2]) -> Result<Image> {
    let (files, memory) = (cx.settings.files, cx.memory());
    let original = memory.remember(path, || read_picture(files, path))?;
    let image = memory.remember((path, size, flip), || {
        let picture = size.map_or(original.clone(), |size| Rc::new(original.resized(size.x, size.y)));
        Ok(from_picture(picture, flip))
    })?;
    Ok(Image::clone(&image))
}

/// A picture in the graph's colour, mirrored along x and y as `flip` says.
pub fn from_picture(picture: Rc<Picture>, flip: [bool; 2]) -> Image {
    static PICTURES: AtomicU64 = AtomicU64::new(0);
    let serial = PICTURES.fetch_add(1, Ordering::Relaxed);
    let is_opaque = picture.is_opaque();
    let data = |format| {
        let shape = TextureShape::flat(UVec2::new(picture.width, picture.height), format);
        let picture = Rc::clone(&picture);
        let load = Rc::new(move || Ok(Arc::new(bottom_up_bytes(&picture, flip))));
        Image::data("image", shape, serial, load).opaque_if(is_opaque)
    };
    match picture.pixels {
        // The sampler decodes these for nothing, but cannot premultiply.
        Pixels::U8(_) if is_opaque => data(Format::Srgb8).with_encoded(data(Format::Rgba8)),
        Pixels::U8(_) => data(Format::Rgba8).decoded(),
        Pixels::U16(_) => data(Format::Rgba16).decoded(),
        Pixels::F32(_) if is_opaque => data(Format::Rgba32F),
        Pixels::F32(_) => data(Format::Rgba32F).map("premultiply", Format::Rgba32F, premultiply),
    }
}

pub fn stored_bytes(pixels: &Pixels) -> &[u8] {
    match pixels {
        Pixels::U8(samples) => samples,
        Pixels::U16(samples) => bytemuck::cast_slice(samples),
        Pixels::F32(samples) => bytemuck::cast_slice(samples),
    }
}

pub fn bottom_up_bytes(picture: &Picture, [flip_x, flip_y]: [bool; 2]) -> Vec<u8> {
    let bytes = stored_bytes(&picture.pixels);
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
