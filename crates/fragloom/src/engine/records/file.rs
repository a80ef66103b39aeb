//! One file of a recording, while frames come to it.

use fragloom_base::output::{Naming, Place};
use fragloom_base::{Diagnostic, Result};
use fragloom_media::{Accompaniment, Dub, Passage, Writer};
use glam::UVec2;

use super::takes::{Take, Takes};
use crate::engine::readback::Arriving;
use crate::engine::renderer::Renderer;

pub struct OpenFile {
    pub writer: Writer,
    pub take: Take,
    pub size: UVec2,
    pub fps: f64,
    /// The latest frame and its number. It is fetched when the next has been started, so that the device stays busy.
    pub arriving: Option<(u64, Arriving)>,
    /// Its sound, with what that would be during the latest frame if it were the last.
    pub dub: Option<(Dub, Passage)>,
}

impl OpenFile {
    /// Says whether this frame is the file's last. `seconds` and `limit` count from the start of the recording.
    pub fn add(
        &mut self,
        arriving: Arriving,
        seconds: f64,
        limit: Option<f64>,
        renderer: &mut Renderer,
    ) -> Result<bool> {
        let number_at = |seconds: f64| (seconds * self.fps).round() as u64;
        let (number, last) = (number_at(seconds), limit.map_or(u64::MAX, number_at).saturating_sub(1));
        if let Some((number, earlier)) = self.arriving.replace((number.min(last), arriving)) {
            self.writer.write(number, renderer.receive(earlier)?)?;
        }
        Ok(number >= last || !self.take.is_video)
    }

    pub fn hear(&mut self, passage: &Passage) {
        if let Some((dub, last)) = &mut self.dub {
            *last = passage.sequel(1.0 / self.fps);
            dub.add(passage.clone());
        }
    }

    pub fn end(self, is_cut_short: bool, renderer: &mut Renderer, takes: &mut Takes) {
        let Self { mut writer, mut take, arriving, dub, .. } = self;
        let last = arriving.map(|(number, last)| (number, renderer.receive(last)));
        if is_cut_short && take.naming == Naming::Successor {
            take.naming = Naming::Stopped;
        }
        // A stepped scene may read a picture on the frame after it is written.
        let waits = !writer.may_drop && !take.is_video;
        takes.end(take, waits, move |naming| {
            // The last frame gives a video its length, so it is never dropped. A lost device costs only this frame.
            writer.may_drop = false;
            let written = last.map_or(Ok(()), |(number, last)| writer.write(number, last?));
            finish(writer, dub, written, naming)
        });
    }

    /// A stepped run ends on this frame, so it waits to hear where the frames so far were kept.
    pub fn abandon(self, error: Diagnostic, takes: &mut Takes) {
        let Self { writer, take, dub, .. } = self;
        takes.end(take, !writer.may_drop, move |naming| finish(writer, dub, Err(error), naming));
    }
}

fn finish(writer: Writer, dub: Option<(Dub, Passage)>, outcome: Result<()>, naming: Naming) -> Result<Option<Place>> {
    let silence = Accompaniment::default();
    let Some((dub, last)) = dub else { return writer.finish(outcome, naming, &silence) };
    dub.add(last);
    dub.finish(|sound| match sound {
        Ok(sound) => writer.finish(outcome, naming, sound),
        Err(error) => writer.finish(outcome.and(Err(error)), naming, &silence),
    })
}
