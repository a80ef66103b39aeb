//! Which file to run in order to learn about another: itself, its project, or one that reads it.

use std::path::{Path, PathBuf};

use fragloom_base::{Files, tidy};
use fragloom_dialects::shadertoy::project::MANIFEST;
use fragloom_dialects::trial::{is_lisp, most_specific_classes};
use fragloom_dialects::{Dialect, shaders_in_lua};
use fragloom_nodes::Frame;

use super::{Editor, is_file};
use crate::{Document, Engine, Options, Project};

/// A file's own folder and those above it, in which readers are looked for.
const FOLDERS_SEARCHED: usize = 3;
const MAX_FILES_SEARCHED: usize = 1000;
/// The most files that are run in the hope that they read a file.
const MAX_READERS: usize = 8;
const MAX_OPENINGS: usize = 64;

impl Editor {
    fn folders_near(path: &Path) -> impl Iterator<Item = &Path> {
        path.ancestors().skip(1).take(FOLDERS_SEARCHED)
    }

    /// The manifest of the Shadertoy project that has the file as a tab.
    pub(super) fn project_of(&self, path: &Path) -> Option<PathBuf> {
        Self::folders_near(path).map(|folder| folder.join(MANIFEST)).find(|manifest| {
            let files = self.files.afresh();
            // Whether or not the rest of the project is sound.
            Project::load(&files, manifest, None).ok();
            manifest != path && has_read(&files, path)
        })
    }

    /// The files that may read this one, as they hold its name or that of another that does. The outermost are first.
    pub(super) fn readers_of(&self, path: &Path) -> Vec<PathBuf> {
        let files = self.files.afresh();
        let nearby = Self::folders_near(path).flat_map(|folder| files.glob(folder, "*").unwrap_or_default());
        let nearby = nearby.filter(|other| Dialect::finds_shader_in(&files, other)).take(MAX_FILES_SEARCHED);
        let others: Vec<_> = self.open.iter().cloned().chain(nearby).map(|other| tidy(&other)).collect();
        let (mut found, mut next) = (vec![tidy(path)], 0);
        while let Some(name) = found.get(next).and_then(|read| read.file_name()) {
            let name = name.to_string_lossy().into_owned();
            for other in &others {
                let is_wanted = found.len() <= MAX_READERS && !found.contains(other);
                if is_wanted && files.source(other).is_ok_and(|source| source.text.contains(&name)) {
                    found.push(other.clone());
                }
            }
            next += 1;
        }
        found.into_iter().skip(1).rev().collect()
    }

    /// The options to open a file with, once for each shader or class that it has. They share a new [`Files`].
    pub(super) fn openings(&self, entry: &Path) -> (Files, Vec<Options>) {
        let options = Options { files: self.files.afresh(), ..Options::default() };
        let Ok(text) = options.files.source(entry).map(|source| source.whole()) else { return Default::default() };
        let shaders = (1..=shaders_in_lua(&text)).map(|it| Options { shader: Some(it.to_string()), ..options.clone() });
        let classes = is_lisp(&text)
            .then(|| most_specific_classes(&text, &options.classes, &options.files).ok())
            .into_iter()
            .flatten()
            .flatten();
        let classes = classes.map(|class| Options { class: Some(class), ..options.clone() });
        let picked: Vec<_> = shaders.chain(classes).take(MAX_OPENINGS).collect();
        (options.files.clone(), if picked.is_empty() { vec![options] } else { picked })
    }
}

/// With its syntax trees, and whatever nodes could be built.
pub fn first_frame(entry: &Path, options: &Options) -> Option<Frame> {
    let mut document = Document::open(entry, options).ok()?;
    document.keeps_trees = true;
    let moment = document.clock(None).at(0);
    Engine::without_device().build_with_errors(&mut document, &moment, true).ok()
}

pub fn has_read(files: &Files, path: &Path) -> bool {
    files.sources().iter().any(|source| is_file(source, path))
}
