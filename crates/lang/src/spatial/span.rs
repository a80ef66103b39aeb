//! Interval arithmetic: what an operation can give, where each number is known only to lie in a span.

use smallvec::SmallVec;

use crate::number::floor;
use crate::value::Operator;

/// The least and the most.
pub(super) type Span = [f64; 2];
pub(super) type Spans = SmallVec<[Span; 4]>;

/// A `nan` among the numbers is in the result too.
pub(super) fn hull(numbers: impl IntoIterator<Item = f64>) -> Span {
    let widen = |[low, high]: Span, number: f64| {
        if number.is_nan() || low.is_nan() { [f64::NAN; 2] } else { [low.min(number), high.max(number)] }
    };
    numbers.into_iter().fold([f64::INFINITY, f64::NEG_INFINITY], widen)
}

pub(super) fn magnitude([low, high]: Span) -> Span {
    [low.max(-high).max(0.0), high.max(-low)]
}

/// For a function that repeats every 1, and only rises or falls within each quarter of that.
pub(super) fn wave(function: fn(f64) -> f64, [low, high]: Span) -> Span {
    let quarters = (1..=4).map(|quarter| (floor(low * 4.0) + f64::from(quarter)) / 4.0).filter(|&at| at <= high);
    hull(quarters.flat_map(|at| [at.next_down(), at]).chain([low, high]).map(function))
}

/// Pairs the spans of two vectors, repeating the shorter.
pub(super) fn across(left: &[Span], right: &[Span], operator: Operator) -> Option<Spans> {
    let pairs = left.iter().cycle().zip(right.iter().cycle()).take(left.len().max(right.len()));
    pairs.map(|(&a, &b)| operate(operator, a, b)).collect()
}

fn operate(operator: Operator, a: Span, b: Span) -> Option<Span> {
    let at_ends = |a: Span| hull(a.into_iter().flat_map(|a| b.map(|b| operator.apply_to_numbers(a, b))));
    let has_zero = |[low, high]: Span| low <= 0.0 && high >= 0.0;
    match operator {
        Operator::Add | Operator::Subtract | Operator::Multiply => Some(at_ends(a)),
        Operator::Less | Operator::Greater | Operator::LessOrEqual | Operator::GreaterOrEqual => Some(at_ends(a)),
        Operator::Divide | Operator::FloorDivide => (!has_zero(b)).then(|| at_ends(a)),
        Operator::Modulo => match operate(Operator::FloorDivide, a, b)? {
            [least, most] if least == most => Some(at_ends(a)),
            _ => Some(hull([0.0, b[0], b[1]])),
        },
        Operator::Power if a[0] >= 0.0 => Some(at_ends(a)),
        Operator::Power if b[0] == b[1] && b[0] % 2.0 == 0.0 => Some(at_ends(magnitude(a))),
        Operator::Power if b[0] == b[1] && b[0] % 2.0 == 1.0 => Some(at_ends(a)),
        Operator::Equal | Operator::NotEqual if a[1] < b[0] || b[1] < a[0] => Some(at_ends(a)),
        Operator::Equal | Operator::NotEqual => Some([0.0, 1.0]),
        Operator::Power | Operator::In | Operator::Xor | Operator::Index => None,
    }
}
