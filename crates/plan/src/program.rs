//! The GLSL that a driver is given, with a way back to the lines that users wrote.

use std::sync::Arc;

use fragloom_base::{Expansion, Location, key_of};
use fragloom_glsl::{Linked, Printed, Stage};

/// What a program is drawn on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Geometry {
    /// Three vertices with no attributes; the vertex stage makes them cover the target.
    Triangle,
    /// A strip of four vertices with the attribute `position`, from -1 to 1.
    Strip,
    /// Whatever a mesh pass gives it.
    Mesh,
}

#[derive(Clone)]
pub struct ProgramText {
    /// Equal for equal text.
    pub id: u64,
    pub geometry: Geometry,
    pub stages: Vec<StageText>,
    /// Whether the vertex stage is fragloom's own, which covers the target and runs each `in vec2` from 0 to 1 over it.
    pub covers_target: bool,
}

impl ProgramText {
    /// A user's program on its own, with the templates that it was expanded from.
    pub fn of(program: &Linked, expansions: &[Arc<Expansion>]) -> Arc<Self> {
        let stages = program.stages().into_iter().map(|(stage, printed)| {
            let mut text = StageText::new(stage, String::new());
            text.push_printed(printed, "", expansions.to_vec());
            text
        });
        Self::with_cover(Geometry::Strip, stages.collect(), program.earlier.is_empty())
    }

    pub fn new(geometry: Geometry, stages: Vec<StageText>) -> Arc<Self> {
        Self::with_cover(geometry, stages, geometry == Geometry::Triangle)
    }

    fn with_cover(geometry: Geometry, stages: Vec<StageText>, covers_target: bool) -> Arc<Self> {
        let id = key_of(stages.iter().map(|stage| &stage.text).collect::<Vec<_>>());
        Arc::new(Self { id, geometry, stages, covers_target })
    }

    /// Whether any of it is not fragloom's own.
    pub fn has_users_code(&self) -> bool {
        self.stages.iter().any(|stage| !stage.pieces.is_empty())
    }
}

#[derive(Clone)]
pub struct StageText {
    pub stage: Stage,
    pub text: String,
    pieces: Vec<Piece>,
}

/// The lines of a stage that came from one user's shader.
#[derive(Clone)]
struct Piece {
    lines_before: usize,
    prefix: String,
    printed: Printed,
    expansions: Vec<Arc<Expansion>>,
}

impl StageText {
    pub fn new(stage: Stage, text: String) -> Self {
        Self { stage, text, pieces: Vec::new() }
    }

    /// Adds a user's code, whose global names start with `prefix`.
    pub fn push_printed(&mut self, printed: Printed, prefix: &str, expansions: Vec<Arc<Expansion>>) {
        let lines_before = self.text.lines().count();
        self.text += printed.text.trim_end();
        self.text.push('\n');
        self.pieces.push(Piece { lines_before, prefix: prefix.to_owned(), printed, expansions });
    }

    /// The author's text at a place in a driver's message. Both count from 1.
    pub fn locate(&self, line: usize, column: Option<usize>) -> Option<Location> {
        let piece = self.pieces.iter().rfind(|piece| piece.lines_before < line)?;
        let place = piece.printed.locate(line - piece.lines_before, column)?;
        Some(piece.expansions.iter().fold(place, |place, expansion| expansion.original(&place)))
    }

    /// The first place where the author's code has `name`.
    pub fn find(&self, name: &str) -> Option<Location> {
        let mut lines = (1..).zip(self.text.lines());
        let places = |(number, line): (usize, &str)| {
            line.match_indices(name)
                .find_map(|(at, _)| self.locate(number, Some(at + 1)).filter(|place| place.text() == name))
        };
        lines.find_map(places)
    }

    /// A driver's message with the author's own names in it.
    pub fn without_prefixes(&self, message: &str) -> String {
        let prefixes = self.pieces.iter().map(|piece| &piece.prefix).filter(|prefix| !prefix.is_empty());
        prefixes.fold(message.to_owned(), |message, prefix| message.replace(prefix, ""))
    }
}
