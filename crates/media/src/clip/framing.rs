//! How a video's stored frames become those that are shown: without fields, cropped, upright and with square pixels.

use std::path::Path;

use glam::UVec2;

use super::aperture::{self, Aperture};
use super::report::{Entry, Report};
use crate::boxes::within;

#[derive(Debug)]
pub(super) struct Framing {
    pub size: UVec2,
    pub is_interlaced: bool,
    /// Each is followed by a comma.
    pub filters: String,
}

impl Framing {
    pub fn of(report: &Report, stream: Entry, file: Option<&Path>) -> Self {
        let (first_frame, whole) = (Entry(&report.first_frame), stream.size());
        let is_interlaced =
            first_frame.text("interlaced_frame") == "1" || stream.text("field_order").starts_with(['t', 'b']);
        let mut filters = if is_interlaced { "bwdif=mode=send_frame:deint=interlaced," } else { "" }.to_owned();

        let (mut size, mut aspect) = (whole, stream.ratio("sample_aspect_ratio").unwrap_or(1.0));
        if let Some([.., width, height]) = cropped_by_ffmpeg(stream) {
            size = [width, height];
        } else if let Some(Aperture { part: [left, top, width, height], shape }) =
            file.and_then(|file| aperture::of(file, report, whole))
        {
            filters += &format!("crop={width}:{height}:{left}:{top}:exact=1,");
            (size, aspect) = ([width, height], shape.map_or(aspect, |it| it * f64::from(height) / f64::from(width)));
        }
        let mut size = UVec2::new((f64::from(size[0]) * aspect).round() as u32, size[1]);

        let [a, b, c, d] = turn(stream).or(turn(first_frame)).unwrap_or([1, 0, 0, 1]);
        let is_on_its_side = b.abs() > a.abs();
        if is_on_its_side {
            size = UVec2::new(size.y, size.x);
        }
        let [across, down] = if is_on_its_side { [c, b] } else { [a, d] };
        let steps = [(is_on_its_side, "transpose=cclock_flip,"), (across < 0, "hflip,"), (down < 0, "vflip,")];
        filters.extend(steps.into_iter().filter(|(is_needed, _)| *is_needed).map(|(_, filter)| filter));
        Self { size, is_interlaced, filters }
    }
}

/// From version 7.1, ffmpeg crops as the container says, and ffprobe gives the margins.
fn cropped_by_ffmpeg(stream: Entry) -> Option<[u32; 4]> {
    let [left, top, right, bottom] =
        ["left", "top", "right", "bottom"].map(|side| stream.number(&format!("crop_{side}")));
    let (left, top, whole @ [width, height]): (u32, u32, _) = (left?, top?, stream.size());
    within(
        [left, top, width.checked_sub(left)?.checked_sub(right?)?, height.checked_sub(top)?.checked_sub(bottom?)?],
        whole,
    )
}

/// The top left of the display matrix, row by row. ffprobe prints each row after its offset and a colon.
fn turn(entry: Entry) -> Option<[i64; 4]> {
    let rows = entry.text("displaymatrix").split("\\n").filter_map(|row| row.split_once(':'));
    let numbers = rows.take(2).flat_map(|(_, row)| row.split_whitespace().take(2).flat_map(str::parse));
    Vec::from_iter(numbers).try_into().ok()
}
