//! Blocks, loops and the names that they bind.

use super::sink::{Composer, Sink};
use super::{Block, Cell, Code, Machine, Op, Scoped, Step};
use crate::budget::{Fallible, Locate, check_length};
use crate::value::{Element, Vector};

impl Machine<'_> {
    /// Adds the value of `code` to `sink`.
    #[inline(always)]
    pub(super) fn emit<S: Sink>(&mut self, code: &Code, cells: &mut [Cell], sink: &mut S) -> Fallible<()> {
        if matches!(code.op, Op::Compose(_) | Op::Block(_) | Op::If(..) | Op::For(_) | Op::Stable(_) | Op::Deep(_)) {
            return self.emit_parts(code, cells, sink);
        }
        self.emit_whole(code, cells, sink)
    }

    fn emit_whole<S: Sink>(&mut self, code: &Code, cells: &mut [Cell], sink: &mut S) -> Fallible<()> {
        let value = self.value(code, cells)?;
        if !value.is_inline() {
            check_length(sink.len() + value.len()).and_then(|()| self.budget().admit(&value)).at(&code.at)?;
        }
        sink.push(value);
        Ok(())
    }

    fn emit_parts<S: Sink>(&mut self, code: &Code, cells: &mut [Cell], sink: &mut S) -> Fallible<()> {
        match &code.op {
            Op::Compose(parts) => parts.iter().try_for_each(|part| self.emit(part, cells, sink)),
            Op::Block(block) => {
                let slots = self.slots.len();
                self.steps(block, cells, sink)?;
                self.emit(&block.last, cells, sink)?;
                self.slots.truncate(slots);
                Ok(())
            }
            Op::If(branches, otherwise) => {
                let branch = self.choose(branches, otherwise, cells)?;
                self.emit(branch, cells, sink)
            }
            Op::For(scoped) => self.repeat(scoped, cells, sink).at(&code.at),
            Op::Stable(stable) => self.stable(stable, cells, |machine, cells| machine.emit(&stable.body, cells, sink)),
            Op::Deep(inner) => self.deep(code, |machine| machine.emit(inner, cells, sink)),
            _ => self.emit_whole(code, cells, sink),
        }
    }

    #[inline(never)]
    pub(super) fn compose(&mut self, code: &Code, cells: &mut [Cell]) -> Fallible {
        let (mut composer, mark) = (Composer::default(), self.budget().mark());
        self.emit_parts(code, cells, &mut composer)?;
        let vector = composer.finish();
        self.budget().admit(&vector).at(&code.at)?;
        self.budget().settle(mark, &vector);
        Ok(vector)
    }

    /// The value of a block whose steps only bind names.
    #[inline(never)]
    pub(super) fn block_value(&mut self, block: &Block, cells: &mut [Cell]) -> Fallible {
        let slots = self.slots.len();
        self.steps(block, cells, &mut Vec::new())?;
        let value = self.value(&block.last, cells);
        self.slots.truncate(slots);
        value
    }

    #[inline]
    fn steps<S: Sink>(&mut self, block: &Block, cells: &mut [Cell], sink: &mut S) -> Fallible<()> {
        for step in &block.steps {
            match step {
                Step::Emit(code) => self.emit(code, cells, sink)?,
                Step::Bind(names, code) => {
                    let value = self.value(code, cells)?;
                    self.bind(*names, value);
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn bind(&mut self, names: usize, value: Vector) {
        if names == 1 {
            self.slots.push(value);
        } else {
            self.slots.extend((0..names).map(|index| value.unpack(index)));
        }
    }

    #[inline(never)]
    fn repeat<S: Sink>(&mut self, scoped: &Scoped, cells: &mut [Cell], sink: &mut S) -> Fallible<()> {
        let source = self.value(&scoped.source, cells)?;
        let (length, first_slot) = (source.len(), self.slots.len());
        let runs = length.div_ceil(scoped.names);
        self.budget().work(runs.saturating_mul(scoped.cost))?;
        let (rows, width) = match scoped.table {
            Some(table) => (self.table(&mut cells[table.cell], runs.saturating_mul(table.width))?, table.width),
            None => (cells, 0),
        };
        self.slots.resize(first_slot + scoped.names, Vector::NULL);
        for run in 0..runs {
            for (slot, index) in self.slots[first_slot..].iter_mut().zip(run * scoped.names..) {
                *slot = if index < length { source.element(index).into() } else { Vector::NULL };
            }
            let before = sink.len();
            self.emit(&scoped.body, &mut rows[run * width..], sink)?;
            check_length(sink.len())?;
            self.budget().allocate((sink.len() - before) * size_of::<Element>() / 2)?;
        }
        self.slots.truncate(first_slot);
        Ok(())
    }

    /// The cells of the table in `cell`, which is made on first use.
    fn table<'c>(&mut self, cell: &'c mut Cell, size: usize) -> Fallible<&'c mut [Cell]> {
        if !matches!(cell, Cell::Table(_)) {
            let mark = self.budget().mark();
            self.budget().allocate(size.saturating_mul(size_of::<Cell>()))?;
            self.budget().keep(mark);
            *cell = Cell::Table(Cell::row(size));
        }
        let Cell::Table(cells) = cell else { unreachable!("it has just been made a table") };
        Ok(cells)
    }

    /// Runs `body` with cells that are emptied whenever the value changes. The first cell holds that value.
    #[inline(never)]
    pub(super) fn stable<T>(
        &mut self,
        stable: &Scoped,
        cells: &mut [Cell],
        body: impl FnOnce(&mut Self, &mut [Cell]) -> Fallible<T>,
    ) -> Fallible<T> {
        let value = self.value(&stable.source, cells)?;
        let table = stable.table.expect("a stable let has a table");
        self.budget().visit(value.weight()).at(&stable.source.at)?;
        let row = self.table(&mut cells[table.cell], table.width).at(&stable.source.at)?;
        // The same function can give another result on another frame.
        if value.has_function() || !matches!(&row[0], Cell::Value(previous) if *previous == value) {
            row.fill_with(Cell::default);
            row[0] = Cell::Value(value.clone());
        }
        let slots = self.slots.len();
        self.bind(stable.names, value);
        let result = body(self, row);
        self.slots.truncate(slots);
        result
    }
}
