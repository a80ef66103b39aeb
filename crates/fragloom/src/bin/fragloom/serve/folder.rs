//! The served folder, as the page may see and change it.

use std::collections::VecDeque;
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use fragloom::{Diagnostic, Files, Overwrite, PendingFile, Project, Result, Source};

const MAX_LISTED: usize = 20_000;
const MAX_TEXT_BYTES: u64 = 2 << 20;
const UNLISTED: [&str; 2] = ["node_modules", "target"];
const UPLOADS: &str = "uploads";
const MANIFEST: &str = "shadertoy.toml";

pub struct Folder {
    root: PathBuf,
    writing: Mutex<()>,
}

impl Folder {
    /// The folder that `path` is or is in, and the file to open first.
    pub fn around(path: &Path) -> Result<(Self, Option<String>)> {
        let real = path.canonicalize();
        let real = real.map_err(|cause| Diagnostic::error(format!("cannot serve {}: {cause}", path.display())))?;
        let (root, first) = match (real.parent(), real.file_name()) {
            (Some(parent), Some(name)) if !real.is_dir() => (parent, Some(name.to_string_lossy().into_owned())),
            _ => (&*real, (Project::is_at(&real) && real.join(MANIFEST).exists()).then(|| MANIFEST.to_owned())),
        };
        Ok((Self { root: root.to_owned(), writing: Mutex::default() }, first))
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// To be held between a look at a file and the write that depends on it.
    pub fn hold(&self) -> MutexGuard<'_, ()> {
        self.writing.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The names of its files, nearest the top first. Hidden files and linked folders are left out.
    pub fn list(&self) -> Vec<String> {
        let (mut names, mut open, mut room) = (Vec::new(), VecDeque::from([String::new()]), MAX_LISTED);
        while let Some(prefix) = open.pop_front() {
            for entry in self.root.join(&prefix).read_dir().into_iter().flatten().flatten().take(room) {
                room -= 1;
                let (Ok(name), Ok(kind)) = (entry.file_name().into_string(), entry.file_type()) else { continue };
                let whole = format!("{prefix}{name}");
                match kind.is_dir() {
                    _ if name.starts_with('.') || UNLISTED.contains(&&*name) => {}
                    true => open.push_back(whole + "/"),
                    false if kind.is_file() || self.resolve(&whole).is_ok_and(|path| path.is_file()) => {
                        names.push(whole)
                    }
                    false => {}
                }
            }
        }
        names
    }

    /// A file's text as the engine reads it. None if it is missing.
    pub fn read(&self, name: &str) -> Result<Option<String>> {
        Ok(self.bytes(name)?.as_deref().map(text_of))
    }

    /// Keeps a file under a name that no other has, and gives that name. `within` is empty, or ends with `/`.
    pub fn upload(&self, within: &str, name: &str, contents: &[u8]) -> Result<String> {
        let _writing = self.hold();
        let name = name.rsplit(['/', '\\']).next().unwrap_or(name).trim_start_matches('.');
        let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
        let mut name = format!("{within}{UPLOADS}/{name}");
        for number in 2.. {
            let path = self.resolve(&name)?;
            if !path.exists() {
                PendingFile::write(&path, contents)?;
            } else if !path.is_file() || self.files()?.bytes(&path)? != contents {
                name = format!("{within}{UPLOADS}/{stem}-{number}{extension}");
                continue;
            }
            break;
        }
        Ok(name)
    }

    /// Gives each tab of a Shadertoy project's JSON a file, in a new folder beside it. Gives the manifest's name.
    pub fn import(&self, name: &str, shader: Option<&str>, json: Vec<u8>) -> Result<String> {
        let _writing = self.hold();
        let path = self.resolve(name)?;
        let files = self.files()?.with_file(&path, json);
        let project = Project::load(&files, &path, shader)?;
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        let mut names = [stem.to_owned()].into_iter().chain((2..).map(|number| format!("{stem}-{number}")));
        let is_free = |name: &String| self.root.join(name).symlink_metadata().is_err();
        let folder = names.find(is_free).expect("there are names without end");
        project.import(&files, &self.resolve(&folder)?, Overwrite::Refuse)?;
        Ok(format!("{folder}/{MANIFEST}"))
    }

    /// The real path of a file that need not exist yet, if that is beneath the folder.
    pub fn resolve(&self, name: &str) -> Result<PathBuf> {
        let outside = || Diagnostic::error(format!("cannot use {name}: it is outside the served folder"));
        let mut path = self.root.clone();
        for part in Path::new(name).components() {
            let Component::Normal(part) = part else { return Err(outside()) };
            path.push(part);
            if path.is_symlink() {
                path = path.canonicalize().ok().filter(|real| real.starts_with(&self.root)).ok_or_else(outside)?;
            }
        }
        Ok(path)
    }

    pub fn files(&self) -> Result<Files> {
        Files::default().confined_to(&self.root)
    }

    pub fn bytes(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let path = self.resolve(name)?;
        let fault = match path.metadata() {
            Err(_) => return Ok(None),
            Ok(found) if !found.is_file() => "it is not an ordinary file".to_owned(),
            Ok(found) if found.len() <= MAX_TEXT_BYTES => return self.files()?.bytes(&path).map(Some),
            Ok(_) => format!("it is larger than the editor's limit of {} MiB", MAX_TEXT_BYTES >> 20),
        };
        Err(Diagnostic::error(format!("cannot edit {name}: {fault}")))
    }
}

pub fn text_of(bytes: &[u8]) -> String {
    Source::from_file(Path::new(""), bytes).text.clone()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_upload_replaces_nothing_and_stays_in_its_folder() {
        let scratch = tempfile::tempdir().unwrap();
        let (folder, _) = Folder::around(scratch.path()).unwrap();
        let names = [b"1", b"2", b"1"].map(|contents| folder.upload("", "../../a.png", contents).unwrap());
        assert_eq!(names, ["uploads/a.png", "uploads/a-2.png", "uploads/a.png"]);
    }
}
