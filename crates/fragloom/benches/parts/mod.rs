//! A benchmark that has several parts, of which the command line can choose some.

use std::process::ExitCode;

/// Its name, and a function that says whether its target is met.
type Part = (&'static str, fn() -> bool);

pub fn run(parts: &[Part]) -> ExitCode {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let parts = parts.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|wanted| wanted == name));
    let missed = parts.filter(|(_, meets_target)| !meets_target()).inspect(|(name, _)| println!("{name}: MISSED"));
    if missed.count() == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
