//! The time that a frame of each scene in `scenes/` takes to evaluate, and to drop.
//!
//! As in the engine, a frame's tree is held until the next one has been made. An argument picks scenes by name.

use std::path::Path;
use std::time::{Duration, Instant};

use fragloom_base::{Diagnostic, Files, Result};
use fragloom_lang::{Globals, Host, Scene, Vector};

const TIME_PER_SCENE: Duration = Duration::from_millis(700);

struct Silent;

impl Host for Silent {
    fn state(&self, _: &Vector) -> Vector {
        Vector::NULL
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

/// The time to load and evaluate the first frame, and the median of the later frames.
fn measure(path: &Path) -> Result<[Duration; 2]> {
    let start = Instant::now();
    let mut scene = Scene::load(path, &Files::default(), &[])?;
    let mut tree = scene.evaluate(&Globals::default(), &mut Silent)?;
    let (first, mut times) = (start.elapsed(), Vec::new());
    while times.len() < 5 || start.elapsed() < first + TIME_PER_SCENE {
        let globals = Globals { beat: (times.len() + 1) as f64 / 30.0, delta: 1.0 / 30.0, ..Globals::default() };
        let frame = Instant::now();
        drop(std::mem::replace(&mut tree, scene.evaluate(&globals, &mut Silent)?));
        times.push(frame.elapsed());
    }
    times.sort();
    Ok([first, times[times.len() / 2]])
}

fn main() -> Result<()> {
    let filter = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    println!("{:<14}{:>18}{:>14}", "scene", "first frame (ms)", "frame (µs)");
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/scenes");
    for path in Files::default().glob(&folder, &format!("{filter}*.fl"))? {
        let [first, frame] = measure(&path)?.map(|time| time.as_secs_f64());
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        println!("{name:<14}{:>18.2}{:>14.2}", first * 1e3, frame * 1e6);
    }
    Ok(())
}
