//! The form in which decoded frames cross the pipe, and its conversion to RGBA.

use yuv::{YuvPlanarImage, YuvRange, YuvStandardMatrix};

use super::probe::Entry;
use super::tone_map::ToneMap;
use crate::{Picture, Pixels};

#[derive(Debug)]
pub(super) struct Layout {
    form: Form,
    matrix: YuvStandardMatrix,
    full_range: bool,
    tone_map: Option<ToneMap>,
    pub has_alpha: bool,
}

#[derive(Debug, PartialEq)]
enum Form {
    /// Nearly all video is in this form already, in three eighths of the bytes of RGBA. It holds ffmpeg's name.
    Yuv420(&'static str),
    Rgba8,
    Rgba16,
}

impl Layout {
    pub fn of(stream: &Entry, alpha_on_the_side: bool) -> Self {
        let pixel_format = stream.text("pix_fmt");
        let has_alpha = alpha_on_the_side || names_alpha(pixel_format);
        let tone_map = ToneMap::of(stream.text("color_transfer"));
        let form = match pixel_format {
            _ if tone_map.is_some() || pixel_format.ends_with("le") || pixel_format.ends_with("be") => Form::Rgba16,
            "yuv420p" if !has_alpha => Form::Yuv420("yuv420p"),
            "yuvj420p" => Form::Yuv420("yuvj420p"),
            _ => Form::Rgba8,
        };
        let matrix = match stream.text("color_space") {
            "bt709" => YuvStandardMatrix::Bt709,
            "bt2020nc" | "bt2020c" => YuvStandardMatrix::Bt2020,
            "smpte240m" => YuvStandardMatrix::Smpte240,
            "fcc" => YuvStandardMatrix::Fcc,
            // Cameras tag their files. What has no tag mostly comes from ffmpeg, whose default this is at any size.
            _ => YuvStandardMatrix::Bt601,
        };
        let full_range = stream.text("color_range") == "pc" || pixel_format.starts_with("yuvj");
        Self { form, matrix, full_range, tone_map, has_alpha }
    }

    pub fn is_deep(&self) -> bool {
        self.form == Form::Rgba16
    }

    /// The filters that bring any frame of the stream to this layout and size.
    pub fn filters(&self, width: u32, height: u32) -> String {
        let scale = format!("scale={width}:{height}:flags=bicubic+accurate_rnd+full_chroma_int");
        let range = if self.full_range { "pc" } else { "tv" };
        match self.form {
            Form::Yuv420(name) => format!("{scale}:in_range={range}:out_range={range},format={name}"),
            Form::Rgba8 => format!("{scale},format=rgba"),
            Form::Rgba16 => format!("{scale},format=rgba64le"),
        }
    }

    pub fn frame_bytes(&self, width: u32, height: u32) -> usize {
        let pixels = width as usize * height as usize;
        match self.form {
            Form::Yuv420(_) => pixels + 2 * width.div_ceil(2) as usize * height.div_ceil(2) as usize,
            Form::Rgba8 => pixels * 4,
            Form::Rgba16 => pixels * 8,
        }
    }

    pub fn picture(&self, width: u32, height: u32, bytes: &[u8]) -> Picture {
        let pixels = match self.form {
            Form::Rgba8 => Pixels::U8(bytes.to_vec()),
            Form::Rgba16 => {
                let mut values: Vec<_> = bytes.as_chunks().0.iter().map(|pair| u16::from_le_bytes(*pair)).collect();
                if let Some(tone_map) = &self.tone_map {
                    tone_map.apply(&mut values);
                }
                Pixels::U16(values)
            }
            Form::Yuv420(_) => {
                let (y_plane, chroma) = bytes.split_at(width as usize * height as usize);
                let (u_plane, v_plane) = chroma.split_at(chroma.len() / 2);
                let (y_stride, u_stride, v_stride) = (width, width.div_ceil(2), width.div_ceil(2));
                let planes = YuvPlanarImage { y_plane, y_stride, u_plane, u_stride, v_plane, v_stride, width, height };
                let range = if self.full_range { YuvRange::Full } else { YuvRange::Limited };
                let mut values = vec![0; y_plane.len() * 4];
                yuv::yuv420_to_rgba(&planes, &mut values, width * 4, range, self.matrix).expect("the sizes agree");
                Pixels::U8(values)
            }
        };
        Picture { width, height, pixels }
    }
}

/// Whether one of ffmpeg's pixel formats can hold alpha.
fn names_alpha(pixel_format: &str) -> bool {
    ["yuva", "ya", "gbrap", "rgba", "bgra", "argb", "abgr", "pal8"].iter().any(|start| pixel_format.starts_with(start))
}
