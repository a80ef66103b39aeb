use fragloom_base::{Files, Source};
use fragloom_dialects::shadertoy::{self, PassKind, PassRequest};

use super::{compile, compile_file};

#[test]
fn mistakes_are_reported_in_the_authors_terms() {
    let shaders = [
        "",
        "void mainimage(out vec4 o, vec2 fragCoord) { }",
        "void mainImage(out vec4 o, vec2 p) {\n    float radius = 1.;\n    o = vec4(raduis);\n}",
        "extern number a\nvec4 effect(vec4 c, Image t, vec2 uv, vec2 p) { return c; }",
        "lowp vec4 c = vColour\ngl_FragColor = c;",
        "in vec2 coord;\nvoid main() { }",
        "in vec3 normal;\nout vec4 o;\nvoid main() { o.rgb = normal; }",
        "uniform sampler1D line;\nout vec4 o;\nvoid main() { o = texture(line, 0.); }",
    ];
    let lua =
        ["-- one\nshader = love.graphics.newShader[[\n  vec4 effect() { return 1 + ; }\n]]", "x = [[", "print(1)"];
    let errors = shaders.map(compile).into_iter().chain(lua.map(|text| compile_file("main.lua", text, None)));
    insta::assert_snapshot!(errors.map(|result| result.unwrap_err().to_string()).collect::<Vec<_>>().join("\n\n"));
}

#[test]
fn a_mistake_in_common_names_that_tab_and_its_own_line() {
    let common = Some(Source::new("Common", "// one\n#define TWO 2.\nfloat three = ;").whole());
    let code = Source::new("Image", "void mainImage(out vec4 o, vec2 p) { }").whole();
    let request = PassRequest { kind: PassKind::Image, code, common, channels: &[], files: &Files::default() };
    assert_eq!(shadertoy::compile(&request).unwrap_err().location().unwrap().to_string(), "Common:3:15");
}
