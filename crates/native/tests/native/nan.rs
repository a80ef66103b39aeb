//! Where a NaN is said to come from.

use fragloom_native::interpret::first_nan;
use fragloom_native::ir::Buffer;
use glam::UVec2;

use crate::support::{lower, told};

fn traced(body: &str, x: u32) -> Option<(String, Option<(Buffer, u32)>)> {
    let code = format!("uniform sampler2D s; float x = gl_FragCoord.x - 1.5, a[2];\nvoid main() {{\n{body}\n}}");
    let (lowered, texels) = (lower(&code).unwrap(), [0.0, f32::NAN, 0.0, 0.0, 0.0]);
    let found = first_nan(&lowered, &[&lowered.uniforms.bytes(&[]), bytemuck::cast_slice(&texels)], UVec2::new(x, 0))?;
    Some((told(&found.diagnostic).replace("the NaN starts here: ", ""), found.read))
}

#[test]
fn the_first_operation_is_named_at_its_line() {
    let said = |body, x| traced(body, x).unwrap().0;
    let kept = "o.r = max(log(x), 0.);\na[int(x)] = sqrt(x);\nfor (int i = 0; i < 2; i++) o.g += -a[i] * 2.;";
    assert_eq!(said(kept, 0), "test.frag:4:13: the square root of -1 is taken");
    assert_eq!(said("o.b = 1. + x / x;", 1), "test.frag:3:1: 0 is divided by 0");
    assert_eq!(said("o.a = pow(x, 2.2);", 0), "test.frag:3:7: -1, which is negative, is raised to the power 2.2");
    assert_eq!(said("o = normalize(vec4(x));", 1), "test.frag:3:5: 0 is multiplied by infinity");
    assert_eq!(said("o.r = x + sqrt(-1.);", 0), "test.frag:3:11: a constant works out as NaN");
    assert!(traced(kept, 2).is_none());
}

#[test]
fn a_nan_in_a_texture_is_followed_to_its_texel() {
    let wanted = ("test.frag:3:10: the texture that is read holds NaN".to_owned(), Some((Buffer(1), 4)));
    assert_eq!(traced("o = 2. * texelFetch(s, ivec2(gl_FragCoord), 0);", 1), Some(wanted));
}
