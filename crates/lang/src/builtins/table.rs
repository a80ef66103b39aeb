//! Every built-in function.

use std::cmp::Ordering::{Greater, Less};
use std::f64::consts::{PI, TAU};

use super::Body::{Full, Length, Pairs, Plain};
use super::maths::{clamp, ease, fract, mix};
use super::{Builtin, across, colour, each, files, geometry, keyframes, maths, noise, outside, text, vectors};
use crate::compile::Phase::{FirstUse, Frame};
use crate::number::{cos_turns, floor, sin_turns};
use crate::value::Distribution;

pub(super) static FUNCTIONS: &[Builtin] = &[
    // Vectors
    Builtin::new("accumulate", "xs w?", Plain(vectors::accumulate)),
    Builtin::new("count", "xs ys", Full(vectors::count)),
    Builtin::new("len", "xs", Length),
    Builtin::new("max", "xs ...", Plain(|arguments| vectors::extreme(arguments, Greater)))
        .of_numbers(|_, numbers| vectors::extreme_number(numbers, Greater))
        .spreading(),
    Builtin::new("maxindex", "xs ...", Plain(|arguments| vectors::extreme_index(arguments, Greater))),
    Builtin::new("mean", "xs w?", Full(vectors::mean)),
    Builtin::new("min", "xs ...", Plain(|arguments| vectors::extreme(arguments, Less)))
        .of_numbers(|_, numbers| vectors::extreme_number(numbers, Less))
        .spreading(),
    Builtin::new("minindex", "xs ...", Plain(|arguments| vectors::extreme_index(arguments, Less))),
    Builtin::new("product", "xs w?", Full(|machine, arguments| vectors::fold(machine, arguments, 1.0, |a, b| a * b))),
    Builtin::new("shuffle", "source xs", Full(vectors::shuffle)),
    Builtin::new("sort", "xs", Full(vectors::sort)),
    Builtin::new("sum", "xs w?", Full(vectors::sum)),
    Builtin::new("zip", "xs? ...", Full(vectors::zip)),
    // Maths
    Builtin::new("abs", "x", each!(f64::abs)),
    Builtin::new("acos", "x", each!(|x| x.acos() / TAU)),
    Builtin::new("angle", "x y?", Plain(|arguments| maths::pairs(arguments, |x, y| y.atan2(x) / TAU))),
    Builtin::new("asin", "x", each!(|x| x.asin() / TAU)),
    Builtin::new("ceil", "x", each!(f64::ceil)),
    Builtin::new("clamp", "x y z", Plain(|arguments| across(arguments, clamp)))
        .of_numbers(|_, x| Some(clamp(x[0], x[1], x[2]))),
    Builtin::new("cos", "x", each!(cos_turns)),
    Builtin::new("cross", "x y", Plain(geometry::cross)),
    Builtin::new("dot", "x y", Plain(maths::dot)),
    Builtin::new("exp", "x", each!(f64::exp)),
    Builtin::new("floor", "x", each!(floor)),
    Builtin::new("fract", "x", each!(fract)),
    Builtin::new("hypot", "x? ...", Full(maths::hypot))
        .of_numbers(|_, numbers| (!numbers.is_empty()).then(|| maths::magnitude(numbers.iter().copied())))
        .spreading(),
    Builtin::new("length", "x y?", Plain(|arguments| maths::pairs(arguments, |x, y| (x * x + y * y).sqrt()))),
    Builtin::new("log", "x", each!(f64::ln)),
    Builtin::new("log10", "x", each!(f64::log10)),
    Builtin::new("log2", "x", each!(f64::log2)),
    Builtin::new("map", "x y z", Plain(|arguments| across(arguments, mix)))
        .of_numbers(|_, x| Some(mix(x[0], x[1], x[2]))),
    Builtin::new("normalize", "x", Plain(maths::normalize)),
    Builtin::new("polar", "th", Pairs(|th| [cos_turns(th), sin_turns(th)])),
    Builtin::new("round", "x places?", Plain(maths::round)),
    Builtin::new("sin", "x", each!(sin_turns)),
    Builtin::new("sqrt", "x", each!(f64::sqrt)),
    Builtin::new("tan", "x", each!(|x| (x * TAU).tan())),
    // Rotations and matrices
    Builtin::new("inverse", "M", Plain(geometry::inverse)),
    Builtin::new("point_towards", "direction up", Plain(geometry::point_towards)),
    Builtin::new("qbetween", "u v", Plain(geometry::qbetween)),
    Builtin::new("qmul", "p q", Plain(geometry::qmul)),
    Builtin::new("quaternion", "axis turns", Plain(geometry::quaternion)),
    Builtin::new("slerp", "t p q", Plain(geometry::slerp)),
    // Waves and easings
    Builtin::new("bounce", "x", each!(|x| (PI * fract(x)).sin())),
    Builtin::new("impulse", "x c?", Plain(maths::impulse)),
    Builtin::new("sawtooth", "x", each!(fract)),
    Builtin::new("sharkfin", "x", each!(maths::sharkfin)),
    Builtin::new("sine", "x", each!(|x| (1.0 - cos_turns(x)) / 2.0)),
    Builtin::new("square", "x", each!(|x| if fract(x) < 0.5 { 0.0 } else { 1.0 })),
    Builtin::new("triangle", "x", each!(|x| 1.0 - (fract(x) * 2.0 - 1.0).abs())),
    Builtin::new("cubic", "x", each!(|x| ease(x, |x| x * x * x))),
    Builtin::new("linear", "x", each!(|x| x.clamp(0.0, 1.0))),
    Builtin::new("quad", "x", each!(|x| ease(x, |x| x * x))),
    Builtin::new("snap", "x", each!(|x| ease(x, f64::sqrt))),
    Builtin::new("keyframes", "x times values easing?", Full(keyframes::keyframes)),
    // Randomness
    Builtin::new("beta", "seed?", Plain(|seed| vectors::stream(seed, Distribution::Beta))),
    Builtin::new("normal", "seed?", Plain(|seed| vectors::stream(seed, Distribution::Normal))),
    Builtin::new("uniform", "seed?", Plain(|seed| vectors::stream(seed, Distribution::Uniform))),
    Builtin::new("noise", "seed x? y? z? w?", Full(noise::noise)).of_numbers(noise::at_point),
    Builtin::new("octnoise", "seed n k x? y? z? w?", Full(noise::octnoise)),
    // Colours
    Builtin::new("colortemp", "t normalize?", Full(colour::colortemp)),
    Builtin::new("hsl", "color", Plain(colour::hsl)),
    Builtin::new("hsv", "color", Plain(colour::hsv)),
    Builtin::new("oklab", "color", Plain(colour::oklab)),
    Builtin::new("oklch", "color", Plain(colour::oklch)),
    // Text
    Builtin::new("chr", "o", Full(text::chr)),
    Builtin::new("concat", "v", Full(text::concat)),
    Builtin::new("ord", "c", Full(text::ord)),
    Builtin::new("split", "text separator?", Full(text::split)),
    // Files
    Builtin::new("csv", "filename row", Full(files::csv)).known_at(FirstUse),
    Builtin::new("glob", "pattern", Full(files::glob)).known_at(FirstUse),
    Builtin::new("read", "filename", Full(files::read)).known_at(FirstUse),
    Builtin::new("read_bytes", "filename", Full(files::read_bytes)).known_at(FirstUse),
    Builtin::new("srt", "filename time", Full(files::srt)).known_at(FirstUse),
    // The host
    Builtin::new("debug", "value", Full(outside::debug)).known_at(Frame),
    Builtin::new("measure_text", "text family? size? weight? width? slant?", Full(outside::measure_text))
        .known_at(FirstUse),
    Builtin::new("sample", "id coordinates default?", Full(outside::sample)).known_at(Frame),
];
