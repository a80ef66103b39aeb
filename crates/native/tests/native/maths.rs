//! The precision of each formula, and the values at which it is exact.

use fragloom_native::ir::Op;
use fragloom_native::maths::Maths::{self, *};

fn of(maths: Maths, operands: &[f32]) -> f32 {
    f32::from_bits(Op::Maths(maths).evaluate(&Vec::from_iter(operands.iter().map(|x| x.to_bits()))).unwrap())
}

fn across(from: f32, to: f32) -> impl Iterator<Item = f32> {
    (0..=20_000u16).map(move |step| from + (to - from) * (f32::from(step) / 2e4))
}

#[track_caller]
fn is_within(bound: f64, points: impl Iterator<Item = f32>, error: impl Fn(f32, f64) -> f64) {
    for x in points {
        let error = error(x, x.into()).abs();
        assert!(error <= bound, "it is {error:e} out at {x}");
    }
}

#[test]
fn errors_are_as_small_as_a_gpus() {
    let at = |maths, x| f64::from(of(maths, &[x]));
    is_within(1.1e-6, across(-7.0, 7.0), |x, exact| at(Sin, x) - exact.sin());
    is_within(5e-7, across(-7.0, 7.0), |x, exact| at(Cos, x) - exact.cos());
    is_within(5e-8, across(1e3, 1e6), |x, exact| (at(Sin, x) - exact.sin()) / exact);
    is_within(1e-5, across(0.001, 1.5), |x, exact| at(Tan, x) / exact.tan() - 1.0);
    is_within(1.2e-6, across(-1.0, 1.0), |x, exact| at(Acos, x) - exact.acos());
    is_within(3e-7, across(-126.0, 127.0), |x, exact| at(Exp2, x) / exact.exp2() - 1.0);
    is_within(5e-7, across(0.25, 4.0), |x, exact| at(Log2, x) - exact.log2());
    is_within(2e-7, across(3.0, 126.0).map(f32::exp2), |x, exact| at(Log2, x) / exact.log2() - 1.0);
    is_within(3e-6, across(0.01, 9.0), |x, exact| f64::from(of(Pow, &[x, 2.4])) / exact.powf(2.4) - 1.0);
    is_within(2.4e-6, across(-3.1, 3.1), |x, exact| f64::from(of(Atan2, &[3.0 * x.sin(), 3.0 * x.cos()])) - exact);
}

#[test]
fn the_formulas_are_short() {
    assert_eq!([Sin, Cos, Exp2, Log2, Pow, FloatToUint].map(Maths::cost), [12, 12, 12, 17, 30, 7]);
}

#[test]
fn special_values_are_exact() {
    const INFINITY: f32 = f32::INFINITY;
    assert_eq!([of(Sin, &[0.0]), of(Cos, &[0.0]), of(Acos, &[1.0]), of(Atan2, &[0.0, 2.0])], [0.0, 1.0, 0.0, 0.0]);
    for power in -126..=126 {
        assert_eq!([of(Exp2, &[power as f32]), of(Log2, &[2f32.powi(power)])], [2f32.powi(power), power as f32]);
    }
    assert_eq!([-INFINITY, -200.0, 200.0, INFINITY].map(|x| of(Exp2, &[x])), [0.0, 0.0, INFINITY, INFINITY]);
    assert_eq!([0.0, -0.0, INFINITY].map(|x| of(Log2, &[x])), [-INFINITY, -INFINITY, INFINITY]);
    let powers = [[1.0, 77.7], [0.0, 0.001], [-0.0, 2.2], [0.0, -1.5], [7.7, 0.0], [4.0, 1.5]];
    assert_eq!(powers.map(|operands| of(Pow, &operands)), [1.0, 0.0, 0.0, INFINITY, 1.0, 8.0]);
    assert!([Sin, Cos, Tan, Acos, Exp2, Log2].iter().all(|&maths| of(maths, &[f32::NAN]).is_nan()));
    let nans = [of(Log2, &[-1.0]), of(Sin, &[INFINITY]), of(Atan2, &[f32::NAN, 1.0]), of(Atan2, &[1.0, f32::NAN])];
    assert!(nans.iter().all(|x| x.is_nan()));
}

#[test]
fn waves_stay_between_minus_one_and_one() {
    let peak = std::f32::consts::FRAC_PI_2.to_bits();
    let near_peak = (peak - 30_000..peak + 30_000).map(f32::from_bits);
    for x in near_peak.chain(across(0.0, 127.0).map(f32::exp2)).chain(across(-1e8, 1e8)) {
        assert!(of(Sin, &[x]).abs() <= 1.0 && of(Cos, &[x]).abs() <= 1.0, "{x}");
    }
    assert_eq!(of(Sin, &[f32::from_bits(peak)]), 1.0);
}

#[test]
fn the_usual_hash_is_even_for_huge_arguments() {
    for start in [1.0f32, 1e3, 1e6, 1e8, 1e10] {
        let mut counts = [0; 16];
        for x in across(start, 2.0 * start + 1e3) {
            counts[((of(Sin, &[x]) * 43758.547).rem_euclid(1.0) * 16.0) as usize % 16] += 1;
        }
        assert!(counts.iter().all(|count| (1050..1450).contains(count)), "{start}: {counts:?}");
    }
}

#[test]
fn integers_are_exact() {
    let words = [1, 2, 3, 7, 255, 65_537, 0x0100_0001, 0x7fff_ffff, 1 << 31, 0x8000_0081, u32::MAX - 1, u32::MAX];
    for (x, y) in words.into_iter().chain([0]).flat_map(|x| words.map(|y| (x, y))) {
        let got = [UintDiv, UintRem, IntRem, UintLess].map(|maths| Op::Maths(maths).evaluate(&[x, y]).unwrap());
        let remainder = x.cast_signed().wrapping_rem(y.cast_signed()).cast_unsigned();
        assert_eq!(got, [x / y, x % y, remainder, u32::from(x < y).wrapping_neg()], "{x}, {y}");
        assert_eq!(Op::Maths(UintToFloat).evaluate(&[x]), Some((x as f32).to_bits()));
        assert_eq!(Op::Maths(FloatToUint).evaluate(&[(x as f32).to_bits()]), Some(x as f32 as u32));
        assert_eq!(Op::Maths(FloatToSigned).evaluate(&[(x as f32).to_bits()]), Some((x as f32 as i32).cast_unsigned()));
    }
}
