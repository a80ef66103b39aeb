//! Arithmetic on single numbers, done in registers. Most of what a scene computes is of this kind.
//!
//! `nan` stands for "not known this way": an operand was no single number, or its cell was still empty. The code has no
//! effects that a scene can see, so it is then simply run again in full.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::{Cell, Code, Machine, Op};
use crate::builtins::Body;
use crate::value::{Lanes, Operator, Vector};

const MAX_ARGUMENTS: usize = 5;

/// Whether an operation is worth trying this way. It is until it has given something other than one number,
/// or the null that state holds on the first frames.
pub(crate) struct Shortcut(AtomicBool);

impl Shortcut {
    pub fn of(op: &Op) -> Self {
        let is_named = |code: &Code| {
            matches!(code.op, Op::Slot(_) | Op::Memo(..) | Op::Hoisted(..) | Op::Global(_) | Op::Captured(_))
                || matches!(&code.op, Op::Lookup(key, _) if matches!(key.op, Op::Constant(_) | Op::Slot(_) | Op::Memo(..)))
        };
        let fits = |code: &Code| match &code.op {
            Op::Constant(value) => value.number().is_some(),
            _ => is_named(code) || code.shortcut.is_open(),
        };
        Self(AtomicBool::new(match op {
            Op::Binary(Operator::Index, sides) => {
                (is_named(&sides[0]) || matches!(sides[0].op, Op::Constant(_))) && fits(&sides[1])
            }
            Op::Binary(Operator::In | Operator::Xor, _) => false,
            Op::Binary(_, sides) | Op::ShortCircuit(_, sides) => sides.iter().all(fits),
            Op::Builtin(builtin, arguments) => {
                let takes_numbers = matches!(builtin.body, Body::Each(..)) || builtin.of_numbers.is_some();
                takes_numbers && arguments.len() <= MAX_ARGUMENTS && arguments.iter().all(fits)
            }
            _ => false,
        }))
    }

    #[inline(always)]
    pub fn is_open(&self) -> bool {
        self.0.load(Relaxed)
    }

    pub fn close(&self) {
        self.0.store(false, Relaxed);
    }
}

impl Machine<'_> {
    /// The result of an operation, if it can be had this way.
    #[inline(always)]
    pub(super) fn shortcut(&mut self, code: &Code, cells: &[Cell]) -> Option<f64> {
        code.shortcut.is_open().then(|| self.calculate(code, cells)).filter(|number| !number.is_nan())
    }

    /// The value of any code, or `nan`.
    #[inline(always)]
    pub(super) fn operand(&mut self, code: &Code, cells: &[Cell]) -> f64 {
        if let Op::Slot(slot) = code.op {
            return self.slots[self.base.wrapping_add(slot)].number().unwrap_or(f64::NAN);
        }
        if code.shortcut.is_open() {
            return self.calculate(code, cells);
        }
        self.at_hand(code, cells).and_then(Vector::number).unwrap_or(f64::NAN)
    }

    fn calculate(&mut self, code: &Code, cells: &[Cell]) -> f64 {
        match &code.op {
            Op::Binary(operator, sides) if *operator != Operator::Index => {
                operator.apply_to_numbers(self.operand(&sides[0], cells), self.operand(&sides[1], cells))
            }
            _ => self.calculate_other(code, cells).unwrap_or(f64::NAN),
        }
    }

    #[inline(always)]
    fn known(&mut self, code: &Code, cells: &[Cell]) -> Option<f64> {
        Some(self.operand(code, cells)).filter(|number| !number.is_nan())
    }

    /// The value of arithmetic on a few numbers.
    #[inline(always)]
    fn few(&mut self, code: &Code, cells: &[Cell]) -> Option<Lanes> {
        match self.at_hand(code, cells) {
            Some(value) => value.lanes().copied(),
            None => self.calculate_few(code, cells),
        }
    }

    fn calculate_few(&mut self, code: &Code, cells: &[Cell]) -> Option<Lanes> {
        match &code.op {
            Op::Binary(operator, sides) if operator.is_arithmetic() => {
                let (mut left, right) = (self.few(&sides[0], cells)?, self.few(&sides[1], cells)?);
                operator.apply_to_lanes(&mut left, &right).then_some(left)
            }
            _ => self.known(code, cells).map(Lanes::one),
        }
    }

    #[inline(never)]
    fn calculate_other(&mut self, code: &Code, cells: &[Cell]) -> Option<f64> {
        match &code.op {
            Op::Binary(Operator::Index, sides) => {
                let index = self.known(&sides[1], cells)?;
                self.at_hand(&sides[0], cells)?.select_number(index)
            }
            Op::ShortCircuit(decisive, sides) => {
                let left = self.known(&sides[0], cells)?;
                if (left != 0.0) == *decisive { Some(left) } else { self.known(&sides[1], cells) }
            }
            Op::Builtin(builtin, arguments) => match (&builtin.body, &arguments[..]) {
                (Body::Each(function, _), [x]) => self.known(x, cells).map(function),
                (_, [only]) if builtin.spreads => {
                    let few = self.few(only, cells)?;
                    builtin.of_numbers?(self.runtime, few.as_slice())
                }
                _ => {
                    let mut numbers = [0.0; MAX_ARGUMENTS];
                    for (number, argument) in numbers.iter_mut().zip(arguments) {
                        *number = self.known(argument, cells)?;
                    }
                    builtin.of_numbers?(self.runtime, &numbers[..arguments.len()])
                }
            },
            _ => None,
        }
    }
}
