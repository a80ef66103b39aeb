//! The recordings that `!record` nodes make.

mod file;
mod permit;
mod takes;

use std::path::{Path, PathBuf};

use fragloom_base::output::{Place, unwritable};
use fragloom_base::{Diagnostic, Result, Severity};
use fragloom_graph::Image;
use fragloom_media::{Destination, Dub, OutputFormat, Passage, Rate, Writer};
use fragloom_nodes::Record;
use rustc_hash::{FxHashMap, FxHashSet};

use super::readback::Arriving;
use super::renderer::Renderer;
use crate::output::{encoding, refuse_input};
use crate::{Document, Moment};
use file::OpenFile;
use takes::Takes;

/// A recording is over when no `!record` has named it for this many seconds.
pub(super) const IDLE_SECONDS: f64 = 10.0;
const MAX_OPEN_VIDEOS: usize = 16;
/// A size that moves would otherwise start an encoder on every frame.
const MAX_SIZES: u32 = 100;

#[derive(Default)]
pub struct Records {
    /// In real time, frames are dropped when an encoder is behind, nothing is replaced, and a fault ends only its own
    /// recording.
    pub live: bool,
    /// Seconds since the first frame. It runs on evenly through a restart or a change of page.
    elapsed: f64,
    recordings: FxHashMap<PathBuf, Recording>,
    takes: Takes,
    has_failed: bool,
    /// What has been said since the document was loaded, so that it is not said again on each frame.
    told: FxHashSet<Diagnostic>,
    messages: Vec<Diagnostic>,
}

struct Recording {
    /// When a node first named it, and when one last did.
    start: f64,
    latest: f64,
    /// How many times its size has changed.
    resizes: u32,
    state: State,
}

enum State {
    /// It has no file yet, or is about to go on in another.
    Starting,
    Open(Box<OpenFile>),
    Done,
    Failed,
}

/// A `!record` that has something to write on this frame.
pub struct Due<'a> {
    /// What is to be drawn and given to [`Records::write`].
    pub image: Image,
    record: &'a Record,
    destination: Destination,
    /// Where its file goes, if this frame starts one.
    new_file: Option<Place>,
}

impl Records {
    /// The records that have something to write on this frame. Nothing is written yet.
    pub fn due<'a>(&mut self, records: &'a [Record], document: &Document) -> Result<Vec<Due<'a>>> {
        let (mut named, mut due) = (FxHashSet::default(), Vec::new());
        for record in records {
            if !named.insert(&record.path) {
                let warning = Diagnostic::warning("another `!record` has this file, so this one writes nothing");
                self.tell(warning.at(record.node.location()));
                continue;
            }
            let starts_file = match self.recordings.get(&record.path).map(|recording| &recording.state) {
                Some(State::Done | State::Failed) => continue,
                Some(State::Open(file)) => file.size != record.image.size(),
                Some(State::Starting) | None => true,
            };
            match self.check(record, starts_file, document) {
                Ok(checked) => due.push(checked),
                Err(error) if self.live => self.fail(record, error)?,
                Err(error) => return Err(error.at(record.node.location())),
            }
        }
        Ok(due)
    }

    fn check<'a>(&self, record: &'a Record, starts_file: bool, document: &Document) -> Result<Due<'a>> {
        let new_file = starts_file.then(|| permit::place(record, document)).transpose()?;
        if !self.takes.has_begun(&record.path) {
            refuse_input(&record.path, &document.options.files)?;
        }
        let format = OutputFormat::of_file(&record.path, record.options.codec.is_some())?;
        let destination = Destination { name: record.path.clone(), format, options: record.options.clone() };
        Ok(Due { image: record.image.finished(encoding(&destination)?), record, destination, new_file })
    }

    /// Moves on to a frame that has these records, and ends the recordings that have not been named for long.
    pub fn begin_frame(&mut self, records: &[Record], passage: &Passage, renderer: &mut Renderer) -> Result<()> {
        self.elapsed += passage.seconds;
        for recording in self.recordings.values_mut() {
            if let State::Open(file) = &mut recording.state {
                file.hear(passage);
            }
        }
        let now = self.elapsed;
        for record in records {
            self.recordings.get_mut(&record.path).into_iter().for_each(|recording| recording.latest = now);
        }
        let is_crowded = self.open_videos().count() > MAX_OPEN_VIDEOS;
        let is_over = |recording: &Recording| match recording.state {
            State::Open(_) if is_crowded => recording.latest < now,
            _ => now - recording.latest > IDLE_SECONDS,
        };
        for (_, recording) in self.recordings.extract_if(|_, recording| is_over(recording)) {
            if let State::Open(file) = recording.state {
                file.end(false, renderer, &mut self.takes);
            }
        }
        self.take_faults()
    }

    pub fn has_sound(&self) -> bool {
        self.recordings.values().any(|recording| matches!(&recording.state, State::Open(file) if file.dub.is_some()))
    }

    /// Ends a recording now, and not when it has been idle for long.
    pub fn end(&mut self, path: &Path, renderer: &mut Renderer) {
        if let Some(Recording { state: State::Open(file), .. }) = self.recordings.remove(path) {
            file.end(false, renderer, &mut self.takes);
        }
    }

    pub fn write(
        &mut self,
        due: Due,
        arriving: Arriving,
        document: &Document,
        moment: &Moment,
        renderer: &mut Renderer,
    ) -> Result<()> {
        let Due { record, destination, new_file, .. } = due;
        let opened = new_file.map_or(Ok(()), |place| {
            self.end_resized(record, renderer)?;
            self.open(record, destination, place, document, moment)
        });
        opened.and_then(|()| self.add_frame(record, arriving, renderer)).or_else(|error| self.fail(record, error))?;
        self.take_faults()
    }

    /// Ends the file that a recording has open, if it has one, because the next frame has another size.
    fn end_resized(&mut self, record: &Record, renderer: &mut Renderer) -> Result<()> {
        let Some(file) = self.recording(record).close(State::Starting) else { return Ok(()) };
        file.end(false, renderer, &mut self.takes);
        let recording = self.recording(record);
        recording.resizes += 1;
        if recording.resizes > MAX_SIZES {
            let error = unwritable(&record.path, format!("the limit is {MAX_SIZES} changes of size"));
            return Err(error.hint("give the `!record` a `size` that stays the same"));
        }
        let message = format!("{} changed its size, so it goes on in another file", record.path.display());
        self.tell(Diagnostic::warning(message).at(record.node.location()));
        Ok(())
    }

    fn open(
        &mut self,
        record: &Record,
        mut destination: Destination,
        place: Place,
        document: &Document,
        moment: &Moment,
    ) -> Result<()> {
        let (is_video, size, rate) = (destination.format.is_video(), record.image.size(), Rate::from_fps(moment.fps));
        if is_video && self.open_videos().filter(|open| open.latest == self.elapsed).count() >= MAX_OPEN_VIDEOS {
            return Err(unwritable(&record.path, format!("the limit is {MAX_OPEN_VIDEOS} videos at a time")));
        }
        let refused = permit::limit_options(&mut destination.options, document);
        let take = self.takes.begin(record, place.clone(), is_video, &document.options.files, self.live);
        let dub = (is_video && destination.holds_sound()).then(|| (Dub::start(&place), Passage::default()));
        let mut writer = Writer::create(&destination, place, take.naming, size.into(), rate)?;
        writer.may_drop = self.live;
        let warnings = refused.into_iter().chain(writer.warnings.drain(..));
        warnings.for_each(|warning| self.tell(warning.at(record.node.location())));
        let file = OpenFile { writer, take, size, fps: rate.map_or(moment.fps, Rate::fps), arriving: None, dub };
        self.recording(record).state = State::Open(file.into());
        Ok(())
    }

    fn add_frame(&mut self, record: &Record, arriving: Arriving, renderer: &mut Renderer) -> Result<()> {
        let (now, recording) = (self.elapsed, self.recording(record));
        if let State::Open(file) = &mut recording.state
            && file.add(arriving, now - recording.start, record.limit, renderer)?
            && let Some(file) = recording.close(State::Done)
        {
            file.end(false, renderer, &mut self.takes);
        }
        Ok(())
    }

    /// Ends every video, even if one fails, and waits until all files have their names.
    pub fn finish(&mut self, is_cut_short: bool, renderer: &mut Renderer) -> Result<()> {
        for (_, recording) in self.recordings.drain() {
            if let State::Open(file) = recording.state {
                file.end(is_cut_short, renderer, &mut self.takes);
            }
        }
        self.takes.finish(is_cut_short);
        self.take_faults()?;
        match std::mem::take(&mut self.has_failed) {
            true => Err(Diagnostic::error("a recording failed")),
            false => Ok(()),
        }
    }

    /// Gives a new version of the document its own try at the recordings that failed.
    pub fn reload(&mut self) {
        self.recordings.retain(|_, recording| !matches!(recording.state, State::Failed));
        self.told.clear();
    }

    /// Warnings, and the errors that were not returned.
    pub fn take_messages(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.messages)
    }

    /// The videos that have been finished under the names that were asked for.
    pub fn take_recorded(&mut self) -> Vec<PathBuf> {
        std::mem::take(&mut self.takes.recorded)
    }

    fn recording(&mut self, record: &Record) -> &mut Recording {
        let new = Recording { start: self.elapsed, latest: self.elapsed, resizes: 0, state: State::Starting };
        self.recordings.entry(record.path.clone()).or_insert(new)
    }

    fn open_videos(&self) -> impl Iterator<Item = &Recording> {
        self.recordings.values().filter(|recording| matches!(recording.state, State::Open(_)))
    }

    fn fail(&mut self, record: &Record, error: Diagnostic) -> Result<()> {
        match self.recording(record).close(State::Failed) {
            Some(file) => file.abandon(error, &mut self.takes),
            None => self.takes.news.push(error.at(record.node.location())),
        }
        self.take_faults()
    }

    /// Passes on what the files have to say. In a stepped run, the first error among it ends the run.
    fn take_faults(&mut self) -> Result<()> {
        let mut outcome = Ok(());
        for news in self.takes.collect() {
            match news.severity {
                Severity::Warning => self.messages.push(news),
                Severity::Error if !self.live && outcome.is_ok() => outcome = Err(news),
                // Each picture of a sequence fails in the same way, under another name.
                Severity::Error => {
                    self.has_failed |= self.live;
                    if self.told.insert(Diagnostic { message: String::new(), ..news.clone() }) {
                        self.messages.push(news);
                    }
                }
            }
        }
        outcome
    }

    fn tell(&mut self, warning: Diagnostic) {
        if self.told.insert(warning.clone()) {
            self.messages.push(warning);
        }
    }
}

impl Recording {
    /// Moves to the `next` state, and gives the file that was open.
    fn close(&mut self, next: State) -> Option<Box<OpenFile>> {
        if let State::Open(file) = std::mem::replace(&mut self.state, next) { Some(file) } else { None }
    }
}
