//! Where the results of a sequence go, so that loops and blocks need make no vectors of their own.

use smallvec::SmallVec;

use crate::value::{Element, LANES, Lanes, Node, Stream, Vector};

/// Old nodes that new ones can be written over. One that has lain for a whole frame is let go.
#[derive(Default)]
pub(crate) struct Spare {
    newer: Vec<Node>,
    older: Vec<Node>,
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

/// A vector in the making. All of it is in one of the three lists: the first that can hold it.
#[derive(Default)]
pub(super) struct Composer {
    length: usize,
    few: [f64; LANES],
    numbers: SmallVec<[f64; 4 * LANES]>,
    elements: Vec<Element>,
    outgrown: bool,
    /// A random vector has no elements, and is the result if nothing else has any: the compiler leaves out nulls.
    stream: Option<Stream>,
}

impl Sink for Composer {
    #[inline(always)]
    fn push(&mut self, value: &Vector, _: &mut Spare) {
        match value.number() {
            Some(number) if !self.outgrown && self.length < LANES => {
                self.few[self.length] = number;
                self.length += 1;
            }
            _ => self.extend(value),
        }
    }

    #[inline]
    fn len(&self) -> usize {
        self.length
    }
}

impl Composer {
    pub fn extend(&mut self, value: &Vector) {
        let (start, numeric) = (self.length, value.as_elements().is_empty() && self.elements.is_empty());
        self.length += value.len();
        if self.length == 0 {
            self.stream = value.stream().or(self.stream);
        }
        if !self.outgrown {
            if numeric && self.length <= LANES {
                return self.few[start..].iter_mut().zip(value.as_numbers()).for_each(|(few, number)| *few = *number);
            }
            self.outgrown = true;
            self.numbers.extend_from_slice(&self.few[..start]);
        }
        if numeric {
            self.numbers.extend_from_slice(value.as_numbers());
        } else {
            if !self.numbers.is_empty() {
                self.elements.extend(self.numbers.drain(..).map(Element::Number));
            }
            self.elements.extend(value.as_numbers().iter().copied().map(Element::Number));
            self.elements.extend_from_slice(value.as_elements());
        }
    }

    #[inline(always)]
    pub fn lanes(&self) -> Option<Lanes> {
        (!self.outgrown && self.stream.is_none()).then(|| Lanes::from_fn(self.length, |index| self.few[index]))
    }

    pub fn finish(&mut self) -> Vector {
        if let Some(stream) = self.stream.filter(|_| self.length == 0) {
            stream.into()
        } else if !self.outgrown {
            self.few[..self.length].into()
        } else if self.elements.is_empty() {
            self.numbers.as_slice().into()
        } else {
            std::mem::take(&mut self.elements).into_iter().collect()
        }
    }
}
