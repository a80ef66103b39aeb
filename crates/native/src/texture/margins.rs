//! Fills the texels beyond a level's edges: from the far edge, or on a cube from the next face.

use fragloom_plan::{Format, TextureKind};
use glam::{IVec2, IVec3, Vec4};

use super::layout::{Layout, Level};
use super::texel;
use crate::ir::Numbers;

/// For each face, the directions of its two axes and of its centre.
const FACES: [[IVec3; 3]; 6] = [
    [IVec3::NEG_Z, IVec3::NEG_Y, IVec3::X],
    [IVec3::Z, IVec3::NEG_Y, IVec3::NEG_X],
    [IVec3::X, IVec3::Z, IVec3::Y],
    [IVec3::X, IVec3::NEG_Z, IVec3::NEG_Y],
    [IVec3::X, IVec3::NEG_Y, IVec3::Z],
    [IVec3::NEG_X, IVec3::NEG_Y, IVec3::NEG_Z],
];

pub fn fill(layout: &Layout, memory: &mut [u8]) {
    for level in layout.levels() {
        let size = level.size.as_ivec3();
        let slices = if layout.shape.kind == TextureKind::Volume { -1..size.z + 1 } else { 0..size.z };
        for (z, y) in slices.flat_map(|z| (-1..=size.y).map(move |y| (z, y))) {
            let is_inner = (0..size.y).contains(&y) && (0..size.z).contains(&z);
            let step = if is_inner { size.x as usize + 1 } else { 1 };
            for texel in (-1..=size.x).step_by(step).map(|x| IVec3::new(x, y, z)) {
                let is_corner = texel.truncate().clamp(IVec2::ZERO, size.truncate() - 1).cmpne(texel.truncate()).all();
                match layout.shape.kind {
                    TextureKind::Cube if is_corner => fill_corner(layout.shape.format, &level, memory, texel),
                    TextureKind::Cube => copy(&level, memory, over_the_edge(texel, size.x), texel),
                    _ => copy(&level, memory, texel.rem_euclid(size), texel),
                }
            }
        }
    }
}

fn copy(level: &Level, memory: &mut [u8], from: IVec3, to: IVec3) {
    let from = level.offset(from);
    memory.copy_within(from..from + level.texel_bytes, level.offset(to));
}

/// The texel of the next face that lies where this one would.
fn over_the_edge(texel: IVec3, side: i32) -> IVec3 {
    // In half texels from the cube's centre. Folding the texel over the edge moves it half a texel along two axes.
    let [across, up, out] = FACES[texel.z as usize];
    let flat = (2 * texel.truncate() + 1 - side).clamp(IVec2::splat(-side), IVec2::splat(side));
    let point = across * flat.x + up * flat.y + out * (side - 1);
    let face = FACES.iter().position(|[.., out]| out.dot(point) == side).expect("the texel is beyond one edge");
    let [across, up, _] = FACES[face];
    ((IVec2::new(across.dot(point), up.dot(point)) + side - 1) / 2).extend(face as i32)
}

/// Only three texels meet at a corner, and OpenGL has their mean stand in for the fourth.
fn fill_corner(format: Format, level: &Level, memory: &mut [u8], corner: IVec3) {
    let side = level.size.x as i32;
    let inside = corner.truncate().clamp(IVec2::ZERO, IVec2::splat(side - 1)).extend(corner.z);
    let beside = [corner.with_x(inside.x), corner.with_y(inside.y)].map(|texel| over_the_edge(texel, side));
    let [first, second, third] = [inside, beside[0], beside[1]].map(|texel| {
        let words: [u32; 4] = bytemuck::pod_read_unaligned(&memory[level.offset(texel)..][..16]);
        Vec4::from(texel::decoded(&mut Numbers, format, &words).map(f32::from_bits))
    });
    let mean = first + ((second - first) + (third - first)) / 3.0;
    let words = texel::encoded(&mut Numbers, format, mean.to_array().map(f32::to_bits));
    let bytes = &bytemuck::cast_slice(&words)[..level.texel_bytes];
    memory[level.offset(corner)..][..bytes.len()].copy_from_slice(bytes);
}
