//! Warns where a node and its shader do not meet: of uniforms that nothing sets, and attributes that set nothing.

use fragloom_base::{Diagnostic, key_of};
use fragloom_dialects::{DRAW_COLOUR, Meaning, PROGRESS, Program, Uniform};
use fragloom_lang::Node;
use fragloom_plan::{TextureKind, UniformType};
use rustc_hash::FxHashSet;

use super::compile::{fragment_text, template_reads, text_of};
use super::uniforms::{ALIAS, spelt_as_attribute};
use super::{VERTEX, has_fragment};
use crate::build::common::{ALPHA, BLEND, COMPOSITE, HIDDEN};
use crate::build::{BoundShader, Compiled, Context, NodeKind};

/// The most uniforms that a warning lists.
const LISTED: usize = 50;

/// Gives one warning for all the calls of a node. `is_supplied` says which uniforms the caller sets afterwards.
pub fn warn_of_unset(cx: &mut Context<'_>, calls: &[&BoundShader], is_supplied: impl Fn(&Uniform) -> bool) {
    if calls.iter().all(|call| call.unset.is_empty()) {
        return;
    }
    // Most frames end here, as they are like the one before.
    let key = key_of(("unset", Vec::from_iter(calls.iter().map(|call| (call.shader.code.id, &call.unset)))));
    if !is_news(cx, key) {
        return;
    }
    let mut seen = FxHashSet::default();
    let comes_later = cx.is_checking() && cx.is_lone() && cx.node.children().is_empty();
    let unset = calls.iter().flat_map(|call| wanting(call));
    let is_of_inputs = |uniform: &Uniform| matches!(uniform.meaning, Meaning::Input(_)) || uniform.name == PROGRESS;
    let unset = unset.filter(|uniform| !(comes_later && is_of_inputs(uniform)));
    let unset: Vec<_> = unset.filter(|uniform| !is_supplied(uniform) && seen.insert(family(uniform))).collect();
    let Some(first) = unset.first() else { return };
    let mut names: Vec<_> = unset.iter().take(LISTED).map(|uniform| format!("`{}`", uniform.name)).collect();
    names.extend((unset.len() > LISTED).then(|| format!("and {} more", unset.len() - LISTED)));
    let message = format!("the shader uses {}, which nothing sets", names.join(", "));
    let [numbers, sampler] = [false, true].map(|wanted| unset.iter().find(|one| (one.count() == 0) == wanted));
    let hints: Vec<_> = numbers.into_iter().chain(sampler).map(|uniform| how_to_set(cx, uniform)).collect();
    let place = unset.iter().find_map(|uniform| uniform.location.clone());
    let file = first.location.as_ref().map(|place| &place.source.name);
    cx.warn((message.clone(), file), || {
        hints.into_iter().fold(Diagnostic::warning(message).at(place), Diagnostic::hint)
    });
}

/// Counts as set the inputs of the children that have no picture yet, as a reference to a later node has none at first.
/// `built` of the `children` do have one.
pub fn excuse_awaited(call: &mut BoundShader, children: &[Node], built: usize) {
    if call.unset.is_empty() {
        return;
    }
    let is_hidden =
        |child: &Node| child.get(HIDDEN.name).and_then(|value| HIDDEN.read(value)).is_some_and(|[flag]| flag != 0.0);
    let is_input = |child: &&Node| !is_hidden(child) && !["key", "pointer"].contains(&child.kind());
    let awaited = built..children.iter().filter(is_input).count();
    let uniforms = &call.shader.program.uniforms;
    // An input that no sampler is named for goes to one of the author's own.
    let mut spare = awaited.clone().filter(|&input| uniforms.iter().all(|one| one.meaning != Meaning::Input(input)));
    call.unset.retain(|&position| match uniforms[position].meaning {
        _ if uniforms[position].ty != UniformType::Sampler(TextureKind::Flat) => true,
        Meaning::Input(input) => !awaited.contains(&input),
        _ => spare.next().is_none(),
    });
}

/// The unset uniforms of a call, but for the spare places in an array of structs that is partly filled.
fn wanting(call: &BoundShader) -> impl Iterator<Item = &Uniform> {
    let uniforms = &call.shader.program.uniforms;
    let is_set = |(position, _): &(usize, &Uniform)| call.unset.binary_search(position).is_err();
    let filled: FxHashSet<_> = uniforms.iter().enumerate().filter(is_set).map(|(_, set)| family(set)).collect();
    call.unset.iter().map(|&position| &uniforms[position]).filter(move |unset| !filled.contains(&family(unset)))
}

/// `lights[0].colour` and `lights[1].colour` are of one family.
fn family(uniform: &Uniform) -> String {
    uniform.name.split(['[', ']']).step_by(2).collect()
}

fn how_to_set(cx: &Context<'_>, uniform: &Uniform) -> String {
    let (is_lone, name) = (cx.is_lone(), &uniform.name);
    let value = match uniform.count() {
        0 => "picture.png".to_owned(),
        count @ ..=4 => vec!["1"; count].join(";"),
        _ => "1;0;...".to_owned(),
    };
    let is_taken = cx.kind.attributes().any(|declared| declared.name == name);
    let attribute = format!("{}{}", if is_taken { ALIAS } else { "" }, spelt_as_attribute(name));
    match (&uniform.meaning, uniform.count(), is_lone) {
        (Meaning::Input(index), _, true) => format!("`{name}` is input {index}: give pictures in order with `-i FILE`"),
        (Meaning::Input(index), _, false) => format!("`{name}` is input {index}: give pictures in order as children"),
        (_, 0, true) => format!("a sampler reads one flat colour until it is set, as in `-D '{name}={value}'`"),
        (_, 0, false) => format!("a sampler reads one flat colour until it is set, as in `{attribute}='{value}'`"),
        (.., true) => format!("a uniform is 0 until it is set, as in `-D '{name}={value}'`"),
        (.., false) => format!("a uniform is 0 until it is set, as in `{attribute}={value}`"),
    }
}

/// Names each attribute of `node`, which is of this `kind`, that none of the shaders takes. `cx` has compiled them.
pub fn warn_of_unread(cx: &mut Context<'_>, node: &Node, kind: &NodeKind, Compiled { shaders, .. }: &Compiled) {
    let names = Vec::from_iter(node.attributes().iter().map(|given| given.name()));
    if !is_news(cx, key_of((kind.name, names, Vec::from_iter(shaders.iter().map(|shader| shader.code.id))))) {
        return;
    }
    let known: FxHashSet<_> = shaders.iter().flat_map(|shader| attributes_of(&shader.program)).collect();
    let is_template = shaders.iter().any(|shader| !shader.code.expansions.is_empty());
    let applies_alpha = shaders.iter().all(|shader| shader.program.conventions.applies_alpha);
    // A slider may outlive its uniform.
    let is_written = |given: &&fragloom_lang::Attribute| given.location().is_some() || !cx.has_controller();
    for given in Vec::from_iter(node.attributes().iter().filter(is_written)) {
        let name = given.name();
        let bare = name.strip_prefix(ALIAS).filter(|bare| known.contains(*bare)).unwrap_or(name);
        if known.contains(bare) || is_template && (template_reads(cx, name) || is_in_template(cx, bare)) {
            continue;
        }
        let ignored = |cause: &str| Diagnostic::warning(format!("{cause}, so it is ignored")).at(given.location());
        let warning = if kind.attributes().chain(cx.kind.attributes()).all(|declared| declared.name != name) {
            let near =
                known.iter().map(String::as_str).chain(kind.attributes().map(|declared| -> &str { declared.name }));
            let meant = name.strip_prefix(ALIAS).unwrap_or(name);
            ignored(&format!("the shader has no uniform `{meant}`")).suggest(meant, near)
        } else if !std::ptr::eq(kind, cx.kind) || !has_fragment(cx) {
            continue;
        } else if name == ALPHA.name && applies_alpha {
            ignored("the shader has no uniform `alpha`")
                .hint("a Flitter shader must apply it itself; or give it to a parent `!shader`")
        } else if [COMPOSITE.name, BLEND.name].contains(&name) {
            ignored(&format!("the shader does not read `{name}`"))
                .hint("to choose how this node is blended, set it on the parent")
        } else {
            continue;
        };
        cx.warn(warning.clone(), || warning);
    }
}

/// The attributes that set a program's uniforms and constants.
fn attributes_of(program: &Program) -> impl Iterator<Item = String> {
    let colour = program
        .conventions
        .standing_uniforms
        .contains(&DRAW_COLOUR)
        .then_some(["color", DRAW_COLOUR])
        .into_iter()
        .flatten();
    let uniforms = program.uniforms.iter().map(|uniform| spelt_as_attribute(&uniform.name));
    uniforms.chain(program.constants.iter().cloned()).chain(colour.map(str::to_owned))
}

/// A template may need a name only in a branch that it has not taken.
fn is_in_template(cx: &Context<'_>, name: &str) -> bool {
    let is_gap = |letter: char| !letter.is_alphanumeric() && letter != '_';
    let mut texts = fragment_text(cx).into_iter().chain(text_of(cx, &VERTEX));
    texts.any(|text| text.text().split(is_gap).any(|word| word == name))
}

/// Whether no recent frame has had this key.
fn is_news(cx: &mut Context<'_>, key: u64) -> bool {
    struct Seen;
    let is_news = cx.memory().recall::<Seen>(key).is_none();
    cx.memory().store(key, Seen);
    is_news
}
