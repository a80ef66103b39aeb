//! Files written for glslViewer, the Shader Toy extension, Bonzomatic and other versions of LÖVE.

use fragloom::{Dialect, Document, Encoding, Engine, EngineOptions, Files, Keyboard, Moment, Options};
use image::{Rgba, RgbaImage};

use crate::support::Folder;

fn probe(folder: &Folder, arguments: &str) -> Vec<f64> {
    let (printed, said) = folder.exits(0, &format!("render {arguments} --size 8x8 --probe 0,0"));
    assert_eq!(said, "");
    printed.split_whitespace().map(|number| (number.parse::<f64>().unwrap() * 100.0).round() / 100.0).collect()
}

fn save(folder: &Folder, name: &str, [red, green, blue]: [u8; 3]) {
    RgbaImage::from_pixel(2, 2, Rgba([red, green, blue, 255])).save(folder.path(name)).unwrap();
}

#[test]
fn each_starter_is_taken_for_its_own_dialect_and_passes_the_check() {
    for dialect in Dialect::ALL {
        let (folder, file) = (Folder::with(&[]), format!("{dialect}.{}", dialect.rules().starter.0));
        folder.run(&format!("new {dialect}"));
        assert_eq!(folder.exits(0, &format!("check {file}")).1, "", "{dialect}");
        assert!(folder.run(&format!("explain {file}")).contains(&format!("dialect: {dialect}\n")), "{dialect}");
    }
}

#[test]
fn glslviewer_draws_buffers_then_the_picture_then_post_processing() {
    let code = "uniform sampler2D u_doubleBuffer0, u_scene;
        uniform sampler2D u_buffer1; // 0.5
        uniform vec2 u_resolution; uniform float u_pixelDensity;
        void main() {
        #if defined(BUFFER_0)
        #elif defined(BUFFER_1)
            gl_FragColor = vec4(u_resolution.x / 40.);
        #elif defined(DOUBLE_BUFFER_0)
            gl_FragColor = texture2D(u_doubleBuffer0, vec2(.5)) + texture2D(u_buffer1, vec2(.5));
        #elif defined(POSTPROCESSING)
            gl_FragColor = vec4(0., texture2D(u_scene, vec2(.5)).rg, u_pixelDensity);
        #else
            gl_FragColor = vec4(texture2D(u_doubleBuffer0, vec2(.5)).r, 1., 0., 1.);
        #endif
        }";
    let folder = Folder::with(&[("a.frag", code)]);
    assert_eq!(probe(&folder, "a.frag --frame 2"), [0.0, 0.3, 1.0, 1.0]);
    folder.write(
        "b.frag",
        "uniform sampler2D u_flood0;\n#ifdef FLOOD_0\n#endif\nvoid main() { gl_FragColor = vec4(1); }",
    );
    assert!(folder.error("check b.frag").contains("`FLOOD_0` pass is not supported"));
}

#[test]
fn directives_bind_shaders_pictures_and_cubemaps() {
    let image = "#iChannel0 'file://buffers/count.glsl' // counts
        #iChannel7 \"red.png\"
        #iChannel2 \"file://sky_{}.png\"
        #iChannel2::Type \"CubeMap\"
        void mainImage(out vec4 o, vec2 p) {
            o = vec4(texture(iChannel0, p).r, texture(iChannel7, p).r, texture(iChannel2, vec3(0, -1, 0)).b, 1);
        }";
    let count = "#iChannel0 \"self\"\nvoid main() { gl_FragColor = texture(iChannel0, vec2(.5)) + 2.; }";
    let folder = Folder::with(&[("a.glsl", image), ("buffers/count.glsl", count)]);
    assert!(folder.error("check a.glsl").contains("cannot find six faces"));
    for (level, face) in (0..).zip(["px", "nx", "py", "ny", "pz", "nz"]) {
        save(&folder, &format!("sky_{face}.png"), [0, 0, 51 * level]);
    }
    assert!(folder.error("check a.glsl").contains("a.glsl:2:"));
    save(&folder, "red.png", [102, 0, 0]);
    assert_eq!(probe(&folder, "a.glsl --frame 2"), [6.0, 0.4, 0.6, 1.0]);
}

#[test]
fn a_channel_is_sampled_as_its_settings_say() {
    let folder = Folder::with(&[]);
    RgbaImage::from_fn(2, 1, |x, _| Rgba([255 * x as u8, 0, 0, 255])).save(folder.path("ramp.png")).unwrap();
    for (setting, expected) in [("Type 'Texture2D'", 0.3), ("WrapMode 'Clamp'", 1.0), ("MagFilter 'Nearest'", 0.0)] {
        let main = "void mainImage(out vec4 o, vec2 p) { o = texture(iChannel0, vec2(1.1, .5)); }";
        folder.write("a.glsl", format!("#iChannel0::{setting}\n#iChannel0 'ramp.png'\n{main}"));
        assert_eq!(probe(&folder, "a.glsl")[0], expected, "{setting}");
    }
}

#[test]
fn directives_give_parameters_their_defaults_and_ranges() {
    let code = "#iUniform float step = 0.25 in { 0.0, 2.0 } step 0.25
        #iUniform color3 tint = color3(0.5)
        #iUniform float low in { -3, 3 }
        void mainImage(out vec4 o, vec2 p) { o = vec4(step, tint.g, low, 1); }";
    let folder = Folder::with(&[("a.glsl", code)]);
    assert_eq!(probe(&folder, "a.glsl"), [0.25, 0.5, -3.0, 1.0]);
    assert_eq!(probe(&folder, "a.glsl -D step=1 -D tint=0"), [1.0, 0.0, -3.0, 1.0]);
    folder.write("a.glsl", code.replace("color3(0.5)", "colour3(0.5)"));
    assert!(folder.error("check a.glsl").contains("a.glsl:2:"));
}

#[test]
fn a_key_is_pressed_held_toggled_and_released() {
    let code = "#iKeyboard
        void mainImage(out vec4 o, vec2 p) {
            o = vec4(isKeyDown(Key_A), isKeyPressed(Key_A) || isKeyReleased(Key_A), isKeyToggled(Key_A), 1);
        }";
    let options =
        Options { files: Files::default().with_file("a.glsl", code), size: Some([1, 1]), ..Options::default() };
    let (mut engine, mut keyboard) = (Engine::new(&EngineOptions::default()).unwrap(), Keyboard::default());
    let mut document = Document::open("a.glsl".as_ref(), &options).unwrap();
    for (frame, expected) in (0..).zip([[255, 255, 255], [255, 0, 255], [0, 255, 255], [0, 0, 255]]) {
        if frame < 2 {
            keyboard.press(b'A')
        } else {
            keyboard.release(b'A')
        }
        let moment = Moment { keyboard: keyboard.clone(), ..document.clock(None).at(frame) };
        assert_eq!(engine.picture(&mut document, &moment, Encoding::default()).unwrap().to_u8()[..3], expected);
        keyboard.end_frame();
    }
}

const BONZOMATIC: &str = "#version 410 core
    uniform float fGlobalTime; uniform sampler1D texFFT, texFFTSmoothed, texFFTIntegrated;
    uniform sampler2D texPreviousFrame, texChecker, texNoise;
    layout(location = 0) out vec4 out_color;
    float band(sampler1D bands) { return texelFetch(bands, textureSize(bands, 0) * 3 / 4, 0).r; }";

#[test]
fn bonzomatic_hears_every_band_and_follows_it() {
    let main = "void main() {
        out_color = vec4(texture(texFFT, 768.5 / 1024.).r, band(texFFTSmoothed), band(texFFTIntegrated), 1);
        out_color.r += texture(texNoise, vec2(.5)).r;
    }";
    let folder = Folder::with(&[("a.glsl", &format!("{BONZOMATIC}{main}"))]);
    folder.ffmpeg("-f lavfi -i aevalsrc=0.25*sin(2*PI*16537.5*t):s=44100:d=2 tone.wav");
    save(&folder, "grey.png", [124; 3]);
    // Frame 0 has heard nothing, and the next three have heard the tone.
    for inputs in ["-i tone.wav -i grey.png", "-i grey.png -i tone.wav"] {
        assert_eq!(probe(&folder, &format!("a.glsl {inputs} --fps 10 --frame 3")), [0.7, 0.14, 0.91, 1.0]);
    }
}

#[test]
fn bonzomatic_reads_its_last_frame_clamped_and_opaque() {
    let main = "void main() { vec4 last = texture(texPreviousFrame, vec2(.5)); out_color = vec4(last.rg + vec2(.2, 2), last.a, 0); }";
    let folder = Folder::with(&[("a.glsl", &format!("{BONZOMATIC}{main}"))]);
    assert_eq!(folder.render("a.glsl --size 1x1 --frame 2").as_raw(), &[153, 255, 255, 255]);
}

#[test]
fn every_version_of_love_has_its_names_and_entry_points() {
    let pixel = "uniform Image MainTex; in vec4 VaryingTexCoord; out vec4 result;
        void pixelmain() { result = Texel(MainTex, VaryingTexCoord.xy); }";
    let both = format!(
        "#ifdef VERTEX
        layout(location = 0) in vec2 place; in vec2 VertexTexCoord; out vec4 VaryingTexCoord;
        void vertexmain() {{ love_Position = ClipSpaceFromLocal * vec4(place, 0, 1); VaryingTexCoord = VertexTexCoord.xyxy; }}
        #else\n{pixel}\n#endif"
    );
    let shaders = [
        "vec4 effect(vec4 c, Image t, vec2 uv, vec2 p) { return texture2D(_tex0_, gl_TexCoord[0].xy) * gl_Color; }",
        "void effects(vec4 c, Image t, vec2 uv, vec2 p) { love_Canvases[0] = Texel(t, uv); }",
        "vec4 effect(vec4 c, Image t, vec2 uv, vec2 p) { return VideoTexel(uv) * float(__VERSION__ == 330); }",
        "extern ArrayImage MainTex;
        vec4 layer(ArrayImage layers) { return Texel(layers, VaryingTexCoord.xyz) * textureSize(layers, 0).z; }
        void effect() { love_RenderTargets[0] = layer(MainTex); }",
        pixel,
        &both,
    ];
    let (folder, picture) =
        (Folder::with(&[]), RgbaImage::from_fn(2, 2, |x, y| Rgba([200 * x as u8, 100 * y as u8, 9, 255])));
    picture.save(folder.path("in.png")).unwrap();
    for shader in shaders {
        folder.write("a.glsl", shader);
        assert_eq!(folder.render("a.glsl -i in.png"), picture, "{shader}");
    }
}

#[test]
fn constants_that_lua_sends_are_defaults() {
    let code = "local GAIN = 2.5e-1
        local other = love.graphics.newShader 'vec4 effect(vec4 c, Image t, vec2 u, vec2 p) { return c; }'
        self.shader = love.graphics.newShader [[
            extern number gain, late = 7; extern mat2 turn; extern vec2 points[3];
            vec4 effect(vec4 c, Image t, vec2 u, vec2 p) { return vec4(gain, turn[1][0], points[1].y, late); }
        ]]
        other:send('gain', 9)
        self.shader:send('gain', GAIN)
        self.shader:send('turn', {{1, 2}, {3, 4}})
        self.shader:send('points', {0, 0}, {1, -.5})
        self.shader:send('late', 2 * love.timer.getTime())";
    let folder = Folder::with(&[("a.lua", code)]);
    assert_eq!(probe(&folder, "a.lua --shader shader"), [0.25, 2.0, -0.5, 7.0]);
    assert_eq!(probe(&folder, "a.lua --shader shader -D gain=1")[0], 1.0);
}

#[test]
fn a_format_that_does_not_run_is_named_and_a_comment_is_no_sign_of_one() {
    let folder = Folder::with(&[]);
    for (code, format) in [
        ("shader_type canvas_item;\nvoid fragment() { COLOR = vec4(1.); }", "a Godot shader"),
        ("float4 main(float2 uv : TEXCOORD) : SV_Target { return 1; }", "in HLSL"),
        ("@fragment\nfn main() -> @location(0) vec4f { return vec4f(1); }", "in WGSL"),
        ("//!HOOK MAIN\nvec4 hook() { return HOOKED_tex(HOOKED_pos); }", "a shader for mpv"),
        ("o+=length(FC.xy/r);", "twigl"),
    ] {
        folder.write("a.glsl", code);
        let said = folder.error("render a.glsl -o a.png");
        assert!(said.contains(format) && said.contains("which fragloom does not run"), "{said}");
    }
    folder.write("a.glsl", "// Was SV_Target.\nvoid mainImage(out vec4 o, vec2 p) { o = nothing; }");
    assert!(folder.error("check a.glsl").contains("`nothing`"));
}
