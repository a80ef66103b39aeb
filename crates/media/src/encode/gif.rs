//! An animated GIF with one palette, made for the whole of it.

use std::path::Path;

use fragloom_base::Result;

use super::{Container, writing};
use crate::ffmpeg::Call;
use crate::{PendingFile, Rate};

/// Goes through `frames` twice, where a single pass would hold them all in memory.
pub(super) fn convert(frames: &Path, rate: Rate, name: &Path) -> Result<PendingFile> {
    let (palette, gif) = (PendingFile::create(name)?, PendingFile::create(name)?);
    let palette_format = ["-f", "rawvideo", "-pix_fmt", "bgra"];
    let call = || Call::ffmpeg(writing(name)).input(frames);
    call().args(["-vf", "palettegen"]).args(palette_format).file(palette.scratch()).run()?;
    let most = Container::GIF_FPS;
    let thin = if rate.fps() > most { format!("fps={most}:eof_action=pass") } else { "null".to_owned() };
    // An ordered dither stays still where the picture does, so it neither crawls nor swells the file.
    let filters = format!("[0:v]{thin}[frames];[frames][1:v]paletteuse=dither=bayer:bayer_scale=4:diff_mode=rectangle");
    call()
        .args(palette_format)
        .args(["-s", "16x16", "-i"])
        .file(palette.scratch())
        .args(["-filter_complex", &filters, "-fps_mode", "passthrough"])
        .args(Container::Gif.muxer())
        .file(gif.scratch())
        .run()?;
    Ok(gif)
}
