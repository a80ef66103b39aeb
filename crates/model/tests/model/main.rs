mod fields;
mod files;
mod shapes;
mod solids;

use std::sync::Arc;

use fragloom_model::{Form, Mesh, Part, Primitive, Shape};
use glam::{DAffine3, DVec3};

const CUBE: Primitive = Primitive::Cube { repeat: false };

fn part(form: Form) -> Part {
    Shape::new(form, None).unwrap().into()
}

fn placed(primitive: Primitive, size: impl Into<DVec3>, position: impl Into<DVec3>) -> Part {
    let transform = DAffine3::from_translation(position.into()) * DAffine3::from_scale(size.into());
    Part { transform, ..part(Form::Primitive(primitive)) }
}

fn of_mesh(mesh: Mesh) -> Part {
    part(Form::Mesh(0, Arc::new(mesh)))
}

/// The volume, which is right only if the mesh is closed and faces outwards, and the area.
fn measure(mesh: &Mesh) -> (f64, f64) {
    let corners = mesh.faces.iter().map(|face| face.map(|index| mesh.vertices[index as usize].position + 3.0));
    corners.fold((0.0, 0.0), |(volume, area), [a, b, c]| {
        (volume + a.dot(b.cross(c)) / 6.0, area + (b - a).cross(c - a).length() / 2.0)
    })
}

#[track_caller]
fn assert_near(actual: f64, expected: f64) {
    assert!((actual - expected).abs() < 0.01 * expected.abs(), "{actual} is not {expected}");
}
