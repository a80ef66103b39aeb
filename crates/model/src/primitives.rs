//! The built-in shapes, each centred on the origin, with Flitter's texture maps.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3};

use crate::{Mesh, Vertex};

/// Each number is of the edges round it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Primitive {
    Cube { repeat: bool },
    Sphere(u32),
    Cylinder(u32),
    Cone(u32),
}

impl Primitive {
    pub fn mesh(self) -> Mesh {
        match self {
            Self::Cube { repeat } => Mesh::cube(repeat),
            Self::Sphere(segments) => Mesh::sphere(segments),
            Self::Cylinder(segments) => Mesh::cylinder(segments),
            Self::Cone(segments) => Mesh::cone(segments),
        }
    }

    /// Those of the cylinder and the cone are not true distances. They are Flitter's, which the shape of a blend shows.
    #[inline(always)]
    pub(crate) fn distance(self, point: DVec3) -> f64 {
        match self {
            Self::Cube { .. } => {
                let beyond = point.abs() - 0.5;
                beyond.max(DVec3::ZERO).length() + beyond.max_element().min(0.0)
            }
            Self::Sphere(_) => point.length() - 1.0,
            Self::Cylinder(_) => (point.truncate().length() - 1.0).max(point.z.abs() - 0.5),
            Self::Cone(_) => (point.truncate().length() + point.z).max(point.z.abs()) - 0.5,
        }
    }
}

/// A sine or a cosine, without the rounding that would leave a skin between two faces which a scene puts in one plane.
pub fn exact_on_axes(cosine: f64) -> f64 {
    const ROUNDING: f64 = 1e-14;
    match cosine.abs() {
        ..ROUNDING => 0.0,
        size if size > 1.0 - ROUNDING => cosine.signum(),
        _ => cosine,
    }
}

fn around(turns: f64) -> DVec2 {
    DVec2::from_angle(turns.fract() * TAU).map(exact_on_axes)
}

impl Mesh {
    /// A cube with edges of 1. Each face has a sixth of the texture, or with `repeat`, all of it.
    pub fn cube(repeat: bool) -> Self {
        let (x, y, z) = (DVec3::X, DVec3::Y, DVec3::Z);
        let mut mesh = Self::default();
        for (side, (normal, up)) in (0..).zip([(x, y), (-x, y), (y, -z), (-y, z), (z, y), (-z, y)]) {
            let [a, b, c, d] = [DVec2::ONE, DVec2::Y, DVec2::ZERO, DVec2::X].map(|at| {
                let position = normal / 2.0 + up.cross(normal) * (at.x - 0.5) + up * (at.y - 0.5);
                mesh.add(position, normal, if repeat { at } else { at.with_x((f64::from(side) + at.x) / 6.0) })
            });
            mesh.faces.extend([[a, b, c], [c, d, a]]);
        }
        mesh
    }

    /// A sphere of radius 1 with its poles along z, made of eight octants. `segments` is a multiple of 4.
    pub fn sphere(segments: u32) -> Self {
        let rows = segments / 4;
        let mut mesh = Self::default();
        for (quarter, pole) in (0..8).map(|octant| (f64::from(octant / 2), if octant % 2 == 0 { -1.0 } else { 1.0 })) {
            for row in 0..=rows {
                let from_pole = f64::from(row) / f64::from(rows);
                let DVec2 { x: height, y: radius } = around(from_pole / 4.0);
                for column in 0..=row {
                    let u = (quarter + if row == 0 { 0.5 } else { f64::from(column) / f64::from(row) }) / 4.0;
                    let at = (around(u) * radius).extend(if row == rows { 0.0 } else { pole * height });
                    let here = mesh.add(at, at, DVec2::new(u, 0.5 + pole * (1.0 - from_pole) / 2.0));
                    let facing_out = |[a, b]: [u32; 2]| if pole > 0.0 { [here, a, b] } else { [here, b, a] };
                    if column > 0 {
                        mesh.faces.push(facing_out([here - row - 1, here - 1]));
                    }
                    if column > 0 && column < row {
                        mesh.faces.push(facing_out([here - row, here - row - 1]));
                    }
                }
            }
        }
        mesh
    }

    /// A cylinder of radius 1 and length 1 along z.
    pub fn cylinder(segments: u32) -> Self {
        let mut mesh = Self::default();
        mesh.add_cap(segments, -1.0);
        let outwards = |at: DVec2| at.extend(0.0);
        let (low, high) = (mesh.add_rim(segments, -1.0, outwards), mesh.add_rim(segments, 1.0, outwards));
        for (low, high) in (low..).zip(high..high + segments) {
            mesh.faces.extend([[low + 1, high, low], [high, low + 1, high + 1]]);
        }
        mesh.add_cap(segments, 1.0);
        mesh
    }

    /// A cone of radius 1 and length 1, which points along z.
    pub fn cone(segments: u32) -> Self {
        let mut mesh = Self::default();
        mesh.add_cap(segments, -1.0);
        let slanting = |at: DVec2| at.extend(1.0).normalize();
        let rim = mesh.add_rim(segments, -1.0, slanting);
        mesh.add_fan(segments, rim, 1.0, slanting);
        mesh
    }

    fn add(&mut self, position: DVec3, normal: DVec3, uv: DVec2) -> u32 {
        self.vertices.push(Vertex { position, normal, uv });
        self.vertices.len() as u32 - 1
    }

    /// Adds a circle round the `end` at -1 or 1, with its first vertex again at the last, and gives the first.
    fn add_rim(&mut self, segments: u32, end: f64, normal: impl Fn(DVec2) -> DVec3) -> u32 {
        for u in (0..=segments).map(|step| f64::from(step) / f64::from(segments)) {
            self.add(around(u).extend(end / 2.0), normal(around(u)), DVec2::new(u, 0.5 + end / 4.0));
        }
        self.vertices.len() as u32 - segments - 1
    }

    /// Joins a rim to the middle of an end. Each triangle has a tip of its own.
    fn add_fan(&mut self, segments: u32, rim: u32, end: f64, normal: impl Fn(DVec2) -> DVec3) {
        for step in 0..segments {
            let u = (f64::from(step) + 0.5) / f64::from(segments);
            let tip = self.add(DVec3::Z * end / 2.0, normal(around(u)), DVec2::new(u, 0.5 + end / 2.0));
            let (a, b) = (rim + step, rim + step + 1);
            self.faces.push(if end > 0.0 { [tip, a, b] } else { [tip, b, a] });
        }
    }

    fn add_cap(&mut self, segments: u32, end: f64) {
        let rim = self.add_rim(segments, end, |_| DVec3::Z * end);
        self.add_fan(segments, rim, end, |_| DVec3::Z * end);
    }
}
