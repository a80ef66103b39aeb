//! `fragloom render`.

use std::path::PathBuf;

use clap::Args;
use fragloom::{Depth, Diagnostic, Document, Encoding, PictureFormat, PictureOptions, Result, write_picture};

use crate::arguments::{self, DocumentArguments, EngineArguments};
use crate::report;

#[derive(Args)]
pub struct Render {
    /// A scene or a shader
    file: PathBuf,
    /// The file to write; its extension picks the format
    #[arg(short, long)]
    output: PathBuf,
    /// Frames a second [default: the scene's, else 60]
    #[arg(long, value_parser = arguments::rate)]
    fps: Option<f64>,
    /// The frame to draw, from 0
    #[arg(long, value_name = "N", group = "when")]
    frame: Option<u64>,
    /// The time to draw, in seconds
    #[arg(long, value_name = "T", group = "when", value_parser = arguments::seconds)]
    time: Option<f64>,
    /// Print only warnings and errors
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    document: DocumentArguments,
    #[command(flatten)]
    engine: EngineArguments,
}

impl Render {
    pub fn execute(&self) -> Result<()> {
        let unknown = || Diagnostic::error(format!("{} has no known picture format", self.output.display()));
        let format = PictureFormat::of(&self.output).ok_or_else(unknown)?;
        let mut document = Document::open(&self.file, &self.document.options())?;
        let mut engine = self.engine.engine()?;
        let clock = document.clock(self.fps);
        let frame = self.frame.or(self.time.map(|time| clock.frames_in(time))).unwrap_or(0);
        (0..frame).try_for_each(|earlier| engine.skip(&mut document, &clock.at(earlier)))?;

        let alpha = self.document.alpha && format.holds_alpha();
        let encoding = Encoding { depth: if format.holds_floats() { Depth::F32 } else { Depth::U8 }, alpha };
        let picture = engine.picture(&mut document, &clock.at(frame), encoding)?;
        write_picture(&self.output, &picture, &PictureOptions { alpha, quality: None })?;
        if !self.quiet {
            let (output, device) = (self.output.display(), engine.device());
            report::note(format_args!("wrote {output}, {}x{}, on {device}", picture.width, picture.height));
        }
        Ok(())
    }
}
