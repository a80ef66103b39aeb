//! A video file, from its first frame until it is ready to take its name.

use std::path::Path;

use fragloom_base::output::{Naming, PendingFile, Place};
use fragloom_base::{Diagnostic, Result};

use super::feed::{Headers, TO_STANDARD_OUTPUT};
use super::{Accompaniment, Container, Feed, Packer, Settings, extra, gif, writing};
use crate::ffmpeg::Call;
use crate::{OutputOptions, Picture, Rate};

/// A video file in the making. However it ends, the frames so far are kept in a file that plays.
pub(crate) struct VideoFile {
    container: Container,
    rate: Rate,
    // Fields are dropped in order, and the encoder must end before its file is renamed.
    encoder: Feed,
    frames: PendingFile,
}

impl VideoFile {
    /// Adds to `warnings` how the file differs from what was asked for.
    pub fn create(
        place: &Place,
        naming: Naming,
        container: Container,
        size: [u32; 2],
        rate: Rate,
        options: &OutputOptions,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Self> {
        let path = place.name();
        let (settings, packer) = prepare(path, container, size, options, warnings)?;
        if container == Container::Gif && rate.fps() > Container::GIF_FPS {
            let (name, most) = (path.display(), Container::GIF_FPS);
            warnings.push(Diagnostic::warning(format!(
                "{name} is thinned to {most} frames a second, the most that a GIF plays at"
            )));
        }
        let extra = extra::arguments(writing(path), &options.encoder, warnings)?;
        let mut frames = PendingFile::create(place.clone(), naming)?;
        if container == Container::Gif {
            frames = PendingFile::create(place.with_extension("mkv"), Naming::Part)?;
        }
        let call = fed_by(&packer, rate, writing(path))
            .args(settings.arguments(container, options))
            .args(extra)
            .args(container.running_muxer())
            .args(["-flush_packets", "1"])
            .file(frames.scratch());
        Ok(Self { container, rate, encoder: Feed::encoder(writing(path), call, packer)?, frames })
    }

    pub fn write(&mut self, number: u64, picture: Picture, may_drop: bool) -> Result<()> {
        self.frames.protect()?;
        self.encoder.write(number, picture, may_drop)
    }

    /// The best file that can be had of the frames, and why it is not all that was asked for.
    pub fn close(self, place: Place, with: &Accompaniment) -> (Option<PendingFile>, Result<()>) {
        let Self { container, rate, mut encoder, frames } = self;
        let (ended, length) = (encoder.end(), encoder.length());
        if length == 0 || ended.is_err() && !holds_a_frame(&frames) {
            frames.discard();
            return (None, if length == 0 { Ok(()) } else { ended });
        }
        let with = Some(with).filter(|with| !with.is_empty(container));
        if ended.is_err() || with.is_none() && container.running_muxer() == container.muxer() {
            return (Some(frames), ended);
        }
        let rewrite = || {
            let mut whole = PendingFile::create(place, Naming::Part)?;
            match with {
                Some(with) => with.add(&frames, &whole, (rate, length), container),
                None if container == Container::Gif => gif::convert(&frames, &whole, rate),
                None => copy(&frames, &whole, container),
            }?;
            whole.protect().map(|()| whole)
        };
        match rewrite() {
            Ok(whole) => {
                frames.discard();
                (Some(whole), Ok(()))
            }
            Err(error) => (Some(frames), Err(error)),
        }
    }
}

/// The usual pixel format goes out with no ffmpeg between.
pub(crate) fn y4m_on_standard_output(
    size: [u32; 2],
    rate: Rate,
    options: &OutputOptions,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Feed> {
    let (settings, packer) = prepare(Path::new("standard output"), Container::Y4m, size, options, warnings)?;
    if settings.takes_yuv420() {
        let ([width, height], (frames, seconds)) = (packer.padded, rate.fraction());
        let stream = format!("YUV4MPEG2 W{width} H{height} F{frames}:{seconds} Ip A1:1 C420jpeg XCOLORRANGE=LIMITED\n");
        return Feed::standard_output(packer, Headers { stream, frame: "FRAME\n" });
    }
    let call = fed_by(&packer, rate, TO_STANDARD_OUTPUT.to_owned()).args(settings.arguments(Container::Y4m, options));
    Feed::encoder(TO_STANDARD_OUTPUT.to_owned(), call.args(Container::Y4m.muxer()).onto_standard_output(), packer)
}

fn prepare(
    path: &Path,
    container: Container,
    size @ [width, height]: [u32; 2],
    options: &OutputOptions,
    warnings: &mut Vec<Diagnostic>,
) -> Result<(Settings, Packer)> {
    let settings = Settings::new(path, container, options, size)?;
    let packer = Packer::new(&settings, options.alpha, size);
    if packer.padded != size {
        let (name, padded) = (path.display(), format!("{}x{}", packer.padded[0], packer.padded[1]));
        let message =
            format!("{name} is padded from {width}x{height} to {padded}, as its pixel format needs an even size");
        warnings.push(Diagnostic::warning(message));
    }
    Ok((settings, packer))
}

fn fed_by(packer: &Packer, rate: Rate, context: String) -> Call {
    let size = format!("{}x{}", packer.padded[0], packer.padded[1]);
    let form = ["-f", "rawvideo", "-pix_fmt", packer.pixel_format(), "-s", &size, "-framerate", &rate.to_string()];
    Call::ffmpeg(context).args(form).args(["-i", "pipe:0"])
}

fn copy(frames: &PendingFile, whole: &PendingFile, container: Container) -> Result<()> {
    let call = Call::ffmpeg(writing(whole.place().name())).input(frames.scratch());
    call.args(["-c", "copy"]).args(container.muxer()).file(whole.scratch()).run()
}

/// Whether an encoder that failed has left anything to see. If ffprobe cannot be asked, the file is taken to.
fn holds_a_frame(file: &PendingFile) -> bool {
    let first_frames = ["-read_intervals", "%+#1", "-show_entries", "frame=media_type", "-of", "csv"];
    let probe = Call::ffprobe(String::new()).args(first_frames).input(file.scratch()).read(|_| false);
    let report = probe.ok().and_then(|(_process, report)| std::io::read_to_string(report).ok());
    report.is_none_or(|report| report.contains("video"))
}
