//! Each way of reading a texture, beside the formula.

use fastrand::Rng;
use fragloom_native::Native;
use fragloom_plan::*;
use glam::{IVec3, UVec2, Vec3, Vec4, Vec4Swizzles};

use crate::formula::{Level, between_levels};
use crate::{FORMATS, NEAREST, colours, draw, on_each_device, run, upload};

const PICTURE: TextureId = TextureId(0);
const PLACES: TextureId = TextureId(1);
const TARGET: TextureId = TextureId(2);
const WRAPS: [[Wrap; 2]; 6] = {
    use Wrap::*;
    [[Border; 2], [Clamp; 2], [Repeat; 2], [Repeat, Border], [Border, Clamp], [Mirror; 2]]
};

fn shape(kind: TextureKind, [width, height, depth]: [u32; 3], format: Format) -> TextureShape {
    TextureShape { kind, size: UVec2::new(width, height), depth, format }
}

/// Uploads a random picture, and gives its levels.
fn picture(device: &mut dyn Backend, shape: TextureShape, has_mipmaps: bool) -> Vec<Level> {
    let (top, bytes) = Level::random(shape, &mut Rng::with_seed(1));
    run(device, [Step::Delete(PICTURE), Step::Create(PICTURE, shape), upload(PICTURE, bytes)]);
    run(device, Vec::from_iter(has_mipmaps.then_some(Step::Mipmaps(PICTURE))));
    if has_mipmaps { top.with_mipmaps() } else { vec![top] }
}

/// Each component is from -1.5 to 2.5.
fn random_places() -> Vec<Vec4> {
    let mut random = Rng::with_seed(2);
    (0..300).map(|_| Vec4::from([(); 4].map(|()| random.f32() * 4.0 - 1.5))).collect()
}

/// `lookup` is GLSL that reads `picture` at `place`.
fn looked_up(device: &mut dyn Backend, kind: TextureKind, how: Sampling, lookup: &str, places: &[Vec4]) -> Vec<Vec4> {
    let size = UVec2::new(places.len() as u32, 1);
    let bytes = places.iter().flat_map(Vec4::to_array).flat_map(f32::to_le_bytes).collect();
    let shape = TextureShape::flat(size, Format::Rgba32F);
    run(device, [Step::Delete(PLACES), Step::Create(PLACES, shape), upload(PLACES, bytes)]);
    let code = format!(
        "uniform {} picture; uniform sampler2D places;
        void main() {{ vec4 place = texelFetch(places, ivec2(gl_FragCoord.xy), 0); pixel = {lookup}; }}",
        kind.sampler_type()
    );
    colours(device, draw(&code, TARGET, size, &[("picture", PICTURE, how), ("places", PLACES, NEAREST)]))
}

fn check(device: &mut dyn Backend, levels: &[Level], how: Sampling, lookup: &str, formula: impl Fn(Vec4) -> Vec4) {
    let (shape, places) = (levels[0].shape, random_places());
    let has_bytes = matches!(shape.format, Format::R8 | Format::Rgba8 | Format::Srgb8);
    let tolerance = match (device.name() == Native::NAME, has_bytes) {
        // llvmpipe filters bytes as bytes.
        (false, true) => 0.025,
        // Mipmaps and a cube's corners are rounded to the format.
        (true, true) if levels.len() > 1 || shape.kind == TextureKind::Cube => 0.01,
        _ => 0.002,
    };
    for (&place, found) in places.iter().zip(looked_up(device, shape.kind, how, lookup, &places)) {
        let (wanted, device) = (formula(place), device.name());
        assert!(
            found.abs_diff_eq(wanted, tolerance),
            "{device}: {lookup} at {place} is {found}, not {wanted}\n{shape:?} {how:?}"
        );
    }
}

fn swizzle(kind: TextureKind) -> &'static str {
    if kind == TextureKind::Flat { "xy" } else { "xyz" }
}

#[test]
fn every_format_filter_and_wrap_follows_the_formula() {
    on_each_device(|device| {
        for (format, size) in FORMATS.into_iter().flat_map(|format| [[7, 5, 1], [1, 1, 1]].map(|size| (format, size))) {
            let levels = picture(device, shape(TextureKind::Flat, size, format), false);
            for (filter, wrap) in WRAPS.into_iter().flat_map(|wrap| [(Filter::Nearest, wrap), (Filter::Linear, wrap)]) {
                let how = Sampling { filter, wrap, border: [0.25, 1.5, -1.0, 0.75] };
                let formula = |place: Vec4| levels[0].sample(how, place.xyz(), IVec3::ZERO);
                check(device, &levels, how, "texture(picture, place.xy)", formula);
            }
        }
    });
}

#[test]
fn mipmaps_of_every_kind_follow_the_formula() {
    use TextureKind::*;
    let kinds = [(Flat, [16, 8, 1]), (Flat, [13, 3, 1]), (Volume, [8, 4, 4]), (Cube, [8, 8, 6])];
    on_each_device(|device| {
        for (kind, size) in kinds {
            for format in [Format::R8, Format::Rgba8, Format::Rgba16F, Format::Rgba32F] {
                let levels = picture(device, shape(kind, size, format), true);
                for wrap in [Wrap::Clamp, Wrap::Repeat, Wrap::Mirror, Wrap::Border] {
                    let how = Sampling::new(Filter::Mipmap, wrap);
                    let lookup = format!("textureLod(picture, place.{}, place.w * 2.0)", swizzle(kind));
                    check(device, &levels, how, &lookup, |place| {
                        between_levels(&levels, how, place.xyz(), place.w * 2.0)
                    });
                }
            }
        }
    });
}

#[test]
fn offsets_gathers_and_texels_follow_the_formula() {
    on_each_device(|device| {
        let levels = picture(device, shape(TextureKind::Flat, [7, 5, 1], Format::Rgba16F), true);
        for wrap in WRAPS {
            let how = Sampling { filter: Filter::Linear, wrap, border: [0.5; 4] };
            let moved = |place: Vec4| levels[0].sample(how, place.xyz(), IVec3::new(3, -2, 0));
            check(device, &levels, how, "textureOffset(picture, place.xy, ivec2(3, -2))", moved);
            check(device, &levels, how, "textureGather(picture, place.xy, 1)", |place| {
                let first = (levels[0].place(place.xyz()) - 0.5).floor().as_ivec3();
                let corners = [[0, 1, 0], [1, 1, 0], [1, 0, 0], [0, 0, 0]];
                corners.map(|corner| levels[0].wrapped(how, first + IVec3::from(corner)).y).into()
            });
        }
        let how = Sampling::new(Filter::Mipmap, Wrap::Repeat);
        check(device, &levels, how, "texelFetch(picture, ivec2(place.xy * 3.0), int(place.w))", |place| {
            let level = usize::try_from(place.w as i32).ok().map(|level| &levels[level]);
            let texel = (place.xy() * 3.0).as_ivec2().extend(0);
            let level = level.filter(|level| texel.clamp(IVec3::ZERO, level.size - 1) == texel);
            level.map_or(Vec4::ZERO, |level| level.at(texel))
        });
        let sizes = "vec4(textureSize(picture, 0), textureSize(picture, 1))";
        check(device, &levels, how, sizes, |_| Vec4::new(7.0, 5.0, 3.0, 2.0));
    });
}

#[test]
fn the_level_follows_from_gradients_and_bias() {
    let how = Sampling::new(Filter::Mipmap, Wrap::Repeat);
    on_each_device(|device| {
        let levels = picture(device, shape(TextureKind::Flat, [32, 16, 1], Format::Rgba32F), true);
        let lookup = "textureGrad(picture, place.xy, vec2(0.0, 0.25), vec2(0.0625, 0.0))";
        check(device, &levels, how, lookup, |place| between_levels(&levels, how, place.xyz(), 2.0));
        for (bias, level) in [(0.0, 1.0), (1.5, 2.5), (-100.0, 0.0)] {
            let code = format!(
                "uniform sampler2D picture; void main() {{ pixel = texture(picture, gl_FragCoord.xy / 32.0 * vec2(2, 1), {bias:?}); }}"
            );
            let found = colours(device, draw(&code, TARGET, UVec2::new(9, 3), &[("picture", PICTURE, how)]));
            for (index, found) in found.into_iter().enumerate() {
                let place = (Vec3::new((index % 9) as f32, (index / 9) as f32, 0.0) + 0.5) / Vec3::new(16.0, 32.0, 1.0);
                assert!(found.abs_diff_eq(between_levels(&levels, how, place, level), 0.002), "{bias} at {index}");
            }
        }

        // In the middle of a face, this step is a quarter of its side.
        let levels = picture(device, shape(TextureKind::Cube, [16, 16, 6], Format::Rgba32F), true);
        let lookup = "textureGrad(picture, vec3(0.0, -2.0, 0.0), vec3(1.0, 0.0, 0.0), vec3(0.0, 0.0, 0.1))";
        check(device, &levels, how, lookup, |_| between_levels(&levels, how, Vec3::NEG_Y, 2.0));
    });
}

#[test]
fn floats_are_read_exactly_at_the_centres_of_their_texels() {
    let device = &mut Native::new().unwrap();
    let levels = picture(device, shape(TextureKind::Flat, [1921, 3, 1], Format::Rgba32F), false);
    let code = "uniform sampler2D picture; void main() { pixel = texture(picture, gl_FragCoord.xy / vec2(1921, 3)); }";
    for wrap in [Wrap::Clamp, Wrap::Repeat, Wrap::Border] {
        let inputs = [("picture", PICTURE, Sampling::new(Filter::Linear, wrap))];
        for (index, found) in (0..).zip(colours(device, draw(code, TARGET, UVec2::new(1921, 3), &inputs))) {
            assert_eq!(found, levels[0].at(IVec3::new(index % 1921, index / 1921, 0)), "{wrap:?} at {index}");
        }
    }
}

/// Texels that lie side by side are read by other code than scattered ones.
#[test]
fn rows_of_texels_follow_the_formula_at_every_scale() {
    let (device, size) = (&mut Native::new().unwrap(), UVec2::new(43, 7));
    let code = "uniform sampler2D picture; uniform float scale;
        void main() { pixel = texture(picture, (gl_FragCoord.xy * vec2(scale, 1.0) - 1.13) / vec2(61, 5)); }";
    for (format, filter) in FORMATS.into_iter().flat_map(|it| [(it, Filter::Nearest), (it, Filter::Linear)]) {
        let levels = picture(device, shape(TextureKind::Flat, [61, 5, 1], format), false);
        let how = Sampling::new(filter, Wrap::Repeat);
        for scale in [0.0, 0.25, 1.0, 1.125, 2.0, 2.25, 4.0, 9.0, -1.0] {
            let uniforms = vec![UniformValue::floats("scale", [1, 1], [f64::from(scale)])];
            let found = colours(device, Draw { uniforms, ..draw(code, TARGET, size, &[("picture", PICTURE, how)]) });
            for (index, found) in (0..).zip(found) {
                let centre = UVec2::new(index % size.x, index / size.x).as_vec2() + 0.5;
                let place = (Vec3::new(centre.x * scale, centre.y, 0.0) - 1.13) / Vec3::new(61.0, 5.0, 1.0);
                let wanted = levels[0].sample(how, place, IVec3::ZERO);
                assert!(found.abs_diff_eq(wanted, 0.001), "{format:?} {filter:?} {scale}: {found}, not {wanted}");
            }
        }
    }
}

#[test]
fn a_place_that_is_no_number_still_gives_a_colour() {
    let device = &mut Native::new().unwrap();
    let places = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 1e30, -1e-30, 0.0].map(Vec4::splat);
    for (kind, depth) in [(TextureKind::Flat, 1), (TextureKind::Volume, 3), (TextureKind::Cube, 6)] {
        picture(device, shape(kind, [5, 5, depth], Format::Rgba16F), true);
        for (filter, wrap) in WRAPS.into_iter().flat_map(|wrap| [(Filter::Nearest, wrap), (Filter::Mipmap, wrap)]) {
            let lookup = format!("textureLod(picture, place.{}, place.w)", swizzle(kind));
            for found in looked_up(device, kind, Sampling { filter, wrap, border: [0.0; 4] }, &lookup, &places) {
                assert_eq!(found, found.clamp(Vec4::ZERO, Vec4::ONE), "{kind:?} {filter:?} {wrap:?}");
            }
        }
    }
}

#[test]
fn a_sampler_with_no_texture_reads_the_first_or_else_black() {
    let device = &mut Native::new().unwrap();
    let levels = picture(device, shape(TextureKind::Flat, [1, 1, 1], Format::Rgba32F), false);
    let code = "uniform sampler2D other; void main() { pixel = texture(other, vec2(0.5)); }";
    assert_eq!(colours(device, draw(code, TARGET, UVec2::ONE, &[])), [Vec4::W]);
    let first = [("picture", PICTURE, NEAREST)];
    assert_eq!(colours(device, draw(code, TARGET, UVec2::ONE, &first)), [levels[0].at(IVec3::ZERO)]);
}
