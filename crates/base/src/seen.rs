//! Files as they were when they were read, so that a change can be noticed.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::path_text;

/// A file or a pattern that was asked for, and what was there at the time.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seen {
    #[serde(with = "path_text")]
    pub path: PathBuf,
    /// Whether `path` is a shell pattern, which stands for the list of its matches.
    pub is_pattern: bool,
    /// It differs whenever the contents do. `None` for a file that is missing.
    pub stamp: Option<u64>,
}

/// The stamp of every empty file.
const EMPTY: u64 = 0;

impl Seen {
    pub fn file(path: &Path) -> Self {
        let stamp = std::fs::metadata(path).ok().map(|metadata| {
            // A file that is renamed over another, or copied with its date, can have the same length and time.
            #[cfg(unix)]
            let identity = {
                use std::os::unix::fs::MetadataExt;
                (metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
            };
            #[cfg(not(unix))]
            let identity = metadata.created().ok();
            if metadata.len() == 0 { EMPTY } else { hash((metadata.len(), metadata.modified().ok(), identity)) }
        });
        Self { path: path.to_owned(), is_pattern: false, stamp }
    }

    pub(crate) fn pattern(pattern: &Path, matches: &[PathBuf]) -> Self {
        Self { path: pattern.to_owned(), is_pattern: true, stamp: Some(hash(matches)) }
    }

    /// Whether it was missing or empty, as in the middle of a save.
    pub fn is_blank(&self) -> bool {
        self.stamp.is_none_or(|stamp| stamp == EMPTY)
    }

    /// What is there now.
    pub fn again(&self) -> Self {
        if !self.is_pattern {
            return Self::file(&self.path);
        }
        Self::pattern(&self.path, &crate::pattern::matches(&self.path).unwrap_or_default())
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
