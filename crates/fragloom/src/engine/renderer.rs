//! A planner and the device that carries out its plans.

use fragloom_base::Result;
use fragloom_gl::{Context, Gpu};
use fragloom_graph::plan::Step;
use fragloom_graph::{Drawn, Planner, Request};
use fragloom_media::Picture;

use super::EngineOptions;
use super::manner::{Manner, only};

/// A picture of this shape, from an expression that can give samples of whichever type its format has.
macro_rules! picture_of {
    ($shape:expr, $samples:expr) => {{
        use fragloom_graph::plan::Format;
        use fragloom_media::{Picture, Pixels};
        let shape = $shape;
        let pixels = match shape.format {
            Format::Rgba32F => $samples.map(Pixels::F32),
            Format::Rgba16 => $samples.map(Pixels::U16),
            _ => $samples.map(Pixels::U8),
        };
        pixels.map(|pixels| Picture { width: shape.size.x, height: shape.size.y, pixels })
    }};
}
pub(super) use picture_of;

pub struct Renderer {
    pub planner: Planner,
    pub gpu: Gpu,
    pub manner: Manner,
    context: Box<dyn Context>,
}

impl Renderer {
    pub fn new(context: Box<dyn Context>, mut gpu: Gpu, options: &EngineOptions) -> Self {
        gpu.compute = options.compute;
        Self { planner: Planner::new(gpu.capabilities(), !options.plain), gpu, manner: Manner::Direct, context }
    }

    /// The device, with its context current: a thread can have several engines.
    pub fn current(&mut self) -> Result<&mut Gpu> {
        self.context.make_current().map(|()| &mut self.gpu)
    }

    /// A shader that does not compile leaves every texture as it was.
    pub fn draw(&mut self, requests: &[Request]) -> Result<Vec<Drawn>> {
        self.current()?;
        let (plan, drawn) = self.planner.plan(requests)?;
        if let Err(error) = self.manner.prepare(&mut self.gpu, &plan) {
            self.planner.undo();
            // The planner has forgotten these for good.
            return self.gpu.execute(&only(&plan, |step| matches!(step, Step::Forget(_)))).and(Err(error));
        }
        self.manner.execute(&mut self.gpu, &plan).map(|()| drawn)
    }

    /// Reads an image that was finished with an [`fragloom_graph::Encoding`].
    pub fn read(&mut self, drawn: &Drawn) -> Result<Picture> {
        let gpu = self.current()?;
        picture_of!(drawn.shape, gpu.read(drawn.texture))
    }

    pub fn finish(&mut self) -> Result<()> {
        self.current()?.finish()
    }
}

impl Drop for Renderer {
    fn drop(&mut self) {
        if let Ok(gpu) = self.current() {
            gpu.release();
        }
    }
}
