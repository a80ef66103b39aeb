//! Decoding a file on another thread, before a frame asks for it.

use std::path::Path;

use fragloom_base::Files;

use crate::picture::read::read;
use crate::{Clip, SoundReader, is_clip, is_picture};

/// Leaves in `files` the slow part of opening a picture, a video or a sound. Errors are left for the frame to find.
pub fn decode_ahead(files: &Files, path: &Path) {
    if is_clip(files, path) {
        let Ok(clip) = files.take_decoded(path, || Clip::open(files, path)) else { return };
        if clip.video().is_none() {
            SoundReader::new(&clip).into_iter().for_each(|sound| files.leave_decoded(path, sound));
        }
        files.leave_decoded(path, clip);
    } else if is_picture(path) {
        read(files, path).into_iter().for_each(|picture| files.leave_decoded(path, picture));
    }
}
