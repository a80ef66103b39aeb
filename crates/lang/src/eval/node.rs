//! Making nodes, and adding to them.

use std::sync::Arc;

use smallvec::SmallVec;

use super::sink::{Children, Sink};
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
        let nodes = out.elements_mut().iter_mut().filter_map(Element::node_mut);
        self.add_to(nodes, decoration, Vec::new(), code, cells)?;
        self.budget().admit(out).at(&code.at)
    }

    /// Decorates nodes where they stay, among the children in `sink`, so that they and theirs are written over old ones.
    #[inline(never)]
    pub(super) fn emit_decorated<S: Sink>(
        &mut self,
        base: &Code,
        decoration: &Decoration,
        code: &Code,
        cells: &mut [Cell],
        sink: &mut S,
    ) -> Fallible<()> {
        let start = sink.len();
        let old = sink.nodes().and_then(|nodes| nodes.get_mut(start)).filter(|_| decoration.children.is_some());
        let old_children = old.map(Node::take_children).unwrap_or_default();
        self.emit(base, cells, sink)?;
        let end = sink.len();
        let nodes = sink.nodes().into_iter().flat_map(|nodes| &mut nodes[start..end]);
        self.add_to(nodes, decoration, old_children, code, cells)
    }

    /// The new children are written over `children`.
    fn add_to<'n>(
        &mut self,
        nodes: impl Iterator<Item = &'n mut Node>,
        decoration: &Decoration,
        mut children: Vec<Node>,
        code: &Code,
        cells: &mut [Cell],
    ) -> Fallible<()> {
        let mut attributes = SmallVec::<[_; 4]>::new();
        for (site, code) in &decoration.attributes {
            let mut value = Vector::NULL;
            self.write(code, cells, &mut value)?;
            attributes.push(Attribute::new(site, value));
        }
        self.children(decoration.children.as_ref(), cells, &mut children)?;
        for node in nodes {
            if !node.is_unshared()
                && let Some(spare) = self.runtime.spare.take()
            {
                *node = node.copied_over(spare);
            }
            let comparisons = attributes.len().saturating_mul(attributes.len() + node.attributes().len());
            self.budget().visit(comparisons).at(&code.at)?;
            node.decorate(&decoration.tags, &attributes, &children, self.budget()).at(&code.at)?;
        }
        Ok(())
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
