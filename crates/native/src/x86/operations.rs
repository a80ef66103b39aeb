//! The instructions for each operation, and where they can take their operands from.

use iced_x86::Code::*;
use iced_x86::Register::K1;

use super::assembler::{Assembler, MEMORY, Operand};
use super::{Line, codes, windows};
use crate::ir::{Op, Relation};
use crate::lanes::GROUP_WIDTH;
use crate::machine::{Access, Action, Machine, Needs, Place};

/// The predicate that neither operand is NaN.
const ORDERED: u8 = 0x07;

pub fn needs(machine: &Machine, action: &Action) -> Needs {
    let one_of = |may_be_in_memory| Needs { may_be_in_memory, in_memory: 1, overwrites: false, temporaries: 0 };
    let anywhere = |temporaries| Needs { may_be_in_memory: u8::MAX, in_memory: 5, overwrites: false, temporaries };
    match *action {
        Action::Op(Op::MulAdd { .. }) => Needs { overwrites: true, ..one_of(0b111) },
        Action::Op(Op::Select) if machine.rows == 2 => Needs { overwrites: true, ..one_of(0b111) },
        Action::Op(Op::Min | Op::Max) => Needs { temporaries: u8::from(machine.rows == 1), ..one_of(0) },
        Action::Op(Op::IntDiv) => anywhere(1),
        Action::Op(Op::Bytes(_) | Op::FromHalf { .. } | Op::ToHalves | Op::DifferenceY) => one_of(0),
        Action::Op(op) if op.commutes() || op.arity() < 2 || matches!(op, Op::Compare(_)) => one_of(0b11),
        Action::Op(Op::IntLess) => one_of(0b01),
        Action::Op(_) => one_of(0b10),
        Action::Store(_) => Needs { temporaries: 1, in_memory: 2, ..one_of(0b101) },
        Action::Fetch { access: Access::Regular, .. } if machine.rows == 2 => anywhere(windows::TEMPORARIES as u8),
        Action::Put => Needs { temporaries: 2, ..one_of(0b1) },
        _ => anywhere(0),
    }
}

/// Roughly how long an action takes, given how many instructions it became.
pub fn cycles(action: Action, instructions: usize) -> f64 {
    let slow_part = match action {
        Action::Op(Op::Div | Op::Sqrt) => 3.5,
        Action::Op(Op::IntDiv) => 9.0,
        _ => 0.0,
    };
    slow_part + 0.4 * instructions as f64
}

impl Assembler {
    pub fn operation(&mut self, op: Op, outputs: &[Place], inputs: &[Place]) {
        let (to, scratch) = (outputs[0], self.scratch());
        let is_swapped = inputs.len() == 2 && !matches!(inputs[0], Place::Register(_));
        match (op, inputs) {
            (Op::MulAdd { negates_product, negates_addend }, &[a, b, c]) => {
                let [order_132, order_213, order_231] = codes::mul_add(negates_product, negates_addend);
                let (order, places) = self.overwrite(to, [a, b, c]);
                let forms = match order {
                    [2, _, _] => order_231,
                    [_, 2, _] => order_132,
                    _ => order_213,
                };
                self.on(forms, &places, None);
            }
            (Op::Select, &[condition, taken, other]) => self.select(to, [condition, taken, other]),
            (Op::Min, &[a, b]) => self.pick_number(Op::Lesser, outputs, [a, b]),
            (Op::Max, &[a, b]) => self.pick_number(Op::Greater, outputs, [a, b]),
            (Op::Floor | Op::Ceil | Op::Trunc | Op::RoundEven, &[a]) => {
                let mode = [Op::RoundEven, Op::Floor, Op::Ceil, Op::Trunc].iter().position(|own| *own == op);
                self.on(codes::ROUND, &[to, a], mode.map(|mode| mode as u8));
            }
            (Op::Compare(relation), &[a, b]) => {
                let predicate = Some(predicate(relation, is_swapped));
                self.compare(codes::COMPARE, to, if is_swapped { [b, a] } else { [a, b] }, predicate);
            }
            (Op::IntLess, &[a, b]) => self.compare(codes::INT_GREATER, to, [b, a], None),
            (Op::IntEqual, &[a, b]) => {
                self.compare(codes::INT_EQUAL, to, if is_swapped { [b, a] } else { [a, b] }, None)
            }
            (Op::IntDiv, &[a, b]) => self.divide([to, outputs[1]], [a, b]),
            (Op::Bytes(picks), &[a]) => {
                let from = |lane: u32| {
                    u32::from_le_bytes(picks.map(|pick| if pick < 4 { lane as u8 % 4 * 4 + pick } else { 0x80 }))
                };
                let operands = [self.operand(to), self.operand(a), self.pattern(from)];
                self.vector(codes::SHUFFLE_BYTES, &operands);
            }
            (Op::FromHalf { is_high }, &[a]) => self.half_to_float(to, a, is_high),
            (Op::ToHalves, &[low, high]) => {
                for (widened, float) in [(scratch, low), (to, high)] {
                    let (whole, halves, float) =
                        (self.operand(widened), self.low(widened, self.width / 2), self.operand(float));
                    self.vector(codes::TO_HALVES, &[halves, float, Operand::Byte(0)]);
                    self.vector(codes::WIDEN_SHORTS, &[whole, halves]);
                }
                self.op(Op::ShiftLeft, &[to, to, Place::Constant(16)]);
                self.op(Op::Or, &[to, to, scratch]);
            }
            (Op::DifferenceX, &[a]) => {
                self.on(codes::ODD_LANES, &[scratch, a], None);
                self.on(codes::EVEN_LANES, &[to, a], None);
                self.op(Op::Sub, &[to, scratch, to]);
            }
            // With one row to a register, it has become a subtraction.
            (Op::DifferenceY, &[a]) => {
                for (row, quads) in [(scratch, 0b1110_1110), (to, 0b0100_0100)] {
                    let operands = [self.operand(row), self.operand(a), self.operand(a), Operand::Byte(quads)];
                    self.emit(EVEX_Vshuff32x4_zmm_k1z_zmm_zmmm512b32_imm8, &operands);
                }
                self.op(Op::Sub, &[to, scratch, to]);
            }
            (Op::LaneX | Op::LaneY, _) => {
                let first_row = if let [Place::Constant(row)] = inputs { Some(*row) } else { None };
                let lanes = self.pattern(|lane| first_row.map_or(lane % GROUP_WIDTH, |row| row + lane / GROUP_WIDTH));
                let to = self.operand(to);
                self.vector(codes::LOAD, &[to, lanes]);
            }
            (_, &[a, b]) => self.op(op, &if is_swapped { [to, b, a] } else { [to, a, b] }),
            _ => self.op(op, &[to, inputs[0]]),
        }
    }

    /// Puts one input in the output's register, and gives the inputs' order for an instruction that overwrites its first
    /// operand and can have only its last in memory.
    fn overwrite(&mut self, to: Place, inputs: [Place; 3]) -> ([usize; 3], [Place; 3]) {
        let is_register = |index: usize| matches!(inputs[index], Place::Register(_));
        let first =
            (0..3).find(|index| inputs[*index] == to).or((0..3).find(|index| !is_register(*index))).unwrap_or(2);
        self.move_to(to, inputs[first]);
        let [second, third] = [(first + 1) % 3, (first + 2) % 3];
        let [second, third] = if is_register(second) { [second, third] } else { [third, second] };
        let middle = if is_register(second) { inputs[second] } else { self.scratch() };
        self.move_to(middle, inputs[second]);
        ([first, second, third], [to, middle, inputs[third]])
    }

    /// The condition and the last input must be in registers, unless this is AVX-512.
    pub fn select(&mut self, to: Place, inputs @ [condition, taken, other]: [Place; 3]) {
        if !self.is_512() {
            let operands = [to, other, taken, condition].map(|place| self.operand(place));
            return self.emit(VEX_Vblendvps_ymm_ymm_ymmm256_ymm, &operands);
        }
        // The instruction takes a truth table, whose columns for its three operands are these.
        let ((order, places), mut columns) = (self.overwrite(to, inputs), [0; 3]);
        order.into_iter().zip([0xf0, 0xcc, 0xaa]).for_each(|(index, column)| columns[index] = column);
        let [to, second, third] = places.map(|place| self.operand(place));
        let table = Operand::Byte(columns[0] & columns[1] | !columns[0] & columns[2]);
        self.emit(EVEX_Vpternlogd_zmm_k1z_zmm_zmmm512b32_imm8, &[to, second, third, table]);
    }

    /// The instruction gives its second operand if either is NaN, so the first replaces that where the second is one.
    fn pick_number(&mut self, op: Op, outputs: &[Place], [a, b]: [Place; 2]) {
        let (to, scratch) = (outputs[0], self.scratch());
        if !self.is_512() {
            self.compare(codes::COMPARE, outputs[1], [b, b], Some(ORDERED));
            self.op(op, &[scratch, a, b]);
            return self.select(to, [outputs[1], scratch, a]);
        }
        let merged = if to == b { scratch } else { to };
        let [whole, first, second] = [merged, a, b].map(|place| self.operand(place));
        self.vector(codes::COMPARE, &[K1.into(), second, second, Operand::Byte(ORDERED)]);
        self.move_to(merged, a);
        self.emit_masked(codes::of(op).expect("it is one instruction"), &[whole, first, second]);
        self.move_to(to, merged);
    }

    fn compare(&mut self, forms: codes::Forms, to: Place, [a, b]: [Place; 2], predicate: Option<u8>) {
        let [to, a, b] = [to, a, b].map(|place| self.operand(place));
        let operands = [if self.is_512() { K1.into() } else { to }, a, b, Operand::Byte(predicate.unwrap_or(0))];
        self.vector(forms, &operands[..3 + usize::from(predicate.is_some())]);
        if self.is_512() {
            self.emit(EVEX_Vpmovm2d_zmm_kr, &[to, K1.into()]);
        }
    }

    /// There is no instruction for it, but a double holds each quotient exactly enough.
    fn divide(&mut self, [to, upper]: [Place; 2], inputs: [Place; 2]) {
        let (scratch, half) = (self.scratch(), self.width / 2);
        let [a, b] = [0, 1].map(|index| self.in_memory(inputs[index], index));
        for (quotient, start) in [(to, 0), (upper, half)] {
            let [whole, divisor] = [quotient, scratch].map(|place| self.operand(place));
            self.vector(codes::INTS_TO_DOUBLES, &[whole, a.plus(start)]);
            self.vector(codes::INTS_TO_DOUBLES, &[divisor, b.plus(start)]);
            self.vector(codes::DIVIDE_DOUBLES, &[whole, whole, divisor]);
            self.vector(codes::DOUBLES_TO_INTS, &[self.low(quotient, half), whole]);
        }
        let to = self.operand(to);
        self.vector(codes::INSERT_HALF, &[to, to, self.low(upper, half), Operand::Byte(1)]);
    }

    fn half_to_float(&mut self, to: Place, mut from: Place, is_high: bool) {
        let (whole, halves) = (self.operand(to), self.low(to, self.width / 2));
        if self.is_512() {
            if is_high {
                self.op(Op::ShiftRight, &[to, from, Place::Constant(16)]);
                from = to;
            }
            let from = self.operand(from);
            self.emit(EVEX_Vpmovdw_ymmm256_k1z_zmm, &[halves, from]);
        } else {
            let gather =
                |lane: u32| [0x0504_0100, 0x0d0c_0908][lane as usize % 2] + if is_high { 0x0202_0202 } else { 0 };
            let operands = [whole, self.operand(from), self.pattern(gather)];
            self.vector(codes::SHUFFLE_BYTES, &operands);
            self.emit(VEX_Vpermq_ymm_ymmm256_imm8, &[whole, whole, Operand::Byte(0b1000)]);
        }
        self.vector(codes::FROM_HALVES, &[whole, halves]);
    }

    /// Where a value's lanes can be read one by one. A register is stored in the first or the second line of the workspace.
    pub fn in_memory(&mut self, place: Place, line: usize) -> Operand {
        let (own, workspace) =
            (self.operand(place), Operand::at(MEMORY, self.layout.workspace + line * size_of::<Line>()));
        if !matches!(place, Place::Register(_)) {
            return own;
        }
        self.vector(codes::STORE, &[workspace, own]);
        workspace
    }
}

/// The immediate of `vcmpps`.
fn predicate(relation: Relation, is_swapped: bool) -> u8 {
    let [straight, swapped] = match relation {
        Relation::Less => [0x01, 0x0e],
        Relation::LessOrEqual => [0x02, 0x0d],
        Relation::Equal => [0x00, 0x00],
        Relation::NotLess => [0x05, 0x0a],
        Relation::NotLessOrEqual => [0x06, 0x09],
        Relation::NotEqual => [0x04, 0x04],
    };
    if is_swapped { swapped } else { straight }
}
