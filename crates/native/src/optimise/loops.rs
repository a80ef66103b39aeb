//! Counts the turns of loops, and chooses which to unroll.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::cost;
use crate::ir::{BlockId, End, Op, Program, Step, Value};

/// Counting stops here.
const MOST_TURNS: u32 = 1024;
/// A loop whose copies are no larger than this is always unrolled.
const TINY: u32 = 160;
/// The most that the copies of one loop may leave for each pixel, and for each frame.
const UNROLLED: u32 = 6000;
const UNROLLED_STEADY: u32 = 30_000;
/// Unrolling pays if it saves one part for this many that it leaves.
const SAVED_SHARE: u32 = 12;
/// Unrolling stops when a program has grown to this.
const LARGEST_PROGRAM: u32 = 20_000;

/// The most turns that a loop can complete, if constants alone decide that.
pub fn turns(program: &Program, body: BlockId) -> Option<u32> {
    let block = &program[body];
    let known = invariants(program, body, |value| program.constant(value).is_some());
    let tests: Vec<_> = (block.steps.iter())
        .filter_map(|step| if let Step::When(test, _) = step { Some(*test) } else { None })
        .filter(|test| known.contains(test))
        .collect();
    // What the tests need, in this turn or in a later one.
    let (mut needed, mut waiting) = (FxHashSet::default(), tests.clone());
    while let Some(value) = waiting.pop() {
        if needed.insert(value) {
            waiting.extend(program[value].operands());
            waiting.extend(block.parameters.iter().position(|own| *own == value).map(|index| block.arrivals[1][index]));
        }
    }
    let mut order = Vec::from_iter(needed);
    order.sort_unstable();
    let place = |value: &Value| order.binary_search(value).ok();
    let mut words: Vec<_> = order.iter().map(|value| program.constant(*value).unwrap_or(0)).collect();
    let mut carried = Vec::new();
    for (index, own) in block.parameters.iter().enumerate().filter_map(|(index, own)| Some((index, place(own)?))) {
        words[own] = program.constant(block.arrivals[0][index])?;
        carried.push((own, place(&block.arrivals[1][index])?, 0));
    }
    let places = |values: &[Value]| Vec::from_iter(values.iter().filter_map(place));
    let computed = order.iter().enumerate().filter(|(_, value)| !program[**value].operands().is_empty());
    let computed: Vec<_> =
        computed.map(|(own, value)| (own, program[*value].op, places(program[*value].operands()))).collect();
    let tests = Some(places(&tests)).filter(|tests| !tests.is_empty())?;
    for turn in 0..=MOST_TURNS {
        for (own, op, operands) in &computed {
            let operands: SmallVec<[u32; 3]> = operands.iter().map(|operand| words[*operand]).collect();
            words[*own] = op.evaluate(&operands)?;
        }
        if tests.iter().any(|test| words[*test] != 0) {
            return Some(turn);
        }
        carried.iter_mut().for_each(|(_, next, word)| *word = words[*next]);
        carried.iter().for_each(|(own, _, word)| words[*own] = *word);
    }
    None
}

/// The parameters that start as a constant and come back to it on each turn, such as an effect's amount that its author
/// has set to zero.
pub fn fixed(program: &Program, body: BlockId) -> Vec<usize> {
    let block = &program[body];
    let first = |index: usize| Some((index, program.constant(block.arrivals[0][index])?));
    let mut fixed: Vec<_> = (0..block.parameters.len()).filter_map(first).collect();
    while !fixed.is_empty() {
        let mut known: FxHashMap<_, _> = fixed.iter().map(|&(index, bits)| (block.parameters[index], bits)).collect();
        let word = |known: &FxHashMap<_, _>, value| known.get(&value).copied().or(program.constant(value));
        for step in program.steps_within(body) {
            let Step::Compute(value) = *step else { continue };
            let node = &program[value];
            let mut words: SmallVec<[_; 3]> = node.operands().iter().map(|operand| word(&known, *operand)).collect();
            if matches!(node.op, Op::Mul | Op::MulAdd { .. }) && words[..2].contains(&Some(0)) {
                words[..2].fill(Some(0));
            }
            let words = words.into_iter().collect::<Option<SmallVec<[_; 3]>>>();
            known.extend(words.and_then(|words| node.op.evaluate(&words)).map(|bits| (value, bits)));
        }
        let before = fixed.len();
        fixed.retain(|&(index, bits)| word(&known, block.arrivals[1][index]) == Some(bits));
        if fixed.len() == before {
            break;
        }
    }
    fixed.into_iter().map(|(index, _)| index).collect()
}

/// The values of a loop that follow from the number of the turn and from the outer values that pass a test.
fn invariants(program: &Program, body: BlockId, is_given: impl Fn(Value) -> bool) -> FxHashSet<Value> {
    let block = &program[body];
    let mut counters: Vec<_> =
        (0..block.parameters.len()).filter(|index| is_given(block.arrivals[0][*index])).collect();
    loop {
        let mut known: FxHashSet<_> = counters.iter().map(|index| block.parameters[*index]).collect();
        for step in program.steps_within(body).take_while(|_| !counters.is_empty()) {
            if let Step::Compute(value) = step
                && program[*value].operands().iter().all(|operand| is_given(*operand) || known.contains(operand))
            {
                known.insert(*value);
            }
        }
        let before = counters.len();
        counters.retain(|index| is_given(block.arrivals[1][*index]) || known.contains(&block.arrivals[1][*index]));
        if counters.len() == before {
            return known;
        }
    }
}

/// The innermost of the loops whose copies would have much that is constant or steady, each with its turns.
pub fn to_unroll(program: &Program) -> FxHashMap<BlockId, u32> {
    let steady: FxHashSet<_> = program[Program::FRAME].steps.iter().flat_map(|step| program.outputs(step)).collect();
    let blocks: Vec<_> = program.called().into_iter().flat_map(|own| program.within(program.body(own))).collect();
    let mut size: u32 = blocks.iter().flat_map(|block| &program[*block].steps).map(|step| cost(program, step)).sum();
    let mut unrolled = FxHashMap::default();
    for block in blocks.into_iter().rev() {
        let End::Loop(body) = program[block].end else { continue };
        if program.within(body).any(|inner| unrolled.contains_key(&inner)) {
            continue;
        }
        let Some(turns) = turns(program, body) else { continue };
        let settled = invariants(program, body, |value| program.constant(value).is_some() || steady.contains(&value));
        let (mut kept, mut saved, mut indexes) = (0, 0, false);
        for step in program.steps_within(body) {
            let is_settled = program.inputs(step).iter().any(|input| settled.contains(input));
            match step {
                Step::Compute(value) if settled.contains(value) => saved += cost(program, step),
                Step::When(..) if is_settled => saved += cost(program, step),
                Step::Load { index, .. } | Step::Store { index, .. } if settled.contains(index) => indexes = true,
                _ => kept += cost(program, step),
            }
        }
        let [growth, steady_growth] = [kept, saved].map(|each| each.saturating_mul(turns));
        let pays = (indexes || saved * SAVED_SHARE >= kept) && growth <= UNROLLED && size + growth <= LARGEST_PROGRAM;
        if (turns <= 1 || growth <= TINY || pays) && steady_growth <= UNROLLED_STEADY {
            size += growth;
            unrolled.insert(body, turns);
        }
    }
    unrolled
}
