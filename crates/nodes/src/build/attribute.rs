//! An attribute's declaration, from which come its reading, its checks, its slider and its line in the manual.

use fragloom_lang::Vector;

#[derive(Clone, Copy, Debug)]
pub struct Attribute {
    pub name: &'static str,
    pub kind: Kind,
    /// Empty where the default is no value, or is not a constant. A choice's default is its first option.
    pub default: &'static [f64],
    /// The range of everyday values.
    pub usual: [f64; 2],
    /// A value outside this range is an error.
    pub allowed: [f64; 2],
    pub unit: Unit,
    pub meaning: &'static str,
}

/// How a value follows the picture to another size. A node reads it, or its default, in real pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    /// It stays as it is.
    Other,
    /// A length. One that the scene gives in whole numbers may be read as a fraction.
    Pixels,
    PerPixel,
    /// A picture's width and height, which stay whole.
    Size,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// This many numbers, or one that stands for them all.
    Numbers(usize),
    /// The same, rounded down.
    Integers(usize),
    Flags(usize),
    /// Any number of numbers.
    List,
    Text,
    Choice(&'static [&'static str]),
    Any,
}

/// Why a value does not fit an attribute.
#[derive(Debug, PartialEq)]
pub enum Misfit {
    Shape,
    NotFinite,
    OutOfRange,
}

impl Attribute {
    pub const fn new(name: &'static str, kind: Kind, meaning: &'static str) -> Self {
        Self { name, kind, default: &[], usual: [0.0, 1.0], allowed: [f64::MIN, f64::MAX], unit: Unit::Other, meaning }
    }

    pub const fn numbers(name: &'static str, default: &'static [f64], meaning: &'static str) -> Self {
        Self { default, ..Self::new(name, Kind::Numbers(default.len()), meaning) }
    }

    pub const fn integers(name: &'static str, default: &'static [f64], meaning: &'static str) -> Self {
        Self { default, ..Self::new(name, Kind::Integers(default.len()), meaning) }
    }

    /// One that is false unless it is set.
    pub const fn flag(name: &'static str, meaning: &'static str) -> Self {
        Self { default: &[0.0], ..Self::new(name, Kind::Flags(1), meaning) }
    }

    /// One that is true unless it is set to false.
    pub const fn flag_on(name: &'static str, meaning: &'static str) -> Self {
        Self { default: &[1.0], ..Self::flag(name, meaning) }
    }

    pub const fn usually(self, low: f64, high: f64) -> Self {
        Self { usual: [low, high], ..self }
    }

    pub const fn allowing(self, low: f64, high: f64) -> Self {
        Self { allowed: [low, high], ..self }
    }

    pub const fn at_most(self, high: f64) -> Self {
        self.allowing(f64::MIN, high)
    }

    pub const fn in_unit(self, unit: Unit) -> Self {
        Self { unit, ..self }
    }

    pub const fn in_pixels(self) -> Self {
        self.in_unit(Unit::Pixels)
    }

    pub(crate) fn check(&self, value: &Vector) -> Result<(), Misfit> {
        let count = match self.kind {
            Kind::Text | Kind::Any => return Ok(()),
            Kind::Choice(_) => return self.choice(value).map(drop).ok_or(Misfit::Shape),
            Kind::List => value.len(),
            Kind::Numbers(count) | Kind::Integers(count) | Kind::Flags(count) => count,
        };
        let numbers = value.plain_numbers().filter(|numbers| [1, count].contains(&numbers.len()));
        numbers.ok_or(Misfit::Shape)?.iter().try_for_each(|number| match number {
            number if !number.is_finite() => Err(Misfit::NotFinite),
            number if !(self.allowed[0]..=self.allowed[1]).contains(number) => Err(Misfit::OutOfRange),
            _ => Ok(()),
        })
    }

    /// The numbers that `value` stands for, if it fits.
    pub(crate) fn read<const N: usize>(&self, value: &Vector) -> Option<[f64; N]> {
        self.check(value).ok()?;
        let numbers = value.numbers()?;
        let whole = |number: f64| if matches!(self.kind, Kind::Integers(_)) { number.floor() } else { number };
        Some(std::array::from_fn(|index| whole(numbers[index % numbers.len()])))
    }

    pub(crate) fn choice(&self, value: &Vector) -> Option<&'static str> {
        let name = value.as_str()?;
        self.kind.options().iter().copied().find(|option| option.eq_ignore_ascii_case(name))
    }
}

impl Kind {
    pub fn options(self) -> &'static [&'static str] {
        if let Self::Choice(options) = self { options } else { &[] }
    }

    /// What a value of this kind is, as in "takes ...".
    pub fn describe(self) -> String {
        match self {
            Self::Numbers(1) => "a number".into(),
            Self::Integers(1) => "a whole number".into(),
            Self::Flags(1) => "`true` or `false`".into(),
            Self::Numbers(count) => format!("1 or {count} numbers"),
            Self::Integers(count) => format!("1 or {count} whole numbers"),
            Self::Flags(count) => format!("1 or {count} of `true` and `false`"),
            Self::List => "numbers".into(),
            Self::Text => "text".into(),
            Self::Choice(options) => options.iter().map(|option| format!("`:{option}`")).collect::<Vec<_>>().join(", "),
            Self::Any => "any value".into(),
        }
    }
}
