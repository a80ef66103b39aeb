//! Lens flare: streaks, a halo and ghosts round the pixels over a threshold.

use std::f64::consts::{FRAC_1_SQRT_2, SQRT_2, TAU};

use fragloom_base::Result;
use fragloom_graph::{BORDERED, CLAMPED, COLOUR, Expr, Image, Library, NEAREST, affine, library};
use fragloom_plan::{Filter, Format, Sampling, Wrap};
use glam::{BVec2, DVec2, DVec4, UVec2};

use super::gaussian::Gaussian;
use super::grid::{Curve, Grid, Layout, MARGIN};
use crate::build::common::{COMPOSITING, DOWNSAMPLE, PICTURE};
use crate::build::{Attribute, Context, Extra, NodeKind, Place, blend};

pub static GLSL: Library = library!("flare.glsl", COLOUR);

const THRESHOLD: Attribute =
    Attribute::numbers("threshold", &[1.0], "The luminance over which a pixel flares").usually(0.0, 4.0);
const ATTENUATION: Attribute =
    Attribute::numbers("attenuation", &[2.0], "Stops by which flares are dimmer than their source").usually(0.0, 6.0);
const UPRIGHT_LENGTH: Attribute =
    Attribute::numbers("upright_length", &[0.25], "The upright streaks' length, as a share of the shorter side")
        .at_most(8.0);
const DIAGONAL_LENGTH: Attribute =
    Attribute::numbers("diagonal_length", &[0.125], "The diagonal streaks' length, likewise").at_most(8.0);
const HALO_RADIUS: Attribute =
    Attribute::numbers("halo_radius", &[0.0625], "The halo's radius, likewise").usually(0.0, 0.5).at_most(8.0);
const HALO_ATTENUATION: Attribute =
    Attribute::numbers("halo_attenuation", &[0.0], "Further stops for the halo").usually(-4.0, 4.0);
const GHOSTS: Attribute = Attribute::integers("ghosts", &[6.0], "The number of ghosts, up to 6").usually(0.0, 6.0);
const ABERRATION: Attribute =
    Attribute::numbers("aberration", &[0.5], "How far a ghost's colours part").usually(0.0, 2.0);

pub static NODE: NodeKind = NodeKind {
    name: "flare",
    summary: "Adds streaks, a halo and ghosts to the very bright parts of a picture.",
    place: Place::Child,
    groups: &[
        &[
            THRESHOLD,
            ATTENUATION,
            UPRIGHT_LENGTH,
            DIAGONAL_LENGTH,
            HALO_RADIUS,
            HALO_ATTENUATION,
            GHOSTS,
            ABERRATION,
            DOWNSAMPLE,
        ],
        PICTURE,
        COMPOSITING,
    ],
    extra: Extra::Unknown,
    build,
};

/// The side in pixels of the squares for which the streaks' reach is found; `FLARE_TILE` in the GLSL.
const TILE: u32 = 8;
/// The radius of the blur over the ghosts and the halo, as a share of the shorter side.
const GLOW_RADIUS: f64 = 0.05;
/// The least deviation of that blur in texels of the grid that they are drawn on.
const LEAST_GLOW_SIGMA: f64 = 2.0;
/// The variance in those texels that reading a [`level`] adds.
const LEVEL_VARIANCE: f64 = 0.35;
/// The places in each of those texels at which a ghost is read.
const GHOST_TAPS: f64 = 3.0;

/// Each ghost's distortion, scale, gain and share of the aberration, and about how much it shrinks the picture.
const LENSES: [[f64; 5]; 6] = [
    [1.0, -1.25, 1.0, 1.0, 0.8],
    [1.5, -0.25, 1.0, 1.0, 5.7],
    [0.5, 0.25, 0.5, 1.0, 2.3],
    [0.75, -3.0, 0.25, 0.5, 0.3],
    [0.25, 2.0, 0.125, 0.5, 0.2],
    [1.0, -0.75, 0.5, 1.0, 1.3],
];

fn build(cx: &mut Context<'_>) -> Result<Option<Image>> {
    let sampling = cx.sampling(BORDERED);
    Ok(Some(cx.filter(sampling, |cx, input| {
        let input = input.finite();
        let small = input.resampled(cx.downsampled_size(), cx.format.working(), sampling);
        let flares = GLSL.call("flare_sum", [glow(cx, &input, sampling), streaks(cx, &small, sampling)]);
        let flares = Image::formula("streaks", small.size(), cx.format, flares);
        blend("add", flares.colour(cx.size, sampling), input.colour(cx.size, sampling))
    })))
}

/// The ghosts and the halo. They end up blurred, so they are drawn on a coarse grid.
fn glow(cx: &Context<'_>, input: &Image, sampling: Sampling) -> Expr {
    let size = cx.downsampled_size().as_dvec2();
    let radius = (size.min_element() * GLOW_RADIUS).floor();
    let sigma = 0.3 * radius;
    let pitch = if cx.settings.optimise { (sigma / LEAST_GLOW_SIGMA).floor().max(1.0) } else { 1.0 };
    let grid = (size / pitch).round().as_uvec2();

    let threshold = cx.number(&THRESHOLD);
    let bright = bright(cx, input, sampling);
    let spacing = f64::from(bright.size().x) / f64::from(grid.x);
    let outside = Sampling { filter: Filter::Linear, border: bright_part(sampling.border, threshold), ..sampling };
    let bright = Grid::of(bright, outside);
    let is_coarse = spacing > 1.0;
    let level = |shrinking: f64| level(&bright, if is_coarse { spacing * shrinking } else { 1.0 }).into_iter();

    let (gain, aberration) = ((-cx.number(&ATTENUATION)).exp2(), cx.number(&ABERRATION).max(0.0));
    let spread = (1.0 / GHOST_TAPS / grid.as_dvec2()).extend(if is_coarse { GHOST_TAPS } else { 1.0 });
    let ghosts = LENSES.iter().take(cx.number(&GHOSTS) as usize).map(|&[distortion, scale, own, share, shrinking]| {
        let form = DVec4::new(distortion, scale, gain * own, aberration * share);
        let arguments = level(shrinking).chain([Expr::Coord, size.into(), form.into(), spread.into()]);
        GLSL.call_looping("flare_ghost", spread.z as u32, Vec::from_iter(arguments))
    });

    let halo_radius = cx.number(&HALO_RADIUS).max(0.0) * size.min_element();
    // Taps a deviation apart blur into an even ring.
    let taps = (TAU * halo_radius / if pitch > 1.0 { sigma } else { 1.0 }).ceil();
    let taps = if taps > 0.0 { taps.max(8.0) } else { 0.0 };
    let halo_gain = gain * (0.5 - cx.number(&HALO_ATTENUATION)).exp2() / taps.max(1.0);
    let (ring, turn) = (DVec4::from((halo_radius / size, taps, halo_gain)), DVec2::from_angle(TAU / taps.max(1.0)));
    let halo = GLSL.call_looping(
        "flare_halo",
        taps as u32,
        Vec::from_iter(level(SQRT_2).chain([Expr::Coord, ring.into(), turn.into()])),
    );

    let add = |sum, part| GLSL.call("flare_glow", [sum, part]);
    let glow = Image::formula("ghosts", grid, cx.format, ghosts.chain([halo]).fold(Expr::literal("vec4(0.0)"), add));
    let pitches = size / grid.as_dvec2();
    let added = if pitch > 1.0 { (LEVEL_VARIANCE + Curve::Quadratic.variance()) * pitch * pitch } else { 0.0 };
    let narrowed = (sigma * sigma - added).sqrt() / pitches;
    let blur = Gaussian { radius: narrowed / 0.3, sigma: narrowed, outside: sampling, enlarge: CLAMPED, fast: false };
    let blurred = blur.apply(&glow, grid);
    if pitch == 1.0 {
        return blurred;
    }
    let layout = Layout::new(cx.downsampled_size(), pitches, DVec2::ZERO);
    Grid::drawn("glow", layout, cx.format.working(), blurred).enlarged(cx.downsampled_size(), Curve::Quadratic)
}

/// The arguments of `flare_read` for `bright`, halved while its texels are no larger than `pitch`. A mipmap would forget
/// where in a texel a light is, and its ghosts would move in jerks.
fn level(bright: &Grid, pitch: f64) -> [Expr; 3] {
    let repeats = BVec2::from(bright.outside.wrap.map(|wrap| wrap == Wrap::Repeat));
    let halve = |grid: Grid, left: u32| {
        // Where the picture repeats, the margin holds all that later halvings reach.
        grid.halved(BVec2::TRUE, DVec2::select(repeats, DVec2::splat(f64::from(2 << left)), DVec2::splat(MARGIN)))
    };
    let Grid { image, layout, outside, .. } = (0..pitch.log2() as u32).rev().fold(bright.clone(), halve);
    let texels = image.size().as_dvec2();
    let place = DVec4::from((layout.pixels / layout.pitch / texels, layout.corner() / texels));
    [image.sampler(outside), place.into(), Expr::literal(format!("vec2({}, {})", repeats.x, repeats.y))]
}

/// What is over the threshold, at half size or more, so that no small light is missed whatever `downsample` is.
fn bright(cx: &Context<'_>, input: &Image, sampling: Sampling) -> Image {
    let (format, threshold) = (cx.format.working(), Expr::from(cx.number(&THRESHOLD)));
    let input = input.resampled(cx.size, format, sampling);
    if cx.downsample() == 1 {
        return input.map("bright", format, |colour| GLSL.call("flare_bright", [colour, threshold]));
    }
    let size = (cx.size + 1) / 2;
    let corners = [[-0.25, -0.25], [0.25, -0.25], [-0.25, 0.25], [0.25, 0.25]]
        .map(|corner| input.sample(affine(Expr::Coord, DVec2::ONE, DVec2::from(corner) / size.as_dvec2()), NEAREST));
    let arguments: Vec<_> = corners.into_iter().chain([threshold]).collect();
    Image::formula("bright", size, format, GLSL.call("flare_bright_block", arguments))
}

/// `flare_bright` of the colour beyond the edges.
fn bright_part(colour: [f32; 4], threshold: f64) -> [f32; 4] {
    let excess = (0.2126 * colour[0] + 0.7152 * colour[1] + 0.0722 * colour[2] - threshold as f32).clamp(0.0, 1.0);
    colour.map(|channel| channel * excess * excess * (3.0 - 2.0 * excess))
}

/// Streaks are no linear function of the picture, so they are summed tap by tap, but only where a tap can count.
fn streaks(cx: &Context<'_>, small: &Image, sampling: Sampling) -> Expr {
    let size = small.size().as_dvec2();
    let lengths = DVec2::new(cx.number(&UPRIGHT_LENGTH), cx.number(&DIAGONAL_LENGTH) * FRAC_1_SQRT_2);
    let taps = lengths.max(DVec2::ZERO) * size.min_element() / 2.0;
    let form = Expr::from(DVec4::from((taps, cx.number(&THRESHOLD), (-cx.number(&ATTENUATION)).exp2())));
    let nearest = Sampling { filter: Filter::Nearest, ..sampling };

    // Only the taps near a light are read, which is taken to be one in each run of a tile's length.
    let runs = (taps.max_element() as u32).div_ceil(TILE);

    // Tiles do not line up across a repeat.
    let spans = if cx.settings.optimise && !sampling.wrap.contains(&Wrap::Repeat) {
        let tiles: UVec2 = (small.size() + (TILE - 1)) / TILE;
        let per_tile = Expr::from(1.0 / tiles.as_dvec2());
        let peaks = GLSL.call("flare_peak", [small.sampler(nearest), Expr::Position, (1.0 / size).into()]);
        let peaks = Image::formula("peaks", tiles, Format::Rgba32F, peaks);
        let spans =
            GLSL.call_looping("flare_spans", runs, [peaks.sampler(nearest), Expr::Coord, per_tile, form.clone()]);
        let at = affine(Expr::Position, 1.0 / (tiles * TILE).as_dvec2(), DVec2::ZERO);
        GLSL.call("texture", [Image::formula("spans", tiles, Format::Rgba32F, spans).sampler(nearest), at])
    } else {
        DVec4::new(0.0, taps.x, 0.0, taps.y).into()
    };
    GLSL.call_looping("flare_streaks", runs, [small.sampler(nearest), Expr::Coord, (1.0 / size).into(), spans, form])
}
