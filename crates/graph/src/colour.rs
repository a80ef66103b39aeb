//! Conversions between the linear, premultiplied colour of the graph and the encoded, straight colour of files.

use fragloom_plan::Format;
use glam::{DVec2, DVec3};

use crate::expr::Expr;
use crate::image::{Image, NEAREST};
use crate::library;
use crate::library::Library;

pub static COLOUR: Library = library!("colour.glsl");

/// The share of red, green and blue in luminance.
pub const LUMINANCE: DVec3 = DVec3::new(0.2126, 0.7152, 0.0722);

/// How the pixels of a finished picture are stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Encoding {
    pub depth: Depth,
    /// With alpha, colours are straight. Without, the picture is over black.
    pub alpha: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Depth {
    /// Encoded sRGB.
    #[default]
    U8,
    /// Encoded sRGB.
    U16,
    /// Linear light, not clamped.
    F32,
}

impl Depth {
    /// The format that holds such pixels as they are.
    pub fn format(self) -> Format {
        match self {
            Self::U8 => Format::Rgba8,
            Self::U16 => Format::Rgba16,
            Self::F32 => Format::Rgba32F,
        }
    }
}

pub fn premultiply(straight: Expr) -> Expr {
    COLOUR.call("premultiply", [straight])
}

pub fn unpremultiply(colour: Expr) -> Expr {
    COLOUR.call("unpremultiply", [colour])
}

pub fn decode(encoded: Expr) -> Expr {
    COLOUR.call("decode", [encoded])
}

/// Clamps, and decodes faster than [`decode`] but well enough for only 10 bits.
pub fn decode_in_range(encoded: Expr) -> Expr {
    COLOUR.call("decode_in_range", [encoded])
}

/// The reverse of [`decode_in_range`].
pub fn encode_in_range(straight: Expr) -> Expr {
    COLOUR.call("encode_in_range", [straight])
}

pub fn opaque(colour: Expr) -> Expr {
    COLOUR.call("opaque", [colour])
}

pub fn clamped(colour: Expr) -> Expr {
    COLOUR.call("clamped", [colour])
}

pub fn clamped_alpha(colour: Expr) -> Expr {
    COLOUR.call("clamped_alpha", [colour])
}

pub fn scaled(colour: Expr, amount: f64) -> Expr {
    COLOUR.call("scaled", [colour, amount.into()])
}

pub fn affine(point: Expr, scale: DVec2, offset: DVec2) -> Expr {
    COLOUR.call("affine", [point, scale.into(), offset.into()])
}

impl Image {
    /// The graph's colour, from an image of encoded sRGB with straight alpha.
    pub fn decoded(&self) -> Image {
        let linear = |colour| premultiply(decode(colour));
        self.map("decode", self.format().working(), linear).opaque_if(self.is_opaque()).with_encoded(self.clone())
    }

    /// The graph's colour, from linear light with straight alpha. Colour under an alpha of 0 is kept, as a glow.
    pub fn glowing(&self) -> Image {
        let encoded = self.map("encode", self.format(), |colour| COLOUR.call("encode", [colour]));
        self.map("premultiply", self.format(), |colour| COLOUR.call("premultiply_but_glow", [colour]))
            .with_encoded(encoded)
    }

    /// Encoded sRGB with straight alpha, from the graph's colour.
    pub fn encoded(&self) -> Image {
        self.known_encoded().cloned().unwrap_or_else(|| {
            let encoded = |colour| COLOUR.call("encode", [unpremultiply(colour)]);
            self.map("encode", self.format().working(), encoded).opaque_if(self.is_opaque())
        })
    }

    /// The same picture without NaN or infinity.
    pub fn finite(&self) -> Image {
        if self.format().is_bounded() {
            return self.clone();
        }
        self.map("finite", self.format(), |colour| COLOUR.call("finite", [colour])).opaque_if(self.is_opaque())
    }

    /// The same picture upside down.
    pub fn flipped(&self) -> Image {
        let at = affine(Expr::Coord, DVec2::new(1.0, -1.0), DVec2::Y);
        Image::formula("flip", self.size(), self.format(), self.sample(at, NEAREST)).opaque_if(self.is_opaque())
    }

    /// The picture as it is shown or saved.
    pub fn finished(&self, Encoding { depth, alpha }: Encoding) -> Image {
        if let (Some(painted), Depth::U8, false) = (self.known_painted(), depth, alpha) {
            return painted.map("output", Format::Rgba8, opaque);
        }
        let is_straight = self.is_opaque();
        let straight = |colour| match (is_straight, alpha) {
            (true, _) => colour,
            (false, true) if depth == Depth::F32 => COLOUR.call("unpremultiply_but_glow", [colour]),
            (false, true) => unpremultiply(colour),
            (false, false) => opaque(colour),
        };
        let encoded = self.known_encoded().filter(|_| alpha || is_straight);
        match (depth, encoded) {
            (Depth::U8, Some(encoded)) => encoded.stored_as(Format::Rgba8),
            (Depth::U16, Some(encoded)) => encoded.stored_as(Format::Rgba16),
            (Depth::U8, None) => self.map("output", Format::Srgb8, straight),
            (Depth::U16, None) => {
                self.map("output", Format::Rgba16, |colour| COLOUR.call("encode", [straight(colour)]))
            }
            (Depth::F32, _) => self.map("output", Format::Rgba32F, straight),
        }
    }
}
