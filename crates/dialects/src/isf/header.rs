//! The JSON in an ISF file's first comment.

use std::path::PathBuf;

use fragloom_base::{Diagnostic, Errors, Location, Result};
use fragloom_glsl::escaped;
use fragloom_glsl::words::is_reserved;
use jsonc_parser::ast::Value;
use jsonc_parser::common::{Range, Ranged};
use rustc_hash::FxHashSet;

use crate::effect::SizeFormula;
use crate::{Annotation, Choice, DefaultPlace};

/// The most inputs, passes or imported pictures.
const MAX_ENTRIES: usize = 1024;
const TYPES: [&str; 9] = ["float", "bool", "event", "long", "point2D", "color", "image", "audio", "audioFFT"];

#[derive(Default)]
pub struct Header {
    pub inputs: Vec<Input>,
    /// There is at least one.
    pub passes: Vec<Pass>,
    pub imported: Vec<(Name, PathBuf)>,
}

/// A name that the shader is given.
#[derive(Clone)]
pub struct Name {
    pub text: String,
    pub place: Location,
}

pub struct Input {
    pub name: Name,
    pub kind: InputKind,
}

pub enum InputKind {
    Numbers { ty: &'static str, initial: Vec<f64>, annotation: Annotation },
    Image,
    Sound { is_spectrum: bool, columns: Option<u32> },
}

#[derive(Default)]
pub struct Pass {
    pub target: Option<Name>,
    pub is_persistent: bool,
    pub is_float: bool,
    pub size: [Option<SizeFormula>; 2],
}

/// The JSON, if the text starts with a comment that holds an object.
pub fn find(text: &Location) -> Option<Location> {
    let mut rest = text.text().trim_start();
    while rest.starts_with("//") {
        rest = rest.split_once('\n')?.1.trim_start();
    }
    let inside = rest.strip_prefix("/*")?.trim_start_matches('*').trim_start();
    let start = text.range.end - inside.len();
    let json = inside.split_once("*/")?.0.trim_end_matches('*');
    json.starts_with('{').then(|| text.source.at(start..start + json.len()))
}

impl Header {
    /// A text with no header has no inputs, and one pass.
    pub fn of(text: &Location) -> Result<Self> {
        let mut header = find(text).map_or(Ok(Self::default()), |whole| Self::parse(&whole))?;
        header.passes.resize_with(header.passes.len().max(1), Pass::default);
        header.refuse_twins().map(|()| header)
    }

    fn parse(whole: &Location) -> Result<Self> {
        let parsed = jsonc_parser::parse_to_ast(whole.text(), &Default::default(), &Default::default());
        let value = parsed.map(|parsed| parsed.value).map_err(|cause| {
            Diagnostic::error(format!("the ISF header is not valid JSON: {}", cause.kind()))
                .at(within(whole, cause.range()))
        })?;
        let Some(value) = &value else { return Ok(Self::default()) };
        let (top, mut errors) = (Json { value, whole }, Errors::default());
        let inputs = sound_ones(top.list("INPUTS")?.into_iter().map(input), &mut errors);
        let parameters = inputs.iter().filter(|input| matches!(input.kind, InputKind::Numbers { .. }));
        let parameters = Vec::from_iter(parameters.map(|input| input.name.text.as_str()));
        let buffers = top.get("PERSISTENT_BUFFERS").map_or(Ok(Vec::new()), Json::named)?;
        let passes = top.list("PASSES")?.into_iter().map(|json| pass(json, &buffers, &parameters));
        let passes = sound_ones(passes, &mut errors);
        let imported = top.get("IMPORTED").map_or(Ok(Vec::new()), Json::named)?;
        let imported = sound_ones(imported.into_iter().map(import), &mut errors);
        errors.into_result().map(|()| Self { inputs, passes, imported })
    }

    /// The targets, each once, in the order of their first passes.
    pub fn targets(&self) -> Vec<&Name> {
        let mut seen = FxHashSet::default();
        self.passes.iter().flat_map(|pass| &pass.target).filter(|name| seen.insert(&name.text)).collect()
    }

    fn refuse_twins(&self) -> Result<()> {
        let inputs = self.inputs.iter().map(|input| &input.name);
        let names = Vec::from_iter(inputs.chain(self.imported.iter().map(|(name, _)| name)).chain(self.targets()));
        let twin = |(index, name): (usize, &&Name)| {
            let first = names[..index].iter().find(|earlier| earlier.text == name.text)?;
            let error = Diagnostic::error(format!("the ISF header has two things named `{}`", name.text));
            Some(error.at(name.place.clone()).label(first.place.clone(), "this is the other"))
        };
        names.iter().enumerate().find_map(twin).map_or(Ok(()), Err)
    }
}

fn sound_ones<T>(all: impl Iterator<Item = Result<T>>, errors: &mut Errors) -> Vec<T> {
    all.filter_map(|one| one.map_err(|error| errors.add(error)).ok()).collect()
}

fn input(json: Json) -> Result<Input> {
    let (name, ty) = (json.require("NAME")?.name()?, json.require("TYPE")?);
    let numbers = |key| json.get(key).map_or(Ok(Vec::new()), Json::numbers);
    let (glsl, count) = match ty.text()? {
        "image" => return Ok(Input { name, kind: InputKind::Image }),
        sound @ ("audio" | "audioFFT") => {
            let columns = numbers("MAX")?.first().map(|most| *most as u32).filter(|columns| *columns > 0);
            return Ok(Input { name, kind: InputKind::Sound { is_spectrum: sound == "audioFFT", columns } });
        }
        "float" => ("float", 1),
        "bool" | "event" => ("bool", 1),
        "long" => ("int", 1),
        "point2D" => ("vec2", 2),
        "color" => ("vec4", 4),
        other => {
            let error = ty.error(format!("`{other}` is not a type of input")).suggest(other, TYPES);
            return Err(error.hint(format!("the types are {}", TYPES.join(", "))));
        }
    };
    let (values, labels) = (numbers("VALUES")?, json.list("LABELS")?);
    let choice = |(index, &value): (usize, &f64)| {
        let label = labels.get(index).and_then(|label| label.text().ok());
        Choice { name: label.map_or_else(|| value.to_string(), str::to_owned), value }
    };
    let choices = values.iter().enumerate().map(choice).collect();
    let [low, high] = [numbers("MIN")?.into_iter().reduce(f64::min), numbers("MAX")?.into_iter().reduce(f64::max)];
    let range = high.map(|high| [low.unwrap_or(0.0), high]).filter(|[low, high]| low < high);
    let fallback = values.first().copied().or(range.map(|[low, high]| 0f64.clamp(low, high))).unwrap_or(0.0);
    let initial = match (&numbers("DEFAULT")?[..], count) {
        ([], _) => vec![fallback; count],
        (&[red, green, blue], 4) => vec![red, green, blue, 1.0],
        (given, _) if given.len() == 1 || given.len() == count => given.repeat(count / given.len()),
        (given, _) => {
            let message = format!("the default of `{}` has {} numbers, and needs {count}", name.text, given.len());
            return Err(json.require("DEFAULT")?.error(message));
        }
    };
    let label = json.get("LABEL").and_then(|label| label.text().ok()).unwrap_or_default().to_owned();
    let written = json.get("DEFAULT").map(|default| DefaultPlace::at(default.place()));
    let default = written.unwrap_or_else(|| DefaultPlace::new_after(&ty.place(), ", \"DEFAULT\": "));
    let default = Some(DefaultPlace { is_json: true, ..default });
    let annotation = Annotation { label, range, choices, is_colour: count == 4, default };
    Ok(Input { name, kind: InputKind::Numbers { ty: glsl, initial, annotation } })
}

/// In version 1, the persistent `buffers` are listed apart, and may have their settings there.
fn pass(json: Json, buffers: &[(Name, Json)], parameters: &[&str]) -> Result<Pass> {
    json.properties()?;
    let target = json.get("TARGET").filter(|target| target.text() != Ok("")).map(Json::name).transpose()?;
    let buffer = buffers.iter().find(|(name, _)| target.as_ref().is_some_and(|target| target.text == name.text));
    let get = |key| json.get(key).or_else(|| buffer?.1.get(key));
    let flag =
        |key| Result::<_>::Ok(get(key).map(Json::numbers).transpose()?.is_some_and(|it| it.first() > Some(&0.0)));
    let side = |key| {
        let formula = |side: Json| SizeFormula::parse(side.text().unwrap_or(side.written()), parameters);
        get(key).map(|side| formula(side).map_err(|error| error.at(side.place()))).transpose()
    };
    let is_persistent = buffer.is_some() || flag("PERSISTENT")?;
    Ok(Pass { target, is_persistent, is_float: flag("FLOAT")?, size: [side("WIDTH")?, side("HEIGHT")?] })
}

fn import((name, json): (Name, Json)) -> Result<(Name, PathBuf)> {
    Ok((name, json.whole.source.folder().join(json.require("PATH")?.text()?)))
}

fn within(whole: &Location, range: Range) -> Location {
    let at = |offset: usize| (0..=offset).rfind(|offset| whole.text().is_char_boundary(*offset)).unwrap_or(0);
    whole.source.at(whole.range.start + at(range.start)..whole.range.start + at(range.end))
}

/// A part of the header.
#[derive(Clone, Copy)]
struct Json<'a> {
    value: &'a Value<'a>,
    whole: &'a Location,
}

impl<'a> Json<'a> {
    fn place(self) -> Location {
        within(self.whole, self.value.range())
    }

    fn written(self) -> &'a str {
        &self.whole.text()[self.value.start()..self.value.end()]
    }

    fn error(self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.place())
    }

    /// Keys are taken in any case, as published effects have `persistent` too. A null is as good as nothing.
    fn get(self, key: &str) -> Option<Self> {
        let found = self.value.as_object()?.properties.iter().find(|own| own.name.as_str().eq_ignore_ascii_case(key));
        Some(Self { value: &found?.value, ..self }).filter(|found| found.value.as_null_keyword().is_none())
    }

    fn require(self, key: &str) -> Result<Self> {
        self.properties()?;
        self.get(key).ok_or_else(|| self.error(format!("this needs a \"{key}\"")))
    }

    fn properties(self) -> Result<&'a [jsonc_parser::ast::ObjectProp<'a>]> {
        let object = self.value.as_object().ok_or_else(|| self.error("expected an object in braces"))?;
        self.not_too_many(&object.properties)
    }

    fn not_too_many<T>(self, entries: &'a [T]) -> Result<&'a [T]> {
        let error = || self.error(format!("this has more entries than the limit of {MAX_ENTRIES}"));
        if entries.len() > MAX_ENTRIES { Err(error()) } else { Ok(entries) }
    }

    fn elements(self) -> Result<Vec<Self>> {
        let array = self.value.as_array().ok_or_else(|| self.error("expected a list in square brackets"))?;
        Ok(self.not_too_many(&array.elements)?.iter().map(|value| Self { value, ..self }).collect())
    }

    fn list(self, key: &str) -> Result<Vec<Self>> {
        self.get(key).map_or(Ok(Vec::new()), Self::elements)
    }

    /// The entries of an object by their keys, or those of a list, each a name or an object with one.
    fn named(self) -> Result<Vec<(Name, Self)>> {
        if self.value.as_array().is_some() {
            return self.elements()?.into_iter().map(|one| Ok((one.get("NAME").unwrap_or(one).name()?, one))).collect();
        }
        let mut entries = Vec::new();
        for property in self.properties()? {
            let name = Name::new(property.name.as_str(), within(self.whole, property.name.range()))?;
            entries.push((name, Self { value: &property.value, ..self }));
        }
        Ok(entries)
    }

    fn text(self) -> Result<&'a str> {
        self.value.as_string_lit().map(|text| &*text.value).ok_or_else(|| self.error("expected a text in quotes"))
    }

    fn name(self) -> Result<Name> {
        Name::new(self.text()?, self.place())
    }

    /// One number or a list of them. Editors also write them in quotes, and as `true` or `false`.
    fn numbers(self) -> Result<Vec<f64>> {
        let number = |one: Self| match one.text().unwrap_or(one.written()).trim() {
            truth @ ("true" | "false") => Ok(f64::from(truth == "true")),
            text => text.parse().ok().filter(|it: &f64| it.is_finite()).ok_or_else(|| one.error("expected a number")),
        };
        if self.value.as_array().is_some() { self.elements()? } else { vec![self] }.into_iter().map(number).collect()
    }
}

impl Name {
    fn new(text: &str, place: Location) -> Result<Self> {
        let is_word = text.starts_with(|first: char| !first.is_ascii_digit())
            && text.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
        if is_word && !text.starts_with("gl_") && !is_reserved(&escaped(text)) {
            return Ok(Self { text: text.to_owned(), place });
        }
        let error = Diagnostic::error(format!("`{text}` cannot be the name of a variable")).at(place);
        Err(error.hint("use letters, digits and `_`; a \"LABEL\" can be any text"))
    }
}
