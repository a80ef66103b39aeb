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
    /// Start to record the first window in the working folder, or stop.
    Record,
    /// A beat falls now. Several give the tempo.
    Tap,
    /// Move the beat a little.
    Sooner,
    Later,
    /// Go on to the next parameter that a control can be tied to.
    Learn,
    /// Let the corners of `!warp` nodes be dragged, or no longer.
    Corners,
}

/// In beats.
const NUDGE: f64 = 1.0 / 32.0;

#[derive(Default)]
pub struct Screenshots {
    pub is_wanted: bool,
    writing: Vec<thread::JoinHandle<Result<PathBuf>>>,
}

impl Player {
    pub fn act(&mut self, action: Action) -> Result<()> {
        let (now, page, last_page) = (Instant::now(), self.pages.wanted, self.settings.pages.len() - 1);
        let transport = &mut self.session.transport;
        match action {
            Action::Pause => transport.set_paused(!transport.is_paused(), now),
            Action::Step => {
                transport.set_paused(true, now);
                transport.step();
            }
            Action::Restart => self.session.restart(),
            Action::Screenshot => self.screenshots.is_wanted = true,
            Action::NextPage => self.pages.wanted = last_page.min(page + 1),
            Action::PreviousPage => self.pages.wanted = page.saturating_sub(1),
            Action::Record => self.toggle_recording(),
            Action::Tap => self.controls.conductor.tap(transport, now),
            Action::Sooner => self.controls.conductor.nudge(transport, NUDGE, now),
            Action::Later => self.controls.conductor.nudge(transport, -NUDGE, now),
            Action::Learn => self.learn_next(),
            Action::Corners => self.toggle_dragging(),
        }
        // A picture that has been scaled down is first drawn again at full size.
        if self.lowered_scale().is_none() {
            self.take_screenshot();
        }
        if self.is_paused() {
            self.speakers.silence();
        }
        self.refresh();
        if self.pages.wanted == page { Ok(()) } else { self.load() }
    }

    /// Starts to save the picture, if that has been asked for.
    pub(super) fn take_screenshot(&mut self) {
        let is_wanted = std::mem::take(&mut self.screenshots.is_wanted);
        let Some((picture, path)) = is_wanted.then(|| self.read(0).zip(self.dated_name("png"))).flatten() else {
            return;
        };
        let write = move || write_picture(&path, &picture?, &PictureOptions::default()).map(|()| path);
        self.screenshots.writing.push(thread::spawn(write));
    }

    /// A name in the working folder, from the running page's and the time.
    pub(super) fn dated_name(&self, extension: &str) -> Option<PathBuf> {
        let stem =
            self.settings.pages[self.pages.running?].file_stem().unwrap_or("fragloom".as_ref()).to_string_lossy();
        Some(format!("{stem}-{}.{extension}", jiff::Zoned::now().strftime("%Y%m%d-%H%M%S-%3f")).into())
    }

    pub(super) fn report_screenshots(&mut self, wait: bool) {
        for writing in
            self.screenshots.writing.extract_if(.., |writing| wait || writing.is_finished()).collect::<Vec<_>>()
        {
            match writing.join().unwrap_or_else(|panic| resume_unwind(panic)) {
                Ok(path) => self.note(&format!("wrote {}", path.display())),
                Err(error) => self.problem(&error),
            }
        }
    }
}
