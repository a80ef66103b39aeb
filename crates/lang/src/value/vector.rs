//! The one type of value: a vector of numbers, strings, nodes and functions.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use fragloom_base::Location;

use super::lanes::{LANES, Lanes};
use super::{Element, Item, Node, Stream, Text, same_number, symbol};
use crate::number::{parse_number, parse_time};

/// A value. Cloning it is cheap, and the default is null.
pub struct Vector(Storage);

/// Each vector has one form: the first of these that can hold it.
#[derive(Clone)]
enum Storage {
    Short(Lanes),
    Long(Arc<[f64]>),
    Single(Element),
    Mixed(Arc<[Element]>),
    /// Null to everything but indexing and truth.
    Stream(Stream),
    /// Null to everything. It stands for a file that could not be read, and says why.
    Unread(Arc<str>),
}

impl Vector {
    pub const NULL: Self = Self(Storage::Short(Lanes::EMPTY));

    /// The symbol `:name`.
    pub fn symbol(name: &str) -> Self {
        symbol::number_of(name).into()
    }

    /// The value of a `--define`: numbers, time codes, `:symbols` and bare strings, with `;` between them.
    pub fn from_define(text: &str) -> Self {
        let element = |part: &str| {
            let symbol = part.strip_prefix(':').map(symbol::number_of);
            let number = symbol.or_else(|| parse_number(part.trim())).or_else(|| parse_time(part));
            number.map_or_else(|| Element::text(part), Element::Number)
        };
        text.split(';').map(element).collect()
    }

    pub fn concat(&self, other: &Self) -> Self {
        self.elements().chain(other.elements()).collect()
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.as_numbers().len() + self.as_elements().len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        matches!(self.0, Storage::Stream(_) | Storage::Unread(_))
            || self.lanes().is_some_and(|lanes| lanes.as_slice().is_empty())
    }

    /// The elements, if there are some and all are numbers or symbols.
    #[inline]
    pub fn numbers(&self) -> Option<&[f64]> {
        Some(self.as_numbers()).filter(|numbers| !numbers.is_empty())
    }

    pub fn items(&self) -> impl Iterator<Item = Item<'_>> {
        let numbers = self.as_numbers().iter().map(|&number| Item::from_number(number));
        numbers.chain(self.as_elements().iter().map(Element::item))
    }

    /// The characters of a single string, or the name of a single symbol.
    pub fn as_str(&self) -> Option<&str> {
        match &self.0 {
            Storage::Single(Element::Text(text)) => Some(text.as_str()),
            _ => symbol::name_of(self.number()?),
        }
    }

    /// Where the characters of a single string lie verbatim in a source.
    pub fn text_location(&self) -> Option<Location> {
        let Storage::Single(Element::Text(text)) = &self.0 else { return None };
        if let Text::Placed(location) = &**text { Some(location.clone()) } else { None }
    }

    /// Whether there is anything here but zeroes and empty strings.
    #[inline]
    pub fn is_true(&self) -> bool {
        let is_true = |element: &Element| match element {
            Element::Number(number) => *number != 0.0,
            Element::Text(text) => !text.as_str().is_empty(),
            _ => true,
        };
        let numbers = self.as_numbers().iter().any(|&number| number != 0.0);
        numbers || self.as_elements().iter().any(is_true) || self.stream().is_some()
    }

    /// Empty unless every element is a number.
    #[inline]
    pub(crate) fn as_numbers(&self) -> &[f64] {
        match &self.0 {
            Storage::Short(lanes) => lanes.as_slice(),
            Storage::Long(numbers) => numbers,
            _ => &[],
        }
    }

    /// Empty if every element is a number.
    #[inline]
    pub(crate) fn as_elements(&self) -> &[Element] {
        match &self.0 {
            Storage::Single(element) => std::slice::from_ref(element),
            Storage::Mixed(elements) => elements,
            _ => &[],
        }
    }

    pub(crate) fn elements(&self) -> impl Iterator<Item = Element> {
        self.as_numbers().iter().copied().map(Element::Number).chain(self.as_elements().iter().cloned())
    }

    /// A vector of `length` numbers, each computed from its index.
    #[inline]
    pub(crate) fn from_fn(length: usize, number: impl FnMut(usize) -> f64) -> Self {
        if length > LANES { Self::long((0..length).map(number)) } else { Lanes::from_fn(length, number).into() }
    }

    /// There must be more numbers than lanes.
    #[inline]
    pub(super) fn long(numbers: impl Iterator<Item = f64>) -> Self {
        Self(Storage::Long(numbers.collect()))
    }

    /// Assignment, without the call that dropping the old value would take.
    #[inline(always)]
    pub(crate) fn set_lanes(&mut self, lanes: Lanes) {
        if let Storage::Short(old) = &mut self.0 { *old = lanes } else { *self = lanes.into() }
    }

    #[inline(always)]
    pub(crate) fn lanes(&self) -> Option<&Lanes> {
        if let Storage::Short(lanes) = &self.0 { Some(lanes) } else { None }
    }

    /// The only element, if it is a number.
    #[inline(always)]
    pub(crate) fn number(&self) -> Option<f64> {
        self.lanes()?.number()
    }

    #[inline]
    pub(crate) fn stream(&self) -> Option<Stream> {
        if let Storage::Stream(stream) = self.0 { Some(stream) } else { None }
    }

    pub(crate) fn unread(cause: &str) -> Self {
        Self(Storage::Unread(cause.into()))
    }

    /// Why this is null, if it is so for want of a file.
    #[inline]
    pub(crate) fn why_unread(&self) -> Option<&str> {
        if let Storage::Unread(cause) = &self.0 { Some(cause) } else { None }
    }

    /// Whether making this took no memory.
    #[inline]
    pub(crate) fn is_inline(&self) -> bool {
        !matches!(self.0, Storage::Long(_) | Storage::Mixed(_))
    }

    /// The element at `index`, which is below the length.
    #[inline]
    pub(crate) fn element(&self, index: usize) -> Element {
        self.as_numbers()
            .get(index)
            .map_or_else(|| self.as_elements()[index].clone(), |&number| Element::Number(number))
    }

    pub(crate) fn has_function(&self) -> bool {
        self.as_elements().iter().any(|element| matches!(element, Element::Function(_)))
    }

    /// See [`Element::weight`].
    #[inline]
    pub(crate) fn weight(&self) -> usize {
        self.as_elements().iter().map(Element::weight).fold(self.as_numbers().len(), usize::saturating_add)
    }

    /// Hands over the elements, unless all are numbers. A lone node stays unshared, so changing it copies nothing.
    #[inline]
    pub(crate) fn into_elements(self, mut take: impl FnMut(Element)) {
        match self.0 {
            Storage::Single(element) => take(element),
            Storage::Mixed(elements) => elements.iter().cloned().for_each(take),
            _ => {}
        }
    }
}

impl Clone for Vector {
    #[inline(always)]
    fn clone(&self) -> Self {
        #[inline(never)]
        fn share(storage: &Storage) -> Vector {
            Vector(storage.clone())
        }
        if let Storage::Short(lanes) = &self.0 { (*lanes).into() } else { share(&self.0) }
    }

    #[inline(always)]
    fn clone_from(&mut self, source: &Self) {
        if let Some(lanes) = source.lanes() { self.set_lanes(*lanes) } else { *self = source.clone() }
    }
}

impl From<Lanes> for Vector {
    #[inline(always)]
    fn from(lanes: Lanes) -> Self {
        Self(Storage::Short(lanes))
    }
}

impl Default for Vector {
    fn default() -> Self {
        Self::NULL
    }
}

impl PartialEq for Vector {
    fn eq(&self, other: &Self) -> bool {
        let (a, b) = (self.as_numbers(), other.as_numbers());
        let (c, d) = (self.as_elements(), other.as_elements());
        a.len() == b.len()
            && (std::ptr::eq(a, b) || a.iter().zip(b).all(|(&a, &b)| same_number(a, b)))
            && (std::ptr::eq(c, d) || c == d)
            && self.stream() == other.stream()
    }
}

impl Eq for Vector {}

impl Hash for Vector {
    fn hash<H: Hasher>(&self, state: &mut H) {
        // Adding zero turns -0 into 0, which it equals.
        state.write_u64(self.hash_with(|number| if number.is_nan() { f64::NAN } else { number + 0.0 }));
    }
}

impl From<f64> for Vector {
    #[inline]
    fn from(number: f64) -> Self {
        Lanes::one(number).into()
    }
}

impl From<bool> for Vector {
    #[inline]
    fn from(truth: bool) -> Self {
        f64::from(truth).into()
    }
}

impl From<&[f64]> for Vector {
    #[inline]
    fn from(numbers: &[f64]) -> Self {
        if numbers.len() > LANES {
            Self(Storage::Long(numbers.into()))
        } else {
            Lanes::from_fn(numbers.len(), |index| numbers[index]).into()
        }
    }
}

impl From<Vec<f64>> for Vector {
    fn from(numbers: Vec<f64>) -> Self {
        numbers.as_slice().into()
    }
}

impl<const N: usize> From<[f64; N]> for Vector {
    #[inline]
    fn from(numbers: [f64; N]) -> Self {
        numbers.as_slice().into()
    }
}

impl From<&str> for Vector {
    fn from(text: &str) -> Self {
        Element::text(text).into()
    }
}

impl From<String> for Vector {
    fn from(text: String) -> Self {
        Element::text(text).into()
    }
}

impl From<Node> for Vector {
    #[inline]
    fn from(node: Node) -> Self {
        Element::Node(node).into()
    }
}

/// The text at that place, which remembers the place.
impl From<Location> for Vector {
    fn from(location: Location) -> Self {
        Element::Text(Arc::new(Text::Placed(location))).into()
    }
}

impl From<Stream> for Vector {
    #[inline]
    fn from(stream: Stream) -> Self {
        Self(Storage::Stream(stream))
    }
}

impl From<Element> for Vector {
    #[inline]
    fn from(element: Element) -> Self {
        match element {
            Element::Number(number) => number.into(),
            other => Self(Storage::Single(other)),
        }
    }
}

impl FromIterator<Element> for Vector {
    fn from_iter<I: IntoIterator<Item = Element>>(elements: I) -> Self {
        let mut elements: Vec<_> = elements.into_iter().collect();
        if elements.iter().all(|element| element.number().is_some()) {
            Self::from_fn(elements.len(), |index| elements[index].number().unwrap_or_default())
        } else if elements.len() == 1 {
            elements.remove(0).into()
        } else {
            Self(Storage::Mixed(elements.into()))
        }
    }
}
