//! Making nodes, and adding to them.

use std::sync::Arc;

use smallvec::SmallVec;

use super::sink::Children;
use super::{Cell, Code, Decoration, Machine, Op};
use crate::budget::{Fallible, Locate};
use crate::value::{Attribute, Element, Node, Site, Vector};

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn node(
        &mut self,
        kind: &Arc<Site>,
        decoration: &Decoration,
        code: &Code,
        cells: &mut [Cell],
    ) -> Fallible<Node> {
        let mut node = self.runtime.spare.take().unwrap_or_else(|| Node::bare(kind, decoration.attributes.len()));
        self.rewrite(&mut node, kind, decoration, cells).at(&code.at)?;
        Ok(node)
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
            if !(matches!(code.op, Op::Constant(_)) && draft.keep(site)) {
                draft.set(site, |value| self.write(code, cells, value))?;
            }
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
        out: &mut Vector,
    ) -> Fallible<()> {
        self.write(base, cells, out)?;
        let mut attributes = SmallVec::<[_; 4]>::new();
        for (site, code) in &decoration.attributes {
            let mut value = Vector::NULL;
            self.write(code, cells, &mut value)?;
            attributes.push(Attribute::new(site, value));
        }
        let mut children = Vec::new();
        self.children(decoration.children.as_ref(), cells, &mut children)?;
        for element in out.elements_mut() {
            let Element::Node(node) = element else { continue };
            if !node.is_unshared()
                && let Some(spare) = self.runtime.spare.take()
            {
                *node = node.copied_over(spare);
            }
            let comparisons = attributes.len().saturating_mul(attributes.len() + node.attributes().len());
            self.budget().visit(comparisons).at(&code.at)?;
            node.decorate(&decoration.tags, &attributes, &children, self.budget()).at(&code.at)?;
        }
        self.budget().admit(out).at(&code.at)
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
