//! What a user can ask of a run.

use std::panic::resume_unwind;
use std::path::PathBuf;
use std::thread;
use std::time::Instant;

use fragloom_base::Result;
use fragloom_media::{PictureOptions, write_picture};

use super::Player;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Pause, or play on.
    Pause,
    /// Pause, and go on by one frame.
    Step,
    /// Go back to time 0, with empty buffers.
    Restart,
    /// Save the first window's picture in the working folder.
    Screenshot,
    NextPage,
    PreviousPage,
}

impl Player {
    pub fn act(&mut self, action: Action) -> Result<()> {
        let (now, last_page) = (Instant::now(), self.settings.pages.len() - 1);
        let page = self.wanted_page;
        match action {
            Action::Pause => {
                self.clock.set_paused(!self.is_paused(), now);
                // It stops on a frame whose past has been kept, so that a save or a resize can draw that frame again.
                self.steps = (self.is_paused() && self.has_buffers).into();
                self.refresh();
            }
            Action::Step => {
                self.clock.set_paused(true, now);
                self.steps += 1;
            }
            Action::Restart => {
                self.engine.restart();
                self.clock.restart(now);
                self.steps = 1;
            }
            Action::Screenshot => {
                self.wants_screenshot = true;
                if self.lowered_scale().is_some() { self.refresh() } else { self.take_screenshot() }
            }
            Action::NextPage => self.wanted_page = last_page.min(page + 1),
            Action::PreviousPage => self.wanted_page = page.saturating_sub(1),
        }
        if self.is_paused() {
            self.speakers.silence();
        }
        if self.wanted_page == page { Ok(()) } else { self.load() }
    }

    /// Starts to save the picture, if that has been asked for.
    pub(super) fn take_screenshot(&mut self) {
        let is_wanted = std::mem::take(&mut self.wants_screenshot);
        let Some(picture) = is_wanted.then(|| self.read(0)).flatten() else { return };
        let stem = self.settings.pages[self.page].file_stem().unwrap_or("fragloom".as_ref()).to_string_lossy();
        let path = PathBuf::from(format!("{stem}-{}.png", jiff::Zoned::now().strftime("%Y%m%d-%H%M%S-%3f")));
        let options = PictureOptions { alpha: false, quality: None };
        self.screenshots.push(thread::spawn(move || write_picture(&path, &picture?, &options).map(|()| path)));
    }

    pub(super) fn report_screenshots(&mut self, wait: bool) {
        for writing in self.screenshots.extract_if(.., |writing| wait || writing.is_finished()).collect::<Vec<_>>() {
            match writing.join().unwrap_or_else(|panic| resume_unwind(panic)) {
                Ok(path) => self.note(&format!("wrote {}", path.display())),
                Err(error) => self.problem(&error),
            }
        }
    }
}
