//! Reading buffers and arrays, and writing arrays and the target. Each offset is clamped first.
//!
//! Lanes are loaded one by one. The gather instructions are no faster on AMD's processors, and are several times slower on
//! those of Intel's that have the microcode against Downfall.

use iced_x86::Code::*;
use iced_x86::Register::{self, EAX, ECX, RAX, RCX};

use super::assembler::{Assembler, COLUMN_X, MEMORY, Operand};
use super::windows::{self, Source};
use super::{Field, codes};
use crate::ir::{Buffer, Op};
use crate::lanes::GROUP_WIDTH;
use crate::machine::{Access, Part, Place};

const EVEN_WORDS: Option<u8> = Some(0b1000_1000);
const ODD_WORDS: Option<u8> = Some(0b1101_1101);
const LOW_PAIRS: Option<u8> = Some(0b0100_0100);
const HIGH_PAIRS: Option<u8> = Some(0b1110_1110);

impl Assembler {
    pub fn fetch(&mut self, buffer: Buffer, first_word: u8, access: Access, outputs: &[Place], offsets: Place) {
        let number = match buffer {
            Buffer::CONSTANTS => 0,
            Buffer::TILING => 1,
            Buffer(number) => 2 + usize::from(number),
        };
        self.buffers = self.buffers.max(number.saturating_sub(1));
        let address = Self::field(Field::Buffers).plus(16 * number);
        let (limit, words) = (address.plus(8), Operand::Memory(RCX, RAX, 4 * i64::from(first_word)));
        self.emit(Mov_r64_rm64, &[RCX.into(), address]);
        if access == Access::Uniform {
            self.first_word(offsets);
            self.emit(Cmp_r32_rm32, &[EAX.into(), limit]);
            self.emit(Cmova_r32_rm32, &[EAX.into(), limit]);
            for (index, output) in outputs.iter().enumerate() {
                let output = self.operand(*output);
                self.vector(codes::BROADCAST, &[output, words.plus(4 * index)]);
            }
            return;
        }
        let source = Source { words, limit };
        if access != Access::Regular || !self.is_512() {
            let offsets = self.operand(offsets);
            return self.fetch_each(source, outputs, offsets);
        }
        let registers = outputs.split_at(outputs.len() - windows::TEMPORARIES);
        let (in_memory, elsewhere, done) = (self.in_memory(offsets, 1), self.new_label(), self.new_label());
        self.fetch_from_windows(source, registers, (offsets, in_memory), elsewhere);
        self.jump(Jmp_rel32_64, done);
        self.place_label(elsewhere);
        self.fetch_each(source, registers.0, in_memory);
        self.place_label(done);
    }

    fn fetch_each(&mut self, source: Source, outputs: &[Place], offsets: Operand) {
        let scratch = self.scratch();
        let whole = self.operand(scratch);
        self.vector(codes::BROADCAST, &[whole, source.limit]);
        self.op_with(Op::UintMin, scratch, scratch, offsets);
        self.gather(outputs, source.words);
    }

    /// Reads a word for each output from `words`, which has RAX for its index, at each offset in the scratch register.
    fn gather(&mut self, outputs: &[Place], words: Operand) {
        let scratch = self.scratch();
        let offsets = self.in_memory(scratch, 0);
        // Each output first gets whole items: all four of each quad, or two, or one.
        let items = 4 / outputs.len();
        for (index, output) in outputs.iter().enumerate() {
            let whole = self.operand(*output);
            for quad in 0..self.lanes() / 4 {
                let part = self.low(if quad == 0 { *output } else { scratch }, 16);
                for item in 0..items {
                    self.emit(Mov_r32_rm32, &[EAX.into(), offsets.plus(4 * (4 * quad + index * items + item))]);
                    match (items, item) {
                        (4, 0) => self.vector(codes::LOAD_WORD, &[part, words]),
                        (4, _) => self.vector(codes::INSERT_WORD, &[part, part, words, Operand::Byte(item as u8)]),
                        (2, 0) => self.vector(codes::LOAD_LOW_PAIR, &[part, words]),
                        (2, _) => self.vector(codes::LOAD_HIGH_PAIR, &[part, part, words]),
                        _ if quad == 0 => self.vector(codes::LOAD_QUAD, &[part, words]),
                        _ => {}
                    }
                }
                if quad > 0 {
                    let from = if items == 1 { words } else { part };
                    self.vector(codes::INSERT_QUAD, &[whole, whole, from, Operand::Byte(quad as u8)]);
                }
            }
        }
        self.transpose(outputs);
    }

    /// Turns registers of whole items into a register for each of their words.
    fn transpose(&mut self, registers: &[Place]) {
        let scratch = self.scratch();
        match *registers {
            [a, b] => {
                self.on(codes::SHUFFLE, &[scratch, a, b], EVEN_WORDS);
                self.on(codes::SHUFFLE, &[b, a, b], ODD_WORDS);
                self.move_to(a, scratch);
            }
            [a, b, c, d] => {
                self.on(codes::UNPACK_LOW, &[scratch, a, b], None);
                self.on(codes::UNPACK_HIGH, &[b, a, b], None);
                self.on(codes::UNPACK_LOW, &[a, c, d], None);
                self.on(codes::UNPACK_HIGH, &[d, c, d], None);
                self.on(codes::SHUFFLE, &[c, b, d], LOW_PAIRS);
                self.on(codes::SHUFFLE, &[d, b, d], HIGH_PAIRS);
                self.on(codes::SHUFFLE, &[b, scratch, a], HIGH_PAIRS);
                self.on(codes::SHUFFLE, &[a, scratch, a], LOW_PAIRS);
            }
            _ => {}
        }
    }

    pub fn load(&mut self, part: Part, output: Place, index: Place) {
        let element = self.element(part, index);
        if part.access == Access::Uniform {
            let output = self.operand(output);
            self.vector(codes::LOAD, &[output, element]);
        } else {
            self.gather(&[output], element);
        }
    }

    pub fn store(&mut self, part: Part, temporary: Place, [index, mut value, mask]: [Place; 3]) {
        let (element, scratch) = (self.element(part, index), self.scratch());
        let is_masked = mask != Place::Constant(u32::MAX);
        if is_masked {
            self.move_to(temporary, mask);
        }
        if part.access == Access::Uniform {
            if is_masked {
                let old = self.operand(scratch);
                self.vector(codes::LOAD, &[old, element]);
                self.select(scratch, [temporary, value, scratch]);
                value = scratch;
            }
            let value = self.operand(value);
            return self.vector(codes::STORE, &[element, value]);
        }
        if is_masked {
            // A masked lane writes to the start of the workspace, whose first offset has been read by then.
            let Operand::Memory(_, _, start) = element else { unreachable!("an element is in memory") };
            let away = (self.layout.workspace as i64 - start) as u32;
            self.op(Op::And, &[scratch, scratch, temporary]);
            self.op(Op::AndNot, &[temporary, temporary, Place::Constant(away)]);
            self.op(Op::Or, &[scratch, scratch, temporary]);
        }
        let (offsets, values) = (self.in_memory(scratch, 0), self.in_memory(value, 1));
        for lane in 0..self.lanes() {
            self.emit(Movsxd_r64_rm32, &[RAX.into(), offsets.plus(4 * lane)]);
            self.emit(Mov_r32_rm32, &[ECX.into(), values.plus(4 * lane)]);
            self.emit(Mov_rm32_r32, &[element, ECX.into()]);
        }
    }

    /// The address of an array's element. Unless the index is uniform, it needs RAX to be a lane of the scratch register.
    fn element(&mut self, Part { array, copy, access }: Part, index: Place) -> Operand {
        let ((start, length), stride) = (self.layout.arrays[array.index()], self.copies * self.width);
        let start = (start + copy as usize * self.width) as i64;
        match (access, index) {
            (Access::Uniform, Place::Constant(index)) => {
                return Operand::Memory(MEMORY, Register::None, start).plus(index.min(length - 1) as usize * stride);
            }
            (Access::Uniform, _) => {
                self.first_word_up_to(index, length - 1);
                self.emit(Shl_rm32_imm8, &[EAX.into(), Operand::Byte(stride.ilog2() as u8)]);
            }
            _ => {
                let scratch = self.scratch();
                self.move_to(scratch, Place::Constant(length - 1));
                self.op(Op::UintMin, &[scratch, scratch, index]);
                self.op(Op::ShiftLeft, &[scratch, scratch, Place::Constant(stride.ilog2())]);
                let lanes = self.pattern(|lane| 4 * lane);
                self.op_with(Op::IntAdd, scratch, scratch, lanes);
            }
        }
        Operand::Memory(MEMORY, RAX, start)
    }

    pub fn put(&mut self, temporaries: &[Place], offsets: Place, words: &[Place]) {
        let (offsets, pixel_bytes) = (self.in_memory(offsets, 0), 4 * words.len());
        let rows = [(RAX, EAX), (RCX, ECX)];
        for (row, (address, low)) in rows.into_iter().enumerate().take(self.lanes() / GROUP_WIDTH as usize) {
            self.emit(Mov_r32_rm32, &[low.into(), offsets.plus(row * 4 * GROUP_WIDTH as usize)]);
            for _ in 0..pixel_bytes.div_ceil(8) {
                self.emit_scaled_add(address, COLUMN_X, pixel_bytes.min(8) as u32);
            }
            self.emit(Cmp_r64_rm64, &[address.into(), Self::field(Field::TargetLimit)]);
            self.emit(Cmova_r64_rm64, &[address.into(), Self::field(Field::TargetLimit)]);
            self.emit(Add_r64_rm64, &[address.into(), Self::field(Field::Target)]);
        }
        if self.is_512() {
            return self.put_rows(rows.map(|(row, _)| Operand::at(row, 0)), [temporaries[0], temporaries[1]], words);
        }
        // Each quad of `register` holds this pixel of the four that the quad stands for, and perhaps the next.
        let write = |own: &mut Self, register: Place, pixel: usize| {
            for quad in 0..own.lanes() / 4 {
                let to = Operand::at(RAX, (quad * 4 + pixel) * pixel_bytes);
                let whole = own.operand(register);
                match quad {
                    0 => own.vector(codes::STORE_QUAD, &[to, own.low(register, 16)]),
                    _ => own.vector(codes::EXTRACT_QUAD, &[to, whole, Operand::Byte(quad as u8)]),
                }
            }
        };
        let (scratch, [first, second]) = (self.scratch(), [temporaries[0], temporaries[1]]);
        for (unpack, pixel) in [(codes::UNPACK_LOW, 0), (codes::UNPACK_HIGH, 2)] {
            match *words {
                [a, b] => {
                    self.on(unpack, &[first, a, b], None);
                    write(self, first, pixel);
                }
                [a, b, c, d] => {
                    self.on(unpack, &[first, a, b], None);
                    self.on(unpack, &[second, c, d], None);
                    for (pairs, pixel) in [(LOW_PAIRS, pixel), (HIGH_PAIRS, pixel + 1)] {
                        self.on(codes::SHUFFLE, &[scratch, first, second], pairs);
                        write(self, scratch, pixel);
                    }
                }
                _ => return write(self, words[0], 0),
            }
        }
    }
}
