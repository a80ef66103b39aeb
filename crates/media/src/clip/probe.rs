//! Opening a video or a sound: what it holds, and when each frame is due.

use std::fs::File;
use std::io::{Read, read_to_string};
use std::path::Path;

use fragloom_base::{Diagnostic, Files, Result};

use super::framing::Framing;
use super::report::{Entry, Report};
use super::timeline::{Packets, Timeline};
use super::{Clip, Coded, Extras, Layout, Source, Video, reading};
use crate::Rate;

/// What the demuxers say of a file whose end is missing.
const CUT_SHORT: [&str; 3] = ["partial file", "File ended prematurely", "moov atom not found"];
/// The sizes that a transport stream's packets come in.
const PACKET_BYTES: [u64; 3] = [188, 192, 204];
const MAX_SIDE: u32 = 16384;

impl Clip {
    /// Reads through the file once, and decodes only its first frame.
    pub(super) fn probe(files: &Files, path: &Path) -> Result<Self> {
        let location = files.locate(path)?;
        let refuse = |cause: &str| Diagnostic::error(format!("{}: {cause}", reading(path)));
        if !location.is_file() {
            return Err(refuse("it is not an ordinary file"));
        }
        let mut report = report_on(&location, path)?;
        let mut packets = std::mem::take(&mut report.packets);
        let video = report.stream("video").map(|stream| {
            let packets = stream.number("index").and_then(|index| packets.remove(&index)).unwrap_or_default();
            describe(&report, stream, packets, &location).map_err(|cause| refuse(&cause))
        });
        let video = video.transpose()?;
        let timeline = video.as_ref().map(|video| &video.timeline);
        let duration = timeline.map(Timeline::duration).or_else(|| report.sound_duration());
        let duration =
            duration.filter(|duration| *duration > 0.0).ok_or_else(|| refuse("it holds no video or sound"))?;
        let start = timeline.and_then(Timeline::start).zip(report.format().number::<f64>("start_time"));
        let lead_in = start.map_or(0.0, |(picture, file)| (picture - file).max(0.0));
        let clip = Self { location, lead_in, extras: Extras::of(&report), ..Self::new(path, video, duration) };
        if lacks_its_end(&clip.location, &report) == Some(true) {
            clip.flaws.note("is cut short, and is read as far as it goes");
        }
        Ok(clip)
    }
}

pub(super) fn report_on(location: &Path, name: &Path) -> Result<Report> {
    let (mut process, pipe) = Report::call_for_whole(reading(name)).input(location).read(|_| false)?;
    let (_other_process, first_frame) = Report::call_for_first_frame(reading(name)).input(location).read(|_| false)?;
    let report = Report::read(pipe);
    let log = process.finish().map(|lines| lines.concat());
    let said = log.as_ref().unwrap_or_else(|error| &error.message);
    if CUT_SHORT.iter().any(|sign| said.contains(sign)) {
        return Err(Diagnostic::error(format!("{}: the file is cut short, or is not a video", reading(name))));
    }
    let mut report = log.map(|_| report)?;
    report.first_frame = read_to_string(first_frame).unwrap_or_default();
    Ok(report)
}

/// For the formats that ffmpeg reads to wherever they stop, without a word.
fn lacks_its_end(location: &Path, report: &Report) -> Option<bool> {
    let (mut file, mut start) = (File::open(location).ok()?, [0; 8]);
    let length = file.read_exact(&mut start).and_then(|()| file.metadata()).ok()?.len();
    // An AVI that was written to a pipe could not go back to give its length.
    let stated = Some(u32::from_le_bytes(*start.last_chunk()?)).filter(|stated| *stated != u32::MAX);
    Some(
        report.is_format("mpegts") && PACKET_BYTES.iter().all(|bytes| length % bytes != 0)
            || report.is_format("avi") && u64::from(stated?) + 8 > length,
    )
}

fn describe(report: &Report, stream: Entry, mut packets: Packets, location: &Path) -> Result<Video, String> {
    if packets.is_empty() {
        return Err("its video has no frames that ffmpeg can decode".to_owned());
    }
    let (coded, layout) = Coded::of(report, stream, Some(location))?;
    let nominal: Option<Rate> = stream.number("r_frame_rate");
    packets.is_joinable = report.is_format("mpegts") || report.is_format("mpeg");
    let indexed = report.is_format("mov") || report.is_format("matroska");
    let timeline = Timeline::new(packets, stream.ratio("time_base").unwrap_or(1.0), nominal, indexed);
    // An uneven clip's nominal rate can be as high as its clock.
    let rate = nominal.filter(|rate| rate.fps() <= (1.5 * timeline.average_fps()).max(60.0));
    let rate = rate.or(timeline.average_rate()).ok_or("its video has no frame rate")?;
    Ok(Video { size: coded.framing.size, rate, layout, timeline, source: Source::File(coded) })
}

impl Coded {
    pub(super) fn of(report: &Report, stream: Entry, file: Option<&Path>) -> Result<(Self, Layout), String> {
        let (framing, codec) = (Framing::of(report, stream, file), stream.text("codec_name").to_owned());
        let [width, height] = framing.size.to_array();
        if width.min(height) == 0 {
            return Err("its video has no frames that ffmpeg can decode".to_owned());
        }
        if width.max(height) > MAX_SIDE {
            return Err(format!("it is {width}x{height}, and the limit for a video is {MAX_SIDE} pixels a side"));
        }
        let decoder = match (stream.text("alpha_mode"), codec.as_str()) {
            ("1", "vp9") => Some("libvpx-vp9"),
            ("1", "vp8") => Some("libvpx"),
            _ => None,
        };
        let index = stream.number("index").unwrap_or(0);
        Ok((Self { index, codec, decoder, framing }, Layout::of_stream(&stream, decoder.is_some())))
    }
}
