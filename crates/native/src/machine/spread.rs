//! Finds the axes of a group along which each value of a kernel can differ.

use std::ops::BitOr;

use fragloom_base::deeper;

use crate::ir::{BlockId, End, Op, Program, Step};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Spread {
    pub x: bool,
    pub y: bool,
}

impl Spread {
    const BOTH: Self = Self { x: true, y: true };
}

impl BitOr for Spread {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self { x: self.x || other.x, y: self.y || other.y }
    }
}

pub fn spreads(kernel: &Program) -> Vec<Spread> {
    let mut spreads = vec![Spread::default(); kernel.nodes.len()];
    let bodies: Vec<_> = kernel.called().into_iter().map(|function| kernel.body(function)).collect();
    bodies.iter().flat_map(|body| &kernel[*body].parameters).for_each(|given| spreads[given.index()] = Spread::BOTH);
    for body in [Program::FRAME].into_iter().chain(bodies) {
        while widen(kernel, body, &mut spreads) {}
    }
    spreads
}

/// Whether a loop's parameter has become wider, so that the block must be gone through again.
fn widen(kernel: &Program, id: BlockId, spreads: &mut [Spread]) -> bool {
    let mut has_changed = false;
    for step in &kernel[id].steps {
        match *step {
            Step::Compute(value) => {
                let own = match kernel[value].op {
                    Op::LaneX | Op::Kept(_) => Spread { x: true, y: false },
                    Op::LaneY => Spread { x: false, y: true },
                    _ => Spread::default(),
                };
                spreads[value.index()] =
                    kernel[value].operands().iter().fold(own, |all, operand| all | spreads[operand.index()]);
            }
            Step::Scope(inner) | Step::When(_, inner) => has_changed |= deeper(|| widen(kernel, inner, spreads)),
            Step::Claim(_) => {}
            _ => kernel.outputs(step).iter().for_each(|output| spreads[output.index()] = Spread::BOTH),
        }
    }
    if let End::Jump(target, _) | End::Loop(target) = kernel[id].end {
        for (parameter, argument) in kernel[target].parameters.iter().zip(kernel.arguments(&kernel[id].end)) {
            let wider = spreads[parameter.index()] | spreads[argument.index()];
            has_changed |= std::mem::replace(&mut spreads[parameter.index()], wider) != wider && target == id;
        }
    }
    if let End::Loop(body) = kernel[id].end {
        has_changed |= deeper(|| widen(kernel, body, spreads));
    }
    has_changed
}
