//! What one camera sees: the scene's models, culled, put in order, and turned into draws.

use std::rc::Rc;

use fragloom_base::{Diagnostic, Result};
use fragloom_graph::{BoundSampler, Image, MeshPass, NEAREST};
use fragloom_model::cofactor;
use fragloom_plan::{Buffer, DepthTest, DrawState, Face, Format, Triangles, UniformValue, VertexAttribute, Vertices};
use glam::{DAffine3, DMat3, DMat4};

use super::camera::{Camera, DEEPEST, matrix};
use super::lens::{Lens, nearest};
use super::material::Textures;
use super::model::Model;
use super::program::{Variant, light_table, light_uniforms};
use super::scene::{Batch, Entity, Group, Instance, Scene};
use super::work::Work;
use super::{detail, vast};
use crate::build::Context;

const INSTANCE: &[VertexAttribute] = &[
    VertexAttribute::new("model_matrix", 16),
    VertexAttribute::new("model_normal_matrix", 12),
    VertexAttribute::new("material_albedo", 4),
    VertexAttribute::new("material_emissive", 4),
    VertexAttribute::new("material_properties", 4),
];

pub fn draw(cx: &mut Context<'_>, scene: &Scene, camera: &Camera, work: &mut Work) -> Result<Image> {
    let mut pass = MeshPass { clear: camera.background(), samples: camera.samples, draws: Vec::new() };
    let lens = Lens::new(camera);
    work.add_items(scene.groups.len())?;
    for group in scene.groups.iter().filter(|group| !group.batches.is_empty() || !group.entities.is_empty()) {
        let lights = scene.lights(cx, group);
        let copies: usize = group.batches.iter().map(|batch| batch.instances.len()).sum();
        work.add_items(lights.len() + copies + group.entities.len())?;
        let variant = Variant::new(camera, &lights);
        let uniforms = [camera.uniforms(), light_uniforms(&lights)].concat();
        let light_table = light_table(&lights, group);
        Painter { camera, lens: &lens, models: &scene.models, group, variant, uniforms, light_table, work }
            .paint(cx, &mut pass)?;
    }
    Ok(Image::mesh("canvas3d", camera.size, camera.format, pass).varying_if(true))
}

/// Only the direction of a normal counts, and 32-bit floats must hold the square of its length.
fn normal_matrix(transform: &DAffine3) -> DMat3 {
    let matrix = cofactor(transform.matrix3);
    let largest = matrix.to_cols_array().into_iter().map(f64::abs).fold(1e-300, f64::max);
    matrix * (largest.clamp(1e-6, 1e12) / largest)
}

/// A user's vertex stage must get the whole model, so such a face cannot be cut down for it.
fn warn_of_vast_face(cx: &mut Context<'_>) {
    cx.warn("vast face", || {
        let limit = vast::LONGEST_EDGE;
        Diagnostic::warning(format!("a face over {limit} times as wide as the view may be misplaced or lost"))
            .hint("under a `vertex` shader or a class, make the model smaller, or give it more faces")
    });
}

/// One model in view.
#[derive(Clone)]
struct Seen<'a> {
    depth: f64,
    model: Rc<Model>,
    textures: &'a Textures,
    instance: &'a Instance,
    /// From the model's coordinates to the world's.
    transform: &'a DAffine3,
}

impl Seen<'_> {
    fn is_translucent(&self) -> bool {
        self.instance.properties.is_translucent()
    }

    fn is_opaque(&self) -> bool {
        !(self.is_translucent() || self.instance.properties.is_transparent() || self.textures.has_transparency())
    }

    fn is_drawn_with(&self, other: &Self) -> bool {
        let likeness = |seen: &Self| (seen.model.key, seen.textures.key, seen.is_translucent());
        likeness(self) == likeness(other)
    }

    fn record(&self) -> [f32; 40] {
        let (transform, properties) = (self.transform, self.instance.properties);
        let mut record = [0.0; 40];
        DMat4::from(*transform).as_mat4().write_cols_to_slice(&mut record);
        record[16..28].copy_from_slice(&DMat4::from_mat3(normal_matrix(transform)).as_mat4().to_cols_array()[..12]);
        record[28..].copy_from_slice(&properties.0);
        record
    }
}

/// Draws one group.
struct Painter<'a> {
    camera: &'a Camera,
    lens: &'a Lens,
    models: &'a [Rc<Model>],
    group: &'a Group,
    variant: Variant,
    /// The camera's and the lights'.
    uniforms: Vec<UniformValue>,
    light_table: Option<BoundSampler>,
    work: &'a mut Work,
}

/// What a list of models is drawn for.
#[derive(Clone, Copy)]
enum Purpose<'a> {
    Plain,
    BackFaces,
    /// Sorted from the back, with the picture of the back faces if any model is translucent.
    SeeThrough(Option<&'a Image>),
}

impl<'a> Painter<'a> {
    fn paint(&mut self, cx: &mut Context<'_>, pass: &mut MeshPass) -> Result<()> {
        let (mut plain, mut see_through) = (Vec::new(), Vec::new());
        for batch in &self.group.batches {
            let mut seen = self.look_at(cx, batch)?;
            if self.group.style.sorts() {
                see_through.extend(seen.extract_if(.., |seen| !seen.is_opaque()));
                // Copies with the same mesh go together, the finest first, as those tend to be the nearest.
                let coarseness = |seen: &Seen<'_>| std::cmp::Reverse(seen.model.indices.words().len());
                seen.sort_by(|a, b| coarseness(a).cmp(&coarseness(b)).then(a.depth.total_cmp(&b.depth)));
            }
            plain.append(&mut seen);
        }
        self.add(cx, pass, &plain, Purpose::Plain)?;
        self.add_entities(cx, pass)?;

        see_through.sort_by(|a, b| b.depth.total_cmp(&a.depth));
        let translucent: Vec<_> = see_through.iter().rev().filter(|seen| seen.is_translucent()).cloned().collect();
        let mut back_faces = None;
        if !translucent.is_empty() {
            let mut behind = MeshPass::default();
            self.add(cx, &mut behind, &translucent, Purpose::BackFaces)?;
            // Half floats would round the distances, and llvmpipe reads whole floats faster.
            back_faces = Some(Image::mesh("back faces", self.camera.size, Format::Rgba32F, behind));
        }
        self.add(cx, pass, &see_through, Purpose::SeeThrough(back_faces.as_ref()))
    }

    fn look_at(&self, cx: &mut Context<'_>, Batch { model, textures, instances }: &'a Batch) -> Result<Vec<Seen<'a>>> {
        let (model, optimise, program) = (&self.models[*model], cx.settings.optimise, self.group.program.as_ref());
        let moves_vertices = program.is_some_and(|program| program.moves_vertices);
        let culls = optimise && !moves_vertices;
        let measured = instances.iter().map(|instance| (instance, self.lens.bounds(model, instance.transform)));
        let measured: Vec<_> = measured.filter(|(_, bounds)| !culls || self.lens.sees(*bounds)).collect();
        let seen = |&(instance, bounds): &(&'a Instance, _)| Seen {
            depth: nearest(bounds),
            model: Rc::clone(model),
            textures,
            instance,
            transform: &instance.transform,
        };
        let mut seen: Vec<_> = measured.iter().map(seen).collect();

        let is_bare = optimise && program.is_none() && textures.images.iter().all(Option::is_none);
        if let Some(segments) = model.sphere.filter(|_| is_bare) {
            let mut radii: Vec<_> = measured.iter().map(|(_, bounds)| self.lens.radius(*bounds)).collect();
            // Copies that must keep their order would take a draw each if their meshes differed.
            if !self.group.style.sorts() || !seen.iter().all(Seen::is_opaque) {
                let largest = radii.iter().copied().fold(0.0, f64::max);
                radii.fill(largest);
            }
            let levels = detail::choose(segments, &radii);
            for (seen, level) in seen.iter_mut().zip(levels).filter(|(_, level)| *level != segments) {
                seen.model = detail::coarser(cx, segments, level)?;
            }
        }
        for (seen, &(_, bounds)) in seen.iter_mut().zip(&measured) {
            if self.lens.is_too_deep(bounds) {
                cx.warn("too deep", || {
                    let message =
                        format!("a model is over {DEEPEST:e} times as far as `near`, so it may hide nearer ones");
                    Diagnostic::warning(message).hint("give the camera a larger `near`")
                });
            }
            match vast::has_vast_face(self.lens, model, *seen.transform, bounds) {
                true if moves_vertices => warn_of_vast_face(cx),
                true => {
                    seen.model =
                        vast::part_in_view(cx, self.lens, model, *seen.transform, normal_matrix(seen.transform))?;
                    seen.transform = &DAffine3::IDENTITY;
                }
                false => {}
            }
        }
        seen.retain(|seen| !seen.model.mesh.faces.is_empty());
        Ok(seen)
    }

    /// Adds a draw for each run of models that are alike.
    fn add(&mut self, cx: &mut Context<'_>, pass: &mut MeshPass, all: &[Seen<'_>], purpose: Purpose<'_>) -> Result<()> {
        let records: Vec<_> = all.iter().map(Seen::record).collect();
        let records = Vertices { buffer: Buffer::streamed(records.into_flattened()), layout: INSTANCE };
        let custom = self.group.program.as_ref().filter(|_| !matches!(purpose, Purpose::BackFaces));
        let (mut done, mut given_uniforms) = (0, Vec::new());
        for run in all.chunk_by(Seen::is_drawn_with) {
            let Seen { model, textures, .. } = &run[0];
            let mut variant = self.variant.with_textures(textures);
            let mut samplers: Vec<_> = textures.samplers().chain(self.light_table.clone()).collect();
            let state = match purpose {
                Purpose::Plain => self.group.style.state(custom.is_none() && run.iter().all(Seen::is_opaque), true),
                Purpose::BackFaces => {
                    variant.back_faces = true;
                    DrawState { blend: None, depth: DepthTest::ReadAndWrite, cull: Some(Face::Front) }
                }
                Purpose::SeeThrough(back_faces) => {
                    variant.translucent = run[0].is_translucent();
                    let image = back_faces.filter(|_| variant.translucent).cloned();
                    samplers.extend(image.map(|image| BoundSampler {
                        name: "backface_data".into(),
                        image,
                        sampling: NEAREST,
                    }));
                    self.group.style.state(false, variant.translucent)
                }
            };
            let (program, uniforms) = match custom {
                Some(custom) => {
                    samplers = custom.samplers(&samplers);
                    (custom.text.clone(), custom.uniforms(&[&self.uniforms, &variant.switches()]))
                }
                None => {
                    let (program, mut uniforms) = (variant.program(cx)?, Vec::new());
                    if !given_uniforms.contains(&program.id) {
                        given_uniforms.push(program.id);
                        uniforms = [self.uniforms.clone(), variant.switches()].concat();
                    }
                    (program, uniforms)
                }
            };
            let instances = Some((records.clone(), done..done + run.len() as u32));
            let whole = Triangles::new(program, model.vertices.clone(), model.indices.clone());
            let draw = Triangles { instances, uniforms, state, ..whole };
            self.work.add_draw(&draw)?;
            pass.push(draw, samplers);
            done += run.len() as u32;
        }
        Ok(())
    }

    /// A class may be transparent, and nothing says whether it is. So they go from the back, and all write depth.
    fn add_entities(&mut self, cx: &mut Context<'_>, pass: &mut MeshPass) -> Result<()> {
        let depth = |entity: &Entity| nearest(self.lens.bounds(&self.models[entity.model], entity.transform));
        let mut entities: Vec<_> = self.group.entities.iter().map(|entity| (depth(entity), entity)).collect();
        if self.group.style.sorts() {
            entities.sort_by(|a, b| b.0.total_cmp(&a.0));
        }
        let camera = if entities.is_empty() { Vec::new() } else { self.camera.trial_uniforms() };
        for (_, Entity { model, transform, program }) in entities {
            let model = &self.models[*model];
            if model.mesh.faces.is_empty() {
                continue;
            }
            if vast::has_vast_face(self.lens, model, *transform, self.lens.bounds(model, *transform)) {
                warn_of_vast_face(cx);
            }
            let transform = DMat4::from(*transform);
            let placed = [matrix("model_matrix", transform), matrix("inv_model_matrix", transform.inverse())];
            let whole = Triangles::new(program.text.clone(), model.trial_vertices(), model.indices.clone());
            let (uniforms, state) = (program.uniforms(&[&placed, &camera]), self.group.style.state(false, true));
            let draw = Triangles { uniforms, state, ..whole };
            self.work.add_draw(&draw)?;
            pass.push(draw, program.samplers(&[]));
        }
        Ok(())
    }
}
