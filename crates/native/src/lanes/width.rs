//! Chooses how many registers wide a program's groups are.
//!
//! A wider group hides the latency of long chains of operations. But it makes more code, runs out of registers sooner,
//! and waits longer for its slowest pixel.

use super::Divergence;
use crate::ir::{BlockId, End, Op, Program, Step};
use crate::optimise::cost;

/// How many turns a loop is taken to have.
const TURNS: f64 = 12.0;
/// Four copies of a larger program overflow the processor's caches of instructions.
const LARGE: u32 = 5000;
/// Eight copies pay only for a program that is no larger than this, and mostly waits for its own results.
const SMALL: u32 = 500;
const CYCLES_OF_WAITING: f64 = 1.1;

/// Two, four or eight.
pub fn copies(program: &Program, divergence: &Divergence) -> u32 {
    let mut weights = vec![0.0; program.blocks.len()];
    weights[program.body(program.main).index()] = 1.0;
    let (mut size, mut work, mut waiting) = (0, 0.0, 0.0);
    let mut ready = vec![(Program::FRAME, 0); program.nodes.len()];
    for id in program.called().into_iter().rev().flat_map(|function| program.within(program.body(function))) {
        let (block, weight) = (&program[id], weights[id.index()]);
        block.children().for_each(|child| weights[child.index()] = weight);
        if let End::Loop(body) = block.end {
            weights[body.index()] *= TURNS;
        }
        for step in &block.steps {
            if let Step::Call { function, .. } = step {
                weights[program.body(*function).index()] += weight;
            }
        }
        let varying = block.steps.iter().filter(|step| program.outputs(step).iter().any(|own| divergence.varies(*own)));
        let own: u32 = varying.clone().map(|step| cost(program, step)).sum();
        size += own;
        work += weight * f64::from(own);
        waiting += weight * f64::from(longest_chain(program, id, varying, &mut ready));
    }
    match size {
        _ if size > LARGE => 2,
        _ if size <= SMALL && waiting >= work * CYCLES_OF_WAITING && !divergence.parts_in_loop => 8,
        _ => 4,
    }
}

/// In cycles. `ready` notes for each value its block, and when in that it has been computed.
fn longest_chain<'a>(
    program: &Program,
    block: BlockId,
    steps: impl Iterator<Item = &'a Step>,
    ready: &mut [(BlockId, u32)],
) -> u32 {
    let mut longest = 0;
    for step in steps {
        let latency = match *step {
            Step::Compute(value) => latency(program[value].op),
            _ => 1,
        };
        let inputs = program.inputs(step).into_iter().map(|input| ready[input.index()]);
        let done = inputs.filter(|(own, _)| *own == block).map(|(_, time)| time).max().unwrap_or(0) + latency;
        program.outputs(step).iter().for_each(|output| ready[output.index()] = (block, done));
        longest = longest.max(done);
    }
    longest
}

fn latency(op: Op) -> u32 {
    match op {
        Op::Mul | Op::MulAdd { .. } | Op::IntMul | Op::IntToFloat | Op::FloatToInt => 4,
        Op::Add | Op::Sub | Op::Floor | Op::Ceil | Op::Trunc | Op::RoundEven => 3,
        Op::Div | Op::Sqrt => 13,
        Op::Fetch { .. } | Op::IntDiv => 25,
        _ => 2,
    }
}
