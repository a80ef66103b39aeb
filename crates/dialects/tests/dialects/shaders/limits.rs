//! Tests run on threads of 2 MiB, so these also show that code at a limit fits that stack.

use super::compile;

/// Shaders whose named construct is repeated `count` times.
fn repeated(count: usize) -> [String; 10] {
    let nest = |open: &str, inside: &str, close: &str| format!("{}{inside}{}", open.repeat(count), close.repeat(count));
    [
        format!("o = {};", nest("(", "o", ")")),
        format!("o = {};", nest("abs(", "o", ")")),
        format!("o = {};", nest("- ", "o", "")),
        format!("o = {};", nest("p.x > 0. ? o : ", "o", "")),
        format!("o.x = {};", nest("ivec2(0)[", "0", "]")),
        format!("float a[1] = {};", nest("{", "1.", "}")),
        nest("{", "", "}"),
        nest("for (;;) ", ";", ""),
        nest("if (true) {", &format!("o = o{};", " + o".repeat(990)), "}"),
        format!("const float c = 1.{}; o = pow(o, vec4(1.{0}));", " + 1.".repeat(count * 4 - 20)),
    ]
}

fn in_main(body: &str) -> String {
    format!("void mainImage(out vec4 o, vec2 p) {{ {body} }}")
}

#[test]
fn deep_code_within_the_limits_compiles() {
    for body in repeated(250) {
        match compile(&in_main(&body)) {
            Ok(program) => assert!(program.linked.embed("s0_").is_some() && program.linked.stages().len() == 2),
            // No type is as deep as the braces.
            Err(error) => assert!(error.message.ends_with("cannot be set with braces"), "{}", error.message),
        }
    }
    let macros = format!("#define F(x) x\n{}", in_main(&format!("{}o{};", "F(".repeat(200), ")".repeat(200))));
    assert!(compile(&macros).is_ok());
}

#[test]
fn code_past_a_limit_is_refused_by_name() {
    let structs = |fields: &str, count| {
        let chain: String = (1..count).map(|n| format!("struct S{n} {{ S{} {fields}; }};", n - 1)).collect();
        format!("struct S0 {{ float a; }}; {chain}")
    };
    let others = [
        in_main(&format!("if (true) ;{}", " else if (true) ;".repeat(2000))),
        in_main(&format!("{}float a;{}", "struct {".repeat(2000), "} a;".repeat(2000))),
        structs("a", 100) + &in_main(""),
        structs("a, b", 40) + &in_main("S39 s;"),
        structs("a, b", 40) + "uniform S39 s;" + &in_main(""),
        "uniform float a[2000000000];".to_owned() + &in_main(""),
    ];
    for text in repeated(2000).map(|body| in_main(&body)).into_iter().chain(others) {
        let message = compile(&text).unwrap_err().message;
        assert!(message.contains("than the limit of"), "{message}");
    }
}

#[test]
fn variables_that_would_fill_the_drivers_memory_are_refused_at_the_one_that_is_too_many() {
    let many: String = (0..40).map(|index| format!("vec4 b{index}[2000];")).collect();
    for (text, name) in [
        (in_main("vec4 a[10000000];"), "a"),
        (format!("const int N = 1000; mat4 a[N][N]; {}", in_main("")), "a"),
        (format!("struct S {{ vec4 v[1000]; }}; {}", in_main("S fits[10], a[100];")), "a"),
        (in_main(&many), "b32"),
    ] {
        let error = compile(&text).unwrap_err();
        assert_eq!(error.message, format!("with `{name}`, the variables hold more than the limit of 262144 numbers"));
        assert_eq!(error.location().unwrap().text(), name);
    }
}

#[test]
fn calls_that_double_are_refused_where_they_pass_the_limit() {
    let doubling = |count: usize, types: &[&str]| {
        let level =
            |n: usize| types.iter().map(move |ty| format!("{ty} f{n}({ty} x) {{ return f{0}(x) + f{0}(-x); }}", n - 1));
        let leaves: String = types.iter().map(|ty| format!("{ty} f0({ty} x) {{ return x; }}")).collect();
        leaves + &String::from_iter((1..=count).flat_map(level))
    };
    for (count, types) in [(24, &["float"][..]), (500, &["float", "vec2"])] {
        let error = compile(&(doubling(count, types) + &in_main(&format!("o.x = f{count}(p.x);")))).unwrap_err();
        assert!(error.message.starts_with("with all that it calls, `f19` is longer than the limit of"), "{error}");
    }
    assert!(compile(&(doubling(24, &["float"]) + &in_main("o.x = f8(p.x);"))).is_ok());
}

#[test]
fn a_small_overload_does_not_hide_calls_that_double() {
    let tree = |calls: &str, top: &str| {
        let level = |n: usize| {
            let calls = calls.replace('#', &format!("f{}", n - 1));
            format!("float f{n}(int x) {{ return 0.; }} float f{n}(vec2 x) {{ return {calls}; }}")
        };
        let levels = String::from_iter((1..=24).map(level));
        compile(&format!(
            "float f0(int x) {{ return 0.; }} float f0(vec2 x) {{ return x.x; }} {levels} {}",
            in_main(&format!("o.x = f24({top});"))
        ))
    };
    for (calls, top) in [("#(x) + #(x * 2.)", "p.xy"), ("#(x.yx) + #(x.xx)", "abs(p.xy)")] {
        let error = tree(calls, top).unwrap_err();
        assert!(error.message.contains("is longer than the limit of"), "{error}");
    }
    assert!(tree("#(x) + #(1)", "p.xy").is_ok());
}

#[test]
fn overloads_that_call_each_other_are_not_too_long() {
    let level = |n: usize| {
        format!(
            "float f{n}(float x) {{ return f{}(abs(x)); }}
            vec2 f{n}(vec2 v) {{ return vec2(f{n}(v.x), f{n}(abs(v.y))); }}
            vec4 f{n}(vec4 v) {{ return vec4(f{n}(v.xy), f{n}(abs(v.zw))); }}",
            n - 1
        )
    };
    let levels = String::from_iter((1..=40).map(level));
    assert!(compile(&format!("float f0(float x) {{ return x; }} {levels} {}", in_main("o = f40(p.xyxy);"))).is_ok());
}
