//! Sampling as section 8.14 of OpenGL 4.6 describes it, one texel at a time.

use fragloom_plan::{Filter, Format, Sampling, TextureKind, TextureShape, Wrap};
use glam::{IVec3, Vec3, Vec4};
use half::f16;

pub struct Level {
    pub shape: TextureShape,
    pub size: IVec3,
    texels: Vec<Vec4>,
}

impl Level {
    /// With its bytes. Every channel is from 0 to 1.
    pub fn random(shape: TextureShape, random: &mut fastrand::Rng) -> (Self, Vec<u8>) {
        let (size, mut bytes) = (shape.size.extend(shape.depth).as_ivec3(), Vec::new());
        let mut channel = |index: usize| {
            let number = random.u16(..);
            let (byte, float) = (f32::from(number as u8) / 255.0, f32::from(number) / 65535.0);
            let linear = if byte <= 0.04045 { byte / 12.92 } else { ((byte + 0.055) / 1.055).powf(2.4) };
            let (value, stored) = match (shape.format, index) {
                (Format::R8 | Format::R16 | Format::R16F | Format::R32F, 1..) => (f32::from(index == 3), Vec::new()),
                (Format::Srgb8, ..3) => (linear, vec![number as u8]),
                (Format::R8 | Format::Rgba8 | Format::Srgb8, _) => (byte, vec![number as u8]),
                (Format::R16 | Format::Rgba16, _) => (float, number.to_le_bytes().into()),
                (Format::R16F | Format::Rgba16F, _) => {
                    (f16::from_f32(float).to_f32(), f16::from_f32(float).to_le_bytes().into())
                }
                (Format::R32F | Format::Rgba32F, _) => (float, float.to_le_bytes().into()),
            };
            bytes.extend(stored);
            value
        };
        let texels = (0..size.element_product()).map(|_| Vec4::from([0, 1, 2, 3].map(&mut channel))).collect();
        (Self { shape, size, texels }, bytes)
    }

    /// Itself and its mipmaps, which are not rounded to the format.
    pub fn with_mipmaps(self) -> Vec<Self> {
        let smaller = |above: &Self| {
            let (half, is_cube) = ((above.size / 2).max(IVec3::ONE), above.shape.kind == TextureKind::Cube);
            let size = if is_cube { half.with_z(6) } else { half };
            let texel = |index: i32| {
                let texel = IVec3::new(index % size.x, index / size.x % size.y, index / size.x / size.y);
                let place = (texel.as_vec3() + 0.5) * above.size.as_vec3() / size.as_vec3();
                linear(place, |texel| above.at(texel.clamp(IVec3::ZERO, above.size - 1)))
            };
            let texels = (0..size.element_product()).map(texel).collect();
            (size != above.size).then_some(Self { shape: above.shape, size, texels })
        };
        std::iter::successors(Some(self), smaller).collect()
    }

    pub fn at(&self, texel: IVec3) -> Vec4 {
        self.texels[((texel.z * self.size.y + texel.y) * self.size.x + texel.x) as usize]
    }

    /// A place in texels. In a cube, z is the middle of a face's own slice.
    pub fn place(&self, coordinates: Vec3) -> Vec3 {
        match self.shape.kind {
            TextureKind::Flat => coordinates.with_z(0.5) * self.size.as_vec3(),
            TextureKind::Volume => coordinates * self.size.as_vec3(),
            TextureKind::Cube => {
                let outwards = |face: &usize| coordinates.dot(axes(*face)[2]);
                let face = (0..6).max_by(|a, b| outwards(a).total_cmp(&outwards(b))).unwrap();
                let [s, t, out] = axes(face).map(|axis| axis.dot(coordinates));
                ((glam::Vec2::new(s, t) / out + 1.0) / 2.0 * self.size.x as f32).extend(face as f32 + 0.5)
            }
        }
    }

    pub fn sample(&self, sampling: Sampling, coordinates: Vec3, offset: IVec3) -> Vec4 {
        let place = self.place(coordinates) + offset.as_vec3();
        match sampling.filter {
            Filter::Nearest => self.wrapped(sampling, place.floor().as_ivec3()),
            _ => linear(place, |texel| self.wrapped(sampling, texel)),
        }
    }

    pub fn wrapped(&self, sampling: Sampling, texel: IVec3) -> Vec4 {
        let inside = texel.clamp(IVec3::ZERO, self.size - 1);
        if self.shape.kind == TextureKind::Cube {
            return self.seamless(texel.with_z(inside.z), inside);
        }
        let mut wrapped = inside;
        for axis in 0..if self.shape.kind == TextureKind::Volume { 3 } else { 2 } {
            match sampling.wrap[axis.min(1)] {
                Wrap::Repeat => wrapped[axis] = texel[axis].rem_euclid(self.size[axis]),
                Wrap::Mirror => {
                    let within = texel[axis].rem_euclid(2 * self.size[axis]);
                    wrapped[axis] = within.min(2 * self.size[axis] - 1 - within);
                }
                Wrap::Border if texel[axis] != inside[axis] => return self.border(sampling.border.into()),
                _ => {}
            }
        }
        self.at(wrapped)
    }

    fn border(&self, given: Vec4) -> Vec4 {
        let given = if self.shape.format.is_bounded() { given.clamp(Vec4::ZERO, Vec4::ONE) } else { given };
        let is_red = matches!(self.shape.format, Format::R8 | Format::R16 | Format::R16F | Format::R32F);
        if is_red { Vec4::W.with_x(given.x) } else { given }
    }

    fn seamless(&self, texel: IVec3, inside: IVec3) -> Vec4 {
        if texel.x != inside.x && texel.y != inside.y {
            let three = [inside, texel.with_x(inside.x), texel.with_y(inside.y)];
            return three.iter().map(|&texel| self.seamless(texel, inside)).sum::<Vec4>() / 3.0;
        }
        // A hair beyond the edge is in the next face's nearest texel.
        let [s, t, out] = axes(texel.z as usize);
        let flat = ((texel.as_vec3() + 0.5) / self.size.x as f32 * 2.0 - 1.0).map(|along| along.clamp(-1.001, 1.001));
        self.at(self.place(s * flat.x + t * flat.y + out).as_ivec3())
    }
}

/// Table 8.19.
pub fn axes(face: usize) -> [Vec3; 3] {
    let (x, y, z) = (Vec3::X, Vec3::Y, Vec3::Z);
    [[-z, -y, x], [z, -y, -x], [x, z, y], [x, -z, -y], [x, -y, z], [-x, -y, -z]][face]
}

pub fn between_levels(levels: &[Level], sampling: Sampling, coordinates: Vec3, level: f32) -> Vec4 {
    let level = level.clamp(0.0, levels.len() as f32 - 1.0);
    let [upper, lower] =
        [level.floor(), level.ceil()].map(|it| levels[it as usize].sample(sampling, coordinates, IVec3::ZERO));
    upper.lerp(lower, level.fract())
}

fn linear(place: Vec3, texel: impl Fn(IVec3) -> Vec4) -> Vec4 {
    let first = (place - 0.5).floor();
    let corners = (0..8).map(|corner| first + IVec3::new(corner & 1, corner >> 1 & 1, corner >> 2).as_vec3());
    corners.map(|corner| texel(corner.as_ivec3()) * (1.0 - (place - 0.5 - corner).abs()).element_product()).sum()
}
