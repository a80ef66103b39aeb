//! Unsaved work, kept in the user's data folder so that it outlives the page, the server and its port.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use fragloom::{Diagnostic, PendingFile, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha1::{Digest, Sha1};

/// Goes up whenever what the page stores changes in a way that an older page would misread.
const VERSION: u32 = 1;

pub struct Drafts {
    store: PathBuf,
    served: String,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    /// These two are for someone who looks through the files.
    #[serde(default)]
    folder: String,
    #[serde(default)]
    name: String,
    #[serde(default)]
    draft: Value,
}

impl Drafts {
    pub fn of(served: &Path) -> Result<Self> {
        let data = dirs::data_local_dir().ok_or_else(|| Diagnostic::error("there is no home folder for drafts"))?;
        let served = served.to_string_lossy().into_owned();
        Ok(Self { store: data.join("fragloom").join("drafts").join(digest(&served)), served })
    }

    /// Null if there is none.
    pub fn read(&self, name: &str) -> Result<Value> {
        let path = self.path(name);
        let fault = |cause: String| Diagnostic::error(format!("cannot use the draft {}: {cause}", path.display()));
        let bytes = match std::fs::read(&path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(Value::Null),
            other => other.map_err(|cause| fault(cause.to_string()))?,
        };
        match serde_json::from_slice(&bytes).map_err(|cause| fault(cause.to_string()))? {
            Stored { version: VERSION, draft, .. } => Ok(draft),
            Stored { version, .. } => Err(fault(format!("it has version {version}, and this fragloom has {VERSION}"))),
        }
    }

    /// A draft that cannot be read is never replaced.
    pub fn write(&self, name: &str, draft: Value) -> Result<()> {
        self.read(name)?;
        let mut private = std::fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut private, 0o700);
        // If this fails, so does the write, which says why.
        private.recursive(true).create(&self.store).ok();
        let stored = Stored { version: VERSION, folder: self.served.clone(), name: name.to_owned(), draft };
        PendingFile::write(&self.path(name), &serde_json::to_vec_pretty(&stored).expect("keys are text"))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.store.join(digest(name)).with_extension("json")
    }
}

fn digest(text: &str) -> String {
    format!("{:x}", Sha1::digest(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn version_1_is_read_and_a_later_one_is_left_alone() {
        let store = tempfile::tempdir().unwrap();
        let drafts = Drafts { store: store.path().to_owned(), served: String::new() };
        let path = store.path().join("86f7e437faa5a7fce15d1ddcb9eaeaea377667b8.json");
        std::fs::write(&path, r#"{ "version": 1, "draft": "kept" }"#).unwrap();
        assert_eq!(drafts.read("a").unwrap(), "kept");

        std::fs::write(&path, r#"{ "version": 2 }"#).unwrap();
        assert!(drafts.write("a", Value::Null).unwrap_err().message.ends_with("version 2, and this fragloom has 1"));
        assert_eq!(std::fs::read_to_string(&path).unwrap(), r#"{ "version": 2 }"#);
    }
}
