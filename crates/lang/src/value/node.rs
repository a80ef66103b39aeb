//! Nodes: the tree that a scene describes.

use std::sync::Arc;

use fragloom_base::Location;

use super::Vector;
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
}

impl Node {
    pub fn new(kind: &str) -> Self {
        let site = Site::nowhere(kind);
        Self(Arc::new(NodeData { site, tags: Vec::new(), attributes: Vec::new(), children: Vec::new() }))
    }

    /// Sets an attribute, or removes it if the value is null.
    pub fn with(mut self, name: &str, value: impl Into<Vector>) -> Self {
        let (attributes, value) = (&mut Arc::make_mut(&mut self.0).attributes, value.into());
        match attributes.iter().position(|attribute| attribute.name() == name) {
            Some(index) if value.is_empty() => drop(attributes.remove(index)),
            Some(index) => attributes[index] = Attribute { site: Site::nowhere(name), value },
            None if value.is_empty() => {}
            None => attributes.push(Attribute { site: Site::nowhere(name), value }),
        }
        self
    }

    pub fn with_child(mut self, child: Node) -> Self {
        Arc::make_mut(&mut self.0).children.push(child);
        self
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
