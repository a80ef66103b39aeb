//! Where the results of a sequence go, so that loops and blocks need make no vectors of their own.

use smallvec::SmallVec;

use crate::value::{Element, Node, Vector};

pub(super) trait Sink {
    fn push(&mut self, value: Vector);
    fn len(&self) -> usize;
}

/// Children: anything that is not a node is left out.
impl Sink for Vec<Node> {
    #[inline]
    fn push(&mut self, value: Vector) {
        value.into_elements(|element| {
            if let Element::Node(node) = element {
                Vec::push(self, node);
            }
        });
    }

    fn len(&self) -> usize {
        Vec::len(self)
    }
}

/// A vector in the making. It is all in `numbers` until anything else arrives.
#[derive(Default)]
pub(super) struct Composer {
    numbers: SmallVec<[f64; 8]>,
    elements: Vec<Element>,
}

impl Sink for Composer {
    #[inline]
    fn push(&mut self, value: Vector) {
        match value.as_numbers() {
            [] if value.is_empty() => {}
            [] => {
                self.elements.extend(self.numbers.drain(..).map(Element::Number));
                value.into_elements(|element| self.elements.push(element));
            }
            _ if !self.elements.is_empty() => self.elements.extend(value.elements()),
            &[number] => self.numbers.push(number),
            numbers => self.numbers.extend_from_slice(numbers),
        }
    }

    #[inline]
    fn len(&self) -> usize {
        self.numbers.len() + self.elements.len()
    }
}

impl Composer {
    #[inline]
    pub fn finish(self) -> Vector {
        if self.elements.is_empty() { self.numbers.as_slice().into() } else { self.elements.into_iter().collect() }
    }
}
