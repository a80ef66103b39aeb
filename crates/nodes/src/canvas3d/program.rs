//! The built-in shader, specialised on what a draw needs.
//!
//! llvmpipe runs both sides of most branches, and loads each uniform again for every eight pixels. So whatever decides
//! which code runs is a constant of the program.

use std::sync::Arc;

use fragloom_base::Result;
use fragloom_glsl::Stage;
use fragloom_graph::{BoundSampler, Image, NEAREST};
use fragloom_plan::{Format, Geometry, ProgramText, Scalar, StageText, TextureShape, UniformType, UniformValue};
use glam::{DVec3, UVec2};

use super::camera::{Camera, scalar, vector};
use super::light::{Light, Shape};
use super::material::{MAPS, Textures};
use super::scene::Group;
use crate::build::Context;

pub const VERTEX_STAGE: &str = include_str!("surface.vert");
pub const LIGHTING: &str = concat!(include_str!("lighting.glsl"), include_str!("translucency.glsl"));
const LIGHTS: &str = include_str!("lights.glsl");
/// Up to this many lights of a kind are unrolled. More are a loop, so that their number can change at no cost.
const UNROLLED: u32 = 4;
/// OpenGL 3.3 promises a fragment stage only 1,024 numbers of uniforms, and a light takes 16. More go in a texture.
const MOST_IN_UNIFORMS: usize = 50;
const COUNTS: [(Shape, &str); 5] = [
    (Shape::Directional, "directional_count"),
    (Shape::Point, "point_count"),
    (Shape::Ball, "ball_count"),
    (Shape::Spot, "spot_count"),
    (Shape::Line, "line_count"),
];

#[derive(Clone, Copy, Default, Hash)]
pub struct Variant {
    /// It measures the light that falls on back faces, for translucent models to let through.
    pub back_faces: bool,
    pub translucent: bool,
    textured: [bool; 6],
    orthographic: bool,
    foggy: bool,
    /// In the order of [`COUNTS`].
    counts: [u32; 5],
}

impl Variant {
    pub fn new(camera: &Camera, lights: &[Light]) -> Self {
        let counts = COUNTS.map(|(shape, _)| lights.iter().filter(|light| light.shape == shape).count() as u32);
        Self { orthographic: camera.orthographic, foggy: camera.has_fog(), counts, ..Self::default() }
    }

    pub fn with_textures(self, textures: &Textures) -> Self {
        Self { textured: textures.images.each_ref().map(Option::is_some), ..self }
    }

    pub fn program(self, cx: &mut Context<'_>) -> Result<Arc<ProgramText>> {
        let count = self.counts.iter().sum::<u32>() as usize;
        let room = count.next_multiple_of(8).next_power_of_two().min(MOST_IN_UNIFORMS);
        let room = (count <= room).then_some(room);
        let outline = Self { counts: self.counts.map(|count| count.min(UNROLLED + 1)), ..self };
        let program = cx.memory().remember(("surface", outline, room), || {
            let stages = [(Stage::Vertex, VERTEX_STAGE.to_owned()), (Stage::Fragment, outline.text(room, true))];
            Ok(ProgramText::new(Geometry::Mesh, stages.map(|(stage, text)| StageText::new(stage, text)).into()))
        })?;
        Ok(Arc::clone(&program))
    }

    /// Every choice as a uniform, for programs in which it is not a constant.
    pub fn switches(&self) -> Vec<UniformValue> {
        let flags = [
            ("back_faces", self.back_faces),
            ("translucent", self.translucent),
            ("orthographic", self.orthographic),
            ("foggy", self.foggy),
        ];
        let maps = MAPS.iter().zip(self.textured).map(|((name, _), is_used)| (format!("use_{name}"), is_used));
        let flags = flags.into_iter().map(|(name, is_set)| (name.to_owned(), is_set)).chain(maps);
        let flags = flags.map(|(name, is_set)| typed(&name, Scalar::Bool, is_set.into()));
        flags.chain(COUNTS.iter().zip(self.counts).map(|((_, name), count)| typed(name, Scalar::Int, count))).collect()
    }

    /// `room` is the length of the array of lights, or `None` if they are in a texture.
    fn text(&self, room: Option<usize>, specialised: bool) -> String {
        let mut text = String::from("#version 330 core\n");
        text.extend(room.map(|room| format!("#define LIGHT_ROOM {room}\n")));
        for UniformValue { name, ty, numbers } in self.switches() {
            text += &match specialised && numbers[0] <= UNROLLED.into() {
                true => format!("const {ty} {name} = {ty}({});\n", numbers[0]),
                false => format!("uniform {ty} {name};\n"),
            };
        }
        // Flitter leaves faint light out, but where there are more lights than it has, faint ones add up.
        text += if room.is_some() { "const float FAINT = 1e-3;\n" } else { "const float FAINT = 1e-9;\n" };
        text + LIGHTS + LIGHTING + include_str!("surface.frag")
    }
}

/// A template that declares the lights for a user's shader, as Flitter's own include does.
pub fn lights_for_include() -> String {
    format!(
        "uniform int nlights;\n#if ${{max_lights}} <= {MOST_IN_UNIFORMS}\n#define LIGHT_ROOM ${{max_lights}}\n\
         #else\nuniform mat4 lights[${{max_lights}}];\n#endif{LIGHTS}"
    )
}

/// The fragment stage with nothing fixed, to go with a user's vertex stage.
pub fn general_fragment_stage(max_lights: usize) -> String {
    Variant::default().text((max_lights <= MOST_IN_UNIFORMS).then_some(max_lights), false)
}

/// A row for each light, if the group's programs may read them from a texture.
pub fn light_table(lights: &[Light], group: &Group) -> Option<BoundSampler> {
    let most = if group.program.is_some() { group.style.max_lights } else { lights.len() };
    (most > MOST_IN_UNIFORMS).then(|| {
        let mut rows: Vec<_> = lights.iter().map(|light| light.packed.as_mat4().to_cols_array()).collect();
        // With few sizes, one frame's texture serves the next.
        rows.resize(rows.len().next_power_of_two(), [0.0; 16]);
        let shape = TextureShape::flat(UVec2::new(4, rows.len() as u32), Format::Rgba32F);
        let image = Image::bytes("lights", shape, bytemuck::pod_collect_to_vec(&rows));
        BoundSampler { name: "light_table".into(), image, sampling: NEAREST }
    })
}

pub fn light_uniforms(lights: &[Light]) -> Vec<UniformValue> {
    let ambient = lights.iter().filter(|light| light.shape == Shape::Ambient);
    let numbers: Vec<_> = lights.iter().flat_map(|light| light.packed.to_cols_array()).collect();
    let totals = [
        vector("ambient", ambient.map(|light| light.packed.x_axis.truncate()).sum::<DVec3>()),
        typed("nlights", Scalar::Int, lights.len() as u32),
    ];
    let packed = (!lights.is_empty()).then(|| UniformValue::floats("lights", [4, 4], numbers));
    totals.into_iter().chain(packed).collect()
}

fn typed(name: &str, ty: Scalar, value: u32) -> UniformValue {
    UniformValue { ty: UniformType::Numbers { scalar: ty, columns: 1, rows: 1 }, ..scalar(name, value.into()) }
}
