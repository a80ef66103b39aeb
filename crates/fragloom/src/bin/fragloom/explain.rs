//! `fragloom explain`.

use std::path::PathBuf;

use clap::Args;
use fragloom::{Document, Result};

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
        let mut document = Document::open(&self.file, &self.document.options())?;
        let moment = document.clock(None).at(0);
        report::output(self.engine.engine()?.explain(&mut document, &moment)?)
    }
}
