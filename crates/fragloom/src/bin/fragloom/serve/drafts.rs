//! The page's work and its history, kept in the user's data folder so that they outlive the page and the server.
//!
//! A write says which revision it builds on. If that is not the latest, it goes to the history, and replaces nothing.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use fragloom::jiff::Timestamp;
use fragloom::{Diagnostic, Lock, PendingFile, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha1::{Digest, Sha1};

/// Goes up whenever what the page stores changes in a way that an older page would misread. The page upgrades drafts.
const VERSION: u32 = 2;
/// While one page goes on writing, the history gets a version this often.
const VERSION_EVERY_MS: i64 = 5 * 60_000;
const LOCK_PATIENCE: Duration = Duration::from_secs(10);

pub struct Drafts {
    store: PathBuf,
    served: String,
}

/// A page, and the count of its writes. A draft that no page has written, or only one of version 1, has the default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Revision {
    writer: String,
    serial: u64,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Stored {
    version: u32,
    /// For someone who looks through the files.
    folder: String,
    name: String,
    revision: Revision,
    /// When it was written, and when the history last got a version of it, in milliseconds since 1970.
    time: i64,
    versioned: i64,
    draft: Value,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Latest {
    revision: Revision,
    /// Null if there is none.
    #[cfg_attr(test, ts(type = "unknown"))]
    pub draft: Value,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Write {
    base: Revision,
    revision: Revision,
    #[cfg_attr(test, ts(type = "unknown"))]
    draft: Value,
    /// For the history.
    replaced: Vec<Version>,
}

#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Written {
    Taken,
    Stale,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Version {
    reason: String,
    time: i64,
    #[cfg_attr(test, ts(type = "unknown"))]
    draft: Value,
}

/// A draft or a version, in a list.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Listed {
    id: String,
    title: String,
    time: i64,
}

impl Drafts {
    pub fn of(served: &Path) -> Result<Self> {
        let data = dirs::data_local_dir().ok_or_else(|| Diagnostic::error("there is no home folder for drafts"))?;
        let served = served.to_string_lossy().into_owned();
        Ok(Self { store: data.join("fragloom").join("drafts").join(digest(&served)), served })
    }

    pub fn read(&self, name: &str) -> Result<Latest> {
        self.stored(name).map(|Stored { revision, draft, .. }| Latest { revision, draft })
    }

    /// Those that have a title, the latest first.
    pub fn list(&self) -> Vec<Listed> {
        listed(&self.store, |_, Stored { name, time, draft, .. }| {
            Some(Listed { id: name, title: draft["title"].as_str()?.to_owned(), time })
        })
    }

    /// The latest first.
    pub fn history(&self, name: &str) -> Vec<Listed> {
        listed(&self.history_of(name), |id, Version { reason, time, .. }| Some(Listed { id, title: reason, time }))
    }

    pub fn version(&self, name: &str, id: &str) -> Result<Value> {
        let version: Option<Version> = read_json(&self.version_path(name, id.replace(['/', '\\', '.', ':'], "")))?;
        version.map(|version| version.draft).ok_or_else(|| Diagnostic::error("the history has no such version"))
    }

    /// The same write may come twice, as a page that is reloaded does not know whether its last one arrived.
    pub fn write(&self, name: &str, Write { base, revision, draft, replaced }: Write) -> Result<Written> {
        let _lock = self.lock()?;
        let (mut stored, time) = (self.stored(name)?, Timestamp::now().as_millisecond());
        replaced.iter().try_for_each(|version| self.keep(name, version))?;
        let is_same_writer = stored.revision.writer == revision.writer;
        if is_same_writer && stored.revision.serial >= revision.serial {
            return Ok(Written::Taken);
        }
        if !is_same_writer && stored.revision != base && stored.draft != draft {
            self.keep(name, &Version { reason: "Set aside for newer work".to_owned(), time, draft })?;
            return Ok(Written::Stale);
        }
        if !is_same_writer || time - stored.versioned > VERSION_EVERY_MS {
            let (reason, draft) = ("Earlier work".to_owned(), stored.draft.take());
            self.keep(name, &Version { reason, time: stored.time, draft })?;
            stored.versioned = time;
        }
        self.store(name, Stored { revision, time, draft, ..stored }).map(|()| Written::Taken)
    }

    /// Changes a value that has no revisions and no history, as no other server does meanwhile.
    pub fn update<T: Default + Serialize + DeserializeOwned>(
        &self,
        name: &str,
        change: impl FnOnce(T) -> T,
    ) -> Result<T> {
        let _lock = self.lock()?;
        let stored = self.stored(name)?;
        let earlier = Option::deserialize(&stored.draft).map_err(|cause| unusable(&self.path(name), cause))?;
        let value = change(earlier.unwrap_or_default());
        let draft = serde_json::json!(value);
        if draft != stored.draft {
            self.store(name, Stored { draft, ..stored })?;
        }
        Ok(value)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.history_of(name).with_extension("json")
    }

    pub fn folder(&self) -> &Path {
        &self.store
    }

    /// A draft that cannot be read is an error, so it is never replaced.
    fn stored(&self, name: &str) -> Result<Stored> {
        let path = self.path(name);
        match read_json(&path)? {
            Some(Stored { version, .. }) if !(1..=VERSION).contains(&version) => {
                Err(unusable(&path, format!("it has version {version}, and this fragloom has {VERSION}")))
            }
            stored => Ok(stored.unwrap_or_default()),
        }
    }

    fn store(&self, name: &str, stored: Stored) -> Result<()> {
        let stored = Stored { version: VERSION, folder: self.served.clone(), name: name.to_owned(), ..stored };
        write_json(&self.path(name), &stored)
    }

    /// A version's file is named for its contents, so equal ones share it.
    fn keep(&self, name: &str, version: &Version) -> Result<()> {
        let path = self.version_path(name, digest(&version.draft.to_string()));
        if version.draft.is_null() { Ok(()) } else { write_json(&path, version) }
    }

    fn history_of(&self, name: &str) -> PathBuf {
        self.store.join(digest(name))
    }

    fn version_path(&self, name: &str, id: String) -> PathBuf {
        self.history_of(name).join(id + ".json")
    }

    /// Several servers may have the same folder.
    fn lock(&self) -> Result<Lock> {
        let mut private = std::fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut private, 0o700);
        let (path, began) = (self.store.join("lock"), Instant::now());
        private.recursive(true).create(&self.store).map_err(|cause| unusable(&self.store, cause))?;
        while began.elapsed() < LOCK_PATIENCE {
            if let Some(lock) = Lock::take(&path).map_err(|cause| unusable(&path, cause))? {
                return Ok(lock);
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        Err(unusable(&path, "another server holds it"))
    }
}

/// `describe` is given the stem and the contents of each file of the folder that can be read.
fn listed<T: DeserializeOwned>(folder: &Path, describe: impl Fn(String, T) -> Option<Listed>) -> Vec<Listed> {
    let entry = |path: PathBuf| {
        let id = path.file_name()?.to_str()?.strip_suffix(".json")?.to_owned();
        let listed = describe(id, read_json(&path).ok()??)?;
        let modified = || Timestamp::try_from(path.metadata().ok()?.modified().ok()?).ok();
        // Version 1 has no time of its own.
        Some(Listed { time: if listed.time == 0 { modified()?.as_millisecond() } else { listed.time }, ..listed })
    };
    let mut all = Vec::from_iter(folder.read_dir().into_iter().flatten().flatten().filter_map(|it| entry(it.path())));
    all.sort_by_key(|listed| -listed.time);
    all
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    match std::fs::read(path) {
        Ok(bytes) => serde_json::from_slice(&bytes).map(Some).map_err(|cause| unusable(path, cause)),
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(unusable(path, cause)),
    }
}

fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    PendingFile::write(path, &serde_json::to_vec_pretty(value).expect("keys are text"))
}

fn unusable(path: &Path, cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("cannot use the draft {}: {cause}", path.display()))
}

fn digest(text: &str) -> String {
    format!("{:x}", Sha1::digest(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scratch() -> (tempfile::TempDir, Drafts) {
        let folder = tempfile::tempdir().unwrap();
        let drafts = Drafts { store: folder.path().to_owned(), served: String::new() };
        (folder, drafts)
    }

    fn write(drafts: &Drafts, base: (&str, u64), own: (&str, u64), text: &str) -> Result<Written> {
        let [base, revision] = [base, own].map(|(writer, serial)| Revision { writer: writer.to_owned(), serial });
        drafts.write("a", Write { base, revision, draft: text.into(), replaced: Vec::new() })
    }

    fn history(drafts: &Drafts) -> Vec<String> {
        let text = |listed: &Listed| drafts.version("a", &listed.id).unwrap().as_str().unwrap().to_owned();
        let mut texts = Vec::from_iter(drafts.history("a").iter().map(text));
        texts.sort();
        texts
    }

    #[test]
    fn a_stale_write_goes_to_the_history_and_one_that_comes_again_does_nothing() {
        let (_folder, drafts) = scratch();
        let outcomes = [
            write(&drafts, ("", 0), ("x", 1), "first"),
            write(&drafts, ("", 0), ("x", 3), "third"),
            write(&drafts, ("", 0), ("x", 2), "second"),
            write(&drafts, ("x", 1), ("y", 1), "stale"),
        ];
        assert_eq!(outcomes.map(|outcome| outcome.unwrap() == Written::Taken), [true, true, true, false]);
        assert_eq!((drafts.read("a").unwrap().draft, history(&drafts)), ("third".into(), vec!["stale".to_owned()]));

        assert_eq!(write(&drafts, ("x", 3), ("y", 2), "fourth").unwrap(), Written::Taken);
        assert_eq!(history(&drafts), ["stale", "third"]);
    }

    #[test]
    fn version_1_is_read_and_kept_and_a_later_one_is_left_alone() {
        let (folder, drafts) = scratch();
        let path = folder.path().join("86f7e437faa5a7fce15d1ddcb9eaeaea377667b8.json");
        std::fs::write(&path, r#"{ "version": 1, "draft": "kept" }"#).unwrap();
        assert_eq!(drafts.read("a").unwrap().draft, "kept");
        write(&drafts, ("", 0), ("x", 1), "new").unwrap();
        assert_eq!(history(&drafts), ["kept"]);

        std::fs::write(&path, r#"{ "version": 3 }"#).unwrap();
        let error = write(&drafts, ("", 0), ("x", 2), "new").unwrap_err();
        assert!(error.message.ends_with("version 3, and this fragloom has 2"));
        assert_eq!(std::fs::read_to_string(&path).unwrap(), r#"{ "version": 3 }"#);
    }
}
