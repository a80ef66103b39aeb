//! What shapes are drawn with.

pub mod blend;
pub mod filter;
mod perlin;
pub mod picture;
mod reach;
pub mod source;

use std::rc::Rc;

use fragloom_base::Diagnostic;
use fragloom_graph::{Image, premultiply};
use fragloom_media::decode_srgb;
use fragloom_plan::Format;
use glam::DVec4;
use kurbo::{Cap, Join};

use super::attributes::*;
use super::render::LoveShader;
use super::shape::effect::PathEffect;
use super::shape::outline::Pen;
use crate::build::Context;
use blend::Mode;
use filter::Filter;
use source::Source;

/// How a canvas stores colour. Alpha is always multiplied in.
#[derive(Clone, Copy)]
pub struct Space {
    pub is_linear: bool,
    pub format: Format,
}

#[derive(Clone)]
pub struct Paint {
    /// With straight alpha. Under a `source`, only the alpha counts.
    pub given_colour: Option<DVec4>,
    pub source: Option<Rc<Source>>,
    pub shader: Option<Rc<LoveShader>>,
    pub filter: Option<Rc<Filter>>,
    pub effect: Option<Rc<PathEffect>>,
    pub pen: Pen,
    pub mode: Mode,
    pub antialias: bool,
    pub dither: bool,
}

impl Default for Paint {
    fn default() -> Self {
        let (source, shader, filter, effect, pen) = Default::default();
        Self {
            given_colour: None,
            source,
            shader,
            filter,
            effect,
            pen,
            mode: Mode::OVER,
            antialias: true,
            dither: false,
        }
    }
}

impl Paint {
    /// This paint with those of the node's attributes that `is_own` accepts.
    pub fn changed(&self, cx: &mut Context<'_>, is_own: &dyn Fn(&str) -> bool) -> Self {
        let mut paint = self.clone();
        for given in cx.node.attributes().iter().filter(|given| is_own(given.name())) {
            let flag = |old: bool| ANTIALIAS.read(given.value()).map_or(old, |[flag]| flag != 0.0);
            match given.name() {
                "color" => colour(cx).into_iter().for_each(|colour| paint.set_colour(colour)),
                "stroke_width" => {
                    let width = cx.given(&STROKE_WIDTH).filter(|&[width]| width >= 0.0);
                    paint.pen.width = width.map_or(paint.pen.width, |[width]| width);
                }
                "stroke_join" => match STROKE_JOIN.choice(given.value()) {
                    Some("miter") => paint.pen.join = Join::Miter,
                    Some("round") => paint.pen.join = Join::Round,
                    Some(_) => paint.pen.join = Join::Bevel,
                    None => {}
                },
                "stroke_cap" => match STROKE_CAP.choice(given.value()) {
                    Some("butt") => paint.pen.cap = Cap::Butt,
                    Some("round") => paint.pen.cap = Cap::Round,
                    Some(_) => paint.pen.cap = Cap::Square,
                    None => {}
                },
                "composite" => paint.mode = COMPOSITE.choice(given.value()).map_or(paint.mode, Mode::named),
                "antialias" => paint.antialias = flag(paint.antialias),
                "dither" => paint.dither = flag(paint.dither),
                _ => {}
            }
        }
        paint
    }

    /// A colour that takes over from a source has its alpha twice, as in Flitter.
    fn set_colour(&mut self, colour: DVec4) {
        self.given_colour = Some(colour);
        self.source = self.source.take().map(|_| Source::colour(colour));
    }

    /// Until one is given, it is black as in Flitter, or under a shader, white as in LÖVE.
    pub fn colour(&self) -> DVec4 {
        self.given_colour.unwrap_or(if self.shader.is_some() { DVec4::ONE } else { DVec4::W })
    }

    /// What the source, or white, is multiplied by.
    pub fn tint(&self) -> DVec4 {
        if self.source.is_some() { DVec4::splat(self.colour().w) } else { premultiplied(self.colour()) }
    }
}

pub fn premultiplied(colour: DVec4) -> DVec4 {
    (colour.truncate() * colour.w).extend(colour.w)
}

/// The node's `color`, with straight alpha.
pub fn colour(cx: &mut Context<'_>) -> Option<DVec4> {
    match *cx.value(&COLOR)?.plain_numbers()? {
        [grey] => Some(DVec4::new(grey, grey, grey, 1.0)),
        [red, green, blue] => Some(DVec4::new(red, green, blue, 1.0)),
        [red, green, blue, alpha] => Some(DVec4::new(red, green, blue, alpha.clamp(0.0, 1.0))),
        _ => {
            let location = cx.location(COLOR.name);
            cx.warn(COLOR.name, || {
                Diagnostic::warning("`color` takes 1, 3 or 4 numbers, so this value is ignored").at(location)
            });
            None
        }
    }
}

impl Space {
    /// A colour that Flitter takes as sRGB from 0 to 1 on any canvas: that of a gradient's stop or a shadow.
    pub fn converted(self, srgb: DVec4) -> DVec4 {
        let srgb = srgb.clamp(DVec4::ZERO, DVec4::ONE);
        if self.is_linear { srgb.truncate().as_vec3().map(decode_srgb).as_dvec3().extend(srgb.w) } else { srgb }
    }

    /// A picture from the graph, in the canvas's colours.
    pub fn adopt(self, image: &Image) -> Image {
        match image.known_painted() {
            _ if self.is_linear => image.clone(),
            Some(painted) => painted.clone(),
            None if image.is_opaque() => image.encoded(),
            None => image.encoded().map("premultiply", Format::Rgba8, premultiply),
        }
    }
}
