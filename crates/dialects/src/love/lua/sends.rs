//! The constants that a Lua file sends to a shader.

use fragloom_plan::UniformType;
use rustc_hash::FxHashMap;

use super::Token::{self, Mark, Number, Text, Word};
use crate::{Meaning, Uniform};

/// Of tables in tables. An array of matrices needs three.
const MAX_DEPTH: usize = 3;
/// A table that holds itself twice doubles with each line.
const MAX_NUMBERS: usize = 4096;
const OPERATORS: [&str; 17] =
    ["+", "-", "*", "/", "%", "^", "..", "==", "~", "<", ">", ".", ":", "[", "(", "and", "or"];

pub struct Sent {
    name: String,
    numbers: Vec<f64>,
    /// LÖVE takes a matrix row by row, unless it is told otherwise.
    is_by_column: bool,
}

impl Sent {
    /// Makes it the initial value of the parameter that it was sent to, if this is that one.
    pub fn give_to(&self, uniform: &mut Uniform) {
        let UniformType::Numbers { columns, rows, .. } = uniform.ty else { return };
        let (columns, rows, count) = (usize::from(columns), usize::from(rows), uniform.count());
        let size = columns * rows;
        if uniform.name != self.name || !self.numbers.len().is_multiple_of(size) {
            return;
        }
        let place =
            |at: usize| if self.is_by_column { at } else { at - at % size + at % rows * columns + at % size / rows };
        if let Meaning::Custom { initial } = &mut uniform.meaning {
            *initial = Some((0..count).map(|at| self.numbers.get(place(at)).copied().unwrap_or_default()).collect());
        }
    }
}

/// The value of each variable or field that is assigned only once. None where that is not a constant.
type Variables<'a> = FxHashMap<&'a str, Option<Vec<f64>>>;

/// What is sent to the variables that `is_shader` accepts. Of two values for one name, the earlier is later here.
pub fn constants(tokens: &[Token], is_shader: impl Fn(&str) -> bool) -> Vec<Sent> {
    let (mut variables, tails) = (Variables::default(), (0..tokens.len()).map(|at| &tokens[at..]));
    for tail in tails.clone() {
        if let [Word(name), Mark("="), value @ ..] = tail {
            let constant = expression(&mut &*value, &variables, 0).filter(|_| !variables.contains_key(name));
            variables.insert(name, constant);
        }
    }
    let sent = |tail: &[Token]| match tail {
        [Word(shader), Mark(":"), Word("send" | "sendColor"), Mark("("), Text(name), Mark(","), values @ ..]
            if is_shader(shader) =>
        {
            let (mut values, is_by_column) = match values {
                [Text(layout), Mark(","), rest @ ..] => (rest, layout.text() == "column"),
                _ => (values, false),
            };
            Some(Sent { name: name.text().to_owned(), numbers: list(&mut values, ")", &variables, 0)?, is_by_column })
        }
        _ => None,
    };
    tails.rev().filter_map(sent).collect()
}

/// The numbers of the expressions up to `closer`.
fn list(rest: &mut &[Token], closer: &str, variables: &Variables, depth: usize) -> Option<Vec<f64>> {
    let mut numbers = Vec::new();
    while rest.first() != Some(&Mark(closer)) {
        numbers.extend(expression(rest, variables, depth)?);
        *rest = rest.strip_prefix(&[Mark(",")]).unwrap_or(rest);
    }
    *rest = &rest[1..];
    Some(numbers)
}

fn expression(rest: &mut &[Token], variables: &Variables, depth: usize) -> Option<Vec<f64>> {
    while let [Word(_), Mark("."), field @ ..] = *rest {
        *rest = field;
    }
    let numbers;
    (numbers, *rest) = match *rest {
        [Number(number), after @ ..] => (vec![*number], after),
        [Mark("-"), Number(number), after @ ..] => (vec![-number], after),
        [Word(truth @ ("true" | "false")), after @ ..] => (vec![f64::from(*truth == "true")], after),
        [Word(name), after @ ..] => (variables.get(name)?.clone()?, after),
        [Mark("{"), inside @ ..] if depth < MAX_DEPTH => {
            let mut after = inside;
            (list(&mut after, "}", variables, depth + 1)?, after)
        }
        _ => return None,
    };
    let goes_on = matches!(rest.first(), Some(Mark(next) | Word(next)) if OPERATORS.contains(next));
    (!goes_on && numbers.len() <= MAX_NUMBERS).then_some(numbers)
}
