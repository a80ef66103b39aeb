//! Tests of whole scenes. They are inside the crate so that they can use a smaller budget than a user's.

mod arithmetic;
mod builtins;
mod errors;
mod files;
mod frames;
mod generate;
mod language;
mod limits;
mod mutation;
mod recovery;
mod spatial;

use std::path::Path;

use fragloom_base::{Diagnostic, Files, Moment, Result};

use crate::budget::Budget;
use crate::{Host, Node, Scene, State, Vector};

/// A host with one knob, and a picture whose colour is its coordinates.
#[derive(Default)]
struct Recorder {
    state: State,
    lines: Vec<String>,
    warnings: Vec<Diagnostic>,
    measurements: usize,
}

impl Host for Recorder {
    fn state(&self) -> &State {
        &self.state
    }

    fn sample(&mut self, id: &str, [x, y]: [f64; 2]) -> Result<Option<[f64; 4]>> {
        Ok((id == "picture").then_some([x, y, 0.0, 1.0]))
    }

    fn measure_text(&mut self, text: &str, font: &[(&str, Vector)]) -> Result<Vector> {
        self.measurements += 1;
        Ok(format!("{text} {font:?}").into())
    }

    fn print(&mut self, line: &str) {
        self.lines.push(line.to_owned());
    }

    fn warn(&mut self, warning: Diagnostic) {
        self.warnings.push(warning);
    }
}

struct Run {
    scene: Scene,
    host: Recorder,
}

impl Run {
    fn load(text: impl AsRef<[u8]>, others: &[(&str, &str)], budget: Budget) -> Result<Self> {
        let files = others.iter().fold(Files::default(), |files, &(path, text)| files.with_file(path, text));
        let scene =
            Scene::load_within(Path::new("scene.fl"), &files.with_file("scene.fl", text.as_ref()), &[], budget)?;
        let mut run = Self { scene, host: Recorder::default() };
        run.turn_knob(0.0);
        Ok(run)
    }

    fn turn_knob(&mut self, value: f64) {
        self.host.state.insert(Vector::symbol("knob"), value.into());
    }

    fn with_files(text: &str, others: &[(&str, &str)]) -> Self {
        Self::load(text, others, Budget::default()).unwrap()
    }

    fn new(text: &str) -> Self {
        Self::with_files(text, &[])
    }

    fn nodes(&mut self, beat: f64) -> Result<Vec<Node>> {
        self.scene.evaluate(&Moment { beat, ..Moment::default() }, &mut self.host)
    }

    fn tree(&mut self, beat: f64) -> String {
        show(&self.nodes(beat).unwrap())
    }
}

fn show(nodes: &[Node]) -> String {
    nodes.iter().map(Node::to_string).collect::<Vec<_>>().join("\n")
}

fn failure(text: &str, others: &[(&str, &str)], budget: Budget) -> Diagnostic {
    let outcome = Run::load(text, others, budget).and_then(|mut run| run.nodes(0.0));
    outcome.err().unwrap_or_else(|| panic!("no error from {text:.200}"))
}

/// Checks lines of `expression => what debug() shows`.
fn check_values(table: &str) {
    for line in table.lines().filter(|line| !line.trim().is_empty()) {
        let (expression, expected) = line.split_once(" => ").unwrap();
        let mut run = Run::new(&format!("debug({expression})"));
        run.nodes(0.0).unwrap();
        assert_eq!(run.host.lines, [expected], "{expression}");
    }
}
