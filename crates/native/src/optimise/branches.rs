//! Finds the scopes that are better as selects, and those that can run once a frame.

use rustc_hash::FxHashSet;

use super::{cost, loops};
use crate::ir::{BlockId, End, Program, Step, Value};

/// Up to this cost, it is quicker to run every branch than to test whether any lane needs one.
const FLAT_COST: u32 = 14;
/// A test of a steady condition is cheap, and is always predicted.
const STEADY_TEST_COST: u32 = 8;
/// The most turns of loops that may be run although no pixel might have run them.
const SPECULATED_TURNS: u32 = 4096;

/// Whether a scope only chooses among cheap values.
pub fn is_flat(program: &Program, scope: BlockId, is_steady: &dyn Fn(Value) -> bool) -> bool {
    fn spend(
        program: &Program,
        block: BlockId,
        scope: BlockId,
        is_steady: &dyn Fn(Value) -> bool,
        room: u32,
    ) -> Option<u32> {
        matches!(program[block].end, End::Jump(target, _) if target == scope).then_some(())?;
        program[block].steps.iter().try_fold(room, |room, step| match step {
            Step::Compute(_) => room.checked_sub(cost(program, step)),
            Step::Scope(inner) => spend(program, *inner, *inner, is_steady, room.checked_sub(1)?),
            Step::When(test, inner) => {
                let room = room.checked_sub(if is_steady(*test) { STEADY_TEST_COST } else { 1 })?;
                spend(program, *inner, scope, is_steady, room)
            }
            _ => None,
        })
    }
    spend(program, scope, scope, is_steady, FLAT_COST).is_some()
}

/// Whether a scope's results follow from steady values, and it may run whether or not a pixel reaches it.
pub fn is_steady(
    program: &Program,
    scope: BlockId,
    is_steady: &dyn Fn(Value) -> bool,
    is_always_reached: bool,
) -> bool {
    let (mut inner_blocks, mut inner_values, mut loops) =
        (FxHashSet::default(), FxHashSet::<Value>::default(), Vec::new());
    for id in program.within(scope) {
        let block = &program[id];
        inner_blocks.insert(id);
        inner_values.extend(&block.parameters);
        for step in &block.steps {
            let is_pure = matches!(step, Step::Compute(_) | Step::Scope(_) | Step::When(..));
            if !is_pure || !program.inputs(step).iter().all(|input| inner_values.contains(input) || is_steady(*input)) {
                return false;
            }
            inner_values.extend(program.outputs(step));
        }
        match block.end {
            End::Jump(target, _) if !inner_blocks.contains(&target) => return false,
            End::Loop(body) => loops.push(body),
            _ => {}
        }
        if !program.arguments(&block.end).iter().all(|argument| inner_values.contains(argument) || is_steady(*argument))
        {
            return false;
        }
    }
    let all_turns = |all: u32, body| all.checked_mul(loops::turns(program, body)?.max(1));
    is_always_reached || loops.into_iter().try_fold(1, all_turns).is_some_and(|all| all <= SPECULATED_TURNS)
}

/// Whether a jump can pass a scope's end.
pub fn is_escaped(program: &Program, scope: BlockId) -> bool {
    let mut inner = FxHashSet::default();
    program.within(scope).any(|block| {
        inner.insert(block);
        matches!(program[block].end, End::Jump(target, _) if !inner.contains(&target))
    })
}
