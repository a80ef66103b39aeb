//! Encodes instructions, and knows where everything is: what each general register holds, and how memory is laid out.

use iced_x86::{Code as Opcode, Encoder, Instruction as Encoded, OpKind, Register};
use rustc_hash::FxHashMap;

use super::codes::{self, Forms};
use super::stopping::Stop;
use super::{Assembled, Field, InstructionSet, Line};
use crate::ir::{Op, Origin};
use crate::lanes::MOST_COLUMNS;
use crate::machine::{Action, Code, Instruction, Label, Place};

// The three arguments.
pub const FIELDS: Register = Register::RDI;
pub const MEMORY: Register = Register::RSI;
pub const POOL: Register = Register::RDX;
/// The entries of the column that was last sought, and the pixels to the left of it in its tile.
pub const COLUMN: Register = Register::R8;
pub const COLUMN_X: Register = Register::R9;
/// The stack pointer to go back to when the run is stopped within a call.
pub const FIRST_STACK: Register = Register::R10;
pub const STOP_REQUEST: Register = Register::R11;
// RAX and RCX are for the use of any instruction.

#[derive(Clone, Copy)]
pub enum Operand {
    Register(Register),
    /// A base, an index or `Register::None`, and a displacement.
    Memory(Register, Register, i64),
    Byte(u8),
    Word(u32),
}

impl Operand {
    pub fn at(base: Register, bytes: usize) -> Self {
        Self::Memory(base, Register::None, bytes as i64)
    }

    pub fn plus(self, bytes: usize) -> Self {
        let Self::Memory(base, index, displacement) = self else { unreachable!("only memory has an offset") };
        Self::Memory(base, index, displacement.wrapping_add(bytes as i64))
    }

    pub fn minus(self, bytes: usize) -> Self {
        self.plus(bytes.wrapping_neg())
    }
}

impl From<Register> for Operand {
    fn from(register: Register) -> Self {
        Self::Register(register)
    }
}

/// Byte offsets in a thread's memory, after the profile's counters.
pub struct Layout {
    /// Two lines for taking registers apart, and one for the caller's floating-point mode and for stopping.
    pub workspace: usize,
    slots: usize,
    passed: usize,
    pub columns: usize,
    pub column_bytes: usize,
    /// Where each array starts, and its length.
    pub arrays: Vec<(usize, u32)>,
    end: usize,
}

pub struct Assembler {
    pub set: InstructionSet,
    /// The bytes in a register.
    pub width: usize,
    pub copies: usize,
    pub layout: Layout,
    /// How many of the job's buffers have been read.
    pub buffers: usize,
    pub stops: Vec<Stop>,
    encoder: Encoder,
    length: usize,
    count: usize,
    /// Where the latest call starts.
    last_call: usize,
    labels: Vec<usize>,
    /// The end of each jump, which is the end of its 32-bit distance.
    jumps: Vec<(usize, Label)>,
    pool: FxHashMap<[u32; 16], usize>,
}

impl Assembler {
    pub fn new(code: &Code<Place>, set: InstructionSet, counters: usize) -> Self {
        let (width, copies) = (32 << set as usize, code.copies as usize);
        let [mut slots, mut passed, mut kept] = [0; 3];
        let mut is_used = vec![false; code.arrays.len()];
        for instruction in &code.instructions {
            match instruction.action {
                Action::Keep(entry) => kept = kept.max(entry as usize + 1),
                Action::Load(part) | Action::Store(part) => is_used[part.array.index()] = true,
                _ => {}
            }
            for place in instruction.outputs.iter().chain(&instruction.inputs) {
                match *place {
                    Place::Slot(number) => slots = slots.max(number as usize + 1),
                    Place::Passed(number) => passed = passed.max(number as usize + 1),
                    Place::Kept(number) => kept = kept.max(number as usize + 1),
                    Place::Register(_) | Place::Constant(_) => {}
                }
            }
        }
        let mut end = 0;
        let mut take = |bytes: usize| {
            end += bytes.next_multiple_of(size_of::<Line>());
            end - bytes.next_multiple_of(size_of::<Line>())
        };
        let [_, workspace, slots, passed, columns] =
            [8 * counters, 3 * size_of::<Line>(), slots * width, passed * width, kept * width * MOST_COLUMNS as usize]
                .map(&mut take);
        let array =
            |(length, is_used): (&u32, bool)| (take(usize::from(is_used) * *length as usize * copies * width), *length);
        let arrays = code.arrays.iter().zip(is_used).map(array).collect();
        let layout = Layout { workspace, slots, passed, columns, column_bytes: kept * width, arrays, end };
        let (encoder, labels) = (Encoder::new(64), vec![0; code.labels as usize]);
        let (buffers, stops, length, count, last_call, jumps, pool) = Default::default();
        Self { set, width, copies, layout, buffers, stops, encoder, length, count, last_call, labels, jumps, pool }
    }

    pub fn instruction(&mut self, Instruction { action, outputs, inputs, origin }: &Instruction<Place>) {
        match *action {
            Action::Op(op) => self.operation(op, outputs, inputs),
            Action::Move => self.move_to(outputs[0], inputs[0]),
            Action::Fetch { buffer, first_word, access } => self.fetch(buffer, first_word, access, outputs, inputs[0]),
            Action::Load(part) => self.load(part, outputs[0], inputs[0]),
            Action::Store(part) => self.store(part, outputs[0], [inputs[0], inputs[1], inputs[2]]),
            Action::Claim => self.claim(outputs[0]),
            Action::Seek => self.seek(inputs[0]),
            Action::Keep(entry) => self.move_to(Place::Kept(entry), inputs[0]),
            Action::Put => self.put(outputs, inputs[0], &inputs[1..]),
            Action::Label(label) | Action::Loop(label) | Action::Function(label) => self.place_label(label),
            Action::Jump(to) => self.jump(Opcode::Jmp_rel32_64, to),
            Action::Branch { to, if_any, .. } => self.branch(inputs, if_any, to),
            Action::Repeat { to, depth } => self.repeat(to, depth, *origin),
            Action::Call(function) => {
                self.last_call = self.length;
                self.jump(Opcode::Call_rel32_64, function);
            }
            Action::Return => self.emit(Opcode::Retnq, &[]),
        }
    }

    /// How many instructions there are so far.
    pub fn count(&self) -> usize {
        self.count
    }

    /// In bytes.
    pub fn length(&self) -> usize {
        self.length
    }

    /// None if there has been a call since the label.
    pub fn bytes_without_call_since(&self, label: Label) -> Option<usize> {
        let start = self.labels[label as usize];
        (self.last_call < start).then(|| self.length - start + 1)
    }

    pub fn is_512(&self) -> bool {
        self.set == InstructionSet::Avx512
    }

    pub fn lanes(&self) -> usize {
        self.width / 4
    }

    /// The register that the allocator leaves alone.
    pub fn scratch(&self) -> Place {
        Place::Register(self.set.machine().registers as u8)
    }

    pub fn field(field: Field) -> Operand {
        Operand::at(FIELDS, 8 * field as usize)
    }

    pub fn operand(&mut self, place: Place) -> Operand {
        match place {
            Place::Register(_) => self.low(place, self.width),
            Place::Slot(number) => Operand::at(MEMORY, self.layout.slots + number as usize * self.width),
            Place::Passed(number) => Operand::at(MEMORY, self.layout.passed + number as usize * self.width),
            Place::Kept(number) => Operand::at(COLUMN, number as usize * self.width),
            Place::Constant(bits) => self.pattern(|_| bits),
        }
    }

    /// The first 16, 32 or 64 bytes of a register.
    pub fn low(&self, place: Place, bytes: usize) -> Operand {
        let Place::Register(number) = place else { unreachable!("the allocator has put it in a register") };
        ([Register::XMM0, Register::YMM0, Register::ZMM0][bytes / 32] + u32::from(number)).into()
    }

    /// A constant with a word for each lane.
    pub fn pattern(&mut self, word: impl Fn(u32) -> u32) -> Operand {
        let next = self.pool.len();
        let index = *self.pool.entry(std::array::from_fn(|lane| word(lane as u32))).or_insert(next);
        Operand::at(POOL, index * self.width)
    }

    pub fn move_to(&mut self, to: Place, from: Place) {
        match (to, from) {
            _ if to == from => {}
            (Place::Register(_), Place::Constant(0)) => self.op(Op::Xor, &[to, to, to]),
            (Place::Register(_), _) => self.on(codes::LOAD, &[to, from], None),
            (_, Place::Register(_)) => self.on(codes::STORE, &[to, from], None),
            _ => {
                self.move_to(self.scratch(), from);
                self.move_to(to, self.scratch());
            }
        }
    }

    /// An operation that is one instruction.
    pub fn op(&mut self, op: Op, places: &[Place]) {
        self.on(codes::of(op).expect("it is one instruction"), places, None);
    }

    /// As [`Self::op`], with a last operand that is no place.
    pub fn op_with(&mut self, op: Op, to: Place, from: Place, last: Operand) {
        let operands = [self.operand(to), self.operand(from), last];
        self.vector(codes::of(op).expect("it is one instruction"), &operands);
    }

    pub fn on(&mut self, forms: Forms, places: &[Place], immediate: Option<u8>) {
        let operands = places.iter().map(|place| self.operand(*place)).chain(immediate.map(Operand::Byte));
        let operands: smallvec::SmallVec<[_; 4]> = operands.collect();
        self.vector(forms, &operands);
    }

    pub fn vector(&mut self, forms: Forms, operands: &[Operand]) {
        self.emit(forms[self.set as usize], operands);
    }

    pub fn emit(&mut self, opcode: Opcode, operands: &[Operand]) {
        self.encode(&Self::compose(opcode, operands));
    }

    /// With AVX-512, changes only the lanes that K1 has.
    pub fn emit_masked(&mut self, forms: Forms, operands: &[Operand]) {
        let mut instruction = Self::compose(forms[self.set as usize], operands);
        instruction.set_op_mask(Register::K1);
        self.encode(&instruction);
    }

    pub fn emit_locked(&mut self, opcode: Opcode, operands: &[Operand]) {
        let mut instruction = Self::compose(opcode, operands);
        instruction.set_has_lock_prefix(true);
        self.encode(&instruction);
    }

    /// Adds 1, 2, 4 or 8 times one general register to another.
    pub fn emit_scaled_add(&mut self, sum: Register, term: Register, scale: u32) {
        let mut instruction = Self::compose(Opcode::Lea_r64_m, &[sum.into(), Operand::Memory(sum, term, 0)]);
        instruction.set_memory_index_scale(scale);
        self.encode(&instruction);
    }

    fn compose(opcode: Opcode, operands: &[Operand]) -> Encoded {
        let mut instruction = Encoded::new();
        instruction.set_code(opcode);
        for (index, operand) in (0..).zip(operands) {
            match *operand {
                Operand::Register(register) => {
                    instruction.set_op_kind(index, OpKind::Register);
                    instruction.set_op_register(index, register);
                }
                Operand::Memory(base, offset, displacement) => {
                    instruction.set_op_kind(index, OpKind::Memory);
                    instruction.set_memory_base(base);
                    instruction.set_memory_index(offset);
                    instruction.set_memory_displacement64(displacement.cast_unsigned());
                    // The encoder widens a displacement that does not fit in a byte.
                    instruction.set_memory_displ_size(u32::from(displacement != 0));
                }
                Operand::Byte(byte) => {
                    instruction.set_op_kind(index, OpKind::Immediate8);
                    instruction.set_immediate8(byte);
                }
                Operand::Word(word) => {
                    instruction.set_op_kind(index, OpKind::Immediate32);
                    instruction.set_immediate32(word);
                }
            }
        }
        instruction
    }

    pub fn jump(&mut self, opcode: Opcode, to: Label) {
        self.encode(&Encoded::with_branch(opcode, 0).expect("it is a near branch"));
        self.jumps.push((self.length, to));
    }

    pub fn new_label(&mut self) -> Label {
        self.labels.push(0);
        self.labels.len() as Label - 1
    }

    pub fn place_label(&mut self, label: Label) {
        self.labels[label as usize] = self.length;
    }

    fn encode(&mut self, instruction: &Encoded) {
        let encoded = self.encoder.encode(instruction, self.length as u64);
        self.length +=
            encoded.unwrap_or_else(|error| panic!("{:?} has the wrong operands: {error}", instruction.code()));
        self.count += 1;
    }

    pub fn finish(mut self, costs: Vec<Vec<(Origin, f64)>>) -> Assembled {
        let mut bytes = self.encoder.take_buffer();
        for &(end, label) in &self.jumps {
            let distance = self.labels[label as usize] as i32 - end as i32;
            bytes[end - 4..end].copy_from_slice(&distance.to_le_bytes());
        }
        let (lanes, mut pool) = (self.lanes(), vec![Line([0; 16]); self.pool.len()]);
        for (words, index) in &self.pool {
            pool[index * lanes / 16].0[index * lanes % 16..][..lanes].copy_from_slice(&words[..lanes]);
        }
        Assembled { bytes, pool, memory: self.layout.end / size_of::<Line>(), buffers: self.buffers, costs }
    }
}
