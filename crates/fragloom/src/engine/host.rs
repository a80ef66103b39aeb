//! What a scene can ask of the engine while it is evaluated.

use fragloom_base::{Diagnostic, Result};
use fragloom_lang::{Host, State, Vector};
use fragloom_nodes::canvas::measure_text;
use fragloom_plan::Format;
use glam::{DVec2, UVec2};
use rustc_hash::FxHashMap;

use super::{Engine, Message};

pub struct SceneHost<'a> {
    engine: &'a mut Engine,
    is_quiet: bool,
    /// The pixels of the nodes that have been sampled on this frame, by `id`.
    sampled: FxHashMap<String, (UVec2, Vec<[f32; 4]>)>,
}

impl<'a> SceneHost<'a> {
    pub fn new(engine: &'a mut Engine, is_quiet: bool) -> Self {
        Self { engine, is_quiet, sampled: FxHashMap::default() }
    }
}

impl Host for SceneHost<'_> {
    fn state(&self) -> &State {
        &self.engine.state
    }

    fn sample(&mut self, id: &str, point: [f64; 2]) -> Result<Option<[f64; 4]>> {
        let Engine { builder, renderer, .. } = self.engine;
        let Some(image) = builder.named(id) else { return Ok(None) };
        if !self.sampled.contains_key(id) {
            self.sampled
                .insert(id.to_owned(), (image.size(), renderer.floats(image.stored_as(Format::Rgba32F).into())?));
        }
        let (size, pixels) = &self.sampled[id];
        // The point counts from the bottom left, and the rows from the top.
        let at = (DVec2::from(point) * size.as_dvec2()).as_uvec2().min(*size - 1);
        Ok(Some(pixels[((size.y - 1 - at.y) * size.x + at.x) as usize].map(f64::from)))
    }

    fn measure_text(&mut self, text: &str, font: &[(&str, Vector)]) -> Result<Vector> {
        measure_text(text, font).map(Vector::from)
    }

    fn is_listening(&self) -> bool {
        !self.is_quiet
    }

    fn print(&mut self, line: &str) {
        (self.engine.listener)(Message::Print(line));
    }

    fn warn(&mut self, warning: Diagnostic) {
        self.engine.warn(&warning);
    }
}
