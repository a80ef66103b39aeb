//! What a frame asks of the equipment of a live run.

use crate::controller::Controller;
use crate::osc::Link;

#[derive(Clone, Default)]
pub struct Rig {
    pub controllers: Vec<Controller>,
    pub links: Vec<Link>,
    pub pins: Vec<Pin>,
}

/// The corners of a `!warp`, where they are now.
#[derive(Clone)]
pub struct Pin {
    /// Its `id`, or else its number in the scene.
    pub name: String,
    pub window: usize,
    /// Clockwise from the top left, each from 0 to 1, right and down.
    pub corners: [[f64; 2]; 4],
}
