//! Ends a kernel on request, and finds the loop to blame.
//!
//! A thread that sees the request goes on for a little while, and for longer in a deeper loop. So a pixel that is only slow
//! is finished, and the loop that gives up is the outermost that still turns: the one that does not end. The wait is
//! counted in bytes of code that have run, so that a busy machine does not change the answer.

use iced_x86::Code::*;
use iced_x86::Register::{RAX, RSP};

use super::assembler::{Assembler, FIRST_STACK, Operand, STOP_REQUEST};
use crate::ir::Origin;
use crate::machine::Label;

/// For each level of loops. It is a millisecond or two.
const PATIENCE: u32 = 1 << 25;
const MOST_LEVELS: u32 = 12;

/// Where a loop goes once there is a request.
pub struct Stop {
    label: Label,
    next_turn: Label,
    depth: u32,
    origin: Origin,
    /// The bytes of a turn, unless it calls a function.
    bytes: Option<usize>,
}

/// Why a thread's run was cut short. Of several, the greatest is that of the thread that was stuck.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stopped {
    waited: u32,
    pub origin: Origin,
}

impl Stopped {
    /// From what the code returns.
    pub fn from_result(result: u64) -> Option<Self> {
        result.checked_sub(1).map(|words| Self { waited: (words >> 32) as u32, origin: Origin(words as u32) })
    }
}

impl Assembler {
    pub fn repeat(&mut self, next_turn: Label, depth: u32, origin: Origin) {
        let label = self.new_label();
        self.stops.push(Stop { label, next_turn, depth, origin, bytes: self.bytes_without_call_since(next_turn) });
        self.emit(Cmp_rm32_imm32, &[Operand::at(STOP_REQUEST, 0), Operand::Word(0)]);
        self.jump(Je_rel32_64, next_turn);
        self.jump(Jmp_rel32_64, label);
    }

    pub fn leave_when_stopped(&mut self) {
        let (way_out, all_bytes) = (self.new_label(), self.length());
        let (blamed, waited) = (self.callers_mode().plus(8), self.callers_mode().plus(12));
        for Stop { label, next_turn, depth, origin, bytes } in std::mem::take(&mut self.stops) {
            self.place_label(label);
            if depth > 0 {
                // Unless a loop gives up, the blame is for the one that was running when the request came.
                let has_waited = self.new_label();
                self.emit(Cmp_rm32_imm32, &[waited, Operand::Word(0)]);
                self.jump(Jne_rel32_64, has_waited);
                self.emit(Mov_rm32_imm32, &[blamed, Operand::Word(origin.0)]);
                self.place_label(has_waited);
                self.emit(Add_rm32_imm32, &[waited, Operand::Word(bytes.unwrap_or(all_bytes) as u32)]);
                self.emit(Cmp_rm32_imm32, &[waited, Operand::Word(depth.min(MOST_LEVELS) * PATIENCE)]);
                self.jump(Jb_rel32_64, next_turn);
                self.emit(Mov_rm32_imm32, &[blamed, Operand::Word(origin.0)]);
            }
            self.jump(Jmp_rel32_64, way_out);
        }
        self.place_label(way_out);
        self.emit(Mov_r64_rm64, &[RAX.into(), blamed]);
        self.emit(Inc_rm64, &[RAX.into()]);
        self.emit(Mov_r64_rm64, &[RSP.into(), FIRST_STACK.into()]);
        self.leave();
    }
}
