//! An outlet's thread: it turns frames into one unbroken stream, and sends that for as long as anyone takes it.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use fragloom_base::{Diagnostic, Result};

use super::{Address, Delivery, Link, News, matroska};
use crate::encode::{Packer, unbuffered_output};
use crate::sound::pcm;
use crate::{Mixer, Passage, Picture, Pixels, Rate, SAMPLE_RATE};

const RETRY: Duration = Duration::from_secs(1);
/// After this long with no frame, as in a pause, the last picture goes on being sent, with silence.
const IDLE: Duration = Duration::from_millis(250);
/// A receiver that has taken the stream for this long is known to be there.
const PROOF: Duration = Duration::from_secs(2);

pub struct Stream {
    pub address: Address,
    pub rate: Rate,
    pub kilobits: Option<u32>,
    pub packer: Packer,
    pub link: Arc<Link>,
    pub deliveries: Receiver<Delivery>,
    pub held: Held,
}

#[derive(Default)]
pub struct Held {
    mixer: Mixer,
    /// The latest picture, until it is packed as `frame`.
    picture: Option<Picture>,
    frame: Vec<u8>,
    has_failed: bool,
    is_mute: bool,
}

impl Stream {
    /// Ends when the outlet is dropped, or standard output is closed.
    pub fn run(mut self) {
        while let Err(error) = self.connect_and_send() {
            if !std::mem::replace(&mut self.held.has_failed, true) {
                let warning = Diagnostic::warning(self.address.censor(&error.message));
                let again = (!self.address.is_standard_output()).then_some("it is tried again every second");
                self.link.tell(News::Problem(again.into_iter().fold(warning, Diagnostic::hint)));
            }
            if self.address.is_standard_output() || !self.sit_out(Instant::now() + RETRY) {
                return;
            }
        }
    }

    /// Says whether the outlet is still there.
    fn sit_out(&mut self, until: Instant) -> bool {
        loop {
            match self.receive(until.saturating_duration_since(Instant::now())) {
                Ok(_) => {}
                Err(ending) => return ending == RecvTimeoutError::Timeout,
            }
        }
    }

    fn receive(&mut self, patience: Duration) -> Result<Passage, RecvTimeoutError> {
        let Delivery { picture, passage } = self.deliveries.recv_timeout(patience)?;
        if picture.is_some() {
            self.link.pictures_waiting.fetch_sub(1, Ordering::Relaxed);
            self.held.picture = picture;
        }
        Ok(passage)
    }

    fn connect_and_send(&mut self) -> Result<()> {
        let Some(call) = self.address.sender(self.packer.padded, self.rate, self.kilobits) else {
            let sent = unbuffered_output().and_then(|output| self.send(output));
            return sent.map_err(|cause| Diagnostic::error(format!("{}: {cause}", self.address.failure())));
        };
        let (process, pipe) = call.feed()?;
        *self.link.sender() = Some(process);
        let sent = self.send(pipe);
        let Some(mut process) = self.link.let_sender_end() else {
            return Err(Diagnostic::error(format!("{}: it has stopped taking the stream", self.address.failure())));
        };
        process.finish().and_then(|log| sent.map_err(|_| process.error("has stopped", &log)))
    }

    fn send(&mut self, mut pipe: impl Write) -> io::Result<()> {
        let began = Instant::now();
        pipe.write_all(&matroska::header(self.packer.padded, self.rate))?;
        let samples_in = |time: Duration| (time.as_secs_f64() * f64::from(SAMPLE_RATE)) as usize;
        let period = Duration::from_secs_f64(self.rate.time_of(1));
        // When the last frame came, and the samples of silence that have been sent since.
        let (mut sent, mut latest, mut filled) = (0, began, 0);
        loop {
            let quiet =
                if filled == 0 { IDLE } else { Duration::from_secs_f64(filled as f64 / f64::from(SAMPLE_RATE)) };
            let sound = match self.receive((quiet + period).saturating_sub(latest.elapsed())) {
                Ok(Passage { count: 0, .. }) => continue,
                Ok(passage) => {
                    // A slow frame brings the sound of the whole wait, for some of which silence has stood in.
                    let covered = std::mem::take(&mut filled).min(passage.count.saturating_sub(samples_in(period)));
                    latest = Instant::now();
                    self.mix(&passage).split_off(covered)
                }
                Err(RecvTimeoutError::Timeout) => {
                    let due = samples_in(latest.elapsed());
                    vec![[0.0; 2]; due - std::mem::replace(&mut filled, due)]
                }
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
            };
            if let Some(picture) = self.held.picture.take() {
                self.packer.pack(fitted(picture, self.packer.size), &mut self.held.frame);
            }
            let (frame, bytes) = (&self.held.frame, pcm(&sound));
            if frame.is_empty() || sound.is_empty() {
                continue;
            }
            // A passage ends at its picture, but the stream must start with one.
            let end = sent + sound.len() as u64;
            let picture_at = |sample| [matroska::before_picture(sample, frame.len()).into(), frame.into()];
            let first = (sent == 0).then(|| picture_at(0)).into_iter().flatten();
            let heard: [std::borrow::Cow<[u8]>; 2] = [matroska::before_sound(sent, bytes.len()).into(), bytes.into()];
            self.link.note_waiting(true);
            let written = first.chain(heard).chain(picture_at(end)).try_for_each(|part| pipe.write_all(&part));
            self.link.note_waiting(false);
            written?;
            sent = end;
            if began.elapsed() > PROOF && std::mem::take(&mut self.held.has_failed) {
                self.link.tell(News::Restored);
            }
        }
    }

    fn mix(&mut self, passage: &Passage) -> Vec<[f32; 2]> {
        let mixed = (!self.held.is_mute).then(|| passage.mixed(&mut self.held.mixer)).transpose();
        let mixed = mixed.unwrap_or_else(|error| {
            self.held.is_mute = true;
            self.link
                .tell(News::Problem(Diagnostic::warning(format!("{} gets no sound: {}", self.address, error.message))));
            None
        });
        mixed.unwrap_or_else(|| vec![[0.0; 2]; passage.count])
    }
}

/// Between black bars, as a receiver cannot follow a change of size.
fn fitted(picture: Picture, [width, height]: [u32; 2]) -> Picture {
    if [picture.width, picture.height] == [width, height] {
        return picture;
    }
    let zoom = (f64::from(width) / f64::from(picture.width)).min(f64::from(height) / f64::from(picture.height));
    let side = |old: u32, most: u32| ((f64::from(old) * zoom).round() as u32).clamp(1, most);
    let inner = picture.resized(side(picture.width, width), side(picture.height, height));
    let (row, left) = (4 * width as usize, 4 * ((width - inner.width) / 2) as usize);
    let mut values = vec![0; row * height as usize];
    let rows = values.chunks_mut(row).skip(((height - inner.height) / 2) as usize);
    for (row, source) in rows.zip(inner.to_u8().chunks(4 * inner.width as usize)) {
        row[left..][..source.len()].copy_from_slice(source);
    }
    Picture { width, height, pixels: Pixels::U8(values) }
}
