//! The font that a node's attributes ask for, and the width of text in it.

use fontdb::{Stretch, Style, Weight};
use fragloom_base::Diagnostic;
use fragloom_lang::Vector;

use super::attributes::{FONT_FAMILY, FONT_SIZE, FONT_SLANT, FONT_WEIGHT, FONT_WIDTH, FONTS};
use super::shape::font::{FontStyle, Typeface};
use crate::attribute::Attribute;
use crate::context::Context;

/// These follow the options of their attributes.
const WEIGHTS: [u16; 11] = [400, 0, 100, 200, 300, 500, 600, 700, 800, 900, 1000];
const WIDTHS: [Stretch; 9] = [
    Stretch::Normal,
    Stretch::UltraCondensed,
    Stretch::ExtraCondensed,
    Stretch::Condensed,
    Stretch::SemiCondensed,
    Stretch::SemiExpanded,
    Stretch::Expanded,
    Stretch::ExtraExpanded,
    Stretch::UltraExpanded,
];
const SLANTS: [Style; 3] = [Style::Normal, Style::Italic, Style::Oblique];

#[derive(Clone)]
pub struct Font {
    style: FontStyle,
    pub size: f64,
}

impl Default for Font {
    fn default() -> Self {
        Self { style: FontStyle::default(), size: FONT_SIZE.default[0] }
    }
}

impl Font {
    /// Takes the attribute with this `name`, less its `font_`. A value that does not fit changes nothing.
    pub fn set(&mut self, name: &str, value: &Vector) {
        let is = |attribute: &Attribute| attribute.name.strip_prefix("font_") == Some(name);
        let Some(attribute) = FONTS.iter().find(|attribute| is(attribute)) else { return };
        let option =
            attribute.choice(value).and_then(|name| attribute.kind.options().iter().position(|&each| each == name));
        match option {
            Some(index) if is(&FONT_WEIGHT) => self.style.weight = Weight(WEIGHTS[index]),
            Some(index) if is(&FONT_WIDTH) => self.style.width = WIDTHS[index],
            Some(index) if is(&FONT_SLANT) => self.style.slant = SLANTS[index],
            _ if is(&FONT_FAMILY) => self.style.family = value.to_text(),
            _ if is(&FONT_SIZE) => self.size = FONT_SIZE.read(value).map_or(self.size, |[size]| size.max(0.0)),
            _ => {}
        }
    }

    pub fn typeface(&self, cx: &mut Context<'_>) -> Typeface {
        let memory = cx.memory();
        let typeface =
            *memory.recall(&self.style).unwrap_or_else(|| memory.store(&self.style, Typeface::find(&self.style)));
        if typeface.is_substitute {
            let family = &self.style.family;
            cx.warn(family, || {
                Diagnostic::warning(format!("the font `{family}` is not installed, so the default is used"))
            });
        }
        typeface
    }
}

/// How far `text` moves the pen. `attributes` are those of `!font`, less their `font_`.
pub fn measure_text(text: &str, attributes: &[(&str, Vector)]) -> f64 {
    let mut font = Font::default();
    attributes.iter().for_each(|(name, value)| font.set(name, value));
    Typeface::find(&font.style).width(text, font.size)
}
