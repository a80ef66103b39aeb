//! What a scene needs from the program that runs it, and what it asks of it.

use fragloom_base::{Diagnostic, Result};

use crate::{State, Vector};

/// Everything outside a scene, other than files.
pub trait Host {
    fn state(&self) -> &State;
    /// The colour of the node `id` on the previous frame, at a point in `[0, 1)`. `None` gives the scene's default.
    fn sample(&mut self, id: &str, point: [f64; 2]) -> Result<Option<[f64; 4]>>;
    /// The width of `text`. `font` holds those of `family`, `size`, `weight`, `width` and `slant` that were given.
    fn measure_text(&mut self, text: &str, font: &[(&str, Vector)]) -> Result<Vector>;
    /// Whether `debug()` prints on this frame. It should not on one that nobody sees.
    fn is_listening(&self) -> bool {
        true
    }
    /// What `debug()` shows, without a final newline.
    fn print(&mut self, line: &str);
    fn warn(&mut self, warning: Diagnostic);
}

/// The `%pragma` lines of a scene.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pragmas {
    pub tempo: Option<f64>,
    pub quantum: Option<f64>,
    pub fps: Option<f64>,
}

/// Stands in while a scene loads, and keeps what the real host should hear.
#[derive(Default)]
pub(crate) struct Absent {
    pub lines: Vec<String>,
    pub warnings: Vec<Diagnostic>,
    state: State,
}

impl Host for Absent {
    fn state(&self) -> &State {
        &self.state
    }

    fn sample(&mut self, _: &str, _: [f64; 2]) -> Result<Option<[f64; 4]>> {
        Ok(None)
    }

    fn measure_text(&mut self, _: &str, _: &[(&str, Vector)]) -> Result<Vector> {
        let error = Diagnostic::error("text cannot be measured while a scene is loading");
        Err(error.hint("call `measure_text` in a function, and call that from the scene"))
    }

    fn print(&mut self, line: &str) {
        self.lines.push(line.to_owned());
    }

    fn warn(&mut self, warning: Diagnostic) {
        self.warnings.push(warning);
    }
}
