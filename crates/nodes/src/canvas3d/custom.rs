//! Users' shaders on models: a group's `vertex` and `fragment`, and Trial's classes.
//!
//! Each is compiled and given its values as a `!shader` with the same attributes would be. The canvas then overrules
//! the uniforms that it knows.

use std::rc::Rc;
use std::sync::Arc;

use fragloom_base::{Diagnostic, Result, Source, key_of};
use fragloom_dialects::Uniform;
use fragloom_glsl::authors_words;
use fragloom_graph::BoundSampler;
use fragloom_lang::{Node, Vector};
use fragloom_plan::{ProgramText, UniformValue};

use super::light::TYPES;
use super::program::{self, VERTEX_STAGE};
use super::shape;
use crate::build::{Attribute, BoundShader, Context, Extra, Kind};
use crate::shader;

pub const VERTEX: Attribute = Attribute { meaning: "A vertex shader for the group's own models", ..shader::VERTEX };
pub const FRAGMENT: Attribute =
    Attribute { meaning: "A fragment shader for the group's own models", ..shader::FRAGMENT };
pub const CLASS: Attribute =
    Attribute::new("class", Kind::Text, "A Trial class that draws a model; on a group, the pass for all that is in it");
pub const SHADER: Attribute =
    Attribute::new("shader", Kind::Text, "The `.lisp` file that has the classes, or a GLSL file that extends one");

const MAX_PROGRAMS: usize = 100_000;
/// The class of a model that has none, in a group that has a pass.
const PLAIN_ENTITY: &str = "vertex-entity";

/// What a group's undeclared attributes mean.
pub fn extra(group: &Node) -> Extra {
    let has_program = [VERTEX, FRAGMENT, CLASS].iter().any(|attribute| group.get(attribute.name).is_some());
    if has_program { Extra::Taken } else { Extra::Unknown }
}

/// Whether the canvas sets a uniform: one that its own shader has, or that Trial's camera gives.
fn is_supplied(uniform: &Uniform) -> bool {
    let name = uniform.name.as_str();
    let text = program::general_fragment_stage(1);
    let declarations = text.lines().filter(|line| line.starts_with("uniform "));
    declarations.flat_map(|line| line.split([' ', ',', ';', '['])).any(|word| word == name)
        || ["nlights", "camera_position", "focal_point", "near_plane", "far_plane", "view_size"].contains(&name)
        || ["model_matrix", "view_matrix", "projection_matrix", "pv_matrix"].contains(&name.trim_start_matches("inv_"))
}

/// What the groups round a model say about its class.
#[derive(Clone, Default)]
pub struct Inherited {
    file: Option<Vector>,
    pass: Option<Vector>,
    /// The values that the group with the pass gives to slots.
    slots: Vec<(String, Vector)>,
}

impl Inherited {
    pub fn changed(self: &Rc<Self>, group: &Context<'_>) -> Rc<Self> {
        let mut inherited = Rc::clone(self);
        if let Some(file) = group.value(&SHADER) {
            Rc::make_mut(&mut inherited).file = Some(file.clone());
        }
        if let Some(pass) = group.value(&CLASS) {
            let is_slot = |name: &str| group.kind.attributes().all(|declared| declared.name != name);
            let given = group.node.attributes().iter().filter(|given| is_slot(given.name()));
            let inherited = Rc::make_mut(&mut inherited);
            inherited.pass = Some(pass.clone());
            inherited.slots = given.map(|given| (given.name().to_owned(), given.value().clone())).collect();
        }
        inherited
    }

    /// Whether a class draws this model.
    pub fn draws(&self, model: &Node) -> bool {
        self.pass.is_some() || model.get(CLASS.name).is_some() || model.get(SHADER.name).is_some()
    }
}

pub struct Custom {
    pub text: Arc<ProgramText>,
    /// Whether it has a vertex stage of its own, which may put a model anywhere.
    pub moves_vertices: bool,
    bound: BoundShader,
}

impl Custom {
    /// `made` counts the canvas's programs, so that each has an identity.
    pub fn of_group(cx: &mut Context<'_>, max_lights: usize, made: &mut usize) -> Result<Option<Self>> {
        if !cx.has(&VERTEX) && !cx.has(&FRAGMENT) {
            return Ok(None);
        }
        let mut node = cx.node.clone().with(CLASS.name, Vector::NULL).with(shader::DIALECT.name, "flitter");
        let built_in = cx.memory().remember((VERTEX.name, max_lights), || {
            let texts = [VERTEX_STAGE.to_owned(), program::general_fragment_stage(max_lights)];
            Ok(texts.map(|text| Vector::from(Source::new("the built-in shader", text).whole())))
        })?;
        for (attribute, text) in [VERTEX, FRAGMENT].iter().zip(&*built_in).filter(|(own, _)| !cx.has(own)) {
            node = node.with(attribute.name, text.clone());
        }
        for (name, number) in TYPES.into_iter().chain([("max_lights", max_lights as f64)]) {
            node = node.with(name, number);
        }
        let moves_vertices = cx.has(&VERTEX);
        Self::compile(cx, &node, None, made).map(|custom| Some(Self { moves_vertices, ..custom }))
    }

    /// A model's children are the class's inputs.
    pub fn of_entity(cx: &mut Context<'_>, inherited: &Inherited, made: &mut usize) -> Result<Self> {
        let own_file = cx.value(&SHADER);
        let class = cx.value(&CLASS).cloned().or_else(|| own_file.is_none().then(|| PLAIN_ENTITY.into()));
        let unset = inherited.slots.iter().filter(|(name, _)| cx.node.get(name).is_none());
        let node = unset
            .fold(cx.node.clone(), |node, (name, value)| node.with(name, value.clone()))
            .with(shader::FILENAME.name, own_file.or(inherited.file.as_ref()).cloned().unwrap_or_default())
            .with(shader::SHADER.name, Vector::NULL)
            .with(shader::DIALECT.name, "trial")
            .with(shader::CLASS.name, class.unwrap_or_default())
            .with(shader::PASS_CLASS.name, inherited.pass.clone().unwrap_or_default());
        let inputs = if shape::has_parts(cx.node.kind()) { &[] } else { cx.node.children() };
        Self::compile(cx, &node, Some(inputs), made)
    }

    /// A class has `inputs`, and a group's own shader has none.
    fn compile(cx: &mut Context<'_>, node: &Node, inputs: Option<&[Node]>, made: &mut usize) -> Result<Self> {
        *made += 1;
        if *made > MAX_PROGRAMS {
            let message =
                format!("this canvas has more than the limit of {MAX_PROGRAMS} models and groups with shaders");
            return Err(Diagnostic::error(message));
        }
        // Beside a pass, a group's attributes may be meant for any model in it.
        let written =
            Some((cx.node, cx.kind)).filter(|(node, kind)| kind.name == "model" || node.get(CLASS.name).is_none());
        let cx = &mut cx.as_node(node, &shader::NODE);
        cx.identity = key_of((cx.identity, *made));
        let (is_class, inputs) = (inputs.is_some(), inputs.unwrap_or_default());
        let pictures = cx.build_nodes(inputs);
        let compiled = shader::for_models(cx, pictures.len(), is_class)?;
        let mut bound = shader::bind(cx, &compiled, &pictures)?;
        shader::excuse_awaited(&mut bound, inputs, pictures.len());
        written.into_iter().for_each(|(node, kind)| shader::warn_of_unread(cx, node, kind, &compiled));
        shader::warn_of_unset(cx, &[&bound], is_supplied);
        cx.add_shaded(&compiled, is_supplied);
        let text = cx.memory().remember(bound.shader.code.id, || Ok(bound.shader.code.whole()))?;
        Ok(Self { text: Arc::clone(&text), moves_vertices: true, bound })
    }

    /// Its uniforms, with the numbers of those in `known` that have the same names.
    pub fn uniforms(&self, known: &[&[UniformValue]]) -> Vec<UniformValue> {
        let overruled = |own: &UniformValue| {
            let name = authors_words(&own.name);
            let known = known.iter().copied().flatten().find(|known| *known.name == *name);
            let numbers = known.unwrap_or(own).numbers.iter().copied().chain(std::iter::repeat(0.0));
            UniformValue { name: Arc::clone(&own.name), ty: own.ty, numbers: numbers.take(own.numbers.len()).collect() }
        };
        self.bound.call.values.iter().map(overruled).collect()
    }

    pub fn samplers(&self, known: &[BoundSampler]) -> Vec<BoundSampler> {
        let overruled = |own: &BoundSampler| {
            let known = known.iter().find(|known| *known.name == *authors_words(&own.name));
            let known = known.filter(|known| known.image.shape().kind == own.image.shape().kind);
            BoundSampler { name: Arc::clone(&own.name), ..known.unwrap_or(own).clone() }
        };
        self.bound.call.samplers.iter().map(overruled).collect()
    }
}
