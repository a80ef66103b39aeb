//! A shader that no longer has a dialect. It can be printed as a program of its own, or as a function for merging.

mod embed;
mod own_pixel;
mod showing;

pub use embed::Embedded;
pub use own_pixel::OwnPixel;

use crate::ast::{Name, Unit};
use crate::{Printed, generated_items, print_stage};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Stage {
    Vertex,
    TessControl,
    TessEvaluation,
    Geometry,
    Fragment,
    Compute,
}

/// Stages whose `main` has become `void fl_run()`, which also sets their global variables.
#[derive(Clone, Debug, Default)]
pub struct Linked {
    pub version: u32,
    /// The stages before the fragment stage; none, where the default vertex stage serves.
    pub earlier: Vec<(Stage, Unit)>,
    /// Its outputs have become plain variables.
    pub fragment: Unit,
    /// The inputs that the default vertex stage fills.
    pub coordinates: Vec<Name>,
    /// A `vec4` expression for the fragment stage's result.
    pub colour: String,
    pub discards: bool,
    /// Whether [`Self::embed`] can make a function of it.
    pub embeddable: bool,
}

impl Linked {
    /// Complete shaders, in the pipeline's order. The vertex stage takes `in vec2 position`, the corners of a strip
    /// that covers the target, and the fragment stage has one output.
    pub fn stages(&self) -> Vec<(Stage, Printed)> {
        let print =
            |(stage, unit): (Stage, Unit)| (stage, print_stage(self.version, &unit.header.extensions, &unit.items));
        self.whole_stages().into_iter().map(print).collect()
    }

    fn whole_stages(&self) -> Vec<(Stage, Unit)> {
        let with_main = |unit: &Unit, main: &str| {
            let mut unit = unit.clone();
            unit.items.extend(generated_items(main));
            unit
        };
        let main = |stage| if stage == Stage::TessControl { "" } else { "void main() { fl_run(); }" };
        let mut stages: Vec<_> =
            self.earlier.iter().map(|(stage, unit)| (*stage, with_main(unit, main(*stage)))).collect();
        if let [(Stage::Compute, _)] = stages[..] {
            return stages;
        }
        if stages.is_empty() {
            let outputs: String = self.coordinates.iter().map(|name| format!("out vec2 {name};")).collect();
            let setting: String = self.coordinates.iter().map(|name| format!("{name} = position * .5 + .5;")).collect();
            let vertex = format!(
                "in vec2 position; {outputs} void main() {{ {setting} gl_Position = vec4(position, 0., 1.); }}"
            );
            stages.push((Stage::Vertex, with_main(&Unit::default(), &vertex)));
        }
        let main = format!("out vec4 fl_colour; void main() {{ fl_run(); fl_colour = {}; }}", self.colour);
        stages.push((Stage::Fragment, with_main(&self.fragment, &main)));
        stages
    }
}
