//! The GLSL files that Flitter's shaders include.

use crate::support::{Folder, Show, decibels, shader_node};

/// Each line is an expression, and what it gave with Flitter's own files at commit 29d5601.
const CASES: &str = include_str!("includes.txt");

#[test]
fn each_function_gives_what_flitters_does() {
    let cases: Vec<_> = CASES.lines().map(|line| line.split_once(" => ").unwrap()).collect();
    let pixel = |(index, (case, _))| format!("if (int(gl_FragCoord.x) == {index}) color = vec4({case}, 1);\n");
    let body: String = cases.iter().copied().enumerate().map(pixel).collect();
    // Twice over, and beside names that the files use within themselves.
    let includes = ["color", "composite", "ease", "filter", "noise", "color"];
    let includes = includes.map(|name| format!("<%include file='{name}_functions.glsl'/>")).concat();
    let own = "uniform sampler2D texture0; out vec4 color; float luminance(vec3 c) { return 0.0; } vec2 encode;";
    let shader = format!("${{HEADER}}{own}{includes} void main() {{ vec3 c = vec3(0.2, 1.7, 0.9);\n{body}}}");
    let input = shader_node("color = vec4(1.0 + sin(coord.xyx * vec3(9, 7, 20)), 1);");
    let scene = format!(
        "!window size={};1 colorbits=32\n !shader fragment=\"\"\"{shader}\"\"\"\n  {input} size=32",
        cases.len()
    );
    for ((case, expected), own) in cases.iter().zip(Show::new(&scene, false).linear()) {
        let is_near = |(expected, own): (&str, f32)| (expected.parse::<f32>().unwrap() - own).abs() < 2e-3;
        assert!(expected.split(';').zip(own).all(is_near), "{case} is {own:?}");
    }
}

const LIT: &str = "${HEADER}
in vec3 world_position, world_normal;
flat in vec4 fragment_albedo, fragment_emissive, fragment_properties;
out vec4 pixel;
uniform vec3 view_position;
uniform mat4 pv_matrix;
uniform sampler2D backface_data;
struct Surface { float irradiance; };
<%include file='color_functions.glsl'/>
<%include file='lighting_functions.glsl'/>
void main() {
    vec3 to_eye = normalize(view_position - world_position), albedo = fragment_albedo.rgb;
    vec3 through = vec3(0), diffuse = vec3(0), specular = vec3(0);
    vec4 own = fragment_properties;
    float opacity = 1.0;
    compute_emissive_lighting(world_normal, to_eye, fragment_emissive.rgb, specular);
    compute_pbr_lighting(world_position, world_normal, to_eye, own.x, own.z, own.y, own.w, albedo, through, diffuse, specular);
    if (fragment_emissive.a > 0.0) {
        float range = distance(view_position, world_position);
        compute_translucency(world_position, to_eye, range, pv_matrix, backface_data, albedo, fragment_emissive.a, opacity, specular);
    }
    pixel = vec4(diffuse * opacity + specular, opacity * float(lights[0][0].w > 0.0));
}";

#[test]
fn a_shader_that_includes_the_lighting_is_lit_as_the_canvas_is() {
    let draw = |canvas: &str| {
        let lines = [
            "light color=0.05",
            "light color=0.3;0;0 direction=-1",
            "light color=0;4;0 position=3;1;3",
            "light color=0;0;9 position=-3;1;3 radius=1",
            "light color=6 position=0;-3;4 focus=0 outer=0.1",
            "light color=2;2;0 start=-2;3;1 end=2;3;1 radius=0.2",
            "light color=1 direction=0;0;1",
            "sphere color=0.8 roughness=0.4 position=-1;0;0 emissive=0.02",
            "sphere color=0.8 translucency=1 position=1;0;0",
        ];
        let head = "!window size=64;32\n !canvas3d viewpoint=0;0;6 near=1 far=20 fov=0.11";
        let scene = format!("{head} {canvas}\n  !{}", lines.join("\n  !"));
        let folder = Folder::with(&[("a.fl", &scene), ("lit.frag", LIT)]);
        assert_eq!(folder.exits(0, "check a.fl").1, "");
        folder.render("a.fl")
    };
    let plain = draw("");
    assert!(plain[(18, 12)].0[..3].iter().all(|&level| level > 40));
    for lights in [50, 200] {
        assert!(decibels(&plain, &draw(&format!("fragment=read('lit.frag') max_lights={lights}"))) > 45.0);
    }
}
