//! `!canvas3d`, Trial's classes on models, and `!counter`.

use image::RgbaImage;

use crate::support::Folder;

pub const BLACK: [u8; 3] = [0; 3];
pub const WHITE: [u8; 3] = [255; 3];
pub const RED: [u8; 3] = [255, 0, 0];
pub const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];

const CLASSES: &str = r#"(define-shader-entity painted (vertex-entity)
  ((paint :initform (vec 0 1 0 1) :uniform T) (gain :initform 1.0 :constant T)))
(define-class-shader (painted :fragment-shader)
  "out vec4 color; uniform vec4 paint; void main() { color = vec4(paint.rgb * GAIN, paint.a); }")
(define-shader-entity mapped (vertex-entity) ())
(define-class-shader (mapped :vertex-shader)
  "in vec2 in_uv; layout(location = TRIAL_V_NORMAL) in vec3 n; out vec3 seen;
void main@after() { seen = vec3(in_uv, n.z); }")
(define-class-shader (mapped :fragment-shader)
  "in vec3 seen; out vec4 color; void main() { color = vec4(step(0.5, seen), 1); }")
(define-shader-pass blued (render-pass) ((blue :initform 0.0 :uniform T)))
(define-class-shader (blued :fragment-shader)
  "out vec4 color; uniform float blue; void main@after() { color.b = blue; }")"#;

/// A window of 40 by 40 pixels, which sees from -2 to 2 in x and y.
pub fn scene(canvas: &str, lines: &[&str]) -> String {
    let head = "!window size=40\n !canvas3d orthographic=true width=4 viewpoint=0;0;10 far=20";
    format!("{head} {canvas}\n  {}\n", lines.join("\n  "))
}

pub fn folder(scene: &str) -> Folder {
    Folder::with(&[
        ("a.fl", scene),
        ("a.lisp", CLASSES),
        ("a.obj", "v 10 0 0\nv 12 0 0\nv 12 2 0\nv 10 2 0\nf 1 2 3 4"),
    ])
}

pub fn draw(canvas: &str, lines: &[&str]) -> RgbaImage {
    folder(&scene(canvas, lines)).render("a.fl")
}

pub fn at(picture: &RgbaImage, x: f64, y: f64) -> [u8; 3] {
    let [red, green, blue, _] = picture[((20.0 + 10.0 * x) as u32, (20.0 - 10.0 * y) as u32)].0;
    [red, green, blue]
}

pub fn across(picture: &RgbaImage) -> [[u8; 3]; 3] {
    [-1.0, 0.0, 1.0].map(|x| at(picture, x, 0.0))
}

#[track_caller]
fn assert_linear(pixel: [u8; 3], expected: [f64; 3]) {
    let linear = pixel.map(|level| ((f64::from(level) / 255.0 + 0.055) / 1.055).powf(2.4));
    assert!(linear.iter().zip(expected).all(|(own, expected)| (own - expected).abs() < 0.012), "{linear:?}");
}

#[test]
fn transforms_apply_in_the_order_written() {
    for (transform, x, y) in [
        ("translate=1;0;0 rotate_z=0.25", 1.0, 1.0),
        ("rotate_z=0.25 translate=0.5;0;0", 0.0, 1.5),
        ("rotate=0.25;0.25;0 scale=-1.5;1;-1", 0.0, -1.5),
        ("rotate=quaternion(0;0;1, 0.25)", 0.0, 1.0),
        ("shear_y=-1;0", 1.0, -1.0),
        ("matrix=1;0;0;0; 0;1;0;0; 0;0;1;0; -2;1;0;1", -1.0, 1.0),
    ] {
        let picture = draw("", &[&format!("!transform {transform}"), " !box position=1;0;0 size=0.4 emissive=1"]);
        assert_eq!([at(&picture, x, y), at(&picture, 1.0, 0.0)], [WHITE, BLACK], "{transform}");
    }
    let rod = draw("", &["!cylinder start=-1;-1;0 end=1;1;0 radius=0.2 emissive=1"]);
    assert_eq!([at(&rod, 0.8, 0.8), at(&rod, -0.8, 0.8), at(&rod, 1.4, 1.4)], [WHITE, BLACK, BLACK]);
}

#[test]
fn each_kind_of_light_gives_its_own_brightness() {
    // With an index of 1, a wall that faces the light reflects nothing but its albedo.
    for (light, middle, side) in [
        ("color=0.5", 0.5, 0.5),
        ("color=1 direction=0;sqrt(3);-1", 0.5, 0.5),
        ("color=50 position=0;0;10", 0.5, 0.48),
        ("color=5 position=0;0;10 falloff=0;1;0;0", 0.5, 0.49),
        ("color=50 position=0;0;10 focus=0 inner=0.02 outer=0.03", 0.5, 0.0),
        ("color=25 position=0;0;10 radius=5", 0.5, 0.48),
        ("color=50 start=-9;0;10 end=9;0;10", 0.5, 0.5),
    ] {
        let picture = draw("", &[&format!("!light {light}"), "!box size=4;4;0.001 color=1 ior=1"]);
        assert_linear(at(&picture, 0.0, 0.0), [middle; 3]);
        assert_linear(at(&picture, 1.5, 0.0), [side; 3]);
    }
}

#[test]
fn lights_reach_their_own_group_and_those_in_it_up_to_the_limit() {
    let lines = [
        "!light color=1;0;0",
        "!box position=-1;0;0",
        "!group",
        " !light color=0;1;0",
        " !box",
        " !group max_lights=1",
        "  !box position=1;0;0",
    ];
    assert_eq!(across(&draw("color=1 ior=1", &lines)), [RED, [255, 255, 0], GREEN]);
    let (_, warnings) = folder(&scene("", &lines)).exits(0, "check a.fl");
    assert!(warnings.contains("its `max_lights` of 1, so some are left out\n --> a.fl:8:"), "{warnings}");
}

#[test]
fn every_light_counts_however_many_there_are() {
    for count in [33, 50, 51, 129, 1000] {
        let lights = format!("for i in ..{count}\n   !light color=100*i/{count}/({count}-1) position=0;0;10.5");
        assert_linear(at(&draw("color=1 ior=1", &[&lights, "!box"]), 0.0, 0.0), [0.5; 3]);
    }
}

#[test]
fn a_model_is_drawn_however_much_further_than_near_it_is() {
    let folder = folder(&scene("orthographic=false far=1e12", &["!box size=1e9 position=0;0;-2e9 emissive=1"]));
    let (_, warnings) = folder.exits(0, "render a.fl -o a.png");
    assert_eq!(at(&folder.picture("a.png"), 0.0, 0.0), WHITE);
    assert!(warnings.contains("a model is over 1e7 times as far as `near`"), "{warnings}");
}

#[test]
fn a_face_is_drawn_however_much_wider_than_the_view_it_is() {
    let light = "!light color=4 position=0.3;0;2";
    let floor = "orthographic=false viewpoint=0;-6;2 up=0;0;1";
    for (camera, turn) in [("", 0.1), (floor, 0.0), (&format!("{floor} far=1e12"), 0.0)] {
        let plane = |size: &str| {
            let model = format!("!model vertices=-1;-1;0;1;-1;0;0;1;0 faces=0;1;2 size={size} rotation={turn};0;0.1");
            draw(&format!("color=1 {camera}"), &[light, &model])
        };
        let expected = plane("1e3");
        assert!(at(&expected, 0.0, 0.0)[0] > 100);
        for size in ["1e4", "1e6", "1e9", "1e12"] {
            let worst = plane(size).iter().zip(&*expected).map(|(a, b)| a.abs_diff(*b)).max();
            assert!(worst <= Some(2), "{size} is out by {worst:?} with {camera}");
        }
    }
    let (_, warnings) = folder(&scene("shader='a.lisp'", &["!box size=1e9 class=:painted"])).exits(0, "check a.fl");
    assert!(warnings.contains("times as wide as the view may be misplaced or lost"), "{warnings}");
}

#[test]
fn lights_pass_through_groups_that_have_none_even_if_they_are_written_later() {
    let lines = ["!group << !group", " !group << !group << !box", " !light color=0;1;0", "!light color=1;0;0"];
    assert_eq!(at(&draw("color=1 ior=1", &lines), 0.0, 0.0), [255, 255, 0]);
}

#[test]
fn a_model_is_lit_however_large_or_small_its_scale() {
    for size in ["1e-12", "1e12"] {
        let model = format!("!model vertices=(-1;-1;0;1;-1;0;0;1;0)/{size} faces=0;1;2 size={size}");
        let picture = draw("color=1 ior=1", &["!light color=0.5 direction=0;0;-1", &model]);
        assert_linear(at(&picture, 0.0, 0.0), [0.5; 3]);
    }
    let printed = folder(&scene("", &["!box size=1e30;1e30;1"])).error("check a.fl");
    assert!(printed.contains("this model's size or place is beyond the limit of 1e18"), "{printed}");
}

#[test]
fn transparent_models_are_drawn_from_the_back() {
    let lines =
        ["!light color=1", "!box position=0;0;2 color=1;0;0 transparency=0.5", "!box color=0;1;0 transparency=0.5"];
    assert_linear(at(&draw("ior=1", &lines), 0.0, 0.0), [0.5, 0.25, 0.0]);
    let added = draw("composite=:add depth_test=false", &["!box emissive=1;0;0 position=0;0;2", "!box emissive=0;0;1"]);
    assert_eq!(at(&added, 0.0, 0.0), [255, 0, 255]);
    let (_, warnings) = folder(&scene("composite=:difference", &["!box"])).exits(0, "check a.fl");
    assert!(warnings.contains("`:difference` blends by exclusion"), "{warnings}");
}

#[test]
fn light_on_the_back_glows_through_a_translucent_union() {
    let halves = ["!union translucency=2 color=1", " !box position=0;0;0.5", " !box position=0;0;-0.5"];
    let picture = draw("ior=1", &[&["!light color=1 direction=0;0;1"], &halves[..]].concat());
    assert_linear(at(&picture, 0.0, 0.0), [0.25; 3]);
}

#[test]
fn fog_monochrome_and_tint_are_the_cameras() {
    let picture = draw("fog_color=0;0;1 fog_max=19", &["!box emissive=1;0;0"]);
    assert_linear(at(&picture, 0.0, 0.0), [0.5, 0.0, 0.5]);
    assert_eq!(at(&picture, 1.5, 0.0), BLUE);
    assert_linear(at(&draw("monochrome=true tint=1;0.5;0", &["!box emissive=0;1;0"]), 0.0, 0.0), [0.715, 0.358, 0.0]);
}

#[test]
fn textures_lie_over_their_properties() {
    let with = |material: &str| {
        let canvas = scene("ior=1", &["!light color=1", &format!("!box {material}")]);
        let text = format!("!offscreen size=2\n !canvas3d id=:grey fog_color=0.5 fog_max=1\n{canvas}");
        at(&folder(&text).render("a.fl"), 0.0, 0.0)
    };
    for material in [
        "color_id=:grey",
        "texture_id=:grey",
        "emissive_id=:grey",
        "color=1 ao_id=:grey",
        "color=1 transparency_id=:grey",
    ] {
        assert_linear(with(material), [0.5; 3]);
    }
    assert_linear(with("color=1 metal_id=:grey"), [0.25; 3]);
}

#[test]
fn a_secondary_camera_is_a_picture_for_other_nodes() {
    let lines = [
        "!camera id=:behind position=0;0;-10 secondary=true",
        "!box position=1;0;0 emissive=1;0;0",
        "!box position=0;0;-1 emissive=0;1;0",
        "!box emissive=0;0;1",
    ];
    assert_eq!(across(&draw("", &lines)), [BLACK, BLUE, RED]);
    assert_eq!(across(&draw("camera_id=:behind", &lines)), [RED, GREEN, BLACK]);
    let referred = scene("hidden=true", &lines) + " !reference id=:behind\n";
    assert_eq!(across(&folder(&referred).render("a.fl")), [RED, GREEN, BLACK]);
}

#[test]
fn models_come_from_files_and_from_numbers() {
    let lines = [
        "!model filename='a.obj' position=-6.5;-0.5;0 size=0.5 emissive=1;0;0",
        "!model vertices=-0.5;-0.5;0; 0.5;-0.5;0; 0;1;0 faces=0;1;2 emissive=0;1;0",
        "!model vertices=0.5;-1;0; 1.5;-1;0; 1;1;0; 1;0;1 emissive=0;0;1",
    ];
    assert_eq!(across(&draw("", &lines)), [RED, GREEN, BLUE]);
    assert_eq!(across(&draw("cull_face=:front", &lines)), [BLACK, BLACK, BLUE]);
}

#[test]
fn copies_are_one_draw_and_a_crowd_of_small_spheres_looks_the_same_with_fewer_triangles() {
    let crowd = [
        "!light color=1 direction=-1",
        "for i in ..576",
        " !sphere position=(i%24-11.5)/6;(i//24-11.5)/6;0 size=0.075",
    ];
    let folder = folder(&scene("color=1 samples=4", &crowd).replace("size=40", "size=320"));
    assert!(folder.run("explain a.fl --plain").contains("canvas3d, 1179648 triangles in 1 call"));
    assert!(folder.run("explain a.fl").contains("canvas3d, 165888 triangles in 1 call"));
    let (fast, plain) = (folder.render("a.fl"), folder.render("a.fl --plain"));
    let squares: f64 = fast.iter().zip(plain.iter()).map(|(&a, &b)| f64::from(a.abs_diff(b)).powi(2)).sum();
    let psnr = 10.0 * (255.0 * 255.0 * 0.75 * fast.len() as f64 / squares).log10();
    let [fast, plain] = [fast, plain].map(|picture| picture.pixels().map(|pixel| f64::from(pixel[0])).sum::<f64>());
    // A few samples on each outline change sides, as many outwards as inwards.
    assert!(psnr > 30.0 && (fast / plain - 1.0).abs() < 0.01, "{psnr} dB, {fast} and {plain}");
}

#[test]
fn a_group_can_replace_either_stage_of_the_shader() {
    let folder = folder(&scene(
        "ior=1",
        &[
            "!light color=1 direction=0;0;-1",
            "!group vertex=read('a.vert') shift=-1",
            " !box color=1;0;0",
            "!group fragment=read('a.frag') green=1",
            " !box position=1;0;0 color=0;0;1",
        ],
    ));
    let vertex = "${HEADER}
        in vec3 model_position, model_normal; in mat4 model_matrix; in vec4 material_albedo, material_properties;
        out vec3 world_position, world_normal; out vec2 texture_uv;
        flat out vec4 fragment_albedo, fragment_emissive, fragment_properties;
        uniform mat4 pv_matrix; uniform float shift;
        void main() {
            world_position = (model_matrix * vec4(model_position, 1)).xyz + vec3(shift, 0, 0);
            gl_Position = pv_matrix * vec4(world_position, 1);
            world_normal = model_normal; texture_uv = vec2(0); fragment_emissive = vec4(0);
            fragment_albedo = material_albedo; fragment_properties = material_properties;
        }";
    let fragment = "${HEADER}
        flat in vec4 fragment_albedo; out vec4 colour;
        uniform int nlights; uniform lights_data { mat4 lights[${max_lights}]; }; uniform float green;
        void main() {
            bool is_lit = nlights == 1 && int(lights[0][0].w) == ${Directional};
            colour = vec4(is_lit, green, fragment_albedo.b, 1);
        }";
    folder.write("a.vert", vertex);
    folder.write("a.frag", fragment);
    assert_eq!(across(&folder.render("a.fl")), [RED, BLACK, WHITE]);
    folder.write("a.frag", fragment.replace("is_lit, ", "is_lot, "));
    assert!(folder.error("check a.fl").contains("a.frag:6:"));
}

#[test]
fn a_class_draws_a_model_with_its_slots_and_a_groups_pass_extends_it() {
    let lines = [
        "!box class=:painted position=-1;0;0 paint=1;0.4;0;1 gain=0.5",
        "!group class=:blued blue=1",
        " !box class=:painted",
        " !box position=1;0;0 blue=0",
        "!box class=:painted position=0;1.5;0 paint=1;1;1;0.5",
    ];
    let picture = draw("shader='a.lisp'", &lines);
    assert!(matches!(across(&picture), [[127 | 128, 51, 0], [0, 255, 255], [255, 255, 0]]), "{:?}", across(&picture));
    assert_linear(at(&picture, 0.0, 1.5), [0.5; 3]);

    let mapped = draw("", &["!box class=:mapped shader='a.lisp' size=3 uv_map=:repeat"]);
    assert_eq!([at(&mapped, -1.0, 1.0), at(&mapped, 1.0, -1.0)], [[0, 255, 255], [255, 0, 255]]);
}

#[test]
fn tessellation_and_geometry_stages_run() {
    let stages = "#section VERTEX_SHADER
        in vec3 position; uniform mat4 model_matrix, view_matrix, projection_matrix;
        void main() { gl_Position = projection_matrix * view_matrix * model_matrix * vec4(position, 1); }
        #section TESS_CONTROL_SHADER
        layout(vertices = 3) out;
        void main() {
            gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
            gl_TessLevelInner[0] = gl_TessLevelOuter[0] = gl_TessLevelOuter[1] = gl_TessLevelOuter[2] = 3.;
        }
        #section TESS_EVALUATION_SHADER
        layout(triangles) in;
        void main() {
            mat3x4 corners = mat3x4(gl_in[0].gl_Position, gl_in[1].gl_Position, gl_in[2].gl_Position);
            gl_Position = corners * gl_TessCoord + vec4(.25, 0, 0, 0);
        }
        #section GEOMETRY_SHADER
        layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;
        void main() {
            for (int i = 0; i < 3; i++) { gl_Position = gl_in[i].gl_Position + vec4(.25, 0, 0, 0); EmitVertex(); }
        }
        #section FRAGMENT_SHADER
        out vec4 color; void main() { color = vec4(1); }";
    let folder = folder(&scene("", &["!box shader='a.glsl' size=0.5"]));
    folder.write("a.glsl", stages);
    assert_eq!(across(&folder.render("a.fl")), [BLACK, BLACK, WHITE]);

    let (vertex, _) = stages.split_once("#section TESS_CONTROL").unwrap();
    let corners = "#section GEOMETRY_SHADER
        layout(points) in; layout(points, max_vertices = 1) out;
        void main() { gl_Position = gl_in[0].gl_Position; EmitVertex(); }
        #section FRAGMENT_SHADER
        out vec4 color; void main() { color = vec4(1); }";
    folder.write("a.glsl", format!("{vertex}{corners}"));
    assert_eq!(folder.render("a.fl").pixels().filter(|pixel| pixel[0] == 255).count(), 4);
}

#[test]
fn a_lone_class_for_meshes_is_previewed_on_one() {
    let folder = folder("");
    let sphere = folder.render("a.lisp --class painted --size 40x40");
    assert_eq!([at(&sphere, 0.0, 0.0), at(&sphere, 0.0, 1.1), at(&sphere, 1.1, 1.1)], [GREEN, GREEN, BLACK]);
    let square =
        folder.render("a.lisp --class painted --pass blued --mesh a.obj --size 40x40 -D paint=1;0;0;1 -D blue=1");
    assert_eq!([at(&square, 0.0, 0.0), at(&square, 0.0, 1.1)], [[255, 0, 255], BLACK]);
    assert!(folder.error("render a.lisp --class painted --mesh b.obj -o a.png").contains("cannot read b.obj"));
}

#[test]
fn mistakes_are_reported_at_their_line() {
    let lines = [
        "!spere",
        "!sphere segments=5000",
        "!model vertices=0;0;0;1",
        "!model vertices=0;0;0;1;0;0;0;1;0 faces=0;1;3",
        "!model filename='a.lisp'",
        "!box shader='a.lisp' class=:paintd",
        "!box shader='a.lisp' class=:painted paint=1",
        "for i in ..600\n   !sphere segments=2048 invert=true",
    ];
    let reports = lines.map(|line| folder(&scene("", &[line])).error("render a.fl -o a.png"));
    let warned = folder(&scene("camera_id=:nobody fvo=1", &["!box colour=1 rotation=1;2"])).exits(0, "check a.fl").1;
    insta::assert_snapshot!(format!("{}{warned}", reports.concat()));
}

#[test]
fn a_counter_adds_up_its_rate_within_its_limits() {
    let counter = "!counter state=:n initial=0;10 rate=(8 if frame > 1 else 4);-4 min=0;8.5 reset=(frame == 4);false";
    let folder = folder(&format!("{counter}\n{}", scene("", &["!box emissive=(debug($:n;$(:n;:time)) or 0)[0]/5"])));
    let printed = folder.run("a.fl --quiet --offscreen --lockstep --fps 4 --runtime 1.5");
    let expected = ["null", "0;10;0", "1;9;0.25", "3;8.5;0.5", "5;8.5;0.75", "0;8.5;1"];
    assert_eq!(printed.lines().collect::<Vec<_>>(), expected);
    assert_linear(at(&folder.render("a.fl --fps 4 --frame 3"), 0.0, 0.0), [0.6; 3]);
}

#[test]
fn the_examples_draw_something_and_warn_of_nothing() {
    let (folder, root) = (Folder::with(&[]), concat!(env!("CARGO_MANIFEST_DIR"), "/../.."));
    for example in ["globe.fl", "melt.fl", "entities.fl", "entities.lisp --class jelly"] {
        let mut command = folder.command(&format!("render {example} --size 40x40 --frame 2 -o"));
        let output = command.arg(folder.path("a.png")).current_dir(format!("{root}/examples/meshes")).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && !said.contains("warning"), "{said}");
        assert_ne!(at(&folder.picture("a.png"), -0.5, 0.0), BLACK, "{example}");
    }
}
