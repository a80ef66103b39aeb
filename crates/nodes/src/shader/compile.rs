//! From a node's text to its effect: templates, then the dialect. Neither runs again until its input changes.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use fragloom_base::{Diagnostic, Expansion, Location, Result, Source};
use fragloom_dialects::trial::{Composition, is_lisp};
use fragloom_dialects::{Effect, Request};
use fragloom_glsl::ast::Unit;
use fragloom_lang::{Item, Vector};
use fragloom_plan::TextureKind;
use fragloom_template::{Template, Value, VectorItem};

use super::includes;
use super::slots::{self, Asked};
use super::{CLASS, DIALECT, FILENAME, FRAGMENT, PASS_CLASS, PASSES, SHADER, VERTEX, class, names_file};
use crate::build::common::{COMPOSITE, DOWNSAMPLE};
use crate::build::{Attribute, Compiled, Context, Tree};

/// The attributes that say which shader a node runs.
const CHOOSERS: [&Attribute; 7] = [&CLASS, &PASS_CLASS, &FRAGMENT, &VERTEX, &FILENAME, &DIALECT, &SHADER];

/// A node's effect, with everything that went into it.
struct Chosen {
    choosers: ([Option<Vector>; 7], usize, bool),
    /// The names that its templates read.
    read: Vec<(String, Option<Value>)>,
    built: Rc<Built>,
}

/// What the dialect made of a text. Nodes with the same text and constants share it.
struct Built {
    compiled: Arc<Compiled>,
    asked: Asked,
}

impl Built {
    fn suits(&self, cx: &Context<'_>) -> bool {
        slots::still_hold(&self.asked, &self.compiled.picture().program, cx)
    }
}

/// With `on_mesh`, a Trial class keeps its own vertex inputs.
pub fn effect(cx: &mut Context<'_>, inputs: usize, on_mesh: bool) -> Result<Arc<Compiled>> {
    let identity = (cx.identity, cx.settings.classes);
    let choosers = (CHOOSERS.map(|attribute| cx.value(attribute).cloned()), inputs, on_mesh);
    let is_current = |chosen: &Chosen, cx: &Context<'_>| {
        chosen.choosers == choosers
            && chosen.built.suits(cx)
            && chosen.read.iter().all(|(name, value)| template_value(cx, inputs, name) == *value)
    };
    if let Some(chosen) = cx.memory().recall::<Chosen>(identity).filter(|chosen| is_current(chosen, cx)) {
        return Ok(Arc::clone(&chosen.built.compiled));
    }
    let mut read = Vec::new();
    let project = if on_mesh { None } else { open_project(cx, inputs) };
    let built = project.unwrap_or_else(|| compile(cx, inputs, on_mesh, &mut read))?;
    let compiled = Arc::clone(&built.compiled);
    for shader in &compiled.shaders {
        let explain = |fault| shader.code.expansions.iter().fold(fault, |fault, expansion| expansion.explain(fault));
        shader.program.warnings.iter().for_each(|warning| cx.warn(warning, || explain(warning.clone())));
    }
    cx.memory().store(identity, Chosen { choosers, read, built });
    Ok(compiled)
}

fn open_project(cx: &mut Context<'_>, inputs: usize) -> Option<Result<Rc<Built>>> {
    let (path, choice) = (cx.path(&cx.text(&FILENAME).filter(|_| names_file(cx))?), cx.text(&SHADER));
    let key = (&path, &choice, inputs);
    cx.memory().recall(key).map(Ok).or_else(|| {
        let effect = Effect::open_project(cx.settings.files, &path, choice.as_deref(), inputs)?;
        let built = effect.map(|effect| Built { compiled: Compiled::new(effect, &[], ()), asked: Asked::new() });
        Some(built.map(|built| cx.memory().store(key, built)))
    })
}

/// Whether the templates of the node's shader, which has been compiled, use a name.
pub fn template_reads(cx: &mut Context<'_>, name: &str) -> bool {
    let identity = (cx.identity, cx.settings.classes);
    let chosen = cx.memory().recall::<Chosen>(identity);
    chosen.is_some_and(|chosen| chosen.read.iter().any(|(read, _)| read == name))
}

fn compile(
    cx: &mut Context<'_>,
    inputs: usize,
    on_mesh: bool,
    read: &mut Vec<(String, Option<Value>)>,
) -> Result<Rc<Built>> {
    let files = cx.settings.files;
    let fragment = fragment_text(cx)?;
    let mut expand = |text: Location| -> Result<(Location, Option<Arc<Expansion>>)> {
        let template = (!is_lisp(&text)).then(|| Template::parse(&text, files)).transpose()?;
        let Some(template) = template.filter(|template| !template.is_plain()) else { return Ok((text, None)) };
        let mut lookup = |name: &str| {
            let value = template_value(cx, inputs, name);
            read.push((name.to_owned(), value.clone()));
            value
        };
        let expansion = template.with_built_ins(includes::find).render(&mut lookup)?;
        Ok((expansion.source.whole(), Some(Arc::new(expansion))))
    };
    let (fragment, fragment_expansion) = expand(fragment)?;
    let (vertex, vertex_expansion) = text_of(cx, &VERTEX).map(expand).transpose()?.unzip();
    let expansions: Vec<_> = fragment_expansion.into_iter().chain(vertex_expansion.flatten()).collect();
    let explain = |fault| expansions.iter().fold(fault, |fault, expansion| expansion.explain(fault));

    let (dialect, pick) = (cx.choice(&DIALECT).parse().ok(), cx.text(&SHADER).filter(|_| names_file(cx)));
    let (classes, [class, pass]) = (cx.settings.classes, [&CLASS, &PASS_CLASS].map(|which| class(cx, which)));
    let origin = (&fragment, &vertex, dialect, &pick, inputs, classes, &class, &pass, on_mesh);
    if let Some(built) = cx.memory().recall::<Built>(origin).filter(|built| built.suits(cx)) {
        return Ok(built);
    }
    let trees = RefCell::new(Vec::new());
    let build = || {
        let asked = RefCell::new(Asked::new());
        let settings = |name: &str| {
            asked.borrow_mut().push((name.to_owned(), slots::answer(cx, name)));
            slots::answer(cx, name)
        };
        let (class, pass) = (class.as_deref(), pass.as_deref());
        let request = Request {
            vertex: vertex.clone(),
            dialect,
            inputs: &vec![TextureKind::Flat; inputs],
            shader: pick.as_deref(),
            composition: Composition { classes: Some(classes), class, pass, settings: Some(&settings) },
            on_shapes: on_mesh,
            ..Request::new(fragment.clone(), files)
        };
        let keep_tree = |unit: &mut Unit| {
            let tree = |dialect| Tree { unit: unit.clone(), dialect, expansions: expansions.clone() };
            trees.borrow_mut().extend(request.dialect().map(tree));
        };
        let request = Request { inspect: cx.settings.keeps_trees.then_some(&keep_tree), ..request.clone() };
        let compiled = Compiled::new(Effect::compile(&request).map_err(explain)?, &expansions, origin);
        Ok(Built { compiled, asked: asked.take() })
    };
    let built = build();
    cx.frame.trees.extend(trees.take());
    let built = built.map_err(|error: Diagnostic| error.at(cx.location(CLASS.name).filter(|_| class.is_some())))?;
    Ok(cx.memory().store(origin, built))
}

pub fn fragment_text(cx: &Context<'_>) -> Result<Location> {
    let files = cx.settings.files;
    Ok(match cx.text(&FILENAME).filter(|_| names_file(cx)) {
        Some(name) => files.source(&cx.path(&name)).map_err(|error| error.at(cx.location(FILENAME.name)))?.whole(),
        None => text_of(cx, &FRAGMENT).unwrap_or_else(|| match class(cx, &CLASS) {
            Some(class) => Source::new(format!("`{class}`"), "").whole(),
            None => Source::new("default.frag", include_str!("default.frag")).whole(),
        }),
    })
}

/// An attribute's text, at the place where it was written if it stands there whole.
pub fn text_of(cx: &Context<'_>, attribute: &Attribute) -> Option<Location> {
    let value = cx.value(attribute)?;
    value.text_location().or_else(|| {
        // Includes are found beside the scene.
        let path = Some(cx.path(attribute.name));
        Some(
            Arc::new(Source { name: format!("the `{}` attribute", attribute.name), path, text: value.to_text() })
                .whole(),
        )
    })
}

fn template_value(cx: &Context<'_>, inputs: usize, name: &str) -> Option<Value> {
    let moment = cx.settings.moment;
    Some(match (name, cx.define(name).or(cx.node.get(name))) {
        ("HEADER", _) => Value::text("#version 330\n"),
        ("child_textures", _) => {
            Value::list((0..inputs).map(|index| Value::text(&format!("texture{index}"))).collect())
        }
        ("size", given) if given.is_none() || cx.size.as_dvec2() != cx.scene_size() && cx.define(name).is_none() => {
            Value::vector(cx.size.as_dvec2().to_array().map(VectorItem::Number).to_vec())
        }
        (_, Some(value)) => Value::vector(value.items().map(template_item).collect()),
        ("passes", _) => Value::int(cx.number(&PASSES) as i64),
        ("downsample", _) => Value::int(cx.number(&DOWNSAMPLE) as i64),
        ("composite", _) => Value::text(cx.choice(&COMPOSITE)),
        ("alpha", _) => Value::float(1.0),
        ("beat", _) => Value::float(moment.beat),
        ("delta", _) => Value::float(moment.beat_delta),
        ("quantum", _) => Value::float(moment.quantum),
        ("tempo", _) => Value::float(moment.tempo),
        ("time", _) => Value::float(moment.time),
        ("performance", _) => Value::float(moment.performance),
        ("frame", _) => Value::int(moment.frame as i64),
        ("fps", _) => Value::int(moment.fps.round() as i64),
        _ => return None,
    })
}

fn template_item(item: Item<'_>) -> VectorItem {
    match item {
        Item::Number(number) => VectorItem::Number(number),
        Item::Symbol(name) => VectorItem::Symbol(name.to_owned()),
        Item::Text(text) | Item::Function(text) => VectorItem::Text(text.to_owned()),
        Item::Node(node) => VectorItem::Text(node.kind().to_owned()),
    }
}
