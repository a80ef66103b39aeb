//! A builder that makes one program from another.

use std::ops::{Deref, DerefMut};

use super::{Arithmetic, Builder, Program, Value, Variable};

/// It knows which new value stands for each old one.
pub struct Copier<'a> {
    from: &'a Program,
    builder: Builder,
    copies: Vec<Option<Value>>,
}

impl<'a> Copier<'a> {
    pub fn new(from: &'a Program) -> Self {
        let mut builder = Builder::default();
        builder.program.constants.clone_from(&from.constants);
        builder.program.arrays.clone_from(&from.arrays);
        let mut copies = vec![None; from.nodes.len()];
        copies[Value::UNUSED.index()] = Some(Value::UNUSED);
        Self { from, builder, copies }
    }

    /// None if it has not been copied yet.
    pub fn copy_of(&mut self, old: Value) -> Option<Value> {
        let copy = &mut self.copies[old.index()];
        *copy = copy.or_else(|| self.from.constant(old).map(|bits| self.builder.constant(bits)));
        *copy
    }

    pub fn value(&mut self, old: Value) -> Value {
        self.copy_of(old).expect("a value is made before it is used")
    }

    pub fn values(&mut self, old: &[Value]) -> Vec<Value> {
        old.iter().map(|old| self.value(*old)).collect()
    }

    pub fn is_known_steady(&self, old: Value) -> bool {
        self.from.constant(old).is_some() || self.copies[old.index()].is_some_and(|copy| self.is_steady(copy))
    }

    pub fn define(&mut self, old: &[Value], new: impl IntoIterator<Item = Value>) {
        old.iter().zip(new).for_each(|(old, new)| self.copies[old.index()] = Some(new));
    }

    pub fn define_from(&mut self, old: &[Value], variables: &[Variable]) {
        old.iter().zip(variables).for_each(|(old, own)| self.copies[old.index()] = Some(self.builder.get(*own)));
    }

    pub fn set_all(&mut self, variables: &[Variable], values: Vec<Value>) {
        variables.iter().zip(values).for_each(|(variable, value)| self.set(*variable, value));
    }

    /// Applies an old value's operation to the copies of its operands.
    pub fn compute(&mut self, old: Value) {
        let (node, mut operands) = (&self.from[old], [Value::FALSE; 3]);
        operands.iter_mut().zip(node.operands()).for_each(|(new, old)| *new = self.value(*old));
        self.at(node.origin);
        self.copies[old.index()] = Some(self.builder.folded(node.op, operands));
    }
}

impl Deref for Copier<'_> {
    type Target = Builder;

    fn deref(&self) -> &Builder {
        &self.builder
    }
}

impl DerefMut for Copier<'_> {
    fn deref_mut(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

impl From<Copier<'_>> for Builder {
    fn from(copier: Copier<'_>) -> Self {
        copier.builder
    }
}
