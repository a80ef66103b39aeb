//! A value that moves from key to key.

use fragloom_base::Diagnostic;

use super::maths::{ease, mix};
use crate::budget::Fallible;
use crate::eval::Machine;
use crate::value::{Item, Vector};

type Easing = fn(f64) -> f64;

const EASINGS: [(&str, Easing); 10] = [
    ("linear", |x| x),
    ("hold", |_| 0.0),
    ("quad", |x| ease(x, |x| x * x)),
    ("quad_in", |x| x * x),
    ("quad_out", |x| 1.0 - (1.0 - x).powi(2)),
    ("cubic", |x| ease(x, |x| x * x * x)),
    ("cubic_in", |x| x * x * x),
    ("cubic_out", |x| 1.0 - (1.0 - x).powi(3)),
    ("sine", |x| (1.0 - (std::f64::consts::PI * x).cos()) / 2.0),
    ("snap", |x| ease(x, f64::sqrt)),
];

/// Each key has an equal share of the values, and the easings go to the spans in turn. Several `x` give a value each.
pub(super) fn keyframes(machine: &mut Machine<'_>, arguments: &[Vector]) -> Fallible {
    let [Some(xs), Some(times), Some(values)] = [0, 1, 2].map(|index| arguments[index].numbers()) else {
        return Ok(Vector::NULL);
    };
    if !times.is_sorted() {
        return Err(Diagnostic::error("`keyframes` needs its times in order, from the earliest").into());
    }
    if values.len() % times.len() != 0 {
        let message = format!("`keyframes` has {} times, so it cannot share out {} values", times.len(), values.len());
        return Err(Diagnostic::error(message).into());
    }
    let easings = arguments.get(3).into_iter().flat_map(Vector::items).map(easing).collect::<Result<Vec<_>, _>>()?;
    let width = values.len() / times.len();
    machine.budget().check_room(xs.len().saturating_mul(width))?;
    let value_at = |&x: &f64| {
        let passed = times.partition_point(|time| *time <= x);
        let (from, to) = (passed.saturating_sub(1), passed.min(times.len() - 1));
        let share = if from == to { 0.0 } else { (x - times[from]) / (times[to] - times[from]) };
        let share = easings.get(from % easings.len().max(1)).map_or(share, |easing| easing(share));
        (0..width).map(move |part| mix(share, values[from * width + part], values[to * width + part]))
    };
    Ok(xs.iter().flat_map(value_at).collect::<Vec<_>>().into())
}

fn easing(item: Item<'_>) -> Result<Easing, Diagnostic> {
    let name = if let Item::Symbol(name) | Item::Text(name) = item { name } else { "" };
    EASINGS.iter().find(|(known, _)| *known == name).map(|(_, easing)| *easing).ok_or_else(|| {
        let known = EASINGS.map(|(known, _)| format!(":{known}")).join(", ");
        Diagnostic::error("`keyframes` has no such easing").hint(format!("the easings are {known}"))
    })
}
