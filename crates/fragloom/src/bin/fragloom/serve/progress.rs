//! What has been opened and solved. Pages only add to it, so none can undo another's.

use fragloom::Result;
use serde::{Deserialize, Serialize};

use super::drafts::Drafts;

const NAME: &str = "progress";
const MAX_RECENT: usize = 8;

#[derive(Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Progress {
    /// The latest first.
    recent: Vec<Opened>,
    solved: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Opened {
    id: String,
    title: String,
}

/// Gives the whole of it.
pub fn add(drafts: &Drafts, Progress { mut recent, solved }: Progress) -> Result<Progress> {
    drafts.update(NAME, |mut earlier: Progress| {
        earlier.recent.retain(|old| recent.iter().all(|new| new.id != old.id));
        recent.extend(earlier.recent);
        recent.truncate(MAX_RECENT);
        earlier.solved.retain(|old| !solved.contains(old));
        Progress { recent, solved: [earlier.solved, solved].concat() }
    })
}
