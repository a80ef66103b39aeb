use fragloom_base::Files;
use fragloom_glsl::ast::Version;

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
