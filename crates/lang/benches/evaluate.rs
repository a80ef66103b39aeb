//! The time that a frame of each scene in `scenes/` takes to evaluate, and to drop.
//!
//! As in the engine, a frame's tree is held until the next one has been made. An argument picks other scenes: it is a
//! shell pattern, taken from `scenes/` unless it is absolute. A second names a file of state, with a line of
//! `KEY=VALUE` for each entry. `bench/evaluate` times Flitter beside this.

use std::path::Path;
use std::time::{Duration, Instant};

use fragloom_base::{Diagnostic, Files, Moment, Result};
use fragloom_lang::{Host, Node, Scene, State, Vector};

/// The one that the command uses.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const TIME_PER_SCENE: Duration = Duration::from_millis(250);

struct Silent(State);

impl Host for Silent {
    fn state(&self) -> &State {
        &self.0
    }

    fn sample(&mut self, _: &str, _: [f64; 2]) -> Result<Option<[f64; 4]>> {
        Ok(None)
    }

    fn measure_text(&mut self, _: &str, _: &[(&str, Vector)]) -> Result<Vector> {
        Ok(Vector::NULL)
    }

    fn print(&mut self, _: &str) {}

    fn warn(&mut self, warning: Diagnostic) {
        eprintln!("{warning}");
    }
}

fn count(nodes: &[Node]) -> usize {
    nodes.iter().map(|node| 1 + count(node.children())).sum()
}

fn moment(frame: u64) -> Moment {
    let (fps, time) = (30.0, frame as f64 / 30.0);
    let steady =
        Moment { fps, beat_delta: 1.0 / fps, tempo: 60.0, quantum: 4.0, performance: 1.0, ..Moment::default() };
    Moment { frame, beat: time, time, ..steady }
}

/// Prints the first frame's size, the time to load and evaluate it, and the median time of the later frames.
fn measure(path: &Path, host: &mut Silent) -> Result<()> {
    let start = Instant::now();
    let mut scene = Scene::load(path, &Files::default(), &[])?;
    let mut tree = scene.evaluate(&moment(0), host)?;
    let (first, nodes, mut times) = (start.elapsed(), count(&tree), Vec::new());
    while times.len() < 5 || start.elapsed() < first + TIME_PER_SCENE {
        let (moment, frame) = (moment(times.len() as u64 + 1), Instant::now());
        drop(std::mem::replace(&mut tree, scene.evaluate(&moment, host)?));
        times.push(frame.elapsed());
    }
    times.sort();
    let [first, frame] = [first, times[times.len() / 2]].map(|time| time.as_secs_f64());
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    println!("{name:<20}{nodes:>8}{:>18.3}{:>14.3}", first * 1e3, frame * 1e6);
    Ok(())
}

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1).filter(|argument| !argument.starts_with('-'));
    let pattern = arguments.next().unwrap_or("*.fl".into());
    let state = arguments.next().map(|path| Files::default().source(Path::new(&path))).transpose()?;
    let entries = state.iter().flat_map(|state| state.text.lines()).filter_map(|line| line.split_once('='));
    let mut host = Silent(entries.map(|(key, value)| (Vector::from_define(key), Vector::from_define(value))).collect());
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/scenes");
    println!("{:<20}{:>8}{:>18}{:>14}", "scene", "nodes", "first frame (ms)", "frame (µs)");
    Files::default().glob(&folder, &pattern)?.iter().try_for_each(|path| measure(path, &mut host))
}
