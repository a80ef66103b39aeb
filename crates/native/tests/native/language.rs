//! What GLSL means once it has been lowered.

use fragloom_native::ir::Step;
use fragloom_native::lower::Shader;
use fragloom_plan::{Scalar, UniformType, UniformValue};
use glam::UVec2;

use crate::support::{Echo, draw, every_way, lower, program, square};

/// `ONE` is 1 and `one` is 1.0 at the first pixel, but neither is constant.
const VARYING: &str = "#define ONE int(gl_FragCoord.x + .5)\n#define one float(ONE)\n";

#[track_caller]
fn gives(globals: &str, body: &str, wanted: [f32; 4]) {
    assert_eq!(square(&format!("{VARYING}{globals}\nvoid main() {{ {body} }}"), &[])[0], wanted);
}

/// Each line is a condition that must hold.
fn all_hold(conditions: &str) {
    let near = "bool near(vec4 a, vec4 b) { return distance(a, b) < 2e-5; } const float INF = 1. / 0.;";
    let fails = |condition: &&str| {
        square(&format!("{VARYING}{near} void main() {{ o = vec4({condition}); }}"), &[])[0] != [1.0; 4]
    };
    let failed = Vec::from_iter(conditions.lines().map(str::trim).filter(fails));
    assert_eq!(failed, [""; 0]);
}

#[test]
fn operators_and_constructors() {
    all_hold(
        "ivec4(7, -7, 7, -7) / (ivec4(2, 2, -2, -2) * ONE) == ivec4(3, -3, -3, 3)
        ivec4(7, -7, -8, -1) * ONE / 4 == ivec4(1, -1, -2, 0) && ivec2(7, -7) * ONE % 4 == ivec2(3, -3)
        0xffffffffu / uint(ONE + 2) == 0x55555555u && 0xfffffffeu % (0x80000000u + uint(ONE)) == 0x7ffffffdu
        5 / (ONE - 1) == 0 && 5u / uint(ONE - 1) == 0xffffffffu && 5 % (ONE - 1) == -1
        ONE << 33 == 2 && -8 >> ONE == -4 && 0x80000000u >> ONE == 0x40000000u && 0x80000000 < 0
        0x80000000u > uint(ONE) && uint(ONE) <= 1u && ONE >= 1 && !(one > 1.) && (ONE == 1 ^^ false) && ~ONE == -2
        uvec4(vec4(-3, 3.9, 3e9, 5e9) * one) == uvec4(0, 3, 3000000000u, 0xffffffffu) && int(-2.7 * one) == -2
        float(0xffffff00u * uint(ONE)) == 4294967040. && bvec2(0., -one) == bvec2(false, true) && vec2(true, 2) == vec2(1, 2)
        mat2(1, 2, 3, 4) * vec2(one, 10) == vec2(31, 42) && vec2(one, 10) * mat2(1, 2, 3, 4) == vec2(21, 43)
        mat2x3(1, 2, 3, 4, 5, 6) * mat2(0, one, 2, 0) == mat2x3(4, 5, 6, 2, 4, 6) && mat2(one) * 2. + 1. == mat2(3, 1, 1, 3)
        mat3(mat2(1, 2, 3, 4)) == mat3(1, 2, 0, 3, 4, 0, 0, 0, 1) && mat2(mat3(1, 2, 3, 4, 5, 6, 7, 8, 9)) == mat2(1, 2, 4, 5)
        vec4(mat2(1, 2, 3, 4)).wzy.yx == vec2(3, 4) && vec3(4, 5, 6).zx[ONE] == 4. && mat2(1, 2, 3, 4)[ONE][ONE] == 4.
        1. - one * vec2(2, 3) == vec2(-1, -2) && one * 2. - vec2(1, 5) == vec2(1, -3) && (ONE > 1 ? 2 : 3.5) == 3.5
        float[](1., 2., 3.)[ONE] == 2. && int[](ONE, 5)[ONE] == 5 && int[](1, 2) != int[](ONE, 3) && int[](1, 2).length() == 2",
    );
}

#[test]
fn built_in_functions() {
    all_hold(
        "near(vec4(sin(one), cos(one), tan(one), atan(-one, -2.)), vec4(.841471, .540302, 1.557408, -2.677945))
        near(vec4(asin(-.5 * one), acos(-.5 * one), atan(3. * one), radians(90.)), vec4(-.523599, 2.094395, 1.249046, 1.570796))
        near(vec4(sinh(one), cosh(one), tanh(-one), exp(one)), vec4(1.175201, 1.543081, -.761594, 2.718282))
        near(vec4(asinh(-one), acosh(2. * one), atanh(.5 * one), log(2. * one)), vec4(-.881374, 1.316958, .549306, .693147))
        tanh(vec2(1e3, -1e3) * one) == vec2(1, -1) && exp(200. * one) == INF && log(one - 1.) == -INF && isinf(-INF * one)
        isnan(pow(-one, .3)) && isnan(asin(1.5 * one)) && isnan(normalize(vec2(one - 1.)).x) && atan(one - 1., 0.) == 0.
        vec3(min(sqrt(-one), 2.), max(3., sqrt(-one)), clamp(sqrt(-one), 4., 5.)) == vec3(2, 3, 4) && clamp(one, 3., 2.) == 2.
        vec2(min(sqrt(-one), 2. * one), max(3. * one, log(-one))) == vec2(2, 3) && min(max(sqrt(-one), log(-one)), one) == 1.
        ivec4(vec4(1e10, -1e10, sqrt(-one), -2.9) * one) == ivec4(0x7fffffff, -0x7fffffff - 1, 0, -2)
        isnan(min(sqrt(-one), log(-one))) && isnan(max(sqrt(-one), log(-one))) && min(sqrt(-one), INF * one) == INF
        vec4(fract(-.25 * one), mod(-one, 3.), round(2.5 * one), trunc(-1.5 * one)) == vec4(.75, 2, 2, -1)
        sign(vec3(-2, 0, 3) * one) == vec3(-1, 0, 1) && sign(-5 * ONE) == -1 && abs(-5 * ONE) == 5 && inversesqrt(4. * one) == .5
        mix(vec2(.1), vec2(1e7), vec2(0, one)) == vec2(.1, 1e7) && mix(1e7, .1, one) == .1 && mix(ivec2(1), ivec2(2), bvec2(0, ONE)) == ivec2(1, 2)
        step(one, vec3(0, 1, 2)) == vec3(0, 1, 1) && smoothstep(2., 0., vec3(-1, one, 3)) == vec3(1, .5, 0)
        min(0xffffffffu, uint(ONE)) == 1u && clamp(ivec2(-5, 5), -ONE, ONE) == ivec2(-1, 1) && pow(-2. * one, 3.) == -8.
        pow(vec4(4. * one), vec4(0, .5, -1.5, 11)) == vec4(1, 2, .125, 4194304) && pow(-one, 127.) == -1. && pow(one - 1., -2.) == INF
        vec3(uint(-ONE) >> 8, uint(-ONE) & 0xffu, uint(-ONE) & 0x80000000u) == vec3(16777215, 255, 2147483648.)
        cross(vec3(1, 2, 3), vec3(4, 5, 6) * one) == vec3(-3, 6, -3) && distance(vec2(1), vec2(4, 5)) == 5. && length(-one) == 1.
        reflect(vec2(1, -1), vec2(0, one)) == vec2(1) && faceforward(vec2(1, 2), vec2(one), vec2(1)) == -vec2(1, 2)
        near(vec4(refract(vec2(.6, -.8), vec2(0, one), .5), refract(vec2(.6, -.8), vec2(0, 1), 2.)), vec4(.3, -.953939, 0, 0))
        inverse(mat2(1, 2, 3, 4) * one) == mat2(-2, 1, 1.5, -.5) && determinant(mat3(2, 0, 1, 1, 3, 2, 1, 1, 4)) == 18.
        near(inverse(mat4(2, 1, 0, 3, 0, 1, 5, 1, 1, 0, 1, 2, 4, 1, 1, 0)) * mat4(2, 1, 0, 3, 0, 1, 5, 1, 1, 0, 1, 2, 4, 1, 1, 0) * vec4(1, 2, 3, 4), vec4(1, 2, 3, 4))
        transpose(mat2x3(1, 2, 3, 4, 5, 6)) == mat3x2(1, 4, 2, 5, 3, 6) && outerProduct(vec3(1, 2, 3), vec2(1, 2)) == mat2x3(1, 2, 3, 2, 4, 6)
        any(lessThan(uvec2(1, 5), uvec2(2))) && !all(greaterThanEqual(vec2(1, 5), vec2(2))) && not(equal(bvec2(0, 1), bvec2(1))) == bvec2(1, 0)
        ivec4(bitCount(-ONE), findLSB(40), findLSB(0), findMSB(0x80000001u)) == ivec4(32, 3, -1, 31) && findMSB(ivec3(-1, -5, 5)) == ivec3(-1, 2, 2)
        bitfieldReverse(0x12345678u) == 0x1e6a2c48u && bitfieldExtract(0xf0, 4, 4) == -1 && bitfieldExtract(0xf0u, 4, 4) == 15u
        bitfieldExtract(-1, 3, 0) == 0 && bitfieldInsert(0xffff, 0x12, 4, 4) == 0xff2f && bitfieldInsert(1, 7, 0, 32) == 7 && ldexp(3., -ONE) == 1.5
        packUnorm4x8(vec4(0, .2, 1, 2)) == 0xffff3300u && packSnorm2x16(vec2(-2, .5)) == 0x40008001u && packHalf2x16(vec2(1, -2)) == 0xc0003c00u
        unpackSnorm4x8(0x7f008081u) == vec4(-1, -1, 0, 1) && unpackUnorm2x16(0xffff0000u) == vec2(0, 1) && unpackHalf2x16(0xc0003c00u) == vec2(1, -2)
        vec3(dFdx(3. * gl_FragCoord.x), dFdy(gl_FragCoord.xy).y, fwidth(gl_FragCoord.x - 2. * gl_FragCoord.y)) == vec3(3, 1, 3)",
    );
    gives("", "int e; o.x = modf(-2.5 * one, o.y); o.z = frexp(12., e); o.w = float(e);", [-0.5, -2.0, 0.75, 4.0]);
    let carries = "uvec4 u; u.x = uaddCarry(0xffffffffu, 3u, u.y); u.z = usubBorrow(1u, 2u, u.w) + 6u; o = vec4(u);";
    gives("", carries, [2.0, 1.0, 5.0, 1.0]);
    let products = "uvec2 u; ivec2 i; umulExtended(0xffffffffu, 0xfffffffdu, u.x, u.y);
        imulExtended(-0x40000001, 12, i.x, i.y); o = vec4(ivec2(u), i);";
    gives("", products, [-4.0, 3.0, -4.0, -12.0]);
}

#[test]
fn only_a_product_that_is_written_in_a_sum_is_fused() {
    let body = "float x = 1. + one / 4096., square = x * x; o = vec4(x * x - square, x * x / one - square, x * x - one * square, 0);";
    gives("", body, [2f32.powi(-24), 0.0, 0.0, 0.0]);
    gives("", &format!("precise {body}"), [0.0; 4]);
}

#[test]
fn control_flow() {
    let loops = "for (int i = 0; i < 9; i++) { if (i == ONE) continue; if (i > 4) break; o.x += float(i); }
        do { if (++o.y < 3.) continue; o.z++; } while (o.y < 4.);
        while (bool more = o.w < 2.) o.w += float(more);";
    gives("", loops, [9.0, 4.0, 2.0, 2.0]);
    let switch = "for (int i = 0; i < 4; i++) { switch (i * ONE) {
        case 0: float kept = 5.; o[i] += kept; default: o[i] += 10.; break; case 1: continue; case 3: kept = 2.; o[i] = kept; }
        o[i] += 100.; }";
    gives("", switch, [115.0, 0.0, 110.0, 102.0]);
    gives("", "switch (ONE) { case 0: const int n = 1; break; case n: o.x = float(n); }", [1.0, 0.0, 0.0, 0.0]);
    let effects = "bool b = ONE > 1 && o.x++ > 0. || o.y++ > 0.; ONE == 1 ? o.z++ : o.w++;
        if (b) o.w = 1.; else if (ONE == 1) o.w = 2.; else o.w = 3.;";
    gives("", effects, [0.0, 1.0, 1.0, 2.0]);
}

#[test]
fn a_long_switch_finds_each_case() {
    let case = |at: i32| format!("case {}: {}", at * 7 % 601 - 300, if at % 5 == 0 { "n++;" } else { "return n + x;" });
    let cases: String = (0..600).map(|at| if at == 300 { "default: n = 1000;".to_owned() } else { case(at) }).collect();
    let globals = format!("int find(int x) {{ int n = 0; switch (x) {{ {cases} }} }}");
    let body = "o = vec4(find(-293 * ONE), find(-265 * ONE), find(287 * ONE), find(400 * ONE));";
    gives(&globals, body, [-293.0, -264.0, 287.0, 1400.0]);
}

#[test]
fn discard_leaves_loops_and_callers_and_spares_derivatives() {
    let code = "void test() { while (true) { if (gl_FragCoord.x > 1.) discard; return; } }
        void main() { test(); while (gl_FragCoord.x > 1.) {} o = vec4(dFdx(2. * gl_FragCoord.x)); }";
    assert_eq!(square(code, &[]).map(|pixel| pixel[0]), [2.0, -1.0, 2.0, -1.0]);
}

#[test]
fn a_derivative_sees_nothing_of_what_other_pixels_left_in_an_array() {
    let code = "void main() { ivec2 p = ivec2(gl_FragCoord); if (p.y < 8 || p.x % 2 == 0) {
        float a[2] = float[](5., 7.); a[p.y % 2] += 1.; o = vec4(dFdx(a[p.x / 8 % 2])); } }";
    let lowered = lower(code).unwrap();
    for options in every_way() {
        let words = draw(&lowered.program, &[&lowered.uniforms.bytes(&[])], UVec2::new(8, 16), options);
        assert_eq!([0, 8, 14].map(|row| f32::from_bits(words[row * 32])), [0.0, -6.0, -6.0]);
    }
}

/// Shaders that look for a normal with a step of zero rely on it.
#[test]
fn a_vector_that_is_known_to_be_zero_is_normalised_to_zero_as_drivers_do() {
    gives("", "vec4 p = gl_FragCoord; o = normalize(sin(p + 0.) - sin(p - 0.));", [0.0; 4]);
}

#[test]
fn functions_share_globals_and_copy_their_parameters() {
    let globals = "float total = 1.; void add(float x) { total += x; } float twice(float x) { add(x); add(x); return total; }
        void swap(inout vec2 v, out int old) { old = int(v.x); v = v.yx; } float early(float x) { if (x > 0.) return 2.; x = 9.; }";
    gives(
        globals,
        "o.x = twice(one); o.z = 7.; swap(o.zy, o.w); o.z += early(one) + early(-one);",
        [3.0, 7.0, 2.0, 7.0],
    );
}

#[test]
fn arrays_are_values() {
    let globals = "float g[2]; float peek(float a[2]) { g[0] = 5.; return a[0]; } float spoil(float a[2]) { return a[1] = 9.; }
        void both(inout float a[2], float b[2]) { a[0] = 7.; a[1] = b[0]; } float[2] pair(float x) { return float[](x, -x); }";
    gives(
        globals,
        "g[0] = one; o.x = peek(g); spoil(g); o.y = g[1]; both(g, g); o.zw = vec2(g[0], g[1]);",
        [1.0, 0.0, 7.0, 5.0],
    );
    gives(
        globals,
        "float a[2] = pair(one), b[2] = ONE > 0 ? pair(2.) : a; o = vec4(a[1], b[1], pair(1.) == pair(2.), 0);",
        [-1.0, -2.0, 0.0, 0.0],
    );
    let nested = "struct Row { int n; vec2 v[50]; }; void raise(inout Row row) { row.v[row.n].y += 3.; }";
    let body = "Row rows[3]; rows[ONE].n = 49; raise(rows[ONE]); rows[2] = rows[ONE]; raise(rows[2]);
        o = vec4(rows[0].v[49].y, rows[1].v[49].y, rows[2].v[49]);";
    gives(nested, body, [0.0, 3.0, 0.0, 6.0]);
}

#[test]
fn an_index_out_of_bounds_stands_for_the_nearer_end() {
    let body = "float a[3] = float[](1., 2., 3.); a[ONE * 99] = 4.; vec2 v = vec2(5, 6); v[-ONE] = 7.;
        o = vec4(a[-ONE], a[2], v.x, TABLE[ONE << 30].y);";
    gives("const vec3 TABLE[] = vec3[](vec3(0), vec3(7, 8, 9));", body, [1.0, 4.0, 7.0, 8.0]);
}

#[test]
fn an_array_that_is_never_written_is_not_copied_for_each_pixel() {
    let code = "int table[] = int[](4, 5, 6); uniform int given[3]; int at(int a[3]) { return a[int(gl_FragCoord.x)]; }
        void main() { int own[3] = table; o = vec4(at(own), at(given), 0, 0); }";
    let program = lower(code).unwrap().program;
    assert!(!program.blocks.iter().flat_map(|block| &block.steps).any(|step| matches!(step, Step::Store { .. })));
    assert_eq!(square(code, &[]).map(|pixel| pixel[0]), [4.0, 5.0, 4.0, 5.0]);
}

#[test]
fn a_function_is_lowered_once_for_each_sampler_that_it_is_given() {
    let code = "uniform sampler2D a, b; vec4 read(sampler2D s, float x) { return texture(s, vec2(x)); }
        void main() { o = read(a, 1.) + read(b, 2.) + read(a, 3.) + read(b, 4.); }";
    // The other two are the shader's `main`, and the program's.
    assert_eq!(lower(code).unwrap().program.called().len(), 4);
}

#[test]
fn uniforms_have_opengls_names() {
    let code =
        "struct Light { bool is_on; vec2 at[2]; }; uniform Light lights[2]; uniform float kept = 3., unset; in vec2 uv;
        void main() { Light l = lights[int(gl_FragCoord.x)]; o = vec4(l.is_on, l.at[1].y, kept + unset, uv.x); }";
    let truth = UniformType::Numbers { scalar: Scalar::Bool, columns: 1, rows: 1 };
    let values = [
        UniformValue { name: "lights[1].is_on".into(), ty: truth, numbers: vec![2.0] },
        UniformValue::floats("lights[1].at", [1, 2], [1.0, 2.0, 3.0, 4.0, 5.0]),
    ];
    assert_eq!(square(code, &values)[..2], [[0.0, 0.0, 3.0, 0.0625], [1.0, 4.0, 3.0, 0.1875]]);
}

#[test]
fn textures_are_read_through_the_host() {
    let samplers = "uniform sampler2D a, many[2], unused; struct Pair { float x; sampler2D s; }; uniform Pair pair;
        vec4 read(sampler2D s) { return texture(s, vec2(1, 2), 3.); } vec4 inner(Pair p) { return read(p.s); }";
    gives(samplers, "o = read(a) + inner(pair);", [2.0, 4.0, 6.0, 7.0]);
    gives(samplers, "o = read(many[ONE]);", [1.0, 2.0, 3.0, 7.0]);
    gives(samplers, "o = textureProjLodOffset(a, vec4(2, 4, 9, 2), 5., ivec2(10, 20));", [11.0, 22.0, 5.0, 1.0]);
    gives(
        samplers,
        "o = textureGrad(a, vec2(0), vec2(1, 2), vec2(3, 4)) + textureGather(a, vec2(1), 2);",
        [1.0, 1.0, 6.0, 2.0],
    );
    gives(
        samplers,
        "o = vec4(textureSize(a, 1), textureQueryLevels(a), textureQueryLod(a, vec2(1, 2)));",
        [32.0, 16.0, 7.0, 2.0],
    );
    let (code, mut host) =
        (format!("{samplers} void main() {{ o = inner(pair) + read(many[1]) + read(pair.s); }}"), Echo::default());
    Shader::new(&program(&code)).unwrap().lower(&mut host).unwrap();
    assert_eq!(host.samplers, ["pair.s", "many[1]"]);
}
