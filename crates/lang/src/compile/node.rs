//! Nodes, with their tags, attributes and children.

use std::sync::Arc;

use fragloom_base::{Location, Result};
use rustc_hash::FxHashSet;

use super::{Compiler, Needs, Part};
use crate::eval::{Decoration, Op};
use crate::syntax::{Decorate, Kind, Name};
use crate::value::{Node, Site};

impl Compiler<'_> {
    fn site(&self, name: &Name) -> Arc<Site> {
        Arc::new(Site { name: (*name.text).into(), location: Some(self.at(&name.span)) })
    }

    pub(super) fn bare_node(&self, kind: &Name) -> Part {
        Part::constant(Node::bare(&self.site(kind), 0).into(), self.at(&kind.span))
    }

    pub(super) fn decorate(&mut self, decorate: &Decorate, at: Location) -> Result<Part> {
        let base = self.expr(&decorate.base)?;
        let values = self.exprs(decorate.attributes.iter().map(|(_, value)| value))?;
        let children = decorate.children.as_ref().map(|children| self.expr(children)).transpose()?;
        let mut needs = Needs::of([&base].into_iter().chain(&values).chain(&children));
        needs.cost += decorate.tags.len();

        let values = self.place_all(values, needs);
        let attributes = decorate.attributes.iter().map(|(name, _)| self.site(name)).zip(values).collect();
        let children = children.map(|children| self.place(children, needs));
        let mut tags = decorate.tags.clone();
        tags.sort();
        tags.dedup();
        let decoration = Box::new(Decoration { tags, attributes, children });

        let mut seen = FxHashSet::default();
        let distinct = decorate.attributes.iter().all(|(name, _)| seen.insert(&name.text));
        let op = match &decorate.base.kind {
            Kind::Node(kind) if distinct => Op::Node(self.site(kind), decoration),
            _ => Op::Decorate(Box::new(self.place(base, needs)), decoration),
        };
        Ok(self.finish(op, needs, at))
    }
}
