//! Random shaders compute the same merged and plain, and a loop that only its guard ends stays under that guard.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use crate::support::{Folder, Show, shader_node};

/// Every value is a small whole number, so that no order of operations can round differently.
fn expression(calls: &'static [&'static str]) -> impl Strategy<Value = String> + Clone {
    let leaves = ["a", "b", "g", "h", "v.y", "2.", "fixed_", "iTime * 4.", "float(iFrame)", "floor(gl_FragCoord.x)"];
    let forms =
        ["@ + #", "mod(@ * #, 8.)", "max(@, #)", "@ > # ? 1. : 3.", "texelFetch(iChannel0, ivec2(@, #) & 1, 0).a"];
    select(leaves.map(str::to_owned).to_vec()).prop_recursive(2, 4, 2, move |inner| {
        (select([&forms, calls].concat()), inner.clone(), inner)
            .prop_map(|(form, a, b)| format!("mod({}, 32.)", form.replace('@', &a).replace('#', &b)))
    })
}

/// Ways to run `$` only while `@` is over 0.
const GUARDS: [&str; 8] = [
    "if (@ > 0.) { $ }",
    "if (@ <= 0.) b++; else { $ }",
    "if (@ <= 0.) return a; $",
    "switch (int(@)) { case 0: break; default: $ }",
    "for (float k = 0.; k < min(@, 2.); k++) { $ }",
    "for (int k = 0; k < 2; k++) { if (@ <= 0.) break; $ }",
    "for (int k = 0; k < 2; k++) { if (@ <= 0.) continue; $ }",
    "while (@ > 0.) { $ break; }",
];

/// A statement with a loop that ends only because of its guard, as its stride is 0 on some frames.
fn guarded_loop() -> impl Strategy<Value = String> {
    let loops = [
        "b += steps(@) * floor(gl_FragCoord.y);",
        "v.x += steps_times(floor(gl_FragCoord.x), @);",
        "float n = 0.; for (float x = 0.; x < 6.; x += @) n++; a += n * floor(gl_FragCoord.x);",
        "float x = 0.; do x += @; while (x < 5.); h += x * floor(gl_FragCoord.y);",
        "float n = 0.; for (int j = 0; j < 3; j++) { n++; if (@ <= 0.) j--; } b += n * floor(gl_FragCoord.x);",
    ];
    let statements = GUARDS.iter().flat_map(|guard| loops.map(|inner| guard.replace('$', inner)));
    let operators = [
        "a += @ * floor(gl_FragCoord.x) > 0. ? steps(@) : 1.;",
        "b += float(@ * gl_FragCoord.x > 0. && steps(@) > 3.);",
        "g += float(@ * gl_FragCoord.x <= 0. || steps(@) > 3.);",
    ];
    let forms =
        prop_oneof![3 => select(Vec::from_iter(statements)), 1 => select(operators.map(str::to_owned).to_vec())];
    let strides = vec!["float(iFrame)", "mod(iTime * 4., 2.)", "abs(float(iFrame - 1))"];
    (forms, select(strides)).prop_map(|(form, stride)| format!("{{ {} }}", form.replace('@', stride)))
}

fn statements(calls: &'static [&'static str], change: &'static str) -> impl Strategy<Value = String> {
    let value = expression(calls);
    let simple =
        ["$ = @;", "$ = @;", "$ += @;", "$++;", "$ = @, b = #;", "v.yx = vec2(@, #);", "if (@ > 9.) return a;"];
    let simple =
        (select([&simple[..], &[change]].concat()), select(vec!["a", "b", "g", "h"]), value.clone(), value.clone())
            .prop_map(|(form, place, a, b)| form.replace('$', place).replace('@', &a).replace('#', &b));
    let forms = vec![
        "$ #",
        "if (@ > 2.) { $ } else { # }",
        "{ float a = @, g = a + b; $ } #",
        "for (int i = 0; i < 3; i++) { h = mod(h + floor(sqrt(iTime + float(i)) * 1.37), 4.); $ } #",
        "for (float i = 0.; i < min(@, 3.); i++) { $ if (a > b) break; # }",
        "for (float i = 0.; i < 2.; b = g, i++) { $ if (@ > 2.) continue; # }",
        "{ int n = 2; do { $ } while (--n > 0); # }",
        "switch (int(@) % 3) { case 0: $ case 1: # break; default: a = 1.; }",
    ];
    let one = prop_oneof![3 => simple, 1 => guarded_loop()].prop_recursive(2, 6, 2, move |inner| {
        (select(forms.clone()), value.clone(), inner.clone(), inner)
            .prop_map(|(form, value, a, b)| form.replace('@', &value).replace('$', &a).replace('#', &b))
    });
    prop::collection::vec(one, 1..5).prop_map(|all| all.join("\n"))
}

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_shader_computes_the_same_merged_and_plain(
        inner in statements(&[], "$ = @;"),
        outer in statements(&["pure(@, #)", "pure(vec2(@, #))", "inner(@, #)"], "change($, @);"),
        last in select(vec!["", "", "if (iFrame == 1) discard; a += steps(abs(float(iFrame - 1))) * floor(p.x);"]),
    ) {
        // A driver either hangs in an endless loop or cuts it off, and with it every later loop, such as the last here.
        let folder = Folder::with(&[("a.glsl", &format!(
            "float g = iTime * 4., h, fixed_ = 5.;
            float pure(float a, float b) {{ a += b; return mod(a * fixed_, 16.); }}
            float pure(vec2 both) {{ return pure(both.y, both.x) + float(iFrame); }}
            float steps(float by) {{ float n = 0.; for (float x = 0.; x < 6.; x += by) n++; return n; }}
            float steps_times(float a, float by) {{ return a * steps(by); }}
            float inner(float a, float b) {{ vec2 v = vec2(a, 1); {inner} return a + b + v.x; }}
            void change(inout float a, float b) {{ a = mod(inner(a, b), 16.); }}
            float outer(float a, out float b) {{ vec2 v; {outer} return a + v.x + v.y; }}
            void mainImage(out vec4 o, vec2 p) {{
                float b, a = outer(float(iFrame), b), n = 0.;
                {last}
                while (n < 20. + float(iFrame)) n++;
                o = mod(vec4(a + b * 7., g, h + n * floor(p.x), 0), 64.) / 64.;
            }}"
        ))]);
        let (file, input) = (folder.path("a.glsl"), shader_node("color = vec4(step(coord.x, coord.y + .1));"));
        let scene = format!("!window size=6;2\n    !shader filename={file:?}\n        {input} size=2;2\n");
        let [mut optimised, mut plain] = [false, true].map(|plain| Show::new(&scene, plain));
        for _ in 0..3 {
            let [optimised, plain] = [&mut optimised, &mut plain].map(|show| show.next(Default::default()).to_u8());
            prop_assert!(optimised.iter().zip(&plain).all(|(a, b)| a.abs_diff(*b) <= 1), "{optimised:?}\n{plain:?}");
        }
    }
}
