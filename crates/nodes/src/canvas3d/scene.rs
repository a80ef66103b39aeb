//! Walks the tree under a canvas, and gathers its groups, lights, cameras and models.

use std::rc::Rc;

use fragloom_base::{Diagnostic, Result};
use fragloom_lang::Node;
use glam::DAffine3;
use rustc_hash::FxHashMap;

use super::camera::Camera;
use super::custom::{self, Custom, Inherited};
use super::group::Style;
use super::light::Light;
use super::material::{Material, Properties, Textures};
use super::model::Model;
use super::orders::Orders;
use super::{PARTS, placement, shape};
use crate::build::{Context, Extra};

#[derive(Default)]
pub struct Scene {
    /// In the order in which they are drawn.
    pub groups: Vec<Group>,
    /// The canvas's own comes first.
    pub cameras: Vec<Camera>,
    pub models: Vec<Rc<Model>>,
    /// The models, until all are gathered.
    orders: Orders,
    /// The batch for each group, model and set of textures.
    batches: FxHashMap<(usize, usize, u64), usize>,
    programs: usize,
}

pub struct Group {
    node: Node,
    pub style: Style,
    /// Its own `vertex` or `fragment`.
    pub program: Option<Custom>,
    pub batches: Vec<Batch>,
    pub entities: Vec<Entity>,
    /// The group round it; once all are gathered, the nearest one that has lights.
    outer: Option<usize>,
    lights: Vec<Light>,
}

/// The copies of one model that have the same textures.
pub struct Batch {
    pub model: usize,
    pub textures: Rc<Textures>,
    pub instances: Vec<Instance>,
}

pub struct Instance {
    pub transform: DAffine3,
    pub properties: Properties,
}

/// A model that a Trial class draws.
pub struct Entity {
    pub model: usize,
    pub transform: DAffine3,
    pub program: Custom,
}

/// What a node hands down.
#[derive(Clone, Default)]
struct Scope {
    transform: DAffine3,
    material: Material,
    group: Option<usize>,
    classes: Rc<Inherited>,
}

impl Scope {
    /// From a model's own coordinates to the world's.
    fn place(&self, cx: &Context<'_>) -> Result<DAffine3> {
        placement::within_limits(self.transform * placement::placed(cx))
    }
}

impl Scene {
    pub fn collect(cx: &mut Context<'_>) -> Result<Self> {
        let mut scene = Self { cameras: vec![Camera::read(cx, DAffine3::IDENTITY, None)?], ..Self::default() };
        let (node, kind) = (cx.node, cx.kind);
        scene.add_group(&mut cx.part(node, kind, custom::extra(node))?, &Scope::default())?;
        scene.models = std::mem::take(&mut scene.orders).fill(cx)?;
        for index in 0..scene.groups.len() {
            if let Some(unlit) = scene.groups[index].outer.filter(|&outer| scene.groups[outer].lights.is_empty()) {
                scene.groups[index].outer = scene.groups[unlit].outer;
            }
        }
        Ok(scene)
    }

    /// The lights that shine on a group, sorted by shape. Its own go before those of the groups round it in the count.
    pub fn lights(&self, cx: &mut Context<'_>, group: &Group) -> Vec<Light> {
        let outwards = std::iter::successors(Some(group), |group| group.outer.map(|outer| &self.groups[outer]));
        let (mut all, most) = (outwards.flat_map(|group| &group.lights), group.style.max_lights);
        let mut lights: Vec<_> = all.by_ref().take(most).copied().collect();
        if all.next().is_some() {
            cx.warn(("max_lights", most), || {
                let message =
                    format!("more lights shine on this than its `max_lights` of {most}, so some are left out");
                Diagnostic::warning(message).at(group.node.location())
            });
        }
        lights.sort_by_key(|light| light.shape);
        lights
    }

    fn add_children(&mut self, cx: &mut Context<'_>, scope: &Scope) -> Result<()> {
        let mut children = cx.node.children().iter();
        let add = |child: &Node| self.add(cx, child, scope).map_err(|error| error.at(child.location()));
        fragloom_base::deeper(|| children.try_for_each(add))
    }

    fn add(&mut self, cx: &mut Context<'_>, node: &Node, scope: &Scope) -> Result<()> {
        let Some(kind) = PARTS.iter().find(|kind| kind.name == node.kind()) else {
            return cx.pass_over(node, "canvas3d", PARTS.iter().map(|kind| kind.name));
        };
        let group = scope.group.expect("the canvas is a group");
        match kind.name {
            "transform" => {
                let cx = &mut cx.part(node, kind, Extra::Unknown)?;
                let transform = placement::transformed(cx, scope.transform);
                self.add_children(cx, &Scope { transform, ..scope.clone() })?;
            }
            "material" => {
                let cx = &mut cx.part(node, kind, Extra::Unknown)?;
                let material = scope.material.changed(cx);
                self.add_children(cx, &Scope { material, ..scope.clone() })?;
            }
            "group" => self.add_group(&mut cx.part(node, kind, custom::extra(node))?, scope)?,
            "light" => {
                let light = Light::read(&cx.part(node, kind, Extra::Unknown)?, scope.transform);
                self.groups[group].lights.extend(light);
            }
            "camera" => {
                let cx = &cx.part(node, kind, Extra::Unknown)?;
                self.cameras.push(Camera::read(cx, scope.transform, self.cameras.first())?);
            }
            _ if scope.classes.draws(node) => {
                self.add_entity(&mut cx.part(node, shape::entity_kind(kind.name), Extra::Taken)?, scope, group)?
            }
            _ => self.add_model(&mut cx.part(node, kind, Extra::Unknown)?, scope, group)?,
        }
        Ok(())
    }

    fn add_group(&mut self, cx: &mut Context<'_>, outer: &Scope) -> Result<()> {
        let style = Style::read(cx, outer.group.map(|outer| &self.groups[outer].style));
        let program = Custom::of_group(cx, style.max_lights, &mut self.programs)?;
        let scope = Scope {
            transform: placement::transformed(cx, outer.transform),
            material: outer.material.changed(cx),
            group: Some(self.groups.len()),
            classes: outer.classes.changed(cx),
        };
        let (batches, entities, lights) = Default::default();
        self.groups.push(Group {
            node: cx.node.clone(),
            style,
            program,
            batches,
            entities,
            outer: outer.group,
            lights,
        });
        self.add_children(cx, &scope)
    }

    fn add_model(&mut self, cx: &mut Context<'_>, scope: &Scope, group: usize) -> Result<()> {
        let Some(model) = self.orders.add(cx)? else { return Ok(()) };
        let Material { properties, textures } = scope.material.changed(cx);
        let batches = &mut self.groups[group].batches;
        let batch = *self.batches.entry((group, model, textures.key)).or_insert_with(|| {
            batches.push(Batch { model, textures, instances: Vec::new() });
            batches.len() - 1
        });
        batches[batch].instances.push(Instance { transform: scope.place(cx)?, properties });
        Ok(())
    }

    fn add_entity(&mut self, cx: &mut Context<'_>, scope: &Scope, group: usize) -> Result<()> {
        let Some(model) = self.orders.add(cx)? else { return Ok(()) };
        let program = Custom::of_entity(cx, &scope.classes, &mut self.programs)?;
        self.groups[group].entities.push(Entity { model, transform: scope.place(cx)?, program });
        Ok(())
    }
}
