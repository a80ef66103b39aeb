//! Which variables an expression may change.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ast::{Expr, Item, Name, has_qualifier};
use crate::words::is_assignment;

/// The positions of each function's `out` and `inout` parameters, over all of its overloads.
pub struct Outputs(FxHashMap<Name, FxHashSet<usize>>);

impl Outputs {
    pub fn of(items: &[Item]) -> Self {
        let mut outputs = FxHashMap::<Name, FxHashSet<usize>>::default();
        for function in items.iter().filter_map(Item::function) {
            let is_output = |position: &usize| {
                ["out", "inout"].iter().any(|word| has_qualifier(&function.parameters[*position].qualifiers, word))
            };
            outputs
                .entry(function.name.name.clone())
                .or_default()
                .extend((0..function.parameters.len()).filter(is_output));
        }
        Self(outputs)
    }

    /// Adds the variables that this operation itself may write, leaving out those inside its operands.
    pub fn add_written(&self, expr: &Expr, written: &mut impl Extend<Name>) {
        let mut note = |place: &Expr| written.extend(place.root().map(|root| root.name.clone()));
        match expr {
            Expr::Binary(place, operator, _) if is_assignment(operator) => note(place),
            Expr::Prefix("++" | "--", place) | Expr::Postfix(place, _) => note(place),
            Expr::Call(call) => {
                let (name, own) = (&*call.name.name, self.0.get(&call.name.name));
                let is_output = |position: &usize| match own {
                    Some(positions) => positions.contains(position),
                    None => *position > 0 && writes_arguments(name),
                };
                (0..call.arguments.len()).filter(is_output).for_each(|position| note(&call.arguments[position]));
            }
            _ => {}
        }
    }
}

fn writes_arguments(built_in: &str) -> bool {
    matches!(built_in, "modf" | "frexp" | "uaddCarry" | "usubBorrow" | "umulExtended" | "imulExtended")
}
