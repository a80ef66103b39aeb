//! The nodes that are models, and the shapes that they and the nodes in them describe.

use std::sync::Arc;

use fragloom_base::{Diagnostic, Result};
use fragloom_lang::{SpatialFunction, Vector};
use fragloom_model::{Blend, Form, Formula, Lattice, Operation, Part, Primitive, Shape};
use glam::{DAffine3, DVec3};
use rustc_hash::FxHashSet;

use super::finish::SHADING;
use super::meshes::{self, FACES, FILENAME, REPAIR, UV, VERTICES};
use super::placement::{self, PLACEMENT};
use super::{PARTS, material, part};
use crate::build::{Attribute, Context, Kind, NodeKind};
use crate::shader;

const UV_MAP: Attribute =
    Attribute::new("uv_map", Kind::Choice(&["standard", "repeat"]), "A sixth of the texture to a face, or all of it");
const SEGMENTS: Attribute =
    Attribute::integers("segments", &[64.0], "The number of edges round it").usually(4.0, 256.0).at_most(2048.0);
const ORIGIN: Attribute = Attribute::numbers("origin", &[0.0; 3], "A point on the plane");
const NORMAL: Attribute = Attribute::numbers("normal", &[0.0; 3], "Points to the side that is cut off");
const SMOOTH: Attribute = Attribute::numbers("smooth", &[0.0], "In an `!sdf`, surfaces merge over this distance");
const FILLET: Attribute = Attribute::numbers("fillet", &[0.0], "In an `!sdf`, surfaces meet in a curve of this radius");
const CHAMFER: Attribute =
    Attribute::numbers("chamfer", &[0.0], "In an `!sdf`, surfaces meet in a bevel of this depth");
const MAXIMUM: Attribute = Attribute::numbers("maximum", &[1.0; 3], "The greatest corner of the box that is sampled");
const MAX: Attribute = Attribute::numbers("max", &[1.0; 3], "Another name for `maximum`");
const MINIMUM: Attribute = Attribute::new("minimum", Kind::Numbers(3), "Its least corner; by default minus `maximum`");
const MIN: Attribute = Attribute::new("min", Kind::Numbers(3), "Another name for `minimum`");
const RESOLUTION: Attribute =
    Attribute::new("resolution", Kind::Numbers(1), "The side of a cell; by default a 64th of the box's longest");
const FUNCTION: Attribute =
    Attribute::new("function", Kind::Any, "In place of children, gives the distance from a point, below 0 inside");
const WEIGHTS: Attribute = Attribute::new("weights", Kind::List, "The share of each child; by default all the same");

const BLENDS: &[Attribute] = &[SMOOTH, FILLET, CHAMFER];
const PLANE: &[Attribute] = &[ORIGIN, NORMAL];
const FIELD: &[Attribute] = &[MAXIMUM, MAX, MINIMUM, MIN, RESOLUTION, FUNCTION];
const MESH: &[Attribute] = &[FILENAME, VERTICES, FACES, UV, REPAIR];
const DEFAULT_CELLS: f64 = 64.0;

macro_rules! model {
    ($name:literal, $summary:literal $(, $own:expr)*) => {
        part($name, $summary, &[PLACEMENT, $($own,)* SHADING, material::ATTRIBUTES])
    };
}
pub static BOX: NodeKind = model!("box", "A cube with edges of 1.", &[UV_MAP]);
pub static SPHERE: NodeKind = model!("sphere", "A sphere of radius 1, with its poles along z.", &[SEGMENTS]);
pub static CYLINDER: NodeKind = model!("cylinder", "A cylinder of radius 1 and length 1, along z.", &[SEGMENTS]);
pub static CONE: NodeKind = model!("cone", "A cone of radius 1 and length 1, which points along z.", &[SEGMENTS]);
pub static MODEL: NodeKind = model!("model", "A mesh from a file, or from numbers.", MESH);
pub static UNION: NodeKind = model!("union", "All that is inside any of the models in it.", BLENDS);
pub static INTERSECT: NodeKind = model!("intersect", "What is inside every model in it.", BLENDS);
pub static DIFFERENCE: NodeKind = model!("difference", "The first model in it, less the others.", BLENDS);
pub static TRIM: NodeKind = model!("trim", "The union of the models in it, cut by a plane.", PLANE, BLENDS);
pub static SLICE: NodeKind = model!("slice", "An older name for `!trim`.", PLANE, BLENDS);
pub static SDF: NodeKind = model!(
    "sdf",
    "The surface of a signed distance field: a function, or the union of the models in it.",
    FIELD,
    BLENDS
);
pub static MIX: NodeKind = model!("mix", "In an `!sdf`, a shape between those of the models in it.", &[WEIGHTS]);

/// What is checked on a model with a class, whose other attributes are its slots.
static ENTITY: NodeKind = part("model", "", &[PLACEMENT, &[UV_MAP, SEGMENTS], MESH, SHADING, FOR_SHADER]);
static ENTITY_WITH_PARTS: NodeKind = part("model", "", &[PLACEMENT, BLENDS, PLANE, FIELD, SHADING, FOR_SHADER]);
/// What the command line gives a lone class, and the model hands on to its shader.
const FOR_SHADER: &[Attribute] = &[shader::DIALECT, shader::PASS_CLASS, shader::OPAQUE, shader::SAMPLERS];

/// Whether the children of a model of this kind are parts of its shape.
pub fn has_parts(kind: &str) -> bool {
    !matches!(kind, "box" | "sphere" | "cylinder" | "cone" | "model")
}

pub fn entity_kind(kind: &str) -> &'static NodeKind {
    if has_parts(kind) { &ENTITY_WITH_PARTS } else { &ENTITY }
}

/// The node's shape in its own coordinates, if it has one.
pub fn read(cx: &mut Context<'_>) -> Result<Option<Arc<Shape>>> {
    Reader { is_in_field: false }.shape(cx)
}

#[derive(Clone, Copy)]
struct Reader {
    is_in_field: bool,
}

impl Reader {
    fn shape(self, cx: &mut Context<'_>) -> Result<Option<Arc<Shape>>> {
        let segments = || cx.number(&SEGMENTS) as u32;
        let primitive = match cx.node.kind() {
            "box" => Primitive::Cube { repeat: cx.choice(&UV_MAP) == "repeat" },
            "sphere" => Primitive::Sphere(segments().max(4).next_multiple_of(4)),
            "cylinder" => Primitive::Cylinder(segments().max(2)),
            "cone" => Primitive::Cone(segments().max(2)),
            "model" => return meshes::read(cx),
            "transform" => return self.joined(cx, Operation::Union, Blend::Sharp),
            "union" => return self.joined(cx, Operation::Union, self.blend(cx)),
            "intersect" => return self.joined(cx, Operation::Intersection, self.blend(cx)),
            "difference" => return self.joined(cx, Operation::Difference, self.blend(cx)),
            "sdf" => return self.field(cx),
            "mix" => return self.mixed(cx),
            _ => return self.trimmed(cx),
        };
        shared(cx, Form::Primitive(primitive))
    }

    fn blend(self, cx: &Context<'_>) -> Blend {
        let size = |attribute| Some(cx.number(attribute)).filter(|&size| self.is_in_field && size > 0.0);
        let blend = size(&SMOOTH).map(Blend::Smooth).or(size(&FILLET).map(Blend::Fillet));
        blend.or(size(&CHAMFER).map(Blend::Chamfer)).unwrap_or(Blend::Sharp)
    }

    fn parts(self, cx: &mut Context<'_>) -> Result<Vec<Part>> {
        let mut parts = Vec::new();
        for node in cx.node.children() {
            match PARTS.iter().find(|kind| kind.name == node.kind()) {
                None => cx.pass_over(node, "canvas3d", PARTS.iter().map(|kind| kind.name))?,
                Some(NodeKind { name: name @ ("material" | "group" | "light" | "camera"), .. }) => {
                    cx.warn(name, || {
                        let warning =
                            Diagnostic::warning(format!("`!{name}` cannot be part of a model, so it is left out"));
                        warning.at(node.location()).hint("put it round the model, or beside it")
                    })
                }
                Some(kind) => parts.extend(cx.within(node, kind, |cx| {
                    let transform = match kind.name {
                        "transform" => placement::transformed(cx, DAffine3::IDENTITY),
                        _ => placement::placed(cx),
                    };
                    let transform = placement::within_limits(transform)?;
                    Ok(self.shape(cx)?.map(|shape| Part { shape, transform }))
                })?),
            }
        }
        Ok(parts)
    }

    /// As in Flitter, the parts of a like operation count as its own, and a part counts once. Both show in a blend.
    fn joined(self, cx: &mut Context<'_>, operation: Operation, blend: Blend) -> Result<Option<Arc<Shape>>> {
        let mut parts = Vec::new();
        for part in self.parts(cx)? {
            match &part.shape.form {
                Form::Joined(inner, inner_blend, inner_parts)
                    if inner_parts.len() == 1
                        || (*inner, *inner_blend) == (operation, blend) && operation != Operation::Difference =>
                {
                    let placed = |inner: &Part| Part { transform: part.transform * inner.transform, ..inner.clone() };
                    parts.extend(inner_parts.iter().map(placed));
                }
                _ => parts.push(part),
            }
        }
        let (mut seen, mut is_minuend) = (FxHashSet::default(), operation == Operation::Difference);
        parts.retain(|part| std::mem::take(&mut is_minuend) || seen.insert(part.identity()));
        if parts.is_empty() { Ok(None) } else { shared(cx, Form::Joined(operation, blend, parts)) }
    }

    fn trimmed(self, cx: &mut Context<'_>) -> Result<Option<Arc<Shape>>> {
        let Some(whole) = self.joined(cx, Operation::Union, Blend::Sharp)? else { return Ok(None) };
        let Some(normal) = DVec3::from(cx.numbers(&NORMAL)).try_normalize() else {
            cx.warn("no normal", || Diagnostic::warning("this has no `normal`, so nothing is cut off"));
            return Ok(Some(whole));
        };
        let origin = placement::within_limits(DAffine3::from_translation(cx.numbers(&ORIGIN).into()))?.translation;
        shared(cx, Form::Trimmed { part: whole.into(), origin, normal, blend: self.blend(cx) })
    }

    fn field(self, cx: &mut Context<'_>) -> Result<Option<Arc<Shape>>> {
        let inner = Self { is_in_field: true };
        let field = match cx.value(&FUNCTION) {
            Some(value) => {
                let settings = cx.settings;
                let function = SpatialFunction::new(value, settings.moment, settings.files, settings.folder)
                    .ok_or_else(|| {
                        let error = cx.fault(&FUNCTION, "`function` takes one function that the scene defines");
                        error.hint("a sphere is `function=func(p) hypot(p) - 1`")
                    })?;
                shared(cx, Form::Function(function.key(), Arc::new(SceneFormula(function))))?
            }
            None => inner.joined(cx, Operation::Union, inner.blend(cx))?,
        };
        let Some(field) = field.clone().filter(|_| !self.is_in_field) else { return Ok(field) };
        let maximum = DVec3::from(cx.given(&MAXIMUM).unwrap_or_else(|| cx.numbers(&MAX)));
        let minimum = cx.given(&MINIMUM).or(cx.given(&MIN)).map_or(-maximum, DVec3::from);
        placement::within_limits(DAffine3::from_translation(maximum.abs().max(minimum.abs())))?;
        let [resolution] = cx.given(&RESOLUTION).unwrap_or([(maximum - minimum).max_element() / DEFAULT_CELLS]);
        let lattice =
            Lattice::new(minimum, maximum, resolution).map_err(|error| error.at(cx.location(RESOLUTION.name)))?;
        shared(cx, Form::Surface(field.into(), lattice))
    }

    fn mixed(self, cx: &mut Context<'_>) -> Result<Option<Arc<Shape>>> {
        let weights = cx.value(&WEIGHTS).and_then(Vector::plain_numbers).unwrap_or(&[1.0]).iter().copied().cycle();
        let mut parts: Vec<_> = self.parts(cx)?.into_iter().zip(weights).filter(|(_, weight)| *weight != 0.0).collect();
        let total: f64 = parts.iter().map(|(_, weight)| weight).sum();
        if !self.is_in_field || !total.is_normal() {
            let cause = if self.is_in_field { "its weights add up to 0" } else { "it is not in an `!sdf`" };
            cx.warn(cause, || Diagnostic::warning(format!("this `!mix` is left out, as {cause}")));
            return Ok(None);
        }
        parts.iter_mut().for_each(|(_, weight)| *weight /= total);
        shared(cx, Form::Mixed(parts))
    }
}

/// The shape of this form that an earlier node or frame had, with all that has been worked out for it, or a new one.
fn shared(cx: &mut Context<'_>, form: Form) -> Result<Option<Arc<Shape>>> {
    let node = cx.node;
    let shape = cx.memory().remember_lasting(form.key(), || Shape::new(form, node.location()))?;
    Ok(Some(Arc::clone(&shape)))
}

#[derive(Debug)]
struct SceneFormula(SpatialFunction);

impl Formula for SceneFormula {
    fn sample(&self, points: &[[f64; 3]], distances: &mut [f64]) -> Result<()> {
        self.0.sample(points, distances)
    }

    fn bounds(&self, region: [[f64; 2]; 3]) -> Option<[f64; 2]> {
        self.0.bounds(region)
    }
}
