mod files;
mod shapes;

use fragloom_model::Mesh;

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
