//! Shader classes, as in Trial.
//!
//! A `shader` node draws the class that its `class` attribute names, from [`Options::classes`].
//!
//! ```
//! use fragloom::trial::{Class, Slot, Stage};
//! use fragloom::{Document, Encoding, Engine, EngineOptions, Node, Options, Pixels};
//!
//! let mut options = Options::default();
//! let red = Class::entity("red", &[]).shader(Stage::Fragment, "void main() { color = vec4(1, 0, 0, 1); }");
//! let pulsing = Class::entity("pulsing", &["red"])
//!     .shader(Stage::Fragment, "uniform float green, blue; void main@after() { color.gb = vec2(green, blue); }")
//!     .slot(Slot::uniform("green").initially(1.0))
//!     .update_uniforms(|uniforms| uniforms.set("blue", uniforms.facts().time.fract()));
//! options.classes.define(red).define(pulsing);
//!
//! let window = Node::new("window").with("size", [1.0, 1.0]).with_child(Node::new("shader").with("class", "pulsing"));
//! let mut document = Document::from_nodes(vec![window], &options);
//! let moment = document.clock(Some(5.0)).at(1);
//! let picture = Engine::new(&EngineOptions::default())?.picture(&mut document, &moment, Encoding::default())?;
//! assert!(matches!(picture.pixels, Pixels::U8(pixel) if pixel == [255, 255, 51, 255]));
//! # Ok::<(), fragloom::Diagnostic>(())
//! ```

use std::path::Path;

use fragloom_base::Result;
use fragloom_dialects::trial::{Composition, compose, is_lisp, most_specific_classes};
use fragloom_dialects::{Dialect, Request};
use fragloom_nodes::shader::slot_setting;
use fragloom_template::Template;

use crate::Options;
pub use fragloom_dialects::Facts;
pub use fragloom_dialects::trial::{
    Class, Classes, Code, Dispatch, Effective, Instance, Kernel, Slot, Uniforms, Value,
};
pub use fragloom_plan::Stage;

/// The extensions of scenes and projects, which are not GLSL.
const OTHER_FILES: [&str; 3] = ["fl", "json", "toml"];

/// The effective shaders of a file: of the class that `options` pick, or else of each class of a `.lisp` file that no
/// other extends, or else of a Trial shader itself. There are none for any other file, or for a template.
pub fn effective_shaders(path: &Path, options: &Options) -> Result<Vec<Effective>> {
    let is_other = path.extension().is_some_and(|own| OTHER_FILES.iter().any(|other| own.eq_ignore_ascii_case(other)));
    let Some(Ok(source)) = (!is_other).then(|| options.files.entry(path)) else { return Ok(Vec::new()) };
    let (classes, text) = (options.loaded_classes()?, source.whole());
    let settings =
        |name: &str| options.defines.iter().rfind(|(own, _)| own == name).map(|(_, value)| slot_setting(value));
    let (class, pass) = (options.class.as_deref(), options.pass.as_deref());
    let composition = Composition { classes: Some(&classes), class, pass, settings: Some(&settings) };
    let request = Request { dialect: options.dialect, composition, ..Request::new(text.clone(), &options.files) };
    let is_template =
        !is_lisp(&text) && !Template::parse(&text, &options.files).is_ok_and(|template| template.is_plain());
    if is_template || request.dialect().ok() != Some(Dialect::Trial) {
        return Ok(Vec::new());
    }
    if class.is_some() || !is_lisp(&text) {
        return Ok(vec![compose(&request)?]);
    }
    let of_class = |class: &String| {
        compose(&Request { composition: Composition { class: Some(class), ..composition }, ..request.clone() })
    };
    most_specific_classes(&text, &classes, &options.files)?.iter().map(of_class).collect()
}
