//! Random programs, written straight through the builder.

use fastrand::Rng;
use fragloom_native::ir::Op::{self, *};
use fragloom_native::ir::{
    Arithmetic, Array, BlockId, Buffer, Builder, FunctionId, Program, Relation, Value, Variable,
};
use fragloom_native::maths::Maths::*;

#[rustfmt::skip]
const ON_INTEGERS: [Op; 24] = [
    IntAdd, IntAdd, IntSub, IntMul, IntDiv, IntMin, IntMax, UintMin, UintMax, IntLess, IntEqual, And, AndNot, Or, Xor,
    Xor, ShiftLeft, ShiftRight, ShiftRightSigned, DotPairs, Maths(UintDiv), Maths(UintRem), Maths(IntRem), Maths(UintLess),
];
/// For small operands, each of these is finite, and none depends on the sign of a zero.
#[rustfmt::skip]
const TAME_ON_FLOATS: [Op; 16] = [
    Add, Sub, Mul, Lesser, Greater, Floor, Ceil, Trunc, RoundEven,
    Maths(Neg), Maths(Abs), Min, Max, Maths(Sin), Maths(Cos), Maths(Atan2),
];
#[rustfmt::skip]
const WILD_ON_FLOATS: [Op; 9] = [
    Div, Sqrt, FromHalf { is_high: false }, FromHalf { is_high: true },
    Maths(Tan), Maths(Acos), Maths(Exp2), Maths(Log2), Maths(Pow),
];
const RELATIONS: [Relation; 3] = [Relation::Less, Relation::LessOrEqual, Relation::Equal];
const INTEGERS: [i32; 12] = [0, 1, -1, 2, 3, 7, 31, 32, 33, 0x1234_5678, i32::MIN, i32::MAX];
const TAME_FLOATS: [f32; 7] = [0.0, 1.0, -1.0, 0.5, 2.5, -3.3, 100.1];
const WILD_FLOATS: [f32; 9] =
    [-0.0, 1e-40, 1.5e-38, 3e38, 65_520.0, 2.147_483_6e9, f32::INFINITY, -f32::INFINITY, f32::NAN];

/// What a random program reads.
pub fn buffers() -> [Vec<u8>; 2] {
    let mut random = Rng::with_seed(0);
    let floats = TAME_FLOATS.into_iter().chain(WILD_FLOATS).map(f32::to_bits);
    let uniforms = INTEGERS.into_iter().map(i32::cast_unsigned).chain(floats).chain([0; 4]);
    [uniforms.flat_map(u32::to_le_bytes).collect(), (0..301).map(|_| random.u8(..)).collect()]
}

/// In a wild program any word may be used as anything, so only what keeps every bit can run it alike. A tame one
/// also gives the same results after what `ir/fold.rs` allows itself.
pub fn program(seed: u64, is_wild: bool) -> Program {
    let (b, variables, counters, scopes, functions, arrays) = Default::default();
    // A fault is easiest to read in a small program.
    let (random, most_work) = (Rng::with_seed(seed), [1500, 1500, 100, 10, 3][seed as usize % 5]);
    let mut maker =
        Maker { random, is_wild, b, variables, counters, scopes, functions, arrays, turns: 1, work: 0, most_work };
    maker.b.table(&INTEGERS.map(i32::cast_unsigned));
    maker.arrays = [1, 3, 9].map(|length| (maker.b.array(length), length)).into();
    for _ in 0..maker.random.u8(..4) {
        let count = maker.random.usize(1..12);
        let parameters = maker.b.begin_function(count);
        let mut results = maker.body(&parameters);
        results.truncate(maker.random.usize(..14));
        let (count, id) = ([count, results.len()], maker.b.end_function(results));
        maker.functions.push((id, count, maker.work));
    }
    let main = maker.main();
    maker.b.finish(main)
}

struct Maker {
    random: Rng,
    is_wild: bool,
    b: Builder,
    /// Integers and floats by turns. Each is set only from those before it, so that the first few stay uniform.
    variables: Vec<Variable>,
    counters: Vec<Value>,
    scopes: Vec<BlockId>,
    /// Each with how many parameters and results it has, and its work.
    functions: Vec<(FunctionId, [usize; 2], u32)>,
    arrays: Vec<(Array, u32)>,
    /// How often the statement that is being made may run.
    turns: u32,
    /// How often the statements of this function may run, in all, for one call of it.
    work: u32,
    most_work: u32,
}

impl Maker {
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    fn main(&mut self) -> FunctionId {
        let centre = self.b.begin_function(2);
        let [x, y] = [centre[0], centre[1]].map(|axis| self.b.op(FloatToInt, &[axis]));
        for (array, length) in self.arrays.clone() {
            for index in (0..length).map(|index| self.b.constant(index)).collect::<Vec<_>>() {
                self.b.store(array, index, index);
            }
        }
        let product = self.b.mul(centre[0], centre[1]);
        let slope = self.pick(&[DifferenceX, DifferenceY]);
        let slope = self.b.op(slope, &[product]);
        let steady = [0, 1, 0, 1].map(|kind| self.leaf(kind, 0));
        let words = self.body(&[&steady[..], &[y, centre[1], x, centre[0], x, slope]].concat());
        let mut digests = vec![Value::FALSE; self.pick(&[1, 2, 4])];
        for (index, word) in words.into_iter().enumerate() {
            let is_zero = self.b.with_float(Compare(Relation::Equal), word, 0.0);
            let word = if index % 2 == 1 && !self.is_wild { self.b.op(AndNot, &[is_zero, word]) } else { word };
            let place = index % digests.len();
            let mixed = self.b.with_bits(IntMul, digests[place], 0x0100_0193);
            digests[place] = self.b.int_add(mixed, word);
        }
        self.b.end_function(digests)
    }

    /// Gives the last values of its variables.
    fn body(&mut self, first: &[Value]) -> Vec<Value> {
        (self.variables, self.work) = (first.iter().map(|&value| self.b.variable(value)).collect(), 0);
        for index in first.len()..self.pick(&[12, 16, 40]) {
            let value = self.expression(index % 2, index, 1);
            self.variables.push(self.b.variable(value));
        }
        self.scope(4);
        self.scope(2);
        self.variables.iter().map(|&variable| self.b.get(variable)).collect()
    }

    fn scope(&mut self, depth: u32) {
        self.scopes.push(self.b.begin_scope());
        self.statements(depth);
        self.scopes.pop();
        self.b.end_scope();
    }

    fn statements(&mut self, depth: u32) {
        (0..self.random.u8(1..7)).for_each(|_| self.statement(depth));
    }

    fn statement(&mut self, depth: u32) {
        if self.work > self.most_work {
            return;
        }
        self.work += self.turns;
        let own = self.random.usize(..self.variables.len());
        match self.random.u8(..if depth == 0 { 10 } else { 16 }) {
            0 => {
                let ((array, _), index, value) =
                    (self.pick(&self.arrays.clone()), self.index(own), self.expression(0, own + 1, 1));
                self.b.store(array, index, value);
            }
            1 => {
                let (condition, scope) = (self.condition(own, 1), self.pick(&self.scopes.clone()));
                self.b.begin_when(condition);
                (0..self.random.u8(..3)).for_each(|_| self.statement(0));
                self.b.jump(scope);
                self.b.end_when();
            }
            2 if !self.functions.is_empty() => self.call(own),
            10..13 => {
                let condition = self.condition(own, 2);
                self.b.begin_if(condition);
                self.statements(depth - 1);
                self.b.begin_else();
                if self.random.bool() {
                    self.statements(depth - 1);
                }
                self.b.end_scope();
            }
            13 => self.scope(depth - 1),
            14.. => self.repeat(own, depth - 1),
            _ => {
                let value = self.expression(own % 2, own + 1, 3);
                self.b.set(self.variables[own], value);
            }
        }
    }

    fn call(&mut self, reach: usize) {
        let (function, [parameters, results], work) = self.pick(&self.functions.clone());
        if self.work + self.turns * work <= self.most_work {
            self.work += self.turns * work;
            let arguments = (0..parameters).map(|index| self.expression(index % 2, reach, 1)).collect();
            let results = self.b.call(function, arguments, results);
            let kept = self.variables.iter().skip(reach / 2 * 2).zip(results);
            kept.for_each(|(&variable, result)| self.b.set(variable, result));
        }
    }

    fn repeat(&mut self, reach: usize, depth: u32) {
        let (most, tests_first) = (self.pick(&[1, 3, 3, 7]), self.random.bool());
        let end = self.expression(0, reach, 1);
        let end = self.b.with_bits(And, end, most);
        let (exit, counter) = (self.b.begin_scope(), self.b.variable(Value::FALSE));
        self.b.begin_loop(&[]);
        let count = self.b.get(counter);
        let is_done = self.b.op(IntEqual, &[count, end]);
        self.b.jump_if(if tests_first { is_done } else { Value::FALSE }, exit);
        self.scopes.push(exit);
        self.counters.push(count);
        self.turns *= most + 1;
        self.scope(depth);
        self.turns /= most + 1;
        self.counters.pop();
        self.scopes.pop();
        self.b.jump_if(if tests_first { Value::FALSE } else { is_done }, exit);
        let next = self.b.with_bits(IntAdd, count, 1);
        self.b.set(counter, next);
        self.b.end_loop();
        self.b.end_scope();
    }

    fn index(&mut self, reach: usize) -> Value {
        let (index, mask) = (self.expression(0, reach, 1), self.pick(&[0, 3, 7, u32::MAX]));
        self.b.with_bits(And, index, mask)
    }

    fn condition(&mut self, reach: usize, depth: u32) -> Value {
        let relation = self.pick(&RELATIONS);
        let (op, kind) = match self.random.u8(..5) {
            0 if depth > 0 => {
                let (op, sides) =
                    (self.pick(&[And, Or, AndNot, Xor]), [0; 2].map(|_| self.condition(reach, depth - 1)));
                return self.b.op(op, &sides);
            }
            0 | 1 => (Compare(self.pick(&[relation, relation.negated()])), 1),
            2 => (IntLess, 0),
            _ => {
                let (word, mask) = (self.expression(0, reach, depth), self.pick(&[1, 2, 3]));
                let bits = self.b.with_bits(And, word, mask);
                return self.b.with_bits(IntEqual, bits, 0);
            }
        };
        self.apply(op, kind, reach, depth)
    }

    /// `kind` is 0 for an integer and 1 for a float. It reads only the variables before `reach`.
    fn leaf(&mut self, kind: usize, reach: usize) -> Value {
        let kind = if self.is_wild && self.random.u8(..8) == 0 { 1 - kind } else { kind };
        let floats = TAME_FLOATS.len() + if self.is_wild { WILD_FLOATS.len() } else { 0 };
        let word =
            if kind == 0 { self.random.usize(..INTEGERS.len()) } else { INTEGERS.len() + self.random.usize(..floats) };
        match self.random.u8(..8) {
            2 if kind == 0 && !self.counters.is_empty() => self.pick(&self.counters.clone()),
            2.. if reach > kind => self.b.get(self.variables[self.random.usize(..(reach + 1 - kind) / 2) * 2 + kind]),
            0 => self.b.constant(Buffer::fetch(&buffers()[0], 4 * word as u32, 0).unwrap()),
            _ => {
                let offset = self.b.int(4 * word as i32);
                self.b.fetch(Buffer(0), offset, 0)
            }
        }
    }

    fn apply(&mut self, op: Op, kind: usize, reach: usize, depth: u32) -> Value {
        let operands = Vec::from_iter((0..op.arity()).map(|_| self.expression(kind, reach, depth)));
        self.b.op(op, &operands)
    }

    fn expression(&mut self, kind: usize, reach: usize, depth: u32) -> Value {
        let Some(depth) = depth.checked_sub(1).filter(|_| self.random.u8(..5) > 0) else {
            return self.leaf(kind, reach);
        };
        let (op, operands) = match (kind, self.random.u8(..14)) {
            (_, 0) => {
                let (condition, sides) =
                    (self.condition(reach, depth), [0; 2].map(|_| self.expression(kind, reach, depth)));
                return self.b.select(condition, sides[0], sides[1]);
            }
            (0, 1) => {
                let ((array, _), index) = (self.pick(&self.arrays.clone()), self.index(reach));
                return self.b.load(array, index);
            }
            (0, 2) => {
                let (buffer, offset) = (self.pick(&[Buffer(1), Buffer::CONSTANTS]), self.expression(0, reach, depth));
                let mask = self.pick(&[28, 255, u32::MAX]);
                let offset = self.b.with_bits(And, offset, mask);
                let words = [0; 3].map(|_| self.b.fetch(buffer, offset, self.random.u8(..4)));
                return words.into_iter().fold(offset, |sum, word| self.b.int_add(sum, word));
            }
            (0, 3) => (Bytes([0; 4].map(|_| self.random.u8(..5))), 0),
            (0, 4) => (self.pick(&[FloatToInt, Maths(FloatToSigned), Maths(FloatToUint)]), 1),
            (0, 5) if self.is_wild => (ToHalves, 1),
            (0, _) => (self.pick(&ON_INTEGERS), 0),
            (_, 1) => (self.pick(&[IntToFloat, Maths(UintToFloat)]), 0),
            (_, 2..5) => (MulAdd { negates_product: self.random.bool(), negates_addend: self.random.bool() }, 1),
            (_, 5..8) if self.is_wild => (self.pick(&WILD_ON_FLOATS), 1),
            _ => (self.pick(&TAME_ON_FLOATS), 1),
        };
        let result = self.apply(op, operands, reach, depth);
        match (kind, self.is_wild) {
            (0, _) => result,
            // Which NaN an operation gives is not defined.
            (_, true) => {
                let (is_nan, nan) = (self.b.op(Compare(Relation::NotEqual), &[result, result]), self.b.float(f32::NAN));
                self.b.select(is_nan, nan, result)
            }
            _ => {
                let raised = self.b.with_float(Greater, result, -999.0);
                self.b.with_float(Lesser, raised, 999.0)
            }
        }
    }
}
