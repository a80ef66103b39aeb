//! Makes a pixel's program simpler, by writing it through the builder again and again.
//!
//! The builder folds constants, shares equal values and hoists. Each round also makes the changes that were chosen for
//! it, which give the builder more to work on in the next.

mod branches;
mod calls;
mod loops;
mod rewrite;

use std::collections::BTreeMap;

use crate::ir::{Array, Program, Step};
use rewrite::{Choices, rewrite};

/// Each level of nested loops takes a round to unroll.
const MOST_ROUNDS: usize = 6;
/// The most words of arrays that become variables in one round.
const PROMOTED_WORDS: u32 = 1024;

pub fn optimise(program: &Program) -> Program {
    optimise_with(program, calls::INLINED_SIZE)
}

/// Keeps calls until the program is no larger than `size`, where it can.
pub fn optimise_with(program: &Program, size: u64) -> Program {
    let mut program = rewrite(program, &Choices { inlined: calls::to_inline(program, size), ..Choices::default() });
    for _ in 1..MOST_ROUNDS {
        let choices =
            Choices { unrolled: loops::to_unroll(&program), promoted: to_promote(&program), ..Choices::default() };
        if choices.unrolled.is_empty() && choices.promoted.is_empty() {
            break;
        }
        program = rewrite(&program, &choices);
    }
    rewrite(&program, &Choices::default())
}

/// The same program with no [`crate::maths::Maths`].
pub fn expand(program: &Program) -> Program {
    rewrite(program, &Choices { expands: true, ..Choices::default() })
}

/// The arrays that only `main` uses, and only at constant indices.
fn to_promote(program: &Program) -> Vec<Array> {
    let mut verdicts = BTreeMap::new();
    for function in program.called() {
        for step in program.steps_within(program.body(function)) {
            if let Step::Load { array, index, .. } | Step::Store { array, index, .. } = step {
                *verdicts.entry(*array).or_insert(true) &=
                    function == program.main && program.constant(*index).is_some();
            }
        }
    }
    let mut room = PROMOTED_WORDS;
    let fits = |array: &Array| room.checked_sub(program.arrays[array.index()]).map(|left| room = left).is_some();
    verdicts.into_iter().filter_map(|(array, is_simple)| is_simple.then_some(array)).filter(fits).collect()
}

/// Roughly how many instructions a step is, without the blocks and the functions that it leads to.
pub fn cost(program: &Program, step: &Step) -> u32 {
    match step {
        Step::Compute(value) => program[*value].op.cost(),
        Step::Load { index, .. } | Step::Store { index, .. } if program.constant(*index).is_none() => 6,
        Step::Call { arguments, results, .. } => (4 + arguments.len() + results.len()) as u32,
        Step::Scope(scope) => program[*scope].parameters.len() as u32,
        _ => 2,
    }
}
