//! Writes the program for one pass: a GLSL function for each image that is merged in it.

use std::sync::Arc;

use fragloom_base::key_of;
use fragloom_plan::{Filter, Format, ImageLabel, ProgramText, Rect, Sampling, Scalar, UniformType, UniformValue, Wrap};
use glam::{UVec2, Vec2};
use rustc_hash::FxHashMap;

use super::merge::Merged;
use super::programs::Programs;
use super::stages::{Outline, prefix};
use crate::colour::COLOUR;
use crate::expr::Expr;
use crate::image::{Image, NEAREST, Recipe};
use crate::library;
use crate::library::Library;
use crate::shader::{BoundSampler, ShaderCall, ShaderCode};

static MERGED: Library = library!("merged.glsl", COLOUR);

/// A sampler's name, and what it reads.
pub type Input = (Arc<str>, Image, Sampling);

pub struct Pass {
    pub labels: Vec<ImageLabel>,
    pub program: Arc<ProgramText>,
    pub uniforms: Vec<UniformValue>,
    pub inputs: Vec<Input>,
}

pub fn generate(merged: &Merged, index: usize, programs: &mut Programs) -> Pass {
    let item = &merged.items[index];
    if let Recipe::Program(call) = item.image.recipe() {
        return whole(merged, item.image.label(), call, programs);
    }
    let mut writer = Writer::new(merged);
    let root = writer.function(&item.image);
    let offset = item.tile.map(|tile| format!(" + {}", writer.value(&tile.origin.as_vec2().to_array())));
    let offset = offset.unwrap_or_default();
    writer.code += &format!("\nvec4 shade(vec2 position) {{\n    return {root}(position{offset});\n}}\n");
    if !writer.values.is_empty() {
        let numbers = writer.values.iter().flat_map(|(slot, _)| slot.map(f64::from)).collect();
        let ty = UniformType::Numbers { scalar: Scalar::Float, columns: 1, rows: 4 };
        writer.uniforms.push(UniformValue { name: "values".into(), ty, numbers });
    }
    let shaders: Vec<_> = writer.shaders.iter().map(|shader| shader.id).collect();
    let Writer { code, libraries, values, .. } = &writer;
    let outline = Outline { code, libraries, shaders: &writer.shaders, values: values.len() };
    let program = programs.get(key_of((code, shaders)), || outline.program());
    Pass { labels: writer.labels, program, uniforms: writer.uniforms, inputs: writer.inputs }
}

/// A pass that is a user's program and nothing else.
pub fn whole(merged: &Merged, label: ImageLabel, call: &ShaderCall, programs: &mut Programs) -> Pass {
    let mut writer = Writer::new(merged);
    writer.bind(call, &call.samplers, "");
    let program = programs.get(call.code.id, || call.code.whole());
    Pass { labels: vec![label], program, uniforms: writer.uniforms, inputs: writer.inputs }
}

struct Writer<'a> {
    merged: &'a Merged,
    code: String,
    labels: Vec<ImageLabel>,
    functions: FxHashMap<u64, String>,
    texel_sizes: FxHashMap<UVec2, String>,
    /// Each `vec4` of values, and how many of its lanes are taken.
    values: Vec<([f32; 4], usize)>,
    libraries: Vec<&'static Library>,
    shaders: Vec<Arc<ShaderCode>>,
    uniforms: Vec<UniformValue>,
    inputs: Vec<Input>,
}

impl<'a> Writer<'a> {
    fn new(merged: &'a Merged) -> Self {
        let (code, labels, functions, texel_sizes, values, libraries, shaders, uniforms, inputs) = Default::default();
        Self { merged, code, labels, functions, texel_sizes, values, libraries, shaders, uniforms, inputs }
    }

    /// The name of `vec4 f(vec2 position)`, which gives the image's colour at the centre of one of its pixels.
    fn function(&mut self, image: &Image) -> String {
        if let Some(name) = self.functions.get(&image.key()) {
            return name.clone();
        }
        let Recipe::Formula(expr) = image.recipe() else { unreachable!("only formulas are merged") };
        let mut colour = fragloom_base::deeper(|| self.expression(expr, image.size()));
        // Some GPUs round to 8 bits coarsely, which a later step could magnify.
        let item = self.merged.item_of(image);
        if item.inlined || image.format() == Format::Rgba8 && !item.requested {
            colour = self.as_stored(colour, image.format());
        }
        let name = format!("image{}", self.functions.len());
        self.code += &format!("\n// {}\nvec4 {name}(vec2 position) {{\n    return {colour};\n}}\n", image.label());
        self.labels.push(image.label());
        self.functions.insert(image.key(), name.clone());
        name
    }

    fn as_stored(&mut self, colour: String, format: Format) -> String {
        let stored = match format {
            Format::Rgba16F | Format::Rgba32F => return colour,
            Format::R16F | Format::R32F => format!("stored_red({colour})"),
            Format::R8 => format!("stored_red(stored_unorm({colour}, 255.0))"),
            Format::R16 => format!("stored_red(stored_unorm({colour}, 65535.0))"),
            Format::Rgba8 => format!("stored_unorm({colour}, 255.0)"),
            Format::Rgba16 => format!("stored_unorm({colour}, 65535.0)"),
            Format::Srgb8 => format!("stored_srgb({colour})"),
        };
        self.include(&MERGED);
        stored
    }

    fn expression(&mut self, expr: &Expr, size: UVec2) -> String {
        match expr {
            Expr::Position => "position".into(),
            Expr::Coord => self.coord(size),
            Expr::Value(numbers) => self.value(numbers),
            Expr::Literal(text) => text.to_string(),
            Expr::Call { library, function, arguments, .. } => {
                self.include(library);
                let arguments: Vec<_> = arguments.iter().map(|argument| self.expression(argument, size)).collect();
                format!("{function}({})", arguments.join(", "))
            }
            Expr::Pixel(image) if self.merged.item_of(image).inlined => format!("{}(position)", self.function(image)),
            // llvmpipe takes a nearest sample in half the time of `texelFetch`.
            Expr::Pixel(image) => format!("texture({}, {})", self.sampler(image, NEAREST), self.coord(size)),
            Expr::Sample { image, at, sampling, .. } => {
                let at = self.expression(at, size);
                let item = self.merged.item_of(image);
                if item.inlined {
                    return format!("{}({at})", self.computed_sample(image, *sampling));
                }
                let within = item.tile.map(|Rect { origin, size }| {
                    let [scale, offset] = [image.size(), origin].map(|pixels| pixels.as_vec2() / size.as_vec2());
                    format!(" * {} - {}", self.value(&scale.to_array()), self.value(&offset.to_array()))
                });
                format!("texture({}, {at}{})", self.sampler(image, *sampling), within.unwrap_or_default())
            }
            Expr::Sampler(image, sampling) => self.sampler(image, *sampling),
            Expr::Shader(call) | Expr::Shifted(call, _) => {
                let prefix = prefix(self.shaders.len());
                self.shaders.push(Arc::clone(&call.code));
                let (colours, textures) = call.inputs(size, expr.shift());
                self.bind(call, textures, &prefix);
                let give = |(name, colour)| format!("{prefix}fl_colour_{name} = {}, ", self.expression(&colour, size));
                let colours: String = colours.into_iter().map(give).collect();
                let position = match expr {
                    Expr::Shifted(_, shift) => format!("(position + {})", self.value(shift)),
                    _ => "position".to_owned(),
                };
                format!("({colours}{prefix}main({position} * {}, {position}))", self.texel_size(size))
            }
        }
    }

    /// The name of `vec4 f(vec2 coord)`, which does a sampler's work for an image that has no texture.
    fn computed_sample(&mut self, image: &Image, sampling: Sampling) -> String {
        let texel = self.function(image);
        let size = self.value(&image.size().as_vec2().to_array());
        self.include(&MERGED);
        let [wrap_x, wrap_y] = sampling.wrap.map(|wrap| match wrap {
            Wrap::Border => "wrap_border",
            Wrap::Clamp => "wrap_clamp",
            Wrap::Repeat => "wrap_repeat",
            Wrap::Mirror => "wrap_mirror",
        });
        let mut body = format!("    vec2 size = {size};\n");
        if sampling.filter == Filter::Nearest {
            body += &format!(
                "    vec2 centre = floor(coord * size) + 0.5;
    vec2 x = {wrap_x}(centre.x, size.x), y = {wrap_y}(centre.y, size.y);
    float inside = x.y * y.y;
    vec4 colour = {texel}(vec2(x.x, y.x)) * inside;\n"
            );
        } else {
            body += &format!(
                "    vec2 at = coord * size - 0.5, corner = floor(at), far = at - corner;
    vec2 x0 = {wrap_x}(corner.x + 0.5, size.x), x1 = {wrap_x}(corner.x + 1.5, size.x);
    vec2 y0 = {wrap_y}(corner.y + 0.5, size.y), y1 = {wrap_y}(corner.y + 1.5, size.y);
    vec4 weight = vec4(x0.y * (1.0 - far.x), x1.y * far.x, y0.y * (1.0 - far.y), y1.y * far.y);
    float inside = (weight.x + weight.y) * (weight.z + weight.w);
    vec4 colour = {texel}(vec2(x0.x, y0.x)) * (weight.x * weight.z) + {texel}(vec2(x1.x, y0.x)) * (weight.y * weight.z)
        + {texel}(vec2(x0.x, y1.x)) * (weight.x * weight.w) + {texel}(vec2(x1.x, y1.x)) * (weight.y * weight.w);\n"
            );
        }
        if sampling.wrap.contains(&Wrap::Border) {
            body += &format!("    colour += {} * (1.0 - inside);\n", self.value(&sampling.border));
        }
        let name = format!("sample{}", self.code.len());
        self.code += &format!("\nvec4 {name}(vec2 coord) {{\n{body}    return colour;\n}}\n");
        name
    }

    fn coord(&mut self, size: UVec2) -> String {
        format!("position * {}", self.texel_size(size))
    }

    fn texel_size(&mut self, size: UVec2) -> String {
        if !self.texel_sizes.contains_key(&size) {
            let texel_size = self.value(&(Vec2::ONE / size.as_vec2()).to_array());
            self.texel_sizes.insert(size, texel_size);
        }
        self.texel_sizes[&size].clone()
    }

    fn value(&mut self, numbers: &[f32]) -> String {
        if numbers.len() == 9 {
            let columns: Vec<_> = numbers.chunks(3).map(|column| self.value(column)).collect();
            return format!("mat3({})", columns.join(", "));
        }
        let index = self.values.iter().position(|(_, taken)| taken + numbers.len() <= 4).unwrap_or_else(|| {
            self.values.push(([0.0; 4], 0));
            self.values.len() - 1
        });
        let (slot, taken) = &mut self.values[index];
        let lanes = *taken..*taken + numbers.len();
        slot[lanes.clone()].copy_from_slice(numbers);
        *taken = lanes.end;
        format!("values[{index}].{}", &"xyzw"[lanes])
    }

    fn sampler(&mut self, image: &Image, sampling: Sampling) -> String {
        let is_same =
            |(name, other, how): &&Input| name.starts_with("input") && other.key() == image.key() && *how == sampling;
        if let Some((name, ..)) = self.inputs.iter().find(is_same) {
            return name.to_string();
        }
        let name = format!("input{}", self.inputs.len());
        self.code += &format!("\nuniform {} {name};\n", image.shape().kind.sampler_type());
        self.inputs.push((name.as_str().into(), image.clone(), sampling));
        name
    }

    fn bind<'b>(&mut self, call: &ShaderCall, textures: impl IntoIterator<Item = &'b BoundSampler>, prefix: &str) {
        let prefixed = |name: &str| Arc::from(format!("{prefix}{name}"));
        let values = call.values.iter().map(|value| UniformValue { name: prefixed(&value.name), ..value.clone() });
        self.uniforms.extend(values);
        let samplers = textures.into_iter().map(|bound| (prefixed(&bound.name), bound.image.clone(), bound.sampling));
        self.inputs.extend(samplers);
    }

    fn include(&mut self, library: &'static Library) {
        if !self.libraries.iter().any(|&included| std::ptr::eq(included, library)) {
            library.needs.iter().for_each(|needed| self.include(needed));
            self.libraries.push(library);
        }
    }
}
