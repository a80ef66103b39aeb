//! `fragloom check`.

use std::path::PathBuf;

use clap::Args;
use fragloom::{Diagnostic, Document, Result};

use crate::arguments::{DocumentArguments, EngineArguments};
use crate::report;

#[derive(Args)]
pub struct Check {
    /// Scenes and shaders
    #[arg(required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    document: DocumentArguments,
    #[command(flatten)]
    engine: EngineArguments,
}

impl Check {
    pub fn execute(&self) -> Result<()> {
        let mut engine = self.engine.engine()?;
        let mut failed = 0;
        for file in &self.files {
            engine.reset();
            let errors = match Document::open(file, &self.document.options()) {
                Ok(mut document) => {
                    let moment = document.clock(None).at(0);
                    engine.check(&mut document, &moment)
                }
                Err(error) => vec![error],
            };
            errors.iter().for_each(report::diagnostic);
            failed += usize::from(!errors.is_empty());
        }
        match failed {
            0 => Ok(()),
            _ => Err(Diagnostic::error(format!("{failed} of {} files failed the check", self.files.len()))),
        }
    }
}
