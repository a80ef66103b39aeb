//! Text over the picture: an error at the bottom, and the status and statistics at the top.

use ab_glyph::{Font, FontRef, ScaleFont};
use fragloom_base::{Diagnostic, Result};
use fragloom_graph::Drawn;
use fragloom_graph::plan::{Rect, TextureId};
use glam::{UVec2, Vec4};

use crate::Engine;
use crate::live::Player;

/// In points.
const LINE_HEIGHT: f64 = 16.0;
const INK: [u8; 4] = [240, 240, 240, 255];
const ERROR_PAPER: [u8; 4] = [96, 16, 24, 255];
const STATUS_PAPER: [u8; 4] = [32, 32, 36, 255];

#[derive(Default)]
pub struct Captions {
    error: Option<Diagnostic>,
    top: Caption,
    bottom: Caption,
}

#[derive(Default)]
struct Caption {
    text: String,
    /// With the room and the line height that it was laid out for.
    drawn: Option<((UVec2, u32), Option<Drawn>)>,
}

/// A few words for the title bar.
pub fn status(player: &Player) -> String {
    let flags = [(player.is_paused(), "paused"), (player.error().is_some(), "error")];
    let flags = flags.into_iter().filter(|(holds, _)| *holds).map(|(_, word)| word.to_owned());
    flags.chain(lowered_scale(player)).collect::<Vec<_>>().join(", ")
}

fn lowered_scale(player: &Player) -> Option<String> {
    player.lowered_scale().map(|scale| format!("scale {:.0}%", scale * 100.0))
}

impl Captions {
    /// Says whether anything has changed.
    pub fn follow(&mut self, player: &Player) -> bool {
        let scale = lowered_scale(player);
        let top = scale.as_deref().into_iter().chain(player.stats()).collect::<Vec<_>>().join("\n");
        let (is_new_top, is_new_error) = (top != self.top.text, player.error() != self.error.as_ref());
        if is_new_top {
            self.top = Caption { text: top, drawn: None };
        }
        if is_new_error {
            self.error = player.error().cloned();
            self.bottom =
                Caption { text: self.error.as_ref().map(ToString::to_string).unwrap_or_default(), drawn: None };
        }
        is_new_top || is_new_error
    }

    /// What to show over a window of this size. Neither caption takes more than half of it.
    pub fn layers(&mut self, engine: &mut Engine, window: UVec2, density: f64) -> Result<Vec<(TextureId, Rect)>> {
        let layout = (window.with_y(window.y / 2), (LINE_HEIGHT * density).round() as u32);
        let top = self.top.drawn(engine, layout, STATUS_PAPER)?.map(|drawn| (drawn, window.y - drawn.shape.size.y));
        let bottom = self.bottom.drawn(engine, layout, ERROR_PAPER)?.map(|drawn| (drawn, 0));
        let layer =
            |(drawn, y): (&Drawn, u32)| (drawn.texture, Rect { origin: UVec2::new(0, y), size: drawn.shape.size });
        Ok(top.into_iter().chain(bottom).map(layer).collect())
    }
}

impl Caption {
    fn drawn(&mut self, engine: &mut Engine, layout: (UVec2, u32), paper: [u8; 4]) -> Result<Option<&Drawn>> {
        if self.drawn.as_ref().is_none_or(|(laid_out_for, _)| *laid_out_for != layout) {
            let panel = panel(&self.text, layout.0, layout.1, paper);
            self.drawn =
                Some((layout, panel.map(|(size, pixels)| engine.upload(size, pixels.as_flattened())).transpose()?));
        }
        Ok(self.drawn.as_ref().and_then(|(_, drawn)| drawn.as_ref()))
    }
}

/// As much of the text as fits in `room`, with long lines wrapped. The top row comes first.
fn panel(text: &str, room: UVec2, line_height: u32, paper: [u8; 4]) -> Option<(UVec2, Vec<[u8; 4]>)> {
    let font = FontRef::try_from_slice(dejavu::sans_mono::regular()).expect("the embedded font is valid");
    let font = font.as_scaled(line_height as f32);
    let cell = UVec2::new(font.h_advance(font.glyph_id('m')).round() as u32, line_height).max(UVec2::ONE);
    let margin = UVec2::splat(line_height / 4);
    let cells = (room.saturating_sub(2 * margin) / cell).max(UVec2::ONE);
    let wrap = |line: &str| {
        let characters: Vec<_> = line.chars().take(cells.element_product() as usize).collect();
        characters.chunks(cells.x as usize).map(<[char]>::to_vec).collect::<Vec<_>>()
    };
    let lines: Vec<_> = text.lines().flat_map(wrap).take(cells.y as usize).collect();
    let used = UVec2::new(lines.iter().map(Vec::len).max()? as u32, lines.len() as u32);
    let size = Some((used * cell + 2 * margin).min(room)).filter(|size| size.min_element() > 0)?;

    let mut pixels = vec![paper; size.element_product() as usize];
    let [from, to] = [paper, INK].map(|colour| Vec4::from(colour.map(f32::from)));
    for (row, line) in (0..).zip(&lines) {
        for (column, &character) in (0..).zip(line) {
            let corner = (margin + UVec2::new(column, row) * cell).as_vec2();
            let mut glyph = font.scaled_glyph(character);
            glyph.position = ab_glyph::point(corner.x, corner.y + font.ascent().round());
            let Some(outline) = font.outline_glyph(glyph) else { continue };
            let start = outline.px_bounds().min;
            outline.draw(|x, y, coverage| {
                let at = UVec2::new(x + start.x as u32, y + start.y as u32);
                if at.cmplt(size).all() && coverage > 0.0 {
                    let colour = from.lerp(to, coverage.min(1.0));
                    pixels[(at.y * size.x + at.x) as usize] = colour.to_array().map(|part| part as u8);
                }
            });
        }
    }
    Some((size, pixels))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panel_fits_its_text_and_never_leaves_its_room() {
        let size = |text: &str, room| panel(text, UVec2::splat(room), 16, ERROR_PAPER).map(|(size, _)| size.to_array());
        assert_eq!(size("ab\nc", 500), Some([24, 40]));
        assert_eq!(size(&"é光".repeat(100_000), 100), Some([96, 88]));
        assert_eq!([size("error", 3), size("error", 0), size("", 100)], [Some([3, 3]), None, None]);
    }
}
