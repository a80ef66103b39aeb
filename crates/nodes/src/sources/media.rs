//! Any file as an input: a picture, or a video or a sound that plays with the clock.

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use fragloom_base::{Result, key_of};
use fragloom_graph::{Image, serial};
use fragloom_media::{Clip, Pattern, Playback, SoundReader, Voice, is_clip};

use super::image;
use super::video::Playhead;
use crate::build::common::{HIDDEN, ID};
use crate::build::{Attribute, Context, Kind, NodeKind, SOUND, SPECTRUM};

pub const FILENAME: Attribute =
    Attribute::new("filename", Kind::Text, "A picture, a video or a sound; or `camera` or `microphone`, if bound");

pub(crate) const POSITION: Attribute =
    Attribute::new("position", Kind::Numbers(1), "Seconds from a video's or a sound's start, in place of the loop");
pub(crate) const VOLUME: Attribute =
    Attribute::numbers("volume", &[1.0], "What its sound is multiplied by in an export, a recording or a stream")
        .usually(0.0, 2.0);

pub static NODE: NodeKind = NodeKind::child(
    "media",
    "A file as `-i` gives it, at its own size: a picture, a video that loops, or a sound as Shadertoy's texture.",
    &[&[FILENAME, POSITION, VOLUME, ID, HIDDEN]],
    build,
);

fn build(cx: &mut Context<'_>) -> Result<Option<Image>> {
    let Some(name) = cx.text(&FILENAME) else { return Ok(None) };
    cx.feed(&name)
        .unwrap_or_else(|| load(cx, &cx.path(&name), cx.given(&POSITION).map(|[seconds]| seconds), cx.number(&VOLUME)))
        .map(Some)
        .map_err(|error| error.at(cx.location(FILENAME.name)))
}

/// With no `position`, a video or a sound loops from time 0.
pub(crate) fn load(cx: &mut Context<'_>, path: &Path, position: Option<f64>, volume: f64) -> Result<Image> {
    let files = cx.settings.files;
    if !*cx.memory().remember_lasting(("is a clip", path, files.stamp(path)), || Ok(is_clip(files, path)))? {
        return image::load(cx, path, None, [false; 2]);
    }
    let clip = open(cx, path)?;
    hear(cx, &clip, position, volume);
    if clip.video().is_some() { video(cx, &clip, position) } else { sound(cx, &clip, position) }
}

/// Makes it a part of the frame's sound. Before its start and after its end, it is silent.
pub(crate) fn hear(cx: &mut Context<'_>, clip: &Arc<Clip>, position: Option<f64>, volume: f64) {
    cx.frame.clips.extend(position.is_none().then(|| Arc::clone(clip)));
    let position = position.unwrap_or(cx.settings.moment.time.max(0.0) % clip.duration());
    let voice = Voice { identity: cx.identity, clip: Arc::clone(clip), position, volume };
    cx.frame.voices.extend((clip.has_sound() && position < clip.duration()).then_some(voice));
}

pub(crate) fn open(cx: &mut Context<'_>, path: &Path) -> Result<Arc<Clip>> {
    let (files, fps) = (cx.settings.files, Pattern::of(path).map(|_| cx.settings.moment.fps));
    let key = (path, files.stamp(path), fps.map(f64::to_bits));
    let clip = Rc::unwrap_or_clone(cx.memory().remember_lasting(key, || Clip::take(files, path, fps))?);
    cx.frame.opened.push(Arc::clone(&clip));
    Ok(clip)
}

/// Differs when the file does, or a sequence's rate.
pub(crate) fn key(cx: &Context<'_>, clip: &Clip) -> u64 {
    key_of((clip.name(), cx.settings.files.stamp(clip.name()), clip.duration().to_bits()))
}

/// The frame that is due.
pub(crate) fn video(cx: &mut Context<'_>, clip: &Arc<Clip>, position: Option<f64>) -> Result<Image> {
    let key = (key(cx, clip), position.map(|_| cx.identity));
    let playhead = cx.memory().remember_lasting(key, || Playhead::new(clip))?;
    let playback = Playback { looping: position.is_none(), ..Playback::default() };
    let cue = playhead.cue(playback, position.unwrap_or(cx.settings.moment.time));
    Ok(playhead.frame(cx, &cue).playing_at(Some(cue.time)))
}

/// With a number that no other reader has.
pub(crate) fn reader(cx: &mut Context<'_>, clip: &Clip) -> Result<(Rc<RefCell<SoundReader>>, u64)> {
    let (key, files) = (key(cx, clip), cx.settings.files);
    let open = || files.take_decoded(clip.name(), || SoundReader::new(clip));
    cx.memory().remember_lasting(key, || Ok((Rc::new(RefCell::new(open()?)), serial()))).map(Rc::unwrap_or_clone)
}

/// The spectrum and the wave of a sound. They are data, which no dialect converts.
pub(crate) fn sound(cx: &mut Context<'_>, clip: &Arc<Clip>, position: Option<f64>) -> Result<Image> {
    let (reader, serial) = reader(cx, clip)?;
    // At time 0 nothing has been heard yet, so that stands for silence.
    let time = position.map_or(cx.settings.moment.time, |time| if time < clip.duration() { time } else { 0.0 });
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
