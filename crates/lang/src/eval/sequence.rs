//! Blocks, loops and the names that they bind.

use std::slice::from_ref;

use super::sink::{Composer, Sink};
use super::{Block, Cell, Code, Machine, Op, Scoped, Step};
use crate::budget::{Fallible, Locate, check_length};
use crate::value::{Element, LANES, Lanes, Vector};

impl Machine<'_> {
    /// Adds the value of `code` to `sink`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn emit<S: Sink>(&mut self, code: &Code, cells: &mut [Cell], sink: &mut S) -> Fallible<()> {
        let spare = &mut self.runtime.spare;
        match &code.op {
            Op::Constant(value) if value.is_inline() => sink.push(value, spare),
            Op::Slot(slot) if self.slots[self.base.wrapping_add(*slot)].is_inline() => {
                sink.push(&self.slots[self.base.wrapping_add(*slot)], spare);
            }
            Op::Memo(cell, _) => match &cells[*cell] {
                Cell::Value(value) if value.is_inline() => sink.push(value, spare),
                _ => self.emit_whole(code, cells, sink)?,
            },
            Op::Lookup(key, cursor) => match self.state_at_hand(key, cursor, cells).and_then(Vector::lanes) {
                Some(&lanes) => sink.push(&lanes.into(), &mut self.runtime.spare),
                None => self.emit_whole(code, cells, sink)?,
            },
            Op::Node(kind, decoration) => match sink.reuse() {
                Some(node) => self.rewrite(node, kind, decoration, cells).at(&code.at)?,
                None => self.emit_whole(code, cells, sink)?,
            },
            Op::Decorate(base, decoration) if sink.nodes().is_some() => {
                self.emit_decorated(base, decoration, code, cells, sink)?
            }
            Op::Compose(parts) => self.emit_all(parts, cells, sink)?,
            Op::Block(block) => self.emit_block(block, cells, sink)?,
            Op::For(scoped) => self.repeat(scoped, cells, sink).at(&code.at)?,
            Op::If(branches, otherwise) => self.emit_branch(branches, otherwise, cells, sink)?,
            Op::Stable(stable) => {
                self.stable(stable, cells, |machine, cells| machine.emit_all(from_ref(&stable.body), cells, sink))?
            }
            Op::Deep(inner) => self.deep(code, |machine| machine.emit_all(from_ref(&**inner), cells, sink))?,
            _ => self.emit_whole(code, cells, sink)?,
        }
        Ok(())
    }

    #[inline(never)]
    fn emit_whole<S: Sink>(&mut self, code: &Code, cells: &mut [Cell], sink: &mut S) -> Fallible<()> {
        let mut value = Vector::NULL;
        self.write(code, cells, &mut value)?;
        if !value.is_inline() {
            check_length(sink.len() + value.len()).and_then(|()| self.budget().count(&value)).at(&code.at)?;
        }
        sink.push(&value, &mut self.runtime.spare);
        Ok(())
    }

    #[inline(never)]
    fn emit_all<S: Sink>(&mut self, parts: &[Code], cells: &mut [Cell], sink: &mut S) -> Fallible<()> {
        for part in parts {
            self.emit(part, cells, sink)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn emit_block<S: Sink>(&mut self, block: &Block, cells: &mut [Cell], sink: &mut S) -> Fallible<()> {
        let slots = self.slots.len();
        for step in &block.steps {
            match step {
                Step::Emit(code) => self.emit(code, cells, sink)?,
                Step::Bind(names, code) => self.bind_step(*names, code, cells)?,
            }
        }
        self.emit(&block.last, cells, sink)?;
        self.slots.truncate(slots);
        Ok(())
    }

    #[inline(never)]
    fn emit_branch<S: Sink>(
        &mut self,
        branches: &[[Code; 2]],
        otherwise: &Code,
        cells: &mut [Cell],
        sink: &mut S,
    ) -> Fallible<()> {
        let branch = self.choose(branches, otherwise, cells)?;
        self.emit(branch, cells, sink)
    }

    /// The value of `a;b;c`, which is most often a few numbers.
    #[inline(never)]
    pub(super) fn join(&mut self, parts: &[Code], code: &Code, cells: &mut [Cell], out: &mut Vector) -> Fallible<()> {
        if parts.len() > LANES {
            return self.compose(code, cells, out);
        }
        let (mut numbers, mut length) = ([0.0; 2 * LANES], 0);
        for part in parts {
            numbers[length] = self.operand(part, cells);
            length += match numbers[length].is_nan() {
                false => 1,
                true => match self.at_hand(part, cells).and_then(Vector::lanes) {
                    Some(lanes) => lanes.copy_to(&mut numbers[length..]),
                    None => return self.compose(code, cells, out),
                },
            };
            if length > LANES {
                return self.compose(code, cells, out);
            }
        }
        out.set_lanes(Lanes::from_fn(length, |index| numbers[index]));
        Ok(())
    }

    #[inline(never)]
    pub(super) fn compose(&mut self, code: &Code, cells: &mut [Cell], out: &mut Vector) -> Fallible<()> {
        let (mut composer, mark) = (Composer::new(&mut self.runtime.spare), self.budget().mark());
        self.emit(code, cells, &mut composer)?;
        composer.finish(out, &mut self.runtime.spare);
        self.budget().admit(out).at(&code.at)?;
        self.budget().settle(mark, out);
        Ok(())
    }

    /// The value of a block whose steps only bind names.
    #[inline(never)]
    pub(super) fn block_value(&mut self, block: &Block, cells: &mut [Cell], out: &mut Vector) -> Fallible<()> {
        let slots = self.slots.len();
        for step in &block.steps {
            if let Step::Bind(names, code) = step {
                self.bind_step(*names, code, cells)?;
            }
        }
        self.write(&block.last, cells, out)?;
        self.slots.truncate(slots);
        Ok(())
    }

    #[inline(always)]
    fn bind_step(&mut self, names: usize, code: &Code, cells: &mut [Cell]) -> Fallible<()> {
        if let (1, Some(&lanes)) = (names, self.at_hand(code, cells).and_then(Vector::lanes)) {
            self.slots.push(lanes.into());
            return Ok(());
        }
        match self.operand(code, cells) {
            number if names == 1 && !number.is_nan() => self.new_slot().set_number(number),
            _ => self.bind_value(names, code, cells)?,
        }
        Ok(())
    }

    #[inline(never)]
    fn bind_value(&mut self, names: usize, code: &Code, cells: &mut [Cell]) -> Fallible<()> {
        let mut value = Vector::NULL;
        self.write(code, cells, &mut value)?;
        self.bind(names, &mut value);
        Ok(())
    }

    #[inline(always)]
    fn bind(&mut self, names: usize, value: &mut Vector) {
        if names == 1 {
            self.new_slot().take_from(value);
        } else {
            (0..names).for_each(|index| self.new_slot().take_from(&mut value.unpack(index)));
        }
    }

    #[inline(always)]
    fn new_slot(&mut self) -> &mut Vector {
        let slot = self.slots.len();
        self.slots.push(Vector::NULL);
        &mut self.slots[slot]
    }

    #[inline(never)]
    fn repeat<S: Sink>(&mut self, scoped: &Scoped, cells: &mut [Cell], sink: &mut S) -> Fallible<()> {
        let mut computed = Vector::NULL;
        let source = match &scoped.source.op {
            Op::Constant(source) => source,
            _ => self.write(&scoped.source, cells, &mut computed).map(|()| &computed)?,
        };
        let (numbers, first_slot) = (source.as_numbers(), self.slots.len());
        let runs = if scoped.names == 1 { source.len() } else { source.len().div_ceil(scoped.names) };
        self.budget().work(runs.saturating_mul(scoped.cost))?;
        if !scoped.hoisted.is_empty() {
            self.budget().visit(scoped.hoisted.len())?;
            self.hoisted.resize(self.hoisted.len().max(scoped.hoisted.end), None);
            self.hoisted[scoped.hoisted.clone()].fill(None);
        }
        let mut passing;
        let (rows, stride, forgets) = match scoped.table {
            None => (cells, 0, false),
            Some(table) => {
                passing = Box::default();
                let size = runs.saturating_mul(table.width);
                let (rows, is_kept) = self.table(&mut cells[table.cell], size, &mut passing, table.width);
                (rows, if is_kept { table.width } else { 0 }, !is_kept)
            }
        };
        (0..scoped.names).for_each(|_| self.slots.push(Vector::NULL));
        let parts = if let Op::Compose(parts) = &scoped.body.op { parts } else { from_ref(&scoped.body) };
        let gathered =
            sink.numbers().filter(|_| stride > 0).map_or(Ok(0), |numbers| self.gather(parts, rows, stride, numbers))?;
        for run in gathered..runs {
            match numbers.get(run) {
                Some(&number) if scoped.names == 1 => self.slots[first_slot].set_number(number),
                _ => fill(&mut self.slots[first_slot..], source, run * scoped.names),
            }
            if forgets {
                rows.fill_with(Cell::default);
            }
            let before = sink.len();
            let row = &mut rows[run * stride..];
            for part in parts {
                self.emit(part, row, sink)?;
            }
            check_length(sink.len())?;
            self.budget().allocate((sink.len() - before) * size_of::<Element>() / 2)?;
        }
        self.slots.truncate(first_slot);
        Ok(())
    }

    /// Makes the runs of a loop such as `$(:dots;i) for i in ..n`, which only strings together state and what its cells
    /// keep. It stops at the first run that needs more, and gives how many it has made.
    #[inline(never)]
    fn gather(&mut self, parts: &[Code], rows: &[Cell], width: usize, numbers: &mut Vec<f64>) -> Fallible<usize> {
        let (state, before, mut runs) = (self.host.state(), numbers.len(), 0);
        'rows: for row in rows.chunks_exact(width) {
            let kept = |code: &Code| match code.op {
                Op::Memo(cell, _) => row[cell].value().filter(|value| value.lanes().is_some()),
                _ => None,
            };
            let start = numbers.len();
            for part in parts {
                let value = match &part.op {
                    Op::Lookup(key, cursor) => {
                        kept(key).map(|key| cursor.get(state, key).unwrap_or(const { &Vector::NULL }))
                    }
                    Op::Constant(value) => Some(value),
                    _ => kept(part),
                };
                let Some(lanes) = value.and_then(Vector::lanes) else {
                    numbers.truncate(start);
                    break 'rows;
                };
                lanes.append_to(numbers);
            }
            check_length(numbers.len())?;
            runs += 1;
        }
        self.budget().allocate(size_of_val(&numbers[before..])).map(|()| runs)
    }

    /// The cells of the table in `cell`, which is made on first use, and whether they are kept. If there is no room
    /// for `size` of them, they are one row, in `passing`.
    fn table<'c>(
        &mut self,
        cell: &'c mut Cell,
        size: usize,
        passing: &'c mut Box<[Cell]>,
        width: usize,
    ) -> (&'c mut [Cell], bool) {
        let bytes = size.saturating_mul(size_of::<Cell>());
        if matches!(cell, Cell::Empty) && self.budget().can_keep(bytes) {
            self.budget().hold(bytes);
            *cell = Cell::Table(Cell::row(size));
        }
        if let Cell::Table(cells) = cell {
            return (cells, true);
        }
        *passing = Cell::row(width);
        (passing, false)
    }

    /// Runs `body` with cells that are emptied whenever the value changes. The first cell holds that value.
    #[inline(never)]
    pub(super) fn stable<T>(
        &mut self,
        stable: &Scoped,
        cells: &mut [Cell],
        body: impl FnOnce(&mut Self, &mut [Cell]) -> Fallible<T>,
    ) -> Fallible<T> {
        let mut value = self.value(&stable.source, cells)?;
        let table = stable.table.expect("a stable let has a table");
        self.budget().visit(value.weight()).at(&stable.source.at)?;
        let mut passing = Box::default();
        let (row, _) = self.table(&mut cells[table.cell], table.width, &mut passing, table.width);
        // The same function can give another result on another frame.
        if value.has_function() || !matches!(&row[0], Cell::Value(previous) if *previous == value) {
            self.budget().overcounts |= !matches!(row[0], Cell::Empty);
            row.fill_with(Cell::default);
            row[0] = Cell::Value(value.clone());
        }
        let slots = self.slots.len();
        self.bind(stable.names, &mut value);
        let result = body(self, row);
        self.slots.truncate(slots);
        result
    }
}

/// Gives a loop's names the elements from `first` on, and null past the end.
#[inline(never)]
fn fill(slots: &mut [Vector], source: &Vector, first: usize) {
    for (slot, index) in slots.iter_mut().zip(first..) {
        match source.as_numbers().get(index) {
            Some(&number) => slot.set_number(number),
            None => *slot = source.as_elements().get(index).cloned().map(Vector::from).unwrap_or_default(),
        }
    }
}
