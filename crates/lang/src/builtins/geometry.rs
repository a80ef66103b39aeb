//! Rotations and matrices. Scenes write quaternions as `w;x;y;z`, and matrices column by column.

use glam::{DMat3, DMat4, DQuat, DVec3};

use super::exactly;
use crate::Vector;
use crate::number::{cos_turns, sin_turns};

fn direction(vector: &Vector) -> Option<DVec3> {
    exactly(vector).map(DVec3::from_array)
}

fn rotation(vector: &Vector) -> Option<DQuat> {
    exactly(vector).map(|[w, x, y, z]| DQuat::from_xyzw(x, y, z, w))
}

fn from_parts(w: f64, axis: DVec3) -> DQuat {
    DQuat::from_vec4(axis.extend(w))
}

fn spell(rotation: DQuat) -> Option<Vector> {
    Some([rotation.w, rotation.x, rotation.y, rotation.z].into())
}

/// Unlike glam's, this is right for a quaternion of any length.
fn reciprocal(rotation: DQuat) -> DQuat {
    rotation.conjugate() * rotation.length_squared().recip()
}

pub(super) fn cross(arguments: &[Vector]) -> Option<Vector> {
    Some(direction(&arguments[0])?.cross(direction(&arguments[1])?).to_array().into())
}

pub(super) fn quaternion(arguments: &[Vector]) -> Option<Vector> {
    let (axis, half) = (direction(&arguments[0])?, arguments[1].number()? / 2.0);
    spell(from_parts(cos_turns(half), axis * (sin_turns(half) / axis.length())))
}

/// The product of two rotations, or a point rotated.
pub(super) fn qmul(arguments: &[Vector]) -> Option<Vector> {
    let first = rotation(&arguments[0])?;
    match direction(&arguments[1]) {
        Some(point) => Some((first * from_parts(0.0, point) * reciprocal(first)).xyz().to_array().into()),
        None => spell(first * rotation(&arguments[1])?),
    }
}

pub(super) fn qbetween(arguments: &[Vector]) -> Option<Vector> {
    let (from, to) = (direction(&arguments[0])?.normalize(), direction(&arguments[1])?.normalize());
    let scale = ((1.0 + from.dot(to)) * 2.0).sqrt();
    if scale > 0.0 || from.is_nan() || to.is_nan() {
        return spell(from_parts(scale / 2.0, from.cross(to) * scale.recip()));
    }
    // Any axis at right angles takes a direction to its opposite.
    let axis = if from.x == 0.0 && from.y == 0.0 { DVec3::X } else { DVec3::Z };
    spell(from_parts(0.0, axis.cross(from).normalize()))
}

pub(super) fn slerp(arguments: &[Vector]) -> Option<Vector> {
    let (t, from, to) = (arguments[0].number()?, rotation(&arguments[1])?, rotation(&arguments[2])?);
    let whole = to * reciprocal(from);
    let angle = whole.w.clamp(-1.0, 1.0).acos();
    let scale = if angle.sin() == 0.0 { 0.0 } else { (angle * t).sin() / angle.sin() };
    spell(from_parts((angle * t).cos(), whole.xyz() * scale) * from)
}

pub(super) fn inverse(arguments: &[Vector]) -> Option<Vector> {
    match exactly(&arguments[0]) {
        Some(columns) => Some(DMat3::from_cols_array(&columns).inverse().to_cols_array().into()),
        None => Some(DMat4::from_cols_array(&exactly(&arguments[0])?).inverse().to_cols_array().into()),
    }
}

/// Like a camera's, the third axis of this matrix points back from the direction.
pub(super) fn point_towards(arguments: &[Vector]) -> Option<Vector> {
    let broadcast = |vector: &Vector| vector.number().map(DVec3::splat).or_else(|| direction(vector));
    let (z, up) = ((-broadcast(&arguments[0])?).try_normalize()?, broadcast(&arguments[1])?);
    let y = up.reject_from_normalized(z).try_normalize()?;
    Some(DMat4::from_mat3(DMat3::from_cols(y.cross(z), y, z)).to_cols_array().into())
}
