//! Runs machine code. This is the crate's only `unsafe`.
//!
//! It rests on what `x86` promises: the code reads a buffer only up to [`Buffer::REACH`] bytes past the limit that it is
//! given, writes the target only up to [`SPARE`] bytes past its limit, and otherwise stays within its memory and its pool.
#![allow(unsafe_code)]

use std::sync::atomic::AtomicU32;
use std::sync::{Arc, mpsc};

use fragloom_base::{Diagnostic, Result};
use memmap2::{Mmap, MmapMut};

use crate::crew;
use crate::ir::{Buffer, Origin};
use crate::machine::{Code, Place};
use crate::x86::{self, Assembled, InstructionSet, Line, Stopped};

/// The most bytes in a row of a group.
pub const SPARE: usize = 128;

pub struct Executable {
    /// It was never writable and executable at once.
    code: Mmap,
    assembled: Assembled,
}

/// What a run may touch.
pub struct Access<'a> {
    /// The constants, the tiling, and then the job's own.
    pub buffers: Vec<&'a [u8]>,
    pub target: &'a mut [u8],
    pub next_tile: &'a AtomicU32,
    pub stop_request: &'a AtomicU32,
}

/// How one thread's run has ended.
pub struct Ended {
    pub stopped: Option<Stopped>,
    /// The cycles of each instruction, if the code is profiled.
    pub cycles: Vec<(Origin, f64)>,
}

impl Executable {
    pub fn new(code: &Code<Place>, set: InstructionSet, is_profiled: bool) -> Result<Self> {
        if !set.is_supported() {
            return Err(Diagnostic::error(format!("this processor does not have {}", set.name().to_uppercase())));
        }
        let mut assembled = x86::assemble(code, set, is_profiled);
        let bytes = std::mem::take(&mut assembled.bytes);
        // Further than that, a displacement or a jump would not fit in its 32 bits.
        if (assembled.memory * size_of::<Line>()).max(bytes.len()) >= 1 << 30 {
            return Err(Diagnostic::error(
                "this shader needs over 1 GiB for its code, or for the arrays of one thread",
            ));
        }
        let code = MmapMut::map_anon(bytes.len()).and_then(|mut pages| {
            pages.copy_from_slice(&bytes);
            pages.make_exec()
        });
        let refused = |error| Diagnostic::error(format!("the system refused memory for machine code: {error}"));
        Ok(Self { code: code.map_err(refused)?, assembled })
    }

    /// Runs it on this thread and on up to `helpers` others, and gives their results.
    pub fn run(self: &Arc<Self>, access: Access<'_>, helpers: usize) -> Vec<Ended> {
        assert!(access.buffers.len() >= 2 + self.assembled.buffers, "every buffer that the code reads is given");
        let limit = |bytes: &[u8], reach| {
            bytes.len().checked_sub(reach).expect("it has its spare bytes").min(u32::MAX as usize)
        };
        let target_limit = limit(access.target, SPARE);
        let [next_tile, stop_request] =
            [access.next_tile, access.stop_request].map(|word| word.as_ptr().expose_provenance());
        // In the order of `x86::Field`.
        let mut fields = vec![access.target.as_mut_ptr().expose_provenance(), target_limit, next_tile, stop_request];
        fields.extend(
            access.buffers.iter().flat_map(|bytes| [bytes.as_ptr().expose_provenance(), limit(bytes, Buffer::REACH)]),
        );

        let (executable, (sender, ended)) = (Arc::clone(self), mpsc::channel());
        let work = move || {
            let mut memory = vec![Line([0; 16]); executable.assembled.memory];
            // SAFETY: the addresses in `fields` are of what `access` borrows, and no thread is here once `share` is over.
            // Threads write different tiles of the target, but for its spare bytes, which nothing reads.
            let stopped = Stopped::from_result(unsafe { executable.call(&fields, &mut memory) });
            sender.send(Ended { stopped, cycles: executable.cycles(&memory) }).expect("the caller waits for it");
        };
        crew::share(helpers, Arc::new(work));
        ended.try_iter().collect()
    }

    fn cycles(&self, memory: &[Line]) -> Vec<(Origin, f64)> {
        let counters = memory.iter().flat_map(|line| line.0.chunks(2));
        let runs = counters.map(|pair| f64::from(pair[0]) + f64::from(pair[1]) * 2f64.powi(32));
        let stretches = self.assembled.costs.iter().zip(runs);
        stretches.flat_map(|(costs, runs)| costs.iter().map(move |(origin, cycles)| (*origin, cycles * runs))).collect()
    }

    #[cfg(target_arch = "x86_64")]
    unsafe fn call(&self, fields: &[usize], memory: &mut [Line]) -> u64 {
        type Entry = unsafe extern "sysv64" fn(*const usize, *mut Line, *const Line) -> u64;
        // SAFETY: the code starts with a function of that type, and `new` has checked that this processor can run it.
        unsafe {
            let entry = std::mem::transmute::<*const u8, Entry>(self.code.as_ptr());
            entry(fields.as_ptr(), memory.as_mut_ptr(), self.assembled.pool.as_ptr())
        }
    }

    #[cfg(not(target_arch = "x86_64"))]
    unsafe fn call(&self, _: &[usize], _: &mut [Line]) -> u64 {
        unreachable!("no instruction set is supported, so the {} bytes of code were never made", self.code.len())
    }
}
