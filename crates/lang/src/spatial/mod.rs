//! A scene's function of a point in space, called from outside the scene and on any thread.

mod bounds;
mod fingerprint;
mod span;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};

use fragloom_base::{Files, Moment, Result, key_of};

use crate::Vector;
use crate::budget::Budget;
use crate::eval::{GLOBALS, Machine, Runtime};
use crate::host::Absent;
use crate::value::{Closure, Element, Function};
use bounds::Bounder;
pub(crate) use fingerprint::Fingerprint;

/// It sees the frame's clock and the scene's files, but no state.
pub struct SpatialFunction {
    closure: Arc<Closure>,
    moment: Moment,
    files: Files,
    folder: PathBuf,
    /// Those that no thread is using.
    runtimes: Mutex<Vec<Runtime>>,
    is_too_long_to_bound: AtomicBool,
}

impl fmt::Debug for SpatialFunction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.closure.definition.name)
    }
}

impl SpatialFunction {
    /// There is none unless `value` is one function that the scene defines.
    pub fn new(value: &Vector, moment: &Moment, files: &Files, folder: &Path) -> Option<Self> {
        let [Element::Function(Function::Closure(closure))] = value.as_elements() else { return None };
        let (moment, files, folder) = (moment.clone(), files.clone(), folder.to_owned());
        let (runtimes, is_too_long_to_bound) = Default::default();
        Some(Self { closure: Arc::clone(closure), moment, files, folder, runtimes, is_too_long_to_bound })
    }

    /// The same on every frame until something that the function reads has changed.
    pub fn key(&self) -> u64 {
        let Fingerprint { content, globals } = Fingerprint::of(&self.closure);
        let read = GLOBALS.iter().enumerate().filter(|(index, _)| globals >> index & 1 == 1);
        read.fold(content, |key, (_, (_, global))| key_of((key, global(&self.moment).to_bits())))
    }

    /// A result that is not one number is `nan`.
    pub fn sample(&self, points: &[[f64; 3]], results: &mut [f64]) -> Result<()> {
        self.with_machine(|machine| machine.call_at_each(&self.closure, points, results)).map_err(|error| *error)
    }

    /// The least and the most that it can give within these ranges of x, y and z, if it is sure to give a number.
    pub fn bounds(&self, region: [[f64; 2]; 3]) -> Option<[f64; 2]> {
        if self.is_too_long_to_bound.load(Relaxed) {
            return None;
        }
        self.with_machine(|machine| {
            let mut bounder = Bounder::new(machine);
            let bounds = bounder.bound_call(&self.closure, region);
            if bounder.has_given_up() {
                self.is_too_long_to_bound.store(true, Relaxed);
            }
            bounds
        })
    }

    fn with_machine<T>(&self, work: impl FnOnce(&mut Machine<'_>) -> T) -> T {
        let runtimes = || self.runtimes.lock().unwrap_or_else(PoisonError::into_inner);
        let idle = runtimes().pop();
        let mut runtime = idle.unwrap_or_else(|| Runtime::new(Budget::default(), &self.files, &self.folder));
        runtime.budget.start_frame();
        runtime.caches.start_frame();
        let result = work(&mut Machine::new(&mut runtime, &mut Absent::default(), &self.moment));
        runtimes().push(runtime);
        result
    }
}
