//! Dragging the corners of `!warp` nodes.

use fragloom_base::Diagnostic;
use glam::DVec2;

use super::Player;
use crate::live::Event;

/// The keys that move the chosen corner by a pixel.
const ARROWS: [(&str, DVec2); 4] =
    [("left", DVec2::NEG_X), ("right", DVec2::X), ("up", DVec2::NEG_Y), ("down", DVec2::Y)];
const PUT_BACK: &str = "backspace";

/// It is there while corners can be dragged.
#[derive(Default)]
pub struct Dragging {
    pointer: DVec2,
    /// The name of a `!warp`, and one of its corners.
    chosen: Option<(String, usize)>,
    is_held: bool,
}

impl Player {
    pub(super) fn toggle_dragging(&mut self) {
        if self.dragging.take().is_some() {
            return self.save_corners();
        }
        match self.controls.rig.pins.is_empty() {
            true => self.problem(&Diagnostic::warning("there is no `!warp` whose corners could be dragged")),
            false => self.dragging = Some(Dragging::default()),
        }
    }

    /// The corners that can be dragged in a window, from 0 to 1 across its picture, each with whether it is chosen.
    pub fn corners(&self, window: usize) -> Vec<([f64; 2], bool)> {
        let Some(Dragging { chosen, .. }) = &self.dragging else { return Vec::new() };
        let is_chosen = |name: &str, index| chosen.as_ref().is_some_and(|it| (it.0.as_str(), it.1) == (name, index));
        let pins = self.controls.rig.pins.iter().filter(|pin| pin.window == window);
        pins.flat_map(|pin| (0..4).map(move |index| (pin.corners[index], is_chosen(&pin.name, index)))).collect()
    }

    pub(super) fn drags_with(&self, key: &str) -> bool {
        self.dragging.is_some() && (key == PUT_BACK || ARROWS.iter().any(|(name, _)| *name == key))
    }

    /// Says whether the event was taken. A release never is, as its press may have come before dragging began.
    pub(super) fn drag(&mut self, window: usize, event: Event) -> bool {
        let size = self.surfaces().get(window).map_or(DVec2::ONE, |surface| surface.size().map(f64::from).into());
        let Some(Dragging { pointer, chosen, is_held }) = &mut self.dragging else { return false };
        let dragged = &mut self.session.engine.builder.dragged;
        let mut shift = |by: DVec2| {
            let Some((name, index)) = chosen.as_ref() else { return };
            let corner = &mut dragged.entry(name.clone()).or_default()[*index];
            *corner = (DVec2::from(*corner) + by).into();
        };
        match event {
            Event::Pointer(place) => {
                let moved = DVec2::from(place) - std::mem::replace(pointer, place.into());
                is_held.then(|| shift(moved));
            }
            Event::Button(0, true) => {
                let pins = self.controls.rig.pins.iter().filter(|pin| pin.window == window);
                let corners = pins.flat_map(|pin| (0..4).map(move |index| (pin, index)));
                let distance = |corner: [f64; 2]| ((DVec2::from(corner) - *pointer) * size).length();
                let nearest = corners.min_by(|(one, at), (other, to)| {
                    distance(one.corners[*at]).total_cmp(&distance(other.corners[*to]))
                });
                (*chosen, *is_held) = (nearest.map(|(pin, index)| (pin.name.clone(), index)), true);
            }
            Event::Button(0, false) | Event::Unfocused => {
                *is_held = false;
                self.save_corners();
                return false;
            }
            Event::Key(key, true) => {
                match ARROWS.iter().find(|(name, _)| *name == key.name) {
                    Some((_, direction)) => shift(direction / size),
                    None if key.name == PUT_BACK => {
                        dragged.retain(|name, _| chosen.as_ref().is_some_and(|(own, _)| own != name))
                    }
                    None => return false,
                }
                self.save_corners();
            }
            _ => return false,
        }
        true
    }

    fn save_corners(&mut self) {
        let dragged = self.session.engine.builder.dragged.clone();
        if dragged != self.controls.saved_corners {
            let before = std::mem::replace(&mut self.controls.saved_corners, dragged.clone());
            self.change_setup(|setup| {
                setup.corners.retain(|name, _| dragged.contains_key(name) || !before.contains_key(name));
                setup.corners.extend(
                    dragged
                        .iter()
                        .filter(|(name, it)| before.get(*name) != Some(it))
                        .map(|(name, it)| (name.clone(), *it)),
                );
            });
        }
    }
}
