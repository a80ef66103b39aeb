//! The text that a template gives, and the way back to what its author wrote.

use std::sync::Arc;

use fragloom_base::{Diagnostic, Location, Result, Source};

const MAX_OUTPUT_BYTES: usize = 16 << 20;

#[derive(Clone, Debug)]
pub struct Expansion {
    /// It has the template's name and path, so that `#include` still resolves.
    pub source: Arc<Source>,
    pieces: Vec<Piece>,
}

#[derive(Clone, Debug)]
struct Piece {
    start: usize,
    origin: Location,
    /// Copied from the origin byte for byte, not computed by it.
    verbatim: bool,
}

impl Expansion {
    /// The place in the template, or in an included file, that gave `place`. Places in other texts stay as they are.
    pub fn original(&self, place: &Location) -> Location {
        let index = self.pieces.partition_point(|piece| piece.start <= place.range.start);
        let Some(piece) = self.pieces[..index].last().filter(|_| Arc::ptr_eq(&place.source, &self.source)) else {
            return place.clone();
        };
        if !piece.verbatim {
            return piece.origin.clone();
        }
        let moved = |offset: usize| (piece.origin.range.start + (offset - piece.start)).min(piece.origin.range.end);
        piece.origin.source.at(moved(place.range.start)..moved(place.range.end))
    }

    /// Moves every label to its original place.
    pub fn explain(&self, mut diagnostic: Diagnostic) -> Diagnostic {
        for label in &mut diagnostic.labels {
            label.location = self.original(&label.location);
        }
        diagnostic
    }
}

/// An expansion that is being written.
#[derive(Default)]
pub(super) struct Output {
    pub text: String,
    pieces: Vec<Piece>,
}

impl Output {
    pub fn copy(&mut self, origin: &Location) -> Result<()> {
        self.push(origin.text(), origin, true)
    }

    pub fn write(&mut self, text: &str, origin: &Location) -> Result<()> {
        self.push(text, origin, false)
    }

    fn push(&mut self, text: &str, origin: &Location, verbatim: bool) -> Result<()> {
        if self.text.len() + text.len() > MAX_OUTPUT_BYTES {
            let message = format!("the template's output is larger than the limit of {} MiB", MAX_OUTPUT_BYTES >> 20);
            return Err(Diagnostic::error(message).at(origin.clone()));
        }
        if !text.is_empty() {
            self.pieces.push(Piece { start: self.text.len(), origin: origin.clone(), verbatim });
            self.text.push_str(text);
        }
        Ok(())
    }

    pub fn finish(mut self, template: &Location) -> Expansion {
        if self.pieces.is_empty() {
            self.pieces.push(Piece { start: 0, origin: template.clone(), verbatim: false });
        }
        let Source { name, path, .. } = &*template.source;
        let source = Arc::new(Source { name: name.clone(), path: path.clone(), text: self.text });
        Expansion { source, pieces: self.pieces }
    }
}
