//! Writing a picture from the middle of a tree.

use fragloom_base::Result;

use super::common::{COMPOSITING, PICTURE};
use super::{Extra, NodeKind, Place, shader};
use crate::attribute::{Attribute, Kind};
use crate::builder::Record;
use crate::context::Context;
use crate::image::Image;
use crate::plan::Format;

const FILENAME: Attribute = Attribute::new("filename", Kind::Text, "The file to write; with none, nothing is written");
const KEEP_ALPHA: Attribute = Attribute::flag("keep_alpha", "Keep transparency, where the format can hold it");
const QUALITY: Attribute =
    Attribute::new("quality", Kind::Integers(1), "JPEG quality").usually(1.0, 100.0).allowing(0.0, 100.0);

pub static NODE: NodeKind = NodeKind {
    name: "record",
    summary: "Composites its children, writes them to a file, and passes them on as 8-bit sRGB.",
    place: Place::Child,
    groups: &[&[FILENAME, KEEP_ALPHA, QUALITY], PICTURE, COMPOSITING, shader::PROGRAM],
    extra: Extra::Uniform,
    build,
};

fn build(cx: &mut Context<'_>) -> Result<Option<Image>> {
    cx.format = cx.format.working();
    let image = shader::run_or_composite(cx)?;
    if let Some(name) = cx.text(&FILENAME) {
        let record = Record {
            node: cx.node.clone(),
            path: cx.path(&name),
            image: image.clone(),
            alpha: cx.flag(&KEEP_ALPHA),
            quality: cx.given(&QUALITY).map(|[quality]| quality as u8),
        };
        cx.frame.records.push(record);
    }
    Ok(Some(image.stored_as(Format::Srgb8)))
}
