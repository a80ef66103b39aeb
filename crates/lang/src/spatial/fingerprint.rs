//! What a function's results depend on, besides its arguments.

use fragloom_base::{deeper, key_of};

use crate::eval::{Code, Op};
use crate::value::{Closure, Element, Function, Vector};

#[derive(Clone, Copy)]
pub(crate) struct Fingerprint {
    /// Stands for its code, and for the values that it holds.
    pub content: u64,
    /// A bit for each global that it can read.
    pub globals: u16,
}

impl Fingerprint {
    pub fn of(closure: &Closure) -> Self {
        *closure.fingerprint.get_or_init(|| {
            let mut own = Self { content: closure.definition.serial, globals: 0 };
            own.add_code(&closure.definition.body);
            closure.defaults.iter().chain(&closure.captures).for_each(|value| own.add_value(value));
            own
        })
    }

    fn add_value(&mut self, value: &Vector) {
        self.content = key_of((self.content, value, value.stream()));
        self.add_functions(value);
    }

    fn add_functions(&mut self, value: &Vector) {
        for element in value.as_elements() {
            if let Element::Function(Function::Closure(closure)) = element {
                let inner = deeper(|| Self::of(closure));
                *self = Self { content: key_of((self.content, inner.content)), globals: self.globals | inner.globals };
            }
        }
    }

    fn add_code(&mut self, code: &Code) {
        match &code.op {
            Op::Global(index) => self.globals |= 1 << index,
            Op::Constant(value) => self.add_functions(value),
            op => deeper(|| op.parts().into_iter().for_each(|part| self.add_code(part))),
        }
    }
}
