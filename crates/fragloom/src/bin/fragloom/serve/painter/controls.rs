//! A frame's nodes, each with the controls that its parameters and attributes call for.

use std::collections::HashSet;

use fragloom::inside::{Annotation, Attribute, Colour, Effect, Frame, Kind, NODES, Part, Scalar, Uniform, UniformType};
use fragloom::{Node, Vector, deeper};
use serde::Serialize;

use super::sketch::{Keys, Setting};

/// Later ones get no controls and no thumbnail.
const MAX_PARTS: usize = 64;
const MAX_NUMBERS: usize = 16;
/// Attributes that say how a node is run, or belong to a real window.
const FIXED: [&str; 9] =
    ["size", "colorbits", "dialect", "opaque", "screen", "fullscreen", "cursor", "vsync", "resizable"];
/// Those that seldom matter unless the code sets them.
const RARE: [&str; 4] = ["blend", "downsample", "passes", "border"];
const COLOUR_WORDS: [&str; 6] = ["color", "colour", "tint", "rgb", "background", "corners"];

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Outlined {
    pub key: String,
    kind: String,
    /// What tells it from others of its kind: a buffer's name, an `id` or a file.
    detail: Option<String>,
    size: [u32; 2],
    dialect: Option<&'static str>,
    pub controls: Vec<Control>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Control {
    name: String,
    /// The attribute that sets it.
    pub attribute: String,
    meaning: String,
    widget: Widget,
    /// How many of its numbers make one vector or colour.
    components: usize,
    /// What the code gives it, or else its default.
    pub value: Setting,
    range: [f64; 2],
    options: Vec<String>,
    /// Whether the code mentions it.
    is_written: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
enum Widget {
    Slider,
    WholeSlider,
    Toggle,
    Menu,
    Colour,
    LinearColour,
}

/// The key and the index of each part that is listed.
pub fn keys(frame: &Frame) -> Vec<(String, usize)> {
    let mut nodes = Vec::new();
    walk(&frame.nodes, &mut Keys::default(), &mut nodes);
    // Parts come in the order of the nodes, but not every node has one.
    let mut rest = &nodes[..];
    let key = |(index, part): (usize, &Part)| {
        let place = rest.iter().position(|(_, node)| node.ptr_eq(&part.node))?;
        let key = &rest[place].0;
        rest = &rest[place + usize::from(part.buffer.is_none())..];
        Some((part.buffer.as_ref().map_or_else(|| key.clone(), |buffer| format!("{buffer} of {key}")), index))
    };
    frame.parts.iter().enumerate().take(MAX_PARTS).filter_map(key).collect()
}

fn walk<'a>(nodes: &'a [Node], keys: &mut Keys, found: &mut Vec<(String, &'a Node)>) {
    for node in nodes {
        let key = keys.next(node);
        deeper(|| walk(node.children(), keys, found));
        found.push((key, node));
    }
}

pub fn outline(frame: &Frame) -> Vec<Outlined> {
    let describe = |(key, index): (String, usize)| {
        let part = &frame.parts[index];
        let node = &part.node;
        let effects: Vec<_> = frame.effects_of(index).filter(|_| part.buffer.is_none()).collect();
        let uniforms = effects.iter().flat_map(|effect| effect.uniforms());
        let (mut named, mut listed) = (uniforms.map(|uniform| &*uniform.name).collect::<HashSet<_>>(), HashSet::new());
        let parameters = effects.iter().flat_map(|effect| effect.parameters().map(move |one| (*effect, one)));
        let parameters = parameters.filter(|(_, parameter)| listed.insert(&parameter.name));
        let declared = NODES.iter().filter(|kind| kind.name == node.kind() && part.buffer.is_none());
        let declared = declared.flat_map(|kind| kind.attributes()).filter(|attribute| named.insert(attribute.name));
        let controls = (parameters.filter_map(|(effect, parameter)| of_parameter(node, effect, parameter)))
            .chain(declared.filter_map(|attribute| of_attribute(node, attribute)))
            .collect();
        let text = |name| node.get(name).and_then(Vector::as_str);
        Outlined {
            key,
            kind: node.kind().to_owned(),
            detail: part.buffer.as_deref().or(text("id")).or(text("filename")).map(str::to_owned),
            size: part.image.size().into(),
            dialect: effects.first().map(|effect| effect.picture().program.dialect.name()),
            controls,
        }
    };
    keys(frame).into_iter().map(describe).collect()
}

fn of_parameter(node: &Node, effect: &Effect, parameter: &Uniform) -> Option<Control> {
    let Uniform { name, ty: UniformType::Numbers { scalar, columns, rows }, annotation, .. } = parameter else {
        return None;
    };
    let Annotation { label, range, choices, is_colour } = annotation;
    if parameter.count() > MAX_NUMBERS {
        return None;
    }
    let attribute = format!("uniform_{name}");
    let given = node.get(&attribute).or(node.get(name));
    let numbers = spread(given, parameter.initial().unwrap_or_default(), parameter.count());
    let named = given.and_then(Vector::as_str).and_then(|text| annotation.choice(text));
    let chosen = named.or_else(|| choices.iter().find(|choice| numbers.first() == Some(&choice.value.floor())));
    let could_be_colour = *columns == 1 && *rows >= 3 && range.is_none();
    let is_colour = *is_colour || could_be_colour && sounds_like_colour(&format!("{name} {label}"));
    let widget = match scalar {
        _ if chosen.is_some() => Widget::Menu,
        Scalar::Bool => Widget::Toggle,
        Scalar::Int | Scalar::Uint => Widget::WholeSlider,
        _ if is_colour && effect.picture().program.conventions.colour == Colour::Linear => Widget::LinearColour,
        _ if is_colour => Widget::Colour,
        _ => Widget::Slider,
    };
    let least = if widget == Widget::WholeSlider { 10.0 } else { 1.0 };
    Some(Control {
        name: name.clone(),
        attribute,
        meaning: label.clone(),
        widget,
        components: (*rows).into(),
        range: range.unwrap_or_else(|| around([0.0, least], &numbers, 2.0)),
        value: chosen.map_or(Setting::Numbers(numbers), |choice| Setting::Choice(choice.name.clone())),
        options: annotation.choice_names(),
        is_written: true,
    })
}

fn of_attribute(node: &Node, declared: &Attribute) -> Option<Control> {
    let &Attribute { name, kind, default, usual, allowed, meaning, .. } = declared;
    let given = node.get(name);
    if FIXED.contains(&name) || RARE.contains(&name) && given.is_none() {
        return None;
    }
    let (widget, count) = match kind {
        Kind::Numbers(count @ (3 | 4)) if sounds_like_colour(&format!("{name} {meaning}")) => {
            (Widget::LinearColour, count)
        }
        Kind::Numbers(count) => (Widget::Slider, count),
        Kind::Integers(count) => (Widget::WholeSlider, count),
        Kind::Flags(count) => (Widget::Toggle, count),
        Kind::Choice(_) => (Widget::Menu, 0),
        _ => return None,
    };
    // One number that stands for them all gets one slider.
    let is_single =
        matches!(widget, Widget::Slider | Widget::WholeSlider) && given.is_some_and(|given| given.len() == 1);
    let numbers = spread(given, default, if is_single { 1 } else { count });
    let [low, high] = around(usual, &numbers, 1.0);
    let chosen = kind.options().first().map(|first| given.and_then(Vector::as_str).unwrap_or(first).to_lowercase());
    Some(Control {
        name: name.to_owned(),
        attribute: name.to_owned(),
        meaning: meaning.to_owned(),
        widget,
        components: count,
        value: chosen.map_or(Setting::Numbers(numbers), Setting::Choice),
        range: [low.max(allowed[0]), high.min(allowed[1])],
        options: kind.options().iter().map(|&option| option.to_owned()).collect(),
        is_written: given.is_some(),
    })
}

fn spread(given: Option<&Vector>, default: &[f64], count: usize) -> Vec<f64> {
    let numbers = given.and_then(Vector::numbers).filter(|numbers| !numbers.is_empty()).unwrap_or(default);
    let finite = numbers.iter().cycle().map(|&number| if number.is_finite() { number } else { 0.0 });
    finite.chain(std::iter::repeat(0.0)).take(count).collect()
}

/// A range that also holds each number times `room`.
fn around(range: [f64; 2], numbers: &[f64], room: f64) -> [f64; 2] {
    let widen = |[low, high]: [f64; 2], &number: &f64| match number {
        _ if (range[0]..=range[1]).contains(&number) => [low, high],
        _ => [low.min(number * room), high.max(number * room).max(-number * room)],
    };
    numbers.iter().fold(range, widen)
}

fn sounds_like_colour(words: &str) -> bool {
    let words = words.to_lowercase();
    COLOUR_WORDS.iter().any(|word| words.contains(word)) || words.split([' ', '_']).any(|word| word == "col")
}
