//! A scene of models, lights and cameras.

mod camera;
mod custom;
mod detail;
mod finish;
mod group;
mod lens;
mod light;
mod material;
mod meshes;
mod model;
mod orders;
mod placement;
mod program;
mod scene;
mod shape;
mod shelf;
mod vast;
mod view;
mod work;

use fragloom_base::Result;
use fragloom_graph::Image;

use crate::build::common::PICTURE;
use crate::build::{Attribute, Context, Extra, Kind, NodeKind, Place, part};
use camera::Camera;
pub use custom::{CLASS, SHADER};
pub(crate) use program::{LIGHTING, lights_for_include};
use scene::Scene;
use work::Work;

const CAMERA_ID: Attribute = Attribute::new("camera_id", Kind::Text, "The `!camera` that gives the canvas's picture");

pub static NODE: NodeKind = NodeKind {
    name: "canvas3d",
    summary: "Draws models, lit by lights and seen by a camera. It is also a group, and the default camera.",
    place: Place::Child,
    groups: &[
        &[CAMERA_ID],
        camera::ATTRIBUTES,
        group::ATTRIBUTES,
        placement::TRANSFORMS,
        material::ATTRIBUTES,
        PICTURE,
    ],
    // They are checked as a group's are.
    extra: Extra::Taken,
    build,
};

/// The nodes that go inside it.
pub static PARTS: &[&NodeKind] = &[
    &placement::TRANSFORM,
    &material::NODE,
    &group::NODE,
    &light::NODE,
    &camera::NODE,
    &shape::BOX,
    &shape::SPHERE,
    &shape::CYLINDER,
    &shape::CONE,
    &shape::MODEL,
    &shape::UNION,
    &shape::INTERSECT,
    &shape::DIFFERENCE,
    &shape::TRIM,
    &shape::SLICE,
    &shape::SDF,
    &shape::MIX,
];

fn build(cx: &mut Context<'_>) -> Result<Option<Image>> {
    let scene = Scene::collect(cx)?;
    let wanted = cx.text(&CAMERA_ID);
    let primary = scene.cameras.iter().rposition(|camera| wanted.is_some() && camera.id == wanted);
    if let (Some(id), None) = (&wanted, primary) {
        let known = scene.cameras.iter().filter_map(|camera| camera.id.as_deref());
        let warning = fragloom_base::Diagnostic::warning(format!("no camera has the id `{id}`"));
        let warning = warning.at(cx.location(CAMERA_ID.name)).suggest(id, known);
        cx.warn(id, || warning);
    }
    let primary = primary.unwrap_or(0);

    let mut work = Work::default();
    let mut draw = |cx: &mut Context<'_>, camera: &Camera| -> Result<Image> {
        let image = view::draw(cx, &scene, camera, &mut work)?;
        if let Some(id) = &camera.id {
            cx.note_scene_size(id, &image);
            cx.frame.named.insert(id.clone(), image.clone());
        }
        Ok(image)
    };
    for (_, camera) in scene.cameras.iter().enumerate().filter(|(at, camera)| camera.secondary && *at != primary) {
        draw(cx, camera)?;
    }
    draw(cx, &scene.cameras[primary]).map(Some)
}
