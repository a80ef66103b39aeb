//! The footage or the photograph that an export filters, and what is kept of it.

use std::path::Path;
use std::sync::Arc;

use fragloom_base::Diagnostic;
use fragloom_media::{Accompaniment, Clip, Container, Credit, Excerpt, OutputFormat, Video};
use fragloom_nodes::Frame;

use super::{Export, Schedule, Sound};
use crate::Document;

pub(super) enum Original {
    None,
    Clip(Arc<Clip>),
    /// With its bits.
    Still(Arc<Credit>, u32),
}

impl Original {
    /// The first input if that is a picture, and else the first video. Any other picture is a part of the work, such as
    /// a logo, whose credit and place are not the work's.
    pub fn of(document: &Document, frame: &Frame) -> Self {
        let absolute = |path: &Path| std::path::absolute(path).ok();
        let first = document.options.inputs.first().and_then(|first| absolute(first));
        let still = frame.stills.iter().find(|still| first.is_some() && absolute(&still.path) == first);
        let video = frame.clips.iter().find(|clip| clip.video().is_some());
        match (still, video) {
            _ if document.join().is_some() => Self::None,
            (Some(still), _) => Self::Still(Arc::clone(&still.credit), still.bits),
            (None, video) => video.cloned().map_or(Self::None, Self::Clip),
        }
    }

    pub fn video(&self) -> Option<&Video> {
        if let Self::Clip(clip) = self { clip.video() } else { None }
    }

    pub fn bits(&self) -> u32 {
        if let Self::Still(_, bits) = self { *bits } else { self.video().map_or(8, |video| video.layout.bits) }
    }
}

impl Schedule {
    /// What each of its pictures is given.
    pub(super) fn credit(&self, export: &Export) -> Arc<Credit> {
        match &self.original {
            Original::Still(credit, _) if !export.strip => Arc::clone(credit),
            _ => Arc::default(),
        }
    }

    /// The footage whose tracks and metadata are kept.
    pub(super) fn excerpt(&self, export: &Export) -> Option<Excerpt> {
        let start = self.rate.time_of(self.frames.start + self.overlap);
        match &self.original {
            Original::Clip(clip) if !export.strip => Some(Excerpt { clip: Arc::clone(clip), start }),
            _ => None,
        }
    }

    /// The names of what the original has, and the output will not, though nobody asked for that.
    pub(super) fn left_out(&self, export: &Export) -> Vec<String> {
        let (to, mut names) = (&self.destination, Vec::new());
        match to.format {
            OutputFormat::Sound => return names,
            OutputFormat::Picture(_) => {}
            // Pictures and raw frames hold as little of a clip as Y4M does.
            _ => {
                let with = Accompaniment { original: self.excerpt(export), ..Accompaniment::default() };
                names = with.left_out(to.container().unwrap_or(Container::Y4m), self.rate, export.sound == Sound::Own);
            }
        }
        let credit = self.credit(export);
        names.extend(to.format.picture().into_iter().flat_map(|format| credit.left_out_of(format)).map(str::to_owned));
        let (bits, is_shallow) = (self.original.bits(), self.encoding.depth == crate::Depth::U8);
        let is_chosen = !export.wants_depth() || export.pixel_format.is_some();
        names.extend((bits > 8 && is_shallow && !is_chosen).then(|| format!("depth of {bits} bits")));
        let is_hdr = self.original.video().is_some_and(|video| video.layout.space.is_hdr());
        names.extend((is_hdr && export.hdr.is_none() && to.format.is_video()).then(|| "HDR (see `--hdr`)".to_owned()));
        names
    }
}

/// One line for them all.
pub(super) fn warning(output: &Path, left_out: &[String]) -> Option<Diagnostic> {
    let (last, others) = left_out.split_last()?;
    let list = if others.is_empty() { last.clone() } else { format!("{} or {last}", others.join(", ")) };
    let name = if output == Path::new("-") { "standard output".into() } else { output.to_string_lossy() };
    Some(Diagnostic::warning(format!("{name} does not keep the input's {list}")))
}
