//! A mark as outlines to fill, and as triangles for a vertex shader to move.

use std::f64::consts::TAU;
use std::rc::Rc;

use fragloom_base::{Diagnostic, Result};
use kurbo::{Affine, BezPath, Line, Point, Vec2};
use lyon_tessellation::math::point;
use lyon_tessellation::{self as lyon, BuffersBuilder, FillOptions, FillTessellator, FillVertex, VertexBuffers};
use smallvec::SmallVec;

use super::Mark;
use super::sheet::fan;
use crate::memory::Memory;
use crate::nodes::canvas::paint::Paint;
use crate::nodes::canvas::shape::area::Area;
use crate::nodes::canvas::shape::effect::{check_reach, control_box};
use crate::nodes::canvas::shape::outline::for_each_line;
use crate::nodes::canvas::shape::path::Primitive;
use crate::nodes::canvas::shape::raster::FillRule;

const MAX_EDGES: usize = 20_000;
const MAX_SIDES: f64 = 4096.0;

type Outlines = SmallVec<[(Rc<BezPath>, Affine, FillRule); 2]>;

/// The outline of the mark's fill and that of its stroke, each with its transform.
pub fn outlines(mark: &Mark<'_>, paint: &Paint, memory: &mut Memory) -> Result<Outlines> {
    let (figure, transform) = (mark.figure, mark.transform);
    let (curves, margin) = (figure.path.curves(), if figure.stroke { paint.pen.width } else { 0.0 });
    let bounds = control_box(&curves).inflate(margin, margin);
    check_reach(bounds).and(check_reach(transform.transform_rect_bbox(bounds)))?;
    let mut outlines = Outlines::new();
    if figure.stroke {
        let (outline, transform) = paint.pen.outline(&curves, transform, memory)?;
        outlines.push((outline, transform, FillRule::default()));
    }
    if figure.fill {
        outlines.push((Rc::new(curves.into_owned()), transform, figure.path.rule));
    }
    Ok(outlines)
}

/// Corners on the canvas, and three indices for each triangle.
pub fn triangles(mark: &Mark<'_>, paint: &Paint, canvas: Area, memory: &mut Memory) -> Result<(Vec<Point>, Vec<u32>)> {
    let (figure, outlines) = (mark.figure, outlines(mark, paint, memory)?);
    let corners: Vec<Point> = match figure.path.primitive().filter(|_| !figure.stroke && !figure.path.rule.inverse) {
        Some(Primitive::Rect(rect)) => {
            let mut corners = [(rect.x0, rect.y0), (rect.x0, rect.y1), (rect.x1, rect.y1), (rect.x1, rect.y0)];
            // LÖVE cuts a picture along the other diagonal.
            corners.rotate_left(mark.picture.is_some().into());
            corners.map(Point::from).into()
        }
        // LÖVE's own polygon, so that a vertex shader finds the same corners.
        Some(Primitive::Ellipse { centre, radii }) => {
            let radius = 0.5 * (radii.x.abs() + radii.y.abs()) * mark.transform.determinant().abs().sqrt();
            let sides = (20.0 * radius).sqrt().floor().clamp(8.0, MAX_SIDES);
            let on_edge = |index: u32| {
                let direction = Vec2::from_angle(TAU * f64::from(index % sides as u32) / sides);
                centre + Vec2::new(direction.x * radii.x, direction.y * radii.y)
            };
            std::iter::once(centre).chain((0..=sides as u32).map(on_edge)).collect()
        }
        _ => return tessellate(&outlines, figure.path.rule.inverse, canvas),
    };
    let indices = fan(corners.len()).collect();
    Ok((corners.into_iter().map(|corner| mark.transform * corner).collect(), indices))
}

fn tessellate(outlines: &Outlines, inverse: bool, canvas: Area) -> Result<(Vec<Point>, Vec<u32>)> {
    if inverse {
        return Err(
            Diagnostic::error("an inverse `fill_type` cannot be drawn through a `shader`").hint("use a `!mask`")
        );
    }
    // A vertex shader may bring in what lies outside the canvas.
    let visible = canvas.grown(4.0 * canvas.size().as_dvec2()).rect();
    // Crossings grow as the square of the edges, and short indices stop them.
    let mut buffers = VertexBuffers::<Point, u16>::new();
    for (outline, transform, rule) in outlines {
        let mut lines = Vec::new();
        for_each_line(outline, *transform, visible, |line| {
            lines.extend((line.p0 != line.p1 && lines.len() <= MAX_EDGES).then_some(line))
        });
        if lines.len() > MAX_EDGES {
            let message =
                format!("this shape has more than the limit of {MAX_EDGES} straight pieces for one under a `shader`");
            return Err(Diagnostic::error(message));
        }
        let mut polygons = lyon::path::Path::builder();
        for contour in lines.chunk_by(|line: &Line, next| line.p1 == next.p0) {
            let points: Vec<_> = contour.iter().map(|line| point(line.p0.x as f32, line.p0.y as f32)).collect();
            polygons.add_polygon(lyon::path::Polygon { points: &points, closed: true });
        }
        let options = if rule.even_odd { FillOptions::even_odd() } else { FillOptions::non_zero() };
        let corner = |vertex: FillVertex<'_>| Point::new(vertex.position().x.into(), vertex.position().y.into());
        FillTessellator::new()
            .tessellate_path(&polygons.build(), &options, &mut BuffersBuilder::new(&mut buffers, corner))
            .map_err(|error| match error {
                lyon::TessellationError::GeometryBuilder(lyon::GeometryBuilderError::TooManyVertices) => {
                    Diagnostic::error(format!(
                        "this shape has more than the limit of {} corners and crossings for one under a `shader`",
                        u16::MAX
                    ))
                }
                _ => Diagnostic::error(format!("this shape cannot be cut into triangles: {error}")),
            })?;
    }
    Ok((buffers.vertices, buffers.indices.into_iter().map(u32::from).collect()))
}
