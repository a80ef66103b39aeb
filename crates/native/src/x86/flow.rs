//! Entering and leaving a kernel, branches, and the loops over tiles.

use iced_x86::Code::*;
use iced_x86::Register::{EAX, ECX, K1, R9D, RAX, RCX, RSP};

use super::assembler::{Assembler, COLUMN, FIRST_STACK, MEMORY, Operand, STOP_REQUEST};
use super::{Field, Line, codes};
use crate::ir::Op;
use crate::lanes::{GROUP_WIDTH, MOST_COLUMNS};
use crate::machine::{Action, Instruction, Label, Place};

/// Round to nearest, with every exception masked, and with denormals read and written as zero, as they are very slow.
const FLOAT_MODE: u32 = 0x9fc0;

impl Assembler {
    /// Calls the kernel's own function, and returns.
    pub fn enter(&mut self, first: &Instruction<Place>) {
        let Action::Function(kernel) = first.action else { unreachable!("code starts with a function") };
        let (mode, workspace) = (self.callers_mode(), Operand::at(MEMORY, self.layout.workspace));
        self.emit(Stmxcsr_m32, &[mode]);
        self.emit(Mov_rm32_imm32, &[workspace, Operand::Word(FLOAT_MODE)]);
        self.emit(Ldmxcsr_m32, &[workspace]);
        self.emit(Mov_r64_rm64, &[FIRST_STACK.into(), RSP.into()]);
        self.emit(Mov_r64_rm64, &[STOP_REQUEST.into(), Self::field(Field::StopRequest)]);
        self.seek(Place::Constant(0));
        self.jump(Call_rel32_64, kernel);
        self.emit(Mov_r32_imm32, &[EAX.into(), Operand::Word(0)]);
        self.leave();
    }

    pub fn leave(&mut self) {
        self.emit(VEX_Vzeroupper, &[]);
        self.emit(Ldmxcsr_m32, &[self.callers_mode()]);
        self.emit(Retnq, &[]);
    }

    pub fn callers_mode(&self) -> Operand {
        Operand::at(MEMORY, self.layout.workspace + 2 * size_of::<Line>())
    }

    pub fn branch(&mut self, conditions: &[Place], if_any: bool, to: Label) {
        let (scratch, mut all) = (self.scratch(), conditions[0]);
        if !matches!(all, Place::Register(_)) {
            self.move_to(scratch, all);
            all = scratch;
        }
        for condition in &conditions[1..] {
            self.op(Op::Or, &[scratch, all, *condition]);
            all = scratch;
        }
        self.test_any(all);
        self.jump(if if_any { Jne_rel32_64 } else { Je_rel32_64 }, to);
    }

    /// Clears the zero flag if any bit of a register is set.
    pub fn test_any(&mut self, register: Place) {
        let register = self.operand(register);
        if self.is_512() {
            self.emit(EVEX_Vptestmd_kr_k1_zmm_zmmm512b32, &[K1.into(), register, register]);
            self.emit(VEX_Kortestw_kr_kr, &[K1.into(), K1.into()]);
        } else {
            self.emit(VEX_Vptest_ymm_ymmm256, &[register, register]);
        }
    }

    pub fn claim(&mut self, output: Place) {
        self.emit(Mov_r64_rm64, &[RCX.into(), Self::field(Field::NextTile)]);
        self.emit(Mov_r32_imm32, &[EAX.into(), Operand::Word(1)]);
        self.emit_locked(Xadd_rm32_r32, &[Operand::at(RCX, 0), EAX.into()]);
        let (low, whole) = (self.low(output, 16), self.operand(output));
        self.vector(codes::LOAD_WORD, &[low, EAX.into()]);
        self.vector(codes::BROADCAST, &[whole, low]);
    }

    /// `x` counts pixels from the left of the tile.
    pub fn seek(&mut self, x: Place) {
        self.first_word_up_to(x, (MOST_COLUMNS - 1) * GROUP_WIDTH);
        self.emit(And_rm32_imm32, &[EAX.into(), Operand::Word(!(GROUP_WIDTH - 1))]);
        self.emit(Mov_r32_rm32, &[R9D.into(), EAX.into()]);
        self.emit(
            Imul_r32_rm32_imm32,
            &[EAX.into(), EAX.into(), Operand::Word(self.layout.column_bytes as u32 / GROUP_WIDTH)],
        );
        self.emit(Lea_r64_m, &[COLUMN.into(), Operand::Memory(MEMORY, RAX, self.layout.columns as i64)]);
    }

    /// Puts the word of the first lane in EAX, lowered to a limit.
    pub fn first_word_up_to(&mut self, place: Place, limit: u32) {
        self.first_word(place);
        self.emit(Mov_r32_imm32, &[ECX.into(), Operand::Word(limit)]);
        self.emit(Cmp_r32_rm32, &[EAX.into(), ECX.into()]);
        self.emit(Cmova_r32_rm32, &[EAX.into(), ECX.into()]);
    }

    pub fn first_word(&mut self, place: Place) {
        match place {
            Place::Register(_) => self.vector(codes::FIRST_WORD, &[EAX.into(), self.low(place, 16)]),
            _ => {
                let word = self.operand(place);
                self.emit(Mov_r32_rm32, &[EAX.into(), word]);
            }
        }
    }

    pub fn count_run(&mut self, counter: usize) {
        self.emit(Inc_rm64, &[Operand::at(MEMORY, 8 * counter)]);
    }
}
