//! A video's frame as it was decoded, and the steps from there to the graph's colour. They merge into what reads it.

use fragloom_graph::{
    COLOUR, Depth, Expr, Image, Library, Loader, NEAREST, affine, clamped, decode, decode_in_range, library,
    premultiply,
};
use fragloom_media::{Hdr, Layout, REFERENCE_WHITE, Space, Transfer, Video, Yuv};
use fragloom_plan::{Format, TextureShape};
use glam::DVec2;

use crate::build::{Contents, Settings};

static GLSL: Library = library!("planes.glsl", COLOUR);

/// `key` must differ whenever the pixels do.
pub fn image(video: &Video, key: u64, plane: impl Fn(usize) -> Loader, settings: &Settings<'_>) -> Image {
    let Layout { bits, has_alpha, space, .. } = video.layout;
    let formula = |label, format, colour| {
        Image::formula(label, video.size, format, colour).opaque_if(!has_alpha).varying_if(true)
    };
    let signal = if let Some(yuv) = &video.layout.yuv {
        let colour = from_yuv(video, yuv, key, plane);
        let signal = formula("yuv", if bits > 8 { Format::Rgba16 } else { Format::Rgba8 }, colour.clone());
        if space == Space::SRGB && bits <= 10 && settings.optimise {
            return formula("yuv", Format::Rgba16F, premultiply(decode_in_range(colour))).with_encoded(signal);
        }
        signal
    } else {
        let depth = match bits {
            ..=8 => Depth::U8,
            9..=16 => Depth::U16,
            _ => Depth::F32,
        };
        let contents =
            Contents { label: "video", size: video.size, depth, is_opaque: !has_alpha, glows: true, varies: true };
        let image = contents.image(key, plane(0));
        if space == Space::SRGB {
            return image;
        }
        image.encoded()
    };
    if space == Space::SRGB {
        return signal.decoded();
    }
    formula("colour space", Format::Rgba16F, premultiply(light(Expr::Pixel(signal), space, settings.export.hdr)))
}

/// Encoded, and not yet clamped.
fn from_yuv(Video { size, layout, .. }: &Video, yuv: &Yuv, key: u64, plane: impl Fn(usize) -> Loader) -> Expr {
    let (format, top) = if layout.bits > 8 { (Format::R16, 65535.0) } else { (Format::R8, 255.0) };
    let upload = |(index, size)| Image::data("video", TextureShape::flat(size, format), (key, index), plane(index));
    let planes: Vec<_> = layout.plane_sizes(*size).into_iter().enumerate().map(upload).collect();
    // The nearest chroma comes back unchanged from an encoder's mean of each block. Blocks start at the top, so an odd
    // height leaves the bottom one short.
    let covered = (planes[1].size() * yuv.block).as_dvec2();
    let at = affine(Expr::Position, 1.0 / covered, DVec2::new(0.0, 1.0 - f64::from(size.y) / covered.y));
    let [u, v] = [1, 2].map(|index| planes[index].sample(at.clone(), NEAREST));
    let arguments = [Expr::Pixel(planes[0].clone()), u, v, (yuv.matrix * top).into(), yuv.offset.into()];
    let full = top / f64::from((1 << layout.bits) - 1);
    let add = |colour, alpha: &Image| GLSL.call("with_alpha_plane", [colour, Expr::Pixel(alpha.clone()), full.into()]);
    planes.get(3).into_iter().fold(GLSL.call("from_yuv", arguments), add)
}

/// Linear, with straight alpha. Unless it `keeps_hdr`, it is brought within sRGB.
fn light(signal: Expr, space: Space, keeps_hdr: bool) -> Expr {
    let own = match space.transfer {
        Transfer::Srgb => decode(signal),
        Transfer::Power(power) => GLSL.call("from_power", [signal, power.into()]),
        Transfer::Logarithm(decades) => GLSL.call("from_logarithm", [signal, decades.into()]),
        Transfer::Hdr(Hdr::Pq) => GLSL.call("from_pq", [signal, REFERENCE_WHITE.into()]),
        Transfer::Hdr(Hdr::Hlg) => GLSL.call("from_hlg", [signal, REFERENCE_WHITE.into()]),
    };
    let convert = |light, matrix: glam::DMat3| GLSL.call("from_primaries", [light, matrix.into()]);
    let light = space.primaries.to_bt709().into_iter().fold(own, convert);
    match (keeps_hdr, space.is_hdr()) {
        (true, _) => light,
        (false, true) => GLSL.call("tone_mapped", [light]),
        (false, false) => clamped(light),
    }
}
