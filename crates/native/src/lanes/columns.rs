//! Finds the values that depend on x alone, which are computed once for all the rows of a tile.

use crate::ir::{Program, Step, Value};

/// A larger table would crowd everything else out of the cache.
const MOST_ENTRIES: usize = 192;

pub struct Columns {
    /// Each after its operands, and without x itself.
    pub computed: Vec<Value>,
    /// Those that other values need, and x if they need that.
    pub kept: Vec<Value>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Follows {
    Nothing,
    X,
    More,
}

impl Columns {
    pub fn of(program: &Program) -> Self {
        let main = program.body(program.main);
        let x = program[main].parameters[0];
        let steps = program.steps_within(main);
        let mut computed: Vec<_> =
            steps.filter_map(|step| if let Step::Compute(value) = step { Some(*value) } else { None }).collect();
        computed.sort_unstable();

        let of_node = |value| if program.constant(Value(value)).is_some() { Follows::Nothing } else { Follows::More };
        let mut follows: Vec<_> = (0..program.nodes.len() as u32).map(of_node).collect();
        let steady = program[Program::FRAME].steps.iter().flat_map(|step| program.outputs(step));
        steady.for_each(|value| follows[value.index()] = Follows::Nothing);
        follows[x.index()] = Follows::X;
        computed.retain(|value| {
            let operands = program[*value].operands().iter().map(|operand| follows[operand.index()]);
            follows[value.index()] = operands.max().unwrap_or(Follows::More);
            follows[value.index()] == Follows::X
        });
        loop {
            let kept = needed_elsewhere(program, &follows);
            if kept.len() <= MOST_ENTRIES {
                return Self { computed, kept };
            }
            computed.drain(computed.len() * 3 / 4..).for_each(|value| follows[value.index()] = Follows::More);
        }
    }
}

fn needed_elsewhere(program: &Program, follows: &[Follows]) -> Vec<Value> {
    let follows_x = |value: &Value| follows[value.index()] == Follows::X;
    let mut needed = Vec::new();
    for block in program.within(program.body(program.main)).map(|block| &program[block]) {
        let others = block.steps.iter().filter(|step| !matches!(step, Step::Compute(value) if follows_x(value)));
        let inputs = others.flat_map(|step| program.inputs(step));
        needed.extend(inputs.chain(program.arguments(&block.end).iter().copied()).filter(follows_x));
    }
    needed.sort_unstable();
    needed.dedup();
    needed
}
