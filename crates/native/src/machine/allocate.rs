//! Gives virtual registers real ones, in one pass.
//!
//! When none is free, the value whose next use is furthest gives way. A value that ever does so is stored once, where it
//! is made, so that it can be read from memory on every path. At the start of a loop all but its parameters give way,
//! since an operand in memory costs next to nothing.

use smallvec::SmallVec;

use super::lifetimes::{NEVER, Uses, slots};
use super::{Action, Code, Instruction, Label, Machine, Place, Selected, Virtual, moves};
use crate::ir::Origin;

/// Registers that the parameters of a block leave free.
const WORKING_REGISTERS: usize = 3;
/// A value in memory is worth loading if it has two more uses within this many instructions.
const SOON: u32 = 16;

/// What each register holds.
type Registers = [Option<Virtual>; 32];

/// A jump, whose moves are known once its label has been reached.
struct Edge {
    registers: Registers,
    arguments: SmallVec<[Virtual; 4]>,
    moves: usize,
}

/// A [`Place::Slot`] in any of these has the number of its virtual register.
enum Piece {
    Instruction(Instruction<Place>),
    /// A store, if the value turns out to need one.
    Made(Virtual, u8, Origin),
    /// The moves at an index, and then a jump, or a branch that they are on the far side of.
    Moves(usize, Instruction<Place>),
}

pub fn allocate(Selected { code, homes }: &Selected, machine: &Machine) -> Code<Place> {
    let mut allocator = Allocator {
        machine,
        homes,
        uses: Uses::of(&code.instructions, homes.len()),
        registers: [None; 32],
        needs_slot: vec![false; homes.len()],
        hints: vec![None; homes.len()],
        edges: (0..code.labels).map(|_| Vec::new()).collect(),
        loops: Vec::new(),
        moves: Vec::new(),
        pieces: Vec::with_capacity(2 * code.instructions.len()),
    };
    let mut repeats = vec![&[][..]; code.labels as usize];
    for instruction in &code.instructions {
        if let Action::Repeat { to, .. } = instruction.action {
            repeats[to as usize] = &instruction.inputs;
        }
    }
    for (position, instruction) in (0..).zip(&code.instructions) {
        instruction.inputs.iter().for_each(|input| allocator.uses.pass(*input));
        match instruction.action {
            Action::Label(label) => allocator.label(label, instruction),
            Action::Jump(to) => allocator.jump(to, 0, instruction),
            Action::Branch { to, conditions, .. } => allocator.jump(to, conditions.into(), instruction),
            Action::Loop(label) => allocator.start_loop(instruction, repeats[label as usize]),
            Action::Repeat { .. } => allocator.repeat(instruction),
            Action::Function(_) | Action::Call(_) | Action::Return => allocator.pass_values(instruction),
            _ => allocator.operation(position, instruction),
        }
    }
    let slots = slots(&code.instructions, &allocator.needs_slot, code.labels);
    allocator.finish(code, &slots)
}

struct Allocator<'a> {
    machine: &'a Machine,
    homes: &'a [Option<Place>],
    uses: Uses,
    registers: Registers,
    needs_slot: Vec<bool>,
    /// The register that a value must be in for the next turn of its loop.
    hints: Vec<Option<u8>>,
    edges: Vec<Vec<Edge>>,
    /// The places of the parameters of each open loop.
    loops: Vec<Vec<Place>>,
    moves: Vec<Vec<[Place; 2]>>,
    pieces: Vec<Piece>,
}

fn register_in(registers: &Registers, own: Virtual) -> Option<u8> {
    registers.iter().position(|held| *held == Some(own)).map(|register| register as u8)
}

impl Allocator<'_> {
    fn operation(&mut self, position: u32, instruction: &Instruction<Virtual>) {
        let Instruction { action, ref outputs, ref inputs, origin } = *instruction;
        if matches!(action, Action::Op(_)) && self.is_dead(outputs[0]) {
            return self.drop_dead(inputs);
        }
        let needs = (self.machine.needs)(self.machine, &action);
        let mut locked = inputs.iter().filter_map(|input| self.register(*input)).fold(0u32, |all, own| all | 1 << own);
        let has_dying = inputs.iter().any(|input| self.is_dead(*input) && self.register(*input).is_some());
        let mut room = needs.in_memory + u8::from(needs.overwrites && !has_dying);
        // Those that are needed again last are the best to leave in memory.
        let mut order: SmallVec<[_; 4]> = (0..inputs.len()).collect();
        order.sort_by_key(|index| std::cmp::Reverse(self.uses.next(inputs[*index])));
        let mut places: SmallVec<[_; 4]> = inputs.iter().map(|input| self.place(*input)).collect();
        for index in order {
            let input = inputs[index];
            let is_busy = || self.uses.before(input, position + SOON) >= 2 && self.free_registers() > outputs.len() + 1;
            if self.register(input).is_some() {
            } else if needs.may_be_in_memory >> index & 1 == 1 && room > 0 && !is_busy() {
                room -= 1;
            } else {
                let register = self.take_register(&mut locked, None);
                self.push_move(Place::Register(register), places[index], origin);
                self.registers[usize::from(register)] = Some(input);
            }
            places[index] = self.place(input);
        }

        let temporaries: SmallVec<[_; 2]> =
            (0..needs.temporaries).map(|_| self.take_register(&mut locked, None)).collect();
        let dying: SmallVec<[_; 4]> =
            inputs.iter().filter(|input| self.is_dead(**input)).filter_map(|input| self.register(*input)).collect();
        self.drop_dead(inputs);
        dying.iter().for_each(|register| locked &= !(1 << register));
        let mut registers = SmallVec::<[_; 4]>::new();
        for output in outputs {
            let hint = self.hints[output.0 as usize]
                .filter(|hint| !needs.overwrites || dying.is_empty() || dying.contains(hint));
            let wishes = hint.into_iter().chain(dying.iter().copied());
            let wish =
                wishes.into_iter().find(|own| self.registers[usize::from(*own)].is_none() && locked >> own & 1 == 0);
            registers.push(self.take_register(&mut locked, wish));
        }
        let all = registers.iter().chain(&temporaries).map(|register| Place::Register(*register)).collect();
        self.pieces.push(Piece::Instruction(Instruction { action, outputs: all, inputs: places, origin }));
        outputs
            .iter()
            .zip(registers)
            .for_each(|(output, register)| self.made(*output, Place::Register(register), origin));
    }

    fn jump(&mut self, to: Label, conditions: usize, instruction: &Instruction<Virtual>) {
        let (tested, arguments) = instruction.inputs.split_at(conditions);
        let inputs = tested.iter().map(|input| self.place(*input)).collect();
        self.edges[to as usize].push(Edge {
            registers: self.registers,
            arguments: arguments.into(),
            moves: self.moves.len(),
        });
        self.push_moves(Vec::new(), Instruction { inputs, ..Instruction::new(instruction.action, instruction.origin) });
        self.drop_dead(&instruction.inputs);
    }

    /// A value stays in a register if every jump has it in one. The last jump, which falls through, decides which.
    fn label(&mut self, label: Label, instruction: &Instruction<Virtual>) {
        let edges = std::mem::take(&mut self.edges[label as usize]);
        let last = edges.last().expect("every label has a jump");
        self.registers = last.registers;
        for register in 0..self.machine.registers {
            let is_everywhere = |own| edges.iter().all(|edge| register_in(&edge.registers, own).is_some());
            if self.registers[register].is_some_and(|own| self.is_dead(own) || !is_everywhere(own)) {
                self.evict(register);
            }
        }
        let stay: Vec<_> =
            (0..).zip(self.registers).filter_map(|(register, own)| Some((Place::Register(register), own?))).collect();
        let places =
            self.place_parameters(&instruction.outputs, |index| register_in(&last.registers, last.arguments[index]));
        for edge in &edges {
            let all = stay.iter().copied().chain(places.iter().copied().zip(edge.arguments.iter().copied()));
            self.moves[edge.moves] = all.map(|(place, own)| [place, self.place_in(&edge.registers, own)]).collect();
        }
        self.pieces.push(Piece::Instruction(Instruction::new(instruction.action, instruction.origin)));
        instruction
            .outputs
            .iter()
            .zip(places)
            .for_each(|(output, place)| self.made(*output, place, instruction.origin));
    }

    fn start_loop(&mut self, instruction: &Instruction<Virtual>, repeated: &[Virtual]) {
        let before = self.registers;
        self.evict_all();
        let places =
            self.place_parameters(&instruction.outputs, |index| register_in(&before, instruction.inputs[index]));
        let moves =
            places.iter().zip(&instruction.inputs).map(|(place, input)| [*place, self.place_in(&before, *input)]);
        self.push_moves(moves.collect(), Instruction::new(instruction.action, instruction.origin));
        for ((output, place), next) in instruction.outputs.iter().zip(&places).zip(repeated) {
            self.made(*output, *place, instruction.origin);
            if let Place::Register(register) = place {
                self.hints[next.0 as usize] = Some(*register);
            }
        }
        self.loops.push(places);
    }

    fn repeat(&mut self, instruction: &Instruction<Virtual>) {
        let places = self.loops.pop().expect("a loop is open");
        let moves = places.into_iter().zip(&instruction.inputs).map(|(place, input)| [place, self.place(*input)]);
        self.push_moves(moves.collect(), Instruction::new(instruction.action, instruction.origin));
    }

    /// Arguments and results go through memory, and no register outlasts a call.
    fn pass_values(&mut self, instruction: &Instruction<Virtual>) {
        let Instruction { action, ref outputs, ref inputs, origin } = *instruction;
        for (index, input) in (0..).zip(inputs) {
            self.push_move(Place::Passed(index), self.place(*input), origin);
        }
        if matches!(action, Action::Call(_)) {
            self.evict_all()
        } else {
            self.registers = [None; 32]
        }
        self.pieces.push(Piece::Instruction(Instruction::new(action, origin)));
        for ((index, output), place) in (0..).zip(outputs).zip(self.place_parameters(outputs, |_| None)) {
            if !self.is_dead(*output) {
                self.push_move(place, Place::Passed(index), origin);
            }
            self.made(*output, place, origin);
        }
    }

    /// Those that are needed first get the free registers, each its wish if it can.
    fn place_parameters(&self, parameters: &[Virtual], wish: impl Fn(usize) -> Option<u8>) -> Vec<Place> {
        let mut places: Vec<_> = parameters.iter().map(|parameter| Place::Slot(parameter.0)).collect();
        let mut order: Vec<_> = (0..parameters.len()).collect();
        order.sort_by_key(|index| self.uses.next(parameters[*index]));
        order.truncate(self.free_registers().min(self.machine.registers - WORKING_REGISTERS));
        let mut free: Vec<_> =
            (0..self.machine.registers as u8).filter(|own| self.registers[usize::from(*own)].is_none()).collect();
        order.retain(|&index| {
            let granted = free.iter().position(|own| Some(*own) == wish(index));
            granted.map(|at| places[index] = Place::Register(free.remove(at))).is_none()
        });
        order.into_iter().zip(free).for_each(|(index, register)| places[index] = Place::Register(register));
        places
    }

    fn made(&mut self, own: Virtual, place: Place, origin: Origin) {
        if let Place::Register(register) = place {
            self.registers[usize::from(register)] = Some(own).filter(|own| !self.is_dead(*own));
            self.pieces.push(Piece::Made(own, register, origin));
        } else {
            self.needs_slot[own.0 as usize] = true;
        }
    }

    /// An empty register that is not locked, and now is.
    fn take_register(&mut self, locked: &mut u32, wish: Option<u8>) -> u8 {
        let is_wanted =
            |register: u8| self.loops.last().is_some_and(|places| places.contains(&Place::Register(register)));
        let distance = |register: &u8| match self.registers[usize::from(*register)] {
            None => u64::MAX - u64::from(is_wanted(*register)),
            // What is in memory already needs no store.
            Some(own) => u64::from(self.uses.next(own)) + if self.is_in_memory(own) { u64::from(SOON) } else { 0 },
        };
        let unlocked = (0..self.machine.registers as u8).rev().filter(|register| *locked >> register & 1 == 0);
        let register = wish.or_else(|| unlocked.max_by_key(distance)).expect("no instruction needs every register");
        self.evict(register.into());
        *locked |= 1 << register;
        register
    }

    fn evict(&mut self, register: usize) {
        if let Some(own) = self.registers[register].take().filter(|own| !self.is_dead(*own) && !self.is_in_memory(*own))
        {
            self.needs_slot[own.0 as usize] = true;
        }
    }

    fn evict_all(&mut self) {
        (0..self.machine.registers).for_each(|register| self.evict(register));
    }

    fn drop_dead(&mut self, inputs: &[Virtual]) {
        for input in inputs.iter().filter(|input| self.uses.next(**input) == NEVER) {
            register_in(&self.registers, *input)
                .into_iter()
                .for_each(|register| self.registers[usize::from(register)] = None);
        }
    }

    fn is_dead(&self, own: Virtual) -> bool {
        self.uses.next(own) == NEVER
    }

    fn is_in_memory(&self, own: Virtual) -> bool {
        self.needs_slot[own.0 as usize] || self.homes[own.0 as usize].is_some()
    }

    fn free_registers(&self) -> usize {
        self.registers[..self.machine.registers].iter().filter(|held| held.is_none()).count()
    }

    fn register(&self, own: Virtual) -> Option<u8> {
        register_in(&self.registers, own)
    }

    fn place(&self, own: Virtual) -> Place {
        self.place_in(&self.registers, own)
    }

    fn place_in(&self, registers: &Registers, own: Virtual) -> Place {
        register_in(registers, own).map(Place::Register).or(self.homes[own.0 as usize]).unwrap_or_else(|| {
            assert!(self.needs_slot[own.0 as usize], "a value that is in no register has been stored");
            Place::Slot(own.0)
        })
    }

    fn push_move(&mut self, to: Place, from: Place, origin: Origin) {
        self.pieces.push(Piece::Instruction(move_of([to, from], origin)));
    }

    fn push_moves(&mut self, moves: Vec<[Place; 2]>, then: Instruction<Place>) {
        self.pieces.push(Piece::Moves(self.moves.len(), then));
        self.moves.push(moves);
    }

    fn finish(mut self, code: &Code<Virtual>, slots: &[u32]) -> Code<Place> {
        // Slot 0 is the spare one.
        let real =
            |place: Place| if let Place::Slot(own) = place { Place::Slot(1 + slots[own as usize]) } else { place };
        let (mut instructions, mut aside, mut labels) =
            (Vec::with_capacity(self.pieces.len()), Vec::new(), code.labels);
        for piece in self.pieces {
            let (moves, mut instruction) = match piece {
                Piece::Instruction(instruction) => (Vec::new(), instruction),
                Piece::Made(own, ..) if !self.needs_slot[own.0 as usize] => continue,
                Piece::Made(own, register, origin) => {
                    (Vec::new(), move_of([Place::Slot(own.0), Place::Register(register)], origin))
                }
                Piece::Moves(index, then) => {
                    let moves = std::mem::take(&mut self.moves[index]).into_iter().map(|pair| pair.map(real)).collect();
                    (moves::in_order(moves, Place::Slot(0)), then)
                }
            };
            instruction.outputs.iter_mut().chain(&mut instruction.inputs).for_each(|place| *place = real(*place));
            let (origin, has_moves) = (instruction.origin, !moves.is_empty());
            let moves = moves.into_iter().map(|pair| move_of(pair, origin));
            match &mut instruction.action {
                Action::Branch { to, .. } if has_moves => {
                    aside.push(Instruction::new(Action::Label(labels), origin));
                    aside.extend(moves.chain([Instruction::new(Action::Jump(*to), origin)]));
                    (*to, labels) = (labels, labels + 1);
                }
                Action::Label(label) => {
                    drop(instructions.pop_if(|last: &mut Instruction<_>| last.action == Action::Jump(*label)))
                }
                _ => instructions.extend(moves),
            }
            instructions.push(instruction);
        }
        instructions.extend(aside);
        Code { instructions, labels, copies: code.copies, arrays: code.arrays.clone() }
    }
}

fn move_of([to, from]: [Place; 2], origin: Origin) -> Instruction<Place> {
    Instruction { action: Action::Move, outputs: [to][..].into(), inputs: [from][..].into(), origin }
}
