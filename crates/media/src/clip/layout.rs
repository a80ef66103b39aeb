//! The form in which decoded frames cross the pipe and reach the device.

use std::io::{self, Read};
use std::sync::Arc;

use glam::{DMat3, DVec3, UVec2};

use super::report::Entry;
use crate::colour::{BT601_LUMA, BT709_LUMA, BT2020_LUMA, is_high_definition};
use crate::{Picture, Pixels, Space};

/// A frame: RGBA in one plane, or Y, U, V and perhaps alpha. Each has its bottom row first.
pub type Planes = Vec<Arc<Vec<u8>>>;

#[derive(Clone, Debug)]
pub struct Layout {
    /// Of a sample. More than 8 take two bytes, and 32 are a float of linear light.
    pub bits: u32,
    /// None for RGBA.
    pub yuv: Option<Yuv>,
    pub has_alpha: bool,
    pub space: Space,
    /// ffmpeg's name for it.
    format: String,
    /// What ffmpeg's scaler is told of the stream.
    scaling: String,
}

#[derive(Clone, Debug)]
pub struct Yuv {
    /// The pixels, across and down, that share a U and a V.
    pub block: UVec2,
    /// From samples as whole numbers to red, green and blue from 0 to 1: a matrix, and what is then added.
    pub matrix: DMat3,
    pub offset: DVec3,
}

impl Layout {
    pub(super) fn of_stream(stream: &Entry, alpha_on_the_side: bool) -> Self {
        let own = if alpha_on_the_side { "yuva420p" } else { stream.text("pix_fmt") };
        let (matrix, [red, blue]) = match stream.text("color_space") {
            "bt709" => ("bt709", BT709_LUMA),
            "bt2020nc" | "bt2020c" => ("bt2020", BT2020_LUMA),
            "smpte240m" => ("smpte240m", [0.212, 0.087]),
            "fcc" => ("fcc", [0.30, 0.11]),
            "bt470bg" | "smpte170m" => ("bt601", BT601_LUMA),
            _ if is_high_definition(stream.size()) => ("bt709", BT709_LUMA),
            _ => ("bt601", BT601_LUMA),
        };
        let is_full = stream.text("color_range") == "pc" || own.starts_with("yuvj");
        let planar = planar(own);
        let bits = planar.map_or(if own.ends_with("le") || own.ends_with("be") { 16 } else { 8 }, |(_, bits)| bits);
        let range = if is_full { "pc" } else { "tv" };
        let (format, scaling) = match planar {
            Some(_) => (own, format!("in_range={range}:out_range={range}")),
            None => (if bits > 8 { "rgba64" } else { "rgba" }, format!("in_color_matrix={matrix}")),
        };
        Self {
            bits,
            yuv: planar.map(|(block, _)| Yuv::new(block, bits, [red, blue], is_full)),
            has_alpha: names_alpha(own),
            space: Space::of_names(stream.text("color_primaries"), stream.text("color_transfer")),
            format: format.to_owned(),
            scaling,
        }
    }

    pub(super) fn of_picture(picture: &Picture, has_alpha: bool) -> Self {
        let bits = picture.pixels.bits();
        Self { bits, yuv: None, has_alpha, space: Space::SRGB, format: String::new(), scaling: String::new() }
    }

    /// The filters that bring any frame of the stream to this layout and size.
    pub(super) fn filters(&self, UVec2 { x: width, y: height }: UVec2) -> String {
        let Self { format, scaling, .. } = self;
        format!("scale={width}:{height}:flags=bicubic+accurate_rnd+full_chroma_int:{scaling},format={format},vflip")
    }

    pub fn plane_sizes(&self, size: UVec2) -> Vec<UVec2> {
        let Some(Yuv { block, .. }) = self.yuv else { return vec![size] };
        let chroma = (size + block - 1) / block;
        [size, chroma, chroma].into_iter().chain(self.has_alpha.then_some(size)).collect()
    }

    pub(super) fn plane_bytes(&self, size: UVec2) -> impl Iterator<Item = usize> {
        let texel = self.bits.div_ceil(8) as usize * if self.yuv.is_some() { 1 } else { 4 };
        self.plane_sizes(size).into_iter().map(move |plane| plane.element_product() as usize * texel)
    }

    pub(super) fn read(&self, size: UVec2, pipe: &mut impl Read) -> io::Result<Planes> {
        let plane = |count: usize| {
            // This way the memory is not cleared first.
            let mut bytes = Vec::with_capacity(count);
            let read = pipe.by_ref().take(count as u64).read_to_end(&mut bytes)?;
            if read == count { Ok(Arc::new(bytes)) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
        };
        self.plane_bytes(size).map(plane).collect()
    }

    /// A picture of any depth as a frame.
    pub(super) fn planes_of(&self, picture: Picture) -> Planes {
        let pixels = match self.bits {
            bits if bits == picture.pixels.bits() => picture.pixels,
            8 => Pixels::U8(picture.to_u8()),
            16 => Pixels::U16(picture.encoded()),
            _ => Pixels::F32(picture.to_linear()),
        };
        vec![Arc::new(Picture { pixels, ..picture }.bottom_up_bytes([false; 2]))]
    }
}

impl Yuv {
    /// `red` and `blue` are their shares of luma.
    pub(crate) fn new(block: UVec2, bits: u32, [red, blue]: [f64; 2], is_full: bool) -> Self {
        let (green, step, top) = (1.0 - red - blue, f64::from(1 << (bits - 8)), f64::from((1 << bits) - 1));
        let [per_u, per_v] = [2.0 * (1.0 - blue), 2.0 * (1.0 - red)];
        let (from_u, from_v) = (DVec3::new(0.0, -blue / green, 1.0), DVec3::new(1.0, -red / green, 0.0));
        let [black, luma, chroma] = if is_full { [0.0, top, top] } else { [16.0, 219.0, 224.0].map(|it| it * step) };
        let matrix = DMat3::from_cols(DVec3::ONE / luma, from_u * per_u / chroma, from_v * per_v / chroma);
        Self { block, matrix, offset: -(matrix * DVec3::new(black, 128.0 * step, 128.0 * step)) }
    }
}

/// The block and the bits of a format such as `yuv420p` or `yuva444p10le`, which can stay as it is.
pub(crate) fn planar(pixel_format: &str) -> Option<(UVec2, u32)> {
    let (sampling, depth) = pixel_format.strip_prefix("yuv")?.trim_start_matches(['a', 'j']).split_once('p')?;
    let (_, block) = [("420", [2, 2]), ("422", [2, 1]), ("444", [1, 1])].into_iter().find(|it| it.0 == sampling)?;
    Some((block.into(), if depth.is_empty() { 8 } else { depth.strip_suffix("le")?.parse().ok()? }))
}

/// Whether one of ffmpeg's pixel formats can hold alpha.
fn names_alpha(pixel_format: &str) -> bool {
    ["yuva", "ya", "gbrap", "rgba", "bgra", "argb", "abgr", "pal8"].iter().any(|start| pixel_format.starts_with(start))
}
