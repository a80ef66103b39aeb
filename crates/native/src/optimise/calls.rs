//! Chooses which functions to inline, and which versions to make of the rest.

use rustc_hash::FxHashSet;

use super::cost;
use crate::ir::{FunctionId, Program, Value};

/// A program that is no larger than this with every function inlined keeps no calls.
pub const INLINED_SIZE: u64 = 8000;

/// All but those whose copies would take the most room.
pub fn to_inline(program: &Program, wanted_size: u64) -> FxHashSet<FunctionId> {
    let called = program.called();
    let (mut own_sizes, mut callees) = (vec![0; program.functions.len()], vec![Vec::new(); program.functions.len()]);
    for function in &called {
        let body = program.body(*function);
        own_sizes[function.index()] = program.steps_within(body).map(|step| u64::from(cost(program, step))).sum();
        callees[function.index()] = program.callees(body).collect();
    }
    let mut inlined: FxHashSet<_> = called.iter().copied().filter(|function| *function != program.main).collect();
    loop {
        let mut sizes: Vec<u64> = own_sizes.clone();
        for function in &called {
            for callee in callees[function.index()].iter().filter(|callee| inlined.contains(callee)) {
                sizes[function.index()] = sizes[function.index()].saturating_add(sizes[callee.index()]);
            }
        }
        let (mut copies, mut total) = (vec![0u64; sizes.len()], 0u64);
        for function in called.iter().rev() {
            if !inlined.contains(function) {
                copies[function.index()] = 1;
                total = total.saturating_add(sizes[function.index()]);
            }
            for callee in &callees[function.index()] {
                copies[callee.index()] = copies[callee.index()].saturating_add(copies[function.index()]);
            }
        }
        // A call of a small function would take longer than its work, so it stays only in a very large program.
        let least = wanted_size * wanted_size / total.max(1) / 32;
        let saving = |function: &FunctionId| sizes[function.index()].saturating_mul(copies[function.index()] - 1);
        let candidates =
            called.iter().copied().filter(|function| inlined.contains(function) && sizes[function.index()] >= least);
        match candidates.max_by_key(saving).filter(|best| total > wanted_size && saving(best) > 0) {
            Some(best) => inlined.remove(&best),
            None => return inlined,
        };
    }
}

/// How a version of a function differs from the function.
#[derive(Clone, PartialEq)]
pub struct Signature {
    /// For each parameter, the steady value that is built in for it.
    pub fixed: Vec<Option<Value>>,
    /// For each result, whether it is computed.
    pub returned: Vec<bool>,
}

impl Signature {
    /// The one to use for a call that wants this, given the versions that there are.
    ///
    /// Only the first two are made to measure. Each later one serves all that the one before it did, so there are few.
    pub fn among<'a>(self, earlier: impl Iterator<Item = &'a Self>) -> Self {
        let earlier = Vec::from_iter(earlier);
        let with = |other: &Self| Self {
            fixed: self.fixed.iter().zip(&other.fixed).map(|(own, other)| own.filter(|_| own == other)).collect(),
            returned: self.returned.iter().zip(&other.returned).map(|(own, other)| own | other).collect(),
        };
        match earlier[..] {
            [] | [_] => self,
            [.., last] => {
                earlier.iter().find(|other| with(other) == ***other).map_or_else(|| with(last), |other| with(other))
            }
        }
    }

    pub fn returned_of(&self, results: &[Value]) -> Vec<Value> {
        results.iter().zip(&self.returned).filter_map(|(result, is_returned)| is_returned.then_some(*result)).collect()
    }
}
