//! The controls that a frame's parameters and attributes call for.

use std::collections::HashSet;

use fragloom::inside::{
    ALIAS, Annotation, Attribute, Colour, Compiled, Frame, Kind, NODES, Scalar, Uniform, UniformType,
};
use fragloom::{Location, Node, NodeAttribute, Vector};
use serde::Serialize;

use super::parts::{self, MAX_PARTS};
use super::tuning::{Address, Setting};
use super::write_in::Slot;

/// A slider goes to this many times a value that lies outside its usual range.
const ROOM: f64 = 2.0;
const MAX_NUMBERS: usize = 16;
/// Attributes that say how a node is run, or belong to a real window.
const FIXED: [&str; 9] =
    ["size", "colorbits", "dialect", "opaque", "screen", "fullscreen", "cursor", "vsync", "resizable"];
/// Those that seldom matter unless the code sets them.
const RARE: [&str; 4] = ["blend", "downsample", "passes", "border"];
const COLOUR_WORDS: [&str; 6] = ["color", "colour", "tint", "rgb", "background", "corners"];

/// The controls of the nodes that are made at one place in the code. They show the values of the first.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Group {
    pub node: Address,
    kind: String,
    detail: Option<String>,
    pub controls: Vec<Control>,
    /// The first node's kind and number.
    #[serde(skip)]
    pub key: String,
    #[serde(skip)]
    pub location: Option<Location>,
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
    /// It changes when the value is edited in the code, and not when it follows the clock.
    pub written: String,
    #[serde(rename = "isWritable", serialize_with = "is_some")]
    #[cfg_attr(test, ts(type = "boolean", rename = "isWritable"))]
    pub slot: Option<Slot>,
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

fn is_some<S: serde::Serializer>(slot: &Option<Slot>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bool(slot.is_some())
}

/// In the order of the code. `entry` is the file that is drawn.
pub fn groups(frame: &Frame, entry: &str) -> Vec<Group> {
    let of_parts = parts::keys(frame).into_iter().map(|(key, index)| (key, &frame.parts[index]));
    let of_parts = of_parts.filter(|(_, part)| part.buffer.is_none());
    let nothing: fn(&Uniform) -> bool = |_| false;
    let of_parts = of_parts.map(|(key, part)| (key, &part.node, part.compiled.as_deref(), nothing));
    let shaded = frame.shaded.iter().map(|it| (String::new(), &it.node, Some(&*it.compiled), it.is_supplied));
    let mut places = HashSet::new();
    let mut is_first = |node: &Node| node.location().is_none_or(|at| places.insert((at.source.name.clone(), at.range)));
    let nodes = of_parts.chain(shaded).filter(|(_, node, ..)| is_first(node)).take(MAX_PARTS);
    let group = |(key, node, compiled, is_supplied): (String, &Node, _, _)| {
        let key = if key.is_empty() && node.location().is_none() { format!("{}#1", node.kind()) } else { key };
        Group {
            node: Address::of(node, entry).unwrap_or_else(|| Address::Counted(key.clone())),
            kind: node.kind().to_owned(),
            detail: parts::detail(node),
            controls: controls(node, compiled, is_supplied),
            location: node.location(),
            key,
        }
    };
    let mut groups = Vec::from_iter(nodes.map(group));
    groups.sort_by_key(|group| group.location.as_ref().map(|at| (at.source.name.clone(), at.range.start)));
    groups
}

fn controls(node: &Node, compiled: Option<&Compiled>, is_supplied: fn(&Uniform) -> bool) -> Vec<Control> {
    let parameters = compiled.into_iter().flat_map(|compiled| {
        let own = compiled.effect.parameters().filter(move |parameter| !is_supplied(parameter));
        own.filter_map(move |parameter| of_parameter(node, compiled, parameter))
    });
    let is_uniform = |name| compiled.is_some_and(|it| it.effect.uniforms().any(|uniform| uniform.name == name));
    let mut named = HashSet::new();
    let declared = declared(node).filter(|attribute| !is_uniform(attribute.name) && named.insert(attribute.name));
    parameters.chain(declared.filter_map(|attribute| of_attribute(node, attribute))).collect()
}

fn declared(node: &Node) -> impl Iterator<Item = &'static Attribute> {
    NODES.iter().filter(|kind| kind.name == node.kind()).flat_map(|kind| kind.attributes())
}

fn of_parameter(node: &Node, compiled: &Compiled, parameter: &Uniform) -> Option<Control> {
    let Uniform { name, ty: UniformType::Numbers { scalar, columns, rows }, annotation, .. } = parameter else {
        return None;
    };
    let Annotation { label, range, choices, is_colour, .. } = annotation;
    if parameter.count() > MAX_NUMBERS {
        return None;
    }
    let attribute = format!("{ALIAS}{name}");
    let set = node.attribute(&attribute).or(node.attribute(name));
    let given = set.map(NodeAttribute::value);
    // The parts of a canvas have attributes that are not listed here.
    let is_plain = declared(node).next().is_some() && declared(node).all(|declared| declared.name != name);
    let slot = match node.location() {
        Some(_) => Slot::of_attribute(node, set.map_or(if is_plain { name } else { &attribute }, NodeAttribute::name)),
        None => Slot::of_default(parameter, compiled),
    };
    let numbers = spread(given, parameter.initial().unwrap_or_default(), parameter.count());
    let named = given.and_then(Vector::as_str).and_then(|text| annotation.choice(text));
    let chosen = named.or_else(|| choices.iter().find(|choice| numbers.first() == Some(&choice.value.floor())));
    let could_be_colour = *columns == 1 && *rows >= 3 && range.is_none();
    let is_colour = *is_colour || could_be_colour && sounds_like_colour(&format!("{name} {label}"));
    let widget = match scalar {
        _ if chosen.is_some() => Widget::Menu,
        Scalar::Bool => Widget::Toggle,
        Scalar::Int | Scalar::Uint => Widget::WholeSlider,
        _ if is_colour && compiled.picture().program.conventions.colour == Colour::Linear => Widget::LinearColour,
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
        range: range.unwrap_or_else(|| around([0.0, least], &numbers)),
        value: chosen.map_or(Setting::Numbers(numbers), |choice| Setting::Choice(choice.name.clone())),
        options: annotation.choice_names(),
        is_written: true,
        written: written(set).unwrap_or_else(|| format!("{:?}", parameter.initial().unwrap_or_default())),
        slot,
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
    let [low, high] = around(usual, &numbers);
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
        written: written(node.attribute(name)).unwrap_or_default(),
        slot: Slot::of_attribute(node, name),
    })
}

fn spread(given: Option<&Vector>, default: &[f64], count: usize) -> Vec<f64> {
    let numbers = given.and_then(Vector::numbers).filter(|numbers| !numbers.is_empty()).unwrap_or(default);
    let finite = numbers.iter().cycle().map(|&number| if number.is_finite() { number } else { 0.0 });
    finite.chain(std::iter::repeat(0.0)).take(count).collect()
}

/// A range that also holds each number with room to spare.
fn around(range: [f64; 2], numbers: &[f64]) -> [f64; 2] {
    let widen = |[low, high]: [f64; 2], &number: &f64| match number {
        _ if (range[0]..=range[1]).contains(&number) => [low, high],
        _ => [low.min(number * ROOM), high.max(number * ROOM).max(-number * ROOM)],
    };
    numbers.iter().fold(range, widen)
}

fn written(attribute: Option<&NodeAttribute>) -> Option<String> {
    Some(attribute?.value_location()?.text().to_owned())
}

fn sounds_like_colour(words: &str) -> bool {
    let is_end_of_word = |rest: &str| !rest.starts_with(char::is_lowercase);
    let is_short_word = |(at, found): (usize, &str)| {
        let is_start = found == "Col" || !words[..at].ends_with(char::is_alphabetic);
        is_start && is_end_of_word(words[at + found.len()..].trim_start_matches('s'))
    };
    COLOUR_WORDS.iter().any(|word| words.to_lowercase().contains(word))
        || ["col", "Col", "COL"].iter().flat_map(|word| words.match_indices(word)).any(is_short_word)
}

#[cfg(test)]
mod tests {
    #[test]
    fn col_is_a_colour_only_as_a_word() {
        let names = ["baseCol", "col2", "SKY_COL", "colA", "cols", "column", "protocol", "isCold"];
        assert_eq!(names.map(super::sounds_like_colour), [true, true, true, true, true, false, false, false]);
    }
}
