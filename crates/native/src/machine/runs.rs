//! Cuts straight code into *runs*. A run is done for one register of a group, then for the next, and so on.
//!
//! Short runs give the processor independent work to overlap. But a value that outlives its run needs a register for each
//! of the group's, so cuts are made where few values are alive.

use crate::ir::{Program, Value};

const SHORTEST_RUN: usize = 4;
const LONGEST_RUN: usize = 96;
/// A run may be this much longer, to leave one value fewer alive.
const VALUE_WORTH: i32 = 6;

pub struct Cutter {
    /// For each value, its uses that have not been seen yet.
    uses: Vec<u32>,
}

impl Cutter {
    pub fn new(kernel: &Program) -> Self {
        Self { uses: kernel.uses() }
    }

    /// `made` says how many values that differ from row to row each operation makes, and `is_wide` which those are.
    pub fn runs<'a>(
        &mut self,
        kernel: &Program,
        mut values: &'a [Value],
        made: impl Fn(Value) -> usize,
        is_wide: impl Fn(Value) -> bool,
    ) -> Vec<&'a [Value]> {
        let mut alive = 0;
        let after = |value: &Value| {
            alive += made(*value) as i32;
            for operand in kernel[*value].operands() {
                self.uses[operand.index()] -= 1;
                alive -= i32::from(self.uses[operand.index()] == 0 && is_wide(*operand));
            }
            alive
        };
        let alive: Vec<_> = values.iter().map(after).collect();
        let mut runs = Vec::new();
        while !values.is_empty() {
            let alive = &alive[alive.len() - values.len()..];
            let lengths = SHORTEST_RUN.min(values.len())..=LONGEST_RUN.min(values.len());
            let length = lengths.min_by_key(|length| alive[length - 1] * VALUE_WORTH + *length as i32);
            runs.extend(values.split_off(..length.unwrap_or(1)));
        }
        runs
    }
}
