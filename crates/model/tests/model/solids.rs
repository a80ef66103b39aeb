use std::f64::consts::PI;

use fragloom_model::{Blend, Form, Mesh, Operation, Part, Primitive, Workshop};
use glam::DVec3;

use crate::{CUBE, assert_near, measure, of_mesh, part, placed};

fn joined(operation: Operation, parts: impl Into<Vec<Part>>) -> Part {
    part(Form::Joined(operation, Blend::Sharp, parts.into()))
}

fn measured(part: &Part) -> (f64, f64) {
    measure(&part.shape.mesh(&Workshop::default()).unwrap())
}

#[test]
fn a_union_has_no_inner_or_doubled_faces() {
    let cube = |x| placed(CUBE, [1.0; 3], [x, 0.0, 0.0]);
    for (shift, volume, area) in [(0.0, 1.0, 6.0), (0.5, 1.5, 8.0), (1.0, 2.0, 10.0), (2.0, 2.0, 12.0)] {
        let measured = measured(&joined(Operation::Union, [cube(0.0), cube(shift)]));
        assert_near(measured.0, volume);
        assert_near(measured.1, area);
    }
    let ball = |z| placed(Primitive::Sphere(64), [1.0; 3], [0.0, 0.0, z]);
    let tube = part(Form::Primitive(Primitive::Cylinder(64)));
    let capsule = measured(&joined(Operation::Union, [ball(-0.5), tube, ball(0.5)]));
    assert_near(capsule.0, 7.0 * PI / 3.0);
    assert_near(capsule.1, 6.0 * PI);
}

#[test]
fn operations_nest_and_take_shapes_that_are_not_convex() {
    let drill = placed(Primitive::Cylinder(64), [0.5, -0.5, 3.0], [0.0; 3]);
    let nut = joined(Operation::Difference, [placed(CUBE, [2.0; 3], [0.0; 3]), drill]);
    assert_near(measured(&nut).0, 8.0 - PI / 2.0);
    let slice = joined(Operation::Intersection, [nut, placed(CUBE, [9.0, 9.0, 1.0], [0.0; 3])]);
    assert_near(measured(&slice).0, 4.0 - PI / 4.0);
    let trimmed = part(Form::Trimmed { part: slice, origin: DVec3::X * 0.5, normal: DVec3::X, blend: Blend::Sharp });
    assert_near(measured(&trimmed).0, 3.0 - PI / 4.0);
    let flattened = placed(CUBE, [9.0, 9.0, 0.0], [0.0; 3]);
    assert_near(measured(&joined(Operation::Difference, [trimmed, flattened])).0, 3.0 - PI / 4.0);
}

#[test]
fn an_open_mesh_is_capped_or_failing_that_wrapped() {
    let volume_and_warnings = |mesh: Mesh| {
        let (workshop, room) = (Workshop::default(), placed(CUBE, [9.0; 3], [0.0; 3]));
        let mesh = joined(Operation::Intersection, [of_mesh(mesh), room]).shape.mesh(&workshop).unwrap();
        let warnings = workshop.warnings.into_inner().unwrap().into_iter().map(|warning| warning.message);
        ((measure(&mesh).0 * 10.0).round() / 10.0, warnings.collect::<String>())
    };
    let without = |mut mesh: Mesh, is_gone: fn(DVec3) -> bool| {
        let whole = mesh.clone();
        mesh.faces.retain(|&face| !whole.corners(face).iter().all(|corner| is_gone(corner.position)));
        mesh
    };
    let pair = joined(Operation::Union, [placed(CUBE, [1.0; 3], [0.0; 3]), placed(CUBE, [1.0; 3], [0.5, 0.5, 0.0])]);
    let pair = (*pair.shape.mesh(&Workshop::default()).unwrap())
        .clone()
        .transformed(glam::DAffine3::from_scale(DVec3::splat(2.0)));
    assert_eq!(volume_and_warnings(pair.clone().inverted()), (14.0, String::new()));
    assert_eq!(volume_and_warnings(without(pair.clone(), |at| at.z > 0.0)), (14.0, String::new()));
    let (volume, warning) = volume_and_warnings(without(without(pair, |at| at.z > 0.0), |at| at.x < -0.9));
    assert!(volume == 16.0 && warning.contains("convex hull"), "{volume} {warning}");
    let (volume, warning) = volume_and_warnings(Mesh::cylinder(2));
    assert!(volume == 0.0 && warning.contains("left out"), "{volume} {warning}");
}
