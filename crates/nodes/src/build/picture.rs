//! Pictures from memory, as images.

use std::hash::Hash;
use std::rc::Rc;
use std::sync::Arc;

use fragloom_graph::{Depth, Expr, Image, Library, Loader, affine, library, premultiply, serial};
use fragloom_media::{Analyser, Picture, Pixels};
use fragloom_plan::{Format, Sampling, TextureShape};
use glam::{DVec2, UVec2};

static GLSL: Library = library!("picture.glsl");

/// That of an [`Analyser::texture`].
pub const SOUND: TextureShape = TextureShape::flat(UVec2::new(Analyser::WIDTH, 2), Format::R8);
/// That of an [`Analyser::spectrum`].
pub const SPECTRUM: TextureShape = TextureShape::flat(UVec2::new(Analyser::BANDS, 1), Format::R32F);

/// A picture as a device takes it, so that it is not copied on the way there.
pub struct Texels {
    pub size: [u32; 2],
    pub depth: Depth,
    /// Whether alpha is known to be full everywhere.
    pub is_opaque: bool,
    /// RGBA with straight alpha, bottom row first.
    pub bytes: Vec<u8>,
}

impl From<&Picture> for Texels {
    fn from(picture @ Picture { width, height, pixels }: &Picture) -> Self {
        let (is_opaque, bytes) = (picture.is_opaque(), picture.bottom_up_bytes([false; 2]));
        Self { size: [*width, *height], depth: depth_of(pixels), is_opaque, bytes }
    }
}

impl Texels {
    /// In the graph's colour.
    ///
    /// # Panics
    /// If the bytes are not as many as its size and its depth need.
    pub fn into_image(self) -> Image {
        let (size, depth, is_opaque, bytes) = (self.size.into(), self.depth, self.is_opaque, Arc::new(self.bytes));
        assert_eq!(bytes.len() as u64, TextureShape::flat(size, depth.format()).bytes(), "texels fill their size");
        let contents = Contents { label: "input", size, depth, is_opaque, glows: false, varies: false };
        contents.image(serial(), Rc::new(move || Ok(Arc::clone(&bytes))))
    }
}

/// A picture in the graph's colour, mirrored along x and y as `flip` says.
pub fn from_picture(picture: Rc<Picture>, flip: [bool; 2]) -> Image {
    Contents::of(&picture).image(serial(), Rc::new(move || Ok(Arc::new(picture.bottom_up_bytes(flip)))))
}

pub fn depth_of(pixels: &Pixels) -> Depth {
    match pixels {
        Pixels::U8(_) => Depth::U8,
        Pixels::U16(_) => Depth::U16,
        Pixels::F32(_) => Depth::F32,
    }
}

/// What is known of a picture before its pixels are.
pub struct Contents {
    pub label: &'static str,
    pub size: UVec2,
    pub depth: Depth,
    pub is_opaque: bool,
    /// Whether floats under an alpha of 0 are light that is added.
    pub glows: bool,
    pub varies: bool,
}

impl Contents {
    pub fn of(picture: &Picture) -> Self {
        let (size, depth) = (UVec2::new(picture.width, picture.height), depth_of(&picture.pixels));
        Self { label: "image", size, depth, is_opaque: picture.is_opaque(), glows: false, varies: false }
    }

    /// The picture in the graph's colour. `key` must differ whenever the pixels do.
    pub fn image(&self, key: impl Hash, load: Loader) -> Image {
        let data = |format| {
            let image = Image::data(self.label, TextureShape::flat(self.size, format), &key, Rc::clone(&load));
            image.opaque_if(self.is_opaque).varying_if(self.varies)
        };
        match self.depth {
            // The sampler decodes these for nothing, but cannot premultiply.
            Depth::U8 if self.is_opaque => data(Format::Srgb8).with_encoded(data(Format::Rgba8)),
            Depth::U8 => data(Format::Rgba8).decoded(),
            Depth::U16 => data(Format::Rgba16).decoded(),
            Depth::F32 if self.is_opaque => data(Format::Rgba32F),
            Depth::F32 if self.glows => data(Format::Rgba32F).glowing(),
            Depth::F32 => data(Format::Rgba32F).map("premultiply", Format::Rgba32F, premultiply),
        }
    }
}

/// The coordinate, scaled about the middle of the picture.
pub fn centred(scale: DVec2) -> Expr {
    affine(Expr::Coord, scale, (1.0 - scale) / 2.0)
}

/// The colour at each pixel of `room`, with the picture at `size` in the middle and the rest clear.
pub fn between_bars(picture: &Image, size: DVec2, room: UVec2, sampling: Sampling) -> Expr {
    // A clear border would fade the outer half texel, so the bars are cut out instead.
    let colour = picture.sample(centred(room.as_dvec2() / size), sampling);
    GLSL.call("bars", [colour, Expr::Position, (room.as_dvec2() / 2.0).into(), (size / 2.0).into()])
}
