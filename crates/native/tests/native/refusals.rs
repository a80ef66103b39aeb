//! What is left to OpenGL, and the limits.

use std::collections::BTreeSet;

use fragloom_glsl::builtins;
use fragloom_glsl::types::{Scalar, Type};

use crate::built_in_calls;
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
        (
            "uniform sampler2D s, t; void main() {\n o = texture(o.x > 0. ? s : t, o.xy); }",
            "2:25: choosing a sampler with `?`",
        ),
        ("float a[int(round(2.))]; void main() {\n o.x = a[0]; }", "2:8: an array whose length cannot be worked out"),
        ("uniform float a[2000000]; void main() {\n o.x = a[0]; }", "2:8: a value of over 1048576 numbers"),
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

#[test]
fn every_built_in_function_is_lowered_or_refused() {
    let (mut lowered, mut refused) = (BTreeSet::new(), BTreeSet::new());
    for name in builtins::names() {
        for (form, statements) in built_in_calls::of(name) {
            let opaque = form.parameters().iter().find(|parameter| parameter.ty.has_opaque());
            let uniform = opaque.map(|parameter| format!("uniform {0} a_{0};", parameter.ty)).unwrap_or_default();
            let code = format!("{uniform} void main() {{ float t = gl_FragCoord.x, sum; {statements} o.x = sum; }}");
            let is_exotic = |ty: &Type| match ty {
                Type::Opaque(name) => !["sampler2D", "sampler3D", "samplerCube"].contains(name),
                _ => ty.shape().is_some_and(|shape| shape.scalar == Scalar::Double),
            };
            match lower(&code) {
                Ok(_) => drop(lowered.insert(name)),
                Err(error) if !error.message.contains("needs OpenGL") => panic!("{code}\n{error}"),
                Err(_) if is_exotic(&form.ty) || form.parameters().iter().any(|it| is_exotic(&it.ty)) => {}
                Err(_) => drop(refused.insert(name)),
            }
        }
    }
    let is_for_other_work =
        |name: &str| ["atomic", "arrier", "Invocation", "Vertex", "Primitive"].iter().any(|it| name.contains(it));
    assert_eq!(Vec::from_iter(refused.into_iter().filter(|name| !is_for_other_work(name))), [""; 0]);
    assert!(lowered.len() > 120, "{lowered:?}");
}

#[test]
fn a_program_has_a_limit() {
    let loops = "float x@; while (x@ < o.x) x@++;";
    let body: String = (0..3000).map(|number| loops.replace('@', &number.to_string())).collect();
    let refusal = refusal(&format!("void main() {{\n{body} }}"));
    assert!(refusal.starts_with("test.frag:2:"), "{refusal}");
    assert!(refusal.ends_with(": the shader has more operations than the limit of 4000000"), "{refusal}");
}
