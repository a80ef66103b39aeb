//! Takes a pixel's program through every stage to machine code, and runs that over a target.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, LazyLock};

use fragloom_base::Result;
use fragloom_plan::Rect;
use glam::UVec2;
use rustc_hash::FxHashMap;

use crate::executable::{self, Access, Executable};
use crate::ir::{Buffer, Origin, Program};
use crate::lanes::{self, Divergence, GROUP_WIDTH, MOST_COLUMNS, Tiling};
use crate::machine::{self, Code, Place};
use crate::optimise;
use crate::stopper::Stopper;
use crate::x86::{self, InstructionSet};

/// With this many tiles each, threads end at nearly the same time.
const TILES_FOR_EACH_THREAD: u32 = 24;
const LARGEST_TILE: UVec2 = UVec2::new(MOST_COLUMNS * GROUP_WIDTH, 64);

/// The best that the processor has, or that `FRAGLOOM_SIMD` names.
static INSTRUCTION_SET: LazyLock<InstructionSet> = LazyLock::new(|| {
    let wanted = std::env::var("FRAGLOOM_SIMD").unwrap_or_default();
    let supported = InstructionSet::ALL.into_iter().filter(|set| set.is_supported());
    supported.max_by_key(|set| set.name() == wanted).unwrap_or(InstructionSet::Avx2)
});

/// None of these changes what a kernel draws, but that `rows` decides what a derivative sees of pixels that went another way.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub is_profiled: bool,
    pub instruction_set: InstructionSet,
    /// The rows in a group of pixels: 2, 4, 8 or 16. By default they are chosen for the program.
    pub rows: Option<u32>,
    /// Whether to inline only the functions that are called once.
    pub keeps_calls: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { is_profiled: false, instruction_set: *INSTRUCTION_SET, rows: None, keeps_calls: false }
    }
}

/// What a program is after each stage of the compiler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Lowered,
    Optimised,
    Lanes,
    Registers,
    Assembly,
}

impl Form {
    pub const ALL: [Self; 5] = [Self::Lowered, Self::Optimised, Self::Lanes, Self::Registers, Self::Assembly];

    pub fn name(self) -> &'static str {
        ["lowered", "optimised", "lanes", "registers", "assembly"][self as usize]
    }
}

pub struct Job<'a> {
    /// Each has [`Buffer::REACH`] bytes from its last item on.
    pub buffers: &'a [&'a [u8]],
    /// Each pixel is the one, two or four words that `main` returns. It ends in [`Self::SPARE`] bytes that hold nothing.
    pub target: &'a mut [u8],
    /// The byte offset of pixel (0, 0).
    pub bottom_row: u32,
    /// The bytes from a row to the one above it. A row has room for a multiple of 8 pixels.
    pub stride: i32,
    /// Its columns are widened to multiples of 8. No other row is written.
    pub region: Rect,
}

impl Job<'_> {
    pub const SPARE: usize = executable::SPARE;
}

pub struct Kernel {
    executable: Arc<Executable>,
    constants: Vec<u32>,
    rows: u32,
}

impl Kernel {
    pub fn is_supported() -> bool {
        INSTRUCTION_SET.is_supported()
    }

    pub fn new(program: &Program, options: Options) -> Result<Self> {
        let (kernel, rows) = with_lanes(&optimised(program, options), options);
        let executable =
            Executable::new(&with_registers(&kernel, rows, options), options.instruction_set, options.is_profiled)?;
        let mut constants = kernel.constants;
        constants.resize(constants.len().max(Buffer::REACH / 4), 0);
        Ok(Self { executable: Arc::new(executable), constants, rows })
    }

    pub fn listing(program: &Program, form: Form) -> Result<String> {
        let options = Options::default();
        let lanes = || with_lanes(&optimised(program, options), options);
        let registers = |(kernel, rows)| with_registers(&kernel, rows, options);
        Ok(match form {
            Form::Lowered => program.to_string(),
            Form::Optimised => optimised(program, options).to_string(),
            Form::Lanes => lanes().0.to_string(),
            Form::Registers => registers(lanes()).to_string(),
            Form::Assembly => {
                x86::disassemble(&x86::assemble(&registers(lanes()), options.instruction_set, false).bytes)
            }
        })
    }

    /// Gives the estimated cycles of each origin, if the kernel is profiled, or the origin of the loop that was stopped.
    pub fn run(&self, job: Job<'_>, stopper: &Stopper) -> std::result::Result<Vec<(Origin, f64)>, Origin> {
        let (shared, threads) = (&*stopper.0, rayon::current_num_threads() as u32);
        let tiling = self.tiling(&job, threads);
        let words = [tiling.words(), vec![0; Buffer::REACH / 4]].concat();
        let own: [&[u8]; 2] = [bytemuck::cast_slice(&self.constants), bytemuck::cast_slice(&words)];
        shared.earlier_tiles.fetch_add(shared.next_tile.swap(0, Relaxed).into(), Relaxed);
        let buffers = [&own, job.buffers].concat();
        let access =
            Access { buffers, target: job.target, next_tile: &shared.next_tile, stop_request: &shared.request };
        let ended = if tiling.count == 0 {
            Vec::new()
        } else {
            self.executable.run(access, threads.min(tiling.count) as usize - 1)
        };

        if let Some(stopped) = ended.iter().filter_map(|ended| ended.stopped).max() {
            stopper.reset();
            return Err(stopped.origin);
        }
        let mut totals = FxHashMap::<Origin, f64>::default();
        ended
            .iter()
            .flat_map(|ended| &ended.cycles)
            .for_each(|(origin, cycles)| *totals.entry(*origin).or_default() += cycles);
        Ok(totals.into_iter().collect())
    }

    /// Tiles lie on a grid of whole groups, so each pixel has the same neighbours however the work is shared out.
    fn tiling(&self, job: &Job<'_>, threads: u32) -> Tiling<u32> {
        let group = UVec2::new(GROUP_WIDTH, self.rows);
        let (origin, end) = (job.region.origin / group * group, job.region.origin + job.region.size);
        let counts = |size: UVec2| (end - origin + size - 1) / size;
        let mut size = LARGEST_TILE;
        while threads > 1 && counts(size).element_product() < threads * TILES_FOR_EACH_THREAD && size != group {
            if size.x > size.y * 16 || size.y == group.y { size.x /= 2 } else { size.y /= 2 }
        }
        let count = if job.region.size.min_element() == 0 { 0 } else { counts(size).element_product() };
        let (bottom, row_bytes) = (job.region.origin.y, [job.bottom_row, job.stride.cast_unsigned()]);
        Tiling {
            count,
            across: counts(size).x,
            origin: origin.into(),
            size: size.into(),
            bottom,
            end: end.into(),
            row_bytes,
        }
    }
}

fn optimised(program: &Program, options: Options) -> Program {
    if options.keeps_calls { optimise::optimise_with(program, 0) } else { optimise::optimise(program) }
}

/// With the rows in each group.
fn with_lanes(program: &Program, options: Options) -> (Program, u32) {
    let program = optimise::expand(program);
    let divergence = Divergence::of(&program);
    // What a derivative sees of masked lanes depends on the group, which must then be the same on every processor.
    let rows_each = if divergence.reads_masked_lanes { 1 } else { options.instruction_set.machine().rows };
    let chosen = lanes::copies(&program, &divergence) * rows_each;
    let rows = options.rows.unwrap_or(chosen);
    (lanes::kernel(&program, &divergence, rows), rows)
}

fn with_registers(kernel: &Program, rows: u32, options: Options) -> Code<Place> {
    let machine = options.instruction_set.machine();
    machine::allocate(&machine::select(kernel, &machine, rows / machine.rows), &machine)
}
