//! What a page remembers, and the `--state` file that keeps it between runs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};

use fragloom_base::output::{Lock, Place, real_path, unwritable};
use fragloom_base::{Diagnostic, Result, path_as_text, path_from_text};
use fragloom_lang::{Item, Vector};
use serde::{Deserialize, Serialize};

use super::stored::{self, write};
use crate::{Engine, Moment};

const VERSION: u64 = 1;

/// Each page's snapshot, by the name of its file.
pub type Snapshots = BTreeMap<String, Snapshot>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Snapshot {
    pub time: f64,
    pub beat: f64,
    state: Vec<Entry>,
    uniforms: BTreeMap<String, Vec<Element>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    key: Vec<Element>,
    value: Vec<Element>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = r#"expected a number, a string or {"symbol": NAME}"#)]
enum Element {
    Number(f64),
    Text(String),
    Symbol { symbol: String },
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    fragloom_state: u64,
    pages: Snapshots,
}

impl Snapshot {
    pub fn of(engine: &Engine, moment: &Moment) -> Self {
        let entry = |(key, value)| Some(Entry { key: elements(key)?, value: elements(value)? });
        let uniforms =
            engine.builder.uniforms.iter().filter_map(|(name, value)| Some((name.clone(), elements(value)?)));
        let state = engine.state.iter().filter(|(_, value)| !value.is_empty()).filter_map(entry).collect();
        Self { time: moment.time, beat: moment.beat, state, uniforms: uniforms.collect() }
    }

    /// Replaces the engine's state and controlled uniforms.
    pub fn restore(&self, engine: &mut Engine) {
        engine.state.clear();
        engine.builder.uniforms.clear();
        self.state.iter().for_each(|Entry { key, value }| engine.set_state(vector(key), vector(value)));
        self.uniforms.iter().for_each(|(name, value)| engine.set_uniform(name, vector(value)));
    }
}

/// `None` for what JSON cannot hold, which no input gives.
fn elements(vector: &Vector) -> Option<Vec<Element>> {
    let element = |item| match item {
        Item::Number(number) if number.is_finite() => Some(Element::Number(number)),
        Item::Text(text) => Some(Element::Text(text.to_owned())),
        Item::Symbol(name) => Some(Element::Symbol { symbol: name.to_owned() }),
        _ => None,
    };
    vector.items().map(element).collect()
}

fn vector(elements: &[Element]) -> Vector {
    // Halving keeps a long vector from being copied once for each element.
    match elements {
        [] => Vector::NULL,
        [Element::Number(number)] => Vector::from(*number),
        [Element::Text(text)] => Vector::from(text.as_str()),
        [Element::Symbol { symbol }] => Vector::symbol(symbol),
        _ => vector(&elements[..elements.len() / 2]).concat(&vector(&elements[elements.len() / 2..])),
    }
}

pub struct StateFile {
    path: PathBuf,
    /// The key in the file for each page of this run, by the page's name.
    keys: BTreeMap<String, String>,
    /// The pages of other runs, which are written back as they came.
    others: Snapshots,
    written: Snapshots,
    writing: Option<JoinHandle<Result<()>>>,
    _lock: Lock,
}

impl StateFile {
    /// Reads the file, if there is one, and gives what it has of these pages. A file that is not understood is an error,
    /// so that it is never written over.
    pub fn open(path: &Path, names: &[PathBuf]) -> Result<(Self, Snapshots)> {
        let place = Place::of(path)?;
        let lock = lock(&place)?;
        let mut others =
            stored::read(path, "state", VERSION)?.map_or_else(Snapshots::new, |Stored { pages, .. }| pages);
        let (mut keys, mut pages) = (BTreeMap::new(), Snapshots::new());
        for name in names {
            let page = real_path(name).map_err(|cause| unwritable(path, cause))?;
            let name = name.to_string_lossy().into_owned();
            let leads_here =
                |key: &&String, from: &Path| real_path(&from.join(path_from_text(key))).is_ok_and(|it| it == page);
            let key_from =
                |from: &Path| others.keys().filter(|key| leads_here(key, from)).max_by_key(|key| **key == name);
            let new_key = || path_as_text(&pathdiff::diff_paths(&page, place.folder()).unwrap_or(page.clone()));
            let key = key_from(Path::new("")).or_else(|| key_from(place.folder())).cloned().unwrap_or_else(new_key);
            pages.extend(others.get(&key).map(|page| (name.clone(), page.clone())));
            keys.insert(name, key);
        }
        others.retain(|other, _| keys.values().all(|key| key != other));
        Ok((Self { path: path.to_owned(), keys, others, written: pages.clone(), writing: None, _lock: lock }, pages))
    }

    /// Starts to write on another thread, unless the last write is still going on. An error is that of an earlier write.
    pub fn save(&mut self, pages: &Snapshots) -> Result<()> {
        if self.writing.as_ref().is_some_and(|writing| !writing.is_finished()) {
            return Ok(());
        }
        let earlier = self.wait();
        if *pages != self.written || earlier.is_err() {
            self.written = pages.clone();
            let (path, stored) = (self.path.clone(), self.stored(pages));
            self.writing = Some(thread::spawn(move || write(&path, &stored)));
        }
        earlier
    }

    /// Writes, and waits until that is done.
    pub fn finish(mut self, pages: Snapshots) -> Result<()> {
        self.wait().ok();
        write(&self.path, &self.stored(&pages))
    }

    fn stored(&self, pages: &Snapshots) -> Stored {
        let own = pages.iter().map(|(name, page)| (self.keys[name].clone(), page.clone()));
        Stored { fragloom_state: VERSION, pages: self.others.clone().into_iter().chain(own).collect() }
    }

    fn wait(&mut self) -> Result<()> {
        let panicked = |panic| std::panic::resume_unwind(panic);
        self.writing.take().map_or(Ok(()), |writing| writing.join().unwrap_or_else(panicked))
    }
}

/// Each run writes the whole file from what it read at its start, so a second would undo the first.
fn lock(place: &Place) -> Result<Lock> {
    let name = path_as_text(place.real().file_name().unwrap_or_default().as_ref());
    let lock = Lock::take(place.beside(path_from_text(&format!(".{name}.lock"))).real());
    let in_use = || {
        Diagnostic::error(format!("{} is in use by another run", place.name().display()))
            .hint("end that run, or give `--state` another name")
    };
    lock.map_err(|cause| unwritable(place.name(), cause))?.ok_or_else(in_use)
}
