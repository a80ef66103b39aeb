use fragloom_base::{Files, Source};
use fragloom_glsl::ast::Version;
use fragloom_glsl::{Options, preprocess};

use crate::{parse, parse_with, tidied};

#[test]
fn macros_expand_by_the_rules_of_c() {
    for (definitions, code, expanded) in [
        ("#define A(x) (x + 1)", "A(A(2))", "2 + 1 + 1"),
        ("#define v v + 1", "v", "v + 1"),
        ("#define a b\n#define b a", "a + b", "a + b"),
        ("#define F(x) x\n#define G F", "G(3) + F", "3 + F"),
        ("#define F(a) a * G\n#define G(a) F(a)", "F(2)(9)", "2 * 9 * G"),
        ("#define P (1)", "P", "1"),
        ("#define N() 4", "N( )", "4"),
        ("#define E(a, b) a b", "E(, 5)", "5"),
        ("#define J(a, b) a ## b\n#define X 1", "J(X, 2) + J(, X) + J(X, )", "X2 + 1 + 1"),
        ("#define M -", "M-1", "-(-1)"),
        ("#define OPEN f(\n#define f(x) x", "OPEN 7)", "7"),
        ("#define L 1 + \\\r\n 2 /* a\nb */ + 3", "L", "1 + 2 + 3"),
        ("#define F(x) x", "F(1\n#ifdef F\n+ 2\n#endif\n)", "1 + 2"),
        ("#define X 1\n#undef X", "X + __LINE__ + __VERSION__", "X + 3 + 330"),
        ("/** c **/ // d \\\n e", "1e5+1.\u{a0}+ na\\\nme + 0xE+1", "1e5 + 1. + name + 0xE + 1"),
    ] {
        let unit = parse(&format!("{definitions}\nint r = {code};")).unwrap();
        assert_eq!(tidied(&unit), format!("int r = {expanded};"), "{definitions}");
    }
}

#[test]
fn conditions_are_worked_out() {
    for (condition, holds) in [
        ("TWO * 3 == 6 && defined TWO && !defined(THREE)", true),
        ("7 / TWO == 3 && -7 % TWO == -1 && (1 << 4 | 010) == 0x18", true),
        ("0 && 1 / 0", false),
        ("UNKNOWN", false),
        ("HAS_TWO ? ~0 : 0", true),
    ] {
        let macros = "#define TWO 2\n#define HAS_TWO defined(TWO)";
        let text =
            format!("{macros}\n#if 0\n#if ' \n#odd\n#endif\n#elif {condition}\nint yes;\n#else\nint no;\n#endif");
        assert_eq!(tidied(&parse(&text).unwrap()), if holds { "int yes;" } else { "int no;" }, "{condition}");
    }
}

#[test]
fn the_version_decides_the_predefined_macros() {
    let unit = parse("#version 300 es\n#extension GL_A : enable\n#pragma a b\nint r = GL_ES + __VERSION__;").unwrap();
    assert_eq!(tidied(&unit), "int r = 1 + 300;");
    assert_eq!(unit.header.version, Some(Version { number: 300, es: true }));
    assert_eq!(unit.header.extensions[0].to_string(), "#extension GL_A : enable");
    assert_eq!(unit.header.pragmas, ["a b"]);
}

#[test]
fn an_include_is_found_beside_the_file_that_names_it() {
    let files =
        Files::default().with_file("lib/b.glsl", "#pragma once\n#include \"c.glsl\"").with_file("lib/c.glsl", "int c;");
    let unit = parse_with("#include \"lib/b.glsl\"\n#include \"lib/b.glsl\"\nint a;", &files).unwrap();
    assert_eq!(tidied(&unit), "int c; int a;");
}

#[test]
fn a_file_is_read_each_time_that_it_is_included() {
    let files = Files::default()
        .with_file("step.glsl", "x *= 2;")
        .with_file("one.glsl", "#undef N\n#define N 1")
        .with_file("generic.glsl", "int shared_one; T f(T x);")
        .with_file("lib/outer.glsl", "#include \"../generic.glsl\"\nint outer;")
        .with_file("once.glsl", "#pragma once\nx++;")
        .with_file("self.glsl", "#ifndef AGAIN\n#define AGAIN\n#include \"self.glsl\"\n#else\nint again;\n#endif");
    for (text, expected) in [
        ("void f() {|<step>|<step>|}", "void f() { x *= 2; x *= 2; }"),
        ("void f() {|<once>|<once>|}", "void f() { x++; }"),
        ("<one>|#define N 2|<one>|int n = N;", "int n = 1;"),
        ("#define T int|<generic>|#define T vec2|<generic>", "int shared_one; int f(int x); vec2 f(vec2 x);"),
        ("<lib/outer>|<generic>|<lib/outer>|int outer;", "int shared_one; T f(T x); int outer; int outer;"),
        ("<self>", "int again;"),
    ] {
        let text = text.replace('|', "\n").replace('<', "#include \"").replace('>', ".glsl\"");
        assert_eq!(tidied(&parse_with(&text, &files).unwrap()), expected, "{text}");
    }
}

#[test]
fn lines_are_counted_through_the_header_and_the_earlier_parts() {
    let files = Files::default().with_file("b.glsl", "\nint b = __LINE__;");
    let first = Source::new("Common", "#define L __LINE__\nint a = L;\n");
    let second = Source::new("Image", "#include \"b.glsl\"\nint c = L;\n#line 70 // why\n\nint d = L;");
    let options = Options { header_lines: 10, ..Options::new(&files) };
    let unit = preprocess(&[first.whole(), second.whole()], &options).unwrap().parse().unwrap();
    assert_eq!(tidied(&unit), "int a = 12; int b = 2; int c = 15; int d = 71;");
}
