//! Comments that say where each part of a merged shader came from.

use std::sync::Arc;

use fragloom_base::{Location, Source};
use fragloom_glsl::ast::{Declaration, Ident, Item};
use rustc_hash::FxHashMap;

/// Puts a comment before each function, and before each run of declarations from one piece.
pub fn annotate(items: &mut Vec<Item>, owners: &[(Location, String)]) {
    let mut line_ends: FxHashMap<*const Source, Vec<usize>> = FxHashMap::default();
    let mut previous = None;
    for item in std::mem::take(items) {
        let has_body = item.function().map(|function| function.body.is_some());
        let place = name_of(&item).and_then(|name| name.span.location());
        if has_body == Some(false) {
            items.extend(
                (previous.replace((std::ptr::null(), None)) != Some((std::ptr::null(), None)))
                    .then(|| Item::Comment("Functions may be defined in any order.".into())),
            );
        } else if let Some(place) = place {
            let holds = |(text, _): &&(Location, String)| {
                Arc::ptr_eq(&text.source, &place.source) && text.range.contains(&place.range.start)
            };
            let (source, owner) = (Arc::as_ptr(&place.source), owners.iter().find(holds).map(|(_, owner)| owner));
            if previous.replace((source, owner)) != Some((source, owner)) || has_body.is_some() {
                let ends = line_ends
                    .entry(source)
                    .or_insert_with(|| place.source.text.match_indices('\n').map(|(at, _)| at).collect());
                let line = ends.partition_point(|end| *end < place.range.start) + 1;
                let owner =
                    owner.filter(|owner| !owner.is_empty()).map(|owner| format!("{owner}, ")).unwrap_or_default();
                items.push(Item::Comment(format!("From {owner}{}:{line}", place.source.name)));
            }
        } else if has_body.is_some() {
            items.push(Item::Comment("Made by method combination.".into()));
        }
        items.push(item);
    }
}

fn name_of(item: &Item) -> Option<&Ident> {
    match item {
        Item::Function(function) => Some(&function.name),
        Item::Declaration(Declaration::Block(block)) => Some(&block.name),
        Item::Declaration(Declaration::Variables(variables)) => {
            variables.declarators.first().map(|first| &first.name).or(variables.ty.name())
        }
        _ => None,
    }
}
