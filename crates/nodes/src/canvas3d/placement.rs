//! The coordinate system that a node sets up, and where a model stands in it.

use std::f64::consts::TAU;

use fragloom_base::{Diagnostic, Result};
use fragloom_model::exact_on_axes;
use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3, EulerRot};

use super::part;
use crate::build::{Attribute, Context, Kind, NodeKind};

/// The device's 32-bit floats must hold the square of a distance.
const MAX_COORDINATE: f64 = 1e18;

const fn triple(name: &'static str, meaning: &'static str) -> Attribute {
    Attribute::new(name, Kind::Numbers(3), meaning)
}

const TRANSLATE: Attribute = triple("translate", "Moves the origin");
const SCALE: Attribute = triple("scale", "Scales along x, y and z");
const ROTATE: Attribute = Attribute::new("rotate", Kind::List, "Turns about x, y and z, or a quaternion `W;X;Y;Z`");
const ROTATE_X: Attribute = Attribute::numbers("rotate_x", &[0.0], "Turns about x");
const ROTATE_Y: Attribute = Attribute::numbers("rotate_y", &[0.0], "Turns about y");
const ROTATE_Z: Attribute = Attribute::numbers("rotate_z", &[0.0], "Turns about z");
const SHEAR_X: Attribute = Attribute::numbers("shear_x", &[0.0; 2], "How much of y and z is added to x");
const SHEAR_Y: Attribute = Attribute::numbers("shear_y", &[0.0; 2], "How much of x and z is added to y");
const SHEAR_Z: Attribute = Attribute::numbers("shear_z", &[0.0; 2], "How much of x and y is added to z");
const MATRIX: Attribute = Attribute::new("matrix", Kind::Numbers(16), "A matrix, column by column");
pub const TRANSFORMS: &[Attribute] =
    &[TRANSLATE, SCALE, ROTATE, ROTATE_X, ROTATE_Y, ROTATE_Z, SHEAR_X, SHEAR_Y, SHEAR_Z, MATRIX];

const POSITION: Attribute = Attribute::numbers("position", &[0.0; 3], "Where the model's origin is");
const SIZE: Attribute = Attribute::numbers("size", &[1.0; 3], "Its scale along x, y and z");
const ROTATION: Attribute = Attribute::numbers("rotation", &[0.0; 3], "Its turns about x, y and z");
const START: Attribute = Attribute::numbers("start", &[0.0; 3], "With `end`, where the model's 0;0;-0.5 is");
const END: Attribute = triple("end", "Where the model's 0;0;0.5 is, in place of `position`, `size` and `rotation`");
const RADIUS: Attribute = Attribute::numbers("radius", &[1.0], "With `end`, its scale along x and y");
pub const PLACEMENT: &[Attribute] = &[POSITION, SIZE, ROTATION, START, END, RADIUS];

pub static TRANSFORM: NodeKind =
    part("transform", "Changes its children's coordinates, by each attribute in the order written.", &[TRANSFORMS]);

pub fn transformed(cx: &mut Context<'_>, mut transform: DAffine3) -> DAffine3 {
    for given in cx.node.attributes() {
        let Some(attribute) = TRANSFORMS.iter().find(|attribute| attribute.name == given.name()) else { continue };
        let Some(numbers) = attribute.read::<16>(given.value()) else { continue };
        let [a, b, c, d, ..] = numbers;
        let rows = |rows: [[f64; 3]; 3]| DMat3::from_cols_array_2d(&rows).transpose();
        let step = match (attribute.name, given.value().len()) {
            ("translate", _) => {
                transform *= DAffine3::from_translation(DVec3::new(a, b, c));
                continue;
            }
            ("matrix", 16) => {
                transform *= DAffine3::from_mat4(DMat4::from_cols_array(&numbers));
                continue;
            }
            ("scale", _) => DMat3::from_diagonal(DVec3::new(a, b, c)),
            ("rotate", 1 | 3) => turned(DVec3::new(a, b, c)),
            ("rotate", 4) if [a, b, c, d] != [0.0; 4] => {
                exact(DMat3::from_quat(DQuat::from_xyzw(b, c, d, a).normalize()))
            }
            ("rotate_x", _) => exact(DMat3::from_rotation_x(a * TAU)),
            ("rotate_y", _) => exact(DMat3::from_rotation_y(a * TAU)),
            ("rotate_z", _) => exact(DMat3::from_rotation_z(a * TAU)),
            ("shear_x", _) => rows([[1.0, a, b], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]),
            ("shear_y", _) => rows([[1.0, 0.0, 0.0], [a, 1.0, b], [0.0, 0.0, 1.0]]),
            ("shear_z", _) => rows([[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [a, b, 1.0]]),
            (name, _) => {
                let takes = if name == MATRIX.name { "16 numbers" } else { "1 or 3 numbers, or a quaternion" };
                let message = format!("`{name}` takes {takes}, so this value is ignored");
                cx.warn(name, || Diagnostic::warning(message).at(given.location()));
                continue;
            }
        };
        transform.matrix3 *= step;
    }
    transform
}

/// From a model's own coordinates to those that it stands in.
pub fn placed(cx: &Context<'_>) -> DAffine3 {
    let (turn, scale, origin) = match cx.given(&END).map(DVec3::from) {
        Some(end) => {
            let start = DVec3::from(cx.numbers(&START));
            let turn = DMat3::from_quat(DQuat::from_rotation_arc(DVec3::Z, (end - start).normalize_or(DVec3::Z)));
            let radius = if start == end { 0.0 } else { cx.number(&RADIUS).max(0.0) };
            (exact(turn), DVec3::new(radius, radius, start.distance(end)), start.midpoint(end))
        }
        None => {
            let turn = cx.given(&ROTATION).map_or(DMat3::IDENTITY, |turns| turned(turns.into()));
            (turn, cx.numbers(&SIZE).into(), cx.numbers(&POSITION).into())
        }
    };
    DAffine3::from_mat3_translation(turn * DMat3::from_diagonal(scale), origin)
}

fn turned(turns: DVec3) -> DMat3 {
    exact(DMat3::from_euler(EulerRot::XYZ, turns.x * TAU, turns.y * TAU, turns.z * TAU))
}

fn exact(turn: DMat3) -> DMat3 {
    DMat3::from_cols_array(&turn.to_cols_array().map(exact_on_axes))
}

pub fn within_limits(transform: DAffine3) -> Result<DAffine3> {
    if transform.to_cols_array().iter().all(|number| number.abs() <= MAX_COORDINATE) {
        return Ok(transform);
    }
    Err(Diagnostic::error(format!("this model's size or place is beyond the limit of {MAX_COORDINATE:e}")))
}
