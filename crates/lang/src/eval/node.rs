//! Making nodes, and adding to them.

use std::sync::Arc;

use super::sink::Children;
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
    ) -> Fallible {
        let mut node = self.spare.pop().unwrap_or_else(|| Node::bare(kind, decoration.attributes.len()));
        self.rewrite(&mut node, kind, decoration, cells).at(&code.at)?;
        Ok(node.into())
    }

    #[inline(never)]
    pub(super) fn rewrite(
        &mut self,
        node: &mut Node,
        kind: &Arc<Site>,
        decoration: &Decoration,
        cells: &mut [Cell],
    ) -> Fallible<()> {
        let mut draft = node.rewrite(kind, &decoration.tags);
        for (site, code) in &decoration.attributes {
            draft.set(site, |value| self.write(code, cells, value))?;
        }
        self.children(decoration.children.as_ref(), cells, draft.children())?;
        draft.finish(self.budget())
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
        let mut children = Vec::new();
        self.children(decoration.children.as_ref(), cells, &mut children)?;
        if base.as_elements().is_empty() {
            return Ok(base);
        }
        let mut elements = Vec::with_capacity(base.len());
        base.into_elements(|element| elements.push(element));
        for element in &mut elements {
            if let Element::Node(node) = element {
                let comparisons = attributes.len().saturating_mul(attributes.len() + node.attributes().len());
                self.budget().visit(comparisons).at(&code.at)?;
                node.decorate(&decoration.tags, &attributes, &children, self.budget()).at(&code.at)?;
            }
        }
        let decorated = elements.into_iter().collect();
        self.budget().admit(&decorated).at(&code.at)?;
        Ok(decorated)
    }

    /// Replaces `nodes` with those that `code` makes.
    #[inline(always)]
    pub(super) fn children(&mut self, code: Option<&Code>, cells: &mut [Cell], nodes: &mut Vec<Node>) -> Fallible<()> {
        let mut children = Children::over(nodes);
        if let Some(code) = code {
            self.emit(code, cells, &mut children)?;
        }
        children.finish();
        Ok(())
    }
}
