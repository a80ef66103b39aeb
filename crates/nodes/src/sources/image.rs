//! Pictures from files.

use std::path::Path;
use std::rc::Rc;

use fragloom_base::Result;
use fragloom_graph::Image;
use fragloom_media::{Picture, read_picture};
use glam::UVec2;

use super::video::{ASPECT, part_shown, placed};
use crate::build::common::{HIDDEN, ID, SIZE};
use crate::build::{Attribute, Context, Kind, NodeKind, from_picture};

const FILENAME: Attribute = Attribute::new("filename", Kind::Text, "The picture to load");
const OWN_SIZE: Attribute =
    Attribute { meaning: "The size to scale it to; by default its own, or with `aspect` its parent's", ..SIZE };
const FLIP: Attribute =
    Attribute::new("flip", Kind::Choice(&["none", "horizontal", "vertical", "both"]), "The way to mirror it");

pub static NODE: NodeKind =
    NodeKind::child("image", "A picture from a file.", &[&[FILENAME, OWN_SIZE, ASPECT, FLIP, ID, HIDDEN]], build);

fn build(cx: &mut Context<'_>) -> Result<Option<Image>> {
    let Some(name) = cx.text(&FILENAME) else { return Ok(None) };
    let (path, flip, place) = (cx.path(&name), cx.choice(&FLIP), cx.location(FILENAME.name));
    let flip = [matches!(flip, "horizontal" | "both"), matches!(flip, "vertical" | "both")];
    let load = |cx: &mut Context<'_>, size| load(cx, &path, size, flip).map_err(|error| error.at(place.clone()));
    let mut size = cx.has(&OWN_SIZE).then_some(cx.size);
    if cx.has(&ASPECT) {
        let own = load(cx, None)?.size();
        size = Some((cx.size.as_dvec2() / part_shown(cx, own)).round().as_uvec2().max(UVec2::ONE));
    }
    if let Some(Err(cause)) = size.map(|size| Picture::check_size(size.x, size.y)) {
        return Err(cx.fault(&OWN_SIZE, format!("cannot scale to this size: {cause}")));
    }
    let image = load(cx, size)?;
    if !cx.has(&ASPECT) {
        return Ok(Some(image));
    }
    let (colour, covers) = placed(cx, &image);
    Ok(Some(Image::formula("image", cx.size, cx.format, colour).opaque_if(covers && image.is_opaque())))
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
