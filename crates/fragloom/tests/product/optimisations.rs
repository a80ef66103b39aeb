//! Random trees give the same picture with the optimisations on and off.

use fragloom::Encoding;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use crate::support::{Show, decibels, shader_node};

const SHADERTOY: &str = "!shader fragment='mat2 turn(float a) { return mat2(cos(a), sin(a), -sin(a), cos(a)); } \
    float t = iTime * .5; void mainImage(out vec4 o, vec2 p) { p = (p / iResolution.y - .5) * turn(t); \
    for (int i = 0; i < 3; i++) o[i] = .5 + .5 * sin(p.x * 5. + cos(t + float(i))) + fwidth(p.y); }'";
const LOVE: &str = "!shader fragment='extern number time; vec4 effect(vec4 c, Image t, vec2 uv, vec2 at) \
    { return Texel(t, uv * .9 + sin(time) * .05).bgra * c; }'";

fn source() -> impl Strategy<Value = String> {
    select(vec![
        shader_node("color = vec4(coord, .5 + .5 * sin(time + coord.x * 9.), 1.);"),
        shader_node(
            "color = vec4(3., 2., coord.x, 1.) * smoothstep(.3, .1, distance(coord, vec2(.4 + .1 * time, .5)));",
        ),
        shader_node(
            "color = vec4(coord.yx, .2, 1.) * .8; for (float i = 0.; i < coord.x * 3.; i++) color.b += coord.y * .1;",
        ),
        shader_node("if (coord.x < .3) discard; color = vec4(.1, .6, .1, .7);"),
        SHADERTOY.to_owned(),
        "!noise scale=0.01 components=3 z=frame*9".to_owned(),
        "!noise scale=0.1 octaves=2".to_owned(),
        "!reference id=:whole".to_owned(),
    ])
}

fn filter() -> impl Strategy<Value = String> {
    let kinds = select(vec![
        "!adjust exposure=beat/2 hue=0.2 tonemap=:aces".to_owned(),
        "!adjust saturation=0.5 contrast=0.8 shadows=1".to_owned(),
        "!bloom radius=24".to_owned(),
        "!blur radius=3".to_owned(),
        "!blur radius=(20+frame*9;11)".to_owned(),
        "!chromakey saturation=0.3 range=0.12 radius=4".to_owned(),
        "!edges radius=18 mixer=0.3".to_owned(),
        "!feedback mixer=0.3 rotate=0.02".to_owned(),
        "!flare".to_owned(),
        "!kaleid rotation=beat/7".to_owned(),
        "!noise scale=0.05 tscale=9".to_owned(),
        "!transform rotate=0.07+beat/9 scale=0.8".to_owned(),
        "!transform keystone=0.2 nearest=true".to_owned(),
        "!vignette fade=:quad".to_owned(),
        "!shader".to_owned(),
        shader_node("color = texture(texture0, coord).gbra * .9;"),
        shader_node("color = mix(texture(texture0, coord + .05), texture(last, coord), .5);"),
        LOVE.to_owned(),
    ]);
    let extras = select(vec![
        "",
        "",
        "",
        "alpha=0.7",
        "colorbits=8",
        "size=41;37",
        "repeat=true",
        "border=0.2;0;0;1",
        "composite=:add",
        "composite=:multiply",
    ]);
    (kinds, extras).prop_map(|(kind, extra)| format!("{kind} {extra}"))
}

fn tree() -> impl Strategy<Value = String> {
    source().prop_recursive(4, 8, 2, |inner| {
        (filter(), prop::collection::vec(inner, 1..3))
            .prop_map(|(filter, children)| format!("{filter} << (({}))", children.join(");(")))
    })
}

proptest! {
    #![proptest_config(Config { cases: 32, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 64, ..Config::default() })]

    #[test]
    fn the_optimised_and_plain_paths_agree(filter in filter(), tree in tree()) {
        let scene = format!("!window size=90;61 id=:whole\n    {filter}\n        {tree}\n");
        let mut optimised = Show::new(&scene, false);
        let mut plain = Show::new(&scene, true);
        for frame in 0..3 {
            let [optimised, plain] = [&mut optimised, &mut plain].map(|show| show.next(Encoding::default()).to_u8());
            let score = decibels(&optimised, &plain);
            prop_assert!(score >= 42.0, "{score:.1} dB on frame {frame} of\n{scene}");
        }
    }
}

#[test]
fn an_input_that_is_read_only_at_its_own_pixel_is_merged_and_no_other_is() {
    let cases = [
        ("o = texture(iChannel0, p / iResolution.xy);", true),
        ("vec2 uv = p.xy / iResolution.xy; o = texture(iChannel0, uv) * texture(iChannel0, uv.xy);", true),
        ("o = texture(iChannel0, gl_FragCoord.xy / span);", true),
        ("vec2 uv = p / iResolution.xy; uv.x += .2; o = texture(iChannel0, uv);", false),
        ("p *= .5; o = texture(iChannel0, p / iResolution.xy);", false),
        ("vec2 uv = p / iResolution.xy; { vec2 uv = vec2(.3); o = texture(iChannel0, uv); }", false),
        ("vec2 uv = p / iResolution.xy; halve(uv); o = texture(iChannel0, uv);", false),
        ("o = texture(iChannel0, p / iResolution.xy) - texture(iChannel0, p / span);", false),
        ("o = texture(iChannel0, p / iResolution.yx);", false),
        ("o = read(gl_FragCoord.xy) + read(p.yx);", false),
    ];
    let folder = crate::support::Folder::with(&[]);
    image::RgbImage::from_fn(16, 8, |x, y| image::Rgb([16 * x as u8, 32 * y as u8, 99]))
        .save(folder.path("in.png"))
        .unwrap();
    for (body, is_merged) in cases {
        let read =
            if body.contains("read") { "vec4 read(vec2 p) { return texture(iChannel0, p / span); }" } else { "" };
        let shader = format!(
            "uniform vec2 span = vec2(24, 6); void halve(inout vec2 it) {{ it *= .5; }} {read}\n\
             void mainImage(out vec4 o, vec2 p) {{ {body} }}"
        );
        folder.write("own.glsl", &shader);
        folder.write("hidden.glsl", shader.replace("texture(iChannel0, ", "texture(iChannel0, iTime + "));
        assert_eq!(folder.run("explain own.glsl -i in.png").contains("fl_colour_iChannel0"), is_merged, "{body}");
        for options in ["", "--size 9x20", "--supersample 2"] {
            let [own, hidden] =
                ["own", "hidden"].map(|name| folder.render(&format!("{name}.glsl -i in.png {options}")));
            crate::footage::assert_close(&own, &hidden, 2);
        }
    }
}
