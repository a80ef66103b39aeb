//! The one door through which scenes and shaders reach the file system.

use std::any::{Any, TypeId};
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Diagnostic, Result, Seen, Source};

/// The largest text file that is read.
const MAX_SOURCE_BYTES: u64 = 16 << 20;
/// The largest file that is read whole. Video is streamed and has no limit.
const MAX_FILE_BYTES: u64 = 2 << 30;

/// Reads files, and remembers which, so that a live run knows what to watch.
///
/// Clones share their memory. What is read is taken to stay the same: to see changes, load again with a new `Files`.
#[derive(Clone, Default)]
pub struct Files {
    root: Option<PathBuf>,
    overlay: Arc<FxHashMap<PathBuf, Vec<u8>>>,
    hidden: Arc<FxHashSet<PathBuf>>,
    stand_ins: Option<StandIns>,
    libraries: Arc<Libraries>,
    memory: Arc<Mutex<Memory>>,
}

/// What every shader has, besides its own folder.
#[derive(Clone, Debug, Default)]
pub struct Libraries {
    /// Where `#include` looks, in order.
    pub folders: Vec<PathBuf>,
    /// Each as it would follow `#define`.
    pub macros: Vec<String>,
}

/// Gives the contents of some of the files that are missing.
type StandIns = fn(&Path) -> Option<Vec<u8>>;

type Find = fn(&Files, &Path) -> Result<PathBuf>;

#[derive(Default)]
struct Memory {
    sources: FxHashMap<PathBuf, Arc<Source>>,
    seen: Vec<Seen>,
    /// Each path's place in `seen`.
    places: FxHashMap<PathBuf, usize>,
    decoded: FxHashMap<(PathBuf, TypeId), Box<dyn Any + Send>>,
    /// The real paths of those that were found.
    found: FxHashSet<PathBuf>,
}

impl Files {
    /// Refuses every path that is not beneath `root` once symbolic links are resolved.
    pub fn confined_to(self, root: &Path) -> Result<Self> {
        Ok(Self { root: Some(root.canonicalize().map_err(|cause| unreadable(root, cause))?), ..self })
    }

    /// Gives `contents` for `path`, whatever is on disk.
    pub fn with_file(mut self, path: impl Into<PathBuf>, contents: impl Into<Vec<u8>>) -> Self {
        Arc::make_mut(&mut self.overlay).insert(tidy(&path.into()), contents.into());
        self
    }

    /// Takes `path` to be missing from the disk.
    pub fn without_file(mut self, path: &Path) -> Self {
        Arc::make_mut(&mut self.hidden).insert(tidy(path));
        self
    }

    pub fn with_stand_ins(self, stand_ins: StandIns) -> Self {
        Self { stand_ins: Some(stand_ins), ..self }
    }

    /// Adds to those that it has.
    pub fn with_libraries(mut self, Libraries { folders, macros }: Libraries) -> Self {
        let own = Arc::make_mut(&mut self.libraries);
        own.folders.extend(folders);
        own.macros.extend(macros);
        self
    }

    pub fn libraries(&self) -> &Libraries {
        &self.libraries
    }

    /// What an `#include` in a file of `folder` names. It is looked for there, and in each library, where the name may
    /// start with that of the library's own folder. A library can be read from outside the root.
    pub fn included(&self, folder: &Path, name: &Path, libraries_first: bool) -> Result<Arc<Source>> {
        let (beside, folders) = (folder.join(name), &self.libraries.folders);
        let within = |library: &PathBuf| Some(library.join(name.strip_prefix(library.file_name()?).ok()?));
        let mut paths = Vec::from_iter(folders.iter().flat_map(|own| [Some(own.join(name)), within(own)]).flatten());
        paths.insert(if libraries_first { paths.len() } else { 0 }, beside.clone());
        let rooted: Vec<_> = folders.iter().filter_map(|library| self.clone().confined_to(library).ok()).collect();
        let read =
            |path: &PathBuf| Some([self].into_iter().chain(&rooted).find(|files| files.exists(path))?.source(path));
        paths.iter().find_map(read).unwrap_or_else(|| {
            let searched = Vec::from_iter(folders.iter().map(|folder| folder.display().to_string())).join(", ");
            self.source(&beside).map_err(|error| match folders.is_empty() {
                true => error.hint("if it is part of a library, give that folder with `-I`"),
                false => error.hint(format!("it is not in {searched} either")),
            })
        })
    }

    /// The same root and given contents, with no memory of what has been read.
    pub fn afresh(&self) -> Self {
        Self { memory: Arc::default(), ..self.clone() }
    }

    /// A text file. Asking again gives the same `Arc`.
    pub fn source(&self, path: &Path) -> Result<Arc<Source>> {
        self.source_found_by(path, Self::locate)
    }

    /// As [`Self::source`], for the file that the user starts from, which may be standard input or another stream that
    /// the shell has opened. What it gave is there for [`Self::source`] afterwards.
    pub fn entry(&self, path: &Path) -> Result<Arc<Source>> {
        let is_stream = path == Path::new("/dev/stdin") || path.starts_with("/dev/fd");
        self.source_found_by(path, if is_stream { Self::find } else { Self::locate })
    }

    fn source_found_by(&self, path: &Path, find: Find) -> Result<Arc<Source>> {
        if let Some(source) = self.memory().sources.get(path) {
            return Ok(Arc::clone(source));
        }
        let source = Source::from_file(path, &self.read_at_most(path, MAX_SOURCE_BYTES, find)?);
        self.memory().sources.insert(path.to_owned(), Arc::clone(&source));
        Ok(source)
    }

    /// A binary file. It is not kept: callers keep what they decode from it.
    pub fn bytes(&self, path: &Path) -> Result<Vec<u8>> {
        self.read_at_most(path, MAX_FILE_BYTES, Self::locate)
    }

    /// The absolute path of an existing file that another program, such as ffmpeg, is to read. Pipes and devices are
    /// refused, as opening or reading one can wait for ever.
    pub fn locate(&self, path: &Path) -> Result<PathBuf> {
        let real = self.find(path)?;
        if real.metadata().is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir()) {
            return Err(unreadable(path, "it is a pipe, a socket or a device, not a file"));
        }
        Ok(real)
    }

    fn find(&self, path: &Path) -> Result<PathBuf> {
        self.stamp(path);
        let real = self.permitted(path)?;
        self.memory().found.insert(real.clone());
        Ok(real)
    }

    /// Whether the file at `path` has been asked for, under any name.
    pub fn has_read(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|real| self.memory().found.contains(&real))
    }

    /// The real path of every file that has been asked for and exists.
    pub fn found(&self) -> Vec<PathBuf> {
        self.memory().found.iter().cloned().collect()
    }

    pub fn exists(&self, path: &Path) -> bool {
        self.overlay.contains_key(&tidy(path)) || self.find(path).is_ok() || self.stand_in(path).is_some()
    }

    /// The paths that match a shell pattern beneath `folder`, sorted.
    pub fn glob(&self, folder: &Path, pattern: &str) -> Result<Vec<PathBuf>> {
        let whole = Path::new(&glob::Pattern::escape(&folder.to_string_lossy())).join(pattern);
        let matches = crate::pattern::matches(&whole)?;
        self.note(&whole, || Seen::pattern(&whole, &matches));
        Ok(matches.into_iter().filter(|path| self.permitted(path).is_ok()).collect())
    }

    /// Everything that has been asked for, missing files too, in that order.
    pub fn seen(&self) -> Vec<Seen> {
        self.seen_after(0)
    }

    /// The same without the first `count`.
    pub fn seen_after(&self, count: usize) -> Vec<Seen> {
        self.memory().seen.iter().skip(count).cloned().collect()
    }

    /// A file's [`Seen::stamp`] when it was first asked for. With the path, it is a key for what is decoded from it.
    pub fn stamp(&self, path: &Path) -> Option<u64> {
        self.note(path, || Seen::file(path))
    }

    /// Every text file that has been read.
    pub fn sources(&self) -> Vec<Arc<Source>> {
        self.memory().sources.values().cloned().collect()
    }

    /// Leaves what another thread has decoded from a file, so that the thread that draws need not.
    pub fn leave_decoded(&self, path: &Path, decoded: impl Any + Send) {
        self.memory().decoded.insert((path.to_owned(), decoded.type_id()), Box::new(decoded));
    }

    /// What was left for this path, or failing that, the result of `decode`.
    pub fn take_decoded<T: Any>(&self, path: &Path, decode: impl FnOnce() -> Result<T>) -> Result<T> {
        let left = self.memory().decoded.remove(&(path.to_owned(), TypeId::of::<T>()));
        left.and_then(|left| left.downcast().ok()).map_or_else(decode, |left| Ok(*left))
    }

    fn note(&self, path: &Path, look: impl FnOnce() -> Seen) -> Option<u64> {
        let Memory { seen, places, .. } = &mut *self.memory();
        if let Some(&place) = places.get(path) {
            return seen[place].stamp;
        }
        places.insert(path.to_owned(), seen.len());
        seen.push(look());
        seen[seen.len() - 1].stamp
    }

    fn stand_in(&self, path: &Path) -> Option<Vec<u8>> {
        self.stand_ins.filter(|_| !path.exists())?(path)
    }

    fn permitted(&self, path: &Path) -> Result<PathBuf> {
        if !self.hidden.is_empty() && self.hidden.contains(&tidy(path)) {
            return Err(unreadable(path, "it has been removed"));
        }
        let real = path.canonicalize().map_err(|cause| unreadable(path, cause))?;
        match &self.root {
            Some(root) if !real.starts_with(root) => Err(unreadable(path, format!("it is outside {}", root.display()))),
            _ => Ok(real),
        }
    }

    fn read_at_most(&self, path: &Path, limit: u64, find: Find) -> Result<Vec<u8>> {
        if let Some(contents) = self.overlay.get(&tidy(path)) {
            return Ok(contents.clone());
        }
        let too_large = || unreadable(path, format!("it is larger than the limit of {} MiB", limit >> 20));
        let file = match find(self, path) {
            Ok(real) => std::fs::File::open(real).map_err(|cause| unreadable(path, cause))?,
            Err(error) => return self.stand_in(path).ok_or(error),
        };
        if file.metadata().is_ok_and(|metadata| metadata.len() > limit) {
            return Err(too_large());
        }
        // A stream has no length to check beforehand.
        let mut contents = Vec::new();
        file.take(limit + 1).read_to_end(&mut contents).map_err(|cause| unreadable(path, cause))?;
        if contents.len() as u64 > limit { Err(too_large()) } else { Ok(contents) }
    }

    fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A path without `.`, and without each `..` that follows a name. The disk is not consulted.
pub fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if tidied.file_name().is_some() => drop(tidied.pop()),
            _ => tidied.push(part),
        }
    }
    tidied
}

fn unreadable(path: &Path, cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("cannot read {}: {cause}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_loses_its_byte_order_mark_and_carriage_returns() {
        let files = Files::default().with_file("a.glsl", b"\xef\xbb\xbfone\r\n// \xe9\r\n".to_vec());
        assert_eq!(files.source(Path::new("a.glsl")).unwrap().text, "one\n// \u{fffd}\n");
    }

    #[test]
    fn only_an_include_reaches_a_library_outside_the_root_and_it_cannot_leave_that() {
        let top = tempfile::tempdir().unwrap();
        let [root, library] = ["root", "library"].map(|name| top.path().join(name));
        [&root, &library].into_iter().for_each(|folder| std::fs::create_dir(folder).unwrap());
        ["library/a", "library/b", "secret"]
            .into_iter()
            .for_each(|name| std::fs::write(top.path().join(name), name).unwrap());
        let libraries = Libraries { folders: vec![library.clone()], macros: Vec::new() };
        let files = Files::default().confined_to(&root).unwrap().with_libraries(libraries);
        assert_eq!(files.included(&root, Path::new("a"), false).unwrap().text, "library/a");
        assert!(files.source(&library.join("b")).is_err());
        assert!([&root, &library].iter().all(|folder| files.included(folder, Path::new("../secret"), true).is_err()));
    }

    #[test]
    fn given_contents_are_found_by_any_spelling_of_their_path() {
        let files = Files::default().with_file("lib/a.glsl", "one");
        assert_eq!(files.bytes(Path::new("./src/../lib/a.glsl")).unwrap(), b"one");
        assert!(files.bytes(Path::new("../../lib/a.glsl")).is_err());
    }

    #[test]
    fn a_missing_file_is_named_and_remembered() {
        let files = Files::default();
        let error = files.source(Path::new("missing.fl")).unwrap_err();
        assert!(error.message.starts_with("cannot read missing.fl"));
        assert_eq!(files.seen(), [Seen { path: "missing.fl".into(), is_pattern: false, stamp: None }]);
    }

    #[test]
    #[cfg(unix)]
    fn pipes_and_devices_are_refused_unopened() {
        let (folder, files) = (tempfile::tempdir().unwrap(), Files::default());
        let (pipe, link) = (folder.path().join("pipe"), folder.path().join("link"));
        assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
        std::os::unix::fs::symlink(&pipe, &link).unwrap();
        for path in [&pipe, &link, Path::new("/dev/null")] {
            let expected = format!("cannot read {}: it is a pipe, a socket or a device, not a file", path.display());
            for error in
                [files.source(path).err(), files.entry(path).err(), files.bytes(path).err(), files.locate(path).err()]
            {
                assert_eq!(error.unwrap().message, expected);
            }
        }
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn only_the_entry_may_be_a_stream_that_is_already_open() {
        use std::os::fd::AsRawFd;
        let (stream, files) = (std::fs::File::open("/dev/null").unwrap(), Files::default());
        let path = PathBuf::from(format!("/dev/fd/{}", stream.as_raw_fd()));
        assert!(files.source(&path).is_err());
        assert!(Arc::ptr_eq(&files.entry(&path).unwrap(), &files.source(&path).unwrap()));
    }

    #[test]
    #[cfg(unix)]
    fn a_link_does_not_lead_out_of_the_root() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().join("root");
        std::fs::create_dir(&root).unwrap();
        std::fs::write(folder.path().join("secret"), "x").unwrap();
        std::os::unix::fs::symlink("../secret", root.join("link")).unwrap();
        let files = Files::default().confined_to(&root).unwrap();
        assert!(files.bytes(&root.join("link")).unwrap_err().message.contains("outside"));
        assert!(files.glob(&root, "*").unwrap().is_empty());
    }
}
