//! The options of a lone shader file, and the same file in a scene.

use image::RgbaImage;

use crate::support::Folder;

const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];
const WHITE: [u8; 4] = [255; 4];

/// A folder with a shader `a.glsl`, and `in.png`: red and green over blue and white.
fn with_shader(text: &str) -> Folder {
    let folder = Folder::with(&[("a.glsl", text)]);
    RgbaImage::from_raw(2, 2, [RED, GREEN, BLUE, WHITE].concat()).unwrap().save(folder.path("in.png")).unwrap();
    folder
}

fn effect(externs: &str, colour: &str) -> Folder {
    with_shader(&format!("{externs}\nvec4 effect(vec4 color, Image tex, vec2 uv, vec2 px) {{ return {colour}; }}"))
}

fn corner(folder: &Folder, options: &str) -> [u8; 4] {
    folder.render(&format!("a.glsl --size 2x2 {options}"))[(0, 0)].0
}

#[test]
fn a_channel_repeats_has_mipmaps_and_starts_at_the_bottom_until_told_otherwise() {
    let folder =
        with_shader("uniform vec3 at; void mainImage(out vec4 o, vec2 p) { o = textureLod(iChannel0, at.xy, at.z); }");
    let read = |at: &str, options: &str| corner(&folder, &format!("-i in.png -D at={at} {options}"));
    assert_eq!(read("1.25;0.25;0", ""), BLUE);
    assert!(read("0.25;0.25;1", "")[..3].iter().all(|part| part.abs_diff(128) <= 1));
    assert_eq!(read("1.25;0.25;0", "--sampler 0=noflip"), RED);
    assert_eq!(["1.25;0.25;0", "1.75;0.25;0"].map(|at| read(at, "--sampler 0=mirror")), [WHITE, BLUE]);
    assert_eq!(read("1.25;0.4;1", "--sampler iChannel0=nearest,clamp"), WHITE);
    assert!(folder.error("render a.glsl -o o.png -i in.png --sampler 1=clamp").contains("no input or sampler `1`"));
    assert!(folder.exits(2, "render a.glsl -o o.png --sampler 0=wrap").1.contains("`wrap` is not a way to sample"));
}

#[test]
fn the_pointer_is_pressed_at_the_first_frame_and_then_held() {
    let folder =
        with_shader("void mainImage(out vec4 o, vec2 p) { o.rgb = vec3(iMouse.xy + iMouse.zw, iMouse.y) / 255.; }");
    assert_eq!(corner(&folder, "--mouse 10,20"), [20, 40, 20, 255]);
    assert_eq!(corner(&folder, "--mouse 10,20 --frame 1"), [20, 0, 20, 255]);
    let folder =
        with_shader("uniform vec2 u_mouse, mouse; void main() { gl_FragColor = vec4(u_mouse / 255., mouse); }");
    assert_eq!(corner(&folder, "--mouse 2,1"), [2, 1, 255, 255]);
}

#[test]
fn love_has_a_draw_colour_and_is_blended_over_black() {
    let folder = effect("", "Texel(tex, uv) * color");
    assert_eq!(corner(&folder, "--color 1,0.2,0"), [255, 51, 0, 255]);
    assert_eq!(corner(&folder, "-i in.png --color 1;1;1;0.2"), [51, 0, 0, 255]);
    assert_eq!(corner(&folder, "-i in.png --color 1,1,1,0.2 --alpha"), [255, 0, 0, 51]);
    let other = with_shader("gl_FragColor = vColour;").error("render a.glsl -o o.png --color 1,1,1");
    assert_eq!(other, "error: only LÖVE has a draw colour, and this shader is webgl\n");
}

#[test]
fn an_extern_named_time_runs_unless_it_is_set() {
    let folder = effect("extern number time = 0;", "vec4(time, 0, 0, 1)");
    assert_eq!(corner(&folder, "--time 0.2"), [51, 0, 0, 255]);
    assert_eq!(corner(&folder, "--time 0.2 -D time=1"), RED);
}

#[test]
fn an_extern_image_is_a_named_picture_else_the_next_input_else_white() {
    let folder = effect("extern Image mask;", "Texel(mask, uv)");
    assert_eq!(
        ["-D mask=in.png", "-i in.png -i in.png", "-i in.png"].map(|given| corner(&folder, given)),
        [RED, RED, WHITE]
    );
    assert_eq!(corner(&folder, "-D mask=in.png --sampler mask=flip"), BLUE);
    assert!(folder.error("render a.glsl -o o.png -D mask=absent").contains("cannot read absent"));
}

#[test]
fn a_void_effect_writes_its_own_canvases() {
    let text = "uniform Image MainTex;
        void effect() { love_Canvases[0] = Texel(MainTex, VaryingTexCoord.xy); love_Canvases[1] = love_PixelColor.bgra; }";
    assert_eq!(corner(&with_shader(text), "-i in.png --color 0,0,0"), RED);
}

#[test]
fn a_lua_file_is_read_and_not_run() {
    let lua = "os.remove('main.lua')
        local red = love.graphics.newShader[[vec4 effect(vec4 c, Image t, vec2 u, vec2 p) { return vec4(1, 0, 0, 1); }]]
        local blue = love.graphics.newShader[[vec4 effect(vec4 c, Image t, vec2 u, vec2 p) { return vec4(0, 0, 1, 1); }]]";
    let folder = Folder::with(&[("main.lua", lua)]);
    let picked =
        ["", "--shader blue", "--shader 2"].map(|pick| folder.render(&format!("main.lua --size 2x2 {pick}"))[(0, 0)].0);
    assert_eq!(picked, [RED, BLUE, BLUE]);
}

#[test]
fn a_define_that_does_not_fit_gets_the_list_of_uniforms() {
    let folder = with_shader(
        "uniform vec3 tint; uniform bool opaque; uniform float idle[2];\nvoid mainImage(out vec4 o, vec2 p) { o.rgb = opaque ? 1. - tint : tint; }",
    );
    assert_eq!(corner(&folder, "-D tint=1;0;0 -D idle=1;2"), RED);
    assert_eq!(corner(&folder, "-D tint=1;0;1 -D opaque=true"), GREEN);
    let errors =
        ["tnit=1", "tint=1;2", "tint=1,0,0"].map(|define| folder.error(&format!("render a.glsl -o o.png -D {define}")));
    insta::assert_snapshot!(errors.concat());
}

#[test]
fn a_define_may_be_for_a_template() {
    let folder = with_shader("${HEADER}\nout vec4 color;\nvoid main() { color = vec4(0, ${float(level)}, 0, 1); }");
    assert_eq!(corner(&folder, "-D level=1"), GREEN);
}

#[test]
fn explain_lists_the_uniforms() {
    let folder = effect("extern vec2 push[2] = vec2[](vec2(1), vec2(0.5)); extern int idle;", "push[1].xyxy");
    let explanation = folder.run("explain a.glsl");
    insta::assert_snapshot!(explanation.split("\n\n").next().unwrap());
}

#[test]
fn a_dialect_overrules_detection() {
    let folder =
        with_shader("#version 330\nin vec2 coord; out vec4 color; void main() { color = vec4(.2, .2, .2, 1); }");
    assert_eq!(["", "--dialect webgl"].map(|dialect| corner(&folder, dialect)[0]), [124, 51]);
}

#[test]
fn every_dialect_runs_in_a_scene_over_children_and_under_filters() {
    for text in [
        "uniform float amount; void mainImage(out vec4 o, vec2 p) { o = texture(iChannel0, p / 2.).gbra * amount; }",
        "extern number amount; vec4 effect(vec4 c, Image t, vec2 uv, vec2 p) { return Texel(t, uv).gbra * amount; }",
        "gl_FragColor = texture2D(texture, vTexcoord).gbra;",
        "uniform sampler2D any; varying vec2 vUv; void main() { gl_FragColor = texture2D(any, vUv).gbra; }",
    ] {
        let folder = with_shader(text);
        for source in ["filename='a.glsl'", "fragment=read('a.glsl')"] {
            let shader =
                format!("        !shader {source} amount=1\n            !image filename='in.png' flip=:vertical");
            folder.write("a.fl", format!("!window size=2;2\n    !transform scale=-1;1\n{shader}\n"));
            assert_eq!(folder.render("a.fl").into_raw(), [WHITE, GREEN, RED, BLUE].concat(), "{text}");
        }
    }
}

#[test]
fn a_scene_can_set_the_draw_colour_samplers_and_a_uniform_named_like_an_attribute() {
    let folder = effect("extern vec2 size;", "Texel(tex, size) * color");
    let shader = "!shader filename='a.glsl' uniform_size=1.75;1.75 color=0;1;0 samplers='0=repeat'";
    folder.write("a.fl", format!("!window size=2;2\n    {shader}\n        !image filename='in.png'\n"));
    assert_eq!(folder.render("a.fl")[(0, 0)].0, GREEN);
    assert!(folder.error("render a.fl -o o.png --color 1,1,1").contains("only a lone shader takes `--color`"));
}

#[test]
fn a_webgl_program_can_have_its_own_vertex_shader() {
    let folder = with_shader("varying vec2 place; void main() { gl_FragColor = vec4(step(.5, place), 0., 1.); }");
    let vertex = "attribute vec3 a_position; attribute vec2 a_texCoord; varying vec2 place;
        void main() { place = a_texCoord.yx; gl_Position = vec4(a_position, 1.); }";
    folder.write("a.vert", vertex);
    folder.write("a.fl", "!window size=2;2\n    !shader filename='a.glsl' vertex=read('a.vert')\n");
    assert_eq!(folder.render("a.fl")[(0, 0)].0, RED);
}

#[test]
fn an_input_that_no_sampler_is_left_for_is_named() {
    let toy = with_shader("void mainImage(out vec4 o, vec2 p) { o = texture(iChannel3, p / 2.); }");
    let four = "-i in.png ".repeat(4);
    assert_eq!(corner(&toy, &four), RED);
    let said = toy.error(&format!("render a.glsl {four} -i ./in.png -o o.png"));
    assert!(said.starts_with("error: a Shadertoy shader has 4 channels, so none is left for ./in.png"), "{said}");

    let love = effect("extern Image mask;", "Texel(mask, uv)");
    let said = |count| love.exits(0, &format!("render a.glsl {} -q -o o.png", "-i in.png ".repeat(count))).1;
    assert_eq!([said(2), said(3)], ["", "warning: the shader has no sampler left for in.png, so it is ignored\n"]);
}

#[test]
fn a_choice_is_set_by_its_name() {
    let folder = with_shader(
        "uniform int hue; // Hue: red | green | blue\nvoid mainImage(out vec4 o, vec2 p) { o = vec4(0); o[hue] = 1.; }",
    );
    assert_eq!(["-D hue=green", "-D hue=Blue", "-D hue=0"].map(|line| corner(&folder, line)), [GREEN, BLUE, RED]);
    let error = folder.error("render a.glsl -D hue=pink -o a.png");
    assert!(error.contains("`hue` takes a number or one of red, green, blue"), "{error}");
    folder.write("a.fl", "!window size=2;2\n    !shader filename='a.glsl' hue=:blue\n");
    assert_eq!(folder.render("a.fl")[(0, 0)].0, BLUE);
}

#[test]
fn an_include_is_found_in_a_library_and_a_macro_is_defined() {
    let shader = "#include \"tones/red.glsl\"\n#include <green.glsl>\nvoid mainImage(out vec4 o, vec2 p) { o = vec4(R, G, B, 1); }";
    let folder = Folder::with(&[
        ("a.glsl", shader),
        ("green.glsl", "const float G = 1.;"),
        ("shelf/tones/red.glsl", "#include \"parts/r.glsl\""),
        ("shelf/tones/parts/r.glsl", "const float R = 1.;"),
        ("shelf/tones/green.glsl", "const float G = 0.;"),
    ]);
    assert_eq!(corner(&folder, "-I shelf --macro B"), WHITE);
    assert_eq!(corner(&folder, "-I shelf/tones --macro B=1-1"), RED);
    assert!(folder.command("check a.glsl --macro B").env("FRAGLOOM_PATH", "shelf").status().unwrap().success());
    assert!(folder.error("check a.glsl").contains("give that folder with `-I`"));
}
