//! The built-in names.

mod colour;
mod files;
mod geometry;
mod help;
mod keyframes;
mod maths;
mod noise;
mod outside;
pub(crate) mod primitives;
mod simplex;
mod table;
mod text;
mod vectors;

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use fragloom_base::Diagnostic;
use smallvec::SmallVec;

use crate::budget::Fallible;
use crate::compile::Phase;
use crate::eval::{Machine, Runtime};
use crate::value::{Element, Function, Vector, repeating};
pub use help::{BuiltinHelp, builtin_help};

const CONSTANTS: [(&str, &[f64]); 9] = [
    ("null", &[]),
    ("true", &[1.0]),
    ("false", &[0.0]),
    ("inf", &[f64::INFINITY]),
    ("nan", &[f64::NAN]),
    ("pi", &[PI]),
    ("π", &[PI]),
    ("tau", &[TAU]),
    ("𝜏", &[TAU]),
];

pub(crate) struct Builtin {
    pub name: &'static str,
    /// Names with spaces between. `?` follows an optional one, and a final `...` takes any number more.
    parameters: &'static str,
    pub phase: Phase,
    pub body: Body,
    pub of_numbers: Option<OfNumbers>,
    /// Whether one vector gives what its numbers would as separate arguments.
    pub spreads: bool,
}

/// A quicker body for when each argument is one number, and none is `nan`. It may leave a call to the full one.
type OfNumbers = fn(&mut Runtime, &[f64]) -> Option<f64>;

/// A body is given at least its required arguments.
pub(crate) enum Body {
    /// Applies to each number: of one, and in place to a vector. See [`each`].
    Each(fn(f64) -> f64, fn(&mut Vector)),
    /// Gives two numbers for each.
    Pairs(fn(f64) -> [f64; 2]),
    /// Cannot fail, and gives `None` for null.
    Plain(fn(&[Vector]) -> Option<Vector>),
    Full(fn(&mut Machine<'_>, &[Vector]) -> Fallible),
    /// The only function that takes no longer for a longer vector.
    Length,
}

/// A [`Body::Each`] whose loop over a vector has the function compiled into it.
macro_rules! each {
    ($function:expr) => {
        $crate::builtins::Body::Each($function, |vector| vector.apply($function))
    };
}
use each;

/// What built-in functions remember between calls.
#[derive(Default)]
pub(crate) struct Caches {
    files: files::Cache,
    noise: noise::Cache,
    printed: outside::Printed,
}

impl Caches {
    pub fn start_frame(&mut self) {
        self.printed.start_frame();
    }

    pub fn forget_files(&mut self) {
        self.files.forget_contents();
    }
}

/// The names of the built-in constants and functions.
pub fn builtin_names() -> impl Iterator<Item = &'static str> {
    CONSTANTS.iter().map(|(name, _)| *name).chain(table::FUNCTIONS.iter().map(|builtin| builtin.name))
}

pub(crate) fn find(name: &str) -> Option<(Vector, Phase)> {
    if let Some((_, numbers)) = CONSTANTS.iter().find(|(constant, _)| *constant == name) {
        return Some(((*numbers).into(), Phase::Load));
    }
    let builtin = table::FUNCTIONS.iter().find(|builtin| builtin.name == name)?;
    Some((Element::Function(Function::Builtin(builtin)).into(), builtin.phase))
}

impl Builtin {
    const fn new(name: &'static str, parameters: &'static str, body: Body) -> Self {
        Self { name, parameters, phase: Phase::Load, body, of_numbers: None, spreads: false }
    }

    const fn known_at(self, phase: Phase) -> Self {
        Self { phase, ..self }
    }

    const fn of_numbers(self, body: OfNumbers) -> Self {
        Self { of_numbers: Some(body), ..self }
    }

    const fn spreading(self) -> Self {
        Self { spreads: true, ..self }
    }

    /// Which of a call's `count` arguments, the last of which have `names`, goes in each position.
    pub fn arrange(&self, count: usize, names: &[Arc<str>]) -> Fallible<SmallVec<[Option<usize>; 8]>> {
        let declared = || self.parameters.split(' ').filter(|parameter| *parameter != "...");
        let parameters = || declared().map(|parameter| parameter.trim_end_matches('?'));
        let positional = count - names.len();
        if positional > declared().count() && !self.parameters.ends_with("...") {
            return Err(self.misuse(format!("is given {positional} arguments, which is too many")).into());
        }
        let mut order: SmallVec<[Option<usize>; 8]> = (0..positional).map(Some).collect();
        for (name, argument) in names.iter().zip(positional..) {
            let unknown = || self.misuse(format!("has no parameter `{name}`")).suggest(name, parameters());
            let position = parameters().position(|parameter| parameter == &**name).ok_or_else(unknown)?;
            order.resize(order.len().max(position + 1), None);
            if order[position].replace(argument).is_some() {
                return Err(self.misuse(format!("is given `{name}` twice")).into());
            }
        }
        let is_given = |position: usize| order.get(position).is_some_and(Option::is_some);
        match declared().enumerate().find(|(position, name)| !name.ends_with('?') && !is_given(*position)) {
            Some((_, name)) => Err(self.misuse(format!("needs the argument `{name}`")).into()),
            None => Ok(order),
        }
    }

    fn signature(&self) -> String {
        let spell = |name: &str| name.strip_suffix('?').map_or(name.to_owned(), |name| format!("[{name}]"));
        let parameters: Vec<_> = self.parameters.split(' ').map(spell).collect();
        format!("{}({})", self.name, parameters.join(", "))
    }

    fn misuse(&self, fault: String) -> Diagnostic {
        Diagnostic::error(format!("`{}` {fault}", self.name)).hint(format!("write `{}`", self.signature()))
    }
}

/// The numbers of a vector that has exactly `N`.
#[inline]
fn exactly<const N: usize>(vector: &Vector) -> Option<[f64; N]> {
    vector.as_numbers().try_into().ok()
}

/// Applies `function` across three arguments that are all numeric, repeating the shorter ones.
#[inline]
fn across(arguments: &[Vector], function: impl Fn(f64, f64, f64) -> f64) -> Option<Vector> {
    let (x, y, z) = (arguments[0].numbers()?, arguments[1].numbers()?, arguments[2].numbers()?);
    let length = x.len().max(y.len()).max(z.len());
    Some(Vector::from_fn(length, |index| function(repeating(x, index), repeating(y, index), repeating(z, index))))
}

/// The `N` numbers that `function` gives for each number, in one vector.
#[inline]
pub(crate) fn expand<const N: usize>(
    machine: &mut Machine<'_>,
    vector: &Vector,
    function: impl Fn(f64) -> [f64; N],
) -> Fallible {
    if let Some(number) = vector.number() {
        return Ok(function(number).into());
    }
    machine.budget().check_room(vector.len() * N)?;
    Ok(vector.as_numbers().iter().flat_map(|&number| function(number)).collect::<Vec<_>>().into())
}
