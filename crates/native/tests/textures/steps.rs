//! Filling, copying and reading back.

use fragloom_base::Pixels;
use fragloom_native::Native;
use fragloom_plan::*;
use glam::{UVec2, Vec4};

use crate::{FORMATS, NEAREST, colours, draw, formula, on_each_device, run, upload};

const FIRST: TextureId = TextureId(0);
const SECOND: TextureId = TextureId(1);
const TARGET: TextureId = TextureId(2);

fn fill(value: u8, target: TextureId, size: UVec2) -> Draw {
    draw(&format!("void main() {{ pixel = vec4({value}.0 / 255.0); }}"), target, size, &[])
}

fn reds(pixels: Pixels) -> Vec<u8> {
    pixels.bytes().iter().step_by(4).copied().collect()
}

#[test]
fn every_format_stores_a_colour_as_opengl_does() {
    let code = "void main() { pixel = vec4(gl_FragCoord.xy / 8.0 - 0.2, 3.0, 0.3); }";
    let size = UVec2::new(11, 3);
    let (mut native, mut driver) = (Native::new().unwrap(), fragloom_gl::open(None).unwrap());
    for format in FORMATS {
        let steps = [Step::Create(FIRST, TextureShape::flat(size, format)), Step::Draw(draw(code, FIRST, size, &[]))];
        run(&mut native, steps.clone());
        run(&mut driver, steps);
        let (ours, theirs) = (native.download(FIRST), driver.download(FIRST).unwrap());
        assert_eq!(ours.len(), theirs.len());
        assert!(ours.iter().zip(&theirs).all(|(a, b)| a.abs_diff(*b) <= 1), "{format:?}: {ours:?}, not {theirs:?}");
    }
}

#[test]
fn an_upload_keeps_its_bits_through_every_layout() {
    let (device, mut random) = (&mut Native::new().unwrap(), fastrand::Rng::with_seed(3));
    for (kind, depth) in [(TextureKind::Flat, 1), (TextureKind::Volume, 3), (TextureKind::Cube, 6)] {
        for (format, side) in FORMATS.into_iter().flat_map(|format| [1, 8, 11].map(|side| (format, side))) {
            let shape = TextureShape { kind, size: UVec2::splat(side), depth, format };
            let bytes: Vec<_> = (0..shape.bytes()).map(|_| random.u8(..)).collect();
            run(device, [Step::Create(FIRST, shape), upload(FIRST, bytes.clone())]);
            assert_eq!(device.download(FIRST), bytes);
            run(device, [Step::Mipmaps(FIRST), Step::Create(SECOND, shape), Step::Copy { from: FIRST, to: SECOND }]);
            run(device, [Step::Clear(FIRST)]);
            assert_eq!([FIRST, SECOND].map(|id| device.download(id)), [vec![0; bytes.len()], bytes]);
        }
    }
}

#[test]
fn a_discarded_pixel_is_kept_or_cleared() {
    let (size, code) = (UVec2::new(2, 2), "void main() { if (gl_FragCoord.y < 1.0) discard; pixel = vec4(1.0); }");
    let shape = TextureShape::flat(size, Format::Rgba8);
    on_each_device(|device| {
        run(device, [Step::Create(FIRST, shape), Step::Create(SECOND, shape)]);
        for (under, clear, left) in [(7, false, 7), (8, false, 8), (9, true, 0)] {
            let over = Draw { clear, ..draw(code, SECOND, size, &[]) };
            run(
                device,
                [Step::Draw(fill(under, FIRST, size)), Step::Copy { from: FIRST, to: SECOND }, Step::Draw(over)],
            );
            assert_eq!(reds(device.read(FIRST).unwrap()), [under; 4]);
            assert_eq!(reds(device.read(SECOND).unwrap()), [255, 255, left, left]);
        }
    });
}

#[test]
fn a_readback_keeps_its_pixels_while_the_texture_is_drawn_again() {
    on_each_device(|device| {
        for size in [UVec2::new(16, 2), UVec2::new(5, 2)] {
            run(device, [Step::Create(FIRST, TextureShape::flat(size, Format::Rgba8))]);
            let readbacks = [1, 2, 3].map(|value| {
                run(device, [Step::Draw(fill(value, FIRST, size))]);
                (value, device.start_reading(FIRST).unwrap())
            });
            for (value, readback) in readbacks {
                assert_eq!(device.finish_reading(readback).unwrap(), Pixels::U8(vec![value; 8 * size.x as usize]));
            }
        }
    });
}

#[test]
fn each_face_of_a_cube_is_drawn_alone_and_then_blends_with_the_next() {
    let size = UVec2::splat(4);
    let shape = TextureShape { kind: TextureKind::Cube, size, depth: 6, format: Format::Rgba16F };
    on_each_device(|device| {
        run(device, [Step::Create(FIRST, shape)]);
        for base in [0, 100] {
            let faces = (0..6).map(|face| Step::Draw(Draw { face, ..fill(base + 10 * face as u8, FIRST, size) }));
            run(device, Vec::from_iter(faces));
            for (faces, mean) in [([1, 1], 10), ([4, 4], 40), ([0, 2], 10), ([3, 5], 40)] {
                let [x, y, z] = faces.map(|face| formula::axes(face)[2]).into_iter().sum::<glam::Vec3>().into();
                let code =
                    format!("uniform samplerCube cube; void main() {{ pixel = texture(cube, vec3({x}, {y}, {z})); }}");
                let inputs = [("cube", FIRST, Sampling { filter: Filter::Linear, ..NEAREST })];
                let found = colours(device, draw(&code, TARGET, UVec2::ONE, &inputs))[0];
                assert!(found.abs_diff_eq(Vec4::splat(f32::from(base + mean) / 255.0), 0.001), "{faces:?}: {found}");
            }
        }
    });
}

#[test]
fn a_texture_that_is_too_large_is_refused() {
    let steps = vec![Step::Create(FIRST, TextureShape::flat(UVec2::splat(16384), Format::Rgba32F))];
    let error = Native::new().unwrap().execute(&Plan { steps }).unwrap_err();
    assert_eq!(
        error.message,
        "a 16384x16384 texture needs 4096 MiB, and this device's textures must be under 4096 MiB"
    );
    assert_eq!(error.hints, ["use a smaller `size` or fewer `colorbits`"]);
}

#[test]
fn a_nan_that_was_read_is_traced_to_its_texel() {
    let (device, size) = (&mut Native::new().unwrap(), UVec2::new(9, 4));
    let shape = TextureShape::flat(size, Format::Rgba16F);
    let make = "void main() { pixel = vec4(sqrt(distance(gl_FragCoord.xy, vec2(6.5, 1.5)) - 0.5)); }";
    let (make, copy) = (
        draw(make, FIRST, size, &[]),
        "uniform sampler2D picture;
        void main() { pixel = texelFetch(picture, ivec2(gl_FragCoord.xy) + ivec2(2, 1), 0); }",
    );
    let copy = draw(copy, SECOND, size, &[("picture", FIRST, NEAREST)]);
    run(device, [Step::Create(FIRST, shape), Step::Create(SECOND, shape), Step::Draw(make.clone())]);
    assert!(device.first_nan(&copy, UVec2::ZERO).unwrap().is_none());
    assert_eq!(device.first_nan(&copy, UVec2::new(4, 0)).unwrap().unwrap().read, Some((FIRST, UVec2::new(6, 1))));
    assert_eq!(device.first_nan(&make, UVec2::new(6, 1)).unwrap().unwrap().read, None);
}
