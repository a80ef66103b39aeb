//! A shader or a scene as a function from pictures in memory to a picture.

use std::path::{Path, PathBuf};

use fragloom_base::Result;
use fragloom_nodes::Texels;

use crate::inputs::{INPUT, Shape};
use crate::{Document, Encoding, Engine, Look, Options, Pace, Picture, Session, Vector, Wanted};

/// Each [`Self::apply`] draws the next frame, so time moves on and feedback carries over.
///
/// ```
/// use fragloom::{Encoding, Engine, Files, Filter, Options, Picture, Pixels, Texels};
///
/// let shader = "void mainImage(out vec4 o, vec2 p) { o = 1.0 - texture(iChannel0, p / iResolution.xy); }";
/// let options = Options { files: Files::default().with_file("invert.glsl", shader), ..Options::default() };
/// let mut filter = Filter::open(Engine::new(&Default::default())?, "invert.glsl".as_ref(), options, None)?;
///
/// let red = Picture { width: 1, height: 1, pixels: Pixels::U8(vec![255, 0, 0, 255]) };
/// let inverted = filter.apply(vec![Texels::from(&red)], Encoding::default())?;
/// assert_eq!(inverted.to_u8(), [0, 255, 255, 255]);
/// # Ok::<(), fragloom::Diagnostic>(())
/// ```
pub struct Filter {
    pub session: Session,
    path: PathBuf,
    options: Options,
    /// What its document was opened for. None if that is out of date.
    shape: Option<Shape>,
}

impl Filter {
    /// Its rate is `fps`, else the scene's, else 60. The inputs of `options` come after those of each frame.
    pub fn open(engine: Engine, path: &Path, options: Options, fps: Option<f64>) -> Result<Self> {
        let document = open_over(path, &options, Shape { in_memory: 1, ..Shape::USUAL })?;
        let (clock, path) = (document.clock(fps), path.to_owned());
        Ok(Self { session: Session::new(engine, document, clock, Pace::Stepped), path, options, shape: None })
    }

    /// As one of [`Options::defines`], from the next frame on.
    pub fn define(&mut self, name: &str, value: Vector) {
        self.options.defines.retain(|(own, _)| own != name);
        self.options.defines.push((name.to_owned(), value));
        if !self.session.document.redefine(&self.options) {
            self.shape = None;
        }
    }

    /// Gives a picture to a lone shader's sampler of this name, or to a scene's nodes that read this `id`.
    pub fn bind(&mut self, name: &str, picture: Texels) {
        self.session.engine.builder.inputs.insert(name.to_owned(), picture.into_image());
        if !Document::is_scene(&self.path) {
            self.define(name, name.into());
        }
    }

    /// The `inputs` are as those of `-i`, and the first gives the size.
    pub fn apply(&mut self, inputs: Vec<Texels>, encoding: Encoding) -> Result<Picture> {
        let in_memory = inputs.len();
        let shape = inputs.first().map_or(Shape::USUAL, |first| Shape { size: first.size, moves: false, in_memory });
        if self.shape != Some(shape) || self.options.alpha != encoding.alpha {
            (self.shape, self.options.alpha) = (None, encoding.alpha);
            let document = open_over(&self.path, &self.options, shape)?;
            document.refuse_unread_defines()?;
            self.session.document = document;
            self.shape = Some(shape);
        }
        let engine = &mut self.session.engine;
        engine.export.deep = encoding.depth != crate::Depth::U8;
        engine
            .builder
            .inputs
            .extend(inputs.into_iter().enumerate().map(|(index, it)| (name_of(index), it.into_image())));
        let mut output = self.session.step(&Wanted::picture(Look::Encoded(encoding)))?;
        self.session.engine.prefetch(&mut output)?;
        self.session.engine.receive(output)
    }
}

fn open_over(path: &Path, options: &Options, shape: Shape) -> Result<Document> {
    let inputs = (0..shape.in_memory).map(name_of).map(PathBuf::from).chain(options.inputs.clone()).collect();
    Document::open_over(path, &Options { inputs, ..options.clone() }, (shape.in_memory > 0).then_some(shape))
}

fn name_of(index: usize) -> String {
    if index == 0 { INPUT.to_owned() } else { format!("{INPUT}{index}") }
}
