//! Writes tuned values into the code.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Instant;

use fragloom::inside::{Compiled, Uniform};
use fragloom::{Engine, Location, Node, Pace, Result, Session};

use super::controls::{self, Group};
use super::sketch::Sketch;
use super::tuning::{Found, Setting, Tuning};

/// Where a control's value is written, or would be.
pub struct Slot {
    place: Location,
    form: Form,
}

enum Form {
    /// With what a new attribute needs before its value.
    Attribute(String),
    Default(Box<Uniform>),
}

impl Slot {
    pub fn of_attribute(node: &Node, name: &str) -> Option<Self> {
        if let Some(place) = node.attribute(name).and_then(|attribute| attribute.value_location()) {
            return Self::at(place, Form::Attribute(String::new()));
        }
        let kind = node.location().filter(|_| is_word(name))?;
        Self::at(kind.source.at(kind.range.end..kind.range.end), Form::Attribute(format!(" {name}=")))
    }

    pub fn of_default(uniform: &Uniform, compiled: &Compiled) -> Option<Self> {
        let default = uniform.annotation.default.as_ref().filter(|_| is_word(&uniform.name))?;
        let templates = &compiled.picture().code.expansions;
        let place = templates.iter().fold(default.place.clone(), |place, template| template.original(&place));
        Self::at(Some(place).filter(|it| it.text() == default.place.text())?, Form::Default(Box::new(uniform.clone())))
    }

    /// Only the served folder's files can be edited.
    fn at(place: Location, form: Form) -> Option<Self> {
        place.source.whole_file().filter(|file| Path::new(file).is_relative()).map(|_| Self { place, form })
    }

    fn text(&self, setting: &Setting) -> Option<String> {
        match (&self.form, setting) {
            (Form::Attribute(lead), Setting::Numbers(numbers)) => {
                Some(lead.clone() + &Vec::from_iter(numbers.iter().map(|&it| (it as f32).to_string())).join(";"))
            }
            (Form::Attribute(lead), Setting::Choice(option)) if is_word(option) => Some(format!("{lead}:{option}")),
            (Form::Attribute(lead), Setting::Choice(option)) => Some(format!("{lead}{}", serde_json::json!(option))),
            (Form::Default(uniform), Setting::Numbers(numbers)) => {
                uniform.annotation.default.as_ref()?.text(uniform, numbers)
            }
            (Form::Default(uniform), Setting::Choice(option)) => {
                self.text(&Setting::Numbers(vec![uniform.annotation.choice(option)?.value]))
            }
        }
    }
}

fn is_word(text: &str) -> bool {
    !text.starts_with(|it: char| it.is_ascii_digit()) && text.chars().all(|it| it.is_alphanumeric() || it == '_')
}

/// Gives the files that change, and the tunings that the new code does not do the work of.
pub fn write_in(
    engine: &mut Engine,
    mut sketch: Sketch,
    tunings: &[Tuning],
    time: f64,
) -> Result<(BTreeMap<String, String>, Vec<Tuning>)> {
    let (groups, found) = controls_at(engine, &sketch, tunings, time)?;
    let edit = |found: &Found| {
        let slot = found.control(&groups)?.1?.slot.as_ref()?;
        Some((&slot.place, slot.text(&found.tuning.value)?))
    };
    let mut edits = Vec::from_iter(found.iter().filter_map(edit));
    // From the end, so that the places still to come stay where they are. A template can give one place to many nodes.
    edits.sort_by_key(|(place, _)| std::cmp::Reverse(place.range.start));
    edits.dedup_by(|(one, _), (other, _)| one == other && !one.range.is_empty());
    let mut files = BTreeMap::new();
    for (Location { source, range }, text) in edits {
        let name = source.whole_file().expect("a slot is in a file");
        files.entry(name).or_insert_with(|| source.text.clone()).replace_range(range.clone(), &text);
    }

    sketch.files.extend(files.iter().map(|(name, text)| (name.clone(), Some(text.clone()))));
    let (groups, found) = controls_at(engine, &sketch, tunings, time)?;
    let is_needed = |found: &Found| match (found.control(&groups).and_then(|(_, it)| it), &found.tuning.value) {
        (None, _) => true,
        (Some(control), value) => rounded(&control.value) != rounded(value),
    };
    Ok((files, found.into_iter().filter(is_needed).map(|found| Tuning { written: None, ..found.tuning }).collect()))
}

fn controls_at(
    engine: &mut Engine,
    sketch: &Sketch,
    tunings: &[Tuning],
    time: f64,
) -> Result<(Vec<Group>, Vec<Found>)> {
    engine.reset();
    let (files, now) = (sketch.files()?, Instant::now());
    let document = sketch.open(&files)?;
    let clock = document.clock(None);
    let (frame, mut session) = (clock.frames_in(time), Session::new(engine, document, clock, Pace::Stepped));
    session.transport.go_to(frame, now);
    session.advance(now);
    let frame = session.build().map_err(|mut errors| errors.swap_remove(0))?;
    Ok((controls::groups(&frame, &sketch.entry), Found::all(tunings, &files, &sketch.entry)))
}

/// As a shader gets it.
fn rounded(setting: &Setting) -> Setting {
    match setting {
        Setting::Numbers(numbers) => Setting::Numbers(numbers.iter().map(|&number| (number as f32).into()).collect()),
        Setting::Choice(_) => setting.clone(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// The text with these values written in. None may be left over.
    fn written(entry: &str, text: &str, attributes: &[(&str, serde_json::Value)]) -> String {
        let sketch = json!({ "entry": entry, "files": { entry: text }, "inputs": [], "samplers": [], "alpha": false });
        let node = if entry.ends_with(".fl") { "adjust#1" } else { "shader#1" };
        let tuning = |(attribute, value): &(&str, _)| json!({ "node": node, "attribute": attribute, "value": value });
        let tunings: Vec<Tuning> = serde_json::from_value(attributes.iter().map(tuning).collect()).unwrap();
        let sketch = serde_json::from_value(sketch).unwrap();
        let (mut files, left) = write_in(&mut Engine::without_device(), sketch, &tunings, 0.0).unwrap();
        assert_eq!(left.len(), 0, "{files:?}");
        files.remove(entry).unwrap()
    }

    #[test]
    fn a_scene_gets_attributes() {
        let values = [("exposure", json!([-0.5])), ("hue", json!([0.1])), ("tonemap", json!("aces"))];
        assert_eq!(
            written("a.fl", "!window << !adjust exposure=(1+time)*(2) << !noise -- dim", &values),
            "!window << !adjust tonemap=:aces hue=0.1 exposure=-0.5 << !noise -- dim"
        );
    }

    #[test]
    fn each_dialect_gets_its_own_kind_of_default() {
        let toy = "\nvoid mainImage(out vec4 o, vec2 p) { o = vec4(a, b, 1); }";
        let isf = "\nvoid main() { gl_FragColor = vec4(a, b, 1); }";
        let flitter = "\nin vec2 coord; out vec4 o; void main() { o = vec4(a, b, 1); }";
        let transition = "\nvec4 transition(vec2 uv) { return getFromColor(b) * a; }";
        let input = |name, ty, rest| format!(r#"{{ "NAME": "{name}", "TYPE": "{ty}"{rest} }}"#);
        let header =
            |a, b| format!(r#"/*{{ "INPUTS": [{}, {}] }}*/"#, input("a", "float", a), input("b", "point2D", b));
        let headers = [header(r#", "DEFAULT": 3"#, ""), header(r#", "DEFAULT": 0.25"#, r#", "DEFAULT": [1.0, -2.0]"#)];
        for (before, after, code) in [
            (
                "uniform float a = max(1., 2.), z; // 0..4\nuniform vec2 b;",
                "uniform float a = 0.25, z; // 0..4\nuniform vec2 b = vec2(1.0, -2.0);",
                toy,
            ),
            (
                "#iUniform float a = 1. in { 0, 4 }\n#iUniform vec2 b",
                "#iUniform float a = 0.25 in { 0, 4 }\n#iUniform vec2 b = vec2(1.0, -2.0)",
                toy,
            ),
            (
                "${HEADER}\nuniform float a;\nuniform vec2 b = vec2(0);",
                "${HEADER}\nuniform float a = 0.25;\nuniform vec2 b = vec2(1.0, -2.0);",
                flitter,
            ),
            (
                "uniform float a; // = 1.\nuniform vec2 b /* = vec2(0) */;",
                "uniform float a; // = 0.25\nuniform vec2 b /* = vec2(1.0, -2.0) */;",
                transition,
            ),
            (&headers[0], &headers[1], isf),
        ] {
            let values = [("uniform_a", json!([0.25])), ("uniform_b", json!([1, -2]))];
            assert_eq!(written("a.glsl", &format!("{before}{code}"), &values), format!("{after}{code}"));
        }
    }

    #[test]
    fn flags_choices_and_arrays_have_their_own_literals() {
        let shader = |flag, edge, ends| {
            format!(
                "uniform bool on{flag};\nuniform int edge{edge}; // soft | hard\nuniform uint ends[2]{ends};\n\
                 void mainImage(out vec4 o, vec2 p) {{ o = vec4(on, edge, ends[1], 1); }}"
            )
        };
        let values = [("uniform_on", json!([1])), ("uniform_edge", json!("hard")), ("uniform_ends", json!([2, 3]))];
        assert_eq!(written("a.glsl", &shader("", "", ""), &values), shader(" = true", " = 1", " = uint[2](2u, 3u)"));
    }
}
