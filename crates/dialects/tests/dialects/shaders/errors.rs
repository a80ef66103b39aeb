use fragloom_base::{Files, Source};
use fragloom_dialects::shadertoy::{self, PassKind, PassRequest};

use super::{SAMPLES, compile, compile_file};
use crate::mutation::survive;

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

#[test]
fn damaged_shaders_give_a_program_or_a_report() {
    let words = "struct uniform out in const layout( main [ ] [] { } ( ) , ; = . ? : @ ## \" é /* 0 -1 1e99 4294967296 \
        position gl_FragCoord iCh0 void for case switch subroutine invariant love_Canvases love_PixelColor [[ ]] .. \\\n";
    let directives = ["\n#if ", "\n#define ", "\n#else\n", "\n#endif\n", "\n#include ", "\n#version ", "\n#section "];
    let words: Vec<&str> = words.split(' ').chain(directives).collect();
    survive(&SAMPLES.map(|(_, text)| text), &words, |text| {
        match compile_file(if text.contains("local ") { "a.lua" } else { "a.glsl" }, text, None) {
            Ok(program) => {
                assert!(program.stages().len() >= 2);
                assert!(
                    program
                        .embed_hoisting("s0_", 8)
                        .is_none_or(|embedded| embedded.code.text.contains("vec4 s0_main("))
                );
            }
            Err(error) => assert!(error.to_string().starts_with("error: ")),
        }
    });
}
