//! Trial's dialect: shaders that are composed from the fragments of classes.
//!
//! ```
//! use fragloom_base::Files;
//! use fragloom_glsl::Stage;
//! use fragloom_dialects::trial::{Class, Classes, Instance, Slot};
//!
//! let dim = "uniform float gain; void main@after() { color.rgb *= gain; }";
//! let mut classes = Classes::default();
//! classes.define(Class::entity("dimmed", &[]).shader(Stage::Fragment, dim).slot(Slot::uniform("gain").initially(0.5)));
//! let program = classes.compose(&Instance::of("dimmed"), None, &Files::default())?.full_screen(0)?;
//! assert_eq!(program.uniforms[0].name, "gain");
//! # Ok::<(), fragloom_base::Diagnostic>(())
//! ```

mod blocks;
mod class;
mod classes;
mod effective;
mod forms;
mod instance;
mod kernel;
mod lisp;
mod literal;
mod merge;
mod precedence;
mod request;
mod system;
mod uniforms;
mod value;

pub use class::{Class, Code, Slot};
pub use classes::Classes;
pub use effective::Effective;
pub use instance::{Instance, Setting};
pub use kernel::{Dispatch, Kernel};
pub use request::{Composition, compose, is_lisp, most_specific_classes};
pub use uniforms::{Uniforms, Updates};
pub use value::Value;

pub(crate) use merge::Merger;

use fragloom_base::Result;
use fragloom_glsl::{Options, Stage};
use rustc_hash::FxHashSet;

use crate::detect::{Clues, strongest};
use crate::effect::Discarded;
use crate::link::check_stage;
use crate::{Conventions, Dialect, Effect, Request, Rules};

pub(crate) const RULES: Rules = Rules {
    name: "trial",
    title: "Trial",
    files: &[(".glsl", &[]), (".lisp", &["(define-shader-"])],
    host_language: Some("lisp"),
    confidence,
    compile: effect,
    rewrite_checked: |_| Ok(()),
    open_project: |_, _, _, _| None,
    conventions: Conventions { converts_values: false, ignores_unknown_uniforms: true, ..Conventions::PLAIN },
    starter: ("glsl", include_str!("starter.glsl")),
    words: &[
        ("previous_pass", "uniform sampler2D: the first input"),
        ("uv", "in vec2: from 0 at the bottom left to 1 at the top right"),
    ],
    spellings: &[],
    input_name: |index| if index == 0 { "previous_pass".to_owned() } else { format!("input {index}") },
};

fn confidence(clues: &Clues) -> u8 {
    let Clues { outline, has_main, has_lisp_include, .. } = clues;
    let mut signatures = FxHashSet::default();
    let repeats_a_function = !outline.functions.iter().all(|signature| signatures.insert(signature));
    let calls_methods = clues.mentions(&["call_next_method", "maybe_call_next_method", "next_method_p"]);
    strongest([
        (85, outline.has_sections),
        (60, *has_main && outline.declares(&["uniform", "previous_pass"])),
        // Every dialect can be composed, so these signs decide only where nothing else does.
        (20, *has_lisp_include || outline.has_method_qualifiers || calls_methods),
        (20, *has_main && (repeats_a_function || outline.declares(&["in", "vec2", "uv"]))),
        (20, !has_main && outline.defines("post_process")),
    ])
}

fn effect(request: &Request, _: Options) -> Result<Effect> {
    let (class, inputs) = (compose(request)?, request.inputs.len());
    // A class is linked apart from any request.
    if request.inspect.is_some() {
        for (stage, mut unit) in class.modernised(|_| true)? {
            check_stage(&mut unit, stage, false, Dialect::Trial, request.inspect);
        }
    }
    let program =
        if request.on_shapes { class.for_meshes(inputs)?.in_linear_light() } else { class.full_screen(inputs)? };
    Ok(Effect::single(program, inputs, Discarded::Transparent))
}

/// Each stage, with Lisp's name for it.
const STAGES: [(Stage, &str); 6] = [
    (Stage::Vertex, ":vertex-shader"),
    (Stage::TessControl, ":tess-control-shader"),
    (Stage::TessEvaluation, ":tess-evaluation-shader"),
    (Stage::Geometry, ":geometry-shader"),
    (Stage::Fragment, ":fragment-shader"),
    (Stage::Compute, ":compute-shader"),
];

/// Lisp's name for a stage, such as `:fragment-shader`.
fn stage_keyword(stage: Stage) -> &'static str {
    STAGES[stage as usize].1
}
