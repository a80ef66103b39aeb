//! What each stage of the compiler makes of small shaders.

use fragloom_native::{Form, Kernel};

use crate::support::lower;

const INPUTS: &str = "uniform float time; uniform int count;\n#define p gl_FragCoord.xy\n";

fn listing(code: &str, form: Form) -> String {
    Kernel::listing(&lower(&format!("{INPUTS}{code}")).unwrap().program, form).unwrap()
}

/// The text of the frame's block, and of all that follows it.
fn optimised(code: &str) -> (String, String) {
    let text = listing(code, Form::Optimised);
    let (frame, rest) = text.split_once("\n}\n").unwrap();
    (frame.to_owned(), rest.to_owned())
}

/// How many loops lie round each line of the kernel that has a word.
fn loops_round(code: &str, word: &str) -> Vec<usize> {
    let (mut open, mut depths) = (Vec::new(), Vec::new());
    for line in listing(code, Form::Lanes).lines().map(str::trim) {
        depths.extend(line.split(' ').any(|own| own == word).then(|| open.iter().filter(|is_loop| **is_loop).count()));
        match line {
            "}" => drop(open.pop()),
            _ if line.ends_with('{') => open.push(line.starts_with("loop")),
            _ => {}
        }
    }
    depths
}

#[test]
fn a_function_is_inlined_and_its_small_branch_becomes_a_select() {
    let code =
        "float f(float x, float k) { if (x < 2.) return x * k; return x; } void main() { o = vec4(f(p.x, 3.)); }";
    let expected = "main(v0, v1) {\n  v2 = less v0, 2.0\n  v3 = mul v0, 3.0\n  v4 = select v2, v3, v0\n  return v4, v4, v4, v4\n}\n";
    assert_eq!(optimised(code).1, expected);
}

#[test]
fn what_is_the_same_for_every_pixel_is_done_once_a_frame() {
    let (frame, main) = optimised(
        "void main() { float a = time; for (int i = 0; i < count; i++) a = sqrt(a + 1.); o = vec4(p * sin(a), 0, 1); }",
    );
    assert!(
        frame.contains("loop") && frame.contains("sin") && !main.contains("loop") && !main.contains("sin"),
        "{main}"
    );
}

#[test]
fn a_loop_that_may_not_end_stays_under_its_guard() {
    let guarded = |test: &str| {
        optimised(&format!(
            "void main() {{ float a = time; if (p.x < 0.) for (int i = 0; {test}; i++) a = sqrt(a * 3.); o = vec4(a); }}"
        ))
    };
    assert!(guarded("a < 9.").1.contains("loop"));
    assert!(!guarded("i < 900").1.contains("loop"));
}

#[test]
fn a_short_loop_is_unrolled_and_its_array_becomes_values() {
    let (_, main) = optimised(
        "void main() { float a[3]; for (int i = 0; i < 3; i++) a[i] = p.x * float(i + 2); o = vec4(a[0], a[1], a[2], 1); }",
    );
    assert!(!main.contains("loop") && !main.contains("array") && main.matches("mul").count() == 3, "{main}");
}

#[test]
fn work_that_only_a_zero_moves_is_done_before_its_loop() {
    let code = "void main() { float amount = AMOUNT, at = 0.; o = vec4(0);
        for (int i = 0; i < count; i++) { amount *= .9; at -= p.y * amount; o += sqrt(p.x * p.y + at); } }";
    assert_eq!(["0.", "1."].map(|amount| loops_round(&code.replace("AMOUNT", amount), "sqrt")), [[3], [4]]);
}

#[test]
fn a_large_function_stays_a_call_without_the_work_that_nothing_uses() {
    let (work, calls) = ("x = sin(x) * k;".repeat(80), "o.x += large(p.x + o.x, time).x;".repeat(20));
    let (_, rest) = optimised(&format!(
        "vec2 large(float x, float k) {{ k = cos(k); {work} return vec2(x, sqrt(x)); }} void main() {{ o = vec4(0); {calls} }}"
    ));
    assert_eq!(["call", "sin", "cos", "sqrt"].map(|word| rest.matches(&format!("= {word} ")).count()), [20, 80, 0, 0]);
}

#[test]
fn work_is_done_for_each_column_and_each_row_where_that_is_enough() {
    // The loops are over tiles, then over columns to fill the tables or over rows, and then over columns.
    assert_eq!(loops_round("void main() { o = vec4(sqrt(p.x) + sqrt(p.y)); }", "sqrt"), [2, 2]);
    assert_eq!(loops_round("void main() { o = vec4(sqrt(p.x + p.y)); }", "sqrt"), [3]);
}

#[test]
fn only_a_costly_branch_that_lanes_can_disagree_on_is_tested_for_lanes() {
    let tests = |condition: &str, work: &str| {
        loops_round(&format!("void main() {{ o = vec4(p.x * p.y); if ({condition}) o = {work}; }}"), "no_lane").len()
    };
    assert_eq!(
        [tests("o.x > 5.", "sin(sin(o))"), tests("o.x > 5.", "o * 2."), tests("time > 5.", "sin(sin(o))")],
        [1, 0, 0]
    );
}

#[test]
fn a_chain_of_operations_stays_in_registers() {
    let stores = |length: usize| {
        let code =
            format!("void main() {{ float x = p.x * p.y; {} o = vec4(x); }}", "x = sqrt(x) + 1.;".repeat(length));
        listing(&code, Form::Registers).lines().filter(|line| line.starts_with("  [slot")).count()
    };
    assert_eq!(stores(20), stores(40));
}

#[test]
fn no_instruction_is_an_estimate_that_processors_disagree_on() {
    let text =
        listing("void main() { o = vec4(normalize(p), 1. / (p.x + p.y), inversesqrt(p.x * p.y)); }", Form::Assembly);
    assert!(
        text.contains("vsqrtps") && text.contains("vdivps") && !text.contains("vrcp") && !text.contains("vrsqrt"),
        "{text}"
    );
}
