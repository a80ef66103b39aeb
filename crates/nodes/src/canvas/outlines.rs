//! Reads the nodes that add to a path, and those that change it before it is drawn.

use std::f64::consts::TAU;

use fragloom_base::Result;
use glam::DMat3;
use kurbo::{PathEl, Point, Rect, Vec2};

use super::attributes::*;
use super::parts::{Part, nested};
use super::shape::effect::{Change, PathEffect};
use super::shape::path::{Path, Primitive};
use super::shape::raster::FillRule;
use crate::build::{Attribute, Context};

pub fn point(cx: &Context<'_>, attribute: &Attribute) -> Point {
    let [x, y] = cx.numbers(attribute);
    Point::new(x, y)
}

pub fn given_point(cx: &Context<'_>, attribute: &Attribute) -> Option<Point> {
    cx.given(attribute).map(|[x, y]| Point::new(x, y))
}

pub fn given_vector(cx: &Context<'_>, attribute: &Attribute) -> Option<Vec2> {
    given_point(cx, attribute).map(Point::to_vec2)
}

pub fn empty_path(cx: &Context<'_>) -> Path {
    let name = cx.choice(&FILL_TYPE);
    Path::with_rule(FillRule { even_odd: name.ends_with("even_odd"), inverse: name.starts_with("inverse") })
}

/// Adds the node's geometry to `path`.
pub fn extend_path(cx: &mut Context<'_>, part: Part, path: &mut Path) {
    let added = add_geometry(cx, part, path);
    part.unless_lacking(cx, added);
}

/// `None` if the node lacks an attribute that it needs.
fn add_geometry(cx: &Context<'_>, part: Part, path: &mut Path) -> Option<()> {
    match part {
        Part::MoveTo => path.move_to(given_point(cx, &TO)?),
        Part::LineTo => path.push(PathEl::LineTo(given_point(cx, &TO)?)),
        Part::CurveTo => {
            let (first, to) = (given_point(cx, &C1)?, given_point(cx, &TO)?);
            path.push(
                given_point(cx, &C2).map_or(PathEl::QuadTo(first, to), |second| PathEl::CurveTo(first, second, to)),
            );
        }
        Part::ArcTo => {
            let tilt = cx.number(&ROTATION).to_radians();
            path.arc_to(given_point(cx, &TO)?, given_vector(cx, &RADIUS)?, tilt, cx.flag(&LARGE), !cx.flag(&CCW));
        }
        Part::Arc => {
            let start = cx.number(&START_ANGLE);
            let [sweep] = cx.given(&SWEEP).or_else(|| cx.given(&END_ANGLE).map(|[end]| [end - start]))?;
            let radii =
                given_vector(cx, &RADIUS).filter(|radii| radii.x >= 0.0 && radii.y >= 0.0 && sweep.is_finite())?;
            path.arc(point(cx, &CENTRE), radii, start, sweep, cx.flag(&MOVE_TO));
        }
        Part::Rect => {
            let corner = point(cx, &CORNER);
            let far = corner + given_vector(cx, &SIZE)?;
            path.rounded_rect(Rect::new(corner.x, corner.y, far.x, far.y), point(cx, &CORNER_RADIUS).to_vec2());
        }
        Part::Ellipse => path.add(Primitive::Ellipse { centre: point(cx, &CENTRE), radii: given_vector(cx, &RADIUS)? }),
        Part::Line => path.polyline(cx.value(&POINTS)?.plain_numbers()?, cx.number(&CURVE), cx.flag(&CLOSE)),
        _ => path.close(),
    }
    Some(())
}

/// The path effect that the node stands for. `None` if it changes nothing.
pub fn read_effect(cx: &mut Context<'_>, part: Part, depth: usize) -> Result<Option<PathEffect>> {
    let mut inputs = Vec::new();
    for child in cx.node.children() {
        let kind = Part::of(child)?;
        if !kind.is_effect() {
            return Err(kind.misplaced(child, part, "path effects"));
        }
        inputs.extend(cx.within(child, kind.kind(), |cx| read_effect(cx, kind, nested(depth)?))?);
    }
    let change = read_change(cx, part);
    let change = part.unless_lacking(cx, change).or((!inputs.is_empty()).then_some(Change::Sum));
    Ok(change.map(|change| PathEffect::new(change, inputs)))
}

fn read_change(cx: &Context<'_>, part: Part) -> Option<Change> {
    let positive = |attribute: &Attribute| cx.given(attribute).map(|[number]| number).filter(|&number| number > 0.0);
    Some(match part {
        Part::Dash => {
            let intervals = cx.value(&INTERVALS)?.plain_numbers()?;
            let is_usable = intervals.iter().all(|&length| length >= 0.0) && intervals.iter().sum::<f64>() > 0.0;
            Change::Dash { intervals: is_usable.then(|| intervals.to_vec())?, offset: cx.number(&PHASE) }
        }
        Part::RoundCorners => Change::RoundCorners { radius: positive(&ROUNDING)? },
        Part::Jitter => {
            let ([deviation], seed) = (cx.given(&SCATTER)?, cx.number(&SEED).floor() as i64 as u32);
            Change::Jitter { length: positive(&LENGTH)?, deviation, seed }
        }
        Part::PathMatrix => Change::Matrix(match cx.given(&PATH_MATRIX) {
            Some(rows) => DMat3::from_cols_array(&rows).transpose(),
            None => DMat3::from_scale_angle_translation(cx.pair(&SCALE), TAU * cx.number(&ROTATE), cx.pair(&TRANSLATE)),
        }),
        _ => return None,
    })
}
