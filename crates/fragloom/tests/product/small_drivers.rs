//! Shaders on a driver that is held to an older OpenGL, as macOS's is.

use std::process::Output;

use crate::support::Folder;

fn render(folder: &Folder, text: &str, version: &str) -> Output {
    folder.write("a.frag", text);
    let mut command = folder.command("render a.frag --size 2x2 -o out.png --device 0");
    command.env("MESA_GL_VERSION_OVERRIDE", version).env("MESA_GLSL_VERSION_OVERRIDE", version.replace('.', "") + "0");
    command.env("MESA_EXTENSION_OVERRIDE", "-GL_ARB_shading_language_packing").output().unwrap()
}

fn assert_white(folder: &Folder, text: &str, version: &str) {
    let output = render(folder, text, version);
    assert!(output.status.success(), "{text}\n{}", String::from_utf8_lossy(&output.stderr));
    assert_eq!(folder.picture("out.png")[(0, 0)].0, [255; 4], "{text}");
}

#[test]
fn a_late_version_that_nothing_needs_runs() {
    let folder = Folder::with(&[]);
    for (stated, driver) in [("430", "4.1"), ("450 core", "3.3"), ("460", "4.1"), ("310 es", "3.3"), ("410", "3.3")] {
        let text = format!(
            "#version {stated}\nlayout(location = 0) in vec2 coord; layout(location = 0) out vec4 c;
            layout(location = 3) uniform float time; void main() {{ c = vec4(1. + coord.x + cos(time)); }}"
        );
        assert_white(&folder, &text, driver);
    }
}

// Only Mesa can be held to a version, and only Linux is sure to have it.
#[test]
#[cfg(target_os = "linux")]
fn a_shader_that_needs_its_late_version_is_told_so() {
    let text = "#version 450\nout vec4 c;\nvoid main() { c = vec4(dFdxFine(gl_FragCoord.x)); }";
    let output = render(&Folder::with(&[]), text, "4.1");
    let said = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(1));
    assert!(said.contains("a.frag:3") && said.contains("GLSL 450, and this driver has only 410"), "{said}");
}

#[test]
fn constants_may_pack_and_unpack_in_any_dialect() {
    let constants = "const vec2 V = vec2(-2, 1. / 16777216.); const uint K = packHalf2x16(V);
        const uvec2 NORMS = uvec2(packUnorm2x16(vec2(-1, .25)), packSnorm2x16(vec2(-1, .25)));
        const vec2 BACK = unpackHalf2x16(packHalf2x16(V)), LARGE = unpackHalf2x16(packHalf2x16(vec2(65519, -65520)));
        const float ONES[packUnorm2x16(vec2(2. / 65535., 0))] = float[](1., 1.);
        vec4 colour() {
            const vec2 ENDS = unpackUnorm2x16(0xffffu) + unpackSnorm2x16(0x80000000u);
            uint calls = 0u;
            unpackHalf2x16(calls++);
            return vec4(K == 0x1c000u && NORMS == uvec2(0x40000000u, 0x20008001u) && BACK == V && ENDS == vec2(1, -1)
                && LARGE.x == 65504. && LARGE.y < -1e38 && calls == 1u) * ONES[1];
        }";
    let folder = Folder::with(&[]);
    assert_white(&folder, &format!("{constants} void mainImage(out vec4 o, vec2 p) {{ o = colour(); }}"), "3.3");
    assert_white(&folder, &format!("#version 330\n{constants} out vec4 c; void main() {{ c = colour(); }}"), "4.1");
}
