//! Any file as an input: a picture, or a video or a sound that plays with the clock.

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use fragloom_base::{Result, key_of};
use fragloom_graph::{Image, serial};
use fragloom_media::{Clip, Playback, SoundReader, is_clip};

use super::image;
use super::video::Playhead;
use crate::build::common::{HIDDEN, ID};
use crate::build::{Attribute, Context, Kind, NodeKind, SOUND, SPECTRUM};

pub const FILENAME: Attribute =
    Attribute::new("filename", Kind::Text, "A picture, a video or a sound; or `camera` or `microphone`, if bound");

pub static NODE: NodeKind = NodeKind::child(
    "media",
    "A file as `-i` gives it, at its own size: a picture, a video that loops, or a sound as Shadertoy's texture.",
    &[&[FILENAME, ID, HIDDEN]],
    build,
);

fn build(cx: &mut Context<'_>) -> Result<Option<Image>> {
    let Some(name) = cx.text(&FILENAME) else { return Ok(None) };
    cx.feed(&name)
        .unwrap_or_else(|| load(cx, &cx.path(&name)))
        .map(Some)
        .map_err(|error| error.at(cx.location(FILENAME.name)))
}

pub(crate) fn load(cx: &mut Context<'_>, path: &Path) -> Result<Image> {
    let files = cx.settings.files;
    if !*cx.memory().remember_lasting(("is a clip", path, files.stamp(path)), || Ok(is_clip(files, path)))? {
        return image::load(cx, path, None, [false; 2]);
    }
    let clip = open(cx, path)?;
    let image = if clip.video().is_some() { video(cx, &clip) } else { sound(cx, &clip) };
    cx.frame.clips.push(clip);
    image
}

pub(crate) fn open(cx: &mut Context<'_>, path: &Path) -> Result<Arc<Clip>> {
    let files = cx.settings.files;
    let open = || files.take_decoded(path, || Clip::open(files, path)).map(Arc::new);
    cx.memory().remember_lasting((path, files.stamp(path)), open).map(|clip| Arc::clone(&clip))
}

/// Differs when the file does.
pub(crate) fn key(cx: &Context<'_>, clip: &Clip) -> u64 {
    key_of((clip.name(), cx.settings.files.stamp(clip.name())))
}

/// The frame that is due, of a video that loops from time 0.
pub(crate) fn video(cx: &mut Context<'_>, clip: &Arc<Clip>) -> Result<Image> {
    let key = key(cx, clip);
    let playhead = cx.memory().remember_lasting(key, || Playhead::new(clip))?;
    let cue = playhead.cue(Playback { looping: true, ..Playback::default() }, cx.settings.moment.time);
    Ok(playhead.frame(&cue).playing_at(Some(cue.time)))
}

/// The spectrum and the wave of a sound that loops from time 0. They are data, which no dialect converts.
pub(crate) fn sound(cx: &mut Context<'_>, clip: &Arc<Clip>) -> Result<Image> {
    let (key, files) = (key(cx, clip), cx.settings.files);
    let open = || files.take_decoded(clip.name(), || SoundReader::new(clip));
    let (reader, serial) =
        Rc::unwrap_or_clone(cx.memory().remember_lasting(key, || Ok((Rc::new(RefCell::new(open()?)), serial())))?);
    let time = cx.settings.moment.time;
    let position = reader.borrow().position(time);
    let analysed = |label, shape, analyse: fn(&mut SoundReader, f64) -> Result<Vec<u8>>| {
        let reader = Rc::clone(&reader);
        let load = Rc::new(move || analyse(&mut reader.borrow_mut(), time).map(Arc::new));
        Image::data(label, shape, (serial, time.to_bits()), load).opaque_if(true).varying_if(true)
    };
    let (data, spectrum) =
        (analysed("sound", SOUND, SoundReader::texture), analysed("spectrum", SPECTRUM, SoundReader::spectrum));
    Ok(data.clone().with_encoded(data).with_spectrum(spectrum).playing_at(Some(position)))
}
