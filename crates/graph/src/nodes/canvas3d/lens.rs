//! Measures models from a camera.

use glam::{DAffine3, DVec3, DVec4};

use super::camera::Camera;
use super::model::Model;

/// The centre of a model's box, and the way from there to three of its sides, in the camera's coordinates.
pub type Bounds = (DVec3, [DVec3; 3]);

pub struct Lens {
    view: DAffine3,
    /// Each is positive on the side that is seen, in the camera's coordinates.
    planes: [DVec4; 6],
    /// The pixels that a length of 1 covers, at a depth of 1 if there is perspective.
    zoom: f64,
    orthographic: bool,
}

impl Lens {
    pub fn new(camera: &Camera) -> Self {
        let projection = camera.projection();
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| projection.row(row));
        Self {
            view: DAffine3::from_mat4(camera.view()),
            planes: [w + x, w - x, w + y, w - y, w + z, w - z],
            zoom: x.x.abs() * f64::from(camera.size.x) / 2.0,
            orthographic: camera.orthographic,
        }
    }

    pub fn bounds(&self, model: &Model, transform: DAffine3) -> Bounds {
        let seen = self.view * transform;
        (seen.transform_point3(model.centre), [0, 1, 2].map(|axis| seen.matrix3.col(axis) * model.reach[axis]))
    }

    pub fn sees(&self, (centre, axes): Bounds) -> bool {
        let reach = |plane: &DVec4| axes.iter().map(|axis| axis.dot(plane.truncate()).abs()).sum::<f64>();
        self.planes.iter().all(|plane| plane.dot(centre.extend(1.0)) + reach(plane) >= 0.0)
    }

    /// No less than a sphere's radius in pixels, which grows towards the sides of a wide view.
    pub fn radius(&self, (centre, axes): Bounds) -> f64 {
        let overlap = |axis: DVec3| axes.iter().map(|other| axis.dot(*other).abs()).sum::<f64>();
        let radius = axes.into_iter().map(overlap).fold(0.0, f64::max).sqrt();
        let depth = (-centre.z - radius).max(0.0);
        radius
            * self.zoom
            * if self.orthographic { 1.0 } else { (centre.length() - radius).max(1e-300) / (depth * depth) }
    }
}

/// The depth of the nearest corner of some bounds.
pub fn nearest((centre, axes): Bounds) -> f64 {
    -centre.z - axes.iter().map(|axis| axis.z.abs()).sum::<f64>()
}
