use fragloom_glsl::rename_globals;

use crate::{parse, tidied};

#[test]
fn renaming_follows_scopes() {
    for (before, after) in [
        ("int a; int f(int b) { int a = a + b; return a; }", "int A; int F(int b) { int a = A + b; return a; }"),
        ("int i; void f() { for (int i; ;) { i++; } i++; }", "int I; void F() { for (int i; ;) { i++; } I++; }"),
        ("struct s { int s; }; void f() { s s = s(1); s.s; }", "struct S { int s; }; void F() { S s = S(1); s.s; }"),
        ("int a = abs(1); int abs(int x); int b = abs(1);", "int A = abs(1); int ABS(int x); int B = ABS(1);"),
        (
            "uniform b { int m; }; uniform c { int m; } d; int e = m + d.m;",
            "uniform B { int M; }; uniform C { int m; } D; int E = M + D.m;",
        ),
    ] {
        let mut unit = parse(before).unwrap();
        rename_globals(&mut unit.items, |name| Some(name.to_uppercase().into()));
        assert_eq!(tidied(&unit), after);
    }
}
