//! Seeded mutations of valid text, for parsers that must never panic.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};

/// Runs `check` on damaged copies of `samples`. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` make a fuzzer of it.
pub fn survive(samples: &[&str], words: &[&str], check: impl Fn(&str)) {
    let mut config = Config { failure_persistence: None, ..Config::default() };
    if config.rng_seed == RngSeed::Random {
        (config.rng_seed, config.cases) = (RngSeed::Fixed(4), 400);
    }
    let edits = prop::collection::vec((0..4, any::<[Index; 3]>(), 0..12usize), 1..5);
    let outcome = TestRunner::new(config).run(&(any::<Index>(), edits), |(sample, edits)| {
        let mut text: Vec<char> = sample.get(samples).chars().collect();
        for (kind, [place, donor, offset], length) in edits {
            let start = place.index(text.len() + 1);
            let donated = donor.get(samples).chars().skip(offset.index(donor.get(samples).len()));
            let (removed, inserted): (usize, String) = match kind {
                0 => (length, String::new()),
                1 => (0, donated.take(length * 2).collect()),
                2 => (0, donor.get(words).to_string()),
                _ => (text[start..].iter().take_while(|c| c.is_alphanumeric()).count(), donor.get(words).to_string()),
            };
            text.splice(start..(start + removed).min(text.len()), inserted.chars());
        }
        let text = String::from_iter(text);
        let survived = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| check(&text))).is_ok();
        prop_assert!(survived, "{text}");
        Ok(())
    });
    outcome.unwrap();
}
