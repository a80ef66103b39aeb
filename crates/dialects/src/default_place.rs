//! Where a parameter's default is written, so that an editor can write another.

use fragloom_base::Location;
use fragloom_plan::{Scalar, UniformType};

use crate::Uniform;

#[derive(Clone, Debug, PartialEq)]
pub struct DefaultPlace {
    /// It is empty if there is no default yet.
    pub place: Location,
    /// What a new default needs before it.
    pub lead: &'static str,
    pub is_json: bool,
}

impl DefaultPlace {
    pub(crate) fn at(place: Location) -> Self {
        Self { place, lead: "", is_json: false }
    }

    pub(crate) fn new_after(place: &Location, lead: &'static str) -> Self {
        Self { lead, ..Self::at(place.source.at(place.range.end..place.range.end)) }
    }

    /// The initialiser of the declarator with this name.
    pub(crate) fn of_declarator(name: &Location) -> Self {
        let (source, mut end) = (&name.source, name.range.end);
        if source.text[end..].trim_start().starts_with('[') {
            end += source.text[end..].find(']').map_or(0, |bracket| bracket + 1);
        }
        let Some(value) = source.text[end..].trim_start().strip_prefix('=').map(str::trim_start) else {
            return Self::new_after(&source.at(end..end), " = ");
        };
        let start = source.text.len() - value.len();
        Self::at(source.at(start..start + value[..length_of_value(value)].trim_end().len()))
    }

    /// The text to put at its place, for the uniform to start as these numbers.
    pub fn text(&self, uniform: &Uniform, numbers: &[f64]) -> Option<String> {
        let UniformType::Numbers { scalar, columns, rows } = uniform.ty else { return None };
        let literal = |&number: &f64| match scalar {
            Scalar::Bool => (number != 0.0).to_string(),
            Scalar::Int => number.floor().to_string(),
            Scalar::Uint => format!("{}u", number.floor().max(0.0)),
            _ => format!("{:?}", number as f32),
        };
        let element = |numbers: &[f64]| match &*Vec::from_iter(numbers.iter().map(literal)) {
            [only] => only.clone(),
            parts if self.is_json => format!("[{}]", parts.join(", ")),
            parts => format!("{}({})", uniform.ty, parts.join(", ")),
        };
        let elements = Vec::from_iter(numbers.chunks(usize::from(columns * rows)).map(element)).join(", ");
        Some(match uniform.length {
            Some(length) => format!("{}{}[{length}]({elements})", self.lead, uniform.ty),
            None => format!("{}{elements}", self.lead),
        })
    }
}

/// Outside brackets, a value ends with its declarator, its line, or the `in` or `step` of an `#iUniform`.
fn length_of_value(text: &str) -> usize {
    let mut depth = 0;
    let is_end = |(at, letter): &(usize, char)| {
        depth += i32::from("([{".contains(*letter)) - i32::from(")]}".contains(*letter));
        depth == 0 && [",", ";", "\n", "//", " in ", " in{", " step "].iter().any(|end| text[*at..].starts_with(end))
    };
    text.char_indices().find(is_end).map_or(text.len(), |(at, _)| at)
}
