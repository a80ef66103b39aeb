//! Scenes that are too large, and large ones that are not.

use std::fmt::Write;

use super::{Run, failure};
use crate::budget::Budget;

fn assert_refused(text: &str, limit: &str) {
    let error = failure(text, &[], Budget::new(2_000_000, 256 << 20));
    assert!(error.message.contains(limit) && error.location().is_some(), "{text:.80} gave {}", error.message);
}

fn doubled(first: &str, step: &str) -> String {
    format!("let x={first}\n{}!a x=x", format!("let x={step}\n").repeat(60))
}

#[test]
fn deep_nesting_is_refused() {
    for piece in ["(", "-(", "x[", "f(", "1+", "- ", "$", "not ", "!a << ", "func() ", "1 if x else ", "1 for x in "] {
        let closing = piece.chars().filter_map(|c| [('(', ')'), ('[', ']')].into_iter().find(|pair| pair.0 == c));
        let closing: String = closing.map(|pair| pair.1).collect();
        let text = format!("{}1{}", piece.repeat(100_000), closing.repeat(100_000));
        assert_refused(&text, "the limit of 500 levels");
    }
    assert_refused(&(0..600).map(|depth| " ".repeat(depth) + "!a\n").collect::<String>(), "the limit of 500 levels");
    assert_refused(&"(".repeat(100_000), "never closed");
    assert_refused(&format!("!{}", "é".repeat(200)), "the limit of 256 bytes");
}

#[test]
fn long_vectors_are_refused() {
    for text in ["..1e12", "..inf", "sum(1, 1e15)", "noise(1, ..1e3, ..1e3, ..1e3)", "0..1|1e-300"] {
        assert_refused(text, "the limit of 16777216 elements");
    }
}

#[test]
fn endless_work_is_refused() {
    assert_refused("func f(x)\n    f(x)\nf(1)", "the recursion of `f` is deeper than the limit of 10000 calls");
    assert_refused("func f(x)\n    f(x)+1\nf(beat)", "the limit of 10000 calls");
    for text in [
        "func f(n)\n    f(n-1)+f(n-1) if n else 1\nf(100)",
        "for x in ..1e5, y in ..1e5\n    null if x+y+beat",
        "octnoise(1, 1e15, 0.5, 0)",
        "count(..1e5, ..1e5)",
        "(0[..1e4];1) in 0[..1e6]",
        &doubled("1", "x;x"),
    ] {
        assert_refused(text, "evaluation steps");
    }
}

#[test]
fn values_that_share_their_parts_are_limited_by_their_whole_size() {
    assert_refused(&doubled("!a", "(!a << x;x)"), "the limit of 10000000 nodes");
    assert_refused(&doubled("!a", "(!a p=x q=x)"), "the limit of 10000000 nodes");
    assert_refused(&format!("'{}'[..1e5]", "a".repeat(1000)), "the limit of 64 MiB");
    let error = failure("for i in ..1e4\n    !a v=(..1e3)+i", &[], Budget::new(usize::MAX, 8 << 20));
    assert_eq!(error.message, "the scene's values take more memory than the limit of 8 MiB");
}

#[test]
fn memory_that_is_let_go_is_not_counted() {
    let scene = "!a v=sum(sum((..1e3)*i+beat) for i in ..1e3)";
    assert_eq!(Run::load(scene, &[], Budget::new(usize::MAX, 1 << 20)).unwrap().tree(0.0), "!a v=2.4950025e+11");
}

#[test]
fn a_loop_with_no_room_for_its_cells_runs_without_them() {
    let mut run = Run::load("!a v=sum(i*2+beat for i in ..2e4)", &[], Budget::new(usize::MAX, 1 << 20)).unwrap();
    assert_eq!([run.tree(0.0), run.tree(1.0)], ["!a v=399980000", "!a v=400000000"]);
}

#[test]
fn files_are_nested_only_so_deep() {
    let files: Vec<_> = (0..100).map(|index| (index.to_string(), format!("%include '{}'", index + 1))).collect();
    let files: Vec<_> = files.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();
    assert!(failure("%include '0'", &files, Budget::default()).message.contains("the limit of 64 files"));
}

#[test]
fn deep_recursion_builds_deep_values_that_compare_print_and_drop() {
    for value in ["!a << f(n-1)", "!a v=f(n-1)"] {
        let mut run = Run::new(&format!("func f(n)\n    if n\n        {value}\nf(5000+beat)\nf(5000)"));
        let nodes = run.nodes(0.0).unwrap();
        assert!(nodes[0] == nodes[1]);
        assert_eq!(nodes[0].to_string().matches('!').count(), 5000);
    }
    let closures = "func f(n)\n    ((func() g()+1) where g=f(n-1)) if n else (func() 0)\n!a v=f(5000)()";
    assert_eq!(Run::new(closures).tree(0.0), "!a v=5000");
    assert_refused(&format!("let x=!a\n{}x", "let x=(!a << x)\n".repeat(10_001)), "the limit of 10000 levels");
}

#[test]
fn long_flat_scenes_are_not_limited() {
    let mut text = String::from("let x0=beat\nfunc f0()\n    beat\n");
    for index in 1..3000 {
        write!(text, "let stable x{index}=x{0}+beat\nfunc f{index}()\n    f{0}\n", index - 1).unwrap();
    }
    assert_eq!(Run::new(&format!("{text}!a x=x2999 y=beat{}", "+1".repeat(400))).tree(1.0), "!a x=3000 y=401");
}
