//! Each stage gives what the one before it gives, for random programs. `FUZZ_SEEDS=FIRST..END` tries others.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fragloom_native::ir::Program;

use fragloom_native::{InstructionSet, Options, interpret, optimise};
use glam::UVec2;

use crate::support::{STEPS, draw, lower};
use crate::{random_glsl, random_program};

/// Two groups across, and more than one of the shorter groups up.
const SIZE: UVec2 = UVec2::new(16, 6);

/// The words of each pixel, bottom row first.
type Picture = Vec<Vec<u32>>;

fn interpreted(program: &Program, buffers: &[&[u8]]) -> Picture {
    let mut picture = vec![Vec::new(); SIZE.element_product() as usize];
    for corner in (0..SIZE.y).step_by(2).flat_map(|y| (0..SIZE.x).step_by(2).map(move |x| UVec2::new(x, y))) {
        let square = interpret::square(program, buffers, corner, STEPS).unwrap();
        for (words, step) in square.into_iter().zip([0, 1, SIZE.x, SIZE.x + 1]) {
            picture[(corner.y * SIZE.x + corner.x + step) as usize] = words;
        }
    }
    picture
}

fn compare(what: impl std::fmt::Debug, got: &Picture, wanted: &Picture) -> Result<(), String> {
    let Some(at) = got.iter().zip(wanted).position(|(got, wanted)| got != wanted) else { return Ok(()) };
    Err(format!("{what:?} gives {:x?} for {:x?} at pixel {at}", got[at], wanted[at]))
}

/// With `is_exact`, the optimiser must keep the results too.
fn check(program: &Program, buffers: &[&[u8]], is_exact: bool) -> Result<(), String> {
    let first = is_exact.then(|| interpreted(program, buffers));
    for keeps_calls in [false, true] {
        let optimised = if keeps_calls { optimise::optimise_with(program, 0) } else { optimise::optimise(program) };
        let wanted = interpreted(&optimise::expand(&optimised), buffers);
        first.iter().try_for_each(|first| compare(("the optimiser", keeps_calls), &wanted, first))?;
        for instruction_set in InstructionSet::ALL.into_iter().filter(|set| set.is_supported()) {
            for rows in [2, 4, 8] {
                let options =
                    Options { instruction_set, rows: Some(rows), keeps_calls, is_profiled: rows == 4 && keeps_calls };
                let words = draw(program, buffers, SIZE, options);
                compare(options, &words.chunks(wanted[0].len()).map(<[_]>::to_vec).collect(), &wanted)?;
            }
        }
    }
    Ok(())
}

/// `case` gives a program with its text and its buffers. Of those that fail, the shortest is shown.
fn fuzz(count: u64, is_exact: bool, case: impl Fn(u64) -> (Program, String, Vec<Vec<u8>>)) {
    let failure = |seed| {
        let (program, text, buffers) = case(seed);
        let run = || check(&program, &Vec::from_iter(buffers.iter().map(Vec::as_slice)), is_exact);
        let fault = catch_unwind(AssertUnwindSafe(run)).unwrap_or(Err("it panics".to_owned())).err()?;
        Some((seed, fault, text))
    };
    let failures = Vec::from_iter(random_glsl::seeds(count).filter_map(failure));
    if let Some((seed, fault, text)) = failures.iter().min_by_key(|(.., text)| text.len()) {
        panic!("{text}\n{} programs fail. With seed {seed}, {fault}", failures.len());
    }
}

fn of_builder(seed: u64, is_wild: bool) -> (Program, String, Vec<Vec<u8>>) {
    let program = random_program::program(seed, is_wild);
    let text = program.to_string();
    (program, text, random_program::buffers().into())
}

#[test]
fn every_stage_keeps_the_results_of_a_program() {
    fuzz(20, true, |seed| of_builder(seed, false));
}

#[test]
fn machine_code_keeps_every_bit_of_awkward_operands() {
    fuzz(20, false, |seed| of_builder(seed, true));
}

#[test]
fn every_stage_keeps_the_results_of_a_shader() {
    fuzz(8, true, |seed| {
        let text = random_glsl::shader(seed, seed % 2 == 1);
        let lowered = lower(&text).unwrap();
        (lowered.program, text, vec![lowered.uniforms.bytes(&[])])
    });
}
