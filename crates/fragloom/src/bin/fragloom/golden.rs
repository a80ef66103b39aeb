//! What `render --expect` and `test` share: whether a picture is near enough to its golden one.

use std::path::Path;

use clap::Args;
use fragloom::{Diagnostic, Difference, Encoding, Look, Picture};

use crate::rendering::Rendering;

const USUAL_TOLERANCE: u8 = 1;

#[derive(Args, Clone, Copy)]
pub struct Leeway {
    /// How many steps of 255 a pixel may differ by [default: 1]
    #[arg(long, value_name = "N")]
    tolerance: Option<u8>,
    /// How many pixels may differ by more [default: 0]
    #[arg(long, value_name = "N")]
    allow: Option<u64>,
}

pub struct Mismatch {
    pub error: Diagnostic,
    /// Where they differ, if they are of one size.
    pub shown: Option<Picture>,
}

impl Leeway {
    pub fn or(self, other: Self) -> Self {
        Self { tolerance: self.tolerance.or(other.tolerance), allow: self.allow.or(other.allow) }
    }

    /// `path` is that of the expected picture.
    pub fn mismatch(self, actual: &Picture, expected: &Picture, path: &Path) -> Option<Mismatch> {
        let (name, [size, expected_size]) =
            (path.display(), [actual, expected].map(|it| format!("{}x{}", it.width, it.height)));
        if size != expected_size {
            let error = Diagnostic::error(format!("the picture is {size}, and {name} is {expected_size}"));
            return Some(Mismatch { error: error.hint(format!("add `--size {expected_size}`")), shown: None });
        }
        let difference = Difference::between(actual, expected, self.tolerance.unwrap_or(USUAL_TOLERANCE));
        let Difference { pixels, largest, at: [x, y], picture } =
            difference.filter(|it| it.pixels > self.allow.unwrap_or(0))?;
        let message = format!(
            "the picture differs from {name} in {pixels} of its pixels, most of all at {x},{y}, by {largest} of 255"
        );
        Some(Mismatch { error: Diagnostic::error(message), shown: Some(picture) })
    }
}

/// How a picture is drawn to be compared.
pub fn look_of(rendering: &Rendering) -> Look {
    let take = rendering.take();
    take.look(Encoding { alpha: take.alpha, ..Encoding::default() })
}
