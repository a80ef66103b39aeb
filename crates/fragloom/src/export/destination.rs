//! Where an export goes, and which of its options fit there.

use std::ops::Range;

use fragloom_base::output::unwritable;
use fragloom_base::{Files, Result};
use fragloom_media::{Container, Destination, OutputFormat, OutputOptions, PictureFormat};

use super::Export;
use super::original::Original;
use crate::output::refuse_input;

/// The defaults of x264 and x265 show blocks in the gradients that shaders are full of.
const CRF: &str = "18";

impl Export {
    pub(super) fn destination(&self) -> Result<Destination> {
        let Self { output: name, take, deep, quality, codec, pixel_format, encoder, hdr, y4m, .. } = self.clone();
        let is_animated = take.length.is_some() || take.start.is_none() && Container::of(&name) == Some(Container::Gif);
        let format = OutputFormat::of(&name, is_animated)?;
        self.refuse_misfits(&format)?;
        let options =
            OutputOptions { alpha: take.alpha, deep, quality, codec, pixel_format, encoder, hdr, is_y4m: y4m };
        Ok(Destination { name, format, options })
    }

    /// Settles what was left open until the original was known.
    pub(super) fn fit(&self, to: &mut Destination, original: &Original) {
        if self.hdr.is_some() || original.bits() > 8 && self.wants_depth() {
            to.deepen(original.video());
        }
        let OutputOptions { codec, encoder, alpha, .. } = &mut to.options;
        if let OutputFormat::Video(container) = to.format
            && matches!(
                codec.as_deref().unwrap_or(container.usual_codec(*alpha)),
                "h264" | "libx264" | "hevc" | "h265" | "libx265"
            )
            && !encoder.iter().any(|(name, _)| matches!(name.as_str(), "crf" | "qp" | "b"))
        {
            encoder.push(("crf".to_owned(), CRF.to_owned()));
        }
    }

    /// Whether nothing asks for 8 bits.
    pub(super) fn wants_depth(&self) -> bool {
        !self.shallow && !self.take.dither
    }

    /// An option that would do nothing is more likely a mistake than not.
    fn refuse_misfits(&self, format: &OutputFormat) -> Result<()> {
        let (is_video, is_sequence) = (format.is_video(), matches!(format, OutputFormat::Sequence(..)));
        let has_pixel_format = self.pixel_format.is_some() && !self.y4m;
        let has_video_options = self.codec.is_some() || has_pixel_format || !self.encoder.is_empty();
        let (is_raw, loops) = (matches!(format, OutputFormat::Raw), self.loop_fade.is_some());
        let holds_floats = format.picture().is_some_and(PictureFormat::holds_floats);
        let holds_16_bits = is_raw && !self.y4m || format.picture().is_some_and(PictureFormat::holds_16_bits);
        let misfits = [
            (self.resume && !is_sequence, "only a sequence, such as frame%04d.png, can be resumed"),
            (self.deep && !holds_16_bits, "only PNG, TIFF and raw frames have 16 bits a channel"),
            (has_video_options && !is_video, "only a video has a codec, a pixel format and encoder options"),
            (
                self.quality.is_some() && !format.picture().is_some_and(PictureFormat::has_quality),
                "only JPEG has a quality",
            ),
            (self.y4m && !is_raw, "only standard output takes `--format`, as a file's extension gives its own"),
            (self.hdr.is_some() && !is_video && !holds_floats, "only a video or a picture of floats holds HDR"),
            (loops && !is_video && !is_sequence && !is_raw, "only moving pictures make a loop"),
            (
                loops && (self.resume || self.from_frames.is_some()),
                "a loop is drawn in one run, as its end needs its start",
            ),
            (self.from_frames.is_some() && !is_video, "only a video is made from finished frames"),
        ];
        misfits.iter().find(|(misfits, _)| *misfits).map_or(Ok(()), |(_, why)| Err(unwritable(&self.output, why)))
    }
}

/// Fails if any file that these frames would go to has been read.
pub(super) fn refuse_inputs(destination: &Destination, frames: &Range<u64>, files: &Files) -> Result<()> {
    match &destination.format {
        OutputFormat::Sequence(pattern, _) => {
            let mut earlier = pattern.frames_on_disk().into_iter().filter(|frame| frames.contains(frame));
            earlier.try_for_each(|frame| refuse_input(&pattern.path(frame), files))
        }
        OutputFormat::Raw => Ok(()),
        _ => refuse_input(&destination.name, files),
    }
}
