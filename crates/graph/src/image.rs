//! A picture that has been described but not yet drawn.
//!
//! Nodes build images from other images. The planner decides which of them ever become textures.

use std::hash::{Hash, Hasher};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use fragloom_base::{Result, key_of};
use fragloom_plan::{Filter, Format, ImageLabel, Sampling, TextureKind, TextureShape, Wrap};
use glam::UVec2;

use crate::expr::{Access, Expr, Usage};
use crate::mesh::MeshPass;
use crate::shader::ShaderCall;

pub const NEAREST: Sampling = Sampling { filter: Filter::Nearest, wrap: [Wrap::Clamp; 2], border: [0.0; 4] };
pub const CLAMPED: Sampling = Sampling { filter: Filter::Linear, ..NEAREST };
pub const BORDERED: Sampling = Sampling { wrap: [Wrap::Border; 2], ..CLAMPED };

/// A number that nothing else has been given.
pub fn serial() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// Gives a texture's bytes, bottom row first. It is called only if they are not on the device already.
pub type Loader = Rc<dyn Fn() -> Result<Arc<Vec<u8>>>>;

#[derive(Clone)]
pub(crate) enum Recipe {
    /// A colour for each pixel, which can be merged into the images that read it.
    Formula(Expr),
    /// A user's program with its own vertex stage, which needs a pass to itself.
    Program(Rc<ShaderCall>),
    Mesh(Rc<MeshPass>),
    /// A user's program for each face of a cube. With none, every texel of any texture is zero.
    Faces(Rc<[ShaderCall]>),
    Data(Loader),
    /// A texture that an earlier plan drew. The planner leaves it alone while `_pin` lives.
    Held {
        content: u64,
        _pin: Rc<()>,
    },
}

#[derive(Clone)]
pub struct Image(Rc<Inner>);

#[derive(Clone)]
struct Inner {
    label: ImageLabel,
    shape: TextureShape,
    key: u64,
    recipe: Recipe,
    usage: Usage,
    opaque: bool,
    under: Option<Image>,
    encoded: Option<Image>,
    painted: Option<Image>,
    written: Option<Image>,
    playhead: Option<f64>,
    spectrum: Option<Image>,
}

impl Image {
    fn new(
        label: impl Into<ImageLabel>,
        shape: TextureShape,
        content: impl Hash,
        recipe: Recipe,
        usage: Usage,
    ) -> Self {
        let (label, key) = (label.into(), key_of((shape, content)));
        let (opaque, under, encoded, painted, written, playhead, spectrum) = Default::default();
        Self(Rc::new(Inner {
            label,
            shape,
            key,
            recipe,
            usage,
            opaque,
            under,
            encoded,
            painted,
            written,
            playhead,
            spectrum,
        }))
    }

    /// The image whose colour at each pixel is `colour`. `label` names it in plans and messages.
    pub fn formula(label: impl Into<ImageLabel>, size: UVec2, format: Format, colour: Expr) -> Self {
        let usage = Usage::of(&colour, size);
        Self::new(label, TextureShape::flat(size, format), key_of(&colour), Recipe::Formula(colour), usage)
    }

    pub(crate) fn program(size: UVec2, format: Format, call: ShaderCall) -> Self {
        let usage = Usage::of_calls(std::slice::from_ref(&call));
        Self::new("shader", TextureShape::flat(size, format), key_of(&call), Recipe::Program(Rc::new(call)), usage)
    }

    /// What `pass` draws.
    pub fn mesh(label: &'static str, size: UVec2, format: Format, pass: MeshPass) -> Self {
        let usage = Usage::of_samplers(pass.draws.iter().flat_map(|draw| &draw.samplers));
        Self::new(label, TextureShape::flat(size, format), key_of(&pass), Recipe::Mesh(Rc::new(pass)), usage)
    }

    /// A user's program for each face of a cube. With none, every texel of a texture of any kind is zero.
    pub fn faces(label: &'static str, shape: TextureShape, calls: Vec<ShaderCall>) -> Self {
        let (usage, content) = (Usage::of_calls(&calls), key_of(&calls));
        Self::new(label, shape, content, Recipe::Faces(calls.into()), usage)
    }

    /// Has `under`, which is of the same shape, show where a user's shader discards.
    pub fn over(mut self, under: Image) -> Self {
        let inner = Rc::make_mut(&mut self.0);
        inner.key = key_of((inner.key, &under));
        inner.usage.add_read(&under, Access::Texture);
        inner.under = Some(under);
        self
    }

    pub(crate) fn under(&self) -> Option<&Image> {
        self.0.under.as_ref()
    }

    /// Texels as they are stored, bottom row first.
    pub fn bytes(label: &'static str, shape: TextureShape, bytes: Vec<u8>) -> Self {
        let bytes = Arc::new(bytes);
        Self::data(label, shape, key_of(&bytes), Rc::new(move || Ok(Arc::clone(&bytes))))
    }

    /// Pixels from memory. `content` must differ whenever they do.
    pub fn data(label: &'static str, shape: TextureShape, content: impl Hash, load: Loader) -> Self {
        Self::new(label, shape, content, Recipe::Data(load), Usage::default())
    }

    pub(crate) fn held(like: &Image, content: u64, pin: Rc<()>) -> Self {
        let usage = Usage { varies: true, recalls: true, ..Usage::default() };
        Self::new(like.label(), like.shape(), content, Recipe::Held { content, _pin: pin }, usage)
            .opaque_if(like.is_opaque())
    }

    /// A texture of any kind with one texel.
    pub fn texel(kind: TextureKind, colour: [u8; 4]) -> Self {
        let depth = if kind == TextureKind::Cube { 6 } else { 1 };
        let shape = TextureShape { kind, size: UVec2::ONE, depth, format: Format::Rgba8 };
        Self::data("texel", shape, colour, Rc::new(move || Ok(Arc::new(colour.repeat(depth as usize)))))
    }

    /// An image like no other, whose texture the caller will fill once it is drawn.
    pub fn blank(size: UVec2, format: Format) -> Self {
        let serial = serial();
        let unique = glam::DVec4::new((serial >> 24) as f64, (serial & 0xff_ffff) as f64, 0.0, 0.0);
        Self::formula("input", size, format, unique.into())
    }

    pub fn transparent(size: UVec2) -> Self {
        Self::formula("transparent", size, Format::Rgba16F, Expr::Literal("vec4(0.0)".into()))
    }

    /// Gives it another name in plans and messages.
    pub fn labelled(mut self, label: impl Into<ImageLabel>) -> Self {
        Rc::make_mut(&mut self.0).label = label.into();
        self
    }

    /// Promises that alpha is 1 everywhere, which lets conversions be left out.
    pub fn opaque_if(mut self, opaque: bool) -> Self {
        Rc::make_mut(&mut self.0).opaque = opaque;
        self
    }

    /// Says that the content is expected to change on every frame, so that keeping it is of no use.
    pub fn varying_if(mut self, varies: bool) -> Self {
        Rc::make_mut(&mut self.0).usage.varies |= varies;
        self
    }

    /// Records the same picture as encoded sRGB with straight alpha, so that converting back costs nothing.
    pub fn with_encoded(mut self, encoded: Image) -> Self {
        Rc::make_mut(&mut self.0).encoded = Some(encoded);
        self
    }

    /// Records what the user's shader that it shows wrote, before any clamp or conversion.
    pub fn with_written(mut self, written: Image) -> Self {
        Rc::make_mut(&mut self.0).written = Some(written);
        self
    }

    pub fn as_written(&self) -> &Image {
        self.0.written.as_ref().unwrap_or(self)
    }

    /// Says that it shows a video or a sound at this many seconds.
    pub fn playing_at(mut self, playhead: Option<f64>) -> Self {
        Rc::make_mut(&mut self.0).playhead = playhead;
        self
    }

    pub fn playhead(&self) -> Option<f64> {
        self.0.playhead
    }

    /// Says that it shows a sound, whose amplitudes are in `spectrum`.
    pub fn with_spectrum(mut self, spectrum: Image) -> Self {
        Rc::make_mut(&mut self.0).spectrum = Some(spectrum);
        self
    }

    pub fn spectrum(&self) -> Option<&Image> {
        self.0.spectrum.as_ref()
    }

    /// Records the same picture as an sRGB canvas holds it: encoded, with alpha then multiplied in.
    pub fn with_painted(mut self, painted: Image) -> Self {
        Rc::make_mut(&mut self.0).painted = Some(painted);
        self
    }

    pub fn known_painted(&self) -> Option<&Image> {
        self.0.painted.as_ref()
    }

    pub fn label(&self) -> ImageLabel {
        self.0.label.clone()
    }

    pub fn shape(&self) -> TextureShape {
        self.0.shape
    }

    pub fn size(&self) -> UVec2 {
        self.0.shape.size
    }

    pub fn format(&self) -> Format {
        self.0.shape.format
    }

    pub fn key(&self) -> u64 {
        self.0.key
    }

    pub fn is_opaque(&self) -> bool {
        self.0.opaque
    }

    pub fn known_encoded(&self) -> Option<&Image> {
        self.0.encoded.as_ref()
    }

    /// Whether it, or something under it, is a texture from an earlier frame.
    pub fn recalls(&self) -> bool {
        self.0.usage.recalls
    }

    pub(crate) fn recipe(&self) -> &Recipe {
        &self.0.recipe
    }

    pub(crate) fn usage(&self) -> &Usage {
        &self.0.usage
    }

    /// The colour under each pixel of an image of `size`.
    pub fn colour(&self, size: UVec2, sampling: Sampling) -> Expr {
        if size == self.size() { Expr::Pixel(self.clone()) } else { self.sample(Expr::Coord, sampling) }
    }

    /// The colour at a coordinate.
    pub fn sample(&self, at: Expr, sampling: Sampling) -> Expr {
        Expr::Sample { image: self.clone(), at: Box::new(at), sampling, reach: None }
    }

    /// The image as a sampler, for a function that reads it in many places.
    pub fn sampler(&self, sampling: Sampling) -> Expr {
        Expr::Sampler(self.clone(), sampling)
    }

    /// An image of the same size, whose colour is `change` of this one's.
    pub fn map(&self, label: &'static str, format: Format, change: impl FnOnce(Expr) -> Expr) -> Self {
        Self::formula(label, self.size(), format, change(Expr::Pixel(self.clone())))
    }

    /// The same picture as a formula, as nothing else can be drawn a part at a time. A formula is left alone, since a
    /// merged step may round a tie the other way than a texture does.
    pub fn as_formula(&self) -> Self {
        match self.recipe() {
            Recipe::Formula(_) => self.clone(),
            _ => self.map("tile", self.format(), |colour| colour),
        }
    }

    /// The same picture in a texture of `format`.
    pub fn stored_as(&self, format: Format) -> Self {
        if format == self.format() {
            return self.clone();
        }
        self.map("store", format, |colour| colour).opaque_if(self.is_opaque())
    }

    /// The same picture stretched to `size`.
    pub fn resampled(&self, size: UVec2, format: Format, sampling: Sampling) -> Self {
        if size == self.size() {
            return self.clone();
        }
        Self::formula("resample", size, format, self.colour(size, sampling))
    }
}

impl Hash for Image {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

impl Drop for Inner {
    // A long chain of images would otherwise overflow the stack as it is freed.
    fn drop(&mut self) {
        let inputs = (
            std::mem::replace(&mut self.recipe, Recipe::Formula(Expr::Coord)),
            std::mem::take(&mut self.usage),
            self.under.take(),
        );
        fragloom_base::deeper(|| drop(inputs));
    }
}
