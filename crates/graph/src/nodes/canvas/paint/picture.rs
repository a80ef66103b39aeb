//! The pictures that `!image` and `!pattern` draw.

use fragloom_base::Result;
use fragloom_dialects::{Filter, Sampling};
use kurbo::{Affine, Vec2};

use super::Space;
use crate::context::Context;
use crate::image::{self, Image};
use crate::nodes::canvas::attributes::{FILENAME, IMAGE_ID, NEAREST, TEXTURE_ID};

/// In texels. It settles which is nearest where a pixel's centre falls between two.
const NUDGE: f64 = 1.0 / 256.0;

#[derive(Clone)]
pub struct Picture {
    pub image: Image,
    /// `None` where the node does not say.
    pub filter: Option<Filter>,
}

/// Finds the pictures that nodes name.
pub struct Pictures {
    pub space: Space,
    /// None of them so far can change between frames.
    pub is_still: bool,
}

impl From<Image> for Picture {
    fn from(image: Image) -> Self {
        Self { image, filter: None }
    }
}

impl Picture {
    pub fn sampling(&self) -> Sampling {
        Sampling { filter: self.filter.unwrap_or(Filter::Nearest), ..image::NEAREST }
    }

    /// From its own pixels, counted from the top left, to its texture's coordinates.
    pub fn to_texture(&self) -> Affine {
        let size = self.image.size().as_dvec2();
        let nudge = if self.filter == Some(Filter::Linear) { 0.0 } else { NUDGE };
        Affine::new([1.0 / size.x, 0.0, 0.0, -1.0 / size.y, 0.0, 1.0]).pre_translate(Vec2::new(nudge, -nudge))
    }
}

impl Pictures {
    /// The picture that the node names, in the graph's colour.
    pub fn find(&mut self, cx: &mut Context<'_>) -> Result<Option<Picture>> {
        let filter = cx.given(&NEAREST).map(|[nearest]| if nearest == 0.0 { Filter::Linear } else { Filter::Nearest });
        if let Some(name) = cx.text(&FILENAME) {
            let image = crate::nodes::image::load(cx, &cx.path(&name), None, [false; 2]);
            let image = image.map_err(|error| error.at(cx.location(FILENAME.name)))?;
            return Ok(Some(Picture { image, filter }));
        }
        self.is_still = false;
        let image = cx.text(&IMAGE_ID).or_else(|| cx.text(&TEXTURE_ID)).and_then(|id| cx.reference(&id));
        Ok(image.map(|image| Picture { image, filter }))
    }
}
