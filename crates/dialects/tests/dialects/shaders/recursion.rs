use fragloom_base::Result;
use fragloom_dialects::Program;

fn compile(functions: &str) -> Result<Program> {
    super::compile(&format!("{functions}\nvoid mainImage(out vec4 o, vec2 p) {{ o.xy = f(p); }}"))
}

#[test]
fn recursion_is_reported_at_its_calls() {
    let texts = [
        "vec2 f(vec2 p) {\n    return f(p.yx);\n}",
        "vec2 f(vec2);\nvec2 sample(vec2 p) { return f(p); }\nvec2 f(vec2 p) { return sample(p); }",
        "float f(float x) { return x; }\nvec2 f(vec2 p) { return f(p.x) * f(-p * .5); }",
    ];
    insta::assert_snapshot!(texts.map(|text| compile(text).unwrap_err().to_string()).join("\n\n"));
}

#[test]
fn a_call_of_another_overload_is_not_recursion() {
    for text in [
        "float f(float x) { return x; } vec2 f(vec2 p) { return vec2(f(p.x), f(1.)); }",
        "vec2 f(vec2 p, int n) { return p; } vec2 f(vec2 p) { return f(p, 1); }",
        "float f(float x) { return x; } vec2 f(vec2 p) { { float p = 1.; return vec2(f(p)); } }",
        "float q; float f(float x) { return x; } vec2 f(vec2 p) { vec2 q = vec2(f(q)); return q; }",
        "ivec2 sin(ivec2 i) { return ivec2(sin(vec2(i))); } vec2 f(vec2 p) { return vec2(sin(ivec2(p))); }",
        "vec2 f(vec2 p) { struct f { int i; }; f(1); return p; }",
        "int unused(int n) { return unused(n); } vec2 f(vec2 p) { return p; }",
    ] {
        compile(text).unwrap();
    }
}

#[test]
fn a_long_ring_of_calls_gets_a_short_report() {
    let ring: String = (1..5000).map(|n| format!("vec2 f{n}(vec2 p) {{ return f{}(p); }}\n", n - 1)).collect();
    let text = format!("vec2 f(vec2); vec2 f0(vec2 p) {{ return f(p); }}\n{ring}vec2 f(vec2 p) {{ return f4999(p); }}");
    assert_eq!(compile(&text).unwrap_err().labels.len(), 9);
}
