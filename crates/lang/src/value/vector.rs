//! The one type of value: a vector of numbers, strings, nodes and functions.

use std::hash::{Hash, Hasher};
use std::mem::ManuallyDrop;
use std::sync::Arc;

use fragloom_base::Location;

use super::lanes::{LANES, Lanes};
use super::{Element, Function, Item, Node, Stream, Text, same_number, symbol};
use crate::builtins::Builtin;
use crate::number::{parse_number, parse_time};

/// A value. Cloning it is cheap, and the default is null.
pub struct Vector(ManuallyDrop<Storage>);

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
    pub const NULL: Self = Self::of(Storage::Short(Lanes::EMPTY));

    #[inline(always)]
    const fn of(storage: Storage) -> Self {
        Self(ManuallyDrop::new(storage))
    }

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
        match (self.numbers(), other.numbers()) {
            (Some(a), Some(b)) => Self::from_fn(a.len() + b.len(), |at| *a.get(at).unwrap_or_else(|| &b[at - a.len()])),
            _ => self.elements().chain(other.elements()).collect(),
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.as_numbers().len() + self.as_elements().len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        matches!(*self.0, Storage::Stream(_) | Storage::Unread(_))
            || self.lanes().is_some_and(|lanes| lanes.as_slice().is_empty())
    }

    /// The elements, if there are some and all are numbers or symbols.
    #[inline]
    pub fn numbers(&self) -> Option<&[f64]> {
        Some(self.as_numbers()).filter(|numbers| !numbers.is_empty())
    }

    /// The elements, if there are some and all are numbers that are not symbols.
    #[inline]
    pub fn plain_numbers(&self) -> Option<&[f64]> {
        self.numbers().filter(|numbers| numbers.iter().all(|&number| symbol::name_of(number).is_none()))
    }

    pub fn items(&self) -> impl Iterator<Item = Item<'_>> {
        let numbers = self.as_numbers().iter().map(|&number| Item::from_number(number));
        numbers.chain(self.as_elements().iter().map(Element::item))
    }

    /// The characters of a single string, or the name of a single symbol.
    pub fn as_str(&self) -> Option<&str> {
        match &*self.0 {
            Storage::Single(Element::Text(text)) => Some(text.as_str()),
            _ => symbol::name_of(self.number()?),
        }
    }

    /// Where the characters of a single string lie verbatim in a source.
    pub fn text_location(&self) -> Option<Location> {
        let Storage::Single(Element::Text(text)) = &*self.0 else { return None };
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
        match &*self.0 {
            Storage::Short(lanes) => lanes.as_slice(),
            Storage::Long(numbers) => numbers,
            _ => &[],
        }
    }

    /// Empty if every element is a number.
    #[inline]
    pub(crate) fn as_elements(&self) -> &[Element] {
        match &*self.0 {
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

    /// A vector of `length` numbers, which are zeroes until `fill` writes them.
    #[inline]
    pub(crate) fn filled(length: usize, fill: impl FnOnce(&mut [f64])) -> Self {
        if length <= LANES {
            let mut few = [0.0; LANES];
            fill(&mut few[..length]);
            return few[..length].into();
        }
        let mut numbers: Arc<[f64]> = std::iter::repeat_n(0.0, length).collect();
        fill(Arc::make_mut(&mut numbers));
        Self::of(Storage::Long(numbers))
    }

    /// The numbers of a long vector that nothing else holds.
    #[inline]
    pub(super) fn unshared(&mut self) -> Option<&mut [f64]> {
        if let Storage::Long(numbers) = &mut *self.0 { Arc::get_mut(numbers) } else { None }
    }

    /// There must be more numbers than lanes.
    #[inline]
    pub(super) fn long(numbers: impl Iterator<Item = f64>) -> Self {
        Self::of(Storage::Long(numbers.collect()))
    }

    /// Assignment that writes each piece straight to its place.
    #[inline(always)]
    pub(crate) fn set_lanes(&mut self, lanes: Lanes) {
        if let Storage::Short(old) = &mut *self.0 { *old = lanes } else { *self = lanes.into() }
    }

    #[inline(always)]
    pub(crate) fn set_number(&mut self, number: f64) {
        #[cold]
        fn replace(vector: &mut Vector, number: f64) {
            *vector = number.into();
        }
        if let Storage::Short(old) = &mut *self.0 { *old = Lanes::one(number) } else { replace(self, number) }
    }

    /// Takes the value of `source`, and leaves anything there. The compiler moves a new value in other pieces than it
    /// was written in, which stalls the CPU for longer than most operations take.
    #[inline(always)]
    pub(crate) fn take_from(&mut self, source: &mut Self) {
        match source.lanes().map(Lanes::as_slice) {
            Some(&[number]) => self.set_number(number),
            Some(numbers) => self.set_lanes(Lanes::from_fn(numbers.len(), |index| numbers[index])),
            None => match std::mem::replace(&mut *source.0, Storage::Short(Lanes::EMPTY)) {
                Storage::Single(Element::Node(node)) => *self = node.into(),
                other => *self = Self::of(other),
            },
        }
    }

    #[inline(always)]
    pub(crate) fn lanes(&self) -> Option<&Lanes> {
        if let Storage::Short(lanes) = &*self.0 { Some(lanes) } else { None }
    }

    #[inline(always)]
    pub(super) fn lanes_mut(&mut self) -> Option<&mut Lanes> {
        if let Storage::Short(lanes) = &mut *self.0 { Some(lanes) } else { None }
    }

    /// A quick test that is enough for two vectors to be equal, though equal ones can fail it.
    #[inline(always)]
    pub(crate) fn is_same_and_short(&self, other: &Self) -> bool {
        self.lanes().zip(other.lanes()).is_some_and(|(own, other)| own.is_same(other))
    }

    /// The only element, if it is a number.
    #[inline(always)]
    pub(crate) fn number(&self) -> Option<f64> {
        self.lanes()?.number()
    }

    #[inline]
    pub(crate) fn stream(&self) -> Option<Stream> {
        if let Storage::Stream(stream) = *self.0 { Some(stream) } else { None }
    }

    pub(crate) fn unread(cause: &str) -> Self {
        Self::of(Storage::Unread(cause.into()))
    }

    /// Why this is null, if it is so for want of a file.
    #[inline]
    pub(crate) fn why_unread(&self) -> Option<&str> {
        if let Storage::Unread(cause) = &*self.0 { Some(cause) } else { None }
    }

    /// Whether making this took no memory.
    #[inline]
    pub(crate) fn is_inline(&self) -> bool {
        !matches!(*self.0, Storage::Long(_) | Storage::Mixed(_))
    }

    /// The element at `index`, which is below the length.
    #[inline]
    pub(crate) fn element(&self, index: usize) -> Element {
        self.as_numbers()
            .get(index)
            .map_or_else(|| self.as_elements()[index].clone(), |&number| Element::Number(number))
    }

    /// The only element, if it is a built-in function.
    pub(crate) fn builtin(&self) -> Option<&'static Builtin> {
        if let [Element::Function(Function::Builtin(builtin))] = self.as_elements() { Some(builtin) } else { None }
    }

    pub(crate) fn has_function(&self) -> bool {
        self.as_elements().iter().any(|element| matches!(element, Element::Function(_)))
    }

    /// See [`Element::weight`].
    #[inline]
    pub(crate) fn weight(&self) -> usize {
        self.as_elements().iter().map(Element::weight).fold(self.as_numbers().len(), usize::saturating_add)
    }

    /// The elements, unless all are numbers. They are copied first if something else holds them.
    pub(crate) fn elements_mut(&mut self) -> &mut [Element] {
        match &mut *self.0 {
            Storage::Single(element) => std::slice::from_mut(element),
            Storage::Mixed(elements) => Arc::make_mut(elements),
            _ => &mut [],
        }
    }
}

/// Most values are short, and dropping one of those then takes no call.
impl Drop for Vector {
    #[inline(always)]
    fn drop(&mut self) {
        #[inline(never)]
        fn release(storage: &mut Storage) {
            *storage = Storage::Short(Lanes::EMPTY);
        }
        if self.lanes().is_none() {
            release(&mut self.0);
        }
    }
}

impl Clone for Vector {
    #[inline(always)]
    fn clone(&self) -> Self {
        #[inline(never)]
        fn share(storage: &Storage) -> Vector {
            Vector::of(storage.clone())
        }
        if let Storage::Short(lanes) = &*self.0 { (*lanes).into() } else { share(&self.0) }
    }

    #[inline(always)]
    fn clone_from(&mut self, source: &Self) {
        if let Some(lanes) = source.lanes() { self.set_lanes(*lanes) } else { *self = source.clone() }
    }
}

impl From<Lanes> for Vector {
    #[inline(always)]
    fn from(lanes: Lanes) -> Self {
        Self::of(Storage::Short(lanes))
    }
}

impl Default for Vector {
    fn default() -> Self {
        Self::NULL
    }
}

impl PartialEq for Vector {
    fn eq(&self, other: &Self) -> bool {
        if self.is_same_and_short(other) {
            return true;
        }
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
        let canonical = |number: f64| if number.is_nan() { f64::NAN } else { number + 0.0 };
        state.write_usize(self.len());
        if !self.as_elements().is_empty() {
            state.write_u64(self.hash_with(canonical));
        }
        for bits in self.as_numbers().iter().map(|&number| canonical(number).to_bits()) {
            // Small whole numbers differ only in their high bits, which a multiplying hash does not carry down.
            state.write_u64(bits ^ bits >> 32);
        }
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
            Self::of(Storage::Long(numbers.into()))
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
        Self::of(Storage::Stream(stream))
    }
}

impl From<Element> for Vector {
    #[inline]
    fn from(element: Element) -> Self {
        match element {
            Element::Number(number) => number.into(),
            other => Self::of(Storage::Single(other)),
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
            Self::of(Storage::Mixed(elements.into()))
        }
    }
}
