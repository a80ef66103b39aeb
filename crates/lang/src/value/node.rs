//! Nodes: the tree that a scene describes.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use fragloom_base::{Diagnostic, Location, deeper};
// Unlike the standard one, this needs no atomic write to find that it is the only holder.
use triomphe::Arc as Shared;

use super::{Element, Vector};
use crate::budget::{Budget, Fallible, MAX_TREE_DEPTH, MAX_TREE_NODES, exceeded};

/// The reference counts and the allocator's own bytes, for a node and its lists.
const ALLOCATION_OVERHEAD: usize = 48;

/// The name of a node's kind or attribute, and where it was written. Every node made there shares it.
pub(crate) struct Site {
    pub name: Box<str>,
    pub location: Option<Location>,
    /// The bytes of an attribute's value, in the same source.
    pub value: Range<usize>,
}

impl Site {
    fn nowhere(name: &str) -> Arc<Self> {
        Arc::new(Self { name: name.into(), location: None, value: 0..0 })
    }

    /// A node without its shader would draw a wrong picture, so a missing file does not pass for null there.
    fn check_read(&self, value: &Vector) -> Fallible<()> {
        match value.why_unread() {
            Some(cause) if matches!(&*self.name, "fragment" | "vertex") => {
                Err(Diagnostic::error(cause).at(self.location.clone()).into())
            }
            _ => Ok(()),
        }
    }
}

#[derive(Clone)]
pub struct Attribute {
    site: Arc<Site>,
    value: Vector,
}

impl Attribute {
    #[inline]
    pub(crate) fn new(site: &Arc<Site>, value: Vector) -> Self {
        Self { site: Arc::clone(site), value }
    }

    pub fn name(&self) -> &str {
        &self.site.name
    }

    /// Never null.
    pub fn value(&self) -> &Vector {
        &self.value
    }

    pub fn location(&self) -> Option<Location> {
        self.site.location.clone()
    }

    /// The expression after its `=`.
    pub fn value_location(&self) -> Option<Location> {
        Some(self.site.location.as_ref()?.source.at(self.site.value.clone()))
    }
}

/// A node and the tree beneath it. Clones share it.
#[derive(Clone)]
pub struct Node(Shared<NodeData>);

/// With its reference count it just fills two cache lines. One more word slows a large scene by a sixth.
#[derive(Clone)]
struct NodeData {
    site: Arc<Site>,
    /// Sorted.
    tags: Box<[Arc<str>]>,
    attributes: Vec<Attribute>,
    /// The attributes that were set to null.
    nulls: Vec<Arc<Site>>,
    children: Vec<Node>,
    /// In place of its own, it has the children of this node, which is in no tree. So many nodes can share one list.
    lender: Option<Node>,
    extent: Extent,
}

/// The size of a tree, counting a shared part each time that it occurs, and nodes held in attributes too.
#[derive(Clone, Copy, Default)]
struct Extent {
    depth: u32,
    nodes: u32,
    weight: usize,
}

impl Extent {
    #[inline]
    fn include(&mut self, inner: &Node) {
        let inner = inner.0.extent;
        self.depth = self.depth.max(inner.depth.saturating_add(1));
        self.nodes = self.nodes.saturating_add(inner.nodes);
        self.weight = self.weight.saturating_add(inner.weight);
    }
}

impl NodeData {
    /// Finds the extent, and returns how many elements that took looking at.
    #[inline]
    fn measure(&mut self) -> usize {
        let mut scanned = 0;
        // Comparing looks each attribute up among the others.
        let mut extent = Extent { depth: 1, nodes: 1, weight: 8 + self.tags.len() + self.attributes.len().pow(2) };
        for Attribute { value, .. } in self.attributes.iter().filter(|attribute| attribute.value.lanes().is_none()) {
            scanned += value.as_elements().len();
            extent.weight = extent.weight.saturating_add(value.weight());
            value.as_elements().iter().filter_map(Element::node).for_each(|node| extent.include(node));
        }
        self.children.iter().for_each(|child| extent.include(child));
        if let Some(lent) = self.lender.as_ref().map(|lender| lender.0.extent) {
            extent.depth = extent.depth.max(lent.depth);
            extent.nodes = extent.nodes.saturating_add(lent.nodes - 1);
            extent.weight = extent.weight.saturating_add(lent.weight);
        }
        self.extent = extent;
        scanned
    }

    /// Its children, in a list of its own.
    fn own_children(&mut self) -> &mut Vec<Node> {
        if let Some(lender) = self.lender.take() {
            self.children.extend_from_slice(lender.children());
        }
        &mut self.children
    }

    /// Measures this node and counts its memory. A tree that would take too long to walk is refused, however much of it
    /// is shared.
    #[inline]
    fn admit(&mut self, budget: &mut Budget) -> Fallible<()> {
        let lists = size_of_val(&*self.attributes)
            + size_of_val(&*self.children)
            + size_of_val(&*self.tags)
            + size_of_val(&*self.nulls);
        budget.allocate(size_of::<Self>() + ALLOCATION_OVERHEAD + lists)?;
        budget.visit(self.measure())?;
        if self.extent.depth as usize > MAX_TREE_DEPTH {
            return Err(exceeded("this tree of nodes is deeper", MAX_TREE_DEPTH, "levels"));
        }
        check_count(self.extent.nodes as usize)
    }

    fn set(&mut self, attribute: Attribute) {
        if attribute.value.is_empty() && self.nulls.iter().all(|site| site.name != attribute.site.name) {
            self.nulls.push(Arc::clone(&attribute.site));
        }
        match self.attributes.iter().position(|old| old.name() == attribute.name()) {
            Some(index) if attribute.value.is_empty() => drop(self.attributes.remove(index)),
            Some(index) => self.attributes[index] = attribute,
            None if attribute.value.is_empty() => {}
            None => self.attributes.push(attribute),
        }
    }
}

#[inline]
fn check_count(nodes: usize) -> Fallible<()> {
    if nodes > MAX_TREE_NODES { Err(exceeded("this tree is larger", MAX_TREE_NODES, "nodes")) } else { Ok(()) }
}

/// A node that is being written over an old one.
pub(crate) struct Draft<'a> {
    data: &'a mut NodeData,
    attributes: usize,
}

impl Draft<'_> {
    /// Keeps the old node's next attribute, if it was set at `site`.
    #[inline(always)]
    pub fn keep(&mut self, site: &Arc<Site>) -> bool {
        let is_there = self
            .data
            .attributes
            .get(self.attributes)
            .is_some_and(|old| Arc::ptr_eq(&old.site, site) && !old.value.is_empty());
        self.attributes += usize::from(is_there);
        is_there
    }

    /// Adds an attribute that has not been set yet, unless `write` leaves it null.
    #[inline(always)]
    pub fn set(&mut self, site: &Arc<Site>, write: impl FnOnce(&mut Vector) -> Fallible<()>) -> Fallible<()> {
        let mut first = Vector::NULL;
        let value = self.data.attributes.get_mut(self.attributes).map_or(&mut first, |old| &mut old.value);
        write(value)?;
        if value.is_empty() {
            self.data.nulls.push(Arc::clone(site));
            return site.check_read(value);
        }
        match self.data.attributes.get_mut(self.attributes) {
            Some(old) if Arc::ptr_eq(&old.site, site) => {}
            Some(old) => old.site = Arc::clone(site),
            None => self.data.attributes.push(Attribute::new(site, first)),
        }
        self.attributes += 1;
        Ok(())
    }

    /// The old node's children, to be written over in their turn.
    #[inline]
    pub fn children(&mut self) -> &mut Vec<Node> {
        if self.data.lender.is_some() {
            self.data.lender = None;
        }
        &mut self.data.children
    }

    /// Gives it the children of `lender`.
    #[inline]
    pub fn borrow_children(&mut self, lender: &Node) {
        if !self.data.lender.as_ref().is_some_and(|old| old.ptr_eq(lender)) {
            self.data.children.clear();
            self.data.lender = Some(lender.clone());
        }
    }

    #[inline]
    pub fn finish(self, budget: &mut Budget) -> Fallible<()> {
        if self.data.attributes.len() > self.attributes {
            self.data.attributes.truncate(self.attributes);
        }
        self.data.admit(budget)
    }
}

impl Drop for NodeData {
    #[inline]
    fn drop(&mut self) {
        if self.extent.depth > 8 {
            deeper(|| {
                self.attributes.clear();
                self.children.clear();
                self.lender = None;
            });
        }
    }
}

impl Node {
    pub fn new(kind: &str) -> Self {
        Self::bare(&Site::nowhere(kind), 0)
    }

    /// Sets an attribute, or removes it if the value is null.
    pub fn with(mut self, name: &str, value: impl Into<Vector>) -> Self {
        let data = Shared::make_mut(&mut self.0);
        data.set(Attribute::new(&Site::nowhere(name), value.into()));
        data.measure();
        self
    }

    pub fn with_child(mut self, child: Node) -> Self {
        let data = Shared::make_mut(&mut self.0);
        data.extent.include(&child);
        data.own_children().push(child);
        self
    }

    /// Puts these in place of its children.
    pub fn with_children(mut self, children: Vec<Node>) -> Self {
        let data = Shared::make_mut(&mut self.0);
        (data.children, data.lender) = (children, None);
        data.measure();
        self
    }

    /// A node with nothing but room for attributes.
    pub(crate) fn bare(kind: &Arc<Site>, room: usize) -> Self {
        let (site, attributes, extent) =
            (Arc::clone(kind), Vec::with_capacity(room), Extent { depth: 1, nodes: 1, weight: 8 });
        Self(Shared::new(NodeData {
            site,
            tags: Box::default(),
            attributes,
            nulls: Vec::new(),
            children: Vec::new(),
            lender: None,
            extent,
        }))
    }

    pub(crate) fn is_bare(&self) -> bool {
        self.0.tags.is_empty() && self.0.attributes.is_empty() && self.0.nulls.is_empty() && self.children().is_empty()
    }

    pub(crate) fn site(&self) -> Arc<Site> {
        Arc::clone(&self.0.site)
    }

    /// The lender of an old node that nothing else holds, and that is about to be written over.
    pub(crate) fn take_lender(&mut self) -> Option<Node> {
        Shared::get_mut(&mut self.0)?.lender.take()
    }

    /// A lender of the children that `write` puts over those of an old one, if nothing else holds that.
    pub(crate) fn lender(old: Option<Node>, write: impl FnOnce(&mut Vec<Node>) -> Fallible<()>) -> Fallible<Node> {
        static SITE: LazyLock<Arc<Site>> = LazyLock::new(|| Site::nowhere(""));
        let mut lender = old.filter(Node::is_unshared).unwrap_or_else(|| Self::bare(&SITE, 0));
        let data = lender.rewrite(&SITE, &[]).data;
        write(&mut data.children)?;
        data.measure();
        Ok(lender)
    }

    #[inline]
    pub(crate) fn is_unshared(&self) -> bool {
        self.0.is_unique()
    }

    /// Starts to write another node over this one, keeping its allocations. The tags must be sorted and distinct.
    #[inline]
    pub(crate) fn rewrite(&mut self, kind: &Arc<Site>, tags: &[Arc<str>]) -> Draft<'_> {
        let data = Shared::make_mut(&mut self.0);
        if !Arc::ptr_eq(&data.site, kind) {
            data.site = Arc::clone(kind);
        }
        if !(tags.is_empty() && data.tags.is_empty()) && *data.tags != *tags {
            data.tags = tags.into();
        }
        data.nulls.clear();
        // Until it is measured, it may be of any depth when it is dropped.
        data.extent.depth = u32::MAX;
        Draft { data, attributes: 0 }
    }

    /// A copy that has the allocations of `old`.
    pub(crate) fn copied_over(&self, mut old: Self) -> Self {
        let copy = old.rewrite(&self.0.site, &self.0.tags).data;
        copy.attributes.clone_from(&self.0.attributes);
        copy.nulls.clone_from(&self.0.nulls);
        copy.children.clone_from(&self.0.children);
        copy.lender.clone_from(&self.0.lender);
        copy.extent = self.0.extent;
        old
    }

    pub(crate) fn decorate(
        &mut self,
        tags: &[Arc<str>],
        attributes: &[Attribute],
        lender: Option<&Node>,
        budget: &mut Budget,
    ) -> Fallible<()> {
        let data = Shared::make_mut(&mut self.0);
        if !tags.is_empty() {
            let mut all = [&data.tags, tags].concat();
            all.sort();
            all.dedup();
            data.tags = all.into();
        }
        attributes.iter().try_for_each(|Attribute { site, value }| site.check_read(value))?;
        attributes.iter().for_each(|attribute| data.set(attribute.clone()));
        match lender {
            Some(_) if data.children.is_empty() && data.lender.is_none() => data.lender = lender.cloned(),
            Some(lender) => data.own_children().extend_from_slice(lender.children()),
            None => {}
        }
        data.admit(budget)
    }

    pub(crate) fn check_count(trees: &[Node]) -> Fallible<()> {
        check_count(trees.iter().map(|tree| tree.0.extent.nodes as usize).fold(0, usize::saturating_add))
    }

    /// See [`Element::weight`].
    pub(super) fn weight(&self) -> usize {
        self.0.extent.weight
    }

    pub fn kind(&self) -> &str {
        &self.0.site.name
    }

    pub fn tags(&self) -> impl Iterator<Item = &str> {
        self.0.tags.iter().map(|tag| &**tag)
    }

    /// In the order in which they were first set.
    pub fn attributes(&self) -> &[Attribute] {
        &self.0.attributes
    }

    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.0.attributes.iter().find(|attribute| attribute.name() == name)
    }

    pub fn get(&self, name: &str) -> Option<&Vector> {
        self.attribute(name).map(Attribute::value)
    }

    /// The names that the scene set to null. On another frame they may have a value.
    pub fn nulls(&self) -> impl Iterator<Item = &str> {
        self.0.nulls.iter().map(|site| &*site.name)
    }

    pub fn children(&self) -> &[Node] {
        &self.0.lender.as_ref().unwrap_or(self).0.children
    }

    pub fn location(&self) -> Option<Location> {
        self.0.site.location.clone()
    }

    /// Whether these are the very same tree, as the unchanging parts of a scene are from frame to frame.
    pub fn ptr_eq(&self, other: &Node) -> bool {
        Shared::ptr_eq(&self.0, &other.0)
    }
}

/// Neither locations nor the order of attributes count.
impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        let has = |attribute: &Attribute| other.get(attribute.name()) == Some(attribute.value());
        self.ptr_eq(other)
            || self.kind() == other.kind()
                && self.0.tags == other.0.tags
                && self.attributes().len() == other.attributes().len()
                && deeper(|| self.attributes().iter().all(has) && self.children() == other.children())
    }
}
