//! `fragloom import` and `fragloom export`.

use std::path::PathBuf;

use clap::Args;
use fragloom::{Files, Overwrite, Project, Result};

use crate::report;

#[derive(Args)]
pub struct Import {
    /// A Shadertoy project as JSON
    file: PathBuf,
    /// The folder for its GLSL files and its manifest
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Pick one of several shaders in the file, by name, id or number from 1
    #[arg(long, value_name = "NAME")]
    shader: Option<String>,
    /// Replace files that hold something else
    #[arg(long)]
    force: bool,
}

#[derive(Args)]
pub struct Export {
    /// A project's manifest, or its folder
    project: PathBuf,
    /// The JSON file to write [default: standard output]
    #[arg(group = "destination")]
    file: Option<PathBuf>,
    /// Another way to give FILE
    #[arg(short, long, value_name = "FILE", group = "destination")]
    output: Option<PathBuf>,
    /// Replace files that hold something else
    #[arg(long)]
    force: bool,
}

impl Import {
    pub fn execute(&self) -> Result<()> {
        let files = Files::default();
        let project = Project::load(&files, &self.file, self.shader.as_deref())?;
        project.import(&files, &self.folder, overwrite(self.force)).map(|paths| list(&paths))
    }
}

impl Export {
    pub fn execute(&self) -> Result<()> {
        let files = Files::default();
        let project = Project::load(&files, &self.project, None)?;
        project.export_warnings().iter().for_each(report::diagnostic);
        match self.file.as_ref().or(self.output.as_ref()) {
            Some(path) => project.export(&files, path, overwrite(self.force)).map(|paths| list(&paths)),
            None => report::output(project.to_json().trim_end()),
        }
    }
}

fn overwrite(force: bool) -> Overwrite {
    if force { Overwrite::Allow } else { Overwrite::Refuse }
}

fn list(paths: &[PathBuf]) {
    paths.iter().for_each(|path| report::note(format_args!("wrote {}", path.display())));
}
