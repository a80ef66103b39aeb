//! A mesh that is ready to be drawn.

use std::cell::OnceCell;
use std::sync::Arc;

use fragloom_model::{Mesh, Vertex};
use fragloom_plan::{Buffer, VertexAttribute, Vertices};
use glam::DVec3;

const LAYOUT: &[VertexAttribute] = &[
    VertexAttribute::new("model_position", 3),
    VertexAttribute::new("model_normal", 3),
    VertexAttribute::new("model_uv", 2),
];
const TRIAL_LAYOUT: &[VertexAttribute] = &[
    VertexAttribute::new("position", 3).at(0),
    VertexAttribute::new("normal", 3).at(1),
    VertexAttribute::new("uv", 2).at(2),
    VertexAttribute::new("tangent", 3).at(3),
    VertexAttribute::new("color", 4).at(4),
];

pub struct Model {
    pub key: u64,
    pub vertices: Vertices,
    pub indices: Buffer,
    pub centre: DVec3,
    /// Half of the size of its bounds.
    pub reach: DVec3,
    /// The segments of a plain sphere.
    pub sphere: Option<u32>,
    pub mesh: Arc<Mesh>,
    longest_edge: OnceCell<f64>,
    for_trial: OnceCell<Vertices>,
}

impl Model {
    pub fn new(key: u64, mesh: Arc<Mesh>) -> Self {
        let floats = mesh.vertices.iter().flat_map(floats_of).collect();
        let [low, high] = mesh.bounds();
        Self {
            key,
            vertices: Vertices { buffer: Buffer::kept(floats), layout: LAYOUT },
            indices: Buffer::kept(mesh.faces.concat()),
            centre: low.midpoint(high),
            reach: (high - low) / 2.0,
            sphere: None,
            mesh,
            longest_edge: OnceCell::new(),
            for_trial: OnceCell::new(),
        }
    }

    /// What it holds, with its copy on the device.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.mesh.vertices) * 2 + size_of_val(&*self.mesh.faces) * 3
    }

    pub fn longest_edge(&self) -> f64 {
        let of_face = |&face| super::vast::longest_edge(self.mesh.corners(face).map(|corner| corner.position));
        *self.longest_edge.get_or_init(|| self.mesh.faces.iter().map(of_face).fold(0.0, f64::max))
    }

    /// The vertices at Trial's locations, with tangents and a white colour.
    pub fn trial_vertices(&self) -> Vertices {
        let record = |(vertex, tangent): (&Vertex, DVec3)| {
            floats_of(vertex).into_iter().chain(tangent.as_vec3().to_array()).chain([1.0; 4])
        };
        let floats = || self.mesh.vertices.iter().zip(self.mesh.tangents()).flat_map(record).collect();
        self.for_trial.get_or_init(|| Vertices { buffer: Buffer::kept(floats()), layout: TRIAL_LAYOUT }).clone()
    }
}

fn floats_of(&Vertex { position: at, normal, uv }: &Vertex) -> [f32; 8] {
    [at.x, at.y, at.z, normal.x, normal.y, normal.z, uv.x, uv.y].map(|number| number as f32)
}
