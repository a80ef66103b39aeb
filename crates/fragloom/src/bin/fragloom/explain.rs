//! `fragloom explain`.

use std::path::PathBuf;

use clap::Args;
use fragloom::{Document, Result, trial};

use crate::arguments::{DocumentArguments, EngineArguments};
use crate::report;

#[derive(Args)]
pub struct Explain {
    /// A scene or a shader
    file: PathBuf,
    #[command(flatten)]
    document: DocumentArguments,
    #[command(flatten)]
    engine: EngineArguments,
}

impl Explain {
    pub fn execute(&self) -> Result<()> {
        let classes = trial::effective_shaders(&self.file, &self.document.options())?;
        // A lone shader that can be drawn is explained as any other is, and its final GLSL has the same comments.
        if classes.iter().any(|class| !class.is_lone_pass() || class.full_screen(0).is_err()) {
            return classes.iter().try_for_each(report::output);
        }
        let mut document = Document::open(&self.file, &self.document.options())?;
        let moment = document.clock(None).at(0);
        report::output(self.engine.engine()?.explain(&mut document, &moment)?)
    }
}
