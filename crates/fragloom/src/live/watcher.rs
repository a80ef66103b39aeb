//! Notices when files that were read have been saved again.
//!
//! It looks at the files rather than subscribing to events. That sees through renames, symbolic links, folders that do
//! not exist yet, network drives and container mounts alike, and cannot miss a save between a read and a subscription.

use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use fragloom_base::Seen;
use rustc_hash::FxHashMap;

const INTERVAL: Duration = Duration::from_millis(15);
/// With many files or a slow disk, looks are spread out so that they take one part in this many of the time.
const THRIFT: u32 = 200;
const LONGEST_INTERVAL: Duration = Duration::from_secs(2);
/// A change counts once the file has stayed the same for this long, so that it is not read half written.
const SETTLE: Duration = Duration::from_millis(5);
/// The same for a file that is missing or empty, which most likely an editor is about to write.
const SETTLE_EMPTY: Duration = Duration::from_millis(300);

/// Its thread ends when it is dropped.
pub struct Watcher {
    orders: Sender<Order>,
}

struct Order {
    seen: Vec<Seen>,
    forget_others: bool,
}

struct Watched {
    seen: Seen,
    /// When it was last found to differ, if that has not been reported.
    changed: Option<Instant>,
}

impl Watcher {
    /// `on_change` is called on another thread, once for each save, with the files that changed.
    pub fn new(mut on_change: impl FnMut(Vec<PathBuf>) + Send + 'static) -> Self {
        let (orders, inbox) = mpsc::channel::<Order>();
        thread::spawn(move || {
            let mut list = List::default();
            let (mut wait, mut last_cost) = (INTERVAL, Duration::ZERO);
            loop {
                match inbox.recv_timeout(wait) {
                    Ok(order) => list.take(order),
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => return,
                }
                let began = Instant::now();
                let changed = list.look(began);
                // One slow look is more likely a busy machine than a slow disk.
                let cost = std::mem::replace(&mut last_cost, began.elapsed()).min(last_cost);
                wait = if list.is_settling() { SETTLE } else { (cost * THRIFT).clamp(INTERVAL, LONGEST_INTERVAL) };
                if !changed.is_empty() {
                    on_change(changed);
                }
            }
        });
        Self { orders }
    }

    /// Watches these, from [`crate::Files::seen`], and no others. One that has changed already is reported.
    pub fn watch_only(&self, seen: Vec<Seen>) {
        self.orders.send(Order { seen, forget_others: true }).ok();
    }

    /// Watches these as well.
    pub fn watch(&self, seen: Vec<Seen>) {
        self.orders.send(Order { seen, forget_others: false }).ok();
    }
}

#[derive(Default)]
struct List(FxHashMap<PathBuf, Watched>);

impl List {
    fn take(&mut self, Order { seen, forget_others }: Order) {
        if forget_others {
            self.0.clear();
        }
        // A folder changes whenever anything is written in it. What is read from it is watched by its own name.
        let files = seen.into_iter().filter(|seen| !seen.path.is_dir());
        self.0.extend(files.map(|seen| (seen.path.clone(), Watched { seen, changed: None })));
    }

    fn is_settling(&self) -> bool {
        self.0.values().any(|watched| watched.changed.is_some())
    }

    /// The files whose change has settled. One that keeps growing, such as a download, does not hold up the rest.
    fn look(&mut self, now: Instant) -> Vec<PathBuf> {
        let mut settled = Vec::new();
        for Watched { seen, changed } in self.0.values_mut() {
            let again = seen.again();
            if again != *seen {
                (*seen, *changed) = (again, Some(now));
            }
            let quiet = if seen.is_blank() { SETTLE_EMPTY } else { SETTLE };
            if changed.take_if(|since| now - *since >= quiet).is_some() {
                settled.push(seen.path.clone());
            }
        }
        settled
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use fragloom_base::Files;

    use super::*;

    #[test]
    fn an_emptied_file_is_given_time_to_be_written() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.glsl");
        fs::write(&path, "one").unwrap();
        let (mut list, start) = (List::default(), Instant::now());
        list.take(Order { seen: vec![Seen::file(&path)], forget_others: true });
        let mut changes_at = |milliseconds| list.look(start + Duration::from_millis(milliseconds)).len();

        fs::write(&path, "").unwrap();
        assert_eq!([0, 50].map(&mut changes_at), [0, 0]);
        fs::write(&path, "second").unwrap();
        assert_eq!([60, 70, 80].map(&mut changes_at), [0, 1, 0]);
        fs::remove_file(&path).unwrap();
        assert_eq!([100, 200, 400].map(&mut changes_at), [0, 0, 1]);
    }

    #[test]
    fn a_missing_file_and_a_pattern_are_watched_from_when_they_were_read() {
        let folder = tempfile::tempdir().unwrap();
        let (files, missing) = (Files::default(), folder.path().join("new/a.png"));
        assert!(!files.exists(&missing) && files.glob(folder.path(), "*/*.png").unwrap().is_empty());
        fs::create_dir(folder.path().join("new")).unwrap();
        fs::write(&missing, "x").unwrap();

        let (sender, changes) = mpsc::channel();
        let watcher = Watcher::new(move |paths| sender.send(paths).unwrap());
        watcher.watch_only(files.seen());
        let mut changed = changes.recv_timeout(Duration::from_secs(60)).unwrap();
        changed.sort();
        assert_eq!(changed, [folder.path().join("*/*.png"), missing]);
    }
}
