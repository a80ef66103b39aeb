//! Which stages get tests for a driver's cap on loops, and where.

use fragloom_glsl::ast::Unit;
use fragloom_glsl::{generated_items, print, report_cut_loops};

/// The number of tests, or None if the code is left alone.
fn tests_in(code: &str) -> Option<usize> {
    let mut unit = Unit { items: generated_items(code), ..Unit::default() };
    report_cut_loops(&mut unit, 10_000, |_| Some(7)).then(|| print(&unit.items).text.matches("fl_test(7u)").count())
}

#[test]
fn loops_that_are_sure_to_stay_under_the_cap_are_left_alone() {
    let nested = |outer| {
        format!("void f() {{ for (int i = 0; i < 99; i++); }} void main() {{ for (int i = 0; i < {outer}; i++) f(); }}")
    };
    assert_eq!(tests_in(&nested(90)), None);
    assert_eq!(tests_in(&nested(100)), Some(2));
    assert_eq!(tests_in("void unused() { while (true); } void main() {}"), None);
}

#[test]
fn no_test_stands_where_a_loop_would_repeat_it() {
    let code =
        "void f() { while (true) discard; } void g() { f(); } void main() { while (true) { g(); while (true); } }";
    assert_eq!(tests_in(code), Some(2));
}
