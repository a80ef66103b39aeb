//! Pictures from files.

use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use fragloom_base::{Files, Result};
use fragloom_graph::{CLAMPED, Image, NEAREST, serial};
use fragloom_media::{Photo, Picture};
use glam::UVec2;

use super::video::{ASPECT, part_shown, placed};
use crate::build::common::{HIDDEN, ID, SIZE};
use crate::build::{Attribute, Contents, Context, Kind, NodeKind, Still, centred};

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
    let given = cx.given_picture(&name).map(|image| mirrored(&image, flip));
    let load = |cx: &mut Context<'_>, size: Option<UVec2>| match &given {
        Some(image) => Ok(image.resampled(size.unwrap_or(image.size()), cx.format, CLAMPED)),
        None => load(cx, &path, size, flip).map_err(|error| error.at(place.clone())),
    };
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
    let (original, still) = Rc::unwrap_or_clone(memory.remember_lasting(file, || read(files, path))?);
    let image = memory.remember_lasting((file, size, flip), || {
        let picture = size.map_or(original.clone(), |size| Rc::new(original.resized(size.x, size.y)));
        let contents = Contents { glows: still.glows, ..Contents::of(&picture) };
        Ok(contents.image(serial(), Rc::new(move || Ok(Arc::new(picture.bottom_up_bytes(flip))))))
    })?;
    cx.frame.stills.push(still);
    Ok(Image::clone(&image))
}

fn read(files: &Files, path: &Path) -> Result<(Rc<Picture>, Rc<Still>)> {
    let photo = Photo::read(files, path)?;
    let (bits, glows) = (photo.picture.pixels.bits(), photo.has_glow());
    Ok((Rc::new(photo.picture), Rc::new(Still { path: path.to_owned(), credit: Arc::new(photo.credit), bits, glows })))
}

fn mirrored(image: &Image, flip: [bool; 2]) -> Image {
    if flip == [false; 2] {
        return image.clone();
    }
    let at = centred(flip.map(|flips| if flips { -1.0 } else { 1.0 }).into());
    Image::formula("flip", image.size(), image.format(), image.sample(at, NEAREST)).opaque_if(image.is_opaque())
}
