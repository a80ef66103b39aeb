use fragloom_glsl::authors_words;

use super::{SAMPLES, compile, compile_file};

#[test]
fn samples_print_as_reviewed() {
    for (name, text) in SAMPLES {
        let program = compile_file(name, text, None).unwrap();
        let stages =
            || program.linked.stages().into_iter().map(|(_, printed)| printed.text).collect::<Vec<_>>().join("\n");
        let code = program.linked.embed("s0_").map_or_else(stages, |embedded| embedded.code.text);
        insta::assert_snapshot!(name, code);
    }
}

#[test]
fn an_embedded_program_says_what_it_needs() {
    let link = |body: &str| compile(&format!("void mainImage(out vec4 o, vec2 p) {{ {body}; }}")).unwrap().linked;
    let needs = |body| {
        let linked = link(body);
        linked.embed("s0_").map(|embedded| (embedded.version, linked.discards, embedded.derivatives))
    };
    assert_eq!(needs("o.x = 1."), Some((330, false, false)));
    assert_eq!(needs("if (fwidth(p.x) > 1.) discard"), Some((330, true, true)));
    assert_eq!(needs("o.x = float(bitCount(3))"), Some((400, false, false)));
    assert_eq!(needs("gl_FragDepth = 1."), None);
    assert_eq!(
        link("o.xy = unpackHalf2x16(1u)").embed("s0_").unwrap().extensions,
        ["#extension GL_ARB_shading_language_packing : enable"]
    );
}

#[test]
fn awkward_names_stay_apart_and_can_be_read_back() {
    let program =
        compile("float _a, a_fl, fl_run, b; void mainImage(out vec4 o, vec2 p) { float s0_b = b, c__; }").unwrap();
    let code = program.linked.embed("s0_").unwrap().code.text;
    assert!(!code.contains("__") && code.contains("float fl_local_s0_b = s0_b"), "{code}");
    assert!(authors_words(&code.replace("s0_", "")).contains("float _a, a_fl, fl_run, b;"), "{code}");
}

#[test]
fn the_colour_is_the_output_with_the_lowest_location() {
    let text = "const int SECOND = 1; layout(location = SECOND) out vec4 glow; layout(location = 0) out vec4 base;
        void main() { }";
    assert!(compile(text).unwrap().linked.stages()[1].1.text.contains("fl_colour = vec4(base);"));
}

#[test]
fn a_shadertoy_line_number_counts_the_sites_header() {
    let program = compile("void mainImage(out vec4 o, vec2 p) { o = vec4(__LINE__); }").unwrap();
    assert!(program.linked.stages()[1].1.text.contains("vec4(54)"));
}
