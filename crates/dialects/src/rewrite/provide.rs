//! Adds the parts of a dialect's built-in code that a shader needs.

use fragloom_glsl::ast::{Item, Name};
use fragloom_glsl::{Scope, visit_names};
use rustc_hash::FxHashSet;

/// Puts before `items` each item of `library` that declares a name which they use and have not declared, and what
/// those need in turn. The author's own declarations thus win over the library's.
pub(crate) fn provide(items: &mut Vec<Item>, library: &[Item]) {
    let mut wanted = FxHashSet::default();
    add_free_names(items, &mut wanted);
    let mut provided = Vec::new();
    for item in library.iter().rev() {
        if declared_names(item).any(|name| wanted.contains(name)) {
            let mut item = [item.clone()];
            add_free_names(&mut item, &mut wanted);
            provided.extend(item);
        }
    }
    items.splice(0..0, provided.into_iter().rev());
}

/// The function or the variables that an item declares.
pub(crate) fn declared_names(item: &Item) -> impl Iterator<Item = &Name> {
    let variables = item.variables().into_iter().flat_map(|variables| &variables.declarators);
    variables
        .map(|declarator| &declarator.name)
        .chain(item.function().map(|function| &function.name))
        .map(|ident| &ident.name)
}

fn add_free_names(items: &mut [Item], names: &mut FxHashSet<Name>) {
    visit_names(items, |ident, occurrence| {
        if occurrence.scope == Scope::Free && !names.contains(&ident.name) {
            names.insert(ident.name.clone());
        }
    });
}
