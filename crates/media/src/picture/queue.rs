//! Writing many pictures on other threads.

use std::collections::VecDeque;
use std::num::NonZero;
use std::panic::resume_unwind;
use std::path::PathBuf;
use std::thread::{self, JoinHandle};

use fragloom_base::Result;

use super::{Picture, PictureOptions, write_picture};

const MAX_THREADS: usize = 8;

/// Encodes pictures while the next ones are drawn. Only a few wait at a time.
#[derive(Default)]
pub struct PictureWriter {
    busy: VecDeque<JoinHandle<Result<()>>>,
}

impl PictureWriter {
    /// An error may be that of an earlier picture.
    pub fn write(&mut self, path: PathBuf, picture: Picture, options: PictureOptions) -> Result<()> {
        let threads = thread::available_parallelism().map_or(1, NonZero::get).min(MAX_THREADS);
        self.wait_for_all_but(threads - 1)?;
        self.busy.push_back(thread::spawn(move || write_picture(&path, &picture, &options)));
        Ok(())
    }

    /// Waits until every picture is on disk.
    pub fn flush(&mut self) -> Result<()> {
        self.wait_for_all_but(0)
    }

    fn wait_for_all_but(&mut self, count: usize) -> Result<()> {
        while let Some(oldest) = self.busy.front()
            && (self.busy.len() > count || oldest.is_finished())
            && let Some(oldest) = self.busy.pop_front()
        {
            oldest.join().unwrap_or_else(|panic| resume_unwind(panic))?;
        }
        Ok(())
    }
}

impl Drop for PictureWriter {
    fn drop(&mut self) {
        while self.flush().is_err() {}
    }
}
