//! Names the format of a shader that cannot be compiled because it was written for a program that we do not follow.

use fragloom_base::{Diagnostic, Location};

use crate::Dialect;

/// Each format, with its signs. All the parts of one sign must be in the code, outside comments. The first that fits
/// is taken, so a format comes before the language that it is written in.
const FORMATS: [(&str, &[&[&str]]); 19] = [
    ("a Unity shader", &[&["Shader \"", "SubShader"]]),
    ("a Godot shader", &[&["shader_type "]]),
    ("a ReShade effect", &[&["ReShade.fxh"], &["technique ", "PixelShader"]]),
    ("an OBS effect", &[&["technique ", "pixel_shader"], &["float4 mainImage", "VertData"]]),
    ("a MilkDrop preset", &[&["[preset00]"]]),
    ("a RetroArch preset", &[&["shaders", "shader0", "="]]),
    ("a RetroArch shader", &[&["#pragma stage"], &["#pragma parameter"], &["COMPAT_VARYING", "defined(VERTEX)"]]),
    ("a shader for mpv", &[&["HOOKED_"], &["vec4 hook("]]),
    ("a TouchDesigner shader", &[&["TDOutputSwizzle"], &["sTD2DInputs"]]),
    ("a MadMapper material", &[&["materialColorForPixel"]]),
    ("a Synesthesia scene", &[&["vec4 renderMain("]]),
    ("a Fragmentarium shader", &[&["-Raytracer.frag\""], &["#group ", "slider["]]),
    ("a Hydra sketch", &[&["osc(", ".out("], &["noise(", ".out("], &["src(", ".out("]]),
    ("in one of twigl's short modes", &[&["FC.", "o+="], &["FC.", "o="], &["FC.", "o +="], &["FC.", "o.rgb"]]),
    ("in WGSL", &[&["@fragment", "fn "], &["@compute", "fn "]]),
    ("in Metal's language", &[&["metal_stdlib"]]),
    ("in Skia's SkSL", &[&["half4 main(", "float2"], &["uniform shader "]]),
    ("in HLSL", &[&["SV_Target"], &["SV_TARGET"], &["float4", ": COLOR"], &["cbuffer "]]),
    ("in GLSL for Vulkan", &[&["push_constant"], &["uniform texture2D "]]),
];

/// What to say in place of the errors of a shader, if it is in one of those formats.
pub(crate) fn refusal(text: &Location) -> Option<Diagnostic> {
    let code = without_comments(text.text());
    let is_there = |sign: &&&[&str]| sign.iter().all(|part| find_word(&code, part).is_some());
    let (format, sign) = FORMATS.iter().find_map(|(format, signs)| Some((format, signs.iter().find(is_there)?)))?;
    let start = text.range.start + find_word(&code, sign[0])?;
    let error = Diagnostic::error(format!("{} is {format}, which fragloom does not run", text.source.name));
    let titles = Dialect::ALL.map(|dialect| dialect.rules().title).join(", ");
    Some(
        error.at(text.source.at(start..start + sign[0].trim_end().len())).hint(format!("it runs shaders for {titles}")),
    )
}

/// A part that starts with a letter must start a word.
fn find_word(code: &str, part: &str) -> Option<usize> {
    let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let starts_word = |at: &usize| !(part.starts_with(is_in_word) && code[..*at].ends_with(is_in_word));
    code.match_indices(part).map(|(at, _)| at).find(starts_word)
}

/// With spaces in their place, so that offsets hold.
fn without_comments(mut text: &str) -> String {
    let mut code = String::new();
    while let Some((start, _)) = text.match_indices('/').find(|(at, _)| text[at + 1..].starts_with(['/', '*'])) {
        let (closer, inside) = (if text[start..].starts_with("//") { "\n" } else { "*/" }, &text[start + 2..]);
        let length = 2 + inside.find(closer).map_or(inside.len(), |end| end + closer.len());
        code.extend([&text[..start], &" ".repeat(length)]);
        text = &text[start + length..];
    }
    code + text
}
