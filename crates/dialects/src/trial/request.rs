//! Finds the class that a file stands for.

use fragloom_base::{Diagnostic, Files, Location, Result};
use fragloom_glsl::Stage;
use rustc_hash::FxHashSet;

use super::{Class, Classes, Effective, Instance, Merger, Setting};
use crate::Request;

/// What a shader can be composed with.
#[derive(Clone, Copy, Default)]
pub struct Composition<'a> {
    /// Classes, pools and assets from outside the file.
    pub classes: Option<&'a Classes>,
    /// One of a `.lisp` file's classes, or the class that a GLSL file extends.
    pub class: Option<&'a str>,
    /// The pass that draws it.
    pub pass: Option<&'a str>,
    /// Gives values to slots by name. Only those that the GLSL depends on, or that Lisp would compute, are asked for.
    pub settings: Option<&'a Settings<'a>>,
}

pub type Settings<'a> = dyn Fn(&str) -> Option<Setting> + 'a;

/// No symbol of Lisp can be this.
const LONE_FILE: &str = "";

pub fn is_lisp(text: &Location) -> bool {
    crate::detect::has_extension(text, "lisp")
}

/// The effective shaders of a `.lisp` file's class, or of a GLSL file, which is a class of its own.
pub fn compose(request: &Request) -> Result<Effective> {
    let Composition { classes, class, pass, settings } = request.composition;
    let mut classes = classes.cloned().unwrap_or_default();
    let name = if is_lisp(&request.fragment) {
        classes.read_with_system(&request.fragment, request.files)?;
        class.map_or_else(|| only_class(&classes, &request.fragment), |class| Ok(class.to_owned()))?
    } else {
        let superclass = class.map_or_else(|| implied_superclass(&classes, request), |class| Ok(Some(class)))?;
        let superclasses = superclass.into_iter().map(Into::into).collect();
        let lone = Class::new(LONE_FILE.into(), superclasses, None).shader_file(request.fragment.clone());
        classes.define(request.vertex.iter().fold(lone, |lone, vertex| lone.shader(Stage::Vertex, vertex.clone())));
        LONE_FILE.to_owned()
    };
    let instance = |name: &str| settings.map_or(Ok(Instance::of(name)), |settings| classes.instance(name, settings));
    let effective = classes.compose(&instance(&name)?, pass.map(instance).transpose()?.as_ref(), request.files)?;
    Ok(Effective { is_lone: name == LONE_FILE && class.is_none(), ..effective })
}

/// Trial's post-processing effects define only `post_process`.
fn implied_superclass(classes: &Classes, request: &Request) -> Result<Option<&'static str>> {
    let merger = Merger::new(classes, request.files, &[])?;
    let tokens = merger.preprocess(std::slice::from_ref(&request.fragment), Some(Stage::Fragment))?;
    let outline = tokens.outline();
    Ok((outline.defines("post_process") && !outline.defines("main")).then_some("simple-post-effect-pass"))
}

/// The classes of a `.lisp` file that none of its others extends. There is at least one.
pub fn most_specific_classes(file: &Location, given: &Classes, files: &Files) -> Result<Vec<String>> {
    let mut classes = given.clone();
    classes.read_with_system(file, files)?;
    leaves(&classes, file)
}

fn leaves(classes: &Classes, file: &Location) -> Result<Vec<String>> {
    let own = classes.defined_in(file);
    let extended: FxHashSet<&str> = own.iter().flat_map(|class| &class.superclasses).map(|name| &*name.text).collect();
    let mut names = own.iter().map(|class| class.name.text.clone());
    let mut leaves = Vec::from_iter(names.clone().filter(|name| !extended.contains(&**name)));
    // In a cycle every class is extended, and any of them shows the fault.
    leaves.extend(names.next().filter(|_| leaves.is_empty()));
    if leaves.is_empty() {
        let error = Diagnostic::error(format!("{} defines no shader class", file.source.name));
        return Err(error.hint("`define-shader-entity` and `define-shader-pass` define one"));
    }
    Ok(leaves)
}

fn only_class(classes: &Classes, file: &Location) -> Result<String> {
    <[String; 1]>::try_from(leaves(classes, file)?).map(|[only]| only).map_err(|_| {
        Diagnostic::error(format!(
            "{} defines several classes: {}",
            file.source.name,
            Vec::from_iter(classes.defined_in(file).iter().map(|class| &*class.name.text)).join(", ")
        ))
        .hint("pick one with `--class NAME`, or in a scene with `class=`")
    })
}
