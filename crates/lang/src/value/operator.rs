//! The binary operators.

use std::cmp::Ordering;

use super::{Element, LANES, Lanes, Vector};
use crate::budget::{Budget, Fallible};
use crate::number::floor;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Modulo,
    Power,
    Equal,
    NotEqual,
    Less,
    Greater,
    LessOrEqual,
    GreaterOrEqual,
    In,
    Xor,
    Index,
}

impl Operator {
    /// A short cut for the commonest case: plain arithmetic on short vectors.
    #[inline(always)]
    pub fn apply_to_lanes(self, left: &Vector, right: &Vector) -> Option<Lanes> {
        let (left, right) = (left.lanes()?, right.lanes()?);
        match self {
            Self::Add => left.combine(right, |a, b| a + b),
            Self::Subtract => left.combine(right, |a, b| a - b),
            Self::Multiply => left.combine(right, |a, b| a * b),
            Self::Divide => left.combine(right, |a, b| a / b),
            Self::Less => Some(Lanes::one((left.number()? < right.number()?).into())),
            Self::Greater => Some(Lanes::one(compare_numbers(left.number()?, right.number()?).is_gt().into())),
            _ => None,
        }
    }

    #[inline(never)]
    pub fn apply(self, left: &Vector, right: &Vector, budget: &mut Budget) -> Fallible {
        let ordered = |test: fn(Ordering) -> bool| left.compare(right).map_or(Vector::NULL, |order| test(order).into());
        if self.compares() {
            budget.visit(left.weight().min(right.weight()))?;
        }
        let result = match self {
            Self::Add => left.combine(right, |a, b| a + b),
            Self::Subtract => left.combine(right, |a, b| a - b),
            Self::Multiply => left.combine(right, |a, b| a * b),
            Self::Divide => left.combine(right, |a, b| a / b),
            Self::FloorDivide => left.combine(right, |a, b| floor(a / b)),
            Self::Modulo => left.combine(right, |a, b| a - floor(a / b) * b),
            Self::Power => left.combine(right, |a, b| if b == 2.0 { a * a } else { a.powf(b) }),
            Self::Equal => (left == right).into(),
            Self::NotEqual => (left != right).into(),
            Self::Less => ordered(Ordering::is_lt),
            Self::Greater => ordered(Ordering::is_gt),
            Self::LessOrEqual => ordered(Ordering::is_le),
            Self::GreaterOrEqual => ordered(Ordering::is_ge),
            Self::In => right.contains(left, budget)?.into(),
            Self::Xor => exclusive_or(left, right, budget)?,
            Self::Index => left.select(right),
        };
        budget.admit(&result)?;
        Ok(result)
    }

    fn compares(self) -> bool {
        (Self::Equal as u8..=Self::GreaterOrEqual as u8).contains(&(self as u8))
    }
}

fn exclusive_or(left: &Vector, right: &Vector, budget: &mut Budget) -> Fallible {
    budget.visit(left.len() + right.len())?;
    Ok(match (left.is_true(), right.is_true()) {
        (false, _) => right.clone(),
        (true, false) => left.clone(),
        (true, true) => false.into(),
    })
}

/// `nan` is greater than whatever it is compared with, on either side, as in Flitter.
#[inline]
fn compare_numbers(a: f64, b: f64) -> Ordering {
    a.partial_cmp(&b).unwrap_or(Ordering::Greater)
}

impl Element {
    pub(crate) fn compare(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => Some(compare_numbers(*a, *b)),
            (Self::Text(a), Self::Text(b)) => Some(a.as_str().cmp(b.as_str())),
            _ => (self == other).then_some(Ordering::Equal),
        }
    }
}

/// The element that index `index` stands for in a vector of `length`, which is not zero.
#[inline]
fn wrap(index: f64, length: usize) -> usize {
    let index = floor(index) as i64;
    if (index as u64) < length as u64 { index as usize } else { index.rem_euclid(length as i64) as usize }
}

impl Vector {
    /// Applies `operation` to each pair of numbers, repeating the shorter vector.
    #[inline]
    pub(crate) fn combine(&self, other: &Self, operation: impl Fn(f64, f64) -> f64) -> Self {
        match (self.as_numbers(), other.as_numbers()) {
            ([], _) | (_, []) => Self::NULL,
            (&[a], &[b]) => operation(a, b).into(),
            (a, b) => combine_many(a, b, operation),
        }
    }

    #[inline]
    pub(crate) fn map(&self, operation: impl Fn(f64) -> f64) -> Self {
        match self.as_numbers() {
            &[number] => operation(number).into(),
            numbers => Self::from_fn(numbers.len(), |index| operation(numbers[index])),
        }
    }

    /// Dictionary order, if the elements that decide it are of one type.
    #[inline]
    pub(crate) fn compare(&self, other: &Self) -> Option<Ordering> {
        if let (&[a], &[b]) = (self.as_numbers(), other.as_numbers()) {
            return Some(compare_numbers(a, b));
        }
        let mut orders = self.elements().zip(other.elements()).map(|(a, b)| a.compare(&b));
        orders.find(|order| *order != Some(Ordering::Equal)).unwrap_or(Some(self.len().cmp(&other.len())))
    }

    fn contains(&self, part: &Self, budget: &mut Budget) -> Fallible<bool> {
        for start in 0..(self.len() + 1).saturating_sub(part.len()) {
            let mut cost = 1;
            let found = part.elements().enumerate().all(|(offset, element)| {
                cost += element.weight() / 4 + usize::from(offset > 0);
                element == self.element(start + offset)
            });
            budget.work(cost)?;
            if found {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// What the name at `index` gets from `let a;b;c=self`.
    #[inline]
    pub(crate) fn unpack(&self, index: usize) -> Self {
        match self.stream() {
            Some(stream) => stream.number(index as u64).into(),
            None if self.is_empty() => Self::NULL,
            None if index < self.len() => self.element(index).into(),
            None => self.element(index % self.len()).into(),
        }
    }

    /// `self[indices]`.
    #[inline]
    pub(crate) fn select(&self, indices: &Self) -> Self {
        if let Some(stream) = self.stream() {
            return indices.map(|index| stream.number(floor(index) as i64 as u64));
        }
        match (self.as_numbers(), self.as_elements(), indices.as_numbers()) {
            ([], [], _) => Self::NULL,
            (numbers, [], _) => indices.map(|index| numbers[wrap(index, numbers.len())]),
            (_, elements, &[index]) => elements[wrap(index, elements.len())].clone().into(),
            (_, elements, indices) => {
                indices.iter().map(|&index| elements[wrap(index, elements.len())].clone()).collect()
            }
        }
    }
}

#[inline(never)]
fn combine_many(a: &[f64], b: &[f64], operation: impl Fn(f64, f64) -> f64) -> Vector {
    match (a, b) {
        (_, &[b]) if a.len() > LANES => Vector::long(a.iter().map(|&a| operation(a, b))),
        (&[a], _) if b.len() > LANES => Vector::long(b.iter().map(|&b| operation(a, b))),
        _ if a.len() == b.len() && a.len() > LANES => Vector::long(a.iter().zip(b).map(|(&a, &b)| operation(a, b))),
        _ => Vector::from_fn(a.len().max(b.len()), |index| operation(repeating(a, index), repeating(b, index))),
    }
}

/// The number at `index` when `numbers` repeat without end.
#[inline]
pub(crate) fn repeating(numbers: &[f64], index: usize) -> f64 {
    numbers.get(index).copied().unwrap_or_else(|| numbers[index % numbers.len()])
}
