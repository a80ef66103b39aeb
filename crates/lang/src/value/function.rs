//! Functions as values.

use std::sync::{Arc, OnceLock};

use fragloom_base::deeper;

use super::Vector;
use crate::builtins::Builtin;
use crate::eval::Definition;
use crate::spatial::Fingerprint;

#[derive(Clone)]
pub(crate) enum Function {
    Builtin(&'static Builtin),
    Closure(Arc<Closure>),
}

pub(crate) struct Closure {
    pub definition: Arc<Definition>,
    pub defaults: Vec<Vector>,
    pub captures: Vec<Vector>,
    pub fingerprint: OnceLock<Fingerprint>,
}

impl Function {
    pub fn name(&self) -> &str {
        match self {
            Self::Builtin(builtin) => builtin.name,
            Self::Closure(closure) => &closure.definition.name,
        }
    }
}

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Builtin(a), Self::Builtin(b)) => a.name == b.name,
            (Self::Closure(a), Self::Closure(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }
}

/// Closures can hold each other in a chain of any length.
impl Drop for Closure {
    fn drop(&mut self) {
        deeper(|| {
            self.defaults.clear();
            self.captures.clear();
        });
    }
}
