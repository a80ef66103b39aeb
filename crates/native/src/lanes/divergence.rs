//! Finds what can differ among the lanes of a group.

use fragloom_base::deeper;

use crate::ir::{BlockId, End, Op, Program, Step, Value};

pub struct Divergence {
    varies: Vec<bool>,
    /// For each scope, whether lanes that enter it together may leave it at different times.
    is_parted: Vec<bool>,
    /// For each block, the depth of the outermost scope that a jump within it goes to.
    reaches: Vec<u32>,
    depths: Vec<u32>,
    has_changed: bool,
    /// Whether lanes may part in a loop, where those that have left must wait for the rest.
    pub parts_in_loop: bool,
    /// Whether a derivative may read lanes that are masked. What those hold depends on the size of the group.
    pub reads_masked_lanes: bool,
}

#[derive(Clone, Copy, Default)]
struct Around {
    depth: u32,
    /// The depth of the innermost block that some lanes may have left or passed by, to go on after it.
    parted: u32,
    /// The depth of the innermost loop.
    repeated: u32,
}

impl Divergence {
    pub fn of(program: &Program) -> Self {
        let blocks = program.blocks.len();
        let mut found = Self {
            varies: vec![false; program.nodes.len()],
            is_parted: vec![false; blocks],
            reaches: vec![u32::MAX; blocks],
            depths: vec![0; blocks],
            has_changed: true,
            parts_in_loop: false,
            reads_masked_lanes: false,
        };
        let called = program.called();
        while std::mem::take(&mut found.has_changed) {
            found.block(program, Program::FRAME, Around::default());
            for &function in &called {
                let body = program.body(function);
                program[body].parameters.iter().for_each(|parameter| found.mark(*parameter));
                // Any function but `main` may be called under a mask.
                found.block(
                    program,
                    body,
                    Around { depth: 1, parted: u32::from(function != program.main), repeated: 0 },
                );
            }
        }
        found
    }

    pub fn varies(&self, value: Value) -> bool {
        self.varies[value.index()]
    }

    pub fn is_parted(&self, scope: BlockId) -> bool {
        self.is_parted[scope.index()]
    }

    /// Whether a jump can pass a block's end.
    pub fn is_escaped(&self, block: BlockId) -> bool {
        self.reaches[block.index()] < self.depths[block.index()]
    }

    fn mark(&mut self, value: Value) {
        self.varies[value.index()] = true;
    }

    fn block(&mut self, program: &Program, id: BlockId, around: Around) {
        self.depths[id.index()] = around.depth;
        let inside = Around { depth: around.depth + 1, ..around };
        let parted_if = |is_parted: bool| if is_parted { Around { parted: inside.depth, ..inside } } else { inside };
        for step in &program[id].steps {
            match *step {
                Step::Compute(value) => {
                    self.varies[value.index()] = program[value].operands().iter().any(|operand| self.varies(*operand));
                    let is_derivative = matches!(program[value].op, Op::DifferenceX | Op::DifferenceY);
                    self.reads_masked_lanes |= is_derivative && around.parted > 0;
                }
                Step::Scope(scope) => self.child(program, id, scope, parted_if(self.is_parted(scope))),
                Step::When(condition, block) => self.child(program, id, block, parted_if(self.varies(condition))),
                _ => program.outputs(step).iter().for_each(|output| self.mark(*output)),
            }
        }
        match program[id].end {
            End::Jump(target, arrival) => {
                let depth = self.depths[target.index()];
                self.reaches[id.index()] = self.reaches[id.index()].min(depth);
                if around.parted > depth {
                    self.parts_in_loop |= around.repeated > depth;
                    self.has_changed |= !std::mem::replace(&mut self.is_parted[target.index()], true);
                }
                self.arrive(program, target, arrival);
            }
            End::Loop(body) => {
                self.arrive(program, body, 0);
                self.child(program, id, body, Around { repeated: inside.depth, ..inside });
            }
            End::Return(_) => {}
        }
    }

    fn child(&mut self, program: &Program, parent: BlockId, child: BlockId, around: Around) {
        deeper(|| self.block(program, child, around));
        self.reaches[parent.index()] = self.reaches[parent.index()].min(self.reaches[child.index()]);
    }

    fn arrive(&mut self, program: &Program, target: BlockId, arrival: usize) {
        let is_repeat = arrival == 1 && matches!(program[target].end, End::Jump(own, 1) if own == target);
        for (parameter, argument) in program[target].parameters.iter().zip(&program[target].arrivals[arrival]) {
            if (self.is_parted(target) || self.varies(*argument)) && !self.varies(*parameter) {
                self.mark(*parameter);
                self.has_changed |= is_repeat;
            }
        }
    }
}
