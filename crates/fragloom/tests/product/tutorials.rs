//! Each kind of example that the tutorials of Shadertoy, LÖVE and the WebGL playground give.

use image::{Rgba, RgbaImage};

use crate::support::Folder;

/// Renders at 8x8 over three inputs: a ramp (red across, green down), plain blue at half the width, and a mask that
/// is white on the left and clear on the right.
fn render(text: &str, options: &str) -> RgbaImage {
    let folder = Folder::with(&[("a.glsl", text)]);
    let inputs = [
        RgbaImage::from_fn(8, 8, |x, y| Rgba([x as u8 * 30, y as u8 * 30, 0, 255])),
        RgbaImage::from_pixel(4, 8, Rgba([0, 0, 255, 255])),
        RgbaImage::from_fn(8, 8, |x, _| Rgba([if x < 4 { 255 } else { 0 }; 4])),
    ];
    inputs.iter().enumerate().for_each(|(index, input)| input.save(folder.path(format!("{index}.png"))).unwrap());
    folder.render(&format!("a.glsl -i 0.png -i 1.png -i 2.png {options}"))
}

#[track_caller]
fn assert_near(picture: &RgbaImage, place: (u32, u32), wanted: [u8; 3], what: &str) {
    let found = picture[place].0;
    assert!(found.iter().zip(wanted).all(|(found, wanted)| found.abs_diff(wanted) <= 1), "{found:?} from {what}");
}

#[test]
fn shadertoy_discs_add_subtract_and_take_colour() {
    let disc = "float disc(vec2 at, float size) { return smoothstep(size, size - .01, length(at)); }";
    for (shade, middle, edge) in [
        ("float v; if (length(at) > .25) v = 1.; else v = 0.; o = vec4(v);", [0; 3], [255; 3]),
        ("o = vec4(1. - disc(at, .25));", [0; 3], [255; 3]),
        (
            "float v = disc(at, 2.); v -= disc(at, .25); v -= disc(at, .2); o.rgb = vec3(0, 1, .2) * v;",
            [0; 3],
            [0, 255, 51],
        ),
    ] {
        let centred = "vec2 at = p / iResolution.xy - .5; at.x *= iResolution.x / iResolution.y;";
        let picture = render(&format!("{disc} void mainImage(out vec4 o, in vec2 p) {{ {centred} {shade} }}"), "");
        assert_near(&picture, (4, 4), middle, shade);
        assert_near(&picture, (0, 4), edge, shade);
    }
}

#[test]
fn a_missing_semicolon_is_reported_on_its_own_line() {
    let text = "void mainImage(out vec4 o, in vec2 p) {\n    float size = .25\n    float v = step(size, p.x);\n}";
    let error = Folder::with(&[("a.glsl", text)]).error("render a.glsl -o out.png");
    assert!(error.starts_with("error: expected `;`, found `float`\n --> a.glsl:2:18"), "{error}");
}

#[test]
fn love_effects_read_their_arguments_and_externs() {
    for (body, wanted) in [
        ("return Texel(texture, uv) * tint;", [180, 30, 0]),
        ("return vec4(0.0, 1.0, 0.0, 1.0);", [0, 255, 0]),
        ("if (uv.x > 0.5) { return vec4(1); } else { return vec4(0); }", [255; 3]),
        ("return vec4(px.x > 6, px.y > 6, 0, 1);", [255, 0, 0]),
        ("vec4 c = Texel(texture, uv); number grey = (c.r + c.g + c.b) / 3.0; c.rgb = vec3(grey); return c;", [70; 3]),
        ("return vec4(gl_FragCoord.y / 8, dFdy(px.y), love_ScreenSize.z, 1);", [48, 255, 255]),
        ("return vec4(px.x / span, px.y / love_ScreenSize.y, 0, 1);", [128, 48, 0]),
    ] {
        let text = format!("extern number span; vec4 effect(vec4 tint, Image texture, vec2 uv, vec2 px) {{ {body} }}");
        assert_near(&render(&text, "-D span=13"), (6, 1), wanted, body);
    }
}

#[test]
fn playground_snippets_mix_colours_pictures_and_masks() {
    for (colour, wanted) in [
        ("vec4(0.2, 0.4, 0.6, 1.0)", [51, 102, 153]),
        ("vec4(0.1) / vColour", [26, 51, 128]),
        ("vec4(vColour.brg, 1.0)", [51, 255, 128]),
        ("texture2D(texture, t) * vColour", [180, 15, 0]),
        ("texture2D(texture, t + 0.5)", [210, 0, 0]),
        ("texture2D(texture, fract(t + 0.5))", [60, 150, 0]),
        ("texture2D(texture, (t - 0.5) / 2. + 0.5)", [143, 68, 0]),
        ("texture2D(texture, clamp(abs(t - 0.5), vec2(0.0), min(t, vec2(0.1875))))", [30, 180, 0]),
        ("mix(texture2D(texture1, t), texture2D(texture, t), pow(t.x, 2.0))", [119, 20, 87]),
        ("mix(texture2D(texture1, t), texture2D(texture, t), texture2D(texture2, t))", [0, 0, 255]),
        ("mix(vec4(0.0), vec4(1.0), texture2D(texture2, t / (width / width1) * height / height1).a)", [255; 3]),
        ("vec4(pow(2.0, -fract(-log2(length(t)) + atan(t.y, t.x))))", [170; 3]),
    ] {
        let text = format!("lowp vec2 t = vTexcoord;\n// A comment.\nlowp vec4 c = {colour};\ngl_FragColor = c;");
        assert_near(&render(&text, "-D corners=1;0.5;0.2;1"), (6, 1), wanted, colour);
    }
}
