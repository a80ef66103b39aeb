//! The part of the picture that a container says to show, which ffmpeg reads only from version 7.1.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use super::report::Report;
use crate::boxes::{Bytes, within};

/// No more of a header is read than this.
const MOST_OF_MOVIE: u64 = 64 << 20;
const MOST_OF_MATROSKA: u64 = 1 << 18;
/// The fixed fields of a video's sample description, which its boxes follow.
const SAMPLE_ENTRY_BYTES: usize = 78;

/// Matroska's Segment, Tracks, TrackEntry and Video.
const TO_VIDEO: [usize; 4] = [0x1853_8067, 0x1654_ae6b, 0xae, 0xe0];
/// PixelCropLeft, Top, Right and Bottom.
const MARGINS: [usize; 4] = [0x54cc, 0x54bb, 0x54dd, 0x54aa];
/// DisplayWidth and DisplayHeight.
const DISPLAY: [usize; 2] = [0x54b0, 0x54ba];

pub(super) struct Aperture {
    /// Left, top, width and height.
    pub part: [u32; 4],
    /// Its width over its height on screen, if that is given.
    pub shape: Option<f64>,
}

/// None if it is all shown.
pub(super) fn of(path: &Path, report: &Report, whole: [u32; 2]) -> Option<Aperture> {
    let file = File::open(path).ok()?;
    let aperture = match () {
        () if report.is_format("mov") => of_movie(&file, whole),
        () if report.is_format("matroska") => of_matroska(&file, whole),
        () => None,
    };
    aperture.filter(|aperture| aperture.part[2..] != whole)
}

fn read_at(mut file: &File, offset: u64, most: u64) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(offset)).and_then(|_| file.take(most).read_to_end(&mut bytes)).ok().map(|_| bytes)
}

fn of_movie(file: &File, whole: [u32; 2]) -> Option<Aperture> {
    let mut offset = 0u64;
    let movie = loop {
        let start = read_at(file, offset, 16)?;
        let mut rest = Bytes(&start);
        let (kind, length) = rest.header()?;
        offset += (start.len() - rest.0.len()) as u64;
        if kind == b"moov" {
            break read_at(file, offset, length.map_or(MOST_OF_MOVIE, |length| MOST_OF_MOVIE.min(length as u64)))?;
        }
        offset = offset.checked_add(length? as u64)?;
    };
    let mut tracks = Bytes(&movie).boxes().filter_map(|(_, track)| track.find(&["mdia", "minf"]));
    let video = tracks.find(|track| track.find(&["vmhd"]).is_some())?;
    let (_, description) = video.find(&["stbl", "stsd"])?.after(8)?.boxes().next()?;
    let part = description.after(SAMPLE_ENTRY_BYTES)?.find(&["clap"])?.aperture(whole)?;
    Some(Aperture { part, shape: None })
}

fn of_matroska(file: &File, whole: [u32; 2]) -> Option<Aperture> {
    let start = read_at(file, 0, MOST_OF_MATROSKA)?;
    let found = TO_VIDEO
        .iter()
        .fold(vec![Bytes(&start)], |outer, id| outer.into_iter().flat_map(|it| elements(it, *id)).collect());
    let video = *found.first()?;
    let number = |id| elements(video, id).next().and_then(|mut value| value.number(value.0.len())).map(|it| it as u32);
    let [left, top, right, bottom] = MARGINS.map(|id| number(id).unwrap_or(0));
    let size = [whole[0].checked_sub(left)?.checked_sub(right)?, whole[1].checked_sub(top)?.checked_sub(bottom)?];
    let shape = number(DISPLAY[0]).zip(number(DISPLAY[1])).map(|(width, height)| f64::from(width) / f64::from(height));
    Some(Aperture { part: within([left, top, size[0], size[1]], whole)?, shape: shape.filter(|it| it.is_normal()) })
}

/// The contents of the EBML elements that have this id, as far as they are there.
fn elements(mut rest: Bytes<'_>, wanted: usize) -> impl Iterator<Item = Bytes<'_>> {
    // The zeros that a number starts with say how many more bytes it has.
    let width = |rest: &Bytes| Some(rest.0.first()?.leading_zeros() as usize + 1).filter(|width| *width <= 8);
    let next = move || {
        let id = rest.number(width(&rest)?)?;
        let bytes = width(&rest)?;
        let length = rest.number(bytes)? - (1 << (7 * bytes));
        Some((id, Bytes(rest.take(length.min(rest.0.len()))?)))
    };
    std::iter::from_fn(next).filter(move |(id, _)| *id == wanted).map(|(_, contents)| contents)
}
