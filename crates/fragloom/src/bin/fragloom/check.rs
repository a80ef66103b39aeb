//! `fragloom check`.

use std::path::{Path, PathBuf};

use clap::Args;
use fragloom::{Diagnostic, Document, Engine, Options, Result, trial};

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
            let errors = errors_in(file, &self.document.options(), &mut engine).unwrap_or_else(|error| vec![error]);
            errors.iter().for_each(report::diagnostic);
            failed += usize::from(!errors.is_empty());
        }
        match failed {
            0 => Ok(()),
            _ => Err(Diagnostic::error(format!("{failed} of {} files failed the check", self.files.len()))),
        }
    }
}

fn errors_in(file: &Path, options: &Options, engine: &mut Engine) -> Result<Vec<Diagnostic>> {
    let classes = trial::effective_shaders(file, options)?;
    if classes.iter().any(|class| !class.is_lone_pass()) {
        return Ok(classes.iter().flat_map(|class| engine.check_class(class)).collect());
    }
    let mut document = Document::open(file, options)?;
    let moment = document.clock(None).at(0);
    Ok(engine.check(&mut document, &moment))
}
