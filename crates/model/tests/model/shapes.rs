use std::f64::consts::PI;

use fragloom_model::{Mapping, Mesh, Vertex};
use glam::{DVec2, DVec3};

use crate::{assert_near, measure};

#[test]
fn primitives_are_closed_and_face_outwards() {
    let shapes = [Mesh::cube(false), Mesh::sphere(64), Mesh::cylinder(64), Mesh::cone(64)];
    for (mesh, volume) in shapes.iter().zip([1.0, 4.0 * PI / 3.0, PI, PI / 3.0]) {
        assert_near(measure(mesh).0, volume);
        let corners = mesh.faces.iter().flatten().map(|&index| mesh.vertices[index as usize]);
        assert!(corners.zip(mesh.flat().vertices).all(|(own, flat)| own.normal.dot(flat.normal) > 0.99));
    }
}

#[test]
fn the_spherical_map_is_the_spheres_own() {
    let (sphere, remapped) = (Mesh::sphere(16), Mesh::sphere(16).remapped(Mapping::Sphere));
    for (own, computed) in sphere.faces.iter().flatten().zip(remapped.faces.iter().flatten()) {
        let (own, computed) = (sphere.vertices[*own as usize], remapped.vertices[*computed as usize]);
        let is_on_seam = own.position.y.abs() < 1e-9 && own.position.x >= -1e-9;
        assert!(is_on_seam || own.uv.abs_diff_eq(computed.uv, 1e-9), "{own:?} {computed:?}");
    }
}

#[test]
fn a_cubes_faces_take_sixths_and_their_tangents_follow_u() {
    let cube = Mesh::cube(false);
    let front = cube.vertices.iter().position(|at| at.normal == DVec3::Z && at.position == DVec3::splat(0.5)).unwrap();
    assert_eq!((cube.vertices[front].uv, cube.tangents()[front]), (DVec2::new(5.0 / 6.0, 1.0), DVec3::X));
}

#[test]
fn snapping_keeps_a_cylinders_side_round_and_its_rims_sharp() {
    let cylinder = Mesh::cylinder(32);
    let own = cylinder.faces.iter().flatten().map(|&index| cylinder.vertices[index as usize].normal);
    let snapped = cylinder.clone().smoothed().snapped(0.5);
    let corners = snapped.faces.iter().flat_map(|&face| snapped.corners(face));
    assert!(own.zip(corners).all(|(own, snapped)| own.abs_diff_eq(snapped.normal, 1e-9)));
    assert_eq!(snapped.vertices.len(), cylinder.vertices.len());
}

#[test]
fn repair_turns_faces_outwards_and_drops_repeats() {
    let mut cube = Mesh::cube(false).inverted();
    cube.faces[3].swap(0, 1);
    cube.faces.extend([cube.faces[5], [0, 0, 1]]);
    let repaired = cube.repaired();
    assert_eq!(repaired.faces.len(), 12);
    assert_near(measure(&repaired).0, 1.0);
}

#[test]
fn a_hull_wraps_its_points() {
    for mut mesh in [Mesh::cube(false), Mesh::cylinder(40)] {
        let volume = measure(&mesh).0;
        mesh.vertices.insert(0, Vertex::default());
        assert_near(measure(&mesh.with_hull().unwrap()).0, volume);
    }
    let square = Mesh { vertices: Mesh::cube(false).vertices[..4].to_vec(), faces: Vec::new() };
    assert!(square.with_hull().unwrap_err().message.contains("no volume"));
}
