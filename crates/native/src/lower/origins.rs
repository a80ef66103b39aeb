//! The way back from a program to the lines and the names that its author wrote.

use std::sync::Arc;

use fragloom_base::{Diagnostic, Location};
use fragloom_glsl::ast::{Name, Span};
use fragloom_glsl::{Stage, authors_words};
use fragloom_plan::{ProgramText, StageText};

use crate::ir::Origin;

pub struct Origins {
    text: Arc<ProgramText>,
    /// For each origin, its place in the generated text, and the function round that.
    places: Vec<(Span, Name)>,
}

impl Origins {
    pub(super) fn new(text: &Arc<ProgramText>) -> Self {
        Self { text: Arc::clone(text), places: vec![Default::default()] }
    }

    pub(super) fn add(&mut self, span: &Span, function: &Name) -> Origin {
        self.places.push((span.clone(), function.clone()));
        Origin(self.places.len() as u32 - 1)
    }

    /// None in fragloom's own code.
    pub fn location(&self, origin: Origin) -> Option<Location> {
        locate(self.fragment()?, &self.places.get(origin.index())?.0.location()?)
    }

    /// The name of the function that it lies in. It is empty for what lies in none.
    pub fn function(&self, origin: Origin) -> String {
        let Some(((_, name), stage)) = self.places.get(origin.index()).zip(self.fragment()) else {
            return String::new();
        };
        let name = authors_words(&stage.without_prefixes(name));
        if name == "fl_main" { "main".to_owned() } else { name }
    }

    fn fragment(&self) -> Option<&StageText> {
        self.text.stages.iter().find(|stage| stage.stage == Stage::Fragment)
    }
}

fn locate(stage: &StageText, generated: &Location) -> Option<Location> {
    let (line, column) = generated.line_and_column();
    stage.locate(line, Some(column))
}

/// An error about a stage's generated text, as one about what its author wrote.
pub(super) fn in_authors_text(stage: &StageText, error: Diagnostic) -> Diagnostic {
    let place = error.location().and_then(|generated| locate(stage, generated));
    Diagnostic::error(authors_words(&stage.without_prefixes(&error.message))).at(place)
}
