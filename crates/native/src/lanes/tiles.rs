//! The loops round a pixel's program: over tiles, over the rows of groups in a tile, and along a row.
//!
//! They are in the same form as the rest, so the builder hoists what depends on y alone out of the innermost.

use std::collections::BTreeSet;

use super::columns::Columns;
use super::masks::Masker;
use super::{Divergence, GROUP_WIDTH};
use crate::ir::{Arithmetic, BlockId, Buffer, Builder, Op, Origin, Program, Step, Value, Variable};

/// The most groups in a row of a tile.
pub const MOST_COLUMNS: u32 = 64;

/// What [`Buffer::TILING`] holds. Places and sizes are in pixels, unless they are said to be in bytes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tiling<T> {
    pub count: T,
    pub across: T,
    /// The corner of the first tile. It and the size are whole groups.
    pub origin: [T; 2],
    pub size: [T; 2],
    /// The first row to write, and the column and the row after the last.
    pub bottom: T,
    pub end: [T; 2],
    /// The bytes before row 0, and from a row to the next.
    pub row_bytes: [T; 2],
}

impl<T: Copy> Tiling<T> {
    pub fn words(&self) -> Vec<T> {
        [[self.count, self.across], self.origin, self.size, self.end, self.row_bytes]
            .concat()
            .into_iter()
            .chain([self.bottom])
            .collect()
    }

    fn of(words: [T; 11]) -> Self {
        let pair = |index: usize| [words[index], words[index + 1]];
        Self {
            count: words[0],
            across: words[1],
            origin: pair(2),
            size: pair(4),
            end: pair(6),
            row_bytes: pair(8),
            bottom: words[10],
        }
    }
}

/// The kernel of a pixel's program, for groups of this many rows.
pub fn kernel(program: &Program, divergence: &Divergence, rows: u32) -> Program {
    let (mut masker, columns) = (Masker::new(program, divergence), Columns::of(program));
    let main = program.body(program.main);
    let (x, y) = (program[main].parameters[0], program[main].parameters[1]);
    masker.to.expands = true;
    masker.to.begin_function(0);
    masker.frame_and_functions();

    let to = &mut masker.to;
    to.at(Origin::default());
    let tiling = Tiling::of(std::array::from_fn(|index| {
        let offset = to.int(4 * index as i32);
        to.fetch(Buffer::TILING, offset, 0)
    }));
    let all_tiles = to.begin_scope();
    to.begin_loop(&[]);
    let ([left, bottom], [right, top]) = next_tile(to, &tiling, all_tiles);
    let width = to.int_sub(right, left);

    let filling = Counter::begin(to, Value::FALSE);
    to.step(Step::Seek(filling.value));
    let first = to.int_add(left, filling.value);
    let (centre, _) = centres(to, first, Op::LaneX, tiling.end[0]);
    to.define(&[x], [centre]);
    columns.computed.iter().for_each(|value| to.compute(*value));
    for (entry, value) in (0..).zip(&columns.kept) {
        let value = to.value(*value);
        to.step(Step::Keep(entry, value));
    }
    filling.end(to, GROUP_WIDTH, width);

    let row = Counter::begin(to, bottom);
    let (centre, lane_row) = centres(to, row.value, Op::LaneY, tiling.end[1]);
    to.define(&[y], [centre]);
    let column = Counter::begin(to, Value::FALSE);
    to.step(Step::Seek(column.value));
    for (entry, value) in (0..).zip(&columns.kept) {
        let kept = to.op(Op::Kept(entry), &[column.value]);
        to.define(&[*value], [kept]);
    }
    if divergence.reads_masked_lanes {
        clear_arrays(to, program);
    }
    let words = masker.body(main, Value::TRUE);

    let to = &mut masker.to;
    to.at(Origin::default());
    let offset = row_offset(to, &tiling, [left, lane_row], words.len());
    to.step(Step::Put { offset, words });
    column.end(to, GROUP_WIDTH, width);
    row.end(to, rows, top);
    to.end_loop();
    to.end_scope();
    let main = to.end_function(Vec::new());
    Builder::from(masker.to).finish(main)
}

/// A masked lane stores nothing, so a derivative would see what an earlier group left there. Which group that was depends
/// on how the tiles were shared out.
fn clear_arrays(to: &mut Builder, program: &Program) {
    let steps = program.all_blocks().into_iter().flat_map(|block| &program[block].steps);
    let loaded = steps.filter_map(|step| if let Step::Load { array, .. } = step { Some(*array) } else { None });
    for array in BTreeSet::from_iter(loaded) {
        let (length, word) = (to.constant(program.arrays[array.index()]), Counter::begin(to, Value::FALSE));
        to.store(array, word.value, Value::FALSE);
        word.end(to, 1, length);
    }
}

/// The corners of the next tile. Leaves the scope if there is none.
fn next_tile(to: &mut Builder, tiling: &Tiling<Value>, scope: BlockId) -> ([Value; 2], [Value; 2]) {
    let tile = to.claim();
    let is_left = to.op(Op::IntLess, &[tile, tiling.count]);
    let is_done = to.not(is_left);
    to.jump_if(is_done, scope);
    let up = to.op(Op::IntDiv, &[tile, tiling.across]);
    let below = to.int_mul(up, tiling.across);
    let place = [to.int_sub(tile, below), up];
    let start = [0, 1].map(|axis| {
        let distance = to.int_mul(place[axis], tiling.size[axis]);
        to.int_add(tiling.origin[axis], distance)
    });
    let end = [0, 1].map(|axis| {
        let whole = to.int_add(start[axis], tiling.size[axis]);
        to.op(Op::IntMin, &[whole, tiling.end[axis]])
    });
    (start, end)
}

/// The centre and the number of each lane's pixel along one axis. Lanes past the end repeat the last two pixels, so that
/// no shader is run far outside its picture, where it might never end.
fn centres(to: &mut Builder, first: Value, lane: Op, end: Value) -> (Value, Value) {
    let lane = to.op(lane, &[]);
    let pixel = to.int_add(first, lane);
    let last = to.with_bits(Op::IntSub, end, 1);
    let (last_pair, side) = (to.with_bits(Op::And, last, !1), to.with_bits(Op::And, lane, 1));
    let limit = to.or(last_pair, side);
    let within = to.op(Op::IntMin, &[pixel, limit]);
    let corner = to.op(Op::IntToFloat, &[within]);
    (to.with_float(Op::Add, corner, 0.5), pixel)
}

/// For a row that is not to be written it is all ones, which `Put` lowers to the target's spare bytes.
fn row_offset(to: &mut Builder, tiling: &Tiling<Value>, [left, row]: [Value; 2], words: usize) -> Value {
    let (along, up) = (to.with_bits(Op::IntMul, left, 4 * words as u32), to.int_mul(row, tiling.row_bytes[1]));
    let first = to.int_add(tiling.row_bytes[0], along);
    let offset = to.int_add(first, up);
    let (is_below, is_under_top) =
        (to.op(Op::IntLess, &[row, tiling.bottom]), to.op(Op::IntLess, &[row, tiling.end[1]]));
    let is_inside = to.op(Op::AndNot, &[is_below, is_under_top]);
    to.select(is_inside, offset, Value::TRUE)
}

/// A loop that turns at least once.
struct Counter {
    scope: BlockId,
    variable: Variable,
    value: Value,
}

impl Counter {
    fn begin(to: &mut Builder, start: Value) -> Self {
        let (scope, variable) = (to.begin_scope(), to.variable(start));
        to.begin_loop(&[]);
        Self { scope, variable, value: to.get(variable) }
    }

    fn end(self, to: &mut Builder, step: u32, end: Value) {
        to.at(Origin::default());
        let next = to.with_bits(Op::IntAdd, self.value, step);
        let goes_on = to.op(Op::IntLess, &[next, end]);
        let is_done = to.not(goes_on);
        to.jump_if(is_done, self.scope);
        to.set(self.variable, next);
        to.end_loop();
        to.end_scope();
    }
}
