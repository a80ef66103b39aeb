//! What a file holds besides its picture.

use super::report::{Entry, Report};

/// Tags that describe the file and not the work.
pub(crate) const HOUSEKEEPING: [&str; 5] = ["major_brand", "minor_version", "compatible_brands", "encoder", "timecode"];

#[derive(Debug, Default)]
pub(crate) struct Extras {
    pub tracks: Vec<Track>,
    pub has_chapters: bool,
    /// The names of its metadata, in lower case.
    pub tags: Vec<String>,
    pub timecode: Option<String>,
}

#[derive(Debug)]
pub(crate) struct Track {
    /// Its place among all the file's streams.
    pub index: usize,
    pub kind: TrackKind,
    pub codec: String,
    is_default: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TrackKind {
    Sound,
    Subtitles,
    Attachment,
    Cover,
    Video,
    Data,
}

impl Extras {
    pub(super) fn of(report: &Report) -> Self {
        let shown = report.stream("video").map(|stream| stream.text("index"));
        let others = report.streams().filter(|stream| Some(stream.text("index")) != shown);
        let tags = report.format().fields().filter_map(|(name, _)| Some(name.strip_prefix("tag:")?.to_lowercase()));
        let timecodes = report.streams().chain([report.format()]).map(|entry| entry.text("timecode"));
        Self {
            tracks: others.filter_map(Track::of).collect(),
            has_chapters: report.chapters > 0,
            tags: tags.filter(|name| !HOUSEKEEPING.contains(&name.as_str())).collect(),
            timecode: timecodes.filter(|text| !text.is_empty()).map(str::to_owned).next(),
        }
    }

    pub fn of_kind(&self, kind: TrackKind) -> impl Iterator<Item = &Track> {
        self.tracks.iter().filter(move |track| track.kind == kind)
    }

    /// The one that a player would play.
    pub fn main_sound(&self) -> Option<&Track> {
        self.of_kind(TrackKind::Sound).min_by_key(|track| !track.is_default)
    }
}

impl Track {
    fn of(stream: Entry) -> Option<Self> {
        let kind = match stream.text("codec_type") {
            "audio" => TrackKind::Sound,
            "subtitle" => TrackKind::Subtitles,
            "attachment" => TrackKind::Attachment,
            "video" if stream.text("attached_pic") == "1" => TrackKind::Cover,
            "video" => TrackKind::Video,
            // These are how QuickTime holds a timecode and chapters.
            _ if matches!(stream.text("codec_tag_string"), "tmcd" | "text") => return None,
            _ => TrackKind::Data,
        };
        let (codec, is_default) = (stream.text("codec_name").to_owned(), stream.text("default") == "1");
        Some(Self { index: stream.number("index")?, kind, codec, is_default })
    }
}
