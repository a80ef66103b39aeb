//! Puts questions to the library's [`Editor`] in a child process, so that no file can hang or crash the one who asks.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use fragloom::editor::Editor;
use fragloom::live::{Lost, Worker, serve_jobs};
use fragloom::{Files, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::arguments::LibraryArguments;
use crate::run::this_program;

/// The texts of the open files, saved or not.
pub type Texts = BTreeMap<PathBuf, String>;

/// Each is answered by the [`Editor`]'s method of that name.
#[derive(Serialize, Deserialize)]
pub enum Question {
    Diagnostics,
    Hover(usize),
    Completions(usize),
    Definition(usize),
}

pub struct Adviser {
    /// The folder that paths start from, and that nothing outside of is read.
    root: Option<PathBuf>,
    libraries: LibraryArguments,
    time_limit: Duration,
    child: Option<Worker>,
}

impl Adviser {
    pub fn new(root: Option<PathBuf>, libraries: LibraryArguments, time_limit: Duration) -> Self {
        Self { root, libraries, time_limit, child: None }
    }

    pub fn ask<Answer: DeserializeOwned>(
        &mut self,
        texts: &Texts,
        path: &Path,
        question: Question,
        is_cancelled: impl FnMut() -> bool,
    ) -> Result<Answer, Lost> {
        let (mut child, limit) = (self.child.take().map_or_else(|| self.start_child(), Ok)?, self.time_limit);
        let outcome = child.ask(&(texts, path, question), limit, is_cancelled, |()| limit)?;
        self.child = Some(child);
        outcome.map(|(answer, _)| answer).map_err(|error| Lost::Broken(error.message))
    }

    fn start_child(&self) -> Result<Worker, Lost> {
        let mut command = Command::new(this_program().map_err(|error| Lost::Broken(error.message))?);
        command.args(["lsp", "--adviser"]);
        self.libraries.hand_to(&mut command);
        if let Some(root) = &self.root {
            command.current_dir(root);
        }
        Worker::start(command, &self.root.is_some())
    }
}

/// The life of the child.
pub fn run(libraries: &LibraryArguments) -> Result<()> {
    let files = Files::default().with_libraries(libraries.libraries());
    let set_up = |is_confined| if is_confined { files.confined_to(Path::new(".")) } else { Ok(files) };
    serve_jobs(set_up, |disk, (texts, path, question): (Texts, PathBuf, Question)| {
        let open = texts.keys().cloned().collect();
        let editor =
            Editor::new(texts.into_iter().fold(disk.afresh(), |files, (path, text)| files.with_file(path, text)), open);
        let answer = match question {
            Question::Diagnostics => json!(editor.diagnostics(&path)),
            Question::Hover(offset) => json!(editor.hover(&path, offset)),
            Question::Completions(offset) => json!(editor.completions(&path, offset)),
            Question::Definition(offset) => json!(editor.definition(&path, offset)),
        };
        Ok((answer, Vec::new()))
    })
}
