//! The files that `!record` nodes write.

use std::path::PathBuf;

use fragloom_base::{Diagnostic, Result};
use fragloom_graph::{Depth, Encoding, Record};
use fragloom_media::{Picture, PictureFormat, PictureOptions, write_picture};
use rustc_hash::FxHashSet;

#[derive(Default)]
pub struct Records {
    /// A picture is written once in a run.
    written: FxHashSet<PathBuf>,
}

impl Records {
    /// The records that have something to write on this frame, each with the pixels that it needs.
    pub fn due<'a>(&self, records: &'a [Record]) -> Result<Vec<(&'a Record, Encoding)>> {
        let encoded = |record: &'a Record| {
            let unknown = || Diagnostic::error(format!("{} has no known picture format", record.path.display()));
            let format = PictureFormat::of(&record.path).ok_or_else(|| unknown().at(record.node.location()))?;
            let depth = if format.holds_floats() { Depth::F32 } else { Depth::U8 };
            Ok((record, Encoding { depth, alpha: record.alpha && format.holds_alpha() }))
        };
        records.iter().filter(|record| !self.written.contains(&record.path)).map(encoded).collect()
    }

    pub fn write(&mut self, record: &Record, picture: &Picture) -> Result<()> {
        self.written.insert(record.path.clone());
        let options = PictureOptions { alpha: record.alpha, quality: record.quality };
        write_picture(&record.path, picture, &options).map_err(|error| error.at(record.node.location()))
    }
}
