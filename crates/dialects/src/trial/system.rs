//! Reads a whole game or library as one set of classes: an ASDF system, or a folder.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use fragloom_base::{Diagnostic, Files, Location, Result, tidy};

use super::Classes;
use super::forms::option;
use super::lisp::{self, Form};

/// A file's own folder and those above it, in which its system is looked for.
const FOLDERS_SEARCHED: usize = 4;

impl Classes {
    /// Reads a `.lisp` file, the files of a `.asd`, or a folder: its own `.asd` files, or else all the Lisp beneath it.
    pub fn read_path(&mut self, path: &Path, files: &Files) -> Result<()> {
        let is_system = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("asd"));
        if !is_system && !path.is_dir() {
            return self.read_lisp(&files.source(path)?.whole());
        }
        let systems = if is_system { vec![path.to_owned()] } else { files.glob(path, "*.asd")? };
        let paths = match &systems[..] {
            [] => files.glob(path, "**/*.lisp")?,
            _ => systems.iter().map(|system| members(system, files)).collect::<Result<Vec<_>>>()?.concat(),
        };
        if paths.is_empty() {
            return Err(Diagnostic::error(format!("{} has no Lisp files", path.display())));
        }
        self.read_all(&paths, files);
        Ok(())
    }

    /// Reads a file after the others of its system, or if it has none, of its folder.
    pub(super) fn read_with_system(&mut self, file: &Location, files: &Files) -> Result<()> {
        if let Some(path) = &file.source.path {
            let companions = files.take_decoded(path, || Ok(Arc::new(companions(file, path, files))))?;
            self.fill_from(&companions);
            files.leave_decoded(path, companions);
        }
        self.read_lisp(file)
    }

    /// A mistake in one of them is reported when that file is opened, and must not keep the others from running.
    fn read_all(&mut self, paths: &[PathBuf], files: &Files) {
        for source in paths.iter().filter_map(|path| files.source(path).ok()) {
            self.read_lisp(&source.whole()).ok();
        }
    }
}

/// What the files of a file's system define, or if it has none, what its siblings add to it.
fn companions(file: &Location, path: &Path, files: &Files) -> Classes {
    let folder = tidy(path.parent().unwrap_or(path));
    let folders = std::iter::successors(Some(folder.clone()), |inner| Some(tidy(&inner.join(".."))));
    let systems = folders.take(FOLDERS_SEARCHED).flat_map(|folder| files.glob(&folder, "*.asd").unwrap_or_default());
    let real = files.locate(path).ok();
    let has_it = |paths: &Vec<PathBuf>| paths.iter().any(|member| real.is_some() && member.canonicalize().ok() == real);
    let (mut classes, mut alone) = <(Classes, Classes)>::default();
    if let Some(system) = systems.filter_map(|system| members(&system, files).ok()).find(has_it) {
        classes.read_all(&system, files);
    } else {
        // Nothing says that they are loaded together: a sibling may be another version of the same class.
        classes.read_all(&files.glob(&folder, "*.lisp").unwrap_or_default(), files);
        alone.read_lisp(file).ok();
        classes.yield_to(&alone);
    }
    classes
}

/// The files of each system that a `.asd` file defines, in its order.
fn members(system: &Path, files: &Files) -> Result<Vec<PathBuf>> {
    let (source, mut paths) = (files.source(system)?, Vec::new());
    for form in lisp::read(&source.whole())? {
        if let Some(("defsystem", [_, options @ ..])) = form.call() {
            add_components(
                options,
                &source.folder().join(option(options, ":pathname").and_then(Form::text).unwrap_or_default()),
                &mut paths,
            );
        }
    }
    Ok(paths)
}

fn add_components(options: &[Form], folder: &Path, paths: &mut Vec<PathBuf>) {
    for component in option(options, ":components").and_then(Form::list).unwrap_or_default() {
        let Some((kind, [name, options @ ..])) = component.call() else { continue };
        let name = option(options, ":pathname").unwrap_or(name);
        let name = name.text().or(name.symbol()).unwrap_or_default().trim_start_matches(':');
        match kind {
            _ if option(options, ":if-feature").is_some_and(|test| !lisp::has_feature(test)) => {}
            ":file" => paths.push(tidy(&folder.join(format!("{}.lisp", name.trim_end_matches(".lisp"))))),
            ":module" => add_components(options, &folder.join(name), paths),
            _ => {}
        }
    }
}
