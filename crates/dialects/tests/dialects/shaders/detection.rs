use fragloom_base::{Files, Source};
use fragloom_dialects::Dialect::{self, Flitter, Love, Shadertoy, Trial, WebGl};
use fragloom_dialects::Request;

#[test]
fn the_dialect_follows_from_what_the_preprocessed_text_defines() {
    for (dialect, text) in [
        (Shadertoy, "#define ENTRY void mainImage(out vec4 o, vec2 p)\nENTRY { }"),
        (Shadertoy, "// void main() { gl_FragColor }\nvoid mainImage(out vec4 o, vec2 p) { o = vec4(1) }"),
        (Shadertoy, "vec4 effect(vec2 p) { }\nvoid mainImage(out vec4 o, vec2 p) { }\n#if 0\nvoid main() { }\n#endif"),
        (Shadertoy, "#define mainImage(o, p) o.xy = p"),
        (WebGl, "void mainImage(out vec4 o, vec2 p) { }\nvoid main() { mainImage(gl_FragColor, gl_FragCoord.xy); }"),
        (WebGl, "if (vTexcoord.x > .5) { gl_FragColor = vec4(1.); }"),
        (WebGl, "#version 300 es\nin vec2 uv; out vec4 o; void main() { }"),
        (WebGl, "#version 330\nuniform float u_time; out vec4 o; void main() { }"),
        (Love, "#ifdef PIXEL\nvoid effect() { }\n#endif"),
        (Love, "#ifdef VERTEX\nvec4 position(mat4 m, vec4 p) { }\n#endif"),
        (Flitter, "#version 300 es\nin vec2 coord; out vec4 o; void main() { }"),
        (Flitter, "#version 330\nout vec4 o; vec4 effect(vec2 uv) { } void main() { }"),
        (Flitter, "#include \"b.glsl\"\n#include \"b.glsl\"\nout vec4 o; void main() { }"),
        (Trial, "in vec2 uv; out vec4 o; void main() { }"),
        (Trial, "out vec4 o; void main() { } void main() { }"),
        (Trial, "void main@after() { }"),
        (Trial, "#include (pool \"a.glsl\")"),
    ] {
        let files = Files::default().with_file("b.glsl", "void f() { }");
        assert_eq!(Request::new(Source::new("a.glsl", text).whole(), &files).dialect().unwrap(), dialect, "{text}");
    }
}

#[test]
fn a_dialect_is_named_in_any_case() {
    assert_eq!(["LÖVE", "WebGL"].map(|name| name.parse::<Dialect>().unwrap()), [Love, WebGl]);
    assert_eq!(
        "hlsl".parse::<Dialect>().unwrap_err().hints,
        ["the dialects are flitter, shadertoy, love, webgl, trial, isf, transition, glslviewer, vscode, bonzomatic"]
    );
}
