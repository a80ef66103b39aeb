//! What the page wants drawn, as a document.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use fragloom::inside::shaders_in_lua;
use fragloom::{Diagnostic, Document, Files, Options, Project, Result, Seen, tidy};
use serde::{Deserialize, Serialize};

use super::tuning::{self, Found, Tuning};
use crate::serve::built_in;
use crate::serve::messages::Loaded;

/// That of a lone shader with no input. One with an input has its shape, and the same longer side.
const USUAL_SIZE: [u32; 2] = [640, 360];

/// Apart from `files`, these are options of `render`.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Sketch {
    pub entry: String,
    /// Texts that stand in for files of the folder, or that it does not have. None hides a file.
    pub files: BTreeMap<String, Option<String>>,
    inputs: Vec<String>,
    samplers: Vec<String>,
    size: Option<[u32; 2]>,
    shader: Option<String>,
    pub alpha: bool,
}

/// Those that the server was started with.
pub static LIBRARIES: OnceLock<fragloom::Libraries> = OnceLock::new();

/// The served folder, with the built-in pictures.
pub fn folder() -> Result<Files> {
    let files = Files::default().confined_to(Path::new("."))?.with_stand_ins(built_in::contents);
    Ok(files.with_libraries(LIBRARIES.get().cloned().unwrap_or_default()))
}

impl Sketch {
    pub fn files(&self) -> Result<Files> {
        Ok(self.files.iter().fold(folder()?, |files, (name, text)| match text {
            Some(text) => files.with_file(name, text.as_str()),
            None => files.without_file(name.as_ref()),
        }))
    }

    pub fn open(&self, files: &Files) -> Result<Document> {
        let (entry, options) = (Path::new(&self.entry), self.options(files));
        let size = match self.size {
            None if !Document::is_scene(entry) => Some(input_size(&options)?.map_or(USUAL_SIZE, shaped_like)),
            size => size,
        };
        Document::open(entry, &Options { size, ..options })
    }

    pub fn open_tuned(&self, tunings: &[Tuning]) -> Result<Document> {
        let files = self.files()?;
        let mut document = self.open(&files)?;
        tuning::apply(&mut document, Found::all(tunings, &files, &self.entry));
        Ok(document)
    }

    /// What came of opening it with these files.
    pub fn describe(&self, files: &Files, errors: Vec<Diagnostic>) -> Loaded {
        let is_named = |seen: &Seen| errors.iter().any(|error| error.message.contains(&*seen.path.to_string_lossy()));
        let is_missing = |seen: &Seen| !files.exists(&seen.path) && is_named(seen);
        let missing = names(files.seen().into_iter().filter(is_missing).map(|seen| seen.path));
        let shaders = match files.source(self.entry.as_ref()) {
            Ok(source) if self.entry.to_lowercase().ends_with(".json") => Project::names_in(&source).ok(),
            Ok(source) => Some(vec![String::new(); shaders_in_lua(&source.whole())]),
            Err(_) => None,
        };
        let input_size = input_size(&self.options(files)).ok().flatten();
        Loaded { errors, sources: sources(files), missing, shaders: shaders.unwrap_or_default(), input_size }
    }

    /// The files that have been read, but for its inputs and its [`Loaded::sources`].
    pub fn media(&self, files: &Files) -> Vec<String> {
        let is_there = |seen: &Seen| seen.path.is_file() || built_in::contents(&seen.path).is_some();
        let (read, sources) = (names(files.seen().into_iter().filter(is_there).map(|seen| seen.path)), sources(files));
        read.into_iter().filter(|name| !sources.contains(name) && !self.inputs.contains(name)).collect()
    }

    fn options(&self, files: &Files) -> Options {
        let (samplers, shader, alpha) = (self.samplers.clone(), self.shader.clone(), self.alpha);
        let inputs = self.inputs.iter().map(PathBuf::from).collect();
        Options { files: files.clone(), inputs, samplers, shader, alpha, ..Options::default() }
    }
}

fn sources(files: &Files) -> Vec<String> {
    let paths = files.sources().into_iter().filter_map(|source| source.whole_file()).map(PathBuf::from);
    names(paths.filter(|path| built_in::contents(path).is_none()))
}

/// Of those that are in the served folder, sorted.
fn names(paths: impl Iterator<Item = PathBuf>) -> Vec<String> {
    let inside = paths.map(|path| tidy(&path)).filter(|path| path.is_relative() && !path.starts_with(".."));
    let mut names = Vec::from_iter(inside.map(|path| path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")));
    names.sort();
    names.dedup();
    names
}

fn shaped_like(size: [u32; 2]) -> [u32; 2] {
    let scale = f64::from(USUAL_SIZE[0]) / f64::from(size[0].max(size[1]));
    // Video needs even sides.
    size.map(|side| ((f64::from(side) * scale / 2.0).round() as u32).max(1) * 2)
}

/// The latest is remembered, as finding it decodes a picture or starts ffprobe, and every edit asks.
fn input_size(options: &Options) -> Result<Option<[u32; 2]>> {
    thread_local!(static LATEST: RefCell<(Vec<Seen>, Option<[u32; 2]>)> = RefCell::default());
    let inputs = Vec::from_iter(options.inputs.iter().map(|input| Seen::file(input)));
    LATEST.with_borrow_mut(|latest| {
        if latest.0 != inputs {
            *latest = (inputs, options.input_size()?);
        }
        Ok(latest.1)
    })
}
