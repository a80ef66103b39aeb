//! Where the results of a sequence go, so that loops and blocks need make no vectors of their own.

use crate::value::{Element, LANES, Lanes, Node, Stream, Vector};

const MAX_SPARE_NUMBERS: usize = 1 << 16;

/// Old nodes that new ones can be written over. One that has lain for a whole frame is let go.
#[derive(Default)]
pub(crate) struct Spare {
    newer: Vec<Node>,
    older: Vec<Node>,
    /// Empty, with the room that the last vector needed.
    numbers: Vec<f64>,
}

impl Spare {
    pub(super) fn start_frame(&mut self) {
        self.older.clear();
        std::mem::swap(&mut self.older, &mut self.newer);
    }

    #[inline]
    pub(super) fn take(&mut self) -> Option<Node> {
        self.newer.pop().or_else(|| self.older.pop())
    }
}

pub(super) trait Sink {
    /// Adds the elements of `value`. An old node that this displaces may go to `spare`.
    fn push(&mut self, value: &Vector, spare: &mut Spare);
    fn len(&self) -> usize;

    /// Adds a node that the caller then fills in, if there is an old one here to write over.
    fn reuse(&mut self) -> Option<&mut Node> {
        None
    }

    /// Every node so far, and after them the old ones, if this keeps only nodes.
    fn nodes(&mut self) -> Option<&mut [Node]> {
        None
    }

    /// All that it holds, if it keeps numbers and has had nothing else.
    fn numbers(&mut self) -> Option<&mut Vec<f64>> {
        None
    }
}

/// Nodes, written over those of an earlier frame. Anything that is not a node is left out.
pub(super) struct Children<'a> {
    nodes: &'a mut Vec<Node>,
    filled: usize,
}

impl<'a> Children<'a> {
    pub fn over(nodes: &'a mut Vec<Node>) -> Self {
        Self { nodes, filled: 0 }
    }

    #[inline(never)]
    fn put(&mut self, elements: &[Element], spare: &mut Spare) {
        for node in elements.iter().filter_map(Element::node) {
            match self.nodes.get_mut(self.filled) {
                Some(old) if old.ptr_eq(node) => {}
                Some(old) if old.is_unshared() => spare.newer.push(std::mem::replace(old, node.clone())),
                Some(old) => *old = node.clone(),
                None => self.nodes.push(node.clone()),
            }
            self.filled += 1;
        }
    }

    #[inline]
    pub fn finish(self) {
        if self.nodes.len() > self.filled {
            self.nodes.truncate(self.filled);
        }
    }
}

impl Sink for Children<'_> {
    #[inline(always)]
    fn push(&mut self, value: &Vector, spare: &mut Spare) {
        match value.as_elements() {
            [] => {}
            [Element::Node(node)] if self.nodes.get(self.filled).is_some_and(|old| old.ptr_eq(node)) => {
                self.filled += 1
            }
            elements => self.put(elements, spare),
        }
    }

    fn len(&self) -> usize {
        self.filled
    }

    #[inline]
    fn reuse(&mut self) -> Option<&mut Node> {
        let old = self.nodes.get_mut(self.filled).filter(|old| old.is_unshared())?;
        self.filled += 1;
        Some(old)
    }

    fn nodes(&mut self) -> Option<&mut [Node]> {
        Some(self.nodes)
    }
}

/// A vector in the making. All of it is in one of the two lists: the first that can hold it.
#[derive(Default)]
pub(super) struct Composer {
    numbers: Vec<f64>,
    elements: Vec<Element>,
    /// A random vector has no elements, and is the result if nothing else has any: the compiler leaves out nulls.
    stream: Option<Stream>,
}

impl Sink for Composer {
    #[inline(always)]
    fn push(&mut self, value: &Vector, _: &mut Spare) {
        match value.lanes() {
            Some(lanes) if self.elements.is_empty() => lanes.append_to(&mut self.numbers),
            _ => self.extend(value),
        }
    }

    #[inline]
    fn len(&self) -> usize {
        self.numbers.len() + self.elements.len()
    }

    fn numbers(&mut self) -> Option<&mut Vec<f64>> {
        self.elements.is_empty().then_some(&mut self.numbers)
    }
}

impl Composer {
    #[inline]
    pub fn new(spare: &mut Spare) -> Self {
        Self { numbers: std::mem::take(&mut spare.numbers), ..Self::default() }
    }

    pub fn extend(&mut self, value: &Vector) {
        self.stream = value.stream().or(self.stream);
        if value.as_elements().is_empty() && self.elements.is_empty() {
            return self.numbers.extend_from_slice(value.as_numbers());
        }
        self.elements.extend(self.numbers.drain(..).chain(value.as_numbers().iter().copied()).map(Element::Number));
        self.elements.extend_from_slice(value.as_elements());
    }

    #[inline]
    pub fn finish(mut self, out: &mut Vector, spare: &mut Spare) {
        match (self.numbers.len(), self.stream) {
            (0, _) if !self.elements.is_empty() => *out = self.elements.into_iter().collect(),
            (0, Some(stream)) => *out = stream.into(),
            (length @ ..=LANES, _) => out.set_lanes(Lanes::from_fn(length, |index| self.numbers[index])),
            _ => *out = self.numbers.as_slice().into(),
        }
        if self.numbers.capacity() <= MAX_SPARE_NUMBERS {
            self.numbers.clear();
            spare.numbers = self.numbers;
        }
    }
}
