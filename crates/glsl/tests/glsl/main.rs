mod check;
mod constants;
mod cost;
mod errors;
mod limits;
mod loop_cap;
mod names;
mod preprocess;
mod round_trip;

use fragloom_base::{Files, Result, Source};
use fragloom_glsl::ast::Unit;
use fragloom_glsl::{Options, preprocess, print};

fn parse_with(text: &str, files: &Files) -> Result<Unit> {
    preprocess(&[Source::new("a.glsl", text).whole()], &Options::new(files))?.parse()
}

fn parse(text: &str) -> Result<Unit> {
    parse_with(text, &Files::default())
}

/// The shader as it is printed, on one line.
fn tidied(unit: &Unit) -> String {
    print(&unit.items).text.split_whitespace().collect::<Vec<_>>().join(" ")
}
