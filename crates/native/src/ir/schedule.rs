//! Gives each value its place: outside as many loops as can be, and then inside as many conditions as can be.
//!
//! This is Click's global code motion (PLDI 1995) on a tree of blocks. Within a block, values keep the order in which
//! they were made, as the author's order seldom needs many registers.

use super::{BlockId, End, Op, Program, Step, Value};

#[derive(Clone, Copy, Default)]
struct Nesting {
    parent: BlockId,
    depth: u32,
    loops: u32,
}

struct Tree(Vec<Nesting>);

impl Tree {
    fn of(program: &Program, blocks: &[BlockId]) -> Self {
        // A function runs many times for each run of the frame's block, as a loop in it would.
        let mut nestings = vec![Nesting { parent: Program::FRAME, depth: 1, loops: 1 }; program.blocks.len()];
        nestings[Program::FRAME.index()] = Nesting::default();
        for &parent in blocks {
            let Nesting { depth, loops, .. } = nestings[parent.index()];
            for child in program[parent].children() {
                let is_loop = matches!(program[parent].end, End::Loop(body) if body == child);
                nestings[child.index()] = Nesting { parent, depth: depth + 1, loops: loops + u32::from(is_loop) };
            }
        }
        Self(nestings)
    }

    fn at(&self, block: BlockId) -> Nesting {
        self.0[block.index()]
    }

    fn round_both(&self, mut one: BlockId, mut other: BlockId) -> BlockId {
        while one != other {
            let deeper = if self.at(one).depth > self.at(other).depth { &mut one } else { &mut other };
            *deeper = self.at(*deeper).parent;
        }
        one
    }

    /// The innermost block with the fewest loops round it, from `latest` out to a depth.
    fn best(&self, latest: BlockId, least_depth: u32) -> BlockId {
        let (mut best, mut block) = (latest, latest);
        while self.at(block).depth > least_depth {
            block = self.at(block).parent;
            if self.at(block).loops < self.at(best).loops {
                best = block;
            }
        }
        best
    }
}

pub fn place(program: &mut Program, times: &[Vec<u32>], is_live: &[bool]) {
    let blocks = program.all_blocks();
    let tree = Tree::of(program, &blocks);
    let mut least_depths = vec![0; program.nodes.len()];
    let mut latest: Vec<Option<BlockId>> = vec![None; program.nodes.len()];
    let note_use = |latest: &mut [Option<BlockId>], value: Value, block| {
        let latest = &mut latest[value.index()];
        *latest = Some(latest.map_or(block, |other| tree.round_both(block, other)));
    };
    // Inner blocks come first, so that a scope's parameters end up with the depth of the block round it.
    for &id in blocks.iter().rev() {
        let block = &program[id];
        let outputs = block.steps.iter().flat_map(|step| program.outputs(step));
        block.parameters.iter().chain(outputs).for_each(|given| least_depths[given.index()] = tree.at(id).depth);
        let inputs = block.steps.iter().flat_map(|step| program.inputs(step));
        inputs.chain(program.arguments(&block.end).iter().copied()).for_each(|input| note_use(&mut latest, input, id));
    }

    let floats = |value: &Value| is_live[value.index()] && !matches!(program[*value].op, Op::Given | Op::Constant(_));
    let floating: Vec<_> = (0..program.nodes.len() as u32).map(Value).filter(floats).collect();
    for &value in &floating {
        let depths = program[value].operands().iter().map(|operand| least_depths[operand.index()]);
        least_depths[value.index()] = depths.max().unwrap_or(0);
    }
    let mut placed = vec![Vec::new(); program.blocks.len()];
    for &value in floating.iter().rev() {
        let Some(latest_block) = latest[value.index()] else { continue };
        let block = tree.best(latest_block, least_depths[value.index()]);
        program[value].operands().iter().for_each(|&operand| note_use(&mut latest, operand, block));
        placed[block.index()].push(value);
    }

    for id in blocks {
        let mut values = placed[id.index()].iter().rev().copied().peekable();
        let mut steps = Vec::with_capacity(values.len() + program[id].steps.len());
        for (step, time) in std::mem::take(&mut program[id].steps).into_iter().zip(&times[id.index()]) {
            steps.extend(std::iter::from_fn(|| values.next_if(|value| value.0 < *time)).map(Step::Compute));
            steps.push(step);
        }
        steps.extend(values.map(Step::Compute));
        program[id].steps = steps;
    }
}
