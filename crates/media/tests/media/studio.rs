//! A scratch folder in which the real ffmpeg makes and inspects files.

use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use fragloom_base::Files;
use fragloom_media::{Clip, Picture, Pixels, Playback, Video, VideoReader};
use glam::{DVec3, UVec2};

pub struct Studio(tempfile::TempDir);

impl Studio {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn names(&self) -> Vec<String> {
        let entries = std::fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    fn run(&self, program: &str, line: &str) -> Vec<u8> {
        let mut command = Command::new(program);
        let output = command.current_dir(self.0.path()).args(["-v", "error"]).args(line.split_whitespace()).output();
        let output = output.expect("ffmpeg is installed");
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    }

    pub fn ffmpeg(&self, line: &str) -> Vec<u8> {
        self.run("ffmpeg", line)
    }

    /// The values of some of a stream's entries, in ffprobe's order.
    pub fn probe(&self, name: &str, stream: &str, entries: &str) -> String {
        let line = format!("-count_frames -select_streams {stream} -show_entries stream={entries} -of csv=p=0 {name}");
        String::from_utf8(self.run("ffprobe", &line)).unwrap().trim().trim_end_matches(',').to_owned()
    }

    pub fn clip(&self, name: &str) -> Arc<Clip> {
        Arc::new(Clip::open(&Files::default(), &self.path(name)).unwrap())
    }

    pub fn reader(&self, name: &str) -> VideoReader {
        VideoReader::new(self.clip(name)).unwrap()
    }
}

/// The frame's signal in 8 bits, by what its layout says.
pub fn show(reader: &mut VideoReader, playback: Playback, position: f64) -> Picture {
    let planes = reader.frame(&playback.cue(reader.video(), position)).unwrap();
    let Video { size, layout, .. } = reader.video();
    let (sizes, top) = (layout.plane_sizes(*size), f64::from((1 << layout.bits) - 1));
    let value = |plane: usize, index: u32| match layout.bits {
        8 => f64::from(planes[plane][index as usize]),
        _ => u16::from_ne_bytes(planes[plane].as_chunks().0[index as usize]).into(),
    };
    let colour = |at: UVec2| {
        let index = |plane: usize, at: UVec2| (sizes[plane].y - 1 - at.y) * sizes[plane].x + at.x;
        let Some(yuv) = &layout.yuv else { return [0, 1, 2, 3].map(|it| value(0, 4 * index(0, at) + it) / top) };
        let sample = |plane: usize, at| value(plane, index(plane, at));
        let signal = DVec3::new(sample(0, at), sample(1, at / yuv.block), sample(2, at / yuv.block));
        (yuv.matrix * signal + yuv.offset).extend(if layout.has_alpha { sample(3, at) / top } else { 1.0 }).to_array()
    };
    let places = (0..size.y).flat_map(|y| (0..size.x).map(move |x| UVec2::new(x, y)));
    let values = places.flat_map(colour).map(|value| (255.0 * value).round() as u8).collect();
    Picture { width: size.x, height: size.y, pixels: Pixels::U8(values) }
}

pub fn pixel(picture: &Picture, x: u32, y: u32) -> [u8; 4] {
    picture.to_u8().as_chunks().0[(y * picture.width + x) as usize]
}

#[track_caller]
pub fn assert_near<const N: usize>(got: [u8; N], wanted: [u8; N], tolerance: u8, what: &str) {
    assert!(got.iter().zip(wanted).all(|(got, wanted)| got.abs_diff(wanted) <= tolerance), "{what}: {got:?}");
}
