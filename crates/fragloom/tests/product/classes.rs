//! Trial's classes, and combination in the other dialects.

use fragloom::trial::{Class, Classes, Dispatch, Instance, Kernel, Slot, Stage};
use fragloom::{Engine, EngineOptions, Files};

use crate::support::Folder;

const CLASSES: &str = r##"(define-shader-entity green (vertex-entity) ())
(define-class-shader (green :fragment-shader)
  "out vec4 color;
void main() { color = vec4(0, 1, 0, 1); }")

(define-shader-entity from-path () ())
(define-class-shader (from-path :fragment-shader) (pool-path 'art #p"blue.frag"))

(define-shader-entity sectioned () () (:shader-file (art "sectioned.glsl")))

(define-asset (art sky) shader #p"sky.glsl")

(define-shader-entity lit ()
  ((red-level :initform 0.2 :uniform T)
   (sun :initform 0.4 :uniform "sun.power")
   (haze :initform 0.6 :uniform T)
   (absent :initform "ignored" :uniform T)
   (steps :initform 1 :constant T)))
(define-class-shader (lit :fragment-shader)
  "#include (art sky)
struct Sun { float power; };
uniform Sun sun;
uniform float red_level;
void main() { color = vec4(red_level * float(STEPS), sun.power, haze, 1.0); }")

(define-shader-pass inverting (per-object-pass) ())
(define-class-shader (inverting :fragment-shader) "void main@after() { color.rgb = 1.0 - color.rgb; }")"##;

const SECTIONED: &str = "#section FRAGMENT_SHADER
#include (art:art \"blue.frag\")
#include (trial:trial trial:standard-environment-information)
void main() { call_next_method(); color.rg = vec2(uv.x * float(view_size.x) / 2.5, tt); }";

fn project() -> Folder {
    Folder::with(&[
        ("game.lisp", CLASSES),
        ("art/blue.frag", "void main() { color = vec4(0, 0, 1, 1); }"),
        ("art/sectioned.glsl", SECTIONED),
        ("art/sky.glsl", "layout(std140) uniform Sky { float haze; };"),
    ])
}

fn colour(folder: &Folder, arguments: &str) -> [u8; 4] {
    folder.render(&format!("{arguments} --pool art=art --size 2x2"))[(0, 0)].0
}

#[test]
fn each_way_of_giving_a_class_its_shader_is_drawn() {
    let folder = project();
    let on_sphere = |options| folder.render(&format!("game.lisp --class green {options} --size 9x9"))[(4, 4)].0;
    assert_eq!(on_sphere(""), [0, 255, 0, 255]);
    assert_eq!(colour(&folder, "game.lisp --class FROM-PATH"), [0, 0, 255, 255]);
    assert_eq!(colour(&folder, "game.lisp --class sectioned --time 0.4"), [51, 102, 255, 255]);
    assert_eq!(on_sphere("--pass inverting"), [255, 0, 255, 255]);
    folder.write("more.glsl", "void main@after() { color.r = 1.0; }");
    assert_eq!(colour(&folder, "more.glsl --classes game.lisp --class from-path"), [255, 0, 255, 255]);
}

#[test]
fn slots_and_defines_set_uniforms_fields_blocks_and_constants() {
    let folder = project();
    assert_eq!(colour(&folder, "game.lisp --class lit"), [51, 102, 153, 255]);
    assert_eq!(
        colour(&folder, "game.lisp --class lit -D STEPS=4 -D sun.power=1 -D haze=0 -D nope=1"),
        [204, 255, 0, 255]
    );
    let error = |define| folder.error(&format!("render game.lisp --class lit --pool art=art -o a.png -D {define}"));
    assert!(error("haze=1;2").contains("`haze` takes 1 number"));
    assert!(error("STEPS=1.5").contains("the constant `steps` is of type `int`"));
}

#[test]
fn a_nodes_attributes_are_its_instances_slots() {
    let folder = project();
    let node = "!shader filename='game.lisp' class=:lit";
    let scene = format!(
        "!window size=2;2 composite=:difference\n  {node} steps=5 haze=1\n  {node} STEPS=5*frame sun_power=0.4 haze=0\n"
    );
    folder.write("two.fl", scene);
    assert_eq!(colour(&folder, "two.fl --frame 0"), [255, 0, 255, 255]);
    assert_eq!(colour(&folder, "two.fl --frame 1"), [0, 0, 255, 255]);
    folder.write(
        "read.fl",
        "!window size=2;2\n  !shader fragment=read('game.lisp') class='green' pass_class=:inverting\n",
    );
    assert_eq!(colour(&folder, "read.fl"), [255, 0, 255, 255]);
    folder.write("wrong.fl", format!("!window size=2;2\n  {node} haze=1;2\n"));
    assert!(folder.error("render wrong.fl --pool art=art -o a.png").contains("wrong.fl:2:"));
}

#[test]
fn a_post_effect_reads_its_ports_in_order() {
    let folder = Folder::with(&[
        (
            "negative.glsl",
            "#section FRAGMENT_SHADER\nvec4 post_process(sampler2D t, vec2 p) { return 1. - call_next_method(); }",
        ),
        (
            "mix.lisp",
            "(define-shader-pass mix (simple-post-effect-pass) ((extra-pass :port-type input)))
            (define-class-shader (mix :fragment-shader)
              \"uniform sampler2D extra_pass; void main@after() { color.b = texture(extra_pass, uv).b; }\")",
        ),
    ]);
    for (name, texel) in [("a.png", [10, 20, 30]), ("b.png", [40, 50, 60])] {
        image::RgbImage::from_pixel(2, 2, image::Rgb(texel)).save(folder.path(name)).unwrap();
    }
    assert_eq!(colour(&folder, "negative.glsl -i a.png"), [245, 235, 225, 255]);
    assert_eq!(colour(&folder, "mix.lisp -i a.png -i b.png"), [10, 20, 60, 255]);
}

#[test]
fn explain_prints_each_stage_with_its_origins() {
    let text = project().run("explain game.lisp --class green");
    let parts =
        ["== :vertex-shader of `green`", "// From vertex-entity", "== :fragment-shader", "// From green, game.lisp:4"];
    assert!(parts.map(|part| text.find(part).unwrap()).is_sorted(), "{text}");
}

#[test]
fn the_drivers_errors_point_inside_a_lisp_string_in_any_stage() {
    for (stage, head) in [("fragment", ""), ("compute", "layout(local_size_x = 1) in;"), ("vertex", "")] {
        let lisp = format!(
            "(define-shader-entity a () ())\n(define-class-shader (a :{stage}-shader)\n  \"// \\\"quoted\\\"\n{head} void main() {{\n  int i = vec2(1.0);\n}}\")"
        );
        let error = Folder::with(&[("a.lisp", &lisp)]).error("check a.lisp");
        assert!(error.contains("a.lisp:5:"), "{error}");
    }
    project().run("check game.lisp --pool art=art");
}

#[test]
fn the_driver_takes_every_drawing_stage() {
    let stages = "#section VERTEX_SHADER
        void main() { gl_Position = vec4(0.); }
        #section TESS_CONTROL_SHADER
        layout(vertices = 3) out;
        void main() { gl_out[gl_InvocationID].gl_Position = gl_in[0].gl_Position; barrier(); gl_TessLevelInner[0] = 2.; }
        #section TESS_EVALUATION_SHADER
        layout(triangles) in;
        void main() { gl_Position = gl_TessCoord.xyzz; }
        #section GEOMETRY_SHADER
        layout(triangles) in; layout(points, max_vertices = 1) out;
        void main() { gl_Position = gl_in[0].gl_Position; }
        void main@after() { EmitVertex(); }
        #section FRAGMENT_SHADER
        out vec4 color; void main() { color = vec4(1.); }";
    let folder =
        Folder::with(&[("all.glsl", stages), ("bad.glsl", &stages.replace("gl_TessCoord.xyzz", "gl_TessCoord"))]);
    folder.run("check all.glsl");
    assert!(folder.error("check bad.glsl").contains("bad.glsl:8:"));
    folder.write("a.fl", "!window\n    !shader filename='all.glsl'");
    assert!(folder.error("render a.fl -o a.png").contains("can only be drawn on a mesh"));
}

#[test]
fn the_examples_extend_shaders_of_other_dialects() {
    let folder = Folder::with(&[]);
    for entry in
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/composition")).unwrap().flatten()
    {
        std::fs::copy(entry.path(), folder.path(entry.file_name())).unwrap();
    }
    let [rings, lined] = ["rings.glsl", "scanlines.glsl"].map(|file| folder.render(&format!("{file} --size 64x64")));
    for (row, share) in [(31, 1.0), (32, 0.6)] {
        assert!((f64::from(lined[(32, row)][0]) - share * f64::from(rings[(32, row)][0])).abs() < 1.5);
    }
    image::RgbImage::from_fn(64, 64, |x, _| image::Rgb([4 * x as u8; 3])).save(folder.path("ramp.png")).unwrap();
    let [sepia, tiled] =
        ["sepia.glsl", "mosaic.glsl -D tiles=2"].map(|file| folder.render(&format!("{file} -i ramp.png")));
    assert_eq!((tiled[(1, 1)].0, tiled[(8, 8)]), ([0, 0, 0, 255], tiled[(30, 30)]));
    assert!(tiled[(8, 8)][0].abs_diff(sepia[(16, 16)][0]) <= 2);
    assert_eq!(folder.render("passes.lisp -i ramp.png -D LEVELS=2")[(40, 0)].0, [255, 204, 153, 255]);
}

fn kernel(glsl: &str) -> Kernel {
    let mut classes = Classes::default();
    let class = Class::pass("job", &["compute-pass"]).shader(Stage::Compute, glsl);
    classes.define(class.slot(Slot::constant("threads").initially(2)).slot(Slot::uniform("gain").initially(2.0)));
    classes.compose(&Instance::of("job"), None, &Files::default()).unwrap().kernel().unwrap()
}

#[test]
fn a_compute_stage_runs_on_buffers_and_pictures() {
    let kernel = kernel(
        "layout(local_size_x = THREADS) in;
        layout(std430, binding = 3) buffer Numbers { float numbers[]; };
        layout(std430) buffer Count { uint count; };
        layout(rgba32f) uniform image2D result;
        uniform sampler2D source;
        uniform float gain, offset;
        shared float unused;
        void main() { uint at = gl_GlobalInvocationID.x; numbers[at] = numbers[at] * gain + offset; }
        void main@after() {
            ivec2 at = ivec2(gl_GlobalInvocationID.x % 2u, gl_GlobalInvocationID.x / 2u);
            imageStore(result, at, texelFetch(source, at, 0) + float(at.y));
            atomicAdd(count, 1u);
        }",
    );
    let mut engine = Engine::new(&EngineOptions::default()).unwrap();
    let (mut numbers, mut count) = ([1f32, 2.0, 3.0, 4.0], [0u32]);
    let (mut source, mut result) = ([10f32, 20.0, 30.0, 40.0].map(|grey| [grey; 4]), [[0.0; 4]; 4]);
    let job = Dispatch::new(&kernel, [2, 1, 1]).set("offset", 0.5).set("absent", 1).buffer("Numbers", &mut numbers);
    let job = job.buffer("Count", &mut count).picture("source", [2, 2], &mut source);
    engine.dispatch(job.picture("result", [2, 2], &mut result)).unwrap();
    assert_eq!((numbers, count), ([2.5, 4.5, 6.5, 8.5], [4]));
    assert_eq!(result.map(|texel| texel[0]), [10.0, 20.0, 31.0, 41.0]);

    let short = engine.dispatch(Dispatch::new(&kernel, [1; 3]).buffer::<f32>("Numbers", &mut []));
    assert!(short.unwrap_err().message.ends_with("and was given 0"));
    let mut refusal = |job| engine.dispatch(job).unwrap_err().message;
    assert_eq!(refusal(Dispatch::new(&kernel, [1; 3])), "`Numbers` has nothing bound to it");
    assert!(refusal(Dispatch::new(&kernel, [1; 3]).set("gain", 1)).ends_with("is set to `int`"));
    assert!(refusal(Dispatch::new(&kernel, [u32::MAX; 3])).contains("limit"));
}
