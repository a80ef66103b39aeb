//! What is left to OpenGL, and the limits.

use crate::support::{lower, told};

fn refusal(code: &str) -> String {
    told(&lower(code).err().unwrap()).replace(" needs OpenGL, as the native back end does not have it", " needs OpenGL")
}

#[test]
fn what_only_opengl_has_is_named_at_its_place() {
    let cases = [
        ("void main() {\n o = vec4(1.lf); }", "2:11: `double`"),
        ("uniform isampler2D s; void main() {\n o = vec4(textureSize(s, 0).x); }", "2:23: `isampler2D`"),
        ("uniform image2D s; void main() {\n o = imageLoad(s, ivec2(0)); }", "2:16: `image2D`"),
        ("void main() {\n o = vec4(gl_SamplePosition.x); }", "2:11: `gl_SamplePosition`"),
        ("flat in vec4 v; void main() {\n o = v; }", "2:6: `v`"),
        ("void main() {\n o = vec4(anyInvocation(true)); }", "2:11: `anyInvocation`"),
        ("void main() {\n o = subgroupAdd(o); }", "2:6: `subgroupAdd`"),
    ];
    for (code, wanted) in cases {
        assert_eq!(refusal(code), format!("test.frag:{wanted} needs OpenGL"));
    }
    assert!(lower("double unused(double x) { return x; } void main() { o = vec4(1); }").is_ok());
}

#[test]
fn arrays_have_a_limit() {
    let code = "float[200000] make() { float a[200000]; return a; }\nvoid main() { o.x = make()[0]; }";
    assert_eq!(refusal(code), "test.frag:2:21: the shader's arrays hold more than the limit of 524288 numbers");
}
