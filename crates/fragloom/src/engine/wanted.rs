//! What is wanted of a frame, and what comes of it.

use fragloom_base::{Diagnostic, Result};
use fragloom_graph::{Drawn, Encoding, Image};
use fragloom_lang::Node;
use fragloom_nodes::Variable;
use fragloom_plan::Format;

use super::readback::Arriving;

/// What is drawn of a frame. Whatever later frames depend on, such as feedback, is drawn as well.
#[derive(Clone, Debug, Default)]
pub struct Wanted {
    /// Every `!window`, for [`Output::surfaces`].
    pub windows: bool,
    /// Write what each `!record` asks for.
    pub records: bool,
    /// A picture of the `subject`, for [`crate::Engine::receive`].
    pub picture: Option<Look>,
    pub subject: Subject,
    pub extent: Extent,
}

/// What a picture is of.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Subject {
    /// The first `!window`, or failing that, the first `!offscreen`.
    #[default]
    Picture,
    /// An index of [`crate::inside::Frame::parts`].
    Part(usize),
    Variable(Variable),
}

/// How a subject becomes pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Look {
    Encoded(Encoding),
    /// 8 bits, with fine noise to hide the bands.
    Dithered {
        alpha: bool,
    },
    /// Floats: what a shader wrote, with no clamp or conversion, or else linear light with premultiplied alpha.
    AsWritten,
    /// 8 bits, and of a size that an editor can show. With `marks` it is grey, with blue below 0, orange above 1 and
    /// magenta for NaN.
    Preview {
        marks: bool,
        alpha: bool,
    },
}

/// How much of what is wanted is really drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Extent {
    /// What no texture holds already.
    #[default]
    Changes,
    /// The last pass of each window too, though it has not changed.
    Afresh,
    /// None of it, and `debug()` prints nothing. The frame is planned as if it were drawn, so that its feedback has
    /// the very same bytes.
    Unseen,
}

/// What has been drawn of a frame.
#[derive(Default)]
pub struct Output {
    pub surfaces: Vec<Surface>,
    pub(super) picture: Option<Arriving>,
}

/// A `!window`, drawn.
pub struct Surface {
    pub node: Node,
    pub(crate) drawn: Drawn,
}

impl Wanted {
    /// Windows and recordings, as `fragloom run` draws them.
    pub fn show(extent: Extent) -> Self {
        Self { windows: true, records: true, extent, ..Self::default() }
    }

    pub fn picture(look: Look) -> Self {
        Self { picture: Some(look), ..Self::default() }
    }

    pub(crate) fn unseen(self) -> Self {
        Self { records: false, extent: Extent::Unseen, ..self }
    }
}

impl Look {
    /// The longest side of a [`Look::Preview`].
    pub const MAX_PREVIEW_SIDE: u32 = 4096;

    /// `is_data` says that the image holds plain numbers rather than the graph's colour.
    pub(super) fn apply(self, image: &Image, is_data: bool) -> Result<Image> {
        let ([width, height], limit) = (image.size().to_array(), Self::MAX_PREVIEW_SIDE);
        Ok(match self {
            Self::Preview { .. } if width.max(height) > limit => {
                let message =
                    format!("the picture is {width}x{height}, and a preview's limit is {limit} pixels a side");
                return Err(Diagnostic::error(message).hint("choose a smaller size"));
            }
            Self::Preview { marks: true, .. } => image.as_written().marked(),
            Self::AsWritten => image.as_written().stored_as(Format::Rgba32F),
            _ if is_data => image.as_numbers(),
            Self::Preview { alpha, .. } => image.finished(Encoding { alpha, ..Encoding::default() }),
            Self::Encoded(encoding) => image.finished(encoding),
            Self::Dithered { alpha } => image.dithered(alpha),
        })
    }
}

impl Surface {
    /// In pixels.
    pub fn size(&self) -> [u32; 2] {
        self.drawn.shape.size.into()
    }

    /// Equal for equal pixels.
    pub(crate) fn content(&self) -> u64 {
        self.drawn.image.key()
    }
}
