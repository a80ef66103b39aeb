//! What each function writes, and which functions depend on nothing that differs between pixels.

use rustc_hash::{FxHashMap, FxHashSet};

use super::shapes;
use crate::ast::{Expr, Item, Name, Stmt, StmtKind};
use crate::visit::{EachExpr, EachStatement, Visitor};
use crate::words::{Shape, is_opaque_type};
use crate::{NameKind, Outputs, Scope, visit_names};

pub struct Effects {
    outputs: Outputs,
    /// The global names that each item mentions.
    mentions: Vec<FxHashSet<Name>>,
    /// The items that declare each global name.
    declarers: FxHashMap<Name, Vec<usize>>,
    fragment_only: FxHashSet<Name>,
    /// The uniforms, and whatever depends on one.
    uniform: FxHashSet<Name>,
}

impl Effects {
    pub fn of(items: &mut [Item]) -> Self {
        let outputs = Outputs::of(items);
        let mut mentions = vec![FxHashSet::default(); items.len()];
        let mut declarers = FxHashMap::<Name, Vec<usize>>::default();
        let mut is_portable: Vec<bool> = items.iter_mut().map(could_be_portable).collect();
        visit_names(items, |ident, occurrence| match occurrence.scope {
            Scope::Global if occurrence.declares => {
                declarers.entry(ident.name.clone()).or_default().push(occurrence.item)
            }
            Scope::Global => drop(mentions[occurrence.item].insert(ident.name.clone())),
            Scope::Free => is_portable[occurrence.item] &= is_portable_built_in(&ident.name, occurrence.kind),
            Scope::Local => {}
        });

        let mut mentioners = FxHashMap::<&Name, Vec<usize>>::default();
        for (item, name) in
            mentions.iter().enumerate().flat_map(|(item, names)| names.iter().map(move |name| (item, name)))
        {
            mentioners.entry(name).or_default().push(item);
        }
        let mut declared = vec![Vec::new(); items.len()];
        for (name, items) in &declarers {
            items.iter().for_each(|&item| declared[item].push(name));
        }
        // The names that these items declare, and those of every item that mentions one of them, and so on.
        let spread = |from: &dyn Fn(usize) -> bool| {
            let (mut open, mut reached): (Vec<_>, _) =
                ((0..items.len()).filter(|&item| from(item)).collect(), FxHashSet::default());
            while let Some(item) = open.pop() {
                for name in declared[item].iter().filter(|name| reached.insert(Name::clone(name))) {
                    open.extend(mentioners.get(name).into_iter().flatten());
                }
            }
            reached
        };
        let fragment_only = spread(&|item| !is_portable[item]);
        let uniform = spread(&|item| items[item].variables().is_some_and(|variables| variables.has("uniform")));
        Self { outputs, mentions, declarers, fragment_only, uniform }
    }

    pub fn reads_uniform(&self, name: &str) -> bool {
        self.uniform.contains(name)
    }

    /// Whether a vertex stage could have this global as well: a uniform, a constant, a struct or a function of those.
    pub fn is_portable(&self, name: &str) -> bool {
        !self.fragment_only.contains(name)
    }

    pub fn is_global(&self, name: &str) -> bool {
        self.declarers.contains_key(name)
    }

    pub fn has_outputs(&self, function: &str) -> bool {
        self.outputs.has_any(function)
    }

    /// The items, in order, that these global names need.
    pub fn needed_by(&self, names: impl IntoIterator<Item = Name>) -> Vec<usize> {
        let (mut open, mut needed): (Vec<_>, _) = (names.into_iter().collect(), std::collections::BTreeSet::new());
        while let Some(name) = open.pop() {
            for &item in self.declarers.get(&name).into_iter().flatten().filter(|&&item| needed.insert(item)) {
                open.extend(self.mentions[item].iter().cloned());
            }
        }
        needed.into_iter().collect()
    }

    /// The name of a variable for each place in `body` that may write it. Variables that share a name count as one.
    pub fn writes(&self, body: &mut Vec<Stmt>) -> Vec<Name> {
        let mut written = Vec::new();
        EachExpr(|expr: &mut Expr| self.outputs.add_written(expr, &mut written)).body(body);
        written
    }
}

/// Judges an item by itself, without the globals that it mentions.
fn could_be_portable(item: &mut Item) -> bool {
    if let Some(variables) = item.variables() {
        return variables.has("uniform") || variables.has("const") || variables.declarators.is_empty();
    }
    let mut discards = false;
    EachStatement(|statement: &mut Stmt| discards |= statement.kind == StmtKind::Discard)
        .items(std::slice::from_mut(item));
    item.function().is_some() && !discards
}

fn is_portable_built_in(name: &str, kind: NameKind) -> bool {
    let any_float = [Shape { scalar: "float", columns: 1, rows: 1 }];
    match kind {
        NameKind::Type => !is_opaque_type(name),
        NameKind::Function => Shape::of(name).is_some() || shapes::of_built_in(name, &any_float).is_some(),
        _ => false,
    }
}
