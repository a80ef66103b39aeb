//! Flitter's outputs that are not pictures. A scene that has them is still drawn.

use fragloom_base::{Diagnostic, Result};
use fragloom_graph::Image;

use crate::build::{Context, Extra, NodeKind, Place};

pub static DMX: NodeKind = unplayed("dmx", "Flitter's stage lighting. It is left out, with a warning.");
pub static LASER: NodeKind = unplayed("laser", "Flitter's lasers. It is left out, with a warning.");

const fn unplayed(name: &'static str, summary: &'static str) -> NodeKind {
    NodeKind { name, summary, place: Place::Top, groups: &[], extra: Extra::Taken, build }
}

fn build(cx: &mut Context<'_>) -> Result<Option<Image>> {
    let name = cx.kind.name;
    cx.warn((), || Diagnostic::warning(format!("`!{name}` is left out, as fragloom drives no lasers or DMX")));
    Ok(None)
}
