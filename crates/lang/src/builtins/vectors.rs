//! Functions of whole vectors.

use std::cmp::Ordering;

use fragloom_base::Diagnostic;

use crate::budget::Fallible;
use crate::eval::Machine;
use crate::value::{Distribution, Element, Stream, Vector};

/// The numbers of the first argument, and the size of the groups that the second puts them in.
fn groups(arguments: &[Vector]) -> Option<(&[f64], usize)> {
    let width = arguments.get(1).map_or(Some(1.0), Vector::number)? as usize;
    (width > 0 && arguments[0].as_elements().is_empty()).then(|| (arguments[0].as_numbers(), width))
}

pub(super) fn fold(
    machine: &mut Machine<'_>,
    arguments: &[Vector],
    start: f64,
    step: impl Fn(f64, f64) -> f64,
) -> Fallible {
    let Some((numbers, width)) = groups(arguments) else { return Ok(Vector::NULL) };
    machine.budget().check_room(width)?;
    if width == 1 {
        return Ok(numbers.iter().copied().fold(start, step).into());
    }
    Ok(Vector::filled(width, |totals| {
        totals.fill(start);
        for row in numbers.chunks(width) {
            totals.iter_mut().zip(row).for_each(|(total, &number)| *total = step(*total, number));
        }
    }))
}

pub(super) fn sum(machine: &mut Machine<'_>, arguments: &[Vector]) -> Fallible {
    fold(machine, arguments, 0.0, |a, b| a + b)
}

/// The mean of nothing is zero. Flitter's manual says `inf`, but scenes that average state before it is set need zero.
pub(super) fn mean(machine: &mut Machine<'_>, arguments: &[Vector]) -> Fallible {
    let (sums, length) = (sum(machine, arguments)?, arguments[0].len());
    let sums = sums.as_numbers();
    let (rows, rest) = (length / sums.len().max(1), length % sums.len().max(1));
    let members = |column: usize| (rows + usize::from(column < rest)).max(1);
    Ok(Vector::from_fn(sums.len(), |column| sums[column] / members(column) as f64))
}

pub(super) fn accumulate(arguments: &[Vector]) -> Option<Vector> {
    let (numbers, width) = groups(arguments)?;
    let mut totals = numbers.to_vec();
    for index in width..totals.len() {
        totals[index] += totals[index - width];
    }
    Some(totals.into())
}

pub(super) fn count(machine: &mut Machine<'_>, arguments: &[Vector]) -> Fallible {
    let (wanted, among) = (&arguments[0], &arguments[1]);
    machine.budget().visit(wanted.weight().saturating_mul(among.len()))?;
    Ok(Vector::from_fn(wanted.len(), |index| {
        let wanted = wanted.element(index);
        among.elements().filter(|element| *element == wanted).count() as f64
    }))
}

/// The first of the candidates that no other is `beyond`, if they can all be compared, and its index.
fn winner<T>(
    candidates: impl Iterator<Item = T>,
    beyond: Ordering,
    compare: impl Fn(&T, &T) -> Option<Ordering>,
) -> Option<(usize, T)> {
    let mut candidates = candidates.enumerate();
    let first = candidates.next()?;
    candidates.try_fold(first, |best, next| Some(if compare(&next.1, &best.1)? == beyond { next } else { best }))
}

/// Nodes are never compared, as that can take long and they have no order.
fn find_extreme(arguments: &[Vector], beyond: Ordering) -> Option<(usize, Vector)> {
    if arguments.iter().flat_map(Vector::as_elements).any(|element| element.node().is_some()) {
        return None;
    }
    let [only] = arguments else {
        return winner(arguments.iter(), beyond, |a, b| a.compare(b)).map(|(index, best)| (index, best.clone()));
    };
    if let Some(numbers) = only.numbers() {
        let passing_over_nan = |a: &&f64, b: &&f64| a.partial_cmp(b).or(Some(Ordering::Equal));
        return winner(numbers.iter(), beyond, passing_over_nan).map(|(index, &best)| (index, best.into()));
    }
    winner(only.elements(), beyond, Element::compare).map(|(index, best)| (index, best.into()))
}

pub(super) fn extreme(arguments: &[Vector], beyond: Ordering) -> Option<Vector> {
    find_extreme(arguments, beyond).map(|(_, best)| best)
}

pub(super) fn extreme_number(numbers: &[f64], beyond: Ordering) -> Option<f64> {
    winner(numbers.iter().copied(), beyond, f64::partial_cmp).map(|(_, best)| best)
}

pub(super) fn extreme_index(arguments: &[Vector], beyond: Ordering) -> Option<Vector> {
    find_extreme(arguments, beyond).map(|(index, _)| (index as f64).into())
}

pub(super) fn sort(machine: &mut Machine<'_>, arguments: &[Vector]) -> Fallible {
    let values = &arguments[0];
    if values.len() < 2 {
        return Ok(values.clone());
    }
    machine.budget().visit(values.weight().saturating_mul(values.len().ilog2() as usize))?;
    if let Some(numbers) = values.numbers() {
        let mut numbers = numbers.to_vec();
        numbers.sort_unstable_by(f64::total_cmp);
        return Ok(numbers.into());
    }
    if !values.as_elements().iter().all(|element| matches!(element, Element::Text(_))) {
        return Err(Diagnostic::error("`sort` takes only numbers, or only strings").into());
    }
    let mut texts = values.as_elements().to_vec();
    texts.sort_by(|a, b| a.compare(b).unwrap_or(Ordering::Equal));
    Ok(texts.into_iter().collect())
}

pub(super) fn zip(machine: &mut Machine<'_>, arguments: &[Vector]) -> Fallible {
    let columns: Vec<_> = arguments.iter().filter(|column| !column.is_empty()).collect();
    let length = columns.iter().map(|column| column.len()).max().unwrap_or(0).saturating_mul(columns.len());
    machine.budget().check_room(length)?;
    if columns.iter().all(|column| column.numbers().is_some()) {
        return Ok(Vector::filled(length, |numbers| {
            for (offset, column) in columns.iter().map(|column| column.as_numbers()).enumerate() {
                for rows in numbers.chunks_mut(columns.len() * column.len()) {
                    rows.chunks_exact_mut(columns.len()).zip(column).for_each(|(row, number)| row[offset] = *number);
                }
            }
        }));
    }
    let element = |index: usize| {
        let column = columns[index % columns.len()];
        column.element(index / columns.len() % column.len())
    };
    Ok((0..length).map(element).collect())
}

pub(super) fn stream(arguments: &[Vector], distribution: Distribution) -> Option<Vector> {
    Some(Stream { distribution, seed: arguments.first().unwrap_or(&Vector::NULL).seed_hash() }.into())
}

pub(super) fn shuffle(machine: &mut Machine<'_>, arguments: &[Vector]) -> Fallible {
    let misused =
        || Diagnostic::error("`shuffle` needs a random source first").hint("write `shuffle(uniform(seed), xs)`");
    let source = arguments[0].stream().ok_or_else(misused)?;
    machine.budget().work(arguments[1].len())?;
    let mut elements: Vec<_> = arguments[1].elements().collect();
    source.shuffle(&mut elements);
    Ok(elements.into_iter().collect())
}
