//! Putting sound, subtitles, chapters and metadata with a finished picture, whose exact length is then known.

use std::sync::Arc;

use fragloom_base::Result;
use fragloom_base::output::{Naming, PendingFile};

use super::sound::{cut, looped};
use super::tracks::{self, Carriage};
use super::{Container, timecode, writing};
use crate::clip::{HOUSEKEEPING, Track, TrackKind};
use crate::ffmpeg::Call;
use crate::{Clip, Rate};

/// The last frame can outlast the sound by this many seconds without the sound beginning again.
const SLACK: f64 = 0.05;
/// The tags that players find in both an MP4 and a MOV. With any other, all are written as Apple's named keys.
const USUAL_TAGS: &str = "title artist album date comment description genre copyright keywords location creation_time";

/// A clip from `start` seconds on.
#[derive(Clone, Debug)]
pub struct Excerpt {
    pub clip: Arc<Clip>,
    pub start: f64,
}

/// All that a video has besides its picture.
#[derive(Clone, Debug, Default)]
pub struct Accompaniment {
    /// It loops when its clip does. If that is the `original`, every track of sound is kept.
    pub sound: Option<Excerpt>,
    /// Seconds at the start of the sound that are faded in over its end, for a seamless loop.
    pub overlap: f64,
    /// The footage that the picture was made from.
    pub original: Option<Excerpt>,
}

impl Accompaniment {
    pub(super) fn is_empty(&self, container: Container) -> bool {
        let has_extras = |Excerpt { clip, .. }: &Excerpt| {
            let extras = &clip.extras;
            extras.has_chapters || extras.timecode.is_some() || !extras.tags.is_empty() || !extras.tracks.is_empty()
        };
        !container.holds_sound() || self.sound.is_none() && !self.original.as_ref().is_some_and(has_extras)
    }

    fn has_own_sound(&self) -> bool {
        self.sound.as_ref().zip(self.original.as_ref()).is_some_and(|(one, other)| Arc::ptr_eq(&one.clip, &other.clip))
    }

    /// Writes `silent` with all this to `whole`.
    pub(super) fn add(
        &self,
        silent: &PendingFile,
        whole: &PendingFile,
        (rate, frames): (Rate, u64),
        container: Container,
    ) -> Result<()> {
        let set_aside = [&self.sound, &self.original].map(|it| it.as_ref().map(|it| it.clip.set_aside()).transpose());
        let [of_sound, of_original] = set_aside.map(|clip| clip.map(Option::flatten));
        let (of_sound, of_original) = (of_sound?, of_original?);
        let mut mux = Mux {
            call: Call::ffmpeg(writing(whole.place().name())).input(silent.scratch()),
            inputs: 1,
            arguments: ["-map", "0:v:0", "-c:v", "copy"].map(str::to_owned).into(),
            container,
            seconds: rate.time_of(frames),
            one_turn: None,
        };
        if let Some(Excerpt { clip, start }) = &self.sound {
            mux = mux.with_sound(of_sound.as_ref().unwrap_or(clip), *start, self, whole)?;
        }
        let mut muxer = Vec::from_iter(container.muxer().iter().map(|word| (*word).to_owned()));
        match &self.original {
            Some(original @ Excerpt { clip, start }) => {
                let file = of_original.as_ref().or((!clip.is_stream()).then_some(clip));
                mux = file.into_iter().fold(mux, |mux, file| mux.with_extras(file, *start));
                mux.say(timecode_of(original, rate, container).iter().flat_map(|it| ["-timecode", it]));
                if clip.extras.tags.iter().any(|tag| USUAL_TAGS.split(' ').all(|usual| !tag.starts_with(usual))) {
                    muxer
                        .iter_mut()
                        .filter(|word| word.contains("+faststart"))
                        .for_each(|it| *it += "+use_metadata_tags");
                }
            }
            None => mux.say(["-map_chapters", "-1"]),
        }
        let Mux { call, arguments, seconds, one_turn: _kept_until_the_end, .. } = mux;
        call.args(arguments).args(["-t", &format!("{seconds:.6}")]).args(muxer).file(whole.scratch()).run()
    }

    /// The names of what the original has, and a file of this kind and rate cannot be given. `wants_sound` is false if
    /// the user left the sound out or replaced it.
    pub fn left_out(&self, container: Container, rate: Rate, wants_sound: bool) -> Vec<String> {
        let Some(original @ Excerpt { clip, .. }) = &self.original else { return Vec::new() };
        let (extras, holds_more) = (&clip.extras, container.holds_sound());
        let count = |kind| extras.of_kind(kind).filter(|track| tracks::carriage(track, container).is_none()).count();
        let counted = [
            (count(TrackKind::Sound) * usize::from(wants_sound), "sound track"),
            (count(TrackKind::Subtitles), "subtitle track"),
            (count(TrackKind::Video), "other video track"),
            (count(TrackKind::Data), "data track"),
            (count(TrackKind::Attachment), "attachment"),
            (count(TrackKind::Cover), "cover picture"),
        ];
        let counted = counted.into_iter().filter(|(count, _)| *count > 0);
        let counted =
            counted.map(|(count, what)| if count == 1 { what.to_owned() } else { format!("{count} {what}s") });
        let is_only_headers =
            clip.is_stream() && extras.tracks.iter().all(|it| tracks::carriage(it, Container::Matroska).is_none());
        let others = [
            (extras.has_chapters && (!holds_more || is_only_headers), "chapters"),
            (!extras.tags.is_empty() && (!holds_more || is_only_headers), "metadata"),
            (extras.timecode.is_some() && timecode_of(original, rate, container).is_none(), "timecode"),
            (clip.video().is_some_and(|video| video.is_interlaced()), "interlacing"),
        ];
        counted.chain(others.into_iter().filter(|(is_lost, _)| *is_lost).map(|(_, what)| what.to_owned())).collect()
    }
}

/// It counts frames, so it holds only at the original's rate.
fn timecode_of(Excerpt { clip, start }: &Excerpt, rate: Rate, container: Container) -> Option<String> {
    let holds = matches!(container, Container::Mp4 | Container::Mov | Container::Matroska | Container::WebM);
    let first =
        clip.extras.timecode.as_deref().filter(|_| holds && clip.video().is_some_and(|video| video.rate == rate))?;
    timecode::after(first, (start * rate.fps()).round() as u64, rate)
}

/// The call of ffmpeg that writes the whole file, in the making.
struct Mux {
    call: Call,
    inputs: usize,
    /// Those for the output, which follow every input.
    arguments: Vec<String>,
    container: Container,
    seconds: f64,
    /// A sound that loops, cut to its clip's length.
    one_turn: Option<PendingFile>,
}

impl Mux {
    fn say(&mut self, words: impl IntoIterator<Item = impl Into<String>>) {
        self.arguments.extend(words.into_iter().map(Into::into));
    }

    fn with_sound(mut self, clip: &Clip, start: f64, all: &Accompaniment, whole: &PendingFile) -> Result<Self> {
        let (is_own, period, length) = (all.has_own_sound(), clip.duration(), self.seconds + all.overlap);
        let tracks: Vec<&Track> = if is_own {
            clip.extras.of_kind(TrackKind::Sound).collect()
        } else {
            clip.extras.main_sound().into_iter().collect()
        };
        let (mut from, mut indices) = (start % period, Vec::from_iter(tracks.iter().map(|track| track.index)));
        if from + length > period + SLACK {
            let one_turn = PendingFile::create(whole.place().clone(), Naming::Part)?;
            let maps = indices.iter().flat_map(|index| ["-map".to_owned(), format!("0:{index}")]);
            let call = Call::ffmpeg(writing(whole.place().name())).input(&clip.location).args(maps);
            call.args(["-af", &cut(clip.lead_in, period), "-c:a", "pcm_s24le", "-f", "nut"])
                .file(one_turn.scratch())
                .run()?;
            self.call = self.call.args(["-stream_loop", "-1"]).input(one_turn.scratch());
            (self.one_turn, indices) = (Some(one_turn), (0..tracks.len()).collect());
        } else {
            from += clip.lead_in;
            self.call = self.call.args(["-itsoffset", &format!("{:.6}", (-from).max(0.0))]).input(&clip.location);
        }
        let is_untouched = self.one_turn.is_none() && from < 0.001 && all.overlap == 0.0;
        for (number, (track, index)) in tracks.into_iter().zip(indices).enumerate() {
            self.say(["-map".to_owned(), format!("{}:{index}", self.inputs)]);
            let is_held = tracks::carriage(track, self.container) == Some(Carriage::Copy);
            if is_untouched && is_held && (is_own || self.container.plays(&track.codec)) {
                self.say([format!("-c:a:{number}"), "copy".to_owned()]);
                continue;
            }
            let filters = looped(cut(from.max(0.0), length), self.seconds, all.overlap);
            self.say(tracks::sound_encoder(track, self.container, is_own, number, filters));
        }
        Ok(Self { inputs: self.inputs + 1, ..self })
    }

    fn with_extras(mut self, clip: &Clip, start: f64) -> Self {
        let (from, input) = (start % clip.duration() + clip.lead_in, self.inputs.to_string());
        let shift = if from > 0.0 { "-ss" } else { "-itsoffset" };
        self.call = self.call.args([shift, &format!("{:.6}", from.abs())]).input(&clip.location);
        self.say(["-map_chapters", &input, "-map_metadata", &input]);
        self.say(HOUSEKEEPING.iter().flat_map(|tag| ["-metadata".to_owned(), format!("{tag}=")]));
        let others = clip.extras.tracks.iter().filter(|track| track.kind != TrackKind::Sound);
        self.say(tracks::arguments(others, self.inputs, self.container));
        // A line from before the start would have the muxer delay all else.
        self.say(["-bsf:s", r"noise=amount=0:drop=lt(pts\,0)"]);
        Self { inputs: self.inputs + 1, ..self }
    }
}
