//! Text over the picture: errors at the bottom, and the status and statistics at the top.

use fragloom_base::{Diagnostic, Result};
use fragloom_graph::{Drawn, Image};
use fragloom_nodes::canvas::caption;
use fragloom_plan::{Format, Rect, TextureShape};
use glam::{DVec2, UVec2};

use crate::Engine;
use crate::live::Player;

/// In points.
const LINE_HEIGHT: f64 = 16.0;
const INK: [u8; 4] = [240, 240, 240, 255];
const ERROR_PAPER: [u8; 4] = [96, 16, 24, 255];
/// The side of the mark on a corner that can be dragged, in points.
const MARK: f64 = 16.0;
const CHOSEN_INK: [u8; 4] = [255, 200, 0, 255];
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
    let flags =
        [(player.is_paused(), "paused"), (player.is_recording(), "recording"), (player.error().is_some(), "error")];
    let flags = flags.into_iter().filter(|(holds, _)| *holds).map(|(_, word)| word.to_owned());
    flags.chain(lowered_scale(player)).collect::<Vec<_>>().join(", ")
}

fn lowered_scale(player: &Player) -> Option<String> {
    player.lowered_scale().map(|scale| format!("scale {:.0}%", scale * 100.0))
}

/// The first error in full, and a line for each of the others. The count comes first, as the end may not fit.
fn digest(error: &Diagnostic) -> String {
    let count = (!error.others.is_empty()).then(|| format!("{} errors", 1 + error.others.len()));
    let first = Diagnostic { others: Vec::new(), ..error.clone() }.to_string();
    let others = error.others.iter().map(|other| other.one_line(None));
    count.into_iter().chain([first]).chain(others).collect::<Vec<_>>().join("\n")
}

impl Captions {
    /// Says whether anything has changed.
    pub fn follow(&mut self, player: &Player) -> bool {
        let learning =
            player.learning().map(|name| format!("move a knob for {name}, or press Ctrl-L for the next parameter"));
        let lines = [learning, lowered_scale(player)];
        let top = lines.iter().flatten().map(String::as_str).chain(player.stats()).collect::<Vec<_>>().join("\n");
        let (is_new_top, is_new_error) = (top != self.top.text, player.error() != self.error.as_ref());
        if is_new_top {
            self.top = Caption { text: top, drawn: None };
        }
        if is_new_error {
            self.error = player.error().cloned();
            self.bottom = Caption { text: self.error.as_ref().map(digest).unwrap_or_default(), drawn: None };
        }
        is_new_top || is_new_error
    }

    /// What to show over a window of this size. Neither caption takes more than half of it.
    pub fn layers(&mut self, engine: &mut Engine, window: UVec2, density: f64) -> Result<Vec<(Drawn, Rect)>> {
        let layout = (window.with_y(window.y / 2), (LINE_HEIGHT * density).round() as u32);
        let top = self.top.drawn(engine, layout, STATUS_PAPER)?.map(|drawn| (drawn, window.y - drawn.shape.size.y));
        let bottom = self.bottom.drawn(engine, layout, ERROR_PAPER)?.map(|drawn| (drawn, 0));
        let layer =
            |(drawn, y): (&Drawn, u32)| (drawn.clone(), Rect { origin: UVec2::new(0, y), size: drawn.shape.size });
        Ok(top.into_iter().chain(bottom).map(layer).collect())
    }
}

impl Caption {
    fn drawn(&mut self, engine: &mut Engine, layout: (UVec2, u32), paper: [u8; 4]) -> Result<Option<&Drawn>> {
        if self.drawn.as_ref().is_none_or(|(laid_out_for, _)| *laid_out_for != layout) {
            let panel = caption(&self.text, layout.0, layout.1, [INK, paper]);
            self.drawn = Some((layout, panel.map(|(size, pixels)| upload(engine, size, &pixels)).transpose()?));
        }
        Ok(self.drawn.as_ref().and_then(|(_, drawn)| drawn.as_ref()))
    }
}

/// A square on each of [`Player::corners`]. That of a corner outside the `picture` is at its edge.
pub fn marks(
    engine: &mut Engine,
    corners: &[([f64; 2], bool)],
    picture: Rect,
    density: f64,
) -> Result<Vec<(Drawn, Rect)>> {
    let size = UVec2::splat((MARK * density) as u32).min(picture.size).max(UVec2::ONE);
    let mark = |&([x, y], is_chosen): &([f64; 2], bool)| {
        let is_rim = |at: UVec2| at.min(size - 1 - at).min_element() < size.x / 5;
        let ink = |at| {
            if !is_rim(at) {
                STATUS_PAPER
            } else if is_chosen {
                CHOSEN_INK
            } else {
                INK
            }
        };
        let pixels =
            Vec::from_iter((0..size.x * size.y).flat_map(|index| ink(UVec2::new(index % size.x, index / size.x))));
        let place = (DVec2::new(x, 1.0 - y) * picture.size.as_dvec2() - size.as_dvec2() / 2.0).round().as_uvec2();
        Ok((upload(engine, size, &pixels)?, Rect { origin: picture.origin + place.min(picture.size - size), size }))
    };
    corners.iter().map(mark).collect()
}

/// Puts 8-bit pixels, top row first, on the device. They stay there while the result lives.
pub fn upload(engine: &mut Engine, size: UVec2, pixels: &[u8]) -> Result<Drawn> {
    let bottom_up = pixels.rchunks(4 * size.x as usize).collect::<Vec<_>>().concat();
    let image = Image::bytes("overlay", TextureShape::flat(size, Format::Rgba8), bottom_up);
    Ok(engine.renderer.draw(&[image.into()])?.remove(0))
}

#[cfg(test)]
mod tests {
    use fragloom_base::Source;

    use super::*;

    #[test]
    fn errors_after_the_first_take_a_line_each() {
        let source = Source::new("a.fl", "!one\n!two\n");
        let errors = [0..4, 5..9].map(|place| Diagnostic::error("unknown node").at(source.at(place)));
        assert_eq!(digest(&errors[0]), errors[0].to_string());
        insta::assert_snapshot!(digest(&Diagnostic::join(errors).unwrap()), @r"
        2 errors
        error: unknown node
         --> a.fl:1:1
          |
        1 | !one
          | ^^^^
        a.fl:2:1: error: unknown node
        ");
    }
}
