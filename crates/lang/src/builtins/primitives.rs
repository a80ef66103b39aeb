//! Operators that work as built-in functions do, though no name gives them.

use super::Body::{Full, Plain};
use super::{Builtin, each};
use crate::Vector;
use crate::budget::Fallible;
use crate::eval::Machine;

pub(crate) static NEGATE: Builtin = Builtin::new("-", "x", each!(|x| -x));
pub(crate) static IDENTITY: Builtin = Builtin::new("+", "x", each!(|x| x));
pub(crate) static NOT: Builtin = Builtin::new("not", "x", Plain(|x| Some((!x[0].is_true()).into())));
pub(crate) static RANGE: Builtin = Builtin::new("..", "start stop step", Full(range));

fn range(machine: &mut Machine<'_>, arguments: &[Vector]) -> Fallible {
    let or =
        |index: usize, default| if arguments[index].is_empty() { Some(default) } else { arguments[index].number() };
    let (Some(start), Some(stop), Some(step)) = (or(0, 0.0), arguments[1].number(), or(2, 1.0)) else {
        return Ok(Vector::NULL);
    };
    let length = if step == 0.0 { 0 } else { ((stop - start) / step).ceil() as usize };
    machine.budget().check_room(length)?;
    Ok(Vector::from_fn(length, |index| start + step * index as f64))
}
