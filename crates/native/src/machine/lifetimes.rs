//! Where each virtual register is used, and which of them can share a slot.
//!
//! Positions count instructions. Every jump but a loop's own goes forward, so a later use has a higher position, unless
//! it is in a later turn of a loop.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Action, Instruction, Virtual};

pub const NEVER: u32 = u32::MAX;

pub struct Uses {
    /// The positions of every use, in a run for each virtual register that ends in [`NEVER`].
    positions: Vec<u32>,
    /// Where each run has got to.
    cursors: Vec<u32>,
}

impl Uses {
    pub fn of(instructions: &[Instruction<Virtual>], count: usize) -> Self {
        let mut cursors = vec![1; count];
        instructions
            .iter()
            .flat_map(|instruction| &instruction.inputs)
            .for_each(|input| cursors[input.0 as usize] += 1);
        let mut total = 0;
        for cursor in &mut cursors {
            total += *cursor;
            *cursor = total - 1;
        }
        let mut positions = vec![NEVER; total as usize];
        for (position, instruction) in instructions.iter().enumerate().rev() {
            for input in &instruction.inputs {
                cursors[input.0 as usize] -= 1;
                positions[cursors[input.0 as usize] as usize] = position as u32;
            }
        }
        Self { positions, cursors }
    }

    pub fn next(&self, own: Virtual) -> u32 {
        self.positions[self.cursors[own.0 as usize] as usize]
    }

    /// How many uses are yet to come before a position.
    pub fn before(&self, own: Virtual, position: u32) -> usize {
        self.positions[self.cursors[own.0 as usize] as usize..].iter().take_while(|used| **used < position).count()
    }

    /// Goes past the next use.
    pub fn pass(&mut self, own: Virtual) {
        self.cursors[own.0 as usize] += 1;
    }
}

/// A slot for each virtual register that needs one. No two functions share any, as a call may come at any time.
pub fn slots(instructions: &[Instruction<Virtual>], needs_slot: &[bool], labels: u32) -> Vec<u32> {
    let (mut starts, mut ends) = (vec![NEVER; needs_slot.len()], vec![0; needs_slot.len()]);
    let (mut first_jumps, mut repeats) = (vec![NEVER; labels as usize], vec![0; labels as usize]);
    for (position, instruction) in (0..).zip(instructions) {
        match instruction.action {
            Action::Jump(to) | Action::Branch { to, .. } => {
                first_jumps[to as usize] = first_jumps[to as usize].min(position)
            }
            Action::Repeat { to, .. } => repeats[to as usize] = position,
            _ => {}
        }
    }
    let (mut loops, mut functions) = (Vec::<[u32; 2]>::new(), Vec::new());
    for (position, instruction) in (0..).zip(instructions) {
        for input in instruction.inputs.iter().map(|input| input.0 as usize).filter(|input| needs_slot[*input]) {
            let outermost = loops.iter().find(|[start, _]| *start > starts[input]);
            ends[input] = ends[input].max(outermost.map_or(position, |[_, end]| *end));
        }
        let (mut start, mut end) = (position, position);
        match instruction.action {
            // Each jump writes the parameters' slots.
            Action::Label(label) => start = start.min(first_jumps[label as usize]),
            Action::Loop(label) => {
                end = repeats[label as usize];
                loops.push([position, end]);
            }
            Action::Repeat { .. } => drop(loops.pop()),
            Action::Function(_) => functions.push(position),
            _ => {}
        }
        instruction
            .outputs
            .iter()
            .for_each(|output| (starts[output.0 as usize], ends[output.0 as usize]) = (start, end));
    }

    let mut order: Vec<_> = (0..needs_slot.len()).filter(|own| needs_slot[*own]).collect();
    order.sort_by_key(|own| starts[*own]);
    let (mut slots, mut count, mut function) = (vec![0; needs_slot.len()], 0, 0);
    let (mut taken, mut free) = (BinaryHeap::<Reverse<(u32, u32)>>::new(), Vec::new());
    for own in order {
        let its_function = functions.partition_point(|start| *start <= starts[own]);
        if std::mem::replace(&mut function, its_function) != its_function {
            taken.clear();
            free.clear();
        }
        while taken.peek().is_some_and(|Reverse((end, _))| *end < starts[own]) {
            free.extend(taken.pop().map(|Reverse((_, slot))| slot));
        }
        slots[own] = free.pop().unwrap_or(count);
        count = count.max(slots[own] + 1);
        taken.push(Reverse((ends[own], slots[own])));
    }
    slots
}
