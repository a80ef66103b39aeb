//! The picture as it leaves the window: to live outputs, and to the recording that a key starts.

use std::path::PathBuf;

use fragloom_base::Result;
use fragloom_lang::Node;
use fragloom_media::live::outlet::{News, Outlet};
use fragloom_media::{OutputOptions, Rate};
use fragloom_nodes::{Frame, Record};

use super::Player;
use crate::engine::windows_of;

/// A recording shares the processor with the show.
const ENCODER: [(&str, &str); 2] = [("preset", "veryfast"), ("crf", "18")];

#[derive(Default)]
pub struct Outputs {
    /// They open with the first picture. Each comes with the content of the last that it took.
    outlets: Vec<(Outlet, Option<u64>)>,
    recording: Option<PathBuf>,
}

impl Player {
    pub fn is_recording(&self) -> bool {
        self.outputs.recording.is_some()
    }

    pub(super) fn toggle_recording(&mut self) {
        if let Some(path) = self.outputs.recording.take() {
            let engine = &mut self.session.engine;
            return engine.records.end(&path, &mut engine.renderer);
        }
        self.outputs.recording = self.dated_name("mp4");
        if let Some(path) = &self.outputs.recording {
            self.note(&format!("recording {}", path.display()));
        }
    }

    pub(super) fn add_recording(&self, frame: &mut Frame) {
        let record = self.outputs.recording.clone().zip(windows_of(frame).next()).map(|(path, window)| {
            let encoder = ENCODER.map(|(name, value)| (name.to_owned(), value.to_owned())).into();
            let options = OutputOptions { encoder, ..OutputOptions::default() };
            Record { node: Node::new("record"), path, image: window.image.clone(), options, limit: None }
        });
        frame.records.extend(record);
    }

    /// Hands the first window's picture, and the sound that leads up to it, to each live output.
    pub(super) fn send_frame(&mut self) -> Result<()> {
        let (equipment, size) = (&self.settings.equipment, self.lone_size());
        let (engine, Some(surface)) = (&mut self.session.engine, self.shown.surfaces.first()) else { return Ok(()) };
        if self.outputs.outlets.is_empty()
            && !equipment.outputs.is_empty()
            && let Some(rate) = Rate::from_fps(self.session.transport.moment().fps)
        {
            let open = |address| Outlet::open(address, size.unwrap_or(surface.size()), rate, equipment.kilobits);
            self.outputs.outlets = equipment.outputs.iter().cloned().map(|address| (open(address), None)).collect();
        }
        let (passage, content) = (std::mem::take(&mut engine.soundtrack.latest), Some(surface.content()));
        let wants = |(outlet, has): &(Outlet, Option<u64>)| *has != content && outlet.has_room();
        let mut left = self.outputs.outlets.iter().filter(|outlet| wants(outlet)).count();
        let mut picture = (left > 0).then(|| engine.read(surface)).transpose()?;
        for outlet in &mut self.outputs.outlets {
            let own = match (wants(outlet), left) {
                (false, _) => None,
                (true, ..=1) => picture.take(),
                (true, _) => picture.clone().inspect(|_| left -= 1),
            };
            let is_new = own.is_some();
            if outlet.0.send(own, passage.clone()) && is_new {
                outlet.1 = content;
            }
        }
        Ok(())
    }

    pub(super) fn report_outlets(&mut self) {
        let news_of = |(outlet, _): &(Outlet, _)| {
            Vec::from_iter(outlet.take_news().into_iter().map(|it| (outlet.address.clone(), it)))
        };
        for (address, news) in Vec::from_iter(self.outputs.outlets.iter().flat_map(news_of)) {
            match news {
                News::Problem(problem) => self.problem(&problem),
                News::Restored => self.note(&format!("sending to {address} again")),
            }
        }
    }
}
