//! Functions of strings.

use std::borrow::Cow;
use std::fmt;

use fragloom_base::Diagnostic;

use crate::budget::{Fallible, MAX_TEXT_BYTES, check_length, text_too_long};
use crate::eval::Machine;
use crate::number::floor;
use crate::value::{Element, Vector};

/// What a string takes besides its characters.
const STRING_BYTES: usize = 80;

/// A string that refuses to grow past the limit.
pub(super) struct Bounded(String);

impl fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if self.0.len() + text.len() > MAX_TEXT_BYTES { Err(fmt::Error) } else { self.0.write_str(text) }
    }
}

/// Makes a string of `value` with `write`, and counts its cost.
pub(super) fn format(
    machine: &mut Machine<'_>,
    value: &Vector,
    write: impl FnOnce(&mut Bounded) -> fmt::Result,
) -> Fallible<String> {
    const STEPS_PER_ELEMENT: usize = 16;
    machine.budget().work(value.len() * STEPS_PER_ELEMENT)?;
    let mut text = Bounded(String::new());
    write(&mut text).map_err(|_| text_too_long())?;
    machine.budget().work(text.0.len())?;
    machine.budget().allocate(STRING_BYTES + text.0.len())?;
    Ok(text.0)
}

pub(super) fn text_of<'v>(machine: &mut Machine<'_>, value: &'v Vector) -> Fallible<Cow<'v, str>> {
    match value.as_str() {
        Some(text) => Ok(text.into()),
        None => format(machine, value, |text| value.write_text(text)).map(Cow::from),
    }
}

/// A string that is counted against the budget.
pub(super) fn string(machine: &mut Machine<'_>, text: &str) -> Fallible<Element> {
    machine.budget().allocate(STRING_BYTES + text.len()).map(|()| Element::text(text))
}

pub(super) fn concat(machine: &mut Machine<'_>, arguments: &[Vector]) -> Fallible {
    if arguments[0].is_empty() {
        return Ok(Vector::NULL);
    }
    let text = text_of(machine, &arguments[0])?;
    string(machine, &text).map(Vector::from)
}

pub(super) fn ord(machine: &mut Machine<'_>, arguments: &[Vector]) -> Fallible {
    let text = text_of(machine, &arguments[0])?;
    machine.budget().check_room(text.chars().count())?;
    Ok(text.chars().map(|c| f64::from(u32::from(c))).collect::<Vec<_>>().into())
}

pub(super) fn chr(machine: &mut Machine<'_>, arguments: &[Vector]) -> Fallible {
    let Some(numbers) = arguments[0].numbers() else { return Ok(Vector::NULL) };
    let character = |&number: &f64| {
        let unknown = || Diagnostic::error(format!("`chr` knows no character {}", Vector::from(number)));
        char::from_u32(floor(number) as u32).filter(|_| number >= 0.0).ok_or_else(unknown)
    };
    string(machine, &numbers.iter().map(character).collect::<Result<String, _>>()?).map(Vector::from)
}

pub(super) fn split(machine: &mut Machine<'_>, arguments: &[Vector]) -> Fallible {
    if arguments.iter().any(Vector::is_empty) {
        return Ok(Vector::NULL);
    }
    let text = text_of(machine, &arguments[0])?;
    let separator = arguments.get(1).map_or(Ok("\n".into()), |separator| text_of(machine, separator))?;
    if separator.is_empty() {
        let error = Diagnostic::error("`split` cannot split at an empty string");
        return Err(error.hint("`chr(c) for c in ord(text)` gives each character").into());
    }
    let pieces = || text.split(&*separator);
    let kept = pieces().enumerate().filter(|(_, piece)| !piece.is_empty()).last().map_or(0, |(index, _)| index + 1);
    check_length(kept)?;
    pieces().take(kept).map(|piece| string(machine, piece)).collect()
}
