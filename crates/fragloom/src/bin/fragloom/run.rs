//! `fragloom run`, with Flitter's flags.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Args;
use fragloom::{Diagnostic, Document, Options, Result, Vector};

use crate::arguments::{self, DocumentArguments, EngineArguments};
use crate::{interrupt, report};

#[derive(Args)]
pub struct Run {
    /// Scenes or shaders
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Frames a second, unless the scene has `%pragma fps` [default: 60]
    #[arg(long, value_parser = arguments::rate)]
    fps: Option<f64>,
    /// Step from frame to frame as fast as possible, not in real time
    #[arg(long)]
    lockstep: bool,
    /// Stop after this long, in seconds or as 1:30
    #[arg(long, value_name = "T", value_parser = arguments::seconds)]
    runtime: Option<f64>,
    /// Open no window
    #[arg(long)]
    offscreen: bool,
    /// Print only warnings and errors
    #[arg(short, long)]
    quiet: bool,
    /// Print the frame rate every few seconds
    #[arg(long, aliases = ["debug", "trace"], conflicts_with = "quiet")]
    verbose: bool,
    #[command(flatten)]
    document: DocumentArguments,
    #[command(flatten)]
    engine: EngineArguments,
    #[command(flatten)]
    _ignored: Ignored,
}

/// Flitter's flags for parts that fragloom does not have.
#[derive(Args)]
struct Ignored {
    #[arg(long, hide = true)]
    nosimplify: bool,
    #[arg(long, hide = true, value_parser = arguments::seconds)]
    simplifystate: Option<f64>,
    #[arg(long, hide = true, value_parser = arguments::seconds)]
    modelcache: Option<f64>,
    #[arg(long, hide = true)]
    opengles: bool,
    #[arg(long, hide = true)]
    profile: bool,
    #[arg(long, hide = true)]
    vmstats: bool,
}

impl Run {
    pub fn execute(&self) -> Result<()> {
        if !self.offscreen {
            return Err(Diagnostic::error("this build cannot open a window").hint("add `--offscreen`, or use `render`"));
        }
        let run = [
            ("realtime", Vector::from(!self.lockstep)),
            ("offscreen", Vector::from(self.offscreen)),
            ("run_time", self.runtime.map(Vector::from).unwrap_or_default()),
        ];
        let options =
            Options { run: run.map(|(name, value)| (name.to_owned(), value)).into(), ..self.document.options() };
        let mut document = Document::open(&self.files[0], &options)?;
        let mut engine = self.engine.engine()?;
        if !self.quiet {
            report::note(format_args!("playing {} on {}", self.files[0].display(), engine.device()));
        }

        let clock = document.clock(document.fps().or(self.fps));
        engine.record_in_real_time(!self.lockstep);
        interrupt::listen();
        let began = Instant::now();
        let frames = 0..self.runtime.map_or(u64::MAX, |runtime| clock.frames_in(runtime));
        for frame in frames.take_while(|_| !interrupt::requested()) {
            let moment = clock.at(frame);
            if !self.lockstep {
                std::thread::sleep(Duration::from_secs_f64(moment.time).saturating_sub(began.elapsed()));
            }
            engine.play(&mut document, &moment)?;
        }
        engine.finish()
    }
}
