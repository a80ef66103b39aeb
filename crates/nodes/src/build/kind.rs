//! What a kind of node declares about itself.

use fragloom_base::{Diagnostic, Result};
use fragloom_graph::Image;

use super::{Attribute, Context};

pub struct NodeKind {
    pub name: &'static str,
    pub summary: &'static str,
    pub place: Place,
    /// Its own attributes first, then the groups that it shares with other nodes.
    pub groups: Groups,
    pub extra: Extra,
    /// Gives the node's picture, if it has one.
    pub(crate) build: Build,
}

type Groups = &'static [&'static [Attribute]];
type Build = fn(&mut Context<'_>) -> Result<Option<Image>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Top,
    Child,
}

/// What an attribute that is not declared means.
#[derive(Clone, Copy)]
pub enum Extra {
    /// A mistake, most likely of spelling.
    Unknown,
    /// A uniform or a template's value, if the function says that the node has a program. Otherwise a mistake.
    Uniform(fn(&Context<'_>) -> bool),
    /// An encoder's option, or a uniform.
    Taken,
}

impl NodeKind {
    /// A kind that goes under another node, and takes no attributes but its own.
    pub(crate) const fn child(name: &'static str, summary: &'static str, groups: Groups, build: Build) -> Self {
        Self { name, summary, place: Place::Child, groups, extra: Extra::Unknown, build }
    }

    pub fn attributes(&self) -> impl Iterator<Item = &'static Attribute> + use<> {
        self.groups.iter().copied().flatten()
    }
}

/// A kind of node that another node reads, and that has no picture of its own.
pub const fn part(name: &'static str, summary: &'static str, groups: Groups) -> NodeKind {
    NodeKind::child(name, summary, groups, |_| Ok(None))
}

pub fn find(kinds: &[&'static NodeKind], name: &str, place: Place) -> Result<&'static NodeKind> {
    match kinds.iter().find(|kind| kind.name == name) {
        Some(kind) if kind.place == place => Ok(kind),
        Some(_) if place == Place::Top => {
            Err(Diagnostic::error(format!("`!{name}` is not in a window")).hint("indent it under a `!window`"))
        }
        Some(_) => Err(Diagnostic::error(format!("`!{name}` belongs at the top level, not under another node"))),
        None => {
            let known = kinds.iter().map(|kind| kind.name);
            Err(Diagnostic::error(format!("there is no node `!{name}`")).suggest(name, known))
        }
    }
}
