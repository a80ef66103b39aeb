//! Where the results of a sequence go, so that loops and blocks need make no vectors of their own.

use crate::value::{Element, LANES, Lanes, Node, Vector};

pub(super) trait Sink {
    /// Adds the elements of `value`. An old node that this displaces may go to `spare`.
    fn push(&mut self, value: &Vector, spare: &mut Vec<Node>);
    fn len(&self) -> usize;

    /// Adds a node that the caller then fills in, if there is an old one here to write over.
    fn reuse(&mut self) -> Option<&mut Node> {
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

    #[inline]
    pub fn finish(self) {
        if self.nodes.len() > self.filled {
            self.nodes.truncate(self.filled);
        }
    }
}

impl Sink for Children<'_> {
    #[inline]
    fn push(&mut self, value: &Vector, spare: &mut Vec<Node>) {
        const MAX_SPARE: usize = 64;
        for node in value.as_elements().iter().filter_map(Element::node) {
            match self.nodes.get_mut(self.filled) {
                Some(old) if old.ptr_eq(node) => {}
                Some(old) if old.is_unshared() && spare.len() < MAX_SPARE => {
                    spare.push(std::mem::replace(old, node.clone()))
                }
                Some(old) => *old = node.clone(),
                None => self.nodes.push(node.clone()),
            }
            self.filled += 1;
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
}

/// A vector in the making. All of it is in one of the three lists: the first that can hold it.
#[derive(Default)]
pub(super) struct Composer {
    length: usize,
    few: [f64; LANES],
    numbers: Vec<f64>,
    elements: Vec<Element>,
    outgrown: bool,
}

impl Sink for Composer {
    #[inline(always)]
    fn push(&mut self, value: &Vector, _: &mut Vec<Node>) {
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
            self.elements.extend(self.numbers.drain(..).map(Element::Number).chain(value.elements()));
        }
    }

    #[inline(always)]
    pub fn lanes(&self) -> Option<Lanes> {
        (!self.outgrown).then(|| Lanes::from_fn(self.length, |index| self.few[index]))
    }

    pub fn finish(&mut self) -> Vector {
        if !self.outgrown {
            self.few[..self.length].into()
        } else if self.elements.is_empty() {
            self.numbers.as_slice().into()
        } else {
            std::mem::take(&mut self.elements).into_iter().collect()
        }
    }
}
