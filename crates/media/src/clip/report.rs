//! What `ffprobe` says of a file.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read};
use std::str::FromStr;

use super::timeline::Packets;
use crate::ffmpeg::Call;

const PACKETS: &str = "packet=codec_type,stream_index,pts,duration,flags";
const HEADERS: &str = "stream=index,codec_type,codec_name,codec_tag_string,width,height,pix_fmt,sample_aspect_ratio,\
                       color_range,color_space,color_transfer,color_primaries,field_order,r_frame_rate,time_base,\
                       start_time:stream_disposition=default,attached_pic:stream_tags=alpha_mode,timecode:\
                       stream_side_data=displaymatrix,crop_top,crop_bottom,crop_left,crop_right:chapter=id:\
                       format=format_name,start_time,duration:format_tags";
const FIRST_PACKET: [&str; 2] = ["-read_intervals", "%+#1"];
/// The most seconds that an encoder adds round a sound.
const MAX_PADDING: f64 = 0.25;

/// A line of the report: `section|key=value|...`.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a>(pub &'a str);

impl<'a> Entry<'a> {
    pub fn fields(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.0.split(['|', '\n']).filter_map(|field| field.split_once('='))
    }

    pub fn text(self, key: &str) -> &'a str {
        let is_key = |name: &str| name.rsplit(':').next().is_some_and(|name| name.eq_ignore_ascii_case(key));
        self.fields().find(|(name, _)| is_key(name)).map_or("", |(_, value)| value)
    }

    pub fn number<T: FromStr>(self, key: &str) -> Option<T> {
        self.text(key).parse().ok()
    }

    pub fn ratio(self, key: &str) -> Option<f64> {
        let (above, below) = self.text(key).split_once(['/', ':'])?;
        Some(above.parse::<f64>().ok()? / below.parse::<f64>().ok()?).filter(|ratio| ratio.is_normal() && *ratio > 0.0)
    }

    pub fn size(self) -> [u32; 2] {
        ["width", "height"].map(|key| self.number(key).unwrap_or(0))
    }
}

#[derive(Default)]
pub(super) struct Report {
    pub packets: BTreeMap<usize, Packets>,
    /// For each stream of sound, the stamps at which its packets start and end.
    sound_spans: BTreeMap<usize, [i64; 2]>,
    streams: Vec<String>,
    pub chapters: usize,
    format: String,
    /// Some things are written only in the frames.
    pub first_frame: String,
}

impl Report {
    pub fn call_for_whole(context: String) -> Call {
        Call::ffprobe(context).args(["-of", "compact", "-show_entries", &format!("{PACKETS}:{HEADERS}")])
    }

    pub fn call_for_headers(context: String) -> Call {
        Call::ffprobe(context).args(["-of", "compact", "-show_entries", HEADERS])
    }

    pub fn call_for_first_frame(context: String) -> Call {
        let entries = ["-show_entries", "frame=interlaced_frame:frame_side_data=displaymatrix"];
        Call::ffprobe(context).args(["-of", "compact", "-select_streams", "V:0"]).args(FIRST_PACKET).args(entries)
    }

    pub fn read(pipe: impl Read) -> Self {
        let mut report = Self::default();
        for line in BufReader::new(pipe).split(b'\n').map_while(Result::ok) {
            report.add(&String::from_utf8_lossy(&line));
        }
        report
    }

    fn add(&mut self, line: &str) {
        let entry = Entry(line);
        let stream = || entry.number("stream_index").unwrap_or_default();
        match line.split('|').next().unwrap_or_default() {
            "packet" if entry.text("codec_type") == "video" => self.packets.entry(stream()).or_default().add(entry),
            "packet" if entry.text("codec_type") == "audio" => {
                let Some(stamp) = entry.number::<i64>("pts") else { return };
                let [start, end] = self.sound_spans.entry(stream()).or_insert([stamp; 2]);
                *start = stamp.min(*start);
                *end = stamp.saturating_add(entry.number("duration").unwrap_or(0)).max(*end);
            }
            // A transport stream's programs list their streams too.
            "stream" => {
                self.streams.retain(|known| Entry(known).text("index") != entry.text("index"));
                self.streams.push(line.to_owned());
            }
            "chapter" => self.chapters += 1,
            "format" => line.clone_into(&mut self.format),
            // A stream's side data can spill onto further lines.
            "side_data" => self.streams.last_mut().into_iter().for_each(|stream| *stream += &format!("|{line}")),
            _ => {}
        }
    }

    pub fn format(&self) -> Entry<'_> {
        Entry(&self.format)
    }

    pub fn is_format(&self, name: &str) -> bool {
        self.format().text("format_name").split(',').any(|own| own == name)
    }

    pub fn streams(&self) -> impl Iterator<Item = Entry<'_>> {
        self.streams.iter().map(|line| Entry(line))
    }

    pub fn stream(&self, kind: &str) -> Option<Entry<'_>> {
        self.streams().find(|stream| stream.text("codec_type") == kind && stream.text("attached_pic") != "1")
    }

    /// The header's length leaves out the encoder's padding, but a browser's recording has none, and that of a bare AAC
    /// or MP3 stream is a guess from its first packets.
    pub fn sound_duration(&self) -> Option<f64> {
        let (stream, stated) = (self.stream("audio")?, self.format().number::<f64>("duration"));
        let span = stream.number("index").and_then(|index| self.sound_spans.get(&index));
        let measured =
            span.zip(stream.ratio("time_base")).map(|([start, end], tick)| end.abs_diff(*start) as f64 * tick);
        measured.filter(|measured| stated.is_none_or(|stated| (stated - measured).abs() > MAX_PADDING)).or(stated)
    }
}
