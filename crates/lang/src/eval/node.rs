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
        match &decoration.children {
            Some(code @ Code { op: Op::Constant(_), .. }) => {
                draft.borrow_children(self.constant_lender(decoration, code)?)
            }
            children => self.children(children.as_ref(), cells, draft.children())?,
        }
        draft.finish(self.budget())
    }

    #[inline]
    fn constant_lender<'d>(&mut self, decoration: &'d Decoration, children: &Code) -> Fallible<&'d Node> {
        match decoration.lender.get() {
            Some(lender) => Ok(lender),
            None => self.lender(children, None, &mut []).map(|lender| decoration.lender.get_or_init(|| lender)),
        }
    }

    #[inline(never)]
    fn lender(&mut self, children: &Code, old: Option<Node>, cells: &mut [Cell]) -> Fallible<Node> {
        let lender = Node::lender(old, |nodes| self.children(Some(children), cells, nodes))?;
        self.budget().allocate(size_of_val(lender.children())).map(|()| lender)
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
        self.add_to(nodes, decoration, None, code, cells)?;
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
        let old_lender = old.and_then(Node::take_lender);
        self.emit(base, cells, sink)?;
        let end = sink.len();
        let nodes = sink.nodes().into_iter().flat_map(|nodes| &mut nodes[start..end]);
        self.add_to(nodes, decoration, old_lender, code, cells)
    }

    /// The new children are written over those of `old_lender`.
    fn add_to<'n>(
        &mut self,
        nodes: impl Iterator<Item = &'n mut Node>,
        decoration: &Decoration,
        old_lender: Option<Node>,
        code: &Code,
        cells: &mut [Cell],
    ) -> Fallible<()> {
        let mut attributes = SmallVec::<[_; 4]>::new();
        for (site, code) in &decoration.attributes {
            let mut value = Vector::NULL;
            self.write(code, cells, &mut value)?;
            attributes.push(Attribute::new(site, value));
        }
        let lender = match &decoration.children {
            Some(code @ Code { op: Op::Constant(_), .. }) => Some(self.constant_lender(decoration, code)?.clone()),
            Some(code) => Some(self.lender(code, old_lender, cells).at(&code.at)?),
            None => None,
        };
        for node in nodes {
            if !node.is_unshared()
                && let Some(spare) = self.runtime.spare.take()
            {
                *node = node.copied_over(spare);
            }
            let comparisons = attributes.len().saturating_mul(attributes.len() + node.attributes().len());
            self.budget().visit(comparisons).at(&code.at)?;
            node.decorate(&decoration.tags, &attributes, lender.as_ref(), self.budget()).at(&code.at)?;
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
