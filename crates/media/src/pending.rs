//! Outputs that take their name only when they are whole.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::{fs, io};

use fragloom_base::{Diagnostic, Result};
use tempfile::TempPath;

/// A hidden file beside an output. Dropping it removes it, and leaves an earlier output as it was.
pub struct PendingFile {
    name: PathBuf,
    target: PathBuf,
    scratch: TempPath,
}

impl PendingFile {
    /// Makes missing folders too.
    pub fn create(path: &Path) -> Result<Self> {
        let create = || -> io::Result<Self> {
            // Writing through a link keeps the link.
            let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
            let earlier = fs::metadata(&target).ok();
            if earlier.as_ref().is_some_and(|earlier| !earlier.is_file()) {
                return Err(io::Error::other("it is not an ordinary file"));
            }
            let folder = target.parent().unwrap_or(&target);
            fs::create_dir_all(folder)?;
            let scratch = tempfile::Builder::new()
                .prefix(".fragloom-")
                .suffix(".part")
                .make_in(folder, |scratch| fs::File::create_new(scratch))?
                .into_temp_path();
            if let Some(earlier) = earlier {
                fs::set_permissions(&scratch, earlier.permissions())?;
            }
            Ok(Self { name: path.to_owned(), target, scratch })
        };
        create().map_err(|cause| unwritable(path, cause))
    }

    /// Writes a whole file in this way.
    pub fn write(path: &Path, contents: &[u8]) -> Result<()> {
        let pending = Self::create(path)?;
        fs::write(pending.scratch(), contents).map_err(|cause| unwritable(path, cause))?;
        pending.finish()
    }

    /// The absolute path to write to meanwhile.
    pub fn scratch(&self) -> &Path {
        &self.scratch
    }

    /// Changes the name that it is to have, within its folder.
    pub fn rename(&mut self, path: &Path) {
        if path != self.name {
            self.target.set_file_name(path.file_name().unwrap_or_default());
            self.name = path.to_owned();
        }
    }

    pub fn finish(self) -> Result<()> {
        self.scratch.persist(&self.target).map_err(|cause| unwritable(&self.name, cause.error))
    }
}

/// The error for an output that cannot be written.
pub fn unwritable(path: &Path, cause: impl Display) -> Diagnostic {
    Diagnostic::error(format!("cannot write {}: {cause}", path.display()))
}
