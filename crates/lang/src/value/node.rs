//! Nodes: the tree that a scene describes.

use std::sync::Arc;

use fragloom_base::Location;

use super::{Element, Vector};
use crate::budget::{Fallible, MAX_TREE_DEPTH, MAX_TREE_NODES, exceeded};
use crate::stack::deeper;

/// The name of a node's kind or attribute, and where it was written. Every node made there shares it.
pub(crate) struct Site {
    pub name: Box<str>,
    pub location: Option<Location>,
}

impl Site {
    fn nowhere(name: &str) -> Arc<Self> {
        Arc::new(Self { name: name.into(), location: None })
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
}

/// A node and the tree beneath it. Clones share it.
#[derive(Clone)]
pub struct Node(Arc<NodeData>);

#[derive(Clone)]
struct NodeData {
    site: Arc<Site>,
    /// Sorted.
    tags: Vec<Arc<str>>,
    attributes: Vec<Attribute>,
    children: Vec<Node>,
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
    #[inline]
    fn measure(&mut self) {
        // Comparing looks each attribute up among the others.
        let mut extent = Extent { depth: 1, nodes: 1, weight: 8 + self.tags.len() + self.attributes.len().pow(2) };
        for Attribute { value, .. } in &self.attributes {
            extent.weight = extent.weight.saturating_add(value.weight());
            value.as_elements().iter().filter_map(Element::node).for_each(|node| extent.include(node));
        }
        self.children.iter().for_each(|child| extent.include(child));
        self.extent = extent;
    }

    fn set(&mut self, attribute: Attribute) {
        match self.attributes.iter().position(|old| old.name() == attribute.name()) {
            Some(index) if attribute.value.is_empty() => drop(self.attributes.remove(index)),
            Some(index) => self.attributes[index] = attribute,
            None if attribute.value.is_empty() => {}
            None => self.attributes.push(attribute),
        }
    }
}

impl Drop for NodeData {
    #[inline]
    fn drop(&mut self) {
        if self.extent.depth > 8 {
            deeper(|| {
                self.attributes.clear();
                self.children.clear();
            });
        }
    }
}

impl Node {
    pub fn new(kind: &str) -> Self {
        Self::from_parts(&Site::nowhere(kind), &[], Vec::new(), Vec::new())
    }

    /// Sets an attribute, or removes it if the value is null.
    pub fn with(mut self, name: &str, value: impl Into<Vector>) -> Self {
        self.decorate(&[], &[Attribute::new(&Site::nowhere(name), value.into())], &[]);
        self
    }

    pub fn with_child(mut self, child: Node) -> Self {
        let data = Arc::make_mut(&mut self.0);
        data.extent.include(&child);
        data.children.push(child);
        self
    }

    /// The tags must be sorted and distinct, and the attributes distinct and not null.
    #[inline]
    pub(crate) fn from_parts(
        kind: &Arc<Site>,
        tags: &[Arc<str>],
        attributes: Vec<Attribute>,
        children: Vec<Node>,
    ) -> Self {
        let mut data =
            NodeData { site: Arc::clone(kind), tags: tags.to_vec(), attributes, children, extent: Extent::default() };
        data.measure();
        Self(Arc::new(data))
    }

    pub(crate) fn decorate(&mut self, tags: &[Arc<str>], attributes: &[Attribute], children: &[Node]) {
        let data = Arc::make_mut(&mut self.0);
        if !tags.is_empty() {
            data.tags.extend_from_slice(tags);
            data.tags.sort();
            data.tags.dedup();
        }
        attributes.iter().for_each(|attribute| data.set(attribute.clone()));
        data.children.extend_from_slice(children);
        data.measure();
    }

    /// The memory that this node takes, without its children's.
    #[inline]
    pub(crate) fn bytes(&self) -> usize {
        let lists = size_of_val(self.attributes()) + size_of_val(self.children()) + size_of_val(&*self.0.tags);
        size_of::<NodeData>() + 48 + lists
    }

    /// Refuses a tree that would take too long to walk, however little memory its shared parts take.
    #[inline]
    pub(crate) fn check_extent(&self) -> Fallible<()> {
        if self.0.extent.depth as usize > MAX_TREE_DEPTH {
            return Err(exceeded("this tree of nodes is deeper", MAX_TREE_DEPTH, "levels"));
        }
        Self::check_count(std::slice::from_ref(self))
    }

    #[inline]
    pub(crate) fn check_count(trees: &[Node]) -> Fallible<()> {
        if trees.iter().map(|tree| u64::from(tree.0.extent.nodes)).sum::<u64>() > MAX_TREE_NODES as u64 {
            return Err(exceeded("this tree is larger", MAX_TREE_NODES, "nodes"));
        }
        Ok(())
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

    pub fn children(&self) -> &[Node] {
        &self.0.children
    }

    pub fn location(&self) -> Option<Location> {
        self.0.site.location.clone()
    }

    /// Whether these are the very same tree, as the unchanging parts of a scene are from frame to frame.
    pub fn ptr_eq(&self, other: &Node) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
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
