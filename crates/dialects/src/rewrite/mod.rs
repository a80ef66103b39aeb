//! Rewrites of the tree that dialects share.
//!
//! [`modernise`] comes first, on the author's code alone. After it, names that start with `fl_` are fragloom's.

mod attributes;
mod calls;
mod division;
mod flatten;
mod maths;
mod modernise;
mod overloads;
mod packing;
mod provide;
mod zero;

pub(crate) use attributes::{locate_attributes, supply_attributes};
pub(crate) use flatten::{Flattened, flatten};
pub(crate) use maths::define_maths;
pub(crate) use modernise::modernise;
pub(crate) use packing::{PACKING_EXTENSION, define_packing, is_packing};
pub(crate) use provide::{declared_names, provide};
pub(crate) use zero::Zeroer;

use fragloom_base::Result;
use fragloom_glsl::ast::Item;

/// Gives a stage that has been checked the results that browsers give where GLSL leaves them open.
pub(crate) fn as_in_browsers(items: &mut Vec<Item>) -> Result<()> {
    zero::zero_locals(items)?;
    define_maths(items)
}

/// The N of a name that reads `{before}N{after}`.
pub(crate) fn numbered(name: &str, before: &str, after: &str) -> Option<usize> {
    name.strip_prefix(before)?.strip_suffix(after)?.parse::<u8>().ok().map(usize::from)
}
