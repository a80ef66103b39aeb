//! Vectors of up to four numbers, which most are. They need no allocation.

pub(crate) const LANES: usize = 4;

/// A word whose unused values tell the other forms of a vector apart.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(usize)]
enum Length {
    Zero,
    One,
    Two,
    Three,
    Four,
}

/// The numbers repeat to fill every lane, so that arithmetic need not look at lengths.
///
/// They come first, so that a copy reads them in the pieces in which they were written; otherwise the CPU stalls.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Lanes {
    numbers: [f64; LANES],
    length: Length,
}

impl Lanes {
    pub const EMPTY: Self = Self { numbers: [0.0; LANES], length: Length::Zero };

    #[inline(always)]
    pub fn one(number: f64) -> Self {
        Self { numbers: [number; LANES], length: Length::One }
    }

    /// `length` is at most [`LANES`].
    #[inline(always)]
    pub fn from_fn(length: usize, mut number: impl FnMut(usize) -> f64) -> Self {
        if length == 0 {
            return Self::EMPTY;
        }
        let a = number(0);
        if length == 1 {
            return Self::one(a);
        }
        let b = number(1);
        if length == 2 {
            return Self { numbers: [a, b, a, b], length: Length::Two };
        }
        let c = number(2);
        let (d, length) = if length == 3 { (a, Length::Three) } else { (number(3), Length::Four) };
        Self { numbers: [a, b, c, d], length }
    }

    #[inline(always)]
    pub fn as_slice(&self) -> &[f64] {
        &self.numbers[..self.length as usize]
    }

    #[inline(always)]
    pub fn number(&self) -> Option<f64> {
        (self.length == Length::One).then_some(self.numbers[0])
    }

    /// It copies every lane and drops the spare ones, as a copy of a fixed length needs no call.
    #[inline(always)]
    pub fn append_to(&self, numbers: &mut Vec<f64>) {
        let length = numbers.len() + self.length as usize;
        numbers.extend_from_slice(&self.numbers);
        numbers.truncate(length);
    }

    /// Writes every lane, and gives how many of them count.
    #[inline(always)]
    pub fn copy_to(&self, numbers: &mut [f64]) -> usize {
        numbers[..LANES].copy_from_slice(&self.numbers);
        self.length as usize
    }

    /// Equality with no branch. It may deny that `nan` is itself, or that two nulls are the same.
    #[inline(always)]
    pub fn is_same(&self, other: &Self) -> bool {
        (0..LANES).fold(self.length == other.length, |same, lane| same & (self.numbers[lane] == other.numbers[lane]))
    }

    /// Applies `operation` in every lane, unless the last lane would not repeat the first. Says whether it did.
    #[inline(always)]
    pub fn combine(&mut self, other: &Self, operation: impl Fn(f64, f64) -> f64) -> bool {
        match self.length as usize * other.length as usize {
            0 => self.length = Length::Zero,
            6 => return false,
            _ => {
                self.numbers = std::array::from_fn(|lane| operation(self.numbers[lane], other.numbers[lane]));
                self.length = self.length.max(other.length);
            }
        }
        true
    }
}
