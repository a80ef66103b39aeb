//! Gaussian blur.

use fragloom_base::Result;

use super::common::{COMPOSITING, PICTURE};
use super::gaussian::{Gaussian, RADIUS, SIGMA};
use super::{Extra, NodeKind, Place};
use crate::context::Context;
use crate::image::{CLAMPED, Image};

pub static NODE: NodeKind = NodeKind {
    name: "blur",
    summary: "A Gaussian blur.",
    place: Place::Child,
    groups: &[&[RADIUS, SIGMA], PICTURE, COMPOSITING],
    extra: Extra::Unknown,
    build,
};

fn build(cx: &mut Context<'_>) -> Result<Option<Image>> {
    let sampling = cx.sampling(CLAMPED);
    Ok(Some(cx.filter(sampling, |cx, input| {
        let source = input.resampled(cx.size, cx.format.working(), sampling);
        Gaussian { enlarge: CLAMPED, ..Gaussian::of(cx, &RADIUS, 1, sampling) }.apply(&source, cx.size)
    })))
}
