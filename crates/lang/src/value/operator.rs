//! The binary operators.

use std::cmp::Ordering;

use super::{Element, Lanes, Vector};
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
    /// Does as [`Self::apply`] in the commonest cases, which take no memory, and says whether this is one.
    #[inline(always)]
    pub fn apply_to_short(self, left: &mut Vector, right: &Vector) -> bool {
        if let (Some(a), Some(b)) = (left.number(), right.number()) {
            let result = self.apply_to_numbers(a, b);
            if !result.is_nan() {
                left.set_number(result);
                return true;
            }
        }
        left.lanes_mut().zip(right.lanes()).is_some_and(|(a, b)| self.apply_to_lanes(a, b))
    }

    /// Leaves the result in `a` if it can, and says whether it has.
    #[inline(always)]
    pub fn apply_to_lanes(self, a: &mut Lanes, b: &Lanes) -> bool {
        match self {
            Self::Add => a.combine(b, |a, b| a + b),
            Self::Subtract => a.combine(b, |a, b| a - b),
            Self::Multiply => a.combine(b, |a, b| a * b),
            Self::Divide => a.combine(b, |a, b| a / b),
            Self::Less | Self::Greater => {
                let wanted = if self == Self::Less { Ordering::Less } else { Ordering::Greater };
                *a = Lanes::one((compare_runs(a.as_slice(), b.as_slice()) == wanted).into());
                true
            }
            _ => false,
        }
    }

    /// For two single numbers. Unlike the operator itself, this gives `nan` whenever either is.
    #[inline(always)]
    pub fn apply_to_numbers(self, a: f64, b: f64) -> f64 {
        let unless_nan = |result: f64| if a.is_nan() || b.is_nan() { f64::NAN } else { result };
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::FloorDivide => floor(a / b),
            Self::Modulo => modulo(a, b),
            Self::Power => unless_nan(power(a, b)),
            Self::Equal => unless_nan((a == b).into()),
            Self::NotEqual => unless_nan((a != b).into()),
            Self::Less => unless_nan((a < b).into()),
            Self::Greater => unless_nan((a > b).into()),
            Self::LessOrEqual => unless_nan((a <= b).into()),
            Self::GreaterOrEqual => unless_nan((a >= b).into()),
            Self::In | Self::Xor | Self::Index => f64::NAN,
        }
    }

    /// Leaves the result in `left`, and anything in `right`.
    #[inline(never)]
    pub fn apply(self, left: &mut Vector, right: &mut Vector, budget: &mut Budget) -> Fallible<()> {
        let ordered = |test: fn(Ordering) -> bool| left.compare(right).map_or(Vector::NULL, |order| test(order).into());
        if self.compares() {
            budget.visit(left.weight().min(right.weight()))?;
        }
        match self {
            Self::Add => left.absorb(right, |a, b| a + b),
            Self::Subtract => left.absorb(right, |a, b| a - b),
            Self::Multiply => left.absorb(right, |a, b| a * b),
            Self::Divide => left.absorb(right, |a, b| a / b),
            Self::FloorDivide => left.absorb(right, |a, b| floor(a / b)),
            Self::Modulo => left.absorb(right, modulo),
            Self::Power => left.absorb(right, power),
            Self::Equal => *left = (left == right).into(),
            Self::NotEqual => *left = (left != right).into(),
            Self::Less => *left = ordered(Ordering::is_lt),
            Self::Greater => *left = ordered(Ordering::is_gt),
            Self::LessOrEqual => *left = ordered(Ordering::is_le),
            Self::GreaterOrEqual => *left = ordered(Ordering::is_ge),
            Self::In => *left = right.contains(left, budget)?.into(),
            Self::Xor => *left = exclusive_or(left, right, budget)?,
            Self::Index => {
                left.select(right);
                left.take_from(right);
            }
        }
        budget.admit(left)
    }

    pub fn is_arithmetic(self) -> bool {
        matches!(self, Self::Add | Self::Subtract | Self::Multiply | Self::Divide)
    }

    pub fn compares(self) -> bool {
        (Self::Equal as u8..=Self::GreaterOrEqual as u8).contains(&(self as u8))
    }
}

#[inline]
fn modulo(a: f64, b: f64) -> f64 {
    a - floor(a / b) * b
}

#[inline]
fn power(a: f64, b: f64) -> f64 {
    if b == 2.0 { a * a } else { a.powf(b) }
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

/// Dictionary order.
#[inline]
fn compare_runs(a: &[f64], b: &[f64]) -> Ordering {
    let mut orders = a.iter().zip(b).map(|(&a, &b)| compare_numbers(a, b));
    orders.find(|order| order.is_ne()).unwrap_or(a.len().cmp(&b.len()))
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
    let whole = index as i64;
    if index >= 0.0 && whole < length as i64 {
        whole as usize
    } else {
        (floor(index) as i64).rem_euclid(length as i64) as usize
    }
}

impl Vector {
    /// Dictionary order, if the elements that decide it are of one type.
    #[inline]
    pub(crate) fn compare(&self, other: &Self) -> Option<Ordering> {
        if self.as_elements().is_empty() && other.as_elements().is_empty() {
            return Some(compare_runs(self.as_numbers(), other.as_numbers()));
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

    /// `self[index]`, if this is a stream or has only numbers.
    #[inline]
    pub(crate) fn select_number(&self, index: f64) -> Option<f64> {
        match self.numbers() {
            Some(numbers) => Some(numbers[wrap(index, numbers.len())]),
            None => self.stream().map(|stream| stream.at(index)),
        }
    }

    /// Replaces `indices` with `self[indices]`.
    #[inline(always)]
    pub(crate) fn select(&self, indices: &mut Self) {
        match (self.numbers(), self.stream()) {
            (Some(numbers), _) => indices.apply(|index| numbers[wrap(index, numbers.len())]),
            (_, Some(stream)) => indices.apply(stream.reader()),
            _ if self.is_empty() => indices.set_lanes(Lanes::EMPTY),
            _ => *indices = select_elements(self.as_elements(), indices.as_numbers()),
        }
    }
}

#[inline(never)]
fn select_elements(elements: &[Element], indices: &[f64]) -> Vector {
    let element = |&index: &f64| elements[wrap(index, elements.len())].clone();
    if let [index] = indices { element(index).into() } else { indices.iter().map(element).collect() }
}
