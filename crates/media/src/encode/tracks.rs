//! How each kind of video file holds each kind of track.

use super::Container::{self, Matroska, Mov, Mp4, Ogg, WebM};
use crate::clip::{Extras, Track, TrackKind};

const TEXTS: &str = "subrip srt ass ssa webvtt text mov_text";
const PCM: &str = "pcm_s16le pcm_s16be pcm_s24le pcm_s24be pcm_s32le pcm_s32be pcm_f32le";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Carriage {
    Copy,
    /// With this encoder.
    Convert(&'static str),
}

fn is_among(codec: &str, names: &str) -> bool {
    names.split(' ').any(|name| name == codec)
}

/// None if it cannot be held. Any other picture is left out, as it would be unfiltered.
pub(super) fn carriage(Track { kind, codec, .. }: &Track, container: Container) -> Option<Carriage> {
    let is = |names| is_among(codec, names);
    let (is_held, otherwise) = match (kind, container) {
        (TrackKind::Sound, Mp4) => (is("aac mp3 ac3 eac3 alac"), "aac"),
        (TrackKind::Sound, Mov) => {
            (is("aac mp3 ac3 eac3 alac") || is(PCM), if is_lossless(codec) { "pcm_s24le" } else { "aac" })
        }
        (TrackKind::Sound, Matroska) => {
            let is_held = is("aac mp2 mp3 ac3 eac3 dts truehd alac flac opus vorbis") || is(PCM);
            (is_held, if is_lossless(codec) { "pcm_s24le" } else { "aac" })
        }
        (TrackKind::Sound, WebM) => (is("opus vorbis"), "libopus"),
        (TrackKind::Sound, Ogg) => (is("opus vorbis"), "libvorbis"),
        (TrackKind::Subtitles, Mp4 | Mov) if is(TEXTS) => (is("mov_text"), "mov_text"),
        (TrackKind::Subtitles, WebM) if is(TEXTS) => (is("webvtt"), "webvtt"),
        (TrackKind::Subtitles, Matroska) if is(TEXTS) => (!is("mov_text"), "srt"),
        (TrackKind::Subtitles, Matroska) if is("dvd_subtitle dvb_subtitle hdmv_pgs_subtitle") => {
            return Some(Carriage::Copy);
        }
        (TrackKind::Attachment, Matroska) => return Some(Carriage::Copy),
        _ => return None,
    };
    Some(if is_held { Carriage::Copy } else { Carriage::Convert(otherwise) })
}

fn is_lossless(codec: &str) -> bool {
    codec.starts_with("pcm_") || is_among(codec, "flac alac truehd wavpack ape")
}

/// The arguments for sound track `number` of the output, after `filters`. The footage's own stays lossless if it can.
pub(super) fn sound_encoder(
    track: &Track,
    container: Container,
    is_own: bool,
    number: usize,
    filters: String,
) -> Vec<String> {
    let keeps_all = is_own && is_lossless(&track.codec);
    let (encoder, quality, layouts) = match container {
        Mov | Matroska if keeps_all => (if is_among(&track.codec, PCM) { &track.codec } else { "pcm_s24le" }, None, ""),
        // Opus refuses other layouts.
        WebM => ("libopus", Some(("-b", "160k")), ",aformat=channel_layouts=7.1|5.1|stereo|mono"),
        Ogg => ("libvorbis", Some(("-q", "6")), ""),
        _ => ("aac", Some(("-b", "256k")), ""),
    };
    let options = [("-c", encoder.to_owned()), ("-filter", filters + layouts)];
    let options = options.into_iter().chain(quality.map(|(name, value)| (name, value.to_owned())));
    options.flat_map(|(name, value)| [format!("{name}:a:{number}"), value]).collect()
}

/// The arguments that carry these tracks of an input, whole, as the first of their kinds in the output.
pub(super) fn arguments<'a>(
    tracks: impl Iterator<Item = &'a Track>,
    input: usize,
    container: Container,
) -> Vec<String> {
    let (mut arguments, mut letters) = (Vec::new(), Vec::new());
    for (track, carriage) in tracks.filter_map(|track| Some((track, carriage(track, container)?))) {
        let letter = match track.kind {
            TrackKind::Sound => 'a',
            TrackKind::Subtitles => 's',
            _ => 't',
        };
        let number = letters.iter().filter(|earlier| **earlier == letter).count();
        let codec = if let Carriage::Convert(encoder) = carriage { encoder } else { "copy" };
        arguments.extend([
            "-map".to_owned(),
            format!("{input}:{}", track.index),
            format!("-c:{letter}:{number}"),
            codec.to_owned(),
        ]);
        letters.push(letter);
    }
    arguments
}

/// For a file that holds a pipe's other tracks until the picture is finished. Empty if it has none.
pub(crate) fn arguments_to_set_aside(extras: &Extras) -> Vec<String> {
    let mut arguments = arguments(extras.tracks.iter(), 0, Matroska);
    if !arguments.is_empty() {
        arguments.extend(["-f", "matroska"].map(str::to_owned));
    }
    arguments
}
