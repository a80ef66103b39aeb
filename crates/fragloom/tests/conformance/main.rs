//! Runs the recorded cases through the command.

use std::path::Path;
use std::process::Command;

use image::RgbImage;

#[test]
fn flitter() {
    check_group("flitter/");
}

#[test]
fn filters() {
    check_group("filters/");
}

#[test]
fn language() {
    check_group("language/");
}

#[test]
fn shadertoy() {
    check_group("shadertoy/");
}

#[test]
fn video() {
    check_group("video/");
}

#[test]
fn love() {
    check_group("love/");
}

#[test]
fn webgl() {
    check_group("webgl/");
}

#[test]
fn trial() {
    check_group("trial/");
}

#[test]
fn canvas() {
    check_group("drawing/");
    check_group("canvas/");
}

fn check_group(prefix: &str) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/conformance/cases");
    let table = std::fs::read_to_string(folder.join("cases.tsv")).unwrap();
    let rows: Vec<Vec<&str>> =
        table.lines().filter(|row| row.starts_with(prefix)).map(|row| row.split('\t').collect()).collect();
    assert!(!rows.is_empty());
    let outcomes =
        rows.iter().map(|row| check(&folder.join(row[0]), row[1], row[2]).map_err(|why| format!("{}: {why}", row[0])));
    let failures: Vec<_> = outcomes.filter_map(Result::err).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn check(case: &Path, bar: &str, arguments: &str) -> Result<(), String> {
    let scratch = tempfile::tempdir().unwrap();
    let output = scratch.path().join("out.png");
    let mut command = Command::new(env!("CARGO_BIN_EXE_fragloom"));
    if case.extension().unwrap() == "fl" {
        command.arg(case).args(["--quiet", "--offscreen", "--lockstep", "--fps", "4", "--define"]);
        command.arg(format!("OUTPUT={}", output.display()));
    } else {
        command.arg("render").arg(case).arg("-o").arg(&output);
    }
    let arguments = arguments.split_whitespace().map(|word| word.trim_matches('\''));
    let result = command.args(arguments).current_dir(case.parent().unwrap()).output().unwrap();
    if !result.status.success() {
        return Err(String::from_utf8_lossy(&result.stderr).into_owned());
    }
    if bar == "text" {
        let (printed, expected) = (String::from_utf8(result.stdout).unwrap(), case.with_extension("expected.txt"));
        let expected = std::fs::read_to_string(expected).unwrap();
        let missing = expected.lines().find(|line| !printed.lines().any(|other| other == *line));
        return missing.map_or(Ok(()), |line| Err(format!("did not print {line}")));
    }
    let [actual, expected] =
        [output, case.with_extension("expected.png")].map(|path| image::open(path).unwrap().to_rgb8());
    assert_eq!(actual.dimensions(), expected.dimensions(), "{}", case.display());
    if bar == "statistics" {
        let pairs = statistics(&actual).into_iter().zip(statistics(&expected));
        let worst = pairs.map(|(actual, expected)| (actual - expected).abs() / expected.max(2.0)).fold(0.0, f64::max);
        return if worst <= 0.12 { Ok(()) } else { Err(format!("statistics differ by {worst:.2}")) };
    }
    let squares = actual.iter().zip(expected.iter()).map(|(&a, &b)| f64::from(a.abs_diff(b)).powi(2));
    let psnr = 10.0 * (255.0 * 255.0 * actual.len() as f64 / squares.sum::<f64>()).log10();
    if psnr >= bar.parse().unwrap() { Ok(()) } else { Err(format!("{psnr:.1} dB, under {bar}")) }
}

/// For each channel: the mean, the deviation, and the mean step between neighbours across and down.
fn statistics(picture: &RgbImage) -> Vec<f64> {
    let (width, height) = picture.dimensions();
    let of_channel = |channel: usize| {
        let value = |x: u32, y: u32| f64::from(picture[(x % width, y % height)][channel]);
        let mean_of = |term: &dyn Fn(u32, u32) -> f64| {
            picture.enumerate_pixels().map(|(x, y, _)| term(x, y)).sum::<f64>() / f64::from(width * height)
        };
        let mean = mean_of(&value);
        let step = |dx, dy| mean_of(&|x, y| (value(x, y) - value(x + dx, y + dy)).abs());
        [mean, mean_of(&|x, y| (value(x, y) - mean).powi(2)).sqrt(), step(1, 0), step(0, 1)]
    };
    (0..3).flat_map(of_channel).collect()
}
