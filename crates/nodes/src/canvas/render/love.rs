//! Pictures, shapes and text through a LÖVE shader.
//!
//! As in LÖVE, corners reach the vertex stage in the scene's pixels, colours are sRGB with straight alpha, a shape
//! samples a white texture, and text is a rectangle whose texture's alpha holds the letters.

use std::rc::Rc;
use std::sync::Arc;

use fragloom_base::{Diagnostic, Result, key_of};
use fragloom_dialects::{Dialect, Effect, Meaning, Request, Uniform};
use fragloom_graph::{BoundSampler, Image, unpremultiply};
use fragloom_plan::{
    Blend, Equation, Factor, Filter, Format, ProgramText, TextureShape, Triangles, UniformValue, VertexAttribute,
};
use glam::{DVec2, DVec4};
use kurbo::{Affine, Point};

use super::sheet::{Sheet, Vertex, fan, floats, layout};
use super::triangles::triangles;
use super::{Clip, Mark, Painter};
use crate::build::{BoundShader, Compiled, Context, Memory, Shader};
use crate::canvas::attributes::SHADER;
use crate::canvas::paint::Paint;
use crate::canvas::paint::blend::Mode;
use crate::canvas::shape::area::Area;
use crate::canvas::shape::coverage::Coverage;
use crate::canvas::shape::outline::Pen;
use crate::canvas::view::View;
use crate::shader::{as_input, bind, text_of, warn_of_unread, warn_of_unset};

const LAYOUT: &[VertexAttribute] = &layout(["VertexPosition", "VertexTexCoord", "fl_at", "fl_form", "VertexColor"]);
/// For smooth edges.
const SAMPLES: u32 = 4;

/// A group's shader, with the values of its externs.
pub struct LoveShader {
    program: Arc<ProgramText>,
    bound: BoundShader,
    view: View,
}

/// What the triangles of one draw share.
pub struct LoveDraw {
    shader: Rc<LoveShader>,
    /// `None` for white.
    texture: Option<(Image, Option<Filter>)>,
    adds: bool,
}

/// Shapes that wait on a sheet like LÖVE's screen, to be laid on the canvas together.
pub struct Aside {
    pub sheet: Sheet,
    mode: Mode,
    clip: Clip,
}

impl LoveShader {
    pub fn read(cx: &mut Context<'_>, view: View) -> Result<Rc<Self>> {
        let (files, given) = (cx.settings.files, text_of(cx, &SHADER).expect("the group has a shader"));
        let is_file_name = !given.text().contains(['{', '\n']);
        let text = match is_file_name {
            true => files.source(&cx.path(given.text())).map_err(|error| error.at(cx.location(SHADER.name)))?.whole(),
            false => given,
        };
        let origin = (SHADER.name, key_of((&text.source.name, text.range.start, text.text())));
        let compiled = cx.memory().remember(origin, || {
            let request =
                Request { dialect: Some(Dialect::Love), on_shapes: true, ..Request::new(text.clone(), files) };
            let compiled = Compiled::new(Effect::compile(&request)?, &[], origin);
            Ok((compiled.picture().code.whole(), compiled))
        })?;
        let (program, compiled) = &*compiled;
        compiled.picture().program.warnings.iter().for_each(|warning| cx.warn(warning, || warning.clone()));
        let bound = bind(cx, compiled, &[])?;
        warn_of_unread(cx, cx.node, cx.kind, compiled);
        let is_supplied = |uniform: &Uniform| uniform.meaning == Meaning::Input(0);
        warn_of_unset(cx, &[&bound], is_supplied);
        cx.add_shaded(compiled, is_supplied);
        Ok(Rc::new(Self { program: Arc::clone(program), bound, view }))
    }

    pub fn has_extern(&self, name: &str) -> bool {
        self.bound.shader.program.uniforms.iter().any(|uniform| uniform.name == name)
    }
}

/// Has the shader see the scene's pixels, whatever size the canvas is drawn at, on a sheet that covers `area`.
fn show_scene(shader: &Shader, values: &mut [UniformValue], View { scene_size, scale, margin, .. }: View, area: Area) {
    let (size, margin, down) = (area.size().as_dvec2(), margin - area.min.as_dvec2(), DVec2::new(1.0, -1.0));
    for (name, [first, second]) in [
        ("love_ScreenSize", [scene_size, DVec2::X]),
        ("fl_to_clip", [2.0 * scale / size * down, (2.0 * margin / size - 1.0) * down]),
        ("fl_to_scene", [down / scale, (size * DVec2::Y - margin) / scale]),
    ] {
        let uniform = shader.program.uniforms.iter().find(|uniform| uniform.name == name);
        for value in values.iter_mut().filter(|value| uniform.is_some_and(|own| *value.name == own.glsl_name)) {
            value.numbers = vec![first.x, first.y, second.x, second.y];
        }
    }
}

impl PartialEq for LoveDraw {
    fn eq(&self, other: &Self) -> bool {
        let key = |draw: &Self| {
            (Rc::as_ptr(&draw.shader), draw.texture.as_ref().map(|(image, filter)| (image.key(), *filter)), draw.adds)
        };
        key(self) == key(other)
    }
}

impl LoveDraw {
    pub fn bytes(&self) -> usize {
        Triangles::bytes_with(&self.shader.bound.call.values)
    }

    pub fn describe(
        self,
        area: Area,
        new: impl FnOnce(Arc<ProgramText>, &'static [VertexAttribute]) -> Triangles,
    ) -> (Triangles, Vec<BoundSampler>) {
        let LoveShader { program, bound, view } = &*self.shader;
        let mut triangles = Triangles { uniforms: bound.call.values.clone(), ..new(Arc::clone(program), LAYOUT) };
        show_scene(&bound.shader, &mut triangles.uniforms, *view, area);
        let kept = if self.adds { Factor::One } else { Factor::OneMinusSourceAlpha };
        triangles.state.blend = Some(Blend {
            colour: (Factor::SourceAlpha, kept, Equation::Add),
            alpha: (Factor::One, kept, Equation::Add),
        });
        let mut samplers = bound.call.samplers.clone();
        let drawn = bound.shader.program.uniforms.iter().find(|uniform| uniform.meaning == Meaning::Input(0));
        let bound = drawn.and_then(|uniform| samplers.iter_mut().find(|bound| *bound.name == uniform.glsl_name));
        if let Some((bound, (image, filter))) = bound.zip(self.texture) {
            (bound.image, bound.sampling.filter) = (image, filter.unwrap_or(bound.sampling.filter));
        }
        (triangles, samplers)
    }
}

impl Painter {
    pub(super) fn draw_through(
        &mut self,
        shader: &Rc<LoveShader>,
        mark: &Mark<'_>,
        paint: &Paint,
        clip: &Clip,
        memory: &mut Memory,
    ) -> Result<()> {
        let colour = match paint.source.as_ref().map(|source| source.plain_colour()) {
            Some(None) => {
                let error = Diagnostic::error("a gradient, noise or pattern cannot be drawn through a `shader`");
                return Err(error.hint("give the shape a `color`, and pass a picture to the shader as an extern"));
            }
            Some(Some(colour)) => colour,
            None => paint.colour(),
        };
        let onto = |rect: kurbo::Rect| Affine::new([rect.width(), 0.0, 0.0, rect.height(), rect.x0, rect.y0]);
        let to_scene = self.view.transform().inverse();
        let ((corners, indices), texture, from_texture) = if mark.figure.is_text {
            let near = self.canvas.grown(self.canvas.size().as_dvec2() / 2.0).union(self.sheet.area);
            let coverage = self.cover(mark, paint, near, memory)?;
            let area = coverage.bounds();
            if area.is_empty() {
                return Ok(());
            }
            self.other_bytes += TextureShape::flat(area.size(), Format::Rgba8).bytes() as usize;
            self.check_room()?;
            let placed = to_scene * onto(area.rect());
            let corners = [(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0)].map(|unit| placed * Point::from(unit));
            ((corners.into(), fan(4).collect()), Some((letters(&coverage, area), None)), Some(placed))
        } else {
            let mark = &Mark { transform: to_scene * mark.transform, ..mark.clone() };
            let pen = Pen { pixel: paint.pen.pixel / self.view.scale, ..paint.pen };
            let canvas = Area::around(to_scene.transform_rect_bbox(self.canvas.union(self.sheet.area).rect()));
            let texture = mark
                .picture
                .as_ref()
                .map(|(picture, _)| (as_input(&picture.image, Dialect::Love.rules().conventions), picture.filter));
            (
                triangles(mark, pen, canvas, &mut self.budget, memory)?,
                texture,
                mark.picture.as_ref().map(|(_, place)| mark.transform * onto(*place)),
            )
        };
        let to_texture = from_texture.map_or(Affine::scale(0.0), Affine::inverse);
        // LÖVE's vertices hold bytes.
        let tint = ((colour.clamp(DVec4::ZERO, DVec4::ONE) * 255.0).round() / 255.0).as_vec4().to_array();
        let vertex = |corner: Point| Vertex {
            place: floats(corner),
            local: floats(to_texture * corner),
            tint,
            ..Vertex::default()
        };
        let draw = LoveDraw { shader: Rc::clone(shader), texture, adds: paint.mode.name() == "add" };
        let samples = if paint.antialias && !mark.figure.is_text { SAMPLES } else { 1 };
        self.love_sheet(paint.mode, clip, samples, memory)?.add_love(draw, corners.into_iter().map(vertex), indices);
        Ok(())
    }

    fn love_sheet(&mut self, mode: Mode, clip: &Clip, samples: u32, memory: &mut Memory) -> Result<&mut Sheet> {
        let is_like_a_screen = !self.space.is_linear && self.sheet.area == self.canvas && *clip == self.no_clip();
        if self
            .aside
            .as_ref()
            .is_some_and(|aside| (aside.mode, &aside.clip, aside.sheet.samples) != (mode, clip, samples))
        {
            self.bring_in_aside(memory)?;
        }
        if is_like_a_screen && samples == 1 && matches!(mode.name(), "over" | "add") {
            return Ok(&mut self.sheet);
        }
        let mut sheet = Sheet::new(self.sheet.area, Format::Rgba8);
        sheet.samples = samples;
        Ok(&mut self.aside.get_or_insert(Aside { sheet, mode, clip: clip.clone() }).sheet)
    }

    pub(super) fn bring_in_aside(&mut self, memory: &mut Memory) -> Result<()> {
        let Some(Aside { sheet, mode, clip }) = self.aside.take() else { return Ok(()) };
        self.other_bytes += sheet.bytes();
        let (area, drawn) = (sheet.area, sheet.finish(memory)?);
        let image = if self.space.is_linear {
            drawn.map("unpremultiply", Format::Rgba16F, unpremultiply).decoded()
        } else {
            drawn
        };
        self.lay(image, area, 1.0, mode, &clip);
        Ok(())
    }
}

/// White, with the coverage of `area` as its alpha, top row first.
fn letters(coverage: &Coverage, area: Area) -> Image {
    let width = area.size().x as usize;
    let mut texels = vec![[255, 255, 255, 0]; width * area.size().y as usize];
    for run in coverage.runs() {
        for x in run.start..run.end {
            let column =
                texels[(run.top - area.min.y) as usize * width + (x - area.min.x) as usize..].iter_mut().step_by(width);
            column.zip(coverage.column(run, x)).for_each(|(texel, share)| texel[3] = share);
        }
    }
    Image::bytes("text", TextureShape::flat(area.size(), Format::Rgba8), texels.into_flattened())
}
