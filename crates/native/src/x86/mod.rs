//! The x86-64 instruction sets: AVX2 with FMA and F16C, and AVX-512. Nothing outside this module knows either.
//!
//! Both give the same bits, as neither's estimates are used. Every address that depends on a shader's values is clamped
//! here, just before it is used, so that safety does not rest on any earlier stage.

mod assembler;
mod codes;
mod flow;
mod memory;
mod operations;
mod stopping;
mod windows;

use std::fmt::Write;

use iced_x86::{Decoder, DecoderOptions};

use crate::ir::Origin;
use crate::machine::{Action, Code, Machine, Place};
use assembler::Assembler;
pub use stopping::Stopped;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InstructionSet {
    Avx2,
    Avx512,
}

impl InstructionSet {
    /// The best is last.
    pub const ALL: [Self; 2] = [Self::Avx2, Self::Avx512];

    pub fn name(self) -> &'static str {
        ["avx2", "avx512"][self as usize]
    }

    #[cfg(target_arch = "x86_64")]
    pub fn is_supported(self) -> bool {
        use std::arch::is_x86_feature_detected as has;
        let has_512 = has!("avx512f") && has!("avx512bw") && has!("avx512dq") && has!("avx512vl");
        has!("avx2") && has!("fma") && has!("f16c") && (self == Self::Avx2 || has_512)
    }

    #[cfg(not(target_arch = "x86_64"))]
    pub fn is_supported(self) -> bool {
        false
    }

    /// The last register is left for the assembler's own use.
    pub(crate) fn machine(self) -> Machine {
        let rows = self as u32 + 1;
        Machine { registers: 16 * rows as usize - 1, rows, needs: operations::needs }
    }
}

/// What a kernel's code finds at its first argument. Each field is an address or a count of bytes.
#[derive(Clone, Copy)]
pub enum Field {
    Target,
    /// The highest offset at which a row of a group may be written.
    TargetLimit,
    /// A `u32` that counts the tiles that have been claimed.
    NextTile,
    /// A `u32` that is 0 until the run is to stop.
    StopRequest,
    /// Each buffer has an address and a highest offset, from here on: the constants, the tiling, and then the rest.
    Buffers,
}

/// The widest register, which aligns everything that the code addresses.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Line(pub [u32; 16]);

/// `extern "sysv64" fn(fields: *const u64, memory: *mut Line, pool: *const Line) -> u64`, whose result is for
/// [`Stopped::from_result`].
pub struct Assembled {
    pub bytes: Vec<u8>,
    pub pool: Vec<Line>,
    /// How many lines of memory each thread needs. It starts with a `u64` counter for each of `costs`.
    pub memory: usize,
    /// How many of the job's buffers it reads.
    pub buffers: usize,
    /// If it is profiled: for each stretch of code with no branch in it, what its instructions cost.
    pub costs: Vec<Vec<(Origin, f64)>>,
}

pub fn assemble(code: &Code<Place>, set: InstructionSet, is_profiled: bool) -> Assembled {
    let ends_stretch =
        |action| matches!(action, Action::Label(_) | Action::Loop(_) | Action::Function(_) | Action::Branch { .. });
    let stretches =
        code.instructions.iter().filter(|instruction| is_profiled && ends_stretch(instruction.action)).count();
    let (mut assembler, mut costs) = (Assembler::new(code, set, stretches), Vec::<Vec<_>>::new());
    assembler.enter(&code.instructions[0]);
    for instruction in &code.instructions {
        let before = assembler.count();
        assembler.instruction(instruction);
        if let Some(stretch) = costs.last_mut() {
            stretch.push((instruction.origin, operations::cycles(instruction.action, assembler.count() - before)));
        }
        if is_profiled && ends_stretch(instruction.action) {
            assembler.count_run(costs.len());
            costs.push(Vec::new());
        }
    }
    assembler.leave_when_stopped();
    assembler.finish(costs)
}

/// Machine code as text.
pub fn disassemble(bytes: &[u8]) -> String {
    let mut text = String::new();
    for instruction in Decoder::new(64, bytes, DecoderOptions::NONE) {
        writeln!(text, "{:6x}  {instruction}", instruction.ip()).expect("a string takes any text");
    }
    text
}
