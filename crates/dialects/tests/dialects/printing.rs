//! A check that the tests of damaged shaders share.

use fragloom_base::{Files, Source};
use fragloom_dialects::Program;
use fragloom_glsl::{CheckOptions, Options, Stage, check, preprocess};

/// The printed stages, and the program as a part of a merged shader, must be sound GLSL again.
pub fn check_printing(program: &Program) {
    let embedded = program.linked.embed("s0_").map(|embedded| (Stage::Fragment, embedded.code));
    let parsed = |text: &str| {
        let tokens = preprocess(&[Source::new("printed", text).whole()], &Options::new(&Files::default()));
        tokens.and_then(|tokens| tokens.parse()).unwrap()
    };
    for (stage, printed) in program.linked.stages().into_iter().chain(embedded) {
        assert_eq!(check(&mut parsed(&printed.text).items, &CheckOptions::new(stage)).errors, []);
    }
    let showing = program.linked.showing(&|name| name.name.len() == 1).into_iter().flat_map(|linked| linked.stages());
    showing.for_each(|(_, printed)| drop(parsed(&printed.text)));
}
