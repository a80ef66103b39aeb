//! Work on each number of a vector, or on each pair from two.

use multiversion::multiversion;

use super::{LANES, Lanes, Vector};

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
            numbers if numbers.len() > LANES => Self::long(numbers.iter().map(|&number| operation(number))),
            numbers => Self::from_fn(numbers.len(), |index| operation(numbers[index])),
        }
    }

    /// As [`Self::map`], over its own numbers if nothing else holds them.
    #[inline]
    pub(crate) fn apply(&mut self, operation: impl Fn(f64) -> f64) {
        if let Some(few) = self.lanes().map(Lanes::as_slice) {
            return self.set_lanes(Lanes::from_fn(few.len(), |index| operation(few[index])));
        }
        match self.unshared() {
            Some(numbers) => apply_to_all(numbers, operation),
            None => {
                let numbers = self.as_numbers();
                *self = Self::filled(numbers.len(), |copy| {
                    copy.copy_from_slice(numbers);
                    apply_to_all(copy, operation);
                });
            }
        }
    }

    /// As [`Self::combine`], over the numbers of the longer side if nothing else holds them.
    #[inline]
    pub(super) fn absorb(&mut self, other: &mut Self, operation: impl Fn(f64, f64) -> f64) {
        if update(self, other, &operation) {
            return;
        }
        if update(other, self, |b, a| operation(a, b)) {
            return std::mem::swap(self, other);
        }
        *self = self.combine(other, operation);
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn apply_to_all<F: Fn(f64) -> f64>(numbers: &mut [f64], operation: F) {
    for number in numbers {
        *number = operation(*number);
    }
}

/// Combines `shorter` into `longer`, and says whether it could.
#[inline]
fn update(longer: &mut Vector, shorter: &Vector, operation: impl Fn(f64, f64) -> f64) -> bool {
    let others = shorter.as_numbers();
    let Some(numbers) = longer.unshared().filter(|numbers| (1..=numbers.len()).contains(&others.len())) else {
        return false;
    };
    if let &[other] = others {
        numbers.iter_mut().for_each(|number| *number = operation(*number, other));
    } else if others.len() == numbers.len() {
        numbers.iter_mut().zip(others).for_each(|(number, &other)| *number = operation(*number, other));
    } else if let (&[x, y], (pairs, [])) = (others, numbers.as_chunks_mut()) {
        pairs.iter_mut().for_each(|[a, b]| (*a, *b) = (operation(*a, x), operation(*b, y)));
    } else {
        for run in numbers.chunks_mut(others.len()) {
            run.iter_mut().zip(others).for_each(|(number, &other)| *number = operation(*number, other));
        }
    }
    true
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
