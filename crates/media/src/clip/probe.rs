//! Asking `ffprobe` what a file holds, and when each frame is due.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::str::FromStr;

use fragloom_base::{Diagnostic, Files, Result};

use super::timeline::{Packets, Timeline};
use super::{Clip, Layout, Video, reading};
use crate::Rate;
use crate::ffmpeg::Call;

const ENTRIES: &str = "packet=codec_type,stream_index,pts,duration,flags:stream=index,codec_type,codec_name,width,\
                       height,pix_fmt,sample_aspect_ratio,color_range,color_space,color_transfer,r_frame_rate,\
                       time_base:stream_disposition=attached_pic:stream_tags=alpha_mode:stream_side_data=rotation:\
                       format=format_name,start_time,duration";
/// What the demuxers say of a file whose end is missing.
const CUT_SHORT: [&str; 3] = ["partial file", "File ended prematurely", "moov atom not found"];
const MAX_SIDE: u32 = 16384;
/// The most seconds that an encoder adds round a sound.
const MAX_PADDING: f64 = 0.25;

/// A line of the report: `section|key=value|...`.
pub(super) struct Entry<'a>(&'a str);

impl<'a> Entry<'a> {
    pub fn text(&self, key: &str) -> &'a str {
        let mut fields = self.0.split(['|', '\n']).filter_map(|field| field.split_once('='));
        let is_key = |name: &str| name.rsplit(':').next().is_some_and(|name| name.eq_ignore_ascii_case(key));
        fields.find(|(name, _)| is_key(name)).map_or("", |(_, value)| value)
    }

    pub fn number<T: FromStr>(&self, key: &str) -> Option<T> {
        self.text(key).parse().ok()
    }

    fn ratio(&self, key: &str) -> Option<f64> {
        let (above, below) = self.text(key).split_once(['/', ':'])?;
        Some(above.parse::<f64>().ok()? / below.parse::<f64>().ok()?).filter(|ratio| ratio.is_normal() && *ratio > 0.0)
    }
}

#[derive(Default)]
struct Report {
    packets: BTreeMap<usize, Packets>,
    /// For each stream of sound, the stamps at which its packets start and end.
    sound_spans: BTreeMap<usize, [i64; 2]>,
    streams: Vec<String>,
    format: String,
}

impl Report {
    fn add(&mut self, line: String) {
        let entry = Entry(&line);
        let stream = || entry.number("stream_index").unwrap_or_default();
        match line.split('|').next().unwrap_or_default() {
            "packet" if entry.text("codec_type") == "video" => self.packets.entry(stream()).or_default().add(&entry),
            "packet" if entry.text("codec_type") == "audio" => {
                let Some(stamp) = entry.number::<i64>("pts") else { return };
                let [start, end] = self.sound_spans.entry(stream()).or_insert([stamp; 2]);
                *start = stamp.min(*start);
                *end = stamp.saturating_add(entry.number("duration").unwrap_or(0)).max(*end);
            }
            "stream" => self.streams.push(line),
            "format" => self.format = line,
            // A stream's side data can spill onto further lines.
            "side_data" => self.streams.last_mut().into_iter().for_each(|stream| *stream += &format!("|{line}")),
            _ => {}
        }
    }

    fn stream(&self, kind: &str) -> Option<Entry<'_>> {
        let mut streams = self.streams.iter().map(|line| Entry(line));
        streams.find(|stream| stream.text("codec_type") == kind && stream.text("attached_pic") != "1")
    }

    /// The header's length leaves out the encoder's padding, but a browser's recording has none, and that of a bare AAC
    /// or MP3 stream is a guess from its first packets.
    fn sound_duration(&self) -> Option<f64> {
        let (stream, stated) = (self.stream("audio")?, Entry(&self.format).number::<f64>("duration"));
        let span = stream.number("index").and_then(|index| self.sound_spans.get(&index));
        let measured =
            span.zip(stream.ratio("time_base")).map(|([start, end], tick)| end.abs_diff(*start) as f64 * tick);
        measured.filter(|measured| stated.is_none_or(|stated| (stated - measured).abs() > MAX_PADDING)).or(stated)
    }
}

impl Clip {
    /// Reads through the file once, without decoding it.
    pub fn open(files: &Files, path: &Path) -> Result<Self> {
        let location = files.locate(path)?;
        let refuse = |cause: &str| Diagnostic::error(format!("{}: {cause}", reading(path)));
        if !location.is_file() {
            return Err(refuse("it is not an ordinary file"));
        }
        let call = Call::ffprobe(reading(path)).args(["-of", "compact", "-show_entries", ENTRIES]).input(&location);
        let (mut process, pipe) = call.read(|_| false)?;
        let mut report = Report::default();
        BufReader::new(pipe).lines().map_while(Result::ok).for_each(|line| report.add(line));
        let log = process.finish().map(|lines| lines.concat());
        let said = log.as_ref().unwrap_or_else(|error| &error.message);
        if CUT_SHORT.iter().any(|sign| said.contains(sign)) {
            return Err(refuse("the file is cut short, or is not a video"));
        }
        log?;

        let mut packets = std::mem::take(&mut report.packets);
        let format = Entry(&report.format);
        let video = report.stream("video").map(|stream| {
            let packets = stream.number("index").and_then(|index| packets.remove(&index)).unwrap_or_default();
            describe(&stream, &format, packets).map_err(|cause| refuse(&cause))
        });
        let video = video.transpose()?;
        let sound_codec = report.stream("audio").map(|stream| stream.text("codec_name").to_owned());
        let timeline = video.as_ref().map(|video| &video.timeline);
        let duration = timeline.map(Timeline::duration).or_else(|| report.sound_duration());
        let duration =
            duration.filter(|duration| *duration > 0.0).ok_or_else(|| refuse("it holds no video or sound"))?;
        let start = timeline.and_then(Timeline::start).zip(format.number::<f64>("start_time"));
        let lead_in = start.map_or(0.0, |(picture, file)| (picture - file).max(0.0));
        Ok(Self { name: path.to_owned(), location, video, sound_codec, duration, lead_in })
    }
}

fn describe(stream: &Entry, format: &Entry, packets: Packets) -> Result<Video, String> {
    let [width, height] = ["width", "height"].map(|key| stream.number::<u32>(key).unwrap_or(0));
    let width = (f64::from(width) * stream.ratio("sample_aspect_ratio").unwrap_or(1.0)).round() as u32;
    let on_its_side = stream.number::<f64>("rotation").is_some_and(|turn| (turn.rem_euclid(180.0) - 90.0).abs() < 1.0);
    let (width, height) = if on_its_side { (height, width) } else { (width, height) };
    if width.min(height) == 0 || packets.is_empty() {
        return Err("its video has no frames that ffmpeg can decode".to_owned());
    }
    if width.max(height) > MAX_SIDE {
        return Err(format!("it is {width}x{height}, and the limit for a video is {MAX_SIDE} pixels a side"));
    }
    let decoder = match (stream.text("alpha_mode"), stream.text("codec_name")) {
        ("1", "vp9") => Some("libvpx-vp9"),
        ("1", "vp8") => Some("libvpx"),
        _ => None,
    };
    let nominal: Option<Rate> = stream.number("r_frame_rate");
    let indexed = ["mov", "matroska"].iter().any(|name| format.text("format_name").starts_with(name));
    let timeline = Timeline::new(packets, stream.ratio("time_base").unwrap_or(1.0), nominal, indexed);
    // An uneven clip's nominal rate can be as high as its clock.
    let average = timeline.len() as f64 / timeline.duration();
    let rate = nominal.filter(|rate| rate.fps() <= (1.5 * average).max(60.0));
    let rate = rate.or(Rate::from_fps((average * 100.0).round() / 100.0)).ok_or("its video has no frame rate")?;
    let layout = Layout::of(stream, decoder.is_some());
    Ok(Video { width, height, rate, stream: stream.number("index").unwrap_or(0), decoder, layout, timeline })
}
