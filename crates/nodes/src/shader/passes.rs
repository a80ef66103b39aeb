//! Runs an effect for one frame: binds each of its passes to what it reads, and describes what it draws.

use std::sync::Arc;

use fragloom_base::{Diagnostic, Keyboard, Result, Severity};
use fragloom_dialects::effect::{Discarded, Input, InputSource, Media, MediaKind, Pass, Past, Target};
use fragloom_dialects::{Effect, Facts, Meaning};
use fragloom_graph::{CLAMPED, Expr, Image, affine};
use fragloom_plan::{Filter, Format, Sampling, TextureKind, TextureShape, Wrap};
use glam::{DVec2, UVec3};

use super::media::{self, Loaded};
use super::{FILENAME, as_input, excuse_awaited, limited, uniforms, usual_sampling, warn_of_unset};
use crate::build::{BoundShader, Compiled, Context, Shader, SoundShader};
use crate::sources::media as files;

/// Of a target whose size a formula gives.
const MAX_SIDE: u32 = 65_536;

/// The frame on which a project's targets were last empty.
struct FirstFrame(u64);

/// What a sampler reads, with the size and the time that the shader is told of.
struct Reading {
    image: Image,
    sampling: Sampling,
    size: UVec3,
    time: f64,
}

pub struct EffectRun<'a> {
    effect: &'a Effect,
    children: Vec<Image>,
    /// For each child that is a sound, its amplitudes.
    spectra: Vec<Option<Image>>,
    shapes: Vec<TextureShape>,
    /// The targets that this frame has drawn so far.
    drawn: Vec<Option<Image>>,
    frame: u64,
    stand_ins: Vec<Media>,
}

impl<'a> EffectRun<'a> {
    pub fn new(cx: &mut Context<'_>, effect: &'a Effect, children: &[Image]) -> Result<Self> {
        let conventions = effect.picture().program.conventions;
        let spectra = children.iter().map(|child| child.spectrum().cloned()).collect();
        let children = children.iter().map(|child| as_input(child, conventions)).collect();
        let (drawn, frame) = (vec![None; effect.targets.len()], frame_number(cx, effect));
        let shapes = effect.targets.iter().map(|target| shape_of(cx, effect, target)).collect::<Result<_>>()?;
        Ok(Self { effect, children, spectra, shapes, drawn, frame, stand_ins: Vec::new() })
    }

    /// What the last pass writes. `compiled` has the shaders of the effect's programs.
    pub fn draw(mut self, cx: &mut Context<'_>, compiled: &Compiled) -> Result<Image> {
        let (effect, mut incomplete, mut written) = (self.effect, Vec::new(), None);
        cx.frame.add_passes(effect.passes.len() - 1)?;
        for (index, pass) in effect.passes.iter().enumerate().filter(|(_, pass)| pass.is_needed) {
            let (target, shape) = (&effect.targets[pass.target], self.shapes[pass.target]);
            let mut faces = self.bind(cx, compiled.shader_of(pass), pass, index, shape)?;
            if pass.takes_settings {
                excuse_awaited(&mut faces[0], cx.node.children(), self.children.len());
            }
            incomplete.extend(faces.first().filter(|bound| !bound.unset.is_empty()).cloned());
            let image = written.insert(self.describe(cx, pass, faces, shape));
            let is_limited = target.is_sampled && target.format.is_none();
            let held = if is_limited { limited(cx, image, pass.program.conventions) } else { image.clone() };
            if target.persists {
                cx.keep(&target.name, &held);
            }
            if target.name.is_some() && index + 1 < effect.passes.len() {
                cx.add_part(target.name.clone(), &held);
            }
            self.drawn[pass.target] = Some(held);
        }
        if cx.settings.export.listening && cx.frame.sound.is_none() {
            cx.frame.sound = match self.sound(cx, compiled) {
                Err(error) if cx.settings.export.may_be_mute => {
                    cx.warn("sound", || Diagnostic { severity: Severity::Warning, ..error });
                    None
                }
                sound => sound?,
            };
        }
        if !self.stand_ins.is_empty() {
            media::tell_of_stand_ins(cx, &cx.path(&cx.text(&FILENAME).unwrap_or_default()), &self.stand_ins);
        }
        warn_of_unset(cx, &Vec::from_iter(&incomplete), |_| false);
        Ok(written.expect("the picture is needed"))
    }

    fn sound(&mut self, cx: &mut Context<'_>, compiled: &Compiled) -> Result<Option<SoundShader>> {
        let expansions = &compiled.picture().code.expansions;
        let compile = &self.effect.sound;
        // Holding the function keeps its address from being used again.
        let remembered = cx.memory().remember(Arc::as_ptr(compile).addr(), || {
            let with_shader = |pass: Pass| (Shader::new(&pass.program, expansions, "sound"), pass);
            Ok((compile().map(|pass| pass.map(with_shader)), Arc::clone(compile)))
        })?;
        let Some((shader, pass)) = remembered.0.as_ref().map_err(Clone::clone)? else { return Ok(None) };
        self.frame = 0;
        let shape = TextureShape::flat(SoundShader::SIZE, Format::Rgba32F);
        Ok(self.bind(cx, shader, pass, 0, shape)?.pop().map(SoundShader))
    }

    /// The pass with its values, once for each face of its target. `index` is its place among the passes.
    pub fn bind(
        &mut self,
        cx: &mut Context<'_>,
        shader: &Arc<Shader>,
        pass: &Pass,
        index: usize,
        shape: TextureShape,
    ) -> Result<Vec<BoundShader>> {
        let mut facts = Facts {
            size: shape.size.as_dvec2().to_array(),
            frame: self.frame,
            pass: index as u32,
            passes: self.effect.passes.len() as u32,
            downsample: if shape.size == cx.size { 1 } else { cx.downsample() },
            ..Facts::at(cx.settings.moment)
        };
        let mut textures = Vec::new();
        for (meaning, input) in &pass.inputs {
            let Some(Reading { image, sampling, size, time }) = self.read(cx, pass, meaning, input)? else { continue };
            if let &Meaning::Input(slot) = meaning {
                facts.inputs.resize(facts.inputs.len().max(slot + 1), Default::default());
                facts.inputs[slot] = (size.as_dvec3().to_array(), time);
            }
            textures.push((meaning, image, sampling));
        }
        let face = |cube_face| {
            facts.cube_face = cube_face;
            uniforms::bind(cx, shader, &facts, pass.takes_settings, &textures)
        };
        (0..shape.depth).map(face).collect()
    }

    fn read(&mut self, cx: &mut Context<'_>, pass: &Pass, meaning: &Meaning, input: &Input) -> Result<Option<Reading>> {
        let (mut time, mut has_size) = (0.0, true);
        let image = match &input.source {
            InputSource::Child(index) => Some(self.children[*index].clone()),
            InputSource::Picture(index) => {
                let mut pictures = self.children.iter().zip(&self.spectra).filter(|(_, spectrum)| spectrum.is_none());
                pictures.nth(*index).map(|(picture, _)| picture.clone())
            }
            InputSource::Spectrum => self.spectra.iter().flatten().next().cloned(),
            InputSource::Target(target) => self.latest(cx, *target),
            InputSource::File(path) => Some(as_input(&files::load(cx, path, None, 1.0)?, pass.program.conventions)),
            InputSource::Faces(paths) => Some(media::load_cube(cx, &paths[..])?),
            InputSource::Keyboard => {
                cx.frame.reads_keyboard = true;
                let shape = TextureShape::flat(Keyboard::SIZE.into(), Format::R8);
                Some(Image::bytes("keyboard", shape, cx.settings.moment.keyboard.texels().to_vec()))
            }
            InputSource::Media(media) => {
                let folder = self.effect.project.as_deref().unwrap_or(cx.settings.folder);
                let Loaded { image, time: position, is_stand_in } =
                    media::load(cx, folder, media, !input.is_upside_down)?;
                if is_stand_in && pass.program.uses(meaning) && !self.stand_ins.contains(media) {
                    self.stand_ins.push(media.clone());
                }
                // Shadertoy gives no size for a cubemap from files.
                (time, has_size) = (position, media.kind != MediaKind::Cubemap);
                Some(image)
            }
        };
        let Some(image) = image else { return Ok(None) };
        let depth = if image.shape().kind == TextureKind::Volume { image.shape().depth } else { 1 };
        let size = if has_size { image.size().extend(depth) } else { UVec3::ZERO };
        let sampling = input.sampling.unwrap_or_else(|| usual_sampling(&image, pass.program.conventions));
        Ok(Some(match input.source {
            InputSource::Child(_) | InputSource::Picture(_) => {
                let time = image.playhead().unwrap_or(0.0);
                let image = if input.is_upside_down { image.flipped() } else { image };
                Reading { image, sampling: cx.sampling(sampling), size, time }
            }
            _ => Reading { image, sampling: input.sampling.unwrap_or_else(|| cx.sampling(sampling)), size, time },
        }))
    }

    fn describe(&self, cx: &mut Context<'_>, pass: &Pass, faces: Vec<BoundShader>, shape: TextureShape) -> Image {
        let (target, mut calls) = (&self.effect.targets[pass.target], faces.into_iter().map(|bound| bound.call));
        let image = match shape.kind {
            TextureKind::Flat => calls.next().expect("a pass has a face").image(shape.size, shape.format),
            _ => Image::faces("shader", shape, calls.collect()),
        };
        let image = target.name.iter().cloned().fold(image, Image::labelled);
        let under = match pass.discarded {
            _ if !pass.program.linked.discards => None,
            Discarded::Transparent => None,
            Discarded::Target(target) => Some(self.latest(cx, target)),
            Discarded::Older => {
                let older = (&target.name, "older");
                cx.previous(&target.name).iter().for_each(|previous| cx.keep(older, previous));
                Some(cx.previous(older))
            }
        };
        let image = under.map(|under| anchored(under, shape)).into_iter().fold(image, Image::over);
        // So that the first frame, which has no past to read, is planned as the later ones are.
        let picture_persists = self.effect.targets[self.effect.picture().target].persists;
        image.varying_if(target.persists || target.name.is_none() && picture_persists)
    }

    /// A target's picture: this frame's once it is drawn, and until then the previous frame's.
    fn latest(&self, cx: &Context<'_>, index: usize) -> Option<Image> {
        let (target, shape) = (&self.effect.targets[index], self.shapes[index]);
        self.drawn[index].clone().or_else(|| match (target.past, cx.previous(&target.name)) {
            (Past::AsDrawn, previous) => previous,
            (Past::Stretched, Some(previous)) => Some(previous.resampled(shape.size, shape.format, CLAMPED)),
            (_, previous) => Some(anchored(previous, shape)),
        })
    }
}

fn shape_of(cx: &mut Context<'_>, effect: &Effect, target: &Target) -> Result<TextureShape> {
    let (kind, format) = (target.kind, target.format.unwrap_or(cx.format));
    let depth = if kind == TextureKind::Cube { 6 } else { 1 };
    let size = target.size.size(cx.size.into(), &mut |name| {
        let parameter = effect.uniforms().find(|uniform| uniform.name == name).expect("a formula names a parameter");
        uniforms::first_number(cx, parameter)
    })?;
    if size.iter().any(|side| *side > MAX_SIDE) {
        let (name, [width, height]) = (target.name.as_deref().unwrap_or_default(), size);
        return Err(Diagnostic::error(format!(
            "`{name}` would be {width}x{height}, past the limit of {MAX_SIDE} a side"
        )));
    }
    Ok(TextureShape { kind, size: size.into(), depth, format })
}

/// A project fills its buffers on frame 0, so its frames start with them, even in a node that joins a scene late.
fn frame_number(cx: &mut Context<'_>, effect: &Effect) -> u64 {
    let (now, identity) = (cx.settings.moment.frame, cx.identity);
    if effect.project.is_none() {
        return now;
    }
    let mut persisting = effect.targets.iter().filter(|target| target.persists).peekable();
    if persisting.peek().is_some() && persisting.all(|target| cx.previous(&target.name).is_none()) {
        cx.memory().store_lasting(identity, FirstFrame(now));
    }
    now.saturating_sub(cx.memory().recall::<FirstFrame>(identity).map_or(0, |first| first.0))
}

/// An earlier picture, unscaled at the bottom left of a texture that is otherwise zero.
fn anchored(earlier: Option<Image>, shape: TextureShape) -> Image {
    match earlier {
        Some(earlier) if earlier.shape() == shape => earlier,
        Some(earlier) => {
            let at = affine(Expr::Position, earlier.size().as_dvec2().recip(), DVec2::ZERO);
            let colour = earlier.sample(at, Sampling::new(Filter::Nearest, Wrap::Border));
            Image::formula("resize", shape.size, shape.format, colour)
        }
        None => Image::faces("zero", shape, Vec::new()),
    }
}
