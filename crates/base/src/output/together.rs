//! Several files that belong together, such as a project's.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::{Naming, PendingFile, Place, unwritable};
use crate::Result;

/// Whether a file that holds something else may be replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overwrite {
    Refuse,
    Allow,
}

/// Contents by relative path.
pub type Contents = BTreeMap<PathBuf, Vec<u8>>;

/// Checks every file before it writes any.
pub fn write_together(folder: &Path, contents: &Contents, overwrite: Overwrite) -> Result<()> {
    let mut changed = Vec::new();
    for (relative, bytes) in contents {
        let path = folder.join(relative);
        let same_length = path.metadata().is_ok_and(|old| old.is_file() && old.len() == bytes.len() as u64);
        if same_length && fs::read(&path).is_ok_and(|old| old == *bytes) {
            continue;
        }
        let mut subfolders = relative.ancestors().skip(1).filter(|part| part.file_name().is_some());
        if let Some(link) = subfolders.find(|part| folder.join(part).is_symlink()) {
            return Err(unwritable(&path, format!("{} is a symbolic link", folder.join(link).display())));
        }
        if overwrite == Overwrite::Refuse && path.symlink_metadata().is_ok() {
            let error = unwritable(&path, "it exists, with other contents");
            return Err(error.hint("nothing was written; choose another place, or give --force to replace it"));
        }
        changed.push((path, bytes));
    }
    // A disk that fills up must not leave a part of a project, or cost an earlier one.
    let staged =
        changed.iter().map(|(path, bytes)| PendingFile::holding(Place::of_entry(path)?, Naming::Replace, bytes));
    let staged = staged.collect::<Result<Vec<_>>>()?;
    staged.iter().try_for_each(PendingFile::sync)?;
    staged.into_iter().try_for_each(|file| file.finish().map(drop))
}
