//! Nodes, with their tags, attributes and children.

use std::sync::{Arc, OnceLock};

use fragloom_base::{Location, Result};
use rustc_hash::FxHashSet;

use super::{Compiler, Needs, Part};
use crate::eval::{Code, Decoration, Op};
use crate::syntax::{Decorate, Name, Span};
use crate::value::{Element, Node, Site, Vector};

impl Compiler<'_> {
    fn site(&self, name: &Name, value: Span) -> Arc<Site> {
        Arc::new(Site { name: (*name.text).into(), location: Some(self.at(&name.span)), value })
    }

    pub(super) fn bare_node(&mut self, kind: &Name) -> Part {
        self.kinds.insert(Arc::from(&*kind.text));
        Part::constant(Node::bare(&self.site(kind, 0..0), 0).into(), self.at(&kind.span))
    }

    pub(super) fn decorate(&mut self, decorate: &Decorate, at: Location) -> Result<Part> {
        // The children do not depend on the line above them, so their errors are found even if that fails.
        let line = self.attempt(&[], |compiler| {
            let base = compiler.expr(&decorate.base)?;
            Ok((base, compiler.exprs(decorate.attributes.iter().map(|(_, value)| value))?))
        });
        let children = decorate.children.as_ref().filter(|_| line.is_ok() || !self.must_stop());
        let children = children.map(|children| self.expr(children)).transpose()?;
        let (mut base, values) = line?;
        let mut needs = Needs::of([&base].into_iter().chain(&values).chain(&children));
        needs.cost += decorate.tags.len();

        if values.is_empty()
            && decorate.tags.is_empty()
            && let Some(constant) = children.as_ref().and_then(Part::value)
            && let Some(place) = place_for_children(&mut base.code)
        {
            *place = Some(Code::new(Op::Constant(constant.clone()), at));
            return Ok(Part { needs, ..base });
        }
        let values = self.place_all(values, needs);
        let sites = decorate.attributes.iter().zip(&decorate.value_spans);
        let attributes = sites.map(|((name, _), value)| self.site(name, value.clone())).zip(values).collect();
        let children = children.map(|children| self.place(children, needs));
        let mut tags = decorate.tags.clone();
        tags.sort();
        tags.dedup();
        let decoration = Box::new(Decoration { tags, attributes, children, lender: OnceLock::new() });

        let mut seen = FxHashSet::default();
        let distinct = decorate.attributes.iter().all(|(name, _)| seen.insert(&name.text));
        let op = match base.value().map(Vector::as_elements) {
            Some([Element::Node(node)]) if distinct && node.is_bare() => Op::Node(node.site(), decoration),
            _ => Op::Decorate(Box::new(self.place(base, needs)), decoration),
        };
        Ok(self.finish(op, needs, at))
    }
}

/// Where constant children can go if `code` is loops round a new node that has none, so that each is made in one step.
fn place_for_children(code: &mut Code) -> Option<&mut Option<Code>> {
    match &mut code.op {
        Op::For(each) => place_for_children(&mut each.body),
        Op::Node(_, decoration) => Some(&mut decoration.children).filter(|children| children.is_none()),
        _ => None,
    }
}
