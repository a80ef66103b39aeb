//! Reading and writing a row of lanes with whole registers, which AVX-512 can rearrange in one instruction.
//!
//! Most filters read texels that lie side by side. Whether they do is tested as the code runs, so the shader need not
//! say, and any scale that keeps a row's texels within a *window* of two registers will do.

use iced_x86::Code::*;
use iced_x86::Register::{EAX, K1, RAX};

use super::assembler::{Assembler, Operand};
use super::codes;
use crate::ir::Op;
use crate::lanes::GROUP_WIDTH;
use crate::machine::{Label, Place};

/// The registers that [`Assembler::fetch_from_windows`] works in.
pub const TEMPORARIES: usize = 3;

const LANES: u32 = 2 * GROUP_WIDTH;
const REGISTER_BYTES: usize = 4 * LANES as usize;
const NOT_LESS_OR_EQUAL: Operand = Operand::Byte(6);
/// Quads that take the lower row of two registers, and the upper.
const ROWS: [u8; 2] = [0b0100_0100, 0b1110_1110];

/// A buffer, as an instruction reaches it.
#[derive(Clone, Copy)]
pub struct Source {
    /// The first word to read, with RAX for its offset.
    pub words: Operand,
    /// The highest offset.
    pub limit: Operand,
}

impl Assembler {
    /// Jumps to `elsewhere` unless each row's offsets are on from its first, within a window that lies in the buffer. For
    /// several outputs they must be whole words on. `in_memory` holds the offsets too.
    pub fn fetch_from_windows(
        &mut self,
        source: Source,
        (outputs, temporaries): (&[Place], &[Place]),
        (offsets, in_memory): (Place, Operand),
        elsewhere: Label,
    ) {
        let (scratch, [indices, low, high]) = (self.scratch(), [0, 1, 2].map(|index| temporaries[index]));
        let window = if outputs.len() == 1 { REGISTER_BYTES } else { 2 * REGISTER_BYTES };
        self.move_to(indices, offsets);
        self.permute(scratch, [indices; 2], |lane| lane / GROUP_WIDTH * GROUP_WIDTH);
        self.op(Op::IntSub, &[indices, indices, scratch]);
        let (whole, mut last) = (self.operand(indices), window - 4 * outputs.len());
        if outputs.len() > 1 {
            // An offset that is not a whole word becomes a huge index.
            self.emit(EVEX_Vprord_zmm_k1z_zmmm512b32_imm8, &[whole, whole, Operand::Byte(2)]);
            last /= 4;
        }
        let last = self.operand(Place::Constant(last as u32));
        self.emit(EVEX_Vpcmpud_kr_k1_zmm_zmmm512b32_imm8, &[K1.into(), whole, last, NOT_LESS_OR_EQUAL]);
        self.emit(VEX_Kortestw_kr_kr, &[K1.into(), K1.into()]);
        self.jump(Jne_rel32_64, elsewhere);

        for (row, quads) in ROWS.into_iter().enumerate() {
            self.emit(Mov_r32_rm32, &[EAX.into(), in_memory.plus(row * REGISTER_BYTES / 2)]);
            self.emit(Lea_r64_m, &[RAX.into(), Operand::at(RAX, window)]);
            self.emit(Cmp_r64_rm64, &[RAX.into(), source.limit]);
            self.jump(Ja_rel32_64, elsewhere);
            let registers = if outputs.len() == 1 { &[low, high][row..=row] } else { &[low, high] };
            for (index, register) in registers.iter().enumerate() {
                let register = self.operand(*register);
                self.vector(codes::LOAD, &[register, source.words.plus(index * REGISTER_BYTES).minus(window)]);
            }
            // For now, each output holds two words of one row.
            for (pair, outputs) in (0..).zip(outputs.chunks_exact(2)) {
                if pair == 0 {
                    self.take_quads(scratch, [indices; 2], quads);
                }
                self.pick(outputs[row], [scratch, low, high], |lane| 2 * pair + lane / GROUP_WIDTH);
            }
        }
        if let [only] = *outputs {
            self.pick_at_bytes(only, [indices, low, high]);
        }
        for outputs in outputs.chunks_exact(2) {
            self.take_quads(scratch, [outputs[0], outputs[1]], ROWS[0]);
            self.take_quads(outputs[1], [outputs[0], outputs[1]], ROWS[1]);
            self.move_to(outputs[0], scratch);
        }
    }

    /// Writes each row's pixels at its address.
    pub fn put_rows(&mut self, rows: [Operand; 2], [first, second]: [Place; 2], words: &[Place]) {
        for (row, address) in (0..).zip(rows) {
            let interleaved = |lane: u32| row * GROUP_WIDTH + lane / 2 + lane % 2 * LANES;
            match *words {
                [a, b] => {
                    self.permute(first, [a, b], interleaved);
                    self.put_register(address, first);
                }
                [a, b, c, d] => {
                    self.permute(first, [a, b], interleaved);
                    self.permute(second, [c, d], interleaved);
                    for half in 0..2 {
                        let in_pairs = |lane: u32| half * GROUP_WIDTH + lane / 4 * 2 + lane % 2 + lane / 2 % 2 * LANES;
                        self.permute(self.scratch(), [first, second], in_pairs);
                        self.put_register(address.plus(half as usize * REGISTER_BYTES), self.scratch());
                    }
                }
                _ if row == 0 => {
                    self.emit(EVEX_Vmovups_ymmm256_k1z_ymm, &[address, self.low(words[0], REGISTER_BYTES / 2)]);
                }
                _ => {
                    let whole = self.operand(words[0]);
                    self.emit(EVEX_Vextractf32x8_ymmm256_k1z_zmm_imm8, &[address, whole, Operand::Byte(1)]);
                }
            }
        }
    }

    fn put_register(&mut self, address: Operand, register: Place) {
        let register = self.operand(register);
        self.vector(codes::STORE, &[address, register]);
    }

    /// Each lane takes a word of `from`, whose lanes are numbered on through both. `to` is neither of them.
    fn permute(&mut self, to: Place, from: [Place; 2], index: impl Fn(u32) -> u32) {
        let operands = [self.operand(to), self.pattern(index)];
        self.vector(codes::LOAD, &operands);
        self.look_up([to, from[0], from[1]]);
    }

    /// As [`Self::permute`], with a register of indices that each lane adds to.
    fn pick(&mut self, to: Place, [indices, low, high]: [Place; 3], added: impl Fn(u32) -> u32) {
        let added = self.pattern(added);
        self.op_with(Op::IntAdd, to, indices, added);
        self.look_up([to, low, high]);
    }

    /// Each lane takes the word that starts at any byte of its row's register, as a texel of a video's plane does. That is
    /// the end of one whole word and the start of the next. `bytes` is overwritten.
    fn pick_at_bytes(&mut self, to: Place, [bytes, low, high]: [Place; 3]) {
        let next = self.scratch();
        self.op(Op::ShiftRight, &[next, bytes, Place::Constant(2)]);
        self.pick(to, [next, low, high], |lane| lane / GROUP_WIDTH * LANES);
        self.pick(next, [next, low, high], |lane| lane / GROUP_WIDTH * LANES + 1);
        self.op(Op::ShiftLeft, &[bytes, bytes, Place::Constant(3)]);
        self.op(Op::And, &[bytes, bytes, Place::Constant(24)]);
        self.op(Op::ShiftRight, &[to, to, bytes]);
        // This makes 24 less the shift, and the next word goes 8 bits further.
        self.op(Op::Xor, &[bytes, bytes, Place::Constant(24)]);
        self.op(Op::ShiftLeft, &[next, next, bytes]);
        self.op(Op::ShiftLeft, &[next, next, Place::Constant(8)]);
        self.op(Op::Or, &[to, to, next]);
    }

    fn look_up(&mut self, places: [Place; 3]) {
        let operands = places.map(|place| self.operand(place));
        self.emit(EVEX_Vpermi2d_zmm_k1z_zmm_zmmm512b32, &operands);
    }

    fn take_quads(&mut self, to: Place, [a, b]: [Place; 2], quads: u8) {
        let operands = [self.operand(to), self.operand(a), self.operand(b), Operand::Byte(quads)];
        self.emit(EVEX_Vshuff32x4_zmm_k1z_zmm_zmmm512b32_imm8, &operands);
    }
}
