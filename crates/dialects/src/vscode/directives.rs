//! The lines that start with `#i`, with which the editor extension's shaders ask for channels and parameters.

use std::collections::BTreeMap;

use fragloom_base::{Diagnostic, Location, Result, Source};
use fragloom_glsl::ast::{Header, Item};
use fragloom_glsl::{Options, preprocess};
use fragloom_plan::{Filter, Sampling, Wrap};

use crate::rewrite::numbered;
use crate::{Meaning, Program};

/// How their names start.
pub const DIRECTIVES: &[&str] =
    &["iChannel", "iUniform", "iKeyboard", "iVertex", "iFirstPersonControls", "StrictCompatibility"];
pub const CHANNELS: usize = 10;
pub const USUAL_SAMPLING: Sampling = Sampling::new(Filter::Linear, Wrap::Repeat);
const QUOTES: [char; 2] = ['"', '\''];
const SETTINGS: [&str; 4] = ["MinFilter", "MagFilter", "WrapMode", "Type"];

#[derive(Default)]
pub struct Directives {
    pub channels: BTreeMap<usize, Channel>,
    parameters: Vec<Parameter>,
    pub has_keyboard: bool,
    warnings: Vec<Diagnostic>,
}

pub struct Channel {
    /// What is between the quotes of the line that names its picture.
    pub source: Option<Location>,
    pub sampling: Sampling,
    pub is_cube: bool,
}

struct Parameter {
    /// Such as `float level = 0.5`.
    declaration: Location,
    range: Option<[f64; 2]>,
}

impl Directives {
    pub fn of(header: &Header) -> Result<Self> {
        let mut all = Self::default();
        header.own_lines.iter().try_for_each(|line| all.read(line))?;
        Ok(all)
    }

    fn read(&mut self, line: &Location) -> Result<()> {
        let text = line.text();
        let (word, rest) =
            text.split_at(text.find(|letter: char| !letter.is_ascii_alphanumeric()).unwrap_or(text.len()));
        let error = |message: String| Diagnostic::error(message).at(line.clone());
        let end_of = |part: &str| line.source.at(line.range.end - part.len()..line.range.end);
        match (word, numbered(word, "iChannel", "")) {
            ("StrictCompatibility", _) => {}
            ("iKeyboard", _) => self.has_keyboard = true,
            ("iUniform", _) => self.parameters.push(parameter(&end_of(rest))),
            ("iFirstPersonControls", _) => {
                let warning = Diagnostic::warning("there are no flying controls, so `iViewMatrix` is a parameter");
                self.warnings.push(warning.at(line.clone()));
            }
            (_, Some(number @ ..CHANNELS)) => {
                let value = quoted(line).ok_or_else(|| error(format!("expected a text in quotes after `#{word}`")))?;
                let setting = rest.split(QUOTES).next().unwrap_or_default();
                let usual = Channel { source: None, sampling: USUAL_SAMPLING, is_cube: false };
                let channel = self.channels.entry(number).or_insert(usual);
                channel.set(setting.trim().trim_start_matches(':').trim(), value)?;
            }
            (_, Some(_)) => return Err(error(format!("the channels are `iChannel0` to `iChannel{}`", CHANNELS - 1))),
            _ => return Err(error(format!("the Shader Toy editor extension's `#{word}` is not supported"))),
        }
        Ok(())
    }

    /// The uniforms that its parameters stand for.
    pub fn declarations(&self, options: Options) -> Result<Vec<Item>> {
        let [start, end] = ["uniform", ";"].map(|text| Source::new("#iUniform", text).whole());
        let parts = self.parameters.iter().flat_map(|one| [start.clone(), one.declaration.clone(), end.clone()]);
        Ok(preprocess(&Vec::from_iter(parts), &Options { defines: &["color3 vec3"], ..options })?.parse()?.items)
    }

    /// Gives the program's uniforms what their lines say of them.
    pub fn describe(&self, program: &mut Program) {
        program.warnings.extend(self.warnings.iter().cloned());
        for Parameter { declaration, range } in &self.parameters {
            let is_inside =
                |name: &Location| name.source == declaration.source && declaration.range.contains(&name.range.start);
            for uniform in
                program.uniforms.iter_mut().filter(|uniform| uniform.location.as_ref().is_some_and(is_inside))
            {
                uniform.annotation.range = range.or(uniform.annotation.range);
                uniform.annotation.is_colour = declaration.text().trim_start().starts_with("color3");
                let lowest = vec![range.map_or(0.0, |[low, _]| low); uniform.count()];
                if let Meaning::Custom { initial } = &mut uniform.meaning {
                    initial.get_or_insert(lowest);
                }
            }
        }
    }
}

impl Channel {
    fn set(&mut self, setting: &str, value: Location) -> Result<()> {
        let filter = &mut self.sampling.filter;
        match (setting, value.text()) {
            ("", _) => self.source = Some(value),
            ("MinFilter", mipmapped) if mipmapped.contains("MipMap") => *filter = Filter::Mipmap,
            ("MinFilter" | "MagFilter", "Linear") => {}
            ("MinFilter" | "MagFilter", "Nearest") if *filter == Filter::Mipmap => {}
            ("MinFilter" | "MagFilter", "Nearest") => *filter = Filter::Nearest,
            ("WrapMode", "Repeat") => self.sampling.wrap = [Wrap::Repeat; 2],
            ("WrapMode", "Clamp") => self.sampling.wrap = [Wrap::Clamp; 2],
            ("WrapMode", "Mirror") => self.sampling.wrap = [Wrap::Mirror; 2],
            ("Type", "Texture2D") => self.is_cube = false,
            ("Type", "CubeMap") => self.is_cube = true,
            (_, text) if SETTINGS.contains(&setting) => {
                return Err(Diagnostic::error(format!("`{text}` is not a `{setting}`")).at(value));
            }
            _ => {
                let error = Diagnostic::error(format!("`{setting}` is not a setting of a channel")).at(value);
                return Err(error.suggest(setting, SETTINGS));
            }
        }
        Ok(())
    }
}

/// What a line has in quotes. It is read from the text, as to GLSL the `//` in `'file://a.png'` starts a comment.
fn quoted(line: &Location) -> Option<Location> {
    let start = line.range.start + line.text().find(QUOTES)? + 1;
    let (quote, rest) = line.source.text[start - 1..].split_at(1);
    Some(line.source.at(start..start + rest.lines().next()?.find(quote)?))
}

/// From `TYPE NAME = VALUE in { LOW, HIGH } step STEP`, of which the last three parts may be left out.
fn parameter(line: &Location) -> Parameter {
    let text = line.text();
    let is_gap = |letter: char| !letter.is_ascii_alphanumeric() && letter != '_';
    let is_keyword = |(at, word): &(usize, &str)| {
        text[..*at].ends_with(char::is_whitespace) && text[at + word.len()..].starts_with(is_gap)
    };
    let keywords = text.match_indices("in").chain(text.match_indices("step")).filter(is_keyword);
    // A parameter may itself be named `step`.
    let length =
        keywords.map(|(at, _)| at).filter(|at| text[..*at].split_whitespace().count() > 1).min().unwrap_or(text.len());
    let ends = text[length..].split_once('{').and_then(|(_, rest)| rest.split_once('}')?.0.split_once(','));
    let range = ends.and_then(|(low, high)| Some([low.trim().parse().ok()?, high.trim().parse().ok()?]));
    let declaration = line.source.at(line.range.start..line.range.start + length);
    Parameter { declaration, range: range.filter(|[low, high]: &[f64; 2]| low < high && (high - low).is_finite()) }
}
