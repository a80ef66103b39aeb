//! What an export can ask for beyond the plain picture: antialiasing, dither, and blends of several moments.

use fragloom_plan::Format;
use glam::{UVec2, Vec2};

use crate::colour::{Depth, Encoding, scaled};
use crate::expr::Expr;
use crate::image::{Image, NEAREST, Recipe};
use crate::library;
use crate::library::Library;

static GLSL: Library = library!("output.glsl");

impl Image {
    /// The picture as it is saved with 8 bits, with fine noise in place of bands.
    pub fn dithered(&self, alpha: bool) -> Image {
        let deep = self.finished(Encoding { depth: Depth::U16, alpha });
        deep.map("dither", Format::Rgba8, |colour| GLSL.call("dither", [colour, Expr::Position]))
    }

    /// `share` of its light, added to a `sum` of the same size.
    pub fn added_to(&self, sum: Option<&Image>, share: f64) -> Image {
        let add = |colour| match sum {
            Some(sum) => GLSL.call("add_share", [Expr::Pixel(sum.clone()), colour, share.into()]),
            None => scaled(colour, share),
        };
        self.map("blend", Format::Rgba32F, add).opaque_if(self.is_opaque() && sum.is_none_or(Image::is_opaque))
    }
}

/// The mean of `show` of a user's shader, run on a grid of `side` by `side` places within each pixel.
///
/// None for a shader that is a whole program, as its own vertex stage says where it runs.
pub fn supersampled(written: &Image, side: u32, show: impl Fn(&Image) -> Image) -> Option<Image> {
    let Recipe::Formula(Expr::Shader(call)) = written.recipe() else { return None };
    let shifted = |shift: Vec2| {
        show(&Image::formula(
            written.label(),
            written.size(),
            written.format(),
            Expr::Shifted(call.clone(), shift.into()),
        ))
    };
    let place = |index: u32| (UVec2::new(index % side, index / side).as_vec2() + 0.5) / side as f32 - 0.5;
    let share = |colour| scaled(colour, 1.0 / f64::from(side * side));
    let first = shifted(place(0));
    // Reading the sum as a texture gives each sample a pass of its own: drivers cap the loops that one pixel may run.
    let add = |sum: Image, index| {
        let add = |colour| GLSL.call("add_sample", [sum.sampler(NEAREST), Expr::Coord, share(colour)]);
        shifted(place(index)).map("supersample", Format::Rgba32F, add)
    };
    Some((1..side * side).fold(first.map("supersample", Format::Rgba32F, share), add).opaque_if(first.is_opaque()))
}
