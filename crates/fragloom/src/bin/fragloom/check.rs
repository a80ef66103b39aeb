//! `fragloom check`.

use std::path::{Path, PathBuf};
use std::sync::mpsc;

use clap::{Args, ValueEnum};
use fragloom::{Diagnostic, Dialect, Engine, Files, Message, Result, Severity};
use serde::Serialize;
use serde_json::json;
use walkdir::WalkDir;

use crate::arguments::{DocumentArguments, EngineArguments, RecordArguments};
use crate::report;

#[derive(Args)]
pub struct Check {
    /// Scenes, shaders, and folders of them
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// How errors and warnings are printed
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    #[command(flatten)]
    document: DocumentArguments,
    #[command(flatten)]
    records: RecordArguments,
    #[command(flatten)]
    engine: EngineArguments,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// Each with its source underlined, on standard error
    Text,
    /// A line for each, as compilers print them, on standard output
    Short,
    /// An array of them all, on standard output
    Json,
}

/// An element of the JSON output.
#[derive(Serialize)]
struct Finding<'a> {
    checked: String,
    #[serde(flatten)]
    diagnostic: &'a Diagnostic,
}

struct Checked {
    path: PathBuf,
    real_path: PathBuf,
    /// Whether it was found in a folder, and not asked for by name.
    was_found: bool,
    diagnostics: Vec<Diagnostic>,
    read: Vec<PathBuf>,
}

impl Checked {
    fn reads(&self, other: &Self) -> bool {
        self.read.contains(&other.real_path)
    }
}

impl Check {
    pub fn execute(&self) -> Result<()> {
        let mut engine = match self.engine.engine() {
            Err(_) if self.engine.options().device.is_none() => Engine::without_device(),
            opened => opened?,
        };
        let (warn, warnings) = mpsc::channel();
        engine.on_message(move |message| {
            if let Message::Warning(warning) = message {
                warn.send(warning.clone()).ok();
            }
        });
        let (mut checked, mut libraries) = (Vec::new(), Vec::new());
        for given in &self.paths {
            for path in if given.is_dir() { files_under(given)? } else { vec![given.clone()] } {
                if given.is_dir() && Dialect::is_library(&Files::default(), &path) {
                    libraries.push(path.canonicalize().unwrap_or_default());
                    continue;
                }
                engine.reset();
                let options = fragloom::Options { writable: self.records.writable.clone(), ..self.document.options() };
                let errors = engine.check_file(&path, &options);
                checked.push(Checked {
                    real_path: path.canonicalize().unwrap_or_default(),
                    was_found: given.is_dir(),
                    diagnostics: warnings.try_iter().chain(errors).collect(),
                    read: options.files.found().iter().filter_map(|part| part.canonicalize().ok()).collect(),
                    path,
                });
            }
        }
        // An include or a template need not compile alone: it has been checked where it is used.
        // Files that read each other are a mistake, which must not hide itself.
        let is_part = |file: &Checked| checked.iter().any(|other| other.reads(file) && !file.reads(other));
        // A Lisp file's classes are not checked by being read.
        let is_lisp = |file: &Checked| file.path.extension().is_some_and(|own| own.eq_ignore_ascii_case("lisp"));
        let checked: Vec<_> =
            checked.iter().filter(|file| !file.was_found || is_lisp(file) || !is_part(file)).collect();
        libraries
            .retain(|library| !checked.iter().any(|file| file.real_path == *library || file.read.contains(library)));

        let mut all =
            checked.iter().flat_map(|file| file.diagnostics.iter().map(|diagnostic| (&file.path, diagnostic)));
        match self.format {
            Format::Text => all.for_each(|(path, diagnostic)| report::diagnostic(&naming(path, diagnostic))),
            Format::Short => {
                all.try_for_each(|(path, diagnostic)| {
                    report::output(diagnostic.one_line(Some(&path.to_string_lossy())))
                })?;
            }
            Format::Json => {
                let findings =
                    all.map(|(path, diagnostic)| Finding { checked: path.display().to_string(), diagnostic });
                report::output(json!(Vec::from_iter(findings)))?;
            }
        }
        let has_error =
            |file: &&&Checked| file.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error);
        match (checked.iter().filter(has_error).count(), checked.len()) {
            (_, 0) if libraries.is_empty() => Err(Diagnostic::error("there is no scene or shader to check")),
            (0, all) if matches!(self.format, Format::Text) && self.paths.iter().any(|path| path.is_dir()) => {
                report::output(summary(all, libraries.len()))
            }
            (0, _) => Ok(()),
            (failed, all) => Err(Diagnostic::error(format!("{failed} of {all} files failed the check"))),
        }
    }
}

fn summary(checked: usize, libraries: usize) -> String {
    let files = |count: usize| if count == 1 { "file" } else { "files" };
    let summary = format!("checked {checked} {}, and found no errors", files(checked));
    if libraries == 0 {
        summary
    } else {
        format!("{summary}; left out {libraries} library {} that nothing runs", files(libraries))
    }
}

/// The scenes and shaders beneath a folder, outside hidden folders.
fn files_under(folder: &Path) -> Result<Vec<PathBuf>> {
    let is_shown =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.');
    let entries: Vec<_> = WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_shown)
        .collect::<Result<_, _>>()
        .map_err(|cause| Diagnostic::error(format!("cannot list {}: {cause}", folder.display())))?;
    Ok(entries
        .into_iter()
        .map(walkdir::DirEntry::into_path)
        .filter(|path| path.is_file() && Dialect::finds_shader_in(&Files::default(), path))
        .collect())
}

/// Among many files, an error with no place of its own must still say which one it is about.
fn naming(path: &Path, diagnostic: &Diagnostic) -> Diagnostic {
    let name = path.to_string_lossy();
    let is_named = diagnostic.location().is_some() || diagnostic.message.contains(&*name);
    if is_named { diagnostic.clone() } else { diagnostic.clone().hint(format!("this is in {name}")) }
}
