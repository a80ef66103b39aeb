//! Runs a pixel's program step by step, as plainly as can be. Machine code is tested against it, and it can say where a
//! word came from.

mod nan;

use fragloom_base::deeper;
use glam::UVec2;

pub use nan::{FirstNan, first_nan};

use crate::ir::{BlockId, Buffer, End, Op, Origin, Program, Step, Value};

/// Derivatives need a square of two by two pixels, so that is what runs. Its bottom row comes first.
const SQUARE: usize = 4;

/// For each pixel of a square, whether it takes part.
type Active = [bool; SQUARE];
const NONE: Active = [false; SQUARE];

#[derive(Debug, PartialEq, Eq)]
pub struct OutOfSteps;

/// What `main` returns for each pixel of the square that holds `pixel`, bottom row first.
pub fn square(program: &Program, buffers: &[&[u8]], pixel: UVec2, steps: u64) -> Result<[Vec<u32>; 4], OutOfSteps> {
    let mut run = Run::new(program, buffers, (), steps);
    let results = run.main(pixel)?;
    Ok(std::array::from_fn(|lane| results.iter().map(|word| word[lane].bits).collect()))
}

/// The place of a pixel among those of [`square`].
pub fn place_in_square(pixel: UVec2) -> usize {
    (pixel.x % 2 + pixel.y % 2 * 2) as usize
}

/// Gives each word that an operation makes a mark, which then goes wherever the word goes.
trait Tracer {
    type Mark: Copy + Default;

    /// `callers` are the origins of the calls that are running, outermost first.
    fn mark(&self, value: Value, operands: &[Word<Self::Mark>], result: u32, callers: &[Origin]) -> Self::Mark;
}

impl Tracer for () {
    type Mark = ();

    fn mark(&self, _: Value, _: &[Word<()>], _: u32, _: &[Origin]) {}
}

#[derive(Clone, Copy, Default)]
struct Word<Mark> {
    bits: u32,
    mark: Mark,
}

type Words<T> = [Word<<T as Tracer>::Mark>; SQUARE];

struct Run<'a, T: Tracer> {
    program: &'a Program,
    buffers: &'a [&'a [u8]],
    tracer: T,
    steps_left: u64,
    values: Vec<Words<T>>,
    arrays: Vec<Vec<Words<T>>>,
    /// For each block, the pixels that have jumped to it.
    arrived: Vec<Active>,
    callers: Vec<Origin>,
}

impl<'a, T: Tracer> Run<'a, T> {
    fn new(program: &'a Program, buffers: &'a [&'a [u8]], tracer: T, steps_left: u64) -> Self {
        let constants = (0..).map(Value).take(program.nodes.len()).map(|value| {
            let bits = program.constant(value).unwrap_or(0);
            [Word {
                bits,
                mark: program.constant(value).map(|_| tracer.mark(value, &[], bits, &[])).unwrap_or_default(),
            }; SQUARE]
        });
        let values = constants.collect();
        let arrays = program.arrays.iter().map(|&length| vec![Default::default(); length as usize]).collect();
        let arrived = vec![NONE; program.blocks.len()];
        Self { program, buffers, tracer, steps_left, values, arrays, arrived, callers: Vec::new() }
    }

    fn main(&mut self, pixel: UVec2) -> Result<Vec<Words<T>>, OutOfSteps> {
        let everyone = [true; SQUARE];
        self.block(Program::FRAME, everyone)?;
        let centres = [(pixel.x, [0, 1, 0, 1]), (pixel.y, [0, 0, 1, 1])].map(|(own, steps)| {
            steps.map(|step| Word { bits: ((own / 2 * 2 + step) as f32 + 0.5).to_bits(), mark: Default::default() })
        });
        self.function(self.program.body(self.program.main), &centres, everyone)
    }

    fn function(&mut self, body: BlockId, arguments: &[Words<T>], active: Active) -> Result<Vec<Words<T>>, OutOfSteps> {
        self.set(&self.program[body].parameters, arguments, [true; SQUARE]);
        self.block(body, active)?;
        Ok(self.get(self.program.arguments(&self.program[body].end)))
    }

    fn block(&mut self, id: BlockId, mut active: Active) -> Result<(), OutOfSteps> {
        let block = &self.program[id];
        self.steps_left = self.steps_left.checked_sub(1 + block.steps.len() as u64).ok_or(OutOfSteps)?;
        for step in &block.steps {
            match step {
                Step::Compute(value) => self.compute(*value),
                _ => active = deeper(|| self.step(step, active))?,
            }
            if active == NONE {
                return Ok(());
            }
        }
        let (End::Jump(target, _) | End::Loop(target)) = block.end else { return Ok(()) };
        let arguments = self.get(self.program.arguments(&block.end));
        self.set(&self.program[target].parameters, &arguments, active);
        self.arrived[target.index()] = std::array::from_fn(|lane| self.arrived[target.index()][lane] || active[lane]);
        while matches!(block.end, End::Loop(_)) && self.arrived[target.index()] != NONE {
            let looping = std::mem::take(&mut self.arrived[target.index()]);
            deeper(|| self.block(target, looping))?;
        }
        Ok(())
    }

    /// Gives the pixels that go on to the next step.
    fn step(&mut self, step: &Step, active: Active) -> Result<Active, OutOfSteps> {
        let inputs = self.get(&self.program.inputs(step));
        let element = |array: &[Words<T>], lane: usize| (inputs[0][lane].bits as usize).min(array.len() - 1);
        match step {
            Step::Load { result, array, .. } => {
                let array = &self.arrays[array.index()];
                self.values[result.index()] = std::array::from_fn(|lane| array[element(array, lane)][lane]);
            }
            Step::Store { array, .. } => {
                let array = &mut self.arrays[array.index()];
                for lane in (0..SQUARE).filter(|&lane| active[lane] && inputs[2][lane].bits != 0) {
                    let element = element(array, lane);
                    array[element][lane] = inputs[1][lane];
                }
            }
            Step::Call { function, results, .. } => {
                self.callers.push(results.first().map(|&result| self.program[result].origin).unwrap_or_default());
                let returned = self.function(self.program.body(*function), &inputs, active)?;
                self.callers.pop();
                self.set(results, &returned, [true; SQUARE]);
            }
            Step::Scope(inner) => {
                self.block(*inner, active)?;
                return Ok(std::mem::take(&mut self.arrived[inner.index()]));
            }
            Step::When(_, inner) => {
                let entering: Active = std::array::from_fn(|lane| active[lane] && inputs[0][lane].bits != 0);
                if entering != NONE {
                    self.block(*inner, entering)?;
                }
                return Ok(std::array::from_fn(|lane| active[lane] && !entering[lane]));
            }
            Step::Compute(_) | Step::Claim(_) | Step::Put { .. } | Step::Seek(_) | Step::Keep(..) => {
                unreachable!("only a kernel has this step")
            }
        }
        Ok(active)
    }

    /// As in machine code, a pixel that takes no part is computed too, and so serves its neighbours' derivatives.
    fn compute(&mut self, value: Value) {
        let node = &self.program[value];
        let operand = |index: usize, lane: usize| {
            node.operands().get(index).map(|operand| self.values[operand.index()][lane]).unwrap_or_default()
        };
        self.values[value.index()] = std::array::from_fn(|lane| {
            let (op, operands) = match node.op {
                Op::DifferenceX => (Op::Sub, [operand(0, lane | 1), operand(0, lane & 2), Word::default()]),
                Op::DifferenceY => (Op::Sub, [operand(0, lane | 2), operand(0, lane & 1), Word::default()]),
                op => (op, [0, 1, 2].map(|index| operand(index, lane))),
            };
            let bits = match op {
                Op::Fetch { buffer, word } => Buffer::fetch(self.bytes(buffer), operands[0].bits, word),
                _ => op.evaluate(&operands.map(|operand| operand.bits)[..op.arity()]),
            };
            let bits = bits.expect("a pixel's program has whole buffers, and no operation on lanes");
            Word { bits, mark: self.tracer.mark(value, &operands[..op.arity()], bits, &self.callers) }
        });
    }

    fn bytes(&self, buffer: Buffer) -> &[u8] {
        match buffer {
            Buffer::CONSTANTS => bytemuck::cast_slice(&self.program.constants),
            Buffer(number) => self.buffers[usize::from(number)],
        }
    }

    fn get(&self, values: &[Value]) -> Vec<Words<T>> {
        values.iter().map(|value| self.values[value.index()]).collect()
    }

    fn set(&mut self, values: &[Value], words: &[Words<T>], active: Active) {
        for (value, words) in values.iter().zip(words) {
            (0..SQUARE).filter(|&lane| active[lane]).for_each(|lane| self.values[value.index()][lane] = words[lane]);
        }
    }
}
