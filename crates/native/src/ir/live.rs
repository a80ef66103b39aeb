//! Removes the steps, scopes and parameters that have no effect on a program's results.

use super::{BlockId, End, Program, Step, Value};

/// What sets a value that has no operation.
#[derive(Clone, Copy)]
enum Source {
    Nothing,
    Parameter(BlockId, usize),
    Step(BlockId, usize),
}

#[derive(Clone, Copy)]
enum Need {
    Value(Value),
    Block(BlockId),
    Step(BlockId, usize),
}

/// Says for each value whether it is still needed.
pub fn prune(program: &mut Program, times: &mut [Vec<u32>]) -> Vec<bool> {
    let blocks = program.all_blocks();
    let mut marks = Marks::new(program, &blocks);
    marks.spread();
    let Marks { values, steps, blocks: is_live, .. } = marks;
    for id in blocks.into_iter().filter(|id| is_live[id.index()]) {
        let block = &mut program[id];
        retain(&mut block.steps, &steps[id.index()]);
        retain(&mut times[id.index()], &steps[id.index()]);
        // A function has no arrivals, and keeps all of its parameters.
        if !block.arrivals.is_empty() {
            let kept: Vec<_> = block.parameters.iter().map(|parameter| values[parameter.index()]).collect();
            block.arrivals.iter_mut().chain([&mut block.parameters]).for_each(|list| retain(list, &kept));
        }
    }
    values
}

fn retain<T>(items: &mut Vec<T>, kept: &[bool]) {
    let mut kept = kept.iter();
    items.retain(|_| kept.next() == Some(&true));
}

struct Marks<'a> {
    program: &'a Program,
    values: Vec<bool>,
    blocks: Vec<bool>,
    steps: Vec<Vec<bool>>,
    sources: Vec<Source>,
    /// For each block, what must stay if it does: what holds it, and the blocks that jump to it.
    implied: Vec<Vec<Need>>,
    /// For each array, its stores, until a load is found to be needed.
    stores: Vec<Vec<Need>>,
    waiting: Vec<Need>,
}

impl<'a> Marks<'a> {
    fn new(program: &'a Program, blocks: &[BlockId]) -> Self {
        let mut marks = Self {
            program,
            values: vec![false; program.nodes.len()],
            blocks: vec![false; program.blocks.len()],
            steps: program.blocks.iter().map(|block| vec![false; block.steps.len()]).collect(),
            sources: vec![Source::Nothing; program.nodes.len()],
            implied: vec![Vec::new(); program.blocks.len()],
            stores: vec![Vec::new(); program.arrays.len()],
            waiting: vec![Need::Block(Program::FRAME), Need::Block(program.body(program.main))],
        };
        for &id in blocks {
            marks.survey(id);
        }
        marks.keep_endless_loops(blocks);
        marks
    }

    /// A loop with no way out has no results. It stays all the same, so that the time limit names it.
    fn keep_endless_loops(&mut self, outer_first: &[BlockId]) {
        let program = self.program;
        let mut depths = vec![0; program.blocks.len()];
        for &id in outer_first {
            program[id].children().for_each(|child| depths[child.index()] = depths[id.index()] + 1);
        }
        // For each block, the least depth that a jump within it goes to.
        let mut reaches = vec![usize::MAX; program.blocks.len()];
        for &id in outer_first.iter().rev() {
            let own = if let End::Jump(target, _) = program[id].end { depths[target.index()] } else { usize::MAX };
            reaches[id.index()] = program[id].children().map(|child| reaches[child.index()]).fold(own, usize::min);
            if let End::Loop(body) = program[id].end
                && reaches[body.index()] >= depths[body.index()]
            {
                self.waiting.push(Need::Block(body));
            }
        }
    }

    fn survey(&mut self, id: BlockId) {
        let block = &self.program[id];
        for (index, parameter) in block.parameters.iter().enumerate() {
            self.sources[parameter.index()] = Source::Parameter(id, index);
        }
        for (index, step) in block.steps.iter().enumerate() {
            let need = Need::Step(id, index);
            self.program.outputs(step).iter().for_each(|output| self.sources[output.index()] = Source::Step(id, index));
            match step {
                Step::Store { array, .. } => self.stores[array.index()].push(need),
                // A function that is needed only for what it stores must still be called.
                Step::Call { function, .. } => self.implied[self.program.body(*function).index()].push(need),
                Step::Scope(inner) => self.implied[inner.index()].push(need),
                Step::When(_, inner) => {
                    self.implied[inner.index()].push(need);
                    self.implied[id.index()].push(need);
                }
                Step::Seek(_) | Step::Keep(..) | Step::Put { .. } => self.waiting.push(need),
                Step::Compute(_) | Step::Load { .. } | Step::Claim(_) => {}
            }
        }
        match block.end {
            End::Jump(target, _) => self.implied[target.index()].push(Need::Block(id)),
            End::Loop(body) => {
                self.implied[body.index()].push(Need::Block(id));
                self.implied[id.index()].push(Need::Block(body));
            }
            End::Return(ref results) => self.implied[id.index()].extend(results.iter().copied().map(Need::Value)),
        }
    }

    fn spread(&mut self) {
        let program = self.program;
        while let Some(need) = self.waiting.pop() {
            let mark = match need {
                Need::Value(value) => &mut self.values[value.index()],
                Need::Block(block) => &mut self.blocks[block.index()],
                Need::Step(block, index) => &mut self.steps[block.index()][index],
            };
            if std::mem::replace(mark, true) {
                continue;
            }
            match need {
                Need::Value(value) => match self.sources[value.index()] {
                    Source::Nothing => self.waiting.extend(program[value].operands().iter().copied().map(Need::Value)),
                    Source::Step(block, index) => self.waiting.push(Need::Step(block, index)),
                    Source::Parameter(block, index) => {
                        self.waiting.push(Need::Block(block));
                        self.waiting.extend(program[block].arrivals.iter().map(|arrival| Need::Value(arrival[index])));
                    }
                },
                Need::Block(block) => self.waiting.append(&mut self.implied[block.index()]),
                Need::Step(block, index) => {
                    let step = &program[block].steps[index];
                    self.waiting.push(Need::Block(block));
                    self.waiting.extend(program.inputs(step).into_iter().map(Need::Value));
                    match step {
                        Step::Load { array, .. } => self.waiting.append(&mut self.stores[array.index()]),
                        Step::Call { function, .. } => self.waiting.push(Need::Block(program.body(*function))),
                        Step::Scope(inner) | Step::When(_, inner) => self.waiting.push(Need::Block(*inner)),
                        _ => {}
                    }
                }
            }
        }
    }
}
