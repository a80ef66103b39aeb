//! The sound of a recording, which is written beside its frames and joins them at the end.

use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::panic::resume_unwind;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};

use fragloom_base::output::{Naming, PendingFile, Place, unwritable};
use fragloom_base::{Files, Result};

use super::passage::{au_header, pcm};
use super::{Mixer, Passage};
use crate::{Accompaniment, Clip, Excerpt};

const SAMPLE_BYTES: i64 = 4;

/// A recording in which nothing is heard gets no file, and no track.
pub struct Dub {
    passages: Sender<Passage>,
    writer: JoinHandle<Result<Option<PendingFile>>>,
}

impl Dub {
    /// If the run dies, the sound so far is recovered beside the video at `place`.
    pub fn start(place: &Place) -> Self {
        let (place, (passages, queued)) = (place.with_extension("au"), mpsc::channel());
        Self { passages, writer: thread::spawn(move || write(&place, queued)) }
    }

    /// An error is given at the end.
    pub fn add(&self, passage: Passage) {
        self.passages.send(passage).ok();
    }

    /// Calls `join` with the sound. If there is none to be had, it is still called, so that the frames are kept.
    pub fn finish<T>(self, join: impl FnOnce(Result<&Accompaniment>) -> Result<T>) -> Result<T> {
        drop(self.passages);
        let file = match self.writer.join().unwrap_or_else(|panic| resume_unwind(panic)) {
            Ok(Some(file)) => file,
            other => return join(other.and(Ok(&Accompaniment::default()))),
        };
        let sound =
            Clip::open(&Files::default(), file.scratch()).map(|clip| Excerpt { clip: Arc::new(clip), start: 0.0 });
        let with = sound.map(|sound| Accompaniment { sound: Some(sound), ..Accompaniment::default() });
        match join(with.as_ref().map_err(Clone::clone)) {
            Ok(joined) => {
                file.discard();
                Ok(joined)
            }
            Err(error) => Err(file.abandon(error)),
        }
    }
}

fn write(place: &Place, passages: Receiver<Passage>) -> Result<Option<PendingFile>> {
    let (mut passages, mut silence) = (passages.into_iter().peekable(), 0);
    while let Some(passage) = passages.next_if(Passage::is_silent) {
        silence += passage.count as i64;
    }
    if passages.peek().is_none() {
        return Ok(None);
    }
    let (mut pending, mut mixer) = (PendingFile::create(place.clone(), Naming::Part)?, Mixer::default());
    let failed = |cause| unwritable(place.name(), cause);
    let mut file = File::create(pending.scratch()).map_err(failed)?;
    file.write_all(&au_header()).and_then(|()| file.seek(SeekFrom::Current(silence * SAMPLE_BYTES))).map_err(failed)?;
    pending.protect()?;
    match passages.try_for_each(|passage| file.write_all(&pcm(&passage.mixed(&mut mixer)?)).map_err(failed)) {
        Ok(()) => Ok(Some(pending)),
        Err(error) => Err(pending.abandon(error)),
    }
}
