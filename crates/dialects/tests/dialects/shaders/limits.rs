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
        format!("o.x = {};", nest("p[", "0", "]")),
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
        let program = compile(&in_main(&body)).unwrap();
        assert!(program.embed_hoisting("s0_", 8).is_some() && program.stages().len() == 2);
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
