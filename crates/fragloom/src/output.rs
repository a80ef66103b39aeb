//! The rules for an output's name, which exports and `!record` nodes share.

use std::path::{Path, PathBuf};

use fragloom_base::{Diagnostic, Files, Result};
use fragloom_media::unwritable;

pub fn unknown_format(path: &Path) -> Diagnostic {
    unwritable(path, "its extension names no known format").hint(
        "pictures are .png, .jpg, .webp, .gif, .bmp, .tiff, .exr and .hdr; videos are .mp4, .mov, .webm, .mkv and .ogv",
    )
}

pub fn refuse_input(output: &Path, files: &Files) -> Result<()> {
    if files.has_read(output) { Err(unwritable(output, "it is also an input")) } else { Ok(()) }
}

/// The name for a part of an output, which must not replace a whole one.
pub fn beside_any_earlier(path: &Path) -> PathBuf {
    let extension = path.extension().unwrap_or_default().display();
    let names = (1..).map(|count| path.with_extension(format!("partial-{count}.{extension}")));
    [path.to_owned()].into_iter().chain(names).find(|name| !name.exists()).expect("there are names without end")
}
