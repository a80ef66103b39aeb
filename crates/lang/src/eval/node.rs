//! Making nodes, and adding to them.

use std::sync::Arc;

use super::{Cell, Code, Decoration, Machine};
use crate::budget::{Fallible, Locate};
use crate::value::{Attribute, Element, Node, Site};

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn node(
        &mut self,
        kind: &Arc<Site>,
        decoration: &Decoration,
        code: &Code,
        cells: &mut [Cell],
    ) -> Fallible<Node> {
        let mut attributes = Vec::with_capacity(decoration.attributes.len());
        for (site, code) in &decoration.attributes {
            let value = self.value(code, cells)?;
            if !value.is_empty() {
                attributes.push(Attribute::new(site, value));
            }
        }
        let node = Node::from_parts(kind, &decoration.tags, attributes, self.children(decoration, cells)?);
        self.admit(&node).at(&code.at)?;
        Ok(node)
    }

    #[inline(never)]
    pub(super) fn decorate(
        &mut self,
        base: &Code,
        decoration: &Decoration,
        code: &Code,
        cells: &mut [Cell],
    ) -> Fallible {
        let base = self.value(base, cells)?;
        let mut attributes = Vec::with_capacity(decoration.attributes.len());
        for (site, code) in &decoration.attributes {
            attributes.push(Attribute::new(site, self.value(code, cells)?));
        }
        let children = self.children(decoration, cells)?;
        if base.as_elements().is_empty() {
            return Ok(base);
        }
        let mut elements = Vec::with_capacity(base.len());
        base.into_elements(|element| elements.push(element));
        for element in &mut elements {
            if let Element::Node(node) = element {
                let comparisons = attributes.len().saturating_mul(attributes.len() + node.attributes().len());
                self.budget().visit(comparisons).at(&code.at)?;
                node.decorate(&decoration.tags, &attributes, &children);
                self.admit(node).at(&code.at)?;
            }
        }
        let decorated = elements.into_iter().collect();
        self.budget().admit(&decorated).at(&code.at)?;
        Ok(decorated)
    }

    #[inline]
    fn children(&mut self, decoration: &Decoration, cells: &mut [Cell]) -> Fallible<Vec<Node>> {
        let mut children = Vec::new();
        if let Some(code) = &decoration.children {
            self.emit(code, cells, &mut children)?;
        }
        Ok(children)
    }

    #[inline]
    fn admit(&mut self, node: &Node) -> Fallible<()> {
        let scanned: usize = node.attributes().iter().map(|attribute| attribute.value().as_elements().len()).sum();
        self.budget().visit(scanned)?;
        self.budget().allocate(node.bytes())?;
        node.check_extent()
    }
}
