//! Any frame of a video on request, with the next ones decoded ahead in whichever direction it is playing.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

use fragloom_base::{Diagnostic, Result};

use super::decoder::Decoder;
use super::{Clip, Cue, Planes, Source, Video, reading};

/// Backward play decodes a stretch forwards and holds it. This is room for the usual 250-frame group at 720p.
const MAX_HELD_BYTES: usize = 384 << 20;
const MAX_HELD_FRAMES: usize = 512;
/// A loop that fits in this is decoded only once.
const MAX_LOOP_BYTES: usize = 96 << 20;
/// How many frames are decoded ahead in forward play.
const AHEAD: usize = 6;
/// A longer step back is a seek, and not backward play.
const MAX_BACKWARD_STEP: isize = 8;
/// Starting ffmpeg costs about as much as decoding this many frames.
const RESTART_FRAMES: usize = 32;

pub struct VideoReader {
    shared: Arc<Shared>,
}

struct Shared {
    clip: Arc<Clip>,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    /// The frame that was asked for last.
    cursor: Option<usize>,
    backward: bool,
    /// The frames in play, and whether the first follows the last.
    span: Range<usize>,
    wraps: bool,
    /// How many frames may be held.
    room: usize,
    held: BTreeMap<usize, Planes>,
    failure: Option<Diagnostic>,
    closed: bool,
}

impl VideoReader {
    pub fn new(clip: Arc<Clip>) -> Result<Self> {
        if clip.video.is_none() {
            return Err(Diagnostic::error(format!("{}: it holds sound, but no video", reading(&clip.name))));
        }
        let shared = Arc::new(Shared { clip, state: Mutex::default(), changed: Condvar::new() });
        if shared.clip.is_stream() {
            return Ok(Self { shared });
        }
        let worker = Arc::clone(&shared);
        thread::spawn(move || {
            let failure = worker.decode_ahead().err();
            worker.lock().failure = failure;
            worker.changed.notify_all();
        });
        Ok(Self { shared })
    }

    pub fn clip(&self) -> &Arc<Clip> {
        &self.shared.clip
    }

    pub fn video(&self) -> &Video {
        self.shared.video()
    }

    /// The frame at a moment, as soon as it is decoded.
    pub fn frame(&mut self, cue: &Cue) -> Result<Planes> {
        self.shared.lock().move_to(cue, self.video());
        self.wait_for(cue.frame)
    }

    /// The frame after that at a moment that lies between two.
    pub fn following_frame(&mut self, cue: &Cue) -> Result<Planes> {
        self.shared.lock().move_to(cue, self.video());
        self.wait_for((cue.frame + 1).min(self.video().frame_count() - 1))
    }

    fn wait_for(&self, frame: usize) -> Result<Planes> {
        if let Source::Stream(stream) = &self.video().source {
            return stream.frame(frame);
        }
        self.shared.changed.notify_all();
        let mut state = self.shared.lock();
        loop {
            match (state.held.get(&frame), &state.failure) {
                (Some(planes), _) => return Ok(planes.clone()),
                (None, Some(failure)) => return Err(failure.clone()),
                (None, None) => state = self.shared.wait(state),
            }
        }
    }
}

impl Drop for VideoReader {
    fn drop(&mut self) {
        self.shared.lock().closed = true;
        self.shared.changed.notify_all();
    }
}

impl State {
    fn move_to(&mut self, cue: &Cue, video: &Video) {
        let cycle = cue.cycle.clone().filter(|cycle| cycle.contains(&cue.frame));
        self.wraps = cycle.is_some();
        let count = video.frame_count();
        // A cycle's last frame can be interpolated with the one beyond it.
        self.span = cycle.map_or(0..count, |cycle| cycle.start..count.min(cycle.end + 1));
        if let Some(before) = self.cursor.replace(cue.frame).filter(|before| *before != cue.frame) {
            let (back, length) = (before as isize - cue.frame as isize, self.span.len() as isize);
            let back = if self.wraps { (back + length / 2).rem_euclid(length) - length / 2 } else { back };
            self.backward = (1..=MAX_BACKWARD_STEP).contains(&back);
        }
        let bytes = video.layout.plane_bytes(video.size).sum::<usize>();
        let is_short_loop = self.wraps && self.span.len() < (MAX_LOOP_BYTES / bytes).min(MAX_HELD_FRAMES);
        self.room = match (is_short_loop, self.backward) {
            (true, _) => self.span.len() + 2,
            (false, true) => (MAX_HELD_BYTES / bytes).clamp(3, MAX_HELD_FRAMES),
            (false, false) => (MAX_HELD_BYTES / bytes).clamp(3, AHEAD + 2),
        };
    }

    /// How soon a frame will be wanted. The one after the cursor is wanted at once, for interpolation.
    fn distance(&self, frame: usize) -> usize {
        let cursor = self.cursor.unwrap_or(0);
        if frame == cursor || frame == cursor + 1 {
            return frame - cursor;
        }
        let (from, to) = if self.backward { (frame, cursor) } else { (cursor, frame) };
        match to.checked_sub(from) {
            _ if !self.span.contains(&frame) => usize::MAX,
            Some(steps) => steps + usize::from(self.backward),
            None if self.wraps => to + self.span.len() - from + usize::from(self.backward),
            None => usize::MAX,
        }
    }

    /// The frame that is wanted soonest and is not held.
    fn first_missing(&self, frame_count: usize) -> Option<usize> {
        let cursor = self.cursor?;
        let Range { start, end } = self.span;
        let step = |frame: &usize| match self.backward {
            true if *frame > start => Some(frame - 1),
            false if frame + 1 < end => Some(frame + 1),
            _ => self.wraps.then_some(if self.backward { end - 1 } else { start }),
        };
        let coming = std::iter::successors(Some(cursor), step).take(self.room + 1);
        [cursor, cursor + 1]
            .into_iter()
            .chain(coming)
            .find(|frame| *frame < frame_count && !self.held.contains_key(frame))
    }

    fn farthest(&self) -> Option<usize> {
        self.held.keys().copied().max_by_key(|frame| self.distance(*frame))
    }

    fn has_room_for(&self, frame: usize) -> bool {
        self.held.len() < self.room || self.farthest().is_some_and(|held| self.distance(held) > self.distance(frame))
    }

    fn hold(&mut self, frame: usize, raw: Planes) {
        self.held.insert(frame, raw);
        while self.held.len() > self.room
            && let Some(farthest) = self.farthest()
        {
            self.held.remove(&farthest);
        }
    }
}

impl Shared {
    fn video(&self) -> &Video {
        self.clip.video.as_ref().expect("a reader is made only for a clip with video")
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wait<'a>(&self, state: MutexGuard<'a, State>) -> MutexGuard<'a, State> {
        self.changed.wait(state).unwrap_or_else(PoisonError::into_inner)
    }

    fn decode_ahead(&self) -> Result<()> {
        let video = self.video();
        let mut decoder: Option<Decoder> = None;
        // Backward stretches begin short, so that a turn does not stall, and grow, so that ffmpeg seldom starts.
        let mut stretch = RESTART_FRAMES;
        let mut state = self.lock();
        while !state.closed {
            let Some(wanted) = state.first_missing(video.frame_count()) else {
                state = self.wait(state);
                continue;
            };
            if let Some(running) = decoder.as_mut().filter(|running| self.is_on_the_way(running, wanted, &state)) {
                // Going backwards, the frames on the way are wanted too, and must not push each other out.
                let is_urgent = state.distance(wanted) <= 1;
                let to_hold = if state.backward && !is_urgent { running.first } else { wanted };
                if !state.has_room_for(to_hold) {
                    state = self.wait(state);
                    continue;
                }
                drop(state);
                let (frame, raw) = running.next()?;
                state = self.lock();
                state.hold(frame, raw);
                self.changed.notify_all();
                continue;
            }
            let frames = if state.backward {
                let frames = self.stretch_up_to(wanted, stretch, &state);
                stretch = (stretch * 4).min(MAX_HELD_FRAMES);
                frames
            } else {
                stretch = RESTART_FRAMES;
                wanted..video.frame_count()
            };
            drop(state);
            drop(decoder.take());
            decoder = Some(Decoder::start(&self.clip, video, frames)?);
            state = self.lock();
        }
        Ok(())
    }

    /// Whether reading on reaches a frame sooner than starting again would.
    fn is_on_the_way(&self, decoder: &Decoder, frame: usize, state: &State) -> bool {
        let from_key = frame - self.video().timeline.key_at_or_before(frame);
        let worthwhile = if state.backward { state.room } else { 0 };
        decoder.frames.contains(&frame) && frame - decoder.frames.start <= worthwhile.max(RESTART_FRAMES + from_key)
    }

    /// About `length` frames that end with `last`, from a key frame if there is room.
    fn stretch_up_to(&self, last: usize, length: usize, state: &State) -> Range<usize> {
        let timeline = &self.video().timeline;
        let earliest = last.saturating_sub(state.room - 3).max(state.span.start).min(last);
        let start = match timeline.key_at_or_before(last.saturating_sub(length)) {
            key if key >= earliest => key,
            _ => timeline.key_at_or_after(earliest).filter(|key| *key <= last).unwrap_or(earliest),
        };
        start..(last + 2).min(timeline.len())
    }
}
